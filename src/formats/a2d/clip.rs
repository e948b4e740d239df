//! Clips in the format of the Animation Compression Library, version 10.

use std::ops::Range;

use rayon::prelude::*;

use super::part::{Coding, Moving, Part, Window};
use crate::bytes::Put;
use crate::formats::resource::PutResource;

pub(super) const MARK: u32 = 0xAC11_AC11;
pub(super) const VERSION: u16 = 10;
pub(super) const VECTOR_CLIP: u8 = 2;
pub(super) const TRANSFORM_CLIP: u8 = 12;
/// Variable widths for all parts, and a default scale of 1.
const TRANSFORM_OPTIONS: u32 = 0x23E;
pub(super) const HAS_SCALE: u32 = 1;
/// The decoder reads 16 bytes at a time.
const END_PADDING: usize = 15;
/// The widths that stand for plain floats.
pub(super) const RAW_IN_VECTOR_CLIP: u8 = 24;
pub(super) const RAW_IN_TRANSFORM_CLIP: u8 = 31;
/// Rotations are stored for this many at a time.
pub(super) const LANES: usize = 4;
const MODES_PER_WORD: usize = 16;
/// The samples in a segment. Each length is tried, and so is a single segment.
const SEGMENT_LENGTHS: [usize; 3] = [32, 16, 8];
/// What a segment costs besides its slots: its start and its record.
const SEGMENT_OVERHEAD: usize = 20;
/// The bytes of a slot's window or fixed value.
const SLOT_RANGE_SIZE: usize = 6;

/// How many samples a clip has, and how many of them in a second.
#[derive(Clone, Copy)]
pub struct Timing {
    pub samples: usize,
    pub rate: f32,
}

/// A run of samples, in which each moving part has a coding of its own.
struct Segment {
    samples: Range<usize>,
    codings: Vec<Coding>,
}

impl Segment {
    fn new(parts: &[&Moving], samples: Range<usize>) -> Self {
        Self { codings: parts.par_iter().map(|part| part.coding(samples.clone())).collect(), samples }
    }

    fn stream_size(&self) -> usize {
        (bits_per_sample(&self.codings) as usize * self.samples.len()).div_ceil(8)
    }
}

fn bits_per_sample(codings: &[Coding]) -> u32 {
    codings.iter().map(|coding| 3 * coding.bits_per_number()).sum()
}

/// The segments that take the least room. The game guesses a sample's segment by dividing, and looks only at that one's
/// neighbours, so all are equally long but the last, which takes the remainder.
fn smallest_segments(parts: &[&Moving], samples: usize) -> Vec<Segment> {
    let mut best = vec![Segment::new(parts, 0..samples)];
    let mut least_size = best[0].stream_size();
    for length in SEGMENT_LENGTHS.into_iter().filter(|length| samples >= 2 * length) {
        let count = samples / length;
        let run = |number: usize| number * length..if number + 1 == count { samples } else { (number + 1) * length };
        let segments: Vec<Segment> =
            (0..count).into_par_iter().map(|number| Segment::new(parts, run(number))).collect();
        let overhead = count * (SEGMENT_OVERHEAD + (1 + SLOT_RANGE_SIZE) * parts.len());
        let size = overhead + segments.iter().map(Segment::stream_size).sum::<usize>();
        if size < least_size {
            best = segments;
            least_size = size;
        }
    }
    best
}

fn width_byte(coding: Coding, of_floats: u8) -> u8 {
    if let Coding::Floats = coding { of_floats } else { coding.bits_per_number() as u8 }
}

/// No part may be neutral. This kind of clip has no segments.
pub fn of_vectors(parts: &[Part], timing: Timing) -> Vec<u8> {
    let moving: Vec<&Moving> = parts.iter().filter_map(Part::moving).collect();
    let whole = Segment::new(&moving, 0..timing.samples);
    let mut body = Vec::new();
    body.put_u32(bits_per_sample(&whole.codings));
    let mut sections = Sections::reserve(&mut body, 4);
    sections.start(&mut body);
    let mut widths = whole.codings.iter().map(|&coding| width_byte(coding, RAW_IN_VECTOR_CLIP));
    body.extend(parts.iter().map(|part| part.moving().and_then(|_| widths.next()).unwrap_or(0)));
    sections.start(&mut body);
    for value in parts.iter().filter_map(Part::constant) {
        body.put_f32s(&value);
    }
    sections.start(&mut body);
    for (part, coding) in moving.iter().zip(&whole.codings) {
        if !matches!(coding, Coding::Floats) {
            body.put_vector(part.min);
            body.put_vector(part.extent);
        }
    }
    sections.start(&mut body);
    put_stream(&mut body, &moving, &whole);
    finish(body, VECTOR_CLIP, parts.len(), timing, 0)
}

/// Each track is a rotation, a position and a scale.
pub fn of_transforms(tracks: &[[Part; 3]], timing: Timing) -> Vec<u8> {
    let column = |part: usize| tracks.iter().map(move |track| &track[part]);
    let moving: [Vec<&Moving>; 3] = [0, 1, 2].map(|part| column(part).filter_map(Part::moving).collect());
    let constants: [Vec<[f32; 3]>; 3] = [0, 1, 2].map(|part| column(part).filter_map(Part::constant).collect());
    let has_scale = !moving[2].is_empty() || !constants[2].is_empty();
    let [rotations, positions, scales] = moving.each_ref().map(Vec::len);
    let all_moving = moving.concat();
    let segments = smallest_segments(&all_moving, timing.samples);

    let mut body = Vec::new();
    let slots = rotations.next_multiple_of(LANES) + positions + scales;
    for count in [segments.len(), slots, rotations, positions, scales].into_iter().chain(constants.iter().map(Vec::len))
    {
        body.put_u32(count as u32);
    }
    // There is no database of further samples.
    body.put_u32(u32::MAX);
    let mut sections = Sections::reserve(&mut body, 4);
    if segments.len() > 1 {
        for segment in &segments {
            body.put_u32(segment.samples.start as u32);
        }
        body.put_u32(u32::MAX);
    }
    sections.start(&mut body);
    let mut data_offsets = Vec::new();
    for Segment { codings, .. } in &segments {
        body.put_u32(bits_per_sample(codings));
        body.put_u32(bits_per_sample(&codings[..rotations]));
        body.put_u32(bits_per_sample(&codings[rotations..][..positions]));
        data_offsets.push(Sections::reserve(&mut body, 1));
    }
    sections.start(&mut body);
    for part in 0..if has_scale { 3 } else { 2 } {
        for group in tracks.chunks(MODES_PER_WORD) {
            let shifts = (0..u32::BITS).step_by(2).rev();
            body.put_u32(group.iter().zip(shifts).map(|(track, shift)| mode(&track[part]) << shift).sum());
        }
    }
    sections.start(&mut body);
    put_records(&mut body, &constants);
    sections.start(&mut body);
    put_records(&mut body, &moving.map(|parts| parts.into_iter().map(range).collect()));
    for (segment, mut offset) in segments.iter().zip(data_offsets) {
        offset.start(&mut body);
        put_slots(&mut body, segment.codings.split_at(rotations), segments.len() > 1);
        put_stream(&mut body, &all_moving, segment);
    }
    finish(body, TRANSFORM_CLIP, tracks.len(), timing, TRANSFORM_OPTIONS | if has_scale { HAS_SCALE } else { 0 })
}

fn mode(part: &Part) -> u32 {
    match part {
        Part::Neutral => 0,
        Part::Constant(_) => 1,
        Part::Moving(_) => 2,
    }
}

fn range(part: &Moving) -> [f32; 6] {
    [part.min.x, part.min.y, part.min.z, part.extent.x, part.extent.y, part.extent.z]
}

/// A segment's widths, and its windows if the clip has several. Rotations fill whole groups.
fn put_slots(body: &mut Vec<u8>, (rotations, vectors): (&[Coding], &[Coding]), has_windows: bool) {
    for codings in [rotations, vectors] {
        body.pad_to(LANES);
        body.extend(codings.iter().map(|&coding| width_byte(coding, RAW_IN_TRANSFORM_CLIP)));
    }
    if has_windows {
        body.pad_to(2);
        for group in rotations.chunks(LANES) {
            for field in 0..SLOT_RANGE_SIZE {
                let byte =
                    |lane: usize| group.get(lane).map_or(0, |&coding| slot_range(coding, u16::to_be_bytes)[field]);
                body.extend((0..LANES).map(byte));
            }
        }
        body.extend(vectors.iter().flat_map(|&coding| slot_range(coding, u16::to_le_bytes)));
    }
    body.pad_to(4);
}

fn slot_range(coding: Coding, to_bytes: fn(u16) -> [u8; 2]) -> [u8; SLOT_RANGE_SIZE] {
    match coding {
        Coding::Fixed(value) => bytemuck::cast(value.to_array().map(to_bytes)),
        Coding::Fractions { window: Window { min, extent }, .. } => bytemuck::cast([min.to_array(), extent.to_array()]),
        Coding::Floats => [0; SLOT_RANGE_SIZE],
    }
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
fn put_stream(body: &mut Vec<u8>, parts: &[&Moving], segment: &Segment) {
    let mut pending = 0_u64;
    let mut count = 0;
    for index in segment.samples.clone() {
        for (part, &coding) in parts.iter().zip(&segment.codings) {
            for number in part.numbers(index, coding) {
                pending = pending << coding.bits_per_number() | u64::from(number);
                count += coding.bits_per_number();
                while count >= 8 {
                    count -= 8;
                    body.push((pending >> count) as u8);
                }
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
