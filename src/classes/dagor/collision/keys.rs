//! The keys of a collision, and of the scripts of its nodes.

use crate::classes::dagor::collision_source::{Shape, keys as source};
use crate::classes::dagor::packing;
use crate::classes::keys::{Child, Defaulted, Keys, Optional, Repeated, Text, Word, keys};

keys! {
    pub static PROPERTIES = Keys { like: &[&COLLIDABILITY, &source::PROPERTIES, &LISTS], ..Keys::titled("collision") };
    /// Cuts `_dm` from names
    REMOVE_DAMAGE_SUFFIX: Defaulted<bool> = "removeDMSuffix", false;
    /// Sets a flag for the game
    COLLAPSE_CONVEXES: Defaulted<bool> = "collapseConvexes", false;
    /// Stores each node's place relative to the bone of its name
    SKELETON: Optional<Text> = "ref_skeleton";
    /// Each block in it is a node of that name, made from others
    DERIVED_NODES: Child = "nodes", Some(&DERIVED_LIST);
    /// Cooks, moves meshes to world space and joins traceable ones by material
    COLLAPSE: Defaulted<bool> = "collapseAndOptimize", false;
    /// Their faces are then two-sided
    TWO_SIDED: Defaulted<bool> = "buildFRT", true;
    /// Cooking welds vertices within this distance
    WELD_DISTANCE: Defaulted<f32> = "meshVertWeldEps", 0.001;
    /// Spares the asset the test of `joltDegenerativeTriFailExport`
    SKIP_PHYSICS_TEST: Defaulted<bool> = "skipJoltValidation", false;
}

keys! {
    pub static COLLIDABILITY = Keys::UNTITLED;
    /// The default of a script's `collidable`. The asset's wins over the project's
    COLLIDABLE_BY_DEFAULT: Defaulted<bool> = "defCollidable", true;
}

keys! {
    pub static LISTS = Keys::titled("collision lists");
    /// Get no holes
    NO_HOLES_LIST: Child = "excludeParts", Some(&PART_LIST);
    /// Get holes only when they are damaged
    NEEDS_DAMAGE_LIST: Child = "excludeNonDamageParts", Some(&PART_LIST);
    /// Get holes only when they are cut
    NEEDS_CUT_LIST: Child = "excludeNonCutParts", Some(&PART_LIST);
    /// Get no holes at their edges
    NO_EDGE_HOLES_LIST: Child = "checkPartsSideSize", Some(&PART_LIST);
    /// Get no bullet decals
    NO_BULLETS_LIST: Child = "excludeFromBulletDecal", Some(&PART_LIST);
    /// Get no splash decals
    NO_SPLASHES_LIST: Child = "excludeFromSplashDecal", Some(&PART_LIST);
    /// Tolerate no contact
    NO_CONTACT_LIST: Child = "excludePartsThatAreInContact", Some(&PART_LIST);
    /// Get no holes if they touch one of those
    IN_CONTACT_LIST: Child = "excludePartsInContactWithExcludedPart", Some(&PART_LIST);
}

keys! {
    pub static PART_LIST = Keys::UNTITLED;
    PART: Repeated<Text> = "part";
}

keys! {
    pub static SCRIPT = Keys { like: &[&source::SCRIPT], ..Keys::titled("collision script") };
    /// With no, the node is left out. By default, `defCollidable`
    IS_KEPT: Optional<bool> = "collidable";
    /// The material
    MATERIAL: Defaulted<Text> = "phmat", "";
    /// Rays hit it
    IS_TRACEABLE: Defaulted<bool> = "isTraceable", true;
    /// Physics collides with it
    IS_COLLIDABLE: Defaulted<bool> = "isPhysCollidable", true;
    /// Stored for the game
    IS_SOLID: Defaulted<bool> = "solid", false;
    /// Likewise
    IS_TRANSPARENT: Defaulted<bool> = "isTransparent", false;
    /// Overrides `excludeParts{}`
    NO_HOLES: Optional<bool> = "noOverlapHoles";
    /// Overrides `excludeNonDamageParts{}`
    NEEDS_DAMAGE: Optional<bool> = "noOverlapHolesIfNoDamage";
    /// Overrides `excludeNonCutParts{}`
    NEEDS_CUT: Optional<bool> = "noOverlapHolesIfNoCut";
    /// Overrides `checkPartsSideSize{}`
    NO_EDGE_HOLES: Optional<bool> = "noOverlapEdgeHoles";
    /// Overrides `excludeFromBulletDecal{}`
    NO_BULLETS: Optional<bool> = "noBullets";
}

keys! {
    pub static DERIVED_LIST = Keys::UNTITLED;
    DERIVED_NODE: Child = "*", Some(&DERIVED_KEYS);
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Derivation {
    Plain(Shape),
    Hull,
    Kdop,
    Decomposition,
}

const DERIVATIONS: &[(&str, Derivation)] = &[
    ("mesh", Derivation::Plain(Shape::Mesh)),
    ("box", Derivation::Plain(Shape::Box)),
    ("sphere", Derivation::Plain(Shape::Sphere)),
    ("kdop", Derivation::Kdop),
    ("convexComputer", Derivation::Hull),
    ("convexVhacd", Derivation::Decomposition),
];

keys! {
    pub static DERIVED_KEYS = Keys::titled("collision nodes");
    /// What is made. Without it the node is left out, with a warning
    DERIVATION: Word<Derivation> = "collision", DERIVATIONS, None;
    /// An empty block for each node that it is made from, as in `refNodes{ A{} B{} }`
    SOURCES: Child = "refNodes", None;
    /// Removes those
    REPLACES_SOURCES: Defaulted<bool> = "replaceNodes", false;
    /// The material
    DERIVED_MATERIAL: Defaulted<Text> = "phmat", "";
    /// Rays hit it
    DERIVED_IS_TRACEABLE: Defaulted<bool> = "isTraceable", false;
    /// Physics collides with it
    DERIVED_IS_COLLIDABLE: Defaulted<bool> = "isPhysCollidable", false;
    /// For `convexComputer`: moves the hull's faces inwards
    SHRINK: Defaulted<f32> = "shrink", 0.0;
    /// For `kdop`, and required. 0 to 3: 6, 14, 18 or 26 planes. 4 to 6: a prism along X, Y or Z. 7: a globe
    KDOP_PRESET: Optional<i32> = "kdopPreset";
    /// The sides of a prism, or the steps of a globe about Y
    KDOP_SEGMENTS_X: Defaulted<i32> = "kdopSegmentsX", 0;
    /// The steps of a globe about Z
    KDOP_SEGMENTS_Y: Defaulted<i32> = "kdopSegmentsY", 0;
    /// Turns the planes by so many degrees, as `kdopRotZ:i` and then `kdopRotY:i` do
    KDOP_TURN_X: Defaulted<i32> = "kdopRotX", 0;
    KDOP_TURN_Y: Defaulted<i32> = "kdopRotY", 0;
    KDOP_TURN_Z: Defaulted<i32> = "kdopRotZ", 0;
    /// Drops the faces of a k-DOP that are under this percentage of the largest
    KDOP_CUT_OFF: Defaulted<f32> = "cutOffThreshold", 0.0;
    /// For `convexVhacd`, and required like the next three: the most hulls
    MOST_HULLS: Optional<i32> = "maxConvexHulls";
    /// The most vertices of each. Above 256 it counts as that
    MOST_HULL_VERTICES: Optional<i32> = "maxConvexVerts";
    /// How often a piece may be split. Above 7 it counts as that
    SPLIT_DEPTH: Optional<i32> = "convexDepth";
    /// The voxels of the grid on which the cuts are chosen. Its longest side gets from 32 to 128
    VOXEL_COUNT: Optional<i32> = "convexResolution";
}

/// What becomes of a node that has no face left.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strategy {
    Remove,
    Ignore,
    Error,
}

const STRATEGIES: &[(&str, Strategy)] =
    &[("remove", Strategy::Remove), ("ignore", Strategy::Ignore), ("error", Strategy::Error)];

keys! {
    pub static SETTINGS = Keys { like: &[&COLLIDABILITY, &packing::KEYS], ..Keys::titled("build/collision") };
    /// Cooks every collision
    COOK_ALL: Defaulted<bool> = "writePrecookedFmt", false;
    /// A face is a sliver if twice its area, squared, is below this
    SLIVER_MEASURE: Defaulted<f32> = "degenerativeTriAreaThresholdSq", 5e-12;
    /// For a mesh with no face left
    EMPTIED_MESH: Word<Strategy> = "degenerativeMeshStrategy", STRATEGIES, Some("remove");
    /// Fails a mesh whose matrix has a positive determinant
    FAIL_ON_INVERTED_MESH: Defaulted<bool> = "errorOnInvertedMesh", false;
    /// Fails a face that physics would lose
    FAIL_ON_VANISHING_FACE: Defaulted<bool> = "joltDegenerativeTriFailExport", false;
}
