//! BC6H through Intel's ISPC texture compressor.

use half::f16;
use intel_tex_2::{RgbaSurface, bc6h};

use super::{BC_SIDE, Band, Effort};

pub fn encode_bc6h(band: Band<'_, [f32; 4]>, effort: Effort, output: &mut [u8]) {
    let settings = match effort {
        Effort::Draft => bc6h::very_fast_settings(),
        Effort::Fastest | Effort::Normal | Effort::Production => bc6h::slow_settings(),
        Effort::Highest => bc6h::very_slow_settings(),
    };
    let to_half = |value: f32| if value > 0.0 { f16::from_f32(value).min(f16::MAX).to_bits() } else { 0 };
    // The compressor takes whole blocks only.
    let (width, height) = (band.width.next_multiple_of(BC_SIDE), band.height.next_multiple_of(BC_SIDE));
    let mut texels = Vec::with_capacity(width * height);
    for y in 0..height {
        texels.extend((0..width).map(|x| band.padded(x, y).map(to_half)));
    }
    let (data, stride) = (bytemuck::cast_slice(&texels), (width * size_of::<[u16; 4]>()) as u32);
    let surface = RgbaSurface { data, width: width as u32, height: height as u32, stride };
    bc6h::compress_blocks_into(&settings, &surface, output);
}
