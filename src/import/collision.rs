//! The collision of a model, from LOD 0 in the rest pose.

use glam::Vec3;
use meshopt::{SimplifyOptions, SimplifyVertex};

use super::coverage::lost_triangles;
use super::lods::{MOST_RETRIES, StandIn, adapter, lock_corners};
use super::mesh::{self, Triangle, Vertex};
use super::model::Model;
use crate::classes::rough_hull;

const MOST_TRIANGLES: usize = 20_000;
/// These three are shares of the diagonal.
const MESH_ERROR: f32 = 0.04;
/// A hull may have a sliver whose plane points anywhere. Another tolerance gives other faces.
const HULL_TOLERANCES: [f32; 5] = [0.003, 0.004, 0.005, 0.002, 0.006];
/// How far a corner may lie in front of a face's plane. The builder allows twice as much.
const PLANE_TOLERANCE: f64 = 2.5e-4;

/// In the world space of the scene.
pub struct Shape {
    pub positions: Vec<Vec3>,
    pub triangles: Vec<Triangle>,
    pub is_convex: bool,
}

fn welded(model: &Model, lod: usize) -> (Vec<Vec3>, Vec<Triangle>) {
    let vertices: Vec<_> = model.at_rest.iter().map(|&vertex| Vertex { weight_set: 0, ..vertex }).collect();
    let (points, mut triangles) = mesh::weld(&vertices, &model.lods[lod]);
    triangles.retain(|&[a, b, c]| a != b && b != c && a != c);
    (points.into_iter().map(|(position, _)| position).collect(), triangles)
}

pub fn mesh(model: &Model, stand_in: StandIn) -> Shape {
    let source_lod = (0..=stand_in.lod).rfind(|&lod| model.lods[lod].len() > MOST_TRIANGLES).unwrap_or(0);
    let (mut positions, mut triangles) = welded(model, source_lod);
    if triangles.len() > MOST_TRIANGLES {
        let points: Vec<_> = positions.iter().map(Vec3::to_array).collect();
        (positions, triangles) = mesh::compact(&positions, &simplify(&points, &triangles, MESH_ERROR * model.diagonal));
    }
    Shape { positions, triangles, is_convex: false }
}

/// Thin parts that would be lost are kept whole, as long as there is room for them.
fn simplify(points: &[[f32; 3]], triangles: &[Triangle], tolerance: f32) -> Vec<Triangle> {
    let (all_corners, vertices) = (triangles.as_flattened(), adapter(points));
    let most_corners = 3 * MOST_TRIANGLES;
    let mut flags = vec![SimplifyVertex::None; points.len()];
    let mut best = None;
    for _ in 0..=MOST_RETRIES {
        let options = SimplifyOptions::ErrorAbsolute;
        let corners =
            meshopt::simplify_with_locks(all_corners, &vertices, &flags, most_corners, tolerance, options, None);
        if corners.is_empty() || corners.len() > most_corners {
            break;
        }
        let lost = lost_triangles(points, triangles, corners.as_chunks().0, tolerance);
        best = Some(corners);
        if lost.is_empty() {
            break;
        }
        lock_corners(&mut flags, &lost);
    }
    // Tangled surfaces, such as foliage, have too few edges that can collapse. Merging by place always works.
    let corners = best.unwrap_or_else(|| meshopt::simplify_sloppy(all_corners, &vertices, most_corners, 1.0, None));
    corners.as_chunks().0.to_vec()
}

/// `None` if the model is flat.
pub fn hull(model: &Model) -> Option<Shape> {
    let (points, _) = welded(model, 0);
    HULL_TOLERANCES.into_iter().find_map(|tolerance| {
        let triangles: Vec<Triangle> = rough_hull(&points, tolerance)?.into_iter().map(|[a, b, c]| [a, c, b]).collect();
        let (positions, triangles) = mesh::compact(&points, &triangles);
        let shape = Shape { positions, triangles, is_convex: true };
        shape.is_behind_its_planes(PLANE_TOLERANCE * f64::from(model.diagonal)).then_some(shape)
    })
}

impl Shape {
    fn is_behind_its_planes(&self, tolerance: f64) -> bool {
        self.triangles.iter().all(|triangle| {
            let [a, b, c] = triangle.map(|corner| self.positions[corner as usize].as_dvec3());
            let normal = (b - a).cross(c - a).normalize_or_zero();
            self.positions.iter().all(|point| normal.dot(point.as_dvec3() - a) <= tolerance)
        })
    }
}
