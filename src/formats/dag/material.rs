//! The materials of a scene.

use std::sync::Arc;

use super::chunks::{list, short_text, text_to_end};
use crate::bytes::Reader;
use crate::diagnostic::Result;

pub const TWO_SIDED: u32 = 1;
pub const UPPER_SLOTS_IN_USE: u32 = 1 << 31;
const SLOTS: usize = 16;
pub const RESERVED_BYTES: usize = 16;

/// Colours are R, G, B, with 255 for 1.
#[derive(Clone, Debug, Default)]
pub struct Material {
    pub name: String,
    pub ambient: [u8; 3],
    pub diffuse: [u8; 3],
    pub specular: [u8; 3],
    pub emissive: [u8; 3],
    pub specular_power: f32,
    pub two_sided: bool,
    /// File names as written. One that starts with `./` is relative to the scene's folder.
    pub textures: [Option<Arc<str>>; SLOTS],
    pub shader_class: String,
    /// `name=value` lines, not BLK.
    pub script: String,
}

pub fn read_texture_names(mut reader: Reader<'_>) -> Result<Vec<Arc<str>>> {
    let count = reader.u16()?.into();
    list(&mut reader, count, 1, |reader| short_text(reader).map(Arc::from))
}

impl Material {
    pub(super) fn read(mut reader: Reader<'_>, texture_names: &[Arc<str>]) -> Result<Self> {
        let name = short_text(&mut reader)?;
        let mut colour = || reader.array().map(|[blue, green, red]| [red, green, blue]);
        let (ambient, diffuse, specular, emissive) = (colour()?, colour()?, colour()?, colour()?);
        let (power, flags) = (reader.f32()?, reader.u32()?);
        let mut numbers = list(&mut reader, SLOTS, 2, Reader::u16)?;
        if flags & UPPER_SLOTS_IN_USE == 0 {
            numbers.truncate(SLOTS / 2);
        }
        reader.take(RESERVED_BYTES)?;
        Ok(Self {
            name,
            ambient,
            diffuse,
            specular,
            emissive,
            specular_power: if specular == [0; 3] { 0.0 } else { power },
            two_sided: flags & TWO_SIDED != 0,
            textures: std::array::from_fn(|slot| texture_names.get(usize::from(*numbers.get(slot)?)).cloned()),
            shader_class: short_text(&mut reader)?,
            script: text_to_end(reader.rest()),
        })
    }
}
