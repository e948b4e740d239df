//! The building blocks of resources and their packs: pointers, tables, strings and blocks.

use std::borrow::Cow;

use glam::{Affine3, Vec3};

use super::packing;
use crate::bytes::{Put, Reader};
use crate::diagnostic::{Result, bail, ensure};
use crate::text;

/// The bytes of a node's record in a skeleton, without its name.
pub const SKELETON_NODE_SIZE: usize = 160;
/// Starts an effect's curve that is a constant or has several pieces. As a float it is no number.
pub const COUNTED_CURVE: u32 = u32::MAX;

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

/// The items of the table whose header lies at `offset`.
pub fn table_at(data: &[u8], offset: usize, item_size: usize) -> Result<impl ExactSizeIterator<Item = Reader<'_>>> {
    let (start, count) = read_table(&mut Reader::at(data, offset)?)?;
    let items = if count == 0 { &[] } else { Reader::at(data, start)?.items(count, item_size)? };
    Ok(items.chunks(item_size).map(Reader::new))
}

/// Names may overlap, so without a limit on each a small resource could take any amount of memory.
pub fn text_at(data: &[u8], offset: usize) -> Result<String> {
    const MAX_LENGTH: usize = 1 << 16;
    let rest = Reader::at(data, offset)?.rest();
    Ok(text::from_bytes(Reader::new(&rest[..rest.len().min(MAX_LENGTH)]).until_nul()?).into_owned())
}

pub fn read_words<const N: usize>(reader: &mut Reader<'_>) -> Result<[u32; N]> {
    let (words, _) = reader.items(N, size_of::<u32>())?.as_chunks();
    Ok(std::array::from_fn(|at| u32::from_le_bytes(words[at])))
}

pub fn read_reals<const N: usize>(reader: &mut Reader<'_>) -> Result<[f32; N]> {
    Ok(read_words(reader)?.map(f32::from_bits))
}

/// The inverse of [`PutResource::put_str`].
pub fn read_str(reader: &mut Reader<'_>) -> Result<String> {
    let length = reader.u32()? as usize;
    Ok(text::from_bytes(&reader.take(length.next_multiple_of(4))?[..length]).into_owned())
}

/// The number of its codec, and its payload.
pub fn read_stored_block<'a>(reader: &mut Reader<'a>) -> Result<(u32, &'a [u8])> {
    let word = reader.u32()?;
    Ok((word >> CODEC_SHIFT, reader.take((word & ((1 << CODEC_SHIFT) - 1)) as usize)?))
}

/// Its payload, unpacked.
pub fn read_block<'a>(reader: &mut Reader<'a>) -> Result<Cow<'a, [u8]>> {
    match read_stored_block(reader)? {
        (0, payload) => Ok(payload.into()),
        (1, payload) => Ok(packing::unpack_zstd_frame(payload)?.into()),
        _ => bail!("it is packed with Oodle, which is proprietary and cannot be read"),
    }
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
