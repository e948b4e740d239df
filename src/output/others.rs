//! The claims of other targets and project files on the files of a game's folder.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::owned::{OwnedFile, Owner, Ownership};
use super::patch;
use super::real_path::{RealFolders, is_same_file};
use crate::blk::Name;
use crate::cache::FileHashes;
use crate::diagnostic::shown_path;
use crate::plan::{self, Plan, Trail};
use crate::project::{PackageLayout, Project, Target};

pub struct Claim<'a> {
    pub owner: &'a Owner,
    /// The file's name in the record.
    pub name: &'a str,
    file: &'a OwnedFile,
}

pub struct OtherOwners<'a> {
    project: &'a Project,
    ownership: &'a Ownership,
    me: &'a Owner,
    /// Made when first needed, which a run with no change never does.
    claims: Option<FxHashMap<String, Vec<Claim<'a>>>>,
    folders: RealFolders,
}

impl<'a> OtherOwners<'a> {
    pub fn new(project: &'a Project, ownership: &'a Ownership, me: &'a Owner) -> Self {
        Self { project, ownership, me, claims: None, folders: RealFolders::default() }
    }

    pub fn claims_on(&mut self, path: &Path) -> Vec<&Claim<'a>> {
        let claims = self.claims.get_or_insert_with(|| {
            let mut claims: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for (owner, files) in self.ownership.stored.owners.iter().filter(|(owner, _)| *owner != self.me) {
                for (name, file) in files {
                    let key = self.folders.key(&self.ownership.path_of(name));
                    claims.entry(key).or_default().push(Claim { owner, name, file });
                }
            }
            claims
        });
        let similar = claims.get(&self.folders.key(path)).into_iter().flatten();
        similar.filter(|claim| is_same_file(&self.ownership.path_of(claim.name), path)).collect()
    }

    /// Who else wrote the file as it is now, and still builds into its folder.
    pub fn owner_of(&mut self, path: &Path, hashes: &FileHashes) -> Option<String> {
        let Self { project, ownership, me, .. } = *self;
        for claim in self.claims_on(path) {
            if !hashes.of(path).is_some_and(|hash| claim.file.hashes.contains(&hash)) {
                continue;
            }
            let target = Target { platform: claim.owner.platform.clone(), profile: claim.owner.profile.clone() };
            let their_project = ownership.path_of(&claim.owner.project);
            if claim.owner.project != me.project && their_project.exists() {
                return Some(format!("the build for {target} of {}", shown_path(&their_project, &project.folder)));
            }
            if claim.owner.project == me.project && still_builds_there(project, &target, claim.file, ownership) {
                return Some(format!("the build for {target}"));
            }
        }
        None
    }
}

fn still_builds_there(project: &Project, target: &Target, file: &OwnedFile, ownership: &Ownership) -> bool {
    let Ok(layout) = project.layout(target, file.package.as_deref()) else { return false };
    let recorded = ownership.path_of(&file.package_folder);
    recorded == layout.folder || recorded == patch::folder(&layout.folder, &project.folder)
}

/// Another target that `application.blk` gives this package's folder too, and that has the package.
pub fn target_with_same_folder(plan: &Plan<'_>, package: &Option<Name>, layout: &PackageLayout) -> Option<Target> {
    let project = plan.project;
    let mut folders = RealFolders::default();
    let own = folders.key(&layout.folder.join("pack"));
    let targets = project.targets_with_destination();
    targets.filter(|target| *target != plan.target && project.check_target(target).is_ok()).find(|target| {
        let has_package = plan::is_package_on(project, target, package.as_deref(), &mut Trail::default());
        let theirs = project.layout(target, package.as_deref());
        has_package && theirs.is_ok_and(|theirs| folders.key(&theirs.folder.join("pack")) == own)
    })
}
