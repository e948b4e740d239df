//! Puts finished files in their place, whole or not at all, and leaves alone those that would not change.

use std::fs;
use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::path::{Path, PathBuf};

use md5::{Digest as _, Md5};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::keys;
use super::session::Session;
use crate::diagnostic::{Diagnostic, Result};
use crate::files::{self, AtomicFile, Digest};

const BATCH_SIZE: usize = 1 << 20;

#[derive(Serialize)]
pub enum Piece {
    Bytes(Vec<u8>),
    Zeros(u64),
    /// Some or all of the payload of a result in the cache.
    Cached(Digest, Range<u64>),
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
    files: Vec<PublishedFile>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct PublishedFile {
    /// As in [`OutputFile`].
    name: String,
    /// Stands for its pieces.
    key: Digest,
    hash: Digest,
    size: u64,
    /// In hexadecimal. Only an output that is a single file has it.
    md5: Option<String>,
}

impl Published {
    /// Whether the output at `path` is still exactly this.
    pub fn is_intact(&self, session: &Session<'_>, path: &Path) -> bool {
        self.files.iter().all(|file| file.is_intact(session, path))
    }

    /// Whether the folder at `path` holds more files than these.
    pub fn has_strays(&self, path: &Path) -> bool {
        WalkDir::new(path).into_iter().flatten().filter(|entry| !entry.file_type().is_dir()).count() > self.files.len()
    }

    pub fn size(&self) -> u64 {
        self.files.iter().map(|file| file.size).sum()
    }

    /// `None` for a folder.
    pub fn md5(&self) -> Option<String> {
        self.files.first()?.md5.clone()
    }
}

impl PublishedFile {
    fn is_intact(&self, session: &Session<'_>, output: &Path) -> bool {
        session.hashes.of(&file_path(output, &self.name)) == Some(self.hash)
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

/// Writes every file that may have changed beside its place. Nothing that is there is touched, so an error loses nothing.
pub fn stage(
    session: &Session<'_>,
    path: &Path,
    key: Digest,
    outputs: &[OutputFile],
    previous: Option<&Published>,
) -> Result<Staged> {
    let known: FxHashMap<_, _> =
        previous.iter().flat_map(|previous| &previous.files).map(|file| (&file.name, file)).collect();
    let stage_file = |output: &OutputFile| {
        let (key, destination) = (keys::digest(&output.pieces), file_path(path, &output.name));
        files::refuse_links_below(path.parent().unwrap_or(path), &destination)?;
        if let Some(&known) = known.get(&output.name).filter(|known| known.key == key && known.is_intact(session, path))
        {
            return Ok((known.clone(), None));
        }
        // A folder's files wait beside the folder, where its name may still be a file's.
        let mut file = AtomicFile::create(path)?;
        let written = write(session, output, key, &mut file)?;
        let is_same = size_of(&destination) == Some(written.size) && written.is_intact(session, path);
        let change = (!is_same).then(|| file.close()).transpose()?.map(|file| (destination, written.hash, file));
        Ok((written, change))
    };
    let (files, changes): (_, Vec<_>) = outputs.par_iter().map(stage_file).collect::<Result<_>>()?;
    Ok(Staged {
        path: path.to_path_buf(),
        published: Published { key, files },
        changed: changes.into_iter().flatten().collect(),
    })
}

fn write(session: &Session<'_>, output: &OutputFile, key: Digest, file: &mut AtomicFile) -> Result<PublishedFile> {
    let (mut hasher, mut md5) = (blake3::Hasher::new(), output.name.is_empty().then(Md5::new));
    // MD5 cannot be split between cores, so it runs beside all the rest.
    let mut flush = |batch: &[u8]| {
        let rest = || file.write(batch).map(|()| _ = hasher.update(batch));
        rayon::join(|| md5.iter_mut().for_each(|md5| md5.update(batch)), rest).1
    };
    let mut batch = Vec::new();
    let mut sink = |bytes: &[u8]| {
        batch.extend_from_slice(bytes);
        if batch.len() >= BATCH_SIZE { flush(&batch).map(|()| batch.clear()) } else { Ok(()) }
    };
    for piece in &output.pieces {
        match piece {
            Piece::Bytes(bytes) => sink(bytes)?,
            Piece::Zeros(count) => sink(&vec![0; *count as usize])?,
            Piece::Cached(key, range) => session.store.stream(key, range.clone(), &mut sink)?,
        }
    }
    flush(&batch)?;
    let (name, hash, size) = (output.name.clone(), hasher.finalize().into(), hasher.count());
    Ok(PublishedFile { name, key, hash, size, md5: md5.map(hexadecimal) })
}

impl Staged {
    /// Makes it visible, in the order of its files. Returns whether anything on disk changed.
    ///
    /// A folder that `is_owned` loses every other file; any other loses only other separate textures.
    pub fn commit(self, session: &Session<'_>, is_owned: bool) -> Result<(Published, bool)> {
        let is_folder = self.published.md5().is_none();
        // A pack turns from a file into a folder, or back, with `buildTexSeparate`.
        if self.path.exists() && self.path.is_dir() != is_folder {
            remove(&self.path)?;
        }
        let mut has_changed = !self.changed.is_empty();
        for (path, hash, file) in self.changed {
            file.rename_to(&path)?;
            session.hashes.remember(&path, hash);
        }
        let kept: FxHashSet<_> = self.published.files.iter().map(|file| file_path(&self.path, &file.name)).collect();
        let everything = WalkDir::new(&self.path)
            .min_depth(1)
            .contents_first(true)
            .into_iter()
            .flatten()
            .map(walkdir::DirEntry::into_path);
        let found: Vec<_> = if is_owned { everything.collect() } else { separate_textures(&self.path).collect() };
        for stale in found.iter().filter(|path| !kept.contains(*path)) {
            match stale.is_dir() && !stale.is_symlink() {
                true => drop(fs::remove_dir(stale)),
                false => has_changed |= remove_file(stale).map(|()| true)?,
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
    Ok(stage(session, path, key, &[file], None)?.commit(session, false)?.0)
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
    if path.is_dir() && !path.is_symlink() {
        separate_textures(path).try_for_each(|file| remove_file(&file))?;
        let _ = fs::remove_dir(path);
        return Ok(());
    }
    remove_file(path)
}

fn remove_file(path: &Path) -> Result<()> {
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
    let (mut file, mut md5) = (BufReader::with_capacity(1 << 16, files::open(path).map_err(failed)?), Md5::new());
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
