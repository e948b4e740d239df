//! A texture's properties and the project's, checked and typed.

use std::fmt::Display;
use std::ops::RangeInclusive;

use super::effects::Effects;
use super::encoding::{self, Choice};
use super::keys::{self, MipFilter, Pow2, TextureType};
use super::sampler::Sampler;
use super::{NAME, difference};
use crate::blk::{Block, Value};
use crate::classes::keys::{Declared, Defaulted, Optional, Word};
use crate::classes::{self, Context};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::ddsx::{Format, Kind};
use crate::pixels::MAX_SIDE;
use crate::pixels::encode::Effort;
use crate::pixels::gamma::GAMMA_RANGE;
use crate::pixels::resample::Filter;
use crate::pixels::swizzle::Swizzle;
use crate::text;

/// A gamma this close to 1 is 1.
const GAMMA_TOLERANCE: f32 = 1e-5;
const KAISER_ALPHA_RANGE: RangeInclusive<f32> = -500.0..=500.0;
const KAISER_STRETCH_RANGE: RangeInclusive<f32> = -100.0..=100.0;
const RDO_RANGE: RangeInclusive<f32> = 0.0..=64.0;
/// More levels than any texture has.
const MOST_MIPS: i32 = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Platform {
    Pc,
    Ios,
    Android,
}

/// What counts for every texture.
#[derive(Clone)]
pub struct Settings<'a> {
    pub props: &'a Block,
    pub platform: Platform,
    pub sampler: Sampler,
    /// Whether the name has a `$`.
    pub is_part: bool,
    /// Whether this asset holds the levels above the split size, and not those below.
    pub is_high_part: bool,
    pub split_size: Option<usize>,
    /// As the game is told it: exactly 1 for linear data.
    pub gamma: f32,
    pub kaiser_alpha: f32,
    pub kaiser_stretch: f32,
    pub wants_load_time_mips: bool,
    /// The texture from which this one is stored as a difference.
    pub base_texture: Option<&'a str>,
    /// `None` for a DDS that is passed through.
    pub conversion: Option<Conversion>,
}

/// Where a converted texture's mips come from.
#[derive(Clone, Copy, PartialEq)]
pub enum MipSource {
    Filtered(Filter),
    Point,
    Stripe,
}

/// What counts only for a converted texture.
#[derive(Clone)]
pub struct Conversion {
    pub choice: Choice,
    pub swizzle: Swizzle,
    pub kind: Kind,
    pub effort: Effort,
    /// The strength of rate-distortion optimisation; 0 for none.
    pub rdo: f32,
    pub filter_gamma: f32,
    pub mip_source: MipSource,
    pub downscale_filter: Filter,
    /// Levels below the top one; `None` for all.
    pub mip_count: Option<usize>,
    pub mip_bias: isize,
    pub max_size: Option<usize>,
    pub pow2: Option<Pow2>,
    /// Whether ASTC gives way to ARGB at sizes that are not powers of two.
    pub astc_falls_back: bool,
    pub effects: Effects,
}

/// An error about one property, shown where that was written.
pub fn fault(props: &Block, key: impl Declared, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(message).at(props.location_of(key.name()))
}

/// `value`, which was read from `key`, if it lies in the range.
pub fn ranged<T: PartialOrd + Display>(props: &Block, key: &str, value: T, range: RangeInclusive<T>) -> Result<T> {
    if range.contains(&value) {
        return Ok(value);
    }
    let message = format!("{key} is {value}, but it must be from {} to {}", range.start(), range.end());
    Err(Diagnostic::error(message).at(props.location_of(key)))
}

pub fn int_within(props: &Block, key: Defaulted<i32>, range: RangeInclusive<i32>) -> Result<i32> {
    ranged(props, key.name(), key.get(props), range)
}

fn real_within(props: &Block, key: Defaulted<f32>, range: RangeInclusive<f32>) -> Result<f32> {
    ranged(props, key.name(), key.get(props), range)
}

fn unknown_word<T: Copy + Sync, const IS_EXACT: bool>(props: &Block, key: Word<T, IS_EXACT>) -> Diagnostic {
    classes::keys::unknown_word(key.name(), key.written(props), key.words()).at(key.key.at(props))
}

fn unknown_fmt(props: &Block, fmt: &str) -> Diagnostic {
    // By distance, the nearest to BC1 and BC3 is BC4, which has one channel.
    const OTHER_NAMES: [(&str, &str); 7] = [
        ("BC1a", "DXT1a"),
        ("BC1", "DXT1"),
        ("BC2", "DXT3"),
        ("BC3", "DXT5"),
        ("BC6", "BC6H"),
        ("RGBA", "ARGB"),
        ("RGBA8", "ARGB"),
    ];
    let error = classes::keys::unknown_word(keys::FORMAT.name(), fmt, encoding::names()).at(keys::FORMAT.at(props));
    let stem = fmt.split('_').next().unwrap_or(fmt);
    match OTHER_NAMES.iter().find(|(other, _)| other.eq_ignore_ascii_case(stem)) {
        Some((other, own)) => error.with_help(format!("the engine's name for {other} is \"{own}\"")),
        None => error,
    }
}

pub fn base_texture(props: &Block) -> Option<&str> {
    keys::BASE_TEXTURE.get(props).filter(|name| !name.is_empty())
}

fn positive(number: Option<i32>) -> Option<usize> {
    number.filter(|&number| number > 0).map(|number| number as usize)
}

/// The gamma that a texture asks for, with values next to 1 made exact.
fn stated_gamma(props: &Block) -> f32 {
    let gamma = keys::GAMMA.get(props);
    if (gamma - 1.0).abs() < GAMMA_TOLERANCE { 1.0 } else { gamma }
}

impl<'a> Settings<'a> {
    pub fn read(context: &'a Context<'_>) -> Result<Self> {
        let props = context.settings();
        let platform = match context.platform() {
            "PC" => Platform::Pc,
            "iOS" => Platform::Ios,
            "and" => Platform::Android,
            other => return Err(Diagnostic::error(format!("textures cannot be built for the platform \"{other}\""))),
        };
        let has_srgb_form = Choice::named(keys::FORMAT.get(props)).is_some_and(|fmt| fmt.format().has_srgb_form());
        let platform_split = keys::PLATFORM_SPLIT_AT.get(props).filter(|_| !keys::SPLIT_OVERRIDE.get(props));
        let mut settings = Self {
            props,
            platform,
            sampler: Sampler::read(props)?,
            is_part: keys::IS_PART.get(props),
            is_high_part: keys::IS_HIGH_PART.get(props),
            split_size: positive(platform_split.or(keys::SPLIT_AT.get(props))),
            gamma: if has_srgb_form { stated_gamma(props) } else { 1.0 },
            kaiser_alpha: real_within(props, keys::KAISER_ALPHA, KAISER_ALPHA_RANGE)?,
            kaiser_stretch: real_within(props, keys::KAISER_STRETCH, KAISER_STRETCH_RANGE)?,
            wants_load_time_mips: platform == Platform::Pc && keys::LOAD_TIME_MIPS.get(props),
            base_texture: if platform == Platform::Pc { difference::base_name(context)? } else { None },
            conversion: None,
        };
        if settings.wants_load_time_mips && !keys::ALLOW_LOAD_TIME_MIPS.of_project(context, &["assets", "export"]) {
            return Err(fault(props, keys::LOAD_TIME_MIPS, "rtMipGen is on, but the project has rtMipGenAllowed:b=no"));
        }
        if keys::CONVERT.get(props) {
            settings.conversion = Some(settings.read_conversion(context)?);
        }
        Ok(settings)
    }

    /// For a texture that is known to be converted.
    pub fn conversion(&self) -> &Conversion {
        self.conversion.as_ref().expect("only a converted texture has pixels")
    }

    /// What follows the `*` of the stored name.
    pub fn name_fields(&self) -> String {
        let base = self.base_texture.map(|name| format!("s{}", name.to_ascii_lowercase())).unwrap_or_default();
        let fields = self.sampler.fields.clone() + &base;
        if fields.is_empty() { fields } else { format!("?{fields}") }
    }

    /// Changes the settings to those of a small copy that stands alone and stores all its mips.
    pub fn store_small_mips(&mut self, max_size: usize) {
        (self.wants_load_time_mips, self.base_texture) = (false, None);
        let asked_filter = self.mip_source_named(keys::MIP_FILTER.written(self.props));
        let has_no_mips = keys::HAS_MIPS.if_known(self.props) == Some(false);
        if let Some(conversion) = &mut self.conversion {
            conversion.max_size = Some(max_size);
            conversion.mip_count = has_no_mips.then_some(0);
            if let Some(filtered @ MipSource::Filtered(_)) = asked_filter {
                conversion.mip_source = filtered;
            }
        }
    }

    /// Whether another texture is stored as a difference from this one.
    pub fn is_paired(&self) -> bool {
        self.platform == Platform::Pc && keys::IS_PAIRED.get(self.props)
    }

    pub fn asks_for_kaiser(&self) -> bool {
        keys::MIP_FILTER.if_known(self.props) == Some(MipFilter::Kaiser)
    }

    fn mip_source_named(&self, name: &str) -> Option<MipSource> {
        let filter = if name.is_empty() { MipFilter::Box } else { keys::MIP_FILTER.look_up(name)? };
        Some(match filter {
            MipFilter::Box => MipSource::Filtered(Filter::Box),
            MipFilter::Triangle => MipSource::Filtered(Filter::Triangle),
            MipFilter::Kaiser => {
                MipSource::Filtered(Filter::Kaiser { alpha: self.kaiser_alpha, stretch: self.kaiser_stretch })
            }
            MipFilter::Point => MipSource::Point,
            MipFilter::Stripe => MipSource::Stripe,
        })
    }

    fn read_conversion(&self, context: &Context<'_>) -> Result<Conversion> {
        let props = self.props;
        let (fmt, choice) = self.read_fmt(context)?;
        let kind = self.read_kind(choice)?;
        let letters = keys::SWIZZLE.get(props);
        let swizzle = Swizzle::parse(letters).ok_or_else(|| {
            fault(props, keys::SWIZZLE, format!("bad swizzleARGB \"{}\"", text::readable(letters)))
                .with_help("give four of A, R, G, B, 0 and 1, in capitals: the sources of alpha, red, green and blue")
        })?;
        let forced = encoding::forced_channels(&fmt, keys::COPY_ALPHA_TO_RED.get(props));
        let swizzle = swizzle.then(forced.unwrap_or(Swizzle::IDENTITY));

        let filter_name = keys::MIP_FILTER.written(props);
        let mip_source = self.mip_source_named(filter_name).ok_or_else(|| unknown_word(props, keys::MIP_FILTER))?;
        let downscale_name = keys::DOWNSCALE_FILTER.get(props).unwrap_or(filter_name);
        let downscale = self.mip_source_named(downscale_name).ok_or_else(|| {
            let key = keys::DOWNSCALE_FILTER;
            classes::keys::unknown_word(key.name, downscale_name, keys::MIP_FILTER.words()).at(key.at(props))
        })?;
        let rdo = self.read_rdo(context)?;
        let quality = keys::QUALITY.given_or_like(props, "production")?.unwrap_or(Effort::Production);
        // With load-time mips the filter is the game's, and levels that are stored all the same use the box. Cut-outs
        // and 32-bit colour keep their filter, since their mips are often stored in the game's place.
        let keeps_filter = choice.is_cut_out() || choice.format() == Format::Argb8;
        let uses_box = self.wants_load_time_mips && !keeps_filter || matches!(kind, Kind::Volume(_));
        let own_or_project = |key: Optional<i32>, project_key: Optional<i32>| {
            let for_platform = || project_key.of_project(context, &platform_settings(context));
            key.get(props).or_else(for_platform).or_else(|| project_key.of_class(context, NAME))
        };
        let max_size = positive(own_or_project(keys::MAX_SIZE, keys::DEFAULT_MAX_SIZE));
        let is_biased = max_size.is_some() && self.split_size.is_some();
        let gamma = if choice.format().has_srgb_form() { stated_gamma(props) } else { 1.0 };
        Ok(Conversion {
            choice,
            swizzle,
            kind,
            effort: if context.draft() { Effort::Draft } else { quality },
            rdo: if context.draft() { 0.0 } else { rdo },
            filter_gamma: ranged(props, keys::GAMMA.name(), gamma, GAMMA_RANGE)?,
            mip_source: if uses_box { MipSource::Filtered(Filter::Box) } else { mip_source },
            downscale_filter: if let MipSource::Filtered(filter) = downscale { filter } else { Filter::Box },
            mip_count: read_mip_count(props)?,
            mip_bias: if is_biased {
                own_or_project(keys::MIP_BIAS, keys::DEFAULT_MIP_BIAS).unwrap_or(0) as isize
            } else {
                0
            },
            max_size,
            pow2: keys::POW2.given_or_like(props, "none")?,
            astc_falls_back: choice.format().is_astc()
                && self.platform == Platform::Pc
                && keys::ASTC_FALLS_BACK.of_project(context, &platform_settings(context)),
            effects: Effects::read(props, swizzle)?,
        })
    }

    fn read_rdo(&self, context: &Context<'_>) -> Result<f32> {
        let for_platform = || keys::DEFAULT_RDO.of_project(context, &platform_settings(context));
        let given =
            keys::RDO.get(self.props).or_else(for_platform).or_else(|| keys::DEFAULT_RDO.of_class(context, NAME));
        let strength = ranged(self.props, keys::RDO.name, given.unwrap_or(0.0), RDO_RANGE)?;
        if strength > 0.0 && (self.base_texture.is_some() || self.is_paired()) {
            let help = "give it rdo:r=0. With rdo a block depends on those before it, so equal areas would differ";
            return Err(fault(self.props, keys::RDO, "a texture in a difference cannot have rdo").with_help(help));
        }
        Ok(strength)
    }

    fn read_fmt(&self, context: &Context<'_>) -> Result<(String, Choice)> {
        let asked = keys::FORMAT.get(self.props);
        let substitute =
            context.project_value(&[&platform_settings(context)[..], &[keys::FORMAT_SUBSTITUTES.name, asked]].concat());
        let fmt = substitute.and_then(Value::as_str).unwrap_or(asked);
        let choice = Choice::named(fmt).ok_or_else(|| unknown_fmt(self.props, fmt))?;
        let refusal = |help| {
            fault(self.props, keys::FORMAT, format!("fmt \"{fmt}\" cannot be used for {}", context.platform()))
                .with_help(help)
        };
        if self.platform == Platform::Ios && choice.format().is_bc() {
            return Err(refusal("use ASTC, through iOS{ fmt:t } on the asset or build{ tex{ iOS{ fmtSubst{} } } }"));
        }
        if self.platform == Platform::Pc
            && choice.format().is_astc()
            && !keys::ALLOW_ASTC.of_project(context, &platform_settings(context))
        {
            return Err(refusal("choose a BC format, or set build{ tex{ PC{ allowASTC:b=yes } } } in application.blk"));
        }
        Ok((fmt.to_owned(), choice))
    }

    fn read_kind(&self, choice: Choice) -> Result<Kind> {
        let props = self.props;
        let kind = match keys::TEXTURE_TYPE.if_known(props) {
            Some(TextureType::Flat) => return Ok(Kind::Flat),
            Some(TextureType::Cube) => Kind::Cube,
            Some(TextureType::Volume) => Kind::Volume(int_within(props, keys::DEPTH, 1..=MAX_SIDE as i32)? as usize),
            None => return Err(unknown_word(props, keys::TEXTURE_TYPE)),
        };
        self.check_layered(choice).map(|()| kind)
    }

    /// Refuses what a converted cube or volume cannot have.
    pub fn check_layered(&self, choice: Choice) -> Result<()> {
        let is_narrow = choice.format().masks().is_some() && choice.format().bits_per_texel() < 32;
        let conflicts = [
            (
                self.split_size.is_some(),
                keys::SPLIT_AT.name(),
                "be split",
                "give it splitAtOverride:b=yes and splitAt:i=0",
            ),
            (self.wants_load_time_mips, keys::LOAD_TIME_MIPS.name(), "have rtMipGen", "turn rtMipGen off"),
            (self.base_texture.is_some(), keys::BASE_TEXTURE.name(), "have a baseTex", "remove baseTex"),
            (
                keys::ALPHA_COVERAGE.get(self.props),
                keys::ALPHA_COVERAGE.name(),
                "have alphaCoverage",
                "turn alphaCoverage off",
            ),
            (is_narrow, keys::FORMAT.name(), "have an 8- or 16-bit fmt", "use ARGB or a block format"),
        ];
        match conflicts.into_iter().find(|conflict| conflict.0) {
            Some((_, key, what, help)) => {
                let error = Diagnostic::error(format!("a converted cube or volume cannot {what}"));
                Err(error.at(self.props.location_of(key)).with_help(help))
            }
            None => Ok(()),
        }
    }
}

/// The path of the project's texture settings for the platform.
fn platform_settings<'a>(context: &Context<'a>) -> [&'a str; 4] {
    ["assets", "build", NAME, context.platform()]
}

fn read_mip_count(props: &Block) -> Result<Option<usize>> {
    let count = keys::MIP_COUNT.get(props).and_then(|count| usize::try_from(count.min(MOST_MIPS)).ok());
    if count == Some(0) {
        return Ok(count);
    }
    let has_mips = keys::HAS_MIPS.if_known(props).ok_or_else(|| unknown_word(props, keys::HAS_MIPS))?;
    Ok(if has_mips { count } else { Some(0) })
}
