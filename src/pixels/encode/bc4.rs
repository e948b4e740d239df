//! The BC4 block, which is also BC3's alpha and each half of BC5: two endpoints and a three-bit choice per texel.

use std::hint::select_unpredictable;

use super::line::{Batch, Blend, Format, Line, Parity, Picking, Search, Steps};
use super::{Effort, TEXELS, mask_of};

/// A block that spends all eight choices on its line.
pub const FULL: Format = Format { bits: [8, 0, 0, 0], parity: Parity::None, steps: 7, blend: Blend::Even };
/// A block that keeps two choices for 0 and 255.
const SHORT: Format = Format { steps: 5, ..FULL };
/// Those two choices.
const ZERO: u8 = 6;
const ONE: u8 = 7;

/// The most useful come first.
const STARTS: [(f32, f32); 13] = [
    (-0.25, -0.25),
    (-0.25, 0.7),
    (0.25, -0.25),
    (-0.25, 0.25),
    (1.0, 0.0),
    (0.0, 2.0),
    (2.0, 0.0),
    (-0.6, -0.25),
    (0.0, 0.0),
    (0.0, -0.8),
    (-0.8, 0.0),
    (1.0, 1.0),
    (0.0, 1.0),
];

fn search(effort: Effort) -> Search {
    let (starts, rounds_per_start, rounds_on_best, nudges) = match effort {
        Effort::Draft => (1, 1, 0, 0),
        Effort::Fastest => (3, 1, 1, 0),
        Effort::Normal | Effort::Production => (4, 1, 1, 0),
        Effort::Highest => (STARTS.len(), 3, 1, 3),
    };
    Search { starts: &STARTS[..starts], rounds_per_start, rounds_on_best, nudges, picking: Picking::Nearest }
}

pub fn encode(batch: Batch<'_>, channel: usize, effort: Effort) -> Vec<[u8; 8]> {
    let mut sets = batch.whole_blocks();
    let fulls = batch.fit(&sets, [channel], FULL, search(effort));
    let mut output: Vec<_> = fulls.iter().map(|line| pack(line, FULL, u16::MAX, Steps::default())).collect();

    sets.retain_mut(|set| {
        let Line { ends: [[from, ..], [to, ..]], error, .. } = fulls[set.block as usize];
        // Values that 0 or 255 serve about as well as a step would need not stretch the endpoints.
        let margin = from.abs_diff(to) / 16;
        let is_inner = |texel: [u8; 4]| {
            let value = u32::from_le_bytes(texel) >> (8 * channel) & 0xFF;
            (value > margin.into()) & (value < (u8::MAX - margin).into())
        };
        let block = &batch.blocks[set.block as usize];
        let is_all_inner = block.iter().fold(true, |all, &texel| all & is_inner(texel));
        if error == 0 || is_all_inner && effort < Effort::Highest {
            return false;
        }
        set.mask = mask_of(block, is_inner);
        true
    });
    for (set, line) in sets.iter().zip(batch.fit(&sets, [channel], SHORT, search(effort))) {
        let block = &batch.blocks[set.block as usize];
        let miss = |texel: usize| u32::from(block[texel][channel].min(u8::MAX - block[texel][channel])).pow(2);
        let outer_error: u32 = (0..TEXELS).map(|texel| u32::from(!set.mask >> texel & 1) * miss(texel)).sum();
        if SHORT.error_in_bytes(&line) + (outer_error as f32) < FULL.error_in_bytes(&fulls[set.block as usize]) {
            let bright = mask_of(block, |texel| texel[channel] > u8::MAX / 2);
            let outer = Steps::filled(!set.mask & !bright, ZERO) ^ Steps::filled(!set.mask & bright, ONE);
            output[set.block as usize] = pack(&line, SHORT, set.mask, outer);
        }
    }
    output
}

/// A block has the full steps if its first endpoint is the greater. `outer` has the choices of the texels off the line.
#[inline(always)]
pub fn pack(line: &Line, format: Format, mask: u16, outer: Steps) -> [u8; 8] {
    let [from, to] = line.ends.map(|end| u64::from(end[0]));
    // Equal endpoints leave every texel at step 0, which is the same in both kinds of block.
    let swap = if format.steps == FULL.steps { from < to } else { from > to };
    let steps = line.steps.spread(mask).turned_if(swap, format.steps, mask);
    let choices = (steps.with_last_second(format.steps) ^ outer).packed(3);
    (choices << 16 | select_unpredictable(swap, to | from << 8, from | to << 8)).to_le_bytes()
}
