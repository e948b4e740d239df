//! The samples of a clip in the format that [`super::clip`] writes, whoever chose its widths and segments.

use glam::Vec3;

use super::clip::{
    HAS_SCALE, LANES, MARK, RAW_IN_TRANSFORM_CLIP, RAW_IN_VECTOR_CLIP, TRANSFORM_CLIP, VECTOR_CLIP, VERSION,
};
use crate::bytes::Reader;
use crate::diagnostic::{Result, bail, ensure};
use crate::formats::resource::{read_reals, read_words};

/// A clip's offsets count from the end of its header.
const HEADER_SIZE: usize = 32;
const FLOAT_BITS: u8 = 32;
const MAX_SAMPLES_IN_ALL: usize = 1 << 26;

/// One value if it never changes, or else one for each sample. A rotation has no `w`, which is not negative.
pub type Samples = Vec<Vec3>;

pub struct Clip {
    pub rate: f32,
    pub sample_count: usize,
    /// For each track. A clip of vectors has one list, and any other has rotations, positions and scales.
    pub parts: Vec<Vec<Samples>>,
}

/// The least value and the extent.
#[derive(Clone, Copy)]
struct Range(Vec3, Vec3);

impl Range {
    const WHOLE: Self = Self(Vec3::ZERO, Vec3::ONE);

    fn of([x, y, z, width, height, depth]: [f32; 6]) -> Self {
        Self(Vec3::new(x, y, z), Vec3::new(width, height, depth))
    }

    fn at(self, fraction: Vec3) -> Vec3 {
        self.0 + fraction * self.1
    }
}

/// Numbers of any width, with the most significant bit first.
struct Bits<'a> {
    reader: Reader<'a>,
    pending: u64,
    count: u8,
}

impl<'a> Bits<'a> {
    fn new(reader: Reader<'a>) -> Self {
        Self { reader, pending: 0, count: 0 }
    }

    fn number(&mut self, width: u8) -> Result<f32> {
        ensure!(width <= FLOAT_BITS, "a clip has numbers of {width} bits");
        while self.count < width {
            self.pending = self.pending << 8 | u64::from(self.reader.u8()?);
            self.count += 8;
        }
        self.count -= width;
        let mask = (1_u64 << width) - 1;
        let bits = self.pending >> self.count & mask;
        Ok(if width == FLOAT_BITS { f32::from_bits(bits as u32) } else { bits as f32 / mask as f32 })
    }

    /// Floats as they are, and anything narrower as fractions.
    fn vector(&mut self, width: u8) -> Result<Vec3> {
        Ok(Vec3::new(self.number(width)?, self.number(width)?, self.number(width)?))
    }
}

pub fn read(bytes: &[u8]) -> Result<Clip> {
    let mut reader = Reader::new(bytes);
    let [size, _hash, mark] = read_words(&mut reader)?;
    ensure!((mark, reader.u16()?) == (MARK, VERSION), "a clip is not of version {VERSION}");
    let [_, kind] = reader.array()?;
    let [tracks, sample_count] = read_words(&mut reader)?.map(|count| count as usize);
    let rate = reader.f32()?;
    let options = reader.u32()?;
    let is_within_limit = tracks <= u16::MAX.into() && tracks.max(1).saturating_mul(sample_count) <= MAX_SAMPLES_IN_ALL;
    ensure!(is_within_limit, "a clip has {tracks} tracks of {sample_count} samples, which is past the limit");
    let body = reader.take((size as usize).saturating_sub(HEADER_SIZE))?;
    let parts = match kind {
        VECTOR_CLIP => vec![read_vectors(body, tracks, sample_count)?],
        TRANSFORM_CLIP => read_transforms(body, tracks, sample_count, options & HAS_SCALE != 0)?,
        other => bail!("a clip is of the kind {other}, which is not known"),
    };
    Ok(Clip { rate, sample_count, parts })
}

fn read_vectors(body: &[u8], tracks: usize, sample_count: usize) -> Result<Vec<Samples>> {
    let [_, widths, constants, ranges, stream] =
        read_words(&mut Reader::new(body))?.map(|at| Reader::at(body, at as usize));
    let (mut constants, mut ranges) = (constants?, ranges?);
    let mut samples = vec![Samples::new(); tracks];
    let mut moving = Vec::new();
    for (track, &width) in widths?.take(tracks)?.iter().enumerate() {
        match width {
            0 => samples[track].push(read_reals(&mut constants)?.into()),
            RAW_IN_VECTOR_CLIP => moving.push((track, FLOAT_BITS, Range::WHOLE)),
            _ => moving.push((track, width, Range::of(read_reals(&mut ranges)?))),
        }
    }
    let mut stream = Bits::new(stream?);
    for _ in 0..sample_count {
        for &(track, width, range) in &moving {
            samples[track].push(range.at(stream.vector(width)?));
        }
    }
    Ok(samples)
}

fn read_transforms(body: &[u8], tracks: usize, sample_count: usize, has_scale: bool) -> Result<Vec<Vec<Samples>>> {
    let mut header = Reader::new(body);
    let [segment_count, _slots] = read_words(&mut header)?.map(|count| count as usize);
    let moving_counts: [usize; 3] = read_words(&mut header)?.map(|count| count as usize);
    let constant_counts: [usize; 3] = read_words(&mut header)?.map(|count| count as usize);
    let [_database, segments, modes, constants, ranges] = read_words(&mut header)?.map(|at| at as usize);
    let constants = read_records::<3>(&mut Reader::at(body, constants)?, constant_counts)?;
    let ranges: Vec<Range> =
        read_records(&mut Reader::at(body, ranges)?, moving_counts)?.into_iter().map(Range::of).collect();

    let mut moving = vec![Samples::new(); ranges.len()];
    let mut segments = Reader::at(body, segments)?;
    let mut start = if segment_count > 1 { header.u32()? as usize } else { 0 };
    for number in 1..=segment_count {
        let end = if number == segment_count { sample_count } else { header.u32()? as usize };
        ensure!(start <= end && end <= sample_count, "a clip's segments are out of order");
        let [_, _, _, offset] = read_words(&mut segments)?;
        let segment = Reader::at(body, offset as usize)?;
        read_segment(segment, end - start, moving_counts[0], segment_count > 1, &ranges, &mut moving)?;
        start = end;
    }

    let mut modes = Reader::at(body, modes)?;
    let mut constants = constants.into_iter().map(|value| vec![Vec3::from(value)]);
    let mut moving = moving.into_iter();
    let mut parts = Vec::new();
    for (neutral, is_stored) in [(Vec3::ZERO, true), (Vec3::ZERO, true), (Vec3::ONE, has_scale)] {
        let mut part = Vec::new();
        let mut word = 0;
        for track in 0..tracks {
            if track % 16 == 0 && is_stored {
                word = modes.u32()?;
            }
            let samples = match word >> (30 - 2 * (track % 16)) & 3 {
                0 => Some(vec![neutral]),
                1 => constants.next(),
                _ => moving.next(),
            };
            let Some(samples) = samples.filter(|samples| !samples.is_empty()) else { bail!("a clip lacks a track") };
            part.push(samples);
        }
        parts.push(part);
    }
    Ok(parts)
}

/// Rotations, positions and scales in one list. Rotations are stored in groups, one field of the whole group at a time.
fn read_records<const N: usize>(
    reader: &mut Reader<'_>,
    [rotations, positions, scales]: [usize; 3],
) -> Result<Vec<[f32; N]>> {
    let mut numbers = Reader::new(reader.items(rotations + positions + scales, size_of::<[f32; N]>())?);
    let mut records = vec![[0.0; N]; rotations];
    for group in records.chunks_mut(LANES) {
        for field in 0..N {
            for record in group.iter_mut() {
                record[field] = numbers.f32()?;
            }
        }
    }
    for _ in 0..positions + scales {
        records.push(read_reals(&mut numbers)?);
    }
    Ok(records)
}

fn read_segment(
    mut reader: Reader<'_>,
    sample_count: usize,
    rotations: usize,
    has_windows: bool,
    ranges: &[Range],
    moving: &mut [Samples],
) -> Result<()> {
    let padded = rotations.next_multiple_of(LANES);
    let slot_count = padded + ranges.len() - rotations;
    let slot_of = |part: usize| if part < rotations { part } else { part - rotations + padded };
    let widths = reader.take(slot_count)?;
    reader.take(reader.position() % 2)?;
    let windows = reader.items(if has_windows { slot_count } else { 0 }, 6)?;
    reader.take(reader.position().next_multiple_of(4) - reader.position())?;
    let window_of = |part: usize| -> [u8; 6] {
        let slot = slot_of(part);
        let place = |field: usize| {
            if part < rotations { slot / LANES * 6 * LANES + field * LANES + slot % LANES } else { 6 * slot + field }
        };
        std::array::from_fn(|field| windows.get(place(field)).copied().unwrap_or(if field < 3 { 0 } else { u8::MAX }))
    };
    ensure!(ranges.len().saturating_mul(sample_count) <= 3 * MAX_SAMPLES_IN_ALL, "a clip has too many samples");
    let mut stream = Bits::new(reader);
    for _ in 0..sample_count {
        for (part, range) in ranges.iter().enumerate() {
            let window = window_of(part);
            let value = match widths[slot_of(part)] {
                RAW_IN_TRANSFORM_CLIP => stream.vector(FLOAT_BITS)?,
                // The window's bytes then hold the value itself.
                0 => {
                    let from_bytes = if part < rotations { u16::from_be_bytes } else { u16::from_le_bytes };
                    let pairs: [[u8; 2]; 3] = bytemuck::cast(window);
                    range.at(Vec3::from(pairs.map(|pair| f32::from(from_bytes(pair)) / f32::from(u16::MAX))))
                }
                width => range.at(Range::of(window.map(|byte| f32::from(byte) / 255.0)).at(stream.vector(width)?)),
            };
            moving[part].push(value);
        }
    }
    Ok(())
}
