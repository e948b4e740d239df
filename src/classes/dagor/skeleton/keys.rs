//! The keys of a skeleton, and of the scripts of its nodes.

use crate::classes::keys::{Child, Defaulted, Keys, Optional, Repeated, Text, keys};

const ATTACH_NAME: &str = "attachSubSkel";

keys! {
    pub static PROPERTIES = Keys::titled("skeleton");
    /// Appends nodes of another scene
    ATTACH: Child = ATTACH_NAME, Some(&ATTACH_KEYS);
    /// Adds the nodes of another scene that ours lacks. After these two, no name may repeat
    MERGE: Child = "mergeSkel", Some(&MERGE_KEYS);
    /// Moves scale out of the axes and into the positions
    RESET_SCALE: Defaulted<bool> = "needResetNodesTmScale", false;
    /// Keeps only the nodes that are animated or are helpers
    REDUCE: Defaulted<bool> = "reduceNodes", true;
    /// Keeps them all
    ALL_ANIMATED: Defaulted<bool> = "all_animated_nodes", false;
    /// The parent of a kept node counts as animated
    ANIMATES_PARENT: Defaulted<bool> = "animated_node_animates_parent", true;
    /// So do the bones of skins
    KEEP_SKIN_BONES: Defaulted<bool> = "addSkinNodes", false;
    /// Takes over the further nodes of another skeleton's scene, less `_dm`
    COMBINED_SKELETON: Optional<Text> = "combineWithSkeleton";
    /// Hangs the parts of a damage model on the skeleton
    COMPLETION: Child = "autoComplete", Some(&COMPLETION_KEYS);
    /// Puts last the groups of siblings that all start with it
    UNIMPORTANT_PREFIX: Defaulted<Text> = "unimportantNodesPrefix", "";
}

keys! {
    pub static SCRIPT = Keys::titled("skeleton script");
    /// Whether the node is animated, whatever its children and the skins say
    IS_ANIMATED: Optional<bool> = "animated_node";
    /// The node is a helper
    IS_HELPER: Defaulted<bool> = "helper_node", false;
}

keys! {
    pub static OTHER_SCENE = Keys::UNTITLED;
    /// The other scene. Required
    FILE: Optional<Text> = "skel_file";
}

keys! {
    pub static ATTACH_KEYS = Keys { like: &[&OTHER_SCENE], ..Keys::UNTITLED };
    /// Our node that gets the new children. Required
    ATTACH_TO: Optional<Text> = "attach_to";
    /// The node whose children they are. Required
    ATTACH_FROM: Optional<Text> = "skel_node";
    /// Put before their names
    ATTACH_PREFIX: Defaulted<Text> = "add_prefix", "";
    /// Blocks of both kinds may nest in it
    NESTED_ATTACH: Child = ATTACH_NAME, None;
    NESTED_MERGE: Child = MERGE.name, None;
}

keys! {
    pub static MERGE_KEYS = Keys { like: &[&OTHER_SCENE], ..Keys::UNTITLED };
    /// Our node at which merging starts. By default, the root
    MERGE_TO: Optional<Text> = "merge_to";
    /// The other scene's, likewise
    MERGE_FROM: Optional<Text> = "skel_merge_from";
    /// Put before the other scene's names
    MERGE_PREFIX: Defaulted<Text> = "dest_prefix", "";
    /// At the first level, skips the nodes that ours lacks
    ONLY_EXISTING_TOPS: Defaulted<bool> = "merge_only_to_existing_top_nodes", true;
}

keys! {
    pub static COMPLETION_KEYS = Keys::titled("skeleton autoComplete");
    /// The collision whose nodes are the parts. Required
    COLLISION: Optional<Text> = "collisionName";
    /// Cut from that name
    COLLISION_SUFFIX: Defaulted<Text> = "collisionSuffixToRemove", "";
    /// A skeleton whose further nodes are taken over first
    DAMAGE_SKELETON: Optional<Text> = "dmSkeletonName";
    /// Cut from that name
    DAMAGE_SKELETON_SUFFIX: Defaulted<Text> = "dmSkeletonSuffixToRemove", "";
    /// Gives one part its children. It may be repeated
    LINKS: Child = "dp", Some(&LINK_KEYS);
}

keys! {
    pub static LINK_KEYS = Keys::UNTITLED;
    /// The part. Its node is ours of that name, with or without `_dm`, or else a new one
    OWNER: Optional<Text> = "dm";
    /// Each child; `%d` is any number
    CHILD: Repeated<Text> = "dp";
    /// Makes a new child of the root, and does not take our node without `_dm`
    STANDS_ALONE: Defaulted<bool> = "standAloneDm", false;
    /// Puts a new node between that node and its parent
    IS_SEPARATE: Defaulted<bool> = "separateDm", false;
    /// Also moves the children that an earlier `dp{}` has placed
    OVERWRITES: Defaulted<bool> = "overwriteLinks", false;
    /// `axis1`, `axis2` and so on each add a filter: a plane across this axis
    FILTER_AXIS: Optional<[f32; 3]> = "axis*";
    /// The parts whose boxes place that plane. By default, `dm`
    FILTER_PARTS: Optional<Text> = "dm*";
    /// How many half-widths from their middle it lies
    FILTER_SIDE: Defaulted<f32> = "side*", -1.0;
    /// Whether a child must reach beyond it, or must not
    FILTER_IS_POSITIVE: Defaulted<bool> = "positive*", true;
}

keys! {
    /// Among the properties of an animation.
    pub static OF_ANIMATION = Keys::UNTITLED;
    /// The skeleton that it plays on
    ANIMATED_SKELETON: Optional<Text> = "skeletonName";
    /// Moves the tracks of the nodes that this completion of the skeleton gives a new parent
    ANIMATION_COMPLETION: Child = COMPLETION.name, Some(&COMPLETION_KEYS);
}
