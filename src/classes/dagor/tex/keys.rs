//! Which properties a texture reads, and how its platform block overrides them.

use crate::blk::{Block, Kind};
use crate::project::Target;

/// Added to the settings of `NAME$hq` and the like, whose stored names have no sampler fields.
pub const IS_PART: &str = "$part";
/// Replaces the list in `pairedToTex`, so that one more difference rebuilds neither its base nor the others.
pub const IS_PAIRED: &str = "$paired";

/// Defines a list of names, and a lookup of their types that is as quick as a `match`.
macro_rules! properties {
    ($list:ident, $lookup:ident; $($kind:ident: $($name:literal)+;)+) => {
        const $list: &[(&str, Kind)] = &[$($(($name, Kind::$kind)),+),+];

        fn $lookup(name: &str) -> Option<Kind> {
            match name {
                $($($name)|+ => Some(Kind::$kind),)+
                _ => None,
            }
        }
    };
}

// These count for every texture.
properties! {
    COMMON, common_kind;
    Str: "addr" "addrU" "addrV" "addrW" "aniFunc" "baseTex" "fmt" "mipFilter" "mipFilterMode" "name" "pairedToTex"
        "texFilterMode";
    Int: "anisotropy" "forceTQ" "hqMip" "lqMip" "mqMip" "splitAt" "splitAtSize" "stubTexIdx" "thumbnailMaxDataSize";
    Bool: "convert" "forceZlib" "iesRotation" "mipOrdRev" "nonPow2" "optimize" "override" "pack" "rtMipGen"
        "rtMipGenBQ" "splitAtOverride" "splitHigh";
    Real: "gamma" "iesScale" "lodBias" "mipFilterAlpha" "mipFilterStretch";
    Color: "baseTexTolerance" "borderColor";
}

// These count only with `convert`.
properties! {
    CONVERSION, plain_conversion_kind;
    Str: "baseImage" "downscaleFilter" "imageMergePattern" "mipmap" "pow2" "quality" "swizzleARGB" "texType";
    Int: "alphaThres" "maxTexSz" "mipBias" "mipCnt" "mipValveAlphaSkipLast" "texDepth" "valveAlphaAfterCoverage"
        "valveAlphaFilter" "valveAlphaThres" "valveAlphaUpscale";
    Bool: "alphaCoverage" "baseImageAlphaPatch" "baseTexAlphaPatch" "bcFmtExpandImageTransp" "buildIES"
        "colorPadding" "postCopyAtoR" "smoothnessToInvRoughness.R" "useDDSmips" "valveAlpha" "valveAlphaWrapU"
        "valveAlphaWrapV";
}

/// So do these integers, whose names end in the number of a mip.
const BY_MIP: [&str; 2] = ["alphaCoverageThresMip", "valveAlphaUpscaleMip"];

fn conversion_kind(name: &str) -> Option<Kind> {
    let is_by_mip = BY_MIP.contains(&name.trim_end_matches(|letter: char| letter.is_ascii_digit()));
    if is_by_mip { Some(Kind::Int) } else { plain_conversion_kind(name) }
}

/// Every parameter that a texture reads at its top level, or else in a platform block. `*` stands for a mip's number.
pub fn texture_keys(in_platform_block: bool) -> impl Iterator<Item = (String, Kind)> {
    let plain = COMMON.iter().chain(CONVERSION).filter(move |(name, _)| !in_platform_block || !is_top_level_only(name));
    plain.map(|&(name, kind)| (name.to_owned(), kind)).chain(BY_MIP.map(|stem| (format!("{stem}*"), Kind::Int)))
}

fn is_top_level_only(name: &str) -> bool {
    matches!(name, "convert" | "forceTQ" | "forceZlib" | "name" | "thumbnailMaxDataSize")
}

/// One flat block of the properties that can change the texture on this target, in order of name.
pub fn effective(name: &str, props: &Block, target: &Target) -> Block {
    let is_converted = props.bool("convert") == Some(true);
    let platform = target.platform_block(props).unwrap_or(Block::empty());
    let mut settings = Block { at: props.at, ..Block::default() };
    // As in the engine, only the first parameter of a name counts in each block, and only if its type is right.
    let mut take = |block: &Block, accept: fn(&str) -> bool| {
        for param in &block.params {
            let kind = common_kind(&param.name).or_else(|| conversion_kind(&param.name).filter(|_| is_converted));
            if kind.is_some_and(|kind| param.value.serves_as(kind))
                && accept(&param.name)
                && settings.param(&param.name).is_none()
                && block.param(&param.name).is_some_and(|first| std::ptr::eq(first, param))
            {
                settings.params.push(param.clone());
            }
        }
    };
    take(platform, |name| !is_top_level_only(name));
    take(props.child(&target.platform), |name| name == "splitAtSize");
    take(props, |name| name != "splitAtSize");

    if settings.str("pairedToTex").is_some_and(|first| !first.is_empty()) {
        settings.push(IS_PAIRED, true);
    }
    settings.remove_params("pairedToTex");
    if name.contains('$') {
        settings.push(IS_PART, true);
    }
    settings.params.sort_by(|left, right| left.name.cmp(&right.name));
    if is_converted {
        settings.blocks.extend(["mipFade", "processMips"].into_iter().filter_map(|name| props.block(name)).cloned());
    }
    settings
}
