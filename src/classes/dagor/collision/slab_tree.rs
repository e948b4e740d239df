//! Finds a point in front of a plane without trying them all.
//!
//! Each box is turned to fit its points. On a curved surface it is then far thinner than it is wide, so few boxes reach
//! past a plane that only touches the surface. Boxes along the axes would do so in ever greater numbers.

use glam::{DMat3, DVec3, Mat3, Vec3, Vec4};

use crate::classes::dagor::geometry::{Bounds, eigen};

const LEAF_SIZE: usize = 16;

pub struct SlabTree {
    /// Each with its number in the list that the tree was made from.
    points: Vec<(Vec3, usize)>,
    root: Slab,
}

/// The box around a run of the points.
struct Slab {
    origin: Vec3,
    /// Turns a direction into the frame in which `bounds` holds the points.
    to_slab: Mat3,
    bounds: Bounds,
    /// Those of the two halves of the run, unless it is short.
    halves: Option<Box<[Slab; 2]>>,
}

impl SlabTree {
    pub fn new(points: &[Vec3]) -> Self {
        let mut points: Vec<_> = points.iter().copied().zip(0..).collect();
        Self { root: Slab::around(&mut points), points }
    }

    /// The number of some point that lies above the plane.
    pub fn any_above(&self, plane: Vec4) -> Option<usize> {
        self.root.any_above(&self.points, plane.truncate(), plane.w)
    }
}

// These recurse as deep as the logarithm of the count.
impl Slab {
    fn around(points: &mut [(Vec3, usize)]) -> Self {
        let mean = points.iter().map(|(point, _)| point.as_dvec3()).sum::<DVec3>() / points.len().max(1) as f64;
        let offsets = points.iter().map(|(point, _)| point.as_dvec3() - mean);
        let spread = offsets.map(|offset| DMat3::from_cols(offset * offset.x, offset * offset.y, offset * offset.z));
        let axes: Mat3 = eigen(spread.sum()).1.as_mat3();
        let origin = mean.as_vec3();
        let to_slab = axes.transpose();
        let bounds = Bounds::of(points.iter().map(|&(point, _)| to_slab * (point - origin)));

        let mut halves = None;
        if points.len() > LEAF_SIZE {
            let longest = axes.col(bounds.size().max_position());
            let middle = points.len() / 2;
            points.select_nth_unstable_by(middle, |left, right| left.0.dot(longest).total_cmp(&right.0.dot(longest)));
            let (first, second) = points.split_at_mut(middle);
            halves = Some(Box::new([Self::around(first), Self::around(second)]));
        }
        Self { origin, to_slab, bounds, halves }
    }

    fn any_above(&self, points: &[(Vec3, usize)], normal: Vec3, offset: f32) -> Option<usize> {
        if normal.dot(self.origin) + offset + self.bounds.reach(self.to_slab * normal) <= 0.0 {
            return None;
        }
        let Some(halves) = &self.halves else {
            return points.iter().find(|(point, _)| normal.dot(*point) + offset > 0.0).map(|&(_, number)| number);
        };
        let (first, second) = points.split_at(points.len() / 2);
        halves[0].any_above(first, normal, offset).or_else(|| halves[1].any_above(second, normal, offset))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn a_plane_just_below_the_top_has_a_point_above_it(
            points in prop::collection::vec([-9.0..9.0_f32, -1.0..1.0_f32, -4.0..4.0_f32], 1..200),
            normal in [-1.0..1.0_f32, -1.0..1.0_f32, -1.0..1.0_f32],
        ) {
            let points: Vec<Vec3> = points.into_iter().map(Vec3::from).collect();
            let normal = Vec3::from(normal);
            let top = points.iter().map(|point| point.dot(normal)).fold(f32::MIN, f32::max);
            let tree = SlabTree::new(&points);
            prop_assert_eq!(tree.any_above(normal.extend(-top - 0.001)), None);
            let found = tree.any_above(normal.extend(-top + 0.001));
            prop_assert!(found.is_some_and(|number| points[number].dot(normal) > top - 0.001));
        }
    }
}
