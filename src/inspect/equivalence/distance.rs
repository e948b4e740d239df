//! How far two levels of a texture are apart.

use crate::diagnostic::Result;
use crate::formats::ddsx::{Format, Shape};
use crate::inspect::texture::decode;
use crate::pixels::swizzle::ALPHA;

const PEAK: f64 = 255.0;
const BLOCK_SIDE: usize = 4;
/// In a smaller level the errors of its few blocks do not cancel.
const LEAST_TEXELS_FOR_MEAN: usize = 256;

/// Steps are those of 8 bits. The last three are 0 for a small level.
pub struct Distance {
    pub decibels: f64,
    pub block_steps: f64,
    pub worst_block: (usize, usize),
    pub level_steps: f64,
    /// The root mean square over the blocks' mean colours, in the worst of red, green and blue.
    pub colour_steps: f64,
    /// How far texels are from the mean of their block, on each side.
    pub detail: [f64; 2],
}

/// Sums over the texels of one block, by channel.
#[derive(Default)]
struct Sums {
    texels: f64,
    steps: [f64; 4],
    squared_steps: [f64; 4],
    /// Of red, green and blue on each side.
    values: [[f64; ALPHA]; 2],
    squared_values: [f64; 2],
}

/// Before and now.
type TexelPair = [[f64; 4]; 2];

/// A DXT encoder may spend a block's colours on its most opaque texels, so the others count by their share of that.
fn excuse_transparent(block: &mut [TexelPair]) {
    let opacity = |[before, now]: &TexelPair| before[ALPHA].min(now[ALPHA]) + 1.0;
    let most = block.iter().map(opacity).fold(1.0, f64::max);
    for pair in block {
        let share = opacity(pair) / most;
        let [before, now] = pair;
        for (before, now) in before.iter().zip(now).take(ALPHA) {
            *now = before + (*now - before) * share;
        }
    }
}

impl Sums {
    fn of(block: &[TexelPair]) -> Self {
        let mut sums = Self::default();
        block.iter().for_each(|&pair| sums.add(pair));
        sums
    }

    fn add(&mut self, texels: TexelPair) {
        self.texels += 1.0;
        for (channel, (before, now)) in texels[0].iter().zip(texels[1]).enumerate() {
            let step = now - before;
            self.steps[channel] += step;
            self.squared_steps[channel] += step * step;
        }
        for (side, texel) in texels.iter().enumerate() {
            for (sum, value) in self.values[side].iter_mut().zip(texel) {
                *sum += value;
                self.squared_values[side] += value * value;
            }
        }
    }

    /// The sum of the squared distances from the mean colour.
    fn spread(&self, side: usize) -> f64 {
        self.squared_values[side] - self.values[side].iter().map(|sum| sum * sum / self.texels).sum::<f64>()
    }
}

impl Distance {
    pub fn between(shape: Shape, old: &[u8], new: &[u8]) -> Result<Self> {
        let sides = [decode(shape, old)?, decode(shape, new)?];
        let texels_at = |at: usize| {
            sides.each_ref().map(|side| match side {
                (_, Some(floats)) => floats.texels[at].map(compress_range),
                (bytes, None) => bytes.texels[at].map(f64::from),
            })
        };
        let favours_opaque =
            matches!(shape.format, Format::Dxt1 | Format::Dxt2 | Format::Dxt3 | Format::Dxt4 | Format::Dxt5);
        let (width, height) = sides[0].0.size();
        let side = shape.format.astc_side().unwrap_or(BLOCK_SIDE);
        let (mut block_steps, mut worst_block) = (0.0, (0, 0));
        let mut level_steps = [0.0; 4];
        let mut squared_steps = [0.0; 4];
        let mut squared_means = [0.0; ALPHA];
        let mut spreads = [0.0; 2];
        let mut texels = Vec::new();
        for top in (0..height).step_by(side) {
            for left in (0..width).step_by(side) {
                texels.clear();
                for y in top..height.min(top + side) {
                    texels.extend((left..width.min(left + side)).map(|x| texels_at(y * width + x)));
                }
                if favours_opaque {
                    excuse_transparent(&mut texels);
                }
                let block = Sums::of(&texels);
                let steps = largest(&block.steps) / (side.min(width) * side.min(height)) as f64;
                if steps > block_steps {
                    (block_steps, worst_block) = (steps, (left, top));
                }
                for channel in 0..4 {
                    level_steps[channel] += block.steps[channel];
                    squared_steps[channel] += block.squared_steps[channel];
                }
                for (sum, steps) in squared_means.iter_mut().zip(block.steps) {
                    *sum += steps * steps / block.texels;
                }
                spreads = [0, 1].map(|side| spreads[side] + block.spread(side));
            }
        }
        let count = (width * height) as f64;
        let number_count = count * (ALPHA + usize::from(squared_steps[ALPHA] > 0.0)) as f64;
        let decibels = 10.0 * libm::log10(PEAK * PEAK * number_count / squared_steps.iter().sum::<f64>());
        let mut distance =
            Self { decibels, block_steps, worst_block, level_steps: 0.0, colour_steps: 0.0, detail: [0.0; 2] };
        if width * height >= LEAST_TEXELS_FOR_MEAN {
            distance.level_steps = largest(&level_steps) / count;
            distance.colour_steps = (largest(&squared_means) / count).sqrt();
            distance.detail = spreads.map(|spread| (spread.max(0.0) / (ALPHA as f64 * count)).sqrt());
        }
        Ok(distance)
    }
}

fn largest(sums: &[f64]) -> f64 {
    sums.iter().copied().map(f64::abs).fold(0.0, f64::max)
}

/// Up to 1 as a byte would be, and above that by its ratio, as the format and the eye tell bright values apart.
fn compress_range(value: f32) -> f64 {
    let size = f64::from(if value.is_finite() { value.abs() } else { 0.0 });
    PEAK * if size <= 1.0 { size } else { 1.0 + libm::log(size) }.copysign(value.into())
}
