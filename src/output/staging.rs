//! Names the files that wait in a game's folder for their burst, and sweeps up those that a killed run left.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Kind, OutputFile};
use crate::diagnostic::Result;
use crate::files::{self, AtomicFile};

/// Each project marks its files, since another project may be building into the same folder under a lock of its own.
pub struct Staging {
    project: PathBuf,
}

impl Staging {
    pub(super) fn new(project: &Path) -> Self {
        Self { project: project.to_path_buf() }
    }

    /// Where a pack that is one file, an index or a description file waits.
    pub(super) fn folder_beside(output_path: &Path) -> &Path {
        output_path.parent().unwrap_or(output_path)
    }

    /// Where the files of a pack that is a folder wait: inside it if it exists, since it may be a mount point.
    pub(super) fn folder_inside(output_path: &Path) -> &Path {
        if output_path.is_dir() { output_path } else { Self::folder_beside(output_path) }
    }

    pub fn create(&self, file: &OutputFile) -> Result<AtomicFile> {
        let folder = if file.kind == Kind::File {
            Self::folder_inside(&file.output_path)
        } else {
            Self::folder_beside(&file.output_path)
        };
        AtomicFile::create_in(folder, &self.mark(folder), &file.path)
    }

    /// The part of a staged file's name that says whose it is. It does not change when the project and its game move together.
    pub(super) fn mark(&self, folder: &Path) -> String {
        blake3::hash(files::relative_text(&self.project, folder).as_bytes()).to_hex()[..8].to_owned()
    }

    pub(super) fn sweep(&self, folder: &Path) {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let name = entry.file_name();
            if files::is_partial(&name) && files::mark_of_partial(&name).is_none_or(|mark| mark == self.mark(folder)) {
                let _ = files::windows::remove_file(&entry.path());
            }
        }
    }
}
