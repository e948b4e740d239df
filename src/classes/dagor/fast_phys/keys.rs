//! The keys of a `fastPhys`, as the Asset Viewer saves them.

use crate::classes::dagor::skeleton;
use crate::classes::keys::{Child, Defaulted, ExactWord, Keys, Optional, Repeated, Text, Word, keys};

pub const MOVING_GROUP: i32 = 1;
const ALONG_X: [f32; 3] = [1.0, 0.0, 0.0];
/// The Asset Viewer keeps more in these blocks than is built.
const SAVED: Keys = Keys { has_foreign_keys: true, ..Keys::UNTITLED };

keys! {
    pub static PROPERTIES = Keys::titled("fastPhys");
    /// The skeleton whose nodes are named. Required
    SKELETON: Optional<Text> = skeleton::NAME;
    OBJECT: Child = "obj", Some(&OBJECT_KEYS);
    /// A list of `action{}` blocks, for the start
    INITIAL_ACTIONS: Child = "initAction", Some(&CONTAINER_KEYS);
    /// The list for each step
    UPDATE_ACTIONS: Child = "updateAction", Some(&CONTAINER_KEYS);
}

#[derive(Clone, Copy)]
pub enum ObjectClass {
    Point,
    Bone,
    Clipper,
}

const OBJECT_CLASSES: &[(&str, ObjectClass)] =
    &[("point", ObjectClass::Point), ("bone", ObjectClass::Bone), ("clipper", ObjectClass::Clipper)];

keys! {
    pub static OBJECT_KEYS = Keys { like: &[&POINT_KEYS, &BONE_KEYS, &CLIPPER_KEYS], ..SAVED };
    /// What actions and other objects call it, in any case
    OBJECT_NAME: Defaulted<Text> = "name", "Object";
    /// What it is
    OBJECT_CLASS: ExactWord<ObjectClass> = "class", OBJECT_CLASSES, None;
    /// The node that a point or a clipper hangs on
    NODE: Optional<Text> = "node";
}

keys! {
    pub static POINT_KEYS = Keys::titled("fastPhys point");
    /// Its place, seen from its node
    LOCAL_POSITION: Defaulted<[f32; 3]> = "localPos", [0.0; 3];
    /// 0 is pinned, and 1 is moved by the `integrator`
    GROUP: Defaulted<i32> = "groupId", MOVING_GROUP;
    /// Stored for the game
    GRAVITY: Defaulted<f32> = "gravity", 9.8;
    /// Likewise
    POINT_DAMPING: Defaulted<f32> = "damping", 5.0;
    /// Likewise
    WIND: Defaulted<f32> = "windK", 1.0;
}

keys! {
    pub static BONE_KEYS = Keys::titled("fastPhys bone");
    /// One end
    FIRST_POINT: Optional<Text> = "point1";
    /// The other
    SECOND_POINT: Optional<Text> = "point2";
    CONSTRAINT: Child = "constrAction", Some(&CONSTRAINT_KEYS);
    CONTROL: Child = "ctrlAction", Some(&CONTROL_KEYS);
    SPRING: Child = "angSprAction", Some(&SPRING_KEYS);
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Constraint {
    Directional,
    Hinge,
    Length,
}

const CONSTRAINTS: &[(&str, Constraint)] =
    &[("directional", Constraint::Directional), ("hinge", Constraint::Hinge), ("lenconstr", Constraint::Length)];

keys! {
    pub static CONSTRAINT_KEYS = SAVED;
    /// Required
    CONSTRAINT_TYPE: Word<Constraint> = "type", CONSTRAINTS, None;
    /// For `lenconstr`: the least length, in percent
    LEAST_LENGTH: Defaulted<f32> = "minLen", 100.0;
    /// The greatest
    GREATEST_LENGTH: Defaulted<f32> = "maxLen", 100.0;
    /// For the other two types
    CONSTRAINT_DAMPING: Defaulted<f32> = "damping", 0.0;
    /// The axis of their limit
    LIMIT_AXIS: Defaulted<[f32; 3]> = "limitAxis", ALONG_X;
    /// Its angle, in degrees. With 0, `directional` has no limit
    LIMIT_ANGLE: Defaulted<f32> = "limitAngle", 0.0;
}

keys! {
    pub static CONTROL_KEYS = SAVED;
    /// The node of the skeleton that the bone turns. Required
    CONTROLLED_NODE: Optional<Text> = "node";
    /// The node's axis that follows the bone
    BONE_AXIS: Defaulted<[f32; 3]> = "localBoneAxis", ALONG_X;
    /// Turns the node by looking at the second point
    LOOKS_AT: Defaulted<bool> = "useLookAtMode", false;
}

keys! {
    pub static SPRING_KEYS = SAVED;
    /// The stiffness of a spring, if above 0
    STIFFNESS: Defaulted<f32> = "springK", 0.0;
    /// The node's axis that it acts on
    SPRING_AXIS: Defaulted<[f32; 3]> = "localAxis", ALONG_X;
}

keys! {
    pub static CLIPPER_KEYS = Keys::titled("fastPhys clipper");
    /// Required
    IS_CYLINDER: Word<bool> = "type", &[("spherical", false), ("cylindrical", true)], None;
    /// `tm0` to `tm3`: its axes and position, by default those of its node
    PLACE: Optional<[f32; 3]> = "tm*";
    /// Its radius
    RADIUS: Defaulted<f32> = "radius", 0.05;
    /// Its angle, in degrees
    ANGLE: Defaulted<f32> = "angle", 90.0;
    /// The length of the pieces in which a line is tested, in percent of the radius
    SEGMENT_LENGTH: Defaulted<f32> = "lineSegLen", 50.0;
    CLIPPED_POINTS: Child = "points", Some(&POINT_LIST);
    CLIPPED_LINES: Child = "lines", Some(&LINE_LIST);
}

keys! {
    pub static POINT_LIST = SAVED;
    /// Each point that it keeps out
    POINT: Repeated<Text> = "point";
}

keys! {
    pub static LINE_LIST = SAVED;
    /// Each bone that it keeps out
    LINE: Repeated<Text> = "line";
}

keys! {
    pub static CONTAINER_KEYS = SAVED;
    ACTION: Child = "action", Some(&ACTION_KEYS);
}

#[derive(Clone, Copy)]
pub enum ActionClass {
    Container,
    Integrator,
    OfObject,
}

#[derive(Clone, Copy)]
pub enum ObjectAction {
    InitPoint,
    LinkPoint,
    Constrain,
    Control,
    Spring,
    Clip,
}

const ACTION_CLASSES: &[(&str, ActionClass)] = &[
    ("container", ActionClass::Container),
    ("integrator", ActionClass::Integrator),
    ("objectAction", ActionClass::OfObject),
];
const OBJECT_ACTIONS: &[(&str, ObjectAction)] = &[
    ("initPt", ObjectAction::InitPoint),
    ("linkPt", ObjectAction::LinkPoint),
    ("boneConstr", ObjectAction::Constrain),
    ("boneCtrl", ObjectAction::Control),
    ("boneAngSpr", ObjectAction::Spring),
    ("clipPt", ObjectAction::Clip),
];

keys! {
    pub static ACTION_KEYS = Keys { title: Some("fastPhys action"), ..SAVED };
    /// A `container` holds further `action{}` blocks
    ACTION_CLASS: ExactWord<ActionClass> = "class", ACTION_CLASSES, None;
    /// The object of an `objectAction`
    ACTION_OBJECT: Defaulted<Text> = "obj", "";
    /// What it does
    ACTION_NAME: ExactWord<ObjectAction> = "name", OBJECT_ACTIONS, None;
}
