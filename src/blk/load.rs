//! Loads a BLK file of any form, following its includes.

use std::path::Path;

use super::builder::{Assignment, Builder};
use super::include::{Includes, MAX_INCLUDE_DEPTH, Roots, Source};
use super::syntax::{Statement, Statements, Token};
use super::tree::{Block, Document, Name};
use super::value::Kind;
use super::{MAX_SIZE, binary, slips};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, FileName, Location, Result, Severity, bail, causes, ensure};
use crate::text;

/// Once includes have added this much, their whole size is worked out, so that a bomb is refused at once.
const MEASURE_INCLUDES_AFTER: u64 = 256 << 10;

/// Loads a file as the engine does. What that goes on from is added to `complaints`: a value that it misreads as an error.
pub fn load(path: &Path, roots: &Roots, complaints: &mut Vec<Diagnostic>) -> Result<Document> {
    let with_extension = path.with_extension("blk");
    let path =
        if path.extension().is_none() && !path.exists() && with_extension.exists() { &with_extension } else { path };
    roots.finder.note(path);
    load_bytes(&roots.finder.read(path, MAX_SIZE)?, path, roots, complaints)
}

/// Like [`load`], for a file that has been read. `path` serves messages and relative includes.
pub fn load_bytes(bytes: &[u8], path: &Path, roots: &Roots, complaints: &mut Vec<Diagnostic>) -> Result<Document> {
    read_any_form(bytes, path, roots, complaints).map_err(|error| error.or_code(Code::Syntax))
}

fn read_any_form(bytes: &[u8], path: &Path, roots: &Roots, complaints: &mut Vec<Diagnostic>) -> Result<Document> {
    let whole_file = Location::of_file(path);
    causes::refuse_lfs_pointer(bytes).map_err(|error| error.at(whole_file))?;
    if binary::is_binary(bytes) {
        let read = if binary::slim::is_slim(bytes) { binary::slim::read(bytes, path) } else { binary::read(bytes) };
        let mut document = read.map_err(|error| error.at(whole_file))?;
        locate(&mut document.root, whole_file);
        return Ok(document);
    }
    refuse_obsolete(bytes).and_then(|()| refuse_utf16(bytes)).map_err(|error| error.at(whole_file))?;
    let (before_nul, after_nul) = bytes.split_at(memchr::memchr(0, bytes).unwrap_or(bytes.len()));
    let top = Source { file: whole_file.file, text: decode_text(before_nul, "\n").into() };
    // Zeros that only pad a file lose nothing, unless they are all that a crash has left of it.
    if after_nul.iter().any(|&byte| byte > b' ') || (before_nul.is_empty() && !after_nul.is_empty()) {
        let at = Locator::new(&top.text, Location { line: 1, column: 1, ..whole_file }).advance_to(top.text.len() - 1);
        let message = "there is a NUL byte here, and the engine drops all that follows it";
        complaints.push(slips::misread(message, "delete that byte, or restore the file").at(at));
    }
    let builder = Builder::new(Some(whole_file), false);
    let mut loader =
        Loader { builder, includes: Includes::new(roots), top: top.clone(), open_files: Vec::new(), included_size: 0 };
    let outcome = loader.read(&top).and_then(|_| loader.builder.check_closed());
    complaints.append(&mut loader.builder.complaints);
    outcome.map(|()| loader.builder.finish())
}

/// Reads text embedded in another file, such as a node's script. A bad value loses its parameter; any other fault
/// loses the rest. Includes are not followed.
pub fn parse_script(script: &str) -> Block {
    parse_script_with_faults(script).0
}

/// Like [`parse_script`]. It also gives the name of each parameter that is lost or misread, with the cause.
pub fn parse_script_with_faults(script: &str) -> (Block, Vec<(Name, Diagnostic)>) {
    let before_nul = script.split('\0').next().unwrap_or_default();
    let text = format!("{}\n", before_nul.trim_start_matches('\u{FEFF}'));
    let mut builder = Builder::new(None, true);
    let mut faults = Vec::new();
    for statement in Statements::new(&text) {
        let (offset, error) = match statement {
            Ok(statement) => {
                let applied = apply(&mut builder, &statement, &mut |_| None);
                let misreads = builder.complaints.drain(..).filter(Diagnostic::is_error);
                let Statement::Param { name, .. } = statement else {
                    if applied.is_err() {
                        break;
                    }
                    continue;
                };
                faults.extend(misreads.map(|misread| (Name::new(&name.text), misread)));
                let Err(error) = applied else { continue };
                (name.offset, error)
            }
            Err(fault) => (fault.offset, fault.diagnostic),
        };
        let line_start = text[..offset].rfind('\n').map_or(0, |end| end + 1);
        faults.extend(slips::lost_after(&text[line_start..], &error));
        break;
    }
    (builder.finish().root, faults)
}

/// Fails if the text would not load with its includes left out. Gives the values that the engine would misread.
pub(super) fn check_alone(text: &str, path: &Path) -> Result<Vec<Diagnostic>> {
    let whole_file = Location::of_file(path);
    let mut locator = Locator::new(text, Location { line: 1, column: 1, ..whole_file });
    let mut builder = Builder::new(Some(whole_file), false);
    for statement in Statements::new(text) {
        match statement.map_err(|fault| fault.diagnostic.at(locator.advance_to(fault.offset)))? {
            Statement::Include { .. } => {}
            statement => apply(&mut builder, &statement, &mut |offset| Some(locator.advance_to(offset)))?,
        }
    }
    builder.check_closed()?;
    Ok(builder.complaints.into_iter().filter(Diagnostic::is_error).collect())
}

pub(super) fn decode_text(bytes: &[u8], line_end: &str) -> String {
    [&text::from_bytes(bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes)), line_end].concat()
}

pub(super) fn refuse_utf16(bytes: &[u8]) -> Result<()> {
    let has_mark = bytes.starts_with(b"\xFF\xFE") || bytes.starts_with(b"\xFE\xFF");
    // Without a mark, it shows in the zero halves of the first ASCII characters.
    let zeros: Vec<bool> = bytes.iter().take(4).map(|&byte| byte == 0).collect();
    let alternates = matches!(zeros[..], [false, true, false, true] | [true, false, true, false]);
    if has_mark || alternates {
        return Err(Diagnostic::error("the file is UTF-16, which the engine cannot read").with_help("save it as UTF-8"));
    }
    Ok(())
}

fn refuse_obsolete(bytes: &[u8]) -> Result<()> {
    let is_obsolete = bytes.len() >= 12
        && (bytes.starts_with(b"blk \x001.1") || (bytes.starts_with(b"\0\0SB") && &bytes[8..12] == b"\0blk"));
    ensure!(!is_obsolete, "this is an obsolete binary BLK form, which the engine no longer reads");
    Ok(())
}

fn locate(block: &mut Block, at: Location) {
    block.at = Some(at);
    block.params.iter_mut().for_each(|param| param.at = Some(at));
    block.blocks.iter_mut().for_each(|child| locate(child, at));
}

/// Turns offsets into lines and columns, cheaply while they rise.
struct Locator<'a> {
    text: &'a [u8],
    offset: usize,
    location: Location,
}

impl<'a> Locator<'a> {
    fn new(text: &'a str, start: Location) -> Self {
        Self { text: text.as_bytes(), offset: 0, location: start }
    }

    fn advance_to(&mut self, offset: usize) -> Location {
        for index in self.offset..offset {
            match self.text[index] {
                b'\r' if self.text.get(index + 1) == Some(&b'\n') => {}
                b'\r' | b'\n' => (self.location.line, self.location.column) = (self.location.line + 1, 1),
                byte => self.location.column += u32::from(byte & 0xC0 != 0x80),
            }
        }
        self.offset = self.offset.max(offset);
        self.location
    }
}

/// The start of a statement that an included file leaves for its includer to finish.
struct Unfinished {
    text: String,
    error: Diagnostic,
}

struct Loader<'a> {
    builder: Builder,
    includes: Includes<'a>,
    top: Source,
    /// The files being read, outermost first.
    open_files: Vec<FileName>,
    included_size: u64,
}

impl Loader<'_> {
    fn read(&mut self, source: &Source) -> Result<Option<Unfinished>> {
        self.open_files.push(source.file);
        let unfinished = self.read_text(&source.text, Location { file: source.file, line: 1, column: 1 })?;
        self.open_files.pop();
        match unfinished {
            Some(unfinished) if self.open_files.is_empty() => Err(unfinished.error),
            other => Ok(other),
        }
    }

    fn read_text(&mut self, text: &str, start: Location) -> Result<Option<Unfinished>> {
        let mut locator = Locator::new(text, start);
        for statement in Statements::new(text) {
            match statement {
                Ok(Statement::Include { path, end }) => {
                    let at = locator.advance_to(path.offset);
                    if let Some(unfinished) = self.include(&path, at).map_err(|error| error.at(at))? {
                        return self.finish_statement(unfinished, &text[end..], locator.advance_to(end));
                    }
                }
                Ok(statement) => apply(&mut self.builder, &statement, &mut |offset| Some(locator.advance_to(offset)))?,
                Err(fault) => {
                    let error = fault.diagnostic.at(locator.advance_to(fault.offset));
                    let Some(from) = fault.unfinished_from else { return Err(error) };
                    return Ok(Some(Unfinished { text: text[from..].to_owned(), error }));
                }
            }
        }
        Ok(None)
    }

    /// An include is textual, so a statement may start in one file and end in the one that includes it.
    fn finish_statement(&mut self, start: Unfinished, rest: &str, at: Location) -> Result<Option<Unfinished>> {
        let joined = start.text + rest;
        if !matches!(Statements::new(&joined).next(), None | Some(Ok(_))) {
            return Err(start.error);
        }
        // This recurses like an include, and so counts as one.
        self.open_files.push(at.file);
        let unfinished = self.read_text(&joined, at)?;
        self.open_files.pop();
        Ok(unfinished)
    }

    fn include(&mut self, path: &Token<'_>, at: Location) -> Result<Option<Unfinished>> {
        let opened = self.includes.open(&path.text, at.file, &mut self.builder.complaints);
        let source = match opened {
            Err(error) if error.code == Code::MissingFile && self.includes.skips_missing() => {
                self.builder.complaints.push(error.about("skipped").at(at).with_severity(Severity::Warning));
                return Ok(None);
            }
            Err(error) => return Err(slips::in_text(path).unwrap_or(error)),
            Ok(source) => source,
        };
        if let Some(first) = self.open_files.iter().position(|&file| file == source.file) {
            let cycle = self.open_files[first..].iter().chain([&source.file]);
            let names: Vec<_> = cycle.filter_map(|file| Some(file.path().file_name()?.to_string_lossy())).collect();
            let message = format!("include cycle: {}", names.join(" -> "));
            return Err(Diagnostic::error(message).with_help("remove one of these includes"));
        }
        ensure!(
            self.open_files.len() <= MAX_INCLUDE_DEPTH,
            "includes are nested deeper than the limit of {MAX_INCLUDE_DEPTH}"
        );
        self.included_size += source.text.len() as u64;
        if self.included_size > MEASURE_INCLUDES_AFTER {
            let checked = self.includes.check_extent(&self.top, self.included_size, &mut self.builder.complaints);
            checked.map_err(|error| error.in_file(self.top.file.path()))?;
        }
        self.read(&source)
    }
}

fn apply(
    builder: &mut Builder,
    statement: &Statement<'_>,
    locate: &mut impl FnMut(usize) -> Option<Location>,
) -> Result<()> {
    let (name, kind, values) = match statement {
        Statement::Open { name } => {
            let at = locate(name.offset);
            note_slip(builder, name, at);
            return builder.open(&name.text, at).map_err(|error| error.at(at));
        }
        Statement::Close { offset } => return builder.close().map_err(|error| error.at(locate(*offset))),
        Statement::Include { .. } => bail!("an include cannot be followed here"),
        Statement::Param { name, kind, value } => (name, kind, std::slice::from_ref(value)),
        Statement::Array { name, kind, values } => (name, kind, values.as_slice()),
    };
    let at = locate(name.offset);
    if matches!(statement, Statement::Array { .. }) && name.text.starts_with('@') && name.text != "@null" {
        return Err(Diagnostic::error(format!("the command `{}` cannot take an array", name.text)).at(at));
    }
    let kind = Kind::from_spelling(&kind.text).ok_or_else(|| {
        Diagnostic::error(format!("unknown type `{}`", kind.text))
            .at(locate(kind.offset))
            .with_help("the types are t, i, r, b, c, m, i64, p2, p3, p4, ip2, ip3 and ip4")
    })?;
    note_slip(builder, name, at);
    values.iter().try_for_each(|value| {
        if kind == Kind::Str {
            note_slip(builder, value, at);
        }
        let assignment = Assignment { name: &name.text, kind, value: &value.text, at, value_at: locate(value.offset) };
        builder.assign(&assignment).map_err(|error| error.at(at))
    })
}

fn note_slip(builder: &mut Builder, token: &Token<'_>, at: Option<Location>) {
    builder.complaints.extend(slips::in_text(token).map(|slip| slip.at(at)));
}
