//! BC7 and BC6H through Intel's ISPC texture compressor.

use half::f16;
use intel_tex_2::{RgbaSurface, bc6h, bc7};

use super::{BC_SIDE, Band, Effort};
use crate::pixels::Rgba8;

pub fn encode_bc7(band: Band<'_, Rgba8>, effort: Effort, output: &mut [u8]) {
    let settings = match effort {
        Effort::Draft => bc7::alpha_ultra_fast_settings(),
        Effort::Fastest => bc7::alpha_very_fast_settings(),
        Effort::Normal => bc7::alpha_fast_settings(),
        Effort::Production => bc7::alpha_basic_settings(),
        Effort::Highest => bc7::alpha_slow_settings(),
    };
    with_surface(band, |texel| texel, |surface| bc7::compress_blocks_into(&settings, surface, output));
}

pub fn encode_bc6h(band: Band<'_, [f32; 4]>, effort: Effort, output: &mut [u8]) {
    let settings = match effort {
        Effort::Draft => bc6h::very_fast_settings(),
        Effort::Fastest | Effort::Normal | Effort::Production => bc6h::slow_settings(),
        Effort::Highest => bc6h::very_slow_settings(),
    };
    let to_half = |value: f32| if value > 0.0 { f16::from_f32(value).min(f16::MAX).to_bits() } else { 0 };
    with_surface(band, |texel| texel.map(to_half), |surface| bc6h::compress_blocks_into(&settings, surface, output));
}

/// The compressor takes whole blocks only.
fn with_surface<T: Copy, U: bytemuck::Pod>(
    band: Band<'_, T>,
    convert: impl Fn(T) -> U,
    compress: impl FnOnce(&RgbaSurface<'_>),
) {
    let (width, height) = (band.width.next_multiple_of(BC_SIDE), band.height.next_multiple_of(BC_SIDE));
    let mut texels = Vec::with_capacity(width * height);
    for y in 0..height {
        texels.extend((0..width).map(|x| convert(band.padded(x, y))));
    }
    compress(&RgbaSurface {
        data: bytemuck::cast_slice(&texels),
        width: width as u32,
        height: height as u32,
        stride: (width * size_of::<U>()) as u32,
    });
}
