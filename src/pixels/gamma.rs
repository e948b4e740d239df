//! Between stored bytes and linear light, by a plain power. Both ways are table look-ups.

use std::ops::RangeInclusive;

use super::{Linear, Rgba8};

/// The powers for which the tables are exact.
pub const GAMMA_RANGE: RangeInclusive<f32> = 0.25..=10.0;

/// A bucket is the floats that agree above this bit. It spans less than one 8-bit step at every allowed gamma.
const BUCKET_SHIFT: u32 = 13;

/// Looked up like the other channels, which is faster than converting it.
static ALPHAS: [f32; 256] = {
    let (mut alphas, mut byte) = ([0.0; 256], 0);
    while byte < alphas.len() {
        alphas[byte] = byte as f32 * (1.0 / 255.0);
        byte += 1;
    }
    alphas
};

/// Which byte a value between two of them becomes.
#[derive(Clone, Copy)]
pub enum Rounding {
    Nearest,
    Down,
}

/// The conversion for one gamma. It applies to R, G and B; alpha is always linear.
pub struct Gamma {
    is_linear: bool,
    /// Added to a value in 8-bit steps before it is cut to a whole number.
    bias: f32,
    linear: [f32; 256],
    /// The least linear value that is stored as more than each byte.
    limits: [f32; 256],
    /// The byte for the start of each bucket, from that of `darkest` up to that of 1.
    buckets: Vec<u8>,
    darkest: f32,
}

fn bucket(value: f32) -> usize {
    (value.to_bits() >> BUCKET_SHIFT) as usize
}

impl Gamma {
    /// `gamma` lies in [`GAMMA_RANGE`].
    pub fn new(gamma: f32, rounding: Rounding) -> Self {
        let bias = match rounding {
            Rounding::Nearest => 0.5,
            // Enough that a flat colour does not slip to the byte below through the error of its sum.
            Rounding::Down => 1.0 / 128.0,
        };
        // Worked in double precision, so that the last bit of a maths library does not reach the tables.
        let power = |steps: f64| libm::pow(steps / 255.0, gamma.into()) as f32;
        let limits: [f32; 256] = std::array::from_fn(|byte| power(byte as f64 + 1.0 - f64::from(bias)));
        let darkest = limits[0] / 2.0;
        let mut buckets = Vec::new();
        for (byte, &limit) in (0..=u8::MAX).zip(&limits) {
            buckets.resize(bucket(limit.min(1.0)) + 1 - bucket(darkest), byte);
        }
        let linear = std::array::from_fn(|byte| power(byte as f64));
        Self { is_linear: gamma == 1.0, bias, linear, limits, buckets, darkest }
    }

    pub fn is_linear(&self) -> bool {
        self.is_linear
    }

    #[inline(always)]
    pub fn decode(&self, [red, green, blue, alpha]: Rgba8) -> Linear {
        let linear = |byte: u8| self.linear[usize::from(byte)];
        [linear(red), linear(green), linear(blue), ALPHAS[usize::from(alpha)]]
    }

    /// Values outside 0..1 are clamped.
    #[inline(always)]
    pub fn encode(&self, [red, green, blue, alpha]: Linear) -> Rgba8 {
        let stored = |value: f32| {
            let value = if value > self.darkest { value } else { self.darkest };
            let value = if value < 1.0 { value } else { 1.0 };
            let byte = self.buckets[bucket(value) - bucket(self.darkest)];
            byte + u8::from(value >= self.limits[usize::from(byte)])
        };
        [stored(red), stored(green), stored(blue), (alpha * 255.0 + self.bias) as u8]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GAMMAS: [f32; 4] = [*GAMMA_RANGE.start(), 1.0, 2.2, *GAMMA_RANGE.end()];

    #[test]
    fn every_byte_comes_back() {
        for gamma in GAMMAS.into_iter().flat_map(|power| [Rounding::Nearest, Rounding::Down].map(|way| (power, way))) {
            let gamma = Gamma::new(gamma.0, gamma.1);
            (0..=255).for_each(|byte| assert_eq!(gamma.encode(gamma.decode([byte; 4])), [byte; 4]));
            assert_eq!(gamma.encode([-1.0, 7.0, f32::NAN, 7.0]), [0, 255, 0, 255]);
        }
    }

    #[test]
    fn tables_agree_with_the_power() {
        for power in GAMMAS {
            let gamma = Gamma::new(power, Rounding::Nearest);
            for steps in (0..25_500).map(|hundredths| (hundredths as f32 + 0.5) / 100.0) {
                assert_eq!(gamma.encode([(steps / 255.0).powf(power); 4])[0], steps.round() as u8);
            }
        }
    }
}
