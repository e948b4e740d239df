//! Truevision TGA.

use super::{Decoded, colour, size};
use crate::bytes::Reader;
use crate::diagnostic::{Diagnostic, Result, bail, ensure};
use crate::pixels::{Image, Rgba8};

const PALETTED: u8 = 1;
const TRUE_COLOUR: u8 = 2;
const GREY: u8 = 3;
const RUN_LENGTH_FLAG: u8 = 8;
const RIGHT_TO_LEFT: u8 = 0x10;
const TOP_TO_BOTTOM: u8 = 0x20;
const LONGEST_RUN: usize = 128;

struct Header {
    id_length: u8,
    has_palette: u8,
    kind: u8,
    first_palette_index: u16,
    palette_length: u16,
    palette_bits: u8,
    width: usize,
    height: usize,
    bits: u8,
    descriptor: u8,
}

impl Header {
    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let (id_length, has_palette, kind) = (reader.u8()?, reader.u8()?, reader.u8()?);
        let (first_palette_index, palette_length, palette_bits) = (reader.u16()?, reader.u16()?, reader.u8()?);
        let _screen_position = reader.u32()?;
        let (width, height) = (reader.u16()?.into(), reader.u16()?.into());
        let (bits, descriptor) = (reader.u8()?, reader.u8()?);
        Ok(Self {
            id_length,
            has_palette,
            kind,
            first_palette_index,
            palette_length,
            palette_bits,
            width,
            height,
            bits,
            descriptor,
        })
    }
}

pub fn dimensions(start: &[u8]) -> Option<(usize, usize)> {
    Header::read(&mut Reader::new(start)).ok().map(|header| (header.width, header.height))
}

/// The count of alpha bits in the header is ignored, because many programs leave it at 0.
pub fn decode(bytes: &[u8]) -> Result<Decoded> {
    let mut reader = Reader::new(bytes);
    let header = Header::read(&mut reader)?;
    let kind = header.kind & !RUN_LENGTH_FLAG;
    ensure!((PALETTED..=GREY).contains(&kind), "its image type is {}, so it is damaged or no TGA", header.kind);
    reader.take(header.id_length.into())?;
    let entries = if header.has_palette == 0 { 0 } else { header.palette_length.into() };
    let palette = reader.items(entries, header.palette_bits.div_ceil(8).into())?;
    let (mut image, stores_alpha) = match (kind, header.bits) {
        (TRUE_COLOUR, 32) => (read_pixels(&header, reader, from_32_bits)?, true),
        (TRUE_COLOUR, 24) => (read_pixels(&header, reader, from_24_bits)?, false),
        (TRUE_COLOUR, 15 | 16) => (read_pixels(&header, reader, from_16_bits)?, false),
        // Projects rely on daBuild's copying the grey to alpha, which does not count as having alpha.
        (GREY, 8) => (read_pixels(&header, reader, |[grey]| [grey; 4])?, false),
        (GREY, 16) => (read_pixels(&header, reader, |[grey, alpha]| [grey, grey, grey, alpha])?, true),
        (PALETTED, 8) => (look_up(&header, palette, read_pixels(&header, reader, |[index]| [index, 0, 0, 0])?)?, true),
        (PALETTED, 16) => {
            (look_up(&header, palette, read_pixels(&header, reader, |[low, high]| [low, high, 0, 0])?)?, true)
        }
        (_, bits) => bail!("{bits} bits per pixel are not supported for image type {}", header.kind),
    };
    colour::flip(&mut image, header.descriptor & RIGHT_TO_LEFT != 0, header.descriptor & TOP_TO_BOTTOM == 0);
    Ok(Decoded::with_alpha_if_used(image, stores_alpha))
}

fn from_32_bits([blue, green, red, alpha]: [u8; 4]) -> Rgba8 {
    [red, green, blue, alpha]
}

fn from_24_bits([blue, green, red]: [u8; 3]) -> Rgba8 {
    [red, green, blue, u8::MAX]
}

/// Programs disagree on what the top bit means, so it is ignored, as in daBuild.
fn from_16_bits(bytes: [u8; 2]) -> Rgba8 {
    let channel = |shift: u32| ((u16::from_le_bytes(bytes) >> shift & 31) * 255 / 31) as u8;
    [channel(10), channel(5), channel(0), u8::MAX]
}

/// Pixels in their stored order. A run may go on from one row into the next.
fn read_pixels<const SIZE: usize>(
    header: &Header,
    mut reader: Reader<'_>,
    convert: impl Fn([u8; SIZE]) -> Rgba8,
) -> Result<Image> {
    let has_runs = header.kind & RUN_LENGTH_FLAG != 0;
    let expansion = if has_runs { LONGEST_RUN } else { 1 };
    size::check_claim(header.width, header.height, 8 * SIZE, reader.rest().len(), expansion)?;
    let mut image = size::blank(header.width, header.height)?;
    let mut rest = &mut image.texels[..];
    while !rest.is_empty() {
        let packet = if has_runs { Some(usize::from(reader.u8()?)) } else { None };
        let count = packet.map_or(rest.len(), |packet| rest.len().min(packet % LONGEST_RUN + 1));
        let texels;
        (texels, rest) = rest.split_at_mut(count);
        if packet.is_some_and(|packet| packet >= LONGEST_RUN) {
            texels.fill(convert(reader.array()?));
        } else {
            let pixels = reader.items(count, SIZE)?.as_chunks().0;
            texels.iter_mut().zip(pixels).for_each(|(texel, &pixel)| *texel = convert(pixel));
        }
    }
    Ok(image)
}

/// Replaces the 16-bit index at the start of each texel with its colour.
fn look_up(header: &Header, palette: &[u8], mut image: Image) -> Result<Image> {
    let colours: Vec<Rgba8> = match header.palette_bits {
        32 => palette.as_chunks().0.iter().copied().map(from_32_bits).collect(),
        24 => palette.as_chunks().0.iter().copied().map(from_24_bits).collect(),
        15 | 16 => palette.as_chunks().0.iter().copied().map(from_16_bits).collect(),
        bits => bail!("a palette of {bits}-bit colours is not supported"),
    };
    for texel in &mut image.texels {
        let index = u16::from_le_bytes([texel[0], texel[1]]);
        let colour = index.checked_sub(header.first_palette_index).and_then(|entry| colours.get(usize::from(entry)));
        *texel =
            *colour.ok_or_else(|| Diagnostic::error(format!("it uses colour {index}, which its palette lacks")))?;
    }
    Ok(image)
}
