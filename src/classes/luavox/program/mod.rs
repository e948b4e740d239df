//! Texture programs: a base image and the steps applied to it.

mod paint;
mod parse;
mod spell;
mod steps;
#[cfg(test)]
mod tests;

use crate::pixels::Rgba8;

/// Width and height.
pub type Size = (usize, usize);

#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    pub base: Base,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Base {
    Texture(String),
    Fill(Size, Rgba8),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Resize(Size),
    /// One of the eight turns and mirrorings.
    Transform(u8),
    Tint(Tint),
    Blend(Blend, Program),
    Animate(Animation),
}

/// A change to each texel by itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tint {
    Opacity(u8),
    RemoveAlpha,
    MakeAlpha(Rgba8),
    Invert([bool; 4]),
    Brighten,
    Contrast { value: i32, brightness: i32 },
    Multiply(Rgba8),
    Screen(Rgba8),
    Colorize(Rgba8, u8),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Blend {
    Mask,
    Overlay,
    LowPart { percent: usize },
}

/// A zero stands for the default.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Animation {
    pub frame: Size,
    pub frames: usize,
    pub fps: u32,
    pub is_smooth: bool,
    pub axis: Axis,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Axis {
    Grid,
    Row,
    Column,
}

const CHANNELS: [char; 4] = ['r', 'g', 'b', 'a'];

impl Program {
    pub fn of_texture(name: String) -> Self {
        Self { base: Base::Texture(name), steps: Vec::new() }
    }

    /// Whether it only names a texture.
    pub fn is_plain(&self) -> bool {
        self.steps.is_empty() && matches!(self.base, Base::Texture(_))
    }

    /// How many steps come before the first whose result changes with time.
    pub fn static_steps(&self) -> usize {
        let is_static = |step: &&Step| match step {
            Step::Animate(_) => false,
            Step::Blend(_, other) => other.is_static(),
            _ => true,
        };
        self.steps.iter().take_while(is_static).count()
    }

    pub fn is_static(&self) -> bool {
        self.static_steps() == self.steps.len()
    }

    /// The programs that its own steps blend in.
    pub fn blended(&mut self) -> impl Iterator<Item = &mut Self> {
        self.steps.iter_mut().filter_map(|step| if let Step::Blend(_, other) = step { Some(other) } else { None })
    }
}

impl Step {
    pub fn size_after(&self, (width, height): Size) -> Size {
        match self {
            Self::Resize(size) => *size,
            Self::Transform(kind) if kind % 2 == 1 => (height, width),
            Self::Animate(animation) => animation.frame_size((width, height)),
            _ => (width, height),
        }
    }
}

impl Animation {
    fn frame_size(&self, sheet: Size) -> Size {
        let or_whole = |side, whole| if side == 0 { whole } else { side };
        (or_whole(self.frame.0, sheet.0), or_whole(self.frame.1, sheet.1))
    }

    /// How many whole frames lie on a sheet of this size, along its axis.
    pub fn frames_on(&self, sheet: Size) -> usize {
        let (width, height) = self.frame_size(sheet);
        let (columns, rows) = (sheet.0 / width, sheet.1 / height);
        match self.axis {
            Axis::Grid => columns * rows,
            Axis::Row => columns * rows.min(1),
            Axis::Column => rows * columns.min(1),
        }
    }
}
