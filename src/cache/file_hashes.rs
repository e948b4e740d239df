//! Remembers the hash of each file, so that one that has not changed is not read again.
//!
//! A stamp only ever saves hashing. It holds the change time, which no tool can set back, so an edit that keeps the size
//! and the modification time is still seen. A hash is kept only if every later write must move the stamp.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use md5::{Digest as _, Md5};
use rustc_hash::FxHashMap;

use super::sealed;
use super::stamp::{Stamp, Trust, since_epoch};
use super::writers;
use crate::diagnostic::Result;
use crate::files::{self, Digest, MAX_SOURCE_SIZE};

const FILE_NAME: &str = "file-hashes";
const MD5_FILE_NAME: &str = "source-md5s";

/// A path's hash, which is smaller and quicker to load than the path.
type PathKey = [u8; 16];

fn key_of(path: &Path) -> PathKey {
    let hash = blake3::hash(path.as_os_str().as_encoded_bytes());
    std::array::from_fn(|index| hash.as_bytes()[index])
}

fn read_in_chunks(mut file: File, size: u64, mut take: impl FnMut(&[u8])) -> io::Result<()> {
    const CHUNK_SIZE: u64 = 4 << 20;
    let mut chunk = Vec::with_capacity(size.min(CHUNK_SIZE) as usize + 1);
    loop {
        let length = file.by_ref().take(CHUNK_SIZE).read_to_end(&mut chunk)?;
        take(&chunk);
        if (length as u64) < CHUNK_SIZE {
            return Ok(());
        }
        chunk.clear();
    }
}

fn blake3_of(file: File, size: u64) -> io::Result<Digest> {
    let mut hasher = blake3::Hasher::new();
    read_in_chunks(file, size, |chunk| files::hash_more(&mut hasher, chunk))?;
    Ok(hasher.finalize().into())
}

fn padded_md5_of(file: File, size: u64) -> io::Result<Digest> {
    let mut hasher = Md5::new();
    read_in_chunks(file, size, |chunk| hasher.update(chunk))?;
    let md5 = hasher.finalize();
    Ok(std::array::from_fn(|index| md5.get(index).copied().unwrap_or(0)))
}

type HashFile = fn(File, u64) -> io::Result<Digest>;

struct Learnt {
    stamp: Stamp,
    hash: Digest,
    trust: Trust,
}

/// From an earlier run.
struct Known {
    stamp: Stamp,
    hash: Digest,
    is_used: AtomicBool,
}

pub struct FileHashes {
    file: PathBuf,
    hash_file: HashFile,
    known: FxHashMap<PathKey, Known>,
    learnt: Mutex<FxHashMap<PathKey, Learnt>>,
}

impl FileHashes {
    pub fn load(state_folder: &Path) -> Self {
        Self::load_from(state_folder.join(FILE_NAME), blake3_of)
    }

    /// A separate record, in which each hash is an MD5 followed by zeros.
    pub fn load_md5s(state_folder: &Path) -> Self {
        Self::load_from(state_folder.join(MD5_FILE_NAME), padded_md5_of)
    }

    fn load_from(file: PathBuf, hash_file: HashFile) -> Self {
        let stored: Vec<(PathKey, Stamp, Digest)> = sealed::load_record(&file).unwrap_or_default();
        let unused = |(key, stamp, hash)| (key, Known { stamp, hash, is_used: AtomicBool::new(false) });
        Self { file, hash_file, known: stored.into_iter().map(unused).collect(), learnt: Mutex::default() }
    }

    /// `None` if it is not a file that can be read.
    pub fn of(&self, path: &Path) -> Option<Digest> {
        let metadata = fs::metadata(path).ok().filter(|file| file.is_file() && file.len() <= MAX_SOURCE_SIZE)?;
        let stamp = Stamp::new(path, &metadata)?;
        let key = key_of(path);
        if let Some(known) = self.known.get(&key).filter(|known| known.stamp == stamp) {
            known.is_used.store(true, Ordering::Relaxed);
            return Some(known.hash);
        }
        if let Some(learnt) = self.learnt().get(&key).filter(|learnt| learnt.stamp == stamp) {
            return Some(learnt.hash);
        }
        let file = files::open_seen(path, &metadata).ok()?;
        // Both are asked before the file is read: a writer that comes later moves the stamp.
        let trust = stamp.trust(since_epoch(SystemTime::now()), writers::of(&file));
        let hash = (self.hash_file)(file, stamp.size).ok()?;
        if trust != Trust::Never {
            self.learnt().insert(key, Learnt { stamp, hash, trust });
        }
        Some(hash)
    }

    /// Notes the hash of a file that this run has just written, and that nobody can therefore have mapped.
    pub fn remember(&self, path: &Path, hash: Digest) {
        if let Some(stamp) = fs::metadata(path).ok().and_then(|metadata| Stamp::new(path, &metadata)) {
            self.learnt().insert(key_of(path), Learnt { stamp, hash, trust: Trust::Lasting });
        }
    }

    /// Files that are gone cannot be told from those of other platforms and packs, so unused entries are dropped
    /// only after a full build, and only once they far outnumber the rest.
    pub fn save(&self, after_full_build: bool) -> Result<()> {
        let learnt = self.learnt();
        let lasting = learnt.iter().filter(|(_, new)| new.trust == Trust::Lasting);
        let mut entries: Vec<_> = lasting.map(|(key, new)| (key, new.stamp, new.hash)).collect();
        if entries.is_empty() {
            return Ok(());
        }
        let is_used = |known: &Known| known.is_used.load(Ordering::Relaxed);
        let used = self.known.values().filter(|known| is_used(known)).count() + learnt.len();
        let keeps_unused = !after_full_build || self.known.len() < 4 * used;
        for (key, known) in &self.known {
            if !learnt.contains_key(key) && (keeps_unused || is_used(known)) {
                entries.push((key, known.stamp, known.hash));
            }
        }
        sealed::save_record(&self.file, &entries)
    }

    fn learnt(&self) -> std::sync::MutexGuard<'_, FxHashMap<PathKey, Learnt>> {
        self.learnt.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::writers::Writers;
    use super::*;

    #[test]
    fn a_file_that_is_open_for_writing_is_hashed_again_by_the_next_run() {
        let folder = tempfile::tempdir().unwrap();
        let [source, output] = ["source", "output"].map(|name| folder.path().join(name));
        let writer = File::create(&source).unwrap();
        fs::write(&output, "packed").unwrap();
        assert_ne!(writers::of(&File::open(&source).unwrap()), Writers::Absent);
        // Past the tick of the clock, which would keep the hash from lasting for another reason.
        std::thread::sleep(Duration::from_millis(30));
        let hashes = FileHashes::load(folder.path());
        hashes.of(&source).unwrap();
        hashes.remember(&output, [1; 32]);
        hashes.save(true).unwrap();
        drop(writer);
        assert_eq!(Vec::from_iter(FileHashes::load(folder.path()).known.into_keys()), [key_of(&output)]);
    }
}
