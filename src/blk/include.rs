//! Finds and reads the files that `include` names.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::load::decode_text;
use super::syntax::{Statement, Statements};
use super::{MAX_SIZE, binary, write};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, FileName, Result, causes, ensure, shown_path};
use crate::files::{self, Finder};
use crate::text;

/// How deep includes may nest.
pub const MAX_INCLUDE_DEPTH: usize = 64;

/// A file that is included many times can stay within the size limit, and still take minutes and gigabytes.
const MAX_REPEATED_STATEMENTS: u64 = 1 << 21;

/// The folders that paths starting with `#` and `%name` count from.
#[derive(Clone, Debug, Default)]
pub struct Roots {
    /// The folder that holds `application.blk`.
    pub project: PathBuf,
    /// Names with their `%`. A mount that could not be resolved fails only when it is used.
    pub mounts: FxHashMap<String, Result<PathBuf>>,
    /// Finds every input of the project.
    pub finder: Arc<Finder>,
    /// Whether an include that is not there is only a warning.
    pub skips_missing_includes: bool,
}

impl Roots {
    pub fn new(project: &Path) -> Self {
        Self { project: project.to_path_buf(), ..Self::default() }
    }

    /// Resolves `%name/rest`. `None` if the path does not start with `%`.
    pub fn mounted(&self, written: &str) -> Option<Result<PathBuf>> {
        let (name, rest) = written.split_once(['/', '\\']).unwrap_or((written, ""));
        let folder = match self.mounts.get(name) {
            Some(folder) => folder.clone(),
            None if name == "%appDir" => Ok(self.project.clone()),
            None if name.starts_with('%') => Err(Diagnostic::error(format!("there is no mount named `{name}`"))
                .with_help("define it under `mountPoints{}` in application.blk")),
            None => return None,
        };
        Some(folder.map(|folder| files::join(&folder, rest)))
    }

    fn resolve(&self, written: &str, including: &Path) -> Result<PathBuf> {
        let mut written = written.trim_end_matches([' ', '\t', '\r', '\n']).to_owned();
        let paired_quotes = written.matches('"').count() & !1;
        written = written.replacen('"', "", paired_quotes);
        if let Some(rest) = written.strip_prefix('#') {
            return Ok(files::join(&self.project, rest));
        }
        if let Some(rest) = written.strip_prefix(":/") {
            return Ok(files::join(Path::new(""), rest));
        }
        causes::refuse_windows_root(&written)?;
        let folder = including.parent().unwrap_or(Path::new(""));
        self.mounted(&written).unwrap_or_else(|| Ok(files::clean(&folder.join(files::path_from_text(&written)))))
    }
}

/// The text of one file.
#[derive(Clone)]
pub struct Source {
    pub file: FileName,
    pub text: Rc<str>,
}

/// The amount of a text with its includes expanded.
#[derive(Clone, Copy)]
struct Extent {
    bytes: u64,
    statements: u64,
}

/// The included files of one load, each read once.
pub struct Includes<'a> {
    roots: &'a Roots,
    sources: FxHashMap<PathBuf, Source>,
    extents: FxHashMap<FileName, Extent>,
    /// The statements in the files of `extents`, each file counted once.
    distinct_statements: u64,
}

impl<'a> Includes<'a> {
    pub fn new(roots: &'a Roots) -> Self {
        Self { roots, sources: FxHashMap::default(), extents: FxHashMap::default(), distinct_statements: 0 }
    }

    pub fn skips_missing(&self) -> bool {
        self.roots.skips_missing_includes
    }

    pub fn open(&mut self, written: &str, including: FileName, complaints: &mut Vec<Diagnostic>) -> Result<Source> {
        let wanted =
            self.roots.resolve(written, including.path()).map_err(|error| error.with_code(Code::MissingFile))?;
        if let Some(source) = self.sources.get(&wanted) {
            return Ok(source.clone());
        }
        let Some(path) = self.roots.finder.find(&wanted)? else {
            let shown = shown_path(&wanted, &self.roots.project);
            let message = format!("the included file `{written}` does not exist (looked for {shown})");
            return Err(Diagnostic::error(message).with_code(Code::MissingFile));
        };
        ensure!(self.roots.finder.content_of(&path)?.is_file(), "the include `{written}` is not a file");
        let text = included_text(self.roots.finder.read(&path, MAX_SIZE)?, &path, complaints)?;
        let source = Source { file: FileName::new(&path), text: text.into() };
        self.sources.insert(wanted, source.clone());
        Ok(source)
    }

    /// Refuses a file whose includes expand past a limit. They have added `included_size` so far.
    pub fn check_extent(&mut self, top: &Source, included_size: u64, complaints: &mut Vec<Diagnostic>) -> Result<()> {
        let Extent { bytes, statements } = self.extent(top, 0, complaints);
        ensure!(
            bytes.max(included_size) <= MAX_SIZE,
            "with its includes the file is larger than the limit of {}",
            text::byte_size(MAX_SIZE)
        );
        ensure!(
            statements.saturating_sub(self.distinct_statements) <= MAX_REPEATED_STATEMENTS,
            "its includes repeat more than the limit of {MAX_REPEATED_STATEMENTS} statements"
        );
        Ok(())
    }

    /// Takes time linear in the distinct files. Faults count as nothing here: the load reports them when it gets there.
    fn extent(&mut self, source: &Source, depth: usize, complaints: &mut Vec<Diagnostic>) -> Extent {
        if let Some(&extent) = self.extents.get(&source.file) {
            return extent;
        }
        let mut extent = Extent { bytes: source.text.len() as u64, statements: 0 };
        self.extents.insert(source.file, extent);
        for statement in Statements::new(&source.text) {
            let count = if let Ok(Statement::Array { values, .. }) = &statement { values.len() as u64 } else { 1 };
            extent.statements += count;
            self.distinct_statements += count;
            if let Ok(Statement::Include { path, .. }) = statement
                && depth < MAX_INCLUDE_DEPTH
                && extent.bytes <= MAX_SIZE
                && let Ok(included) = self.open(&path.text, source.file, complaints)
            {
                let added = self.extent(&included, depth + 1, complaints);
                extent = Extent { bytes: extent.bytes + added.bytes, statements: extent.statements + added.statements };
            }
        }
        self.extents.insert(source.file, extent);
        extent
    }
}

/// A binary file is pasted as the engine would print it, which cuts reals to six digits.
fn included_text(mut bytes: Vec<u8>, path: &Path, complaints: &mut Vec<Diagnostic>) -> Result<String> {
    if bytes.len() >= 2 && binary::is_binary(&bytes) {
        return Ok(match binary::read(&bytes) {
            Ok(document) => write::text(&document.root, write::Reals::SixDigits),
            Err(error) => {
                let message = format!("nothing is included: {}", error.message);
                complaints.push(super::slips::misread(message, "restore the file").in_file(path));
                String::new()
            }
        });
    }
    causes::refuse_lfs_pointer(&bytes)
        .and_then(|()| super::load::refuse_utf16(&bytes))
        .map_err(|error| error.in_file(path))?;
    bytes.iter_mut().filter(|byte| **byte == 0).for_each(|byte| *byte = b' ');
    Ok(decode_text(&bytes, "\r\n"))
}
