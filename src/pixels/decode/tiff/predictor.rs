//! TIFF predictors, which store each sample as its difference from the one to its left.

use super::layout::Layout;
use crate::diagnostic::{Result, bail};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Predictor {
    None,
    Horizontal,
    /// Differences of bytes, after each row is sorted into planes from the most significant byte down.
    FloatingPoint,
}

impl Predictor {
    pub fn new(code: usize, bits: usize) -> Result<Self> {
        match (code, bits) {
            (1, _) => Ok(Self::None),
            (2, 8 | 16 | 32 | 64) => Ok(Self::Horizontal),
            (3, 16 | 32 | 64) => Ok(Self::FloatingPoint),
            _ => bail!("predictor {code} is not supported for {bits}-bit samples"),
        }
    }

    pub fn undo(self, layout: &Layout<'_>, rows: &mut [u8]) {
        let (samples, size) = (layout.interleaved_samples(), layout.encoding.bits / 8);
        let big_endian = layout.encoding.big_endian;
        for row in rows.chunks_exact_mut(layout.row_bytes()) {
            match self {
                Self::None => return,
                Self::Horizontal if size == 1 => add_bytes(row, samples),
                Self::Horizontal => add_wide_samples(row, samples, size, big_endian),
                Self::FloatingPoint => {
                    add_bytes(row, samples);
                    interleave_planes(row, size, big_endian);
                }
            }
        }
    }
}

fn add_bytes(row: &mut [u8], samples: usize) {
    /// With the pixel's size known, the running sums stay in registers.
    fn add_pixels<const N: usize>(row: &mut [u8]) {
        let mut sums = [0_u8; N];
        for pixel in row.as_chunks_mut::<N>().0 {
            sums = std::array::from_fn(|sample| sums[sample].wrapping_add(pixel[sample]));
            *pixel = sums;
        }
    }
    match samples {
        3 => add_pixels::<3>(row),
        4 => add_pixels::<4>(row),
        _ => (samples..row.len()).for_each(|index| row[index] = row[index].wrapping_add(row[index - samples])),
    }
}

fn add_wide_samples(row: &mut [u8], samples: usize, size: usize, big_endian: bool) {
    for start in (samples * size..row.len()).step_by(size) {
        let mut carry = 0;
        for significance in 0..size {
            let index = start + if big_endian { size - 1 - significance } else { significance };
            let sum = u16::from(row[index]) + u16::from(row[index - samples * size]) + carry;
            (row[index], carry) = (sum as u8, sum >> 8);
        }
    }
}

fn interleave_planes(row: &mut [u8], size: usize, big_endian: bool) {
    let planes = row.to_vec();
    for (plane, bytes) in planes.chunks_exact(planes.len() / size).enumerate() {
        let place = if big_endian { plane } else { size - 1 - plane };
        row.chunks_exact_mut(size).zip(bytes).for_each(|(sample, &byte)| sample[place] = byte);
    }
}
