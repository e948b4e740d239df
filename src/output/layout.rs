//! Where each file of a plan goes on disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::real_path::RealFolders;
use super::{descriptions, patch};
use crate::blk::Name;
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Result, shown_path};
use crate::files;
use crate::plan::{Pack, PackKind, Plan};
use crate::project::PackageLayout;

#[derive(Clone)]
pub struct Package {
    /// Where this build writes: the package's own folder, or that of its patch.
    pub layout: PackageLayout,
    /// Set if this build writes to the package's patch.
    pub patch: Option<Patch>,
    /// Whether the folder holds a release that a patch depends on.
    pub is_protected: bool,
}

/// A patch that was started for the released build now on disk.
#[derive(Clone)]
pub struct Patch {
    pub released: PackageLayout,
    pub base_md5: String,
}

/// Where one pack goes.
pub struct Place {
    /// Its path from the package's folder, as the pack list gives it.
    pub listed: String,
    pub path: PathBuf,
    /// The released copy, which a patch leaves alone.
    pub released: Option<PathBuf>,
}

pub struct Destinations {
    /// The packages that have packs, and the root.
    pub packages: BTreeMap<Option<Name>, Package>,
    /// One for each pack of the plan, in its order.
    pub places: Vec<Place>,
    pub is_patch_build: bool,
}

impl Package {
    pub fn new(plan: &Plan<'_>, name: Option<&str>, is_patch_build: bool) -> Result<Self> {
        let released = plan.project.layout(&plan.target, name)?;
        let project_folder = &plan.project.folder;
        let state = patch::state(&released, project_folder)?;
        if !is_patch_build {
            let is_protected = matches!(state, patch::State::ForThisRelease(..) | patch::State::Unreadable(_));
            return Ok(Self { layout: released, patch: None, is_protected });
        }
        match state {
            patch::State::Unreadable(error) => Err(error),
            patch::State::NotStarted => Ok(Self { layout: released, patch: None, is_protected: false }),
            patch::State::ForThisRelease(layout, base_md5) => {
                let patch = Patch { released, base_md5 };
                Ok(Self { layout: *layout, patch: Some(patch), is_protected: false })
            }
            patch::State::ForAnotherRelease => {
                let release = shown_path(&released.folder, project_folder);
                Err(Diagnostic::error(format!("this patch was started for another release than the one in {release}"))
                    .in_file(&patch::archive(&released.folder, project_folder))
                    .with_help("put that release back, or start a new patch with resDiff"))
            }
        }
    }

    pub fn released_folder(&self) -> &Path {
        self.patch.as_ref().map_or(&self.layout.folder, |patch| &patch.released.folder)
    }

    fn place(&self, plan: &Plan<'_>, pack: &Pack) -> Result<Place> {
        let defined_at = || pack.assets.first().and_then(|&id| plan.scan.assets[id].defined_at());
        let listed = self.layout.listed_path(&pack.name, pack.kind == PackKind::Textures);
        let listed = listed.map_err(|error| error.at(defined_at()))?;
        let path = files::join(&self.layout.folder, &listed);
        self.layout.refuse_links(&path)?;
        let released = self.patch.as_ref().map(|patch| files::join(&patch.released.folder, &listed));
        Ok(Place { listed, path, released })
    }
}

impl Place {
    /// The copy that the game loads today, if any.
    pub fn file_in_use(&self) -> Option<&Path> {
        [Some(&self.path), self.released.as_ref()]
            .into_iter()
            .flatten()
            .map(PathBuf::as_path)
            .find(|path| path.exists())
    }
}

impl Destinations {
    /// Fails with every reason that a pack has no place.
    pub fn new(plan: &Plan<'_>, is_patch_build: bool) -> Result<Self, Vec<Diagnostic>> {
        let mut destinations = Self { packages: BTreeMap::new(), places: Vec::new(), is_patch_build };
        let mut errors = Vec::new();
        let mut names = vec![&None];
        names.extend(plan.packs.iter().map(|pack| &pack.package));
        names.dedup();
        for name in names {
            match Package::new(plan, name.as_deref(), is_patch_build) {
                Ok(package) => {
                    destinations.packages.insert(name.clone(), package);
                }
                Err(error) => errors.push(error),
            }
        }
        for pack in &plan.packs {
            match destinations.packages.get(&pack.package).map(|package| package.place(plan, pack)) {
                Some(Ok(place)) => destinations.places.push(place),
                Some(Err(error)) => errors.push(error),
                None => {}
            }
        }
        if errors.is_empty() && is_patch_build && destinations.packages.values().all(|package| package.patch.is_none())
        {
            errors.push(destinations.no_patch(plan));
        }
        if errors.is_empty() { Ok(destinations) } else { Err(errors) }
    }

    fn no_patch(&self, plan: &Plan<'_>) -> Diagnostic {
        let project_folder = &plan.project.folder;
        let archive = shown_path(&patch::archive(&self.packages[&None].layout.folder, project_folder), project_folder);
        Diagnostic::error(format!("no patch has been started for any package of {}", plan.target)).with_help(format!(
            "start one with the engine's resDiff tool, which writes {archive}; or build in place, without --patch"
        ))
    }

    /// Every file that a full build writes, with what it is.
    pub(super) fn planned_files<'a>(&self, plan: &'a Plan<'_>) -> Vec<(PathBuf, PlannedFile<'a>)> {
        let mut planned = Vec::new();
        for (pack, place) in plan.packs.iter().zip(&self.places) {
            planned.push((place.path.clone(), PlannedFile::Pack(pack)));
        }
        let described = descriptions::described_classes(plan);
        for packs in plan.packs.chunk_by(|left, right| left.package == right.package) {
            let package = &packs[0].package;
            let layout = &self.packages[package].layout;
            planned.extend(layout.index.path().map(|path| (path.to_path_buf(), PlannedFile::Index(package))));
            for &class in described.iter().filter(|class| descriptions::has_models(plan, packs, class)) {
                planned
                    .push((descriptions::path(plan, &layout.folder, class), PlannedFile::Description(package, class)));
            }
        }
        planned
    }
}

pub(super) enum PlannedFile<'a> {
    Pack(&'a Pack),
    Index(&'a Option<Name>),
    Description(&'a Option<Name>, &'a str),
}

impl PlannedFile<'_> {
    fn in_words(&self) -> String {
        let (what, package) = match self {
            Self::Pack(pack) => (format!("the pack `{}`", pack.name), &pack.package),
            Self::Index(package) => ("the index".to_owned(), *package),
            Self::Description(package, class) => (format!("the {class} descriptions"), *package),
        };
        format!("{what} of package `{}`", package.as_deref().unwrap_or("*"))
    }
}

/// An error for each two packages or targets that would write one file. Names that differ only in case count as one.
pub fn shared_files(targets: &[(&Plan<'_>, Destinations)]) -> Vec<Diagnostic> {
    let mut folders = RealFolders::default();
    let mut writers = FxHashMap::default();
    let mut errors = Vec::new();
    for (plan, destinations) in targets {
        for (path, file) in destinations.planned_files(plan) {
            let key = folders.key(&path);
            let Some((first_target, first_file)) = writers.get(&key) else {
                writers.insert(key, (&plan.target, file));
                continue;
            };
            let path = shown_path(&path, &plan.project.folder);
            let at = plan.project.export().child("destination").at;
            if **first_target != plan.target {
                let message = format!("{first_target} and {} would both write {path}", plan.target);
                errors.push(
                    Diagnostic::error(message)
                        .with_code(Code::SharedFile)
                        .at(at)
                        .with_help("give each target a destination of its own"),
                );
                // Every other file of the two would say the same.
                break;
            }
            let message = format!("{} and {} would both be written to {path}", first_file.in_words(), file.in_words());
            let help =
                "rename one of them, or give the packages different folders; letter case does not tell files apart";
            errors.push(Diagnostic::error(message).with_code(Code::SharedFile).at(at).with_help(help));
        }
    }
    errors
}
