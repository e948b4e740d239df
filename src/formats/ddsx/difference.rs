//! A DXT1 or DXT5 surface stored as the blocks in which it differs from a base surface of the same size.

use super::{Format, Kind, Shape};
use crate::bytes::{Put, Reader};
use crate::diagnostic::{Result, ensure};

/// Gamma, Kaiser alpha and Kaiser stretch, which open the payload.
pub const MIP_PARAMETERS: usize = 3;
/// A base can itself be a difference. This is the most bases that one texture is built on.
pub const MAX_CHAIN: usize = 16;

/// Endpoint fields are stored as wrapping differences, and all other bits as exclusive or.
const ALPHA_FIELDS: &[u64] = &[0xFF, 0xFF00];
const COLOUR_FIELDS: &[u64] = &[0x1F, 0x7E0, 0xF800, 0x1F_0000, 0x7E0_0000, 0xF800_0000];
/// The alpha half that an unchanged block has over a DXT1 base.
const OPAQUE: u64 = 0xFFFF;

/// The blocks of one surface.
#[derive(Clone, Copy)]
pub struct Blocks<'a> {
    has_alpha: bool,
    halves: &'a [[u8; 8]],
}

impl<'a> Blocks<'a> {
    pub fn new(format: Format, bytes: &'a [u8]) -> Result<Self> {
        Ok(Self { has_alpha: has_alpha(format)?, halves: bytes.as_chunks().0 })
    }

    fn count(self) -> usize {
        self.halves.len() >> usize::from(self.has_alpha)
    }

    fn alpha(self, block: usize) -> Option<u64> {
        self.has_alpha.then(|| u64::from_le_bytes(self.halves[2 * block]))
    }

    fn colour(self, block: usize) -> u64 {
        u64::from_le_bytes(self.halves[if self.has_alpha { 2 * block + 1 } else { block }])
    }
}

fn has_alpha(format: Format) -> Result<bool> {
    ensure!(matches!(format, Format::Dxt1 | Format::Dxt5), "a difference needs DXT1 or DXT5, not {format}");
    Ok(format == Format::Dxt5)
}

fn combine(value: u64, base: u64, fields: &[u64], operation: fn(u64, u64) -> u64) -> u64 {
    fields.iter().fold(value ^ base, |bits, &mask| bits & !mask | operation(value & mask, base & mask) & mask)
}

/// The payload for `derived`, which has as many blocks as `base`. Blocks that are equal, or for whose number
/// `is_close_enough` holds, are left out.
pub fn make(
    derived: Blocks<'_>,
    base: Blocks<'_>,
    mip_parameters: [f32; MIP_PARAMETERS],
    is_close_enough: impl Fn(usize) -> bool,
) -> Vec<u8> {
    let is_equal = |block| {
        derived.colour(block) == base.colour(block)
            && derived.alpha(block).is_none_or(|alpha| alpha == base.alpha(block).unwrap_or(OPAQUE))
    };
    let changed: Vec<usize> = (0..base.count()).filter(|&block| !is_equal(block) && !is_close_enough(block)).collect();
    let mut payload = Vec::new();
    payload.put_f32s(&mip_parameters);
    payload.put_u32((base.count() - changed.len()) as u32);
    if (1..base.count()).contains(&changed.len()) {
        let mut bitmap = vec![0; base.count().div_ceil(32) * 4];
        changed.iter().for_each(|block| bitmap[block / 8] |= 1 << (block % 8));
        payload.append(&mut bitmap);
    }
    for &block in &changed {
        if let Some(alpha) = derived.alpha(block) {
            payload.put_u64(combine(alpha, base.alpha(block).unwrap_or(0), ALPHA_FIELDS, u64::wrapping_sub));
        }
    }
    for &block in &changed {
        payload.put_u64(combine(derived.colour(block), base.colour(block), COLOUR_FIELDS, u64::wrapping_sub));
    }
    payload
}

/// The size of a payload in which every block has changed, were it to have a bitmap too.
pub fn largest_size(shape: Shape) -> Result<usize> {
    let count = block_count(shape)?;
    Ok(MIP_PARAMETERS * size_of::<f32>() + size_of::<u32>() + count.div_ceil(32) * 4 + shape.surface_size())
}

fn block_count(shape: Shape) -> Result<usize> {
    ensure!(shape.kind == Kind::Flat, "a cube or volume cannot be a difference");
    Ok(shape.surface_size() / if has_alpha(shape.format)? { 16 } else { 8 })
}

/// Checks that the game can read an unpacked payload, as far as that can be told without its base.
pub fn check(shape: Shape, payload: &[u8]) -> Result<()> {
    let count = block_count(shape)?;
    let changes = Changes::read(payload, has_alpha(shape.format)?, count)?;
    // Where no block is kept the game marks whole words of the bitmap, and reads a block for every bit.
    ensure!(
        changes.unchanged > 0 || count.is_multiple_of(u32::BITS as usize),
        "the game reads past the end of a difference in which all {count} blocks have changed"
    );
    Ok(())
}

/// The parts of a payload.
struct Changes<'a> {
    unchanged: usize,
    bitmap: Option<&'a [u8]>,
    alphas: Reader<'a>,
    colours: Reader<'a>,
}

impl<'a> Changes<'a> {
    fn read(payload: &'a [u8], has_alpha: bool, count: usize) -> Result<Self> {
        let mut reader = Reader::at(payload, MIP_PARAMETERS * size_of::<f32>())?;
        let unchanged = reader.u32()? as usize;
        ensure!(unchanged <= count, "the difference keeps {unchanged} blocks, but its base has {count}");
        let changed = count - unchanged;
        let bitmap = if (1..count).contains(&unchanged) { Some(reader.items(count.div_ceil(32), 4)?) } else { None };
        let marked = bitmap.map_or(changed, |bitmap| (0..count).filter(|&block| is_marked(bitmap, block)).count());
        ensure!(marked == changed, "the difference marks {marked} blocks as changed, but says {changed}");
        let alphas = Reader::new(reader.items(if has_alpha { changed } else { 0 }, 8)?);
        let colours = Reader::new(reader.items(changed, 8)?);
        ensure!(reader.rest().is_empty(), "the difference holds more blocks than it uses");
        Ok(Self { unchanged, bitmap, alphas, colours })
    }
}

fn is_marked(bitmap: &[u8], block: usize) -> bool {
    bitmap[block / 8] >> (block % 8) & 1 == 1
}

/// The top level, in `format`, that an unpacked payload describes.
pub fn apply(format: Format, payload: &[u8], base: Blocks<'_>) -> Result<Vec<u8>> {
    let (has_alpha, count) = (has_alpha(format)?, base.count());
    let Changes { unchanged, bitmap, mut alphas, mut colours } = Changes::read(payload, has_alpha, count)?;
    let mut level = Vec::with_capacity(count * if has_alpha { 16 } else { 8 });
    for block in 0..count {
        let changed = bitmap.map_or(unchanged == 0, |bitmap| is_marked(bitmap, block));
        if has_alpha && changed {
            level.put_u64(combine(alphas.u64()?, base.alpha(block).unwrap_or(0), ALPHA_FIELDS, u64::wrapping_add));
        } else if has_alpha {
            level.put_u64(base.alpha(block).unwrap_or(OPAQUE));
        }
        let change = if changed { colours.u64()? } else { 0 };
        level.put_u64(combine(change, base.colour(block), COLOUR_FIELDS, u64::wrapping_add));
    }
    Ok(level)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn applying_undoes_making_for_every_pair_of_formats() {
        let surface = |format: Format, changed: usize| {
            let mut bytes = Vec::new();
            for block in 0..40_u64 {
                let noise = (block + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
                let is_changed = (block as usize) < changed;
                if format == Format::Dxt5 {
                    bytes.put_u64(if is_changed { noise.rotate_left(7) } else { OPAQUE });
                }
                bytes.put_u64(if is_changed { noise.rotate_left(29) } else { noise });
            }
            bytes
        };
        let formats = [Format::Dxt1, Format::Dxt5];
        for (format, base_format) in formats.into_iter().flat_map(|format| formats.map(|base| (format, base))) {
            for changed in [0, 3, 40] {
                let (derived, base) = (surface(format, changed), surface(base_format, 0));
                let base = Blocks::new(base_format, &base).unwrap();
                let payload = make(Blocks::new(format, &derived).unwrap(), base, [2.2, 4.0, 1.0], |_| false);
                assert_eq!(payload[12], 40 - changed as u8);
                assert_eq!(apply(format, &payload, base).unwrap(), derived);
                assert!(apply(format, &payload[..payload.len() - 1], base).is_err());
            }
        }
    }
}
