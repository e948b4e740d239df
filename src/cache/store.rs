//! The local content-addressed store.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::sealed;
use crate::diagnostic::{Diagnostic, Result};
use crate::files::Digest;

/// The two kinds of thing that are stored, one for each step of a look-up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shelf {
    /// What exporters read, by the key of an asset's settings and main source.
    Reads,
    /// Built assets, by the key of all that was read.
    Results,
}

impl Shelf {
    pub(super) fn folder_name(self) -> &'static str {
        match self {
            Self::Reads => "reads",
            Self::Results => "results",
        }
    }

    /// The path of an entry below the root of a store, with `/`.
    pub(super) fn path_of(self, key: &Digest) -> String {
        let hex = blake3::Hash::from(*key).to_hex();
        format!("{}/{}/{}", self.folder_name(), &hex[..2], &hex[2..])
    }
}

/// An entry that was whole when it was looked up. Its payload stays on disk.
#[derive(Clone, Debug)]
pub struct Entry<T> {
    pub head: T,
    pub size: u64,
}

#[derive(Debug)]
pub struct Store {
    pub(super) root: PathBuf,
}

impl Store {
    pub fn new(state_folder: &Path) -> Self {
        Self { root: state_folder.to_path_buf() }
    }

    pub(super) fn path(&self, shelf: Shelf, key: &Digest) -> PathBuf {
        self.root.join(shelf.path_of(key))
    }

    /// Verifies the whole entry. A damaged one is a miss.
    pub fn get<T: DeserializeOwned>(&self, shelf: Shelf, key: &Digest) -> Option<Entry<T>> {
        sealed::read(&self.path(shelf, key), key, &mut |_| {}).map(|(head, size)| Entry { head, size })
    }

    pub fn put(&self, shelf: Shelf, key: &Digest, head: &impl Serialize, payload: &[u8]) -> Result<()> {
        sealed::write(&self.path(shelf, key), key, head, payload)
    }

    /// Streams a result's payload in pieces. After an error, what `sink` got must be thrown away.
    pub fn stream(&self, key: &Digest, sink: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let path = self.path(Shelf::Results, key);
        let mut written = Ok(());
        let mut forward = |chunk: &[u8]| written = std::mem::replace(&mut written, Ok(())).and_then(|()| sink(chunk));
        if sealed::read::<()>(&path, key, &mut forward).is_none() {
            let error = Diagnostic::error("this cache entry was damaged or removed during the build");
            return Err(error.in_file(&path).with_help("run the build again"));
        }
        written
    }
}
