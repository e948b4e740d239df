//! Little-endian reading with bounds checks, and the matching writes. Every binary format is built on these.

use crate::diagnostic::{Diagnostic, Result};

/// A position in untrusted bytes. No read panics, and no count is believed beyond what the bytes could hold.
#[derive(Clone, Debug)]
pub struct Reader<'a> {
    bytes: &'a [u8],
    position: usize,
}

macro_rules! read_numbers {
    ($($type:ident),+) => {$(
        pub fn $type(&mut self) -> Result<$type> {
            self.array().map($type::from_le_bytes)
        }
    )+};
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    /// A reader that starts `offset` bytes in.
    pub fn at(bytes: &'a [u8], offset: usize) -> Result<Self> {
        let mut reader = Self::new(bytes);
        reader.take(offset)?;
        Ok(reader)
    }

    pub fn position(&self) -> usize {
        self.position
    }

    /// The bytes not read yet.
    pub fn rest(&self) -> &'a [u8] {
        &self.bytes[self.position..]
    }

    pub fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        let taken = self.rest().get(..count).ok_or_else(|| self.cut_short(count))?;
        self.position += count;
        Ok(taken)
    }

    /// The bytes of `count` items of `size` bytes each. Call it before allocating for a count from the file.
    pub fn items(&mut self, count: usize, size: usize) -> Result<&'a [u8]> {
        self.take(count.saturating_mul(size))
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let array = *self.rest().first_chunk().ok_or_else(|| self.cut_short(N))?;
        self.position += N;
        Ok(array)
    }

    read_numbers!(u8, u16, u32, u64, i32, f32);

    /// The bytes before the next NUL, which is consumed.
    pub fn until_nul(&mut self) -> Result<&'a [u8]> {
        let length = memchr::memchr(0, self.rest()).unwrap_or(self.rest().len());
        Ok(&self.take(length + 1)?[..length])
    }

    #[cold]
    fn cut_short(&self, wanted: usize) -> Diagnostic {
        Diagnostic::error(format!(
            "the data is cut short or damaged: {wanted} bytes are needed at offset {}, but {} are left",
            self.position,
            self.rest().len()
        ))
    }
}

macro_rules! put_numbers {
    ($($method:ident: $type:ty),+) => {$(
        fn $method(&mut self, value: $type) {
            self.buffer().extend_from_slice(&value.to_le_bytes());
        }
    )+};
}

/// Little-endian writes to the end of a buffer.
pub trait Put {
    fn buffer(&mut self) -> &mut Vec<u8>;

    put_numbers!(put_u16: u16, put_u32: u32, put_u64: u64, put_i32: i32, put_f32: f32);

    fn put_f32s(&mut self, values: &[f32]) {
        values.iter().for_each(|&value| self.put_f32(value));
    }

    /// Appends zeros up to the next multiple of `alignment`.
    fn pad_to(&mut self, alignment: usize) {
        let buffer = self.buffer();
        buffer.resize(buffer.len().next_multiple_of(alignment), 0);
    }

    /// Overwrites a `u32` that was reserved earlier.
    fn patch_u32(&mut self, offset: usize, value: u32) {
        self.buffer()[offset..offset + 4].copy_from_slice(&value.to_le_bytes());
    }
}

impl Put for Vec<u8> {
    fn buffer(&mut self) -> &mut Vec<u8> {
        self
    }
}
