//! Writes an image as a PNG file.

use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};

use super::Image;
use crate::diagnostic::{Diagnostic, Result};

impl Image {
    pub fn to_png(&self) -> Result<Vec<u8>> {
        let (mut file, texels) = (Vec::new(), self.texels.as_flattened());
        PngEncoder::new(&mut file)
            .write_image(texels, self.width as u32, self.height as u32, ExtendedColorType::Rgba8)
            .map_err(|error| Diagnostic::error(format!("cannot write the PNG file: {error}")))?;
        Ok(file)
    }
}
