//! Voxel LODs: the same solid voxels and depths, with about the same colours on the outside. The hull around them is free.

use glam::Vec3;

use super::vertices;
use crate::bytes::Reader;
use crate::diagnostic::{Result, bail, ensure};
use crate::formats::model::read::{Part, Voxels};
use crate::formats::model::voxels::{NUMBER_BITS, PALETTE_SIZE};
use crate::formats::packing;
use crate::formats::resource::{read_reals, read_words};
use crate::formats::shaders::Element;
use crate::inspect::equivalence::numbers::{near, same, signed_volume};

/// For each side, the axes across, down and deep.
const SIDES: [[usize; 3]; 6] = [[2, 1, 0], [2, 1, 0], [2, 0, 1], [2, 0, 1], [0, 1, 2], [0, 1, 2]];
const BLOCK_SIZE: usize = 16;
/// The mean difference of any one channel, in steps of 8 bits.
const COLOUR_TOLERANCE: f32 = 8.0;
const LEAST_EQUAL_PAINTS: f32 = 0.9;
const MOST_HULL_RATIO: f32 = 1.5;

struct Level {
    block_counts: [usize; 3],
    /// The voxel size and the origin.
    place: [f32; 4],
    solid: Vec<u64>,
    depths: Vec<Option<u32>>,
    /// For each ray that hits: colour and tint, finish, and normal.
    seen: Vec<[u8; 10]>,
    paints: Vec<u16>,
}

struct Surface {
    colours: Vec<u8>,
    normals: Vec<u8>,
    palette: [u16; PALETTE_SIZE],
    palette_words: Vec<u32>,
}

pub fn compare(old: (&Part, &Voxels), new: (&Part, &Voxels)) -> Result<()> {
    let (old_levels, new_levels) = (read_levels(old.0, old.1)?, read_levels(new.0, new.1)?);
    same("number of voxel levels", old_levels.len(), new_levels.len())?;
    for (before, now) in old_levels.iter().zip(&new_levels) {
        same("voxel blocks", before.block_counts, now.block_counts)?;
        near("voxel size and origin", &before.place, &now.place)?;
        ensure!(before.solid == now.solid && before.depths == now.depths, "other voxels are solid");
        let count = before.seen.len() as f32;
        let error = |channel: usize| -> f32 {
            before.seen.iter().zip(&now.seen).map(|(old, new)| f32::from(old[channel].abs_diff(new[channel]))).sum()
        };
        ensure!(
            (0..10).all(|channel| error(channel) <= COLOUR_TOLERANCE * count),
            "the voxels have other colours or normals"
        );
        let equal_paints = before.paints.iter().zip(&now.paints).filter(|(old, new)| old == new).count();
        ensure!(equal_paints as f32 >= LEAST_EQUAL_PAINTS * count, "the voxels have other palette entries");
    }
    let ratio = hull_volume(new.0, new.1)? / hull_volume(old.0, old.1)?;
    ensure!(
        (1.0 / MOST_HULL_RATIO..=MOST_HULL_RATIO).contains(&ratio),
        "the voxels' hull has {ratio:.2} times the volume"
    );
    Ok(())
}

fn hull_volume(hull: &Part, voxels: &Voxels) -> Result<f32> {
    let layout = &hull.buffer.channels;
    // The buffer may declare the channels of another part, so only the position is relied on.
    let starts_with_position = layout.first().is_some_and(|channel| channel.element == Element::Float3);
    ensure!(starts_with_position && vertices::stride(layout) == hull.buffer.stride, "the voxels' hull cannot be read");
    let mesh = vertices::mesh_of(&[hull], layout, voxels.hull_vertex_count)?;
    let width = mesh.numbers.len() / voxels.hull_vertex_count;
    let corner = |row: u32| Vec3::from_slice(&mesh.numbers[row as usize * width..]);
    Ok(signed_volume(mesh.triangles.iter().map(|triangle| triangle.map(corner))))
}

fn read_levels(hull: &Part, voxels: &Voxels) -> Result<Vec<Level>> {
    let grids = &hull.vertices()[voxels.hull_vertex_count * hull.buffer.stride..];
    let mut frames = Reader::new(&voxels.surface);
    let [pair_count, _normal_count, colours_size] = read_words(&mut frames)?.map(|word| word as usize);
    let colours = packing::unpack_zstd_frame(frames.take(colours_size)?)?;
    let normals = packing::unpack_zstd_frame(frames.rest())?;

    let mut reader = Reader::new(grids);
    let (level_count, layer_count) = (reader.u16()?, usize::from(reader.u16()?));
    ensure!(level_count <= 16 && layer_count > 0, "it has {level_count} voxel levels of {layer_count} layers");
    let offsets = (0..level_count).map(|_| reader.u32()).collect::<Result<Vec<_>>>()?;
    let palette = bytemuck::cast(reader.array::<{ 2 * PALETTE_SIZE }>()?);
    let palette_words = (0..pair_count).map(|_| reader.u32()).collect::<Result<_>>()?;
    let surface = Surface { colours, normals, palette, palette_words };
    offsets.into_iter().map(|offset| read_level(Reader::at(grids, offset as usize)?, layer_count, &surface)).collect()
}

fn read_level(mut reader: Reader<'_>, layer_count: usize, surface: &Surface) -> Result<Level> {
    let block_counts: [usize; 3] = read_words(&mut reader)?.map(|count| count as usize);
    ensure!(block_counts.iter().all(|count| (1..1 << 16).contains(count)), "a voxel level has an impossible size");
    let place = read_reals(&mut reader)?;
    let solid = (0..block_counts.iter().product()).map(|_: usize| reader.u64()).collect::<Result<_>>()?;
    let mut level = Level { block_counts, place, solid, depths: Vec::new(), seen: Vec::new(), paints: Vec::new() };
    for axes @ [across, down, _] in SIDES {
        for column in 0..block_counts[across] * block_counts[down] {
            for layer in 0..layer_count {
                let words: [u32; 2] = read_words(&mut reader)?;
                let numbers = words.map(|word| ((word & ((1 << NUMBER_BITS) - 1)) as usize).checked_sub(1));
                let [Some(pair), Some(normal)] = numbers else {
                    level.depths.push(None);
                    continue;
                };
                level.depths.push(Some(words[0] >> NUMBER_BITS | words[1] >> NUMBER_BITS << (u32::BITS - NUMBER_BITS)));
                if layer == 0 {
                    let corner = [column % block_counts[across], column / block_counts[across]].map(|block| 4 * block);
                    level.look_at(axes, corner, surface, pair, normal)?;
                }
            }
        }
    }
    Ok(level)
}

impl Level {
    fn is_solid(&self, [x, y, z]: [usize; 3]) -> bool {
        let block = (y / 4 * self.block_counts[2] + z / 4) * self.block_counts[0] + x / 4;
        self.solid[block] >> (16 * (y % 4) + 4 * (z % 4) + x % 4) & 1 != 0
    }

    /// Notes the texels of one block of the front layer, where their rays hit anything.
    fn look_at(
        &mut self,
        [across, down, deep]: [usize; 3],
        corner: [usize; 2],
        surface: &Surface,
        pair: usize,
        normal: usize,
    ) -> Result<()> {
        let block = |blocks: &[u8], number: usize| Reader::at(blocks, number * BLOCK_SIZE)?.array::<BLOCK_SIZE>();
        let (mut colours, mut finishes, mut normals) = ([0; 64], [0; 64], [0; 32]);
        bcdec_rs::bc7(&block(&surface.colours, 2 * pair)?, &mut colours, 16);
        bcdec_rs::bc7(&block(&surface.colours, 2 * pair + 1)?, &mut finishes, 16);
        bcdec_rs::bc5(&block(&surface.normals, normal)?, &mut normals, 8, false);
        let Some(&word) = surface.palette_words.get(pair) else { bail!("a block of voxels has no palette") };
        for texel in 0..16 {
            let hits = |depth: usize| {
                let mut voxel = [0; 3];
                (voxel[across], voxel[down], voxel[deep]) = (corner[0] + texel % 4, corner[1] + texel / 4, depth);
                self.is_solid(voxel)
            };
            if (0..4 * self.block_counts[deep]).any(hits) {
                let channels =
                    [&colours[4 * texel..][..4], &finishes[4 * texel..][..4], &normals[2 * texel..][..2]].concat();
                self.seen.push(std::array::from_fn(|channel| channels[channel]));
                let choice = word >> (8 + texel) & 1;
                self.paints.push(surface.palette[(word >> (4 * choice) & 15) as usize]);
            }
        }
        Ok(())
    }
}
