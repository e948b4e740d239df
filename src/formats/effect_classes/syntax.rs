//! A script's text to its calls.

use std::path::Path;

use pest::Parser as _;
use pest::error::{Error, InputLocation};
use pest::iterators::Pair;

use crate::diagnostic::{Diagnostic, Location, Result};
use crate::formats::plain_text;
use crate::text;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/effect_script.pest"]
struct Grammar;

pub struct Call {
    pub function: String,
    pub arguments: Vec<Literal>,
    pub at: Location,
}

pub struct Literal {
    pub value: Value,
    pub at: Location,
}

pub enum Value {
    Text(String),
    Integer(i64),
    /// Quirrel's have 32 bits.
    Real(f32),
    Bool(bool),
    Array(Vec<Literal>),
    Table(Vec<(String, Literal)>),
    /// Such as `Point3(0, 1, 0)`.
    Constructed(String, Vec<Literal>),
}

pub fn parse(bytes: &[u8], path: &Path) -> Result<Vec<Call>> {
    let text = plain_text::read(bytes).map_err(|error| error.in_file(path))?;
    let line_ends = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let script = Script { text: &text, file: Location::of_file(path), line_ends };
    let statements = Grammar::parse(Rule::script, &text).map_err(|error| script.syntax_error(&error))?;
    statements.filter(|pair| pair.as_rule() == Rule::call).map(|pair| script.call(pair)).collect()
}

struct Script<'a> {
    text: &'a str,
    file: Location,
    line_ends: Vec<usize>,
}

impl Script<'_> {
    fn location(&self, offset: usize) -> Location {
        Location { line: self.line_ends.partition_point(|&end| end < offset) as u32 + 1, ..self.file }
    }

    fn syntax_error(&self, error: &Error<Rule>) -> Diagnostic {
        let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
        let message = match self.text[offset..].lines().next() {
            Some(rest) => format!("a class script cannot go on with `{}`", text::shortened(rest.trim_end())),
            None => "the class script ends too soon".to_owned(),
        };
        Diagnostic::error(message)
            .at(self.location(offset.min(self.text.trim_end().len())))
            .with_help("blkbuild reads imports, and calls with literal values: no variable, operator or loop")
    }

    fn call(&self, pair: Pair<'_, Rule>) -> Result<Call> {
        let at = self.location(pair.as_span().start());
        let (function, arguments) = self.name_and_values(pair)?;
        Ok(Call { function, arguments, at })
    }

    fn name_and_values(&self, pair: Pair<'_, Rule>) -> Result<(String, Vec<Literal>)> {
        let mut parts = pair.into_inner();
        let name = parts.next().map(|name| name.as_str().to_owned()).unwrap_or_default();
        Ok((name, parts.map(|part| self.literal(part)).collect::<Result<_>>()?))
    }

    /// Recurses as deep as the grammar lets values nest.
    fn literal(&self, pair: Pair<'_, Rule>) -> Result<Literal> {
        let at = self.location(pair.as_span().start());
        let written = pair.as_str();
        let too_large = || Diagnostic::error(format!("the number {} is too large", text::shortened(written))).at(at);
        let value = match pair.as_rule() {
            Rule::string => Value::Text(unquoted(written)),
            Rule::boolean => Value::Bool(written == "true"),
            Rule::integer => Value::Integer(integer(written).ok_or_else(too_large)?),
            Rule::real => Value::Real(real(written).ok_or_else(too_large)?),
            Rule::array => Value::Array(pair.into_inner().map(|item| self.literal(item)).collect::<Result<_>>()?),
            Rule::table => {
                let mut entries = Vec::new();
                for entry in pair.into_inner() {
                    let (key, mut values) = self.name_and_values(entry)?;
                    entries.push((key, values.remove(0)));
                }
                Value::Table(entries)
            }
            _ => {
                let (name, numbers) = self.name_and_values(pair)?;
                Value::Constructed(name, numbers)
            }
        };
        Ok(Literal { value, at })
    }
}

fn unquoted(written: &str) -> String {
    written[1..written.len() - 1].replace("\\\"", "\"").replace("\\\\", "\\")
}

fn integer(written: &str) -> Option<i64> {
    let digits = written.trim_start_matches(['-', ' ']);
    let size: i64 = match text::strip_prefix_folded(digits, "0x") {
        Some(hexadecimal) => i64::from_str_radix(hexadecimal, 16).ok()?,
        None => digits.parse().ok()?,
    };
    Some(if written.starts_with('-') { -size } else { size })
}

fn real(written: &str) -> Option<f32> {
    written.replace(' ', "").parse().ok().filter(|number: &f32| number.is_finite())
}
