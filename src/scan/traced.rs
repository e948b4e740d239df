//! The files that a scan is asked to trace.

use std::collections::BTreeSet;
use std::ops::Bound;
use std::path::{Path, PathBuf};

/// Absolute paths, which need not exist. Sorted, those below one folder lie together.
#[derive(Default)]
pub struct Traced(BTreeSet<PathBuf>);

impl Traced {
    pub fn new(paths: &[PathBuf]) -> Self {
        Self(paths.iter().cloned().collect())
    }

    pub fn contains(&self, path: &Path) -> bool {
        self.0.contains(path)
    }

    pub fn at_or_below<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
        let from_here = self.0.range::<Path, _>((Bound::Included(path), Bound::Unbounded));
        from_here.take_while(move |traced| traced.starts_with(path))
    }

    pub fn has_any_below(&self, folder: &Path) -> bool {
        self.at_or_below(folder).next().is_some()
    }
}
