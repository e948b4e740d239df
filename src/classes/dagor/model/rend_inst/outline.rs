//! The outline of a tree, from which the game sizes its impostor.

use glam::{Vec3, Vec3Swizzles};

use crate::classes::dagor::geometry::{Bounds, hull_corners};
use crate::classes::dagor::model::binder::{Binder, Group};
use crate::classes::dagor::model::vertex::Surface;
use crate::formats::model::Impostor;
use crate::formats::shaders::TRANSPARENT_STAGE;

/// Part of the name of a shader whose leaves the game lists one by one.
const FACING_LEAVES: &str = "facing_leaves";
/// Of the tree's length. A card has far fewer texels than this resolves.
const HULL_TOLERANCE: f32 = 2e-4;

#[derive(Default)]
pub struct Outline {
    /// Of the faces that are not transparent, with those below the ground raised to it.
    points: Vec<Vec3>,
    leaf_corners: Vec<[Vec3; 2]>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    None,
    Point,
    LeafCorner,
}

impl Outline {
    pub fn is_empty(&self) -> bool {
        self.points.is_empty()
    }

    pub fn add(&mut self, surface: &Surface<'_>, groups: &[Group], binder: &Binder<'_>) {
        let mesh = &surface.mesh;
        let mut uses = vec![Use::None; mesh.positions.len()];
        for group in groups.iter().filter(|group| group.variant.stage < TRANSPARENT_STAGE) {
            let faces_camera = binder.materials[group.material].shader.contains(FACING_LEAVES);
            let used_as = if faces_camera { Use::LeafCorner } else { Use::Point };
            for vertex in group.faces.iter().flat_map(|&face| mesh.faces[face].corners) {
                uses[vertex as usize] = uses[vertex as usize].max(used_as);
            }
        }
        for (vertex, &used_as) in uses.iter().enumerate().filter(|(_, used_as)| **used_as != Use::None) {
            let position = mesh.positions[vertex];
            let point = if position.y < 0.0 { position.with_y(0.0) } else { position };
            self.points.push(point);
            if let (Use::LeafCorner, Some(offsets)) = (used_as, &surface.leaf_offsets) {
                self.leaf_corners.push([point, offsets[vertex].truncate()]);
            }
        }
    }

    pub fn into_impostor(self) -> Impostor {
        let mut impostor = Impostor {
            hull: hull_corners(&self.points, HULL_TOLERANCE),
            leaf_corners: self.leaf_corners,
            bottom: f32::MAX,
            top: -f32::MAX,
            radius: 0.0,
            leaf_size: 0.0,
            aspect: 1.0,
        };
        if self.points.is_empty() {
            return impostor;
        }
        let bounds = Bounds::of(self.points.iter().copied());
        impostor.bottom = bounds.min.y;
        impostor.top = bounds.max.y;
        impostor.radius = self.points.iter().map(|point| point.xz().length_squared()).fold(0.0, f32::max).sqrt();
        for [centre, offset] in &impostor.leaf_corners {
            let size = offset.xy().abs().max_element();
            impostor.leaf_size = impostor.leaf_size.max(size);
            impostor.top = impostor.top.max(centre.y + size);
        }
        let size = bounds.size() + 2.0 * impostor.leaf_size;
        let width = size.xz().max_element();
        impostor.aspect = if width > 0.0 { size.y / width } else { 0.0 };
        impostor
    }
}
