//! TIFF. The `tiff` crate reads the directory; the pixels are read here, because that crate drops a fourth sample
//! which is not tagged as alpha, has no palettes, and decodes on one thread.

mod compression;
mod counts;
mod fax;
mod layout;
mod lzw;
mod predictor;
mod ycbcr;

use std::io::{Read, Seek};

use rayon::prelude::*;

use self::compression::Unpacker;
use self::layout::{Layout, Model};
use super::samples::{Channel, read_channel};
use super::{Decoded, colour, size};
use crate::diagnostic::Result;
use crate::pixels::Image;

/// The fewest texels worth a task of their own.
const TEXELS_PER_TASK: usize = 1 << 16;

pub fn dimensions(mut file: impl Read + Seek) -> Option<(usize, usize)> {
    counts::check(&mut file).ok()?;
    let (width, height) = tiff::decoder::Decoder::new(file).ok()?.dimensions().ok()?;
    Some((width as usize, height as usize))
}

/// A fourth sample is straight alpha whatever its tag says. The image has alpha if it has four samples or more and
/// some alpha is below 255; as in daBuild, grey with alpha does not count.
pub fn decode(bytes: &[u8]) -> Result<Decoded> {
    counts::check(&mut std::io::Cursor::new(bytes))?;
    let layout = Layout::read(bytes)?;
    if layout.is_float {
        return Decoded::from_floats(grey_or_rgb(&layout)?);
    }
    let mut image = if let Model::Cmyk = layout.model { read_samples(&layout, 0)? } else { grey_or_rgb(&layout)? };
    match &layout.model {
        Model::Palette(palette) => colour::from_palette(&mut image.texels, palette),
        Model::YCbCr(conversion) => conversion.apply(&mut image.texels),
        Model::Cmyk => {
            colour::from_cmyk(&mut image.texels, 0);
            if layout.stores_alpha {
                colour::copy_alpha(&mut image.texels, &read_samples(&layout, layout.model.samples())?);
            }
        }
        Model::BlackIsZero | Model::WhiteIsZero | Model::Rgb => {}
    }
    Ok(Decoded::with_alpha_if_used(image, layout.stores_alpha && layout.samples >= 4))
}

fn grey_or_rgb<T: Channel>(layout: &Layout<'_>) -> Result<Image<[T; 4]>> {
    let mut image = read_samples(layout, 0)?;
    if let Model::WhiteIsZero = layout.model {
        colour::invert_first(&mut image.texels);
    }
    if layout.model.samples() == 1 {
        colour::from_grey(&mut image.texels);
    }
    if !layout.stores_alpha {
        image.texels.par_chunks_mut(TEXELS_PER_TASK).for_each(colour::make_opaque);
    }
    Ok(image)
}

/// Up to four samples of each pixel, from `first` on, the right way up.
fn read_samples<T: Channel>(layout: &Layout<'_>, first: usize) -> Result<Image<[T; 4]>> {
    let mut image = size::blank(layout.width, layout.height)?;
    let band_texels = layout.width * layout.chunk_height.min(layout.height);
    let bands_per_task = TEXELS_PER_TASK.div_ceil(band_texels);
    let read_task = |(task, texels): (usize, &mut [[T; 4]])| {
        let mut reader = BandReader { layout, first, unpacker: Unpacker::default(), buffer: Vec::new() };
        (task * bands_per_task..)
            .zip(texels.chunks_mut(band_texels))
            .try_for_each(|(band, texels)| reader.read(band, texels))
    };
    // The first error in file order is the same for any thread count.
    let tasks = image.texels.par_chunks_mut(bands_per_task * band_texels).enumerate();
    tasks.map(read_task).find_first(Result::is_err).unwrap_or(Ok(()))?;

    // As in libtiff, and so in daBuild, orientations 5 to 8 are flipped like 1 to 4 and not transposed.
    let orientation = layout.orientation;
    colour::flip(&mut image, matches!(orientation, 2 | 3 | 6 | 7), matches!(orientation, 3 | 4 | 7 | 8));
    Ok(image)
}

/// Reads bands: strips, or rows of tiles.
struct BandReader<'a> {
    layout: &'a Layout<'a>,
    first: usize,
    unpacker: Unpacker,
    buffer: Vec<u8>,
}

impl BandReader<'_> {
    fn read<T: Channel>(&mut self, band: usize, texels: &mut [[T; 4]]) -> Result<()> {
        let layout = self.layout;
        let interleaved = layout.interleaved_samples();
        let are_bytes = layout.encoding.bits == 8 && self.first == 0;
        if are_bytes && interleaved == 4 && layout.chunk_width == layout.width {
            return self.unpacker.unpack(layout, layout.chunk(0, band, 0), bytemuck::cast_slice_mut(texels));
        }
        let wanted = self.first..layout.used_samples().min(self.first + 4);
        let size = texels.len() / layout.width * layout.row_bytes();
        if self.buffer.len() != size {
            self.buffer = size::zeroed(size)?;
        }
        for (column, left) in (0..layout.width).step_by(layout.chunk_width).enumerate() {
            let span = left..layout.width.min(left + layout.chunk_width);
            for plane in if layout.is_planar { wanted.clone() } else { 0..1 } {
                self.unpacker.unpack(layout, layout.chunk(plane, band, column), &mut self.buffer)?;
                for (row, texels) in
                    self.buffer.chunks_exact(layout.row_bytes()).zip(texels.chunks_exact_mut(layout.width))
                {
                    let texels = &mut texels[span.clone()];
                    if layout.is_planar {
                        read_channel(layout.encoding, row, (0, 1), texels, plane - self.first);
                    } else if are_bytes && interleaved == 3 {
                        spread_three_bytes(row, bytemuck::cast_slice_mut(texels));
                    } else {
                        for sample in wanted.clone() {
                            read_channel(layout.encoding, row, (sample, interleaved), texels, sample - self.first);
                        }
                    }
                }
            }
        }
        Ok(())
    }
}

fn spread_three_bytes(row: &[u8], texels: &mut [[u8; 4]]) {
    for (texel, &[first, second, third]) in texels.iter_mut().zip(row.as_chunks().0) {
        *texel = [first, second, third, 0];
    }
}
