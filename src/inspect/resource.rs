//! Follows a resource's framing to the streams in it. What the streams hold is not interpreted.

use crate::bytes::Reader;
use crate::classes::{self, Framing};
use crate::diagnostic::{Diagnostic, Result, bail, ensure};
use crate::formats::packing;

const CODEC_SHIFT: u32 = 30;
/// The engine keeps sizes in signed 32-bit numbers.
const MAX_UNPACKED_SIZE: u64 = i32::MAX as u64;

const SKELETON_SIZE_MASK: u32 = (1 << 20) - 1;
const SKELETON_IS_PACKED: u32 = 1 << 31;
const SKELETON_NODE_SIZE: u64 = 160;
const RAW_COLLISION: u32 = 0xACE5_0000;
const COOKED_COLLISION: u32 = 0xACE5_0001;
const MAX_MODEL_BUFFERS: u32 = 255;
/// As a model's texture count: the names are in the description file.
const DESCRIBED_ELSEWHERE: u32 = u32::MAX;

/// Returns a warning if the resource is sound as far as can be told, but something should be said.
pub fn check(class: &str, bytes: &[u8]) -> Result<Option<Diagnostic>> {
    let mut walk = Walk { reader: Reader::new(bytes), warning: None };
    match classes::named(None, class).map_or(Framing::Blocks(0), |class| class.framing) {
        Framing::Skeleton => walk.skeleton()?,
        Framing::Collision => walk.collision()?,
        Framing::Blocks(count) => walk.blocks(count)?,
        Framing::Model => walk.model()?,
    }
    Ok(walk.warning)
}

pub fn unchecked_oodle() -> Diagnostic {
    Diagnostic::warning("it is packed with Oodle, which is proprietary, so its content was not checked")
}

struct Walk<'a> {
    reader: Reader<'a>,
    warning: Option<Diagnostic>,
}

impl Walk<'_> {
    /// The size of the next block's content, if it can be read.
    fn block(&mut self) -> Result<Option<u64>> {
        let word = self.reader.u32()?;
        let payload = self.reader.take((word & ((1 << CODEC_SHIFT) - 1)) as usize)?;
        match word >> CODEC_SHIFT {
            0 => Ok(Some(payload.len() as u64)),
            1 => packing::measure_zstd(payload, MAX_UNPACKED_SIZE).map(Some),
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
        ensure!(nodes * SKELETON_NODE_SIZE <= size, "{nodes} nodes do not fit into its {size} bytes");
        if word & SKELETON_IS_PACKED == 0 {
            return self.reader.take(size as usize).map(drop);
        }
        let found = self.block()?.unwrap_or(size);
        ensure!(found == size, "the zstd stream holds {found} bytes, but {size} are expected");
        Ok(())
    }

    fn collision(&mut self) -> Result<()> {
        match self.reader.u32()? {
            RAW_COLLISION => self.reader.u32().and_then(|_version| self.blocks(2)),
            COOKED_COLLISION => self.blocks(1),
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
