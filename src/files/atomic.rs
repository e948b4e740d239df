//! Writing files so that nothing half-written is ever visible.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::{NamedTempFile, TempPath};
use walkdir::WalkDir;

use super::windows;
use crate::diagnostic::{Diagnostic, Result};

/// How the names of files still being written start and end.
const PARTIAL_PREFIX: &str = ".blkbuild-";
const PARTIAL_SUFFIX: &str = ".partial";

/// The [`AtomicFile`]s being written.
static PARTIAL_FILES: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// A file that appears under its name only once it is whole. Dropped uncommitted, it leaves nothing behind.
pub struct AtomicFile {
    path: PathBuf,
    writer: BufWriter<NamedTempFile>,
    registration: Registration,
}

/// Keeps a path in [`PARTIAL_FILES`] for as long as it lives.
struct Registration(PathBuf);

impl Drop for Registration {
    fn drop(&mut self) {
        partial_files().remove(&self.0);
    }
}

fn partial_files() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    PARTIAL_FILES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Deletes every file that is still being written, and runs `exit` before another can be started.
pub fn discard_partial_files_and(exit: impl FnOnce()) {
    let partial = partial_files();
    partial.iter().for_each(|path| drop(fs::remove_file(path)));
    exit();
}

impl AtomicFile {
    /// Makes the folders above `path` too.
    pub fn create(path: &Path) -> Result<Self> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        Self::with_prefix(folder, PARTIAL_PREFIX, path)
    }

    /// For a file that waits in `folder`, under a name for which [`mark_of_partial`] gives `mark`.
    pub fn create_in(folder: &Path, mark: &str, path: &Path) -> Result<Self> {
        Self::with_prefix(folder, &format!("{PARTIAL_PREFIX}{mark}-"), path)
    }

    fn with_prefix(folder: &Path, prefix: &str, path: &Path) -> Result<Self> {
        let mut builder = tempfile::Builder::new();
        builder.prefix(prefix).suffix(PARTIAL_SUFFIX);
        // tempfile's own way to open and rename files makes them private, and on Windows fails with long paths.
        let create = || builder.make_in(folder, |path| fs::File::create_new(path));
        let mut partial = partial_files();
        let file = create()
            .or_else(|_| fs::create_dir_all(folder).and_then(|()| create()))
            .map_err(|error| Diagnostic::io("write", path, &error))?;
        let registration = Registration(file.path().to_path_buf());
        partial.insert(registration.0.clone());
        Ok(Self { path: path.to_path_buf(), writer: BufWriter::with_capacity(1 << 16, file), registration })
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.writer.write_all(bytes).map_err(|error| Diagnostic::io("write", &self.path, &error))
    }

    /// Syncs the file to disk and gives it its name.
    pub fn commit(self) -> Result<()> {
        let path = self.path.clone();
        self.close()?.rename_to(&path)
    }

    /// Syncs the file to disk, so that several can be made ready before any gets its name.
    pub fn close(self) -> Result<ClosedFile> {
        self.finish(true)
    }

    fn finish(self, sync: bool) -> Result<ClosedFile> {
        let failed = |error: io::Error| Diagnostic::io("write", &self.path, &error);
        let file = self.writer.into_inner().map_err(|error| failed(error.into_error()))?;
        if sync {
            file.as_file().sync_all().map_err(failed)?;
        }
        Ok(ClosedFile { path: file.into_temp_path(), _registration: self.registration })
    }
}

/// A whole [`AtomicFile`] that has no name yet. Dropped, it leaves nothing behind.
pub struct ClosedFile {
    path: TempPath,
    _registration: Registration,
}

impl ClosedFile {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Makes the folders above `path` too.
    pub fn rename_to(mut self, path: &Path) -> Result<()> {
        let renamed = match windows::rename(&self.path, path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| windows::rename(&self.path, path))
            }
            result => result,
        };
        self.path.disable_cleanup(renamed.is_ok());
        renamed.map_err(|error| windows::rename_error("write", path, &error))
    }
}

/// Writes a whole file through [`AtomicFile`].
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut file = AtomicFile::create(path)?;
    file.write(bytes)?;
    file.commit()
}

/// Skips the sync, for files that are verified when read and can be made again.
pub fn write_unsynced(path: &Path, parts: &[&[u8]]) -> Result<()> {
    let mut file = AtomicFile::create(path)?;
    parts.iter().try_for_each(|part| file.write(part))?;
    file.finish(false)?.rename_to(path)
}

/// Whether this is the name of an [`AtomicFile`] that was never committed.
pub fn is_partial(name: &OsStr) -> bool {
    name.to_str().is_some_and(|name| name.starts_with(PARTIAL_PREFIX) && name.ends_with(PARTIAL_SUFFIX))
}

/// A name that counts as that of an unfinished file with this mark.
pub fn partial_name(mark: &str, detail: &str) -> String {
    format!("{PARTIAL_PREFIX}{mark}-{detail}{PARTIAL_SUFFIX}")
}

pub fn mark_of_partial(name: &OsStr) -> Option<&str> {
    Some(name.to_str()?.strip_prefix(PARTIAL_PREFIX)?.split_once('-')?.0)
}

/// Deletes what a killed run left half-written in or below a folder.
pub fn remove_partial_files(folder: &Path) {
    for entry in WalkDir::new(folder).into_iter().flatten().filter(|entry| is_partial(entry.file_name())) {
        let _ = fs::remove_file(entry.path());
    }
}

/// Makes the renames in a folder last through a power cut, on the file systems that offer this.
pub fn sync_folder(folder: &Path) {
    let mut options = fs::File::options();
    options.read(true);
    #[cfg(windows)]
    {
        use std::os::windows::fs::OpenOptionsExt;
        options.write(true).custom_flags(windows_sys::Win32::Storage::FileSystem::FILE_FLAG_BACKUP_SEMANTICS);
    }
    let _ = options.open(folder).and_then(|folder| folder.sync_all());
}
