//! Follows a resource's framing to the streams in it. What the streams hold is not interpreted.

use crate::bytes::Reader;
use crate::classes::{self, Framing};
use crate::diagnostic::{Diagnostic, Result, bail, ensure};
use crate::formats::collision::{COOKED_MARK, RAW_MARK};
use crate::formats::model::read::Model;
use crate::formats::packing;
use crate::formats::resource::{SKELETON_NODE_SIZE, read_stored_block};

const CODEC_SHIFT: u32 = 30;
/// The engine keeps sizes in signed 32-bit numbers.
const MAX_UNPACKED_SIZE: u64 = i32::MAX as u64;

const SKELETON_SIZE_MASK: u32 = (1 << 20) - 1;
const SKELETON_IS_PACKED: u32 = 1 << 31;
const MAX_MODEL_BUFFERS: u32 = 255;
/// As a model's texture count: the names are in the description file.
const DESCRIBED_ELSEWHERE: u32 = u32::MAX;

/// Returns a warning if the resource is sound as far as can be told, but something should be said.
pub fn check(class: &str, bytes: &[u8]) -> Result<Option<Diagnostic>> {
    Ok(walk(class, bytes)?.warning)
}

/// A stream that cannot be read counts as it is stored.
pub fn unpacked_size(class: &str, bytes: &[u8]) -> Result<u64> {
    if matches!(framing(class), Framing::Model) {
        return Ok(Model::read(bytes, class.eq_ignore_ascii_case("dynModel"))?.memory());
    }
    Ok(bytes.len() as u64 + walk(class, bytes)?.saved_by_packing)
}

fn framing(class: &str) -> Framing {
    classes::named(None, class).map_or(Framing::Blocks(0), |class| class.framing)
}

fn walk<'a>(class: &str, bytes: &'a [u8]) -> Result<Walk<'a>> {
    let mut walk = Walk { reader: Reader::new(bytes), warning: None, saved_by_packing: 0 };
    match framing(class) {
        Framing::Skeleton => walk.skeleton()?,
        Framing::Collision => walk.collision()?,
        Framing::Blocks(count) => walk.blocks(count)?,
        Framing::Model => walk.model()?,
    }
    Ok(walk)
}

pub fn unchecked_oodle() -> Diagnostic {
    Diagnostic::warning("it is packed with Oodle, which is proprietary, so its content was not checked")
}

struct Walk<'a> {
    reader: Reader<'a>,
    warning: Option<Diagnostic>,
    saved_by_packing: u64,
}

impl Walk<'_> {
    /// The size of the next block's content, if it can be read.
    fn block(&mut self) -> Result<Option<u64>> {
        let (codec, payload) = read_stored_block(&mut self.reader)?;
        match codec {
            0 => Ok(Some(payload.len() as u64)),
            1 => {
                let size = packing::measure_zstd(payload, MAX_UNPACKED_SIZE)?;
                self.saved_by_packing += size.saturating_sub(payload.len() as u64);
                Ok(Some(size))
            }
            2 => {
                self.warning = Some(unchecked_oodle());
                Ok(None)
            }
            other => bail!("a block has codec {other}, which does not exist"),
        }
    }

    fn blocks(&mut self, count: usize) -> Result<()> {
        (0..count).try_for_each(|_| self.block().map(drop))
    }

    fn skeleton(&mut self) -> Result<()> {
        let (size, word) = (u64::from(self.reader.u32()? & SKELETON_SIZE_MASK), self.reader.u32()?);
        let nodes = u64::from(word & !SKELETON_IS_PACKED);
        ensure!(nodes * SKELETON_NODE_SIZE as u64 <= size, "{nodes} nodes do not fit into its {size} bytes");
        if word & SKELETON_IS_PACKED == 0 {
            return self.reader.take(size as usize).map(drop);
        }
        let found = self.block()?.unwrap_or(size);
        ensure!(found == size, "the zstd stream holds {found} bytes, but {size} are expected");
        Ok(())
    }

    fn collision(&mut self) -> Result<()> {
        match self.reader.u32()? {
            RAW_MARK => self.reader.u32().and_then(|_version| self.blocks(2)),
            COOKED_MARK => self.blocks(1),
            other => {
                let message = format!("its form {other:08X} is not known, so its content was not checked");
                self.warning = Some(Diagnostic::warning(message));
                Ok(())
            }
        }
    }

    /// As far as the end of the first store, which holds the vertices and indices.
    fn model(&mut self) -> Result<()> {
        let (_header_size, textures, _materials) = (self.reader.u32()?, self.reader.u32()?, self.reader.u32()?);
        let (buffers, word) = (self.reader.u32()?, self.reader.u32()?);
        ensure!(buffers <= MAX_MODEL_BUFFERS, "it has {buffers} buffers, but the game takes {MAX_MODEL_BUFFERS}");
        self.blocks(usize::from(textures != DESCRIBED_ELSEWHERE))?;
        // The word is the size of the store's head: as it is, with the top two bits set, or negated.
        match word >> (CODEC_SHIFT - 1) {
            0b111 => {
                let message = "its buffers are packed with zlib, at which a development build of the game can stop";
                self.warning = Some(Diagnostic::warning(message).with_help("export it again with blkbuild"));
            }
            0b110 => {
                let head = u64::from(word & ((1 << CODEC_SHIFT) - 1));
                let found = self.block()?.unwrap_or(head);
                ensure!(found >= head, "its buffers unpack to {found} bytes, but their head alone has {head}");
            }
            _ => drop(self.reader.take(word as usize)?),
        }
        Ok(())
    }
}
