//! Finds equal blocks, so that each is encoded once. Game textures have many: unused parts of an atlas, flat alpha.

use bytemuck::Pod;

const WORD: usize = size_of::<u64>();
const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;

/// Blocks without their repeats. A repeat can be missed, which costs only time.
pub struct Distinct<T> {
    /// Block after block.
    pub texels: Vec<T>,
    /// For each of the original blocks, which of these it is.
    numbers: Vec<u32>,
}

impl<T: Pod> Distinct<T> {
    /// `texels` holds blocks of `size` texels, one after the other. Of every eight bytes only the `kept` bits count,
    /// and the rest are cleared.
    #[inline(always)]
    pub fn of(texels: &[T], size: usize, kept: u64) -> Self {
        let blocks =
            bytemuck::cast_slice::<T, u8>(texels).as_chunks::<WORD>().0.chunks_exact(size * size_of::<T>() / WORD);
        let (total, words) = (blocks.len(), size * size_of::<T>() / WORD);
        let slot_bits = (total + 1).ilog2() + 2;
        let mut last_with_hash = vec![0_u32; 1 << slot_bits];
        let mut distinct = vec![T::zeroed(); texels.len()];
        let room = bytemuck::cast_slice_mut::<T, u8>(&mut distinct).as_chunks_mut::<WORD>().0;
        let (mut numbers, mut count) = (Vec::with_capacity(total), 0);
        for block in blocks {
            let masked = || block.iter().map(|&word| u64::from_le_bytes(word) & kept);
            let last = &mut last_with_hash[(hash(masked()) >> (u64::BITS - slot_bits)) as usize];
            let earlier = room[*last as usize * words..][..words].iter().map(|&word| u64::from_le_bytes(word));
            let differing = masked().zip(earlier).fold(0, |bits, (word, earlier)| bits | word ^ earlier);
            let is_new = (differing != 0) | (count == 0);
            // Whether it is new cannot be predicted, so it is copied either way, and only the count depends on it.
            for (copy, word) in room[count as usize * words..][..words].iter_mut().zip(masked()) {
                *copy = word.to_le_bytes();
            }
            *last = std::hint::select_unpredictable(is_new, count, *last);
            numbers.push(*last);
            count += u32::from(is_new);
        }
        distinct.truncate(count as usize * size);
        Self { texels: distinct, numbers }
    }

    /// From a result for each distinct block, that of each original one.
    pub fn repeated<R: Copy>(&self, results: &[R]) -> Vec<R> {
        self.numbers.iter().map(|&number| results[number as usize]).collect()
    }
}

#[inline(always)]
fn hash(words: impl Iterator<Item = u64>) -> u64 {
    let mixed = words.fold(0_u64, |hash, word| hash.rotate_left(11).wrapping_add(word));
    (mixed ^ mixed >> u32::BITS).wrapping_mul(GOLDEN_RATIO)
}
