//! What the game's loader accepts, which is less than a header can describe.

use super::{Format, Header, Kind, Shape, flag};
use crate::diagnostic::{Diagnostic, Result, ensure};

/// Direct3D 11 creates no larger volume texture.
const MAX_VOLUME_SIDE: usize = 2048;
const BC_SIDE: usize = 4;

impl Format {
    /// For a format that no driver of the game knows, one that holds the same texels.
    pub fn loadable_counterpart(self) -> Option<Self> {
        match self {
            Self::Dxt2 => Some(Self::Dxt3),
            Self::Dxt4 => Some(Self::Dxt5),
            Self::Xrgb1555 => Some(Self::Argb1555),
            Self::Xbgr8 => Some(Self::Abgr8),
            Self::Rgb8 | Self::Rgb332 | Self::Argb8332 => Some(Self::Argb8),
            _ => None,
        }
    }
}

impl Shape {
    /// Checks that the game can create a texture of this shape, and reads its levels at their true sizes.
    pub fn check_loadable(self, levels: usize) -> Result<()> {
        let Self { format, width, height, kind } = self;
        if let Kind::Volume(depth) = kind
            && width.max(height).max(depth) > MAX_VOLUME_SIDE
        {
            let message = format!(
                "the volume is {width}x{height}x{depth}, but Direct3D creates none with a side above {MAX_VOLUME_SIDE}"
            );
            return Err(Diagnostic::error(message).with_help("make it smaller"));
        }
        let Some(block) = format.astc_side() else { return Ok(()) };
        // The loader divides a side by the block's and drops the rest, so it misses the part-filled blocks.
        let has_part_filled_blocks = |side: usize| side > block && !side.is_multiple_of(block);
        for Self { width, height, .. } in (0..levels).map(|level| self.at_level(level)) {
            if has_part_filled_blocks(width) || has_part_filled_blocks(height) {
                let message = format!(
                    "the game scrambles the {width}x{height} level in {format}, whose sides are not multiples of {block}"
                );
                return Err(
                    Diagnostic::error(message).with_help("use ASTC:4 or ASTC:8, at sides that are powers of two")
                );
            }
        }
        Ok(())
    }

    /// Whether the game's generator makes sound mips of this shape. `filter` is one of the flags for load-time mips.
    pub fn suits_load_time_mips(self, levels: usize, filter: u32) -> bool {
        let knows_format = match self.format {
            Format::Dxt1 | Format::Dxt3 | Format::Dxt5 => true,
            Format::Argb8 | Format::Xrgb8 | Format::Abgr8 => filter == flag::KAISER_MIPS,
            _ => false,
        };
        // It takes each level for exactly twice the next, and decodes whole blocks two at a time.
        let multiple = BC_SIDE << (levels - 1).max(1);
        let halves_evenly = |side: usize| side >= BC_SIDE && (side.is_power_of_two() || side.is_multiple_of(multiple));
        self.kind == Kind::Flat && knows_format && halves_evenly(self.width) && halves_evenly(self.height)
    }

    /// The game's streaming takes level number 1, which is 2x2, to mean "nothing loaded".
    pub fn is_too_small_to_stream(self) -> bool {
        self.full_chain() <= 2
    }
}

impl Header {
    /// Checks that the game can load a record that is not empty.
    pub fn check_loadable(&self) -> Result<()> {
        let (shape, levels) = (self.shape()?, usize::from(self.levels));
        let Shape { format, width, height, .. } = shape;
        ensure!(format.loadable_counterpart().is_none(), "the game does not know the format {format}");
        shape.check_loadable(levels)?;
        let filter = self.flags & flag::LOAD_TIME_MIPS;
        ensure!(
            filter == 0 || shape.suits_load_time_mips(levels, filter),
            "the game cannot make the mips of {width}x{height} in {format} with the {} filter",
            if filter == flag::KAISER_MIPS { "Kaiser" } else { "box" }
        );
        ensure!(filter != 0 || !self.has(flag::DIFFERENCE), "the game reads no difference without load-time mips");
        Ok(())
    }
}

/// Whether any texel of these DXT1 blocks is transparent. The game's mip generator takes every block for opaque.
pub fn has_cut_outs(dxt1: &[u8]) -> bool {
    const LOW_BITS: u32 = 0x5555_5555;
    dxt1.as_chunks::<8>().0.iter().any(|&block| {
        let bits = u64::from_le_bytes(block);
        let is_three_colour = bits as u16 <= (bits >> 16) as u16;
        let choices = (bits >> 32) as u32;
        is_three_colour && choices & (choices >> 1) & LOW_BITS != 0
    })
}
