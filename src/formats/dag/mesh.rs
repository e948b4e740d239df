//! Triangle meshes with their colours, UV sets and normals.

use glam::{Vec2, Vec3};

use super::chunks::{VECTOR_SIZE, list, vector};
use crate::bytes::Reader;
use crate::diagnostic::{Result, ensure};

const UV_SETS: usize = 10;
pub const COLOUR_CHANNEL: usize = 0;
/// A face is degenerate if the square of twice its area is below this.
const LEAST_AREA_MEASURE: f32 = 1e-20;

/// Every index is in range, and no face is degenerate. Vertices that no face uses are kept.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    pub positions: Vec<Vec3>,
    pub faces: Vec<Face>,
    pub colours: Option<Channel<Vec3>>,
    /// `v` is already `1 - v` of the file.
    pub uv_sets: [Option<Channel<Vec2>>; UV_SETS],
    /// Not normalised.
    pub normals: Option<Channel<Vec3>>,
}

/// In node space, its front is the side that `(c - a) x (b - a)` points to.
#[derive(Clone, Copy, Debug)]
pub struct Face {
    pub corners: [u32; 3],
    pub smoothing_groups: u32,
    /// An index into the node's materials, not checked against them.
    pub material_slot: u16,
    /// 1, 2 and 4 for edges that an editor draws, 8 for a hidden face.
    pub flags: u8,
}

/// Values with indices of their own, three for each face of the mesh.
#[derive(Clone, Debug)]
pub struct Channel<T> {
    pub values: Vec<T>,
    pub faces: Vec<[u32; 3]>,
}

/// The width of a mesh's counts and indices.
#[derive(Clone, Copy)]
pub enum IndexSize {
    Short = 2,
    Long = 4,
}

impl IndexSize {
    fn read(self, reader: &mut Reader<'_>) -> Result<u32> {
        match self {
            Self::Short => reader.u16().map(u32::from),
            Self::Long => reader.u32(),
        }
    }

    fn corners(self, reader: &mut Reader<'_>, count: usize, what: &str) -> Result<[u32; 3]> {
        let corners = [self.read(reader)?, self.read(reader)?, self.read(reader)?];
        let largest = corners[0].max(corners[1]).max(corners[2]);
        ensure!((largest as usize) < count, "a face uses {what} {largest}, but there are only {count}");
        Ok(corners)
    }

    fn channel<T>(self, reader: &mut Reader<'_>, values: Vec<T>, faces: usize, what: &str) -> Result<Channel<T>> {
        let faces = list(reader, faces, 3 * self as usize, |reader| self.corners(reader, values.len(), what))?;
        Ok(Channel { values, faces })
    }
}

impl Mesh {
    pub(super) fn read(reader: &mut Reader<'_>, index: IndexSize) -> Result<Self> {
        let count = index.read(reader)? as usize;
        let positions = list(reader, count, VECTOR_SIZE, vector)?;
        let count = index.read(reader)? as usize;
        let faces = list(reader, count, 3 * index as usize + 6, |reader| {
            let corners = index.corners(reader, positions.len(), "vertex")?;
            Ok(Face { corners, smoothing_groups: reader.u32()?, material_slot: reader.u16()?, flags: 0 })
        })?;
        let mut mesh = Self { positions, faces, ..Self::default() };
        for _ in 0..reader.u8()? {
            mesh.read_channel(reader, index)?;
        }
        Ok(mesh)
    }

    fn read_channel(&mut self, reader: &mut Reader<'_>, index: IndexSize) -> Result<()> {
        let (count, width, id) = (index.read(reader)? as usize, usize::from(reader.u8()?), usize::from(reader.u8()?));
        let (bytes, faces) = (reader.items(count, 4 * width)?, self.faces.len());
        if id > UV_SETS {
            return reader.items(faces, 3 * index as usize).map(drop);
        }
        ensure!(width > 0 || count == 0, "channel {id} has values with no components");
        let values = bytes.chunks(4 * width.max(1)).map(|value| value.as_chunks().0);
        let component = |value: &[[u8; 4]], at: usize| value.get(at).copied().map(f32::from_le_bytes);
        if id == COLOUR_CHANNEL {
            let colours = values.map(|value| Vec3::from([0, 1, 2].map(|at| component(value, at).unwrap_or(0.0))));
            self.colours = Some(index.channel(reader, colours.collect(), faces, "colour")?);
        } else {
            let uv =
                |value| Vec2::new(component(value, 0).unwrap_or(0.0), component(value, 1).map_or(0.0, |v| 1.0 - v));
            self.uv_sets[id - 1] = Some(index.channel(reader, values.map(uv).collect(), faces, "texture vertex")?);
        }
        Ok(())
    }

    pub(super) fn read_face_flags(&mut self, reader: &mut Reader<'_>) -> Result<()> {
        let flags = reader.take(self.faces.len())?;
        self.faces.iter_mut().zip(flags).for_each(|(face, &flags)| face.flags = flags);
        Ok(())
    }

    pub(super) fn read_normals(&mut self, reader: &mut Reader<'_>) -> Result<()> {
        let count = reader.u32()? as usize;
        let values = list(reader, count, VECTOR_SIZE, vector)?;
        self.normals = Some(IndexSize::Long.channel(reader, values, self.faces.len(), "normal")?);
        Ok(())
    }

    pub(super) fn remove_degenerate_faces(&mut self) {
        let is_degenerate = |face: &Face| {
            let [first, second, third] = face.corners;
            let [a, b, c] = face.corners.map(|corner| self.positions[corner as usize]);
            first == second
                || second == third
                || first == third
                || (b - a).cross(c - a).length_squared() < LEAST_AREA_MEASURE
        };
        let degenerate: Vec<bool> = self.faces.iter().map(is_degenerate).collect();
        remove_marked(&mut self.faces, &degenerate);
        self.colours
            .iter_mut()
            .chain(&mut self.normals)
            .for_each(|channel| remove_marked(&mut channel.faces, &degenerate));
        self.uv_sets.iter_mut().flatten().for_each(|channel| remove_marked(&mut channel.faces, &degenerate));
    }
}

fn remove_marked<T>(items: &mut Vec<T>, marks: &[bool]) {
    let mut marks = marks.iter();
    items.retain(|_| marks.next() == Some(&false));
}
