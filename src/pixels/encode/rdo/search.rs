//! Chooses each block, or half block, by its error plus its price once packed.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use rustc_hash::FxHashMap;

use super::super::lanes::{self, Floats, LANES, Path, Words, on_path};
use super::super::line::{Batch, Format, Kept, Line, Picking, Search, Set};
use super::super::{Block, TEXELS};
use super::kinds::{Kind, NibbleErrors};
use super::price::{Bits, Stream};
use super::recent::{Query, Recent};
use crate::formats::packing::matches::BIT;

const OWN_SEARCH: Search =
    Search { starts: &[(0.0, 0.0)], rounds_per_start: 1, rounds_on_best: 1, nudges: 0, picking: Picking::Nearest };

/// In bits. A block that is not already within this of its own line's error is worth a search.
const LEAST_NEW_PRICE: f32 = 8.0;

/// The share of the strength that a block of one colour gets, and the variance at which that is halfway to all of it.
const SMOOTH_SHARE: f32 = 0.12;
const HALF_BUSY_VARIANCE: f32 = 30.0;

/// Blocks in rows.
#[derive(Clone, Copy)]
pub struct Stripe<'a> {
    pub batch: Batch<'a>,
    pub blocks_across: usize,
    pub block_bytes: usize,
    pub strength: f32,
}

/// Chooses one part of every block of a stripe, in order.
pub struct Chooser<'a, K, const C: usize> {
    stripe: Stripe<'a>,
    kind: K,
    /// Each block's own line.
    fitted: Vec<Line>,
    /// What was chosen so far, and its line if it is one.
    chosen: Vec<Bits>,
    lines: Vec<Option<Line>>,
    recent: Recent<C>,
    /// The last block for which the plain encoder gave these bits.
    last_with_plain: FxHashMap<Bits, usize>,
}

#[derive(Clone, Copy)]
struct Best {
    bits: Bits,
    cost: f32,
}

/// The choice of one part of one block.
struct Contest<'a, K, const C: usize> {
    chooser: &'a Chooser<'a, K, C>,
    stream: &'a Stream,
    number: usize,
    block: &'a Block,
    format: Format,
    error_per_bit: f32,
    best: Best,
}

impl<'a, K: Kind<C>, const C: usize> Chooser<'a, K, C> {
    pub fn new(stripe: Stripe<'a>, kind: K) -> Self {
        let last_step = kind.format(&Block::default()).steps;
        let recent = Recent::new(stripe.batch.path, last_step, K::IS_ORDERED);
        let fitted = own_lines(stripe.batch, kind);
        Self {
            stripe,
            kind,
            fitted,
            chosen: Vec::new(),
            lines: Vec::new(),
            recent,
            last_with_plain: FxHashMap::default(),
        }
    }

    /// Writes the next block's part. `plain` is what the encoder chose by error alone.
    pub fn write(&mut self, stream: &mut Stream, plain: Bits) {
        let number = self.chosen.len();
        let twin = self.last_with_plain.insert(plain, number);
        let block = &self.stripe.batch.blocks[number];
        let texels = block.map(|texel| self.kind.channels().map(|channel| f32::from(texel[channel])));
        let mut contest = Contest {
            chooser: self,
            stream,
            number,
            block,
            format: self.kind.format(block),
            error_per_bit: self.stripe.strength * K::ERROR_PER_BIT * busyness(&texels),
            best: Best { bits: plain, cost: f32::INFINITY },
        };
        contest.offer(plain, self.kind.error(block, plain));
        contest.try_copies(twin);
        let fitted = self.fitted[number];
        let least_cost = contest.format.error_in_bytes(&fitted) + contest.error_per_bit * LEAST_NEW_PRICE;
        if number > 0
            && least_cost < contest.best.cost
            && let Some(bits) = self.kind.pack(block, &fitted)
        {
            if self.kind.unpack(plain).is_none() {
                contest.offer_line(&fitted);
            }
            // Packing may have turned the line round.
            contest.search(self.kind.unpack(bits).unwrap_or(fitted), texels);
        }
        let bits = contest.best.bits;
        let line = self.kind.unpack(bits);
        if let Some(line) = &line {
            self.recent.add(number, line);
        }
        self.chosen.push(bits);
        self.lines.push(line);
        stream.push(bits);
    }
}

fn own_lines<K: Kind<C>, const C: usize>(batch: Batch<'_>, kind: K) -> Vec<Line> {
    let mut lines = vec![Line::default(); batch.blocks.len()];
    let mut left = batch.whole_blocks();
    let format_of = |set: &Set| kind.format(&batch.blocks[set.block as usize]);
    while let Some(format) = left.first().map(format_of) {
        let sets: Vec<Set> = left.extract_if(.., |set| format_of(set) == format).collect();
        for (set, line) in sets.iter().zip(batch.fit(&sets, kind.channels(), format, OWN_SEARCH)) {
            lines[set.block as usize] = line;
        }
    }
    lines
}

/// From a small share for a smooth block, where the eye sees damage first, up to 1 for a busy one.
fn busyness<const C: usize>(texels: &[[f32; C]; TEXELS]) -> f32 {
    let mut variance = 0.0;
    for c in 0..C {
        let total: f32 = texels.iter().map(|texel| texel[c]).sum();
        let squares: f32 = texels.iter().map(|texel| texel[c] * texel[c]).sum();
        variance += (squares - total * total / TEXELS as f32) / TEXELS as f32;
    }
    (variance + HALF_BUSY_VARIANCE * SMOOTH_SHARE) / (variance + HALF_BUSY_VARIANCE)
}

impl<K: Kind<C>, const C: usize> Contest<'_, K, C> {
    fn offer(&mut self, bits: Bits, error: f32) {
        if error < self.best.cost {
            let cost = error + self.error_per_bit * self.stream.price(bits);
            if cost < self.best.cost {
                self.best = Best { bits, cost };
            }
        }
    }

    fn offer_line(&mut self, line: &Line) {
        if let Some(bits) = self.chooser.kind.pack(self.block, line) {
            self.offer(bits, self.format.error_in_bytes(line));
        }
    }

    /// The blocks at the packer's last offsets.
    fn cheapest_to_reach(&self) -> [Option<usize>; 3] {
        let blocks_back = self.stream.recent_offsets().map(|offset| offset / self.chooser.stripe.block_bytes);
        blocks_back.map(|back| self.number.checked_sub(back).filter(|_| back > 0))
    }

    /// These can have any form. A twin keeps an area that the source repeats one long match.
    fn try_copies(&mut self, twin: Option<usize>) {
        let mut tried = [self.best.bits; 3];
        for (slot, source) in [twin, self.cheapest_to_reach()[0], self.number.checked_sub(1)].into_iter().enumerate() {
            if let Some(bits) = source.map(|source| self.chooser.chosen[source])
                && !tried.contains(&bits)
            {
                tried[slot] = bits;
                self.offer(bits, self.chooser.kind.error(self.block, bits));
            }
        }
    }

    fn neighbours(&self) -> [usize; LANES] {
        let across = self.chooser.stripe.blocks_across;
        let [first, second, third] = self.cheapest_to_reach().map(|source| source.unwrap_or(0));
        let back = |count: usize| self.number.saturating_sub(count.max(1));
        [first, second, third, back(1), back(2), back(across - 1), back(across), back(across + 1)]
    }

    /// Of the lines of some earlier blocks, offers the one that promises the least cost. Gives it, with that cost.
    fn try_sources(&mut self, sources: [usize; LANES], kept: Kept) -> (Line, f32) {
        let Chooser { stripe, kind, lines, .. } = self.chooser;
        let given = sources.map(|source| lines[source].unwrap_or_default());
        let adapted = stripe.batch.adapt(self.number, kind.channels(), self.format, &given, kept);
        let costs: [f32; LANES] = std::array::from_fn(|lane| {
            let price = self.stream.match_price((self.number - sources[lane]) * stripe.block_bytes);
            let cost = self.format.error_in_bytes(&adapted[lane]) + self.error_per_bit * price;
            if lines[sources[lane]].is_some() { cost } else { f32::INFINITY }
        });
        let lane = (1..LANES).fold(0, |best, lane| select_unpredictable(costs[lane] < costs[best], lane, best));
        if costs[lane] < self.best.cost {
            self.offer_line(&adapted[lane]);
        }
        (adapted[lane], costs[lane])
    }

    /// `own` is the block's own best line.
    fn search(&mut self, own: Line, texels: [[f32; C]; TEXELS]) {
        let query = Query { block: self.number, texels, own, error_per_bit: self.error_per_bit };
        let likely = self.chooser.recent.likely(&query);
        self.try_sources(likely.wholes, Kept::Both);
        let near_head = self.try_sources(self.neighbours(), Kept::Ends);
        let far_head = self.try_sources(likely.heads, Kept::Ends);
        self.try_sources(likely.tails, Kept::Steps);
        let (head, cost) = if far_head.1 < near_head.1 { far_head } else { near_head };
        if cost < self.best.cost {
            self.offer_cheap_steps(&head);
        }
    }

    /// Keeps a line's endpoints, and chooses each byte of its steps by error plus price as a literal.
    fn offer_cheap_steps(&mut self, line: &Line) {
        let kind = self.chooser.kind;
        let Some(bits) = kind.pack(self.block, line) else { return };
        let mut errors = [NibbleErrors::default(); TEXELS];
        if !kind.tail_errors(self.block, bits, &mut errors) {
            return;
        }
        let (mut bytes, mut error) = (bits.to_le_bytes(), 0.0);
        let (path, prices) = (self.chooser.stripe.batch.path, self.stream.literal_prices());
        for (byte, halves) in bytes[K::LAYOUT.head..K::LAYOUT.size].iter_mut().zip(errors.as_chunks::<2>().0) {
            *byte = cheapest_byte(path, halves, prices, self.error_per_bit / BIT as f32);
            error += halves[0][usize::from(*byte % 16)] + halves[1][usize::from(*byte / 16)];
        }
        self.offer(Bits::from_le_bytes(bytes), error);
    }
}

fn cheapest_byte(path: Path, [low, high]: &[NibbleErrors; 2], prices: &[i32; 256], error_per_price: f32) -> u8 {
    on_path!(path, simd => {
        // The byte rides in the lowest bits of its cost.
        let mut least = Words::splat(simd, i32::MAX);
        let mut bytes = Words::load_array_ref(simd, &[0, 1, 2, 3, 4, 5, 6, 7]);
        for (number, prices) in prices.as_chunks::<LANES>().0.iter().enumerate() {
            let error = Floats::load_array_ref(simd, &low.as_chunks().0[number % 2]) + high[number / 2];
            let price: Floats<_> = Words::load_array_ref(simd, prices).to_float();
            let cost: Words<_> = (error + price * error_per_price).bitcast();
            least = least.min(cost & !0xFF | bytes);
            bytes += LANES as i32;
        }
        least.to_array().into_iter().fold(i32::MAX, i32::min) as u8
    })
}
