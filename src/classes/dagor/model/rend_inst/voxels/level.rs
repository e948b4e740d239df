//! Which voxels of one size are solid.

use glam::{UVec3, Vec3};
use rayon::prelude::*;

use super::solid_cells::SolidCells;
use crate::formats::model::voxel_cache::VoxelCache;

/// The side of a block, in voxels.
pub const BLOCK: u32 = 4;

pub struct Level {
    pub block_counts: UVec3,
    pub voxel_size: f32,
    pub origin: Vec3,
    /// As [`crate::formats::model::voxels::Level::solid`].
    pub solid: Vec<u64>,
    pub cells_per_voxel: f64,
    pub first_cell: UVec3,
}

impl Level {
    /// From the cache's own voxel size, each with twice the last one's, for as long as one fills a block.
    pub fn all(cells: &SolidCells, cache: &VoxelCache) -> Vec<Self> {
        let mut levels = Vec::new();
        let mut voxel_size = cache.voxel_size;
        loop {
            let cells_per_voxel = voxel_size / cache.cell_size;
            // In single precision, so that the rounding of the two sizes adds no voxel.
            let counts =
                ((cache.last_cell - cache.first_cell).as_dvec3() / cells_per_voxel).as_vec3().ceil().as_uvec3();
            if !levels.is_empty() && counts.max_element() < BLOCK {
                return levels;
            }
            let block_counts = counts.map(|count| count.div_ceil(BLOCK));
            let mut level = Self {
                block_counts,
                voxel_size: voxel_size as f32,
                origin: (cache.first_cell.as_dvec3() * cache.cell_size).as_vec3() + cache.origin,
                solid: vec![0; block_counts.as_usizevec3().element_product()],
                cells_per_voxel,
                first_cell: cache.first_cell,
            };
            level.fill(cells);
            levels.push(level);
            voxel_size *= 2.0;
        }
    }

    /// The cells along each side of a voxel. Neighbours may share some.
    pub fn cell_span(&self) -> u32 {
        self.cells_per_voxel.ceil() as u32
    }

    pub fn first_cell_of(&self, voxel: UVec3) -> UVec3 {
        self.first_cell + (voxel.as_dvec3() * self.cells_per_voxel).round().as_uvec3()
    }

    /// The number of the voxel's block, and its bit there.
    fn place_of(&self, voxel: UVec3) -> (usize, u64) {
        let block = (voxel / BLOCK).as_usizevec3();
        let counts = self.block_counts.as_usizevec3();
        let within = voxel % BLOCK;
        ((block.y * counts.z + block.z) * counts.x + block.x, 1 << ((within.y * BLOCK + within.z) * BLOCK + within.x))
    }

    pub fn is_solid(&self, voxel: UVec3) -> bool {
        let (block, bit) = self.place_of(voxel);
        self.solid[block] & bit != 0
    }

    /// Voxels that block only some rays are dithered, so that foliage keeps its density.
    fn fill(&mut self, cells: &SolidCells) {
        /// Bounds the memory for covers that are not yet dithered.
        const BLOCKS_AT_ONCE: usize = 4096;
        let ray_count = u64::from(self.cell_span()).pow(2);
        let within_block = in_morton_order(UVec3::splat(BLOCK));
        let mut sum = ray_count / 2;
        for blocks in in_morton_order(self.block_counts).chunks(BLOCKS_AT_ONCE) {
            let voxels: Vec<UVec3> =
                blocks.iter().flat_map(|&block| within_block.iter().map(move |&step| block * BLOCK + step)).collect();
            let covers: Vec<u64> = voxels.par_iter().map(|&voxel| self.cover(cells, voxel)).collect();
            for (voxel, cover) in voxels.into_iter().zip(covers) {
                sum += cover;
                if sum >= ray_count {
                    sum -= ray_count;
                    let (block, bit) = self.place_of(voxel);
                    self.solid[block] |= bit;
                }
            }
        }
    }

    /// The most rays that the voxel blocks along any axis.
    fn cover(&self, cells: &SolidCells, voxel: UVec3) -> u64 {
        let span = self.cell_span();
        let ray_count = u64::from(span).pow(2);
        let start = self.first_cell_of(voxel);
        let mut most = 0;
        for axis in 0..3 {
            let blocked = cells.blocked_rays(axis, start, start + span);
            if blocked == 0 || blocked == ray_count {
                return blocked;
            }
            // A thin wall that slants into the next voxel must not get holes.
            let longer = UVec3::AXES[axis] * span;
            most = most.max(cells.blocked_rays(axis, start.saturating_sub(longer), start + span + longer));
        }
        most
    }
}

/// Every place in a box of this size, by the interleaved bits of x, y and z.
fn in_morton_order(size: UVec3) -> Vec<UVec3> {
    let spread = |number: u32| (0..u16::BITS).fold(0, |code, bit| code | u64::from(number >> bit & 1) << (3 * bit));
    let mut places = Vec::new();
    for z in 0..size.z {
        for y in 0..size.y {
            places.extend((0..size.x).map(|x| UVec3::new(x, y, z)));
        }
    }
    places.sort_by_cached_key(|place| spread(place.x) | spread(place.y) << 1 | spread(place.z) << 2);
    places
}
