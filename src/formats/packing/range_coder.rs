//! LZMA's arithmetic coder of single bits.

const CHANCE_BITS: u32 = 11;
const EVEN: i32 = 1 << (CHANCE_BITS - 1);
/// A chance moves by this power of two of the way to certainty.
const LEARNING_SHIFT: u32 = 5;
const LEAST_RANGE: u32 = 1 << 24;

/// How much likelier than even a zero is.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub struct Chance(i16);

pub struct RangeCoder {
    bytes: Vec<u8>,
    low: u64,
    range: u32,
}

impl RangeCoder {
    /// The stream is appended to `bytes`.
    pub fn new(mut bytes: Vec<u8>) -> Self {
        bytes.push(0);
        Self { bytes, low: 0, range: u32::MAX }
    }

    /// Has no branch on the bit, which cannot be predicted.
    #[inline(always)]
    pub fn put(&mut self, chance: &mut Chance, bit: bool) {
        use std::hint::select_unpredictable as select;
        let of_zero = i32::from(chance.0) + EVEN;
        let bound = (self.range >> CHANCE_BITS) * of_zero as u32;
        self.low += u64::from(select(bit, bound, 0));
        self.range = select(bit, self.range - bound, bound);
        let change = select(bit, -(of_zero >> LEARNING_SHIFT), (2 * EVEN - of_zero) >> LEARNING_SHIFT);
        chance.0 += change as i16;
        self.widen();
    }

    /// The highest bit first. Each has the chance of its node in the tree.
    #[inline(always)]
    pub fn put_tree<const VALUES: usize>(&mut self, tree: &mut [Chance; VALUES], value: u32) {
        for shift in (0..VALUES.ilog2()).rev() {
            let node = (value as usize % VALUES + VALUES) >> (shift + 1);
            self.put(&mut tree[node], (value >> shift) % 2 == 1);
        }
    }

    /// The lowest `count` bits, the lowest first.
    #[inline(always)]
    pub fn put_reversed_tree(&mut self, tree: &mut [Chance], value: u32, count: u32) {
        let mut node = 1;
        for shift in 0..count {
            let bit = (value >> shift) % 2 == 1;
            self.put(&mut tree[node], bit);
            node = 2 * node + usize::from(bit);
        }
    }

    /// The lowest `count` bits at an even chance, the highest first.
    #[inline(always)]
    pub fn put_plain(&mut self, value: u32, count: u32) {
        for shift in (0..count).rev() {
            self.range /= 2;
            self.low += u64::from(self.range * ((value >> shift) % 2));
            self.widen();
        }
    }

    #[inline(always)]
    fn widen(&mut self) {
        if self.range < LEAST_RANGE {
            self.range <<= 8;
            self.shift_out();
        }
    }

    #[inline(always)]
    fn shift_out(&mut self) {
        // The stream's first byte is zero, so a carry never gets past it.
        let mut carry = (self.low >> 32) as u8;
        for byte in self.bytes.iter_mut().rev() {
            let overflows;
            (*byte, overflows) = byte.overflowing_add(carry);
            if !overflows {
                break;
            }
            carry = 1;
        }
        self.bytes.push((self.low >> 24) as u8);
        self.low = u64::from((self.low as u32) << 8);
    }

    pub fn finish(mut self) -> Vec<u8> {
        for _ in 0..4 {
            self.shift_out();
        }
        self.bytes
    }
}
