//! The folders that a project scans.

use std::path::PathBuf;

use crate::diagnostic::Location;

/// A folder to scan. It need not exist.
#[derive(Clone, Debug)]
pub struct Base {
    pub path: PathBuf,
    /// The place that names it.
    pub at: Option<Location>,
    /// An asset hides any of its name and class in a lower layer. Every `base:t` is in layer 0.
    pub layer: usize,
}

impl Base {
    /// Each folder in a layer above the one before.
    pub(super) fn layers(folders: impl IntoIterator<Item = (PathBuf, Option<Location>)>) -> impl Iterator<Item = Self> {
        folders.into_iter().zip(1..).map(|((path, at), layer)| Self { path, at, layer })
    }
}
