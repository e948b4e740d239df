//! Finds what simplifying has lost.
//!
//! `meshopt` measures its error from the planes of the faces, so a pole or a wire can shrink away along its own length
//! at almost no cost. This measures the true distance.

use parry3d::math::Vector;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};
use parry3d::query::PointQuery;
use parry3d::shape::Triangle as Face;

use super::mesh::Triangle;

/// In tolerances. A piece this small that is still in doubt counts as lost.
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
    /// It mostly covers the next triangle too, which saves a search.
    last_found: usize,
}

impl Surface {
    fn new(faces: Vec<Face>) -> Self {
        let tree = Bvh::from_iter(BvhBuildStrategy::Binned, faces.iter().map(Face::local_aabb).enumerate());
        Self { faces, tree, last_found: 0 }
    }

    /// Whether every point of a triangle is within 1 of the surface.
    fn covers(&mut self, mut corners: [Vector; 3]) -> bool {
        if self.last_found_covers(corners) {
            return true;
        }
        let centre = corners.iter().sum::<Vector>() / 3.0;
        let project = |face: u32, _| Some(self.faces[face as usize].project_local_point(centre, true));
        let Some((nearest, _)) = self.tree.project_point(centre, 1.0, project) else { return false };
        self.last_found = nearest as usize;
        if self.last_found_covers(corners) {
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
    fn last_found_covers(&self, corners: [Vector; 3]) -> bool {
        let face = &self.faces[self.last_found];
        corners.into_iter().all(|corner| face.project_local_point(corner, true).point.distance_squared(corner) <= 1.0)
    }
}
