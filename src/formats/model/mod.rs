//! The `rendInst` and `dynModel` resources.

mod description;
mod dyn_model;
mod element;
pub mod read;
mod rend_inst;
mod store;
pub mod voxel_cache;
pub mod voxels;

use crate::formats::packing::Search;
use std::sync::Arc;

use glam::Vec3;

pub use self::dyn_model::{DynModel, Nodes, Rigid, Skin};
pub use self::element::put_element;
pub use self::rend_inst::{Impostor, MAX_SOLID_PARTS, Mesh, Occluder, RendInst, solid_part_count};
use super::resource::PutResource;
use super::shaders::{Channel, TEXTURE_SLOTS, Value};
use crate::blk::Block;
use crate::bytes::Put;

/// The game keeps the number of a model's finest loaded LOD in three bits.
pub const MAX_LODS: usize = 8;
/// Where the game pools vertex buffers, it keeps the size of a vertex in a signed byte.
pub const MAX_STRIDE: usize = 127;
/// So many triangles always fit 16-bit indices.
pub const MAX_PART_TRIANGLES: usize = u16::MAX as usize / 3;

/// A material that is bound to its shader.
#[derive(Clone, Debug)]
pub struct Material {
    pub shader: String,
    /// In the order of [`super::shaders::MaterialColour`].
    pub colours: [[f32; 4]; 4],
    pub power: f32,
    pub textures: [Option<String>; TEXTURE_SLOTS],
    /// One for each variable of the shader.
    pub values: Vec<Value>,
    /// The variables that a description file lists, with their positions in `values`.
    pub named_values: Vec<(String, usize)>,
    pub two_sided: bool,
    pub real_two_sided: bool,
}

/// Triangles of one material, with their own vertices.
#[derive(Clone, Debug)]
pub struct Part {
    pub material: usize,
    pub stage: u8,
    pub channels: Arc<[Channel]>,
    pub vertices: Vec<u8>,
    pub indices: Vec<u16>,
    /// Whether its shader computes with the indices, which must then be stored as they are.
    pub keeps_indices: bool,
}

impl Part {
    pub fn vertex_count(&self) -> usize {
        self.vertices.len() / Channel::stride(&self.channels)
    }

    pub fn triangle_count(&self) -> usize {
        self.indices.len() / 3
    }
}

pub struct Lod<T> {
    pub range: f32,
    pub texture_scale: f32,
    pub content: T,
}

/// The least and the greatest corner of a box along the axes.
pub type Corners = [Vec3; 2];

/// The centre, then the radius.
pub type Sphere = [f32; 4];

/// How a model is written.
pub struct Options<'a> {
    /// Whether each LOD has buffers of its own, so that the game can leave the finer ones on disk.
    pub splits_lods: bool,
    /// Whether the materials go into the description block.
    pub describes_materials: bool,
    /// Texture N of these is written as `#N`.
    pub numbered_textures: Vec<&'a str>,
    pub zstd_search: Search,
    pub zstd_window_log: Option<u32>,
}

/// A resource with its block of the description file.
pub struct Written {
    pub data: Vec<u8>,
    pub description: Block,
}

impl Options<'_> {
    fn lod_mark(&self, lod: usize) -> usize {
        if self.splits_lods { lod } else { 0 }
    }
}

fn put_points(out: &mut Vec<u8>, points: &[Vec3]) {
    points.iter().for_each(|&point| out.put_vector(point));
}

/// Where the materials are described, so are the texture scales.
fn put_lod_record<T>(out: &mut Vec<u8>, size: usize, lod: &Lod<T>, is_described: bool) {
    out.put_u64(size as u64);
    out.put_f32s(&[lod.range, if is_described { 0.0 } else { lod.texture_scale }]);
}
