//! The format, size and levels of a record, decided before any pixel is filtered.

use super::encoding::{self, Encoding};
use super::keys::{self, Pow2};
use super::settings::{Conversion, MipSource, Settings, fault};
use super::source::Pixels;
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Result, ensure};
use crate::formats::ddsx::{Format, Kind, Shape, flag};
use crate::pixels::MAX_SIDE;
use crate::pixels::encode::BlockFormat;
use crate::pixels::resample::Filter;

/// A pack holds less than this.
const MOST_BYTES: usize = 2000 << 20;

/// How a converted texture gets from its source to its levels.
#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    /// The whole chain is made from the source's own channels, and its top levels are dropped.
    WholeChain,
    /// The source is resampled to this size at once, then swizzled, and mips are made from that.
    Resampled((usize, usize)),
}

/// One record.
#[derive(Clone, Copy)]
pub struct Plan {
    pub shape: Shape,
    /// With those that the game makes.
    pub levels: usize,
    /// Levels of the source's chain above this record's top.
    pub dropped: usize,
    /// How many of those are in the `$hq` record.
    pub hq_levels: usize,
    /// One of the flags for load-time mips, or 0.
    pub mips_flag: u32,
    pub is_difference: bool,
    pub is_difference_base: bool,
    /// `None` for a DDS that is passed through.
    pub recipe: Option<(Encoding, Route)>,
    /// Whether the size was rounded because the format cannot hold it.
    was_resized_to_fit: bool,
}

impl Plan {
    fn of_chain(shape: Shape, levels: usize, dropped: usize) -> Self {
        let (is_difference, is_difference_base, was_resized_to_fit) = (false, false, false);
        Self {
            shape,
            levels,
            dropped,
            hq_levels: 0,
            mips_flag: 0,
            is_difference,
            is_difference_base,
            recipe: None,
            was_resized_to_fit,
        }
    }

    pub fn stored_levels(&self) -> usize {
        if self.mips_flag == 0 { self.levels } else { 1 }
    }

    /// The bytes of the stored levels from this one on.
    pub fn size_from(&self, first: usize) -> usize {
        (first..self.stored_levels()).map(|level| self.shape.at_level(level).level_size()).sum()
    }

    /// Narrows the plan of a whole chain to the part that the asset holds.
    /// `has_cut_outs` tells of a level of the source's chain whether it is DXT1 with transparent texels.
    pub fn into_record(mut self, settings: &Settings, has_cut_outs: impl Fn(usize) -> bool) -> Result<Option<Self>> {
        let is_large = |&level: &usize| {
            let Shape { width, height, kind, .. } = self.shape.at_level(level);
            !matches!(kind, Kind::Volume(_)) && settings.split_size.is_some_and(|limit| width.max(height) > limit)
        };
        let large = (0..self.levels).filter(is_large).count() % self.levels;
        if settings.is_high_part {
            self.levels = large;
        } else {
            self.drop_into_high_part(large);
        }
        if self.levels == 0 {
            return Ok(None);
        }
        self.decide_load_time_work(settings, large > 0, has_cut_outs)?;
        self.shape.check_loadable(self.levels).map_err(|error| {
            error.at(if self.shape.format.is_astc() {
                keys::FORMAT.at(settings.props)
            } else {
                keys::TEXTURE_TYPE.key.at(settings.props)
            })
        })?;
        let (width, height) = (self.shape.width, self.shape.height);
        ensure!(
            self.size_from(0) < MOST_BYTES,
            "{width}x{height} in {} is larger than a pack can be",
            self.shape.format
        );
        Ok(Some(self))
    }

    fn drop_into_high_part(&mut self, count: usize) {
        self.shape = self.shape.at_level(count);
        self.levels -= count;
        self.dropped += count;
        self.hq_levels = count;
        if let Some((_, Route::Resampled(size))) = &mut self.recipe {
            *size = halved(*size, count);
        }
    }

    /// Leaves to the game only what it gets right. Everything else is stored whole, with its mips.
    fn decide_load_time_work(
        &mut self,
        settings: &Settings,
        is_split: bool,
        has_cut_outs: impl Fn(usize) -> bool,
    ) -> Result<()> {
        let format = self.shape.format;
        let is_dxt = matches!(format, Format::Dxt1 | Format::Dxt5);
        let holds_top = self.hq_levels == 0;
        let has_base = holds_top && settings.base_texture.is_some();
        let is_base = holds_top && settings.is_paired();
        let is_wanted = settings.wants_load_time_mips
            && self.shape.kind == Kind::Flat
            && (holds_top || keys::LOAD_TIME_MIPS_OF_LOW_PART.get(settings.props));
        if has_base && !(is_wanted && is_dxt) {
            let message = format!("a difference needs rtMipGen:b=yes and DXT1 or DXT5; this texture is {format}");
            return Err(fault(settings.props, keys::BASE_TEXTURE, message));
        }
        if !is_wanted {
            return Ok(());
        }
        if !is_split && self.recipe.is_some() && keeps_its_size(format) {
            self.levels = 1;
        }

        let filter = if settings.asks_for_kaiser() { flag::KAISER_MIPS } else { flag::BOX_MIPS };
        let is_worthwhile = self.levels > 1 || is_dxt && (has_base || is_base);
        let is_possible = (is_dxt || matches!(format, Format::Argb8 | Format::Xrgb8))
            && self.shape.suits_load_time_mips(self.levels, filter)
            && !has_cut_outs(self.dropped);
        if is_worthwhile && is_possible {
            self.mips_flag = filter;
            // Only the mip generator applies a difference, and only it keeps a copy of a base.
            self.is_difference = has_base;
            self.is_difference_base = is_base && is_dxt;
            // It reads every block as four-colour.
            if let Some((Encoding::Blocks(blocks @ BlockFormat::Bc1), _)) = &mut self.recipe {
                *blocks = BlockFormat::Bc1FourColour;
            }
        }
        Ok(())
    }

    pub fn warnings(&self, settings: &Settings) -> Vec<Diagnostic> {
        let Shape { format, width, height, .. } = self.shape;
        let warning = |message: String, help: &str| {
            Diagnostic::warning(message).at(keys::FORMAT.at(settings.props)).with_help(help)
        };
        let mut warnings = Vec::new();
        if settings.is_high_part {
            return warnings;
        }
        if self.recipe.is_some() && !format.has_srgb_form() && keys::GAMMA.get(settings.props) != 1.0 {
            warnings.push(warning(format!("{format} has no sRGB form, so gamma is taken as 1"), "set gamma:r=1"));
        }
        if self.shape.is_too_small_to_stream() && self.hq_levels == 0 {
            let message =
                format!("it is {width}x{height}, and the game streams no texture whose sides are both under 4");
            warnings.push(Diagnostic::warning(message).with_code(Code::TextureSize).with_help("make the image 4x4"));
        }
        if self.was_resized_to_fit {
            let message = format!("{format} cannot hold the source's size, so it is resized to {width}x{height}");
            warnings.push(warning(message, "set pow2:t=\"round\", or make each side a multiple of 4"));
        }
        warnings
    }
}

fn halved((width, height): (usize, usize), times: usize) -> (usize, usize) {
    let halve = |side: usize| (side >> times.min(usize::BITS as usize - 1)).max(1);
    (halve(width), halve(height))
}

fn is_power_of_two((width, height): (usize, usize)) -> bool {
    width.is_power_of_two() && height.is_power_of_two()
}

/// daBuild neither rounds these to a power of two nor resamples mips for them.
fn keeps_its_size(format: Format) -> bool {
    format.is_astc() || matches!(format, Format::Bc6h | Format::Bc7)
}

impl Pow2 {
    fn apply(self, side: usize) -> usize {
        let (below, above) = (1 << side.ilog2(), side.next_power_of_two());
        match self {
            Self::Keep => side,
            Self::Previous => below,
            Self::Nearest if side - below < above - side => below,
            Self::Nearest | Self::Next => above.min(MAX_SIDE),
        }
    }
}

/// The chain of a passed-through DDS.
pub fn passed_chain(shape: Shape, count: usize, settings: &Settings) -> Result<Plan> {
    let skipped = settings.sampler.first_levels[0];
    if skipped > 0 && matches!(shape.kind, Kind::Volume(_)) {
        return Err(fault(
            settings.props,
            keys::HIGH_QUALITY_MIP,
            "hqMip must be 0 for a volume that is passed through",
        ));
    }
    shape.check(count).map_err(|error| error.with_help("resize the file, or set convert:b=yes"))?;
    let dropped = skipped.min(count - 1);
    Ok(Plan::of_chain(shape.at_level(dropped), count - dropped, dropped))
}

/// The chain of a converted texture, after `hqMip` and the size limit.
pub fn converted_chain(pixels: &Pixels, settings: &Settings) -> Result<Plan> {
    let conversion = settings.conversion();
    let (route, dropped, size, mut levels) = choose_route(pixels, settings, conversion);
    let falls_back =
        conversion.astc_falls_back && conversion.pow2 == Some(Pow2::Keep) && !is_power_of_two(pixels.size());
    let choice = if falls_back { encoding::ARGB } else { conversion.choice };
    let encoding = choice.encoding(conversion.swizzle.has_alpha(pixels.has_alpha));
    let format = encoding.format();
    let mut shape = Shape { format, width: size.0, height: size.1, kind: pixels.kind };

    let is_plain_and_uneven = format.masks().is_some() && !is_power_of_two(pixels.size());
    let mut pow2 = conversion.pow2.unwrap_or(if is_plain_and_uneven { Pow2::Keep } else { Pow2::Nearest });
    let mut was_resized_to_fit = false;
    if matches!(shape.kind, Kind::Volume(_)) {
        pow2 = Pow2::Keep;
    } else if format.is_astc() && !is_power_of_two(size) && conversion.pow2.is_none_or(|asked| asked == Pow2::Keep) {
        let message = format!("ASTC needs sides that are powers of two, but the texture is {}x{}", size.0, size.1);
        return Err(fault(settings.props, keys::FORMAT, message).with_help("resize the image, or set pow2:t=\"round\""));
    } else if keeps_its_size(format) && pixels.high_range.is_none() {
        let kept_levels = if route == Route::WholeChain { levels } else { 1 };
        if if format.is_astc() { is_power_of_two(size) } else { shape.check(kept_levels).is_ok() } || pow2 == Pow2::Keep
        {
            (pow2, levels) = (Pow2::Keep, kept_levels);
        } else {
            was_resized_to_fit = conversion.pow2.is_none();
        }
    }
    (shape.width, shape.height) = (pow2.apply(size.0), pow2.apply(size.1));
    let levels = levels.min(shape.full_chain());
    shape.check(levels).map_err(|error| match shape.kind {
        Kind::Flat => error.at(keys::POW2.key.at(settings.props)).with_help(
            "resize the image, remove pow2:t=\"none\", lower mipCnt:i, or pad it with bcFmtExpandImageTransp:b=yes",
        ),
        _ => error.at(keys::TEXTURE_TYPE.key.at(settings.props)),
    })?;
    Ok(Plan { recipe: Some((encoding, route)), was_resized_to_fit, ..Plan::of_chain(shape, levels, dropped) })
}

/// The route, the levels that it drops, the top size before `pow2`, and the most levels that there may be.
fn choose_route(
    pixels: &Pixels,
    settings: &Settings,
    conversion: &Conversion,
) -> (Route, usize, (usize, usize), usize) {
    let source = pixels.size();
    let limit = conversion.max_size.unwrap_or(MAX_SIDE);
    let first_fitting = |from: usize| {
        let is_too_large = |&level: &usize| halved(source, level).0.max(halved(source, level).1) > limit;
        from + (from..).take_while(is_too_large).count()
    };
    let mut skipped = settings.sampler.first_levels[0].saturating_add_signed(conversion.mip_bias);
    if settings.split_size.is_some() {
        skipped = first_fitting(skipped);
    }
    let most_levels = conversion.mip_count.map_or(usize::MAX, |mips| mips + 1);

    let has_exact_filter = is_power_of_two(source) && conversion.mip_source != MipSource::Filtered(Filter::Triangle);
    let can_make_chain =
        (has_exact_filter || conversion.effects.normals.is_some()) && most_levels > 1 && pixels.high_range.is_none();
    let available = match pixels.kind {
        Kind::Volume(_) => 0,
        _ if pixels.has_own_mips => pixels.surfaces[0].len(),
        _ if can_make_chain => source.0.max(source.1).ilog2() as usize + 1,
        _ => 0,
    };
    let available = available.min(skipped.saturating_add(most_levels));
    if available > 1 {
        let dropped = first_fitting(skipped).min(available - 1);
        return (Route::WholeChain, dropped, halved(source, dropped), available - dropped);
    }
    let (width, height) = halved(source, skipped);
    let size = (width.min(limit), height.min(limit));
    (Route::Resampled(size), skipped, size, if pixels.has_own_mips { 1 } else { most_levels })
}
