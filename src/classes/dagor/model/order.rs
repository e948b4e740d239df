//! Orders a part's triangles for the GPU, and its vertices for the GPU and for size.

use crate::formats::packing::{self, Search};

/// Below this the order of vertices hardly changes a pack.
const LEAST_VERTICES_TO_COMPARE: usize = 256;
/// How many times over the GPU may have to read vertices that keep the artist's order.
const MOST_OVERFETCH: f32 = 1.25;

/// `vertices` are in the order in which the source's faces first use them.
///
/// The GPU reads them best in the order of the new triangles. But a mesh that was made row by row packs up to a fifth
/// smaller as it is, so that order stays if it costs the GPU little.
pub fn reorder(vertices: Vec<u8>, stride: usize, mut indices: Vec<u32>) -> (Vec<u8>, Vec<u32>) {
    let count = vertices.len() / stride;
    meshopt::optimize_vertex_cache_in_place(&mut indices, count);
    let mut new_indices = indices.clone();
    let old_numbers: Vec<usize> = (0..count).collect();
    let mut new_vertices = Vec::with_capacity(vertices.len());
    for number in meshopt::optimize_vertex_fetch(&mut new_indices, &old_numbers) {
        new_vertices.extend_from_slice(&vertices[number * stride..][..stride]);
    }
    let keeps_order = count >= LEAST_VERTICES_TO_COMPARE
        && meshopt::analyze_vertex_fetch(&indices, count, stride).overfetch <= MOST_OVERFETCH
        && rough_size(&vertices, &indices, count) < rough_size(&new_vertices, &new_indices, count);
    if keeps_order { (vertices, indices) } else { (new_vertices, new_indices) }
}

fn rough_size(vertices: &[u8], indices: &[u32], vertex_count: usize) -> usize {
    let packed_size = |bytes: &[u8]| packing::pack_zstd(bytes, Search::Level(1), None).map_or(0, |packed| packed.len());
    packed_size(vertices) + packed_size(&meshopt::encode_index_sequence(indices, vertex_count).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIDE: u32 = 60;
    const STRIDE: usize = 16;

    /// Vertex `n` is the `place(n)`th of a grid, counted row by row.
    fn grid(place: impl Fn(u32) -> u32) -> (Vec<u8>, Vec<u32>) {
        let mut vertices = Vec::new();
        let mut numbers = vec![0; (SIDE * SIDE) as usize];
        for number in 0..SIDE * SIDE {
            let [x, z] = [place(number) % SIDE, place(number) / SIDE].map(|step| step as f32 / 7.0);
            vertices.extend([x, z, x / 3.0, z / 3.0].into_iter().flat_map(f32::to_le_bytes));
            numbers[place(number) as usize] = number;
        }
        let corners = (0..SIDE * (SIDE - 1)).filter(|corner| corner % SIDE != SIDE - 1);
        let places = corners.flat_map(|at| [at, at + 1, at + SIDE, at + 1, at + SIDE + 1, at + SIDE]);
        (vertices, places.map(|place| numbers[place as usize]).collect())
    }

    fn triangles(vertices: &[u8], indices: &[u32]) -> Vec<Vec<u8>> {
        let vertex = |&index: &u32| vertices[index as usize * STRIDE..][..STRIDE].to_vec();
        let mut triangles: Vec<_> = indices.chunks(3).map(|face| face.iter().flat_map(vertex).collect()).collect();
        triangles.sort();
        triangles
    }

    #[test]
    fn rows_keep_their_order_and_scattered_vertices_get_a_new_one() {
        let rows: Vec<u32> = (0..SIDE * SIDE).collect();
        let mut scattered = rows.clone();
        scattered.sort_by_cached_key(|place| *blake3::hash(&place.to_le_bytes()).as_bytes());
        for (places, keeps_order) in [(rows, true), (scattered, false)] {
            let (vertices, indices) = grid(|number| places[number as usize]);
            let (new_vertices, new_indices) = reorder(vertices.clone(), STRIDE, indices.clone());
            assert_eq!(new_vertices == vertices, keeps_order);
            assert!(new_indices != indices);
            assert!(triangles(&new_vertices, &new_indices) == triangles(&vertices, &indices));
        }
    }
}
