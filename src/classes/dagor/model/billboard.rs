//! Leaves that the shader turns to the camera: each corner becomes the leaf's centre and an offset from it.

use glam::{Affine3, DVec3, Vec2, Vec3, Vec4};

use super::binder::Group;
use super::mesh::{self, corner_positions, corner_values};
use super::settings::Settings;
use super::vertex::Surface;
use super::{keys, parts};
use crate::classes::dagor::geometry::{Bounds, axis_lengths};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::dag::{Channel, Mesh};

/// Gives the centres, and then holds the wind group.
const UV_SET: usize = 1;
const WIND_GROUPS: [f32; 4] = [0.0, 3.0, 6.0, 9.0];

/// Faces that are joined by shared vertices.
struct Leaf {
    first_face: usize,
    bounds: Bounds,
    normal_sum: DVec3,
}

/// The centres are moved by `matrix`, and the offsets only scaled by it.
pub fn collapse(surface: &mut Surface<'_>, groups: &[Group], settings: &Settings<'_>, matrix: Affine3) -> Result<()> {
    if parts::needs_frames(groups) {
        return Err(Diagnostic::error("its shader needs tangents, which a billboard does not have")
            .with_help("use a shader for leaves, or remove `billboard:b` from the node's script"));
    }
    let mesh = &mut surface.mesh;
    let blows_by_vertex = keys::WIND_BY_VERTEX.get(settings.class);
    let follows_mapping = !blows_by_vertex && !keys::IGNORE_LEAF_MAPPING.get(settings.class);
    let (leaves, leaf_of_face) = find_leaves(mesh);
    let centre_of = |leaf: &Leaf| {
        let mapped = if follows_mapping { mapped_centre(mesh, leaf.first_face) } else { None };
        mapped.unwrap_or(leaf.bounds.centre())
    };
    let centres: Vec<Vec3> = leaves.iter().map(centre_of).collect();
    let winds: Vec<f32> = centres.iter().map(|&centre| wind_group(centre)).collect();

    let mut leaf_of_vertex = vec![None; mesh.positions.len()];
    for (face, &leaf) in mesh.faces.iter().zip(&leaf_of_face) {
        for vertex in face.corners {
            leaf_of_vertex[vertex as usize] = Some(leaf as usize);
        }
    }
    let scale = axis_lengths(&matrix.matrix3).element_sum() / 3.0;
    let mut offsets = vec![Vec4::ZERO; mesh.positions.len()];
    for ((position, offset), leaf) in mesh.positions.iter_mut().zip(&mut offsets).zip(leaf_of_vertex) {
        if let Some(leaf) = leaf {
            let wind = if blows_by_vertex { wind_group(*position) } else { winds[leaf] };
            *offset = ((*position - centres[leaf]) * scale).extend(wind);
            *position = matrix.transform_point3(centres[leaf]);
        }
    }
    mesh::check_positions(&mesh.positions)?;

    let faces: Vec<[u32; 3]> = leaf_of_face.into_iter().map(|leaf| [leaf; 3]).collect();
    if !blows_by_vertex {
        let values = winds.into_iter().map(|wind| Vec2::new(wind, 0.0)).collect();
        mesh.uv_sets[UV_SET] = Some(Channel { values, faces: faces.clone() });
    }
    let values = leaves.iter().map(|leaf| leaf.normal_sum.normalize_or_zero().as_vec3()).collect();
    mesh.normals = Some(Channel { values, faces });
    surface.leaf_offsets = Some(offsets);
    Ok(())
}

/// The leaves, and the number of each face's.
fn find_leaves(mesh: &Mesh) -> (Vec<Leaf>, Vec<u32>) {
    let mut links: Vec<u32> = (0..mesh.positions.len() as u32).collect();
    for face in &mesh.faces {
        let roots = face.corners.map(|vertex| root(&mut links, vertex));
        for joined in roots {
            links[joined as usize] = roots[0].min(roots[1]).min(roots[2]);
        }
    }
    let mut leaves = Vec::new();
    let mut leaf_of_root = vec![None; links.len()];
    let mut leaf_of_face = Vec::new();
    for (number, face) in mesh.faces.iter().enumerate() {
        let leaf_number = *leaf_of_root[root(&mut links, face.corners[0]) as usize].get_or_insert_with(|| {
            leaves.push(Leaf { first_face: number, bounds: Bounds::EMPTY, normal_sum: DVec3::ZERO });
            leaves.len() as u32 - 1
        });
        let leaf = &mut leaves[leaf_number as usize];
        leaf.bounds = leaf.bounds.union(Bounds::of(corner_positions(mesh, number)));
        for normal in mesh.normals.iter().flat_map(|normals| corner_values(normals, number)) {
            leaf.normal_sum += normal.as_dvec3();
        }
        leaf_of_face.push(leaf_number);
    }
    (leaves, leaf_of_face)
}

/// Follows the links to the vertex that stands for all that are joined to this one, and shortens them on the way.
fn root(links: &mut [u32], mut vertex: u32) -> u32 {
    while links[vertex as usize] != vertex {
        let next = links[links[vertex as usize] as usize];
        links[vertex as usize] = next;
        vertex = next;
    }
    vertex
}

/// The point in the face's plane at which the UV set, as the file has it, is (0, 0).
fn mapped_centre(mesh: &Mesh, face: usize) -> Option<Vec3> {
    let [a, b, c] = corner_values(mesh.uv_sets[UV_SET].as_ref()?, face).map(|uv| Vec2::new(uv.x, 1.0 - uv.y));
    let weights = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
    let area = weights.element_sum();
    let [a, b, c] = corner_positions(mesh, face);
    (area.abs() > f32::EPSILON).then(|| (a * weights.x + b * weights.y + c * weights.z) / area)
}

/// It looks random, but goes by the place, so that a leaf moves alike in every LOD that has it.
fn wind_group(place: Vec3) -> f32 {
    let hash = blake3::hash(place.to_array().map(f32::to_le_bytes).as_flattened());
    WIND_GROUPS[usize::from(hash.as_bytes()[0]) % WIND_GROUPS.len()]
}
