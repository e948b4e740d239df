//! The size and format that a texture will have and why, found without encoding it.

use super::check::sources_from_header;
use super::keys;
use super::plan::Plan;
use super::settings::{Conversion, Settings};
use super::source::Source;
use super::thumbnail::{self, Thumbnail};
use crate::classes::Context;
use crate::classes::keys::Declared;
use crate::diagnostic::{Location, Result};
use crate::formats::ddsx::Shape;
use crate::pixels::decode;
use crate::text::counted;

#[derive(PartialEq)]
pub struct Forecast {
    /// Of the file's top level.
    pub source_size: (usize, usize),
    /// The top level and the number of levels. `None` for a record that stays empty.
    pub record: Option<(Shape, usize)>,
    /// Why the record differs from the source, each with the setting behind it.
    pub reasons: Vec<(String, Option<Location>)>,
}

impl Forecast {
    pub fn memory(&self) -> u64 {
        self.record.map_or(0, |(shape, levels)| shape.chain_size(levels))
    }

    fn note(&mut self, settings: &Settings<'_>, key: impl Declared, reason: String) {
        self.reasons.push((reason, settings.props.param(key.name()).and_then(|param| param.at)));
    }
}

pub fn forecast(context: &Context<'_>) -> Result<Forecast> {
    let thumbnail = Thumbnail::of(context.settings());
    let original = thumbnail.map(|_| thumbnail::original(context)).transpose()?;
    let owner = original.as_ref().unwrap_or(context);
    let settings = Settings::read(owner)?;
    let from_source = |source: &Source| {
        let mut forecast = Forecast { source_size: source.size(), record: None, reasons: Vec::new() };
        if context.profile_flag("strip_d3d_res") {
            forecast.reasons.push(("the profile has strip_d3d_res".to_owned(), None));
        } else if let Some(thumbnail) = thumbnail {
            forecast.record = thumbnail.levels(source, &settings)?;
            let reason = "a thumbnail holds the smallest levels, and is empty for a small texture".to_owned();
            forecast.reasons.push((reason, keys::THUMBNAIL_SIZE.at(context.settings())));
        } else {
            fill_in(&mut forecast, context, source, &settings)?;
        }
        Ok(forecast)
    };
    if let Some([opaque, translucent]) = sources_from_header(owner, &settings) {
        let foreseen: Result<Forecast> = from_source(&opaque);
        if foreseen == from_source(&translucent) {
            return foreseen;
        }
    }
    from_source(&Source::load(owner, &settings)?)
}

fn fill_in(forecast: &mut Forecast, context: &Context<'_>, source: &Source, settings: &Settings<'_>) -> Result<()> {
    let split_at = settings.split_size.unwrap_or_default();
    let Some(plan) = source.plan(settings)? else {
        forecast.note(settings, keys::SPLIT_AT, format!("no level is larger than {split_at}, so this part is empty"));
        return Ok(());
    };
    if let Some(thumbnail) = thumbnail::forced_for(context).filter(|_| !settings.is_part)
        && thumbnail.replaces(source, settings, &plan)?
    {
        forecast.reasons.push(("its $tq part holds all of it".to_owned(), None));
        return Ok(());
    }
    forecast.record = Some((plan.shape, plan.levels));
    match &settings.conversion {
        Some(conversion) => note_conversion(forecast, context, source, settings, conversion, &plan),
        None => forecast.note(settings, keys::CONVERT, "without convert:b=yes a DDS keeps its format".to_owned()),
    }
    if let skipped @ 1.. = settings.sampler.first_levels[0] {
        forecast.note(settings, keys::HIGH_QUALITY_MIP, format!("hqMip drops {}", counted(skipped, "level")));
    }
    if settings.is_high_part {
        forecast.note(settings, keys::SPLIT_AT, format!("this part holds the levels above {split_at}"));
    } else if plan.hq_levels > 0 {
        let reason = format!("its $hq part holds the {} above {split_at}", counted(plan.hq_levels, "level"));
        forecast.note(settings, keys::SPLIT_AT, reason);
    }
    Ok(())
}

fn note_conversion(
    forecast: &mut Forecast,
    context: &Context<'_>,
    source: &Source,
    settings: &Settings<'_>,
    conversion: &Conversion,
    plan: &Plan,
) {
    let props = settings.props;
    let format = plan.shape.format;
    let asked = keys::FORMAT.get(props);
    let [opaque, translucent] = [false, true].map(|has_alpha| conversion.choice.encoding(has_alpha).format());
    let reason = if format != opaque && format != translucent {
        format!("fmt is \"{asked}\", and ASTC cannot hold a side that is no power of two")
    } else if super::encoding::Choice::named(asked).is_none_or(|choice| choice.format() != translucent) {
        format!("fmt is \"{asked}\", for which the project's fmtSubst gives {format}")
    } else if opaque != translucent {
        format!("fmt is \"{asked}\", and the image has {} alpha channel", if format == opaque { "no" } else { "an" })
    } else {
        format!("fmt is \"{asked}\"")
    };
    forecast.note(settings, keys::FORMAT, reason);

    let (width, height) = source.size();
    if let Some(in_file) = decode::dimensions(&context.source_path()).filter(|&size| size != (width, height)) {
        forecast.source_size = in_file;
        if keys::EXPAND_TO_BLOCKS.get(props) {
            forecast.note(settings, keys::EXPAND_TO_BLOCKS, format!("it is padded to {width}x{height}"));
        } else {
            let reason = format!("the image holds several faces, slices or mips, from {width}x{height}");
            forecast.note(settings, keys::TEXTURE_TYPE.key, reason);
        }
    }
    let limit = conversion.max_size.filter(|&limit| width.max(height) > limit);
    if let Some(limit) = limit {
        let owner = if keys::MAX_SIZE.get(props).is_some() { "maxTexSz" } else { "the project's defMaxTexSz" };
        forecast.note(settings, keys::MAX_SIZE, format!("{owner} allows no side above {limit}"));
    }
    if conversion.mip_bias != 0 {
        forecast.note(settings, keys::MIP_BIAS, format!("mipBias is {}", conversion.mip_bias));
    }
    let unrounded = |side: usize| (side >> plan.dropped.min(31)).clamp(1, limit.unwrap_or(usize::MAX));
    if (plan.shape.width, plan.shape.height) != (unrounded(width), unrounded(height)) {
        forecast.note(settings, keys::POW2.key, "its sides are rounded to powers of two".to_owned());
    }
}
