//! The places where a change calls for a build.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use notify::RecursiveMode;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::build::Inputs;
use crate::files::{self, Finder};

/// The longest chain of links that is followed. It also ends a cycle.
const MAX_LINK_HOPS: usize = 40;

/// All paths are real, so that a folder has one watch however it is reached.
#[derive(Default)]
pub struct Interests {
    /// The folders in which every entry counts.
    listed: BTreeSet<PathBuf>,
    /// Other folders, each with the names that count, in lower case.
    named: FxHashMap<PathBuf, FxHashSet<String>>,
    /// The folders that blkbuild itself fills.
    own: Vec<PathBuf>,
}

impl Interests {
    pub fn new(project: &Path, inputs: Inputs) -> Self {
        let mut interests = Self {
            listed: inputs.folders.into_iter().filter(|folder| folder.is_dir()).collect(),
            named: FxHashMap::default(),
            own: inputs.unscanned.iter().map(|folder| files::real_path(folder)).collect(),
        };
        let finder = Finder::default();
        let mut real_folders = FxHashMap::default();
        for mut path in inputs.finder.take_noted().into_iter().chain([project.to_path_buf()]) {
            for _ in 0..MAX_LINK_HOPS {
                let Some(target) = interests.add(&path, &finder, &mut real_folders) else { break };
                path = target;
            }
        }
        interests
    }

    /// Adds a path that was read, or the first missing part of one that was looked for. For a link, returns its target.
    fn add(&mut self, path: &Path, finder: &Finder, real_folders: &mut FxHashMap<PathBuf, PathBuf>) -> Option<PathBuf> {
        let (entry, kind) = match fs::symlink_metadata(path) {
            Ok(metadata) => (path.to_path_buf(), Some(metadata.file_type())),
            Err(_) => {
                let respelled = finder.respell(path).unwrap_or_else(|_| path.to_path_buf());
                let entry = respelled.ancestors().find(|part| part.parent().is_some_and(Path::is_dir))?;
                (entry.to_path_buf(), fs::symlink_metadata(entry).ok().map(|metadata| metadata.file_type()))
            }
        };
        if kind.is_some_and(|kind| kind.is_dir()) {
            self.listed.insert(files::real_path(&entry));
            return None;
        }
        let folder = entry.parent()?;
        let folder = real_folders.entry(folder.to_path_buf()).or_insert_with(|| files::real_path(folder));
        if !self.listed.contains(folder) {
            self.named.entry(folder.clone()).or_default().insert(files::folded(entry.file_name()?));
        }
        if kind?.is_symlink() { Some(folder.join(fs::read_link(&entry).ok()?)) } else { None }
    }

    /// The folders to watch. With `as_trees`, one recursive watch stands for all those at and below a listed folder.
    pub fn watches(&self, as_trees: bool) -> BTreeMap<PathBuf, RecursiveMode> {
        let is_covered =
            |folder: &Path| as_trees && folder.ancestors().skip(1).any(|above| self.listed.contains(above));
        let listed_mode = if as_trees { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
        let named = self.named.keys().map(|folder| (folder, RecursiveMode::NonRecursive));
        let all = named.chain(self.listed.iter().map(|folder| (folder, listed_mode)));
        all.filter(|(folder, _)| !is_covered(folder)).map(|(folder, mode)| (folder.clone(), mode)).collect()
    }

    /// Whether a change of this file or folder could change the build.
    pub fn include(&self, path: &Path) -> bool {
        if self.listed.contains(path) || self.named.contains_key(path) {
            return true;
        }
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return false };
        if files::is_partial(name) || self.own.iter().any(|own| own == path) {
            return false;
        }
        self.listed.contains(folder) || self.named.get(folder).is_some_and(|names| names.contains(&files::folded(name)))
    }
}
