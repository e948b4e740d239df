//! Writes new files beside their places, and leaves alone those that would not change. Nothing here is visible to the game.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use md5::{Digest as _, Md5};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::keys;
use super::session::Session;
use crate::blk::Name;
use crate::diagnostic::Result;
use crate::files::{self, AtomicFile, ClosedFile, Digest};
use crate::output::{self, Kind, OutputFile, Staging, Wanted};

const BATCH_SIZE: usize = 1 << 20;

/// A stretch of a file's bytes. It is hashed by position into the ledger's keys, so a new variant goes last.
#[derive(Serialize)]
pub enum Segment {
    Bytes(Vec<u8>),
    Zeros(u64),
    /// Some or all of the payload of a result in the cache.
    Cached(Digest, Range<u64>),
}

/// A file as the segments to write one after another.
pub struct AssembledFile {
    /// Its path below the pack if that is a folder, or else empty.
    pub name: String,
    pub segments: Vec<Segment>,
}

/// A pack or a side file as it was written: one file, or a folder of them. Part of the ledger.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Written {
    /// The hash of all that decides its bytes.
    pub key: Digest,
    files: Vec<WrittenFile>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct WrittenFile {
    /// As in [`AssembledFile`].
    name: String,
    /// The hash of the list of its segments.
    key: Digest,
    hash: Digest,
    size: u64,
    /// In hexadecimal. A file in a folder has none.
    md5: Option<String>,
}

impl Written {
    /// Whether the output at `path` is still exactly this.
    pub fn is_intact(&self, session: &Session<'_>, path: &Path) -> bool {
        self.files.iter().all(|file| file.is_intact(session, path))
    }

    /// Of the content of its files, in hexadecimal.
    pub fn hash(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        for file in &self.files {
            hasher.update(file.name.as_bytes()).update(&file.hash);
        }
        hasher.finalize().to_hex()[..32].to_owned()
    }

    pub fn size(&self) -> u64 {
        self.files.iter().map(|file| file.size).sum()
    }

    /// `None` for a folder.
    pub fn md5(&self) -> Option<String> {
        self.files.first()?.md5.clone()
    }

    /// Its files, for an output that is on disk as this.
    pub fn unchanged_files(&self, output: &OutputFile) -> Vec<Wanted> {
        let wanted =
            |file: &WrittenFile| Wanted { file: part_of(output, &file.name), hash: Some(file.hash), differs: false };
        self.files.iter().map(wanted).collect()
    }
}

impl WrittenFile {
    fn is_intact(&self, session: &Session<'_>, output: &Path) -> bool {
        session.hashes.of(&file_path(output, &self.name)) == Some(self.hash)
    }
}

fn file_path(output: &Path, name: &str) -> PathBuf {
    if name.is_empty() { output.to_path_buf() } else { files::join(output, name) }
}

/// The file of a pack that has this [`AssembledFile::name`].
pub fn part_of(output: &OutputFile, name: &str) -> OutputFile {
    let kind = if name.is_empty() { output.kind } else { Kind::File };
    OutputFile { path: file_path(&output.path, name), kind, ..output.clone() }
}

pub fn pack_file(path: &Path, package: &Option<Name>) -> OutputFile {
    OutputFile::new(path, Kind::Pack, package)
}

pub struct StagedFile {
    pub wanted: Wanted,
    /// `None` if the file on disk is right already, and in a run that writes nothing.
    pub new: Option<ClosedFile>,
}

/// Stages the files of one pack, or one side file.
pub struct Stager<'a> {
    pub session: &'a Session<'a>,
    pub staging: &'a Staging,
    pub output: &'a OutputFile,
    /// The payloads that are not in the cache, since the run writes nothing.
    pub unstored: FxHashMap<Digest, &'a [u8]>,
}

impl Stager<'_> {
    /// `key` is the hash of all that decides the bytes. `previous` spares the files that were made of the same segments.
    pub fn stage(
        &self,
        key: Digest,
        files: &[AssembledFile],
        previous: Option<&Written>,
    ) -> Result<(Written, Vec<StagedFile>)> {
        let known: FxHashMap<_, _> =
            previous.iter().flat_map(|previous| &previous.files).map(|file| (&file.name, file)).collect();
        // The cache verifies a whole result to give any part of it, so the files of one asset share one read.
        let stage_group = |group: &[AssembledFile]| -> Result<Vec<_>> {
            let mut payload = None;
            let mut staged = Vec::new();
            for file in group {
                let file_key = keys::digest(&file.segments);
                let known = known.get(&file.name).filter(|known| known.key == file_key);
                if let Some(&known) = known.filter(|known| known.is_intact(self.session, &self.output.path)) {
                    staged.push(self.unchanged(known.clone()));
                    continue;
                }
                if payload.is_none()
                    && group.len() > 1
                    && let Some(result) = only_result(file)
                {
                    payload = Some(self.read_payload(result)?);
                }
                staged.push(self.stage_file(file, file_key, payload.as_deref())?);
            }
            Ok(staged)
        };
        let groups =
            files.par_chunk_by(|left, right| only_result(left).is_some() && only_result(left) == only_result(right));
        let groups: Vec<_> = groups.map(stage_group).collect::<Result<_>>()?;
        let (files, staged) = groups.into_iter().flatten().unzip();
        Ok((Written { key, files }, staged))
    }

    fn unchanged(&self, written: WrittenFile) -> (WrittenFile, StagedFile) {
        let wanted = Wanted { file: part_of(self.output, &written.name), hash: Some(written.hash), differs: false };
        (written, StagedFile { wanted, new: None })
    }

    fn changed(&self, written: WrittenFile, new: Option<ClosedFile>) -> (WrittenFile, StagedFile) {
        let wanted = Wanted { file: part_of(self.output, &written.name), hash: Some(written.hash), differs: true };
        (written, StagedFile { wanted, new })
    }

    fn stage_file(
        &self,
        file: &AssembledFile,
        key: Digest,
        payload: Option<&[u8]>,
    ) -> Result<(WrittenFile, StagedFile)> {
        let place = part_of(self.output, &file.name);
        files::refuse_links_below(self.output.path.parent().unwrap_or(&self.output.path), &place.path)?;
        let mut new =
            if self.session.options.mode.writes_nothing() { None } else { Some(self.staging.create(&place)?) };
        let written = self.write(file, key, payload, new.as_mut())?;
        let has_same_size = fs::metadata(&place.path).is_ok_and(|old| old.len() == written.size);
        if has_same_size && written.is_intact(self.session, &self.output.path) {
            return Ok(self.unchanged(written));
        }
        Ok(self.changed(written, new.map(AtomicFile::close).transpose()?))
    }

    fn read_payload(&self, result: &Digest) -> Result<Vec<u8>> {
        let mut payload = Vec::new();
        self.stream(result, 0..u64::MAX, &mut |bytes| {
            payload.extend_from_slice(bytes);
            Ok(())
        })?;
        Ok(payload)
    }

    fn stream(&self, result: &Digest, range: Range<u64>, sink: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        match self.unstored.get(result) {
            Some(payload) => sink(slice(payload, &range)),
            None => self.session.store.stream(result, range, sink),
        }
    }

    /// `payload` is that of the file's one result, if it is in memory.
    fn write(
        &self,
        file: &AssembledFile,
        key: Digest,
        payload: Option<&[u8]>,
        mut target: Option<&mut AtomicFile>,
    ) -> Result<WrittenFile> {
        let mut hasher = blake3::Hasher::new();
        let mut md5 = file.name.is_empty().then(Md5::new);
        // MD5 cannot be split between cores, so it runs beside all the rest.
        let mut flush = |batch: &[u8]| {
            let write_and_hash = || {
                hasher.update(batch);
                target.as_mut().map_or(Ok(()), |target| target.write(batch))
            };
            let update_md5 = || {
                if let Some(md5) = &mut md5 {
                    md5.update(batch);
                }
            };
            let ((), written) = rayon::join(update_md5, write_and_hash);
            written
        };
        let mut batch = Vec::new();
        let mut sink = |bytes: &[u8]| {
            batch.extend_from_slice(bytes);
            if batch.len() >= BATCH_SIZE {
                flush(&batch)?;
                batch.clear();
            }
            Ok(())
        };
        for segment in &file.segments {
            match (segment, payload) {
                (Segment::Bytes(bytes), _) => sink(bytes)?,
                (Segment::Zeros(count), _) => sink(&vec![0; *count as usize])?,
                (Segment::Cached(_, range), Some(payload)) => sink(slice(payload, range))?,
                (Segment::Cached(result, range), None) => self.stream(result, range.clone(), &mut sink)?,
            }
        }
        flush(&batch)?;
        let hash = hasher.finalize().into();
        Ok(WrittenFile { name: file.name.clone(), key, hash, size: hasher.count(), md5: md5.map(output::hexadecimal) })
    }
}

/// The key of the result that all of a file's bytes come from, if there is one.
fn only_result(file: &AssembledFile) -> Option<&Digest> {
    match file.segments.as_slice() {
        [Segment::Cached(result, _)] => Some(result),
        _ => None,
    }
}

fn slice<'a>(payload: &'a [u8], range: &Range<u64>) -> &'a [u8] {
    let clamped = |offset: u64| offset.min(payload.len() as u64) as usize;
    &payload[clamped(range.start)..clamped(range.end)]
}

/// The size of a pack, if it is there.
pub fn size_of(path: &Path) -> Option<u64> {
    let metadata = fs::metadata(path).ok()?;
    if !metadata.is_dir() {
        return Some(metadata.len());
    }
    let entries = WalkDir::new(path).into_iter().flatten().filter_map(|entry| entry.metadata().ok());
    Some(entries.filter(|entry| entry.is_file()).map(|file| file.len()).sum())
}
