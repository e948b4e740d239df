//! The export of a texture as far as its plan, which for most sources needs only their header.

use super::plan::{self, Plan};
use super::settings::{MipSource, Settings};
use super::source::{Pixels, Source};
use super::thumbnail::{self, Thumbnail};
use super::{difference, keys, pass_through};
use crate::classes::Context;
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::ddsx::{Format, Kind, Shape};
use crate::formats::{dds, dxp};
use crate::pixels::{Image, MAX_SIDE, decode};

/// Warnings go to the context.
pub fn run(context: &Context<'_>) -> Result<()> {
    dxp::check_name(context.name())?;
    if Thumbnail::of(context.settings()).is_some() {
        return thumbnail::original(context).map(drop);
    }
    let settings = Settings::read(context)?;
    if context.profile_flag("strip_d3d_res") {
        return Ok(());
    }
    // These are rare, and can fail up to their last step.
    if settings.base_texture.is_some() || keys::DISTANCE_AFTER_COVERAGE.get(settings.props).is_some() {
        return super::build(context, &settings, None).map(drop);
    }
    difference::check_pair(context, &settings)?;
    let foreseen = match &settings.conversion {
        Some(_) => foresee_converted(context, &settings)?,
        None => Some(foresee_passed(context, &settings)?),
    };
    for warning in foreseen.map_or_else(|| plan_from_pixels(context, &settings), Ok)? {
        context.warn(warning);
    }
    Ok(())
}

fn warnings_of(plan: Option<Plan>, settings: &Settings<'_>) -> Vec<Diagnostic> {
    plan.map(|plan| plan.warnings(settings)).unwrap_or_default()
}

fn plan_from_pixels(context: &Context<'_>, settings: &Settings<'_>) -> Result<Vec<Diagnostic>> {
    Ok(warnings_of(Source::load(context, settings)?.plan(settings)?, settings))
}

fn foresee_passed(context: &Context<'_>, settings: &Settings<'_>) -> Result<Vec<Diagnostic>> {
    let path = context.source_path();
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let start = context.source_start(dds::MAX_HEADER_SIZE);
    let header = pass_through::header(&extension, &start, settings).map_err(|error| error.in_file(&path))?;
    let format = header.shape.format.loadable_counterpart().unwrap_or(header.shape.format);
    let chain = plan::passed_chain(Shape { format, ..header.shape }, header.level_count, settings)?;
    Ok(warnings_of(chain.into_record(settings, |_| false)?, settings))
}

/// `None` where the header does not tell what the plan will be.
fn foresee_converted(context: &Context<'_>, settings: &Settings<'_>) -> Result<Option<Vec<Diagnostic>>> {
    let Some(sources) = sources_from_header(context, settings) else { return Ok(None) };
    let [opaque, translucent] = sources.map(|source| source.plan(settings).map(|plan| warnings_of(plan, settings)));
    if opaque == translucent { opaque.map(Some) } else { Ok(None) }
}

/// The two sources that a converted texture's file may turn out to be, without alpha and with it. They have no texels,
/// and serve only for plans. `None` where more than that is unknown.
pub fn sources_from_header(context: &Context<'_>, settings: &Settings<'_>) -> Option<[Source; 2]> {
    let conversion = settings.conversion.as_ref()?;
    let switches = [keys::BUILD_IES, keys::EXPAND_TO_BLOCKS, keys::PATCH_BASE_IMAGE];
    let is_plain = conversion.kind == Kind::Flat
        && conversion.mip_source != MipSource::Stripe
        && conversion.choice.format() != Format::Bc6h
        && keys::MERGE_PATTERN.get(settings.props).is_none()
        && !switches.iter().any(|key| key.get(settings.props));
    let (width, height) =
        decode::dimensions(&context.source_path()).filter(|&(_, height)| is_plain && height <= MAX_SIDE)?;
    Some([false, true].map(|has_alpha| {
        Source::Decoded(Pixels {
            kind: Kind::Flat,
            has_alpha,
            is_linear: false,
            has_own_mips: false,
            surfaces: vec![vec![Image { width, height, texels: Vec::new() }]],
            high_range: None,
        })
    }))
}
