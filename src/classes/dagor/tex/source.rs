//! A texture's source, decoded and merged with its second image.

use std::ops::Range;

use super::encoding::Encoding;
use super::plan::{self, Plan};
use super::settings::{self, Conversion, MipSource, Settings, fault};
use super::{NAME, dds_pixels, ies, keys, pass_through, render};
use crate::classes::keys::{Declared, Optional, Text};
use crate::classes::{Context, Input};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Result, ensure};
use crate::formats::ddsx::{self, Format, Kind, Texture};
use crate::pixels::swizzle::Swizzle;
use crate::pixels::{Image, Linear, MAX_SIDE, adjust, decode, mips};

const BLOCK_SIDE: usize = 4;

pub enum Source {
    /// A DDS file that is passed through.
    Encoded(Texture),
    Decoded(Pixels),
}

/// The pixels of a texture that is converted.
pub struct Pixels {
    pub kind: Kind,
    pub has_alpha: bool,
    /// Whether the file's format holds linear data whatever `gamma` says.
    pub is_linear: bool,
    /// Whether the source brings all the levels that the texture may have.
    pub has_own_mips: bool,
    /// For each face or slice its top level, and any mips that the source brings.
    pub surfaces: Vec<Vec<Image>>,
    /// The top level of each face or slice at full range, if the source has that and the format can hold it.
    pub high_range: Option<Vec<Image<Linear>>>,
}

/// A decoded file. Faces or slices are stacked from the top down.
pub struct Picture {
    pub top: Image,
    pub has_alpha: bool,
    pub high_range: Option<Image<Linear>>,
    /// The rest is only known of DDS files.
    pub kind: Kind,
    pub is_linear: bool,
    pub mips: Option<Vec<Image>>,
}

impl Source {
    pub fn load(context: &Context<'_>, settings: &Settings) -> Result<Self> {
        let input = context.source()?;
        let path = input.path.clone();
        match &settings.conversion {
            Some(conversion) => load_pixels(context, settings, conversion, input).map(Self::Decoded),
            None => pass_through::read(&input, settings).map(Self::Encoded),
        }
        .map_err(|error| error.in_file(&path))
    }

    /// The kind that an empty record of this source is marked with.
    pub fn kind(&self) -> Kind {
        match self {
            Self::Encoded(texture) => texture.shape.kind,
            Self::Decoded(pixels) => pixels.kind,
        }
    }

    /// Of the top level of one face or slice.
    pub fn size(&self) -> (usize, usize) {
        match self {
            Self::Encoded(texture) => (texture.shape.width, texture.shape.height),
            Self::Decoded(pixels) => pixels.size(),
        }
    }

    /// The record that the settings ask for; `None` for a high part that the texture does not need.
    pub fn plan(&self, settings: &Settings) -> Result<Option<Plan>> {
        match self {
            Self::Encoded(Texture { shape, levels }) => {
                let has_cut_outs = |level: usize| shape.format == Format::Dxt1 && ddsx::has_cut_outs(&levels[level]);
                plan::passed_chain(*shape, levels.len(), settings)?.into_record(settings, has_cut_outs)
            }
            Self::Decoded(pixels) => {
                let is_cut_out = settings.conversion().choice.is_cut_out();
                plan::converted_chain(pixels, settings)?.into_record(settings, |_| is_cut_out)
            }
        }
    }

    /// Some of the record's levels, encoded.
    pub fn into_levels(
        self,
        context: &Context<'_>,
        settings: &Settings,
        plan: &Plan,
        wanted: Range<usize>,
    ) -> Result<Vec<Vec<u8>>> {
        match self {
            Self::Encoded(texture) => {
                Ok(texture.levels.into_iter().skip(plan.dropped + wanted.start).take(wanted.len()).collect())
            }
            Self::Decoded(pixels) => render::encoded_levels(context, pixels, settings, plan, wanted),
        }
    }
}

impl Pixels {
    /// Of the top level of one face or slice.
    pub fn size(&self) -> (usize, usize) {
        self.surfaces[0][0].size()
    }
}

fn decode_file(input: Input, wants_mips: bool) -> Result<Picture> {
    let picture = match input.extension().as_str() {
        "dds" => dds_pixels::decode(&input.bytes, wants_mips),
        "ies" => Err(Diagnostic::error("an IES file is not an image").with_help("set buildIES:b=yes")),
        extension => decode::decode(extension, &input.bytes).map(|decoded| Picture {
            has_alpha: decoded.has_alpha,
            high_range: decoded.high_range,
            ..Picture::flat(decoded.image)
        }),
    };
    picture.map_err(|error| error.in_file(&input.path))
}

fn load_pixels(context: &Context<'_>, settings: &Settings, conversion: &Conversion, input: Input) -> Result<Pixels> {
    let props = settings.props;
    let mut picture = if keys::BUILD_IES.get(props) {
        let (projection, lamp) = ies::read(props, &input)?;
        Picture::flat(projection.draw(&lamp))
    } else {
        decode_file(input, keys::USE_DDS_MIPS.get(props))?
    };
    if picture.kind == Kind::Flat {
        picture.kind = conversion.kind;
    } else {
        settings.check_layered(conversion.choice)?;
    }
    picture.high_range.take_if(|_| conversion.choice.encoding(false) != Encoding::Bc6h);
    if picture.high_range.is_some() {
        refuse_byte_operations(settings, conversion)?;
    }
    if keys::INVERT_SMOOTHNESS.get(props) {
        picture.levels().for_each(adjust::smoothness_to_inverse_roughness);
    }
    if keys::EXPAND_TO_BLOCKS.get(props) && conversion.choice.format().is_bc() {
        expand_to_blocks(&mut picture, conversion).map_err(|error| error.at(keys::EXPAND_TO_BLOCKS.at(props)))?;
    }
    merge(context, settings, &mut picture)?;
    if picture.has_alpha && keys::COLOUR_PADDING.get(props) {
        let threshold = keys::ALPHA_THRESHOLD.get(props);
        picture.levels().for_each(|level| adjust::pad_colour(level, threshold));
    }
    picture.into_surfaces(conversion.mip_source == MipSource::Stripe)
}

fn refuse_byte_operations(settings: &Settings, conversion: &Conversion) -> Result<()> {
    let switches = [
        keys::INVERT_SMOOTHNESS,
        keys::EXPAND_TO_BLOCKS,
        keys::PATCH_BASE_IMAGE,
        keys::PATCH_BASE_TEXTURE,
        keys::COLOUR_PADDING,
        keys::ALPHA_COVERAGE,
        keys::DISTANCE_ALPHA,
        keys::COPY_ALPHA_TO_RED,
    ];
    let props = settings.props;
    let used = (switches.into_iter().find(|key| key.get(props)).map(|key| key.name()))
        .or(keys::MERGE_PATTERN.get(props).map(|_| keys::MERGE_PATTERN.name))
        .or(props.blocks.first().map(|block| block.name.as_str()))
        .or((!matches!(conversion.mip_source, MipSource::Filtered(_))).then_some(keys::MIP_FILTER.name()));
    let Some(key) = used else { return Ok(()) };
    let message = format!("this {key} works on 8-bit images, but the source goes into BC6H at full range");
    Err(Diagnostic::error(message).at(props.location_of(key)))
}

/// Pads with transparent black until every level is made of whole blocks.
fn expand_to_blocks(picture: &mut Picture, conversion: &Conversion) -> Result<()> {
    let multiple = BLOCK_SIDE << conversion.mip_count.unwrap_or(0);
    let (width, height) = picture.top.size();
    let padded = (width.next_multiple_of(multiple), height.next_multiple_of(multiple));
    if padded != (width, height) {
        ensure!(
            picture.kind == Kind::Flat && conversion.mip_source != MipSource::Stripe,
            "bcFmtExpandImageTransp cannot pad a cube, a volume or a stripe of mips"
        );
        ensure!(
            padded.0.max(padded.1) <= MAX_SIDE,
            "padding to a multiple of {multiple} makes a side above {MAX_SIDE}"
        );
        picture.top = picture.top.window(0, padded);
        picture.has_alpha = true;
        picture.forget_mips();
    }
    Ok(())
}

fn merge(context: &Context<'_>, settings: &Settings, picture: &mut Picture) -> Result<()> {
    let props = settings.props;
    if let Some(letters) = keys::MERGE_PATTERN.get(props) {
        let pattern = Swizzle::parse_merge(letters).ok_or_else(|| {
            fault(props, keys::MERGE_PATTERN, format!("bad imageMergePattern \"{letters}\""))
                .with_help("give four of a, r, g, b (the source), A, R, G, B (baseImage), 0 and 1")
        })?;
        picture.combine(second_image(context, keys::MERGE_PATTERN)?, |image, second| pattern.merge(image, second))?;
    }
    if keys::PATCH_BASE_IMAGE.get(props) {
        picture.combine(second_image(context, keys::PATCH_BASE_IMAGE)?, adjust::lay_over)?;
    }
    if let Some(base) = settings::base_texture(props).filter(|_| keys::PATCH_BASE_TEXTURE.get(props)) {
        picture.combine(named_texture(context, keys::BASE_TEXTURE, base)?.source()?, adjust::lay_over)?;
    }
    Ok(())
}

/// The texture `name`, which the property `key` gave.
pub fn named_texture<'a>(context: &'a Context<'_>, key: Optional<Text>, name: &str) -> Result<Context<'a>> {
    let missing =
        || fault(context.settings(), key, format!("{} names the texture \"{name}\", which does not exist", key.name));
    context.asset(name, NAME).ok_or_else(|| missing().with_code(Code::BrokenReference))
}

/// The file that `baseImage` names, relative to the asset's folder, if it is used and is not another asset's.
pub fn second_image_file(context: &Context<'_>) -> Option<String> {
    let props = context.settings();
    let is_used = keys::MERGE_PATTERN.get(props).is_some() || keys::PATCH_BASE_IMAGE.get(props);
    let name = keys::BASE_IMAGE.get(props).filter(|name| is_used && !name.is_empty() && !name.starts_with('@'))?;
    let Some(beside_source) = name.strip_prefix('*') else { return Some(name.to_owned()) };
    let source = context.source_name();
    let folder = &source[..source.rfind(['/', '\\']).map_or(0, |slash| slash + 1)];
    Some(format!("{folder}{}", beside_source.trim_start_matches('/')))
}

fn second_image(context: &Context<'_>, user: impl Declared) -> Result<Input> {
    let props = context.settings();
    if let Some(asset) = keys::BASE_IMAGE.get(props).and_then(|name| name.strip_prefix('@')) {
        return named_texture(context, keys::BASE_IMAGE, asset)?.source();
    }
    let message = format!("{} needs baseImage:t", user.name());
    context.read_file(&second_image_file(context).ok_or_else(|| fault(props, user, message))?)
}

impl Picture {
    fn flat(top: Image) -> Self {
        Self { top, has_alpha: false, high_range: None, kind: Kind::Flat, is_linear: false, mips: None }
    }

    fn levels(&mut self) -> impl Iterator<Item = &mut Image> {
        [&mut self.top].into_iter().chain(self.mips.iter_mut().flatten())
    }

    /// The file's mips no longer show the top level, so new ones are made. A file without mips stays without.
    fn forget_mips(&mut self) {
        self.mips.take_if(|mips| !mips.is_empty());
    }

    fn combine(&mut self, input: Input, operation: impl Fn(&mut Image, &Image)) -> Result<()> {
        let path = input.path.clone();
        let second = decode_file(input, false)?;
        if second.top.size() != self.top.size() {
            let ((width, height), (own_width, own_height)) = (second.top.size(), self.top.size());
            let message =
                format!("this image is {width}x{height}, but it is merged with one of {own_width}x{own_height}");
            return Err(Diagnostic::error(message).in_file(&path));
        }
        operation(&mut self.top, &second.top);
        self.has_alpha = second.has_alpha;
        self.forget_mips();
        Ok(())
    }

    fn into_surfaces(mut self, is_stripe: bool) -> Result<Pixels> {
        let (count, what) = match self.kind {
            Kind::Flat => (1, "image"),
            Kind::Cube => (6, "cube faces"),
            Kind::Volume(depth) => (depth, "slices"),
        };
        let (width, height) = self.top.size();
        ensure!(height.is_multiple_of(count), "the image is {height} high, which is not {count} {what} of one height");
        ensure!(
            height / count <= MAX_SIDE,
            "the texture is {width}x{}, but no side may exceed {MAX_SIDE}",
            height / count
        );
        if self.kind != Kind::Flat || self.high_range.is_some() {
            self.forget_mips();
        }
        let has_own_mips = is_stripe || self.mips.is_some();
        let levels_of = |top: Image| match self.mips.take() {
            Some(mips) => [top].into_iter().chain(mips).collect(),
            None if is_stripe => mips::from_stripe(&top),
            None => vec![top],
        };
        Ok(Pixels {
            kind: self.kind,
            has_alpha: self.has_alpha,
            is_linear: self.is_linear,
            has_own_mips,
            surfaces: self.top.into_surfaces(count).into_iter().map(levels_of).collect(),
            high_range: self.high_range.map(|image| image.into_surfaces(count)),
        })
    }
}
