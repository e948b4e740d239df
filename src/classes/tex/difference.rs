//! A texture that is stored as the blocks in which it differs from its `baseTex`.

use super::plan::Plan;
use super::settings::{Settings, fault};
use super::source::{self, Source};
use super::store::{self, Record};
use super::{CLASS, render};
use crate::classes::Context;
use crate::diagnostic::Result;
use crate::formats::ddsx::Shape;
use crate::formats::ddsx::difference::{self, Blocks};
use crate::pixels::Image;

const BLOCK_SIDE: usize = 4;

/// A record's top level, and the pixels from which it was encoded if it was converted.
struct Top {
    shape: Shape,
    blocks: Vec<u8>,
    pixels: Option<Image>,
}

pub fn build(context: &Context<'_>, settings: &Settings, source: Source, plan: &Plan) -> Result<Record> {
    let name = settings.base_texture.unwrap_or_default();
    let problem = |cause: String| fault(settings.props, "baseTex", format!("the base texture \"{name}\" {cause}"));
    let base_context = source::named_texture(context, "baseTex", name)?;
    let own_name = context.name().split('$').next().unwrap_or_default();
    if !base_context.settings().strings("pairedToTex").any(|paired| paired.eq_ignore_ascii_case(own_name)) {
        return Err(problem("does not list this one in pairedToTex".to_owned()).with_help("pair them in .tex-hier.blk"));
    }
    if base_context.settings().color("baseTexTolerance").is_some_and(|tolerance| tolerance != [0; 4])
        && super::settings::base_texture(base_context.settings()).is_some()
    {
        return Err(problem("is itself a difference with a tolerance, so its blocks are not its own".to_owned()));
    }
    let base = base_top(context, &base_context, name).map_err(|error| error.about(format!("base texture {name}")))?;
    let (width, height) = (plan.shape.width, plan.shape.height);
    if (Shape { format: plan.shape.format, ..base.shape }) != plan.shape {
        return Err(problem(format!(
            "is {}x{}, but this one is {width}x{height}",
            base.shape.width, base.shape.height
        )));
    }
    let base_blocks = Blocks::new(base.shape.format, &base.blocks)
        .map_err(|_| problem(format!("is {}, but it must be DXT1 or DXT5", base.shape.format)))?;

    let derived = top(context, source, settings, plan)?;
    let tolerance = settings.props.color("baseTexTolerance").filter(|&tolerance| tolerance != [0; 4]);
    let compared = match (tolerance, &derived.pixels, &base.pixels) {
        (Some(tolerance), Some(derived), Some(base)) => Some((tolerance, derived, base)),
        (Some(_), ..) => return Err(problem("and this one must both be converted to use baseTexTolerance".to_owned())),
        (None, ..) => None,
    };
    let is_close =
        |block| compared.is_some_and(|(tolerance, derived, base)| is_within(derived, base, block, tolerance));
    let derived_blocks = Blocks::new(plan.shape.format, &derived.blocks)?;
    let payload = difference::make(derived_blocks, base_blocks, store::mip_parameters(settings), is_close);
    Ok(Record { header: store::header(settings, plan), payload })
}

/// The top level exactly as the base's own record holds it: its `$hq` part's, unless that is empty.
fn base_top(context: &Context<'_>, base: &Context<'_>, name: &str) -> Result<Top> {
    let mut settings = Settings::read(base)?;
    let source = Source::load(base, &settings)?;
    settings.is_high_part = context.asset(&format!("{name}$hq"), CLASS).is_some();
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
    Ok(Top { shape: plan.shape, blocks, pixels })
}

fn is_within(derived: &Image, base: &Image, block: usize, tolerance: [u8; 4]) -> bool {
    let across = derived.width.div_ceil(BLOCK_SIDE);
    let (left, top) = (block % across * BLOCK_SIDE, block / across * BLOCK_SIDE);
    (top..derived.height.min(top + BLOCK_SIDE)).all(|y| {
        let mut pairs = derived.row(y)[left..].iter().zip(&base.row(y)[left..]).take(BLOCK_SIDE);
        pairs.all(|(own, other)| (0..4).all(|channel| own[channel].abs_diff(other[channel]) <= tolerance[channel]))
    })
}
