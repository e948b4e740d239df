//! Lets one run at a time write to a project.

use std::fs::{self, File, TryLockError};
use std::path::Path;

use crate::diagnostic::{Diagnostic, Result};

/// Held until dropped. The system releases it if the process dies, so it is never stale.
pub struct Lock {
    file: File,
    /// Whether another run had to finish first.
    pub waited: bool,
    /// Whether the run before this one was killed, and so may have left unfinished files.
    pub follows_crash: bool,
}

impl Lock {
    /// Calls `on_wait` before it blocks.
    pub fn acquire(state_folder: &Path, on_wait: impl FnOnce()) -> Result<Self> {
        let path = state_folder.join("lock");
        let acquire = || {
            fs::create_dir_all(state_folder)?;
            let file = File::options().create(true).truncate(false).write(true).open(&path)?;
            let waited = match file.try_lock() {
                Ok(()) => false,
                Err(TryLockError::Error(error)) => return Err(error),
                Err(TryLockError::WouldBlock) => {
                    on_wait();
                    file.lock().map(|()| true)?
                }
            };
            // The length marks a run in progress. Setting it needs no disk space.
            let follows_crash = file.metadata()?.len() != 0;
            file.set_len(1)?;
            Ok(Self { file, waited, follows_crash })
        };
        acquire().map_err(|error| Diagnostic::io("lock", &path, &error))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = self.file.set_len(0);
    }
}
