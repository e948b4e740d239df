//! The BC1 colour block: two 5:6:5 endpoints and a two-bit choice per texel among the colours between them.
//!
//! The fit starts from several stretches of the block's principal axis. From each it alternates between choosing the
//! nearest colours and solving for the endpoints, and every error is that of the palette as it is decoded.

use std::sync::LazyLock;

use glam::{Mat3, Vec3};

use super::line_fit::LineFit;
use super::{Block, Effort};

/// The kinds of block that may be written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Modes {
    FourColour,
    /// Three-colour blocks too, without their transparent choice.
    Opaque,
    /// Texels with alpha below one half are transparent.
    Cutout,
}

const CHANNEL_BITS: [u32; 3] = [5, 6, 5];
const LEAST_OPAQUE_ALPHA: u8 = 128;
const TRANSPARENT_CHOICE: u32 = 3;
/// Where the starting endpoints lie, with the block's colours running from 0 to 1. The best come first.
const STARTS: [(f32, f32); 7] =
    [(0.0, 1.0), (0.15, 0.85), (-0.35, 1.0), (0.0, 1.35), (0.2, 1.05), (-0.05, 0.8), (-0.6, 1.6)];
const MOST_REFINEMENTS: usize = 6;

type Colour = [i32; 3];
/// For each channel, the stored values of the two endpoints.
type Endpoints = [[i32; 2]; 3];

#[derive(Clone, Copy)]
struct Fit {
    /// Steps from one endpoint to the other: 3 in a four-colour block, 2 in a three-colour one.
    steps: usize,
    endpoints: Endpoints,
    /// Each colour's step.
    positions: [u8; 16],
    error: i32,
}

pub fn encode(block: &Block, modes: Modes, effort: Effort) -> [u8; 8] {
    let opaque = block.map(|texel| modes != Modes::Cutout || texel[3] >= LEAST_OPAQUE_ALPHA);
    let (mut colours, mut count) = ([[0; 3]; 16], 0);
    for (&[red, green, blue, _], _) in block.iter().zip(opaque).filter(|&(_, opaque)| opaque) {
        colours[count] = [red, green, blue].map(i32::from);
        count += 1;
    }
    let colours = &colours[..count];
    let fit = if count < block.len() {
        best_fit(colours, 2, effort)
    } else {
        let four = best_fit(colours, 3, effort);
        let try_three = modes != Modes::FourColour && effort >= Effort::Normal && four.error > 0;
        if try_three { better(four, best_fit(colours, 2, effort)) } else { four }
    };
    pack(&fit, &opaque)
}

fn better(first: Fit, second: Fit) -> Fit {
    if second.error < first.error { second } else { first }
}

fn best_fit(colours: &[Colour], steps: usize, effort: Effort) -> Fit {
    let point = |colour: &Colour| Vec3::from(colour.map(|value| value as f32));
    let mean = colours.iter().map(point).sum::<Vec3>() / colours.len().max(1) as f32;
    let flat = choose(colours, steps, single_colour(mean, steps));
    if colours.iter().all(|colour| *colour == colours[0]) {
        return flat;
    }
    let offsets = colours.iter().map(|colour| point(colour) - mean);
    let axis = principal_axis(offsets.clone());
    let along = offsets.map(|offset| offset.dot(axis));
    let (least, most) = along.fold((0.0_f32, 0.0_f32), |(least, most), at| (least.min(at), most.max(at)));
    let starts = if effort >= Effort::Normal { &STARTS[..] } else { &STARTS[..1] };
    let fits = starts.iter().map(|&(from, to)| {
        let ends = [from, to].map(|share| mean + axis * (least + (most - least) * share));
        let endpoints = [0, 1, 2].map(|channel| ends.map(|end| quantise(end[channel], CHANNEL_BITS[channel])));
        refine(colours, choose(colours, steps, endpoints))
    });
    fits.fold(flat, better)
}

/// Power iteration on the covariance, from its longest column.
fn principal_axis(offsets: impl Iterator<Item = Vec3>) -> Vec3 {
    let covariance: Mat3 = offsets.map(|v| Mat3::from_cols(v * v.x, v * v.y, v * v.z)).sum();
    let longer = |a: Vec3, b: Vec3| if b.length_squared() > a.length_squared() { b } else { a };
    let start = longer(longer(covariance.x_axis, covariance.y_axis), covariance.z_axis);
    (0..6).fold(start, |axis, _| (covariance * axis).normalize_or_zero())
}

fn quantise(value: f32, bits: u32) -> i32 {
    let largest = (1 << bits) - 1;
    ((value * largest as f32 / 255.0 + 0.5) as i32).clamp(0, largest)
}

/// One channel of the palette as it is decoded.
fn ramp(ends: [i32; 2], bits: u32, steps: usize) -> [i32; 4] {
    let expand = |stored: i32| stored << (8 - bits) | stored >> (2 * bits - 8);
    let (from, to) = (expand(ends[0]), expand(ends[1]));
    if steps == 3 { [from, (2 * from + to) / 3, (from + 2 * to) / 3, to] } else { [from, (from + to) / 2, to, to] }
}

/// Gives each colour its nearest step.
fn choose(colours: &[Colour], steps: usize, endpoints: Endpoints) -> Fit {
    let [reds, greens, blues] = [0, 1, 2].map(|channel| ramp(endpoints[channel], CHANNEL_BITS[channel], steps));
    let mut fit = Fit { steps, endpoints, positions: [0; 16], error: 0 };
    for (&[red, green, blue], position) in colours.iter().zip(&mut fit.positions) {
        let mut nearest = i32::MAX;
        for step in 0..steps + 1 {
            let (red, green, blue) = (red - reds[step], green - greens[step], blue - blues[step]);
            let distance = red * red + green * green + blue * blue;
            if distance < nearest {
                (nearest, *position) = (distance, step as u8);
            }
        }
        fit.error += nearest;
    }
    fit
}

fn refine(colours: &[Colour], mut fit: Fit) -> Fit {
    for _ in 0..MOST_REFINEMENTS {
        let Some(endpoints) = solve(colours, &fit).filter(|solved| *solved != fit.endpoints) else { break };
        let next = choose(colours, fit.steps, endpoints);
        if next.error >= fit.error {
            break;
        }
        fit = next;
    }
    fit
}

/// The best endpoints for the steps chosen: least squares, then the best of the stored values around that.
fn solve(colours: &[Colour], fit: &Fit) -> Option<Endpoints> {
    let (mut counts, mut sums) = ([0; 4], [[0; 4]; 3]);
    for (colour, &position) in colours.iter().zip(&fit.positions) {
        counts[usize::from(position)] += 1;
        (0..3).for_each(|channel| sums[channel][usize::from(position)] += colour[channel]);
    }
    let line = LineFit::new(&counts[..=fit.steps])?;
    Some([0, 1, 2].map(|channel| {
        let (bits, sums) = (CHANNEL_BITS[channel], sums[channel]);
        let [from, to] = line.ends(&sums).map(|end| quantise(end, bits));
        let around = |stored: i32| (stored - 1).max(0)..(stored + 2).min(1 << bits);
        let mut best = (i32::MAX, [from, to]);
        for from in around(from) {
            for to in around(to) {
                // The squared error, less the part that no choice of endpoints changes.
                let values = ramp([from, to], bits, fit.steps);
                let error = (0..4).map(|step| values[step] * (counts[step] * values[step] - 2 * sums[step])).sum();
                if error < best.0 {
                    best = (error, [from, to]);
                }
            }
        }
        best.1
    }))
}

/// The endpoints whose first step between them comes nearest to one colour.
fn single_colour(colour: Vec3, steps: usize) -> Endpoints {
    type Table = [[i32; 2]; 256];
    static TABLES: LazyLock<[[Table; 2]; 2]> =
        LazyLock::new(|| [2, 3].map(|steps| [5, 6].map(|bits| table(bits, steps))));

    fn table(bits: u32, steps: usize) -> Table {
        // Close endpoints win ties, because decoders differ slightly in where they put the steps.
        let mut exact: [Option<[i32; 2]>; 256] = [None; 256];
        for ends in (0..1 << bits).flat_map(|from| (0..1 << bits).map(move |to| [from, to])) {
            let known = &mut exact[ramp(ends, bits, steps)[1] as usize];
            if known.is_none_or(|[from, to]| (ends[0] - ends[1]).abs() < (from - to).abs()) {
                *known = Some(ends);
            }
        }
        std::array::from_fn(|value| {
            let outwards = (0..256).flat_map(|miss| [value.saturating_sub(miss), (value + miss).min(255)]);
            outwards.filter_map(|value| exact[value]).next().unwrap_or_default()
        })
    }

    [0, 1, 2].map(|channel| TABLES[steps - 2][CHANNEL_BITS[channel] as usize - 5][(colour[channel] + 0.5) as usize])
}

/// A block is four-colour if its first endpoint is the greater number.
fn pack(fit: &Fit, opaque: &[bool; 16]) -> [u8; 8] {
    let [red, green, blue] = fit.endpoints;
    let [from, to] = [0, 1].map(|end| (red[end] << 11 | green[end] << 5 | blue[end]) as u64);
    let swap = if fit.steps == 3 { from < to } else { from > to };
    let choice_of_step = match (fit.steps, swap) {
        _ if from == to => [0; 4],
        (3, false) => [0, 2, 3, 1],
        (3, true) => [1, 3, 2, 0],
        (_, false) => [0, 2, 1, 1],
        (_, true) => [1, 2, 0, 0],
    };
    let mut choices = fit.positions.iter().map(|&step| choice_of_step[usize::from(step)]);
    let mut bits = if swap { to | from << 16 } else { from | to << 16 };
    for (index, &opaque) in opaque.iter().enumerate() {
        let choice = if opaque { choices.next().unwrap_or(0) } else { TRANSPARENT_CHOICE };
        bits |= u64::from(choice) << (32 + 2 * index);
    }
    bits.to_le_bytes()
}
