//! The files that an exporter reads.

use std::any::Any;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Context;
use crate::blk::Block;
use crate::classes::reads::{Answer, Query, Question, extension_of};
use crate::classes::world::{Parsed, World};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Result, causes};
use crate::files;

/// A file that an exporter has read.
#[derive(Debug)]
pub struct Input {
    /// For messages only: the output must not depend on it.
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

impl Input {
    /// In lower case, without the dot.
    pub fn extension(&self) -> String {
        extension_of(&self.path)
    }

    fn answer(&self) -> Answer {
        let mut hasher = blake3::Hasher::new();
        files::hash_more(&mut hasher, &self.bytes);
        Answer::of_file(&self.path, hasher.finalize().into())
    }
}

impl Context<'_> {
    /// The `name:t` property, or else the file that produced the asset; relative to the asset's folder.
    pub fn source_name(&self) -> String {
        self.ask(Question::SourceName);
        self.world.input_name(self.built, self.id).to_owned()
    }

    /// Reads the file that [`Self::source_name`] names.
    pub fn source(&self) -> Result<Input> {
        let name = self.world.input_name(self.built, self.id);
        self.read(name, Question::Source).map_err(|error| error.at(self.this().props.location_of("name")))
    }

    /// The first bytes of the source, or none if it cannot be read. The look is not recorded, so it is only for `check`.
    pub fn source_start(&self, length: usize) -> Vec<u8> {
        let mut start = Vec::new();
        if let Ok(Some(path)) = self.world.find_file(&self.source_path()) {
            let _ = files::open(&path).and_then(|file| file.take(length as u64).read_to_end(&mut start));
        }
        start
    }

    /// Where the source is, for a look at its header. That is not recorded either.
    pub fn source_path(&self) -> PathBuf {
        self.world.file_path(self.id, self.world.input_name(self.built, self.id))
    }

    /// Reads a file relative to the asset's folder.
    pub fn read_file(&self, name: &str) -> Result<Input> {
        self.read(name, Question::File(name.into()))
    }

    /// Like [`Self::read_file`], for a file that need not exist.
    pub fn file_if_present(&self, name: &str) -> Result<Option<Input>> {
        self.look(name, Question::File(name.into()))
    }

    /// The size of a file relative to the asset's folder. `None` if there is no such file.
    pub fn file_size(&self, name: &str) -> Option<u64> {
        self.ask(Question::File(name.into()));
        let metadata = self.world.find_file(&self.world.file_path(self.id, name)).ok()??.metadata().ok()?;
        metadata.is_file().then_some(metadata.len())
    }

    /// A file that `application.blk` names, parsed once for all assets. `None` if it does not exist.
    pub fn project_file<T: Any + Send + Sync>(
        &self,
        written: &str,
        parse: fn(&Input) -> Result<T>,
    ) -> Result<Option<Arc<T>>> {
        let load = || -> Parsed {
            match self.world.plan.project.path(written).and_then(|path| read_if_present(self.world, &path)) {
                Ok(Some(input)) => {
                    let parsed = parse(&input).map_err(|error| error.in_file(&input.path));
                    // On this thread alone: waiting for others, it could take up a job that waits for this very file.
                    let answer = Answer::of_file(&input.path, blake3::hash(&input.bytes).into());
                    (answer, parsed.map(|value| Some(Arc::new(value) as _)))
                }
                other => (Answer::Absent, other.map(|_| None)),
            }
        };
        let question = Question::ProjectFile(written.into());
        let (answer, parsed) = self.world.once(&question, load);
        self.note(answer, Query { subject: None, question });
        Ok(parsed?.and_then(|value| value.downcast().ok()))
    }

    /// Like [`Self::project_file`], for a BLK file with its includes.
    pub fn project_blk<T: Any + Send + Sync>(
        &self,
        written: &str,
        parse: fn(&Block) -> Result<T>,
    ) -> Result<Option<Arc<T>>> {
        self.ask_project(Question::ProjectBlk(written.into()));
        let Some(root) = self.world.project_blk(written).1?.and_then(|root| root.downcast::<Block>().ok()) else {
            return Ok(None);
        };
        let load = || {
            (Answer::Absent, parse(&root).map(|value| Some(Arc::new(value) as _)).map_err(|error| error.at(root.at)))
        };
        Ok(self.world.once(&Question::ProjectFile(written.into()), load).1?.and_then(|value| value.downcast().ok()))
    }

    fn read(&self, name: &str, question: Question) -> Result<Input> {
        let missing = || missing_file(&self.world.file_path(self.id, name), &self.world.plan.project.folder);
        self.look(name, question)?.ok_or_else(missing)
    }

    /// The record holds the hash of the very bytes that the exporter gets, whatever happens to the file meanwhile.
    fn look(&self, name: &str, question: Question) -> Result<Option<Input>> {
        let input = read_if_present(self.world, &self.world.written_path(self.id, name));
        let answer = input.as_ref().ok().and_then(Option::as_ref).map_or(Answer::Absent, Input::answer);
        self.note(answer, self.query(question));
        input
    }
}

/// The error for a source that is not there.
pub fn missing_file(path: &Path, project_folder: &Path) -> Diagnostic {
    let shown = crate::diagnostic::shown_path(path, project_folder);
    let help = causes::look_alike(&shown).or_else(|| same_but_for_accents(path));
    Diagnostic::error(format!("the file {shown} does not exist"))
        .with_code(Code::MissingFile)
        .with_help(help.unwrap_or_else(|| "add it, or correct its name in the asset's properties".to_owned()))
}

fn same_but_for_accents(path: &Path) -> Option<String> {
    let wanted = path.file_name()?.to_str().filter(|name| !name.is_ascii())?;
    let entries = std::fs::read_dir(path.parent()?).ok()?.flatten();
    causes::other_accent_form(wanted, entries.filter_map(|entry| entry.file_name().into_string().ok()))
}

fn read_if_present(world: &World<'_>, path: &Path) -> Result<Option<Input>> {
    let found = world.plan.project.roots.finder.find_with_metadata(path)?;
    let Some((path, metadata)) = found.filter(|(_, metadata)| metadata.is_file()) else { return Ok(None) };
    let bytes = files::read_seen(&path, &metadata, files::MAX_SOURCE_SIZE)?;
    causes::refuse_lfs_pointer(&bytes).map_err(|error| error.in_file(&path))?;
    Ok(Some(Input { bytes, path }))
}
