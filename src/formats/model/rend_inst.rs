//! A `rendInst`: one mesh for each LOD.

use glam::Vec3;

use super::store::{Contents, Store, Textures, check_stride_runs, start_table};
use super::voxels::Surface;
use super::{Corners, Lod, Material, Options, Part, Sphere, Written, description, put_lod_record, put_points};
use crate::blk::Block;
use crate::bytes::Put;
use crate::diagnostic::{Result, ensure};
use crate::formats::resource::TABLE_SIZE;
use crate::formats::shaders::TRANSPARENT_STAGE;

const IS_IMPOSTOR: u32 = 1 << 24;
const HAS_OCCLUDER_BOX: u32 = 1 << 25;
const HAS_OCCLUDER_QUAD: u32 = 1 << 26;
const HAS_IMPOSTOR_DATA: u32 = 1 << 27;
const HAS_FLOATER_BOX: u16 = 1;
const IMPOSTOR_OFFSET_FIELD: usize = 60;
/// The part of the impostor data that comes before its points.
const IMPOSTOR_HEAD_SIZE: usize = 40;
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
    pub lods: Vec<Lod<Mesh>>,
    pub bounds: Corners,
    pub sphere: Sphere,
    /// The largest distance of a vertex from the origin.
    pub reach: f32,
    pub occluder: Option<Occluder>,
    pub floater_box: Option<Corners>,
    pub impostor: Option<Impostor>,
}

#[derive(Default)]
pub struct Mesh {
    pub parts: Vec<Part>,
    /// In a voxel LOD, whose one part is the hull.
    pub voxel_surface: Option<Surface>,
}

/// The outline of a tree, from which the game sizes its card.
pub struct Impostor {
    pub hull: Vec<Vec3>,
    /// The centre of a leaf that faces the camera, and the offset of one of its corners.
    pub leaf_corners: Vec<[Vec3; 2]>,
    pub bottom: f32,
    pub top: f32,
    /// About the upright axis.
    pub radius: f32,
    pub leaf_size: f32,
    /// Height over width.
    pub aspect: f32,
}

#[derive(Clone, Copy)]
pub enum Occluder {
    Box(Corners),
    Quad([Vec3; 4]),
}

impl RendInst {
    pub fn write(mut self, options: &Options<'_>) -> Result<Written> {
        let is_described = options.describes_materials && !self.materials.is_empty();
        let (header, mut description) = (self.header(is_described)?, self.summary());
        let (mut store, mut meshes) = (Store::default(), vec![Vec::new(); self.lods.len()]);
        for (number, lod) in self.lods.iter_mut().enumerate().rev() {
            store.put_mesh(&mut meshes[number], std::mem::take(&mut lod.content.parts), options.lod_mark(number))?;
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
        let mut flags = match self.occluder {
            Some(Occluder::Box(_)) => HAS_OCCLUDER_BOX,
            Some(Occluder::Quad(_)) => HAS_OCCLUDER_QUAD,
            None => 0,
        };
        if self.impostor.is_some() {
            flags |= IS_IMPOSTOR | HAS_IMPOSTOR_DATA;
        }
        data.put_u32(header.len() as u32 | flags);
        store.put(&mut data, contents, options)?;
        data.extend(header);
        for (mesh, lod) in meshes.into_iter().zip(&self.lods) {
            let voxel_surface = lod.content.voxel_surface.as_ref();
            data.put_u32(mesh.len() as u32);
            data.put_u32(voxel_surface.map_or(0, |surface| surface.hull_vertex_count as u32));
            data.extend(mesh);
            if let Some(surface) = voxel_surface {
                surface.put(&mut data, options)?;
            }
        }
        Ok(Written { data, description })
    }

    fn header(&self, is_described: bool) -> Result<Vec<u8>> {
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
        if let Some(impostor) = &self.impostor {
            impostor.put(&mut header)?;
        }
        Ok(header)
    }

    fn summary(&self) -> Block {
        let finest = self.lods.iter().take(1).flat_map(|lod| &lod.content.parts);
        let mut block = Block::default();
        block.push("lods", self.lods.len() as i32);
        block.push("faces", finest.map(Part::triangle_count).sum::<usize>() as i32);
        if self.impostor.is_some() {
            block.push("hasImpostor", true);
        }
        block.push("bbox0", self.bounds[0].to_array());
        block.push("bbox1", self.bounds[1].to_array());
        block.push("bsph", self.sphere);
        block
    }
}

impl Impostor {
    fn put(&self, header: &mut Vec<u8>) -> Result<()> {
        const MOST: usize = u16::MAX as usize;
        let (hull_count, leaf_count) = (self.hull.len(), self.leaf_corners.len());
        ensure!(hull_count <= MOST, "its impostor's hull has {hull_count} corners, and the game takes {MOST}");
        ensure!(leaf_count <= MOST, "its impostor has {leaf_count} corners of leaves, and the game takes {MOST}");
        let start = header.len();
        header[IMPOSTOR_OFFSET_FIELD..][..2].copy_from_slice(&(start as u16).to_le_bytes());
        header.put_u64((start + IMPOSTOR_HEAD_SIZE) as u64);
        header.put_u64((start + IMPOSTOR_HEAD_SIZE + size_of_val(&self.hull[..])) as u64);
        header.put_u16(hull_count as u16);
        header.put_u16(leaf_count as u16);
        header.put_f32s(&[self.bottom, self.top, self.radius, self.leaf_size, self.aspect]);
        put_points(header, &self.hull);
        put_points(header, self.leaf_corners.as_flattened());
        Ok(())
    }
}
