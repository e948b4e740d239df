//! What all the targets of one build share.

use std::path::PathBuf;

use super::ledger::{Ledger, PackRecord};
use super::{Mode, Options, SharedCache, Workers, housekeeping};
use crate::cache::{FileHashes, Shared, Store};
use crate::diagnostic::{Diagnostic, Result, Severity};

/// Requests to a shared cache mostly wait, so many more are in flight than there are cores.
const TRANSFER_THREADS: usize = 16;

/// The stage in which exporters run.
pub const BUILDING: &str = "Building";

pub(super) const WAITING_FOR_LOCK: &str = "waiting for another blkbuild to finish with this project";

/// Is told how far a build has come. `()` ignores it.
pub trait Progress: Sync {
    /// Starts a stage of `total` steps, and ends the one before.
    fn begin(&self, _stage: &str, _total: usize) {}
    fn advance(&self, _finished: &str) {}
    fn note(&self, _text: &str) {}
}

impl Progress for () {}

pub struct Session<'a> {
    pub options: &'a Options,
    pub workers: &'a Workers,
    pub progress: &'a dyn Progress,
    pub state_folder: PathBuf,
    pub store: Store,
    pub hashes: FileHashes,
    pub shared: Option<Shared>,
    transfers: Option<Workers>,
}

impl<'a> Session<'a> {
    pub fn open(
        options: &'a Options,
        workers: &'a Workers,
        progress: &'a dyn Progress,
        state_folder: PathBuf,
    ) -> Result<Self> {
        let open = |cache: &SharedCache| Shared::open(&cache.url, cache.read_only || options.mode.writes_nothing());
        let shared = options.shared_cache.as_ref().map(open).transpose()?;
        let transfers = shared.as_ref().map(|_| Workers::new(Some(TRANSFER_THREADS), None)).transpose()?;
        let store = Store::new(&state_folder);
        let hashes = FileHashes::load(&state_folder);
        Ok(Self { options, workers, progress, state_folder, store, hashes, shared, transfers })
    }

    /// The threads for work that may reach the shared cache.
    pub fn transfers(&self) -> &Workers {
        self.transfers.as_ref().unwrap_or(self.workers)
    }

    /// Whether this run may have left one of a pack's results out of the shared cache.
    pub fn may_not_have_shared(&self, pack: &PackRecord) -> bool {
        self.shared.as_ref().is_some_and(|shared| pack.assets.iter().any(|asset| shared.may_lack(&asset.key)))
    }

    /// Keeps the results that a target's ledger names from being pruned. Call it after every build that may write the
    /// ledger, also if nothing changed.
    pub fn note_built(&self, ledger: &Ledger) {
        housekeeping::note_built(&self.state_folder, ledger);
    }

    pub fn close(self, diagnostics: &mut Vec<Diagnostic>) {
        // A shard exists to fill the shared cache, so for it alone a cache that fails is an error.
        let is_shard = matches!(self.options.mode, Mode::FillCache(_));
        diagnostics.extend(self.shared.and_then(|shared| shared.trouble(is_shard)));
        if !self.options.mode.writes_nothing() {
            let saved = self.hashes.save(self.options.selection.is_full() && !is_shard);
            diagnostics.extend(saved.err().map(|error| error.with_severity(Severity::Warning)));
            let max_size = self.options.cache_max_size;
            let pruned = housekeeping::after_build(&self.state_folder, &self.store, max_size, is_shard);
            diagnostics.extend(pruned.err().map(|error| error.with_severity(Severity::Warning)));
        }
    }
}
