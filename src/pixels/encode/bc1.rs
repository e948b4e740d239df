//! The BC1 colour block: two 5:6:5 endpoints and a two-bit choice per texel among the colours between them.

use std::hint::select_unpredictable;
use std::sync::LazyLock;

use super::line::{Batch, Blend, Format, Line, Parity, Picking, Search, Steps};
use super::{Effort, Rgba8, TEXELS, mask_of};

/// The kinds of block that may be written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Modes {
    FourColour,
    /// Three-colour blocks too, without their transparent choice.
    Opaque,
    /// Texels with alpha below one half are transparent.
    Cutout,
}

pub const RGB: [usize; 3] = [0, 1, 2];
pub const FOUR_COLOURS: Format = Format { bits: [5, 6, 5, 0], parity: Parity::None, steps: 3, blend: Blend::Even };
const THREE_COLOURS: Format = Format { steps: 2, ..FOUR_COLOURS };
pub const LEAST_OPAQUE_ALPHA: u8 = 128;
/// How many stored values away from a flat colour its endpoints may lie. A GPU's thirds may be off by a few percent
/// of the distance between them.
const FLAT_REACH: i32 = 3;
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
        Effort::Draft => (2, 1, 0, 0),
        Effort::Fastest => (4, 1, 1, 0),
        Effort::Normal | Effort::Production => (7, 1, 1, 0),
        Effort::Highest => (FOUR_COLOUR_STARTS.len(), THREE_COLOUR_STARTS.len(), 3, 2),
    };
    let picking = if effort == Effort::Draft { Picking::Rough } else { Picking::Nearest };
    let search = |starts| Search { starts, rounds_per_start: 1, rounds_on_best, nudges, picking };
    [search(&FOUR_COLOUR_STARTS[..four]), search(&THREE_COLOUR_STARTS[..three])]
}

pub fn encode(batch: Batch<'_>, modes: Modes, effort: Effort) -> Vec<[u8; 8]> {
    let [four_search, three_search] = searches(effort);
    let mut sets = batch.whole_blocks();
    let mut fours = batch.fit(&sets, RGB, FOUR_COLOURS, four_search);
    for (line, block) in fours.iter_mut().zip(batch.blocks) {
        if block.iter().fold(true, |is_flat, texel| is_flat & (*texel == block[0])) {
            *line = flat_line(block[0]);
        }
    }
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

/// The line whose first step comes closest to one colour. The stored values are not evenly spaced, so endpoints that
/// lie further apart than the fit looks often come closer.
fn flat_line(colour: Rgba8) -> Line {
    static ENDS: LazyLock<[[[u8; 2]; 256]; 2]> = LazyLock::new(|| [5, 6].map(flat_ends));
    let mut line = Line { steps: Steps::filled(u16::MAX, 1), ..Line::default() };
    for (c, table) in [&ENDS[0], &ENDS[1], &ENDS[0]].into_iter().enumerate() {
        let ends = table[usize::from(colour[c])];
        (line.ends[0][c], line.ends[1][c]) = (ends[0], ends[1]);
        line.error += TEXELS as u32 * miss_in_thirds(ends, colour[c]).pow(2);
    }
    if line.ends[0] == line.ends[1] {
        line.steps = Steps::default();
    }
    line
}

/// For each byte, the best endpoints of this many bits.
fn flat_ends(bits: u32) -> [[u8; 2]; 256] {
    let widened = |value: i32| {
        let value = value.clamp(0, (1 << bits) - 1) as u8;
        value << (8 - bits) | value >> (2 * bits - 8)
    };
    std::array::from_fn(|byte| {
        let around = || (-FLAT_REACH..=FLAT_REACH).map(|distance| widened((byte as i32 >> (8 - bits)) + distance));
        let pairs = around().flat_map(|from| around().map(move |to| [from, to]));
        pairs.min_by_key(|&ends| (miss_in_thirds(ends, byte as u8), ends[0].abs_diff(ends[1]))).unwrap_or_default()
    })
}

fn miss_in_thirds([from, to]: [u8; 2], wanted: u8) -> u32 {
    (2 * u32::from(from) + u32::from(to)).abs_diff(3 * u32::from(wanted))
}

/// A block is four-colour if its first endpoint is the greater number.
#[inline(always)]
pub fn pack(line: &Line, format: Format, opaque: u16) -> [u8; 8] {
    let [from, to] = line.ends.map(|end| end.map(u64::from)).map(|[r, g, b, _]| r >> 3 << 11 | g >> 2 << 5 | b >> 3);
    let has_four = format.steps == FOUR_COLOURS.steps;
    let swap = if has_four { from < to } else { from > to };
    // Equal endpoints leave every texel at step 0, which is the same in both kinds of block.
    let last = format.steps;
    let steps = line.steps.spread(opaque).turned_if(swap, last, opaque);
    let choices = (steps.with_last_second(last) ^ Steps::filled(!opaque, TRANSPARENT)).packed(2);
    (choices << 32 | select_unpredictable(swap, to | from << 16, from | to << 16)).to_le_bytes()
}
