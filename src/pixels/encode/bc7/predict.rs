//! Predicts a block's error in each mode from the covariance of its subsets, without encoding it.
//!
//! A line cannot hold the spread across its axis. Along the axis it loses a share that depends on its number of
//! steps, and the precision of its endpoints adds a little to each texel.

use fearless_simd::prelude::*;

use super::super::lanes::{self, Floats, LANES, LARGEST, Path, Staging, TINY, Words, on_path, vectors};
use super::super::line::{Batch, Format, Parity};
use super::super::{BC_SIDE, TEXELS};
use super::modes::{Mode, UNDIVIDED};
use super::partitions::{PARTITIONS, subsets};

const RGBA: [usize; 4] = [0, 1, 2, 3];

/// By the number of subsets, the share of the spread along the axis that is lost, times the levels squared. It is 1 for
/// many evenly spread values; the fewer texels a line serves, the better it can be placed.
const STEP_LOSSES: [f32; 3] = [0.8, 0.55, 0.5];
/// What the decoder's rounding adds to the error of one channel of a block.
const ROUNDING_LOSS: f32 = 0.5;
/// The share of its spread that a channel of evenly spread values loses on four levels.
const EVEN_LOSS: f32 = 0.06;
/// Fitted endpoints lose this share of what the least and the most value do.
const FITTED_SHARE: f32 = 0.75;

/// A mode, and each block's predicted error in it.
pub struct Candidate {
    pub mode: Mode,
    /// The lowest bits of each float hold the partition. A block that was passed over has the largest float.
    pub guesses: Vec<f32>,
}

impl Candidate {
    pub fn partition(&self, block: usize) -> usize {
        self.guesses[block].to_bits() as usize % PARTITIONS
    }
}

/// What is learnt of a block as a whole.
#[derive(Clone, Copy)]
pub struct Traits {
    /// The error in alpha if the block is stored as opaque.
    pub opaque_error: f32,
    /// 1 if its values are spread out, down to 0 if they lie in clusters that steps can meet, as in text and cut-outs.
    evenness: f32,
}

/// The share of the spread along the axis that is lost between the steps.
#[inline]
fn step_loss(format: Format, subsets: usize) -> f32 {
    let levels = f32::from(format.steps + 1);
    STEP_LOSSES[subsets - 1] / (levels * levels)
}

/// What the precision of the endpoints adds to the error of one channel of a block.
#[inline]
pub fn endpoint_loss(format: Format) -> f32 {
    let coarseness = match format.parity {
        Parity::None => 0.3,
        Parity::PerEnd => 1.3,
        Parity::PerLine => 1.6,
        Parity::Odd => 2.0,
    };
    coarseness * squared_spacing(format) + ROUNDING_LOSS
}

#[inline]
fn squared_spacing(format: Format) -> f32 {
    (1_u32 << (2 * (8 - format.bits[0]))) as f32
}

/// Sums over some texels: of each of `C` channels, then of each product of two. `M` is the number of them.
type Moments<S, const M: usize> = [Floats<S>; M];

#[inline(always)]
fn moments<S: Simd, const C: usize, const M: usize>(texel: [Floats<S>; C]) -> Moments<S, M> {
    let mut moments = [texel[0]; M];
    moments[..C].copy_from_slice(&texel);
    for row in 0..C {
        for column in row..C {
            moments[product_index::<C>(row, column)] = texel[row] * texel[column];
        }
    }
    moments
}

#[inline(always)]
const fn product_index<const C: usize>(row: usize, column: usize) -> usize {
    C + row * C - row * (row + 1) / 2 + column
}

/// The sum of squared distances from the mean, and the part of it that lies along the principal axis.
#[derive(Clone, Copy)]
struct Spread<S: Simd> {
    total: Floats<S>,
    along: Floats<S>,
}

impl<S: Simd> Spread<S> {
    /// Of `count` texels, leaving out the channels that `is_used` denies.
    #[inline(always)]
    fn of<const C: usize, const M: usize>(moments: &Moments<S, M>, count: f32, is_used: [bool; C]) -> Self {
        let zero = Floats::splat(moments[0].simd, 0.0);
        let (mut trace, mut diagonal, mut rest) = (zero, zero, zero);
        for row in 0..C {
            for column in row..C {
                let products = moments[product_index::<C>(row, column)];
                let covariance = products.mul_sub(count, moments[row] * moments[column]);
                if is_used[row] && row == column {
                    trace += covariance;
                    diagonal += covariance * covariance;
                } else if is_used[row] && is_used[column] {
                    rest += covariance * covariance;
                }
            }
        }
        // The matrix's norm is its largest eigenvalue if the others are small. The last term corrects for them.
        let norm = (diagonal + rest + rest).sqrt();
        let across = trace - norm;
        let along = norm - across * across / trace.max(TINY);
        Self { total: trace * (1.0 / count), along: along * (1.0 / count) }
    }

    #[inline(always)]
    fn error(self, step_loss: Floats<S>) -> Floats<S> {
        self.total - self.along + self.along * step_loss
    }
}

/// Counts of the channels of a block that are all 0, all 255, and neither.
#[derive(Clone, Copy)]
struct Extremes<S: Simd> {
    empty: Floats<S>,
    full: Floats<S>,
    others: Floats<S>,
}

impl<S: Simd> Extremes<S> {
    /// From the sum of each channel.
    #[inline(always)]
    fn of(sums: &[Floats<S>]) -> Self {
        let zero = Floats::splat(sums[0].simd, 0.0);
        let (mut empty, mut full) = (zero, zero);
        for &sum in sums {
            empty += (-sum + 1.0).max(0.0);
            full += (sum - (TEXELS as f32 * LARGEST - 1.0)).max(0.0);
        }
        Self { empty, full, others: zero + sums.len() as f32 - empty - full }
    }

    /// Every format stores 0 and 255 exactly, but not both with one parity bit.
    #[inline(always)]
    fn endpoint_error(self, format: Format) -> Floats<S> {
        let clash = if format.parity == Parity::None { 0.0 } else { TEXELS as f32 * squared_spacing(format) };
        self.others * endpoint_loss(format) + self.empty.min(self.full) * clash
    }
}

fn without_guesses(batch: Batch<'_>, mode: Mode) -> Candidate {
    Candidate { mode, guesses: vec![f32::MAX; batch.blocks.len()] }
}

#[inline(always)]
fn record<S: Simd>(candidate: &mut Candidate, numbers: &[usize], guesses: Floats<S>) {
    numbers.iter().zip(guesses.to_array()).for_each(|(&number, guess)| candidate.guesses[number] = guess);
}

/// What one channel loses on a line of 4 and of 8 levels from its least value to its most.
#[inline(always)]
fn lone_losses<S: Simd>(texels: &[[Floats<S>; 4]; TEXELS], channel: usize) -> [Floats<S>; 2] {
    let (simd, first) = (texels[0][channel].simd, texels[0][channel]);
    let (mut least, mut most) = (first, first);
    for texel in texels {
        (least, most) = (least.min(texel[channel]), most.max(texel[channel]));
    }
    let spacings = [(most - least) * (1.0 / 3.0), (most - least) * (1.0 / 7.0)];
    let scales = vectors!(simd, s in 2 => Floats::splat(simd, 1.0) / spacings[s].max(TINY));
    let mut sums = [Floats::splat(simd, 0.0); 2];
    for texel in texels {
        let positions = vectors!(simd, s in 2 => (texel[channel] - least) * scales[s]);
        let misses = vectors!(simd, s in 2 => positions[s] - positions[s].round_ties_even());
        sums = vectors!(simd, s in 2 => sums[s] + misses[s] * misses[s]);
    }
    vectors!(simd, s in 2 => sums[s] * spacings[s] * spacings[s] * FITTED_SHARE)
}

#[inline(always)]
fn evenness<S: Simd>(four_level_loss: Floats<S>, spread: Spread<S>) -> Floats<S> {
    (four_level_loss / (spread.total * EVEN_LOSS).max(TINY)).min(1.0)
}

/// The candidates with one subset.
pub fn undivided(batch: Batch<'_>) -> (Vec<Candidate>, Vec<Traits>) {
    let padded = batch.blocks.len().next_multiple_of(LANES);
    let mut candidates: Vec<_> =
        UNDIVIDED.iter().map(|&mode| Candidate { mode, guesses: Vec::with_capacity(padded) }).collect();
    let (mut traits, mut staging) = (Vec::with_capacity(padded), Staging::default());
    on_path!(batch.path, simd => for group in batch.blocks.chunks(LANES) {
        for (lane, block) in (0..LANES).zip(group) {
            staging.put(lane, block, u16::MAX, TEXELS);
        }
        let zero = Floats::splat(simd, 0.0);
        let (mut texels, mut sums) = ([[zero; 4]; TEXELS], [zero; 14]);
        for (position, texel) in texels.iter_mut().enumerate() {
            *texel = staging.channels(simd, position, RGBA);
            let moments: Moments<_, 14> = moments(*texel);
            sums = vectors!(simd, m in 14 => sums[m] + moments[m]);
        }
        let whole = Spread::of(&sums, TEXELS as f32, [true; 4]);
        let without = [
            Spread::of(&sums, TEXELS as f32, [false, true, true, true]),
            Spread::of(&sums, TEXELS as f32, [true, false, true, true]),
            Spread::of(&sums, TEXELS as f32, [true, true, false, true]),
            Spread::of(&sums, TEXELS as f32, [true, true, true, false]),
        ];
        let mut alone = [[zero; 2]; 4];
        for lone in RGBA {
            alone[lone] = lone_losses(&texels, lone);
        }
        let all_alone = alone[0][0] + alone[1][0] + alone[2][0] + alone[3][0];
        let whole_evenness = evenness(all_alone, whole);
        let evenness_without = vectors!(simd, c in 4 => evenness(all_alone - alone[c][0], without[c]));
        let extremes = Extremes::of(&sums[..4]);
        let opaque_errors = sums[13] - sums[3] * (2.0 * LARGEST) + TEXELS as f32 * LARGEST * LARGEST;
        for candidate in &mut candidates {
            let Mode { format, lone, .. } = candidate.mode;
            let guess = match lone {
                None => {
                    let guess = whole.error(whole_evenness * step_loss(format, 1)) + extremes.endpoint_error(format);
                    let (is_opaque, never) = (opaque_errors.simd_eq(0.0), zero + f32::MAX);
                    if format.parity == Parity::Odd { is_opaque.select(guess, never) } else { is_opaque.select(never, guess) }
                }
                Some((lone, lone_format)) => {
                    let lone_others = Extremes::of(&sums[lone..=lone]).others;
                    let colour = without[lone].error(evenness_without[lone] * step_loss(format, 1));
                    let ends = (extremes.others - lone_others) * endpoint_loss(format) + lone_others * endpoint_loss(lone_format);
                    colour + alone[lone][usize::from(lone_format.steps > 3)] + ends
                }
            };
            candidate.guesses.extend(with_partition(guess, 0).to_array());
        }
        traits.extend((0..group.len()).map(|lane| Traits { opaque_error: opaque_errors[lane], evenness: whole_evenness[lane] }));
    });
    (candidates, traits)
}

#[inline(always)]
fn with_partition<S: Simd>(error: Floats<S>, partition: usize) -> Floats<S> {
    // Rounding can make an error negative, and a subnormal float would be slow.
    ((error.max(0.0) + 1.0).bitcast::<Words<S>>() & -(PARTITIONS as i32) | partition as i32).bitcast()
}

/// For each of `modes`, which have `SUBSETS` subsets and `C` channels, a candidate for each of its best partitions.
pub fn divided<const SUBSETS: usize, const C: usize, const M: usize>(
    batch: Batch<'_>,
    traits: &[Traits],
    numbers: &[usize],
    modes: &[Mode],
    ranks: usize,
) -> Vec<Candidate> {
    let mut candidates: Vec<_> =
        modes.iter().flat_map(|&mode| (0..ranks).map(move |_| without_guesses(batch, mode))).collect();
    on_path!(batch.path, simd => {
        let (zero, mut staging) = (Floats::splat(simd, 0.0), Staging::default());
        let mut table = RowTable([[[zero; M]; 1 << BC_SIDE]; BC_SIDE]);
        let mut spreads = [Spread { total: zero, along: zero }; PARTITIONS];
        for group in numbers.chunks(LANES) {
            let (mut evenness, mut opaque_error) = (zero, zero);
            for (lane, &number) in (0..LANES).zip(group) {
                staging.put(lane, &batch.blocks[number], u16::MAX, TEXELS);
                (evenness[lane], opaque_error[lane]) = (traits[number].evenness, traits[number].opaque_error);
            }
            table.fill::<C>(simd, &staging);
            let whole = table.sum(u16::MAX);
            for (partition, spread) in spreads.iter_mut().enumerate() {
                *spread = table.spread::<SUBSETS, C>(whole, partition);
            }
            let extremes = Extremes::of(&whole[..C]);
            for (candidates, mode) in candidates.chunks_exact_mut(ranks).zip(modes) {
                let floor = extremes.endpoint_error(mode.format) + if mode.is_opaque() { opaque_error } else { zero };
                let step_loss = evenness * step_loss(mode.format, SUBSETS);
                let mut guesses = [zero; PARTITIONS];
                let guesses = &mut guesses[..1 << mode.partition_bits];
                for (partition, (guess, spread)) in guesses.iter_mut().zip(&spreads).enumerate() {
                    *guess = with_partition(spread.error(step_loss) + floor, partition);
                }
                let mut last = zero;
                for candidate in candidates {
                    last = least_above(guesses, last);
                    record(candidate, group, last);
                }
            }
        }
    });
    candidates
}

/// Guesses differ from each other in their partition at least.
#[inline(always)]
fn least_above<S: Simd>(guesses: &[Floats<S>], last: Floats<S>) -> Floats<S> {
    let never = Floats::splat(last.simd, f32::MAX);
    let mut least = never;
    for &guess in guesses {
        least = least.min(guess.simd_gt(last).select(guess, never));
    }
    least
}

/// For each row of a block, the moments of every choice among its texels. Any subset is then four look-ups.
struct RowTable<S: Simd, const M: usize>([[Moments<S, M>; 1 << BC_SIDE]; BC_SIDE]);

impl<S: Simd, const M: usize> RowTable<S, M> {
    #[inline(always)]
    fn fill<const C: usize>(&mut self, simd: S, staging: &Staging) {
        for (y, row) in self.0.iter_mut().enumerate() {
            for x in 0..BC_SIDE {
                let texel: Moments<S, M> =
                    moments::<S, C, M>(staging.channels(simd, y * BC_SIDE + x, std::array::from_fn(|c| c)));
                for earlier in 0..1 << x {
                    row[1 << x | earlier] = vectors!(simd, m in M => row[earlier][m] + texel[m]);
                }
            }
        }
    }

    #[inline(always)]
    fn sum(&self, mask: u16) -> Moments<S, M> {
        let row = |y: usize| &self.0[y][usize::from(mask) >> (y * BC_SIDE) & 0xF];
        let rows = [row(0), row(1), row(2), row(3)];
        vectors!(rows[0][0].simd, m in M => (rows[0][m] + rows[1][m]) + (rows[2][m] + rows[3][m]))
    }

    /// Summed over the subsets of a partition.
    #[inline(always)]
    fn spread<const SUBSETS: usize, const C: usize>(&self, whole: Moments<S, M>, partition: usize) -> Spread<S> {
        let (simd, subsets) = (whole[0].simd, subsets(SUBSETS, partition));
        let (mut rest, mut total, mut along) = (whole, Floats::splat(simd, 0.0), Floats::splat(simd, 0.0));
        for &(mask, _) in &subsets[1..SUBSETS] {
            let part = self.sum(mask);
            rest = vectors!(simd, m in M => rest[m] - part[m]);
            let spread = Spread::of(&part, mask.count_ones() as f32, [true; C]);
            (total, along) = (total + spread.total, along + spread.along);
        }
        let first = Spread::of(&rest, subsets[0].0.count_ones() as f32, [true; C]);
        Spread { total: total + first.total, along: along + first.along }
    }
}
