//! How far two levels of a texture are apart, and how far they may be.
//!
//! Two encoders add different noise, but both keep the mean colour of each block. An edit does not, however small a
//! part of the picture it covers.

use std::fmt;

use serde::Serialize;

use crate::diagnostic::{Result, ensure};
use crate::formats::ddsx::Shape;
use crate::inspect::texture::decode;
use crate::pixels::swizzle::ALPHA;

const PEAK: f64 = 255.0;
const BLOCK_SIDE: usize = 4;
/// In a smaller level the errors of its few blocks do not cancel.
const LEAST_TEXELS_FOR_MEAN: usize = 256;

/// Steps are those of 8 bits, in the worst channel.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Tolerance {
    /// The least peak signal-to-noise ratio.
    psnr_db: f64,
    /// Of the mean of any one block.
    block_steps: f64,
    /// Of the mean of a whole level.
    level_steps: f64,
}

impl Tolerance {
    /// With `alphaCoverage`, daBuild and blkbuild agree to only about 20 dB.
    pub fn scaled(factor: f64) -> Self {
        Self { psnr_db: 18.0 - 20.0 * libm::log10(factor), block_steps: 24.0 * factor, level_steps: 4.0 * factor }
    }

    pub fn allows_any_difference(self) -> bool {
        self.block_steps > 0.0
    }

    pub fn check(self, distance: &Distance) -> Result<()> {
        let Distance { decibels, block_steps, worst_block: (x, y), level_steps } = *distance;
        ensure!(decibels >= self.psnr_db, "{decibels:.1} dB");
        ensure!(
            block_steps <= self.block_steps,
            "{decibels:.1} dB, and the block at {x}, {y} is off by {block_steps:.0} of 255"
        );
        ensure!(
            level_steps <= self.level_steps,
            "{decibels:.1} dB, and its mean colour is off by {level_steps:.1} of 255"
        );
        Ok(())
    }
}

impl fmt::Display for Tolerance {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.allows_any_difference() {
            return formatter.write_str("only if their texels are equal");
        }
        let Self { psnr_db, block_steps, level_steps } = self;
        write!(
            formatter,
            "from {psnr_db:.1} dB, with each block's mean within {block_steps:.0} of 255 and each level's within {level_steps:.1}"
        )
    }
}

pub struct Distance {
    pub decibels: f64,
    block_steps: f64,
    worst_block: (usize, usize),
    level_steps: f64,
}

impl Distance {
    pub fn between(shape: Shape, old: &[u8], new: &[u8]) -> Result<Self> {
        let sides = [decode(shape, old)?, decode(shape, new)?];
        let texel = |side: usize, at: usize| match &sides[side] {
            (_, Some(floats)) => floats.texels[at].map(compress_range),
            (bytes, None) => bytes.texels[at].map(f64::from),
        };
        let (width, height) = sides[0].0.size();
        let side = shape.format.astc_side().unwrap_or(BLOCK_SIDE);
        let mut distance = Self { decibels: 0.0, block_steps: 0.0, worst_block: (0, 0), level_steps: 0.0 };
        let mut squares = [0.0; 4];
        let mut level_sums = [0.0; 4];
        for top in (0..height).step_by(side) {
            for left in (0..width).step_by(side) {
                let mut sums = [0.0; 4];
                for y in top..height.min(top + side) {
                    for x in left..width.min(left + side) {
                        let (before, now) = (texel(0, y * width + x), texel(1, y * width + x));
                        // An encoder may spend nothing on the colour of what is transparent.
                        let opacity = before[ALPHA].max(now[ALPHA]) / PEAK;
                        for channel in 0..4 {
                            let step = now[channel] - before[channel];
                            squares[channel] += step * step;
                            sums[channel] += if channel == ALPHA { step } else { step * opacity };
                        }
                    }
                }
                let steps = largest(sums) / (side.min(width) * side.min(height)) as f64;
                if steps > distance.block_steps {
                    distance.block_steps = steps;
                    distance.worst_block = (left, top);
                }
                level_sums = std::array::from_fn(|channel| level_sums[channel] + sums[channel]);
            }
        }
        let count = width * height;
        if count >= LEAST_TEXELS_FOR_MEAN {
            distance.level_steps = largest(level_sums) / count as f64;
        }
        let number_count = count * (ALPHA + usize::from(squares[ALPHA] > 0.0));
        distance.decibels = 10.0 * libm::log10(PEAK * PEAK * number_count as f64 / squares.iter().sum::<f64>());
        Ok(distance)
    }
}

fn largest(sums: [f64; 4]) -> f64 {
    sums.into_iter().map(f64::abs).fold(0.0, f64::max)
}

/// Up to 1 as a byte would be, and above that by its ratio, as the format and the eye tell bright values apart.
fn compress_range(value: f32) -> f64 {
    let size = f64::from(if value.is_finite() { value.abs() } else { 0.0 });
    PEAK * if size <= 1.0 { size } else { 1.0 + libm::log(size) }.copysign(value.into())
}
