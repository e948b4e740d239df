//! Collects a target's first inputs.

use std::path::{Path, PathBuf};

use super::journal::Input;
use super::mutate::MAX_LENGTH;
use super::setting;
use super::targets::Target;

const OWN_FOLDERS: [&str; 3] = ["tools/fuzz/seeds", "tests/data", "examples"];
/// What an export of an example leaves, which must not change a seeded run.
const OUTPUT_FOLDERS: [&str; 2] = ["build", ".blkbuild"];

/// From our own small files and the folders in `BLKBUILD_FUZZ_SEEDS`, in a fixed order and without repeats.
pub fn collect(target: &Target) -> Vec<Input> {
    let own = OWN_FOLDERS.map(|folder| Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
    let extra: Vec<PathBuf> = std::env::split_paths(&setting::<String>("SEEDS").unwrap_or_default()).collect();
    let mut seen = rustc_hash::FxHashSet::default();
    let mut seeds = Vec::new();
    for origin in own.iter().chain(&extra).flat_map(|folder| files_below(folder)) {
        let name = origin.to_string_lossy().to_lowercase();
        if target.endings.iter().any(|ending| name.ends_with(ending)) {
            let derived = (target.derive)(&origin, std::fs::read(&origin).unwrap()).into_iter();
            let fresh = derived.filter(|bytes| (1..=MAX_LENGTH).contains(&bytes.len()) && seen.insert(bytes.clone()));
            seeds.extend(fresh.map(|bytes| Input { origin: origin.clone(), bytes }));
        }
    }
    assert!(!seeds.is_empty(), "there is no seed for {}", target.name);
    seeds
}

pub fn files_below(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let walk = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
    let kept = walk.filter_entry(|entry| !OUTPUT_FOLDERS.iter().any(|output| entry.file_name() == *output));
    kept.flatten().filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}
