//! A built `rendInst` or `dynModel`, as far as it can be read without the game's shaders.

mod store;

use std::collections::BTreeMap;

pub use self::store::{DeclaredChannel, Material, Part, Store};
use super::Sphere;
use crate::bytes::Reader;
use crate::diagnostic::{Diagnostic, Result, ensure};
use crate::formats::packing;
use crate::formats::resource::{self, TABLE_SIZE, read_pointer, read_reals, read_words, table_at, text_at};

const LOD_RECORD_SIZE: usize = 16;
const RIGID_RECORD_SIZE: usize = 32;
const MATRIX_SIZE: usize = 48;
const SKIN_MESH_OFFSET: usize = 56;
const HEAD_SIZE_MASK: u32 = (1 << 24) - 1;
const HAS_OCCLUDER_BOX: u32 = 1 << 25;
const HAS_OCCLUDER_QUAD: u32 = 1 << 26;
const IMPOSTOR_MARKS: u32 = 1 << 24 | 1 << 27;
const FLOATER_OFFSET: usize = 112;
const SKIN_SIZE_MASK: u32 = (1 << 30) - 1;

#[derive(Default)]
pub struct Model {
    /// The second is that of the skins.
    pub stores: Vec<Store>,
    pub lods: Vec<Lod>,
    pub bounds: [f32; 6],
    /// Of a dynModel whose positions are packed: the centre and the half size.
    pub packing: Option<[f32; 6]>,
    /// Of a dynModel, by number.
    pub nodes: BTreeMap<u32, String>,
    pub skin_constants: Option<u32>,
    pub statics: Option<Statics>,
    /// Of all but the stores, unpacked.
    structure_size: usize,
}

/// What only a rendInst has.
pub struct Statics {
    pub sphere: Sphere,
    /// The radius about the origin.
    pub reach: f32,
    pub occluder_box: Option<[f32; 6]>,
    pub occluder_quad: Option<[f32; 12]>,
    pub floater_box: Option<[f32; 6]>,
    pub impostor_marks: u32,
    pub impostor: Option<Impostor>,
}

pub struct Impostor {
    /// Bottom, top, radius, leaf size and aspect.
    pub measures: [f32; 5],
    pub hull: Vec<[f32; 3]>,
    pub leaves: Vec<[f32; 6]>,
}

#[derive(Default)]
pub struct Lod {
    pub range: f32,
    pub texture_scale: f32,
    /// A rendInst has one, with no node. A dynModel has its rigids, and then its skins.
    pub meshes: Vec<Mesh>,
    size: usize,
}

#[derive(Default)]
pub struct Mesh {
    pub node: String,
    pub parts: Vec<Part>,
    /// Of a rigid.
    pub sphere: Option<Sphere>,
    pub skin: Option<Skin>,
    pub voxels: Option<Voxels>,
}

pub struct Skin {
    pub bones: Vec<String>,
    pub bind_matrices: Vec<[f32; 12]>,
    /// The bones that are sent to the GPU for each material. An empty list stands for all.
    pub palettes: Vec<(usize, Vec<u16>)>,
}

pub struct Voxels {
    /// The grids follow this many vertices of the only part.
    pub hull_vertex_count: usize,
    pub surface: Vec<u8>,
}

impl Model {
    pub fn read(bytes: &[u8], is_dynamic: bool) -> Result<Self> {
        let mut reader = Reader::new(bytes);
        let word = reader.u32()?;
        let store = Store::read(&mut reader, None)?;
        let start = reader.position();
        let head = reader.take((word & HEAD_SIZE_MASK) as usize)?;
        let mut model = Self { bounds: read_reals(&mut Reader::at(head, TABLE_SIZE)?)?, ..Self::default() };
        for mut record in table_at(head, 0, LOD_RECORD_SIZE)? {
            let size = read_pointer(&mut record)?;
            model.lods.push(Lod { size, range: record.f32()?, texture_scale: record.f32()?, meshes: Vec::new() });
        }
        let mut skin_counts = Vec::new();
        if is_dynamic {
            skin_counts = model.read_rigids(&mut reader, head, &store)?;
        } else {
            model.statics = Some(read_statics(head, word)?);
            for lod in &mut model.lods {
                lod.meshes.push(read_static_mesh(&mut reader, &store)?);
            }
        }
        model.structure_size = reader.position() - start;
        model.stores.push(store);
        if skin_counts.iter().any(|&count| count > 0) {
            model.read_skins(&mut reader, &skin_counts)?;
        }
        Ok(model)
    }

    /// With its buffers and streams unpacked.
    pub fn memory(&self) -> u64 {
        (self.structure_size + self.stores.iter().map(Store::buffer_size).sum::<usize>()) as u64
    }

    fn node(&self, number: u32) -> Result<String> {
        self.nodes.get(&number).cloned().ok_or_else(|| Diagnostic::error(format!("it has no node number {number}")))
    }

    /// Gives the number of skins of each LOD.
    fn read_rigids(&mut self, reader: &mut Reader<'_>, head: &[u8], store: &Store) -> Result<Vec<usize>> {
        // A box that is inside out says that the positions are packed.
        if (0..3).any(|axis| self.bounds[axis] > self.bounds[axis + 3]) {
            self.bounds.rotate_left(3);
            let [x, y, z, _, width, height, depth] = read_reals(&mut Reader::at(head, 40)?)?;
            self.packing = Some([x, y, z, width, height, depth]);
        }
        let names = resource::read_block(reader)?;
        for (mut name, mut number) in table_at(&names, 0, resource::POINTER_SIZE)?.zip(table_at(&names, TABLE_SIZE, 2)?)
        {
            self.nodes.insert(number.u16()?.into(), text_at(&names, read_pointer(&mut name)?)?);
        }
        let mut skin_counts = Vec::new();
        for position in 0..self.lods.len() {
            let scene = reader.take(self.lods[position].size)?;
            for mut record in table_at(scene, 0, RIGID_RECORD_SIZE)? {
                let size = read_pointer(&mut record)?;
                let sphere = Some(read_reals(&mut record)?);
                let node = self.node(record.u32()?)?;
                let parts = store.mesh(reader.take(size)?, 0)?;
                self.lods[position].meshes.push(Mesh { node, parts, sphere, ..Mesh::default() });
            }
            skin_counts.push(table_at(scene, TABLE_SIZE, resource::POINTER_SIZE)?.len());
        }
        Ok(skin_counts)
    }

    fn read_skins(&mut self, reader: &mut Reader<'_>, counts: &[usize]) -> Result<()> {
        let [variants, size] = read_words(reader)?;
        ensure!(variants == 1, "its skins have {variants} variants, and only one can be read");
        let mut variant = Reader::new(reader.take(size as usize)?);
        let [constants, _] = read_words(&mut variant)?;
        self.skin_constants = Some(constants);
        let store = Store::read(&mut variant, self.stores.first())?;
        let unpacked = packing::take_zlib(&mut variant)?;
        self.structure_size += unpacked.len();
        let mut skins = Reader::new(&unpacked);
        for (position, &count) in counts.iter().enumerate() {
            let mut nodes = Reader::new(skins.items(count, size_of::<u32>())?);
            let mut sizes = Reader::new(skins.items(count, resource::POINTER_SIZE)?);
            for _ in 0..count {
                let data = skins.take(read_pointer(&mut sizes)? & SKIN_SIZE_MASK as usize)?;
                let node = self.node(nodes.u32()?)?;
                let parts = store.mesh(data, SKIN_MESH_OFFSET)?;
                let skin = Some(self.read_skin(data)?);
                self.lods[position].meshes.push(Mesh { node, parts, skin, ..Mesh::default() });
            }
        }
        self.stores.push(store);
        Ok(())
    }

    fn read_skin(&self, data: &[u8]) -> Result<Skin> {
        let mut pointers = Reader::at(data, 2 * TABLE_SIZE)?;
        let mut nodes = Reader::at(data, read_pointer(&mut pointers)?)?;
        let mut materials = Reader::at(data, read_pointer(&mut pointers)?)?;
        let mut skin = Skin { bones: Vec::new(), bind_matrices: Vec::new(), palettes: Vec::new() };
        for mut matrix in table_at(data, 0, MATRIX_SIZE)? {
            skin.bind_matrices.push(read_reals(&mut matrix)?);
            skin.bones.push(self.node(nodes.u16()?.into())?);
        }
        for mut table in table_at(data, TABLE_SIZE, TABLE_SIZE)? {
            let (offset, count) = resource::read_table(&mut table)?;
            ensure!(count <= skin.bones.len(), "a list of bones is longer than the skin's");
            let mut bones = Reader::at(data, offset)?;
            let bones = (0..count).map(|_| bones.u16()).collect::<Result<_>>()?;
            skin.palettes.push((read_pointer(&mut materials)?, bones));
        }
        Ok(skin)
    }
}

fn read_statics(head: &[u8], word: u32) -> Result<Statics> {
    let mut reader = Reader::at(head, 40)?;
    let sphere = read_reals(&mut reader)?;
    let reach = reader.f32()?;
    let impostor_offset = usize::from(reader.u16()?);
    let has_floater = reader.u16()? & 1 != 0;
    let occluder = reader.position();
    Ok(Statics {
        sphere,
        reach,
        occluder_box: (word & HAS_OCCLUDER_BOX != 0)
            .then(|| read_reals(&mut Reader::at(head, occluder)?))
            .transpose()?,
        occluder_quad: (word & HAS_OCCLUDER_QUAD != 0)
            .then(|| read_reals(&mut Reader::at(head, occluder)?))
            .transpose()?,
        floater_box: has_floater.then(|| read_reals(&mut Reader::at(head, FLOATER_OFFSET)?)).transpose()?,
        impostor_marks: word & IMPOSTOR_MARKS,
        impostor: (impostor_offset != 0).then(|| read_impostor(head, impostor_offset)).transpose()?,
    })
}

fn read_impostor(head: &[u8], offset: usize) -> Result<Impostor> {
    let mut reader = Reader::at(head, offset)?;
    let mut hull = Reader::at(head, read_pointer(&mut reader)?)?;
    let mut leaves = Reader::at(head, read_pointer(&mut reader)?)?;
    let hull = (0..reader.u16()?).map(|_| read_reals(&mut hull)).collect::<Result<_>>()?;
    let leaves = (0..reader.u16()?).map(|_| read_reals(&mut leaves)).collect::<Result<_>>()?;
    Ok(Impostor { measures: read_reals(&mut reader)?, hull, leaves })
}

fn read_static_mesh(reader: &mut Reader<'_>, store: &Store) -> Result<Mesh> {
    let [size, hull_vertex_count] = read_words(reader)?.map(|word| word as usize);
    let mut mesh = Mesh { parts: store.mesh(reader.take(size)?, 0)?, ..Mesh::default() };
    if hull_vertex_count > 0 {
        let has_grids = matches!(&mesh.parts[..], [hull] if hull_vertex_count < hull.vertex_range.len());
        ensure!(has_grids, "a voxel LOD has no grids");
        mesh.voxels = Some(Voxels { hull_vertex_count, surface: resource::read_block(reader)?.into_owned() });
    }
    Ok(mesh)
}
