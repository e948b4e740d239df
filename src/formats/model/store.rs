//! A store holds a model's materials and buffers. A mesh is a list of places in it.

use std::sync::Arc;

use indexmap::IndexSet;

use super::{Material, Options, Part};
use crate::bytes::Put;
use crate::diagnostic::{Diagnostic, Result, ensure};
use crate::formats::packing;
use crate::formats::resource::{Codec, PutResource, TABLE_SIZE};
use crate::formats::shaders::{Channel, Element, Value};
use crate::text;

const MAX_BUFFERS: usize = 255;
const MAX_BUFFER_VERTICES: usize = 1 << 20;
/// Keeps the size of a buffer's indices, packed or not, within its 28 bits.
const MAX_BUFFER_INDICES: usize = 1 << 26;
/// The game keeps the stored size of a store's buffers in 26 bits.
const MAX_STORED_SIZE: usize = (1 << 26) - 1;
/// The game gives each run of buffers with one size of vertex a slot in a fixed table.
const MAX_STRIDE_RUNS: usize = 31;
const INDEX_RANGE: usize = 1 << 16;
/// The game takes a dynModel for obsolete if a buffer of this size is not packed.
const LEAST_INDICES_TO_PACK: usize = 18;
const LEAST_SIZE_TO_PACK: usize = 2048;

const KEPT_IN_DESCRIPTION: u32 = u32::MAX;
const ZSTD_BODY: u32 = 0xC000_0000;
const SHORT_INDICES: u32 = 0x20;
const PACKED_INDICES: u32 = 0x200;
const LOD_SHIFT: u32 = 12;
/// meshoptimizer's two versions of an index sequence differ only in this first byte, and every game reads the older.
const INDEX_SEQUENCE_MARK: u8 = 0xD0;
const TWO_SIDED: u16 = 4;
const REAL_TWO_SIDED: u16 = 8;
const VALUE_SIZE: usize = 16;

const STAGES: u8 = 8;
const MESH_HEADER_SIZE: usize = 40;
const MESH_WITH_STAGES: u32 = 0x8000_0001;

/// The textures of a whole model, in order of first use.
pub struct Textures<'a> {
    used: IndexSet<&'a str>,
    numbered: &'a [&'a str],
}

impl<'a> Textures<'a> {
    pub fn of(materials: impl IntoIterator<Item = &'a Material>, options: &'a Options<'_>) -> Self {
        let used = materials.into_iter().flat_map(|material| material.textures.iter().flatten());
        Self { used: used.map(String::as_str).collect(), numbered: &options.numbered_textures }
    }

    pub fn number(&self, name: Option<&str>) -> Option<i32> {
        self.used.get_index_of(name?).map(|number| number as i32)
    }

    pub fn written_names(&self) -> impl Iterator<Item = String> {
        self.used.iter().map(|&name| match self.numbered.iter().position(|entry| entry.eq_ignore_ascii_case(name)) {
            Some(number) => format!("#{number}"),
            None => name.to_owned(),
        })
    }

    fn to_bytes(&self) -> Vec<u8> {
        let (mut out, mut offsets) = (vec![0; TABLE_SIZE], Vec::new());
        for name in self.written_names() {
            offsets.push(put_name(&mut out, &name));
        }
        out.pad_to(4);
        start_table(&mut out, 0, offsets.len());
        offsets.into_iter().for_each(|offset| out.put_u32(offset as u32));
        out
    }
}

/// Appends a name with its terminator, and returns its offset.
pub fn put_name(out: &mut Vec<u8>, name: &str) -> usize {
    let offset = out.len();
    out.extend_from_slice(&text::to_bytes(name));
    out.push(0);
    offset
}

/// Fills in the table reserved at `field`, whose items are about to be appended.
pub fn start_table(out: &mut [u8], field: usize, count: usize) {
    let mut table = Vec::new();
    table.put_table(out.len(), count);
    out[field..field + TABLE_SIZE].copy_from_slice(&table);
}

/// What a store says of textures and materials.
#[derive(Clone, Copy)]
pub enum Contents<'a> {
    Described,
    WithTextureNames(&'a [Material], &'a Textures<'a>),
    /// The names are in the store before this one.
    WithoutTextureNames(&'a [Material], &'a Textures<'a>),
}

#[derive(Default)]
pub struct Store {
    buffers: Vec<Buffer>,
}

struct Buffer {
    lod: usize,
    /// Those of its first part. The others have the same stride.
    channels: Arc<[Channel]>,
    vertex_count: usize,
    /// The vertex that the latest part's indices count from.
    base: usize,
    vertices: Vec<u8>,
    indices: Vec<u32>,
}

impl Store {
    /// Moves the parts into buffers and appends their mesh to `out`, with offsets from the start of `out`. LODs must
    /// come from the coarsest to the finest. Returns each part's material, in the order written.
    pub fn put_mesh(&mut self, out: &mut Vec<u8>, mut parts: Vec<Part>, lod: usize) -> Result<Vec<usize>> {
        ensure!(parts.len() <= u16::MAX.into(), "a mesh has {} parts, and the limit is {}", parts.len(), u16::MAX);
        parts.sort_by_key(|part| part.stage);
        out.put_table(out.len() + MESH_HEADER_SIZE, parts.len());
        (0..STAGES).for_each(|stage| out.put_u16(parts.partition_point(|part| part.stage <= stage) as u16));
        out.put_u64(MESH_WITH_STAGES.into());
        parts.into_iter().map(|part| self.put_part(out, &part, lod).map(|()| part.material)).collect()
    }

    fn put_part(&mut self, out: &mut Vec<u8>, part: &Part, lod: usize) -> Result<()> {
        let vertex_count = part.vertex_count();
        let number = self.buffer_for(part, vertex_count, lod)?;
        let buffer = &mut self.buffers[number];
        if part.keeps_indices || buffer.vertex_count - buffer.base + vertex_count >= INDEX_RANGE {
            buffer.base = buffer.vertex_count;
        }
        let first_vertex = buffer.vertex_count - buffer.base;
        [0, part.material, number].into_iter().for_each(|field| out.put_u64(field as u64));
        for field in [0, first_vertex, vertex_count, buffer.indices.len(), part.triangle_count(), buffer.base] {
            out.put_u32(field as u32);
        }
        buffer.vertex_count += vertex_count;
        buffer.vertices.extend_from_slice(&part.vertices);
        buffer.indices.extend(part.indices.iter().map(|&index| u32::from(index) + first_vertex as u32));
        Ok(())
    }

    fn buffer_for(&mut self, part: &Part, vertex_count: usize, lod: usize) -> Result<usize> {
        let has_room = |buffer: &Buffer| {
            buffer.lod == lod
                && Channel::stride(&buffer.channels) == Channel::stride(&part.channels)
                && buffer.vertex_count + vertex_count < MAX_BUFFER_VERTICES
                && buffer.indices.len() + part.indices.len() < MAX_BUFFER_INDICES
        };
        if let Some(number) = self.buffers.iter().position(has_room) {
            return Ok(number);
        }
        ensure!(
            self.buffers.len() < MAX_BUFFERS,
            "it needs more than the {MAX_BUFFERS} vertex buffers that the game takes"
        );
        let channels = part.channels.clone();
        self.buffers.push(Buffer {
            lod,
            channels,
            vertex_count: 0,
            base: 0,
            vertices: Vec::new(),
            indices: Vec::new(),
        });
        Ok(self.buffers.len() - 1)
    }

    /// The body is never zlib, which the game fails to load.
    pub fn put(self, out: &mut Vec<u8>, contents: Contents<'_>, options: &Options<'_>) -> Result<()> {
        let mut body = vec![0; 2 * TABLE_SIZE];
        match contents {
            Contents::Described => [KEPT_IN_DESCRIPTION; 2].into_iter().for_each(|count| out.put_u32(count)),
            Contents::WithTextureNames(materials, textures) | Contents::WithoutTextureNames(materials, textures) => {
                out.put_u32(textures.used.len() as u32);
                out.put_u32(materials.len() as u32);
                put_materials(&mut body, materials, textures);
            }
        }
        out.put_u32(self.buffers.len() as u32);
        let indices = self.buffers.iter().map(Buffer::stored_indices).collect::<Result<Vec<_>>>()?;
        put_buffer_records(&mut body, &self.buffers, &indices);
        let head_size = body.len() as u32;
        for (buffer, indices) in self.buffers.into_iter().zip(indices) {
            body.extend(buffer.vertices);
            body.extend(indices);
        }

        let packed = (body.len() >= LEAST_SIZE_TO_PACK)
            .then(|| packing::pack_zstd(&body, options.zstd_search, options.zstd_window_log))
            .transpose()?;
        check_stored_size(packed.as_ref().unwrap_or(&body).len())?;
        out.put_u32(if packed.is_some() { head_size | ZSTD_BODY } else { head_size });
        if let Contents::WithTextureNames(_, textures) = contents {
            out.put_block(Codec::None, &textures.to_bytes())?;
        }
        match packed {
            Some(packed) => out.put_block(Codec::Zstd, &packed)?,
            None => out.extend(body),
        }
        Ok(())
    }
}

fn check_stored_size(size: usize) -> Result<()> {
    if size <= MAX_STORED_SIZE {
        return Ok(());
    }
    let size = text::byte_size(size as u64);
    Err(Diagnostic::error(format!("its buffers take {size} once packed, and the game takes less than 64 MiB"))
        .with_help("split it into several models, or use fewer triangles or LODs"))
}

/// Checks that the game can pool the buffers of a model's stores.
pub fn check_stride_runs(stores: &[&Store]) -> Result<()> {
    let buffers = stores.iter().flat_map(|store| &store.buffers);
    let mut runs: Vec<usize> = buffers.map(|buffer| Channel::stride(&buffer.channels)).collect();
    runs.dedup();
    if runs.len() <= MAX_STRIDE_RUNS {
        return Ok(());
    }
    let count = runs.len();
    Err(Diagnostic::error(format!(
        "its LODs have {count} vertex sizes when each LOD's are counted, and the game takes {MAX_STRIDE_RUNS}"
    ))
    .with_help("use fewer shaders in the far LODs, or set `dont_split_lods:b=yes`"))
}

impl Buffer {
    fn packs_indices(&self) -> bool {
        self.indices.len() >= LEAST_INDICES_TO_PACK
    }

    fn stored_indices(&self) -> Result<Vec<u8>> {
        if !self.packs_indices() {
            return Ok(self.indices.iter().flat_map(|&index| (index as u16).to_le_bytes()).collect());
        }
        let mut packed = meshopt::encode_index_sequence(&self.indices, INDEX_RANGE)
            .map_err(|error| Diagnostic::error(format!("cannot pack the indices: {error}")))?;
        packed[0] = INDEX_SEQUENCE_MARK;
        Ok(packed)
    }
}

fn put_materials(head: &mut Vec<u8>, materials: &[Material], textures: &Textures<'_>) {
    let mut records = Vec::new();
    for material in materials {
        records.put_f32s(material.colours.as_flattened());
        records.put_f32(material.power);
        records.put_u32(put_name(head, &material.shader) as u32);
        records.put_u64(0);
        material.textures.iter().for_each(|name| records.put_i32(textures.number(name.as_deref()).unwrap_or(-1)));
        head.pad_to(VALUE_SIZE);
        records.put_table(head.len(), material.values.len());
        material.values.iter().for_each(|&value| put_value(head, value));
        records.put_u32(0);
        records
            .put_u16(u16::from(material.two_sided) * TWO_SIDED + u16::from(material.real_two_sided) * REAL_TWO_SIDED);
        records.put_u16(1);
    }
    start_table(head, 0, materials.len());
    head.extend(records);
}

fn put_value(head: &mut Vec<u8>, value: Value) {
    match value {
        Value::Int(int) => head.put_i32(int),
        Value::Real(real) => head.put_f32(real),
        Value::Colour(colour) => head.put_f32s(&colour),
        Value::Texture => head.put_u32(0),
        Value::Sampler(bytes) => head.extend(bytes),
    }
    head.pad_to(VALUE_SIZE);
}

fn put_buffer_records(head: &mut Vec<u8>, buffers: &[Buffer], stored_indices: &[Vec<u8>]) {
    let mut records = Vec::new();
    for (buffer, stored) in buffers.iter().zip(stored_indices) {
        let (packed_size, packing) =
            if buffer.packs_indices() { (stored.len() as u32, PACKED_INDICES) } else { (0, 0) };
        records.put_u32(buffer.vertex_count as u32);
        // The packed size is split: its low 24 bits share a word with the stride, the rest with the unpacked size.
        records.put_u32(Channel::stride(&buffer.channels) as u32 | packed_size << 8);
        records.put_u32((2 * buffer.indices.len() as u32) | (packed_size >> 24) << 28);
        records.put_u32(SHORT_INDICES | packing | (buffer.lod as u32) << LOD_SHIFT);
        records.put_table(head.len(), buffer.channels.len());
        for channel in buffer.channels.iter() {
            head.put_u32((channel.element as u32) << Element::SHIFT);
            head.put_u32(channel.usage as u32);
            head.put_u32(channel.usage_index.into());
        }
        head.pad_to(8);
    }
    start_table(head, TABLE_SIZE, buffers.len());
    head.extend(records);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn buffers_that_overflow_26_bits_are_refused() {
        let mut noise = vec![0; 1 << 26];
        blake3::Hasher::new().finalize_xof().fill(&mut noise);
        let put = |size: usize| {
            let vertices = noise[..size].to_vec();
            let buffer =
                Buffer { lod: 0, channels: [].into(), vertex_count: 0, base: 0, vertices, indices: Vec::new() };
            let options = Options {
                splits_lods: true,
                describes_materials: true,
                numbered_textures: Vec::new(),
                zstd_search: packing::Search::Level(1),
                zstd_window_log: None,
            };
            Store { buffers: vec![buffer] }.put(&mut Vec::new(), Contents::Described, &options)
        };
        assert!(put(63 << 20).is_ok());
        assert!(put(64 << 20).unwrap_err().message.contains("less than 64 MiB"));
    }
}
