//! The DDSx header, and the way from a stored payload to its levels.

use std::io::Write;

use super::{Format, Kind, Shape, difference};
use crate::bytes::{Put, Reader};
use crate::diagnostic::{Diagnostic, Result, bail, ensure};
use crate::formats::packing;

pub const HEADER_SIZE: usize = 32;
const MAGIC: [u8; 4] = *b"DDSx";
const PACKING_SHIFT: u32 = 29;

/// The bits of [`Header::flags`]. The lowest two nibbles are the address modes U and V.
pub mod flag {
    pub const CUBE: u32 = 0x800;
    pub const VOLUME: u32 = 0x1000;
    /// Only the top level is stored, and the game makes the mips with the box filter.
    pub const BOX_MIPS: u32 = 0x2000;
    pub const KAISER_MIPS: u32 = 0x4000;
    pub const LOAD_TIME_MIPS: u32 = BOX_MIPS | KAISER_MIPS;
    pub const LINEAR: u32 = 0x8000;
    /// Another texture is stored as a difference from this one.
    pub const DIFFERENCE_BASE: u32 = 0x1_0000;
    pub const DIFFERENCE: u32 = 0x2_0000;
    pub const SMALLEST_FIRST: u32 = 0x4_0000;
    pub const HQ_PART: u32 = 0x8_0000;
    pub const ASTC: u32 = 0x10_0000;
}

/// How a payload is stored. The numbers are the top three bits of the flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Packing {
    #[default]
    Raw = 0,
    Zstd = 1,
    Lzma = 2,
    Oodle = 3,
    Zlib = 4,
}

impl Packing {
    pub fn name(self) -> &'static str {
        ["raw", "zstd", "lzma", "oodle", "zlib"][self as usize]
    }
}

/// A header's fields. The default is the empty record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Header {
    pub format_code: u32,
    /// Without the packing bits.
    pub flags: u32,
    pub packing: Packing,
    pub width: u16,
    pub height: u16,
    pub levels: u8,
    /// How many larger levels are in the `$hq` record.
    pub hq_levels: u8,
    /// Slices of a volume, else 0.
    pub depth: u16,
    pub bits_per_texel: u16,
    pub block_shift: u8,
    /// Levels that the game skips at each quality setting, at most 15.
    pub skip_at_medium: u8,
    pub skip_at_low: u8,
    pub skip_at_lowest: u8,
    pub unpacked_size: u32,
    /// With padding; 0 for a raw payload.
    pub packed_size: u32,
}

impl Header {
    /// A header with the fields that follow from the shape.
    pub fn of_shape(shape: Shape, levels: usize) -> Self {
        let (kind_flag, depth) = match shape.kind {
            Kind::Flat => (0, 0),
            Kind::Cube => (flag::CUBE, 0),
            Kind::Volume(depth) => (flag::VOLUME, depth as u16),
        };
        // The game never starts a block format below one whole block.
        let side = if shape.kind == Kind::Flat { shape.width.min(shape.height) } else { shape.width };
        let whole_blocks = if shape.format.block_shift() == 0 { levels } else { (side / 4).max(1).ilog2() as usize };
        Self {
            format_code: shape.format.code(),
            flags: kind_flag | if shape.format.is_astc() { flag::ASTC } else { 0 },
            width: shape.width as u16,
            height: shape.height as u16,
            levels: levels as u8,
            depth,
            bits_per_texel: shape.format.bits_per_texel(),
            block_shift: shape.format.block_shift(),
            skip_at_lowest: (levels - 1).min(whole_blocks) as u8,
            ..Self::default()
        }
    }

    pub fn parse(bytes: &[u8; HEADER_SIZE]) -> Result<Self> {
        let mut reader = Reader::new(bytes);
        ensure!(reader.array()? == MAGIC, "the texture's header does not start with \"DDSx\"");
        let (format_code, flags) = (reader.u32()?, reader.u32()?);
        let packing = match flags >> PACKING_SHIFT {
            0 => Packing::Raw,
            1 => Packing::Zstd,
            2 => Packing::Lzma,
            3 => Packing::Oodle,
            4 => Packing::Zlib,
            other => bail!("packing method {other} does not exist"),
        };
        let (width, height, levels, hq_levels) = (reader.u16()?, reader.u16()?, reader.u8()?, reader.u8()?);
        let (depth, bits_per_texel, [quality, shift]) = (reader.u16()?, reader.u16()?, reader.array()?);
        Ok(Self {
            format_code,
            flags: flags & ((1 << PACKING_SHIFT) - 1),
            packing,
            width,
            height,
            levels,
            hq_levels,
            depth,
            bits_per_texel,
            block_shift: shift & 15,
            skip_at_medium: quality >> 4,
            skip_at_low: quality & 15,
            skip_at_lowest: shift >> 4,
            unpacked_size: reader.u32()?,
            packed_size: reader.u32()?,
        })
    }

    pub fn to_bytes(self) -> [u8; HEADER_SIZE] {
        let mut bytes = MAGIC.to_vec();
        bytes.put_u32(self.format_code);
        bytes.put_u32(self.flags | (self.packing as u32) << PACKING_SHIFT);
        bytes.put_u16(self.width);
        bytes.put_u16(self.height);
        bytes.extend([self.levels, self.hq_levels]);
        bytes.put_u16(self.depth);
        bytes.put_u16(self.bits_per_texel);
        bytes.extend([self.skip_at_medium << 4 | self.skip_at_low, self.skip_at_lowest << 4 | self.block_shift]);
        bytes.put_u32(self.unpacked_size);
        bytes.put_u32(self.packed_size);
        std::array::from_fn(|at| bytes[at])
    }

    /// Whether any of these flags is set.
    pub fn has(&self, flags: u32) -> bool {
        self.flags & flags != 0
    }

    /// An empty record stands for a part that the texture does not need.
    pub fn is_empty(&self) -> bool {
        self.levels == 0 && self.unpacked_size == 0
    }

    /// The payload's size in the pack.
    pub fn stored_size(&self) -> u32 {
        if self.packing == Packing::Raw { self.unpacked_size } else { self.packed_size }
    }

    /// The shape, once the header is found to agree with itself. An empty record has none.
    pub fn shape(&self) -> Result<Shape> {
        let format = Format::from_code(self.format_code)
            .ok_or_else(|| Diagnostic::error(format!("format code {:#x} is not known", self.format_code)))?;
        ensure!(
            (self.bits_per_texel, self.block_shift) == (format.bits_per_texel(), format.block_shift()),
            "the header's texel size is not that of {format}"
        );
        let kind = match (self.has(flag::CUBE), self.has(flag::VOLUME)) {
            (false, false) => Kind::Flat,
            (true, false) => Kind::Cube,
            (false, true) => Kind::Volume(self.depth.into()),
            (true, true) => bail!("the texture is marked as both a cube and a volume"),
        };
        ensure!(self.width > 0 && self.height > 0 && kind != Kind::Volume(0), "the texture has a side of 0");
        let shape = Shape { format, width: self.width.into(), height: self.height.into(), kind };
        shape.check(self.levels.into())?;
        Ok(shape)
    }

    /// Writes the payload without its packing.
    pub fn unpack(&self, stored: &[u8], output: &mut dyn Write) -> Result<()> {
        let size = self.unpacked_size as usize;
        match self.packing {
            Packing::Raw => output.write_all(stored).map_err(|error| Diagnostic::error(error.to_string())),
            Packing::Zstd => packing::unpack_zstd_into(stored, size, output),
            Packing::Lzma => packing::unpack_lzma_into(stored, size, output),
            Packing::Zlib => packing::unpack_zlib_into(stored, size, output),
            Packing::Oodle => bail!("it is packed with Oodle, which is proprietary and cannot be read"),
        }
    }

    /// Checks that the header's sizes are those of its levels, and of a payload of `stored_size` bytes.
    pub fn check_sizes(&self, stored_size: u64) -> Result<()> {
        let (stated, unpacked) = (self.stored_size(), self.unpacked_size as usize);
        ensure!(stored_size == u64::from(stated), "the payload has {stored_size} bytes, but its header says {stated}");
        ensure!(self.packing != Packing::Raw || self.packed_size == 0, "the payload is raw, but has a packed size");
        if self.is_empty() {
            return Ok(());
        }
        let shape = self.shape()?;
        if self.has(flag::DIFFERENCE) {
            let most = difference::largest_size(shape)?;
            ensure!(unpacked <= most, "the header says {unpacked} bytes, but such a difference has at most {most}");
        } else {
            let levels: usize = (0..self.stored_levels()).map(|level| shape.at_level(level).level_size()).sum();
            let needed = levels + self.mip_parameter_count() * size_of::<f32>();
            ensure!(unpacked == needed, "the header says {unpacked} bytes, but its levels take {needed}");
        }
        Ok(())
    }

    fn stored_levels(&self) -> usize {
        if self.has(flag::LOAD_TIME_MIPS) { 1 } else { self.levels.into() }
    }

    /// The stored levels of an unpacked payload, largest first; each holds its faces or slices back to back.
    /// With load-time mips that is the top level alone. For a difference use [`difference::apply`].
    pub fn split_levels<'a>(&self, payload: &'a [u8]) -> Result<Vec<&'a [u8]>> {
        ensure!(!self.has(flag::DIFFERENCE), "the texture is stored as a difference from another");
        let shape = self.shape()?;
        let count = self.stored_levels();
        let mut reader = Reader::new(payload);
        let mut levels = vec![&payload[..0]; count];
        for position in 0..count {
            let level = if self.has(flag::SMALLEST_FIRST) { count - 1 - position } else { position };
            levels[level] = reader.take(shape.at_level(level).level_size())?;
        }
        reader.take(self.mip_parameter_count() * size_of::<f32>())?;
        ensure!(reader.rest().is_empty(), "the payload has {} bytes more than its levels", reader.rest().len());
        Ok(levels)
    }

    /// The bytes of an unpacked payload that tell the game how to make the mips.
    pub fn mip_parameters<'a>(&self, payload: &'a [u8]) -> &'a [u8] {
        let size = (self.mip_parameter_count() * size_of::<f32>()).min(payload.len());
        if self.has(flag::DIFFERENCE) { &payload[..size] } else { &payload[payload.len() - size..] }
    }

    /// How many of gamma, Kaiser alpha and Kaiser stretch are stored for load-time mips.
    pub fn mip_parameter_count(&self) -> usize {
        if self.has(flag::KAISER_MIPS | flag::DIFFERENCE) {
            difference::MIP_PARAMETERS
        } else {
            usize::from(self.has(flag::BOX_MIPS))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SHAPE: Shape = Shape { format: Format::Dxt1, width: 16, height: 8, kind: Kind::Flat };

    #[test]
    fn bytes_are_frozen() {
        let header = Header {
            flags: flag::SMALLEST_FIRST | 0x11,
            packing: Packing::Zstd,
            skip_at_medium: 1,
            unpacked_size: 104,
            packed_size: 64,
            ..Header::of_shape(SHAPE, 5)
        };
        let bytes = b"DDSxDXT1\x11\0\x04\x20\x10\0\x08\0\x05\0\0\0\0\0\x10\x13\x68\0\0\0\x40\0\0\0";
        assert_eq!(&header.to_bytes(), bytes);
        assert_eq!(Header::parse(bytes).unwrap(), header);
    }

    #[test]
    fn levels_are_found_in_either_order() {
        let payload: Vec<u8> = (0..80).collect();
        let mut header = Header::of_shape(SHAPE, 2);
        assert_eq!(header.split_levels(&payload).unwrap(), [&payload[..64], &payload[64..]]);
        header.flags |= flag::SMALLEST_FIRST;
        assert_eq!(header.split_levels(&payload).unwrap(), [&payload[16..], &payload[..16]]);
        assert!(header.split_levels(&payload[1..]).is_err());
    }
}
