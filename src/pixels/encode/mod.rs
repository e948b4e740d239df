//! Block compression. The bytes never depend on the thread count. Without [`rdo`], a block's depend on its own texels
//! alone.

mod astc;
mod bc1;
mod bc4;
mod bc7;
mod decompress;
mod distinct;
mod ispc;
mod lanes;
mod line;
#[cfg(test)]
mod quality_tests;
pub mod rdo;
#[cfg(test)]
mod tests;

use rayon::prelude::*;

pub use decompress::{decode_bc6h, decode_blocks};
use distinct::Distinct;
pub use lanes::Path;
use line::Batch;

use super::Rgba8;
use crate::diagnostic::Result;

/// The side of a block in every BC format.
const BC_SIDE: usize = 4;
const TEXELS: usize = BC_SIDE * BC_SIDE;
const BC6H_BLOCK_BYTES: usize = 16;
/// About how many texels one task encodes. A smaller image stays on the calling thread.
const TEXELS_PER_TASK: usize = 1 << 15;

/// A block format for 8-bit texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockFormat {
    /// No texel decodes as transparent.
    Bc1,
    /// Like [`Self::Bc1`], for readers that take every block as four-colour.
    Bc1FourColour,
    /// Alpha below 128 is transparent.
    Bc1Alpha,
    Bc2,
    Bc3,
    /// Stores alpha.
    Bc4,
    /// Stores red and green.
    Bc5,
    Bc7,
    /// Square blocks of this side.
    Astc(u8),
}

impl BlockFormat {
    pub fn block_side(self) -> usize {
        match self {
            Self::Astc(side) => side.into(),
            _ => BC_SIDE,
        }
    }

    pub fn block_bytes(self) -> usize {
        match self {
            Self::Bc1 | Self::Bc1FourColour | Self::Bc1Alpha | Self::Bc4 => 8,
            _ => 16,
        }
    }
}

/// How long an encoder searches, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    Draft,
    Fastest,
    Normal,
    Production,
    Highest,
}

/// Whether the bytes can differ between processors. `None` stands for BC6H.
///
/// The borrowed encoders pick an instruction set when they run and let it fuse multiplies and adds.
pub fn processor_dependence(format: Option<BlockFormat>) -> bool {
    matches!(format, None | Some(BlockFormat::Astc(_)))
}

/// Encodes an image of any size from 1x1. Blocks come in rows, from the top.
pub fn encode(format: BlockFormat, effort: Effort, width: usize, height: usize, texels: &[Rgba8]) -> Result<Vec<u8>> {
    encode_on(Path::fastest(), format, effort, width, &texels[..width * height])
}

/// [`encode`] with a given instruction set, which changes only how long it takes.
pub fn encode_on(path: Path, format: BlockFormat, effort: Effort, width: usize, texels: &[Rgba8]) -> Result<Vec<u8>> {
    encode_bands(format.block_side(), format.block_bytes(), width, texels, |band, output| {
        if let BlockFormat::Astc(side) = format {
            return astc::encode(side, effort, band, output);
        }
        let blocks = band.blocks();
        let colour = |modes| {
            let kept = if modes == bc1::Modes::Cutout { 0x80FF_FFFF } else { 0x00FF_FFFF };
            once_each(path, &blocks, kept, |batch| bc1::encode(batch, modes, effort))
        };
        let channel = |channel: usize| {
            once_each(path, &blocks, 0xFF_u32 << (8 * channel), |batch| bc4::encode(batch, channel, effort))
        };
        match format {
            BlockFormat::Bc1 => interleave(output, [colour(bc1::Modes::Opaque)]),
            BlockFormat::Bc1FourColour => interleave(output, [colour(bc1::Modes::FourColour)]),
            BlockFormat::Bc1Alpha => interleave(output, [colour(bc1::Modes::Cutout)]),
            BlockFormat::Bc2 => {
                interleave(output, [blocks.iter().map(four_bit_alpha).collect(), colour(bc1::Modes::FourColour)]);
            }
            BlockFormat::Bc3 => interleave(output, [channel(3), colour(bc1::Modes::FourColour)]),
            BlockFormat::Bc4 => interleave(output, [channel(3)]),
            BlockFormat::Bc5 => interleave(output, [channel(0), channel(1)]),
            BlockFormat::Bc7 | BlockFormat::Astc(_) => {
                interleave(output, [once_each(path, &blocks, u32::MAX, |batch| bc7::encode(batch, effort))]);
            }
        }
        Ok(())
    })
}

/// Encodes blocks that agree in the `kept` bits of their texels only once.
fn once_each<R: Copy>(path: Path, blocks: &[Block], kept: u32, encode: impl FnOnce(Batch<'_>) -> Vec<R>) -> Vec<R> {
    let distinct = Distinct::of(blocks.as_flattened(), TEXELS, u64::from(kept) << u32::BITS | u64::from(kept));
    distinct.repeated(&encode(Batch { path, blocks: distinct.texels.as_chunks().0 }))
}

/// Writes blocks that consist of `PARTS` parts each.
fn interleave<const PARTS: usize, const BYTES: usize>(output: &mut [u8], parts: [Vec<[u8; BYTES]>; PARTS]) {
    for (number, block) in output.as_chunks_mut().0.as_chunks_mut::<PARTS>().0.iter_mut().enumerate() {
        *block = std::array::from_fn(|part| parts[part][number]);
    }
}

/// Encodes red, green and blue as unsigned BC6H. Values are clamped to what a half float holds, and NaN is 0.
pub fn encode_bc6h(effort: Effort, width: usize, height: usize, texels: &[[f32; 4]]) -> Vec<u8> {
    let Ok(bytes) = encode_bands(BC_SIDE, BC6H_BLOCK_BYTES, width, &texels[..width * height], |band, output| {
        ispc::encode_bc6h(band, effort, output);
        Ok::<(), std::convert::Infallible>(())
    });
    bytes
}

type Block = [Rgba8; TEXELS];

/// A bit for each texel that passes the test, the first texel's the lowest.
#[inline]
fn mask_of(block: &Block, test: impl Fn(Rgba8) -> bool) -> u16 {
    block.iter().enumerate().fold(0, |mask, (number, &texel)| mask | u16::from(test(texel)) << number)
}

/// Rows of an image, starting at a block boundary.
#[derive(Clone, Copy)]
struct Band<'a, T> {
    width: usize,
    height: usize,
    texels: &'a [T],
}

impl<T: bytemuck::Pod> Band<'_, T> {
    /// The texel at a position that may lie in the unfilled part of a BC block. That part repeats the filled one, so
    /// that the texels which are seen keep about the same weight in the fit.
    fn padded(&self, x: usize, y: usize) -> T {
        let fold = |position: usize, size: usize| {
            let start = position - position % BC_SIDE;
            if position < size { position } else { start + (position - start) % (size - start) }
        };
        self.texels[fold(y, self.height) * self.width + fold(x, self.width)]
    }

    fn blocks(&self) -> Vec<[T; TEXELS]> {
        let mut blocks = Vec::with_capacity(self.width.div_ceil(BC_SIDE) * self.height.div_ceil(BC_SIDE));
        for top in (0..self.height).step_by(BC_SIDE) {
            let whole = if top + BC_SIDE <= self.height { self.width / BC_SIDE } else { 0 };
            blocks.extend((0..whole).map(|column| -> [T; TEXELS] {
                let row = |y: usize| self.texels[(top + y) * self.width..].as_chunks::<BC_SIDE>().0[column];
                bytemuck::cast([row(0), row(1), row(2), row(3)])
            }));
            for left in (whole * BC_SIDE..self.width).step_by(BC_SIDE) {
                blocks.push(std::array::from_fn(|index| self.padded(left + index % BC_SIDE, top + index / BC_SIDE)));
            }
        }
        blocks
    }
}

fn encode_bands<T: Sync, E: Send>(
    block_side: usize,
    block_bytes: usize,
    width: usize,
    texels: &[T],
    encode: impl Fn(Band<'_, T>, &mut [u8]) -> Result<(), E> + Sync,
) -> Result<Vec<u8>, E> {
    let row_bytes = width.div_ceil(block_side) * block_bytes;
    let mut output = vec![0; (texels.len() / width).div_ceil(block_side) * row_bytes];
    let band = |texels| Band { width, height: <[T]>::len(texels) / width, texels };
    if texels.len() <= TEXELS_PER_TASK {
        encode(band(texels), &mut output)?;
    } else {
        let block_rows = TEXELS_PER_TASK.div_ceil(width * block_side);
        let inputs = texels.par_chunks(block_rows * block_side * width);
        let outputs = output.par_chunks_mut(block_rows * row_bytes);
        inputs.zip(outputs).try_for_each(|(texels, output)| encode(band(texels), output))?;
    }
    Ok(output)
}

/// The alpha half of a BC2 block. A stored value `n` decodes as `17 * n`.
fn four_bit_alpha(block: &Block) -> [u8; 8] {
    block.iter().rev().fold(0, |bits, texel| bits << 4 | ((u64::from(texel[3]) + 8) / 17)).to_le_bytes()
}
