//! Lets one run at a time write to a project.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;

use super::marker_lock::MarkerLock;
use crate::diagnostic::{Diagnostic, Result};

/// Held until dropped. The system releases it if the process dies, so it is never stale.
pub struct Lock {
    file: File,
    is_exclusive: bool,
    /// Stands in where the file system has no locks.
    _marker: Option<MarkerLock>,
    /// Says that the file system has no locks.
    pub warning: Option<Diagnostic>,
    /// Whether another run had to finish first.
    pub waited: bool,
    /// Whether the run before this one was killed, and so may have left unfinished files.
    pub follows_crash: bool,
}

impl Lock {
    /// Calls `on_wait` before it blocks.
    pub fn acquire(state_folder: &Path, on_wait: &dyn Fn()) -> Result<Self> {
        Self::take(state_folder, true, on_wait)
    }

    /// For runs that write to nothing but the cache, which any number may do at once.
    pub fn share(state_folder: &Path, on_wait: &dyn Fn()) -> Result<Self> {
        Self::take(state_folder, false, on_wait)
    }

    fn take(state_folder: &Path, is_exclusive: bool, on_wait: &dyn Fn()) -> Result<Self> {
        let path = state_folder.join("lock");
        Self::take_file(&path, is_exclusive, on_wait).map_err(|error| {
            let help = "blkbuild must write to this folder; `cache:t` in `assets{ export{} }` can name another";
            Diagnostic::io("lock", &path, &error).with_help(help)
        })
    }

    fn take_file(path: &Path, is_exclusive: bool, on_wait: &dyn Fn()) -> io::Result<Self> {
        let file = open(path)?;
        let mut waited = false;
        let mut marker = None;
        let mut warning = None;
        match if is_exclusive { file.try_lock() } else { file.try_lock_shared() } {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                on_wait();
                waited = true;
                if is_exclusive { file.lock()? } else { file.lock_shared()? }
            }
            Err(TryLockError::Error(error)) => {
                warning = Some(no_locks(path, &error));
                if is_exclusive {
                    let taken = MarkerLock::acquire(&path.with_extension("held"), on_wait)?;
                    waited = taken.waited;
                    marker = Some(taken);
                }
            }
        }
        // The length marks a run in progress. Setting it needs no disk space.
        let follows_crash = is_exclusive && file.metadata()?.len() != 0;
        if is_exclusive {
            file.set_len(1)?;
        }
        Ok(Self { file, is_exclusive, _marker: marker, warning, waited, follows_crash })
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if self.is_exclusive {
            let _ = self.file.set_len(0);
        }
    }
}

fn open(path: &Path) -> io::Result<File> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    if path.symlink_metadata().is_ok_and(|lock| !lock.is_file()) {
        return Err(io::Error::other("it is a link or something else than a file"));
    }
    File::options().create(true).truncate(false).read(true).write(true).open(path)
}

fn no_locks(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::warning(format!("this file system has no locks, so runs take turns through a marker file: {error}"))
        .in_file(path)
        .with_help(
            "mount it with locks (`flock` for Lustre, a lock service for NFS), or move `cache:t` to another disk",
        )
}
