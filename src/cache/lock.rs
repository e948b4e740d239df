//! Lets one run at a time write to a project.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;

use crate::diagnostic::{Diagnostic, Result};

/// Held until dropped. The system releases it if the process dies, so it is never stale.
pub struct Lock {
    file: File,
    is_exclusive: bool,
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

    /// For runs that only add to the cache, which any number may do at once.
    pub fn share(state_folder: &Path, on_wait: &dyn Fn()) -> Result<Self> {
        Self::take(state_folder, false, on_wait)
    }

    fn take(state_folder: &Path, is_exclusive: bool, on_wait: &dyn Fn()) -> Result<Self> {
        let path = state_folder.join("lock");
        let take = || -> io::Result<Self> {
            fs::create_dir_all(state_folder)?;
            if path.symlink_metadata().is_ok_and(|lock| !lock.is_file()) {
                return Err(io::Error::other("it is a link or something else than a file"));
            }
            let file = File::options().create(true).truncate(false).read(true).write(true).open(&path)?;
            let waited = match if is_exclusive { file.try_lock() } else { file.try_lock_shared() } {
                Ok(()) => false,
                Err(TryLockError::Error(error)) => return Err(error),
                Err(TryLockError::WouldBlock) => {
                    on_wait();
                    if is_exclusive { file.lock() } else { file.lock_shared() }.map(|()| true)?
                }
            };
            // The length marks a run in progress. Setting it needs no disk space.
            let follows_crash = is_exclusive && file.metadata()?.len() != 0;
            if is_exclusive {
                file.set_len(1)?;
            }
            Ok(Self { file, is_exclusive, waited, follows_crash })
        };
        take().map_err(|error| Diagnostic::io("lock", &path, &error))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if self.is_exclusive {
            let _ = self.file.set_len(0);
        }
    }
}
