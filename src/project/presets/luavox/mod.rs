//! A LuaVox mod, or a folder of mods. Each mod is a layer, and `overrides/` lies above them all.

mod manifest;
mod order;

use std::fs;
use std::path::{Path, PathBuf};

use super::{Preset, PresetKind};
use crate::diagnostic::{Diagnostic, Result};
use crate::files;
use crate::project::Base;
use manifest::Manifest;

const MANIFEST: &str = "mod.json";
const MODS: &str = "mods";
const ASSETS: &str = "assets";
const OVERRIDES: &str = "overrides";

pub const PRESET: Preset = Preset {
    kind: PresetKind::LuaVox,
    platform: "luavox",
    classes: &["nodestate", "model", "texture", "textureMeta", "particle", "animation", "sound", "font"],
    rules: include_str!("rules.blk"),
    names_keep_case: true,
    output: "luavox/assets",
    is_at: |folder| manifest_in(folder).is_some(),
    bases,
};

/// The folder of mods that `start` is, or in whose overrides it lies. No other folder above it counts, since one
/// stray mod in a home folder would claim everything below that.
pub fn folder_of_mods(start: &Path) -> Option<&Path> {
    let overridden = start.ancestors().filter(|folder| folder.ends_with(OVERRIDES)).filter_map(Path::parent);
    std::iter::once(start).chain(overridden).find(|folder| !manifests(folder).is_empty())
}

fn child(folder: &Path, name: &str) -> PathBuf {
    let exact = folder.join(name);
    files::find(&exact).ok().flatten().unwrap_or(exact)
}

fn manifest_in(folder: &Path) -> Option<PathBuf> {
    Some(folder.join(MANIFEST)).filter(|path| path.is_file())
}

/// That of the folder itself, or else those of its subfolders; and those in `mods/`.
fn manifests(folder: &Path) -> Vec<PathBuf> {
    let below = |folder: &Path| -> Vec<PathBuf> {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let visible = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        visible.filter_map(|entry| manifest_in(&entry.path())).collect()
    };
    let mut found = manifest_in(folder).map_or_else(|| below(folder), |own| vec![own]);
    found.extend(below(&child(folder, MODS)));
    found.sort();
    found
}

/// A folder of domains, which is the `assets` child if there is one.
fn root(folder: &Path) -> PathBuf {
    Some(child(folder, ASSETS)).filter(|assets| assets.is_dir()).unwrap_or_else(|| folder.to_path_buf())
}

fn bases(folder: &Path, complaints: &mut Vec<Diagnostic>) -> Result<Vec<Base>> {
    let (paths, mut errors) = (manifests(folder), Vec::new());
    let read = |path: &PathBuf| Manifest::read(path, complaints).map_err(|error| errors.push(error)).ok();
    let mods: Vec<_> = paths.iter().filter_map(read).collect();
    let loaded = if errors.is_empty() { order::load_order(&mods, &mut errors) } else { Vec::new() };
    if let Some(last) = errors.pop() {
        complaints.append(&mut errors);
        return Err(last);
    }
    let layers = loaded.iter().map(|each| (child(&each.folder, ASSETS), Some(each.at)));
    let resource_pack = mods.is_empty().then(|| (root(folder), None));
    Ok(Base::layers(layers.chain(resource_pack).chain([(root(&child(folder, OVERRIDES)), None)])).collect())
}
