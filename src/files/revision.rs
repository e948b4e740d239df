//! A checkout as it was at a git revision: the disk, with the changes since then undone.
//!
//! So the work grows with the change and not with the project, and whatever git ignores, leaves out of a sparse
//! checkout, or lies outside the repository, is the same at every revision.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;
use tempfile::TempDir;

use super::git::{self, Blobs};
use super::{name_as_text, os_name, path_from_text, real_path};
use crate::diagnostic::{Diagnostic, Result, causes};
use crate::text;

const NOTHING: &str = "000000";
const LINK: &str = "120000";
const SUBMODULE: &str = "160000";

/// What a name stood for at the revision.
#[derive(Debug)]
pub enum Former {
    Absent,
    Folder,
    File(Blob),
}

#[derive(Debug)]
pub struct Blob {
    /// The top of its repository, from that of the outermost.
    repository: PathBuf,
    /// From there.
    path: String,
    id: String,
}

/// The entries of one folder that differ, by name.
pub type Changes = BTreeMap<String, Former>;

#[derive(Debug)]
pub struct Revision {
    /// The real path of the repository's top, from which the other paths count.
    top: PathBuf,
    project: PathBuf,
    project_from_top: PathBuf,
    changes: FxHashMap<PathBuf, Changes>,
    /// What cannot be seen as it was, each with the reason. That matters only if the project looks there.
    hidden: Vec<(PathBuf, &'static str)>,
    /// Holds the files that were asked for, each under its id.
    scratch: TempDir,
    blobs: Mutex<FxHashMap<PathBuf, Blobs>>,
}

impl Revision {
    pub fn open(project: &Path, revision: &str) -> Result<Self> {
        let places = git::ask(project, &["rev-parse", "--show-toplevel", "--show-prefix"]).map_err(|error| {
            error.with_help("without git, save `blkbuild list --json` to a file, and later compare with that")
        })?;
        let (top, prefix) = places.split_once('\n').unwrap_or((&places, ""));
        let commit = git::commit_of(project, revision)?;
        let scratch = tempfile::tempdir().map_err(|error| Diagnostic::io("write", &std::env::temp_dir(), &error))?;
        let mut opened = Self {
            top: real_path(Path::new(&os_name(top))),
            project: project.to_owned(),
            project_from_top: path_from_text(prefix),
            changes: FxHashMap::default(),
            hidden: Vec::new(),
            scratch,
            blobs: Mutex::default(),
        };
        opened.undo_changes(Path::new(""), &commit)?;
        Ok(opened)
    }

    fn undo_changes(&mut self, repository: &Path, commit: &str) -> Result<()> {
        let folder = self.top.join(repository);
        let (changed, states) = std::thread::scope(|scope| {
            let states = scope.spawn(|| git::FileStates::of(&folder));
            let arguments = ["diff-index", "-z", "--no-renames", "--ignore-submodules=none", commit, "--"];
            (git::run(&folder, &arguments), states.join().expect("running git does not panic"))
        });
        let git::FileStates { untracked, mut unwatched, left_out } = states?;
        for path in untracked {
            self.note(&repository.join(os_name(&path)), Former::Absent);
        }
        let changed = changed?;
        let changed = text::from_bytes(&changed);
        let fields: Vec<&str> = changed.split_terminator('\0').collect();
        for &[record, path] in fields.as_chunks().0 {
            let record: Vec<&str> = record.trim_start_matches(':').split(' ').collect();
            let [old_mode, new_mode, id, ..] = record[..] else { continue };
            let place = repository.join(os_name(path));
            let blob = Blob { repository: repository.to_owned(), path: path.to_owned(), id: id.to_owned() };
            unwatched.remove(path);
            match old_mode {
                _ if left_out.contains(path) => {}
                NOTHING => self.note(&place, Former::Absent),
                SUBMODULE => {
                    if new_mode != SUBMODULE || self.undo_changes(&place, id).is_err() {
                        self.hidden.push((place, "it is a submodule whose files of that time are not here"));
                    }
                }
                LINK if new_mode == LINK && self.leads_as_before(&place, &blob) => {}
                LINK => self.hidden.push((place, "it is a link that has changed since")),
                _ => self.note(&place, Former::File(blob)),
            }
        }
        // The index has these as the revision has them, and on the disk they may have been edited.
        for (path, id) in unwatched {
            let place = repository.join(os_name(&path));
            self.note(&place, Former::File(Blob { repository: repository.to_owned(), path, id }));
        }
        Ok(())
    }

    /// git also names a link whose time alone has changed.
    fn leads_as_before(&self, link: &Path, blob: &Blob) -> bool {
        // Where git may not make links, it checks them out as files.
        let Ok(target) = fs::read_link(self.top.join(link)) else { return true };
        self.content(blob).is_ok_and(|old| path_from_text(&text::from_bytes(&old)) == target)
    }

    fn note(&mut self, path: &Path, former: Former) {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return };
        let changes = self.changes.entry(folder.to_owned()).or_default();
        let name = name_as_text(name).into_owned();
        if matches!(former, Former::Absent) {
            changes.entry(name).or_insert(former);
        } else if !matches!(changes.insert(name, former), Some(Former::Folder)) {
            self.note(folder, Former::Folder);
        }
    }

    /// `None` if nothing in the folder differs.
    pub fn changes_in(&self, folder: &Path) -> Result<Option<&Changes>> {
        for place in self.places_of(folder) {
            self.refuse_hidden(|hidden| place.starts_with(hidden) || hidden.parent() == Some(&place))?;
            if let Some(changes) = self.changes.get(&place) {
                return Ok(Some(changes));
            }
        }
        Ok(None)
    }

    /// Where to look for what a path held at the revision. `None` if that is the path itself.
    pub fn stand_in(&self, path: &Path) -> Result<Option<PathBuf>> {
        for place in self.places_of(path) {
            self.refuse_hidden(|hidden| place.starts_with(hidden))?;
            match self.former(&place) {
                None => {}
                Some(Former::Absent) => return Ok(Some(self.scratch.path().join("absent"))),
                Some(Former::Folder) => return Ok(Some(self.scratch.path().to_owned())),
                Some(Former::File(blob)) => return self.extract(blob).map(Some).map_err(|error| error.in_file(path)),
            }
        }
        Ok(None)
    }

    /// The path from the repository's top: as it is written, and then with its links resolved.
    fn places_of(&self, path: &Path) -> impl Iterator<Item = PathBuf> {
        let written = path.strip_prefix(&self.project).ok().map(|below| self.project_from_top.join(below));
        let real = std::iter::once_with(|| real_path(path).strip_prefix(&self.top).ok().map(Path::to_owned));
        written.into_iter().chain(real.flatten())
    }

    /// As on Windows, a file is found in any letter case.
    fn former(&self, place: &Path) -> Option<&Former> {
        let changes = self.changes.get(place.parent()?)?;
        let name = name_as_text(place.file_name()?);
        let exact = changes.get(&*name);
        let is_present = |former: &&Former| !matches!(former, Former::Absent);
        let spellings = changes.iter().filter(|(other, _)| other.eq_ignore_ascii_case(&name));
        exact.filter(is_present).or_else(|| spellings.map(|(_, former)| former).find(is_present)).or(exact)
    }

    fn refuse_hidden(&self, is_needed: impl Fn(&Path) -> bool) -> Result<()> {
        let Some((path, why)) = self.hidden.iter().find(|(path, _)| is_needed(path)) else { return Ok(()) };
        let path = name_as_text(path.as_os_str()).replace(std::path::MAIN_SEPARATOR, "/");
        Err(Diagnostic::error(format!("cannot see `{path}` as it was: {why}"))
            .with_help("compare with a saved `blkbuild list --json` of that revision"))
    }

    fn extract(&self, blob: &Blob) -> Result<PathBuf> {
        let path = self.scratch.path().join(&blob.id);
        if path.exists() {
            return Ok(path);
        }
        let mut bytes = self.content(blob)?;
        if causes::refuse_lfs_pointer(&bytes).is_err() {
            let arguments = ["cat-file", "--filters", &format!("--path={}", blob.path), &blob.id];
            bytes = git::run(&self.top.join(&blob.repository), &arguments)?;
        }
        // Another thread may be extracting an equal file.
        if let Err(error) = super::write_unsynced(&path, &[&bytes])
            && !path.exists()
        {
            return Err(error);
        }
        Ok(path)
    }

    fn content(&self, blob: &Blob) -> Result<Vec<u8>> {
        let mut started = self.blobs.lock().unwrap_or_else(PoisonError::into_inner);
        if !started.contains_key(&blob.repository) {
            started.insert(blob.repository.clone(), Blobs::start(&self.top.join(&blob.repository))?);
        }
        let blobs = started.get_mut(&blob.repository).expect("it was just added");
        blobs.read(&blob.id).map_err(|error| Diagnostic::error(format!("cannot read this file from git: {error}")))
    }
}
