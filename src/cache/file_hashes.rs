//! Remembers the hash of each file, so that one that has not changed is not read again.
//!
//! A stamp only ever saves hashing. It holds the change time, which no tool can set back, so an edit that keeps the size
//! and the modification time is still seen. A hash is kept only if every later write must move the stamp.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use md5::{Digest as _, Md5};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::sealed;
use super::writers::{self, Writers};
use crate::diagnostic::Result;
use crate::files::{self, Digest, MAX_SOURCE_SIZE};

const FILE_NAME: &str = "file-hashes";
const MD5_FILE_NAME: &str = "source-md5s";
/// A write through a memory map moves a file's times only if it is the first since its page went to disk. Linux lets a
/// page wait 30 s, and looks for such pages every 5 s.
const LONGEST_DIRTY_PAGE: Duration = Duration::from_secs(35);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Stamp {
    size: u64,
    modified: Duration,
    changed: Duration,
    inode: u64,
}

fn since_epoch(time: std::io::Result<SystemTime>) -> Duration {
    time.ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default()
}

impl Stamp {
    #[cfg(unix)]
    fn new(metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        let changed = Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32);
        Self { size: metadata.len(), modified: since_epoch(metadata.modified()), changed, inode: metadata.ino() }
    }

    /// Other systems offer no change time or inode, so the creation time stands in for the inode.
    #[cfg(not(unix))]
    fn new(metadata: &Metadata) -> Self {
        let modified = since_epoch(metadata.modified());
        Self {
            size: metadata.len(),
            modified,
            changed: modified,
            inode: since_epoch(metadata.created()).as_nanos() as u64,
        }
    }

    /// For how long a hash that is taken `now` stands for this stamp.
    fn trust(&self, now: Duration, writers: Writers) -> Trust {
        // File times tick coarsely, so a file written just now could be written again under the same stamp.
        let tick = if self.changed.subsec_nanos() == 0 { Duration::from_secs(2) } else { Duration::from_millis(20) };
        let age = now.saturating_sub(self.changed);
        match writers {
            _ if age <= tick => Trust::Never,
            Writers::Absent => Trust::Lasting,
            Writers::Unknown if age > LONGEST_DIRTY_PAGE + tick => Trust::Lasting,
            Writers::Unknown | Writers::Present => Trust::ThisRun,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Trust {
    Never,
    /// The file may be mapped. The next run hashes it again, and so sees what this one missed.
    ThisRun,
    Lasting,
}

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
        let stamp = Stamp::new(&metadata);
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
        let trust = stamp.trust(since_epoch(Ok(SystemTime::now())), writers::of(&file));
        let hash = (self.hash_file)(file, stamp.size).ok()?;
        if trust != Trust::Never {
            self.learnt().insert(key, Learnt { stamp, hash, trust });
        }
        Some(hash)
    }

    /// Notes the hash of a file that this run has just written, and that nobody can therefore have mapped.
    pub fn remember(&self, path: &Path, hash: Digest) {
        if let Ok(metadata) = fs::metadata(path) {
            self.learnt().insert(key_of(path), Learnt { stamp: Stamp::new(&metadata), hash, trust: Trust::Lasting });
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
    use super::*;

    #[test]
    fn a_hash_lasts_only_if_no_dirty_mapped_page_can_hide_behind_its_stamp() {
        let changed = Duration::new(1000, 1);
        let stamp = Stamp { size: 1, modified: Duration::ZERO, changed, inode: 1 };
        let after = |milliseconds, writers| stamp.trust(changed + Duration::from_millis(milliseconds), writers);
        assert_eq!(after(5, Writers::Absent), Trust::Never);
        assert_eq!(after(100, Writers::Absent), Trust::Lasting);
        assert_eq!(after(34_000, Writers::Unknown), Trust::ThisRun);
        assert_eq!(after(36_000, Writers::Unknown), Trust::Lasting);
        assert_eq!(after(99_000, Writers::Present), Trust::ThisRun);
        assert_eq!(stamp.trust(Duration::ZERO, Writers::Absent), Trust::Never);
    }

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
