//! The cells of the baker's grid that are inside the model or hold a sample of its surface.

use std::ops::Range;

use glam::UVec3;

use crate::formats::model::voxel_cache::{SIDES, VoxelCache};

const WORD: usize = u32::BITS as usize;

pub struct SolidCells {
    counts: UVec3,
    /// x runs fastest, then z, then y.
    bits: Vec<u32>,
}

impl SolidCells {
    /// Leaves the cache without its `inside`.
    pub fn take_from(cache: &mut VoxelCache) -> Self {
        let mut cells = Self { counts: cache.cell_counts, bits: std::mem::take(&mut cache.inside) };
        for (view, side) in cache.views.iter().zip(SIDES) {
            let depths_in_grid = 0.0..cells.counts[side.depth] as f32;
            let mut cell = UVec3::ZERO;
            for down in 0..cells.counts[side.down] {
                for across in 0..cells.counts[side.across] {
                    for &depth in view.ray(across, down).0.iter().filter(|depth| depths_in_grid.contains(depth)) {
                        cell[side.across] = across;
                        cell[side.down] = down;
                        cell[side.depth] = depth as u32;
                        let bit = cells.bit_number(cell);
                        cells.bits[bit / WORD] |= 1 << (bit % WORD);
                    }
                }
            }
        }
        cells
    }

    fn bit_number(&self, cell: UVec3) -> usize {
        (cell.y as usize * self.counts.z as usize + cell.z as usize) * self.counts.x as usize + cell.x as usize
    }

    /// Up to 32 cells along x.
    fn run(&self, x: &Range<u32>, y: u32, z: u32) -> u64 {
        let bit = self.bit_number(UVec3::new(x.start, y, z));
        let word = |number: usize| u64::from(self.bits.get(number).copied().unwrap_or(0));
        (word(bit / WORD) | word(bit / WORD + 1) << WORD) >> (bit % WORD) & ((1 << x.len()) - 1)
    }

    /// How many of the rows of cells along `axis`, in the box from `start` up to `end`, have a solid cell.
    pub fn blocked_rays(&self, axis: usize, start: UVec3, end: UVec3) -> u64 {
        let end = end.min(self.counts);
        let runs = || (start.x..end.x).step_by(WORD).map(|x| x..end.x.min(x + u32::BITS));
        let heights = || start.y..end.y;
        let depths = || start.z..end.z;
        let mut count = 0;
        match axis {
            0 => {
                for y in heights() {
                    count += depths().filter(|&z| runs().any(|x| self.run(&x, y, z) != 0)).count() as u64;
                }
            }
            1 => {
                for (x, z) in runs().flat_map(|x| depths().map(move |z| (x.clone(), z))) {
                    count += u64::from(heights().fold(0, |any, y| any | self.run(&x, y, z)).count_ones());
                }
            }
            _ => {
                for (x, y) in runs().flat_map(|x| heights().map(move |y| (x.clone(), y))) {
                    count += u64::from(depths().fold(0, |any, z| any | self.run(&x, y, z)).count_ones());
                }
            }
        }
        count
    }
}
