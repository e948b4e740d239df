//! BC6H through Intel's ISPC texture compressor.

use half::f16;
use intel_tex_2::RgbaSurface;
use intel_tex_2::bc6h::{self, EncodeSettings};

use super::distinct::Distinct;
use super::{BC_SIDE, BC6H_BLOCK_BYTES, Band, Effort, TEXELS};

type Halves = [[u16; 4]; TEXELS];
type Encoded = [u8; BC6H_BLOCK_BYTES];

/// A ninth of the time of the `slow` profile, for 0.2 dB on average.
const QUICK: EncodeSettings = EncodeSettings {
    slow_mode: false,
    fast_mode: true,
    fast_skip_threshold: 4,
    refine_iterations_1p: 2,
    refine_iterations_2p: 1,
};

pub fn encode_bc6h(band: Band<'_, [f32; 4]>, effort: Effort, output: &mut [u8]) {
    let to_half = |value: f32| if value > 0.0 { f16::from_f32(value).min(f16::MAX).to_bits() } else { 0 };
    let halves: Vec<_> = band.blocks().as_flattened().iter().map(|texel| texel.map(to_half)).collect();
    let distinct = Distinct::of(&halves, TEXELS, u64::MAX);
    let blocks = distinct.texels.as_chunks().0;
    let encoded = match effort {
        Effort::Draft => compress(blocks, &bc6h::very_fast_settings()),
        Effort::Fastest | Effort::Normal | Effort::Production => compress(blocks, &QUICK),
        Effort::Highest => compress(blocks, &bc6h::very_slow_settings()),
    };
    output.copy_from_slice(distinct.repeated(&encoded).as_flattened());
}

fn compress(blocks: &[Halves], settings: &EncodeSettings) -> Vec<Encoded> {
    // The compressor's lanes take blocks that lie side by side.
    let mut rows = Vec::with_capacity(blocks.len() * BC_SIDE);
    for y in 0..BC_SIDE {
        rows.extend(blocks.iter().map(|block| block.as_chunks::<BC_SIDE>().0[y]));
    }
    let data: &[u8] = bytemuck::cast_slice(&rows);
    let (width, stride) = ((blocks.len() * BC_SIDE) as u32, (data.len() / BC_SIDE) as u32);
    let surface = RgbaSurface { data, width, height: BC_SIDE as u32, stride };
    let mut encoded = vec![Encoded::default(); blocks.len()];
    bc6h::compress_blocks_into(settings, &surface, encoded.as_flattened_mut());
    encoded
}
