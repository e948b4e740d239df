//! The local content-addressed store.

use std::fs::{self, File};
use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;
use walkdir::WalkDir;

use super::sealed;
use crate::diagnostic::{Diagnostic, Result};
use crate::files::{self, Digest};

/// For a small entry, a rename costs half as much as all the rest. A torn entry fails its seal, and is a miss.
const MOST_WRITTEN_IN_PLACE: usize = 64 << 10;
const TURN_COUNT: usize = 32;

/// The two kinds of thing that are stored, one for each step of a look-up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shelf {
    /// What exporters read, by the key of an asset's settings and main source.
    Reads,
    /// Built assets, by the key of all that was read.
    Results,
}

impl Shelf {
    const ALL: [Self; 2] = [Self::Reads, Self::Results];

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
pub struct EntryFile {
    pub shelf: Shelf,
    pub key: Digest,
    pub path: PathBuf,
    pub size: u64,
    pub last_used: SystemTime,
}

#[derive(Debug)]
pub struct Store {
    root: PathBuf,
    is_new: bool,
    added: AtomicU64,
    /// Equal sources make equal entries at once. Their writers take turns, by the first byte of the key.
    turns: [Mutex<()>; TURN_COUNT],
}

impl Store {
    pub fn new(state_folder: &Path) -> Self {
        let is_new = Shelf::ALL.iter().all(|shelf| !state_folder.join(shelf.folder_name()).exists());
        Self { root: state_folder.to_path_buf(), is_new, added: AtomicU64::new(0), turns: Default::default() }
    }

    /// Whether nothing had ever been stored here before [`Self::new`].
    pub fn is_new(&self) -> bool {
        self.is_new
    }

    /// The bytes that were put here since [`Self::new`].
    pub fn added(&self) -> u64 {
        self.added.load(Ordering::Relaxed)
    }

    pub(super) fn path(&self, shelf: Shelf, key: &Digest) -> PathBuf {
        self.root.join(shelf.path_of(key))
    }

    /// Verifies the whole entry. A damaged one is a miss.
    pub fn get<T: DeserializeOwned>(&self, shelf: Shelf, key: &Digest) -> Option<Entry<T>> {
        sealed::read(&self.path(shelf, key), key, &mut |_| {}).map(|(head, size)| Entry { head, size })
    }

    pub fn put(&self, shelf: Shelf, key: &Digest, head: &impl Serialize, payload: &[u8]) -> Result<()> {
        let path = self.path(shelf, key);
        let start = sealed::seal(key, head, payload).map_err(|error| error.in_file(&path))?;
        let size = start.len() + payload.len();
        let _turn = self.turns[usize::from(key[0]) % TURN_COUNT].lock().unwrap_or_else(PoisonError::into_inner);
        let is_written = size <= MOST_WRITTEN_IN_PLACE && write_new(&path, &start, payload).is_ok();
        let written = if is_written { Ok(()) } else { files::write_unsynced(&path, &[&start, payload]) };
        self.count_write(shelf, key, size as u64, written)
    }

    /// Starts to take in the file of an entry from another store.
    pub(super) fn receive<'a>(&'a self, shelf: Shelf, key: &'a Digest) -> IncomingEntry<'a> {
        IncomingEntry { store: self, shelf, key, file: None, size: 0 }
    }

    /// Windows does not replace a file that another thread or process has open. So a write that failed is no error if
    /// a whole entry is there.
    fn count_write(&self, shelf: Shelf, key: &Digest, size: u64, written: Result<()>) -> Result<()> {
        match written {
            Ok(()) => {
                self.added.fetch_add(size, Ordering::Relaxed);
                Ok(())
            }
            Err(_) if self.get::<()>(shelf, key).is_some() => Ok(()),
            Err(error) => Err(error),
        }
    }

    /// Pruning goes by this time. A cache that cannot be written still serves, so a failure is ignored.
    pub fn mark_used(&self, shelf: Shelf, key: &Digest, time: SystemTime) {
        let _ = File::options().write(true).open(self.path(shelf, key)).and_then(|file| file.set_modified(time));
    }

    /// Every entry, unverified.
    pub fn contents(&self) -> Vec<EntryFile> {
        let describe = |(shelf, file): (Shelf, walkdir::DirEntry)| {
            let hex = format!("{}{}", file.path().parent()?.file_name()?.to_str()?, file.file_name().to_str()?);
            let key = blake3::Hash::from_hex(hex).ok()?.into();
            let metadata = file.metadata().ok()?;
            let last_used = metadata.modified().ok()?;
            Some(EntryFile { shelf, key, size: metadata.len(), last_used, path: file.into_path() })
        };
        self.files().filter_map(describe).collect()
    }

    /// Removes the entries that killed runs left half-written before this time.
    pub fn remove_unfinished(&self, before: SystemTime) {
        for (_, file) in self.files().filter(|(_, file)| files::is_partial(file.file_name())) {
            let modified = file.metadata().ok().and_then(|metadata| metadata.modified().ok());
            if modified.is_some_and(|modified| modified <= before) {
                let _ = fs::remove_file(file.path());
            }
        }
    }

    fn files(&self) -> impl Iterator<Item = (Shelf, walkdir::DirEntry)> {
        Shelf::ALL.into_iter().flat_map(|shelf| {
            let found = WalkDir::new(self.root.join(shelf.folder_name())).min_depth(2).max_depth(2);
            found.into_iter().flatten().filter(|file| !file.file_type().is_dir()).map(move |file| (shelf, file))
        })
    }

    /// Streams part of a result's payload in pieces. After an error, what `sink` got must be thrown away.
    pub fn stream(&self, key: &Digest, range: Range<u64>, sink: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let path = self.path(Shelf::Results, key);
        let mut written = Ok(());
        let mut position = 0;
        let mut forward = |chunk: &[u8]| {
            let in_chunk = |offset: u64| offset.saturating_sub(position).min(chunk.len() as u64) as usize;
            let wanted = &chunk[in_chunk(range.start)..in_chunk(range.end)];
            position += chunk.len() as u64;
            if written.is_ok() {
                written = sink(wanted);
            }
        };
        if sealed::read::<()>(&path, key, &mut forward).is_none() {
            let error = Diagnostic::error("this cache entry was damaged or removed during the build");
            return Err(error.in_file(&path).with_help("run the build again"));
        }
        written
    }
}

/// Fails if the file is there already, or its folder is not.
fn write_new(path: &Path, start: &[u8], payload: &[u8]) -> io::Result<()> {
    let mut file = File::create_new(path)?;
    // For so few bytes, a copy costs less than a second write.
    let written = file.write_all(&[start, payload].concat());
    drop(file);
    if written.is_err() {
        let _ = fs::remove_file(path);
    }
    written
}

/// The file of an entry, as it comes in piece by piece. Dropped, it leaves nothing behind.
pub(super) struct IncomingEntry<'a> {
    store: &'a Store,
    shelf: Shelf,
    key: &'a Digest,
    /// `None` until the first piece, so that a miss touches no disk.
    file: Option<io::Result<NamedTempFile>>,
    size: u64,
}

impl IncomingEntry<'_> {
    /// An error is kept for [`Self::adopt`].
    pub fn write(&mut self, bytes: &[u8]) {
        let file = self.file.get_or_insert_with(|| {
            let path = self.store.path(self.shelf, self.key);
            let folder = path.parent().unwrap_or(&path);
            fs::create_dir_all(folder).and_then(|()| unfinished_entry_in(folder))
        });
        if let Ok(open) = file
            && let Err(error) = open.write_all(bytes)
        {
            *file = Err(error);
        }
        self.size += bytes.len() as u64;
    }

    /// Makes it an entry of the store. The caller has verified it.
    pub fn adopt(self) -> Result<()> {
        let path = self.store.path(self.shelf, self.key);
        let file = self.file.unwrap_or_else(|| Err(io::ErrorKind::UnexpectedEof.into()));
        let renamed = file.and_then(|file| fs::rename(file.into_temp_path(), &path));
        let written = renamed.map_err(|error| Diagnostic::io("write", &path, &error));
        self.store.count_write(self.shelf, self.key, self.size, written)
    }
}

/// A file for an entry in transfer, which goes when dropped. Unlike [`files::AtomicFile`] it is made under no lock of
/// the whole process, which a share that hangs would hold for ever.
pub(super) fn unfinished_entry_in(folder: &Path) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".blkbuild-").suffix(".partial");
    // Temporary files are private by default, and other users must read this one.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    builder.tempfile_in(folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_transfer_that_was_killed_is_cleaned_up() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::new(folder.path());
        let mut incoming = store.receive(Shelf::Results, &[7; 32]);
        incoming.write(b"half");
        incoming.file.unwrap().unwrap().keep().unwrap();
        assert_eq!((store.files().count(), store.contents().len()), (1, 0));
        store.remove_unfinished(SystemTime::now());
        assert_eq!(store.files().count(), 0);
    }

    #[test]
    fn the_loser_of_a_race_for_one_entry_fails_only_if_no_whole_entry_is_there() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::new(folder.path());
        let key = [7; 32];
        let lose = || store.count_write(Shelf::Results, &key, 1, Err(Diagnostic::error("access is denied")));
        assert!(lose().is_err());
        store.put(Shelf::Results, &key, &"head", b"payload").unwrap();
        assert!(lose().is_ok());
        fs::write(store.path(Shelf::Results, &key), "damaged").unwrap();
        assert!(lose().is_err());
    }
}
