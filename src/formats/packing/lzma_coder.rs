//! Writes chosen matches as an LZMA1 stream. liblzma takes no matches from outside, and its search is most of its time.

use super::matches::Sequence;
use super::range_coder::{Chance, RangeCoder};

const SHORTEST: usize = 2;
const LONGEST: usize = 273;
const STATES: usize = 12;
/// In the states below this, the last symbol was a literal.
const FIRST_STATE_AFTER_MATCH: usize = 7;
const STATE_AFTER_LITERAL: [usize; STATES] = [0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 4, 5];
/// The most bytes of a block that the format can tell apart.
pub const MOST_PLACES: usize = 16;
/// From this slot on, the middle bits of a distance are written plainly.
const FIRST_PLAIN_SLOT: u32 = 14;
const ALIGNMENT_BITS: u32 = 4;

/// Appends the stream, with no end mark. Each of a block's `places` bytes has its own chances, which is `lc` 0 with `lp`
/// and `pb` at the logarithm of `places`.
pub fn write(packed: Vec<u8>, data: &[u8], sequences: &[Sequence], places: usize) -> Vec<u8> {
    let mut coder = Coder {
        data,
        position: 0,
        place_mask: places - 1,
        state: 0,
        recent_offsets: [1; 4],
        chances: Box::new(bytemuck::Zeroable::zeroed()),
        output: RangeCoder::new(packed),
    };
    for sequence in sequences {
        for _ in 0..sequence.literals {
            coder.put_literal();
        }
        let mut left = sequence.length as usize;
        while left > 0 {
            let length = if left <= LONGEST { left } else { LONGEST.min(left - SHORTEST) };
            coder.put_match(sequence.offset as usize, length);
            left -= length;
        }
    }
    coder.output.finish()
}

#[derive(Clone, Copy, bytemuck::Zeroable)]
struct LengthChances {
    is_longer: [Chance; 2],
    short: [[Chance; 8]; MOST_PLACES],
    medium: [[Chance; 8]; MOST_PLACES],
    long: [Chance; 256],
}

impl LengthChances {
    fn put(&mut self, output: &mut RangeCoder, length: usize, place: usize) {
        let value = (length - SHORTEST) as u32;
        output.put(&mut self.is_longer[0], value >= 8);
        if value < 8 {
            return output.put_tree(&mut self.short[place], value);
        }
        output.put(&mut self.is_longer[1], value >= 16);
        if value < 16 {
            output.put_tree(&mut self.medium[place], value - 8);
        } else {
            output.put_tree(&mut self.long, value - 16);
        }
    }
}

#[derive(Clone, Copy, bytemuck::Zeroable)]
struct Chances {
    is_match: [[Chance; MOST_PLACES]; STATES],
    is_recent: [Chance; STATES],
    /// Whether a recent offset is older than the first, the second and the third.
    is_older: [[Chance; 3]; STATES],
    is_several_bytes: [[Chance; MOST_PLACES]; STATES],
    /// A plain tree, and one for each value of the bit that the last offset predicts.
    literals: [[[Chance; 256]; 3]; MOST_PLACES],
    new_length: LengthChances,
    recent_length: LengthChances,
    /// By the match's length.
    slots: [[Chance; 64]; 4],
    near_bits: [[Chance; 32]; FIRST_PLAIN_SLOT as usize],
    alignment: [Chance; 1 << ALIGNMENT_BITS],
}

struct Coder<'a> {
    data: &'a [u8],
    position: usize,
    place_mask: usize,
    state: usize,
    recent_offsets: [usize; 4],
    chances: Box<Chances>,
    output: RangeCoder,
}

impl Coder<'_> {
    fn place(&self) -> usize {
        self.position & self.place_mask & (MOST_PLACES - 1)
    }

    /// Moves on by a match of some kind.
    fn advance(&mut self, length: usize, after_literal: usize, after_match: usize) {
        self.state = if self.state < FIRST_STATE_AFTER_MATCH { after_literal } else { after_match };
        self.position += length;
    }

    fn put_literal(&mut self) {
        let (place, byte) = (self.place(), u32::from(self.data[self.position]));
        self.output.put(&mut self.chances.is_match[self.state][place], false);
        let trees = &mut self.chances.literals[place];
        if self.state < FIRST_STATE_AFTER_MATCH {
            self.output.put_tree(&mut trees[0], byte);
        } else {
            let predicted = u32::from(self.data[self.position - self.recent_offsets[0]]);
            for shift in (0..8).rev() {
                let has_agreed = (byte ^ predicted) >> (shift + 1) == 0;
                let tree = if has_agreed { 1 + (predicted >> shift) % 2 } else { 0 };
                let node = (byte + 256) >> (shift + 1);
                self.output.put(&mut trees[tree as usize][node as usize], (byte >> shift) % 2 == 1);
            }
        }
        self.state = STATE_AFTER_LITERAL[self.state];
        self.position += 1;
    }

    fn put_match(&mut self, offset: usize, length: usize) {
        let (state, place) = (self.state, self.place());
        let age = self.recent_offsets.iter().position(|&recent| recent == offset);
        self.output.put(&mut self.chances.is_match[state][place], true);
        self.output.put(&mut self.chances.is_recent[state], age.is_some());
        if let Some(age) = age {
            for (rank, chance) in self.chances.is_older[state].iter_mut().enumerate().take(age + 1) {
                self.output.put(chance, age > rank);
            }
            if age == 0 {
                self.output.put(&mut self.chances.is_several_bytes[state][place], true);
            }
            self.chances.recent_length.put(&mut self.output, length, place);
            self.advance(length, 8, 11);
        } else {
            self.chances.new_length.put(&mut self.output, length, place);
            self.put_distance(offset as u32 - 1, length);
            self.advance(length, 7, 10);
        }
        self.recent_offsets.copy_within(..age.unwrap_or(3), 1);
        self.recent_offsets[0] = offset;
    }

    /// A slot gives the distance's two highest bits and their place.
    fn put_distance(&mut self, distance: u32, length: usize) {
        let low_bits = distance.max(2).ilog2() - 1;
        let slot = 2 * low_bits + (distance >> low_bits);
        self.output.put_tree(&mut self.chances.slots[(length - SHORTEST).min(3)], slot);
        if slot < FIRST_PLAIN_SLOT {
            self.output.put_reversed_tree(&mut self.chances.near_bits[slot as usize], distance, low_bits);
        } else {
            self.output.put_plain(distance >> ALIGNMENT_BITS, low_bits - ALIGNMENT_BITS);
            self.output.put_reversed_tree(&mut self.chances.alignment, distance, ALIGNMENT_BITS);
        }
    }
}
