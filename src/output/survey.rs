//! Finds what earlier builds left in a target's folders, and what shows that it is theirs.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::others::target_with_same_folder;
use super::owned::{OwnedFiles, Ownership};
use super::real_path::KnownPaths;
use super::{Destinations, Kind, OutputFile, Package, index, scene_list};
use crate::blk::Name;
use crate::diagnostic::Result;
use crate::files::{self, Digest, Finder};
use crate::formats::pack_list::ListedPack;
use crate::plan::Plan;
use crate::project::{PackageLayout, PresetKind};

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
pub struct OldListEntry {
    pub listed: String,
    pub path: PathBuf,
    pub holds_textures: bool,
}

/// Every path in it that is the same file as a planned one is spelled like that one.
pub struct Survey {
    /// Those of the plan, and those that had packs before.
    pub packages: BTreeMap<Option<Name>, Package>,
    pub old_lists: BTreeMap<Option<Name>, Vec<OldListEntry>>,
    pub old_files: OldFiles,
    /// The packs that no asset goes to any more, each with its package.
    pub unplanned_packs: BTreeMap<PathBuf, Option<Name>>,
    /// What the record holds of other folders: earlier destinations, and the release or the patch.
    pub(super) owned_elsewhere: OwnedFiles,
    mounted_packs: BTreeSet<Arc<Path>>,
}

impl Survey {
    pub(super) fn new(
        plan: &Plan<'_>,
        destinations: &Destinations,
        ownership: &Ownership,
        owned: &OwnedFiles,
    ) -> Result<Self> {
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
        // What lies in a folder that cannot be reached could be neither deleted nor forgotten.
        let folders: BTreeSet<_> = owned.values().map(|file| (&file.package, &file.package_folder)).collect();
        for (name, folder) in folders {
            let folder = ownership.path_of(folder);
            if survey.packages.get(name).is_none_or(|package| package.layout.folder == folder) {
                files::metadata_if_present(&folder)?;
            }
        }
        let mut planned = KnownPaths::new(destinations.planned_files(plan).into_iter().map(|(path, _)| path));
        survey.add_owned_files(ownership, owned, &mut planned);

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
                    survey.mark_listed(OutputFile {
                        path,
                        kind: Kind::File,
                        output_path: place.path.clone(),
                        package: None,
                    });
                }
            }
        }
        Ok(survey)
    }

    /// In a patch build, the packs of the release that no asset goes to any more, each with its package.
    pub fn unplanned_released_packs(&self, destinations: &Destinations) -> Vec<(PathBuf, &Option<Name>)> {
        let mut planned = KnownPaths::new(destinations.places.iter().filter_map(|place| place.released.clone()));
        let mut found = Vec::new();
        for (name, package) in &self.packages {
            let Some(patch) = &package.patch else { continue };
            let unplanned = entries_of(&patch.released).into_iter().filter(|entry| planned.find(&entry.path).is_none());
            found.extend(unplanned.map(|entry| (entry.path, name)));
        }
        found
    }

    fn add_owned_files(&mut self, ownership: &Ownership, owned: &OwnedFiles, planned: &mut KnownPaths) {
        let folders: BTreeMap<_, _> =
            self.packages.iter().map(|(name, package)| (name, ownership.name_of(&package.layout.folder))).collect();
        for (name, entry) in owned {
            if folders.get(&entry.package) != Some(&entry.package_folder) {
                self.owned_elsewhere.insert(name.clone(), entry.clone());
                continue;
            }
            let recorded_output = ownership.path_of(entry.pack.as_ref().unwrap_or(name));
            let planned_output = planned.find(&recorded_output);
            let is_planned = planned_output.is_some();
            let output_path = planned_output.unwrap_or(recorded_output);
            let path = if entry.kind == Kind::File { ownership.path_of(name) } else { output_path.clone() };
            if !is_planned && matches!(entry.kind, Kind::Pack | Kind::File) {
                self.unplanned_packs.insert(output_path.clone(), entry.package.clone());
            }
            let file = OutputFile { path: path.clone(), kind: entry.kind, output_path, package: entry.package.clone() };
            self.old_files.insert(path, OldFile { file, hashes: entry.hashes.clone(), is_listed: false });
        }
    }

    fn add_old_list(&mut self, plan: &Plan<'_>, name: &Option<Name>, package: &Package, planned: &mut KnownPaths) {
        let mut entries = entries_of(&package.layout);
        for entry in &mut entries {
            let Some(path) = planned.find(&entry.path) else {
                self.add_unplanned_pack(plan, name, package, &entry.path);
                continue;
            };
            entry.path = path;
            // A folder of separate textures that stays in use keeps whatever others have put in it.
            if !entry.path.is_dir() || plan.project.export().bool("buildTexSeparate") != Some(true) {
                self.add_listed_pack(&entry.path, name);
            }
        }
        self.old_lists.insert(name.clone(), entries);
    }

    fn add_unplanned_pack(&mut self, plan: &Plan<'_>, name: &Option<Name>, package: &Package, path: &Path) {
        // The list of a patch also names the packs that resDiff made, and a game's those that a mod mounts.
        if package.patch.is_some() || self.mounted_packs.contains(path) {
            return;
        }
        self.unplanned_packs.insert(path.to_path_buf(), name.clone());
        // Where two targets name one list, it does not show whose packs those are.
        if target_with_same_folder(plan, name, &package.layout).is_some() {
            return;
        }
        self.add_listed_pack(path, name);
        // A list may not outlive its packs.
        if let Some(index) = package.layout.index.path().filter(|_| path.exists()) {
            self.mark_listed(OutputFile::new(index, Kind::Index, name));
        }
    }

    fn add_listed_pack(&mut self, path: &Path, package: &Option<Name>) {
        if path.is_dir() {
            self.add_listed_textures(path, package);
        } else {
            self.mark_listed(OutputFile::new(path, Kind::Pack, package));
        }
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
                output_path: folder.to_path_buf(),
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

/// A list that is missing or damaged has none.
fn entries_of(layout: &PackageLayout) -> Vec<OldListEntry> {
    let finder = Finder::default();
    let entry = |(listed, pack): (String, ListedPack)| {
        let path = layout.listed_file(&listed, pack.holds_textures, &finder)?;
        Some(OldListEntry { listed, path, holds_textures: pack.holds_textures })
    };
    index::read(&layout.index).unwrap_or_default().packs.into_iter().filter_map(entry).collect()
}
