//! Textures, which the engine tells by their signature and decodes only as PNG.

use std::io::Cursor;
use std::path::Path;

use image::{ImageFormat, ImageReader};

use super::program::Size;
use super::{Context, Input, Purpose, TEXTURE};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Result, ensure};
use crate::pixels::{Image, MAX_SIDE, Rgba8, decode};

const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1A\n";
const JPEG_SIGNATURE: &[u8] = b"\xFF\xD8";
const META_ENDING: &str = ".meta";
/// The side of the largest square.
const MAX_SQUARE: usize = 4096;

pub fn check_size((width, height): Size) -> Result<()> {
    ensure!(
        width.max(height) <= MAX_SIDE && width * height <= MAX_SQUARE * MAX_SQUARE,
        "an image of {width}x{height} is past the limit of {MAX_SIDE} a side and {MAX_SQUARE}x{MAX_SQUARE} texels"
    );
    Ok(())
}

/// Room for the texels, and as much again for coding them.
pub fn memory_needed(source: &Path) -> u64 {
    decode::dimensions(source).map_or(0, |(width, height)| (2 * width * height * size_of::<Rgba8>()) as u64)
}

/// From the header alone.
pub fn size(source: &Input) -> Result<Size> {
    let format = match &source.bytes {
        bytes if bytes.starts_with(PNG_SIGNATURE) => ImageFormat::Png,
        bytes if bytes.starts_with(JPEG_SIGNATURE) => ImageFormat::Jpeg,
        _ => {
            return Err(Diagnostic::error("this file starts as neither PNG nor JPEG images do")
                .with_help("save it as PNG, or move it out of the texture folder"));
        }
    };
    let (width, height) =
        (ImageReader::with_format(Cursor::new(&source.bytes), format).into_dimensions()).map_err(|error| {
            Diagnostic::error(format!("the image is cut short or damaged ({})", error.to_string().trim()))
        })?;
    let size = (width as usize, height as usize);
    check_size(size).map(|()| size)
}

pub fn load(source: &Input) -> Result<Image> {
    size(source)?;
    Ok(decode::decode(&source.extension(), &source.bytes)?.image)
}

/// A PNG is decoded too, to find damage, and then keeps its bytes.
pub fn as_png(source: Input, purpose: Purpose) -> Result<Vec<u8>> {
    let image = load(&source)?;
    if source.bytes.starts_with(PNG_SIGNATURE) || purpose == Purpose::Check { Ok(source.bytes) } else { image.to_png() }
}

/// The `.meta` file beside the texture that won this address, whichever layer's `.meta` file is asking.
pub fn meta(context: &Context<'_>) -> Result<Option<Vec<u8>>> {
    let texture = context.name().strip_suffix(META_ENDING).and_then(|name| context.asset(name, TEXTURE));
    let Some(texture) = texture else {
        let warning = Diagnostic::warning("it is left out, because no texture has its name").with_code(Code::LeftOut);
        context.warn(warning.with_help("name it after the whole file, in the same letter case: stone.png.meta"));
        return Ok(None);
    };
    Ok(texture.file_if_present(&(texture.source_name() + META_ENDING))?.map(|meta| meta.bytes))
}
