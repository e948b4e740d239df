//! The hash by which `useIndividualPackWithSrcHash` names a texture's pack. A game may ask for the pack by that name,
//! so every byte is as in daBuild.

use md5::{Digest, Md5};

use super::{NAME, keys};
use crate::blk::Block;
use crate::project::Project;

/// The values are this platform's, whichever is built.
const PLATFORM: &str = "PC";
const KEPT_BYTES: usize = 15;
/// What daBuild takes for a `valveAlphaAfterCoverage` that is not given.
const NO_LEVEL: i32 = 1025;

/// 24 letters and digits, from the source's MD5 and the properties that change the texels most.
pub fn of(project: &Project, props: &Block, source_md5: &[u8]) -> String {
    let blocks = [props.child(PLATFORM), props];
    let format = keys::FORMAT.first_in(blocks);
    let substitutes = keys::FORMAT_SUBSTITUTES.get(project.build().child(NAME).child(PLATFORM));
    let threshold = [keys::DISTANCE_THRESHOLD, keys::ALPHA_THRESHOLD]
        .into_iter()
        .find_map(|threshold| blocks.into_iter().find_map(|block| threshold.key.get(block)));
    let first_level = blocks.into_iter().find_map(|block| keys::DISTANCE_AFTER_COVERAGE.get(block));
    let values = [
        keys::SUBSTITUTE.with_ending(substitutes, format).map_or(format, |(substitute, _)| substitute).to_owned(),
        keys::SWIZZLE.first_in(blocks).to_owned(),
        blocks.into_iter().find_map(|block| keys::TEXTURE_TYPE.key.get(block)).unwrap_or_default().to_owned(),
        u8::from(keys::DISTANCE_ALPHA.first_in(blocks)).to_string(),
        keys::DISTANCE_REACH.first_in(blocks).to_string(),
        threshold.unwrap_or(keys::DISTANCE_THRESHOLD.default).to_string(),
        keys::DISTANCE_UPSCALE.first_in(blocks).to_string(),
        u8::from(keys::ALPHA_COVERAGE.first_in(blocks)).to_string(),
        (first_level.unwrap_or(NO_LEVEL).max(1) - 1).to_string(),
    ];
    let hash = Md5::new().chain_update(source_md5).chain_update(values.join(";")).finalize();
    data_encoding::BASE32_NOPAD.encode(&hash[..KEPT_BYTES]).to_ascii_lowercase()
}
