//! Remembers the hash of each file, so that one that has not changed is not read again.
//!
//! A stamp only ever saves hashing. It holds the change time, which no tool can set back, so an edit that keeps the size
//! and the modification time is still seen.

use std::fs::{self, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::sealed;
use crate::diagnostic::Result;
use crate::files::{self, Digest, MAX_SOURCE_SIZE};

const FILE_NAME: &str = "file-hashes";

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

    /// File times tick coarsely, so a file written just now could be written again under the same stamp.
    fn has_settled(&self, now: Duration) -> bool {
        let tick = if self.changed.subsec_nanos() == 0 { Duration::from_secs(2) } else { Duration::from_millis(20) };
        self.changed + tick < now
    }
}

/// A path's hash, which is smaller and quicker to load than the path.
type PathKey = [u8; 16];

fn key_of(path: &Path) -> PathKey {
    let hash = blake3::hash(path.as_os_str().as_encoded_bytes());
    std::array::from_fn(|index| hash.as_bytes()[index])
}

fn hash_file(path: &Path, size: u64) -> io::Result<Digest> {
    const CHUNK_SIZE: u64 = 4 << 20;
    let (mut file, mut hasher) = (files::open(path)?, blake3::Hasher::new());
    let mut chunk = Vec::with_capacity(size.min(CHUNK_SIZE) as usize + 1);
    while file.by_ref().take(CHUNK_SIZE).read_to_end(&mut chunk)? > 0 {
        files::hash_more(&mut hasher, &chunk);
        chunk.clear();
    }
    Ok(hasher.finalize().into())
}

pub struct FileHashes {
    file: PathBuf,
    /// From earlier runs, each with whether this run has used it.
    known: FxHashMap<PathKey, (Stamp, Digest, AtomicBool)>,
    learnt: Mutex<FxHashMap<PathKey, (Stamp, Digest)>>,
}

impl FileHashes {
    pub fn load(state_folder: &Path) -> Self {
        let file = state_folder.join(FILE_NAME);
        let stored: Vec<(PathKey, Stamp, Digest)> = sealed::load_record(&file).unwrap_or_default();
        let known = stored.into_iter().map(|(key, stamp, hash)| (key, (stamp, hash, AtomicBool::new(false)))).collect();
        Self { file, known, learnt: Mutex::default() }
    }

    /// `None` if it is not a file that can be read.
    pub fn of(&self, path: &Path) -> Option<Digest> {
        let stamp =
            Stamp::new(&fs::metadata(path).ok().filter(|file| file.is_file() && file.len() <= MAX_SOURCE_SIZE)?);
        let key = key_of(path);
        if let Some((_, hash, is_used)) = self.known.get(&key).filter(|known| known.0 == stamp) {
            is_used.store(true, Ordering::Relaxed);
            return Some(*hash);
        }
        if let Some(&(_, hash)) = self.learnt().get(&key).filter(|learnt| learnt.0 == stamp) {
            return Some(hash);
        }
        let started = since_epoch(Ok(SystemTime::now()));
        let hash = hash_file(path, stamp.size).ok()?;
        if stamp.has_settled(started) {
            self.learnt().insert(key, (stamp, hash));
        }
        Some(hash)
    }

    /// Notes the hash of a file that this run has just written.
    pub fn remember(&self, path: &Path, hash: Digest) {
        if let Ok(metadata) = fs::metadata(path) {
            self.learnt().insert(key_of(path), (Stamp::new(&metadata), hash));
        }
    }

    /// Files that are gone cannot be told from those of other platforms and packs, so unused entries are dropped
    /// only after a full build, and only once they far outnumber the rest.
    pub fn save(&self, after_full_build: bool) -> Result<()> {
        let learnt = self.learnt();
        if learnt.is_empty() {
            return Ok(());
        }
        let used = self.known.values().filter(|known| known.2.load(Ordering::Relaxed)).count() + learnt.len();
        let keeps_unused = !after_full_build || self.known.len() < 4 * used;
        let kept = self
            .known
            .iter()
            .filter(|(key, known)| !learnt.contains_key(*key) && (keeps_unused || known.2.load(Ordering::Relaxed)));
        let entries =
            kept.map(|(key, known)| (key, known.0, known.1)).chain(learnt.iter().map(|(key, new)| (key, new.0, new.1)));
        sealed::save_record(&self.file, &entries.collect::<Vec<_>>())
    }

    fn learnt(&self) -> std::sync::MutexGuard<'_, FxHashMap<PathKey, (Stamp, Digest)>> {
        self.learnt.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
