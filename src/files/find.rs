//! Finds files as Windows would, whatever the case of their names.

use std::borrow::Cow;
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::revision::{Changes, Revision};
use super::{folded, metadata_if_present, name_as_text, spelled_like};
use crate::diagnostic::{Diagnostic, Result};

/// The names in a folder, by their lower case.
type Spellings = FxHashMap<String, Vec<OsString>>;

/// Finds the inputs of one run. It lists each folder at most once, so it must not outlive the run.
#[derive(Debug, Default)]
pub struct Finder {
    listings: Mutex<FxHashMap<PathBuf, Arc<OnceLock<Spellings>>>>,
    noted: Option<Mutex<FxHashSet<PathBuf>>>,
    revision: Option<Revision>,
}

/// [`Finder::find`], for a single path.
pub fn find(path: &Path) -> Result<Option<PathBuf>> {
    Finder::default().find(path)
}

/// Like [`find`], for a place to write to: from the first part that does not exist, the path stays as written.
pub fn find_or_extend(path: &Path) -> Result<PathBuf> {
    Finder::default().respell(path)
}

impl Finder {
    /// A finder that keeps a list of every file that is read or looked for.
    pub fn noting() -> Self {
        Self { noted: Some(Mutex::default()), ..Self::default() }
    }

    /// A finder that sees the files as they were at a git revision.
    pub fn at_revision(revision: Revision) -> Self {
        Self { revision: Some(revision), ..Self::default() }
    }

    /// Where to read a path, or to ask about it. That is another place only at a revision.
    pub fn content_of<'a>(&self, path: &'a Path) -> Result<Cow<'a, Path>> {
        let stand_in = self.revision.as_ref().map(|revision| revision.stand_in(path)).transpose()?;
        Ok(stand_in.flatten().map_or(Cow::Borrowed(path), Cow::Owned))
    }

    /// [`super::read_limited`], which sees the revision.
    pub fn read(&self, path: &Path, limit: u64) -> Result<Vec<u8>> {
        super::read_limited(&self.content_of(path)?, limit)
    }

    /// How a folder differed from what is on disk. `None` unless this finder is at a revision.
    pub fn changes_in(&self, folder: &Path) -> Result<Option<&Changes>> {
        self.revision.as_ref().map_or(Ok(None), |revision| revision.changes_in(folder))
    }

    /// Adds a file that is read without being looked for.
    pub fn note(&self, path: &Path) {
        if let Some(noted) = &self.noted {
            noted.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_path_buf());
        }
    }

    pub fn take_noted(&self) -> FxHashSet<PathBuf> {
        let Some(noted) = &self.noted else { return FxHashSet::default() };
        std::mem::take(&mut noted.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// The path as written if it exists, else its one match that ignores case. Two such matches are an error.
    /// So is a path that may exist but cannot be seen, behind a dangling link or in a closed folder.
    pub fn find(&self, path: &Path) -> Result<Option<PathBuf>> {
        Ok(self.find_with_metadata(path)?.map(|(path, _)| path))
    }

    pub fn find_with_metadata(&self, path: &Path) -> Result<Option<(PathBuf, Metadata)>> {
        self.note(path);
        if let Ok(metadata) = fs::metadata(self.content_of(path)?) {
            return Ok(Some((path.to_path_buf(), metadata)));
        }
        let respelled = self.respell(path)?;
        let metadata = metadata_if_present(&self.content_of(&respelled)?)?;
        Ok(metadata.map(|metadata| (respelled, metadata)))
    }

    /// `path` with each part spelled as on disk, up to the first that does not exist.
    pub fn respell(&self, path: &Path) -> Result<PathBuf> {
        let existing = path.ancestors().find(|folder| folder.exists()).unwrap_or(Path::new(""));
        let mut found = existing.to_path_buf();
        let mut parts = path.strip_prefix(existing).unwrap_or(path).components();
        for part in parts.by_ref() {
            if found.join(part).exists() {
                found.push(part);
                continue;
            }
            let listing = self.listing(&found);
            let spellings = listing.get_or_init(|| list(&found));
            match spellings.get(&folded(part)).map_or(&[][..], Vec::as_slice) {
                [] => {
                    found.push(part);
                    break;
                }
                [name] => found.push(name),
                [first, second, ..] => {
                    let [written, first, second] = [part.as_os_str(), first, second].map(name_as_text);
                    let message = format!("`{written}` could mean `{first}` or `{second}`, which differ only in case");
                    let error = Diagnostic::error(message).in_file(&found.join(part));
                    return Err(error.with_help("rename one of them, or spell the path exactly"));
                }
            }
        }
        found.extend(parts);
        Ok(found)
    }

    /// The name that a file has on disk, if the file system takes `path` for it though their letter case differs.
    pub fn other_spelling(&self, path: &Path) -> Option<OsString> {
        let (folder, name) = (path.parent()?, path.file_name()?);
        let listing = self.listing(folder);
        match listing.get_or_init(|| list(folder)).get(&folded(name))?.as_slice() {
            [only] if only != name && path.exists() => Some(only.clone()),
            _ => None,
        }
    }

    /// `path` with its parts below `root` spelled as on disk.
    pub fn as_on_disk(&self, path: &Path, root: &Path) -> PathBuf {
        let path = spelled_like(path, root);
        let Ok(below) = path.strip_prefix(root) else { return path };
        let mut found = root.to_path_buf();
        for part in below {
            let name = self.other_spelling(&found.join(part));
            found.push(name.as_deref().unwrap_or(part));
        }
        found
    }

    fn listing(&self, folder: &Path) -> Arc<OnceLock<Spellings>> {
        let mut listings = self.listings.lock().unwrap_or_else(PoisonError::into_inner);
        listings.entry(folder.to_path_buf()).or_default().clone()
    }
}

fn list(folder: &Path) -> Spellings {
    let mut spellings = Spellings::default();
    for entry in fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten() {
        spellings.entry(folded(entry.file_name())).or_default().push(entry.file_name());
    }
    for names in spellings.values_mut() {
        names.sort();
    }
    spellings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_listed_once_for_all_lookups() {
        let folder = tempfile::tempdir().unwrap();
        let finder = Finder::default();
        for number in 0..20 {
            fs::write(folder.path().join(format!("{number}.TGA")), "").unwrap();
        }
        for number in 0..40 {
            let found = finder.find(&folder.path().join(format!("{number}.tga"))).unwrap();
            assert_eq!(found.is_some(), number < 20);
        }
        fs::write(folder.path().join("late.TGA"), "").unwrap();
        assert_eq!(finder.find(&folder.path().join("absent.tga")).unwrap(), None);
        assert_eq!(finder.listing(folder.path()).get().unwrap().len(), 20);
    }
}
