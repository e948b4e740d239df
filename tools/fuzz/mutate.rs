//! Random changes to an input.

use std::ops::Range;

/// Above this an input is cut, since faults that need a large input are the business of the limits' tests.
pub const MAX_LENGTH: usize = 64 << 10;

const COUNTS: [u32; 18] =
    [0, 1, 2, 3, 4, 8, 16, 0x7F, 0x80, 0xFF, 0x100, 0x4000, 0x7FFF, 0xFFFF, 1 << 24, 0x7FFF_FFFF, 1 << 31, u32::MAX];
const REALS: [f32; 11] = [0.0, -0.0, 1.0, -1.0, 1e-20, 1e-42, 1e8, 1e20, f32::MAX, f32::INFINITY, f32::NAN];
const NUMBERS: &str =
    "0 1 -1 2 255 256 16384 65535 65536 2147483647 -2147483648 4294967296 9223372036854775807 1e38 1e-38 1e999 0.00001";

/// SplitMix64, so that a seed gives the same inputs with every version of every crate.
pub struct Random(pub u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ (mixed >> 31)
    }

    /// 0 if the bound is 0.
    pub fn below(&mut self, bound: usize) -> usize {
        (self.next() % bound.max(1) as u64) as usize
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    /// Headers and directories lie at the ends of a file, so those are favoured.
    fn place(&mut self, length: usize) -> usize {
        match self.below(8) {
            0 | 1 => self.below(length.min(160)),
            2 => length.saturating_sub(1 + self.below(length.min(256))),
            _ => self.below(length),
        }
    }

    fn span(&mut self, length: usize) -> Range<usize> {
        let (start, scale) = (self.place(length), self.below(9));
        start..length.min(start + 1 + self.below(1 << scale))
    }
}

/// Makes one to eight changes. `other` is another input to take pieces from, and `words` has tokens between spaces.
pub fn mutate(bytes: &mut Vec<u8>, other: &[u8], words: &str, random: &mut Random) {
    for _ in 0..*random.pick(&[1, 1, 1, 2, 2, 3, 4, 8]) {
        // Most binary formats do not survive a change of length, and text has no use for binary numbers.
        match (words.is_empty(), random.below(8)) {
            (true, 0..7) | (false, 0) => overwrite(bytes, random),
            (true, _) | (false, 1..4) => splice(bytes, other, random),
            (false, 4) => change_number(bytes, random),
            (false, _) => insert_word(bytes, words, random),
        }
        bytes.truncate(MAX_LENGTH);
    }
}

fn overwrite(bytes: &mut [u8], random: &mut Random) {
    let width = *random.pick(&[1, 2, 4, 4]);
    let start = random.place(bytes.len()) & !(*random.pick(&[1, width]) - 1);
    let (length, elsewhere) = (bytes.len() as u32, random.place(bytes.len()));
    let word_at = |at: usize| bytes[at..].first_chunk().map_or(0, |word| u32::from_le_bytes(*word));
    let value = match random.below(8) {
        0 => word_at(start) ^ 1 << random.below(8 * width),
        1 => word_at(start).wrapping_add(random.below(33) as u32).wrapping_sub(16),
        2 => word_at(elsewhere),
        3 => random.below(length as usize + 2) as u32,
        4 => random.pick(&REALS).to_bits(),
        5 => random.next() as u32,
        _ => *random.pick(&COUNTS),
    };
    let mut field = value.to_le_bytes();
    if random.below(4) == 0 {
        field[..width].reverse();
    }
    bytes[start..].iter_mut().zip(&field[..width]).for_each(|(byte, new)| *byte = *new);
}

fn splice(bytes: &mut Vec<u8>, other: &[u8], random: &mut Random) {
    let (span, piece) = (random.span(bytes.len()), &other[random.span(other.len())]);
    let replacement = match random.below(16) {
        0 => return bytes.truncate(span.start),
        1 => bytes[span.clone()].repeat(1 << random.below(13)),
        2..5 => bytes[span.clone()].repeat(2),
        5..9 => Vec::new(),
        9..13 => [piece, &bytes[span.clone()]].concat(),
        _ => piece.to_vec(),
    };
    bytes.splice(span, replacement);
}

fn word<'a>(words: &'a str, random: &mut Random) -> &'a [u8] {
    random.pick(&words.split(' ').collect::<Vec<_>>()).as_bytes()
}

fn change_number(bytes: &mut Vec<u8>, random: &mut Random) {
    let from = random.below(bytes.len());
    let Some(start) = (from..bytes.len()).find(|&at| bytes[at].is_ascii_digit()) else { return };
    let length = bytes[start..].iter().take_while(|&&byte| byte.is_ascii_digit() || byte == b'.').count();
    bytes.splice(start..start + length, word(NUMBERS, random).iter().copied());
}

fn insert_word(bytes: &mut Vec<u8>, words: &str, random: &mut Random) {
    let at = random.below(bytes.len() + 1);
    let times = if random.below(32) == 0 { 1 << random.below(14) } else { 1 };
    bytes.splice(at..at, word(words, random).repeat(times));
}
