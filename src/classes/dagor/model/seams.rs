//! UVs that all faces at a vertex or an edge agree on, so that a displaced mesh stays closed where its UVs jump.

use glam::{Vec2, Vec4};
use rustc_hash::FxHashMap;

use super::binder::Group;
use super::parts;
use super::vertex::{EDGE_UVS, VERTEX_UV};
use crate::formats::dag::Mesh;

/// For each corner of each face, indices of the values of UV set 0.
pub struct Seams {
    at_vertex: Vec<[u32; 3]>,
    /// At the next corner, and at the one after.
    on_opposite_edge: Vec<[[u32; 2]; 3]>,
}

impl Seams {
    /// The first face to touch a place or an edge gives it its UVs.
    pub fn if_needed(mesh: &Mesh, groups: &[Group]) -> Option<Self> {
        if !parts::reads_extra(groups, VERTEX_UV) || !parts::reads_extra(groups, EDGE_UVS) {
            return None;
        }
        let uv_set = mesh.uv_sets[0].as_ref()?;
        let mut first_at = FxHashMap::default();
        let mut place_of = Vec::new();
        for (vertex, &position) in mesh.positions.iter().enumerate() {
            // Adding zero turns -0 into 0.
            place_of.push(*first_at.entry((position + 0.0).to_array().map(f32::to_bits)).or_insert(vertex as u32));
        }

        let mut of_place = vec![None; mesh.positions.len()];
        let mut of_edge = FxHashMap::default();
        let mut seams = Self { at_vertex: Vec::new(), on_opposite_edge: Vec::new() };
        for (face, uvs) in mesh.faces.iter().zip(&uv_set.faces) {
            let places = face.corners.map(|vertex| place_of[vertex as usize]);
            seams.at_vertex.push([0, 1, 2].map(|corner| *of_place[places[corner] as usize].get_or_insert(uvs[corner])));
            seams.on_opposite_edge.push([(1, 2), (2, 0), (0, 1)].map(|(next, after)| {
                // An edge is known by its lower end first, whichever way a face runs along it.
                let ordered = |[a, b]: [u32; 2]| if places[next] < places[after] { [a, b] } else { [b, a] };
                let edge = ordered([places[next], places[after]]);
                ordered(*of_edge.entry(edge).or_insert(ordered([uvs[next], uvs[after]])))
            }));
        }
        Some(seams)
    }

    pub fn vertex_uv(&self, uvs: &[Vec2], face: usize, corner: usize) -> Vec4 {
        uvs[self.at_vertex[face][corner] as usize].extend(0.0).extend(0.0)
    }

    pub fn edge_uvs(&self, uvs: &[Vec2], face: usize, corner: usize) -> Vec4 {
        let [next, after] = self.on_opposite_edge[face][corner].map(|index| uvs[index as usize]);
        Vec4::new(next.x, next.y, after.x, after.y)
    }
}
