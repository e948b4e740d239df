//! The building blocks of resources and their packs: pointers, tables, strings and blocks.

use glam::{Affine3, Vec3};

use super::packing;
use crate::bytes::{Put, Reader};
use crate::diagnostic::{Result, ensure};
use crate::text;

pub const POINTER_SIZE: usize = 8;
pub const TABLE_SIZE: usize = 16;
/// A block's first word holds its size below this bit, and its codec from it on.
const CODEC_SHIFT: u32 = 30;
/// Packing must save more than this many bytes.
const LEAST_SAVING: usize = 256;

/// How a block's payload is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Codec {
    None = 0,
    Zstd = 1,
}

/// Writes of the building blocks. Offsets and counts have 32 bits, which the size limit of a pack ensures.
pub trait PutResource: Put {
    fn put_pointer(&mut self, offset: usize) {
        self.put_u64(u64::from(offset as u32));
    }

    /// An empty table has offset 0.
    fn put_table(&mut self, offset: usize, count: usize) {
        self.put_u32(if count == 0 { 0 } else { offset as u32 });
        self.put_u32(count as u32);
        self.put_u64(0);
    }

    fn put_vector(&mut self, vector: Vec3) {
        self.put_f32s(&vector.to_array());
    }

    /// The X, Y and Z axes, then the position.
    fn put_matrix(&mut self, matrix: &Affine3) {
        self.put_f32s(&matrix.to_cols_array());
    }

    /// The length, then the bytes padded to a multiple of 4, with no terminator.
    fn put_str(&mut self, value: &str) {
        let bytes = text::to_bytes(value);
        self.put_u32(bytes.len() as u32);
        self.buffer().extend_from_slice(&bytes);
        self.buffer().extend(std::iter::repeat_n(0, bytes.len().next_multiple_of(4) - bytes.len()));
    }

    /// `payload` is already in the form that `codec` names.
    fn put_block(&mut self, codec: Codec, payload: &[u8]) -> Result<()> {
        let size = payload.len();
        ensure!(size < 1 << CODEC_SHIFT, "a block of {} is over the limit of 1 GiB", text::byte_size(size as u64));
        self.put_u32(size as u32 | (codec as u32) << CODEC_SHIFT);
        self.buffer().extend_from_slice(payload);
        Ok(())
    }
}

impl PutResource for Vec<u8> {}

pub fn read_pointer(reader: &mut Reader<'_>) -> Result<usize> {
    Ok(reader.u64()? as u32 as usize)
}

/// The offset and the count.
pub fn read_table(reader: &mut Reader<'_>) -> Result<(usize, usize)> {
    let (offset, count, _unused) = (reader.u32()?, reader.u32()?, reader.u64()?);
    Ok((offset as usize, count as usize))
}

/// A zstd frame of `data`, if it has at least `least_size` bytes and the frame is both under 80% of it and more than
/// 256 bytes smaller.
pub fn pack_if_it_pays(data: &[u8], search: packing::Search, least_size: usize) -> Result<Option<Vec<u8>>> {
    if data.len() < least_size {
        return Ok(None);
    }
    let packed = packing::pack_zstd(data, search, None)?;
    Ok((packed.len() * 5 < data.len() * 4 && packed.len() + LEAST_SAVING < data.len()).then_some(packed))
}
