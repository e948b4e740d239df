//! What a node can hold: a mesh with its skin and morph targets, splines, or a light.

use glam::{Affine3, Vec3};

use super::chunks::{Chunks, VECTOR_SIZE, list, matrix, short_text, vector};
use super::mesh::{IndexSize, Mesh};
use crate::bytes::Reader;
use crate::diagnostic::{Result, bail};

const MESH: u32 = 1;
const LARGE_MESH: u32 = 2;
const LIGHT: u32 = 3;
const SKIN: u32 = 4;
const SPLINES: u32 = 5;
const FACE_FLAGS: u32 = 6;
const NORMALS: u32 = 7;
const MORPH_TARGETS: u32 = 10;

#[derive(Clone, Debug, Default)]
pub struct Object {
    pub mesh: Option<Mesh>,
    pub skin: Option<Skin>,
    pub morph_targets: Vec<MorphTarget>,
    pub splines: Vec<Spline>,
    pub light: Option<Light>,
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

#[derive(Clone, Debug)]
pub struct MorphTarget {
    pub name: String,
    /// The node that holds the target's mesh.
    pub node_id: u16,
}

#[derive(Clone, Debug)]
pub struct Spline {
    pub closed: bool,
    /// Each knot's kind, then its in handle, point and out handle.
    pub knots: Vec<(u8, [Vec3; 3])>,
}

#[derive(Clone, Copy, Debug)]
pub struct Light {
    pub colour: Vec3,
    pub range: f32,
    pub decay_radius: f32,
    /// 0 none, 1 linear, 2 square.
    pub decay: u8,
    /// 0 point, 1 spot, 2 directional.
    pub kind: u8,
    /// Inner and outer, in degrees.
    pub cone: [f32; 2],
    pub multiplier: f32,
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
                (MORPH_TARGETS, _) => self.morph_targets = read_morph_targets(reader)?,
                (SPLINES, _) => self.splines = read_splines(reader)?,
                (LIGHT, _) => self.light = Some(read_light(reader)?),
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

fn read_morph_targets(reader: &mut Reader<'_>) -> Result<Vec<MorphTarget>> {
    let count = reader.u8()?.into();
    list(reader, count, 3, |reader| Ok(MorphTarget { name: short_text(reader)?, node_id: reader.u16()? }))
}

fn read_splines(reader: &mut Reader<'_>) -> Result<Vec<Spline>> {
    let knot = |reader: &mut Reader<'_>| Ok((reader.u8()?, [vector(reader)?, vector(reader)?, vector(reader)?]));
    let count = reader.u32()? as usize;
    list(reader, count, 5, |reader| {
        let (closed, count) = (reader.u8()? & 1 != 0, reader.u32()? as usize);
        Ok(Spline { closed, knots: list(reader, count, 1 + 3 * VECTOR_SIZE, knot)? })
    })
}

fn read_light(reader: &mut Reader<'_>) -> Result<Light> {
    let (colour, range, decay_radius, decay) = (vector(reader)?, reader.f32()?, reader.f32()?, reader.u8()?);
    let mut light = Light { colour, range, decay_radius, decay, kind: 0, cone: [0.0; 2], multiplier: 1.0 };
    if !reader.rest().is_empty() {
        (light.kind, light.cone, light.multiplier) = (reader.u8()?, [reader.f32()?, reader.f32()?], reader.f32()?);
    }
    Ok(light)
}
