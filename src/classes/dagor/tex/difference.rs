//! A texture that is stored as the blocks in which it differs from its `baseTex`.

use super::plan::Plan;
use super::settings::{self, Settings, fault};
use super::source::{self, Source};
use super::store::{self, Record};
use super::{NAME, keys, render};
use crate::blk::Block;
use crate::classes::Context;
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::ddsx::difference::{self, Blocks, MAX_CHAIN};
use crate::formats::ddsx::{Format, Shape};
use crate::pixels::Image;

const BLOCK_SIDE: usize = 4;

/// A record's top level, and the pixels from which it was encoded if it was converted.
struct Top {
    plan: Plan,
    blocks: Vec<u8>,
    pixels: Option<Image>,
}

/// The texture's `baseTex`. `None` too at the end of a long chain of bases, where it is stored whole.
pub fn base_name<'a>(context: &'a Context<'_>) -> Result<Option<&'a str>> {
    let Some(first) = settings::base_texture(context.settings()) else { return Ok(None) };
    let mut chain = vec![first.to_owned()];
    while chain.len() <= MAX_CHAIN {
        let last = context.asset(&chain[chain.len() - 1], NAME);
        let next = last.and_then(|base| base.text_setting(keys::BASE_TEXTURE.name)).filter(|name| !name.is_empty());
        let Some(next) = next else { return Ok(Some(first)) };
        if let Some(start) = chain.iter().position(|name| name.eq_ignore_ascii_case(&next)) {
            let message = format!("the base textures form a circle: {} -> {next}", chain[start..].join(" -> "));
            return Err(fault(context.settings(), keys::BASE_TEXTURE, message).with_help("store one of them whole"));
        }
        chain.push(next);
    }
    Ok(None)
}

fn base_fault(settings: &Settings, cause: &str) -> Diagnostic {
    let name = settings.base_texture.unwrap_or_default();
    fault(settings.props, keys::BASE_TEXTURE, format!("the base texture \"{name}\" {cause}"))
}

fn tolerance(props: &Block) -> Option<[u8; 4]> {
    keys::BASE_TOLERANCE.get(props).filter(|&tolerance| tolerance != [0; 4])
}

/// Checks what the properties of a texture and of its base can tell.
pub fn check_pair(context: &Context<'_>, settings: &Settings) -> Result<()> {
    let Some(base) = settings.base_texture.and_then(|name| context.asset(name, NAME)) else { return Ok(()) };
    let base = base.settings();
    if !keys::IS_PAIRED.get(base) {
        return Err(
            base_fault(settings, "does not list this one in pairedToTex").with_help("pair them in .tex-hier.blk")
        );
    }
    if !settings.wants_load_time_mips {
        return Err(fault(settings.props, keys::BASE_TEXTURE, "a difference needs rtMipGen:b=yes"));
    }
    if !keys::LOAD_TIME_MIPS.get(base) {
        return Err(base_fault(settings, "has no rtMipGen, so the game would keep no copy to apply the difference to")
            .with_help("give it rtMipGen:b=yes"));
    }
    if tolerance(base).is_some() && settings::base_texture(base).is_some() {
        return Err(base_fault(settings, "is itself a difference with a tolerance, so its blocks are not its own"));
    }
    Ok(())
}

/// The difference, or the whole top level where the game could not apply one.
pub fn build(context: &Context<'_>, settings: &Settings, source: Source, plan: &Plan) -> Result<Record> {
    let name = settings.base_texture.unwrap_or_default();
    let base_context = source::named_texture(context, keys::BASE_TEXTURE, name)?;
    let base = base_top(context, &base_context, name).map_err(|error| error.about(format!("base texture {name}")))?;
    let Shape { format, width, height, .. } = base.plan.shape;
    if (Shape { format, ..plan.shape }) != base.plan.shape {
        let cause = format!("is {width}x{height}, but this one is {}x{}", plan.shape.width, plan.shape.height);
        return Err(base_fault(settings, &cause));
    }
    if !matches!(format, Format::Dxt1 | Format::Dxt5) {
        return Err(base_fault(settings, &format!("is {format}, but it must be DXT1 or DXT5")));
    }

    let derived = top(context, source, settings, plan)?;
    if base.plan.is_difference_base {
        let payload = changed_blocks(&derived, &base, settings)?;
        if difference::check(plan.shape, &payload).is_ok() {
            return Ok(Record { header: store::header(settings, plan), payload });
        }
    }
    let mut whole = *plan;
    whole.is_difference = false;
    Ok(Record::of_levels(store::header(settings, &whole), settings, vec![derived.blocks]))
}

fn changed_blocks(derived: &Top, base: &Top, settings: &Settings) -> Result<Vec<u8>> {
    let compared = match (tolerance(settings.props), &derived.pixels, &base.pixels) {
        (Some(tolerance), Some(derived), Some(base)) => Some((tolerance, derived, base)),
        (Some(_), ..) => {
            return Err(base_fault(settings, "and this one must both be converted to use baseTexTolerance"));
        }
        (None, ..) => None,
    };
    let is_close =
        |block| compared.is_some_and(|(tolerance, derived, base)| is_within(derived, base, block, tolerance));
    let derived_blocks = Blocks::new(derived.plan.shape.format, &derived.blocks)?;
    let base_blocks = Blocks::new(base.plan.shape.format, &base.blocks)?;
    Ok(difference::make(derived_blocks, base_blocks, store::mip_parameters(settings), is_close))
}

/// The top level exactly as the base's own record holds it: its `$hq` part's, unless that is empty.
fn base_top(context: &Context<'_>, base: &Context<'_>, name: &str) -> Result<Top> {
    let mut settings = Settings::read(base)?;
    let source = Source::load(base, &settings)?;
    settings.is_high_part = context.asset(&format!("{name}$hq"), NAME).is_some();
    let high_plan = source.plan(&settings)?;
    settings.is_high_part = false;
    let plan = high_plan.map_or_else(|| source.plan(&settings), |plan| Ok(Some(plan)))?;
    top(context, source, &settings, &plan.expect("only a high part can be empty"))
}

fn top(context: &Context<'_>, source: Source, settings: &Settings, plan: &Plan) -> Result<Top> {
    let (blocks, pixels) = match source {
        Source::Decoded(pixels) if pixels.high_range.is_none() => {
            let image = render::levels(pixels, settings, plan)?.swap_remove(0).swap_remove(0);
            (render::encode(&image, settings, plan)?, Some(image))
        }
        other => (other.into_levels(context, settings, plan, 0..1)?.concat(), None),
    };
    Ok(Top { plan: *plan, blocks, pixels })
}

fn is_within(derived: &Image, base: &Image, block: usize, tolerance: [u8; 4]) -> bool {
    let across = derived.width.div_ceil(BLOCK_SIDE);
    let (left, top) = (block % across * BLOCK_SIDE, block / across * BLOCK_SIDE);
    (top..derived.height.min(top + BLOCK_SIDE)).all(|y| {
        let mut pairs = derived.row(y)[left..].iter().zip(&base.row(y)[left..]).take(BLOCK_SIDE);
        pairs.all(|(own, other)| (0..4).all(|channel| own[channel].abs_diff(other[channel]) <= tolerance[channel]))
    })
}
