//! Which properties a texture reads, and how its platform block overrides them.

use crate::blk::{Block, Kind, Param};
use crate::project::Target;

/// Added to the settings of `NAME$hq` and the like, whose stored names have no sampler fields.
pub const IS_PART: &str = "$part";

/// The type of a property that counts for every texture.
fn common_kind(name: &str) -> Option<Kind> {
    Some(match name {
        "addr" | "addrU" | "addrV" | "addrW" | "aniFunc" | "baseTex" | "fmt" | "mipFilter" | "mipFilterMode"
        | "name" | "pairedToTex" | "texFilterMode" => Kind::Str,
        "anisotropy"
        | "forceTQ"
        | "hqMip"
        | "lqMip"
        | "mqMip"
        | "splitAt"
        | "splitAtSize"
        | "stubTexIdx"
        | "thumbnailMaxDataSize" => Kind::Int,
        "convert" | "forceZlib" | "iesRotation" | "mipOrdRev" | "nonPow2" | "optimize" | "override" | "pack"
        | "rtMipGen" | "rtMipGenBQ" | "splitAtOverride" | "splitHigh" => Kind::Bool,
        "gamma" | "iesScale" | "lodBias" | "mipFilterAlpha" | "mipFilterStretch" => Kind::Real,
        "baseTexTolerance" | "borderColor" => Kind::Color,
        _ => return None,
    })
}

/// The type of a property that counts only with `convert`.
fn conversion_kind(name: &str) -> Option<Kind> {
    Some(match name.trim_end_matches(|letter: char| letter.is_ascii_digit()) {
        "alphaCoverageThresMip" | "valveAlphaUpscaleMip" => Kind::Int,
        _ => match name {
            "baseImage" | "downscaleFilter" | "imageMergePattern" | "mipmap" | "pow2" | "quality" | "swizzleARGB"
            | "texType" => Kind::Str,
            "alphaThres"
            | "maxTexSz"
            | "mipBias"
            | "mipCnt"
            | "mipValveAlphaSkipLast"
            | "texDepth"
            | "valveAlphaAfterCoverage"
            | "valveAlphaFilter"
            | "valveAlphaThres"
            | "valveAlphaUpscale" => Kind::Int,
            "alphaCoverage"
            | "baseImageAlphaPatch"
            | "baseTexAlphaPatch"
            | "bcFmtExpandImageTransp"
            | "buildIES"
            | "colorPadding"
            | "postCopyAtoR"
            | "smoothnessToInvRoughness.R"
            | "useDDSmips"
            | "valveAlpha"
            | "valveAlphaWrapU"
            | "valveAlphaWrapV" => Kind::Bool,
            _ => return None,
        },
    })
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
            if kind.is_some_and(|kind| has_kind(param, kind))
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
        settings.remove_params("pairedToTex");
        let paired = [platform, props].into_iter().flat_map(|block| block.params_named("pairedToTex"));
        settings.params.extend(paired.cloned());
    }
    if name.contains('$') {
        settings.push(IS_PART, true);
    }
    settings.params.sort_by(|left, right| left.name.cmp(&right.name));
    if is_converted {
        settings.blocks.extend(["mipFade", "processMips"].into_iter().filter_map(|name| props.block(name)).cloned());
    }
    settings
}

fn has_kind(param: &Param, kind: Kind) -> bool {
    if kind == Kind::Int { param.value.as_int().is_some() } else { param.value.kind() == kind }
}
