//! Where the files of an import wait for their names, and the sweeping of those that a killed import left.
//!
//! An import holds a lock on an empty file `.blkbuild-import-ID.partial`, and its other files are
//! `.blkbuild-import-ID-*.partial`. The system frees the lock when the process ends, however it does.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Result};
use crate::files::{self, AtomicFile, ClosedFile};

const MARK: &str = "import";

/// It must outlive the files that wait in it.
pub struct Staging {
    folder: PathBuf,
    mark: String,
    _lock: File,
    _lock_file: ClosedFile,
}

impl Staging {
    /// `folder` exists, so that nothing else is made until the commit.
    pub fn new(folder: &Path) -> Result<Self> {
        loop {
            let lock_file = AtomicFile::create_in(folder, MARK, folder)?.close()?;
            let lock = match open_for_locking(lock_file.path()) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                opened => opened.map_err(|error| Diagnostic::io("write", folder, &error))?,
            };
            // Where there are no locks, no sweep gets one either.
            let _ = lock.lock();
            // Another import may have swept it away before it was locked.
            if lock_file.path().exists() {
                let id = lock_file.path().file_name().and_then(import_id).expect("it was named so");
                return Ok(Self {
                    folder: folder.into(),
                    mark: format!("{MARK}-{id}"),
                    _lock: lock,
                    _lock_file: lock_file,
                });
            }
        }
    }

    /// `path` is where it will go.
    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<ClosedFile> {
        let mut file = AtomicFile::create_in(&self.folder, &self.mark, path)?;
        file.write(bytes)?;
        file.close()
    }
}

fn open_for_locking(path: &Path) -> io::Result<File> {
    File::options().write(true).open(path)
}

fn import_id(name: &OsStr) -> Option<&str> {
    if !files::is_partial(name) || files::mark_of_partial(name) != Some(MARK) {
        return None;
    }
    name.to_str()?.split_once(MARK)?.1.split(['-', '.']).nth(1)
}

/// Deletes the waiting files of every import that no longer runs.
pub fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let Some(id) = import_id(&name) else { continue };
        let lock = open_for_locking(&folder.join(files::partial_name(MARK, id)));
        let is_abandoned = match &lock {
            Ok(lock) => lock.try_lock().is_ok(),
            Err(error) => error.kind() == io::ErrorKind::NotFound,
        };
        if is_abandoned {
            let _ = fs::remove_file(entry.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sweep_spares_an_import_that_runs() {
        let scratch = tempfile::tempdir().unwrap();
        let staging = Staging::new(scratch.path()).unwrap();
        let waiting = staging.write(Path::new("door"), b"imported").unwrap();
        sweep(scratch.path());
        assert!(waiting.path().exists());
        drop(staging);
        sweep(scratch.path());
        assert!(!waiting.path().exists());
    }
}
