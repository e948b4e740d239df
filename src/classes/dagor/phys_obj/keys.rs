//! The keys of a `physObj`, of the scripts of its nodes, and of the rules for ragdolls.

use crate::classes::dagor::skeleton;
use crate::classes::keys::{Child, Defaulted, Keys, Matrix, Optional, Repeated, Text, Word, keys};

keys! {
    pub static PROPERTIES = Keys::titled("physObj");
    /// Its model. Required
    MODEL: Optional<Text> = "dynModel";
    /// Its skeleton
    SKELETON: Optional<Text> = skeleton::NAME;
    /// The material of the bodies that name none
    DEFAULT_MATERIAL: Defaulted<Text> = "phmat", "";
    /// One body of the whole scene, described by the node `::mainBody`
    IS_SIMPLE: Defaulted<bool> = "simplePhysObj", false;
    /// Stores every piece with `animated_node` as a helper, and not just the first. By default, for ragdolls
    ALL_HELPERS: Optional<bool> = "expAllHelpers";
    /// First writes the nodes' scripts from rules
    IS_RAGDOLL: Defaulted<bool> = "ragdoll", false;
    /// Those rules, which come before the project's
    RAGDOLL: Child = "ragdoll", Some(&RULES);
}

keys! {
    pub static SETTINGS = Keys::titled("build/physObj");
    /// The project's rules, and the keys below
    PROJECT_RAGDOLL: Child = "ragdoll", Some(&PROJECT_RULES);
}

keys! {
    pub static RULES = Keys::titled("physObj ragdoll");
    /// Each block in it is the script for the node of its name
    BY_NAME: Child = "name_full", None;
    /// Each block in it is the script for the nodes whose names end with its own
    BY_ENDING: Child = "name_tail", None;
    /// The script for all other nodes
    FOR_OTHER_NODES: Child = "def_helper", None;
    NO_COLLISION: Child = "no_collision", Some(&PAIRS);
}

keys! {
    pub static PAIRS = Keys::UNTITLED;
    /// Two bodies that do not collide, as `body0:t` and `body1:t`
    PAIR: Child = "pair", Some(&PAIR_KEYS);
}

keys! {
    pub static PAIR_KEYS = Keys::UNTITLED;
    FIRST_BODY: Defaulted<Text> = "body0", "";
    SECOND_BODY: Defaulted<Text> = "body1", "";
}

keys! {
    pub static PROJECT_RULES = Keys { like: &[&RULES], ..Keys::UNTITLED };
    /// The `density` of a rule that gives none
    DEFAULT_DENSITY: Defaulted<f32> = "def_density", 950.0;
    /// Its `massType`
    DEFAULT_MASS_TYPE: Defaulted<Text> = "def_massType", "none";
    /// Its `collType`
    DEFAULT_SHAPE: Defaulted<Text> = "def_collType", "none";
    /// A twist controller between `node0:t` and `node1:t`, which turns each `twistNode:t`
    TWIST: Child = "twist_ctrl", Some(&TWIST_KEYS);
}

keys! {
    pub static TWIST_KEYS = Keys::UNTITLED;
    FIRST_NODE: Defaulted<Text> = "node0", "";
    SECOND_NODE: Defaulted<Text> = "node1", "";
    TWISTED_NODE: Repeated<Text> = "twistNode";
    /// The angle between the two, in degrees
    TWIST_ANGLE: Defaulted<f32> = "angDiff", 0.0;
}

/// In the order in which a body stores them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Solid {
    Box,
    Sphere,
    Capsule,
    Mesh,
}

const SHAPES: &[(&str, Option<Solid>)] =
    &[("none", None), ("box", Some(Solid::Box)), ("sphere", Some(Solid::Sphere)), ("capsule", Some(Solid::Capsule))];
const MASS_TYPES: &[(&str, Option<Solid>)] =
    &[("none", None), ("box", Some(Solid::Box)), ("sphere", Some(Solid::Sphere)), ("mesh", Some(Solid::Mesh))];

keys! {
    pub static SCRIPT = Keys::titled("physObj script");
    /// The node is a body
    IS_BODY: Defaulted<bool> = "physObj", false;
    /// The body's name. By default, the node's
    BODY_NAME: Optional<Text> = "name";
    /// A second name for the body
    ALIAS: Defaulted<Text> = "ref", "";
    /// The material of a body, or of a piece
    MATERIAL: Optional<Text> = "phmat";
    /// Ties the body to another
    JOINT: Child = "joint", Some(&JOINT_KEYS);
    /// With no, the node is not a piece
    IS_PIECE: Defaulted<bool> = "add_to_phys", true;
    /// A piece's shape. Required
    SHAPE: Word<Option<Solid>> = "collType", SHAPES, None;
    /// Read where there is no `collType`
    FALLBACK_SHAPE: Optional<Text> = "collision";
    /// With no, the shape is `none`
    IS_COLLIDABLE: Defaulted<bool> = "collidable", true;
    /// The solid that gives a piece its inertia
    MASS_TYPE: Word<Option<Solid>> = "massType", MASS_TYPES, Some("none");
    /// It wins over `mass`, unless it is negative
    DENSITY: Optional<f32> = "density";
    /// A piece's mass
    MASS: Defaulted<f32> = "mass", 0.0;
    /// Forces the choice between those two
    PREFER_MASS: Optional<bool> = "preferMass";
    /// The piece is a helper, whose matrix is stored
    IS_HELPER: Defaulted<bool> = "animated_node", false;
}

#[derive(Clone, Copy)]
pub enum JointType {
    Ball,
    Hinge,
    Revolute,
    Spherical,
}

const JOINT_TYPES: &[(&str, JointType)] = &[
    ("rag_ball", JointType::Ball),
    ("hinge", JointType::Hinge),
    ("revolution", JointType::Revolute),
    ("spherical", JointType::Spherical),
];

keys! {
    pub static JOINT_KEYS = Keys::titled("physObj joint");
    /// The kind of joint
    JOINT_TYPE: Word<JointType> = "type", JOINT_TYPES, None;
    /// The other body. An unknown one is a warning. In a ragdoll it is by default the nearest body above
    OTHER_BODY: Optional<Text> = "body";
    /// That search passes over the nodes whose names end with this
    PASSED_OVER: Optional<Text> = "exclParent";
    /// The joint's name
    JOINT_NAME: Defaulted<Text> = "name", "";
    /// Its place in the model. By default the identity; in a ragdoll, always its node's
    PLACE: Optional<Matrix> = "tm";
    /// The lower limits, in degrees. Only `rag_ball` uses more than the first
    LOWER_LIMITS: Defaulted<[f32; 3]> = "minLimit", [0.0; 3];
    /// The upper limits
    UPPER_LIMITS: Defaulted<[f32; 3]> = "maxLimit", [0.0; 3];
    /// For `rag_ball`: exchanges the limits about Z
    SWAP_Z_LIMITS: Defaulted<bool> = "swapLimZ", false;
    /// For every type
    DAMPING: Defaulted<f32> = "damping", 0.0;
    /// For `rag_ball` and `hinge`
    STIFFNESS: Defaulted<f32> = "stiffness", 0.0;
    /// For `rag_ball` and `spherical`
    TWIST_DAMPING: Defaulted<f32> = "twistDamping", 0.0;
    /// For `revolution` and `spherical`, as are `minRestitution:r`, `maxRestitution:r`, `projDistance:r` and `projType:i`
    SPRING: Defaulted<f32> = "spring", 0.0;
    LEAST_RESTITUTION: Defaulted<f32> = "minRestitution", 0.0;
    GREATEST_RESTITUTION: Defaulted<f32> = "maxRestitution", 0.0;
    PROJECTION_DISTANCE: Defaulted<f32> = "projDistance", 0.0;
    PROJECTION_TYPE: Defaulted<i32> = "projType", 0;
    /// For the same two, as is `limitsEnabled:b`
    HAS_SPRING: Defaulted<bool> = "springEnabled", false;
    HAS_LIMITS: Defaulted<bool> = "limitsEnabled", false;
    /// For `revolution`, in degrees
    PROJECTION_ANGLE: Defaulted<f32> = "projAngle", 0.0;
    /// For `spherical`, in degrees
    SWING_ANGLE: Defaulted<f32> = "swingValue", 0.0;
    /// For `spherical`, as are `swingDamper:r`, `swingRestitution:r` and `twistSpring:r`
    SWING_SPRING: Defaulted<f32> = "swingSpring", 0.0;
    SWING_DAMPER: Defaulted<f32> = "swingDamper", 0.0;
    SWING_RESTITUTION: Defaulted<f32> = "swingRestitution", 0.0;
    TWIST_SPRING: Defaulted<f32> = "twistSpring", 0.0;
}
