//! The chunks of a scene and the small values inside them.

use glam::{Affine3, Vec3};

use crate::bytes::Reader;
use crate::diagnostic::{Result, ensure};
use crate::text;

pub const VECTOR_SIZE: usize = 12;
const SIZE_MASK: u32 = u32::MAX >> 2;
const TAG_SIZE: usize = 4;

/// A run of chunks, each a size, a tag and a body.
pub struct Chunks<'a>(Reader<'a>);

impl<'a> Chunks<'a> {
    pub fn new(reader: Reader<'a>) -> Self {
        Self(reader)
    }

    pub fn next(&mut self) -> Result<Option<(u32, Reader<'a>)>> {
        if self.0.rest().is_empty() {
            return Ok(None);
        }
        let (size, left) = ((self.0.u32()? & SIZE_MASK) as usize, self.0.rest().len());
        ensure!(
            (TAG_SIZE..=left).contains(&size),
            "it is cut short or damaged: a chunk of {size} bytes has room for {left}"
        );
        Ok(Some((self.0.u32()?, Reader::new(self.0.take(size - TAG_SIZE)?))))
    }
}

/// Reads `count` items, once it is certain that there are bytes for that many of at least `least_size` each.
pub fn list<'a, T>(
    reader: &mut Reader<'a>,
    count: usize,
    least_size: usize,
    mut read: impl FnMut(&mut Reader<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    reader.clone().items(count, least_size)?;
    let mut items = Vec::with_capacity(count);
    for _ in 0..count {
        items.push(read(reader)?);
    }
    Ok(items)
}

pub fn vector(reader: &mut Reader<'_>) -> Result<Vec3> {
    Ok(Vec3::new(reader.f32()?, reader.f32()?, reader.f32()?))
}

pub fn matrix(reader: &mut Reader<'_>) -> Result<Affine3> {
    Ok(Affine3::from_cols(vector(reader)?, vector(reader)?, vector(reader)?, vector(reader)?))
}

/// Text after a one-byte length.
pub fn short_text(reader: &mut Reader<'_>) -> Result<String> {
    let length = reader.u8()?;
    reader.take(length.into()).map(text_to_end)
}

/// Text has no terminator, but the engine stops at a NUL, and some programs write one.
pub fn text_to_end(bytes: &[u8]) -> String {
    text::from_bytes(&bytes[..memchr::memchr(0, bytes).unwrap_or(bytes.len())]).into_owned()
}
