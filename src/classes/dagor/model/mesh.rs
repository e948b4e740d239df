//! Operations on meshes. None of them changes the order of a face's corners.

use glam::{Affine3, Mat3, Vec2, Vec3};

use crate::diagnostic::{Diagnostic, Result};
use crate::formats::dag::{Channel, Face, Mesh};

/// The squares of distances must stay finite.
const MAX_COORDINATE: f32 = 1e18;

pub fn check_positions(points: &[Vec3]) -> Result<()> {
    match points.iter().find(|point| !point.is_finite() || point.abs().max_element() > MAX_COORDINATE) {
        Some(point) => {
            Err(Diagnostic::error(format!("a vertex is at {point}, beyond the limit of {MAX_COORDINATE:e}"))
                .with_help("look for a damaged mesh, or for a node that is scaled to zero and has meshes below it"))
        }
        None => Ok(()),
    }
}

pub fn corner_positions(mesh: &Mesh, face: usize) -> [Vec3; 3] {
    mesh.faces[face].corners.map(|vertex| mesh.positions[vertex as usize])
}

pub fn corner_values<T: Copy>(channel: &Channel<T>, face: usize) -> [T; 3] {
    channel.faces[face].map(|index| channel.values[index as usize])
}

/// The inverse transpose, but for a factor that normalising removes. This form is finite for a flattened node too.
pub fn matrix_for_normals(matrix: Affine3) -> Mat3 {
    let [x, y, z] = [0, 1, 2].map(|axis| matrix.matrix3.col(axis));
    Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * matrix.matrix3.determinant().signum()
}

pub fn transform(mesh: &mut Mesh, matrix: Affine3) {
    mesh.positions.iter_mut().for_each(|position| *position = matrix.transform_point3(*position));
    let for_normals = matrix_for_normals(matrix);
    for normal in mesh.normals.iter_mut().flat_map(|normals| &mut normals.values) {
        *normal = (for_normals * *normal).normalize_or_zero();
    }
}

pub fn negate_normals(mesh: &mut Mesh) {
    mesh.normals.iter_mut().flat_map(|normals| &mut normals.values).for_each(|normal| *normal = -*normal);
}

/// Gives every corner the direction that `normal` finds for its position.
pub fn replace_normals(mesh: &mut Mesh, normal: impl Fn(Vec3) -> Vec3) {
    let values = mesh.positions.iter().map(|&position| normal(position).normalize_or_zero()).collect();
    mesh.normals = Some(Channel { values, faces: mesh.faces.iter().map(|face| face.corners).collect() });
}

/// Computes normals from the smoothing groups, unless the mesh has some.
pub fn ensure_normals(mesh: &mut Mesh) {
    if mesh.normals.as_ref().is_some_and(|normals| !normals.values.is_empty()) {
        return;
    }
    let face_normal = |face| {
        let [a, b, c] = corner_positions(mesh, face);
        (c - a).cross(b - a).normalize_or_zero()
    };
    // A face's own normal has the face's number, and those of the smooth groups follow.
    let mut values: Vec<Vec3> = (0..mesh.faces.len()).map(face_normal).collect();
    let mut faces: Vec<[u32; 3]> = (0..mesh.faces.len() as u32).map(|face| [face; 3]).collect();
    let mask = |corner: usize| mesh.faces[corner / 3].smoothing_groups;
    let (corners, starts) = corners_by_vertex(mesh);
    for around in starts.windows(2).map(|span| &corners[span[0]..span[1]]) {
        // A corner starts a group only if it shares no bit with an earlier starter, so there are at most 32.
        let mut started = 0;
        for (position, &first) in around.iter().enumerate() {
            if mask(first) == 0 || mask(first) & started != 0 {
                continue;
            }
            started |= mask(first);
            let mut sum = Vec3::ZERO;
            for &corner in around[position..].iter().filter(|&&corner| mask(corner) & mask(first) != 0) {
                sum += values[corner / 3];
                faces[corner / 3][corner % 3] = values.len() as u32;
            }
            values.push(sum.normalize_or_zero());
        }
    }
    mesh.normals = Some(Channel { values, faces });
}

/// Corner numbers (three to a face) sorted by vertex, and where each vertex's run starts, with the end last.
pub fn corners_by_vertex(mesh: &Mesh) -> (Vec<usize>, Vec<usize>) {
    let vertices = || mesh.faces.iter().flat_map(|face| face.corners).map(|vertex| vertex as usize);
    let mut starts = vec![0; mesh.positions.len() + 1];
    vertices().for_each(|vertex| starts[vertex + 1] += 1);
    (1..starts.len()).for_each(|vertex| starts[vertex] += starts[vertex - 1]);
    let (mut corners, mut next) = (vec![0; 3 * mesh.faces.len()], starts.clone());
    for (corner, vertex) in vertices().enumerate() {
        corners[next[vertex]] = corner;
        next[vertex] += 1;
    }
    (corners, starts)
}

/// Appends a reversed copy of each face whose material is `two_sided`. Returns the number of the first copy.
pub fn add_back_faces(mesh: &mut Mesh, two_sided: &[bool]) -> usize {
    fn reversed([a, b, c]: [u32; 3]) -> [u32; 3] {
        [a, c, b]
    }
    fn copy<T>(channel: &mut Channel<T>, fronts: &[usize], offset: usize) {
        for &front in fronts {
            channel.faces.push(reversed(channel.faces[front]).map(|index| index + offset as u32));
        }
    }
    let first_copy = mesh.faces.len();
    let has_back = |&face: &usize| two_sided.get(usize::from(mesh.faces[face].material_slot)) == Some(&true);
    let fronts: Vec<usize> = (0..first_copy).filter(has_back).collect();
    let unused_groups = !mesh.faces.iter().fold(0, |used, face| used | face.smoothing_groups);
    for &front in &fronts {
        let face = mesh.faces[front];
        let smoothing_groups = if face.smoothing_groups == 0 { 0 } else { unused_groups };
        mesh.faces.push(Face { corners: reversed(face.corners), smoothing_groups, ..face });
    }
    mesh.colours.iter_mut().for_each(|colours| copy(colours, &fronts, 0));
    mesh.uv_sets.iter_mut().flatten().for_each(|set| copy(set, &fronts, 0));
    if let Some(normals) = mesh.normals.as_mut().filter(|_| !fronts.is_empty()) {
        let count = normals.values.len();
        copy(normals, &fronts, count);
        normals.values.extend_from_within(..);
        normals.values[count..].iter_mut().for_each(|normal| *normal = -*normal);
    }
    first_copy
}

pub fn append(mesh: &mut Mesh, other: Mesh) {
    let face_counts = [mesh.faces.len(), other.faces.len()];
    append_channel(&mut mesh.normals, other.normals, face_counts, Vec3::ZERO);
    append_channel(&mut mesh.colours, other.colours, face_counts, Vec3::ONE);
    for (set, other) in mesh.uv_sets.iter_mut().zip(other.uv_sets) {
        append_channel(set, other, face_counts, Vec2::ZERO);
    }
    let offset = mesh.positions.len() as u32;
    mesh.positions.extend(other.positions);
    mesh.faces
        .extend(other.faces.iter().map(|&face| Face { corners: face.corners.map(|index| index + offset), ..face }));
}

/// Where only one of the meshes has the channel, the other's faces get `filler`.
fn append_channel<T: Copy>(ours: &mut Option<Channel<T>>, theirs: Option<Channel<T>>, faces: [usize; 2], filler: T) {
    if ours.is_none() && theirs.is_none() {
        return;
    }
    // The values of a point cloud, which has no faces, go by position.
    let filled = |count: usize| Channel { values: vec![filler; count.min(1)], faces: vec![[0; 3]; count] };
    let (ours, theirs) = (ours.get_or_insert_with(|| filled(faces[0])), theirs.unwrap_or_else(|| filled(faces[1])));
    let offset = ours.values.len() as u32;
    ours.values.extend(theirs.values);
    ours.faces.extend(theirs.faces.iter().map(|face| face.map(|index| index + offset)));
}
