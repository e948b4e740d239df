//! Decodes the images that models name: those that a build reads, and also DDS and BMP.

use super::material::EncodedImage;
use crate::diagnostic::{Diagnostic, Result, ensure};
use crate::formats::dds;
use crate::formats::ddsx::{Format, Kind};
use crate::pixels::{self, Image, Rgba8};

const SAVE_AS_PNG: &str = "save it as PNG, and name that file in the model";

pub fn decode(image: &EncodedImage) -> Result<Image> {
    let decoded = match image.bytes.as_slice() {
        [b'D', b'D', b'S', b' ', ..] => decode_dds(&image.bytes).map_err(|error| error.with_help(SAVE_AS_PNG)),
        [b'B', b'M', ..] => decode_bmp(&image.bytes).map_err(|error| error.with_help(SAVE_AS_PNG)),
        bytes => pixels::decode::decode(&image.extension, bytes).map(|decoded| decoded.image),
    };
    decoded.and_then(within_limit).map_err(|error| error.about(&image.subject))
}

fn within_limit(image: Image) -> Result<Image> {
    let (width, height) = image.size();
    let limit = pixels::MAX_SIDE;
    ensure!(width.max(height) <= limit, "it is {width}x{height}, and the limit for a side is {limit}");
    Ok(image)
}

fn decode_dds(bytes: &[u8]) -> Result<Image> {
    let texture = dds::read(bytes)?;
    ensure!(texture.shape.kind == Kind::Flat, "it is a cube, a volume or an array, and a material needs a flat image");
    let (mut image, _) = pixels::stored::decode_level(texture.shape, &texture.levels[0])?;
    if texture.shape.format == Format::Bc5 {
        image.update(with_normal_z);
    }
    Ok(image)
}

/// BC5 holds only x and y of a normal.
fn with_normal_z([red, green, _, alpha]: Rgba8) -> Rgba8 {
    let [x, y] = [red, green].map(|value| f32::from(value) / 127.5 - 1.0);
    let z = (1.0 - x * x - y * y).max(0.0).sqrt();
    [red, green, ((z + 1.0) * 127.5).round() as u8, alpha]
}

fn decode_bmp(bytes: &[u8]) -> Result<Image> {
    let decoded = image::load_from_memory_with_format(bytes, image::ImageFormat::Bmp)
        .map_err(|error| Diagnostic::error(format!("cannot read the BMP image: {error}")))?
        .into_rgba8();
    let texels = decoded.as_raw().as_chunks().0.to_vec();
    Ok(Image { width: decoded.width() as usize, height: decoded.height() as usize, texels })
}
