//! Radiance HDR and OpenEXR.

use std::cell::Cell;
use std::io::{Cursor, Read};

use exr::meta::MetaData;
use exr::meta::header::Header;
use exr::prelude::{ReadChannels, ReadLayers, ReadSpecificChannel, Vec2};
use image::ImageDecoder;
use image::codecs::hdr::HdrDecoder;

use super::{Decoded, damaged, size};
use crate::diagnostic::{Result, bail};
use crate::pixels::Image;

/// The most texels that one byte is believed to stand for, in either format.
const EXPANSION: usize = 2048;

pub fn hdr_dimensions(file: impl Read) -> Option<(usize, usize)> {
    let (width, height) = HdrDecoder::new_nonstrict(file).ok()?.dimensions();
    Some((width as usize, height as usize))
}

pub fn decode_hdr(bytes: &[u8]) -> Result<Decoded> {
    let decoder = HdrDecoder::new_nonstrict(bytes).map_err(damaged)?;
    let (width, height) = (decoder.dimensions().0 as usize, decoder.dimensions().1 as usize);
    size::check_claim(width, height, 8, bytes.len(), EXPANSION)?;
    let mut colours: Vec<[f32; 3]> = size::zeroed(width * height)?;
    decoder.read_image(bytemuck::cast_slice_mut(&mut colours)).map_err(damaged)?;
    let mut image = size::blank(width, height)?;
    for (texel, [red, green, blue]) in image.texels.iter_mut().zip(colours) {
        *texel = [red, green, blue, 1.0];
    }
    Decoded::from_floats(image)
}

pub fn exr_dimensions(file: impl Read) -> Option<(usize, usize)> {
    let meta = MetaData::read_from_buffered(file, false).ok()?;
    Some(meta.headers.first()?.shared_attributes.display_window.size.into())
}

/// The display window of the first part. Texels outside its data window are 0.
pub fn decode_exr(bytes: &[u8]) -> Result<Decoded> {
    let meta = MetaData::read_from_buffered(bytes, false).map_err(exr_error)?;
    let Some(header) = meta.headers.first() else { bail!("it holds no image") };
    let window = header.shared_attributes.display_window;
    let (width, height) = window.size.into();
    size::check_claim(width, height, 8, bytes.len(), EXPANSION)?;
    for part in &meta.headers {
        size::check_claim(part.layer_size.0, part.layer_size.1, 8, bytes.len(), EXPANSION)?;
    }
    let (layer, is_grey) = colour_layer(header)?;
    let name = |channel: &str| exr::prelude::Text::new_or_none(format!("{layer}{channel}")).unwrap_or_default();
    let origin = header.own_attributes.layer_position;
    let left = i64::from(origin.0) - i64::from(window.position.0);
    let top = i64::from(origin.1) - i64::from(window.position.1);

    let blank: Cell<Vec<[f32; 4]>> = Cell::new(size::zeroed(width * height)?);
    let store = move |texels: &mut Vec<[f32; 4]>, at: Vec2<usize>, (red, green, blue, alpha): (f32, f32, f32, f32)| {
        let (x, y) = (left + at.0 as i64, top + at.1 as i64);
        if (0..width as i64).contains(&x) && (0..height as i64).contains(&y) {
            texels[y as usize * width + x as usize] =
                if is_grey { [red, red, red, alpha] } else { [red, green, blue, alpha] };
        }
    };
    let channels = exr::prelude::read().no_deep_data().largest_resolution_level().specific_channels();
    let first = channels.required(name(if is_grey { "Y" } else { "R" }));
    let all = first.optional(name("G"), 0.0_f32).optional(name("B"), 0.0_f32).optional(name("A"), 1.0_f32);
    let reader = all.collect_pixels(|_, _| blank.take(), store).first_valid_layer().all_attributes().non_parallel();
    let texels = reader.from_buffered(Cursor::new(bytes)).map_err(exr_error)?.layer_data.channel_data.pixels;
    Decoded::from_floats(Image { width, height, texels })
}

/// What comes before the names of the colour channels, and whether there is only luminance. Renderers that save
/// several layers name their channels like `Combined.R`; plain names go first.
fn colour_layer(header: &Header) -> Result<(String, bool)> {
    let names: Vec<String> = header.channels.list.iter().map(|channel| channel.name.to_string()).collect();
    if names.iter().any(|name| name == "RY") {
        bail!("luminance with chroma is not supported; save it as RGB");
    }
    let layer_with = |channel: char| {
        let layers = names.iter().filter_map(|name| name.strip_suffix(channel));
        layers.filter(|layer| layer.is_empty() || layer.ends_with('.')).min_by_key(|layer| !layer.is_empty())
    };
    match (layer_with('R'), layer_with('Y')) {
        (Some(layer), _) => Ok((layer.to_owned(), false)),
        (None, Some(layer)) => Ok((layer.to_owned(), true)),
        (None, None) => bail!("it has no R or Y channel, only {}", names.join(", ")),
    }
}

fn exr_error(error: exr::error::Error) -> crate::diagnostic::Diagnostic {
    match error {
        exr::error::Error::NotSupported(_) => crate::diagnostic::Diagnostic::error(error.to_string()),
        _ => damaged(error),
    }
}
