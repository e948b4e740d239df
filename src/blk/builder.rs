//! Builds the tree from statements, carrying out the `@` commands as they come.

use rustc_hash::FxHashMap;

use super::tree::{Block, Document, NO_NAME, Name, Param};
use super::value::{Kind, Value};
use super::{MAX_DEPTH, MAX_ENTRIES, literal, slips};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Location, Result, ensure};

/// Commands search and copy, so a short file could otherwise ask for unbounded time or memory.
const MAX_COMMAND_STEPS: usize = 64 << 20;
/// What copying one entry counts as, which caps `@clone-last` at about two million entries.
const STEPS_PER_COPY: usize = 32;
/// Up to this many parameters, a search is quicker than an index.
const SHORT_LIST: usize = 16;

/// Where a block goes when it closes.
enum Destination {
    Append,
    Replace(usize),
    Nowhere,
}

struct OpenBlock {
    block: Block,
    destination: Destination,
    /// Whether this block or one around it is going nowhere.
    dropped: bool,
    opened_at: Option<Location>,
    /// The type of each name among the first `indexed` parameters.
    kinds: FxHashMap<Name, Kind>,
    indexed: usize,
}

impl OpenBlock {
    fn new(block: Block, destination: Destination, dropped: bool, opened_at: Option<Location>) -> Self {
        Self { block, destination, dropped, opened_at, kinds: FxHashMap::default(), indexed: 0 }
    }

    fn kind_of(&mut self, name: &str) -> Option<Kind> {
        if self.block.params.len() <= SHORT_LIST {
            return self.block.value(name).map(Value::kind);
        }
        let unindexed = &self.block.params[self.indexed..];
        self.kinds.extend(unindexed.iter().map(|param| (param.name.clone(), param.value.kind())));
        self.indexed = self.block.params.len();
        self.kinds.get(name).copied()
    }

    fn forget_kinds(&mut self) {
        self.kinds.clear();
        self.indexed = 0;
    }
}

/// A parameter statement with its value still as text.
pub struct Assignment<'a> {
    pub name: &'a str,
    pub kind: Kind,
    pub value: &'a str,
    pub at: Option<Location>,
    pub value_at: Option<Location>,
}

pub struct Builder {
    document: Document,
    current: OpenBlock,
    outer: Vec<OpenBlock>,
    /// Skip a parameter with a bad value or a second type, rather than fail.
    robust: bool,
    command_steps: usize,
    /// Faults that the engine goes on from. Where it misreads the file, they are errors.
    pub complaints: Vec<Diagnostic>,
}

impl Builder {
    pub fn new(at: Option<Location>, robust: bool) -> Self {
        let current = OpenBlock::new(Block { at, ..Block::default() }, Destination::Append, false, at);
        let document = Document::default();
        Self { document, current, outer: Vec::new(), robust, command_steps: 0, complaints: Vec::new() }
    }

    pub fn open(&mut self, name: &str, at: Option<Location>) -> Result<()> {
        ensure!(self.outer.len() < MAX_DEPTH, "blocks are nested deeper than the limit of {MAX_DEPTH}");
        let (block, destination) = match name {
            "@null" => (Block { at, ..Block::default() }, Destination::Append),
            _ if name.starts_with('@') => self.block_command(name, at)?,
            _ => (Block { at, ..Block::named(name) }, Destination::Append),
        };
        if matches!(destination, Destination::Append) {
            ensure!(self.current.block.blocks.len() < MAX_ENTRIES, "a block may hold at most {MAX_ENTRIES} blocks");
            self.add_name(&block.name);
        }
        let dropped = self.current.dropped || matches!(destination, Destination::Nowhere);
        self.outer.push(std::mem::replace(&mut self.current, OpenBlock::new(block, destination, dropped, at)));
        Ok(())
    }

    pub fn close(&mut self) -> Result<()> {
        let Some(parent) = self.outer.pop() else {
            return Err(Diagnostic::error("this `}` closes no block").with_help("remove it, or add the missing `{`"));
        };
        let closed = std::mem::replace(&mut self.current, parent);
        match closed.destination {
            Destination::Append => self.current.block.blocks.push(closed.block),
            Destination::Replace(index) => self.current.block.blocks[index] = closed.block,
            Destination::Nowhere => {}
        }
        Ok(())
    }

    pub fn assign(&mut self, assignment: &Assignment<'_>) -> Result<()> {
        match assignment.name {
            "@null" => self.append(NO_NAME, assignment),
            name if !name.starts_with('@') || name == "@include" || name.starts_with("@\x0C") => {
                self.append(name, assignment)
            }
            _ => self.param_command(assignment),
        }
    }

    /// Fails if a block is still open.
    pub fn check_closed(&self) -> Result<()> {
        if self.outer.is_empty() {
            return Ok(());
        }
        Err(Diagnostic::error("this block is never closed").at(self.current.opened_at).with_help("add the missing `}`"))
    }

    pub fn finish(mut self) -> Document {
        while self.close().is_ok() {}
        Document { root: self.current.block, ..self.document }
    }

    fn add_name(&mut self, name: &str) {
        if !self.current.dropped {
            self.document.add_name(name);
        }
    }

    fn spend(&mut self, steps: usize) -> Result<()> {
        self.command_steps += steps;
        ensure!(
            self.command_steps <= MAX_COMMAND_STEPS,
            "the `@` commands of this file copy or search more than the limit allows"
        );
        Ok(())
    }

    fn complain(&mut self, command: &str, problem: &str, at: Option<Location>) {
        self.complaints.push(
            Diagnostic::warning(format!("`{command}` has no effect: {problem}"))
                .with_code(Code::IdleCommand)
                .at(at)
                .with_help("correct the command, or remove it"),
        );
    }

    fn append(&mut self, name: &str, assignment: &Assignment<'_>) -> Result<()> {
        ensure!(self.current.block.params.len() < MAX_ENTRIES, "a block may hold at most {MAX_ENTRIES} parameters");
        match self.checked_value(name, assignment) {
            Ok(value) => {
                self.add_name(name);
                self.current.block.params.push(Param { name: name.into(), value, at: assignment.at });
                Ok(())
            }
            Err(error) if self.robust => {
                self.complaints.push(error);
                Ok(())
            }
            Err(error) => Err(error),
        }
    }

    fn checked_value(&mut self, name: &str, assignment: &Assignment<'_>) -> Result<Value> {
        let kind = assignment.kind;
        let spelling = kind.spelling();
        if let Some(earlier) = self.current.kind_of(name).filter(|&earlier| earlier != kind && name != NO_NAME) {
            let message =
                format!("`{name}` has type `{spelling}` here, but `{}` earlier in this block", earlier.spelling());
            let first = if self.robust { None } else { self.current.block.location_of(name) };
            return Err(Diagnostic::error(message).with_related("first given", first).with_help("give both one type"));
        }
        read_value(name, assignment, &mut self.complaints).map_err(|error| error.at(assignment.value_at))
    }

    fn block_command(&mut self, command: &str, at: Option<Location>) -> Result<(Block, Destination)> {
        if let Some(name) = command.strip_prefix("@clone-last:") {
            self.spend(self.current.block.blocks.last().map_or(0, entry_count) * STEPS_PER_COPY)?;
            let copy = self.current.block.blocks.last().cloned().unwrap_or_default();
            return Ok((Block { name: name.into(), at, ..copy }, Destination::Append));
        }
        self.spend(self.current.block.blocks.len())?;
        let blocks = &mut self.current.block.blocks;
        let names = blocks.iter().map(|block| &block.name);
        let (target, reopens) = match command.split_once(':') {
            Some(("@override", selector)) => (select(names, selector, true), true),
            Some(("@delete", selector)) => (select(names, selector, false), false),
            None if command == "@override-last" => (blocks.len().checked_sub(1), true),
            None if command == "@delete-last" => (blocks.len().checked_sub(1), false),
            other => {
                match other {
                    Some(("@delete-all", name)) => blocks.retain(|block| block.name != name),
                    _ => self.complaints.push(unknown_command(command).at(at)),
                }
                return Ok((Block::default(), Destination::Nowhere));
            }
        };
        match target {
            Some(index) if reopens => return Ok((std::mem::take(&mut blocks[index]), Destination::Replace(index))),
            Some(index) => drop(blocks.remove(index)),
            None => self.complain(command, "there is no such block", at),
        }
        Ok((Block::default(), Destination::Nowhere))
    }

    fn param_command(&mut self, assignment: &Assignment<'_>) -> Result<()> {
        let known = |(word, _): &(&str, &str)| matches!(*word, "@override" | "@delete" | "@delete-all");
        let Some((word, selector)) = assignment.name.split_once(':').filter(known) else {
            self.complaints.push(unknown_command(assignment.name).at(assignment.at));
            return Ok(());
        };
        self.spend(self.current.block.params.len() * if word == "@override" { 1 } else { STEPS_PER_COPY / 4 })?;
        let params = &mut self.current.block.params;
        let target = select(params.iter().map(|param| &param.name), selector, word == "@override");
        let outcome = match (word, target) {
            ("@override", Some(index)) => override_value(&mut params[index], assignment, &mut self.complaints),
            ("@override" | "@delete", None) => Err(Diagnostic::error("there is no such parameter")),
            ("@delete", Some(index)) => {
                params.remove(index);
                self.current.forget_kinds();
                Ok(())
            }
            ("@delete-all", _) => {
                params.retain(|param| param.name != selector);
                self.current.forget_kinds();
                Ok(())
            }
            _ => Ok(()),
        };
        if let Err(problem) = outcome {
            self.complain(assignment.name, &problem.message, assignment.at);
        }
        Ok(())
    }
}

fn read_value(name: &str, assignment: &Assignment<'_>, complaints: &mut Vec<Diagnostic>) -> Result<Value> {
    let &Assignment { kind, value: written, .. } = assignment;
    let Some((value, slip)) = literal::parse_as_engine(kind, written) else {
        let error = Diagnostic::error(format!("`{written}` is not a valid value of type `{}`", kind.spelling()));
        return Err(error.with_help(slips::advice_on_value(name, kind, written)));
    };
    complaints.extend(slip.map(|slip| slips::in_numbers(name, written, &value, slip).at(assignment.at)));
    Ok(value)
}

fn override_value(param: &mut Param, assignment: &Assignment<'_>, complaints: &mut Vec<Diagnostic>) -> Result<()> {
    let kind = param.value.kind();
    ensure!(kind == assignment.kind, "the parameter has type `{}`", kind.spelling());
    match read_value(&param.name, assignment, complaints) {
        Ok(value) => (param.value, param.at) = (value, assignment.at),
        Err(invalid) => {
            let dropped = invalid.about(format_args!("`{}` has no effect", assignment.name));
            complaints.push(dropped.with_code(Code::MisreadValue).at(assignment.at));
        }
    }
    Ok(())
}

fn unknown_command(command: &str) -> Diagnostic {
    slips::misread(
        format!("`{command}` is no command, so the engine drops it with all that it holds"),
        "the commands are `@override:NAME`, `@delete:NAME` and `@delete-all:NAME`, \
         and for blocks `@override-last`, `@delete-last` and `@clone-last:NAME`",
    )
}

fn entry_count(block: &Block) -> usize {
    1 + block.params.len() + block.blocks.iter().map(entry_count).sum::<usize>()
}

/// The position that `NAME` or `NAME[n]` picks, where `n` counts from 1 among the entries of that name.
fn select<'a, Names>(names: Names, selector: &str, may_count_back: bool) -> Option<usize>
where
    Names: DoubleEndedIterator<Item = &'a Name> + ExactSizeIterator,
{
    let (wanted, ordinal) =
        selector.split_once('[').map_or((selector, 1), |(name, rest)| (name, leading_integer(rest)));
    let mut positions = names.enumerate().filter(|(_, name)| *name == wanted).map(|(position, _)| position);
    let skipped = usize::try_from(ordinal.unsigned_abs()).ok()?.checked_sub(1)?;
    match ordinal > 0 {
        true => positions.nth(skipped),
        false => positions.nth_back(skipped).filter(|_| may_count_back),
    }
}

/// The number that C's `atoi` reads.
fn leading_integer(text: &str) -> i64 {
    let text = text.trim_start_matches([' ', '\t', '\n', '\x0B', '\x0C', '\r']);
    let sign = usize::from(text.starts_with(['+', '-']));
    let digits = text[sign..].bytes().take_while(u8::is_ascii_digit).count();
    text[..sign + digits].parse().unwrap_or(0)
}
