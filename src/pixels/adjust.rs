//! Operations on the stored bytes of one image.

use super::swizzle::ALPHA;
use super::{Image, Rgba8};

const COVERAGE_STEPS: usize = 10;
const COVERAGE_MOST_FACTOR: f32 = 4.0;

/// Passes one channel through a function, which is called once for each byte value.
fn remap(image: &mut Image, channel: usize, new_value: impl Fn(f32) -> f32) {
    let table: [u8; 256] = std::array::from_fn(|byte| new_value(byte as f32) as u8);
    image.update(|mut texel| {
        texel[channel] = table[usize::from(texel[channel])];
        texel
    });
}

/// Turns smoothness in red into one minus roughness.
pub fn smoothness_to_inverse_roughness(image: &mut Image) {
    remap(image, 0, |red| {
        let root = 1.0 - 0.7 * f64::from(red / 255.0);
        (255.0 - 255.0 * root * root * root).floor() as f32
    });
}

/// Lays `image` over `base`, which has the same size, and takes the alpha of `base`.
pub fn lay_over(image: &mut Image, base: &Image) {
    image.update_with(base, |over, under| {
        let blend = |channel: usize| {
            let (alpha, over, under) = (i32::from(over[ALPHA]), i32::from(over[channel]), i32::from(under[channel]));
            (under + (over - under) * alpha / 255) as u8
        };
        [blend(0), blend(1), blend(2), under[ALPHA]]
    });
}

/// Moves a channel towards `target`, in 0..1, by the share `weight`.
pub fn fade(image: &mut Image, channel: usize, target: f32, weight: f32) {
    remap(image, channel, |byte| byte + (target * 255.0 - byte) * weight);
}

/// How many texels have each alpha.
pub struct AlphaCounts([usize; 256]);

impl AlphaCounts {
    pub fn of(image: &Image) -> Self {
        let mut counts = [0; 256];
        image.texels.iter().for_each(|texel| counts[usize::from(texel[ALPHA])] += 1);
        Self(counts)
    }

    /// The share of texels whose alpha, times `factor`, reaches the threshold.
    fn coverage(&self, threshold: i32, factor: f32) -> f64 {
        let passing = self.0.iter().enumerate().filter(|&(alpha, _)| alpha as f32 * factor >= threshold as f32);
        passing.map(|(_, count)| count).sum::<usize>() as f64 / self.0.iter().sum::<usize>() as f64
    }
}

/// Raises a mip's alpha until about as large a share of it passes an alpha test as of the top level.
pub fn restore_coverage(mip: &mut Image, top: &AlphaCounts, threshold: i32) {
    let (counts, target) = (AlphaCounts::of(mip), top.coverage(threshold, 1.0));
    if counts.coverage(threshold, 1.0) >= target {
        return;
    }
    let (mut low, mut high, mut factor) = (0.0, COVERAGE_MOST_FACTOR, 1.0);
    for _ in 0..COVERAGE_STEPS {
        match counts.coverage(threshold, factor).total_cmp(&target) {
            std::cmp::Ordering::Less => low = factor,
            std::cmp::Ordering::Greater => high = factor,
            std::cmp::Ordering::Equal => break,
        }
        factor = (low + high) / 2.0;
    }
    remap(mip, ALPHA, |alpha| alpha * factor);
}

/// Spreads the colour of texels whose alpha reaches the threshold over the others, in ever larger aligned squares,
/// so that filtering does not pull a stray colour into a cut-out's edge.
pub fn pad_colour(image: &mut Image, threshold: i32) {
    let is_known = |texel: Rgba8| i32::from(texel[ALPHA]) >= threshold;
    // After each round a square is known or unknown as a whole, so one flag stands for it.
    let mut known = image.map(is_known);
    for half_side in (0..).map(|round| 1 << round) {
        let mut changed = false;
        let (columns, rows) = (known.width.div_ceil(2), known.height.div_ceil(2));
        let mut merged = Vec::with_capacity(columns * rows);
        for (column, row) in (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row))) {
            let quarters = |wanted: bool| {
                let (known, corners) = (&known, (0..4).map(move |at| (2 * column + at % 2, 2 * row + at / 2)));
                corners.filter(move |&(x, y)| x < known.width && y < known.height && known.row(y)[x] == wanted)
            };
            let any_known = quarters(true).next().is_some();
            if any_known && quarters(false).next().is_some() {
                spread_mean(image, half_side, quarters(true), quarters(false));
                changed = true;
            }
            merged.push(any_known);
        }
        if !changed {
            return;
        }
        known = Image { width: columns, height: rows, texels: merged };
    }
}

/// Gives the squares `to` the mean colour of the squares `from`. Positions count squares of `side` texels.
fn spread_mean(
    image: &mut Image,
    side: usize,
    from: impl Iterator<Item = (usize, usize)>,
    to: impl Iterator<Item = (usize, usize)>,
) {
    let (width, height) = image.size();
    let row_spans = move |(column, row): (usize, usize)| {
        let (left, right) = (column * side, ((column + 1) * side).min(width));
        (row * side..((row + 1) * side).min(height)).map(move |y| y * width + left..y * width + right)
    };
    let (mut sums, mut count) = ([0_u64; 3], 0);
    for texel in from.flat_map(row_spans).flat_map(|span| &image.texels[span]) {
        sums.iter_mut().zip(texel).for_each(|(sum, &byte)| *sum += u64::from(byte));
        count += 1;
    }
    let mean = sums.map(|sum| (sum / count) as u8);
    for span in to.flat_map(row_spans) {
        image.texels[span].iter_mut().for_each(|texel| texel[..ALPHA].copy_from_slice(&mean));
    }
}
