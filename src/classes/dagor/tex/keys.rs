//! The keys of a texture, in lists by when they count.

use crate::blk::Kind;
use crate::classes::keys::{Child, Color, Defaulted, ExactWord, Keys, Optional, PLATFORM, Repeated, Text, Word, keys};
use crate::pixels::encode::Effort;
use crate::plan::PACK_BY_HASH_KEY;

/// Added to the settings of `NAME$hq` and the like, whose stored names have no sampler fields.
pub const IS_PART: Defaulted<bool> = Defaulted::new("$part", false);
/// Replaces the list in `pairedToTex`, so that one more difference rebuilds neither its base nor the others.
pub const IS_PAIRED: Defaulted<bool> = Defaulted::new("$paired", false);

/// What counts for every texture, in a platform block too.
pub static COMMON: Keys = Keys { like: &[&LEVELS, &SAMPLER, &IES_MAPPING, &PARTS], ..Keys::UNTITLED };
/// What counts only with `convert`, in a platform block too.
pub static CONVERTED: Keys =
    Keys { like: &[&CONVERSION, &BEFORE_MIPS, &AFTER_MIPS, &DISTANCE_FIELD], ..Keys::UNTITLED };

const MEANT: &[(&str, &str)] = &[("format", "fmt"), ("swizzle", "swizzleARGB")];

keys! {
    pub static PROPERTIES = Keys {
        like: &[&TOP_LEVEL, &LEVELS, &FOR_PASSES, &CONVERSION, &OPERATIONS, &DISTANCE_FIELD, &IES, &SAMPLER, &PARTS],
        unread: &[("splitVer", Kind::Int)],
        meant: MEANT,
        ..Keys::titled("tex")
    };
    FOR_PLATFORM: Child = PLATFORM, Some(&PLATFORM_PROPERTIES);
}

keys! {
    /// These are read before the exporter runs, and only at the top level.
    pub static FOR_PASSES = Keys::UNTITLED;
    /// The placeholder that the game shows while the texture loads
    STUB_TAG: Optional<Text> = "stubTexTag";
    /// Gives the texture [a pack of its own](rules.md#packs-named-by-a-hash)
    HAS_HASHED_PACK: Defaulted<bool> = PACK_BY_HASH_KEY, false;
}

static PLATFORM_PROPERTIES: Keys = Keys {
    like: &[&COMMON, &CONVERTED, &IES_DRAWING],
    unread: &[("replaceContentStrings", Kind::Bool)],
    meant: MEANT,
    ..Keys::UNTITLED
};

keys! {
    /// What counts for every texture, and not in a platform block.
    pub static TOP_LEVEL = Keys::UNTITLED;
    /// Yes: decode and encode. No: the source must be a DDS file, and is [passed through](#dds-pass-through)
    CONVERT: Defaulted<bool> = "convert", false;
    /// The source, relative to the asset's folder. By default, the matched file
    SOURCE: Optional<Text> = "name";
    /// zlib in place of LZMA
    FORCE_ZLIB: Defaulted<bool> = "forceZlib", false;
    // The thumbnail pass sets these two.
    THUMBNAIL_SIZE: Defaulted<i32> = "thumbnailMaxDataSize", 0;
    FORCE_THUMBNAIL: Defaulted<i32> = "forceTQ", 0;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MipFilter {
    Box,
    Kaiser,
    Triangle,
    Point,
    Stripe,
}

const MIP_FILTERS: &[(&str, MipFilter)] = &[
    ("filterBox", MipFilter::Box),
    ("filterKaiser", MipFilter::Kaiser),
    ("filterTriangle", MipFilter::Triangle),
    ("filterPoint", MipFilter::Point),
    ("filterStripe", MipFilter::Stripe),
];

keys! {
    pub static LEVELS = Keys::UNTITLED;
    /// See [Formats](#formats)
    FORMAT: Defaulted<Text> = "fmt", "ARGB";
    /// The power that makes colour linear for filtering, from 0.25 to 10. 1 marks the texture as linear
    GAMMA: Defaulted<f32> = "gamma", 2.2;
    /// How mips are made
    MIP_FILTER: Word<MipFilter> = "mipFilter", MIP_FILTERS, Some("filterBox");
    /// The shape of the Kaiser filter's window
    KAISER_ALPHA: Defaulted<f32> = "mipFilterAlpha", 4.0;
    /// The Kaiser filter's stretch
    KAISER_STRETCH: Defaulted<f32> = "mipFilterStretch", 1.0;
    /// The first level at high quality. Levels above it are not stored
    HIGH_QUALITY_MIP: Defaulted<i32> = "hqMip", 0;
    /// The first level at medium quality
    MEDIUM_QUALITY_MIP: Defaulted<i32> = "mqMip", 1;
    /// The first level at low quality
    LOW_QUALITY_MIP: Defaulted<i32> = "lqMip", 2;
    /// Stores the smallest level first
    SMALLEST_FIRST: Defaulted<bool> = "mipOrdRev", true;
}

/// How a side becomes a power of two.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pow2 {
    Keep,
    Nearest,
    Previous,
    Next,
}

#[derive(Clone, Copy)]
pub enum TextureType {
    Flat,
    Cube,
    Volume,
}

const EFFORTS: &[(&str, Effort)] = &[
    ("fastest", Effort::Fastest),
    ("normal", Effort::Normal),
    ("production", Effort::Production),
    ("highest", Effort::Highest),
];
const ROUNDINGS: &[(&str, Pow2)] =
    &[("none", Pow2::Keep), ("round", Pow2::Nearest), ("prev", Pow2::Previous), ("next", Pow2::Next)];
const TEXTURE_TYPES: &[(&str, TextureType)] =
    &[("tex2D", TextureType::Flat), ("cube", TextureType::Cube), ("tex3D", TextureType::Volume)];

keys! {
    pub static CONVERSION = Keys::titled("tex conversion");
    /// The sources of alpha, red, green and blue: each `A`, `R`, `G`, `B`, `0` or `1`
    SWIZZLE: Defaulted<Text> = "swizzleARGB", "ARGB";
    /// Encoder effort
    QUALITY: ExactWord<Effort> = "quality", EFFORTS, Some("production");
    /// Trades a little error for [a much smaller pack](#smaller-packs-rdo). 0 is off. By default, the project's
    RDO: Optional<f32> = "rdo";
    /// Whether there are mips, or one level
    HAS_MIPS: Word<bool> = "mipmap", &[("gen", true), ("none", false)], Some("gen");
    /// Levels below the top one, counted after `hqMip`. By default, all
    MIP_COUNT: Optional<i32> = "mipCnt";
    /// The longest side; 0 for no limit. By default, the project's `defMaxTexSz`
    MAX_SIZE: Optional<i32> = "maxTexSz";
    /// Added to `hqMip` when both `maxTexSz` and a split size are set. By default, the project's
    MIP_BIAS: Optional<i32> = "mipBias";
    /// How each side becomes a power of two. By default, `none` if uncompressed, else `round`
    POW2: ExactWord<Pow2> = "pow2", ROUNDINGS, None;
    /// The filter with which the source is resampled to meet `hqMip` or `maxTexSz`. By default, `mipFilter`
    DOWNSCALE_FILTER: Optional<Text> = "downscaleFilter";
    /// Pads on the right and bottom with transparent black, to whole blocks
    EXPAND_TO_BLOCKS: Defaulted<bool> = "bcFmtExpandImageTransp", false;
    /// The six faces of a cube, or the slices of a volume, are stacked from the top
    TEXTURE_TYPE: ExactWord<TextureType> = "texType", TEXTURE_TYPES, Some("tex2D");
    /// The slices of a volume
    DEPTH: Defaulted<i32> = "texDepth", 1;
    /// A DDS file keeps its own mips, and only those
    USE_DDS_MIPS: Defaulted<bool> = "useDDSmips", true;
    /// The source is an [IES file](#ies-photometry)
    BUILD_IES: Defaulted<bool> = "buildIES", false;
}

static IES: Keys = Keys { like: &[&IES_SIZE, &IES_DRAWING, &IES_MAPPING], ..Keys::titled("tex IES") };

keys! {
    /// These count only with `buildIES`, and not in a platform block.
    pub static IES_SIZE = Keys::UNTITLED;
    /// The image's width. It counts only at the top level
    IES_WIDTH: Defaulted<i32> = "textureWidth", 128;
    /// Its height, likewise
    IES_HEIGHT: Defaulted<i32> = "textureHeight", 128;
}

keys! {
    /// These count only with `buildIES`.
    pub static IES_DRAWING = Keys::UNTITLED;
    /// Below 45. 0 for no blur
    IES_BLUR: Defaulted<f32> = "blurRadius", 3.0;
    /// The first vertical angle to keep
    IES_FIRST_VERTICAL: Defaulted<f32> = "thetaMin", 0.0;
    /// The last
    IES_LAST_VERTICAL: Defaulted<f32> = "thetaMax", 180.0;
    /// The first horizontal angle to keep
    IES_FIRST_HORIZONTAL: Defaulted<f32> = "phiMin", 0.0;
    /// The last. If it is the lower one, the arc passes through 0
    IES_LAST_HORIZONTAL: Defaulted<f32> = "phiMax", 360.0;
    /// The angle over which the light fades outside those. Negative for one texel
    IES_FADE: Defaulted<f32> = "edgeFadeout", 0.0;
}

keys! {
    /// These go into the stored name of any texture.
    pub static IES_MAPPING = Keys::UNTITLED;
    /// Zooms in on the lamp's axis, from 0.7072. A value that would cut off light is an error, which gives the limit
    IES_SCALE: Defaulted<f32> = "iesScale", 1.0;
    /// Turns the image by 45 degrees, so that the front half of the sphere fills it
    IES_ROTATION: Defaulted<bool> = "iesRotation", false;
}

static OPERATIONS: Keys = Keys { like: &[&BEFORE_MIPS, &ON_CHAIN, &AFTER_MIPS], ..Keys::titled("tex operations") };

keys! {
    pub static BEFORE_MIPS = Keys::UNTITLED;
    /// Red becomes `1 - (1 - 0.7 * red)^3`
    INVERT_SMOOTHNESS: Defaulted<bool> = "smoothnessToInvRoughness.R", false;
    /// The second image of the next two: a path from the asset's folder, `*path` from the source's folder, or `@asset`
    BASE_IMAGE: Optional<Text> = "baseImage";
    /// A swizzle in which `argb` pick from the source and `ARGB` from `baseImage`
    MERGE_PATTERN: Optional<Text> = "imageMergePattern";
    /// Lays the source over `baseImage`, and takes that image's alpha
    PATCH_BASE_IMAGE: Defaulted<bool> = "baseImageAlphaPatch", false;
    /// Likewise over the source of `baseTex`
    PATCH_BASE_TEXTURE: Defaulted<bool> = "baseTexAlphaPatch", false;
    /// Spreads the colour of texels with alpha at or above `alphaThres` over the others
    COLOUR_PADDING: Defaulted<bool> = "colorPadding", false;
    /// The threshold of the alpha test
    ALPHA_THRESHOLD: Defaulted<i32> = "alphaThres", 127;
}

keys! {
    /// These count only with `convert`, and not in a platform block.
    pub static ON_CHAIN = Keys::UNTITLED;
    /// Normal-map mips that turn lost bumps into roughness
    PROCESS_MIPS: Child = "processMips", Some(&NORMAL_MIPS);
    MIP_FADE: Child = "mipFade", Some(&FADE);
}

keys! {
    pub static AFTER_MIPS = Keys::UNTITLED;
    /// Mip alpha becomes the signed distance to the cut-out's edge
    DISTANCE_ALPHA: Defaulted<bool> = "valveAlpha", false;
    /// Scales mip alpha to keep the share of texels at or above `alphaThres`
    ALPHA_COVERAGE: Defaulted<bool> = "alphaCoverage", false;
    /// That threshold, from the mip of this number on
    COVERAGE_THRESHOLD: Optional<i32> = "alphaCoverageThresMip*";
    /// Copies alpha to red
    COPY_ALPHA_TO_RED: Defaulted<bool> = "postCopyAtoR", false;
}

keys! {
    pub static FADE = Keys::UNTITLED;
    /// Each channel whose target here is above 0 moves towards it
    FADE_TARGETS: Defaulted<[f32; 4]> = "mipFadeColor", [0.0; 4];
    /// For each channel, the mip at which it starts to
    FADE_STARTS: Defaulted<Color> = "mipFadeStart", [0; 4];
    /// For each channel, the mip at which it arrives
    FADE_ENDS: Defaulted<Color> = "mipFadeEnd", [0; 4];
}

keys! {
    pub static NORMAL_MIPS = Keys { unread: &[("Nz", Kind::Str)], ..Keys::titled("tex processMips") };
    /// The channel of the normal's X. Channels are written like `src:R` or `swizzled:G`
    NORMAL_X: Optional<Text> = "Nx";
    /// The channel of its Y
    NORMAL_Y: Optional<Text> = "Ny";
    /// The channel of smoothness. Give either this or the next
    SMOOTHNESS: Optional<Text> = "smoothness";
    /// The channel of roughness
    ROUGHNESS: Optional<Text> = "roughness";
    /// A factor on roughness, from the mip of this number on
    ROUGHNESS_SCALE: Optional<f32> = "roughnessScale*";
    /// A channel that changes from mip to mip
    TRANSLUCENCY: Optional<Text> = "translucency";
    /// The first mip in which it does
    TRANSLUCENCY_START: Defaulted<i32> = "translucencyStartMip", 0;
    /// It takes the maximum in place of the mean
    TRANSLUCENCY_MAXIMUM: Defaulted<bool> = "translucencyMaxMipFilter", false;
    /// Its growth per mip. By default, that which the next two give
    TRANSLUCENCY_GROWTH: Optional<f32> = "translucencyScale";
    /// A value that is to grow to 255
    WHITE_OUT_VALUE: Defaulted<i32> = "translucencyWhitoOutBaseVal", 100;
    /// In how many mips
    WHITE_OUT_MIPS: Optional<i32> = "translucencyWhitoOutMipCnt";
}

keys! {
    pub static DISTANCE_FIELD = Keys::titled("tex valveAlpha");
    /// The distance, in the mip's texels, at which alpha saturates
    DISTANCE_REACH: Defaulted<i32> = "valveAlphaFilter", 4;
    /// Alpha above it is inside. An `alphaThres` that is given comes before the default
    DISTANCE_THRESHOLD: Defaulted<i32> = "valveAlphaThres", 128;
    /// Searches across the left and right edges
    DISTANCE_WRAPS_U: Defaulted<bool> = "valveAlphaWrapU", false;
    /// Searches across the top and bottom edges
    DISTANCE_WRAPS_V: Defaulted<bool> = "valveAlphaWrapV", false;
    /// With `alphaCoverage`: the first level treated. By default, none is
    DISTANCE_AFTER_COVERAGE: Optional<i32> = "valveAlphaAfterCoverage";
    /// How many last levels are then not treated
    DISTANCE_SKIPS_LAST: Defaulted<i32> = "mipValveAlphaSkipLast", 0;
    /// How much each of the treated levels is enlarged first
    DISTANCE_UPSCALE: Defaulted<i32> = "valveAlphaUpscale", 4;
    /// The same for the level of this number
    DISTANCE_UPSCALE_OF_LEVEL: Optional<i32> = "valveAlphaUpscaleMip*";
}

/// The numbers are those of a record's header.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Address {
    Wrap = 1,
    Mirror = 2,
    Clamp = 3,
    Border = 4,
    MirrorOnce = 5,
}

const ADDRESSES: &[(&str, Address)] = &[
    ("wrap", Address::Wrap),
    ("mirror", Address::Mirror),
    ("clamp", Address::Clamp),
    ("border", Address::Border),
    ("mirrorOnce", Address::MirrorOnce),
];
// Each of these words has its letter in the stored name.
const TEXEL_FILTERS: &[(&str, char)] = &[("smooth", 's'), ("best", 'b'), ("none", 'n'), ("point", 'p')];
const LEVEL_FILTERS: &[(&str, char)] = &[("none", 'n'), ("point", 'p'), ("linear", 'l')];
const ANISOTROPY_FUNCTIONS: &[(&str, char)] = &[("min", 'i'), ("mul", 'm'), ("div", 'd'), ("abs", 'a')];

keys! {
    pub static SAMPLER = Keys::titled("tex sampler");
    /// What lies beyond the edges
    ADDRESS: Word<Address> = "addr", ADDRESSES, Some("wrap");
    /// Replaces `addr` for one axis, as `addrV:t` and `addrW:t` do
    ADDRESS_U: Word<Address> = "addrU", ADDRESSES, None;
    ADDRESS_V: Word<Address> = "addrV", ADDRESSES, None;
    ADDRESS_W: Word<Address> = "addrW", ADDRESSES, None;
    /// The colour of `border`
    BORDER_COLOUR: Defaulted<Color> = "borderColor", [0; 4];
    /// From 0 to 16
    ANISOTROPY: Defaulted<i32> = "anisotropy", 1;
    /// How the game applies that number. If only the number is given, `abs`
    ANISOTROPY_FUNCTION: Word<char> = "aniFunc", ANISOTROPY_FUNCTIONS, Some("mul");
    /// The filter between texels
    TEXEL_FILTER: Word<char> = "texFilterMode", TEXEL_FILTERS, None;
    /// The filter between levels
    LEVEL_FILTER: Word<char> = "mipFilterMode", LEVEL_FILTERS, None;
    /// Passed to the game, with no effect on the build
    LOD_BIAS: Defaulted<f32> = "lodBias", 0.0;
    /// Likewise
    OPTIMIZE: Defaulted<bool> = "optimize", true;
    /// Likewise
    PACK: Defaulted<bool> = "pack", true;
    /// Likewise
    NON_POW2: Defaulted<bool> = "nonPow2", false;
    /// Likewise
    OVERRIDE: Defaulted<bool> = "override", false;
    // The number of `stubTexTag`, which a pass looks up.
    STUB_NUMBER: Defaulted<i32> = "stubTexIdx", 0;
}

keys! {
    pub static PARTS = Keys::titled("tex parts");
    /// The split size, which `.tex-hq-split.blk` sets. 0 for no split
    SPLIT_AT: Optional<i32> = "splitAt";
    /// Keeps the asset's own `splitAt`
    SPLIT_OVERRIDE: Defaulted<bool> = "splitAtOverride", false;
    /// Load-time mips
    LOAD_TIME_MIPS: Defaulted<bool> = "rtMipGen", false;
    /// Load-time mips for the low part of a split texture too
    LOAD_TIME_MIPS_OF_LOW_PART: Defaulted<bool> = "rtMipGenBQ", false;
    /// The base of a difference, which `.tex-hier.blk` sets
    BASE_TEXTURE: Optional<Text> = "baseTex";
    /// Also leaves out of a difference the blocks within this distance of the base's pixels
    BASE_TOLERANCE: Optional<Color> = "baseTexTolerance";
    // The passes set these three.
    PLATFORM_SPLIT_AT: Optional<i32> = "splitAtSize";
    IS_HIGH_PART: Defaulted<bool> = "splitHigh", false;
    PAIRED_TO: Repeated<Text> = "pairedToTex";
}

const MEANT_IN_SETTINGS: &[(&str, &str)] = &[("maxTexSz", "defMaxTexSz")];

keys! {
    pub static SETTINGS = Keys { like: &[&PROPERTY_DEFAULTS], meant: MEANT_IN_SETTINGS, ..Keys::titled("build/tex") };
    /// Settings for one platform, which win over those around them
    SETTINGS_FOR_PLATFORM: Child = PLATFORM, Some(&PLATFORM_SETTINGS);
}

keys! {
    pub static PROPERTY_DEFAULTS = Keys::UNTITLED;
    /// The default of `maxTexSz`
    DEFAULT_MAX_SIZE: Optional<i32> = "defMaxTexSz";
    /// The default of `mipBias`
    DEFAULT_MIP_BIAS: Optional<i32> = "mipBias";
    /// The default of [`rdo`](#smaller-packs-rdo), which is otherwise 0
    DEFAULT_RDO: Optional<f32> = "rdo";
}

keys! {
    pub static PLATFORM_SETTINGS = Keys {
        like: &[&PROPERTY_DEFAULTS],
        meant: MEANT_IN_SETTINGS,
        is_partial: true,
        ..Keys::titled("build/tex/PLATFORM")
    };
    FORMAT_SUBSTITUTES: Child = "fmtSubst", Some(&SUBSTITUTES);
    /// Allows ASTC on PC
    ALLOW_ASTC: Defaulted<bool> = "allowASTC", false;
    /// On PC, ASTC with `pow2:t="none"` becomes `ARGB` at sizes that are not powers of two
    ASTC_FALLS_BACK: Defaulted<bool> = "allowASTC_fallback_to_ARGB_non_pow_2", false;
}

keys! {
    pub static SUBSTITUTES = Keys::UNTITLED;
    /// `"OLD":t="NEW"` replaces `fmt`, once
    SUBSTITUTE: Optional<Text> = "*";
}

keys! {
    pub static EXPORT_SETTINGS = Keys::titled("export for tex");
    /// With no, a texture that has `rtMipGen` is an error
    ALLOW_LOAD_TIME_MIPS: Defaulted<bool> = "rtMipGenAllowed", true;
}
