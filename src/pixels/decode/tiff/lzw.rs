//! TIFF's LZW. Every string in the table has already been written once, so an entry is only a place in the output,
//! and most codes take one load and one store.

use std::hint::select_unpredictable;

const CLEAR: usize = 256;
const END: usize = 257;
const FIRST_FREE: usize = 258;
const LEAST_WIDTH: usize = 9;
const MOST_WIDTH: usize = 12;
const CODES: usize = 1 << MOST_WIDTH;
/// Bytes that are copied at once. Those past a string's end are overwritten by the next.
const WORD: usize = 8;

/// Where each code's string starts in the output, and its length.
pub struct Table(Box<[(u32, u32); CODES]>);

impl Default for Table {
    fn default() -> Self {
        Self(Box::new([(0, 1); CODES]))
    }
}

impl Table {
    /// `None` if the codes are damaged or end before `output` is full.
    pub fn decode(&mut self, stored: &[u8], output: &mut [u8]) -> Option<()> {
        u32::try_from(output.len()).ok()?;
        // Early programs packed codes from the low bit up, which shows in the clear code that comes first.
        let is_old = matches!(stored, [0, second, ..] if second & 1 == 1);
        if is_old { self.decode_as::<true>(stored, output) } else { self.decode_as::<false>(stored, output) }
    }

    fn decode_as<const IS_OLD: bool>(&mut self, stored: &[u8], output: &mut [u8]) -> Option<()> {
        let (mut bit, mut written) = (0, 0);
        let (mut width, mut next) = (LEAST_WIDTH, FIRST_FREE);
        while written < output.len() {
            let code = code_at::<IS_OLD>(stored, bit, width)?;
            bit += width;
            if code == CLEAR {
                (width, next) = (LEAST_WIDTH, FIRST_FREE);
                continue;
            }
            if code == END || code >= next {
                return None;
            }
            let (start, length) = self.0[code % CODES];
            // The next entry is this string and the byte that will follow it.
            if let Some(entry) = self.0.get_mut(next) {
                *entry = (written as u32, length + 1);
            }
            if next + usize::from(!IS_OLD) == 1 << width && width < MOST_WIDTH {
                width += 1;
            }
            next += 1;
            write(output, written, code, (start as usize, length as usize));
            written += length as usize;
        }
        Some(())
    }
}

#[inline(always)]
fn code_at<const IS_OLD: bool>(stored: &[u8], bit: usize, width: usize) -> Option<usize> {
    let bytes = match stored.get(bit / 8..bit / 8 + 4) {
        Some(bytes) => bytes.try_into().ok()?,
        None if bit + width > 8 * stored.len() => return None,
        None => std::array::from_fn(|index| stored.get(bit / 8 + index).copied().unwrap_or(0)),
    };
    Some(if IS_OLD {
        (u32::from_le_bytes(bytes) >> (bit % 8)) as usize % (1 << width)
    } else {
        (u32::from_be_bytes(bytes) << (bit % 8) >> (32 - width)) as usize
    })
}

#[inline(always)]
fn write(output: &mut [u8], at: usize, code: usize, (start, length): (usize, usize)) {
    let is_literal = code < CLEAR;
    if length <= WORD && start + length <= at && at + WORD <= output.len() {
        let string = u64::from_le_bytes(output[start..start + WORD].try_into().expect("the slice is a word long"));
        output[at..at + WORD].copy_from_slice(&select_unpredictable(is_literal, code as u64, string).to_le_bytes());
    } else if is_literal {
        output[at] = code as u8;
    } else {
        // The newest entry ends with the byte that is written first here.
        let last = length.min(output.len() - at) - 1;
        output.copy_within(start..start + last, at);
        output[at + last] = output[start + last];
    }
}

#[cfg(test)]
mod tests {
    use weezl::BitOrder;
    use weezl::encode::Encoder;

    use super::*;

    #[test]
    fn agrees_with_another_encoder_and_survives_damage() {
        let mut noise = vec![0; 40_000];
        blake3::Hasher::new().finalize_xof().fill(&mut noise);
        for kept_bits in [0, 1, 0x0F, 0xFF] {
            let data: Vec<u8> = noise.iter().map(|byte| byte & kept_bits).collect();
            for mut encoder in [Encoder::with_tiff_size_switch(BitOrder::Msb, 8), Encoder::new(BitOrder::Lsb, 8)] {
                let mut stored = encoder.encode(&data).unwrap();
                let decode = |stored: &[u8], size| {
                    let mut output = vec![0; size];
                    Table::default().decode(stored, &mut output).map(|()| output)
                };
                for size in [1, 7, 9, 1000, data.len()] {
                    assert_eq!(decode(&stored, size).unwrap(), data[..size]);
                }
                assert_eq!(decode(&stored, data.len() + 1), None);
                assert_eq!(decode(&stored[..stored.len() / 2], data.len()), None);
                stored[100..200].copy_from_slice(&noise[..100]);
                assert_ne!(decode(&stored, data.len()).as_ref(), Some(&data));
            }
        }
    }
}
