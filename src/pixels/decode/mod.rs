//! Image files to straight RGBA, with no colour management.

mod colour;
mod high_range;
mod jpeg;
mod png;
mod psd;
mod samples;
mod size;
#[cfg(test)]
mod tests;
mod tga;
mod tiff;

use std::io::{BufRead, BufReader};
use std::path::Path;

use super::Image;
use crate::diagnostic::{Diagnostic, Result, causes, ensure};

/// A decoded source image.
#[derive(Clone, Debug)]
pub struct Decoded {
    pub image: Image,
    /// What drives the automatic formats. Each file format has its own rule, which is daBuild's.
    pub has_alpha: bool,
    /// The values of a floating-point source. `image` then holds them clamped to 0..1.
    pub high_range: Option<Image<[f32; 4]>>,
}

impl Decoded {
    fn new(image: Image, has_alpha: bool) -> Self {
        Self { image, has_alpha, high_range: None }
    }

    /// For formats that have alpha only if it is stored and some of it is below 255.
    fn with_alpha_if_used(image: Image, stored: bool) -> Self {
        let has_alpha = stored && image.texels.iter().any(|texel| texel[3] < u8::MAX);
        Self::new(image, has_alpha)
    }

    fn from_floats(floats: Image<[f32; 4]>) -> Result<Self> {
        let mut image: Image = size::blank(floats.width, floats.height)?;
        for (texel, values) in image.texels.iter_mut().zip(&floats.texels) {
            *texel = values.map(|value| (value * 255.0 + 0.5) as u8);
        }
        Ok(Self { high_range: Some(floats), ..Self::with_alpha_if_used(image, true) })
    }
}

#[derive(Clone, Copy)]
enum Format {
    Tiff,
    Tga,
    Png,
    Jpeg,
    Psd,
    Hdr,
    Exr,
}

const SUPPORTED: &str = "save it as TIFF, TGA, PNG, JPEG, PSD, HDR or EXR";

impl Format {
    /// The content decides, so a misnamed file works. Only TGA has no mark and goes by its extension.
    fn of(extension: &str, start: &[u8]) -> Result<Self> {
        let refuse = |message: String| Err(Diagnostic::error(message).with_help(SUPPORTED));
        let unsupported = |name: &str| refuse(format!("this file holds {name} image, which is not supported"));
        causes::refuse_lfs_pointer(start)?;
        match start {
            [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => Ok(Self::Tiff),
            [0x89, b'P', b'N', b'G', ..] => Ok(Self::Png),
            [0xFF, 0xD8, 0xFF, ..] => Ok(Self::Jpeg),
            [b'8', b'B', b'P', b'S', ..] => Ok(Self::Psd),
            [b'#', b'?', ..] => Ok(Self::Hdr),
            [0x76, 0x2F, 0x31, 0x01, ..] => Ok(Self::Exr),
            [b'D', b'D', b'S', b' ', ..] => {
                Err(Diagnostic::error("this file holds a DDS image").with_help("give it the extension .dds"))
            }
            [_, _, _, _, b'f', b't', b'y', b'p', b'a', b'v', b'i', ..] => {
                Err(Diagnostic::unsupported("AVIF images").with_help("convert it to PNG or TIFF"))
            }
            [_, _, _, _, b'f', b't', b'y', b'p', ..] => unsupported("an AVIF or HEIF"),
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => unsupported("a WebP"),
            [b'G', b'I', b'F', b'8', ..] => unsupported("a GIF"),
            [b'B', b'M', ..] => unsupported("a BMP"),
            _ => match extension.trim_start_matches('.').to_ascii_uppercase().as_str() {
                "TGA" => Ok(Self::Tga),
                name @ ("TIF" | "TIFF" | "PNG" | "JPG" | "JPEG" | "PSD" | "HDR" | "EXR") => Err(Diagnostic::error(
                    format!("this file does not start as {name} images do, so it is damaged or misnamed"),
                )),
                "" => refuse("this file has no extension and is in no known image format".to_owned()),
                name => refuse(format!("{name} images are not supported")),
            },
        }
    }
}

/// Decodes the first image of a file. Colour is kept as stored, also where alpha is zero.
pub fn decode(extension: &str, bytes: &[u8]) -> Result<Decoded> {
    ensure!(!bytes.is_empty(), "the image file is empty");
    let (name, decoded) = match Format::of(extension, bytes)? {
        Format::Tiff => ("TIFF", tiff::decode(bytes)),
        Format::Tga => ("TGA", tga::decode(bytes)),
        Format::Png => ("PNG", png::decode(bytes)),
        Format::Jpeg => ("JPEG", jpeg::decode(bytes)),
        Format::Psd => ("PSD", psd::decode(bytes)),
        Format::Hdr => ("HDR", high_range::decode_hdr(bytes)),
        Format::Exr => ("EXR", high_range::decode_exr(bytes)),
    };
    decoded.map_err(|error| error.about(format_args!("cannot read the {name} image")))
}

/// Width and height from the header alone. `None` if it cannot be read or is past the limits.
pub fn dimensions(path: &Path) -> Option<(usize, usize)> {
    let mut file = BufReader::new(crate::files::open(path).ok()?);
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    let start = file.fill_buf().ok()?;
    let (width, height) = match Format::of(&extension, start).ok()? {
        Format::Tga => tga::dimensions(start),
        Format::Png => png::dimensions(start),
        Format::Psd => psd::dimensions(start),
        Format::Tiff => tiff::dimensions(file),
        Format::Jpeg => jpeg::dimensions(file),
        Format::Hdr => high_range::hdr_dimensions(file),
        Format::Exr => high_range::exr_dimensions(file),
    }?;
    size::check_limits(width, height).is_ok().then_some((width, height))
}

/// Wraps the complaint of a library.
fn damaged(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("it is cut short or damaged ({})", cause.to_string().trim().trim_end_matches('.')))
}
