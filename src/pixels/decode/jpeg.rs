//! JPEG, as a file and as the compression of a TIFF.

use std::io::{BufRead, Seek};

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::{ZByteReaderTrait, ZCursor};
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::{Decoded, damaged, size};
use crate::diagnostic::Result;
use crate::pixels::Image;

/// The most texels that one byte can stand for: a block of 64 takes at least a bit.
pub const EXPANSION: usize = 512;

/// A JPEG whose headers have been read and whose size is believable.
pub struct Jpeg<'a> {
    decoder: JpegDecoder<ZCursor<&'a [u8]>>,
    pub width: usize,
    pub height: usize,
}

impl<'a> Jpeg<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let (decoder, (width, height)) = read_headers(ZCursor::new(bytes))?;
        size::check_claim(width, height, 8, bytes.len(), EXPANSION)?;
        Ok(Self { decoder, width, height })
    }

    /// Interleaved samples, as RGB or else as they are stored, and the number of them in a pixel.
    pub fn samples(mut self, as_rgb: bool) -> Result<(Vec<u8>, usize)> {
        let space = self.decoder.input_colorspace().filter(|_| !as_rgb).unwrap_or(ColorSpace::RGB);
        // Stray bytes between headers are harmless, but a lenient decoder fills a damaged scan with grey.
        self.decoder.set_options(options().set_strict_mode(true).jpeg_set_out_colorspace(space));
        let mut samples = size::zeroed(self.width * self.height * space.num_components())?;
        self.decoder.decode_into(&mut samples).map_err(damaged)?;
        Ok((samples, space.num_components()))
    }
}

/// The library's SIMD paths are off, because they need not round as its portable ones do.
fn options() -> DecoderOptions {
    DecoderOptions::default().set_use_unsafe(false).set_max_width(usize::MAX).set_max_height(usize::MAX)
}

fn read_headers<R: ZByteReaderTrait>(input: R) -> Result<(JpegDecoder<R>, (usize, usize))> {
    let mut decoder = JpegDecoder::new_with_options(input, options().set_strict_mode(false));
    decoder.decode_headers().map_err(damaged)?;
    let dimensions = decoder.dimensions().unwrap_or_default();
    Ok((decoder, dimensions))
}

pub fn dimensions(file: impl BufRead + Seek) -> Option<(usize, usize)> {
    read_headers(file).ok().map(|(_, dimensions)| dimensions)
}

/// EXIF orientation is ignored, as in daBuild.
pub fn decode(bytes: &[u8]) -> Result<Decoded> {
    decode_whole(bytes).or_else(|error| decode_without_end(bytes).ok_or(error))
}

/// A file that lacks only its end marker. One that lacks more would show in its pixels what is put after it.
fn decode_without_end(bytes: &[u8]) -> Option<Decoded> {
    const END_MARKER: [u8; 2] = [0xFF, 0xD9];
    if bytes.ends_with(&END_MARKER) {
        return None;
    }
    let body = bytes.strip_suffix(&END_MARKER[..1]).unwrap_or(bytes);
    let with_filler = |filler: &[u8]| decode_whole(&[body, filler, &END_MARKER].concat()).ok();
    let decoded = with_filler(&[])?;
    let is_complete = [0x55, 0xA3]
        .iter()
        .all(|&byte| with_filler(&[byte; 2]).is_some_and(|other| other.image.texels == decoded.image.texels));
    is_complete.then_some(decoded)
}

fn decode_whole(bytes: &[u8]) -> Result<Decoded> {
    let jpeg = Jpeg::open(bytes)?;
    let mut image: Image = size::blank(jpeg.width, jpeg.height)?;
    let (samples, _) = jpeg.samples(true)?;
    for (texel, &[red, green, blue]) in image.texels.iter_mut().zip(samples.as_chunks().0) {
        *texel = [red, green, blue, u8::MAX];
    }
    Ok(Decoded::new(image, false))
}
