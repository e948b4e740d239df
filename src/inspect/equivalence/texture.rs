//! Textures: the same header, and the same picture as far as two encoders can agree on one.

use super::distance::Distance;
use super::numbers::same;
use super::picture::Tolerance;
use crate::diagnostic::{Result, ensure};
use crate::formats::ddsx::{Format, Header, flag};
use crate::inspect::texture::{Library, Record};

/// daBuild fills the rest of a block at random, which spoils the colours of smaller mips.
const LEAST_MIP_SIDE: usize = 4;

/// Gives the decibels of the level that is furthest apart, or `None` if the texels are equal.
pub fn compare<'a>(
    records: [Record<'a>; 2],
    libraries: [&Library<'a>; 2],
    tolerance: Tolerance,
) -> Result<Option<f64>> {
    let [old, new] = records;
    compare_headers(old.header, new.header)?;
    let is_stored_alike = old.header == new.header && old.pack.read(old.entry)? == new.pack.read(new.entry)?;
    if old.header.is_empty() || (is_stored_alike && !old.header.has(flag::DIFFERENCE)) {
        return Ok(None);
    }
    if old.header.mip_parameter_count() > 0 {
        let (before, now) = (old.payload()?, new.payload()?);
        ensure!(
            old.header.mip_parameters(&before) == new.header.mip_parameters(&now),
            "the game makes its mips with another filter"
        );
    }
    let (before, now) = (libraries[0].texture(old)?, libraries[1].texture(new)?);
    let mut worst: Option<f64> = None;
    for (level, (old_bytes, new_bytes)) in before.levels.iter().zip(&now.levels).enumerate() {
        let shape = before.shape.at_level(level);
        let is_spoilt = level > 0 && shape.width.min(shape.height) < LEAST_MIP_SIDE && shape.format.masks().is_none();
        if old_bytes == new_bytes || (is_spoilt && tolerance.allows_any_difference()) {
            continue;
        }
        let distance = Distance::between(shape, old_bytes, new_bytes)?;
        let place = format_args!("another picture at {}x{}", shape.width, shape.height);
        tolerance.check(&distance, shape.format).map_err(|difference| difference.about(place))?;
        if distance.decibels < worst.unwrap_or(f64::INFINITY) {
            worst = Some(distance.decibels);
        }
    }
    Ok(worst)
}

fn compare_headers(old: &Header, new: &Header) -> Result<()> {
    let format =
        |header: &Header| Format::from_code(header.format_code).map_or("none".to_owned(), |format| format.to_string());
    ensure!(old.format_code == new.format_code, "format: {} -> {}", format(old), format(new));
    let size = |header: &Header| format!("{}x{}", header.width, header.height);
    ensure!(size(old) == size(new), "size: {} -> {}", size(old), size(new));
    same("depth", old.depth, new.depth)?;
    same("number of levels", old.levels, new.levels)?;
    same("levels in its $hq part", old.hq_levels, new.hq_levels)?;
    let skipped = |header: &Header| [header.skip_at_medium, header.skip_at_low, header.skip_at_lowest];
    same("levels skipped at medium, low and lowest quality", skipped(old), skipped(new))?;
    let flags = |header: &Header| header.flags & !flag::SMALLEST_FIRST;
    ensure!(flags(old) == flags(new), "flags: {:#x} -> {:#x}", flags(old), flags(new));
    same("texel size", (old.bits_per_texel, old.block_shift), (new.bits_per_texel, new.block_shift))
}
