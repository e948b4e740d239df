//! A stored set of materials with its buffers, and the meshes that are made of them.

use std::sync::Arc;

use crate::bytes::Reader;
use crate::diagnostic::{Result, bail, ensure};
use crate::formats::packing;
use crate::formats::resource::{self, read_pointer, read_reals, table_at, text_at};
use crate::formats::shaders::{Element, TEXTURE_SLOTS, Usage};

const MATERIAL_SIZE: usize = 168;
const VALUE_SIZE: usize = 16;
const BUFFER_SIZE: usize = 32;
const CHANNEL_SIZE: usize = 12;
const PART_SIZE: usize = 48;
/// As both counts of a store: the textures and materials are in the description file.
const DESCRIBED: u32 = u32::MAX;
const HAS_PACKED_INDICES: u32 = 0x200;
const HAS_SHORT_INDICES: u32 = 0x20;
const LOD_SHIFT: u32 = 12;
const TWO_SIDED: u16 = 4;
const REAL_TWO_SIDED: u16 = 8;
const TRANSPARENT_STAGE: usize = 4;

pub struct Store {
    /// `None` if they and the materials are in the description file.
    pub textures: Option<Vec<String>>,
    pub materials: Vec<Material>,
    pub buffers: Vec<Arc<Buffer>>,
}

pub struct Material {
    pub shader: String,
    /// Diffuse, ambient, specular and emissive, and then the power.
    pub colours: [f32; 17],
    pub textures: [Option<String>; TEXTURE_SLOTS],
    pub two_sided: bool,
    pub real_two_sided: bool,
    /// One for each variable. Only the shader knows its name and type.
    pub values: Vec<[u32; 4]>,
}

/// A channel as the GPU gets it. What fills it is known only to the shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DeclaredChannel {
    pub element: Element,
    pub usage: Usage,
    pub index: u16,
}

pub struct Buffer {
    pub stride: usize,
    pub lod: u32,
    /// Those of one of its parts. The others have the same stride.
    pub channels: Vec<DeclaredChannel>,
    pub vertices: Vec<u8>,
    pub indices: Vec<u16>,
}

/// Its ranges lie within its buffer.
pub struct Part {
    pub material: usize,
    pub stage: usize,
    pub buffer: Arc<Buffer>,
    /// What the indices count from.
    base: usize,
    pub vertex_range: std::ops::Range<usize>,
    index_range: std::ops::Range<usize>,
}

impl Part {
    pub fn vertices(&self) -> &[u8] {
        let stride = self.buffer.stride;
        &self.buffer.vertices[(self.base + self.vertex_range.start) * stride..][..self.vertex_range.len() * stride]
    }

    /// As they are stored. Those of a point cloud go past its vertices.
    pub fn indices(&self) -> &[u16] {
        &self.buffer.indices[self.index_range.clone()]
    }
}

impl Store {
    /// `first` is the store whose textures a model's second store shares.
    pub fn read(reader: &mut Reader<'_>, first: Option<&Self>) -> Result<Self> {
        let [texture_count, _materials, _buffers, word] = resource::read_words(reader)?;
        let textures = match first {
            _ if texture_count == DESCRIBED => None,
            Some(first) => first.textures.clone(),
            None => Some(read_texture_names(&resource::read_block(reader)?)?),
        };
        // The word is the size of the head: as it is, with the top two bits set, or negated.
        let (head_size, unpacked) = match word >> 29 {
            0b110 => (word & ((1 << 29) - 1), Some(resource::read_block(reader)?.into_owned())),
            0b111 => (word.wrapping_neg(), Some(packing::take_zlib(reader)?)),
            0b000 | 0b001 => (word, None),
            _ => bail!("its buffers are packed in a way that is not known"),
        };
        let mut store = Self { textures, materials: Vec::new(), buffers: Vec::new() };
        match &unpacked {
            Some(bytes) => store.read_body(&mut Reader::new(bytes), head_size as usize)?,
            None => store.read_body(reader, head_size as usize)?,
        }
        Ok(store)
    }

    fn read_body(&mut self, body: &mut Reader<'_>, head_size: usize) -> Result<()> {
        let head = body.take(head_size)?;
        for record in table_at(head, 0, MATERIAL_SIZE)? {
            let material = read_material(record, head, self.textures.as_deref().unwrap_or_default())?;
            self.materials.push(material);
        }
        for record in table_at(head, resource::TABLE_SIZE, BUFFER_SIZE)? {
            self.buffers.push(Arc::new(read_buffer(record, head, body)?));
        }
        Ok(())
    }

    pub fn buffer_size(&self) -> usize {
        self.buffers.iter().map(|buffer| buffer.vertices.len() + size_of_val(&buffer.indices[..])).sum()
    }

    /// The parts of the mesh whose header lies at `offset`.
    pub fn mesh(&self, data: &[u8], offset: usize) -> Result<Vec<Part>> {
        let mut header = Reader::at(data, offset + resource::TABLE_SIZE)?;
        let stage_ends: [u16; 8] = bytemuck::cast(header.array::<16>()?);
        let has_stages = header.u32()? >> 31 == 1;
        let mut parts = Vec::new();
        for (position, record) in table_at(data, offset, PART_SIZE)?.enumerate() {
            let stage =
                if has_stages { stage_ends.iter().filter(|&&end| usize::from(end) <= position).count() } else { 0 };
            parts.push(self.part(record, stage)?);
        }
        if !has_stages {
            for record in table_at(data, offset + resource::TABLE_SIZE, PART_SIZE)? {
                parts.push(self.part(record, TRANSPARENT_STAGE)?);
            }
        }
        Ok(parts)
    }

    fn part(&self, mut record: Reader<'_>, stage: usize) -> Result<Part> {
        let (_element, material, buffer) = (record.u64()?, read_pointer(&mut record)?, read_pointer(&mut record)?);
        let [_, first_vertex, vertex_count, first_index, faces, base] =
            resource::read_words(&mut record)?.map(|word| word as usize);
        let Some(buffer) = self.buffers.get(buffer).cloned() else { bail!("a part names a buffer that is not there") };
        let vertex_range = first_vertex..first_vertex + vertex_count;
        let index_range = first_index..first_index + 3 * faces;
        let is_inside = (base + vertex_range.end) * buffer.stride <= buffer.vertices.len();
        ensure!(is_inside && index_range.end <= buffer.indices.len(), "a part lies outside its buffer");
        Ok(Part { material, stage, buffer, base, vertex_range, index_range })
    }
}

fn read_texture_names(block: &[u8]) -> Result<Vec<String>> {
    table_at(block, 0, size_of::<u32>())?.map(|mut offset| text_at(block, offset.u32()? as usize)).collect()
}

fn read_material(mut record: Reader<'_>, head: &[u8], names: &[String]) -> Result<Material> {
    let colours = read_reals(&mut record)?;
    let shader = text_at(head, record.u32()? as usize)?;
    record.u64()?;
    let slots: [u32; TEXTURE_SLOTS] = resource::read_words(&mut record)?;
    let values = table_in(&mut record, head, VALUE_SIZE)?.map(|mut value| resource::read_words(&mut value));
    let values = values.collect::<Result<_>>()?;
    record.u32()?;
    let flags = record.u16()?;
    Ok(Material {
        shader,
        colours,
        textures: slots.map(|number| names.get(number as usize).cloned()),
        two_sided: flags & TWO_SIDED != 0,
        real_two_sided: flags & REAL_TWO_SIDED != 0,
        values,
    })
}

/// For the short lists that many records may share.
fn table_in<'a>(
    record: &mut Reader<'_>,
    head: &'a [u8],
    size: usize,
) -> Result<impl Iterator<Item = Reader<'a>> + use<'a>> {
    const MOST_ITEMS: usize = 256;
    let (offset, count) = resource::read_table(record)?;
    ensure!(count <= MOST_ITEMS, "a material or a buffer has a list of {count} items");
    Ok(Reader::at(head, offset)?.items(count, size)?.chunks(size).map(Reader::new))
}

fn read_buffer(mut record: Reader<'_>, head: &[u8], body: &mut Reader<'_>) -> Result<Buffer> {
    let [vertex_count, first, second, flags] = resource::read_words(&mut record)?;
    let stride = (first & 0xFF) as usize;
    let packed_size = (first >> 8 | second >> 28 << 24) as usize;
    let index_count = (second & 0x0FFF_FFFF) as usize / size_of::<u16>();
    ensure!(stride > 0 && flags & HAS_SHORT_INDICES != 0, "a buffer has empty vertices, or indices of 32 bits");
    let channel = |mut channel: Reader<'_>| {
        let element = Element::from_number(channel.i32()? >> Element::SHIFT)?;
        Ok(DeclaredChannel { element, usage: Usage::from_number(channel.i32()?)?, index: channel.u16()? })
    };
    let channels = table_in(&mut record, head, CHANNEL_SIZE)?.map(channel).collect::<Result<_>>()?;
    let vertices = body.items(vertex_count as usize, stride)?.to_vec();
    let indices = if flags & HAS_PACKED_INDICES == 0 {
        body.items(index_count, size_of::<u16>())?.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)).collect()
    } else {
        unpack_indices(body.take(packed_size)?, index_count)?
    };
    Ok(Buffer { stride, lod: flags >> LOD_SHIFT, channels, vertices, indices })
}

/// meshoptimizer's index sequence: each number, in groups of 7 bits, is a step from one of two earlier indices.
fn unpack_indices(packed: &[u8], count: usize) -> Result<Vec<u16>> {
    let mut reader = Reader::at(packed, 1)?;
    let mut baselines = [0_u32; 2];
    let mut indices = Vec::with_capacity(count.min(packed.len()));
    for _ in 0..count {
        let mut number = 0_u32;
        for shift in (0..u32::BITS).step_by(7) {
            let byte = reader.u8()?;
            number |= u32::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                break;
            }
        }
        let step = (number >> 2) ^ (number >> 1 & 1).wrapping_neg();
        let baseline = &mut baselines[(number & 1) as usize];
        *baseline = baseline.wrapping_add(step);
        indices.push(*baseline as u16);
    }
    Ok(indices)
}
