//! A texture's properties and the project's, checked and typed.

use std::fmt::Display;
use std::ops::RangeInclusive;

use super::effects::Effects;
use super::encoding::{self, Choice};
use super::sampler::Sampler;
use super::{difference, keys};
use crate::blk::{Block, Value};
use crate::classes::Context;
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::ddsx::{Format, Kind};
use crate::pixels::MAX_SIDE;
use crate::pixels::encode::Effort;
use crate::pixels::gamma::GAMMA_RANGE;
use crate::pixels::resample::Filter;
use crate::pixels::swizzle::Swizzle;
use crate::text;

const DEFAULT_GAMMA: f32 = 2.2;
/// A gamma this close to 1 is 1.
const GAMMA_TOLERANCE: f32 = 1e-5;
const KAISER_ALPHA_RANGE: RangeInclusive<f32> = -500.0..=500.0;
const KAISER_STRETCH_RANGE: RangeInclusive<f32> = -100.0..=100.0;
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

/// How a side becomes a power of two.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pow2 {
    Keep,
    Nearest,
    Previous,
    Next,
}

/// What counts only for a converted texture.
#[derive(Clone)]
pub struct Conversion {
    pub choice: Choice,
    pub swizzle: Swizzle,
    pub kind: Kind,
    pub effort: Effort,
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
pub fn fault(props: &Block, key: &str, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(message).at(props.location_of(key))
}

/// `value`, which was read from `key`, if it lies in the range.
pub fn ranged<T: PartialOrd + Display>(props: &Block, key: &str, value: T, range: RangeInclusive<T>) -> Result<T> {
    if range.contains(&value) {
        return Ok(value);
    }
    Err(fault(props, key, format!("{key} is {value}, but it must be from {} to {}", range.start(), range.end())))
}

fn unknown<'a>(props: &Block, key: &str, word: &str, known: impl IntoIterator<Item = &'a str>) -> Diagnostic {
    let known: Vec<&str> = known.into_iter().collect();
    let help = match text::nearest(word, known.iter().copied()) {
        Some(nearest) => format!("did you mean \"{nearest}\"?"),
        None => format!("use one of: {}", known.join(", ")),
    };
    fault(props, key, format!("unknown {key} \"{}\"", text::readable(word))).with_help(help)
}

pub fn is_on(props: &Block, key: &str) -> bool {
    props.bool(key) == Some(true)
}

pub fn base_texture(props: &Block) -> Option<&str> {
    props.str("baseTex").filter(|name| !name.is_empty())
}

fn positive(number: Option<i32>) -> Option<usize> {
    number.filter(|&number| number > 0).map(|number| number as usize)
}

/// The gamma that a texture asks for, with values next to 1 made exact.
fn stated_gamma(props: &Block) -> f32 {
    let gamma = props.real("gamma").unwrap_or(DEFAULT_GAMMA);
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
        let has_srgb_form =
            Choice::named(props.str("fmt").unwrap_or("ARGB")).is_some_and(|fmt| fmt.format().has_srgb_form());
        let platform_split = props.int("splitAtSize").filter(|_| !is_on(props, "splitAtOverride"));
        let real = |key: &str, default: f32, range| ranged(props, key, props.real(key).unwrap_or(default), range);
        super::sampler::unknown_words(props).for_each(|warning| context.warn(warning));
        let mut settings = Self {
            props,
            platform,
            sampler: Sampler::read(props)?,
            is_part: is_on(props, keys::IS_PART),
            is_high_part: is_on(props, "splitHigh"),
            split_size: positive(platform_split.or(props.int("splitAt"))),
            gamma: if has_srgb_form { stated_gamma(props) } else { 1.0 },
            kaiser_alpha: real("mipFilterAlpha", 4.0, KAISER_ALPHA_RANGE)?,
            kaiser_stretch: real("mipFilterStretch", 1.0, KAISER_STRETCH_RANGE)?,
            wants_load_time_mips: platform == Platform::Pc && is_on(props, "rtMipGen"),
            base_texture: if platform == Platform::Pc { difference::base_name(context)? } else { None },
            conversion: None,
        };
        if settings.wants_load_time_mips
            && context.project_value(&["assets", "export", "rtMipGenAllowed"]) == Some(&Value::Bool(false))
        {
            return Err(fault(props, "rtMipGen", "rtMipGen is on, but the project has rtMipGenAllowed:b=no"));
        }
        if is_on(props, "convert") {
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
        let asked_filter = self.mip_source_named(self.props.str("mipFilter").unwrap_or(""));
        let has_no_mips = self.props.str("mipmap").is_some_and(|word| word.eq_ignore_ascii_case("none"));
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
        self.platform == Platform::Pc && is_on(self.props, keys::IS_PAIRED)
    }

    pub fn asks_for_kaiser(&self) -> bool {
        self.props.str("mipFilter").is_some_and(|name| name.eq_ignore_ascii_case("filterKaiser"))
    }

    fn mip_source_named(&self, name: &str) -> Option<MipSource> {
        Some(MipSource::Filtered(match name.to_ascii_lowercase().as_str() {
            "" | "filterbox" => Filter::Box,
            "filtertriangle" => Filter::Triangle,
            "filterkaiser" => Filter::Kaiser { alpha: self.kaiser_alpha, stretch: self.kaiser_stretch },
            "filterpoint" => return Some(MipSource::Point),
            "filterstripe" => return Some(MipSource::Stripe),
            _ => return None,
        }))
    }

    fn read_conversion(&self, context: &Context<'_>) -> Result<Conversion> {
        const FILTERS: [&str; 5] = ["filterBox", "filterKaiser", "filterTriangle", "filterPoint", "filterStripe"];
        let props = self.props;
        if is_on(props, "buildIES") {
            let help = "draw the light's profile into an image, and use that as the source";
            return Err(Diagnostic::unsupported("IES photometry sources (buildIES)")
                .at(props.location_of("buildIES"))
                .with_help(help));
        }
        let (fmt, choice) = self.read_fmt(context)?;
        let kind = self.read_kind(choice)?;
        let letters = props.str("swizzleARGB").unwrap_or("ARGB");
        let swizzle = Swizzle::parse(letters).ok_or_else(|| {
            fault(props, "swizzleARGB", format!("bad swizzleARGB \"{}\"", text::readable(letters)))
                .with_help("give four of A, R, G, B, 0 and 1, in capitals: the sources of alpha, red, green and blue")
        })?;
        let forced = encoding::forced_channels(&fmt, is_on(props, "postCopyAtoR"));
        let swizzle = swizzle.then(forced.unwrap_or(Swizzle::IDENTITY));

        let filter_name = props.str("mipFilter").unwrap_or("");
        let mip_source =
            self.mip_source_named(filter_name).ok_or_else(|| unknown(props, "mipFilter", filter_name, FILTERS))?;
        let downscale = self.mip_source_named(props.str("downscaleFilter").unwrap_or(filter_name));
        // With load-time mips the filter is the game's, and levels that are stored all the same use the box. Cut-outs
        // and 32-bit colour keep their filter, since their mips are often stored in the game's place.
        let keeps_filter = choice.is_cut_out() || choice.format() == Format::Argb8;
        let uses_box = self.wants_load_time_mips && !keeps_filter || matches!(kind, Kind::Volume(_));
        let project_int = |key: &str, project_key: &str| {
            let in_project = |path: &[&str]| context.project_value(path).and_then(Value::as_int);
            let for_platform = || in_project(&["assets", "build", "tex", context.platform(), project_key]);
            props.int(key).or_else(for_platform).or_else(|| in_project(&["assets", "build", "tex", project_key]))
        };
        let max_size = positive(project_int("maxTexSz", "defMaxTexSz"));
        let is_biased = max_size.is_some() && self.split_size.is_some();
        let gamma = if choice.format().has_srgb_form() { stated_gamma(props) } else { 1.0 };
        Ok(Conversion {
            choice,
            swizzle,
            kind,
            effort: if context.draft() { Effort::Draft } else { read_effort(props) },
            filter_gamma: ranged(props, "gamma", gamma, GAMMA_RANGE)?,
            mip_source: if uses_box { MipSource::Filtered(Filter::Box) } else { mip_source },
            downscale_filter: if let Some(MipSource::Filtered(filter)) = downscale { filter } else { Filter::Box },
            mip_count: read_mip_count(props)?,
            mip_bias: if is_biased { project_int("mipBias", "mipBias").unwrap_or(0) as isize } else { 0 },
            max_size,
            pow2: props.str("pow2").map(|word| match word {
                "round" => Pow2::Nearest,
                "prev" => Pow2::Previous,
                "next" => Pow2::Next,
                _ => Pow2::Keep,
            }),
            astc_falls_back: choice.format().is_astc()
                && self.platform == Platform::Pc
                && pc_allows(context, "allowASTC_fallback_to_ARGB_non_pow_2"),
            effects: Effects::read(props, swizzle)?,
        })
    }

    fn read_fmt(&self, context: &Context<'_>) -> Result<(String, Choice)> {
        let asked = self.props.str("fmt").unwrap_or("ARGB");
        let substitute = context.project_value(&["assets", "build", "tex", context.platform(), "fmtSubst", asked]);
        let fmt = substitute.and_then(Value::as_str).unwrap_or(asked);
        let choice = Choice::named(fmt).ok_or_else(|| unknown(self.props, "fmt", fmt, encoding::names()))?;
        let refusal = |help| {
            fault(self.props, "fmt", format!("fmt \"{fmt}\" cannot be used for {}", context.platform())).with_help(help)
        };
        if self.platform == Platform::Ios && choice.format().is_bc() {
            return Err(refusal("use ASTC, through iOS{ fmt:t } on the asset or build{ tex{ iOS{ fmtSubst{} } } }"));
        }
        if self.platform == Platform::Pc && choice.format().is_astc() && !pc_allows(context, "allowASTC") {
            return Err(refusal("choose a BC format, or set build{ tex{ PC{ allowASTC:b=yes } } } in application.blk"));
        }
        Ok((fmt.to_owned(), choice))
    }

    fn read_kind(&self, choice: Choice) -> Result<Kind> {
        let props = self.props;
        let word = props.str("texType").unwrap_or("tex2D");
        let depth = || ranged(props, "texDepth", props.int("texDepth").unwrap_or(1), 1..=MAX_SIDE as i32);
        let kind = match word {
            "tex2D" => return Ok(Kind::Flat),
            "cube" => Kind::Cube,
            "tex3D" => Kind::Volume(depth()? as usize),
            _ => return Err(unknown(props, "texType", word, ["tex2D", "cube", "tex3D"])),
        };
        self.check_layered(choice).map(|()| kind)
    }

    /// Refuses what a converted cube or volume cannot have.
    pub fn check_layered(&self, choice: Choice) -> Result<()> {
        let is_narrow = choice.format().masks().is_some() && choice.format().bits_per_texel() < 32;
        let conflicts = [
            (self.split_size.is_some(), "splitAt", "be split", "give it splitAtOverride:b=yes and splitAt:i=0"),
            (self.wants_load_time_mips, "rtMipGen", "have rtMipGen", "turn rtMipGen off"),
            (self.base_texture.is_some(), "baseTex", "have a baseTex", "remove baseTex"),
            (is_on(self.props, "alphaCoverage"), "alphaCoverage", "have alphaCoverage", "turn alphaCoverage off"),
            (is_narrow, "fmt", "have an 8- or 16-bit fmt", "use ARGB or a block format"),
        ];
        match conflicts.into_iter().find(|conflict| conflict.0) {
            Some((_, key, what, help)) => {
                Err(fault(self.props, key, format!("a converted cube or volume cannot {what}")).with_help(help))
            }
            None => Ok(()),
        }
    }
}

fn pc_allows(context: &Context<'_>, key: &str) -> bool {
    context.project_value(&["assets", "build", "tex", "PC", key]) == Some(&Value::Bool(true))
}

fn read_effort(props: &Block) -> Effort {
    match props.str("quality") {
        Some("fastest") => Effort::Fastest,
        Some("normal") => Effort::Normal,
        Some("highest") => Effort::Highest,
        _ => Effort::Production,
    }
}

fn read_mip_count(props: &Block) -> Result<Option<usize>> {
    let count = props.int("mipCnt").and_then(|count| usize::try_from(count.min(MOST_MIPS)).ok());
    match props.str("mipmap").unwrap_or("gen") {
        word if count == Some(0) || word.eq_ignore_ascii_case("none") => Ok(Some(0)),
        word if word.eq_ignore_ascii_case("gen") => Ok(count),
        word => Err(unknown(props, "mipmap", word, ["gen", "none"])),
    }
}
