//! A DDS file whose surfaces go into the pack as they are, apart from the channel layout that the game needs.

use super::keys;
use super::settings::{Platform, Settings, fault};
use crate::classes::Input;
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::dds;
use crate::formats::ddsx::{Format, Texture};
use crate::pixels::stored;

/// daBuild reads these formats from the old DDS header only.
const NOT_FROM_DX10: [Format; 12] = [
    Format::Abgr8,
    Format::Argb8,
    Format::Xrgb8,
    Format::Rgb565,
    Format::Argb1555,
    Format::Argb4,
    Format::L8,
    Format::A8,
    Format::L16,
    Format::Abgr16,
    Format::R32Float,
    Format::Abgr32Float,
];

fn must_convert(problem: String, settings: &Settings) -> Diagnostic {
    fault(settings.props, keys::CONVERT, problem)
        .with_help("set convert:b=yes in the asset's properties, or its rule's contents{}")
}

/// The header of a source that can be passed through, from the start of its file.
pub fn header(extension: &str, start: &[u8], settings: &Settings) -> Result<dds::Header> {
    if extension != "dds" && !start.starts_with(b"DDS ") {
        return Err(must_convert("the source is not a DDS file, and convert is off".to_owned(), settings));
    }
    let header = dds::read_header(start)?;
    let format = header.shape.format;
    if let Some(number) = header.dxgi_format.filter(|_| NOT_FROM_DX10.contains(&format)) {
        return Err(must_convert(format!("DXGI format {number} ({format}) cannot be passed through"), settings));
    }
    if format == Format::Rgb8 || settings.platform == Platform::Ios && format.is_bc() {
        let problem = format!("a DDS file in {format} cannot be passed through for this platform");
        return Err(must_convert(problem, settings));
    }
    Ok(header)
}

pub fn read(input: &Input, settings: &Settings) -> Result<Texture> {
    header(&input.extension(), &input.bytes, settings)?;
    let mut texture = dds::read(&input.bytes)?;
    let format = texture.shape.format;
    let for_phone = settings.platform != Platform::Pc;

    // The format in which the texels are stored, and the one that the header names.
    let loadable = format.loadable_counterpart().unwrap_or(format);
    let (stored, named) = match loadable {
        Format::Rgba5551 => (if for_phone { format } else { Format::Argb1555 }, Format::Argb1555),
        Format::Rgba4 => (if for_phone { format } else { Format::Argb4 }, Format::Argb4),
        Format::Xrgb8 if for_phone => (Format::Abgr8, Format::Abgr8),
        _ if for_phone => (stored::with_alpha_in_low_bits(loadable), stored::with_alpha_in_low_bits(loadable)),
        // The game reads the unused bits as alpha.
        Format::Xrgb4 => (Format::Argb4, Format::Argb4),
        _ => (loadable, loadable),
    };
    if let Some((from, to)) = stored::layout(format).zip(stored::layout(stored)).filter(|_| stored != format) {
        for level in &mut texture.levels {
            *level = to.pack(&from.unpack(level));
        }
    }
    texture.shape.format = named;
    Ok(texture)
}
