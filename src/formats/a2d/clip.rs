//! Clips in the format of the Animation Compression Library, version 10. Each has one segment.

use glam::{Vec3, Vec4};

use crate::bytes::Put;
use crate::formats::resource::PutResource;

const MARK: u32 = 0xAC11_AC11;
const VERSION: u16 = 10;
const VECTOR_CLIP: u8 = 2;
const TRANSFORM_CLIP: u8 = 12;
/// Variable widths for all parts, and a default scale of 1.
const TRANSFORM_OPTIONS: u32 = 0x23E;
const HAS_SCALE: u32 = 1;
/// The decoder reads 16 bytes at a time.
const END_PADDING: usize = 15;
const MAX_WIDTH: u8 = 23;
/// The widths that stand for plain floats.
const RAW_IN_VECTOR_CLIP: u8 = 24;
const RAW_IN_TRANSFORM_CLIP: u8 = 31;
/// Rotations are stored for this many at a time.
const LANES: usize = 4;
const MODES_PER_WORD: usize = 16;

/// How many samples a clip has, and how many of them in a second.
#[derive(Clone, Copy)]
pub struct Timing {
    pub samples: usize,
    pub rate: f32,
}

/// The samples of one rotation, position, scale or vector, in the least room that keeps them within a tolerance.
pub enum Part {
    Neutral,
    Constant(Vec3),
    Moving(Moving),
}

pub struct Moving {
    samples: Vec<Vec3>,
    min: Vec3,
    extent: Vec3,
    /// Bits for each number. `None` for plain floats.
    width: Option<u8>,
}

impl Part {
    /// `neutral` is the value that the clip need not store, if it has one.
    pub fn of_vectors(samples: Vec<Vec3>, neutral: Option<Vec3>, tolerance: f32) -> Self {
        Self::fit(samples, neutral, tolerance, |stored| stored.extend(0.0))
    }

    /// The tolerance is a distance between unit quaternions.
    pub fn of_rotations(samples: impl Iterator<Item = Vec4>, tolerance: f32) -> Self {
        let stored = samples.map(|rotation| if rotation.w < 0.0 { -rotation } else { rotation }.truncate()).collect();
        Self::fit(stored, Some(Vec3::ZERO), tolerance, |stored| {
            stored.extend((1.0 - stored.length_squared()).abs().sqrt())
        })
    }

    fn fit(samples: Vec<Vec3>, neutral: Option<Vec3>, tolerance: f32, decode: fn(Vec3) -> Vec4) -> Self {
        let first = samples.first().copied().unwrap_or_default();
        let (min, max) = samples.iter().fold((first, first), |(min, max), &sample| (min.min(sample), max.max(sample)));
        let holds = |stored: &dyn Fn(Vec3) -> Vec3| {
            samples.iter().all(|&sample| decode(stored(sample)).distance(decode(sample)) <= tolerance)
        };
        if neutral.is_some_and(|neutral| holds(&|_| neutral)) {
            return Self::Neutral;
        }
        if holds(&|_| first) {
            return Self::Constant(first);
        }
        let range = Moving { samples: Vec::new(), min, extent: max - min, width: None };
        let restored = |sample: Vec3, width: u8| min + range.quantised(sample, width) / greatest(width) * range.extent;
        let width = (1..=MAX_WIDTH).find(|&width| holds(&|sample| restored(sample, width)));
        Self::Moving(Moving { samples, width, ..range })
    }

    fn constant(&self) -> Option<[f32; 3]> {
        if let Self::Constant(value) = self { Some(value.to_array()) } else { None }
    }

    fn moving(&self) -> Option<&Moving> {
        if let Self::Moving(moving) = self { Some(moving) } else { None }
    }

    fn mode(&self) -> u32 {
        match self {
            Self::Neutral => 0,
            Self::Constant(_) => 1,
            Self::Moving(_) => 2,
        }
    }
}

fn greatest(width: u8) -> f32 {
    ((1 << width) - 1) as f32
}

impl Moving {
    fn quantised(&self, sample: Vec3, width: u8) -> Vec3 {
        ((sample - self.min) / self.extent.max(Vec3::splat(f32::MIN_POSITIVE)) * greatest(width)).round()
    }

    fn bits_per_number(&self) -> u32 {
        self.width.map_or(u32::BITS, u32::from)
    }

    fn range(&self) -> [f32; 6] {
        let ([x, y, z], [wide, high, deep]) = (self.min.to_array(), self.extent.to_array());
        [x, y, z, wide, high, deep]
    }
}

fn bits_per_sample(parts: &[&Moving]) -> u32 {
    parts.iter().map(|part| 3 * part.bits_per_number()).sum()
}

/// No part may be neutral.
pub fn of_vectors(parts: &[Part], timing: Timing) -> Vec<u8> {
    let moving: Vec<&Moving> = parts.iter().filter_map(Part::moving).collect();
    let mut body = Vec::new();
    body.put_u32(bits_per_sample(&moving));
    let mut sections = Sections::reserve(&mut body, 4);
    sections.start(&mut body);
    body.extend(parts.iter().map(|part| part.moving().map_or(0, |moving| moving.width.unwrap_or(RAW_IN_VECTOR_CLIP))));
    sections.start(&mut body);
    parts.iter().filter_map(Part::constant).for_each(|value| body.put_f32s(&value));
    sections.start(&mut body);
    for part in moving.iter().filter(|part| part.width.is_some()) {
        body.put_vector(part.min);
        body.put_vector(part.extent);
    }
    sections.start(&mut body);
    put_stream(&mut body, &moving, timing);
    finish(body, VECTOR_CLIP, parts.len(), timing, 0)
}

/// Each track is a rotation, a position and a scale.
pub fn of_transforms(tracks: &[[Part; 3]], timing: Timing) -> Vec<u8> {
    let column = |part: usize| tracks.iter().map(move |track| &track[part]);
    let moving: [Vec<&Moving>; 3] = [0, 1, 2].map(|part| column(part).filter_map(Part::moving).collect());
    let constants: [Vec<[f32; 3]>; 3] = [0, 1, 2].map(|part| column(part).filter_map(Part::constant).collect());
    let has_scale = !moving[2].is_empty() || !constants[2].is_empty();
    let [mut widths, positions, scales] = moving
        .each_ref()
        .map(|parts| Vec::from_iter(parts.iter().map(|part| part.width.unwrap_or(RAW_IN_TRANSFORM_CLIP))));
    widths.pad_to(LANES);
    widths.extend(positions.into_iter().chain(scales));

    let mut body = Vec::new();
    let counts = moving.iter().map(Vec::len).chain(constants.iter().map(Vec::len));
    [1, widths.len()].into_iter().chain(counts).for_each(|count| body.put_u32(count as u32));
    // There is no database of further samples.
    body.put_u32(u32::MAX);
    let mut sections = Sections::reserve(&mut body, 4);
    sections.start(&mut body);
    let all_moving = moving.concat();
    [&all_moving, &moving[0], &moving[1]].into_iter().for_each(|parts| body.put_u32(bits_per_sample(parts)));
    let mut segment = Sections::reserve(&mut body, 1);
    sections.start(&mut body);
    for part in 0..if has_scale { 3 } else { 2 } {
        for group in tracks.chunks(MODES_PER_WORD) {
            body.put_u32(
                group.iter().zip((0..u32::BITS).step_by(2).rev()).map(|(track, at)| track[part].mode() << at).sum(),
            );
        }
    }
    sections.start(&mut body);
    put_records(&mut body, &constants);
    sections.start(&mut body);
    put_records(&mut body, &moving.map(|parts| parts.into_iter().map(Moving::range).collect()));
    segment.start(&mut body);
    body.extend(widths);
    body.pad_to(4);
    put_stream(&mut body, &all_moving, timing);
    finish(body, TRANSFORM_CLIP, tracks.len(), timing, TRANSFORM_OPTIONS | if has_scale { HAS_SCALE } else { 0 })
}

/// The place of the next of a run of offsets that are filled in as their sections begin.
struct Sections(usize);

impl Sections {
    fn reserve(body: &mut Vec<u8>, count: usize) -> Self {
        body.resize(body.len() + 4 * count, 0);
        Self(body.len() - 4 * count)
    }

    fn start(&mut self, body: &mut Vec<u8>) {
        body.pad_to(4);
        let offset = body.len() as u32;
        body.patch_u32(self.0, offset);
        self.0 += 4;
    }
}

/// Rotations go in groups, one field of the whole group at a time.
fn put_records<const N: usize>(body: &mut Vec<u8>, [rotations, positions, scales]: &[Vec<[f32; N]>; 3]) {
    for group in rotations.chunks(LANES) {
        (0..N).for_each(|field| group.iter().for_each(|record| body.put_f32(record[field])));
    }
    body.put_f32s(positions.as_flattened());
    body.put_f32s(scales.as_flattened());
}

/// Sample after sample, with the most significant bit first.
fn put_stream(body: &mut Vec<u8>, parts: &[&Moving], timing: Timing) {
    let (mut pending, mut count) = (0_u64, 0);
    for (index, part) in (0..timing.samples).flat_map(|index| parts.iter().map(move |part| (index, part))) {
        let sample = part.samples[index];
        let numbers = match part.width {
            Some(width) => part.quantised(sample, width).as_uvec3().to_array(),
            None => sample.to_array().map(f32::to_bits),
        };
        for number in numbers {
            pending = pending << part.bits_per_number() | u64::from(number);
            count += part.bits_per_number();
            while count >= 8 {
                count -= 8;
                body.push((pending >> count) as u8);
            }
        }
    }
    body.extend((count > 0).then_some((pending << (8 - count)) as u8));
}

fn finish(body: Vec<u8>, kind: u8, tracks: usize, timing: Timing, options: u32) -> Vec<u8> {
    const FNV_START: u32 = 0x811C_9DC5;
    const FNV_PRIME: u32 = 0x0100_0193;
    const HASHED_FROM: usize = 8;
    let mut clip = vec![0; HASHED_FROM];
    clip.put_u32(MARK);
    clip.put_u16(VERSION);
    clip.extend([0, kind]);
    [tracks as u32, timing.samples as u32, timing.rate.to_bits(), options]
        .into_iter()
        .for_each(|word| clip.put_u32(word));
    clip.extend(body);
    clip.extend([0; END_PADDING]);
    let hash =
        clip[HASHED_FROM..].iter().fold(FNV_START, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(FNV_PRIME));
    let size = clip.len() as u32;
    clip.patch_u32(0, size);
    clip.patch_u32(4, hash);
    clip
}
