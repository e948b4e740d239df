//! The size of the local cache, and cutting it down.

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::ledger::Ledger;
use super::session::WAITING_FOR_LOCK;
use super::{Progress, publish};
use crate::cache::{Lock, Shelf, Store, Stored};
use crate::diagnostic::Result;
use crate::files::Digest;
use crate::project::Project;

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Amount {
    pub entries: usize,
    pub bytes: u64,
}

impl Amount {
    fn add(&mut self, stored: &Stored) {
        self.entries += usize::from(stored.shelf == Shelf::Results);
        self.bytes += stored.size;
    }
}

#[derive(Debug, Default, Serialize)]
pub struct Stats {
    /// Built assets, and the bytes of everything that pruning can remove.
    pub total: Amount,
    /// What the last build of some target used.
    pub in_use: Amount,
}

fn keys_in_use(project: &Project) -> Result<FxHashSet<Digest>> {
    let packs = Ledger::load_all(&project.state_folder()?).into_iter().flat_map(|ledger| ledger.packs.into_values());
    Ok(packs.flat_map(|pack| pack.assets).map(|asset| asset.key).collect())
}

pub fn stats(project: &Project) -> Result<Stats> {
    let (in_use, mut stats) = (keys_in_use(project)?, Stats::default());
    for stored in Store::new(&project.state_folder()?).contents() {
        stats.total.add(&stored);
        if in_use.contains(&stored.key) {
            stats.in_use.add(&stored);
        }
    }
    Ok(stats)
}

/// Removes entries until at most `max_size` bytes are left, and returns what went. Results that no last build used go
/// first, the longest unused before the others. The lists of reads are tiny and go last.
pub fn prune(project: &Project, max_size: u64, progress: &dyn Progress) -> Result<Amount> {
    let (folder, mut removed) = (project.state_folder()?, Amount::default());
    if !folder.exists() {
        return Ok(removed);
    }
    let _lock = Lock::acquire(&folder, &|| progress.note(WAITING_FOR_LOCK))?;
    publish::remove_partial_files(&folder);
    let (in_use, mut contents) = (keys_in_use(project)?, Store::new(&folder).contents());
    contents.sort_by_key(|stored| {
        (stored.shelf == Shelf::Reads, in_use.contains(&stored.key), stored.last_used, stored.key)
    });
    let total: u64 = contents.iter().map(|stored| stored.size).sum();
    for stored in &contents {
        if total - removed.bytes <= max_size {
            break;
        }
        publish::remove(&stored.path)?;
        removed.add(stored);
    }
    Ok(removed)
}
