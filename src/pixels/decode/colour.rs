//! Colour models to RGBA, in place. Texels start out holding a pixel's samples in their stored order.

use super::samples::Channel;
use crate::pixels::{Image, Rgba8};

pub fn make_opaque<T: Channel>(texels: &mut [[T; 4]]) {
    texels.iter_mut().for_each(|texel| texel[3] = T::FULL);
}

/// From grey and then alpha.
pub fn from_grey<T: Channel>(texels: &mut [[T; 4]]) {
    texels.iter_mut().for_each(|texel| *texel = [texel[0], texel[0], texel[0], texel[1]]);
}

pub fn invert_first<T: Channel>(texels: &mut [[T; 4]]) {
    texels.iter_mut().for_each(|texel| texel[0] = texel[0].inverted());
}

/// From an index that was read as grey.
pub fn from_palette(texels: &mut [Rgba8], palette: &[[u8; 3]; 256]) {
    for texel in texels {
        let [red, green, blue] = palette[usize::from(texel[0])];
        *texel = [red, green, blue, texel[3]];
    }
}

/// From four inks, by the plain formula and without a profile. `no_ink` is the sample value of bare paper.
pub fn from_cmyk(texels: &mut [Rgba8], no_ink: u8) {
    for texel in texels {
        let [cyan, magenta, yellow, black] = texel.map(|ink| 255 - u16::from(ink.abs_diff(no_ink)));
        let [red, green, blue] = [cyan, magenta, yellow].map(|light| (light * black / 255) as u8);
        *texel = [red, green, blue, u8::MAX];
    }
}

/// Takes alpha from the first channel of another image, for a file with more channels than a texel has.
pub fn copy_alpha<T: Copy>(texels: &mut [[T; 4]], alpha: &Image<[T; 4]>) {
    texels.iter_mut().zip(&alpha.texels).for_each(|(texel, source)| texel[3] = source[0]);
}

/// Turns an image whose rows were stored right to left, or bottom to top, the right way round.
pub fn flip<T>(image: &mut Image<T>, horizontally: bool, vertically: bool) {
    if horizontally {
        image.texels.chunks_exact_mut(image.width).for_each(<[T]>::reverse);
    }
    if vertically {
        let mut rows = image.texels.chunks_exact_mut(image.width);
        while let (Some(upper), Some(lower)) = (rows.next(), rows.next_back()) {
            upper.swap_with_slice(lower);
        }
    }
}
