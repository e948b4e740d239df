//! Puts finished files in their place, whole or not at all, and leaves alone those that would not change.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use md5::{Digest as _, Md5};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::session::Session;
use crate::diagnostic::{Diagnostic, Result};
use crate::files::{self, AtomicFile, Digest};

pub enum Piece {
    Bytes(Vec<u8>),
    Zeros(u64),
    /// The payload of a result in the cache.
    Cached(Digest),
}

pub struct OutputFile {
    /// Its path below the output if that is a folder, or else empty.
    pub name: String,
    pub pieces: Vec<Piece>,
}

/// An output as it was written: one file, or a folder of them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Published {
    /// Stands for all that decides its bytes.
    pub key: Digest,
    /// Each file's name, as in [`OutputFile`], and its hash.
    pub files: Vec<(String, Digest)>,
    pub size: u64,
    /// Of a single file, in hexadecimal.
    pub md5: Option<String>,
}

impl Published {
    /// Whether the output at `path` is still exactly this.
    pub fn is_intact(&self, session: &Session<'_>, path: &Path) -> bool {
        self.files.iter().all(|(name, hash)| session.hashes.of(&file_path(path, name)) == Some(*hash))
    }
}

fn file_path(output: &Path, name: &str) -> PathBuf {
    if name.is_empty() { output.to_path_buf() } else { files::join(output, name) }
}

/// An output that is written, and not yet visible.
pub struct Staged {
    path: PathBuf,
    pub published: Published,
    /// Only the files that differ from those on disk.
    changed: Vec<(PathBuf, Digest, files::ClosedFile)>,
}

/// Writes every file beside its place. Nothing that is there is touched, so an error loses nothing.
pub fn stage(session: &Session<'_>, path: &Path, key: Digest, outputs: &[OutputFile]) -> Result<Staged> {
    let published = Published { key, files: Vec::new(), size: 0, md5: None };
    let mut staged = Staged { path: path.to_path_buf(), published, changed: Vec::new() };
    for OutputFile { name, pieces } in outputs {
        let destination = file_path(path, name);
        // A folder's files wait beside the folder, where its name may still be a file's.
        let mut file = AtomicFile::create(path)?;
        let (mut hasher, mut md5) = (blake3::Hasher::new(), name.is_empty().then(Md5::new));
        let mut sink = |bytes: &[u8]| {
            hasher.update(bytes);
            md5.iter_mut().for_each(|md5| md5.update(bytes));
            file.write(bytes)
        };
        for piece in pieces {
            match piece {
                Piece::Bytes(bytes) => sink(bytes)?,
                Piece::Zeros(count) => sink(&vec![0; *count as usize])?,
                Piece::Cached(key) => session.store.stream(key, &mut sink)?,
            }
        }
        let hash = hasher.finalize().into();
        staged.published.files.push((name.clone(), hash));
        staged.published.size += hasher.count();
        staged.published.md5 = md5.map(hexadecimal);
        let is_as_long = fs::metadata(&destination).is_ok_and(|old| old.len() == hasher.count());
        if !is_as_long || session.hashes.of(&destination) != Some(hash) {
            staged.changed.push((destination, hash, file.close()?));
        }
    }
    Ok(staged)
}

impl Staged {
    /// Makes it visible. Returns whether anything on disk changed.
    pub fn commit(self, session: &Session<'_>, previous: Option<&Published>) -> Result<(Published, bool)> {
        let is_folder = self.published.md5.is_none();
        // A pack turns from a file into a folder, or back, with `buildTexSeparate`.
        if self.path.exists() && self.path.is_dir() != is_folder {
            remove(&self.path)?;
        }
        let mut has_changed = !self.changed.is_empty();
        for (path, hash, file) in self.changed {
            file.rename_to(&path)?;
            session.hashes.remember(&path, hash);
        }
        if is_folder {
            let kept: rustc_hash::FxHashSet<_> =
                self.published.files.iter().map(|(name, _)| file_path(&self.path, name)).collect();
            let written_before =
                previous.iter().flat_map(|previous| &previous.files).map(|(name, _)| file_path(&self.path, name));
            for stale in written_before
                .chain(separate_textures(&self.path))
                .filter(|path| !kept.contains(path) && path.is_file())
            {
                remove(&stale)?;
                has_changed = true;
            }
        }
        Ok((self.published, has_changed))
    }
}

/// Writes a file of a few bytes, unless `previous` shows that it is there already. `key` stands for its content.
pub fn small_file(
    session: &Session<'_>,
    path: &Path,
    key: Digest,
    previous: Option<&Published>,
    content: impl FnOnce() -> Result<Vec<u8>>,
) -> Result<Published> {
    if let Some(previous) = previous.filter(|previous| previous.key == key && previous.is_intact(session, path)) {
        return Ok(previous.clone());
    }
    let file =
        OutputFile { name: String::new(), pieces: vec![Piece::Bytes(content().map_err(|error| error.in_file(path))?)] };
    Ok(stage(session, path, key, &[file])?.commit(session, None)?.0)
}

fn separate_textures(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(|path| path.extension().is_some_and(|extension| extension == "ddsx"))
}

/// The size of a pack, if it is there.
pub fn size_of(path: &Path) -> Option<u64> {
    let metadata = fs::metadata(path).ok()?;
    let files = || {
        WalkDir::new(path).into_iter().flatten().filter_map(|file| file.metadata().ok()).filter(|file| file.is_file())
    };
    Some(if metadata.is_dir() { files().map(|file| file.len()).sum() } else { metadata.len() })
}

/// Deletes a file. Of a folder it deletes the separate textures, and then the folder if that was all it held.
pub fn remove(path: &Path) -> Result<()> {
    if path.is_dir() {
        separate_textures(path).try_for_each(|file| remove(&file))?;
        let _ = fs::remove_dir(path);
        return Ok(());
    }
    match fs::remove_file(path) {
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(Diagnostic::io("delete", path, &error)),
        _ => Ok(()),
    }
}

/// Deletes what a killed run left half-written in or below a folder.
pub fn remove_partial_files(folder: &Path) {
    let entries = WalkDir::new(folder).into_iter().flatten();
    entries.filter(|entry| files::is_partial(entry.file_name())).for_each(|entry| drop(fs::remove_file(entry.path())));
}

pub fn md5_of(path: &Path) -> Result<String> {
    let failed = |error| Diagnostic::io("read", path, &error);
    let (mut file, mut md5) = (BufReader::with_capacity(1 << 16, File::open(path).map_err(failed)?), Md5::new());
    while let chunk @ [_, ..] = file.fill_buf().map_err(failed)? {
        md5.update(chunk);
        let used = chunk.len();
        file.consume(used);
    }
    Ok(hexadecimal(md5))
}

fn hexadecimal(md5: Md5) -> String {
    md5.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}
