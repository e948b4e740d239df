//! Writes DDS files: with the old header where it can name the format, since more programs read that.

use ddsfile::{
    AlphaMode, Caps, Caps2, D3D10ResourceDimension, D3DFormat, FourCC, Header, Header10, PixelFormat, PixelFormatFlags,
};

use super::DXGI_FORMATS;
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::ddsx::{Format, Kind, Texture};

const NEED_DX10: [Format; 12] = [
    Format::Bc6h,
    Format::Bc7,
    Format::Astc4,
    Format::Astc8,
    Format::Astc12,
    Format::Gr8,
    Format::A2Bgr10,
    Format::Abgr16Signed,
    Format::Abgr16Integer,
    Format::Abgr32Integer,
    Format::R32Integer,
    Format::R11G11B10Float,
];

/// Only a DX10 header records `is_srgb`.
pub fn write(texture: &Texture, is_srgb: bool) -> Result<Vec<u8>> {
    let failed = |error: ddsfile::Error| Diagnostic::error(format!("cannot write the DDS file: {error}"));
    let shape = texture.shape;
    let mut forms = DXGI_FORMATS.iter().filter(|row| row.1 == shape.format && NEED_DX10.contains(&row.1));
    let dxgi = if is_srgb { forms.next_back() } else { forms.next() }.map(|row| row.0);
    let (depth, caps2, dimension) = match shape.kind {
        Kind::Flat => (None, Caps2::empty(), D3D10ResourceDimension::Texture2D),
        Kind::Cube => (None, Caps2::CUBEMAP | Caps2::CUBEMAP_ALLFACES, D3D10ResourceDimension::Texture2D),
        Kind::Volume(depth) => (Some(depth as u32), Caps2::VOLUME, D3D10ResourceDimension::Texture3D),
    };

    // `ddsfile` lacks some of the formats, so one of the same family sets the flags, and the rest is put right.
    let has_blocks = shape.format.block_shift() != 0;
    let stand_in = if has_blocks { D3DFormat::DXT1 } else { D3DFormat::A8 };
    let levels = Some(texture.levels.len() as u32);
    let mut header = Header::new_d3d(shape.height as u32, shape.width as u32, depth, stand_in, levels, Some(caps2))
        .map_err(failed)?;
    header.linear_size = has_blocks.then_some(shape.surface_size() as u32);
    header.pitch = (!has_blocks).then_some(shape.format.surface_size(shape.width, 1) as u32);
    header.spf = if dxgi.is_some() { four_cc(FourCC::DX10) } else { pixel_format(shape.format) };
    if shape.kind != Kind::Flat {
        header.caps |= Caps::COMPLEX;
    }
    let header10 = dxgi.map(|format| Header10::new(format, shape.kind == Kind::Cube, dimension, 1, AlphaMode::Unknown));

    let mut file = Vec::new();
    ddsfile::Dds { header, header10, data: Vec::new() }.write(&mut file).map_err(failed)?;
    // A file holds a cube face by face, each with all its levels.
    let passes = if shape.kind == Kind::Cube { shape.surface_count() } else { 1 };
    for pass in 0..passes {
        for level in &texture.levels {
            let size = level.len() / passes;
            file.extend_from_slice(&level[pass * size..][..size]);
        }
    }
    Ok(file)
}

fn four_cc(code: u32) -> PixelFormat {
    PixelFormat { flags: PixelFormatFlags::FOURCC, fourcc: Some(FourCC(code)), ..PixelFormat::default() }
}

fn pixel_format(format: Format) -> PixelFormat {
    let Some([red, green, blue, alpha]) = format.masks() else { return four_cc(format.code()) };
    let mut flags = match (red, green) {
        (0, _) => PixelFormatFlags::ALPHA,
        (_, 0) => PixelFormatFlags::LUMINANCE,
        _ => PixelFormatFlags::RGB,
    };
    flags.set(PixelFormatFlags::ALPHA_PIXELS, red != 0 && alpha != 0);
    PixelFormat {
        flags,
        rgb_bit_count: Some(format.bits_per_texel().into()),
        r_bit_mask: Some(red),
        g_bit_mask: Some(green),
        b_bit_mask: Some(blue),
        a_bit_mask: Some(alpha),
        ..PixelFormat::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::ddsx::Shape;

    #[test]
    fn every_format_and_kind_is_read_back() {
        let old_codes = (0..256).chain([*b"DXT2", *b"DXT4"].map(u32::from_le_bytes));
        for format in old_codes.filter_map(Format::from_code).chain(DXGI_FORMATS.iter().map(|row| row.1)) {
            for kind in [Kind::Flat, Kind::Cube, Kind::Volume(4)] {
                let shape = Shape { format, width: 16, height: 16, kind };
                let level = |level| (0..shape.at_level(level).level_size()).map(|at| (at / 3 + level) as u8).collect();
                let texture = Texture { shape, levels: (0..4).map(level).collect() };
                let file = write(&texture, kind == Kind::Cube).unwrap();
                assert_eq!(crate::formats::dds::read(&file).unwrap(), texture);
            }
        }
    }
}
