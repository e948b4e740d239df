//! Effects: the same numbers, but for curves, which may have any form with the same values.
//!
//! Only an effect's script says where its curves lie. So they are looked for where the numbers differ.

use super::numbers::same;
use crate::bytes::Reader;
use crate::diagnostic::{Result, bail};
use crate::formats::resource::{COUNTED_CURVE, read_block};

/// Of a piece. A curve of one piece is only these.
const FACTORS: usize = 4;
const MOST_PIECES: usize = 9;
const LONGEST_CURVE: usize = 2 + (MOST_PIECES - 1) + MOST_PIECES * FACTORS;
const SAMPLES: u16 = 200;
/// Of a curve's greatest value, if that is above 1. daBuild fits splines only roughly.
const CURVE_TOLERANCE: f32 = 0.004;
/// Of the greatest factor. Four bare numbers may be other settings too, so they get only what rounding needs.
const BARE_TOLERANCE: f32 = 2e-5;
const ROUNDING_STEPS: u32 = 4;

pub struct Effect {
    class: String,
    words: Vec<u32>,
}

struct Curve {
    /// In words.
    length: usize,
    /// Where each piece but the first starts.
    joints: Vec<f32>,
    pieces: Vec<[f32; FACTORS]>,
}

impl Effect {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let reader = &mut Reader::new(bytes);
        let name_length = reader.u16()?;
        let class = reader.take(name_length.into())?.escape_ascii().to_string();
        let words = read_block(reader)?.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        Ok(Self { class, words })
    }
}

pub fn compare(old: &Effect, new: &Effect) -> Result<()> {
    same("effect class", &old.class, &new.class)?;
    // Each starts after the last curve whose length differs.
    let (mut before, mut now) = (&old.words[..], &new.words[..]);
    let mut position = 0;
    while position < before.len().max(now.len()) {
        // Zeros pad the end.
        let [old_word, new_word] = [before, now].map(|words| words.get(position).copied().unwrap_or(0));
        if old_word == new_word {
            position += 1;
            continue;
        }
        let Some((old_end, new_end)) = ends_of_equal_curves(before, now, position) else {
            let number = old.words.len() - before.len() + position + 1;
            bail!("number {number} of its settings: {} -> {}", shown(old_word), shown(new_word));
        };
        position = old_end;
        if old_end != new_end {
            (before, now, position) = (&before[old_end..], &now[new_end..], 0);
        }
    }
    Ok(())
}

/// Looks for a curve around `position` that has the same values on both sides.
fn ends_of_equal_curves(old: &[u32], new: &[u32], position: usize) -> Option<(usize, usize)> {
    (position.saturating_sub(LONGEST_CURVE)..=position).find_map(|start| {
        let (old, new) = (old.get(start..)?, new.get(start..)?);
        let (before, now) = (Curve::read(old)?, Curve::read(new)?);
        let is_bare = old[0] != COUNTED_CURVE && new[0] != COUNTED_CURVE;
        let are_equal =
            if is_bare { differ_by_rounding(&old[..FACTORS], &new[..FACTORS]) } else { before.is_near(&now) };
        let ends = (start + before.length, start + now.length);
        (are_equal && ends.0.min(ends.1) > position).then_some(ends)
    })
}

fn differ_by_rounding(old: &[u32], new: &[u32]) -> bool {
    let largest = old.iter().map(|&word| f32::from_bits(word).abs()).fold(1.0, f32::max);
    let differing: Vec<_> = old.iter().copied().zip(new.iter().copied()).filter(|(old, new)| old != new).collect();
    let is_near =
        |&(old, new): &(u32, u32)| (f32::from_bits(old) - f32::from_bits(new)).abs() <= BARE_TOLERANCE * largest;
    // An edit changes one number, and a colour can look like a very small one.
    let is_edit = match differing[..] {
        [(old, new)] => old.abs_diff(new) > ROUNDING_STEPS && f32::from_bits(old) != 0.0 && f32::from_bits(new) != 0.0,
        _ => false,
    };
    !is_edit && differing.iter().all(is_near)
}

impl Curve {
    /// `None` if the words do not start with one.
    fn read(words: &[u32]) -> Option<Self> {
        let reals = |start: usize, count: usize| -> Option<Vec<f32>> {
            words.get(start..start + count)?.iter().map(|&word| as_real(word)).collect()
        };
        let pieces = |start: usize, count: usize| Some(reals(start, count * FACTORS)?.as_chunks().0.to_vec());
        match *words {
            [COUNTED_CURVE, 0, value, ..] => {
                Some(Self { length: 3, joints: Vec::new(), pieces: vec![[as_real(value)?, 0.0, 0.0, 0.0]] })
            }
            [COUNTED_CURVE, count, ..] => {
                let count = Some(count as usize).filter(|count| *count <= MOST_PIECES)?;
                let joints = reals(2, count.checked_sub(1)?)?;
                Some(Self { length: 1 + count + count * FACTORS, joints, pieces: pieces(1 + count, count)? })
            }
            _ => Some(Self { length: FACTORS, joints: Vec::new(), pieces: pieces(0, 1)? }),
        }
    }

    fn at(&self, x: f32) -> f32 {
        let piece = self.joints.iter().filter(|&&joint| joint <= x).count();
        let from_start = if piece == 0 { x } else { x - self.joints[piece - 1] };
        self.pieces[piece].iter().rev().fold(0.0, |sum, factor| sum * from_start + factor)
    }

    fn is_near(&self, other: &Self) -> bool {
        let mut places = (0..=SAMPLES).map(|sample| f32::from(sample) / f32::from(SAMPLES));
        let largest = places.clone().map(|x| self.at(x).abs()).fold(1.0, f32::max);
        places.all(|x| (self.at(x) - other.at(x)).abs() <= CURVE_TOLERANCE * largest)
    }
}

/// Whole numbers, and most colours, look like no float of a usual size.
fn as_real(word: u32) -> Option<f32> {
    Some(f32::from_bits(word)).filter(|real| *real == 0.0 || (1e-20..1e12).contains(&real.abs()))
}

fn shown(word: u32) -> String {
    match as_real(word) {
        Some(real) => real.to_string(),
        None if u16::try_from(word).is_ok() => word.to_string(),
        None => format!("{word:#010x}"),
    }
}
