//! The local content-addressed store.

use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Serialize;
use serde::de::DeserializeOwned;
use walkdir::WalkDir;

use super::sealed;
use crate::diagnostic::{Diagnostic, Result};
use crate::files::{self, Digest};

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

/// An entry's file.
#[derive(Debug)]
pub struct Stored {
    pub shelf: Shelf,
    pub key: Digest,
    pub path: PathBuf,
    pub size: u64,
    pub last_used: SystemTime,
}

#[derive(Debug)]
pub struct Store {
    root: PathBuf,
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

    /// Takes in the whole file of an entry from another store.
    pub(super) fn adopt(&self, shelf: Shelf, key: &Digest, file: &[u8]) -> Result<()> {
        files::write_unsynced(&self.path(shelf, key), &[file])
    }

    /// Pruning goes by this time. A cache that cannot be written still serves, so a failure is ignored.
    pub fn mark_used(&self, shelf: Shelf, key: &Digest) {
        let _ = File::options()
            .write(true)
            .open(self.path(shelf, key))
            .and_then(|file| file.set_modified(SystemTime::now()));
    }

    /// Every entry, unverified.
    pub fn contents(&self) -> Vec<Stored> {
        let describe = |shelf: Shelf, file: walkdir::DirEntry| {
            let hex = format!("{}{}", file.path().parent()?.file_name()?.to_str()?, file.file_name().to_str()?);
            let (key, metadata) = (blake3::Hash::from_hex(hex).ok()?.into(), file.metadata().ok()?);
            Some(Stored {
                shelf,
                key,
                size: metadata.len(),
                last_used: metadata.modified().ok()?,
                path: file.into_path(),
            })
        };
        let on_shelf = |shelf: Shelf| {
            let files = WalkDir::new(self.root.join(shelf.folder_name())).min_depth(2).max_depth(2);
            files.into_iter().flatten().filter_map(move |file| describe(shelf, file))
        };
        [Shelf::Reads, Shelf::Results].into_iter().flat_map(on_shelf).collect()
    }

    /// Streams part of a result's payload in pieces. After an error, what `sink` got must be thrown away.
    pub fn stream(&self, key: &Digest, range: Range<u64>, sink: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let path = self.path(Shelf::Results, key);
        let (mut written, mut position) = (Ok(()), 0);
        let mut forward = |chunk: &[u8]| {
            let [start, end] =
                [range.start, range.end].map(|at| at.saturating_sub(position).min(chunk.len() as u64) as usize);
            position += chunk.len() as u64;
            if written.is_ok() {
                written = sink(&chunk[start..end]);
            }
        };
        if sealed::read::<()>(&path, key, &mut forward).is_none() {
            let error = Diagnostic::error("this cache entry was damaged or removed during the build");
            return Err(error.in_file(&path).with_help("run the build again"));
        }
        written
    }
}
