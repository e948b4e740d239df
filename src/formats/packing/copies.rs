//! Finds earlier copies of strings. Nothing here branches on the data, so many cache misses are in flight at once.

use std::ops::Range;

/// Bytes that are read at a time.
const WORD: usize = 8;
/// Bytes that share their hints. The fields of most blocks start at a multiple of this.
pub const GROUP: usize = 4;
const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;

/// No copy is further back than this power of two.
pub const MOST_WINDOW_LOG: u32 = 23;
/// A table entry holds a position, cut to the window's bits, above this many more bits of its string's hash.
const CHECK_BITS: u32 = u32::BITS - MOST_WINDOW_LOG - GROUP.ilog2();
const LONGEST: usize = 16;

/// A likely copy that starts within a group. The nearest is the least, and one that failed its check is very far.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hint(u32);

/// For one group, the copies of ever shorter strings.
pub type Hints = [Hint; 4];

impl Hint {
    const NONE: Self = Self(u32::MAX);

    pub fn is_within(self, window: usize) -> bool {
        self.offset().wrapping_sub(1) < window - 1
    }

    pub fn offset(self) -> usize {
        self.0 as usize / GROUP
    }

    /// How far into the group it starts.
    pub fn delay(self) -> usize {
        self.0 as usize % GROUP
    }
}

#[inline]
pub fn word_at(data: &[u8], position: usize) -> u64 {
    u64::from_le_bytes(data[position..position + WORD].try_into().expect("the slice is a word long"))
}

/// How far two strings agree, not counting a last part that is shorter than a word.
#[inline]
pub fn shared_length(later: &[u8], earlier: &[u8]) -> usize {
    let mut length = 0;
    for (later, earlier) in later.as_chunks::<WORD>().0.iter().zip(earlier.as_chunks::<WORD>().0) {
        let differing = u64::from_le_bytes(*later) ^ u64::from_le_bytes(*earlier);
        if differing != 0 {
            return length + differing.trailing_zeros() as usize / 8;
        }
        length += WORD;
    }
    length
}

/// Where each string of `LENGTH` bytes was last seen, of those that start at a multiple of `STRIDE`.
struct Table<const LENGTH: usize, const STRIDE: usize, const MOST_BITS: u32>(Vec<u32>);

impl<const LENGTH: usize, const STRIDE: usize, const MOST_BITS: u32> Table<LENGTH, STRIDE, MOST_BITS> {
    fn new(size: usize) -> Self {
        Self(vec![0; 1 << MOST_BITS.min((size / STRIDE).max(1).ilog2() + 2)])
    }

    /// Notes the first string of `bytes`, which is at `position`, and gives the last that had the same hash.
    #[inline(always)]
    fn note(&mut self, bytes: &[u8], position: usize) -> Hint {
        let mut key = word_at(bytes, 0) << (8 * WORD.saturating_sub(LENGTH));
        if LENGTH > WORD {
            key = key.wrapping_mul(GOLDEN_RATIO).rotate_left(u32::BITS) ^ word_at(bytes, LENGTH - WORD);
        }
        let hash = key.wrapping_mul(GOLDEN_RATIO) >> (u64::BITS - CHECK_BITS - self.0.len().trailing_zeros());
        let entry = ((position as u32) << (u32::BITS - MOST_WINDOW_LOG)) | (hash as u32 % (1 << CHECK_BITS));
        let slot = (hash >> CHECK_BITS) as usize;
        let distance = entry.wrapping_sub(std::mem::replace(&mut self.0[slot], entry));
        Hint(distance.rotate_right(CHECK_BITS) | (position % GROUP) as u32)
    }

    fn skip(&mut self, data: &[u8], range: Range<usize>) {
        for position in range.step_by(STRIDE).take_while(|position| position + LONGEST <= data.len()) {
            self.note(&data[position..], position);
        }
    }

    /// Fills one column of the hints of the groups from `start` on.
    fn search(&mut self, data: &[u8], start: usize, hints: &mut [Hints], column: usize) {
        for group in (0..hints.len()).step_by(STRIDE.div_ceil(GROUP)) {
            let position = (start / GROUP + group) * GROUP;
            let bytes = &data[position..position + LONGEST];
            let mut nearest = Hint::NONE;
            for number in 0..GROUP.div_ceil(STRIDE) {
                nearest = nearest.min(self.note(&bytes[number * STRIDE..], position + number * STRIDE));
            }
            hints[group][column] = nearest;
        }
    }
}

pub struct Copies<'a> {
    data: &'a [u8],
    long: Table<LONGEST, 16, 17>,
    half_block: Table<8, GROUP, 19>,
    medium: Table<6, GROUP, 19>,
    short: Table<GROUP, 2, 18>,
    hints: Vec<Hints>,
}

impl<'a> Copies<'a> {
    /// For the blocks from `start` on.
    pub fn new(data: &'a [u8], window: usize, start: usize) -> Self {
        let size = data.len();
        let (mut long, mut medium, short) = (Table::new(size), Table::new(size), Table::new(size));
        long.skip(data, start.saturating_sub(window)..start);
        medium.skip(data, start.saturating_sub(window / 4)..start);
        Self { data, long, half_block: Table::new(size), medium, short, hints: Vec::new() }
    }

    /// For each group of the next block but its last few.
    pub fn hints(&mut self, block: Range<usize>) -> &[Hints] {
        self.hints.clear();
        self.hints.resize(block.len().saturating_sub(LONGEST) / GROUP, [Hint::NONE; 4]);
        self.long.search(self.data, block.start, &mut self.hints, 0);
        self.half_block.search(self.data, block.start, &mut self.hints, 1);
        self.medium.search(self.data, block.start, &mut self.hints, 2);
        self.short.search(self.data, block.start, &mut self.hints, 3);
        &self.hints
    }
}
