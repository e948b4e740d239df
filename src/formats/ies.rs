//! IES photometry files (LM-63): how bright a lamp is in each direction.

use std::path::Path;

use super::plain_text;
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::text;

/// The numbers before the angles. Only the two counts among them matter here.
const HEAD_LENGTH: usize = 13;
const VERTICAL_COUNT_AT: usize = 3;
const HORIZONTAL_COUNT_AT: usize = 4;
/// Of either kind. It is a step of a tenth of a degree all round.
const MAX_ANGLES: usize = 3601;
const MAX_FILE_SIZE: usize = 64 << 20;

/// Angles are in degrees, and rise.
pub struct Photometry {
    /// From the lamp's axis, within 0 to 180.
    pub vertical_angles: Vec<f32>,
    /// About that axis, within one turn.
    pub horizontal_angles: Vec<f32>,
    /// For each horizontal angle, one for each vertical angle. Some are above 0.
    pub intensities: Vec<f32>,
}

pub fn read(bytes: &[u8], path: &Path) -> Result<Photometry> {
    if bytes.len() > MAX_FILE_SIZE {
        let limit = text::byte_size(MAX_FILE_SIZE as u64);
        return Err(Diagnostic::error(format!("the file is larger than the limit of {limit}")).in_file(path));
    }
    let text = plain_text::read(bytes).map_err(|error| error.in_file(path))?;
    let mut at = Location::of_file(path);
    let mut lines = text.lines().zip(1..);
    let Some((tilt, line)) = lines.find_map(|(line, number)| Some((tilt_in(line)?, number))) else {
        return Err(Diagnostic::error("no line starts with `TILT=`, so this is not an IES file").at(at));
    };
    at.line = line;
    if !tilt.eq_ignore_ascii_case("NONE") {
        let error = Diagnostic::error(format!("`TILT` is `{}`, and only `NONE` can be built", text::shortened(tilt)));
        return Err(error.at(at).with_help("export the file without tilt data"));
    }
    // Files from DOS end with a Ctrl-Z.
    let is_separator = |letter: char| letter.is_whitespace() || matches!(letter, ',' | '\u{1A}');
    let words = lines.flat_map(|(line, number)| line.split(is_separator).map(move |word| (word, number)));
    Numbers { words: words.filter(|(word, _)| !word.is_empty()), at }.photometry()
}

fn tilt_in(line: &str) -> Option<&str> {
    Some(text::strip_prefix_folded(line.trim_start(), "TILT")?.trim_start().strip_prefix('=')?.trim())
}

struct Numbers<Words> {
    /// Each with its line.
    words: Words,
    /// Of the last word that was read.
    at: Location,
}

impl<'a, Words: Iterator<Item = (&'a str, u32)>> Numbers<Words> {
    fn photometry(mut self) -> Result<Photometry> {
        let mut counts = [0; HEAD_LENGTH];
        for (position, count) in counts.iter_mut().enumerate() {
            let number = self.next("its first 13 numbers")?;
            let is_count = number.fract() == 0.0 && (1.0..=MAX_ANGLES as f32).contains(&number);
            if !is_count && matches!(position, VERTICAL_COUNT_AT | HORIZONTAL_COUNT_AT) {
                return Err(self.error(format!("a count of angles is {number}, and must be from 1 to {MAX_ANGLES}")));
            }
            *count = number as usize;
        }
        let vertical_angles = self.angles(counts[VERTICAL_COUNT_AT], "its vertical angles")?;
        if vertical_angles.iter().any(|angle| !(0.0..=180.0).contains(angle)) {
            let error = self.error("its vertical angles must lie from 0 to 180".to_owned());
            return Err(error.with_help("convert the file to type C photometry"));
        }
        let horizontal_angles = self.angles(counts[HORIZONTAL_COUNT_AT], "its horizontal angles")?;
        if horizontal_angles.iter().any(|angle| angle.abs() > 360.0 || angle - horizontal_angles[0] > 360.0) {
            return Err(self.error("its horizontal angles must lie within one turn".to_owned()));
        }
        let count = vertical_angles.len() * horizontal_angles.len();
        let intensities: Vec<f32> = (0..count).map(|_| self.next("its intensities")).collect::<Result<_>>()?;
        if intensities.iter().all(|&intensity| intensity <= 0.0) {
            return Err(self.error("none of its intensities is above 0".to_owned()));
        }
        // Some files close with a word such as `END`. A further number shows that the others were misread.
        if self.next("").is_ok() {
            let error = self.error(format!("it has more than the {count} intensities that its angles call for"));
            return Err(error.with_help("correct the counts of angles, and write decimals with a point"));
        }
        Ok(Photometry { vertical_angles, horizontal_angles, intensities })
    }

    fn angles(&mut self, count: usize, what: &str) -> Result<Vec<f32>> {
        let mut angles: Vec<f32> = Vec::new();
        for _ in 0..count {
            let angle = self.next(what)?;
            if let Some(previous) = angles.last().filter(|&&previous| angle <= previous) {
                return Err(self.error(format!("{what} must rise, but {angle} follows {previous}")));
            }
            angles.push(angle);
        }
        Ok(angles)
    }

    fn next(&mut self, what: &str) -> Result<f32> {
        let Some((word, line)) = self.words.next() else {
            return Err(self.error(format!("the file ends within {what}")));
        };
        self.at.line = line;
        let number = word.parse().ok().filter(|number: &f32| number.is_finite());
        number.ok_or_else(|| self.error(format!("`{}` is among {what}, and is not a number", text::shortened(word))))
    }

    fn error(&self, message: String) -> Diagnostic {
        Diagnostic::error(message).at(self.at)
    }
}
