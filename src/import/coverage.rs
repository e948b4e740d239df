//! Finds what simplifying has lost.
//!
//! `meshopt` measures its error from the planes of the faces, so a pole or a wire can shrink away along its own length
//! at almost no cost. This measures the true distance.

use parry3d::math::Vector;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};
use parry3d::query::PointQuery;
use parry3d::shape::Triangle as Face;
use rustc_hash::FxHashMap;

use super::mesh::Triangle;

/// These two are in tolerances.
const CELL_SIDE: f32 = 0.5;
/// A piece this small that is still in doubt counts as lost.
const LEAST_EDGE: f32 = 0.1;

/// The triangles of `original` that have a point farther than `tolerance` from all of `simplified`.
pub fn lost_triangles(
    positions: &[[f32; 3]],
    original: &[Triangle],
    simplified: &[Triangle],
    tolerance: f32,
) -> Vec<Triangle> {
    let Some(&[some_corner, ..]) = simplified.first() else { return original.to_vec() };
    // With the tolerance as the unit, rounding does not depend on the model's size or place.
    let origin = Vector::from(positions[some_corner as usize]);
    let unit = tolerance.max(f32::MIN_POSITIVE);
    let corners_of = |triangle: &Triangle| triangle.map(|at| (Vector::from(positions[at as usize]) - origin) / unit);

    let mut surface = Surface::new(simplified.iter().map(|triangle| Face::from(corners_of(triangle))).collect());
    original.iter().copied().filter(|triangle| !surface.covers(corners_of(triangle))).collect()
}

struct Surface {
    faces: Vec<Face>,
    tree: Bvh,
    /// The face that was last found for a point of each cell. It mostly covers the next triangle there too.
    found_by_cell: FxHashMap<[i32; 3], u32>,
}

impl Surface {
    fn new(faces: Vec<Face>) -> Self {
        let tree = Bvh::from_iter(BvhBuildStrategy::Binned, faces.iter().map(Face::local_aabb).enumerate());
        Self { faces, tree, found_by_cell: FxHashMap::default() }
    }

    /// Whether every point of a triangle is within 1 of the surface.
    fn covers(&mut self, mut corners: [Vector; 3]) -> bool {
        let centre = corners.iter().sum::<Vector>() / 3.0;
        let cell = centre.to_array().map(|at| (at / CELL_SIDE) as i32);
        if self.found_by_cell.get(&cell).is_some_and(|&face| self.face_covers(face, corners)) {
            return true;
        }
        let project = |face: u32, _| Some(self.faces[face as usize].project_local_point(centre, true));
        let Some((nearest, _)) = self.tree.project_point(centre, 1.0, project) else { return false };
        self.found_by_cell.insert(cell, nearest);
        if self.face_covers(nearest, corners) {
            return true;
        }

        let edges = glam::Vec3::from([0, 1, 2].map(|start| corners[start].distance(corners[(start + 1) % 3])));
        if edges.max_element() < LEAST_EDGE {
            return false;
        }
        corners.rotate_left(edges.max_position());
        let [start, end, opposite] = corners;
        let middle = start.midpoint(end);
        self.covers([start, middle, opposite]) && self.covers([middle, end, opposite])
    }

    /// A face is convex, so no point of a triangle is farther from it than the farthest corner.
    fn face_covers(&self, face: u32, corners: [Vector; 3]) -> bool {
        let face = &self.faces[face as usize];
        corners.into_iter().all(|corner| face.project_local_point(corner, true).point.distance_squared(corner) <= 1.0)
    }
}
