//! What a build did, or in a dry run would do.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;

use super::{BudgetOutcome, Inputs};
use crate::blk::Name;
use crate::diagnostic::{self, Diagnostic, Location, shown_path};
use crate::output::{Action, Change, Destinations, Kind};
use crate::project::Target;

#[derive(Debug, Default)]
pub struct Outcome {
    /// The working directory, if no project was found.
    pub project_folder: PathBuf,
    pub project_file: Option<PathBuf>,
    /// Whether it loaded, and its scan and plans had no error.
    pub project_is_sound: bool,
    pub is_dry_run: bool,
    /// Whether it leaves out some packs, or their sizes.
    pub is_partial: bool,
    pub is_draft: bool,
    /// The report that the previous sizes are from.
    pub baseline: Option<PathBuf>,
    /// Empty after an error in the project or the scan.
    pub targets: Vec<TargetOutcome>,
    pub diagnostics: Vec<Diagnostic>,
    pub duration: Duration,
    /// The build's `--jobs` and `--memory`, which hold for its report too.
    pub jobs: Option<usize>,
    pub memory: Option<u64>,
    /// Empty unless it was asked for.
    pub inputs: Inputs,
}

impl Outcome {
    pub fn succeeded(&self) -> bool {
        !diagnostic::has_errors(&self.diagnostics)
    }

    /// Whether it has the true sizes of all the packs of every target that was asked for.
    pub fn can_be_baseline(&self) -> bool {
        !(self.is_dry_run || self.is_partial || self.is_draft || self.targets.is_empty())
    }

    pub fn packs(&self) -> impl Iterator<Item = &PackOutcome> {
        self.targets.iter().flat_map(|target| &target.packs)
    }

    pub fn assets(&self) -> impl Iterator<Item = &AssetOutcome> {
        self.packs().flat_map(|pack| &pack.assets)
    }

    /// Such as `2 built, 40 up to date`.
    pub fn asset_counts(&self) -> String {
        use AssetStatus::{Built, Cached, Carried, Failed, Stale, UpToDate};
        let count =
            |status: AssetStatus| (self.assets().filter(|asset| asset.status == status).count(), status.words());
        listed([Built, Stale, Cached, Carried, UpToDate, Failed].map(count))
    }

    pub fn pack_counts(&self) -> String {
        use PackStatus::{Failed, Stale, UpToDate, Written};
        let count = |status: PackStatus| (self.packs().filter(|pack| pack.status == status).count(), status.words());
        let removed = self.targets.iter().map(|target| target.removed.len()).sum();
        let removed = (removed, if self.is_dry_run { "to delete" } else { "deleted" });
        listed([Written, Stale, UpToDate, Failed].map(count).into_iter().chain([removed]))
    }
}

fn listed(counts: impl IntoIterator<Item = (usize, &'static str)>) -> String {
    let parts: Vec<_> =
        counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, words)| format!("{count} {words}")).collect();
    if parts.is_empty() { "none".to_owned() } else { parts.join(", ") }
}

#[derive(Debug)]
pub struct TargetOutcome {
    pub target: Target,
    pub packs: Vec<PackOutcome>,
    /// The packs that are deleted, each with its size.
    pub removed: Vec<(PathBuf, u64)>,
    /// Every write and removal in the game's folder, in the order in which they are made.
    pub changes: Vec<Change>,
    pub dropped_assets: Vec<DroppedAsset>,
    /// Whether the previous build is that of a baseline, and not the last one here.
    pub has_baseline: bool,
    pub gone: Vec<GonePack>,
    pub budgets: Vec<BudgetOutcome>,
}

/// A pack of the previous build that this one lacks.
#[derive(Debug)]
pub struct GonePack {
    pub package: Option<Name>,
    /// As reports show it.
    pub path: String,
    pub size: u64,
}

impl TargetOutcome {
    pub(super) fn new(target: &Target) -> Self {
        Self {
            target: target.clone(),
            packs: Vec::new(),
            removed: Vec::new(),
            changes: Vec::new(),
            dropped_assets: Vec::new(),
            has_baseline: false,
            gone: Vec::new(),
            budgets: Vec::new(),
        }
    }

    pub fn size(&self) -> u64 {
        self.packs.iter().filter_map(|pack| pack.size).sum()
    }

    pub fn previous_size(&self) -> u64 {
        self.packs.iter().filter_map(|pack| pack.previous_size).chain(self.gone.iter().map(|pack| pack.size)).sum()
    }

    /// What someone who has the previous build must fetch, if packs are fetched whole. `None` while some are not written.
    pub fn download_size(&self) -> Option<u64> {
        let is_known = self.packs.iter().all(|pack| pack.status != PackStatus::Stale);
        is_known.then(|| self.packs.iter().filter(|pack| pack.has_changed).filter_map(|pack| pack.size).sum())
    }

    /// A deleted pack was in the package whose folder is the nearest above it.
    pub(super) fn count_removed_as_gone(&mut self, destinations: &Destinations, root: &Path) {
        for (path, size) in &self.removed {
            let above = destinations.packages.iter().filter(|(_, package)| path.starts_with(&package.layout.folder));
            let nearest = above.max_by_key(|(_, package)| package.layout.folder.as_os_str().len());
            // A package that is gone as a whole is known by no name.
            let package = nearest.map_or(Some(Name::default()), |(name, _)| name.clone());
            self.gone.push(GonePack { package, path: shown_path(path, root), size: *size });
        }
    }

    pub(super) fn set_changes(&mut self, changes: Vec<Change>) {
        let mut removed: BTreeMap<PathBuf, u64> = BTreeMap::new();
        for change in changes.iter().filter(|change| change.action == Action::Delete) {
            if matches!(change.file.kind, Kind::Pack | Kind::File) && change.why.takes_whole_pack() {
                *removed.entry(change.file.output_path.clone()).or_default() += change.old_size.unwrap_or(0);
            }
        }
        self.removed = removed.into_iter().collect();
        self.changes = changes;
    }
}

/// An asset that was in the last build, and is in no pack now.
#[derive(Debug)]
pub struct DroppedAsset {
    pub name: Name,
    pub class: Name,
    /// The pack that held it.
    pub pack: PathBuf,
}

#[derive(Debug)]
pub struct PackOutcome {
    pub name: Name,
    pub package: Option<Name>,
    pub path: PathBuf,
    pub status: PackStatus,
    /// Why it needs writing, apart from the reasons of its assets.
    pub reasons: Vec<Reason>,
    /// Of the file that is there now.
    pub size: Option<u64>,
    pub previous_size: Option<u64>,
    /// Of its content. `None` if it failed, or is still to be written.
    pub hash: Option<String>,
    pub previous_hash: Option<String>,
    /// Whether its content differs from the previous build's.
    pub has_changed: bool,
    pub assets: Vec<AssetOutcome>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum PackStatus {
    UpToDate,
    Written,
    /// It needs writing, and this run writes no packs.
    Stale,
    Failed,
}

impl PackStatus {
    pub fn words(self) -> &'static str {
        match self {
            Self::UpToDate => "up to date",
            Self::Written => "written",
            Self::Stale => "to write",
            Self::Failed => "failed",
        }
    }
}

#[derive(Debug)]
pub struct AssetOutcome {
    pub name: Name,
    pub class: Name,
    pub source: String,
    /// The place and the pattern of the rule that made it.
    pub rule: Option<(Option<Location>, Name)>,
    pub status: AssetStatus,
    pub reasons: Vec<Reason>,
    pub size: Option<u64>,
    pub previous_size: Option<u64>,
    /// Of its export, if this run did that.
    pub duration: Option<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum AssetStatus {
    UpToDate,
    /// It changed, and the cache had the result.
    Cached,
    Built,
    /// Taken unchanged from the pack on disk, because only daBuild builds it.
    Carried,
    /// It needs building, and this run did not do that.
    Stale,
    Failed,
}

impl AssetStatus {
    pub fn words(self) -> &'static str {
        match self {
            Self::UpToDate => "up to date",
            Self::Cached => "from the cache",
            Self::Built => "built",
            Self::Carried => "carried over",
            Self::Stale => "to build",
            Self::Failed => "failed",
        }
    }
}

/// One cause of a rebuild, with the setting behind it.
#[derive(Clone, Debug)]
pub struct Reason {
    pub text: String,
    pub at: Option<Location>,
}

impl Reason {
    pub(super) fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), at: None }
    }

    pub fn joined(reasons: &[Self], root: &Path) -> String {
        reasons.iter().map(|reason| reason.shown(root)).collect::<Vec<_>>().join("; ")
    }

    pub fn shown(&self, root: &Path) -> String {
        self.at.map_or_else(|| self.text.clone(), |at| format!("{}, {}", self.text, at.relative_to(root)))
    }
}
