//! The folders that a project scans.

use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Location, shown_path};
use crate::files;

/// A folder to scan.
#[derive(Clone, Debug, Default)]
pub struct Base {
    pub path: PathBuf,
    /// The place that names it.
    pub at: Option<Location>,
    /// An asset hides any of its name and class in a lower layer. Every `base:t` is in layer 0.
    pub layer: usize,
    /// The project names it, so it must be there. A mod need have no assets.
    pub is_required: bool,
    /// The folder of the scene or mod that it is part of. Nothing outside that is published.
    pub published_from: Option<PathBuf>,
}

impl Base {
    /// Each folder in a layer above the one before.
    pub(super) fn layers(bases: impl IntoIterator<Item = Self>) -> impl Iterator<Item = Self> {
        bases.into_iter().zip(1..).map(|(base, layer)| Self { layer, ..base })
    }

    /// The error for a required base that is missing or empty, which is how a share looks when it is not mounted.
    pub fn error_if_unseen(&self, project_folder: &Path) -> Option<Diagnostic> {
        if !self.is_required {
            return None;
        }
        if !self.path.exists() {
            let message = format!("the folder {} does not exist", shown_path(&self.path, project_folder));
            return Some(Diagnostic::error(message).at(self.at).with_help("mount or make it, or remove this line"));
        }
        files::is_empty_folder(&self.path)
            .then(|| files::looks_unmounted(&self.path).with_related("named here", self.at))
    }
}
