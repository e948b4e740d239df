//! Turns folders and their rules into assets.

mod assets;
mod audit;
mod folder;
mod ignore;
mod offer;
mod rule;
mod short_form;
mod spelling;
pub mod trace;
pub mod usage;
mod walk;

use std::path::PathBuf;

pub use assets::{Asset, AssetId, Assets, Displaced, Origin, Twin};
pub use folder::{Folder, FolderId};
pub use rule::Rule;
pub use short_form::is_image;
pub use walk::RULE_FILE;

use crate::blk::Name;
use crate::diagnostic::{self, Diagnostic};
use crate::project::Project;
use trace::FileTrace;
use usage::Usage;

/// Everything that a scan found, in scan order: a folder's files, then each subfolder in full.
#[derive(Debug, Default)]
pub struct Scan {
    pub folders: Vec<Folder>,
    pub assets: Assets,
    /// Files that no rule took.
    pub unmatched: Vec<(FolderId, Name)>,
    /// Assets that gave way to another of the same name and class.
    pub displaced: Vec<Displaced>,
    /// What happened to each watched file.
    pub traces: Vec<FileTrace>,
    /// Empty unless the scan was [`Self::audited`].
    pub usage: Usage,
    pub diagnostics: Vec<Diagnostic>,
}

impl Scan {
    /// Scans every base. Each `watched` path, which is absolute, gets a trace, and is scanned as if it existed.
    pub fn new(project: &Project, watched: &[PathBuf]) -> Self {
        Self::run(project, watched, false)
    }

    /// A slower scan that also notes how each rule fared.
    pub fn audited(project: &Project) -> Self {
        Self::run(project, &[], true)
    }

    fn run(project: &Project, watched: &[PathBuf], audits: bool) -> Self {
        let mut scan = Self { assets: Assets::of(project), ..Self::default() };
        let ignored = ignore::IgnoreList::of(project, &mut scan.diagnostics);
        let walker = walk::Walker::new(project, watched, ignored.as_ref()).auditing(audits);
        let preset_rules = walker.preset_rules(&mut scan.diagnostics);
        for (index, base) in project.bases.iter().enumerate() {
            let above = walker.rules_above(&base.path, &mut scan.diagnostics);
            let inherited: Vec<_> = preset_rules.iter().cloned().chain(above).collect();
            scan.absorb(project, walker.base(&base.path, index, &inherited), None);
        }
        scan.assets.compact();
        diagnostic::remove_repeats(&mut scan.diagnostics);
        scan
    }

    fn absorb(&mut self, project: &Project, mut found: walk::Found, parent: Option<FolderId>) {
        let id = FolderId(self.folders.len() as u32);
        self.folders.push(Folder { parent, ..found.folder });
        self.diagnostics.append(&mut found.files.diagnostics);
        self.traces.append(&mut found.files.traces);
        self.usage.absorb(found.files.usage);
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
            self.absorb(project, child, Some(id));
        }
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
