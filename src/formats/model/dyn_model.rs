//! A `dynModel`: for each LOD, meshes that follow one named node and meshes that are weighted to several.

use glam::Affine3;
use indexmap::IndexSet;

use super::store::{Contents, Store, Textures, check_stride_runs, put_name, start_table};
use super::{Corners, Lod, Material, Options, Part, Sphere, Written, description, put_lod_record, put_points};
use crate::blk::Block;
use crate::bytes::Put;
use crate::diagnostic::{Result, ensure};
use crate::formats::packing;
use crate::formats::resource::{Codec, POINTER_SIZE, PutResource, TABLE_SIZE};
use crate::text;

const MAX_NODES: usize = 1 << 15;
const SKIN_MARK: u64 = 0x4000_0000;
const SKIN_BONE_NODES: usize = 2 * TABLE_SIZE;
const SKIN_MATERIALS: usize = SKIN_BONE_NODES + POINTER_SIZE;
const SKIN_MESH: usize = 56;
const ZLIB_LEVEL: i32 = 9;

pub struct DynModel {
    pub rigid_materials: Vec<Material>,
    pub skin_materials: Vec<Material>,
    pub lods: Vec<Lod<Nodes>>,
    pub bounds: Corners,
    /// The box that packed positions span, if any are packed.
    pub packing_box: Option<Corners>,
    /// `maxVPRConst`.
    pub constant_count: i32,
}

#[derive(Default)]
pub struct Nodes {
    pub rigids: Vec<Rigid>,
    pub skins: Vec<Skin>,
}

pub struct Rigid {
    pub node: String,
    pub sphere: Sphere,
    pub parts: Vec<Part>,
}

pub struct Skin {
    pub node: String,
    /// Each bone's node, and the inverse of its bind matrix.
    pub bones: Vec<(String, Affine3)>,
    /// The bones that the vertices' numbers stand for. Empty for all of them.
    pub bone_list: Vec<u16>,
    pub parts: Vec<Part>,
}

/// One LOD's share of the resource.
#[derive(Clone, Default)]
struct WrittenLod {
    scene: Vec<u8>,
    meshes: Vec<u8>,
    skins: Vec<u8>,
}

type NodeNumbers = IndexSet<String>;

impl DynModel {
    /// The name of node 0.
    pub const ROOT: &str = "@root";

    pub fn write(mut self, options: &Options<'_>) -> Result<Written> {
        let nodes = self.node_numbers()?;
        let has_skins = self.lods.iter().any(|lod| !lod.content.skins.is_empty());
        let (mut rigid_store, mut skin_store) = (Store::default(), Store::default());
        let mut lods = vec![WrittenLod::default(); self.lods.len()];
        for (number, lod) in self.lods.iter_mut().enumerate().rev() {
            let (Nodes { rigids, skins }, mark) = (std::mem::take(&mut lod.content), options.lod_mark(number));
            lods[number].put_rigids(rigids, skins.len(), &nodes, &mut rigid_store, mark)?;
            lods[number].put_skins(skins, &nodes, &mut skin_store, mark)?;
        }
        check_stride_runs(&[&rigid_store, &skin_store])?;

        let all_materials = || self.rigid_materials.iter().chain(&self.skin_materials);
        let textures = Textures::of(all_materials(), options);
        let is_described = options.describes_materials && all_materials().next().is_some();
        let unless_described = |contents| if is_described { Contents::Described } else { contents };

        let (mut data, header) = (Vec::new(), self.header(&lods, is_described));
        data.put_u32(header.len() as u32);
        let contents = unless_described(Contents::WithTextureNames(&self.rigid_materials, &textures));
        rigid_store.put(&mut data, contents, options)?;
        data.extend(header);
        data.put_block(Codec::None, &name_table(&nodes))?;
        data.extend(lods.iter().flat_map(|lod| lod.scene.iter().chain(&lod.meshes)));
        if has_skins {
            let mut block = Vec::new();
            block.put_i32(self.constant_count);
            block.put_u32(0);
            let contents = unless_described(Contents::WithoutTextureNames(&self.skin_materials, &textures));
            skin_store.put(&mut block, contents, options)?;
            // Unlike a store's body, this stream has to be zlib.
            block.extend(packing::pack_zlib(
                &lods.into_iter().flat_map(|lod| lod.skins).collect::<Vec<_>>(),
                ZLIB_LEVEL,
            )?);
            data.put_u32(1);
            data.put_block(Codec::None, &block)?;
        }
        Ok(Written {
            data,
            description: if is_described { self.describe(&textures, has_skins) } else { Block::default() },
        })
    }

    fn node_numbers(&self) -> Result<NodeNumbers> {
        let mut nodes = NodeNumbers::from([Self::ROOT.to_owned()]);
        for Nodes { rigids, skins } in self.lods.iter().map(|lod| &lod.content) {
            nodes.extend(rigids.iter().map(|rigid| rigid.node.clone()));
            for skin in skins {
                nodes.insert(skin.node.clone());
                nodes.extend(skin.bones.iter().map(|(name, _)| name.clone()));
            }
        }
        ensure!(nodes.len() <= MAX_NODES, "it has {} named nodes, and the limit is {MAX_NODES}", nodes.len());
        Ok(nodes)
    }

    fn header(&self, lods: &[WrittenLod], is_described: bool) -> Vec<u8> {
        let mut header = vec![0; TABLE_SIZE];
        let [min, max] = self.bounds;
        match self.packing_box {
            // The exchanged corners tell the game that a packing box follows.
            Some([least, most]) => {
                put_points(&mut header, &[max, min]);
                header.put_f32s(&least.midpoint(most).extend(0.0).to_array());
                header.put_f32s(&((most - least) / 2.0).extend(1.0).to_array());
            }
            None => put_points(&mut header, &[min, max]),
        }
        start_table(&mut header, 0, lods.len());
        for (lod, written) in self.lods.iter().zip(lods) {
            put_lod_record(&mut header, written.scene.len(), lod, is_described);
        }
        header
    }

    fn describe(&self, textures: &Textures<'_>, has_skins: bool) -> Block {
        let mut blocks = vec![
            description::textures(textures),
            description::materials("matR", &self.rigid_materials, textures),
            description::texture_scales(&self.lods),
        ];
        blocks.extend(has_skins.then(|| description::materials("matS", &self.skin_materials, textures)));
        Block { blocks, ..Block::default() }
    }
}

fn number_of(nodes: &NodeNumbers, name: &str) -> u16 {
    nodes.get_index_of(name).unwrap_or_default() as u16
}

/// The game finds names by binary search.
fn name_table(nodes: &NodeNumbers) -> Vec<u8> {
    let mut out = vec![0; 2 * TABLE_SIZE];
    let offsets: Vec<usize> = nodes.iter().map(|name| put_name(&mut out, name)).collect();
    let mut order: Vec<usize> = (0..nodes.len()).collect();
    order.sort_by_key(|&number| text::to_bytes(&nodes[number]));
    out.pad_to(8);
    start_table(&mut out, 0, order.len());
    order.iter().for_each(|&number| out.put_pointer(offsets[number]));
    start_table(&mut out, TABLE_SIZE, order.len());
    order.iter().for_each(|&number| out.put_u16(number as u16));
    out.pad_to(8);
    out
}

impl WrittenLod {
    fn put_rigids(
        &mut self,
        rigids: Vec<Rigid>,
        skin_count: usize,
        nodes: &NodeNumbers,
        store: &mut Store,
        lod: usize,
    ) -> Result<()> {
        self.scene = vec![0; 2 * TABLE_SIZE];
        start_table(&mut self.scene, 0, rigids.len());
        for rigid in rigids {
            let mut mesh = Vec::new();
            store.put_mesh(&mut mesh, rigid.parts, lod)?;
            self.scene.put_u64(mesh.len() as u64);
            self.scene.put_f32s(&rigid.sphere);
            self.scene.put_u64(number_of(nodes, &rigid.node).into());
            self.meshes.extend(mesh);
        }
        start_table(&mut self.scene, TABLE_SIZE, skin_count);
        self.scene.extend(std::iter::repeat_n(0, skin_count * POINTER_SIZE));
        Ok(())
    }

    fn put_skins(&mut self, skins: Vec<Skin>, nodes: &NodeNumbers, store: &mut Store, lod: usize) -> Result<()> {
        skins.iter().for_each(|skin| self.skins.put_u32(number_of(nodes, &skin.node).into()));
        let skins = skins.into_iter().map(|skin| skin.into_bytes(nodes, store, lod)).collect::<Result<Vec<_>>>()?;
        skins.iter().for_each(|skin| self.skins.put_u64(skin.len() as u64 | SKIN_MARK));
        self.skins.extend(skins.concat());
        Ok(())
    }
}

impl Skin {
    fn into_bytes(self, nodes: &NodeNumbers, store: &mut Store, lod: usize) -> Result<Vec<u8>> {
        let mut out = vec![0; SKIN_MESH];
        let materials = store.put_mesh(&mut out, self.parts, lod)?;
        out.patch_u32(SKIN_BONE_NODES, out.len() as u32);
        self.bones.iter().for_each(|(name, _)| out.put_u16(number_of(nodes, name)));
        out.pad_to(8);
        out.patch_u32(SKIN_MATERIALS, out.len() as u32);
        materials.iter().for_each(|&material| out.put_u64(material as u64));
        start_table(&mut out, 0, self.bones.len());
        self.bones.iter().for_each(|(_, matrix)| out.put_matrix(matrix));

        let list = out.len();
        self.bone_list.iter().for_each(|&bone| out.put_u16(bone));
        out.pad_to(8);
        start_table(&mut out, TABLE_SIZE, materials.len());
        materials.iter().for_each(|_| out.put_table(list, self.bone_list.len()));
        Ok(out)
    }
}
