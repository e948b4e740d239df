//! Keeps linked folders from making a scan endless.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use crate::diagnostic::{Diagnostic, Result};

/// Links to folders that hold more links multiply, even with no cycle.
const MAX_WAYS_TO_A_LINK: usize = 256;

/// Fails if entering `target` would lead back to one of `holders`, the folders whose links led here. All are real paths.
pub fn refuse_cycle(target: &Path, holders: &[&Path]) -> Result<()> {
    if holders.iter().any(|holder| holder.starts_with(target)) {
        let error = Diagnostic::error("this link leads back to a folder above it, which makes a cycle");
        return Err(error.with_help("remove the link"));
    }
    Ok(())
}

/// How often each link to a folder has been followed, by its real place.
#[derive(Default)]
pub struct Visits {
    counts: Mutex<FxHashMap<PathBuf, usize>>,
    is_over_limit: AtomicBool,
}

impl Visits {
    /// Whether the link may be followed once more. Once one may not, none may.
    pub fn admit(&self, link: PathBuf) -> bool {
        let mut counts = self.counts.lock().unwrap_or_else(PoisonError::into_inner);
        let count = counts.entry(link).or_default();
        *count += 1;
        if *count > MAX_WAYS_TO_A_LINK {
            self.is_over_limit.store(true, Ordering::Relaxed);
        }
        !self.is_over_limit.load(Ordering::Relaxed)
    }

    /// It names no link, because which is the first over the limit depends on the threads.
    pub fn error(&self) -> Option<Diagnostic> {
        self.is_over_limit.load(Ordering::Relaxed).then(|| {
            Diagnostic::error(format!("a linked folder is reached in more ways than the limit of {MAX_WAYS_TO_A_LINK}"))
                .with_help("remove the links that lead to the same folders")
        })
    }
}
