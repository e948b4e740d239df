//! One rotation, position, scale or vector of a clip, and the fewest bits that keep its samples within a tolerance.

use std::ops::Range;

use glam::{U8Vec3, U16Vec3, Vec3, Vec4};

const MAX_WIDTH: u8 = 23;
const WINDOW_STEPS: f32 = u8::MAX as f32;
const FIXED_STEPS: f32 = u16::MAX as f32;

pub enum Part {
    Neutral,
    Constant(Vec3),
    Moving(Moving),
}

pub struct Moving {
    pub samples: Vec<Vec3>,
    pub min: Vec3,
    pub extent: Vec3,
    is_rotation: bool,
    /// How far a stored sample may be from the true one. For rotations it is a distance between unit quaternions.
    pub tolerance: f32,
}

/// How a moving part is stored in one segment. Fractions are those of the part's range.
#[derive(Clone, Copy)]
pub enum Coding {
    /// One value for the whole segment, as fractions of 16 bits.
    Fixed(U16Vec3),
    Fractions {
        width: u8,
        window: Window,
    },
    Floats,
}

/// The stretch of a part's range that its samples in one segment lie in, in 255ths.
#[derive(Clone, Copy)]
pub struct Window {
    pub min: U8Vec3,
    pub extent: U8Vec3,
}

impl Part {
    /// `neutral` is the value that the clip need not store, if it has one.
    /// Also gives the error of a part that does not move.
    pub fn of_vectors(samples: Vec<Vec3>, neutral: Option<Vec3>, tolerance: f32) -> (Self, f32) {
        Moving::new(samples, false, tolerance).simplified(neutral)
    }

    /// Like [`Self::of_vectors`].
    pub fn of_rotations(samples: impl Iterator<Item = Vec4>, tolerance: f32) -> (Self, f32) {
        let stored = samples.map(|rotation| if rotation.w < 0.0 { -rotation } else { rotation }.truncate()).collect();
        Moving::new(stored, true, tolerance).simplified(Some(Vec3::ZERO))
    }

    pub fn constant(&self) -> Option<[f32; 3]> {
        if let Self::Constant(value) = self { Some(value.to_array()) } else { None }
    }

    pub fn moving(&self) -> Option<&Moving> {
        if let Self::Moving(moving) = self { Some(moving) } else { None }
    }
}

impl Moving {
    fn new(samples: Vec<Vec3>, is_rotation: bool, tolerance: f32) -> Self {
        let (min, max) = extremes(&samples);
        Self { samples, min, extent: max - min, is_rotation, tolerance }
    }

    fn simplified(self, neutral: Option<Vec3>) -> (Part, f32) {
        let first = self.samples.first().copied().unwrap_or_default();
        let candidates = neutral.map(|neutral| (Part::Neutral, neutral)).into_iter();
        for (part, value) in candidates.chain([(Part::Constant(first), first)]) {
            let errors = self.samples.iter().map(|&sample| self.error(value, sample));
            if errors.clone().all(|error| error <= self.tolerance) {
                return (part, errors.fold(0.0, f32::max));
            }
        }
        (Part::Moving(self), 0.0)
    }

    fn error(&self, stored: Vec3, sample: Vec3) -> f32 {
        if !self.is_rotation {
            return stored.distance(sample);
        }
        let whole = |rotation: Vec3| rotation.extend((1.0 - rotation.length_squared()).abs().sqrt());
        whole(stored).distance(whole(sample))
    }

    fn fraction(&self, sample: Vec3) -> Vec3 {
        (sample - self.min) / self.extent.max(Vec3::splat(f32::MIN_POSITIVE))
    }

    /// Only a clip of several segments has windows and fixed values.
    pub fn coding(&self, segment: Range<usize>) -> Coding {
        let is_one_of_several = segment.len() < self.samples.len();
        let samples = &self.samples[segment];
        let holds = |fraction_for: &dyn Fn(Vec3) -> Vec3| {
            samples
                .iter()
                .all(|&sample| self.error(self.min + fraction_for(sample) * self.extent, sample) <= self.tolerance)
        };
        let mut window = Window { min: U8Vec3::ZERO, extent: U8Vec3::MAX };
        if is_one_of_several {
            let (min, max) = extremes(samples);
            let fixed = (self.fraction(min.midpoint(max)) * FIXED_STEPS).round().as_u16vec3();
            if holds(&|_| fixed.as_vec3() / FIXED_STEPS) {
                return Coding::Fixed(fixed);
            }
            window.min = (self.fraction(min) * WINDOW_STEPS).floor().as_u8vec3();
            window.extent = (self.fraction(max) * WINDOW_STEPS).ceil().as_u8vec3() - window.min;
        }
        let restored = |sample: Vec3, width: u8| {
            let within = self.quantised(sample, width, window) / greatest(width);
            (window.min.as_vec3() + within * window.extent.as_vec3()) / WINDOW_STEPS
        };
        let width = (1..=MAX_WIDTH).find(|&width| holds(&|sample| restored(sample, width)));
        width.map_or(Coding::Floats, |width| Coding::Fractions { width, window })
    }

    fn quantised(&self, sample: Vec3, width: u8, window: Window) -> Vec3 {
        let steps = self.fraction(sample) * WINDOW_STEPS - window.min.as_vec3();
        let within = steps / window.extent.max(U8Vec3::ONE).as_vec3();
        (within.clamp(Vec3::ZERO, Vec3::ONE) * greatest(width)).round()
    }

    /// What the stream holds of a sample, each number in [`Coding::bits_per_number`] bits.
    pub fn numbers(&self, index: usize, coding: Coding) -> [u32; 3] {
        let sample = self.samples[index];
        match coding {
            Coding::Fixed(_) => [0; 3],
            Coding::Fractions { width, window } => self.quantised(sample, width, window).as_uvec3().to_array(),
            Coding::Floats => sample.to_array().map(f32::to_bits),
        }
    }
}

impl Coding {
    pub fn bits_per_number(self) -> u32 {
        match self {
            Self::Fixed(_) => 0,
            Self::Fractions { width, .. } => width.into(),
            Self::Floats => u32::BITS,
        }
    }
}

fn greatest(width: u8) -> f32 {
    ((1 << width) - 1) as f32
}

fn extremes(samples: &[Vec3]) -> (Vec3, Vec3) {
    let first = samples.first().copied().unwrap_or_default();
    samples.iter().fold((first, first), |(min, max), &sample| (min.min(sample), max.max(sample)))
}
