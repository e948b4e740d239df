//! The pixels of a DDS file that is converted.

use super::source::Picture;
use crate::diagnostic::Result;
use crate::formats::dds;
use crate::formats::ddsx::Format;
use crate::pixels::stored::decode_level;
use crate::pixels::swizzle::ALPHA;

pub fn decode(bytes: &[u8], wants_mips: bool) -> Result<Picture> {
    let texture = dds::read(bytes)?;
    let shape = texture.shape;
    let (top, high_range) = decode_level(shape, &texture.levels[0])
        .map_err(|error| error.with_help("pass the file through with convert:b=no, or save it in another format"))?;
    let mip = |(level, bytes): (usize, &Vec<u8>)| Ok(decode_level(shape.at_level(level), bytes)?.0);
    let mips = wants_mips.then(|| texture.levels.iter().enumerate().skip(1).map(mip).collect::<Result<_>>());
    Ok(Picture {
        has_alpha: top.texels.iter().any(|texel| texel[ALPHA] < u8::MAX),
        top,
        high_range,
        kind: shape.kind,
        is_linear: !(shape.format.has_srgb_form() || matches!(shape.format, Format::Rgb8 | Format::Xbgr8)),
        mips: mips.transpose()?,
    })
}
