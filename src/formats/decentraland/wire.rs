//! Protobuf's wire format, without the meaning of any field.

use crate::bytes::Reader;
use crate::diagnostic::{Result, bail};

const VARINT: u64 = 0;
const FIXED_64: u64 = 1;
const SIZED: u64 = 2;
const FIXED_32: u64 = 5;
const TYPE_BITS: u32 = 3;
const MORE_FOLLOWS: u8 = 0x80;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wire<'a> {
    Varint(u64),
    Fixed64([u8; 8]),
    Sized(&'a [u8]),
    Fixed32([u8; 4]),
}

impl Wire<'_> {
    /// Appends it as the field of this number.
    pub fn put(self, number: u64, bytes: &mut Vec<u8>) {
        let wire_type = match self {
            Self::Varint(_) => VARINT,
            Self::Fixed64(_) => FIXED_64,
            Self::Sized(_) => SIZED,
            Self::Fixed32(_) => FIXED_32,
        };
        put_varint(number << TYPE_BITS | wire_type, bytes);
        self.put_untagged(bytes);
    }

    /// Appends it as an item of a packed list.
    pub fn put_untagged(self, bytes: &mut Vec<u8>) {
        match self {
            Self::Varint(value) => put_varint(value, bytes),
            Self::Fixed64(value) => bytes.extend(value),
            Self::Fixed32(value) => bytes.extend(value),
            Self::Sized(content) => {
                put_varint(content.len() as u64, bytes);
                bytes.extend_from_slice(content);
            }
        }
    }

    pub fn is_zero(self) -> bool {
        matches!(self, Self::Varint(0) | Self::Sized([]))
            || matches!(self, Self::Fixed32(float) if f32::from_le_bytes(float) == 0.0)
    }
}

fn put_varint(mut value: u64, bytes: &mut Vec<u8>) {
    while value >= u64::from(MORE_FOLLOWS) {
        bytes.push(value as u8 | MORE_FOLLOWS);
        value >>= 7;
    }
    bytes.push(value as u8);
}

pub fn varint(reader: &mut Reader<'_>) -> Result<u64> {
    let mut value = 0;
    for shift in (0..u64::BITS).step_by(7) {
        let byte = reader.u8()?;
        value |= u64::from(byte & !MORE_FOLLOWS) << shift;
        if byte < MORE_FOLLOWS {
            return Ok(value);
        }
    }
    bail!("a protobuf number is longer than ten bytes")
}

/// The next field's number and value.
pub fn field<'a>(reader: &mut Reader<'a>) -> Result<(u64, Wire<'a>)> {
    let tag = varint(reader)?;
    let value = match tag & ((1 << TYPE_BITS) - 1) {
        VARINT => Wire::Varint(varint(reader)?),
        FIXED_64 => Wire::Fixed64(reader.array()?),
        SIZED => Wire::Sized(varint(reader).and_then(|size| reader.take(size as usize))?),
        FIXED_32 => Wire::Fixed32(reader.array()?),
        other => bail!("protobuf has no wire type {other}"),
    };
    Ok((tag >> TYPE_BITS, value))
}
