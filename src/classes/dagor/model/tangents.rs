//! The directions in which a surface's first UV set grows.

use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::mesh::{corner_positions, corner_values};
use crate::formats::dag::{Channel, Mesh};

#[derive(Clone, Copy, Default)]
pub struct Frame {
    pub tangent: Vec3,
    pub bitangent: Vec3,
    /// 1 if the two and the normal are right-handed, else -1.
    pub sign: f32,
}

/// Corners that share a vertex, a UV and a normal share a frame. `None` without normals and UV set 0.
pub fn frames(mesh: &Mesh) -> Option<Channel<Frame>> {
    let (uv_set, normals) = (mesh.uv_sets[0].as_ref()?, mesh.normals.as_ref()?);
    let mut numbers: FxHashMap<(u32, [u32; 5]), u32> = FxHashMap::default();
    // The sums of the tangents and of the bitangents, and the normal.
    let mut sums: Vec<[Vec3; 3]> = Vec::new();
    let mut faces = vec![[0; 3]; mesh.faces.len()];
    for (face, indices) in faces.iter_mut().enumerate() {
        let (uvs, normals) = (corner_values(uv_set, face), corner_values(normals, face));
        let (tangent, bitangent) = of_face(corner_positions(mesh, face), uvs);
        for (corner, index) in indices.iter_mut().enumerate() {
            let (uv, normal) = (uvs[corner], normals[corner]);
            // Adding zero turns -0 into 0.
            let bits = [uv.x, uv.y, normal.x, normal.y, normal.z].map(|number| (number + 0.0).to_bits());
            *index = *numbers.entry((mesh.faces[face].corners[corner], bits)).or_insert_with(|| {
                sums.push([Vec3::ZERO, Vec3::ZERO, normal]);
                sums.len() as u32 - 1
            });
            sums[*index as usize][0] += tangent;
            sums[*index as usize][1] += bitangent;
        }
    }
    let frame = |[tangent, bitangent, normal]: [Vec3; 3]| {
        let (tangent, bitangent) = (tangent.normalize_or_zero(), bitangent.normalize_or_zero());
        Frame { tangent, bitangent, sign: if tangent.cross(bitangent).dot(normal) >= 0.0 { 1.0 } else { -1.0 } }
    };
    Some(Channel { values: sums.into_iter().map(frame).collect(), faces })
}

/// A direction in one face along which v stays the same.
pub fn flat(positions: [Vec3; 3], uvs: [Vec2; 3]) -> Vec3 {
    let [a, b, c] = positions;
    ((uvs[1].y - uvs[0].y) * (c - a) - (uvs[2].y - uvs[0].y) * (b - a)).normalize_or_zero()
}

fn of_face([a, b, c]: [Vec3; 3], uvs: [Vec2; 3]) -> (Vec3, Vec3) {
    let (edges, steps) = ([b - a, c - a], [uvs[1] - uvs[0], uvs[2] - uvs[0]]);
    let tangent = (steps[1].y * edges[0] - steps[0].y * edges[1]).normalize_or_zero();
    let bitangent = (steps[0].x * edges[1] - steps[1].x * edges[0]).normalize_or_zero();
    let is_mirrored = tangent.cross(bitangent).dot(edges[0].cross(edges[1])) < 0.0;
    if is_mirrored { (-tangent, -bitangent) } else { (tangent, bitangent) }
}
