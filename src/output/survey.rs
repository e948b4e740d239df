//! Finds what earlier builds left in a target's folders, and what shows that it is theirs.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::owned::{OwnedFiles, Record};
use super::real_path::KnownPaths;
use super::{Destinations, Kind, OutputFile, Package, index, scene_list};
use crate::blk::Name;
use crate::files::Digest;
use crate::plan::Plan;
use crate::project::{PresetKind, Target};

/// A file that the record or an old list names. It need not exist.
#[derive(Clone)]
pub struct OldFile {
    pub file: OutputFile,
    /// What blkbuild wrote there. Empty if it did not.
    pub hashes: Vec<Digest>,
    pub is_listed: bool,
}

pub type OldFiles = BTreeMap<PathBuf, OldFile>;

/// An entry of an old pack list.
pub struct OldEntry {
    pub listed: String,
    pub path: PathBuf,
    pub holds_textures: bool,
}

/// Every path in it that is the same file as a planned one is spelled like that one.
pub struct Survey {
    /// Those of the plan, and those that had packs before.
    pub packages: BTreeMap<Option<Name>, Package>,
    pub old_lists: BTreeMap<Option<Name>, Vec<OldEntry>>,
    pub old_files: OldFiles,
    /// The packs that no asset goes to any more, each with its package.
    pub unplanned_packs: BTreeMap<PathBuf, Option<Name>>,
    /// What the record holds of other folders: earlier destinations, and the release or the patch.
    pub(super) owned_elsewhere: OwnedFiles,
    mounted_packs: BTreeSet<Arc<Path>>,
}

impl Survey {
    pub(super) fn new(plan: &Plan<'_>, destinations: &Destinations, record: &Record, owned: &OwnedFiles) -> Self {
        let with_assets = plan.scan.assets.ids().map(|id| &plan.placement(id).package);
        let with_assets: BTreeSet<_> = with_assets.filter(|package| package.is_some()).collect();
        let mut survey = Self {
            packages: destinations.packages.clone(),
            old_lists: BTreeMap::new(),
            old_files: BTreeMap::new(),
            unplanned_packs: BTreeMap::new(),
            owned_elsewhere: OwnedFiles::new(),
            mounted_packs: plan
                .scan
                .mounted
                .all()
                .filter(|asset| asset.unmounted.is_none())
                .map(|asset| asset.pack.clone())
                .collect(),
        };
        for name in with_assets.iter().copied().chain(owned.values().map(|file| &file.package)) {
            if !survey.packages.contains_key(name)
                && let Ok(package) = Package::new(plan, name.as_deref(), destinations.is_patch_build)
            {
                survey.packages.insert(name.clone(), package);
            }
        }
        let mut planned = KnownPaths::new(destinations.planned_files(plan).into_iter().map(|(path, _)| path));
        survey.add_owned_files(record, owned, &mut planned);

        let with_packs: BTreeSet<_> = plan.packs.iter().map(|pack| &pack.package).collect();
        for (name, package) in survey.packages.clone() {
            let Some(index) = package.layout.index.path() else { continue };
            // The list of a package that this project has no hand in is someone else's, like that of the game below a mod.
            let had_packs = survey.old_files.contains_key(index) || with_assets.contains(&name);
            if with_packs.contains(&name) || (had_packs && planned.find(index).is_none()) {
                survey.add_old_list(plan, &name, &package, &mut planned);
            }
        }
        if plan.project.preset.is_some_and(|preset| preset.kind == PresetKind::Decentraland) {
            for place in &destinations.places {
                for path in scene_list::listed_files(&place.path) {
                    survey.mark_listed(OutputFile { path, kind: Kind::File, whole: place.path.clone(), package: None });
                }
            }
        }
        survey
    }

    fn add_owned_files(&mut self, record: &Record, owned: &OwnedFiles, planned: &mut KnownPaths) {
        let folders: BTreeMap<_, _> =
            self.packages.iter().map(|(name, package)| (name, record.name_of(&package.layout.folder))).collect();
        for (name, entry) in owned {
            if folders.get(&entry.package) != Some(&entry.package_folder) {
                self.owned_elsewhere.insert(name.clone(), entry.clone());
                continue;
            }
            let recorded_whole = record.path_of(entry.pack.as_ref().unwrap_or(name));
            let planned_whole = planned.find(&recorded_whole);
            let is_planned = planned_whole.is_some();
            let whole = planned_whole.unwrap_or(recorded_whole);
            let path = if entry.kind == Kind::File { record.path_of(name) } else { whole.clone() };
            if !is_planned && matches!(entry.kind, Kind::Pack | Kind::File) {
                self.unplanned_packs.insert(whole.clone(), entry.package.clone());
            }
            let file = OutputFile { path: path.clone(), kind: entry.kind, whole, package: entry.package.clone() };
            self.old_files.insert(path, OldFile { file, hashes: entry.hashes.clone(), is_listed: false });
        }
    }

    fn add_old_list(&mut self, plan: &Plan<'_>, name: &Option<Name>, package: &Package, planned: &mut KnownPaths) {
        let layout = &package.layout;
        let mut entries = Vec::new();
        for (listed, pack) in index::read(&layout.index).unwrap_or_default().packs {
            let Some(path) = layout.listed_file(&listed, pack.holds_textures) else { continue };
            let planned_path = planned.find(&path);
            let is_planned = planned_path.is_some();
            let path = planned_path.unwrap_or(path);
            entries.push(OldEntry { listed, path: path.clone(), holds_textures: pack.holds_textures });
            // The list of a patch also names the packs that resDiff made, and a game's those that a mod mounts.
            if !is_planned && (package.patch.is_some() || self.mounted_packs.contains(path.as_path())) {
                continue;
            }
            if !is_planned {
                self.unplanned_packs.insert(path.clone(), name.clone());
                if is_list_of_another_target(plan, name, package) {
                    continue;
                }
                // A list may not outlive its packs.
                if let Some(index) = layout.index.path().filter(|_| path.exists()) {
                    self.mark_listed(OutputFile::new(index, Kind::Index, name));
                }
            }
            if !path.is_dir() {
                self.mark_listed(OutputFile::new(&path, Kind::Pack, name));
            } else if !(is_planned && plan.project.export().bool("buildTexSeparate") == Some(true)) {
                self.add_listed_textures(&path, name);
            }
        }
        self.old_lists.insert(name.clone(), entries);
    }

    /// A list names only the folder of separate textures. That stands for its textures where the record knows no better.
    fn add_listed_textures(&mut self, folder: &Path, package: &Option<Name>) {
        let next_old_file = self.old_files.range(folder.to_path_buf()..).next();
        if next_old_file.is_some_and(|(path, _)| path.starts_with(folder)) {
            return;
        }
        for path in separate_textures(folder) {
            self.mark_listed(OutputFile {
                path,
                kind: Kind::File,
                whole: folder.to_path_buf(),
                package: package.clone(),
            });
        }
    }

    fn mark_listed(&mut self, file: OutputFile) {
        let unowned = OldFile { file: file.clone(), hashes: Vec::new(), is_listed: true };
        self.old_files.entry(file.path).or_insert(unowned).is_listed = true;
    }
}

pub fn separate_textures(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(|path| path.extension().is_some_and(|extension| extension == "ddsx"))
}

fn target_named(key: &str) -> Target {
    match key.split_once('~') {
        Some((platform, profile)) => Target { platform: platform.to_owned(), profile: Some(profile.to_owned()) },
        None => Target { platform: key.to_owned(), profile: None },
    }
}

/// Where two targets name one list, it does not show whose packs those are.
fn is_list_of_another_target(plan: &Plan<'_>, name: &Option<Name>, package: &Package) -> bool {
    let mut own = KnownPaths::new(package.layout.index.path().map(Path::to_path_buf));
    let targets = plan.project.export().child("destination").params.iter().map(|key| target_named(&key.name));
    targets.filter(|target| *target != plan.target).any(|target| {
        let layout = plan.project.layout(&target, name.as_deref());
        layout.is_ok_and(|layout| layout.index.path().is_some_and(|index| own.find(index).is_some()))
    })
}
