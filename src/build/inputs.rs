//! What a build read or looked for, which is where a change could lead to another outcome.

use std::path::PathBuf;
use std::sync::Arc;

use super::Options;
use crate::files::Finder;
use crate::project::Project;
use crate::scan::Scan;

#[derive(Debug, Default)]
pub struct Inputs {
    /// The real path of each folder that was scanned.
    pub folders: Vec<PathBuf>,
    /// The folders that blkbuild itself fills.
    pub unscanned: Vec<PathBuf>,
    /// Holds every other path that was read or looked for, even if the project did not load.
    pub finder: Arc<Finder>,
}

impl Inputs {
    pub(super) fn new(options: &Options) -> Self {
        let finder = if options.lists_inputs { Finder::noting() } else { Finder::default() };
        Self { finder: Arc::new(finder), ..Self::default() }
    }

    pub(super) fn note_scan(&mut self, project: &Project, scan: &Scan) {
        self.folders = scan.folders.iter().map(|folder| folder.real_path.clone()).collect();
        self.unscanned = project.unscanned_folders();
    }
}
