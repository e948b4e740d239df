//! The search for a line: from several starts along the principal axis, choose steps and solve for endpoints in turn.
//! Every error is that of the texels as they are decoded.

use fearless_simd::prelude::*;

use super::super::TEXELS;
use super::super::lanes::{Floats, LARGEST, TINY, Words, vectors};
use super::solve::{Ends, Solver, Sums};
use super::steps::STEP_BITS;
use super::{Blend, Format, Kept, Line, Picking, Search, Steps};

const POWER_ITERATIONS: usize = 3;
/// The axis is rounded to whole numbers up to this, so that products with it are exact.
const AXIS_SCALE: f32 = 1024.0;
/// Places along the axis are whole numbers up to this.
const ALONG_SCALE: f32 = 1024.0;
/// Turns the rounding of BC7's decoder into rounding to nearest, with no ties.
const ROUNDING_OFFSET: f32 = 0.5 / 64.0;

/// Where the texels lie on the principal axis.
struct Span<S: Simd> {
    least: Floats<S>,
    length: Floats<S>,
}

/// The results in every lane, packed as in a `Line`.
pub struct Found<S: Simd> {
    pub ends: [Words<S>; 2],
    pub steps: [Words<S>; 2],
    pub error: Words<S>,
}

impl<S: Simd> Found<S> {
    #[inline(always)]
    pub fn line(&self, lane: usize) -> Line {
        Line {
            ends: [self.ends[0][lane].to_le_bytes(), self.ends[1][lane].to_le_bytes()],
            steps: Steps::of_halves(self.steps[0][lane] as u32, self.steps[1][lane] as u32),
            error: self.error[lane] as u32,
        }
    }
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
    /// A texel lies at step `(texel . direction + offset) * scale`.
    offset: Floats<S>,
    scale: Floats<S>,
    /// In BC7, the colour at a weight is `base + weight * slope`, rounded.
    base: [Floats<S>; C],
    slope: [Floats<S>; C],
}

impl<S: Simd, const C: usize> Palette<S, C> {
    #[inline(always)]
    fn position(&self, texel: &[Floats<S>; C]) -> Floats<S> {
        let mut sum = self.offset;
        for (value, &direction) in texel.iter().zip(&self.direction) {
            sum = value.mul_add(direction, sum);
        }
        sum * self.scale
    }

    #[inline(always)]
    fn rounded_error(&self, texel: &[Floats<S>; C], weight: Floats<S>) -> Floats<S> {
        let misses =
            vectors!(weight.simd, c in C => weight.mul_add(self.slope[c], self.base[c]).round_ties_even() - texel[c]);
        exact_dot(&misses, &misses)
    }
}

#[inline(always)]
fn put_step<S: Simd>(steps: &mut [Words<S>; 2], number: usize, step: Floats<S>) {
    let bit = number as u32 * STEP_BITS;
    steps[(bit / u32::BITS) as usize] |= step.to_int::<Words<S>>() << (bit % u32::BITS);
}

#[inline(always)]
fn step_at<S: Simd>(steps: &[Words<S>; 2], number: usize) -> Floats<S> {
    let bit = number as u32 * STEP_BITS;
    ((steps[(bit / u32::BITS) as usize] >> (bit % u32::BITS)) & ((1 << STEP_BITS) - 1)).to_float()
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

/// `IS_EVEN` tells the format's [`Blend`].
pub struct Fitter<'a, S: Simd, const C: usize, const IS_EVEN: bool> {
    simd: S,
    texels: &'a [[Floats<S>; C]],
    solver: Solver<S, C>,
    last_step: f32,
    /// A step's weight is a whole number, up to `full_weight`.
    full_weight: f32,
    weight_per_step: f32,
    /// Of all values of all texels. Only even steps need it.
    sum_of_squares: Floats<S>,
}

impl<'a, S: Simd, const C: usize, const IS_EVEN: bool> Fitter<'a, S, C, IS_EVEN> {
    #[inline(always)]
    pub fn new(simd: S, texels: &'a [[Floats<S>; C]], format: Format) -> Self {
        debug_assert_eq!(format.blend == Blend::Even, IS_EVEN);
        let last_step = f32::from(format.steps);
        let full_weight = if IS_EVEN { last_step } else { 64.0 };
        let solver = Solver::new(simd, texels, format, full_weight);
        let mut sum_of_squares = Floats::splat(simd, 0.0);
        if IS_EVEN {
            for texel in texels {
                sum_of_squares += exact_dot(texel, texel);
            }
        }
        Self { simd, texels, solver, last_step, full_weight, weight_per_step: full_weight / last_step, sum_of_squares }
    }

    #[inline(always)]
    pub fn fit(&self, search: Search) -> Found<S> {
        let zero = Floats::splat(self.simd, 0.0);
        let mut along = [zero; TEXELS];
        let along = &mut along[..self.texels.len()];
        let span = self.project(along);
        let mut best = Trial { ends: [[zero; C]; 2], sums: Sums::new(zero), error: zero + f32::MAX };
        if C == 1 && self.solver.stores_any_byte() {
            // A narrow range is exact where each step is one byte, which least squares cannot see.
            let least = span.least;
            let least_span = if IS_EVEN { span.length.simd_eq(0.0).select(zero, zero + self.last_step) } else { zero };
            let to = (least + span.length.max(least_span)).min(LARGEST);
            best = self.measure([[least.min(to - least_span); C], [to; C]]);
        }
        // The last turn goes on from the best of the starts.
        for turn in 0..=search.starts.len() {
            let (mut sums, rounds) = match search.starts.get(turn) {
                Some(&insets) => (self.start(along, &span, insets), search.rounds_per_start),
                None => (best.sums, search.rounds_on_best),
            };
            for _ in 0..rounds {
                let ends = self.solver.solve(&sums);
                let trial = match search.picking {
                    Picking::Rough if IS_EVEN => Trial { ends, sums, error: self.even_error(&ends, &sums) },
                    _ if !IS_EVEN && !search.has_later_rounds() => {
                        Trial { ends, sums, error: self.rounded_error(&ends, &self.weights(&ends)) }
                    }
                    _ => self.measure(ends),
                };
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
            Picking::Nearest if !IS_EVEN => self.nearest_steps(&best.ends),
            Picking::Rough | Picking::Nearest => (self.projected_steps(&best.ends), best.error),
        };
        Found { ends: [self.bytes(&best.ends[0]), self.bytes(&best.ends[1])], steps, error: error.to_int() }
    }

    /// For a whole block. `ends` and `steps` are packed as in a `Line`.
    #[inline(always)]
    pub fn adapt(&self, ends: [Words<S>; 2], mut steps: [Words<S>; 2], kept: Kept) -> Found<S> {
        let (simd, zero) = (self.simd, Floats::splat(self.simd, 0.0));
        let mut ends = [
            vectors!(simd, c in C => ((ends[0] >> (8 * c as u32)) & 0xFF).to_float()),
            vectors!(simd, c in C => ((ends[1] >> (8 * c as u32)) & 0xFF).to_float()),
        ];
        if kept == Kept::Ends {
            steps = self.projected_steps(&ends);
        }
        let weights = vectors!(simd, number in TEXELS => self.weight(step_at(&steps, number)));
        let sums = if IS_EVEN || kept == Kept::Steps { self.sums(&weights) } else { Sums::new(zero) };
        if kept == Kept::Steps {
            ends = self.solver.solve(&sums);
        }
        let error = if IS_EVEN { self.even_error(&ends, &sums) } else { self.rounded_error(&ends, &weights) };
        Found { ends: [self.bytes(&ends[0]), self.bytes(&ends[1])], steps, error: error.to_int() }
    }

    /// Writes how far each texel lies along the principal axis.
    #[inline(always)]
    fn project(&self, along: &mut [Floats<S>]) -> Span<S> {
        let axis = if C == 1 { [Floats::splat(self.simd, 1.0); C] } else { self.principal_axis() };
        let (mut least, mut most) = (Floats::splat(self.simd, f32::MAX), Floats::splat(self.simd, f32::MIN));
        for (texel, along) in self.texels.iter().zip(along.iter_mut()) {
            *along = exact_dot(texel, &axis);
            (least, most) = (least.min(*along), most.max(*along));
        }
        let per_length = Floats::splat(self.simd, ALONG_SCALE) / (most - least).max(TINY);
        for along in along {
            *along = ((*along - least) * per_length).round_ties_even();
        }
        Span { least, length: most - least }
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
    fn start(&self, along: &[Floats<S>], span: &Span<S>, (low, high): (f32, f32)) -> Sums<S, C> {
        let zero = Floats::splat(self.simd, 0.0);
        // Few enough bits that the products below are exact.
        let scale = ((self.last_step - low - high) * 64.0) as i32 as f32 / (64.0 * ALONG_SCALE);
        // One colour is met more closely between the endpoints than on one.
        let first = span.length.simd_eq(0.0).select(zero + 1.0, zero + (low * 64.0) as i32 as f32 / 64.0);
        let mut sums = Sums::new(zero);
        for (texel, &along) in self.texels.iter().zip(along) {
            sums.add(texel, self.weight(self.step_near(along.mul_add(scale, first))));
        }
        sums
    }

    #[inline(always)]
    fn step_near(&self, position: Floats<S>) -> Floats<S> {
        position.max(0.0).min(self.last_step).round_ties_even()
    }

    #[inline(always)]
    fn weight(&self, step: Floats<S>) -> Floats<S> {
        if IS_EVEN { step } else { (step * self.weight_per_step).round_ties_even() }
    }

    #[inline(always)]
    fn palette(&self, [from, to]: &Ends<S, C>) -> Palette<S, C> {
        let direction = vectors!(self.simd, c in C => to[c] - from[c]);
        let base = vectors!(self.simd, c in C => from[c] + ROUNDING_OFFSET);
        let slope = vectors!(self.simd, c in C => direction[c] * (1.0 / 64.0));
        let scale = Floats::splat(self.simd, self.last_step) / exact_dot(&direction, &direction).max(TINY);
        Palette { direction, offset: -exact_dot(from, &direction), scale, base, slope }
    }

    /// Of each texel's step, by where it lies along the line.
    #[inline(always)]
    fn weights(&self, ends: &Ends<S, C>) -> [Floats<S>; TEXELS] {
        let (palette, mut weights) = (self.palette(ends), [Floats::splat(self.simd, 0.0); TEXELS]);
        for (texel, weight) in self.texels.iter().zip(&mut weights) {
            *weight = self.weight(self.step_near(palette.position(texel)));
        }
        weights
    }

    #[inline(always)]
    fn sums(&self, weights: &[Floats<S>; TEXELS]) -> Sums<S, C> {
        let mut sums = Sums::new(Floats::splat(self.simd, 0.0));
        for (texel, &weight) in self.texels.iter().zip(weights) {
            sums.add(texel, weight);
        }
        sums
    }

    #[inline(always)]
    fn measure(&self, ends: Ends<S, C>) -> Trial<S, C> {
        if IS_EVEN {
            let (palette, mut sums) = (self.palette(&ends), Sums::new(Floats::splat(self.simd, 0.0)));
            for texel in self.texels {
                sums.add(texel, self.step_near(palette.position(texel)));
            }
            return Trial { ends, sums, error: self.even_error(&ends, &sums) };
        }
        let weights = self.weights(&ends);
        Trial { ends, sums: self.sums(&weights), error: self.rounded_error(&ends, &weights) }
    }

    /// Nothing is rounded in decoding, so the error follows from the sums.
    #[inline(always)]
    fn even_error(&self, [from, to]: &Ends<S, C>, sums: &Sums<S, C>) -> Floats<S> {
        let (simd, count, parts) = (self.simd, self.texels.len() as f32, self.full_weight);
        let direction = vectors!(simd, c in C => to[c] - from[c]);
        let beyond_totals = vectors!(simd, c in C => from[c] * count - self.solver.totals[c] * 2.0);
        let squares = self.sum_of_squares + exact_dot(from, &beyond_totals);
        let weighted = vectors!(simd, c in C => sums.weighted[c] - from[c] * sums.weights);
        let crossed = squares * parts - exact_dot(&direction, &weighted) * 2.0;
        (crossed * parts + exact_dot(&direction, &direction) * sums.squares).max(0.0)
    }

    #[inline(always)]
    fn rounded_error(&self, ends: &Ends<S, C>, weights: &[Floats<S>; TEXELS]) -> Floats<S> {
        let (palette, mut error) = (self.palette(ends), Floats::splat(self.simd, 0.0));
        for (texel, &weight) in self.texels.iter().zip(weights) {
            error += palette.rounded_error(texel, weight);
        }
        error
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
            let below_error = palette.rounded_error(texel, self.weight(below));
            let above_error = palette.rounded_error(texel, self.weight(above));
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
