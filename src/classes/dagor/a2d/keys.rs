//! The keys of an animation.

use crate::classes::dagor::packing;
use crate::classes::dagor::skeleton::keys::OF_ANIMATION;
use crate::classes::keys::{Child, Defaulted, Keys, Optional, PLATFORM, Repeated, Text, keys};

keys! {
    pub static PROPERTIES = Keys { like: &[&PRECISIONS, &CHANNELS, &LABELS, &OF_ANIMATION], ..Keys::titled("a2d") };
    /// If there is one, masks and additive keys are read only there, and the four numbers there first
    FOR_PLATFORM: Child = PLATFORM, Some(&PLATFORM_PROPERTIES);
}

pub static PLATFORM_PROPERTIES: Keys = Keys { like: &[&PRECISIONS, &CHANNELS], ..Keys::UNTITLED };

keys! {
    pub static PRECISIONS = Keys::UNTITLED;
    /// Samples a second. By default, the rate of the closest keys
    SAMPLE_RATE: Optional<f32> = "sampleRate";
    /// The error allowed within `shellDistance` of a node
    POSITION_PRECISION: Defaulted<f32> = "posPrecision", 0.0001;
    /// The error allowed in velocities
    VELOCITY_PRECISION: Defaulted<f32> = "velPrecision", 0.001;
    /// How far from a node the precisions hold
    SHELL_DISTANCE: Defaulted<f32> = "shellDistance", 0.15;
}

keys! {
    /// If there is a block for the platform, these are read only there.
    pub static CHANNELS = Keys::UNTITLED;
    /// Keeps only the nodes that it lists as `node:t`
    NODE_MASK: Child = "applyNodeMask", Some(&NODE_LIST);
    /// Removes position and scale from the nodes that it does not list. `strip:b=no` in it turns it off
    STRIP_OTHERS: Child = "stripChannelsForCharDep", Some(&STRIP_LIST);
    /// Likewise, from those that it lists
    STRIP_LISTED: Child = "stripChannelsFromNodes", Some(&STRIP_LIST);
    /// Stores differences from a pose
    MAKE_ADDITIVE: Defaulted<bool> = "makeAdditive", false;
    /// With this as `POSE`, the ranges are given by the labels `X_start`, `X_end` and `X_POSE`
    REFERENCE_POSE: Optional<Text> = "additiveRefPose";
    /// In place of that, a block for each range
    ADDITIVE_RANGES: Child = "additiveKeys", Some(&RANGES);
}

keys! {
    pub static NODE_LIST = Keys::UNTITLED;
    NODE: Repeated<Text> = "node";
}

keys! {
    pub static STRIP_LIST = Keys { like: &[&NODE_LIST], ..Keys::UNTITLED };
    STRIP: Defaulted<bool> = "strip", true;
}

keys! {
    pub static RANGES = Keys::UNTITLED;
    RANGE: Child = "*", Some(&RANGE_LABELS);
}

keys! {
    pub static RANGE_LABELS = Keys::UNTITLED;
    /// The label at which the range starts
    RANGE_START: Defaulted<Text> = "start", "start";
    /// The label at which it ends
    RANGE_END: Defaulted<Text> = "end", "end";
    /// The label of its pose
    RANGE_POSE: Defaulted<Text> = "ref", "ref";
}

keys! {
    pub static LABELS = Keys { like: &[&LABEL_RANGE], ..Keys::UNTITLED };
    /// Demands a label. It may be repeated
    REQUIRED_LABEL: Repeated<Text> = "requireKey";
    /// Drops all labels
    REMOVE_LABELS: Defaulted<bool> = "removeKeys", false;
    /// Each `NAME:i=FRAME` in it adds a label that is missing, at the end for a negative frame
    DEFAULT_LABELS: Child = "defaultKeys", None;
}

keys! {
    pub static LABEL_RANGE = Keys::UNTITLED;
    /// Drops labels outside the keys. The asset's wins over the project's
    ONLY_LABELS_IN_RANGE: Defaulted<bool> = "removeOutOfRangeNotetrackKeys", true;
}

keys! {
    pub static SETTINGS = Keys { like: &[&LABEL_RANGE, &packing::KEYS], ..Keys::titled("build/a2d") };
    /// An obsolete key is an error, and not a warning
    FAIL_ON_OBSOLETE_KEYS: Defaulted<bool> = "errorOnOldParams", false;
    /// So is a node that is repeated in a channel
    FAIL_ON_REPEATED_NODES: Defaulted<bool> = "errorOnDuplicateNames", false;
}
