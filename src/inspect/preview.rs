//! Single textures in forms that other programs show.

use super::Pack;
use super::texture::{self, Library};
use crate::diagnostic::Result;
use crate::formats::dds;
use crate::formats::ddsx::{HEADER_SIZE, Header, Texture, flag};
use crate::pixels::mips;

/// A PNG of each named texture, with no side above `side`. `None` for one that is absent, empty or damaged.
pub fn thumbnails(pack: &Pack, names: &[&str], side: usize) -> Vec<Option<Vec<u8>>> {
    let library = Library::new([pack]);
    let thumbnail = |name: &&str| {
        let Texture { shape, levels } = library.texture(*library.named(&name.to_ascii_lowercase()).first()?).ok()?;
        let fits = |&level: &usize| shape.at_level(level).width.max(shape.at_level(level).height) <= side;
        let level = (0..levels.len()).find(fits).unwrap_or(levels.len() - 1);
        let (strip, _) = texture::decode(shape.at_level(level), &levels[level]).ok()?;
        let mut image = strip.into_surfaces(shape.at_level(level).surface_count()).into_iter().next()?;
        while image.width.max(image.height) > side {
            image = image.halved(mips::byte_mean);
        }
        image.to_png().ok()
    };
    names.iter().map(thumbnail).collect()
}

/// The DDS file of a record that is in no pack.
pub fn texture_as_dds(header: &[u8; HEADER_SIZE], stored: &[u8]) -> Result<Vec<u8>> {
    let (header, mut payload) = (Header::parse(header)?, Vec::new());
    crate::diagnostic::ensure!(!header.is_empty(), "the texture is an empty record");
    header.unpack(stored, &mut payload)?;
    let levels = header.split_levels(&payload)?.into_iter().map(<[u8]>::to_vec).collect();
    dds::write(&Texture { shape: header.shape()?, levels }, !header.has(flag::LINEAR))
}
