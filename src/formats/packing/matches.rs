//! Chooses matches for data that is made of records: compressed texture blocks, and vertices.
//!
//! Their matches are short, and a far one can cost more than the literals that it replaces. The libraries' fast levels
//! take it anyway, and their slow ones spend their time on a deep search that finds little. This parser looks only at the last
//! copy of strings of a few lengths, prices each in bits, and works on the parts of a large input in parallel.

use std::ops::Range;

use rayon::prelude::*;

use super::copies::{Copies, GROUP, Hints, shared_length, word_at};

/// The largest part that is parsed on its own.
const MOST_SEGMENT: usize = 6 << 20;
/// The most that a zstd block holds. Each has its own codes for literals.
const MOST_BLOCK: usize = 128 << 10;
pub const SHORTEST: usize = 3;

/// Prices are in parts of a bit.
pub const BIT: i32 = 16;

/// What a coder asks for the parts of a stream.
#[derive(Clone, Copy)]
pub struct Prices {
    /// A match costs this and the bits of its offset.
    pub new_offset: i32,
    /// A match at one of the last three offsets costs this in all.
    pub recent_offset: i32,
    /// What a match saves by having no literals before it.
    pub adjoining_saving: i32,
    /// Priced lower, common bytes would stay literals, and make all other literals dearer.
    pub least_literal: i32,
    /// Literals that are a multiple of this power of two apart share their code.
    places: usize,
}

impl Prices {
    pub const ZSTD: Self = Self {
        new_offset: 8 * BIT,
        recent_offset: 7 * BIT,
        adjoining_saving: 3 * BIT / 2,
        least_literal: 4 * BIT,
        places: 1,
    };

    /// LZMA learns the usual lengths at each place of a block, and that offsets are whole blocks.
    pub fn lzma(places: usize) -> Self {
        Self { new_offset: 3 * BIT, recent_offset: 3 * BIT, adjoining_saving: 0, least_literal: 3 * BIT, places }
    }
}

/// Literals and then a match, as zstd takes them. One with no match ends a block.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Sequence {
    pub offset: u32,
    pub literals: u32,
    pub length: u32,
    unused: u32,
}

/// No match reaches further back than `window` bytes, which is a power of two.
pub fn parse(data: &[u8], window: usize, prices: Prices) -> Vec<Sequence> {
    let block_size = MOST_BLOCK.min(window);
    let blocks: Vec<Range<usize>> =
        (0..data.len()).step_by(block_size).map(|start| start..data.len().min(start + block_size)).collect();
    let parse_segment = |blocks: &[Range<usize>]| {
        let mut copies = Copies::new(data, window, blocks[0].start);
        let mut parser = Parser::new(window, prices, &data[blocks[0].clone()]);
        for block in blocks {
            parser.parse(&data[..block.end], block.start, copies.hints(block.clone()));
        }
        parser.sequences
    };
    let blocks_per_segment = blocks.len().div_ceil(data.len().div_ceil(MOST_SEGMENT).max(1)).max(1);
    let segments: Vec<_> = blocks.par_chunks(blocks_per_segment).map(parse_segment).collect();
    <[_; 1]>::try_from(segments).map_or_else(|several| several.concat(), |[only]| only)
}

/// In parts of a bit, within a tenth of one.
#[inline]
pub fn log2(value: u32) -> i32 {
    const MANTISSA_BITS: u32 = f32::MANTISSA_DIGITS - 1;
    (((value as f32).to_bits() - 1_f32.to_bits()) >> (MANTISSA_BITS - BIT.ilog2())) as i32
}

/// Where two words first agree in [`SHORTEST`] bytes.
#[inline]
fn first_short_copy(one: u64, other: u64) -> usize {
    const LOW_BITS: u64 = 0x7F7F_7F7F_7F7F_7F7F;
    let difference = one ^ other;
    let differing = ((difference & LOW_BITS) + LOW_BITS) | difference;
    let starts = !(differing | differing >> 8 | differing >> 16 | LOW_BITS);
    starts.trailing_zeros() as usize / 8
}

#[derive(Clone, Copy, Default)]
struct Match {
    start: usize,
    end: usize,
    /// 0 if there is no match.
    offset: usize,
    /// Over writing the same bytes as literals.
    saving: i32,
}

struct Parser {
    window: usize,
    prices: Prices,
    sequences: Vec<Sequence>,
    /// How often each byte was a literal at each place, with earlier blocks counting less.
    literal_counts: Vec<[u32; 256]>,
    /// The price of the block's first so many bytes as literals.
    literal_prices: Vec<i32>,
    block_start: usize,
    /// Where the sequences have come to.
    done: usize,
    /// The next match, unless a better one overlaps it.
    held: Match,
    recent_offsets: [usize; 3],
}

impl Parser {
    fn new(window: usize, prices: Prices, sample: &[u8]) -> Self {
        let mut parser = Self {
            window,
            prices,
            sequences: Vec::new(),
            literal_counts: vec![[0; 256]; prices.places],
            literal_prices: Vec::new(),
            block_start: 0,
            done: 0,
            held: Match::default(),
            recent_offsets: [0; 3],
        };
        parser.count_literals(sample, 0..sample.len().min(prices.places * MOST_BLOCK / 8));
        parser
    }

    /// Parses the block from `start` to the end of `data`.
    fn parse(&mut self, data: &[u8], start: usize, hints: &[Hints]) {
        self.price_literals(&data[start..]);
        (self.block_start, self.done, self.held) = (start, start, Match { start, end: start, ..Match::default() });
        let mut position = start;
        while let Some(hints) = hints.get((position - start) / GROUP) {
            // Gathered without branches, since whether each is there cannot be predicted.
            let (mut candidates, mut count) = ([(0, 0); 8], 0);
            let mut offer = |position: usize, offset: usize, is_useful: bool| {
                candidates[count % 8] = (position, offset);
                count += usize::from(is_useful);
            };
            let (word, held) = (word_at(data, position), self.held);
            let [first, second, third] = self.recent_offsets;
            for offset in [held.offset, first, second, third] {
                let delay = first_short_copy(word, word_at(data, position - offset));
                let is_new = (offset != held.offset) | (position + delay > held.end);
                offer(position + delay, offset, (offset != 0) & (delay < GROUP) & is_new);
            }
            let mut previous = 0;
            for hint in hints {
                let is_new = (hint.offset() != held.offset) | (position + hint.delay() > held.end);
                offer(
                    position + hint.delay(),
                    hint.offset(),
                    hint.is_within(self.window) & is_new & (hint.offset() != previous),
                );
                previous = hint.offset();
            }
            for &(position, offset) in &candidates[..count] {
                self.consider(data, position, offset);
            }
            position = (position + GROUP).max(self.held.end.saturating_sub(GROUP) / GROUP * GROUP);
        }
        self.take_held(data);
        self.push(data, Match { start: data.len(), end: data.len(), ..Match::default() });
    }

    fn price_literals(&mut self, block: &[u8]) {
        let mut prices = Vec::with_capacity(self.prices.places);
        for counts in &mut self.literal_counts {
            let total: u32 = counts.iter().map(|count| count + 1).sum();
            prices.push(counts.map(|count| (log2(total) - log2(count + 1)).max(self.prices.least_literal)));
            *counts = counts.map(|count| count / 4);
        }
        self.literal_prices.resize(block.len() + 1, 0);
        let mut sum = 0;
        for (position, (price, &byte)) in self.literal_prices[1..].iter_mut().zip(block).enumerate() {
            sum += prices[position & (prices.len() - 1)][usize::from(byte)];
            *price = sum;
        }
    }

    /// Lets the match around `position` replace the held one, or follow it, if that saves more.
    #[inline]
    fn consider(&mut self, data: &[u8], position: usize, offset: usize) {
        let end = position + shared_length(&data[position..], &data[position - offset..]);
        let mut start = position.max(self.done);
        while start > self.done.max(offset) && start < end && data[start - 1] == data[start - 1 - offset] {
            start -= 1;
        }
        let is_recent =
            self.recent_offsets.iter().fold(offset == self.held.offset, |is, &recent| is | (recent == offset));
        let price =
            if is_recent { self.prices.recent_offset } else { self.prices.new_offset + log2(offset as u32 + 3) };
        let from = |start: usize| {
            let literals = self.literal_prices[end - self.block_start] - self.literal_prices[start - self.block_start];
            Match { start, end, offset, saving: if start + SHORTEST <= end { literals - price } else { i32::MIN / 2 } }
        };
        let (alone, after) = (from(start), from(start.max(self.held.end)));
        let added = after.saving + if after.start == self.held.end { self.prices.adjoining_saving } else { 0 };
        if added > 0 && self.held.saving + added > alone.saving {
            self.take_held(data);
            self.held = after;
        } else if alone.saving > self.held.saving {
            self.held = alone;
        }
    }

    #[inline]
    fn take_held(&mut self, data: &[u8]) {
        let (offset, [first, second, third]) = (self.held.offset, self.recent_offsets);
        if offset != 0 {
            self.push(data, self.held);
            let others =
                if offset == first { [second, third] } else { [first, if offset == second { third } else { second }] };
            self.recent_offsets = [offset, others[0], others[1]];
        }
    }

    #[inline]
    fn push(&mut self, data: &[u8], Match { start, end, offset, .. }: Match) {
        self.count_literals(data, self.done..start);
        let (literals, length) = ((start - self.done) as u32, (end - start) as u32);
        self.sequences.push(Sequence { offset: offset as u32, literals, length, unused: 0 });
        self.done = end;
    }

    #[inline]
    fn count_literals(&mut self, data: &[u8], literals: Range<usize>) {
        for position in literals {
            self.literal_counts[position & (self.prices.places - 1)][usize::from(data[position])] += 1;
        }
    }
}
