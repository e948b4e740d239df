//! What was added, removed and changed between two packs of one kind. How and where an entry is stored is no change.

use std::collections::BTreeMap;
use std::mem::discriminant;

use rayon::prelude::*;

use super::texture::{Library, Record, decode};
use super::{Content, Entry, Pack};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::ddsx::{Header, Packing, Shape, Texture, flag};
use crate::pixels::swizzle::ALPHA;

/// A resource is followed by zeros up to a multiple of this, unless it is the last.
const RESOURCE_ALIGNMENT: usize = 16;

#[derive(Default)]
pub struct Diff<'a> {
    pub added: Vec<&'a Entry>,
    pub removed: Vec<&'a Entry>,
    pub changed: Vec<Change<'a>>,
    pub unchanged: usize,
    /// About entries that could not be compared, or not in full.
    pub diagnostics: Vec<Diagnostic>,
}

impl Diff<'_> {
    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty() && self.changed.is_empty()
    }
}

pub struct Change<'a> {
    pub old: &'a Entry,
    pub new: &'a Entry,
    /// What differs, such as `format` or `references`.
    pub aspects: Vec<&'static str>,
    /// A texture's levels of the sizes that both versions have, largest first.
    pub levels: Vec<LevelChange>,
    warning: Option<Diagnostic>,
}

pub struct LevelChange {
    pub width: usize,
    pub height: usize,
    /// The peak signal-to-noise ratio. `None` if the pixels are equal.
    pub decibels: Option<f64>,
}

pub fn diff<'a>(old: &'a Pack, new: &'a Pack) -> Result<Diff<'a>> {
    if discriminant(&old.kind) != discriminant(&new.kind) {
        let message = format!("this is a {}, but {} is a {}", new.kind.noun(), old.path.display(), old.kind.noun());
        return Err(Diagnostic::error(message).in_file(&new.path));
    }
    let (old_entries, mut new_entries) = (by_identity(old), by_identity(new));
    let (mut diff, mut pairs) = (Diff::default(), Vec::new());
    for (identity, entry) in old_entries {
        match new_entries.remove(&identity) {
            Some(counterpart) => pairs.push([entry, counterpart]),
            None => diff.removed.push(entry),
        }
    }
    diff.added = new_entries.into_values().collect();

    let sides = [old, new].map(|pack| Side { pack, library: Library::new([pack]) });
    for result in pairs.into_par_iter().map(|entries| compare(&sides, entries)).collect::<Vec<_>>() {
        match result {
            Ok(change) if change.aspects.is_empty() => diff.unchanged += 1,
            Ok(mut change) => {
                diff.diagnostics.extend(change.warning.take());
                diff.changed.push(change);
            }
            Err(error) => diff.diagnostics.push(error),
        }
    }
    Ok(diff)
}

/// By name in lower case, class, and the number of earlier entries that have both.
pub(super) fn by_identity(pack: &Pack) -> BTreeMap<(impl Ord + use<>, usize), &Entry> {
    let mut repeats = BTreeMap::new();
    let mut entries = BTreeMap::new();
    for entry in &pack.entries {
        let key = (entry.name.to_ascii_lowercase(), entry.class());
        let repeat = *repeats.entry(key.clone()).and_modify(|count| *count += 1).or_insert(0);
        entries.insert((key, repeat), entry);
    }
    entries
}

struct Side<'a> {
    pack: &'a Pack,
    library: Library<'a>,
}

/// Does the same to the old and the new entry. An error names the one that failed.
fn both<'a, T>(
    sides: &[Side<'a>; 2],
    entries: [&'a Entry; 2],
    work: impl Fn(&Side<'a>, &'a Entry) -> Result<T>,
) -> Result<[T; 2]> {
    let [old, new] =
        [0, 1].map(|at| work(&sides[at], entries[at]).map_err(|error| sides[at].pack.blame(entries[at], error)));
    Ok([old?, new?])
}

fn compare<'a>(sides: &[Side<'a>; 2], entries: [&'a Entry; 2]) -> Result<Change<'a>> {
    let [old, new] = entries;
    let [old_bytes, new_bytes] = both(sides, entries, |side, entry| side.pack.read(entry))?;
    let mut change = Change { old, new, aspects: Vec::new(), levels: Vec::new(), warning: None };
    change.note("name", old.name != new.name);
    match (&old.content, &new.content) {
        (Content::Texture { header: before, fields: old_fields }, Content::Texture { header: after, fields }) => {
            change.compare_headers(before, after);
            change.note("fields", old_fields != fields);
            if before != after || old_bytes != new_bytes || after.has(flag::DIFFERENCE) {
                change.compare_pixels(sides, old_bytes == new_bytes)?;
            }
        }
        (Content::Resource { references: before, .. }, Content::Resource { references: after, .. }) => {
            change.note("references", before != after);
            change.note("data", !equal_but_for_padding(&old_bytes, &new_bytes));
        }
        _ => change.note("data", old_bytes != new_bytes),
    }
    Ok(change)
}

pub(super) fn equal_but_for_padding(left: &[u8], right: &[u8]) -> bool {
    let (short, long) = if left.len() <= right.len() { (left, right) } else { (right, left) };
    long.strip_prefix(short).is_some_and(|rest| {
        rest.is_empty()
            || long.len() == short.len().next_multiple_of(RESOURCE_ALIGNMENT) && rest.iter().all(|&it| it == 0)
    })
}

impl<'a> Change<'a> {
    fn note(&mut self, aspect: &'static str, differs: bool) {
        self.aspects.extend(differs.then_some(aspect));
    }

    fn compare_headers(&mut self, old: &Header, new: &Header) {
        let size = |header: &Header| (header.width, header.height, header.depth);
        let levels = |header: &Header| (header.levels, header.hq_levels);
        let quality = |header: &Header| (header.skip_at_medium, header.skip_at_low);
        self.note("format", old.format_code != new.format_code);
        self.note("size", size(old) != size(new));
        self.note("levels", levels(old) != levels(new));
        self.note("quality", quality(old) != quality(new));
        self.note("flags", (old.flags ^ new.flags) & !flag::SMALLEST_FIRST != 0);
    }

    fn compare_pixels(&mut self, sides: &[Side<'a>; 2], is_stored_alike: bool) -> Result<()> {
        let entries = [self.old, self.new];
        if entries.iter().any(|entry| entry.header().is_some_and(Header::is_empty)) {
            return Ok(());
        }
        let record = |side: &Side<'a>, entry| Record::of(side.pack, entry).expect("both entries are textures");
        let has_oodle = entries.iter().any(|entry| entry.header().is_some_and(|it| it.packing == Packing::Oodle));
        let payloads = (!has_oodle).then(|| both(sides, entries, |side, entry| record(side, entry).payload()));
        let payloads = payloads.transpose()?;
        let payloads_differ = payloads.as_ref().map_or(!is_stored_alike, |[old, new]| old != new);
        let mip_parameters = |at: usize| Some(entries[at].header()?.mip_parameters(&payloads.as_ref()?[at]));
        self.note("mip filter", mip_parameters(0) != mip_parameters(1));
        drop(payloads);

        // The payloads are sound, so what fails now is a closed packing, a missing base or a format without a decoder.
        let textures = both(sides, entries, |side, entry| side.library.texture(record(side, entry)));
        let differ = textures.as_ref().map_or(payloads_differ, |[old, new]| old.levels != new.levels);
        self.note("data", differ);
        if differ || self.aspects.contains(&"format") {
            match textures.and_then(|[old, new]| level_changes(&old, &new)) {
                Ok(levels) => self.levels = levels,
                Err(error) => {
                    let error = if error.location.is_some() { error } else { sides[1].pack.blame(self.new, error) };
                    self.warning =
                        Some(Diagnostic::warning(format!("no dB figure: {}", error.message)).at(error.location));
                }
            }
        }
        Ok(())
    }
}

fn level_changes(old: &Texture, new: &Texture) -> Result<Vec<LevelChange>> {
    let mut changes = Vec::new();
    for (level, bytes) in new.levels.iter().enumerate() {
        let shape = new.shape.at_level(level);
        let old_shape = Shape { format: old.shape.format, ..shape };
        if let Some(old_level) = (0..old.levels.len()).find(|&level| old.shape.at_level(level) == old_shape) {
            let decibels = decibels([(old_shape, &old.levels[old_level]), (shape, bytes)])?;
            changes.push(LevelChange { width: shape.width, height: shape.height, decibels });
        }
    }
    Ok(changes)
}

/// Over red, green and blue, and over alpha too unless both levels are opaque. The peak is 1, or the largest value.
fn decibels(levels: [(Shape, &[u8]); 2]) -> Result<Option<f64>> {
    let [old, new] = levels.map(|(shape, bytes)| decode(shape, bytes));
    let sides = [old?, new?];
    let count = sides[0].0.texels.len();
    let (mut squares, mut peak, mut has_alpha) = (0.0, 1.0_f32, false);
    for at in 0..count {
        let [old, new] = sides.each_ref().map(|(bytes, floats)| match floats {
            Some(floats) => floats.texels[at].map(|value| if value.is_finite() { value } else { 0.0 }),
            None => bytes.texels[at].map(|byte| f32::from(byte) / 255.0),
        });
        has_alpha |= old[ALPHA] != 1.0 || new[ALPHA] != 1.0;
        for (old, new) in old.into_iter().zip(new) {
            squares += (f64::from(old) - f64::from(new)).powi(2);
            peak = peak.max(old).max(new);
        }
    }
    let mean = squares / (count * (ALPHA + usize::from(has_alpha))) as f64;
    Ok((mean > 0.0).then(|| 10.0 * (f64::from(peak).powi(2) / mean).log10()))
}
