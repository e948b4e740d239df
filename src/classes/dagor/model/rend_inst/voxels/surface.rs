//! The layers of a voxel LOD: for each column of blocks, seen from each side, a few depths with 4 x 4 texels each.

use std::ops::Range;

use glam::{UVec2, UVec3};
use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::level::{BLOCK, Level};
use super::texel::{Tally, Texel};
use crate::diagnostic::Result;
use crate::formats::model::voxel_cache::{SIDES, Sample, Side, VoxelCache};
use crate::formats::model::voxels::{self, Grids, Layer, Surface};
use crate::pixels::Rgba8;
use crate::pixels::encode::{self, BlockFormat, Effort};

const TEXELS: usize = (BLOCK * BLOCK) as usize;

type Tile = [Rgba8; TEXELS];

/// The distinct blocks of texels of one LOD.
#[derive(Default)]
struct Atlas {
    /// Colour and finish, with their palette word.
    pairs: IndexSet<([Tile; 2], u32), FxBuildHasher>,
    normals: IndexSet<Tile, FxBuildHasher>,
}

pub fn build(
    cache: &VoxelCache,
    levels: &[Level],
    layer_count: usize,
    effort: Effort,
    hull_vertex_count: usize,
) -> Result<(Grids, Surface)> {
    let mut atlas = Atlas::default();
    let mut stored_levels = Vec::new();
    for level in levels {
        let mut layers = Vec::new();
        for (number, side) in SIDES.into_iter().enumerate() {
            let width = level.block_counts[side.across];
            let column = |at: u32| Column { cache, level, number, side, block: UVec2::new(at % width, at / width) };
            let columns = (0..width * level.block_counts[side.down]).into_par_iter().map(column);
            for found in columns.map(|column| column.layers(layer_count)).collect::<Vec<_>>() {
                let mut of_column: Vec<Layer> = found.iter().map(|(depth, texels)| atlas.add(*depth, texels)).collect();
                of_column.resize(layer_count, of_column.last().copied().unwrap_or_default());
                layers.extend(of_column);
            }
        }
        let Level { block_counts, voxel_size, origin, .. } = *level;
        stored_levels.push(voxels::Level { block_counts, voxel_size, origin, solid: level.solid.clone(), layers });
    }

    let grids = Grids {
        layer_count,
        palette: std::array::from_fn(|number| cache.palette.get(number).copied().unwrap_or(0)),
        palette_words: atlas.pairs.iter().map(|&(_, word)| word).collect(),
        levels: stored_levels,
    };
    // An image one block wide has its blocks in the order of its rows.
    let compress = |format, tiles: Vec<Tile>| {
        let side = BLOCK as usize;
        encode::encode(format, effort, side, side * tiles.len(), tiles.as_flattened())
    };
    let colours = compress(BlockFormat::Bc7, atlas.pairs.into_iter().flat_map(|(pair, _)| pair).collect())?;
    let normals = compress(BlockFormat::Bc5, atlas.normals.into_iter().collect())?;
    Ok((grids, Surface { hull_vertex_count, colours, normals }))
}

impl Atlas {
    fn add(&mut self, depth: u32, texels: &[Texel; TEXELS]) -> Layer {
        let pair = [texels.map(|texel| texel.colour), texels.map(|texel| texel.finish)];
        Layer {
            depth,
            colour_pair: self.pairs.insert_full((pair, palette_word(texels))).0 as u32 + 1,
            normal_block: self.normals.insert_full(texels.map(|texel| texel.normal)).0 as u32 + 1,
        }
    }
}

/// The word has room for two palette numbers. As in daBuild, both are the block's commonest.
fn palette_word(texels: &[Texel; TEXELS]) -> u32 {
    let mut tally = Tally::default();
    for texel in texels {
        tally.add(texel.palette_number);
    }
    let number = u32::from(tally.commonest());
    number | number << 4
}

/// The blocks that lie behind each other, seen from one side. It has a ray for each texel.
struct Column<'a> {
    cache: &'a VoxelCache,
    level: &'a Level,
    /// That of `side` in [`SIDES`].
    number: usize,
    side: Side,
    /// Across and down.
    block: UVec2,
}

fn place_in_block(ray: usize) -> UVec2 {
    UVec2::new(ray as u32 % BLOCK, ray as u32 / BLOCK)
}

impl Column<'_> {
    fn voxel(&self, ray: usize, depth: u32) -> UVec3 {
        let sideways = self.block * BLOCK + place_in_block(ray);
        let mut voxel = UVec3::splat(depth);
        voxel[self.side.across] = sideways.x;
        voxel[self.side.down] = sideways.y;
        voxel
    }

    /// The solid voxels with none just before them: each one's ray and depth, from the front.
    fn surfaces(&self) -> Vec<(usize, u32)> {
        let length = self.level.block_counts[self.side.depth] * BLOCK;
        let mut was_solid = [false; TEXELS];
        let mut surfaces = Vec::new();
        for step in 0..length {
            let depth = if self.side.is_reversed { length - 1 - step } else { step };
            for (ray, was_solid) in was_solid.iter_mut().enumerate() {
                let is_solid = self.level.is_solid(self.voxel(ray, depth));
                if is_solid && !*was_solid {
                    surfaces.push((ray, depth));
                }
                *was_solid = is_solid;
            }
        }
        surfaces
    }

    /// A layer starts at the first block with a surface, and at each block where a ray meets a further one.
    fn layers(&self, most: usize) -> Vec<(u32, [Texel; TEXELS])> {
        let surfaces = self.surfaces();
        let mut layers = Vec::new();
        let mut rays_that_met_one = 0_u16;
        let mut start = 0;
        for in_block in surfaces.chunk_by(|a, b| a.1 / BLOCK == b.1 / BLOCK) {
            let rays = in_block.iter().fold(0, |rays, (ray, _)| rays | 1 << ray);
            if layers.len() < most && (layers.is_empty() || rays & rays_that_met_one != 0) {
                let block = in_block[0].1 / BLOCK;
                layers.push((block, self.texels(block, &surfaces[start..])));
            }
            rays_that_met_one |= rays;
            start += in_block.len();
        }
        layers
    }

    /// A ray with no surface or no sample takes the nearest texel that has one, which also compresses best.
    fn texels(&self, block: u32, surfaces: &[(usize, u32)]) -> [Texel; TEXELS] {
        let known: [Option<Texel>; TEXELS] = std::array::from_fn(|ray| {
            let &(_, depth) = surfaces.iter().find(|surface| surface.0 == ray)?;
            self.texel(block, self.voxel(ray, depth))
        });
        std::array::from_fn(|ray| {
            let distance = |other: usize| place_in_block(ray).manhattan_distance(place_in_block(other));
            let candidates = (0..TEXELS).filter_map(|other| Some((distance(other), known[other]?)));
            candidates.min_by_key(|(distance, _)| *distance).unwrap_or_default().1
        })
    }

    /// What is seen from the front of a block by the ray that next meets this voxel.
    fn texel(&self, block: u32, voxel: UVec3) -> Option<Texel> {
        let first_cell = self.level.first_cell_of(voxel);
        let cells = |axis: usize| first_cell[axis]..first_cell[axis] + self.level.cell_span();
        let rays_of =
            |number: usize| self.cache.views[number].rays(cells(SIDES[number].across), cells(SIDES[number].down));
        let front = (block + u32::from(self.side.is_reversed)) * BLOCK;
        let front =
            (f64::from(front) * self.level.cells_per_voxel + f64::from(self.level.first_cell[self.side.depth])) as f32;
        let first_behind_front = |(depths, samples): (&[f32], &'_ [Sample])| -> Option<Sample> {
            if self.side.is_reversed {
                samples[..depths.partition_point(|&depth| depth <= front)].last().copied()
            } else {
                samples.get(depths.partition_point(|&depth| depth < front)).copied()
            }
        };
        // A wall that runs along the ray is seen only from the sides, and a face that looks away only from behind.
        let from_the_sides = || {
            let others = (0..SIDES.len()).filter(|&other| SIDES[other].depth != self.side.depth);
            let of_side = |other: usize| rays_of(other).flat_map(move |ray| within(ray, cells(SIDES[other].depth)));
            Texel::mean(others.flat_map(of_side))
        };
        let from_behind = || {
            let turned = |sample: Sample| Sample { normal: sample.normal.map(|byte| u8::MAX - byte), ..sample };
            Texel::mean(rays_of(self.number ^ 1).filter_map(first_behind_front).map(turned))
        };
        Texel::mean(rays_of(self.number).filter_map(first_behind_front)).or_else(from_the_sides).or_else(from_behind)
    }
}

/// The samples of a ray that lie in these cells.
fn within((depths, samples): (&[f32], &[Sample]), cells: Range<u32>) -> impl Iterator<Item = Sample> {
    let span = cells.start as f32..cells.end as f32;
    depths.iter().zip(samples).filter(move |(depth, _)| span.contains(depth)).map(|(_, &sample)| sample)
}
