//! Tells when two paths name one file, through links or on a file system that ignores case.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::files;

/// Resolves the links above a file, once for each folder.
#[derive(Default)]
pub struct RealFolders(FxHashMap<PathBuf, PathBuf>);

impl RealFolders {
    /// Equal for all paths that are one file on some system. The file need not exist.
    pub fn key(&mut self, path: &Path) -> String {
        files::folded(self.with_real_folder(path))
    }

    fn with_real_folder(&mut self, path: &Path) -> PathBuf {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return path.to_path_buf() };
        if let Some(real) = self.0.get(folder) {
            return real.join(name);
        }
        let real = folder.canonicalize().unwrap_or_else(|_| self.with_real_folder(folder));
        self.0.insert(folder.to_path_buf(), real.clone());
        real.join(name)
    }
}

/// A set of paths that recognises each of its files under any other spelling.
pub struct KnownPaths {
    paths: FxHashSet<PathBuf>,
    /// Made at the first path that is not spelled as in the set, which most runs never meet.
    by_key: Option<FxHashMap<String, Vec<PathBuf>>>,
    folders: RealFolders,
}

impl KnownPaths {
    pub fn new(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        Self { paths: paths.into_iter().collect(), by_key: None, folders: RealFolders::default() }
    }

    /// The path in the set that is the same file as this one.
    pub fn find(&mut self, path: &Path) -> Option<PathBuf> {
        if self.paths.contains(path) {
            return Some(path.to_path_buf());
        }
        let by_key = self.by_key.get_or_insert_with(|| {
            let mut by_key: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for known in &self.paths {
                by_key.entry(self.folders.key(known)).or_default().push(known.clone());
            }
            by_key
        });
        by_key.get(&self.folders.key(path))?.iter().find(|known| is_same_file(known, path)).cloned()
    }
}

pub fn is_same_file(left: &Path, right: &Path) -> bool {
    // The comparison opens both, which would wait for ever on a pipe.
    let can_open = |path: &Path| path.is_file() || path.is_dir();
    can_open(left) && can_open(right) && same_file::is_same_file(left, right).unwrap_or(false)
}
