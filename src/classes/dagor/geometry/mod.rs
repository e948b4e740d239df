//! Geometry that several classes share.

mod bounds;
mod box_tree;
mod hull;
mod matrix;
mod sphere;

pub use bounds::Bounds;
pub use box_tree::BoxTree;
pub use hull::{convex_hull, hull_corners, rough_hull};
pub use matrix::{axis_lengths, eigen, matrix_from_columns, orthonormal, remove_scale, with_unit_axes};
pub use sphere::Sphere;
