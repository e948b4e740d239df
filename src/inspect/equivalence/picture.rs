//! How far two levels of a texture may be apart.
//!
//! Two encoders add different noise, but both keep the mean colour of each block, and the amount of detail. An edit
//! does not, however small a part of the picture it covers.

use std::fmt;

use serde::Serialize;

use super::distance::Distance;
use crate::diagnostic::{Result, ensure};
use crate::formats::ddsx::Format;

/// Rounding to a format gives even a flat picture this much detail, in steps.
const ROUNDING_DETAIL: f64 = 4.0;

/// Steps are those of 8 bits, in the worst channel.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Tolerance {
    /// The least peak signal-to-noise ratio.
    psnr_db: f64,
    /// Of the mean of any one block.
    block_steps: f64,
    /// Of the mean colours of all blocks, as a root mean square.
    colour_steps: f64,
    /// The same, for a format that has a byte or more for each channel.
    lossless_colour_steps: f64,
    /// Of the mean of a whole level.
    level_steps: f64,
    /// Of the greater amount of detail.
    detail_share: f64,
}

impl Tolerance {
    /// With `alphaCoverage`, daBuild and blkbuild agree to only about 20 dB.
    pub fn scaled(factor: f64) -> Self {
        Self {
            psnr_db: 18.0 - 20.0 * libm::log10(factor),
            block_steps: 24.0 * factor,
            colour_steps: 5.5 * factor,
            lossless_colour_steps: 2.0 * factor,
            level_steps: 4.0 * factor,
            detail_share: 0.2 * factor,
        }
    }

    pub fn allows_any_difference(self) -> bool {
        self.block_steps > 0.0
    }

    pub fn check(self, distance: &Distance, format: Format) -> Result<()> {
        let Distance { decibels, block_steps, worst_block: (x, y), level_steps, colour_steps, detail } = *distance;
        ensure!(decibels >= self.psnr_db, "{decibels:.1} dB");
        ensure!(
            block_steps <= self.block_steps,
            "{decibels:.1} dB, and the block at {x}, {y} is off by {block_steps:.0} of 255"
        );
        ensure!(
            level_steps <= self.level_steps,
            "{decibels:.1} dB, and its mean colour is off by {level_steps:.1} of 255"
        );
        let [before, now] = detail;
        ensure!(
            (before - now).abs() <= self.detail_share * (before.max(now) + ROUNDING_DETAIL),
            "{decibels:.1} dB, and it is {}",
            if now < before { "smoother" } else { "noisier" }
        );
        let most = if is_lossless(format) { self.lossless_colour_steps } else { self.colour_steps };
        ensure!(colour_steps <= most, "{decibels:.1} dB, and its colours are off by {colour_steps:.1} of 255");
        Ok(())
    }
}

fn is_lossless(format: Format) -> bool {
    format.masks().is_some_and(|masks| masks.iter().all(|mask| *mask == 0 || mask.count_ones() >= u8::BITS))
}

impl fmt::Display for Tolerance {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.allows_any_difference() {
            return formatter.write_str("only if their texels are equal");
        }
        let Self { psnr_db, block_steps, colour_steps, lossless_colour_steps, level_steps, detail_share } = self;
        write!(formatter, "from {psnr_db:.1} dB, with as much detail to {:.0}%,", 100.0 * detail_share)?;
        write!(formatter, " each block's mean within {block_steps:.0} of 255,")?;
        write!(formatter, " a usual block's within {colour_steps:.1} ({lossless_colour_steps:.1} if uncompressed),")?;
        write!(formatter, " and each level's within {level_steps:.1}")
    }
}
