//! Boxes along the axes.

use glam::{Affine3, Vec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl From<Bounds> for [Vec3; 2] {
    fn from(bounds: Bounds) -> Self {
        [bounds.min, bounds.max]
    }
}

impl Bounds {
    /// The engine's box around nothing.
    pub const EMPTY: Self = Self { min: Vec3::splat(f32::MAX / 4.0), max: Vec3::splat(-f32::MAX / 4.0) };

    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().map(Self::at).fold(Self::EMPTY, Self::union)
    }

    pub fn at(point: Vec3) -> Self {
        Self { min: point, max: point }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn is_empty(self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    pub fn size(self) -> Vec3 {
        self.max - self.min
    }

    pub fn centre(self) -> Vec3 {
        (self.min + self.max) / 2.0
    }

    pub fn corners(self) -> [Vec3; 8] {
        let ends = [self.min, self.max];
        std::array::from_fn(|corner| Vec3::from([0, 1, 2].map(|axis| ends[corner >> axis & 1][axis])))
    }

    /// The box around the moved corners.
    pub fn transformed(self, matrix: &Affine3) -> Self {
        Self::of(self.corners().map(|corner| matrix.transform_point3(corner)))
    }

    pub fn holds(self, other: Self) -> bool {
        self.min.cmple(other.min).all() && other.max.cmple(self.max).all()
    }

    pub fn touches(self, other: Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    /// The greatest product of `direction` with a point of the box.
    pub fn reach(self, direction: Vec3) -> f32 {
        (direction * self.min).max(direction * self.max).element_sum()
    }
}
