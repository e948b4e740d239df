//! Chooses the matches of a zstd frame for compressed texture blocks.
//!
//! Their matches are short, and a far one can cost more than the literals that it replaces. zstd's fast levels take it
//! anyway, and its slow ones spend their time on a deep search that finds little. This parser looks only at the last
//! copy of strings of a few lengths, prices each in bits, and works on the parts of a large input in parallel.

use std::ops::Range;

use rayon::prelude::*;

use super::copies::{Copies, GROUP, Hint, WORD, shared_length, word_at};

/// The largest part that is parsed on its own.
const MOST_SEGMENT: usize = 6 << 20;
/// The most that a zstd block holds. Each has its own codes for literals.
const MOST_BLOCK: usize = 128 << 10;
pub const SHORTEST: usize = 3;

/// Prices are in parts of a bit.
const BIT: i32 = 16;
/// A match costs this and the bits of its offset.
const MATCH_PRICE: i32 = 8 * BIT;
/// A match at one of the last three offsets costs this in all.
const REPEAT_PRICE: i32 = 7 * BIT;
/// What a match saves by having no literals before it.
const ADJOINING_SAVING: i32 = 2 * BIT;

/// Literals and then a match, as zstd takes them. One with no match ends a block.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Sequence {
    offset: u32,
    literals: u32,
    length: u32,
    unused: u32,
}

/// No match reaches further back than `window` bytes, which is a power of two.
pub fn parse(data: &[u8], window: usize) -> Vec<Sequence> {
    let block_size = MOST_BLOCK.min(window);
    let blocks: Vec<Range<usize>> =
        (0..data.len()).step_by(block_size).map(|start| start..data.len().min(start + block_size)).collect();
    let parse_segment = |blocks: &[Range<usize>]| {
        let mut copies = Copies::new(data, window, blocks[0].start);
        let mut parser = Parser::new(window, &data[blocks[0].clone()]);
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
fn log2(value: u32) -> i32 {
    const MANTISSA_BITS: u32 = f32::MANTISSA_DIGITS - 1;
    (((value as f32).to_bits() - 1_f32.to_bits()) >> (MANTISSA_BITS - BIT.ilog2())) as i32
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

#[derive(Default)]
struct Parser {
    window: usize,
    sequences: Vec<Sequence>,
    /// How often each byte was a literal, with earlier blocks counting less.
    literal_counts: Vec<u32>,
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
    fn new(window: usize, sample: &[u8]) -> Self {
        let mut parser = Self { window, literal_counts: vec![0; 256], ..Self::default() };
        parser.count_literals(&sample[..sample.len().min(MOST_BLOCK / 8)]);
        parser
    }

    /// Parses the block from `start` to the end of `data`.
    fn parse(&mut self, data: &[u8], start: usize, hints: &[[Hint; 3]]) {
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
            let is_copy = |offset: usize| (word ^ word_at(data, position - offset)) << (8 * (WORD - SHORTEST)) == 0;
            offer(position, held.offset, (held.offset != 0) & (position > held.end) & is_copy(held.offset));
            for &offset in &self.recent_offsets[..2] {
                offer(position, offset, (offset != 0) & (offset != held.offset) & is_copy(offset));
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
        let total: u32 = self.literal_counts.iter().map(|count| count + 1).sum();
        let prices: [i32; 256] =
            std::array::from_fn(|byte| (log2(total) - log2(self.literal_counts[byte] + 1)).max(BIT));
        self.literal_counts.iter_mut().for_each(|count| *count /= 4);
        self.literal_prices.resize(block.len() + 1, 0);
        let mut sum = 0;
        for (price, &byte) in self.literal_prices[1..].iter_mut().zip(block) {
            sum += prices[usize::from(byte)];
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
        let price = if is_recent { REPEAT_PRICE } else { MATCH_PRICE + log2(offset as u32 + 3) };
        let from = |start: usize| {
            let literals = self.literal_prices[end - self.block_start] - self.literal_prices[start - self.block_start];
            Match { start, end, offset, saving: if start + SHORTEST <= end { literals - price } else { i32::MIN / 2 } }
        };
        let (alone, after) = (from(start), from(start.max(self.held.end)));
        let added = after.saving + if after.start == self.held.end { ADJOINING_SAVING } else { 0 };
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
        self.count_literals(&data[self.done..start]);
        let (literals, length) = ((start - self.done) as u32, (end - start) as u32);
        self.sequences.push(Sequence { offset: offset as u32, literals, length, unused: 0 });
        self.done = end;
    }

    #[inline]
    fn count_literals(&mut self, literals: &[u8]) {
        literals.iter().for_each(|&byte| self.literal_counts[usize::from(byte)] += 1);
    }
}
