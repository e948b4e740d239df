//! The BC4 block, which is also BC3's alpha and each half of BC5: two endpoints and a three-bit choice per texel.

use super::Effort;
use super::line_fit::LineFit;

/// Steps from the low endpoint to the high one in a block that spends all eight choices on them.
const FULL_STEPS: usize = 7;
/// The same in a block that keeps two choices for 0 and 255.
const SHORT_STEPS: usize = 5;
const MOST_REFINEMENTS: usize = 8;

#[derive(Clone, Copy)]
struct Fit {
    steps: usize,
    ends: [i32; 2],
    /// Each value's step. In a short block, 6 is zero and 7 is 255.
    positions: [u8; 16],
    error: i32,
}

pub fn encode(values: &[u8; 16], effort: Effort) -> [u8; 8] {
    let values = values.map(i32::from);
    let (low, high) = range(values.iter().copied());
    let mut best = search(&values, FULL_STEPS, low, high, effort);
    if best.error > 0 && effort > Effort::Draft {
        // Values that 0 or 255 serve about as well as a step would need not stretch the endpoints.
        let margin = (high - low) / 16;
        let (low, high) = range(values.iter().copied().filter(|value| (margin + 1..255 - margin).contains(value)));
        best = better(best, search(&values, SHORT_STEPS, low.min(high), high, effort));
    }
    pack(&best)
}

fn range(values: impl Iterator<Item = i32>) -> (i32, i32) {
    values.fold((255, 0), |(low, high), value| (low.min(value), high.max(value)))
}

fn better(first: Fit, second: Fit) -> Fit {
    if second.error < first.error { second } else { first }
}

fn search(values: &[i32; 16], steps: usize, low: i32, high: i32, effort: Effort) -> Fit {
    let mut best = refine(values, choose(values, steps, [low, high]));
    // Other starts move each endpoint by thirds of a step, and the last pass tries the neighbours of the best.
    let (thirds, reach) = match effort {
        Effort::Draft | Effort::Fastest => return best,
        Effort::Normal | Effort::Production => (&[0, 2][..], 1),
        Effort::Highest => (&[-6, -4, -3, -2, -1, 0, 1, 2, 3, 4][..], 3),
    };
    let inset = |thirds: i32| thirds * (high - low).max(3 * steps as i32) / (3 * steps as i32);
    for (&up, &down) in thirds.iter().flat_map(|up| thirds.iter().map(move |down| (up, down))) {
        if best.error == 0 {
            return best;
        }
        best = better(best, refine(values, choose(values, steps, [low + inset(up), high - inset(down)])));
    }
    let [low, high] = best.ends;
    let neighbours = (-reach..=reach).flat_map(|up| (-reach..=reach).map(move |down| [low + up, high - down]));
    neighbours.map(|ends| choose(values, steps, ends)).fold(best, better)
}

/// Gives each value its nearest choice.
fn choose(values: &[i32; 16], steps: usize, ends: [i32; 2]) -> Fit {
    let low = ends[0].clamp(0, 255);
    let high = ends[1].clamp(low, 255);
    let mut palette = [0, 0, 0, 0, 0, 0, 0, 255];
    for (step, entry) in (0..).zip(&mut palette[..=steps]) {
        *entry = low + (high - low) * step / steps as i32;
    }
    let mut fit = Fit { steps, ends: [low, high], positions: [0; 16], error: 0 };
    for (value, position) in values.iter().zip(&mut fit.positions) {
        // The choice rides in the low bits, so the least key is the nearest choice.
        let mut nearest = i32::MAX;
        for (step, entry) in (0..).zip(palette) {
            nearest = nearest.min(((value - entry) * (value - entry)) << 3 | step);
        }
        *position = (nearest & 7) as u8;
        fit.error += nearest >> 3;
    }
    fit
}

fn refine(values: &[i32; 16], mut fit: Fit) -> Fit {
    for _ in 0..MOST_REFINEMENTS {
        let (mut counts, mut sums) = ([0; 8], [0; 8]);
        for (value, &position) in values.iter().zip(&fit.positions) {
            counts[usize::from(position)] += 1;
            sums[usize::from(position)] += value;
        }
        let Some(line) = LineFit::new(&counts[..=fit.steps]) else { break };
        // Steps are rounded down when decoded, so the endpoints lean up.
        let ends = line.ends(&sums[..=fit.steps]).map(|end| (end + 0.75) as i32);
        let next = choose(values, fit.steps, ends);
        if next.error >= fit.error {
            break;
        }
        fit = next;
    }
    fit
}

/// A block has the full steps if its first endpoint is the greater.
fn pack(fit: &Fit) -> [u8; 8] {
    let [low, high] = fit.ends.map(|end| end as u64);
    let (ends, choice_of_step): (u64, [u64; 8]) = if fit.steps == FULL_STEPS {
        (high | low << 8, [1, 7, 6, 5, 4, 3, 2, 0])
    } else {
        (low | high << 8, [0, 2, 3, 4, 5, 1, 6, 7])
    };
    let choices = fit.positions.iter().rev().fold(0, |bits, &step| bits << 3 | choice_of_step[usize::from(step)]);
    (ends | choices << 16).to_le_bytes()
}
