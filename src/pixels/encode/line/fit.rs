//! The search for a line: from several starts along the principal axis, choose steps and solve for endpoints in turn.
//! Every error is that of the texels as they are decoded.

use fearless_simd::prelude::*;

use super::super::TEXELS;
use super::super::lanes::{Floats, LARGEST, TINY, Words, vectors};
use super::solve::{Ends, Solver, Sums};
use super::steps::STEP_BITS;
use super::{Blend, Format, Picking, Search};

const POWER_ITERATIONS: usize = 3;
/// The axis is rounded to whole numbers up to this, so that products with it are exact.
const AXIS_SCALE: f32 = 1024.0;

/// The results in every lane, packed as in a `Line`.
pub struct Found<S: Simd> {
    pub ends: [Words<S>; 2],
    pub steps: [Words<S>; 2],
    pub error: Words<S>,
}

#[derive(Clone, Copy)]
struct Trial<S: Simd, const C: usize> {
    ends: Ends<S, C>,
    sums: Sums<S, C>,
    error: Floats<S>,
}

impl<S: Simd, const C: usize> Trial<S, C> {
    #[inline(always)]
    fn keep_better(&mut self, other: &Self) {
        let is_better = other.error.simd_lt(self.error);
        self.error = self.error.min(other.error);
        self.sums.weights = is_better.select(other.sums.weights, self.sums.weights);
        self.sums.squares = is_better.select(other.sums.squares, self.sums.squares);
        for c in 0..C {
            self.ends[0][c] = is_better.select(other.ends[0][c], self.ends[0][c]);
            self.ends[1][c] = is_better.select(other.ends[1][c], self.ends[1][c]);
            self.sums.weighted[c] = is_better.select(other.sums.weighted[c], self.sums.weighted[c]);
        }
    }
}

/// The colours between two endpoints.
struct Palette<S: Simd, const C: usize> {
    direction: [Floats<S>; C],
    /// A texel lies at step `(texel . direction - origin) * scale`.
    origin: Floats<S>,
    scale: Floats<S>,
    /// The colour at a weight is `base + weight * slope`, rounded to a whole number of parts.
    base: [Floats<S>; C],
    slope: [Floats<S>; C],
    parts_per_byte: Floats<S>,
}

impl<S: Simd, const C: usize> Palette<S, C> {
    #[inline(always)]
    fn position(&self, texel: &[Floats<S>; C]) -> Floats<S> {
        (exact_dot(texel, &self.direction) - self.origin) * self.scale
    }

    #[inline(always)]
    fn add_error(&self, texel: &[Floats<S>; C], weight: Floats<S>, total: Floats<S>) -> Floats<S> {
        let first = self.miss(texel, weight, 0);
        let mut error = first * first;
        for c in 1..C {
            let miss = self.miss(texel, weight, c);
            error = miss.mul_add(miss, error);
        }
        total + error
    }

    #[inline(always)]
    fn miss(&self, texel: &[Floats<S>; C], weight: Floats<S>, c: usize) -> Floats<S> {
        let decoded = weight.mul_add(self.slope[c], self.base[c]).round_ties_even();
        texel[c].mul_add(-self.parts_per_byte, decoded)
    }
}

#[inline(always)]
fn put_step<S: Simd>(steps: &mut [Words<S>; 2], number: usize, step: Floats<S>) {
    let bit = number as u32 * STEP_BITS;
    steps[(bit / u32::BITS) as usize] |= step.to_int::<Words<S>>() << (bit % u32::BITS);
}

/// For whole numbers.
#[inline(always)]
fn exact_dot<S: Simd, const C: usize>(left: &[Floats<S>; C], right: &[Floats<S>; C]) -> Floats<S> {
    let mut sum = left[0] * right[0];
    for c in 1..C {
        sum = left[c].mul_add(right[c], sum);
    }
    sum
}

#[inline(always)]
fn dot<S: Simd, const C: usize>(left: &[Floats<S>; C], right: &[Floats<S>; C]) -> Floats<S> {
    let mut sum = left[0] * right[0];
    for c in 1..C {
        sum += left[c] * right[c];
    }
    sum
}

pub struct Fitter<'a, S: Simd, const C: usize> {
    simd: S,
    texels: &'a [[Floats<S>; C]],
    solver: Solver<S, C>,
    last_step: f32,
    /// A step's weight is a whole number, up to `full_weight`.
    full_weight: f32,
    weight_per_step: f32,
    /// Turns the decoder's rounding into rounding to nearest, with no ties.
    rounding_offset: f32,
    parts_per_byte: f32,
}

impl<'a, S: Simd, const C: usize> Fitter<'a, S, C> {
    #[inline(always)]
    pub fn new(simd: S, texels: &'a [[Floats<S>; C]], format: Format) -> Self {
        let last_step = f32::from(format.steps);
        let (full_weight, rounding_offset) = match format.blend {
            Blend::Even => (last_step, 0.0),
            Blend::SixtyFourths => (64.0, 0.5 / 64.0),
        };
        let solver = Solver::new(simd, texels, format, full_weight);
        let weight_per_step = full_weight / last_step;
        let parts_per_byte = f32::from(format.parts_per_byte());
        Self { simd, texels, solver, last_step, full_weight, weight_per_step, rounding_offset, parts_per_byte }
    }

    #[inline(always)]
    pub fn fit(&self, search: Search) -> Found<S> {
        let zero = Floats::splat(self.simd, 0.0);
        let mut along = [zero; TEXELS];
        let along = &mut along[..self.texels.len()];
        let (least, most) = self.project(along);
        let mut best = Trial { ends: [[zero; C]; 2], sums: Sums::new(zero), error: zero + f32::MAX };
        if C == 1 && self.solver.stores_any_byte() {
            // A narrow range is exact where each step is one byte, which least squares cannot see.
            let is_rounded = self.parts_per_byte == 1.0;
            let least_span = if is_rounded { zero } else { most.simd_eq(least).select(zero, zero + self.last_step) };
            let to = most.max(least + least_span).min(LARGEST);
            best = self.measure([[least.min(to - least_span); C], [to; C]]);
        }
        for start in 0..=search.starts.len() {
            let (mut sums, rounds) = match search.starts.get(start) {
                Some(&insets) => (self.start(along, least, most, insets), search.rounds_per_start),
                None => (best.sums, search.rounds_on_best),
            };
            for _ in 0..rounds {
                let trial = self.measure(self.solver.solve(&sums));
                best.keep_better(&trial);
                sums = trial.sums;
            }
        }
        for number in 0..usize::from(search.nudges) * 4 * C {
            let (c, end, is_up) = (number / 4 % C, number / 2 % 2, number % 2 == 1);
            let mut ends = best.ends;
            ends[end][c] = self.solver.neighbour(ends[end][c], c, is_up);
            best.keep_better(&self.measure(ends));
        }
        let (steps, error) = match search.picking {
            Picking::None => ([zero.to_int(); 2], best.error),
            Picking::Projected => (self.projected_steps(&best.ends), best.error),
            Picking::Nearest => self.nearest_steps(&best.ends),
        };
        Found { ends: [self.bytes(&best.ends[0]), self.bytes(&best.ends[1])], steps, error: error.to_int() }
    }

    /// Writes where each texel lies on the principal axis, and gives the least and the most.
    #[inline(always)]
    fn project(&self, along: &mut [Floats<S>]) -> (Floats<S>, Floats<S>) {
        let axis = if C == 1 { [Floats::splat(self.simd, 1.0); C] } else { self.principal_axis() };
        let (mut least, mut most) = (Floats::splat(self.simd, f32::MAX), Floats::splat(self.simd, f32::MIN));
        for (texel, along) in self.texels.iter().zip(along) {
            *along = exact_dot(texel, &axis);
            (least, most) = (least.min(*along), most.max(*along));
        }
        (least, most)
    }

    /// Power iteration on the covariance, from the column of the channel that varies most.
    #[inline(always)]
    fn principal_axis(&self) -> [Floats<S>; C] {
        let (simd, totals) = (self.simd, &self.solver.totals);
        let mut covariance = [[Floats::splat(simd, 0.0); C]; C];
        for texel in self.texels {
            for row in 0..C {
                for column in row..C {
                    covariance[row][column] = texel[row].mul_add(texel[column], covariance[row][column]);
                }
            }
        }
        for row in 0..C {
            for column in row..C {
                let value = covariance[row][column] * self.texels.len() as f32 - totals[row] * totals[column];
                (covariance[row][column], covariance[column][row]) = (value, value);
            }
        }
        // Entries are whole numbers below 2^24, so a few products stay in range without being scaled.
        let (mut axis, mut widest) = (covariance[0], covariance[0][0]);
        for (number, column) in covariance.iter().enumerate().skip(1) {
            let is_wider = column[number].simd_gt(widest);
            axis = vectors!(simd, c in C => is_wider.select(column[c], axis[c]));
            widest = widest.max(column[number]);
        }
        for _ in 0..POWER_ITERATIONS {
            axis = vectors!(simd, c in C => dot(&covariance[c], &axis));
        }
        let mut longest = Floats::splat(simd, TINY);
        for part in axis {
            longest = longest.max(part.abs());
        }
        let scale = Floats::splat(simd, AXIS_SCALE) / longest;
        vectors!(simd, c in C => (axis[c] * scale).round_ties_even())
    }

    #[inline(always)]
    fn start(&self, along: &[Floats<S>], least: Floats<S>, most: Floats<S>, (low, high): (f32, f32)) -> Sums<S, C> {
        let zero = Floats::splat(self.simd, 0.0);
        let scale = (zero + (self.last_step - low - high)) / (most - least).max(TINY);
        // One colour is met more closely between the endpoints than on one.
        let first = most.simd_eq(least).select(zero + 1.0, zero + low);
        let mut sums = Sums::new(zero);
        for (texel, &along) in self.texels.iter().zip(along) {
            sums.add(texel, self.weight_near((along - least) * scale + first));
        }
        sums
    }

    #[inline(always)]
    fn weight_near(&self, position: Floats<S>) -> Floats<S> {
        self.weight(self.step_near(position))
    }

    #[inline(always)]
    fn step_near(&self, position: Floats<S>) -> Floats<S> {
        position.max(0.0).min(self.last_step).round_ties_even()
    }

    #[inline(always)]
    fn weight(&self, step: Floats<S>) -> Floats<S> {
        (step * self.weight_per_step).round_ties_even()
    }

    #[inline(always)]
    fn palette(&self, [from, to]: &Ends<S, C>) -> Palette<S, C> {
        let direction = vectors!(self.simd, c in C => to[c] - from[c]);
        let start = vectors!(self.simd, c in C => from[c] + self.rounding_offset);
        let base = vectors!(self.simd, c in C => start[c] * self.parts_per_byte);
        let slope = vectors!(self.simd, c in C => direction[c] * (self.parts_per_byte / self.full_weight));
        let parts_per_byte = Floats::splat(self.simd, self.parts_per_byte);
        let scale = Floats::splat(self.simd, self.last_step) / exact_dot(&direction, &direction).max(TINY);
        Palette { direction, origin: dot(&start, &direction), scale, base, slope, parts_per_byte }
    }

    #[inline(always)]
    fn measure(&self, ends: Ends<S, C>) -> Trial<S, C> {
        let (palette, zero) = (self.palette(&ends), Floats::splat(self.simd, 0.0));
        // Two short loops overlap better in the processor than one long one.
        let (mut sums, mut weights) = (Sums::new(zero), [zero; TEXELS]);
        for (texel, weight) in self.texels.iter().zip(&mut weights) {
            *weight = self.weight_near(palette.position(texel));
        }
        let mut error = zero;
        for (texel, &weight) in self.texels.iter().zip(&weights) {
            sums.add(texel, weight);
            error = palette.add_error(texel, weight, error);
        }
        Trial { ends, sums, error }
    }

    #[inline(always)]
    fn projected_steps(&self, ends: &Ends<S, C>) -> [Words<S>; 2] {
        let (palette, mut steps) = (self.palette(ends), [Words::splat(self.simd, 0); 2]);
        for (number, texel) in self.texels.iter().enumerate() {
            put_step(&mut steps, number, self.step_near(palette.position(texel)));
        }
        steps
    }

    #[inline(always)]
    fn nearest_steps(&self, ends: &Ends<S, C>) -> ([Words<S>; 2], Floats<S>) {
        let (palette, zero) = (self.palette(ends), Floats::splat(self.simd, 0.0));
        let (mut steps, mut error) = ([Words::splat(self.simd, 0); 2], zero);
        for (number, texel) in self.texels.iter().enumerate() {
            let below = palette.position(texel).max(0.0).min(self.last_step - 1.0).floor();
            let above = below + 1.0;
            let below_error = palette.add_error(texel, self.weight(below), zero);
            let above_error = palette.add_error(texel, self.weight(above), zero);
            error += below_error.min(above_error);
            put_step(&mut steps, number, above_error.simd_lt(below_error).select(above, below));
        }
        (steps, error)
    }

    #[inline(always)]
    fn bytes(&self, end: &[Floats<S>; C]) -> Words<S> {
        let mut word = Words::splat(self.simd, 0);
        for value in end.iter().rev() {
            word = (word << 8) | value.to_int::<Words<S>>();
        }
        word
    }
}
