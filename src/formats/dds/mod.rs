//! Reads DDS files, with the header slips that real exporters make.
//!
//! The size fields, the pitch and most flags are ignored, since exporters fill them in at random. That is why the
//! header is read here and not by `ddsfile`, which insists on them.

mod write;

use ddsfile::DxgiFormat as Dxgi;

pub use write::write;

use super::ddsx::{Format, Kind, Shape, Texture};
use crate::bytes::Reader;
use crate::diagnostic::{Diagnostic, Result, bail, ensure};

const MAGIC: &[u8; 4] = b"DDS ";
const MAX_SIDE: usize = 16_384;
/// With the DX10 part.
pub const MAX_HEADER_SIZE: usize = 148;

const HAS_MIP_COUNT: u32 = 0x2_0000;
const HAS_FOUR_CC: u32 = 0x4;
const HAS_SIGNED_CHANNELS: u32 = 0x8_0000;
const CAPS_MIPMAP: u32 = 0x40_0000;
const CAPS_CUBE: u32 = 0x200;
const CAPS_ALL_FACES: u32 = 0xFC00;
const CAPS_VOLUME: u32 = 0x20_0000;
const DX10_VOLUME: u32 = 4;
const DX10_CUBE: u32 = 0x4;

/// The DXGI formats that have a DDSx counterpart. An sRGB form follows its linear one.
const DXGI_FORMATS: &[(Dxgi, Format)] = &[
    (Dxgi::BC1_UNorm, Format::Dxt1),
    (Dxgi::BC1_UNorm_sRGB, Format::Dxt1),
    (Dxgi::BC2_UNorm, Format::Dxt3),
    (Dxgi::BC2_UNorm_sRGB, Format::Dxt3),
    (Dxgi::BC3_UNorm, Format::Dxt5),
    (Dxgi::BC3_UNorm_sRGB, Format::Dxt5),
    (Dxgi::BC4_UNorm, Format::Bc4),
    (Dxgi::BC5_UNorm, Format::Bc5),
    (Dxgi::BC6H_UF16, Format::Bc6h),
    (Dxgi::BC7_UNorm, Format::Bc7),
    (Dxgi::BC7_UNorm_sRGB, Format::Bc7),
    (Dxgi::ASTC_4x4_UNorm, Format::Astc4),
    (Dxgi::ASTC_4x4_UNorm_sRGB, Format::Astc4),
    (Dxgi::ASTC_8x8_UNorm, Format::Astc8),
    (Dxgi::ASTC_8x8_UNorm_sRGB, Format::Astc8),
    (Dxgi::ASTC_12x12_UNorm, Format::Astc12),
    (Dxgi::ASTC_12x12_UNorm_sRGB, Format::Astc12),
    (Dxgi::R16G16B16A16_Float, Format::Abgr16Float),
    (Dxgi::R16G16B16A16_SNorm, Format::Abgr16Signed),
    (Dxgi::R16G16B16A16_UInt, Format::Abgr16Integer),
    (Dxgi::R32G32B32A32_UInt, Format::Abgr32Integer),
    (Dxgi::R32_UInt, Format::R32Integer),
    (Dxgi::R11G11B10_Float, Format::R11G11B10Float),
    (Dxgi::R10G10B10A2_UNorm, Format::A2Bgr10),
    (Dxgi::R16G16_Float, Format::Gr16Float),
    (Dxgi::R16G16_UNorm, Format::Gr16),
    (Dxgi::R8G8_UNorm, Format::Gr8),
    (Dxgi::R16_Float, Format::R16Float),
    (Dxgi::R8G8B8A8_UNorm, Format::Abgr8),
    (Dxgi::R8G8B8A8_UNorm_sRGB, Format::Abgr8),
    (Dxgi::B8G8R8A8_UNorm, Format::Argb8),
    (Dxgi::B8G8R8A8_UNorm_sRGB, Format::Argb8),
    (Dxgi::B8G8R8X8_UNorm, Format::Xrgb8),
    (Dxgi::B8G8R8X8_UNorm_sRGB, Format::Xrgb8),
    (Dxgi::B5G6R5_UNorm, Format::Rgb565),
    (Dxgi::B5G5R5A1_UNorm, Format::Argb1555),
    (Dxgi::B4G4R4A4_UNorm, Format::Argb4),
    (Dxgi::R8_UNorm, Format::L8),
    (Dxgi::A8_UNorm, Format::A8),
    (Dxgi::R16_UNorm, Format::L16),
    (Dxgi::R16G16B16A16_UNorm, Format::Abgr16),
    (Dxgi::R32_Float, Format::R32Float),
    (Dxgi::R32G32B32A32_Float, Format::Abgr32Float),
];

/// What the start of a DDS file says.
pub struct Header {
    pub shape: Shape,
    pub level_count: usize,
    /// The number of the DXGI format, if the file has a DX10 header.
    pub dxgi_format: Option<u32>,
    size: usize,
}

pub fn read(bytes: &[u8]) -> Result<Texture> {
    let Header { shape, level_count, size, .. } = read_header(bytes)?;
    let levels = read_levels(Reader::at(bytes, size)?, shape, level_count)?;
    Ok(Texture { shape, levels })
}

/// Needs no more than the first [`MAX_HEADER_SIZE`] bytes.
pub fn read_header(bytes: &[u8]) -> Result<Header> {
    ensure!(bytes.starts_with(MAGIC), "not a DDS file: it does not start with \"DDS \"");
    let mut reader = Reader::at(bytes, MAGIC.len())?;
    let [_, flags, height, width, _, depth, mip_count] = words(&mut reader)?;
    words::<11>(&mut reader)?;
    let [_, format_flags, four_cc, bits, masks @ ..] = words::<8>(&mut reader)?;
    let [caps, caps2, ..] = words::<5>(&mut reader)?;

    let (mut is_cube, mut is_volume) = (caps2 & CAPS_CUBE != 0, caps2 & CAPS_VOLUME != 0);
    let mut dxgi_format = None;
    let format = if format_flags & HAS_FOUR_CC == 0 {
        let format = Format::from_masks(bits.try_into().unwrap_or(0), masks);
        format.filter(|_| format_flags & HAS_SIGNED_CHANNELS == 0).ok_or_else(|| {
            Diagnostic::error(format!("the DDS format with {bits} bits and RGBA masks {masks:x?} is not supported"))
        })?
    } else if four_cc.to_le_bytes() == *b"DX10" {
        let [number, dimension, misc, array_size, _] = words(&mut reader)?;
        is_cube |= misc & DX10_CUBE != 0;
        is_volume = dimension == DX10_VOLUME;
        // Some exporters write 0 for a single texture, and some count the faces of a single cube.
        let counts_faces = is_cube && array_size == 6;
        ensure!(array_size <= 1 || counts_faces, "the DDS file is an array of {array_size} textures, and not one");
        dxgi_format = Some(number);
        let known = DXGI_FORMATS.iter().find(|(dxgi, _)| *dxgi as u32 == number);
        known.ok_or_else(|| Diagnostic::error(format!("DXGI format {number} is not supported")))?.1
    } else {
        format_of_four_cc(four_cc)?
    };
    ensure!(
        !is_cube || dxgi_format.is_some() || caps2 & CAPS_ALL_FACES == CAPS_ALL_FACES,
        "the DDS file is a cube with faces missing"
    );

    let (width, height, depth) = (width as usize, height as usize, if is_volume { depth.max(1) as usize } else { 1 });
    ensure!(
        [width, height, depth].iter().all(|side| (1..=MAX_SIDE).contains(side)),
        "the DDS file is {width}x{height}x{depth}, but each side must be from 1 to {MAX_SIDE}"
    );
    let kind = match (is_cube, is_volume) {
        (true, _) => Kind::Cube,
        (_, true) => Kind::Volume(depth),
        _ => Kind::Flat,
    };
    let shape = Shape { format, width, height, kind };
    let has_mips = flags & HAS_MIP_COUNT != 0 || caps & CAPS_MIPMAP != 0;
    let level_count = if has_mips { (mip_count as usize).clamp(1, shape.full_chain()) } else { 1 };
    Ok(Header { shape, level_count, dxgi_format, size: bytes.len() - reader.rest().len() })
}

fn words<const N: usize>(reader: &mut Reader<'_>) -> Result<[u32; N]> {
    let words = reader.items(N, 4)?.as_chunks().0;
    Ok(std::array::from_fn(|at| u32::from_le_bytes(words[at])))
}

fn format_of_four_cc(code: u32) -> Result<Format> {
    Ok(match (&code.to_le_bytes(), Format::from_code(code)) {
        (b"BC4U", _) => Format::Bc4,
        (b"BC5U", _) => Format::Bc5,
        (_, Some(format)) => format,
        (letters, None) => bail!("the DDS format \"{}\" is not supported", letters.escape_ascii()),
    })
}

/// A file holds a cube face by face, each with all its levels.
fn read_levels(mut reader: Reader<'_>, shape: Shape, count: usize) -> Result<Vec<Vec<u8>>> {
    let sizes: Vec<usize> = (0..count).map(|level| shape.at_level(level).level_size()).collect();
    let (needed, present) = (sizes.iter().sum::<usize>(), reader.rest().len());
    ensure!(needed <= present, "the DDS file is cut short: its levels need {needed} bytes, but it holds {present}");
    let passes = if shape.kind == Kind::Cube { 6 } else { 1 };
    let mut levels: Vec<Vec<u8>> = sizes.iter().map(|&size| Vec::with_capacity(size)).collect();
    for _ in 0..passes {
        for (level, size) in levels.iter_mut().zip(&sizes) {
            level.extend_from_slice(reader.take(size / passes)?);
        }
    }
    Ok(levels)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bytes::Put;

    /// An 8x8 BC1 cube with two levels, whose header has wrong sizes and counts faces as array elements.
    fn sloppy_cube() -> Vec<u8> {
        let mut file = MAGIC.to_vec();
        file.resize(148, 0);
        let dx10 = u32::from_le_bytes(*b"DX10");
        for (at, value) in [(8, HAS_MIP_COUNT), (12, 8), (16, 8), (28, 2), (76, 24), (80, HAS_FOUR_CC), (84, dx10)] {
            file.patch_u32(at, value);
        }
        for (at, value) in [(128, Dxgi::BC1_UNorm as u32), (132, 3), (136, DX10_CUBE), (140, 6)] {
            file.patch_u32(at, value);
        }
        file.extend((0..6).flat_map(|face| [face; 40]));
        file
    }

    #[test]
    fn faces_are_gathered_by_level() {
        let texture = read(&sloppy_cube()).unwrap();
        assert_eq!(texture.shape, Shape { format: Format::Dxt1, width: 8, height: 8, kind: Kind::Cube });
        assert_eq!(texture.levels[1], (0..6).flat_map(|face| [face; 8]).collect::<Vec<u8>>());
    }

    #[test]
    fn damage_is_an_error_and_never_a_panic() {
        let file = sloppy_cube();
        for at in 0..file.len() {
            assert!(read(&file[..at]).is_err());
            let mut damaged = file.clone();
            damaged[at] = 0xFF;
            assert!(read(&damaged).is_err() || !(12..20).contains(&at));
        }
    }
}
