//! What a build is asked to do.

use std::sync::Arc;

use super::{Baseline, Selection, Shard};
use crate::output::Permissions;
use crate::project::TargetRequest;
use crate::scan::Asset;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub targets: TargetRequest,
    pub selection: Selection,
    pub mode: Mode,
    pub draft: bool,
    pub rebuild: Rebuild,
    /// Write changed packs to the patch folder of each package that has a valid patch.
    pub patch: bool,
    pub permissions: Permissions,
    /// Take what blkbuild cannot build from the pack already on disk.
    pub keep_foreign: bool,
    /// Delete the old file of a pack that fails.
    pub erase_failed: bool,
    /// The build to compare sizes with, in place of the last one here.
    pub baseline: Option<Arc<Baseline>>,
    pub shared_cache: Option<SharedCache>,
    /// The size above which the local cache drops what is not in use.
    pub cache_max_size: Option<u64>,
    /// Fill in [`super::Outcome::inputs`].
    pub lists_inputs: bool,
    pub jobs: Option<usize>,
    pub memory: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Write,
    /// Says what would be done, and writes nothing at all.
    DryRun,
    /// Exports what is stale to see whether that works, and writes nothing at all.
    Rehearsal,
    /// Exports a share of the assets into the cache, and writes no pack.
    FillCache(Shard),
    /// Rewrites the indexes from the packs on disk.
    IndexOnly,
}

impl Mode {
    pub fn writes_nothing(self) -> bool {
        matches!(self, Self::DryRun | Self::Rehearsal)
    }
}

/// The assets to export again, whatever the cache holds.
#[derive(Clone, Debug, Default)]
pub struct Rebuild {
    pub everything: bool,
    pub classes: Vec<String>,
    /// A texture's name covers its `$hq` and `$tq` twins.
    pub assets: Vec<String>,
}

impl Rebuild {
    pub(super) fn covers(&self, asset: &Asset) -> bool {
        let is_named = |wanted: &String| asset.is_called(wanted) || asset.base_name().eq_ignore_ascii_case(wanted);
        self.everything
            || self.classes.iter().any(|class| asset.class.eq_ignore_ascii_case(class))
            || self.assets.iter().any(is_named)
    }
}

#[derive(Clone, Debug)]
pub struct SharedCache {
    pub url: String,
    pub read_only: bool,
}
