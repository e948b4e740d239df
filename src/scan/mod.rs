//! Turns folders and their rules into assets.

mod assets;
mod audit;
mod folder;
mod ignore;
mod links;
mod listing;
mod mounted;
mod offer;
mod rule;
mod screen;
mod short_form;
mod spelling;
mod tags;
pub mod trace;
mod traced;
pub mod usage;
mod version_control;
mod walk;

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

pub use assets::{Asset, AssetId, Assets, Displaced, Origin, Twin, base_name};
pub use folder::{Folder, FolderId};
pub use mounted::{MountedAsset, Unmounted};
pub use rule::Rule;
pub use screen::Ban;
pub use short_form::is_image;
pub use version_control::is_reserved_name as is_version_control_name;
pub use walk::RULE_FILE;

use crate::blk::Name;
use crate::code::Code;
use crate::diagnostic::{self, Diagnostic, Result, Severity};
use crate::project::{Base, Project};
use listing::EntryKind;
use trace::FileTrace;
use traced::Traced;
use usage::Usage;

/// Everything that a scan found, in scan order: a folder's files, then each subfolder in full.
#[derive(Debug, Default)]
pub struct Scan {
    pub folders: Vec<Folder>,
    pub assets: Assets,
    /// Empty until the load fills it.
    pub mounted: mounted::Mounted,
    /// Files that no rule took.
    pub unmatched: Vec<(FolderId, Name)>,
    /// Assets that gave way to another of the same name and class.
    pub displaced: Vec<Displaced>,
    /// What happened to each traced file.
    pub traces: Vec<FileTrace>,
    /// Empty unless the scan was [`Self::audited`].
    pub usage: Usage,
    pub diagnostics: Vec<Diagnostic>,
    /// The first this many diagnostics are about bases that are missing or empty.
    unseen_bases: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Build,
    /// Also fills in [`Scan::usage`].
    Audit,
}

impl Scan {
    /// Scans every base. Each `traced` path, which is absolute, gets a trace, and is scanned as if it existed.
    pub fn new(project: &Project, traced: &[PathBuf]) -> Self {
        Self::run(project, traced, Purpose::Build)
    }

    /// A slower scan that also notes how each rule fared.
    pub fn audited(project: &Project) -> Self {
        Self::run(project, &[], Purpose::Audit)
    }

    fn run(project: &Project, traced: &[PathBuf], purpose: Purpose) -> Self {
        let mut scan = Self { assets: Assets::of(project), ..Self::default() };
        // At a revision, a base that had files then need not be on disk now.
        let is_known_to_git = |base: &&Base| matches!(project.roots.finder.changes_in(&base.path), Ok(Some(_)));
        let on_disk = project.bases.iter().filter(|base| !is_known_to_git(base));
        scan.diagnostics.extend(on_disk.filter_map(|base| base.error_if_unseen(&project.folder)));
        diagnostic::remove_repeats(&mut scan.diagnostics);
        diagnostic::fill_codes(&mut scan.diagnostics, Code::BadProject);
        scan.unseen_bases = scan.diagnostics.len();
        let traced = Traced::new(traced);
        let ignored = ignore::IgnoreList::of(project, &mut scan.diagnostics);
        let walker = walk::Walker::new(project, ignored.as_ref(), purpose == Purpose::Audit);
        let preset_rules = walker.preset_rules(&mut scan.diagnostics);
        // Mods share the folders above them.
        let mut rules_above = FxHashMap::default();
        for (index, base) in project.bases.iter().enumerate() {
            let mut inherited = Vec::from_iter(preset_rules.clone());
            for folder in folders_above(&base.path, project) {
                let rules =
                    rules_above.entry(folder).or_insert_with(|| walker.rules_above(folder, &mut scan.diagnostics));
                inherited.extend(rules.clone());
            }
            let found = walker.base(index, &inherited, &traced);
            scan.assets.reserve(found.asset_count());
            scan.add_folder(project, found, None);
        }
        scan.diagnostics.extend(walker.link_visits.error());
        scan.assets.compact();
        diagnostic::remove_repeats(&mut scan.diagnostics);
        scan
    }

    fn add_folder(&mut self, project: &Project, mut found: walk::WalkedFolder, parent: Option<FolderId>) {
        let id = FolderId(self.folders.len() as u32);
        if let Some(config) = &found.folder.config {
            self.usage.note_rules(config);
        }
        self.folders.push(Folder { parent, ..found.folder });
        self.diagnostics.append(&mut found.files.diagnostics);
        self.traces.append(&mut found.files.traces);
        self.usage.merge(found.files.usage);
        self.unmatched.extend(found.files.unmatched.into_iter().map(|file| (id, file)));
        for mut displaced in found.files.displaced {
            displaced.asset.folder = id;
            self.displaced.push(displaced);
        }
        for asset in found.files.assets.into_values() {
            let path_of = |asset: &Asset| self.folders[asset.folder.index()].path_of(&asset.file);
            let layer_of = |asset: &Asset| project.bases[self.folders[asset.folder.index()].base].layer;
            match self.assets.add(Asset { folder: id, ..asset }, path_of, layer_of, project) {
                Ok(displaced) => self.displaced.extend(displaced),
                Err(error) => self.diagnostics.push(error),
            }
        }
        for child in found.children {
            self.add_folder(project, child, Some(id));
        }
    }

    /// The diagnostics for a command that only shows assets. It deletes nothing, so a missing base is just a warning.
    pub fn diagnostics_for_showing(&self) -> Vec<Diagnostic> {
        let (unseen_bases, others) = self.diagnostics.split_at(self.unseen_bases);
        let warnings = unseen_bases.iter().map(|error| error.clone().with_severity(Severity::Warning));
        warnings.chain(others.iter().cloned()).collect()
    }

    /// The assets, and then those that gave way to them.
    pub fn all_made(&self) -> impl Iterator<Item = &Asset> {
        self.assets.as_slice().iter().chain(self.displaced.iter().map(|displaced| &displaced.asset))
    }

    pub fn folder(&self, id: FolderId) -> &Folder {
        &self.folders[id.index()]
    }

    /// A folder, then each one above it, up to its base.
    pub fn ancestors(&self, id: FolderId) -> impl Iterator<Item = &Folder> {
        std::iter::successors(Some(self.folder(id)), |folder| folder.parent.map(|parent| self.folder(parent)))
    }

    /// The file that produced an asset.
    pub fn source_path(&self, asset: &Asset) -> PathBuf {
        self.folder(asset.folder).path_of(&asset.file)
    }

    /// The same file, relative to the project folder and with `/`.
    pub fn shown_source(&self, asset: &Asset) -> String {
        self.folder(asset.folder).shown_path_of(&asset.file)
    }
}

/// Keeps an error among the diagnostics, so that the scan can go on and find the others.
fn ok_or_report<T>(result: Result<T>, diagnostics: &mut Vec<Diagnostic>) -> Option<T> {
    match result {
        Ok(value) => Some(value),
        Err(error) => {
            diagnostics.push(error);
            None
        }
    }
}

/// The folders above a base whose rules count, from the top down.
fn folders_above<'a>(base: &'a Path, project: &Project) -> Vec<&'a Path> {
    let is_inside = |folder: &&Path| project.policy().has_rules_above_bases && folder.starts_with(&project.folder);
    let mut folders: Vec<_> = base.ancestors().skip(1).take_while(is_inside).collect();
    folders.reverse();
    folders
}
