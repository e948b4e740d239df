//! Writes a scene, with its chunks in the order that daBuild needs.

use glam::{Affine3, Vec3};

use super::material::{RESERVED_BYTES, TWO_SIDED, UPPER_SLOTS_IN_USE};
use super::mesh::{COLOUR_CHANNEL, IndexSize};
use super::{MARK, Material, Mesh, Object, Scene, Skin, node_tag, object, scene_tag};
use crate::bytes::Put;
use crate::diagnostic::{Result, ensure};
use crate::text;

/// The size of a chunk has 30 bits.
pub const MAX_FILE_SIZE: usize = 1 << 30;
const EMPTY_SLOT: u16 = u16::MAX;

impl Scene {
    /// Nodes are written by recursion, so the tree must be of a modest depth.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let names = self.materials.iter().flat_map(|material| [material.name.as_str(), &material.shader_class]);
        for name in names.chain(self.textures.iter().map(|name| &**name)) {
            ensure!(name.len() <= u8::MAX.into(), "the name `{name}` is too long for a .dag file");
        }
        let longest_list = self.nodes.len().max(self.materials.len()).max(self.textures.len());
        ensure!(longest_list < EMPTY_SLOT.into(), "it has too many nodes, materials or textures for a .dag file");

        let mut out = MARK.to_vec();
        chunk(&mut out, u32::from_le_bytes(*MARK), |out| {
            chunk(out, scene_tag::TEXTURES, |out| {
                out.put_u16(self.textures.len() as u16);
                for name in &self.textures {
                    put_short_text(out, name);
                }
            });
            for material in &self.materials {
                chunk(out, scene_tag::MATERIAL, |out| self.put_material(out, material));
            }
            chunk(out, scene_tag::NODE, |out| self.put_node(out, 0));
            chunk(out, scene_tag::END, |_| {});
        });
        ensure!(out.len() < MAX_FILE_SIZE, "its .dag file would be past the format's limit of 1 GiB");
        Ok(out)
    }

    fn put_material(&self, out: &mut Vec<u8>, material: &Material) {
        put_short_text(out, &material.name);
        for [red, green, blue] in [material.ambient, material.diffuse, material.specular, material.emissive] {
            out.extend([blue, green, red]);
        }
        out.put_f32(material.specular_power);
        out.put_u32(UPPER_SLOTS_IN_USE | if material.two_sided { TWO_SIDED } else { 0 });
        for slot in &material.textures {
            let number = slot.as_ref().and_then(|wanted| self.textures.iter().position(|name| name == wanted));
            out.put_u16(number.map_or(EMPTY_SLOT, |number| number as u16));
        }
        out.extend([0; RESERVED_BYTES]);
        put_short_text(out, &material.shader_class);
        out.extend_from_slice(&text::to_bytes(&material.script));
    }

    fn put_node(&self, out: &mut Vec<u8>, index: usize) {
        let node = &self.nodes[index];
        chunk(out, node_tag::IDENTITY, |out| {
            out.put_u16(node.id);
            out.put_u16(node.children.len() as u16);
            out.put_u32(node.flags);
            out.extend_from_slice(&text::to_bytes(&node.name));
        });
        if node.parent.is_some() {
            chunk(out, node_tag::MATRIX, |out| put_matrix(out, &node.local));
        }
        if !node.script.is_empty() {
            chunk(out, node_tag::SCRIPT, |out| out.extend_from_slice(&text::to_bytes(&node.script)));
        }
        if !node.materials.is_empty() {
            chunk(out, node_tag::MATERIALS, |out| {
                for slot in &node.materials {
                    out.put_u16(slot.map_or(EMPTY_SLOT, |number| number as u16));
                }
            });
        }
        if let Some(object) = &node.object {
            chunk(out, node_tag::OBJECT, |out| put_object(out, object));
        }
        if !node.children.is_empty() {
            chunk(out, node_tag::CHILDREN, |out| {
                for &child in &node.children {
                    chunk(out, scene_tag::NODE, |out| self.put_node(out, child));
                }
            });
        }
    }
}

fn chunk(out: &mut Vec<u8>, tag: u32, put_body: impl FnOnce(&mut Vec<u8>)) {
    let size_at = out.len();
    out.put_u32(0);
    let start = out.len();
    out.put_u32(tag);
    put_body(out);
    let size = out.len() - start;
    out.patch_u32(size_at, size as u32);
}

fn put_short_text(out: &mut Vec<u8>, text: &str) {
    let bytes = text::to_bytes(text);
    out.push(bytes.len() as u8);
    out.extend_from_slice(&bytes);
}

fn put_matrix(out: &mut Vec<u8>, matrix: &Affine3) {
    out.put_f32s(&matrix.to_cols_array());
}

fn put_vectors(out: &mut Vec<u8>, vectors: &[Vec3]) {
    for vector in vectors {
        out.put_f32s(&vector.to_array());
    }
}

fn put_object(out: &mut Vec<u8>, object: &Object) {
    let Some(mesh) = &object.mesh else { return };
    let index = index_size(mesh);
    let tag = match index {
        IndexSize::Short => object::MESH,
        IndexSize::Long => object::LARGE_MESH,
    };
    chunk(out, tag, |out| put_mesh(out, mesh, index));
    chunk(out, object::FACE_FLAGS, |out| out.extend(mesh.faces.iter().map(|face| face.flags)));
    if let Some(normals) = &mesh.normals {
        chunk(out, object::NORMALS, |out| {
            out.put_u32(normals.values.len() as u32);
            put_vectors(out, &normals.values);
            IndexSize::Long.put_all(out, normals.faces.as_flattened());
        });
    }
    if let Some(skin) = &object.skin {
        chunk(out, object::SKIN, |out| put_skin(out, skin));
    }
}

fn index_size(mesh: &Mesh) -> IndexSize {
    let mut counts = vec![mesh.positions.len(), mesh.faces.len()];
    counts.extend(mesh.colours.iter().map(|colours| colours.values.len()));
    counts.extend(mesh.uv_sets.iter().flatten().map(|set| set.values.len()));
    if counts.into_iter().all(|count| count < u16::MAX.into()) { IndexSize::Short } else { IndexSize::Long }
}

fn put_mesh(out: &mut Vec<u8>, mesh: &Mesh, index: IndexSize) {
    index.put(out, mesh.positions.len() as u32);
    put_vectors(out, &mesh.positions);
    index.put(out, mesh.faces.len() as u32);
    for face in &mesh.faces {
        index.put_all(out, &face.corners);
        out.put_u32(face.smoothing_groups);
        out.put_u16(face.material_slot);
    }

    out.push((mesh.colours.iter().count() + mesh.uv_sets.iter().flatten().count()) as u8);
    if let Some(colours) = &mesh.colours {
        index.put(out, colours.values.len() as u32);
        out.extend([3, COLOUR_CHANNEL as u8]);
        put_vectors(out, &colours.values);
        index.put_all(out, colours.faces.as_flattened());
    }
    for (set, channel_id) in mesh.uv_sets.iter().zip(1..) {
        let Some(set) = set else { continue };
        index.put(out, set.values.len() as u32);
        out.extend([2, channel_id]);
        for uv in &set.values {
            out.put_f32s(&[uv.x, 1.0 - uv.y]);
        }
        index.put_all(out, set.faces.as_flattened());
    }
}

fn put_skin(out: &mut Vec<u8>, skin: &Skin) {
    out.put_u16(skin.bones.len() as u16);
    for bone in &skin.bones {
        out.put_u16(bone.node_id);
        put_matrix(out, &bone.bind);
    }
    out.put_u32(skin.vertex_count as u32);
    out.put_f32s(&skin.weights);
}

impl IndexSize {
    fn put(self, out: &mut Vec<u8>, number: u32) {
        match self {
            Self::Short => out.put_u16(number as u16),
            Self::Long => out.put_u32(number),
        }
    }

    fn put_all(self, out: &mut Vec<u8>, numbers: &[u32]) {
        for &number in numbers {
            self.put(out, number);
        }
    }
}
