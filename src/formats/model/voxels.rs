//! A voxel LOD: grids that lie in the vertex buffer after the hull, and a surface of texture blocks after the mesh.

use glam::{UVec3, Vec3};

use super::{Options, Part};
use crate::bytes::Put;
use crate::diagnostic::{Result, ensure};
use crate::formats::packing;
use crate::formats::resource::{Codec, PutResource};
use crate::formats::shaders::Channel;

pub const PALETTE_SIZE: usize = 16;
/// A layer's two words each hold a block's number in these bits, and half of the depth above them.
pub const NUMBER_BITS: u32 = 25;
const DEPTH_BITS_PER_WORD: u32 = u32::BITS - NUMBER_BITS;
const TEXTURE_BLOCK_SIZE: usize = 16;

pub struct Grids {
    pub layer_count: usize,
    pub palette: [u16; PALETTE_SIZE],
    /// For each pair of colour blocks: two palette numbers of 4 bits, then a bit for each texel that has the second.
    pub palette_words: Vec<u32>,
    pub levels: Vec<Level>,
}

pub struct Level {
    pub block_counts: UVec3,
    pub voxel_size: f32,
    pub origin: Vec3,
    /// A bit for each voxel of a block. Among blocks and within one, x runs fastest, then z, then y.
    pub solid: Vec<u64>,
    /// For each side, each column of blocks row by row, and each layer.
    pub layers: Vec<Layer>,
}

/// Where the rays of a column meet a surface, and what they see there.
#[derive(Clone, Copy, Default)]
pub struct Layer {
    /// In blocks.
    pub depth: u32,
    /// From 1, with 0 for none.
    pub colour_pair: u32,
    pub normal_block: u32,
}

pub struct Surface {
    pub hull_vertex_count: usize,
    /// BC7, in pairs: colour and tint, then the finish.
    pub colours: Vec<u8>,
    /// BC5.
    pub normals: Vec<u8>,
}

impl Grids {
    /// Appends them to the hull's vertices, as if they were more of those.
    pub fn append_to(&self, hull: &mut Part) {
        let mut out = Vec::new();
        out.put_u16(self.levels.len() as u16);
        out.put_u16(self.layer_count as u16);
        let offset_fields = out.len();
        out.resize(offset_fields + size_of::<u32>() * self.levels.len(), 0);
        for &entry in &self.palette {
            out.put_u16(entry);
        }
        for &word in &self.palette_words {
            out.put_u32(word);
        }
        for (number, level) in self.levels.iter().enumerate() {
            let offset = out.len() as u32;
            out.patch_u32(offset_fields + size_of::<u32>() * number, offset);
            level.put(&mut out);
        }
        hull.vertices.extend(out);
        hull.vertices.pad_to(Channel::stride(&hull.channels));
    }
}

impl Level {
    fn put(&self, out: &mut Vec<u8>) {
        for count in self.block_counts.to_array() {
            out.put_u32(count);
        }
        out.put_f32(self.voxel_size);
        out.put_vector(self.origin);
        for &block in &self.solid {
            out.put_u64(block);
        }
        for layer in &self.layers {
            out.put_u32(layer.colour_pair | layer.depth << NUMBER_BITS);
            out.put_u32(layer.normal_block | layer.depth >> DEPTH_BITS_PER_WORD << NUMBER_BITS);
        }
    }
}

impl Surface {
    pub(super) fn put(&self, out: &mut Vec<u8>, options: &Options<'_>) -> Result<()> {
        let pair_count = self.colours.len() / (2 * TEXTURE_BLOCK_SIZE);
        let normal_count = self.normals.len() / TEXTURE_BLOCK_SIZE;
        let count = pair_count.max(normal_count);
        ensure!(count < 1 << NUMBER_BITS, "a voxel LOD has {count} blocks of surface, more than the game can number");
        let pack = |blocks| packing::pack_zstd(blocks, options.zstd_search, options.zstd_window_log);
        let colours = pack(&self.colours)?;
        let mut block = Vec::new();
        block.put_u32(pair_count as u32);
        block.put_u32(normal_count as u32);
        block.put_u32(colours.len() as u32);
        block.extend(colours);
        block.extend(pack(&self.normals)?);
        out.put_block(Codec::None, &block)
    }
}
