//! The mesh on which the game starts its rays: a convex solid of few faces around the solid voxels.
//!
//! It begins as their box. Each round then cuts off the most that one plane can, while that pays.

use glam::{UVec3, Vec3};

use super::level::{BLOCK, Level};
use crate::classes::dagor::geometry::{Bounds, convex_hull};
use crate::formats::dag::{Face, Mesh};

const MOST_TRIANGLES: usize = 48;
const MOST_CUTS: usize = 16;
/// The share of the volume that a cut must save.
const LEAST_SAVING: f32 = 0.02;
/// In voxels. A shorter edge would leave the plane of its faces to rounding.
const SHORTEST_EDGE: f32 = 0.25;
/// In voxels, how far rounding may leave a corner outside.
const SLACK: f32 = 0.002;

/// Convex. Its unit is the voxel.
struct Solid {
    corners: Vec<Vec3>,
    faces: Vec<[u32; 3]>,
}

#[derive(Clone, Copy)]
struct Plane {
    /// Outwards.
    normal: Vec3,
    distance: f32,
}

impl Plane {
    fn height(self, point: Vec3) -> f32 {
        self.normal.dot(point) - self.distance
    }
}

/// `None` if no voxel is solid.
pub fn around(level: &Level) -> Option<Mesh> {
    let exact = Solid::around(&outer_corners(level))?;
    let planes: Vec<Plane> = exact.planes().collect();
    let mut solid = Solid::around(&Bounds::of(exact.corners.iter().copied()).corners())?;
    for _ in 0..MOST_CUTS {
        let deepest_cut = |&corner: &Vec3| planes.iter().max_by(|a, b| a.height(corner).total_cmp(&b.height(corner)));
        let cuts = solid.corners.iter().filter_map(deepest_cut).filter_map(|&plane| solid.cut(plane));
        let best = cuts.filter(|cut| cut.is_fit_for(&exact)).min_by(|a, b| a.volume().total_cmp(&b.volume()));
        match best {
            Some(cut) if cut.volume() < (1.0 - LEAST_SAVING) * solid.volume() => solid = cut,
            _ => break,
        }
    }
    let face = |corners| Face { corners, smoothing_groups: 0, material_slot: 0, flags: 0 };
    Some(Mesh {
        positions: solid.corners.iter().map(|&corner| level.origin + corner * level.voxel_size).collect(),
        faces: solid.faces.into_iter().map(face).collect(),
        ..Mesh::default()
    })
}

/// The corners of the stretch from the first to the last solid voxel of each row.
fn outer_corners(level: &Level) -> Vec<Vec3> {
    let size = level.block_counts * BLOCK;
    let mut corners = Vec::new();
    for y in 0..size.y {
        for z in 0..size.z {
            let mut solid = (0..size.x).map(|x| UVec3::new(x, y, z)).filter(|&voxel| level.is_solid(voxel));
            if let Some(first) = solid.next() {
                let last = solid.next_back().unwrap_or(first);
                corners.extend(Bounds { min: first.as_vec3(), max: last.as_vec3() + 1.0 }.corners());
            }
        }
    }
    corners
}

impl Solid {
    fn around(points: &[Vec3]) -> Option<Self> {
        let mut used = indexmap::IndexSet::new();
        let faces =
            convex_hull(points)?.into_iter().map(|face| face.map(|point| used.insert_full(point).0 as u32)).collect();
        Some(Self { faces, corners: used.into_iter().map(|point| points[point as usize]).collect() })
    }

    fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.faces.iter().map(|face| face.map(|corner| self.corners[corner as usize]))
    }

    /// Each of them in both directions.
    fn edges(&self) -> impl Iterator<Item = (Vec3, Vec3)> {
        self.triangles().flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)])
    }

    fn planes(&self) -> impl Iterator<Item = Plane> {
        self.triangles().map(|[a, b, c]| {
            let normal = (c - a).cross(b - a).normalize_or_zero();
            Plane { normal, distance: normal.dot(a) }
        })
    }

    fn volume(&self) -> f32 {
        let apex = self.corners[0];
        self.triangles().map(|[a, b, c]| (a - apex).cross(c - apex).dot(b - apex)).sum::<f32>() / 6.0
    }

    /// What lies behind the plane.
    fn cut(&self, plane: Plane) -> Option<Self> {
        let mut points: Vec<Vec3> =
            self.corners.iter().copied().filter(|&corner| plane.height(corner) <= SLACK).collect();
        for (inside, outside) in self.edges() {
            let below = plane.height(inside);
            let above = plane.height(outside);
            if below < -SLACK && above > SLACK {
                points.push(inside + (outside - inside) * (below / (below - above)));
            }
        }
        Self::around(&points)
    }

    fn is_fit_for(&self, inner: &Self) -> bool {
        self.faces.len() <= MOST_TRIANGLES
            && self.edges().all(|(from, to)| from.distance(to) >= SHORTEST_EDGE)
            && self.planes().all(|plane| inner.corners.iter().all(|&corner| plane.height(corner) <= SLACK))
    }
}
