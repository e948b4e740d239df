//! Every key that a model's exporter reads: in the asset, in `application.blk`, in a node's script and in a material.

use crate::blk::Kind;
use crate::classes::keys::{Child, Defaulted, ExactWord, Keys, Optional, PLATFORM, Repeated, Text, keys};

// The properties of an asset

keys! {
    pub static MODEL_PROPERTIES = Keys {
        like: &[&PLATFORM_PROPERTIES],
        ..Keys::titled("model")
    };
    /// `PREFIX` in the names of the LODs' files, in place of the asset's name
    FILE_PREFIX: Optional<Text> = "lod_fn_prefix";
    /// Lets a material stand for a [proxymat](#materials)
    ALLOW_PROXYMAT: Defaulted<bool> = "allowProxyMat", false;
}

keys! {
    /// Those that a platform's block replaces.
    pub static PLATFORM_PROPERTIES = Keys {
        like: &[&OF_ASSET_OR_CLASS],
        unread: &[(SKELETON.name, Kind::Str)],
        ..Keys::UNTITLED
    };
    /// One LOD. Repeat it, finest first
    LOD: Child = "lod", Some(&LOD_KEYS);
    /// All LODs share their buffers, so the game cannot stream them
    DONT_SPLIT_LODS: Defaulted<bool> = "dont_split_lods", false;
    /// Goes before the name of each texture of a scene
    TEXTURE_PREFIX: Defaulted<Text> = "texref_prefix", "";
    /// Goes after it
    TEXTURE_SUFFIX: Defaulted<Text> = "texref_suffix", "";
    NUMBERED_TEXTURES: Child = "textures", Some(&NUMBERED_TEXTURE_KEYS);
}

keys! {
    pub static NUMBERED_TEXTURE_KEYS = Keys::UNTITLED;
    /// Repeated, each like `wall_d*`. Entry N is written as `#N`
    NUMBERED_TEXTURE: Repeated<Text> = "tex";
}

keys! {
    pub static LOD_KEYS = Keys { meant: &[("name", "fname")], is_partial: true, ..Keys::titled("lod") };
    /// The distance up to which it is shown. With none, there is no limit
    RANGE: Optional<f32> = "range";
    /// Its scene, from the asset's folder, in place of `PREFIX.lodNN.dag`. `NN` counts the blocks from `00`
    FILE: Optional<Text> = "fname";
    /// Each block in it replaces a [material](#materials) of the scene
    OVERRIDES: Child = "materialOverrides", Some(&OVERRIDES_KEYS);
}

keys! {
    pub static OF_ASSET_OR_CLASS = Keys::UNTITLED;
    /// Orders triangles and vertices for the GPU
    OPTIMISE_ORDER: Defaulted<bool> = "optVertexCache", true;
    /// Rules that [derive textures from others](#materials)
    TEXTURE_RULES: Child = "processMat", Some(&TEXTURE_RULES_KEYS);
}

keys! {
    pub static REND_INST_PROPERTIES = Keys {
        like: &[&MODEL_PROPERTIES, &REND_INST_PLATFORM_PROPERTIES],
        ..Keys::titled("rendInst")
    };
    REND_INST_PLATFORM: Child = PLATFORM, Some(&REND_INST_PLATFORM_KEYS);
    /// Adds [voxel LODs](vegetation.md#voxel-lods)
    VOXELS: Child = "voxel_impostor", Some(&VOXEL_KEYS);
}

static REND_INST_PLATFORM_KEYS: Keys =
    Keys { like: &[&PLATFORM_PROPERTIES, &REND_INST_PLATFORM_PROPERTIES], ..Keys::UNTITLED };

keys! {
    pub static REND_INST_PLATFORM_PROPERTIES = Keys::UNTITLED;
    /// The model's box is that of this LOD alone
    BOX_FROM_LOD: Optional<i32> = "bboxFromLod";
    /// One more LOD, of [points](#point-clouds), at this place among the others. It holds what `lod{}` does
    POINT_LOD: Child = "plod", Some(&LOD_KEYS);
    /// Adds a LOD in which [a tree and its card](vegetation.md#transition-lods) fade into each other
    TRANSITION: Child = "transition_lod", Some(&TRANSITION_KEYS);
    /// For the tool that bakes impostors
    BAKER_SETTINGS: Child = "impostor", None;
}

keys! {
    pub static TRANSITION_KEYS = Keys::titled("transition_lod");
    /// How far past the tree's range the fade lasts
    TRANSITION_WIDTH: Defaulted<f32> = "transition_range", 6.0;
}

keys! {
    pub static VOXEL_KEYS = Keys {
        unread: &[
            ("voxelSize", Kind::Real),
            ("minVoxelSize", Kind::Real),
            ("minMapSize", Kind::Int),
            ("maxMapSize", Kind::Int),
            ("lodToBake", Kind::Int),
        ],
        ..Keys::titled("voxel_impostor")
    };
    /// In an asset's block, `no` switches them off. In the project's, `yes` switches them on for assets with no block
    VOXELS_ENABLED: Optional<bool> = "enabled";
    /// The screen's height in pixels. A voxel LOD ends where a voxel takes one pixel
    RESOLUTION: Defaulted<f32> = "targetResolution", 1080.0;
    /// The field of view, in degrees
    FIELD_OF_VIEW: Defaulted<f32> = "targetFov", 70.0;
    /// Ends each mesh LOD early, where its triangles have become small
    ADJUST_RANGES: Defaulted<bool> = "adjustMeshLodRanges", true;
    /// That is where this percentage of them is at most two pixels long
    SMALL_PERCENT: Defaulted<f32> = "triangleThreshold", 70.0;
    /// From 1 to 4: how many surfaces behind each other have colours of their own
    LAYERS: Defaulted<i32> = "maxLayers", 2;
}

keys! {
    /// Those of a tree's block in `impostor_data` that `check` looks at.
    pub static BAKED_TREE_KEYS = Keys::UNTITLED;
    BAKED_CONTENT: Child = "content", None;
    VIEWS_ACROSS: Defaulted<i32> = "horizontalSamples", 0;
    VIEWS_DOWN: Defaulted<i32> = "verticalSamples", 0;
}

keys! {
    pub static DYN_MODEL_PROPERTIES = Keys {
        like: &[&MODEL_PROPERTIES, &DYN_MODEL_PLATFORM_PROPERTIES],
        ..Keys::titled("dynModel")
    };
    DYN_MODEL_PLATFORM: Child = PLATFORM, Some(&DYN_MODEL_PLATFORM_KEYS);
    /// For the editors. `check` reports one that names no skeleton
    SKELETON: Optional<Text> = "ref_skeleton";
}

static DYN_MODEL_PLATFORM_KEYS: Keys =
    Keys { like: &[&PLATFORM_PROPERTIES, &DYN_MODEL_PLATFORM_PROPERTIES], ..Keys::UNTITLED };

keys! {
    pub static DYN_MODEL_PLATFORM_PROPERTIES = Keys { like: &[&SKIN_KEYS, &SHARED_TABLE_KEYS], ..Keys::UNTITLED };
    /// No node is merged into another
    KEEP_ALL_NODES: Defaulted<bool> = "all_animated_nodes", false;
    /// Exchanges y and z in each rigid whose world matrix is not mirrored
    FORCE_LEFT_HANDED: Defaulted<bool> = "forceLeftSideMatrices", false;
    /// Moves the nodes' scale into their meshes
    RESET_SCALE: Defaulted<bool> = "needResetNodesTmScale", false;
}

keys! {
    pub static SKIN_KEYS = Keys::titled("skin");
    /// 4 or 8: every face counts as having this many bones for a vertex
    FIXED_BONES: Optional<i32> = "setBonePerVertex";
    /// A vertex keeps at most this many of its heaviest bones
    BONE_LIMIT: Optional<i32> = "limitBonePerVertex";
    /// Bone numbers have 16 bits
    WIDE_BONE_NUMBERS: Defaulted<bool> = "use16BitBoneIndices", false;
}

keys! {
    pub static SHARED_TABLE_KEYS = Keys::UNTITLED;
    /// With `useDirectBones`, all LODs share one bone table
    ONE_TABLE_FOR_ALL_LODS: Defaulted<bool> = "useDirectBonesCombinedLods", false;
}

// The settings of a class

keys! {
    pub static COMMON_SETTINGS = Keys::titled("common model settings");
    /// Renames and forbids [shaders](#materials)
    REMAP_SHADERS: Child = "remapShaders", Some(&REMAP_KEYS);
    VALIDATE_UVS: Child = "validateUVs", Some(&UV_KEYS);
}

keys! {
    pub static MODEL_SETTINGS = Keys {
        like: &[&OF_ASSET_OR_CLASS, &COMMON_SETTINGS, &BILLBOARD_SETTINGS],
        ..Keys::titled("model settings")
    };
    /// Each package gets `NAME.bin`, with a block for each model
    DESCRIPTION_FILE: Optional<Text> = "descListOutPath";
    /// Materials go into that file, with their variables by name
    DESCRIBE_MATERIALS: Defaulted<bool> = "separateModelMatToDescBin", false;
    LODS_TO_KEEP: Child = "lodsToKeep", Some(&LODS_TO_KEEP_KEYS);
    VALIDATE_LODS: Child = "validateLODs", Some(&LOD_LINT_KEYS);
    WARN_TWO_SIDED: Child = "warnTwoSided", Some(&TWO_SIDED_KEYS);
}

keys! {
    pub static LOD_LINT_KEYS = Keys { is_partial: true, ..Keys::UNTITLED };
    /// Fails a model of several LODs if one is too dense
    LODS_ARE_CHECKED: Defaulted<bool> = "validate", false;
    /// The most triangles for each cubic pixel of the model's box, at 960 pixels to the metre over the LOD's range
    MOST_DENSITY: Defaulted<f32> = "faceDensPerSqPixThres", 10.0;
    /// Also if one has no fewer triangles than the one before. Added LODs count
    LODS_MUST_SHRINK: Defaulted<bool> = "checkLodsGoLesser", false;
    /// Makes these findings warnings
    LODS_ONLY_WARN: Defaulted<bool> = "warnOnly", false;
}

keys! {
    pub static TWO_SIDED_KEYS = Keys::UNTITLED;
    /// Warns of two-sided materials, once for each LOD and shader
    TWO_SIDES_WARN: Defaulted<bool> = "enabled", false;
    /// Repeated: a shader that may have them
    TWO_SIDED_SHADER: Repeated<Text> = "allowForShaders";
}

keys! {
    pub static BILLBOARD_SETTINGS = Keys::titled("billboard settings");
    /// With `no`, a leaf's centre is the point at which UV set 1 is (0, 0), if its first face has such a set
    IGNORE_LEAF_MAPPING: Defaulted<bool> = "ignoreMappingInPrepareBillboardMesh", true;
    /// Each vertex has a wind group of its own, and UV set 1 is neither read nor written
    WIND_BY_VERTEX: Defaulted<bool> = "useExtraPrepareBillboardMesh", false;
}

keys! {
    pub static UV_KEYS = Keys { is_partial: true, ..Keys::UNTITLED };
    /// Clamps UVs that are NaN or beyond ±10,000 to 0..1, with a warning
    UVS_ARE_CHECKED: Defaulted<bool> = "validate", true;
    /// With `no`, they are an error
    UVS_ONLY_WARN: Defaulted<bool> = "warnOnly", true;
}

keys! {
    pub static LODS_TO_KEEP_KEYS = Keys::UNTITLED;
    /// Models of the package with this name keep only their last N LODs. `package.*` is the root package
    KEPT_IN_PACKAGE: Optional<i32> = "package.*";
    /// The same for a profile, where the package has no entry. `profile.*` is no profile
    KEPT_IN_PROFILE: Optional<i32> = "profile.*";
}

keys! {
    pub static REND_INST_SETTINGS = Keys { like: &[&MODEL_SETTINGS], unread: &[("impostorParamsOutPath", Kind::Str)], ..Keys::titled("rendInst settings") };
    /// With three or more LODs, drops the first block before the files are numbered
    SKIP_FINEST_LOD: Defaulted<bool> = "skipMostDetailedLOD", false;
    /// Takes lines out of the [scripts of far LODs](#shorter-scripts-in-far-lods)
    SHORTER_SCRIPTS: Child = "shadersOptimizations", Some(&SHORTER_SCRIPTS_KEYS);
    REND_INST_CLASS_PLATFORM: Child = PLATFORM, Some(&PRIMITIVE_KEYS);
}

keys! {
    pub static SHORTER_SCRIPTS_KEYS = Keys::UNTITLED;
    REMOVAL: Child = "deleteParametersFromLod", Some(&REMOVAL_KEYS);
}

keys! {
    pub static REMOVAL_KEYS = Keys::titled("deleteParametersFromLod");
    /// The one LOD that it applies to
    REMOVAL_LOD: Defaulted<i32> = "lod", 2;
    /// Only materials with this final shader
    REMOVAL_SHADER: Optional<Text> = "shader";
    /// Repeated: a name to remove
    REMOVED_NAME: Repeated<Text> = "parameters";
}

keys! {
    pub static PRIMITIVE_KEYS = Keys::UNTITLED;
    QUADS: Defaulted<bool> = "generateQuads", false;
    STRIPS: Defaulted<bool> = "generateStrips", false;
}

keys! {
    pub static DYN_MODEL_SETTINGS = Keys {
        like: &[&MODEL_SETTINGS, &SKIN_KEYS, &BONE_TABLE_KEYS],
        ..Keys::titled("dynModel settings")
    };
    /// Lets a skin have bones with no name
    NAMELESS_BONES: Defaulted<bool> = "emptyBoneNamesAllowed", false;
    /// Overrides the keys below for one platform
    DYN_MODEL_CLASS_PLATFORM: Child = PLATFORM, Some(&DYN_MODEL_CLASS_PLATFORM_KEYS);
}

static DYN_MODEL_CLASS_PLATFORM_KEYS: Keys = Keys { like: &[&BONE_TABLE_KEYS], is_partial: true, ..Keys::UNTITLED };

keys! {
    pub static BONE_TABLE_KEYS = Keys { like: &[&SHARED_TABLE_KEYS], ..Keys::UNTITLED };
    /// The skins of a LOD share one bone table
    DIRECT_BONES: Defaulted<bool> = "useDirectBones", false;
    /// The most bones in that table
    MAX_BONES: Defaulted<i32> = "maxBonesCount", 24;
    /// With `useDirectBones`, each skin lists the bones that it uses instead
    LIST_USED_BONES: Defaulted<bool> = "optimizeDirectBones", false;
    /// Stored for the game
    SHADER_CONSTANTS: Defaulted<i32> = "maxVPRConst", 768;
}

// Elsewhere in application.blk

keys! {
    pub static PACKING_KEYS = Keys::titled("model packing");
    /// Without it, the search is [tuned for vertices](performance.md#how-it-works). `--draft` takes 1
    ZSTD_LEVEL: Optional<i32> = "zstdCompressionLevel";
    /// Limits the window to 2 to this power
    ZSTD_WINDOW_LOG: Optional<i32> = "zstdMaxWindowLog";
}

keys! {
    pub static PROJECT_KEYS = Keys::titled("shaders");
    /// `STEM`, from the project's folder
    SHADERS: Defaulted<Text> = "shaders", "compiledShaders/tools";
}

// Materials

keys! {
    pub static OVERRIDES_KEYS = Keys::UNTITLED;
    ANY_OVERRIDE: Child = "*", Some(&MATERIAL_KEYS);
}

const WHITE: [i32; 3] = [255; 3];

keys! {
    pub static MATERIAL_KEYS = Keys::titled("material");
    /// In an override, the material of the scene that it replaces
    MATERIAL_NAME: Optional<Text> = "name";
    /// The shader
    SHADER: Defaulted<Text> = "class", "null";
    /// `tex0` to `tex7`: the textures
    TEXTURE: Optional<Text> = "tex*";
    /// Adds `tex8` to `tex15`
    SIXTEEN_TEXTURES: Defaulted<bool> = "tex16support", false;
    /// Repeated: a line of the script
    SCRIPT_LINE: Repeated<Text> = "script";
    /// The game draws both sides of a face
    TWO_SIDED: Defaulted<bool> = "twosided", false;
    /// The diffuse colour
    DIFFUSE: Defaulted<[i32; 3]> = "diff", WHITE;
    /// The ambient colour
    AMBIENT: Defaulted<[i32; 3]> = "amb", WHITE;
    /// The specular colour
    SPECULAR: Defaulted<[i32; 3]> = "spec", WHITE;
    /// The emissive colour
    EMISSIVE: Defaulted<[i32; 3]> = "emis", [0; 3];
    /// The specular power, unless that colour is black
    POWER: Defaulted<f32> = "power", 8.0;
}

keys! {
    pub static REMAP_KEYS = Keys::titled("remapShaders");
    /// Named like a shader, it gives the new name. An empty one leaves the faces out
    NEW_SHADER: Optional<Text> = "*";
    /// Each final name must match its pattern
    ALLOWED_SHADERS: Child = "allowShaders", Some(&SHADER_FILTER_KEYS);
    /// No final name may match its pattern
    DENIED_SHADERS: Child = "denyShaders", Some(&SHADER_FILTER_KEYS);
}

keys! {
    pub static SHADER_FILTER_KEYS = Keys::UNTITLED;
    /// The pattern, in which case counts
    SHADER_PATTERN: Optional<Text> = "regExp";
}

keys! {
    pub static TEXTURE_RULES_KEYS = Keys::UNTITLED;
    ANY_TEXTURE_RULE: Child = "*", Some(&TEXTURE_RULE_KEYS);
}

keys! {
    pub static TEXTURE_RULE_KEYS = Keys::titled("processMat");
    /// A pattern that the script must match
    SCRIPT_PATTERN: Defaulted<Text> = "testScriptRE", "";
    /// The slot to look at, from 0 to 15. If it is empty, the other is emptied
    FROM_SLOT: Optional<i32> = "fromTexSlot";
    /// A pattern that the texture there must match
    TEXTURE_PATTERN: Defaulted<Text> = "texRE", "";
    /// The slot to fill
    TO_SLOT: Optional<i32> = "toTexSlot";
    /// Its texture, with `$1` and the like filled in
    REPLACEMENT: Defaulted<Text> = "repl", "$&";
}

// The script of a node

#[derive(Clone, Copy)]
pub enum NormalsMode {
    Spherical,
    World,
    Local,
}

const NORMALS_MODES: &[(&str, NormalsMode)] =
    &[("spherical", NormalsMode::Spherical), ("world", NormalsMode::World), ("local", NormalsMode::Local)];

keys! {
    pub static NODE_KEYS = Keys::titled("model node");
    /// In a rendInst, all normals point away from the node, or along `dir` in the root's space or in the node's
    NORMALS: ExactWord<NormalsMode> = "normals", NORMALS_MODES, None;
    /// That direction
    DIRECTION: Defaulted<[f32; 3]> = "dir", [0.0, 1.0, 0.0];
    /// Its mesh is [leaves that face the camera](vegetation.md#billboards)
    BILLBOARD: Defaulted<bool> = "billboard", false;
    /// Marks a [point cloud](#point-clouds)
    POINT_CLOUD: Defaulted<bool> = "point_cloud", false;
    /// In a dynModel, the node is kept, so that the game can move it
    ANIMATED: Defaulted<bool> = "animated_node", false;
    /// The same
    SEPARATE: Defaulted<bool> = "separate_mesh_node", false;
}
