//! Single textures in forms that other programs show.

use super::Pack;
use super::texture::{self, Library};
use crate::diagnostic::Result;
use crate::formats::dds;
use crate::formats::ddsx::{HEADER_SIZE, Header, Kind, Shape, Texture, flag};
use crate::pixels::{Image, mips};

/// A level is decoded in bands of rows, so that a large one without mips is never whole in memory. This is the least
/// height of a band, and a multiple of every format's block height.
const BAND_ROWS: usize = 24;

/// A PNG of each named texture, with no side above `side`. `None` for one that is absent, empty or damaged.
pub fn thumbnails(pack: &Pack, names: &[&str], side: usize) -> Vec<Option<Vec<u8>>> {
    let library = Library::new([pack]);
    names.iter().map(|name| thumbnail(&library, name, side)).collect()
}

fn thumbnail(library: &Library<'_>, name: &str, side: usize) -> Option<Vec<u8>> {
    let Texture { shape, levels } = library.texture(*library.named(&name.to_ascii_lowercase()).first()?).ok()?;
    let fits = |shape: Shape| shape.width.max(shape.height) <= side;
    let level = (0..levels.len()).find(|&level| fits(shape.at_level(level))).unwrap_or(levels.len() - 1);
    let shape = shape.at_level(level);
    let halvings = (0..shape.full_chain()).find(|&count| fits(shape.at_level(count)))?;
    first_surface_halved(shape, &levels[level], halvings)?.to_png().ok()
}

fn first_surface_halved(shape: Shape, level: &[u8], halvings: usize) -> Option<Image> {
    let small = shape.at_level(halvings);
    // Every band but the last must halve to whole rows.
    let band_rows = BAND_ROWS << halvings.saturating_sub(BAND_ROWS.trailing_zeros() as usize);
    let mut texels = Vec::new();
    for top in (0..shape.height).step_by(band_rows) {
        let band = Shape { height: band_rows.min(shape.height - top), kind: Kind::Flat, ..shape };
        let start = if top == 0 { 0 } else { shape.format.surface_size(shape.width, top) };
        let (mut image, _) = texture::decode(band, level.get(start..start + band.surface_size())?).ok()?;
        for _ in 0..halvings {
            image = image.halved(mips::byte_mean);
        }
        texels.append(&mut image.texels);
    }
    // Halving drops the rows of a last band that is too low to make one.
    texels.truncate(small.width * small.height);
    Some(Image { width: small.width, height: small.height, texels })
}

/// The DDS file of a record that is in no pack.
pub fn texture_as_dds(header: &[u8; HEADER_SIZE], stored: &[u8]) -> Result<Vec<u8>> {
    let (header, mut payload) = (Header::parse(header)?, Vec::new());
    crate::diagnostic::ensure!(!header.is_empty(), "the texture is an empty record");
    header.unpack(stored, &mut payload)?;
    let levels = header.split_levels(&payload)?.into_iter().map(<[u8]>::to_vec).collect();
    dds::write(&Texture { shape: header.shape()?, levels }, !header.has(flag::LINEAR))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::ddsx::Format;

    #[test]
    fn a_level_decoded_in_bands_equals_one_decoded_whole() {
        for format in [Format::Dxt1, Format::Dxt5, Format::L8] {
            for (width, height, halvings) in [(64, 256, 2), (40, 100, 4), (256, 4, 5), (4, 1000, 6), (8, 8, 0)] {
                let shape = Shape { format, width, height, kind: Kind::Flat };
                let mut level = vec![0; shape.surface_size()];
                blake3::Hasher::new().finalize_xof().fill(&mut level);
                let mut whole = texture::decode(shape, &level).unwrap().0;
                for _ in 0..halvings {
                    whole = whole.halved(mips::byte_mean);
                }
                let banded = first_surface_halved(shape, &level, halvings).unwrap();
                assert!(banded.size() == whole.size() && banded.texels == whole.texels, "{format} {width}x{height}");
            }
        }
    }
}
