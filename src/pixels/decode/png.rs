//! PNG.

use std::io::Cursor;

use png::{BitDepth, ColorType, Decoder, Transformations};

use super::samples::{Encoding, read_channel};
use super::{Decoded, colour, damaged, size};
use crate::diagnostic::Result;
use crate::pixels::Image;

pub fn dimensions(start: &[u8]) -> Option<(usize, usize)> {
    Decoder::new(Cursor::new(start)).read_header_info().ok().map(|info| (info.width as usize, info.height as usize))
}

/// The image has alpha if it has an alpha channel or a `tRNS` chunk, even if all of it is opaque.
pub fn decode(bytes: &[u8]) -> Result<Decoded> {
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    decoder.set_transformations(Transformations::EXPAND | Transformations::ALPHA);
    let header = decoder.read_header_info().map_err(damaged)?;
    let (width, height) = (header.width as usize, header.height as usize);
    size::check_claim(width, height, header.bits_per_pixel(), bytes.len(), size::DEFLATE_EXPANSION)?;

    let mut reader = decoder.read_info().map_err(damaged)?;
    let info = reader.info();
    let has_alpha = info.trns.is_some() || matches!(info.color_type, ColorType::Rgba | ColorType::GrayscaleAlpha);
    let mut image: Image = size::blank(width, height)?;
    let (colour_type, depth) = reader.output_color_type();
    if (colour_type, depth) == (ColorType::Rgba, BitDepth::Eight) {
        reader.next_frame(image.texels.as_flattened_mut()).map_err(damaged)?;
        return Ok(Decoded::new(image, has_alpha));
    }

    let encoding = Encoding { bits: depth as usize, big_endian: true, is_index: false };
    let channels = colour_type.samples();
    let mut samples = size::zeroed(width * height * channels * encoding.bits / 8)?;
    reader.next_frame(&mut samples).map_err(damaged)?;
    for channel in 0..channels {
        read_channel(encoding, &samples, (channel, channels), &mut image.texels, channel);
    }
    if colour_type == ColorType::GrayscaleAlpha {
        colour::from_grey(&mut image.texels);
    }
    Ok(Decoded::new(image, has_alpha))
}
