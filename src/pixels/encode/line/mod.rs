//! Fits lines to sets of texels: two stored endpoints, and for each texel a step between them.
//!
//! This is the work in every BC format but BC6H. Sets of equal size are fitted side by side, one to a SIMD lane, and
//! no set's result depends on the others.

mod fit;
mod solve;
mod steps;

use fearless_simd::prelude::*;

pub use steps::Steps;

use super::lanes::{self, Floats, LANES, Path, Staging, Words, on_path, vectors};
use super::{Block, Rgba8, TEXELS};

/// How a line is stored and decoded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Format {
    /// For each channel, with the parity bit.
    pub bits: [u8; 4],
    pub parity: Parity,
    /// From one endpoint to the other.
    pub steps: u8,
    pub blend: Blend,
}

impl Format {
    /// Every decoded value is a whole number of these parts, so errors are counted in them and stay exact.
    fn parts_per_byte(self) -> u8 {
        match self.blend {
            Blend::Even => self.steps,
            Blend::SixtyFourths => 1,
        }
    }

    /// A line's error in squared bytes, which can be compared between formats.
    pub fn error_in_bytes(self, line: &Line) -> f32 {
        line.error as f32 / f32::from(self.parts_per_byte().pow(2))
    }
}

/// Which channels must agree in their lowest bit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Parity {
    None,
    PerEnd,
    PerLine,
    /// Every lowest bit is set, as it must be where alpha shares it and is to stay 255.
    Odd,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Blend {
    /// Even steps, which a GPU keeps as exact fractions, as in BC1 to BC5.
    Even,
    /// Steps at the nearest sixty-fourth, rounded to nearest, as in BC7.
    SixtyFourths,
}

/// How hard to look. A round solves for the endpoints, then gives each texel its step again.
#[derive(Clone, Copy)]
pub struct Search {
    /// For each start, how many steps inside the line's ends the outermost texels begin.
    pub starts: &'static [(f32, f32)],
    pub rounds_per_start: u8,
    pub rounds_on_best: u8,
    /// Passes that try each stored value one higher and one lower.
    pub nudges: u8,
    pub picking: Picking,
}

impl Search {
    /// Whether any round starts from the steps of another.
    fn has_later_rounds(&self) -> bool {
        self.rounds_per_start > 1 || self.rounds_on_best > 0
    }
}

/// How each texel gets its step once the endpoints are known.
#[derive(Clone, Copy)]
pub enum Picking {
    /// Only the error is of use.
    None,
    /// By where it lies along the line. Even steps are not picked again in the search, so their error is too high.
    Rough,
    /// In BC7, rounding moves the decoded colours off the line, so both steps around the texel are tried.
    Nearest,
}

/// Some texels of a block.
#[derive(Clone, Copy)]
pub struct Set {
    pub block: u32,
    pub mask: u16,
}

impl Set {
    pub fn whole(block: usize) -> Self {
        Self::part(block, u16::MAX)
    }

    pub fn part(block: usize, mask: u16) -> Self {
        Self { block: block as u32, mask }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Line {
    /// As decoded, in the order of the fitted channels.
    pub ends: [Rgba8; 2],
    /// Of the set's texels alone.
    pub steps: Steps,
    /// The sum of squared differences, in the format's parts of a byte.
    pub error: u32,
}

/// What [`Batch::adapt`] keeps of a line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kept {
    Ends,
    Steps,
    Both,
}

/// Blocks, and the instruction set to work on them with.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    pub path: Path,
    pub blocks: &'a [Block],
}

impl Batch<'_> {
    pub fn whole_blocks(&self) -> Vec<Set> {
        (0..self.blocks.len()).map(Set::whole).collect()
    }

    /// A line through these channels of each set. An empty set gets the default.
    pub fn fit<const C: usize>(&self, sets: &[Set], channels: [usize; C], format: Format, search: Search) -> Vec<Line> {
        let mut task =
            Task { blocks: self.blocks, sets, channels, format, search, lines: vec![Line::default(); sets.len()] };
        match format.blend {
            Blend::Even if C < 4 => on_path!(self.path, simd => task.run::<_, true>(simd)),
            _ => on_path!(self.path, simd => task.run::<_, false>(simd)),
        }
        task.lines
    }

    /// Puts one block on each of several lines, and fits what is not kept of them.
    pub fn adapt<const C: usize>(
        &self,
        block: usize,
        channels: [usize; C],
        format: Format,
        lines: &[Line; LANES],
        kept: Kept,
    ) -> [Line; LANES] {
        let mut given = [[0; LANES]; 4];
        for (lane, line) in lines.iter().enumerate() {
            let [low, high] = line.steps.halves();
            (given[0][lane], given[1][lane]) = (i32::from_le_bytes(line.ends[0]), i32::from_le_bytes(line.ends[1]));
            (given[2][lane], given[3][lane]) = (low as i32, high as i32);
        }
        let mut adapted = *lines;
        on_path!(self.path, simd => {
            let mut texels = [[Floats::splat(simd, 0.0); C]; TEXELS];
            for (lanes, texel) in texels.iter_mut().zip(&self.blocks[block]) {
                *lanes = vectors!(simd, c in C => Floats::splat(simd, f32::from(texel[channels[c]])));
            }
            let ends = [Words::load_array_ref(simd, &given[0]), Words::load_array_ref(simd, &given[1])];
            let steps = [Words::load_array_ref(simd, &given[2]), Words::load_array_ref(simd, &given[3])];
            let found = if format.blend == Blend::Even {
                fit::Fitter::<_, C, true>::new(simd, &texels, format).adapt(ends, steps, kept)
            } else {
                fit::Fitter::<_, C, false>::new(simd, &texels, format).adapt(ends, steps, kept)
            };
            for (lane, line) in adapted.iter_mut().enumerate() {
                *line = found.line(lane);
            }
        });
        adapted
    }
}

struct Task<'a, const C: usize> {
    blocks: &'a [Block],
    sets: &'a [Set],
    channels: [usize; C],
    format: Format,
    search: Search,
    lines: Vec<Line>,
}

impl<const C: usize> Task<'_, C> {
    #[inline(always)]
    fn run<S: Simd, const IS_EVEN: bool>(&mut self, simd: S) {
        let order = by_size(self.sets);
        let (mut staging, mut texels) = (Staging::default(), [[Floats::splat(simd, 0.0); C]; TEXELS]);
        for (size, numbers) in order.iter().enumerate().skip(1) {
            for group in numbers.chunks(LANES) {
                for (lane, &number) in (0..LANES).zip(group) {
                    let set = self.sets[number as usize];
                    staging.put(lane, &self.blocks[set.block as usize], set.mask, size);
                }
                for (position, texel) in texels[..size].iter_mut().enumerate() {
                    *texel = staging.channels(simd, position, self.channels);
                }
                let found = fit::Fitter::<_, C, IS_EVEN>::new(simd, &texels[..size], self.format).fit(self.search);
                for (lane, &number) in (0..LANES).zip(group) {
                    self.lines[number as usize] = found.line(lane);
                }
            }
        }
    }
}

/// For each number of texels, the sets that have it.
#[inline(always)]
fn by_size(sets: &[Set]) -> [Vec<u32>; TEXELS + 1] {
    let mut order = [const { Vec::new() }; TEXELS + 1];
    for (number, set) in (0..).zip(sets) {
        order[set.mask.count_ones() as usize].push(number);
    }
    order
}
