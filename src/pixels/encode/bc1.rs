//! The BC1 colour block: two 5:6:5 endpoints and a two-bit choice per texel among the colours between them.

use std::hint::select_unpredictable;

use super::line::{Batch, Blend, Format, Line, Parity, Picking, Search, Steps};
use super::{Effort, mask_of};

/// The kinds of block that may be written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Modes {
    FourColour,
    /// Three-colour blocks too, without their transparent choice.
    Opaque,
    /// Texels with alpha below one half are transparent.
    Cutout,
}

const RGB: [usize; 3] = [0, 1, 2];
const FOUR_COLOURS: Format = Format { bits: [5, 6, 5, 0], parity: Parity::None, steps: 3, blend: Blend::Even };
const THREE_COLOURS: Format = Format { steps: 2, ..FOUR_COLOURS };
const LEAST_OPAQUE_ALPHA: u8 = 128;
/// A choice in a three-colour block.
const TRANSPARENT: u8 = 3;

/// The most useful come first.
const FOUR_COLOUR_STARTS: [(f32, f32); 10] = [
    (-0.25, -0.25),
    (1.0, 1.0),
    (-0.25, 0.6),
    (0.6, -0.25),
    (-0.6, 0.0),
    (0.0, -0.6),
    (1.0, 2.0),
    (0.0, 2.0),
    (2.0, 0.0),
    (0.25, 0.25),
];
const THREE_COLOUR_STARTS: [(f32, f32); 4] = [(0.0, 0.0), (1.0, 1.0), (0.3, -0.4), (-0.4, 0.3)];

/// For four colours and for three.
fn searches(effort: Effort) -> [Search; 2] {
    let (four, three, rounds_on_best, nudges) = match effort {
        Effort::Draft => (1, 1, 1, 0),
        Effort::Fastest => (4, 1, 1, 0),
        Effort::Normal | Effort::Production => (7, 1, 1, 0),
        Effort::Highest => (FOUR_COLOUR_STARTS.len(), THREE_COLOUR_STARTS.len(), 3, 2),
    };
    let search = |starts| Search { starts, rounds_per_start: 1, rounds_on_best, nudges, picking: Picking::at(effort) };
    [search(&FOUR_COLOUR_STARTS[..four]), search(&THREE_COLOUR_STARTS[..three])]
}

pub fn encode(batch: Batch<'_>, modes: Modes, effort: Effort) -> Vec<[u8; 8]> {
    let [four_search, three_search] = searches(effort);
    let mut sets = batch.whole_blocks();
    let fours = batch.fit(&sets, RGB, FOUR_COLOURS, four_search);
    let mut output: Vec<_> = fours.iter().map(|line| pack(line, FOUR_COLOURS, u16::MAX)).collect();
    if modes == Modes::Cutout {
        for (set, block) in sets.iter_mut().zip(batch.blocks) {
            set.mask = mask_of(block, |texel| texel[3] >= LEAST_OPAQUE_ALPHA);
        }
    }
    let tries_three = modes != Modes::FourColour && effort >= Effort::Normal;
    sets.retain(|set| set.mask != u16::MAX || tries_three && fours[set.block as usize].error > 0);
    for (set, line) in sets.iter().zip(batch.fit(&sets, RGB, THREE_COLOURS, three_search)) {
        let is_closer = THREE_COLOURS.error_in_bytes(&line) < FOUR_COLOURS.error_in_bytes(&fours[set.block as usize]);
        if set.mask != u16::MAX || is_closer {
            output[set.block as usize] = pack(&line, THREE_COLOURS, set.mask);
        }
    }
    output
}

/// A block is four-colour if its first endpoint is the greater number.
#[inline(always)]
fn pack(line: &Line, format: Format, opaque: u16) -> [u8; 8] {
    let [from, to] = line.ends.map(|end| end.map(u64::from)).map(|[r, g, b, _]| r >> 3 << 11 | g >> 2 << 5 | b >> 3);
    let has_four = format.steps == FOUR_COLOURS.steps;
    let swap = if has_four { from < to } else { from > to };
    // Equal endpoints leave every texel at step 0, which is the same in both kinds of block.
    let last = format.steps;
    let steps = line.steps.spread(opaque).turned_if(swap, last, opaque);
    let choices = (steps.with_last_second(last) ^ Steps::filled(!opaque, TRANSPARENT)).packed(2);
    (choices << 32 | select_unpredictable(swap, to | from << 16, from | to << 16)).to_le_bytes()
}
