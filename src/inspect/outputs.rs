//! Tells a build's files from the others in a game's folder, and pairs those of two folders.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::pack_lists;
use crate::blk::{self, Block, Roots, binary};
use crate::diagnostic::{Diagnostic, Result};
use crate::{files, text};

const PACK_ENDINGS: [&str; 3] = [".dxp.bin", ".grp", ".ddsx"];
const MAX_BLK_SIZE: u64 = 256 << 20;
/// How far above a pack its description files are looked for.
const FOLDERS_ABOVE: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    Pack,
    /// An archive with a pack list.
    Index,
    List,
    Description,
}

/// One file on either side, or on both.
pub struct Pair {
    /// From the folder, with `/`.
    pub name: String,
    pub kind: Output,
    pub old: Option<PathBuf>,
    pub new: Option<PathBuf>,
}

pub fn read_blk(path: &Path) -> Result<Block> {
    let bytes = files::read_limited(path, MAX_BLK_SIZE)?;
    Ok(blk::load_bytes(&bytes, path, &Roots::new(path.parent().unwrap_or(path)), &mut Vec::new())?.root)
}

/// `None` for a file of the game's own.
pub fn kind_of(path: &Path) -> Option<Output> {
    let name = path.file_name()?.to_string_lossy();
    let has_ending = |ending: &str| text::strip_suffix_folded(&name, ending).is_some();
    if PACK_ENDINGS.into_iter().any(has_ending) {
        Some(Output::Pack)
    } else if has_ending(".vromfs.bin") {
        (has_ending("grp_hdr.vromfs.bin") || !pack_lists::in_archive(path).is_empty()).then_some(Output::Index)
    } else if has_ending(".blk") {
        pack_lists::in_text(path).map(|_| Output::List)
    } else {
        (has_ending(".bin") && is_binary_blk(path)).then_some(Output::Description)
    }
}

fn is_binary_blk(path: &Path) -> bool {
    let mut start = [0; 4];
    let may_be =
        files::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && binary::is_binary(&start);
    may_be && read_blk(path).is_ok()
}

/// Two folders give all the outputs below them, paired by their paths in any letter case. Two files give one pair.
pub fn pairs(old: &Path, new: &Path) -> Result<Vec<Pair>> {
    for path in [old, new] {
        path.metadata().map_err(|error| Diagnostic::io("read", path, &error))?;
    }
    if old.is_dir() != new.is_dir() {
        let (folder, file) = if old.is_dir() { (old, new) } else { (new, old) };
        let error = Diagnostic::error(format!("this is a folder, but {} is a file", file.display())).in_file(folder);
        return Err(error.with_help("name two files, or two folders"));
    }
    if !old.is_dir() {
        let name = new.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let kind = kind_of(old).or_else(|| kind_of(new)).unwrap_or(Output::Pack);
        return Ok(vec![Pair { name, kind, old: Some(old.to_owned()), new: Some(new.to_owned()) }]);
    }
    let mut pairs: BTreeMap<String, Pair> = BTreeMap::new();
    for (name, kind, path) in outputs_below(old)? {
        pairs.insert(name.to_lowercase(), Pair { name, kind, old: Some(path), new: None });
    }
    for (name, kind, path) in outputs_below(new)? {
        pairs.entry(name.to_lowercase()).or_insert(Pair { name, kind, old: None, new: None }).new = Some(path);
    }
    if pairs.is_empty() {
        return Err(Diagnostic::error(format!("neither this folder nor {} holds a pack", old.display())).in_file(new));
    }
    Ok(pairs.into_values().collect())
}

fn outputs_below(folder: &Path) -> Result<Vec<(String, Output, PathBuf)>> {
    let mut found = Vec::new();
    let is_shown =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    for entry in walkdir::WalkDir::new(folder).follow_links(true).into_iter().filter_entry(is_shown) {
        let path = entry.map_err(|error| Diagnostic::io("read", folder, &error.into()))?.into_path();
        if let Some(kind) = kind_of(&path).filter(|_| path.is_file()) {
            let name = files::relative_text(path.strip_prefix(folder).unwrap_or(&path), Path::new(""));
            found.push((name, kind, path));
        }
    }
    Ok(found)
}

/// The description files in this folder, or in that of this file, and in a few above.
pub fn descriptions_above(path: &Path) -> Vec<PathBuf> {
    let path = files::absolute(path).unwrap_or_else(|_| path.to_owned());
    let folders = path.ancestors().skip(1).take(FOLDERS_ABOVE);
    let entries = folders.filter_map(|folder| std::fs::read_dir(folder).ok()).flatten().flatten();
    let is_description = |path: &PathBuf| path.extension().is_some_and(|ending| ending == "bin") && is_binary_blk(path);
    entries.map(|entry| entry.path()).filter(is_description).collect()
}
