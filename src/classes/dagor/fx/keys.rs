//! The keys of an effect, and of the block of one member.

use crate::classes::keys::{Child, Color, Defaulted, Keys, Optional, Text, keys};

keys! {
    pub static PROPERTIES = Keys::titled("fx");
    /// The effect class, in the letter case of its script. Required
    EFFECT_CLASS: Optional<Text> = "className";
    /// A block for each member of the class that is not to keep its default
    PARAMETERS: Child = "params", None;
    /// One entry of the list of references. It may be repeated
    REFERENCE: Child = "ref", Some(&REFERENCE_KEYS);
}

keys! {
    pub static REFERENCE_KEYS = Keys::UNTITLED;
    /// The `ref_slot` members that point to this entry, by name and in any case
    SLOT: Optional<Text> = "slot";
    /// `tex` or `fx`
    TARGET_CLASS: Optional<Text> = "type";
    /// The asset. Without it, or without `type`, the entry is empty
    TARGET: Defaulted<Text> = "ref", "";
}

keys! {
    pub static MEMBER_KEYS = Keys::titled("fx member");
    /// A `real`
    REAL: Optional<f32> = "value";
    /// An `int`
    INT: Optional<i32> = "value";
    /// A `bool`
    BOOL: Optional<bool> = "value";
    /// A `Point2`
    POINT2: Optional<[f32; 2]> = "value";
    /// A `Point3`
    POINT3: Optional<[f32; 3]> = "value";
    /// An `E3DCOLOR`
    COLOUR: Optional<Color> = "value";
    /// A `list`: one of its names, in any case
    LIST_NAME: Optional<Text> = "value";
    /// Its number, where that name is not given or not listed
    LIST_NUMBER: Optional<i32> = "valueInt";
    /// A `cubic_curve`. 0: the cubic through exactly 4 points. 1: the natural spline through 2 to 10
    CURVE_TYPE: Defaulted<i32> = "curveType", 0;
    /// Its points, from `pos0` up to the first that is missing
    CURVE_POINT: Optional<[f32; 2]> = "pos*";
    /// A `gradient_box`: the places of up to 64 keys, from `pos_0`. They are clamped to 0..1, and not sorted
    GRADIENT_PLACE: Optional<f32> = "pos_*";
    /// Their colours
    GRADIENT_COLOUR: Defaulted<Color> = "color_*", [u8::MAX; 4];
    /// Each element of a `dyn_array`
    ELEMENT: Child = "elem", None;
}

keys! {
    pub static PROJECT_KEYS = Keys::titled("application.blk for fx");
    /// Allows the retired classes `FlowPs2` and `CompoundPs`, which have no script and no members
    ALLOW_RETIRED: Defaulted<bool> = "outdatedFx", false;
}
