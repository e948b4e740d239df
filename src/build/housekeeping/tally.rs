//! The size of the local cache as builds keep count of it, so that they seldom have to look at every entry.

use std::fs::File;
use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::{DAY, modified};
use crate::cache;
use crate::diagnostic::Result;

/// Its time is that of the last pruning.
const FILE_NAME: &str = "cache-size";

#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// What the last pruning left, and how much of that was in use.
    pub left: u64,
    pub in_use: u64,
    /// The size that it was to keep to.
    pub max_size: u64,
    /// Shards that run at once can lose each other's additions. The next pruning counts anew.
    pub added: u64,
}

impl Tally {
    /// With the time of the last pruning. `None` unless that was within a day.
    pub fn load_recent(state_folder: &Path) -> Option<(Self, SystemTime)> {
        let path = state_folder.join(FILE_NAME);
        let pruned = modified(&path)?;
        // A time that lies ahead is from a clock that was wrong, or from a file server's.
        let distance = pruned.elapsed().unwrap_or_else(|ahead| ahead.duration());
        if distance >= DAY {
            return None;
        }
        Some((cache::load_record(&path)?, pruned))
    }

    pub fn save(&self, state_folder: &Path, pruned: SystemTime) -> Result<()> {
        let path = state_folder.join(FILE_NAME);
        cache::save_record(&path, self)?;
        // Where times cannot be set, the count still calls for a pruning once the cache is too large.
        let _ = File::options().write(true).open(&path).and_then(|file| file.set_modified(pruned));
        Ok(())
    }

    /// If the last pruning could not reach the size, the next waits until there is something to gain.
    pub fn has_outgrown(&self, max_size: u64) -> bool {
        let is_worth_a_try = self.left <= max_size || max_size < self.max_size || self.added > max_size / 10;
        self.left + self.added > max_size && is_worth_a_try
    }
}
