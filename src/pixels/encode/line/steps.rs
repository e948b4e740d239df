//! The steps of a block's texels in one word, so that they are all rearranged at once and without branches.

use std::hint::select_unpredictable;
use std::ops::BitXor;

use super::super::{BC_SIDE, TEXELS};

pub const STEP_BITS: u32 = 4;
/// The lowest bit of every step.
const ONES: u64 = 0x1111_1111_1111_1111;

/// How the steps of one row are spread.
#[derive(Clone, Copy)]
struct RowSpread {
    /// The bits of the steps that move by no place, by one, and so on, after the move.
    moved: [u16; BC_SIDE],
    /// How many bits the steps take before it.
    bits: u32,
}

/// By the row's part of the mask.
static ROW_SPREADS: [RowSpread; 1 << BC_SIDE] = {
    let mut spreads = [RowSpread { moved: [0; BC_SIDE], bits: 0 }; 1 << BC_SIDE];
    let mut index = 0;
    while index < spreads.len() * BC_SIDE {
        let (mask, x) = (index / BC_SIDE, index % BC_SIDE);
        if mask >> x & 1 == 1 {
            let spread = &mut spreads[mask];
            spread.moved[x - (spread.bits / STEP_BITS) as usize] |= 0xF << (STEP_BITS as usize * x);
            spread.bits += STEP_BITS;
        }
        index += 1;
    }
    spreads
};

/// The first texel's is in the lowest bits.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Steps(u64);

impl BitXor for Steps {
    type Output = Self;

    fn bitxor(self, other: Self) -> Self {
        Self(self.0 ^ other.0)
    }
}

impl Steps {
    pub fn of_halves(low: u32, high: u32) -> Self {
        Self(u64::from(high) << u32::BITS | u64::from(low))
    }

    pub fn halves(self) -> [u32; 2] {
        [self.0 as u32, (self.0 >> u32::BITS) as u32]
    }

    #[inline]
    pub fn from_fn(step: impl Fn(usize) -> u8) -> Self {
        Self((0..TEXELS).fold(0, |bits, texel| bits | u64::from(step(texel)) << (STEP_BITS * texel as u32)))
    }

    /// `step` for the texels that have a bit in `mask`, and 0 for the rest.
    #[inline]
    pub fn filled(mask: u16, step: u8) -> Self {
        let mut bits = u64::from(mask);
        bits = (bits | bits << 24) & 0x0000_00FF_0000_00FF;
        bits = (bits | bits << 12) & 0x000F_000F_000F_000F;
        bits = (bits | bits << 6) & 0x0303_0303_0303_0303;
        Self(((bits | bits << 3) & ONES) * u64::from(step))
    }

    #[inline]
    pub fn at(self, texel: usize) -> u8 {
        (self.0 >> (STEP_BITS * texel as u32)) as u8 % (1 << STEP_BITS)
    }

    /// Moves the steps of a set to where its texels are in the block.
    #[inline]
    pub fn spread(self, mask: u16) -> Self {
        if mask == u16::MAX {
            return self;
        }
        let (mut left, mut spread) = (self.0, 0);
        for row in 0..BC_SIDE {
            let RowSpread { moved, bits } = ROW_SPREADS[usize::from(mask) >> (BC_SIDE * row) & 0xF];
            let steps =
                (0..BC_SIDE).fold(0, |steps, gap| steps | left << (STEP_BITS * gap as u32) & u64::from(moved[gap]));
            spread |= steps << (STEP_BITS as usize * BC_SIDE * row);
            left >>= bits;
        }
        Self(spread)
    }

    /// Counts the steps in `mask` from the other end of a line whose last step is `last`.
    #[inline]
    pub fn turned_if(self, is_turned: bool, last: u8, mask: u16) -> Self {
        select_unpredictable(is_turned, Self(Self::filled(mask, last).0 - self.0), self)
    }

    /// The numbering of BC1 to BC5: both endpoints first, then the steps between them. `last` is at most 7.
    #[inline]
    pub fn with_last_second(self, last: u8) -> Self {
        let at_least = |step: u8| (self.0 + ONES * u64::from(8 - step)) >> 3 & ONES;
        Self(self.0 + at_least(1) - at_least(last) * u64::from(last))
    }

    /// With `width` bits for each texel.
    #[inline]
    pub fn packed(self, width: u32) -> u64 {
        let join = |bits: u64, low: u64, count: u32| bits & low | (bits & !low) >> (count * (STEP_BITS - width));
        let pairs = join(self.0, 0x0F0F_0F0F_0F0F_0F0F, 1);
        join(join(join(pairs, 0x00FF_00FF_00FF_00FF, 2), 0x0000_FFFF_0000_FFFF, 4), 0x0000_0000_FFFF_FFFF, 8)
    }
}
