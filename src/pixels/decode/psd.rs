//! The flattened image of a Photoshop document. All numbers are big-endian.

use super::samples::{Channel, Encoding, read_channel, unpack_bits};
use super::{Decoded, colour, damaged, size};
use crate::bytes::Reader;
use crate::diagnostic::{Diagnostic, Result, bail, ensure};
use crate::pixels::Image;

const BITMAP: usize = 0;
const GREY: usize = 1;
const INDEXED: usize = 2;
const RGB: usize = 3;
const CMYK: usize = 4;
const MULTICHANNEL: usize = 7;
const DUOTONE: usize = 8;
const LAB: usize = 9;
/// The image resource that says whether the flattened image is real.
const VERSION_INFO: usize = 1057;
const PACK_BITS_EXPANSION: usize = 64;

struct Header {
    /// The large document format, which has wider lengths.
    is_large: bool,
    channels: usize,
    width: usize,
    height: usize,
    bits: usize,
    mode: usize,
}

fn number(reader: &mut Reader<'_>, bytes: usize) -> Result<usize> {
    Ok(reader.take(bytes)?.iter().fold(0, |value, &byte| value << 8 | usize::from(byte)))
}

fn section<'a>(reader: &mut Reader<'a>, length_bytes: usize) -> Result<&'a [u8]> {
    let length = number(reader, length_bytes)?;
    reader.take(length)
}

impl Header {
    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let _mark = reader.take(4)?;
        let version = number(reader, 2)?;
        ensure!(matches!(version, 1 | 2), "its format version is {version}, and only 1 and 2 are known");
        let _reserved = reader.take(6)?;
        let (channels, height, width) = (number(reader, 2)?, number(reader, 4)?, number(reader, 4)?);
        Ok(Self { is_large: version == 2, channels, width, height, bits: number(reader, 2)?, mode: number(reader, 2)? })
    }

    fn colour_channels(&self) -> Result<usize> {
        let count = match (self.mode, self.bits) {
            (BITMAP, 1) | (INDEXED, 8) | (GREY, 8 | 16 | 32) | (DUOTONE, 8) => 1,
            (RGB, 8 | 16 | 32) => 3,
            (CMYK, 8 | 16) => 4,
            (LAB, _) => bail!("Lab colour is not supported; save it as RGB"),
            (MULTICHANNEL, _) => bail!("multichannel mode is not supported; save it as RGB"),
            (mode, bits) => bail!("colour mode {mode} at {bits} bits is not supported; save it as RGB"),
        };
        ensure!(self.channels >= count, "it has {} channels, but its colour mode needs {count}", self.channels);
        Ok(count)
    }
}

pub fn dimensions(start: &[u8]) -> Option<(usize, usize)> {
    Header::read(&mut Reader::new(start)).ok().map(|header| (header.width, header.height))
}

/// As in daBuild, the last channel is alpha, which is a painted one if there is also transparency.
/// The image has alpha even if all of it is opaque; as in daBuild, grey
/// with alpha does not count.
pub fn decode(bytes: &[u8]) -> Result<Decoded> {
    let mut reader = Reader::new(bytes);
    let header = Header::read(&mut reader)?;
    let colours = header.colour_channels()?;
    let has_alpha = header.channels > colours.max(3);
    let palette = section(&mut reader, 4)?;
    let resources = section(&mut reader, 4)?;
    let layers = section(&mut reader, if header.is_large { 8 } else { 4 })?;
    if !layers.is_empty() && lacks_flattened_image(resources).unwrap_or(false) {
        return Err(Diagnostic::error("it was saved without a flattened image")
            .with_help("save it with Maximize Compatibility turned on"));
    }
    let planes = Planes::locate(&header, reader)?;
    if header.bits == 32 {
        return Ok(Decoded { has_alpha, ..Decoded::from_floats(planes.grey_or_rgb(colours)?)? });
    }
    let mut image;
    match header.mode {
        CMYK => {
            image = planes.read(0)?;
            colour::from_cmyk(&mut image.texels, u8::MAX);
            if has_alpha {
                colour::copy_alpha(&mut image.texels, &planes.read(header.channels - 1)?);
            }
        }
        INDEXED => {
            ensure!(palette.len() >= 3 * 256, "its palette has {} bytes, not 768", palette.len());
            image = planes.grey_or_rgb(colours)?;
            let entry = |index: usize| [0, 1, 2].map(|channel| palette[256 * channel + index]);
            colour::from_palette(&mut image.texels, &std::array::from_fn(entry));
        }
        _ => image = planes.grey_or_rgb(colours)?,
    }
    Ok(Decoded::new(image, has_alpha))
}

fn lacks_flattened_image(resources: &[u8]) -> Result<bool> {
    let mut reader = Reader::new(resources);
    while !reader.rest().is_empty() {
        let _mark = reader.take(4)?;
        let id = number(&mut reader, 2)?;
        let _name = section(&mut reader, 1)?;
        reader.take(reader.position() % 2)?;
        let data = section(&mut reader, 4)?;
        if id == VERSION_INFO {
            return Ok(data.get(4) == Some(&0));
        }
        reader.take(reader.position() % 2)?;
    }
    Ok(false)
}

/// The rows of the flattened image, one channel after another.
struct Planes<'a> {
    header: &'a Header,
    is_packed: bool,
    rows: Vec<&'a [u8]>,
}

impl<'a> Planes<'a> {
    fn locate(header: &'a Header, mut reader: Reader<'a>) -> Result<Self> {
        let is_packed = match number(&mut reader, 2)? {
            0 => false,
            1 => true,
            other => bail!("compression {other} of the flattened image is not supported, only none and RLE"),
        };
        let expansion = if is_packed { PACK_BITS_EXPANSION } else { 1 };
        size::check_claim(header.width, header.height, header.bits * header.channels, reader.rest().len(), expansion)?;
        let count = header.channels * header.height;
        let rows = if is_packed {
            let length_bytes = if header.is_large { 4 } else { 2 };
            let mut lengths = Reader::new(reader.items(count, length_bytes)?);
            (0..count).map(|_| reader.take(number(&mut lengths, length_bytes)?)).collect::<Result<_>>()?
        } else {
            let row_bytes = (header.width * header.bits).div_ceil(8);
            reader.items(count, row_bytes)?.chunks(row_bytes).collect()
        };
        Ok(Self { header, is_packed, rows })
    }

    /// Up to four channels, from `first` on.
    fn read<T: Channel>(&self, first: usize) -> Result<Image<[T; 4]>> {
        let &Header { width, height, bits, .. } = self.header;
        let encoding = Encoding { bits, big_endian: true, is_index: false };
        let mut image = size::blank(width, height)?;
        let mut unpacked = vec![0; (width * bits).div_ceil(8)];
        for (y, texels) in image.texels.chunks_exact_mut(width).enumerate() {
            for (channel, plane) in self.rows.chunks(height).skip(first).take(4).enumerate() {
                if self.is_packed {
                    unpack_bits(plane[y], &mut unpacked).ok_or_else(|| damaged(format!("row {y} ends early")))?;
                }
                read_channel(encoding, if self.is_packed { &unpacked } else { plane[y] }, (0, 1), texels, channel);
            }
        }
        Ok(image)
    }

    fn grey_or_rgb<T: Channel>(&self, colours: usize) -> Result<Image<[T; 4]>> {
        let mut image = self.read(0)?;
        if self.header.mode == BITMAP {
            colour::invert_first(&mut image.texels);
        }
        if colours == 1 {
            colour::from_grey(&mut image.texels);
        }
        if self.header.channels == colours {
            colour::make_opaque(&mut image.texels);
        } else if self.header.channels > colours + 1 {
            colour::copy_alpha(&mut image.texels, &self.read(self.header.channels - 1)?);
        }
        Ok(image)
    }
}
