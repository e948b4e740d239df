//! The sizes of a texture's levels and surfaces.

use super::Format;
use crate::diagnostic::{Result, ensure};

/// What a level is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Flat,
    /// Six faces: +X, -X, +Y, -Y, +Z, -Z.
    Cube,
    /// This many slices in the top level.
    Volume(usize),
}

/// The format and top size of a texture. No side is 0 or above 65,535, so sizes cannot overflow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub format: Format,
    pub width: usize,
    pub height: usize,
    pub kind: Kind,
}

impl Shape {
    /// The shape of the texture that starts at this level.
    pub fn at_level(self, level: usize) -> Self {
        let halved = |side: usize| (side >> level.min(31)).max(1);
        let kind = if let Kind::Volume(depth) = self.kind { Kind::Volume(halved(depth)) } else { self.kind };
        Self { width: halved(self.width), height: halved(self.height), kind, ..self }
    }

    /// Faces or slices in the top level.
    pub fn surface_count(self) -> usize {
        match self.kind {
            Kind::Flat => 1,
            Kind::Cube => 6,
            Kind::Volume(depth) => depth,
        }
    }

    /// The bytes of one face or slice of the top level.
    pub fn surface_size(self) -> usize {
        self.format.surface_size(self.width, self.height)
    }

    /// The bytes of the top level.
    pub fn level_size(self) -> usize {
        self.surface_size() * self.surface_count()
    }

    /// The bytes of this many levels.
    pub fn chain_size(self, levels: usize) -> u64 {
        (0..levels).map(|level| self.at_level(level).level_size() as u64).sum()
    }

    /// Levels in a chain that goes down to one texel.
    pub fn full_chain(self) -> usize {
        let depth = if let Kind::Volume(depth) = self.kind { depth } else { 1 };
        self.width.max(self.height).max(depth).ilog2() as usize + 1
    }

    /// Checks that a record can hold `levels` levels of this shape.
    pub fn check(self, levels: usize) -> Result<()> {
        let Self { format, width, height, kind } = self;
        ensure!((1..=self.full_chain()).contains(&levels), "a {width}x{height} texture cannot have {levels} levels");
        ensure!(kind != Kind::Cube || width == height, "a cube's faces must be square, but these are {width}x{height}");
        if let Kind::Volume(depth) = kind {
            ensure!(
                [width, height, depth].iter().all(|side| side.is_power_of_two()),
                "a volume's sizes must be powers of two, but these are {width}x{height}x{depth}"
            );
        }
        let multiple = 4 << (levels - 1);
        ensure!(
            !format.is_bc() || [width, height].iter().all(|side| side.is_power_of_two() || side % multiple == 0),
            "{width}x{height} does not fit {format} with {}: each side must be a power of two or a multiple of {multiple}",
            crate::text::counted(levels, "level")
        );
        Ok(())
    }
}

/// Encoded levels, largest first. Each holds its faces or slices back to back.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    pub shape: Shape,
    pub levels: Vec<Vec<u8>>,
}
