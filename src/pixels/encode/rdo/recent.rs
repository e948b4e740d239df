//! The lines of recent blocks, laid out so that all of them can be judged quickly, if roughly, for a new block.

use fearless_simd::prelude::*;

use super::super::TEXELS;
use super::super::lanes::{self, Floats, LANES, Path, TINY, Words, on_path};
use super::super::line::Line;

/// Of lines, one to a lane. Four times as many would save half a percent.
const GROUPS: usize = 48;
const SLOT_BITS: u32 = 12;
const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;

type Lanes = [f32; LANES];

/// One line to a lane.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Group<const C: usize> {
    steps: [Lanes; TEXELS],
    /// One over the sum of the steps' squared distances from their mean.
    per_spread: Lanes,
    /// The middle of the line, its mean colour as decoded, and the change in colour over one step.
    middle: [Lanes; C],
    mean: [Lanes; C],
    slope: [Lanes; C],
    /// The sum of the decoded colours' squared distances from their mean.
    energy: Lanes,
    /// The last block that had this line.
    block: Lanes,
}

/// A block as its own best line sees it.
pub struct Query<const C: usize> {
    pub block: usize,
    pub texels: [[f32; C]; TEXELS],
    pub own: Line,
    /// The error that one bit is worth.
    pub error_per_bit: f32,
}

/// Earlier blocks that look good to copy, one from each lane.
pub struct Likely {
    pub wholes: [usize; LANES],
    pub heads: [usize; LANES],
    pub tails: [usize; LANES],
}

pub struct Recent<const C: usize> {
    path: Path,
    last_step: f32,
    is_ordered: bool,
    groups: Vec<Group<C>>,
    lines: Vec<Line>,
    /// Where the last line with each hash was put.
    places: Vec<u16>,
    added: usize,
}

/// The least cost in each lane, and the block that has it.
struct Cheapest<S: Simd> {
    cost: Floats<S>,
    block: Floats<S>,
}

impl<S: Simd> Cheapest<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self { cost: Floats::splat(simd, f32::MAX), block: Floats::splat(simd, 0.0) }
    }

    #[inline(always)]
    fn offer(&mut self, cost: Floats<S>, block: Floats<S>) {
        self.block = cost.simd_lt(self.cost).select(block, self.block);
        self.cost = self.cost.min(cost);
    }

    #[inline(always)]
    fn blocks(&self) -> [usize; LANES] {
        self.block.to_int::<Words<S>>().to_array().map(|block| block as usize)
    }
}

impl<const C: usize> Recent<C> {
    pub fn new(path: Path, last_step: u8, is_ordered: bool) -> Self {
        let places = vec![0; 1 << SLOT_BITS];
        Self { path, last_step: last_step.into(), is_ordered, groups: Vec::new(), lines: Vec::new(), places, added: 0 }
    }

    /// Takes the place of the oldest line, unless it is there already.
    pub fn add(&mut self, block: usize, line: &Line) {
        let key = line.steps.packed(4).wrapping_mul(GOLDEN_RATIO) ^ bytemuck::cast::<_, u64>(line.ends);
        let known = &mut self.places[(key.wrapping_mul(GOLDEN_RATIO) >> (u64::BITS - SLOT_BITS)) as usize];
        let place = usize::from(*known);
        if self.lines.get(place).is_some_and(|other| other.ends == line.ends && other.steps == line.steps) {
            self.groups[place / LANES].block[place % LANES] = block as f32;
            return;
        }
        let place = self.added % (GROUPS * LANES);
        *known = place as u16;
        self.added += 1;
        if place == self.lines.len() {
            self.lines.push(*line);
            self.groups.resize(self.lines.len().div_ceil(LANES), Group::EMPTY);
        }
        self.lines[place] = *line;
        self.groups[place / LANES].put(place % LANES, block, line, self.last_step);
    }

    pub fn likely(&self, query: &Query<C>) -> Likely {
        let [from, to] = query.own.ends.map(|end| end.map(f32::from));
        let own_slope: [f32; C] = std::array::from_fn(|c| (to[c] - from[c]) / self.last_step);
        let length = own_slope.iter().map(|part| part * part).sum::<f32>().sqrt();
        let axis = own_slope.map(|part| part / length.max(TINY));
        let mean: [f32; C] =
            std::array::from_fn(|c| query.texels.iter().map(|texel| texel[c]).sum::<f32>() / TEXELS as f32);
        // In whole sixteenths, so that products with steps are exact.
        let along = query.texels.map(|texel| {
            let distance: f32 = (0..C).map(|c| (texel[c] - mean[c]) * axis[c]).sum();
            (distance * 16.0) as i32 as f32
        });
        let least_product = if self.is_ordered { 0.0 } else { f32::MIN };
        let slope_weight = self.last_step * self.last_step;

        on_path!(self.path, simd => {
            let (mut wholes, mut heads, mut tails) = (Cheapest::new(simd), Cheapest::new(simd), Cheapest::new(simd));
            for group in &self.groups {
                let mut sums = [Floats::splat(simd, 0.0); 4];
                for (texel, steps) in group.steps.iter().enumerate() {
                    sums[texel % 4] = Floats::load_array_ref(simd, steps).mul_add(along[texel], sums[texel % 4]);
                }
                let product = ((sums[0] + sums[1]) + (sums[2] + sums[3])) * (1.0 / 16.0);
                let block = Floats::load_array_ref(simd, &group.block);
                let price = rough_log2(-block + query.block as f32) * query.error_per_bit;

                let usable = product.max(least_product);
                tails.offer(price - usable * usable * Floats::load_array_ref(simd, &group.per_spread), block);

                let zero = Floats::splat(simd, 0.0);
                let (mut mean_miss, mut middle_miss, mut slope_miss, mut slope_along) = (zero, zero, zero, zero);
                for c in 0..C {
                    let slope = Floats::load_array_ref(simd, &group.slope[c]);
                    let misses = [
                        Floats::load_array_ref(simd, &group.mean[c]) - mean[c],
                        Floats::load_array_ref(simd, &group.middle[c]) - (from[c] + to[c]) * 0.5,
                        slope - own_slope[c],
                    ];
                    mean_miss += misses[0] * misses[0];
                    middle_miss += misses[1] * misses[1];
                    slope_miss += misses[2] * misses[2];
                    slope_along += slope * axis[c];
                }
                let shape_miss = Floats::load_array_ref(simd, &group.energy) - (slope_along + slope_along) * product;
                wholes.offer(price + mean_miss * TEXELS as f32 + shape_miss, block);
                heads.offer(price + middle_miss * TEXELS as f32 + slope_miss * slope_weight, block);
            }
            Likely { wholes: wholes.blocks(), heads: heads.blocks(), tails: tails.blocks() }
        })
    }
}

/// Within a tenth, but for a constant that is added.
#[inline(always)]
fn rough_log2<S: Simd>(value: Floats<S>) -> Floats<S> {
    const MANTISSA_BITS: u32 = f32::MANTISSA_DIGITS - 1;
    let exponent: Floats<S> = (value.bitcast::<Words<S>>() - 1_f32.to_bits() as i32).to_float();
    exponent * (1.0 / (1 << MANTISSA_BITS) as f32)
}

impl<const C: usize> Group<C> {
    const EMPTY: Self = Self {
        steps: [[0.0; LANES]; TEXELS],
        per_spread: [0.0; LANES],
        middle: [[0.0; LANES]; C],
        mean: [[0.0; LANES]; C],
        slope: [[0.0; LANES]; C],
        energy: [0.0; LANES],
        block: [0.0; LANES],
    };

    fn put(&mut self, lane: usize, block: usize, line: &Line, last_step: f32) {
        let (mut total, mut squares) = (0.0, 0.0);
        for (texel, steps) in self.steps.iter_mut().enumerate() {
            steps[lane] = f32::from(line.steps.at(texel));
            total += steps[lane];
            squares += steps[lane] * steps[lane];
        }
        let mean_step = total / TEXELS as f32;
        let spread = squares - total * mean_step;
        self.per_spread[lane] = if spread > 0.0 { 1.0 / spread } else { 0.0 };
        self.energy[lane] = 0.0;
        for c in 0..C {
            let [from, to] = line.ends.map(|end| f32::from(end[c]));
            let slope = (to - from) / last_step;
            self.slope[c][lane] = slope;
            self.middle[c][lane] = (from + to) * 0.5;
            self.mean[c][lane] = from + slope * mean_step;
            self.energy[lane] += slope * slope * spread;
        }
        self.block[lane] = block as f32;
    }
}
