//! The entries of one folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use rustc_hash::{FxHashMap, FxHashSet};

use super::traced::Traced;
use crate::blk::Name;
use crate::files::{self, Former};
use crate::text;

/// Emacs marks a file that is being edited with a dangling link, whose name starts like this.
const EDITOR_LOCK: &str = ".#";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Folder,
}

/// A link counts as what it leads to. Pipes and devices are left out.
#[derive(Default)]
pub struct Listing {
    pub files: Vec<Name>,
    pub folders: Vec<Name>,
    /// The real paths of those files and folders that are links.
    pub links: FxHashMap<Name, PathBuf>,
    pub broken_links: Vec<(Name, io::Error)>,
}

impl Listing {
    pub fn read(folder: &Path) -> io::Result<Self> {
        let mut listing = Self::default();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let name = Name::from(files::name_as_text(&entry.file_name()));
            let mut kind = entry.file_type()?;
            if kind.is_symlink() {
                match fs::metadata(entry.path()) {
                    Ok(target) => {
                        kind = target.file_type();
                        listing.links.insert(name.clone(), files::real_path(&entry.path()));
                    }
                    Err(_) if name.starts_with(EDITOR_LOCK) => {}
                    Err(error) => listing.broken_links.push((name.clone(), error)),
                }
            }
            if kind.is_dir() {
                listing.folders.push(name);
            } else if kind.is_file() {
                listing.files.push(name);
            }
        }
        Ok(listing)
    }

    /// Makes it the listing of an earlier revision.
    pub fn revert_to_revision(&mut self, changes: &BTreeMap<String, Former>) {
        let is_kept = |name: &Name| !changes.contains_key(name.as_str());
        self.files.retain(is_kept);
        self.broken_links.retain(|(name, _)| is_kept(name));
        self.folders.retain(is_kept);
        self.links.retain(|name, _| is_kept(name));
        for (name, former) in changes {
            match former {
                Former::Absent => {}
                Former::Folder => self.folders.push(name.into()),
                Former::File(_) => self.files.push(name.into()),
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.folders.is_empty()
    }

    /// Adds the traced files that do not exist, and the folders on the way to them.
    pub fn add_traced(&mut self, folder: &Path, traced: &Traced) {
        let mut seen = FxHashSet::default();
        for below in traced.at_or_below(folder).filter_map(|path| path.strip_prefix(folder).ok()) {
            let mut parts = below.iter();
            let Some(name) = parts.next() else { continue };
            let is_folder = parts.next().is_some();
            if seen.insert((name, is_folder)) && !folder.join(name).exists() {
                let list = if is_folder { &mut self.folders } else { &mut self.files };
                list.push(files::name_as_text(name).into());
            }
        }
    }

    /// Puts the entries in scan order.
    pub fn sort(&mut self) {
        self.files.sort_unstable_by(|left, right| text::compare_folded(left, right));
        self.folders.sort_unstable_by(|left, right| text::compare_folded(left, right));
        self.broken_links.sort_unstable_by(|(left, _), (right, _)| text::compare_folded(left, right));
    }
}
