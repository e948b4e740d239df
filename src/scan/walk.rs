//! Walks a base folder on all cores.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use walkdir::WalkDir;

use super::Folder;
use super::folder::{FolderConfig, KnownSets};
use super::ignore::IgnoreList;
use super::offer::{FolderFiles, Offers};
use super::trace::{FileTrace, Handling};
use crate::blk::{self, Name};
use crate::diagnostic::{Diagnostic, Location};
use crate::project::Project;
use crate::{files, text};

pub const RULE_FILE: &str = ".folder.blk";
const MAX_FOLDER_DEPTH: usize = 256;

/// One folder and everything below it.
pub struct Found {
    pub folder: Folder,
    pub files: FolderFiles,
    pub children: Vec<Found>,
}

#[derive(Default)]
struct Listing {
    files: Vec<Name>,
    folders: Vec<Name>,
}

pub struct Walker<'a> {
    project: &'a Project,
    watched: &'a [PathBuf],
    unscanned: Vec<PathBuf>,
    ignored: Option<&'a IgnoreList>,
    sets: KnownSets,
    audits: bool,
}

impl<'a> Walker<'a> {
    pub fn new(project: &'a Project, watched: &'a [PathBuf], ignored: Option<&'a IgnoreList>) -> Self {
        Self {
            project,
            watched,
            ignored,
            unscanned: project.unscanned_folders(),
            sets: KnownSets::default(),
            audits: false,
        }
    }

    pub fn auditing(self, audits: bool) -> Self {
        Self { audits, ..self }
    }

    /// The rules that a preset puts above every base.
    pub fn preset_rules(&self, diagnostics: &mut Vec<Diagnostic>) -> Option<Arc<FolderConfig>> {
        let preset = self.project.preset?;
        let name = format!("<{} preset>", preset.platform);
        let loaded = blk::load_bytes(preset.rules.as_bytes(), name.as_ref(), &self.project.roots, diagnostics);
        FolderConfig::new(loaded, &self.sets, diagnostics).map(Arc::new)
    }

    /// The rule files of a preset's project that lie above a base, from the top down. Only their rules reach it.
    pub fn rules_above(&self, base: &Path, diagnostics: &mut Vec<Diagnostic>) -> Vec<Arc<FolderConfig>> {
        let is_inside = |folder: &&Path| self.project.preset.is_some() && folder.starts_with(&self.project.folder);
        let load = |folder: &Path| {
            let path = self.rule_file(folder, diagnostics)?;
            FolderConfig::new(blk::load(&path, &self.project.roots, diagnostics), &self.sets, diagnostics).map(Arc::new)
        };
        let folders: Vec<_> = base.ancestors().skip(1).take_while(is_inside).collect();
        folders.into_iter().rev().filter_map(load).collect()
    }

    pub fn base(&self, path: &Path, base: usize, inherited: &[Arc<FolderConfig>]) -> Found {
        let shown_path = files::relative_text(path, &self.project.folder);
        let path_from_base = files::name_as_text(path.file_name().unwrap_or_default()).into_owned();
        self.visit(
            Folder { path: path.to_path_buf(), shown_path, path_from_base, parent: None, base, config: None },
            inherited,
            0,
        )
    }

    fn visit(&self, mut folder: Folder, inherited: &[Arc<FolderConfig>], depth: usize) -> Found {
        let mut found = FolderFiles::default();
        let listing = self.list(&folder.path, &mut found.diagnostics);
        if self.audits {
            found.usage.note_entries(&folder, listing.files.iter().chain(&listing.folders));
        }
        let mut configs = inherited.to_vec();
        let is_rule_file = |name: &&Name| name.eq_ignore_ascii_case(RULE_FILE);
        if listing.files.iter().take_while(|name| name.as_bytes() < b"/".as_slice()).any(|name| is_rule_file(&name))
            && let Some(path) = self.rule_file(&folder.path, &mut found.diagnostics)
        {
            let loaded = blk::load(&path, &self.project.roots, &mut found.diagnostics);
            let Some(config) = FolderConfig::new(loaded, &self.sets, &mut found.diagnostics) else {
                return self.visit_below_fault(folder, found, &listing, &path, depth);
            };
            folder.config = Some(Arc::new(config));
            configs.extend(folder.config.clone());
        }
        let mut files = self.offer_files(&folder, &configs, &listing.files, found);
        let children = self.visit_children(&folder, &configs, &listing.folders, &mut files, depth);
        Found { folder, files, children }
    }

    fn rule_file(&self, folder: &Path, diagnostics: &mut Vec<Diagnostic>) -> Option<PathBuf> {
        self.project.find(&folder.join(RULE_FILE)).map_err(|error| diagnostics.push(error.in_file(folder))).ok()?
    }

    /// With a faulty rule file nothing can be said of its assets, but the files below it may hold errors of their own.
    fn visit_below_fault(
        &self,
        folder: Folder,
        mut found: FolderFiles,
        listing: &Listing,
        file: &Path,
        depth: usize,
    ) -> Found {
        self.skip(&folder.path, "a rule file above it has errors", Some(Location::of_file(file)), &mut found);
        found.usage.is_partial = self.audits;
        let quiet = Walker::new(self.project, &[], self.ignored);
        let mut files = quiet.offer_files(&folder, &[], &listing.files, found);
        let children = quiet.visit_children(&folder, &[], &listing.folders, &mut files, depth);
        Found { folder, files, children }
    }

    fn offer_files(
        &self,
        folder: &Folder,
        configs: &[Arc<FolderConfig>],
        names: &[Name],
        found: FolderFiles,
    ) -> FolderFiles {
        let mut offers = Offers::new(self.project, folder, configs, found, self.audits);
        let watches_here = self.watched.iter().any(|path| path.parent() == Some(&folder.path));
        let scans_assets = folder.switch("scan_assets");
        for name in names {
            let is_watched = watches_here && self.watched.contains(&folder.path_of(name));
            let ignoring = self.ignored.and_then(|list| Some((list, list.file_reason(folder, name)?)));
            if let Some((_, (reason, at))) = ignoring.as_ref().filter(|(list, _)| !list.is_source(name)) {
                self.skip(&folder.path_of(name), reason, *at, &mut offers.found);
            } else if scans_assets && !name.starts_with('.') {
                offers.offer(name, is_watched);
                if let Some((_, (_, at))) = ignoring {
                    offers.withhold(name, at);
                }
            } else if is_watched {
                let (reason, at) = match name.starts_with('.') {
                    true => ("its name starts with a dot", None),
                    false => ("its folder has scan_assets:b=no", folder.settings().location_of("scan_assets")),
                };
                self.skip(&folder.path_of(name), reason, at, &mut offers.found);
            }
        }
        offers.finish()
    }

    fn visit_children(
        &self,
        parent: &Folder,
        configs: &[Arc<FolderConfig>],
        names: &[Name],
        found: &mut FolderFiles,
        depth: usize,
    ) -> Vec<Found> {
        if depth >= MAX_FOLDER_DEPTH && !names.is_empty() {
            let message = format!("folders are nested deeper than the limit of {MAX_FOLDER_DEPTH}");
            found.diagnostics.push(Diagnostic::error(message).in_file(&parent.path));
            return Vec::new();
        }
        let mut entered = Vec::new();
        for name in names {
            let path = parent.path_of(name);
            if !parent.switch("scan_folders") {
                let at = parent.settings().location_of("scan_folders");
                self.skip(&path, "a folder above it has scan_folders:b=no", at, found);
            } else if name.eq_ignore_ascii_case("CVS") || name.eq_ignore_ascii_case(".svn") {
                self.skip(&path, &format!("folders named {name} are never scanned"), None, found);
            } else if self.unscanned.contains(&path) {
                self.skip(&path, "it lies in a folder that blkbuild writes to", None, found);
            } else if let Some((reason, at)) = self.ignored.and_then(|list| list.reason(&path, true)) {
                self.skip(&path, &reason, at, found);
            } else {
                let (shown_path, path_from_base) =
                    (parent.shown_path_of(name), format!("{}/{name}", parent.path_from_base));
                entered.push(Folder {
                    path,
                    shown_path,
                    path_from_base,
                    parent: None,
                    base: parent.base,
                    config: None,
                });
            }
        }
        entered.into_par_iter().map(|folder| self.visit(folder, configs, depth + 1)).collect()
    }

    /// Records why the watched files at or below `path` are not scanned.
    fn skip(&self, path: &Path, reason: &str, at: Option<Location>, found: &mut FolderFiles) {
        for watched in self.watched.iter().filter(|watched| watched.starts_with(path)) {
            found
                .traces
                .push(FileTrace { path: watched.clone(), handling: Handling::Skipped { reason: reason.into(), at } });
        }
    }

    /// A folder's entries in scan order. A link to a file counts as that file; a link to a folder is not followed.
    fn list(&self, folder: &Path, diagnostics: &mut Vec<Diagnostic>) -> Listing {
        let mut listing = Listing::default();
        for entry in WalkDir::new(folder).min_depth(1).max_depth(1) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {
                    listing.folders.push(files::name_as_text(entry.file_name()).into())
                }
                Ok(entry) if entry.file_type().is_file() || entry.path().is_file() => {
                    listing.files.push(files::name_as_text(entry.file_name()).into());
                }
                Ok(_) => {}
                // A base that does not exist is empty, and so is a folder that `explain` only imagines.
                Err(_) if matches!(folder.try_exists(), Ok(false)) => {}
                Err(error) => diagnostics.push(Diagnostic::io("list", folder, &error.into())),
            }
        }
        for below in self.watched.iter().filter_map(|path| path.strip_prefix(folder).ok()) {
            let mut parts = below.iter().map(|part| Name::from(files::name_as_text(part)));
            let Some(first) = parts.next().filter(|first| !folder.join(files::os_name(first)).exists()) else {
                continue;
            };
            let list = if parts.next().is_some() { &mut listing.folders } else { &mut listing.files };
            if !list.contains(&first) {
                list.push(first);
            }
        }
        listing.files.sort_unstable_by(|left, right| text::compare_folded(left, right));
        listing.folders.sort_unstable_by(|left, right| text::compare_folded(left, right));
        listing
    }
}
