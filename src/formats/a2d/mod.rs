//! Animations: the `.a2d` source file, and the form that the game loads.

pub mod built;
pub mod clip;
mod curve;
pub mod part;
pub mod read_clip;
mod source;
#[cfg(test)]
mod tests;
mod write;

pub use curve::{Curve, Key};
pub use write::{SampledNode, write_sampled};

pub const TICKS_PER_SECOND: f32 = 4800.0;
/// The game counts time in frames of this many ticks, and each frame in [`STEPS_PER_FRAME`] steps.
pub const TICKS_PER_FRAME: i64 = 80;
pub const STEPS_PER_FRAME: i64 = 256;

#[derive(Debug)]
pub struct Animation {
    /// The time pool, which holds the times of all keys.
    pub times: Vec<i64>,
    pub labels: Vec<Label>,
    /// At most one of each kind, in the order of the kinds.
    pub channels: Vec<Channel>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    pub name: String,
    pub time: i64,
}

#[derive(Debug)]
pub struct Channel {
    pub kind: Kind,
    pub tracks: Vec<Track>,
}

/// The numbers are the game's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Position = 1,
    Scale = 2,
    LinearVelocity = 3,
    AngularVelocity = 4,
    Rotation = 5,
}

#[derive(Debug)]
pub struct Track {
    pub node: String,
    pub weight: f32,
    pub curve: Curve,
}

impl Kind {
    pub fn is_velocity(self) -> bool {
        matches!(self, Self::LinearVelocity | Self::AngularVelocity)
    }

    /// The value that changes nothing. A vector leaves `w` at 0.
    pub fn neutral(self) -> glam::DVec4 {
        match self {
            Self::Rotation => glam::DVec4::W,
            Self::Scale => glam::DVec3::ONE.extend(0.0),
            _ => glam::DVec4::ZERO,
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Position => "position",
            Self::Scale => "scale",
            Self::LinearVelocity => "linear velocity",
            Self::AngularVelocity => "angular velocity",
            Self::Rotation => "rotation",
        }
    }
}
