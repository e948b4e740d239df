//! What the next bytes of a texture will cost once it is packed, by the rules of the parser for zstd.
//!
//! LZMA and zlib gain from the same copies and the same common bytes, so one model serves all three.

use crate::formats::packing::matches::{BIT, Prices, SHORTEST, log2};

const PRICES: Prices = Prices::ZSTD;
/// The most bytes that are priced at once.
const LONGEST: usize = 16;
const TABLE_BITS: u32 = 15;
const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
/// The prices of literals are worked out again after this many bytes.
const REPRICING_INTERVAL: usize = 2048;
/// Each time, one in this many of the literals so far is forgotten.
const FORGOTTEN_SHARE: u32 = 32;

/// A block, or half of one, as a little-endian number.
pub type Bits = u128;

/// The matches up to some point.
#[derive(Clone, Copy, Default)]
struct Matches {
    /// The last offsets, the newest first. 0 is none.
    recent: [usize; 3],
    /// Whether the newest match reaches that point, so that it can go on for free.
    is_open: bool,
}

impl Matches {
    fn price(&self, offset: usize) -> i32 {
        if self.recent.contains(&offset) { PRICES.recent_offset } else { PRICES.new_offset + log2(offset as u32 + 3) }
    }

    fn take(&mut self, offset: usize) {
        let [first, second, third] = self.recent;
        if offset != first {
            self.recent = [offset, first, if offset == second { third } else { second }];
        }
    }
}

struct Parse {
    /// In parts of a bit.
    price: i32,
    /// A bit for each byte that no match covers.
    literals: u32,
    matches: Matches,
}

/// How many bytes are priced at once, and how many of them are the endpoints, which come first.
#[derive(Clone, Copy)]
pub struct Layout {
    pub size: usize,
    pub head: usize,
}

/// The bytes that have been written so far.
pub struct Stream {
    layout: Layout,
    /// With room to read [`LONGEST`] bytes from any place that has been written.
    bytes: Vec<u8>,
    length: usize,
    matches: Matches,
    /// Where a whole, a head and a tail with each hash were last written.
    last_seen: Vec<[u32; 3]>,
    literal_counts: [u32; 256],
    literal_prices: [i32; 256],
}

impl Stream {
    /// With room for `length` bytes.
    pub fn new(layout: Layout, length: usize) -> Self {
        let table_size = (length / 2).next_power_of_two().min(1 << TABLE_BITS);
        let mut stream = Self {
            layout,
            bytes: vec![0; length + LONGEST],
            length: 0,
            matches: Matches::default(),
            last_seen: vec![[u32::MAX; 3]; table_size],
            literal_counts: [0; 256],
            literal_prices: [0; 256],
        };
        stream.reprice();
        stream
    }

    pub fn written(&self) -> &[u8] {
        &self.bytes[..self.length]
    }

    pub fn recent_offsets(&self) -> [usize; 3] {
        self.matches.recent
    }

    /// In parts of a bit.
    pub fn literal_prices(&self) -> &[i32; 256] {
        &self.literal_prices
    }

    /// In bits, to start a match at this offset.
    pub fn match_price(&self, offset: usize) -> f32 {
        self.matches.price(offset) as f32 / BIT as f32
    }

    /// In bits.
    pub fn price(&self, bits: Bits) -> f32 {
        self.parse(bits).price as f32 / BIT as f32
    }

    pub fn push(&mut self, bits: Bits) {
        let Parse { mut literals, matches, .. } = self.parse(bits);
        let bytes = bits.to_le_bytes();
        while literals != 0 {
            self.literal_counts[usize::from(bytes[literals.trailing_zeros() as usize])] += 1;
            literals &= literals - 1;
        }
        for (column, slot) in self.slots(bits).into_iter().enumerate() {
            self.last_seen[slot][column] = self.length as u32;
        }
        self.bytes[self.length..][..LONGEST].copy_from_slice(&bytes);
        self.length += self.layout.size;
        self.matches = matches;
        if self.length.is_multiple_of(REPRICING_INTERVAL) {
            self.reprice();
        }
    }

    fn reprice(&mut self) {
        let total: u32 = self.literal_counts.iter().map(|count| count + 1).sum();
        for (price, count) in self.literal_prices.iter_mut().zip(&mut self.literal_counts) {
            *price = (log2(total) - log2(*count + 1)).max(PRICES.least_literal);
            *count -= *count / FORGOTTEN_SHARE;
        }
    }

    fn slots(&self, bits: Bits) -> [usize; 3] {
        let head_bits = 8 * self.layout.head as u32;
        let head = (bits & ((1 << head_bits) - 1)) as u64;
        let tail = (bits >> head_bits) as u64;
        // In BC7 the tail's first bit belongs to an endpoint.
        [head.wrapping_mul(GOLDEN_RATIO).rotate_left(u32::BITS) ^ tail, head, tail >> 1].map(|key| {
            (key.wrapping_mul(GOLDEN_RATIO) >> (u64::BITS - TABLE_BITS)) as usize & (self.last_seen.len() - 1)
        })
    }

    /// A bit for each byte that is the same `offset` bytes back.
    #[inline]
    fn agreement(&self, bits: Bits, offset: usize) -> u32 {
        const LOW_BITS: u64 = 0x7F7F_7F7F_7F7F_7F7F;
        const GATHER_TOP_BITS: u64 = 0x0002_0408_1020_4081;
        if offset == 0 || offset > self.length {
            return 0;
        }
        let zero_bytes = |word: u64| {
            let top_bits = !(((word & LOW_BITS) + LOW_BITS) | word | LOW_BITS);
            (top_bits.wrapping_mul(GATHER_TOP_BITS) >> 56) as u32
        };
        let earlier = self.bytes[self.length - offset..].first_chunk().expect("the buffer has room past its end");
        let differing = bits ^ Bits::from_le_bytes(*earlier);
        let high = if self.layout.size > size_of::<u64>() { zero_bytes((differing >> u64::BITS) as u64) } else { 0 };
        high << 8 | zero_bytes(differing as u64)
    }

    /// Takes the match that saves most at each place, among the recent offsets and the last copies of the fields.
    fn parse(&self, bits: Bits) -> Parse {
        let size = self.layout.size;
        let [first, second, third] = self.matches.recent;
        let slots = self.slots(bits);
        let back = |column: usize| self.length.saturating_sub(self.last_seen[slots[column]][column] as usize);
        let offsets = [first, second, third, back(0), back(1), back(2)];
        let agreements = offsets.map(|offset| self.agreement(bits, offset));
        let starts_of = |same: u32| (1..SHORTEST).fold(same, |starts, shift| starts & same >> shift);
        let starts = agreements.iter().fold(0, |starts, &same| starts | starts_of(same));

        let mut sums = [0; LONGEST + 1];
        for (position, byte) in bits.to_le_bytes()[..size].iter().enumerate() {
            sums[position + 1] = sums[position] + self.literal_prices[usize::from(*byte)];
        }
        let mut matches = self.matches;
        let mut done = if matches.is_open { agreements[0].trailing_ones() as usize } else { 0 };
        let mut price = sums[size] - sums[done];
        let mut literals = (1 << size) - (1 << done);
        let mut position = done;
        while starts >> position != 0 {
            position += (starts >> position).trailing_zeros() as usize;
            let bonus = if position == done && matches.is_open { PRICES.adjoining_saving } else { 0 };
            let (mut best_saving, mut best) = (0, None);
            for (&offset, same) in offsets.iter().zip(agreements) {
                let end = position + (same >> position).trailing_ones() as usize;
                if end >= position + SHORTEST {
                    let saving = sums[end] - sums[position] - matches.price(offset) + bonus;
                    if saving > best_saving {
                        (best_saving, best) = (saving, Some((offset, end)));
                    }
                }
            }
            let Some((offset, end)) = best else {
                position += 1;
                continue;
            };
            price -= best_saving;
            literals &= !((1 << end) - (1 << position));
            matches.take(offset);
            matches.is_open = true;
            (position, done) = (end, end);
        }
        matches.is_open &= done == size;
        Parse { price, literals, matches }
    }
}
