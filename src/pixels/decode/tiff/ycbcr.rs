//! YCbCr in a TIFF that is not JPEG-compressed.

use super::layout::Layout;
use crate::pixels::Rgba8;

pub const DEFAULT_LUMA: [f32; 3] = [0.299, 0.587, 0.114];
pub const DEFAULT_RANGES: [f32; 6] = [0.0, 255.0, 128.0, 255.0, 128.0, 255.0];

pub struct Conversion {
    /// The shares of red, green and blue in luma.
    pub luma: [f32; 3],
    /// The codes for zero and for full strength, of Y, Cb and Cr in turn.
    pub ranges: [f32; 6],
}

impl Conversion {
    pub fn apply(&self, texels: &mut [Rgba8]) {
        let [red_share, green_share, blue_share] = self.luma;
        for texel in texels {
            let [luma, blueness, redness] = [(0, 255.0), (1, 127.0), (2, 127.0)].map(|(sample, full)| {
                let (zero_code, full_code) = (self.ranges[2 * sample], self.ranges[2 * sample + 1]);
                (f32::from(texel[sample]) - zero_code) * full / (full_code - zero_code)
            });
            let red = luma + redness * (2.0 - 2.0 * red_share);
            let blue = luma + blueness * (2.0 - 2.0 * blue_share);
            let green = (luma - red_share * red - blue_share * blue) / green_share;
            texel[..3].copy_from_slice(&[red, green, blue].map(|value| (value + 0.5) as u8));
        }
    }
}

/// Subsampled data comes in units: the lumas of a small rectangle, then one Cb and one Cr.
pub fn subsampled_size(layout: &Layout<'_>, rows: usize) -> usize {
    let (across, down) = layout.subsampling;
    layout.chunk_width.div_ceil(across) * rows.div_ceil(down) * (across * down + 2)
}

pub fn upsample(layout: &Layout<'_>, units: &[u8], rows: &mut [u8]) {
    let (across, down) = layout.subsampling;
    let (width, lumas) = (layout.chunk_width, across * down);
    for (index, pixel) in rows.as_chunks_mut().0.iter_mut().enumerate() {
        let (x, y) = (index % width, index / width);
        let unit = &units[(y / down * width.div_ceil(across) + x / across) * (lumas + 2)..];
        *pixel = [unit[y % down * across + x % across], unit[lumas], unit[lumas + 1]];
    }
}
