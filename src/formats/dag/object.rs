//! What a node can hold: a mesh with its skin and morph targets. Splines and lights are skipped, as no class builds them.

use glam::Affine3;

use super::chunks::{Chunks, VECTOR_SIZE, list, matrix};
use super::mesh::{IndexSize, Mesh};
use crate::bytes::Reader;
use crate::diagnostic::{Result, bail};

pub const MESH: u32 = 1;
pub const LARGE_MESH: u32 = 2;
pub const SKIN: u32 = 4;
pub const FACE_FLAGS: u32 = 6;
pub const NORMALS: u32 = 7;
const MORPH_TARGETS: u32 = 10;

#[derive(Clone, Debug, Default)]
pub struct Object {
    pub mesh: Option<Mesh>,
    pub skin: Option<Skin>,
    pub has_morph_targets: bool,
}

#[derive(Clone, Debug)]
pub struct Skin {
    pub bones: Vec<Bone>,
    /// As the file gives it, which need not be the mesh's count.
    pub vertex_count: usize,
    /// All of bone 0, then all of bone 1, and so on.
    pub weights: Vec<f32>,
}

#[derive(Clone, Copy, Debug)]
pub struct Bone {
    pub node_id: u16,
    /// Its world matrix in the bind pose.
    pub bind: Affine3,
}

impl Object {
    pub(super) fn read(&mut self, body: Reader<'_>) -> Result<()> {
        let mut chunks = Chunks::new(body);
        // As in daBuild, flags and normals count only between the mesh and its skin or morph targets.
        let mut unfinished: Option<Mesh> = None;
        while let Some((tag, mut body)) = chunks.next()? {
            let reader = &mut body;
            match (tag, &mut unfinished) {
                (MESH | LARGE_MESH, mesh) if mesh.is_some() || self.mesh.is_some() => bail!("it has a second mesh"),
                (MESH, _) => unfinished = Some(Mesh::read(reader, IndexSize::Short)?),
                (LARGE_MESH, _) => unfinished = Some(Mesh::read(reader, IndexSize::Long)?),
                (FACE_FLAGS, Some(mesh)) => mesh.read_face_flags(reader)?,
                (NORMALS, Some(mesh)) => mesh.read_normals(reader)?,
                (SKIN, _) => self.skin = Some(read_skin(reader)?),
                (MORPH_TARGETS, _) => self.has_morph_targets = reader.u8()? > 0,
                _ => {}
            }
            if matches!(tag, SKIN | MORPH_TARGETS) {
                self.finish_mesh(unfinished.take());
            }
        }
        self.finish_mesh(unfinished);
        Ok(())
    }

    fn finish_mesh(&mut self, mesh: Option<Mesh>) {
        if let Some(mesh) = mesh {
            self.mesh.insert(mesh).remove_degenerate_faces();
        }
    }
}

fn read_skin(reader: &mut Reader<'_>) -> Result<Skin> {
    let count = reader.u16()?.into();
    let bones =
        list(reader, count, 2 + 4 * VECTOR_SIZE, |reader| Ok(Bone { node_id: reader.u16()?, bind: matrix(reader)? }))?;
    let vertex_count = reader.u32()? as usize;
    Ok(Skin { bones, vertex_count, weights: list(reader, vertex_count.saturating_mul(count), 4, Reader::f32)? })
}
