//! Uncompressed texel formats: little-endian words with a bit field for each channel, and floats.

use rayon::prelude::*;

use super::image::JOB_TEXELS;
use super::swizzle::ALPHA;
use super::{Linear, Rgba8};

/// A format of one to four bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub bytes: usize,
    /// The bits of R, G, B and A; 0 for a channel that is not stored.
    pub masks: [u32; 4],
}

impl Layout {
    const BGRA: Self = Self { bytes: 4, masks: [0xFF_0000, 0xFF00, 0xFF, 0xFF00_0000] };

    /// For fields of at most 8 bits.
    pub fn pack(self, texels: &[Rgba8]) -> Vec<u8> {
        if self == Self::BGRA {
            let swapped = texels.par_iter().with_min_len(JOB_TEXELS).map(|&[r, g, b, a]| [b, g, r, a]);
            return swapped.collect::<Vec<_>>().into_flattened();
        }
        let fields: [[u32; 256]; 4] = self.masks.map(|mask| {
            std::array::from_fn(|byte| narrow(byte as u32, mask.count_ones()) << (mask.trailing_zeros() % 32))
        });
        let mut bytes = Vec::with_capacity(texels.len() * self.bytes + size_of::<u32>());
        for texel in texels {
            let word = fields.iter().zip(texel).fold(0, |word, (field, &byte)| word | field[usize::from(byte)]);
            let end = bytes.len() + self.bytes;
            bytes.extend_from_slice(&word.to_le_bytes());
            bytes.truncate(end);
        }
        bytes
    }

    /// A missing colour is 0, and missing alpha 255.
    pub fn unpack(self, bytes: &[u8]) -> Vec<Rgba8> {
        let texel = |bytes: &[u8]| {
            let word = bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
            std::array::from_fn(|channel| match self.masks[channel] {
                0 if channel == ALPHA => u8::MAX,
                0 => 0,
                mask => {
                    let (value, most) = ((word & mask) >> mask.trailing_zeros(), mask >> mask.trailing_zeros());
                    ((value * 255 + most / 2) / most) as u8
                }
            })
        };
        bytes.par_chunks_exact(self.bytes).with_min_len(JOB_TEXELS).map(texel).collect()
    }
}

/// A byte in fewer bits, rounded as daBuild rounds it.
fn narrow(byte: u32, bits: u32) -> u32 {
    match bits {
        0 => 0,
        1 => u32::from(byte >= 127),
        _ => (byte + (0xFF >> bits)) * ((1 << bits) - 1) / 255,
    }
}

/// How one channel of a wide format is stored.
#[derive(Clone, Copy)]
pub enum Sample {
    Fraction16,
    Half,
    Float,
}

/// Reads texels of one to four channels, in the order R, G, B, A. A missing colour is 0, and missing alpha 1.
pub fn unpack_wide(bytes: &[u8], sample: Sample, channels: usize) -> Vec<Linear> {
    let size = if matches!(sample, Sample::Float) { 4 } else { 2 };
    let value = |bytes: &[u8]| match sample {
        Sample::Fraction16 => f32::from(u16::from_le_bytes([bytes[0], bytes[1]])) / f32::from(u16::MAX),
        Sample::Half => half::f16::from_le_bytes([bytes[0], bytes[1]]).to_f32(),
        Sample::Float => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
    };
    let texel = |bytes: &[u8]| {
        let mut texel = [0.0, 0.0, 0.0, 1.0];
        texel.iter_mut().zip(bytes.chunks_exact(size)).for_each(|(channel, bytes)| *channel = value(bytes));
        texel
    };
    bytes.chunks_exact(size * channels).map(texel).collect()
}
