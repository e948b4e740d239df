//! The keys that decide a collision's source nodes and their shapes.

use super::Shape;
use crate::classes::keys::{Child, Defaulted, Keys, Optional, Repeated, Text, Word, keys};

keys! {
    pub static PROPERTIES = Keys::UNTITLED;
    /// Makes every node a box
    ONLY_BOXES: Defaulted<bool> = "forceBoxCollision", false;
    /// A node, if the source is no `.dag`. It may be repeated
    OBJECT: Child = "obj", Some(&OBJECT_KEYS);
}

keys! {
    pub static OBJECT_KEYS = Keys::UNTITLED;
    /// Its name
    OBJECT_NAME: Defaulted<Text> = "name", "";
    /// `wtm0` to `wtm3`: its axes and position, by default the identity's
    PLACE: Optional<[f32; 3]> = "wtm*";
    MESH: Child = "mesh", Some(&MESH_KEYS);
}

keys! {
    pub static MESH_KEYS = Keys::UNTITLED;
    /// Each vertex
    VERTEX: Repeated<[f32; 3]> = "vert";
    /// Each face
    FACE: Repeated<[i32; 3]> = "face";
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Asked {
    Shape(Shape),
    Trunk,
}

const SHAPES: &[(&str, Asked)] = &[
    ("box", Asked::Shape(Shape::Box)),
    ("sphere", Asked::Shape(Shape::Sphere)),
    ("capsule", Asked::Shape(Shape::Capsule)),
    ("tree_capsule", Asked::Trunk),
    ("convex", Asked::Shape(Shape::Convex)),
];

keys! {
    pub static SCRIPT = Keys::UNTITLED;
    /// The shape. With any other word, or none, it is a mesh. A node whose name starts with `_clip` is points
    SHAPE: Word<Asked> = "collision", SHAPES, None;
    /// The radius of a `tree_capsule`
    TRUNK_RADIUS: Defaulted<f32> = "tree_radius", 0.1;
}
