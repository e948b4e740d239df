//! Walks a base folder on all cores.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::folder::{FolderConfig, KnownSets};
use super::ignore::IgnoreList;
use super::links::{self, Visits};
use super::listing::{EntryKind, Listing};
use super::offer::{FolderFiles, Offers};
use super::screen::{self, OwnOutputs, Screen, Verdict};
use super::trace::{FileTrace, Handling};
use super::traced::Traced;
use super::{Folder, ok_or_report, spelling, version_control};
use crate::blk::{self, Name};
use crate::diagnostic::{Diagnostic, Location};
use crate::files;
use crate::project::Project;

pub const RULE_FILE: &str = ".folder.blk";
const MAX_FOLDER_DEPTH: usize = 256;
const IN_VERSION_CONTROL: &str = "it lies in a folder of a version control system";

/// One folder and everything below it.
pub struct WalkedFolder {
    pub folder: Folder,
    pub files: FolderFiles,
    pub children: Vec<WalkedFolder>,
}

impl WalkedFolder {
    pub fn asset_count(&self) -> usize {
        self.files.assets.as_slice().len() + self.children.iter().map(Self::asset_count).sum::<usize>()
    }
}

pub struct Walker<'a> {
    project: &'a Project,
    ignored: Option<&'a IgnoreList>,
    own: OwnOutputs,
    sets: KnownSets,
    pub link_visits: Visits,
    audits: bool,
}

/// What a folder gets from the way down to it.
#[derive(Clone, Copy)]
struct Descent<'a> {
    /// The rule files from the top down.
    configs: &'a [Arc<FolderConfig>],
    depth: usize,
    /// The real paths of the folders whose links were followed.
    link_holders: &'a [&'a Path],
    /// Only a scene or a mod has one.
    screen: Option<&'a Screen<'a>>,
    traced: &'a Traced,
}

/// Why the scan passes over something.
struct Skip {
    reason: String,
    at: Option<Location>,
}

impl Skip {
    fn new(reason: impl Into<String>, at: Option<Location>) -> Self {
        Self { reason: reason.into(), at }
    }

    /// Gives the reason to the traced files at or below `path`.
    fn record(&self, path: &Path, traced: &Traced, found: &mut FolderFiles) {
        for path in traced.at_or_below(path) {
            let handling = Handling::Skipped { reason: self.reason.clone(), at: self.at };
            found.traces.push(FileTrace { path: path.clone(), handling });
        }
    }
}

impl<'a> Walker<'a> {
    pub fn new(project: &'a Project, ignored: Option<&'a IgnoreList>, audits: bool) -> Self {
        Self {
            project,
            ignored,
            own: OwnOutputs::of(project),
            sets: KnownSets::default(),
            link_visits: Visits::default(),
            audits,
        }
    }

    /// The rules that a preset puts above every base.
    pub fn preset_rules(&self, diagnostics: &mut Vec<Diagnostic>) -> Option<Arc<FolderConfig>> {
        let preset = self.project.preset?;
        let name = format!("<{} preset>", preset.platform);
        let loaded = blk::load_bytes(preset.rules.as_bytes(), name.as_ref(), &self.project.roots, diagnostics);
        FolderConfig::new(loaded, &self.sets, diagnostics).map(Arc::new)
    }

    /// The rule file of a folder that lies above a base. Only its rules reach the base.
    pub fn rules_above(&self, folder: &Path, diagnostics: &mut Vec<Diagnostic>) -> Option<Arc<FolderConfig>> {
        self.load_rules(&self.rule_file(folder, diagnostics)?, diagnostics)
    }

    fn rule_file(&self, folder: &Path, diagnostics: &mut Vec<Diagnostic>) -> Option<PathBuf> {
        ok_or_report(self.project.find(&folder.join(RULE_FILE)), diagnostics).flatten()
    }

    fn load_rules(&self, path: &Path, diagnostics: &mut Vec<Diagnostic>) -> Option<Arc<FolderConfig>> {
        FolderConfig::new(blk::load(path, &self.project.roots, diagnostics), &self.sets, diagnostics).map(Arc::new)
    }

    /// Walks the project's base of this number.
    pub fn base(&self, base: usize, inherited: &[Arc<FolderConfig>], traced: &Traced) -> WalkedFolder {
        let path = &self.project.bases[base].path;
        let folder = Folder {
            path: path.clone(),
            real_path: files::real_path(path),
            shown_path: files::relative_text(path, &self.project.folder),
            path_from_base: files::name_as_text(path.file_name().unwrap_or_default()).into_owned(),
            parent: None,
            base,
            config: None,
        };
        let home = self.project.bases[base].published_from.as_ref();
        let screen = home.map(|home| Screen::new(self.project, home, self.ignored, &self.own));
        if let Some(ban) = screen.as_ref().and_then(|screen| screen.judge_target(&folder.real_path, EntryKind::Folder))
            && path.is_symlink()
        {
            let mut found = FolderFiles::default();
            found.diagnostics.push(ban.error(path, self.project));
            Skip::new(format!("a folder above it is a link, and {}", ban.describe()), None)
                .record(path, traced, &mut found);
            return WalkedFolder { folder, files: found, children: Vec::new() };
        }
        self.visit(folder, Descent { configs: inherited, depth: 0, link_holders: &[], screen: screen.as_ref(), traced })
    }

    fn visit(&self, mut folder: Folder, descent: Descent<'_>) -> WalkedFolder {
        let mut found = FolderFiles::default();
        let listing = self.list(&folder, descent, &mut found.diagnostics);
        if descent.depth > 0 && version_control::is_repository(folder.name(), &listing) {
            Skip::new(IN_VERSION_CONTROL, None).record(&folder.path, descent.traced, &mut found);
            return WalkedFolder { folder, files: found, children: Vec::new() };
        }
        if descent.depth > 0 && descent.screen.is_some() && screen::is_scene_output(&listing) {
            Skip::new("it lies in the output of a scene", None).record(&folder.path, descent.traced, &mut found);
            return WalkedFolder { folder, files: found, children: Vec::new() };
        }
        if self.audits {
            found.usage.note_entries(&folder, listing.files.iter().chain(&listing.folders));
        }
        // The listing is sorted, so the names that start with a dot are among the first.
        let mut first_names = listing.files.iter().take_while(|name| name.as_bytes() < b"/".as_slice());
        let has_rule_file = first_names.any(|name| name.eq_ignore_ascii_case(RULE_FILE));
        if descent.depth == 0 && self.project.file.is_none() && self.project.preset.is_none() {
            spelling::check_bare_folder(&folder, &listing.files, &mut found.diagnostics);
        }
        spelling::check_file_names(&folder, &listing.files, &mut found.diagnostics);
        let rule_file = if has_rule_file { self.rule_file(&folder.path, &mut found.diagnostics) } else { None };
        let Some(rule_file) = rule_file else { return self.visit_entries(folder, &listing, descent, found) };
        folder.config = self.load_rules(&rule_file, &mut found.diagnostics);
        if let Some(config) = &folder.config {
            let configs = [descent.configs, std::slice::from_ref(config)].concat();
            return self.visit_entries(folder, &listing, Descent { configs: &configs, ..descent }, found);
        }
        // With a faulty rule file nothing can be said of its assets, but the files below may hold errors of their own.
        let skip = Skip::new("a rule file above it has errors", Some(Location::of_file(&rule_file)));
        skip.record(&folder.path, descent.traced, &mut found);
        found.usage.is_partial = self.audits;
        self.visit_entries(folder, &listing, Descent { configs: &[], traced: &Traced::default(), ..descent }, found)
    }

    fn list(&self, folder: &Folder, descent: Descent<'_>, diagnostics: &mut Vec<Diagnostic>) -> Listing {
        // A missing base is reported elsewhere, and `explain` may ask about a file in a folder that does not exist.
        let may_be_absent = descent.depth == 0 || descent.traced.has_any_below(&folder.path);
        let changes = self.project.roots.finder.changes_in(&folder.path);
        let changes = ok_or_report(changes, diagnostics).flatten();
        let mut listing = Listing::read(&folder.path).unwrap_or_else(|error| {
            if !(may_be_absent && error.kind() == ErrorKind::NotFound) && changes.is_none() {
                diagnostics.push(Diagnostic::io("list", &folder.path, &error));
            }
            Listing::default()
        });
        if let Some(changes) = changes {
            listing.revert_to_revision(changes);
        }
        let is_required_base = descent.depth == 0 && self.project.bases[folder.base].is_required;
        if listing.is_empty() && !is_required_base && folder.path != self.project.folder {
            diagnostics.extend(files::refuse_mount_point(&folder.path).err());
        }
        listing.add_traced(&folder.path, descent.traced);
        listing.sort();
        listing
    }

    fn visit_entries(
        &self,
        folder: Folder,
        listing: &Listing,
        descent: Descent<'_>,
        found: FolderFiles,
    ) -> WalkedFolder {
        let mut files = self.offer_files(&folder, listing, descent, found);
        self.check_links(&folder, listing, &mut files.diagnostics);
        let children = self.visit_children(&folder, listing, descent, &mut files);
        WalkedFolder { folder, files, children }
    }

    /// A dangling link may stand for a file or for a folder, so it is an error unless neither would be scanned.
    fn check_links(&self, folder: &Folder, listing: &Listing, diagnostics: &mut Vec<Diagnostic>) {
        let scans_any = folder.switch("scan_assets") || folder.switch("scan_folders");
        for (name, error) in &listing.broken_links {
            let path = folder.path_of(name);
            let is_ignored = self
                .ignored
                .is_some_and(|list| !list.is_source(name) && list.reason(&path, EntryKind::Folder).is_some());
            let is_scanned = scans_any && !is_ignored && !version_control::is_reserved_name(name);
            if is_scanned || name.eq_ignore_ascii_case(RULE_FILE) {
                self.project.roots.finder.note(&path);
                diagnostics.push(files::broken_link(&path, error));
            }
        }
    }

    fn offer_files(&self, folder: &Folder, listing: &Listing, descent: Descent<'_>, found: FolderFiles) -> FolderFiles {
        let mut offers = Offers::new(self.project, folder, descent.configs, found, self.audits);
        offers.found.assets.reserve(listing.files.len());
        let traces_here = descent.traced.has_any_below(&folder.path);
        let scans_assets = folder.switch("scan_assets");
        for name in &listing.files {
            let is_traced = traces_here && descent.traced.contains(&folder.path_of(name));
            let ignoring = self.ignored.and_then(|list| list.file_reason(folder, name));
            let is_source = self.ignored.is_some_and(|list| list.is_source(name));
            let offered = match &ignoring {
                Some((reason, at)) if !is_source => Err(Skip::new(reason, *at)),
                _ if name.starts_with('.') => Err(Skip::new("its name starts with a dot", None)),
                _ if !scans_assets => {
                    Err(Skip::new("its folder has scan_assets:b=no", folder.settings().location_of("scan_assets")))
                }
                _ => self.offer_file(&mut offers, name, listing, descent, is_traced),
            };
            match (offered, ignoring) {
                (Ok(()), Some((_, at))) => offers.withhold_last(at),
                (Err(skip), _) if is_traced => skip.record(&folder.path_of(name), descent.traced, &mut offers.found),
                _ => {}
            }
        }
        offers.finish()
    }

    fn offer_file(
        &self,
        offers: &mut Offers<'_>,
        name: &Name,
        listing: &Listing,
        descent: Descent<'_>,
        is_traced: bool,
    ) -> Result<(), Skip> {
        let folder = offers.folder;
        let target = listing.links.get(name);
        if target.is_some() {
            self.project.roots.finder.note(&folder.path_of(name));
        }
        let Some(screen) = descent.screen else {
            offers.offer(name, is_traced);
            return Ok(());
        };
        self.skip_if_really_ignored(folder, name, EntryKind::File, descent)?;
        let ban = match screen.judge_file(&folder.path_of(name), target.map(PathBuf::as_path)) {
            Verdict::Skipped(reason) => return Err(Skip::new(reason, None)),
            Verdict::Banned(ban) => Some(ban),
            Verdict::Clean => None,
        };
        offers.offer(name, is_traced);
        offers.ban_last(|asset| match asset.input_name() {
            named if named != name => ban.or_else(|| screen.judge_named_source(&files::join(&folder.path, named))),
            _ => ban,
        });
        Ok(())
    }

    /// Below a linked folder, an entry may be ignored by its real path, though not by the one that led to it.
    fn skip_if_really_ignored(
        &self,
        folder: &Folder,
        name: &str,
        kind: EntryKind,
        descent: Descent<'_>,
    ) -> Result<(), Skip> {
        let screen = descent.screen.filter(|_| !descent.link_holders.is_empty());
        match screen.and_then(|screen| screen.judge_target(&folder.real_path_of(name), kind)) {
            Some(ban) => Err(Skip::new(format!("a folder above it is a link, and {}", ban.describe()), None)),
            None => Ok(()),
        }
    }

    fn visit_children(
        &self,
        parent: &Folder,
        listing: &Listing,
        descent: Descent<'_>,
        found: &mut FolderFiles,
    ) -> Vec<WalkedFolder> {
        if descent.depth >= MAX_FOLDER_DEPTH && !listing.folders.is_empty() {
            let message = format!("folders are nested deeper than the limit of {MAX_FOLDER_DEPTH}");
            found.diagnostics.push(Diagnostic::error(message).in_file(&parent.path));
            return Vec::new();
        }
        let holders_with_parent = [descent.link_holders, &[&parent.real_path]].concat();
        let below = Descent { depth: descent.depth + 1, ..descent };
        let mut entered = Vec::new();
        for name in &listing.folders {
            let target = listing.links.get(name);
            let child = parent.child(name, target.cloned().unwrap_or_else(|| parent.real_path_of(name)));
            let mut admitted = self.admit_folder(parent, &child, descent).map(|()| below);
            if admitted.is_ok() && target.is_some() {
                let through_link = Descent { link_holders: &holders_with_parent, ..below };
                admitted = self.admit_link(parent, &child, through_link, &mut found.diagnostics).map(|()| through_link);
            }
            match admitted {
                Ok(descent) => entered.push((child, descent)),
                Err(skip) => skip.record(&child.path, descent.traced, found),
            }
        }
        entered.into_par_iter().map(|(folder, descent)| self.visit(folder, descent)).collect()
    }

    fn admit_folder(&self, parent: &Folder, child: &Folder, descent: Descent<'_>) -> Result<(), Skip> {
        if !parent.switch("scan_folders") {
            let at = parent.settings().location_of("scan_folders");
            return Err(Skip::new("a folder above it has scan_folders:b=no", at));
        }
        if version_control::is_reserved_name(child.name()) {
            return Err(Skip::new(IN_VERSION_CONTROL, None));
        }
        if self.own.has_folder(&child.real_path) {
            return Err(Skip::new("it lies in a folder that blkbuild writes to", None));
        }
        if let Some((reason, at)) = self.ignored.and_then(|list| list.reason(&child.path, EntryKind::Folder)) {
            return Err(Skip::new(reason, at));
        }
        self.skip_if_really_ignored(parent, child.name(), EntryKind::Folder, descent)
    }

    fn admit_link(
        &self,
        parent: &Folder,
        child: &Folder,
        descent: Descent<'_>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<(), Skip> {
        if let Some(screen) = descent.screen {
            if screen.leads_to_output(&child.path) {
                return Err(Skip::new("it lies in a folder that blkbuild writes to", None));
            }
            if let Some(ban) = screen.judge_target(&child.real_path, EntryKind::Folder) {
                diagnostics.push(ban.error(&child.path, self.project));
                return Err(Skip::new(format!("a folder above it is a link, and {}", ban.describe()), None));
            }
        }
        if let Err(error) = links::refuse_cycle(&child.real_path, descent.link_holders) {
            diagnostics.push(error.in_file(&child.path));
            return Err(Skip::new("a folder above it is a link that makes a cycle", None));
        }
        if !self.link_visits.admit(parent.real_path_of(child.name())) {
            return Err(Skip::new("a folder above it is a link, and too many lead there", None));
        }
        Ok(())
    }
}
