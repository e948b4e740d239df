//! A `rendInst`: one mesh for each LOD.

use glam::Vec3;

use super::store::{Contents, Store, Textures, check_stride_runs, start_table};
use super::{Corners, Lod, Material, Options, Part, Sphere, Written, description, put_lod_record, put_points};
use crate::blk::Block;
use crate::bytes::Put;
use crate::diagnostic::Result;
use crate::formats::resource::TABLE_SIZE;
use crate::formats::shaders::TRANSPARENT_STAGE;

const HAS_OCCLUDER_BOX: u32 = 1 << 25;
const HAS_OCCLUDER_QUAD: u32 = 1 << 26;
const HAS_FLOATER_BOX: u16 = 1;
const FLOATER_BOX_OFFSET: usize = 112;
/// The two words before each mesh.
const LOD_PREFIX_SIZE: usize = 8;

/// The game has one bit of a word for each part of a LOD up to the decals.
pub const MAX_SOLID_PARTS: usize = 32;

/// How many of a LOD's parts count towards [`MAX_SOLID_PARTS`].
pub fn solid_part_count(parts: &[Part]) -> usize {
    parts.iter().filter(|part| part.stage < TRANSPARENT_STAGE).count()
}

pub struct RendInst {
    pub materials: Vec<Material>,
    pub lods: Vec<Lod<Vec<Part>>>,
    pub bounds: Corners,
    pub sphere: Sphere,
    /// The largest distance of a vertex from the origin.
    pub reach: f32,
    pub occluder: Option<Occluder>,
    pub floater_box: Option<Corners>,
}

pub enum Occluder {
    Box(Corners),
    Quad([Vec3; 4]),
}

impl RendInst {
    pub fn write(mut self, options: &Options<'_>) -> Result<Written> {
        let is_described = options.describes_materials && !self.materials.is_empty();
        let (header, mut description) = (self.header(is_described), self.summary());
        let (mut store, mut meshes) = (Store::default(), vec![Vec::new(); self.lods.len()]);
        for (number, lod) in self.lods.iter_mut().enumerate().rev() {
            store.put_mesh(&mut meshes[number], std::mem::take(&mut lod.content), options.lod_mark(number))?;
        }
        check_stride_runs(&[&store])?;

        let textures = Textures::of(&self.materials, options);
        let mut contents = Contents::WithTextureNames(&self.materials, &textures);
        if is_described {
            contents = Contents::Described;
            description.blocks = vec![
                description::textures(&textures),
                description::materials("mat", &self.materials, &textures),
                description::texture_scales(&self.lods),
            ];
        }
        let mut data = Vec::new();
        let flags = match self.occluder {
            Some(Occluder::Box(_)) => HAS_OCCLUDER_BOX,
            Some(Occluder::Quad(_)) => HAS_OCCLUDER_QUAD,
            None => 0,
        };
        data.put_u32(header.len() as u32 | flags);
        store.put(&mut data, contents, options)?;
        data.extend(header);
        for mesh in meshes {
            data.put_u64(mesh.len() as u64);
            data.extend(mesh);
        }
        Ok(Written { data, description })
    }

    fn header(&self, is_described: bool) -> Vec<u8> {
        let mut header = vec![0; TABLE_SIZE];
        put_points(&mut header, &self.bounds);
        header.put_f32s(&self.sphere);
        header.put_f32(self.reach);
        header.put_u16(0);
        header.put_u16(if self.floater_box.is_some() { HAS_FLOATER_BOX } else { 0 });
        match &self.occluder {
            Some(Occluder::Box(bounds)) => put_points(&mut header, bounds),
            Some(Occluder::Quad(corners)) => put_points(&mut header, corners),
            None => {}
        }
        if let Some(bounds) = self.floater_box {
            header.resize(FLOATER_BOX_OFFSET, 0);
            put_points(&mut header, &bounds);
        }
        start_table(&mut header, 0, self.lods.len());
        self.lods.iter().for_each(|lod| put_lod_record(&mut header, LOD_PREFIX_SIZE, lod, is_described));
        header
    }

    fn summary(&self) -> Block {
        let finest = self.lods.iter().take(1).flat_map(|lod| &lod.content);
        let mut block = Block::default();
        block.push("lods", self.lods.len() as i32);
        block.push("faces", finest.map(|part| part.indices.len() / 3).sum::<usize>() as i32);
        block.push("bbox0", self.bounds[0].to_array());
        block.push("bbox1", self.bounds[1].to_array());
        block.push("bsph", self.sphere);
        block
    }
}
