//! A built collision, in its raw or its cooked form.

use glam::{Vec3, Vec4};

use super::resource::{read_block, read_reals, read_str};
use crate::bytes::Reader;
use crate::diagnostic::{Result, bail, ensure};

pub const RAW_MARK: u32 = 0xACE5_0000;
pub const COOKED_MARK: u32 = 0xACE5_0001;
const VERSION_WITH_FLAGS: u32 = 0x2018_0510;
const HAS_BEHAVIOURS: u32 = 2;
const HAS_BONES: u32 = 4;
pub const SHAPES: [&str; 6] = ["mesh", "points", "box", "sphere", "capsule", "convex"];
pub const CONVEX: u8 = 5;

#[derive(Default)]
pub struct Collision {
    /// `None` for the cooked form.
    pub raw_version: Option<u32>,
    pub flags: u32,
    pub sphere: [f32; 4],
    /// Of the cooked form.
    pub bounds: [f32; 6],
    pub nodes: Vec<Node>,
}

#[derive(Default)]
pub struct Node {
    pub name: String,
    pub material: String,
    /// A position in [`SHAPES`].
    pub shape: u8,
    pub behaviour: u16,
    pub matrix: [f32; 12],
    pub bone_matrix: [f32; 12],
    pub sphere: [f32; 4],
    pub bounds: [f32; 6],
    /// Of the cooked form, as is the next.
    pub matrix_class: u8,
    pub largest_scale: f32,
    pub planes: Vec<Vec4>,
    pub vertices: Vec<Vec3>,
    /// Every corner is one of the vertices.
    pub faces: Vec<[u32; 3]>,
}

impl Collision {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let mut reader = Reader::new(bytes);
        match reader.u32()? {
            RAW_MARK => Self::read_raw(&mut reader),
            COOKED_MARK => Self::read_cooked(&mut Reader::new(&read_block(&mut reader)?)),
            other => bail!("its form {other:08X} is not known"),
        }
    }

    fn read_raw(reader: &mut Reader<'_>) -> Result<Self> {
        let version = reader.u32()?;
        let sphere = read_sphere(&mut Reader::new(&read_block(reader)?))?;
        let data = read_block(reader)?;
        let reader = &mut Reader::new(&data);
        let flags = if version == VERSION_WITH_FLAGS { reader.u32()? } else { 0 };
        let nodes = (0..reader.u32()?).map(|_| Node::read_raw(reader, flags)).collect::<Result<_>>()?;
        Ok(Self { raw_version: Some(version), flags, sphere, nodes, ..Self::default() })
    }

    fn read_cooked(reader: &mut Reader<'_>) -> Result<Self> {
        let _wide_bounds: [f32; 8] = read_reals(reader)?;
        let [x, y, z, _squared_radius] = read_reals(reader)?;
        let bounds = read_reals(reader)?;
        let sphere = [x, y, z, reader.f32()?];
        let flags = reader.u32()?;
        let mut nodes: Vec<Node> = (0..reader.u32()?).map(|_| Node::read_cooked(reader)).collect::<Result<_>>()?;
        for node in nodes.iter_mut().filter(|_| flags & HAS_BONES != 0) {
            node.bone_matrix = read_reals(reader)?;
        }
        Ok(Self { raw_version: None, flags, sphere, bounds, nodes })
    }
}

impl Node {
    fn read_raw(reader: &mut Reader<'_>, flags: u32) -> Result<Self> {
        let mut node = Self { name: read_str(reader)?, material: read_str(reader)?, ..Self::default() };
        let [shape, high_bits, ..] = reader.array::<4>()?;
        node.shape = shape;
        if flags & HAS_BEHAVIOURS != 0 {
            node.behaviour = u16::from_le_bytes([reader.u8()?, high_bits]);
        }
        node.matrix = read_reals(reader)?;
        if flags & HAS_BONES != 0 {
            node.bone_matrix = read_reals(reader)?;
        }
        node.sphere = read_sphere(reader)?;
        node.bounds = read_reals(reader)?;
        if shape == CONVEX {
            node.planes = (0..reader.u32()?).map(|_| read_reals(reader).map(Vec4::from)).collect::<Result<_>>()?;
        }
        node.vertices = (0..reader.u32()?).map(|_| read_reals(reader).map(Vec3::from)).collect::<Result<_>>()?;
        node.with_faces(reader, |reader| reader.u32())
    }

    fn read_cooked(reader: &mut Reader<'_>) -> Result<Self> {
        let mut node = Self {
            name: read_str(reader)?,
            material: read_str(reader)?,
            bounds: read_reals(reader)?,
            sphere: read_sphere(reader)?,
            behaviour: reader.u16()?,
            matrix_class: reader.u8()?,
            shape: reader.u8()?,
            largest_scale: reader.f32()?,
            matrix: read_reals(reader)?,
            ..Self::default()
        };
        let _container = reader.u16()?;
        node.planes = (0..reader.u16()?).map(|_| read_reals(reader).map(Vec4::from)).collect::<Result<_>>()?;
        let vertex = |reader: &mut Reader<'_>| read_reals(reader).map(|wide| Vec4::from(wide).truncate());
        node.vertices = (0..reader.u32()?).map(|_| vertex(reader)).collect::<Result<_>>()?;
        node.with_faces(reader, |reader| reader.u16().map(u32::from))
    }

    fn with_faces(mut self, reader: &mut Reader<'_>, index: fn(&mut Reader<'_>) -> Result<u32>) -> Result<Self> {
        let corners: Vec<u32> = (0..reader.u32()?).map(|_| index(reader)).collect::<Result<_>>()?;
        let are_valid =
            corners.len().is_multiple_of(3) && corners.iter().all(|&corner| (corner as usize) < self.vertices.len());
        ensure!(are_valid && usize::from(self.shape) < SHAPES.len(), "the node `{}` is damaged", self.name);
        self.faces = corners.as_chunks().0.to_vec();
        Ok(self)
    }

    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.faces.iter().map(|face| face.map(|corner| self.vertices[corner as usize]))
    }
}

fn read_sphere(reader: &mut Reader<'_>) -> Result<[f32; 4]> {
    let [x, y, z, radius, _squared_radius] = read_reals(reader)?;
    Ok([x, y, z, radius])
}
