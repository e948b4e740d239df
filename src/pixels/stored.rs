//! Texels in the formats of DDS and DDSx, back to images.

use super::encode::{self, BlockFormat};
use super::plain::{self, Layout, Sample};
use super::swizzle::ALPHA;
use super::{Image, Linear, Rgba8};
use crate::diagnostic::{Result, bail};
use crate::formats::ddsx::{Format, Shape};

/// The bit fields of a plain format.
pub fn layout(format: Format) -> Option<Layout> {
    format.masks().map(|masks| Layout { bytes: usize::from(format.bits_per_texel() / 8), masks })
}

/// The format in which phones hold the texels of a 16-bit format with alpha.
pub fn with_alpha_in_low_bits(format: Format) -> Format {
    match format {
        Format::Argb1555 | Format::Xrgb1555 => Format::Rgba5551,
        Format::Argb4 | Format::Xrgb4 => Format::Rgba4,
        other => other,
    }
}

/// A level with its faces or slices stacked, and the same at full range if the format has more than bytes hold.
pub fn decode_level(shape: Shape, bytes: &[u8]) -> Result<(Image, Option<Image<Linear>>)> {
    let (width, height) = (shape.width, shape.height * shape.surface_count());
    let (mut texels, mut floats) = (Vec::new(), Vec::new());
    for surface in bytes.chunks_exact(shape.surface_size()) {
        match decode_floats(shape, surface)? {
            Some(mut surface) => floats.append(&mut surface),
            None => texels.append(&mut decode_bytes(shape, surface)?),
        }
    }
    if floats.is_empty() {
        return Ok((Image { width, height, texels }, None));
    }
    let floats = Image { width, height, texels: floats };
    Ok((floats.map(|texel| texel.map(|value| (value * 255.0 + 0.5) as u8)), Some(floats)))
}

fn decode_floats(shape: Shape, bytes: &[u8]) -> Result<Option<Vec<Linear>>> {
    let (sample, channels) = match shape.format {
        Format::Bc6h => return Ok(Some(encode::decode_bc6h(shape.width, shape.height, bytes)?.texels)),
        Format::R16Float => (Sample::Half, 1),
        Format::Gr16Float => (Sample::Half, 2),
        Format::Abgr16Float => (Sample::Half, 4),
        Format::R32Float => (Sample::Float, 1),
        Format::Abgr32Float => (Sample::Float, 4),
        Format::Abgr16 => (Sample::Fraction16, 4),
        _ => return Ok(None),
    };
    Ok(Some(plain::unpack_wide(bytes, sample, channels)))
}

fn decode_bytes(Shape { format, width, height, .. }: Shape, bytes: &[u8]) -> Result<Vec<Rgba8>> {
    let blocks = |format| encode::decode_blocks(format, width, height, bytes).map(|image| image.texels);
    let mut texels = match (format, layout(format)) {
        (_, Some(layout)) => layout.unpack(bytes),
        (Format::Dxt1, _) => blocks(BlockFormat::Bc1Alpha)?,
        (Format::Dxt2 | Format::Dxt3, _) => blocks(BlockFormat::Bc2)?,
        (Format::Dxt4 | Format::Dxt5, _) => blocks(BlockFormat::Bc3)?,
        (Format::Bc4, _) => blocks(BlockFormat::Bc4)?,
        (Format::Bc5, _) => blocks(BlockFormat::Bc5)?,
        (Format::Bc7, _) => blocks(BlockFormat::Bc7)?,
        (Format::Astc4, _) => blocks(BlockFormat::Astc(4))?,
        (Format::Astc8, _) => blocks(BlockFormat::Astc(8))?,
        (Format::Astc12, _) => blocks(BlockFormat::Astc(12))?,
        _ => bail!("texels in {format} cannot be decoded"),
    };
    // Formats with one colour channel are grey.
    match format {
        Format::Bc4 => texels.iter_mut().for_each(|texel| *texel = [texel[ALPHA], texel[ALPHA], texel[ALPHA], u8::MAX]),
        Format::L8 | Format::A8L8 | Format::L16 => {
            texels.iter_mut().for_each(|texel| *texel = [texel[0], texel[0], texel[0], texel[ALPHA]]);
        }
        _ => {}
    }
    Ok(texels)
}
