//! Whether the game would see the same thing in two builds, whichever tools made them.
//!
//! A comparison fails with a [`Diagnostic`] whose message says what differs.

mod clip;
mod collision;
mod distance;
mod effect;
mod model;
mod numbers;
mod outline;
mod picture;
mod side_files;
mod texture;
mod triangles;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use self::numbers::{TOLERANCE, same, same_names, same_trees};
pub use self::picture::Tolerance;
use self::side_files::Descriptions;
use super::diff::{by_identity, equal_but_for_padding};
use super::outputs::{self, Output, Pair};
use super::texture::{Library, Record};
use super::{Content, Entry, Pack};
use crate::classes::{self, Framing};
use crate::diagnostic::{self, Diagnostic, Result, ensure};
use crate::files;
use crate::formats::collision::Collision;

/// Bodies pass through their principal axes, which costs precision.
const PHYSICS_TOLERANCE: f32 = 1e-3;

#[derive(Default)]
pub struct Findings {
    pub differences: Vec<Difference>,
    pub file_count: usize,
    pub asset_count: usize,
    /// Of the textures that count as the same, the one whose pictures are furthest apart, with its decibels.
    pub furthest_texture: Option<(String, f64)>,
    /// About what could not be read, and so is not known to be the same.
    pub errors: Vec<Diagnostic>,
}

pub struct Difference {
    pub file: String,
    /// `None` if it is about the file as a whole.
    pub name: Option<String>,
    pub class: Option<String>,
    pub what: String,
}

/// All the packs of one build, since a texture's base and a model's materials may be in another file.
struct Side<'a> {
    packs: &'a BTreeMap<&'a str, Pack>,
    library: Library<'a>,
    descriptions: Descriptions,
    /// In lower case.
    resource_names: FxHashSet<String>,
}

enum Failure {
    Differs(Diagnostic),
    Unreadable(Diagnostic),
}

impl From<Diagnostic> for Failure {
    fn from(difference: Diagnostic) -> Self {
        Self::Differs(difference)
    }
}

/// `old` and `new` are two files or two folders.
pub fn compare(old: &Path, new: &Path, tolerance: Tolerance) -> Result<Findings> {
    let pairs = outputs::pairs(old, new)?;
    let mut findings = Findings { file_count: pairs.len(), ..Findings::default() };
    let choices: [fn(&Pair) -> Option<&PathBuf>; 2] = [|pair| pair.old.as_ref(), |pair| pair.new.as_ref()];
    let packs = choices.map(|choose| open_packs(&pairs, choose, &mut findings.errors));
    let sides = [0, 1].map(|side| {
        let below = pairs.iter().filter(|pair| pair.kind == Output::Description).filter_map(choices[side]);
        let below = below.filter_map(|path| files::absolute(path).ok());
        let descriptions = Descriptions::read(below.chain(outputs::descriptions_above([old, new][side])));
        let resources = packs[side].values().flat_map(|pack| &pack.entries).filter(|entry| entry.header().is_none());
        let resource_names = resources.map(|entry| entry.name.to_ascii_lowercase().to_string()).collect();
        Side { packs: &packs[side], library: Library::new(packs[side].values()), descriptions, resource_names }
    });
    let found: Vec<Findings> = pairs.par_iter().map(|pair| compare_files(pair, &sides, tolerance)).collect();
    for mut more in found {
        findings.differences.append(&mut more.differences);
        findings.errors.append(&mut more.errors);
        findings.asset_count += more.asset_count;
        if let Some((name, decibels)) = more.furthest_texture {
            findings.note_texture(&name, decibels);
        }
    }
    diagnostic::remove_repeats(&mut findings.errors);
    Ok(findings)
}

fn open_packs<'a>(
    pairs: &'a [Pair],
    choose: fn(&Pair) -> Option<&PathBuf>,
    errors: &mut Vec<Diagnostic>,
) -> BTreeMap<&'a str, Pack> {
    let paths = pairs
        .iter()
        .filter(|pair| pair.kind == Output::Pack)
        .filter_map(|pair| Some((pair.name.as_str(), choose(pair)?)));
    let opened: Vec<_> =
        paths.collect::<Vec<_>>().into_par_iter().map(|(name, path)| Ok((name, Pack::open(path)?))).collect();
    opened.into_iter().filter_map(|pack: Result<_>| pack.map_err(|error| errors.push(error)).ok()).collect()
}

impl Findings {
    pub fn are_equivalent(&self) -> bool {
        self.differences.is_empty() && self.errors.is_empty()
    }

    fn note(&mut self, pair: &Pair, entry: Option<&Entry>, what: impl Into<String>) {
        let class = entry.and_then(|entry| if entry.header().is_some() { Some("tex".into()) } else { entry.class() });
        self.differences.push(Difference {
            file: pair.name.clone(),
            name: entry.map(|entry| entry.name.to_string()),
            class: class.map(String::from),
            what: what.into(),
        });
    }

    fn note_texture(&mut self, name: &str, decibels: f64) {
        if self.furthest_texture.as_ref().is_none_or(|(_, furthest)| decibels < *furthest) {
            self.furthest_texture = Some((name.to_owned(), decibels));
        }
    }
}

fn compare_files(pair: &Pair, sides: &[Side<'_>; 2], tolerance: Tolerance) -> Findings {
    let mut findings = Findings::default();
    let packs = sides.each_ref().map(|side| side.packs.get(pair.name.as_str()));
    let (Some(old), Some(new)) = (&pair.old, &pair.new) else {
        let what = if pair.old.is_some() { "it is gone" } else { "it is new" };
        findings.note(pair, None, what);
        for entry in packs.into_iter().flatten().flat_map(|pack| &pack.entries) {
            findings.asset_count += 1;
            findings.note(pair, Some(entry), format!("{what}, with its pack"));
        }
        return findings;
    };
    if let [Some(old), Some(new)] = packs {
        compare_packs(pair, [old, new], sides, tolerance, &mut findings);
    } else if pair.kind != Output::Pack {
        match side_files::compare(pair.kind, old, new, &sides[1].resource_names) {
            Ok(differences) => findings.differences.extend(differences.into_iter().map(|(name, difference)| {
                Difference { file: pair.name.clone(), name, class: None, what: difference.message.clone() }
            })),
            Err(error) => findings.errors.push(error),
        }
    }
    findings
}

fn compare_packs<'a>(
    pair: &Pair,
    packs: [&'a Pack; 2],
    sides: &[Side<'a>; 2],
    tolerance: Tolerance,
    findings: &mut Findings,
) {
    if let Err(difference) = same("kind of file", &packs[0].kind, &packs[1].kind) {
        findings.note(pair, None, &difference.message);
    }
    let [old_entries, mut new_entries] = packs.map(by_identity);
    let mut shared = Vec::new();
    findings.asset_count = old_entries.len();
    for (identity, entry) in old_entries {
        match new_entries.remove(&identity) {
            Some(counterpart) => shared.push([entry, counterpart]),
            None => findings.note(pair, Some(entry), "it is gone"),
        }
    }
    findings.asset_count += new_entries.len();
    for entry in new_entries.into_values() {
        findings.note(pair, Some(entry), "it is new");
    }
    let results: Vec<_> = shared.par_iter().map(|&entries| compare_entries(packs, entries, sides, tolerance)).collect();
    for ([_, entry], result) in shared.into_iter().zip(results) {
        match result {
            Ok(None) => {}
            Ok(Some(decibels)) => findings.note_texture(&entry.name, decibels),
            Err(Failure::Differs(difference)) => findings.note(pair, Some(entry), &difference.message),
            Err(Failure::Unreadable(error)) => findings.errors.push(error),
        }
    }
}

fn compare_entries<'a>(
    packs: [&'a Pack; 2],
    entries: [&'a Entry; 2],
    sides: &[Side<'a>; 2],
    tolerance: Tolerance,
) -> Result<Option<f64>, Failure> {
    match (&entries[0].content, &entries[1].content) {
        (Content::Texture { header: before, fields: old_fields }, Content::Texture { header: now, fields }) => {
            same("sampler fields", old_fields, fields)?;
            let records = [(0, before), (1, now)].map(|(side, header)| Record {
                pack: packs[side],
                entry: entries[side],
                header,
            });
            Ok(texture::compare(records, [&sides[0].library, &sides[1].library], tolerance)?)
        }
        (Content::Resource { references: before, .. }, Content::Resource { references: now, .. }) => {
            let [before, now] = [before, now].map(|names| names.iter().map(|name| name.as_deref().unwrap_or("-")));
            same_names("references", before, now)?;
            compare_resources(packs, entries, sides).map(|()| None)
        }
        _ => compare_resources(packs, entries, sides).map(|()| None),
    }
}

fn compare_resources(packs: [&Pack; 2], entries: [&Entry; 2], sides: &[Side<'_>; 2]) -> Result<(), Failure> {
    let class = entries[0].class().unwrap_or_default();
    let stored = both(packs, entries, |side| packs[side].read(entries[side]))?;
    let is_model = classes::named(None, &class).is_some_and(|class| matches!(class.framing, Framing::Model));
    if is_model {
        let is_dynamic = class == "dynModel";
        let paths = both(packs, entries, |side| files::absolute(&packs[side].path))?;
        let described = [0, 1].map(|side| sides[side].descriptions.find(&paths[side], &entries[side].name, is_dynamic));
        let [old, new] = both(packs, entries, |side| {
            model::Model::read(&stored[side], is_dynamic, described[side].map(|(_, block)| block))
        })?;
        if let [Some((old_file, _)), Some((new_file, _))] = described
            && old_file == new_file
            && paths[0] != paths[1]
            && old.is_described()
        {
            let error =
                Diagnostic::error("both packs would take their materials from this file, so they cannot be compared");
            let error =
                error.in_file(old_file).with_help("keep each build in a folder of its own, with its description files");
            return Err(Failure::Unreadable(error));
        }
        return Ok(model::compare(&old, &new)?);
    }
    if equal_but_for_padding(&stored[0], &stored[1]) {
        return Ok(());
    }
    let compared = match &*class {
        "collision" => {
            both(packs, entries, |side| Collision::read(&stored[side])).map(|[old, new]| collision::compare(&old, &new))
        }
        "a2d" => both(packs, entries, |side| clip::Animation::read(&stored[side]))
            .map(|[old, new]| clip::compare(&old, &new)),
        "fx" => both(packs, entries, |side| effect::Effect::read(&stored[side]))
            .map(|[old, new]| effect::compare(&old, &new)),
        _ => both(packs, entries, |side| outline::of(&class, &stored[side])).map(|[old, new]| {
            ensure!(old.is_some() && new.is_some(), "its data differ");
            let tolerance = if class == "physObj" { PHYSICS_TOLERANCE } else { TOLERANCE };
            same_trees(&old.unwrap_or_default(), &new.unwrap_or_default(), tolerance)
        }),
    };
    Ok(compared??)
}

/// Reads the old and the new entry. An error names the one that failed.
fn both<T>(packs: [&Pack; 2], entries: [&Entry; 2], read: impl Fn(usize) -> Result<T>) -> Result<[T; 2], Failure> {
    let [old, new] =
        [0, 1].map(|side| read(side).map_err(|error| Failure::Unreadable(packs[side].blame(entries[side], error))));
    Ok([old?, new?])
}
