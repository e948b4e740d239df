//! Convex solids, as meshes and as planes.

use glam::{DVec3, Vec3, Vec4};

use super::clean::weld;
use super::slab_tree::SlabTree;
use crate::classes::dagor::collision_source::mesh::Mesh;
use crate::classes::dagor::geometry::{Bounds, convex_hull};
use crate::diagnostic::{Diagnostic, Result, ensure};

/// Each plane is cut by all the others, so their number is bounded.
pub const MAX_PLANES: usize = 2048;
const LEAST_TOLERANCE: f32 = 0.01;
const TOLERANCE_PER_RADIUS: f32 = 0.001;
/// Corners closer than this part of a solid's size are one.
const SAME_CORNER: f32 = 5e-5;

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
    let vertices = SlabTree::new(&mesh.vertices);
    for (face, plane) in planes.iter().enumerate() {
        if let Some(vertex) = vertices.any_above(*plane - Vec4::W * tolerance) {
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

/// Whether every vertex lies within `thickness` of the largest face's plane.
pub fn is_flat(hull: &Mesh, thickness: f32) -> bool {
    let faces: Vec<_> = hull.faces.iter().map(|&face| hull.corners(face).map(|corner| corner.as_dvec3())).collect();
    let largest = faces.iter().max_by(|left, right| area(*left).total_cmp(&area(*right)));
    largest.is_none_or(|face| lie_in_plane_of(face, hull.vertices.iter().map(|at| at.as_dvec3()), thickness.into()))
}

fn lie_in_plane_of(polygon: &[DVec3], mut points: impl Iterator<Item = DVec3>, thickness: f64) -> bool {
    let normal = area_vector(polygon).normalize_or_zero();
    points.all(|point| (point - polygon[0]).dot(normal).abs() <= thickness)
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

/// Across a flat polygon, and as long as its area.
fn area_vector(polygon: &[DVec3]) -> DVec3 {
    polygon.windows(2).map(|edge| (edge[0] - polygon[0]).cross(edge[1] - polygon[0]) / 2.0).sum()
}

pub fn area(polygon: &[DVec3]) -> f64 {
    area_vector(polygon).length()
}

/// If the solid with these faces has an area and no thickness: its outline, with faces on both sides.
pub fn sheet(polygons: &[Vec<DVec3>]) -> Option<Mesh> {
    let outline = polygons.iter().max_by(|left, right| area(left).total_cmp(&area(right)))?;
    let mut mesh = Mesh { vertices: outline.iter().map(|point| point.as_vec3()).collect(), faces: Vec::new() };
    let distance = mesh.bounds().size().length() * SAME_CORNER;
    if outline.is_empty() || !lie_in_plane_of(outline, polygons.iter().flatten().copied(), distance.into()) {
        return None;
    }
    weld(&mut mesh, distance);
    // A plane that only touches an edge leaves a point there that is no corner.
    let mut at = 0;
    while at < mesh.vertices.len() {
        let count = mesh.vertices.len();
        let [before, corner, after] = [count - 1, 0, 1].map(|step| mesh.vertices[(at + step) % count]);
        if (corner - before).cross(after - before).length() <= distance * before.distance(after) {
            mesh.vertices.remove(at);
        } else {
            at += 1;
        }
    }
    mesh.faces = (2..mesh.vertices.len() as u32).flat_map(|last| [[0, last - 1, last], [0, last, last - 1]]).collect();
    (!mesh.faces.is_empty()).then_some(mesh)
}

/// The mesh of the solid with these faces.
pub fn solid(polygons: &[Vec<DVec3>]) -> Result<Mesh> {
    let mut corners =
        Mesh { vertices: polygons.iter().flatten().map(|point| point.as_vec3()).collect(), faces: Vec::new() };
    let distance = corners.bounds().size().length() * SAME_CORNER;
    weld(&mut corners, distance);
    hull(corners.vertices)
}
