//! A LuaVox mod, or a folder of mods. Each mod is a layer, and `overrides/` lies above them all.

mod manifest;
mod order;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use super::{Preset, PresetKind};
use crate::diagnostic::{self, Diagnostic, Result};
use crate::files::{self, Finder};
use crate::project::{Base, defaults, policy};
use manifest::Manifest;

const MANIFEST: &str = "mod.json";
const MODS: &str = "mods";
const ASSETS: &str = "assets";
const OVERRIDES: &str = "overrides";

pub const PRESET: Preset = Preset {
    kind: PresetKind::LuaVox,
    platform: "luavox",
    policy: policy::FOLDER_OF_FILES,
    rules: include_str!("rules.blk"),
    names_keep_case: true,
    output: "luavox/assets",
    // A manifest that cannot be reached counts, so that the load says what is wrong with it.
    is_at: |folder| manifest_in(folder, &Finder::default()) != Ok(None),
    bases,
};

/// The folder of mods that `start` is, or in whose overrides it lies. No other folder above it counts, since one
/// stray mod in a home folder would claim everything below that.
pub fn folder_of_mods(start: &Path) -> Option<&Path> {
    let overridden = start.ancestors().filter(|folder| folder.ends_with(OVERRIDES)).filter_map(Path::parent);
    let has_mods = |folder: &&Path| !manifests(folder, &Finder::default(), &mut Vec::new()).is_empty();
    std::iter::once(start).chain(overridden).find(has_mods)
}

fn child(folder: &Path, name: &str, finder: &Finder) -> Result<PathBuf> {
    let exact = folder.join(name);
    Ok(finder.find(&exact)?.unwrap_or(exact))
}

fn is_folder(path: &Path, finder: &Finder) -> bool {
    finder.content_of(path).is_ok_and(|path| path.is_dir())
}

fn manifest_in(folder: &Path, finder: &Finder) -> Result<Option<PathBuf>> {
    let path = folder.join(MANIFEST);
    let found = files::metadata_if_present(&finder.content_of(&path)?)?;
    Ok(found.is_some_and(|found| found.is_file()).then_some(path))
}

/// That of the folder itself, or else those of its subfolders; and those in `mods/`.
fn manifests(folder: &Path, finder: &Finder, errors: &mut Vec<Diagnostic>) -> Vec<PathBuf> {
    finder.note(&folder.join(MANIFEST));
    let mut found = match manifest_in(folder, finder).transpose() {
        Some(own) => vec![own],
        None => manifests_below(folder, finder),
    };
    match finder.find(&folder.join(MODS)) {
        Ok(Some(mods)) if is_folder(&mods, finder) => found.extend(manifests_below(&mods, finder)),
        Ok(_) => {}
        Err(error) => errors.push(error),
    }
    let mut found: Vec<_> =
        found.into_iter().filter_map(|path| path.map_err(|error| errors.push(error)).ok()).collect();
    found.sort();
    found
}

/// A subfolder that cannot be seen into is an error, since it may be a mod.
fn manifests_below(folder: &Path, finder: &Finder) -> Vec<Result<PathBuf>> {
    finder.note(folder);
    let listed = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
    let former_names = finder.changes_in(folder).ok().flatten().map(|changes| changes.keys());
    let mut names: Vec<OsString> = match listed {
        Ok(names) => names,
        Err(_) if former_names.is_some() => Vec::new(),
        Err(error) => return vec![Err(Diagnostic::io("list", folder, &error))],
    };
    names.extend(former_names.into_iter().flatten().map(|name| files::os_name(name)));
    if names.is_empty() {
        return Vec::from_iter(files::refuse_mount_point(folder).err().map(Err));
    }
    names.retain(|name| !name.as_encoded_bytes().starts_with(b"."));
    names.sort();
    names.dedup();
    let look_in = |name: &OsString| {
        let subfolder = folder.join(name);
        finder.note(&subfolder.join(MANIFEST));
        if !name.eq_ignore_ascii_case(defaults::OUTPUT_FOLDER) {
            files::refuse_mount_point(&subfolder)?;
        }
        manifest_in(&subfolder, finder)
    };
    names.iter().filter_map(|name| look_in(name).transpose()).collect()
}

/// The base of a folder of domains, which is the `assets` child if there is one.
fn domains_in(folder: &Path, finder: &Finder) -> Result<Base> {
    let assets = child(folder, ASSETS, finder)?;
    let path = if is_folder(&assets, finder) { assets } else { folder.to_path_buf() };
    Ok(Base { path, published_from: Some(folder.to_path_buf()), ..Base::default() })
}

fn bases(folder: &Path, finder: &Finder, complaints: &mut Vec<Diagnostic>) -> Result<Vec<Base>> {
    let mut errors = Vec::new();
    let paths = manifests(folder, finder, &mut errors);
    let read = |path: &PathBuf| Manifest::read(path, finder, complaints).map_err(|error| errors.push(error)).ok();
    let mods: Vec<_> = paths.iter().filter_map(read).collect();
    let loaded = if errors.is_empty() { order::load_order(&mods, &mut errors) } else { Vec::new() };
    diagnostic::remove_repeats(&mut errors);
    if let Some(last) = errors.pop() {
        complaints.append(&mut errors);
        return Err(last);
    }
    let mut bases = Vec::new();
    for each in loaded {
        let path = child(&each.folder, ASSETS, finder)?;
        bases.push(Base { path, at: Some(each.at), published_from: Some(each.folder.clone()), ..Base::default() });
    }
    if mods.is_empty() {
        // It is a resource pack.
        bases.push(domains_in(folder, finder)?);
    }
    bases.push(domains_in(&child(folder, OVERRIDES, finder)?, finder)?);
    Ok(Base::layers(bases).collect())
}
