//! Stored samples of any depth to the channels of texels.

use bytemuck::Pod;
use half::f16;

/// How one sample is stored.
#[derive(Clone, Copy)]
pub struct Encoding {
    pub bits: usize,
    pub big_endian: bool,
    /// An index into a palette keeps its value, where a shade is scaled to the full range.
    pub is_index: bool,
}

impl Encoding {
    /// The bits of sample `index`. Depths that are not whole bytes are packed from the top bit down.
    fn raw(self, row: &[u8], index: usize) -> u64 {
        let (start, end) = (index * self.bits, (index + 1) * self.bits);
        let bytes = row[start / 8..end.div_ceil(8)].iter();
        let append = |value: u64, &byte: &u8| value << 8 | u64::from(byte);
        if !self.bits.is_multiple_of(8) {
            bytes.fold(0, append) >> (end.next_multiple_of(8) - end) & ((1 << self.bits) - 1)
        } else if self.big_endian {
            bytes.fold(0, append)
        } else {
            bytes.rev().fold(0, append)
        }
    }
}

/// A channel in memory: a byte for integer samples, a float for floating-point ones.
pub trait Channel: Pod + Send + Sync {
    const FULL: Self;

    fn read(encoding: Encoding, row: &[u8], index: usize) -> Self;

    fn inverted(self) -> Self;
}

impl Channel for u8 {
    const FULL: Self = Self::MAX;

    #[inline]
    fn read(encoding: Encoding, row: &[u8], index: usize) -> Self {
        match encoding.bits {
            8 => row[index],
            16 => narrow(encoding.raw(row, index) as u16),
            _ if encoding.is_index => encoding.raw(row, index) as u8,
            bits => {
                let largest = (1 << bits) - 1;
                ((encoding.raw(row, index) * 255 + largest / 2) / largest) as u8
            }
        }
    }

    fn inverted(self) -> Self {
        !self
    }
}

impl Channel for f32 {
    const FULL: Self = 1.0;

    fn read(encoding: Encoding, row: &[u8], index: usize) -> Self {
        let raw = encoding.raw(row, index);
        match encoding.bits {
            16 => f16::from_bits(raw as u16).to_f32(),
            32 => Self::from_bits(raw as u32),
            _ => f64::from_bits(raw) as Self,
        }
    }

    fn inverted(self) -> Self {
        1.0 - self
    }
}

/// The nearest 8-bit value.
pub fn narrow(value: u16) -> u8 {
    ((u32::from(value) + 128) / 257) as u8
}

/// Fills one channel of a row of texels from every `stride`th sample, starting at `first`.
pub fn read_channel<T: Channel>(
    encoding: Encoding,
    row: &[u8],
    (first, stride): (usize, usize),
    texels: &mut [[T; 4]],
    channel: usize,
) {
    for (x, texel) in texels.iter_mut().enumerate() {
        texel[channel] = T::read(encoding, row, first + x * stride);
    }
}

/// Expands PackBits runs until `output` is full. `None` if the input ends first.
pub fn unpack_bits(mut input: &[u8], mut output: &mut [u8]) -> Option<()> {
    const NO_OPERATION: u8 = 128;
    while !output.is_empty() {
        match *input.split_off_first()? {
            NO_OPERATION => {}
            literals @ ..NO_OPERATION => {
                let count = output.len().min(usize::from(literals) + 1);
                output.split_off_mut(..count)?.copy_from_slice(input.split_off(..count)?);
            }
            run => {
                let count = output.len().min(257 - usize::from(run));
                output.split_off_mut(..count)?.fill(*input.split_off_first()?);
            }
        }
    }
    Some(())
}
