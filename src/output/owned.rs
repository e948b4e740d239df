//! The record of ownership: every file that blkbuild has written to a game's folder. It is the authority to delete one.
//!
//! Paths count from the state folder, so the record holds in a checkout that is moved, and between checkouts that share a cache.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{Kind, OutputFile};
use crate::blk::Name;
use crate::cache;
use crate::diagnostic::{Diagnostic, Result};
use crate::files::{self, Digest};
use crate::project::Project;

const FILE_NAME: &str = "owned";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Owner {
    /// The project file, or the folder of a project that has none.
    pub project: String,
    pub platform: String,
    pub profile: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OwnedFile {
    pub kind: Kind,
    /// The pack, for a file of one that is a folder.
    pub pack: Option<String>,
    pub package: Option<Name>,
    /// Where the package was. Nothing is deleted from a folder that it has left, which may hold a release.
    pub package_folder: String,
    /// While a file is being replaced, both its old and its new content count.
    pub hashes: Vec<Digest>,
}

/// By path.
pub type OwnedFiles = BTreeMap<String, OwnedFile>;

#[derive(Clone)]
pub struct Ownership {
    state_folder: PathBuf,
    pub stored: StoredOwnership,
    /// `stored` as it was last loaded or saved.
    on_disk: StoredOwnership,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoredOwnership {
    pub owners: BTreeMap<Owner, OwnedFiles>,
    /// Where a run that has not finished is staging files, or left them when it was killed.
    pub staging_folders: Vec<String>,
}

impl Ownership {
    /// A record that is missing or damaged is empty.
    pub fn load(state_folder: &Path) -> Self {
        let stored: StoredOwnership = cache::load_record(&state_folder.join(FILE_NAME)).unwrap_or_default();
        Self { state_folder: state_folder.to_path_buf(), on_disk: stored.clone(), stored }
    }

    /// Returns once the record is on the disk, so that a power cut cannot leave a file that it does not know.
    pub fn save(&mut self) -> Result<()> {
        if self.stored == self.on_disk {
            return Ok(());
        }
        let path = self.state_folder.join(FILE_NAME);
        cache::save_record(&path, &self.stored)?;
        let sync = || File::options().write(true).open(&path)?.sync_all();
        sync().map_err(|error| Diagnostic::io("write", &path, &error))?;
        files::sync_folder(&self.state_folder);
        self.on_disk = self.stored.clone();
        Ok(())
    }

    pub fn entry(&self, file: &OutputFile, package_folder: &Path, hashes: Vec<Digest>) -> (String, OwnedFile) {
        let owned = OwnedFile {
            kind: file.kind,
            pack: (file.kind == Kind::File).then(|| self.name_of(&file.output_path)),
            package: file.package.clone(),
            package_folder: self.name_of(package_folder),
            hashes,
        };
        (self.name_of(&file.path), owned)
    }

    pub fn name_of(&self, path: &Path) -> String {
        files::relative_text(path, &self.state_folder)
    }

    pub fn path_of(&self, name: &str) -> PathBuf {
        files::clean(&self.state_folder.join(files::os_name(name)))
    }
}

/// The files that any target of a project has written.
pub fn files_written_by(project: &Project) -> FxHashSet<PathBuf> {
    let Ok(state_folder) = project.state_folder() else { return FxHashSet::default() };
    let ownership = Ownership::load(&state_folder);
    let name = ownership.name_of(project.file.as_ref().unwrap_or(&project.folder));
    let owned = ownership.stored.owners.iter().filter(|(owner, _)| owner.project == name);
    owned.flat_map(|(_, files)| files.keys()).map(|file| ownership.path_of(file)).collect()
}
