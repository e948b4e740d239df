//! Convex solids, as meshes and as planes.

use glam::{DVec3, Vec3, Vec4};

use super::clean::weld;
use crate::classes::dagor::collision_source::mesh::Mesh;
use crate::classes::dagor::geometry::{Bounds, BoxTree, convex_hull};
use crate::diagnostic::{Diagnostic, Result, ensure};

/// Each plane is cut by all the others, so their number is bounded.
pub const MAX_PLANES: usize = 2048;
const LEAST_TOLERANCE: f32 = 0.01;
const TOLERANCE_PER_RADIUS: f32 = 0.001;

/// One plane for each face.
pub fn face_planes(mesh: &Mesh) -> Vec<Vec4> {
    let plane = |&face: &[u32; 3]| {
        let [a, b, c] = mesh.corners(face).map(|corner| corner.as_dvec3());
        let normal = (c - a).cross(b - a).normalize_or_zero();
        normal.extend(-normal.dot(a)).as_vec4()
    };
    mesh.faces.iter().map(plane).collect()
}

/// No vertex may lie far in front of a plane.
pub fn check(mesh: &Mesh, planes: &[Vec4], radius: f32) -> Result<()> {
    let tolerance = LEAST_TOLERANCE.max(radius * TOLERANCE_PER_RADIUS);
    let vertices = BoxTree::new(mesh.vertices.iter().copied().map(Bounds::at));
    for (face, plane) in planes.iter().enumerate() {
        if let Some(vertex) = vertices.any(|bounds| bounds.reach(plane.truncate()) + plane.w > tolerance) {
            let distance = plane.dot(mesh.vertices[vertex].extend(1.0));
            let message = format!("it is not convex: vertex {vertex} lies {distance:.3} in front of face {face}");
            return Err(Diagnostic::error(message).with_help("correct the mesh, or make it a `mesh` collision"));
        }
    }
    Ok(())
}

pub fn hull(vertices: Vec<Vec3>) -> Result<Mesh> {
    let faces = convex_hull(&vertices).ok_or_else(|| {
        Diagnostic::unsupported("convex nodes that have no volume").with_help("give it some thickness, or use `mesh`")
    })?;
    let mut mesh = Mesh { vertices, faces };
    mesh.drop_unused_vertices();
    Ok(mesh)
}

/// The hull with every face moved inwards.
pub fn shrunk(hull: &Mesh, distance: f32) -> Result<Mesh> {
    let count = hull.faces.len();
    ensure!(count <= MAX_PLANES, "`shrink` takes a hull of at most {MAX_PLANES} faces, and this has {count}");
    let planes: Vec<Vec4> = face_planes(hull).into_iter().map(|plane| plane + Vec4::W * distance).collect();
    let polygons = polygons(&planes, hull.bounds())?;
    ensure!(polygons.iter().any(|polygon| !polygon.is_empty()), "`shrink` of {distance} leaves nothing of the hull");
    solid(&polygons)
}

/// The face that each plane gives the solid behind all of them. `near` says roughly where that solid lies.
pub fn polygons(planes: &[Vec4], near: Bounds) -> Result<Vec<Vec<DVec3>>> {
    /// In units of the size of `near`: how far a face starts out, and how far in front of a plane is still on it.
    const REACH: f64 = 1e4;
    const SLACK: f64 = 1e-7;
    let (centre, size) = (near.centre().as_dvec3(), f64::from(near.size().length()));
    let polygon = |(index, plane): (usize, &Vec4)| {
        let normal = plane.truncate().as_dvec3().normalize_or(DVec3::X);
        let middle = centre - normal * plane.as_dvec4().dot(centre.extend(1.0));
        let (u, v) = normal.any_orthonormal_pair();
        let mut polygon = [u, v, -u, -v].map(|side| middle + side * (2.0 * REACH * size)).to_vec();
        for other in planes[..index].iter().chain(&planes[index + 1..]).map(|other| other.as_dvec4()) {
            clip(&mut polygon, |point| other.dot(point.extend(1.0)) - SLACK * size);
        }
        let is_closed = polygon.iter().all(|point| point.distance(centre) <= REACH * size);
        ensure!(is_closed, "its planes do not enclose a solid");
        Ok(polygon)
    };
    planes.iter().enumerate().map(polygon).collect()
}

/// Keeps the part of a polygon whose height is not positive.
fn clip(polygon: &mut Vec<DVec3>, height: impl Fn(DVec3) -> f64) {
    if polygon.iter().all(|&point| height(point) <= 0.0) {
        return;
    }
    let old = std::mem::take(polygon);
    for (&from, &to) in old.iter().zip(old.iter().cycle().skip(1)) {
        let (start, end) = (height(from), height(to));
        polygon.extend((start <= 0.0).then_some(from));
        polygon.extend(((start <= 0.0) != (end <= 0.0)).then(|| from.lerp(to, start / (start - end))));
    }
}

pub fn area(polygon: &[DVec3]) -> f64 {
    polygon.windows(2).map(|edge| (edge[0] - polygon[0]).cross(edge[1] - polygon[0]).length() / 2.0).sum()
}

/// The mesh of the solid with these faces.
pub fn solid(polygons: &[Vec<DVec3>]) -> Result<Mesh> {
    /// Corners closer than this part of the solid's size are one.
    const SAME_CORNER: f32 = 5e-5;
    let mut corners =
        Mesh { vertices: polygons.iter().flatten().map(|point| point.as_vec3()).collect(), faces: Vec::new() };
    let distance = corners.bounds().size().length() * SAME_CORNER;
    weld(&mut corners, distance);
    hull(corners.vertices)
}
