//! The steps of a block's texels in one word, so that they are all rearranged at once and without branches.

use std::hint::select_unpredictable;
use std::ops::BitXor;

use super::super::TEXELS;

pub const STEP_BITS: u32 = 4;
/// The lowest bit of every step.
const ONES: u64 = 0x1111_1111_1111_1111;

/// The first texel's is in the lowest bits.
#[derive(Clone, Copy, Default)]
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
        for texel in 0..TEXELS as u32 {
            let is_inside = u64::from(mask >> texel & 1);
            spread |= (left % (1 << STEP_BITS) * is_inside) << (STEP_BITS * texel);
            left >>= u64::from(STEP_BITS) * is_inside;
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
