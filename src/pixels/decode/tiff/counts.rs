//! The `tiff` crate takes memory for as many values as a tag claims, so the claims are checked first.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::RangeInclusive;

use crate::diagnostic::{Result, bail};

/// The tags that describe the image. The values of all others are never read.
const IMAGE_TAGS: RangeInclusive<u64> = 256..=532;
const BIG_TIFF: u64 = 43;

/// Leaves the file at its start. A directory that is cut short is left for the crate to report.
pub fn check(file: &mut (impl Read + Seek)) -> Result<()> {
    if let Ok(Some((tag, count))) = first_false_claim(file) {
        bail!("it is cut short or damaged (the file cannot hold the {count} values that its tag {tag} claims)");
    }
    file.rewind().map_err(super::super::damaged)
}

fn first_false_claim(file: &mut (impl Read + Seek)) -> io::Result<Option<(u64, u64)>> {
    let length = file.seek(SeekFrom::End(0))?;
    file.rewind()?;
    let is_big_endian = number(file, 2, true)? == u64::from(u16::from_be_bytes(*b"MM"));
    let (entries_size, word_size) = if number(file, 2, is_big_endian)? == BIG_TIFF { (8, 8) } else { (2, 4) };
    file.seek(SeekFrom::Start(word_size as u64))?;
    let directory = number(file, word_size, is_big_endian)?;
    file.seek(SeekFrom::Start(directory))?;
    for _ in 0..number(file, entries_size, is_big_endian)? {
        let [tag, _type, count, _value] = [2, 2, word_size, word_size].map(|size| number(file, size, is_big_endian));
        let (tag, count) = (tag?, count?);
        if IMAGE_TAGS.contains(&tag) && count > length {
            return Ok(Some((tag, count)));
        }
    }
    Ok(None)
}

fn number(file: &mut impl Read, size: usize, is_big_endian: bool) -> io::Result<u64> {
    let mut bytes = [0; 8];
    file.read_exact(&mut bytes[..size])?;
    if is_big_endian {
        bytes[..size].reverse();
    }
    Ok(u64::from_le_bytes(bytes))
}
