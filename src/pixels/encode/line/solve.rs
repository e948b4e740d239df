//! The best endpoints for chosen steps: least squares, then the best of the stored values around that.

use fearless_simd::prelude::*;

use super::super::lanes::{Floats, LARGEST, TINY, vectors};
use super::{Format, Parity};

/// Both endpoints, as decoded.
pub type Ends<S, const C: usize> = [[Floats<S>; C]; 2];

/// Sums over the texels of their weights, of the squares of those, and of weight times value. All are exact.
#[derive(Clone, Copy)]
pub struct Sums<S: Simd, const C: usize> {
    pub weights: Floats<S>,
    pub squares: Floats<S>,
    pub weighted: [Floats<S>; C],
}

impl<S: Simd, const C: usize> Sums<S, C> {
    #[inline(always)]
    pub fn new(zero: Floats<S>) -> Self {
        Self { weights: zero, squares: zero, weighted: [zero; C] }
    }

    #[inline(always)]
    pub fn add(&mut self, texel: &[Floats<S>; C], weight: Floats<S>) {
        self.weights += weight;
        self.squares = weight.mul_add(weight, self.squares);
        self.weighted = vectors!(weight.simd, c in C => weight.mul_add(texel[c], self.weighted[c]));
    }
}

/// The values that one channel can store.
#[derive(Clone, Copy)]
struct Grid {
    largest: f32,
    per_byte: f32,
    /// Times this and rounded down, a value's bits are repeated to fill a byte.
    widening: f32,
}

impl Grid {
    const BY_BITS: [Self; 9] = {
        let mut grids = [Self { largest: 0.0, per_byte: 0.0, widening: 0.0 }; 9];
        let mut bits = 0;
        while bits < grids.len() {
            let count = (1 << bits) as f32;
            let widening = 256.0 / count + 256.0 / (count * count);
            grids[bits] = Self { largest: count - 1.0, per_byte: (count - 1.0) / LARGEST, widening };
            bits += 1;
        }
        grids
    };

    /// The nearest even and the nearest odd stored value, as decoded. `byte` is in range.
    #[inline(always)]
    fn around<S: Simd>(self, byte: Floats<S>) -> [Floats<S>; 2] {
        let half = byte * (0.5 * self.per_byte);
        let even = half.round_ties_even().min((self.largest - 1.0) * 0.5);
        let odd = half.floor() + 0.5;
        [(even * (2.0 * self.widening)).floor(), (odd * (2.0 * self.widening)).floor()]
    }
}

pub struct Solver<S: Simd, const C: usize> {
    simd: S,
    pub totals: [Floats<S>; C],
    count: f32,
    grids: [Grid; C],
    parity: Parity,
    full_weight: f32,
}

impl<S: Simd, const C: usize> Solver<S, C> {
    #[inline(always)]
    pub fn new(simd: S, texels: &[[Floats<S>; C]], format: Format, full_weight: f32) -> Self {
        let mut totals = [Floats::splat(simd, 0.0); C];
        for texel in texels {
            totals = vectors!(simd, c in C => totals[c] + texel[c]);
        }
        let grids = std::array::from_fn(|c| Grid::BY_BITS[usize::from(format.bits[c])]);
        Self { simd, totals, count: texels.len() as f32, grids, parity: format.parity, full_weight }
    }

    pub fn stores_any_byte(&self) -> bool {
        self.grids[0].largest == LARGEST
    }

    /// The next stored value that keeps the parity rule, or the same at the end of the range.
    #[inline(always)]
    pub fn neighbour(&self, byte: Floats<S>, c: usize, is_up: bool) -> Floats<S> {
        let (grid, distance) = (self.grids[c], if self.parity == Parity::None { 1.0 } else { 2.0 });
        let moved = (byte * grid.per_byte).round_ties_even() + if is_up { distance } else { -distance };
        (moved.simd_ge(0.0) & moved.simd_le(grid.largest)).select((moved * grid.widening).floor(), byte)
    }

    #[inline(always)]
    pub fn solve(&self, sums: &Sums<S, C>) -> Ends<S, C> {
        let (zero, full) = (Floats::splat(self.simd, 0.0), self.full_weight);
        // Missing the ideal endpoints by x and y adds `near * x * x + 2 * crossed * x * y + far * y * y` to the error.
        let (far, crossed) = (sums.squares, sums.weights * full - sums.squares);
        let near = zero + self.count * full * full - sums.weights * full - crossed;
        let (near_pull, far_pull) = (crossed / near.max(TINY), crossed / far.max(TINY));
        let per_spread = (zero + 1.0) / (sums.squares * self.count - sums.weights * sums.weights).max(TINY);
        let mean_weight = sums.weights * (1.0 / self.count);

        // By end and parity, then by the parities of both ends.
        let (mut values, mut costs) = ([[[zero; 2]; 2]; C], [[zero; 4]; C]);
        for c in 0..C {
            let slope = (sums.weighted[c] * self.count - sums.weights * self.totals[c]) * per_spread;
            let ideal_from = self.totals[c] * (1.0 / self.count) - slope * mean_weight;
            let ideal_to = ideal_from + slope * full;
            // Where one end leaves the range, the other makes up for it.
            let to = in_range(ideal_to - (in_range(ideal_from) - ideal_from) * far_pull);
            let from = in_range(ideal_from - (to - ideal_to) * near_pull);
            values[c] = [self.grids[c].around(from), self.grids[c].around(to)];
            for (parities, cost) in costs[c].iter_mut().enumerate() {
                let (x, y) = (values[c][0][parities / 2] - ideal_from, values[c][1][parities % 2] - ideal_to);
                *cost = near * x * x + (crossed + crossed) * x * y + far * y * y;
            }
        }
        self.cheapest(&values, &costs)
    }

    #[inline(always)]
    fn cheapest(&self, values: &[[[Floats<S>; 2]; 2]; C], costs: &[[Floats<S>; 4]; C]) -> Ends<S, C> {
        let mut shared = costs[0];
        if self.parity != Parity::None {
            for cost in &costs[1..] {
                shared = vectors!(self.simd, parities in 4 => shared[parities] + cost[parities]);
            }
        }
        if self.parity == Parity::PerLine {
            shared[1..3].fill(Floats::splat(self.simd, f32::MAX));
        }
        if self.parity == Parity::Odd {
            shared[..3].fill(Floats::splat(self.simd, f32::MAX));
        }
        let mut ends = [self.totals; 2];
        for c in 0..C {
            let cost = if self.parity == Parity::None { costs[c] } else { shared };
            let is_from_odd = cost[2].min(cost[3]).simd_lt(cost[0].min(cost[1]));
            let is_to_odd = is_from_odd.select(cost[3], cost[1]).simd_lt(is_from_odd.select(cost[2], cost[0]));
            ends[0][c] = is_from_odd.select(values[c][0][1], values[c][0][0]);
            ends[1][c] = is_to_odd.select(values[c][1][1], values[c][1][0]);
        }
        ends
    }
}

#[inline(always)]
fn in_range<S: Simd>(value: Floats<S>) -> Floats<S> {
    value.max(0.0).min(LARGEST)
}
