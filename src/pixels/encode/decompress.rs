//! Blocks back to texels.

use super::{BC_SIDE, BC6H_BLOCK_BYTES, Block, BlockFormat, TEXELS, astc};
use crate::diagnostic::{Result, ensure};
use crate::pixels::Image;

/// Channels come back where [`super::encode`] took them from. A colour that is not stored is 0, and such an alpha 255.
pub fn decode_blocks(format: BlockFormat, width: usize, height: usize, bytes: &[u8]) -> Result<Image> {
    let mut image = blank(format.block_side(), format.block_bytes(), width, height, bytes)?;
    let decode_block: fn(&[u8]) -> Block = match format {
        BlockFormat::Bc1 | BlockFormat::Bc1FourColour | BlockFormat::Bc1Alpha => |bytes| rgba(bcdec_rs::bc1, bytes),
        BlockFormat::Bc2 => |bytes| rgba(bcdec_rs::bc2, bytes),
        BlockFormat::Bc3 => |bytes| rgba(bcdec_rs::bc3, bytes),
        BlockFormat::Bc7 => |bytes| rgba(bcdec_rs::bc7, bytes),
        BlockFormat::Bc4 => |bytes| {
            let mut values = [0; TEXELS];
            bcdec_rs::bc4(bytes, &mut values, BC_SIDE, false);
            values.map(|alpha| [0, 0, 0, alpha])
        },
        BlockFormat::Bc5 => |bytes| {
            let mut values = [[0; 2]; TEXELS];
            bcdec_rs::bc5(bytes, values.as_flattened_mut(), 2 * BC_SIDE, false);
            values.map(|[red, green]| [red, green, 0, u8::MAX])
        },
        BlockFormat::Astc(side) => return astc::decode(side, bytes, &mut image).map(|()| image),
    };
    fill(&mut image, bytes.chunks_exact(format.block_bytes()).map(decode_block));
    Ok(image)
}

/// Decodes unsigned BC6H. Alpha is 1.
pub fn decode_bc6h(width: usize, height: usize, bytes: &[u8]) -> Result<Image<[f32; 4]>> {
    let mut image = blank(BC_SIDE, BC6H_BLOCK_BYTES, width, height, bytes)?;
    let blocks = bytes.chunks_exact(BC6H_BLOCK_BYTES).map(|bytes| {
        let mut values = [[0.0; 3]; TEXELS];
        bcdec_rs::bc6h_float(bytes, values.as_flattened_mut(), 3 * BC_SIDE, false);
        values.map(|[red, green, blue]| [red, green, blue, 1.0])
    });
    fill(&mut image, blocks);
    Ok(image)
}

fn rgba(decode: fn(&[u8], &mut [u8], usize), bytes: &[u8]) -> Block {
    let mut block = Block::default();
    decode(bytes, block.as_flattened_mut(), 4 * BC_SIDE);
    block
}

/// An empty image, once it is certain that `bytes` holds all its blocks.
fn blank<T: Clone + Default>(side: usize, size: usize, width: usize, height: usize, bytes: &[u8]) -> Result<Image<T>> {
    let needed = width.div_ceil(side).saturating_mul(height.div_ceil(side)).saturating_mul(size);
    ensure!(needed > 0, "a {width}x{height} image has no texels");
    ensure!(bytes.len() >= needed, "a {width}x{height} image needs {needed} bytes of blocks, but has {}", bytes.len());
    Ok(Image { width, height, texels: vec![T::default(); width * height] })
}

fn fill<T: Copy>(image: &mut Image<T>, mut blocks: impl Iterator<Item = [T; TEXELS]>) {
    let width = image.width;
    for band in image.texels.chunks_mut(width * BC_SIDE) {
        for (left, block) in (0..width).step_by(BC_SIDE).zip(&mut blocks) {
            let seen = BC_SIDE.min(width - left);
            for (row, texels) in band.chunks_mut(width).zip(block.chunks(BC_SIDE)) {
                row[left..left + seen].copy_from_slice(&texels[..seen]);
            }
        }
    }
}
