//! Block compression. A block's bytes depend on its own texels alone, never on its neighbours or the thread count.

mod astc;
mod bc1;
mod bc4;
mod decompress;
mod ispc;
mod line_fit;
#[cfg(test)]
mod tests;

use rayon::prelude::*;

pub use decompress::{decode_bc6h, decode_blocks};

use super::Rgba8;
use crate::diagnostic::Result;

/// The side of a block in every BC format.
const BC_SIDE: usize = 4;
const BC6H_BLOCK_BYTES: usize = 16;
/// About how many texels one task encodes. A smaller image stays on the calling thread.
const TEXELS_PER_TASK: usize = 8192;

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
pub fn processor_dependence(format: Option<BlockFormat>, _effort: Effort) -> bool {
    matches!(format, None | Some(BlockFormat::Bc7 | BlockFormat::Astc(_)))
}

/// Encodes an image of any size from 1x1. Blocks come in rows, from the top.
pub fn encode(format: BlockFormat, effort: Effort, width: usize, height: usize, texels: &[Rgba8]) -> Result<Vec<u8>> {
    encode_bands(format.block_side(), format.block_bytes(), width, &texels[..width * height], |band, output| {
        let colour = |block: &Block, modes| bc1::encode(block, modes, effort);
        let channel = |block: &Block, channel: usize| bc4::encode(&block.map(|texel| texel[channel]), effort);
        let four_colour = |block: &Block| colour(block, bc1::Modes::FourColour);
        match format {
            BlockFormat::Bc1 => band.encode_each(output, |block| [colour(block, bc1::Modes::Opaque)]),
            BlockFormat::Bc1FourColour => band.encode_each(output, |block| [four_colour(block)]),
            BlockFormat::Bc1Alpha => band.encode_each(output, |block| [colour(block, bc1::Modes::Cutout)]),
            BlockFormat::Bc2 => band.encode_each(output, |block| [four_bit_alpha(block), four_colour(block)]),
            BlockFormat::Bc3 => band.encode_each(output, |block| [channel(block, 3), four_colour(block)]),
            BlockFormat::Bc4 => band.encode_each(output, |block| [channel(block, 3)]),
            BlockFormat::Bc5 => band.encode_each(output, |block| [channel(block, 0), channel(block, 1)]),
            BlockFormat::Bc7 => ispc::encode_bc7(band, effort, output),
            BlockFormat::Astc(side) => astc::encode(side, effort, band, output)?,
        }
        Ok(())
    })
}

/// Encodes red, green and blue as unsigned BC6H. Values are clamped to what a half float holds, and NaN is 0.
pub fn encode_bc6h(effort: Effort, width: usize, height: usize, texels: &[[f32; 4]]) -> Vec<u8> {
    let Ok(bytes) = encode_bands(BC_SIDE, BC6H_BLOCK_BYTES, width, &texels[..width * height], |band, output| {
        ispc::encode_bc6h(band, effort, output);
        Ok::<(), std::convert::Infallible>(())
    });
    bytes
}

type Block = [Rgba8; BC_SIDE * BC_SIDE];

/// Rows of an image, starting at a block boundary.
#[derive(Clone, Copy)]
struct Band<'a, T> {
    width: usize,
    height: usize,
    texels: &'a [T],
}

impl<T: Copy> Band<'_, T> {
    /// The texel at a position that may lie in the unfilled part of a BC block. That part repeats the filled one, so
    /// that the texels which are seen keep about the same weight in the fit.
    fn padded(&self, x: usize, y: usize) -> T {
        let fold = |position: usize, size: usize| {
            let start = position - position % BC_SIDE;
            if position < size { position } else { start + (position - start) % (size - start) }
        };
        self.texels[fold(y, self.height) * self.width + fold(x, self.width)]
    }
}

impl Band<'_, Rgba8> {
    /// Fills `output` with blocks that consist of `HALVES` eight-byte parts.
    fn encode_each<const HALVES: usize>(&self, output: &mut [u8], encode: impl Fn(&Block) -> [[u8; 8]; HALVES]) {
        let across = self.width.div_ceil(BC_SIDE);
        for (number, bytes) in output.chunks_exact_mut(8 * HALVES).enumerate() {
            let (left, top) = (number % across * BC_SIDE, number / across * BC_SIDE);
            let block = std::array::from_fn(|index| self.padded(left + index % BC_SIDE, top + index / BC_SIDE));
            bytes.copy_from_slice(encode(&block).as_flattened());
        }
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
