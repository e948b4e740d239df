//! The collision of a model, from LOD 0 in the rest pose.

use glam::Vec3;
use meshopt::SimplifyOptions;

use super::lods::{StandIn, adapter};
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
        let points = adapter(&points);
        let (most_corners, error) = (3 * MOST_TRIANGLES, MESH_ERROR * model.diagonal);
        let all_corners = triangles.as_flattened();
        let mut corners =
            meshopt::simplify(all_corners, &points, most_corners, error, SimplifyOptions::ErrorAbsolute, None);
        // Tangled surfaces, such as foliage, have too few edges that can collapse. Merging by place always works.
        if corners.is_empty() || corners.len() > most_corners {
            corners = meshopt::simplify_sloppy(all_corners, &points, most_corners, 1.0, None);
        }
        (positions, triangles) = mesh::compact(&positions, corners.as_chunks().0);
    }
    Shape { positions, triangles, is_convex: false }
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
