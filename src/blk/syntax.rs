//! Splits BLK text into statements, with the grammar in `grammar/blk.pest`.

use std::borrow::Cow;
use std::ops::Range;

use pest::Parser;
use pest::iterators::{Pair, Pairs};

use crate::diagnostic::Diagnostic;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/blk.pest"]
struct Grammar;

/// A name or value without its quotes and escapes, and the offset where it starts.
#[derive(Debug)]
pub struct Token<'a> {
    pub text: Cow<'a, str>,
    pub written: &'a str,
    pub offset: usize,
}

#[derive(Debug)]
pub enum Statement<'a> {
    Open { name: Token<'a> },
    Close { offset: usize },
    Param { name: Token<'a>, kind: Token<'a>, value: Token<'a> },
    Array { name: Token<'a>, kind: Token<'a>, values: Vec<Token<'a>> },
    Include { path: Token<'a>, end: usize },
}

/// Text that is not a statement.
#[derive(Debug)]
pub struct SyntaxError {
    pub diagnostic: Diagnostic,
    /// Where the fault is.
    pub offset: usize,
    /// Where the statement starts, if more text could complete it.
    pub unfinished_from: Option<usize>,
}

/// The pairs of a text, read a batch of statements at a time, up to its end or its first error.
struct Lexemes<'a> {
    text: &'a str,
    batch: Option<Pairs<'a, Rule>>,
    /// Where in the text the batch lies.
    span: Range<usize>,
}

/// One pair, placed in the whole text.
struct Lexeme<'a> {
    rule: Rule,
    written: &'a str,
    offset: usize,
}

impl<'a> Lexemes<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, batch: None, span: 0..0 }
    }
}

impl<'a> Iterator for Lexemes<'a> {
    type Item = Lexeme<'a>;

    fn next(&mut self) -> Option<Lexeme<'a>> {
        loop {
            if let Some(pair) = self.batch.as_mut().and_then(Pairs::next) {
                let span = pair.as_span();
                let offset = self.span.start + span.start();
                return Some(Lexeme { rule: pair.as_rule(), written: span.as_str(), offset });
            }
            let start = self.span.end;
            if start == self.text.len() {
                return None;
            }
            let batch = Grammar::parse(Rule::batch, &self.text[start..]).ok()?.next()?;
            self.span = start..start + batch.as_str().len();
            self.batch = Some(batch.into_inner());
            if self.span.is_empty() {
                return None;
            }
        }
    }
}

/// The statements of a text, up to its end or its first error.
pub struct Statements<'a> {
    lexemes: Lexemes<'a>,
    has_ended: bool,
}

impl<'a> Statements<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { lexemes: Lexemes::new(text), has_ended: false }
    }

    fn read(&mut self) -> Option<Statement<'a>> {
        let lexemes = &mut self.lexemes;
        let first = lexemes.next()?;
        if first.rule == Rule::close {
            return Some(Statement::Close { offset: first.offset });
        }
        let name = token(&first);
        let second = lexemes.next()?;
        if second.rule == Rule::open {
            return Some(Statement::Open { name });
        }
        let third = lexemes.next()?;
        if second.rule == Rule::start_of_path {
            return Some(Statement::Include { path: token(&third), end: lexemes.next()?.offset });
        }
        let kind = token(&second);
        if third.rule == Rule::brackets {
            let elements = lexemes.take_while(|lexeme| lexeme.rule != Rule::end_of_array);
            return Some(Statement::Array { name, kind, values: elements.map(|element| token(&element)).collect() });
        }
        Some(Statement::Param { name, kind, value: token(&third) })
    }
}

impl<'a> Iterator for Statements<'a> {
    type Item = Result<Statement<'a>, SyntaxError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.has_ended {
            return None;
        }
        if let Some(statement) = self.read() {
            return Some(Ok(statement));
        }
        self.has_ended = true;
        let (text, stop) = (self.lexemes.text, self.lexemes.span.end);
        (stop < text.len()).then(|| Err(diagnose(text, stop)))
    }
}

/// Where each name, type and value is written, quotes included, up to the first error.
pub(super) fn token_spans(text: &str) -> impl Iterator<Item = Range<usize>> {
    Lexemes::new(text)
        .filter(|lexeme| matches!(lexeme.rule, Rule::word | Rule::quoted | Rule::triple | Rule::bare | Rule::cut_bare))
        .map(|lexeme| lexeme.offset..lexeme.offset + lexeme.written.len())
}

fn token<'a>(lexeme: &Lexeme<'a>) -> Token<'a> {
    let written = lexeme.written;
    let text = match lexeme.rule {
        Rule::quoted => unescape(&written[1..written.len() - 1]),
        Rule::triple => unquote_triple(&written[3..written.len() - 3]).into(),
        Rule::bare | Rule::cut_bare => strip_bare(written),
        _ => written.into(),
    };
    Token { text, written, offset: lexeme.offset }
}

fn unescape(inside: &str) -> Cow<'_, str> {
    if memchr::memchr2(b'~', b'\r', inside.as_bytes()).is_none() {
        return inside.into();
    }
    let mut text = String::with_capacity(inside.len());
    let mut characters = inside.chars();
    while let Some(character) = characters.next() {
        match character {
            '\r' => {}
            '~' => text.extend(characters.next().map(|escaped| match escaped {
                'r' => '\r',
                'n' => '\n',
                't' => '\t',
                other => other,
            })),
            _ => text.push(character),
        }
    }
    text.into()
}

/// The line ends next to the quotes are not part of the value.
fn unquote_triple(inside: &str) -> String {
    let inside = inside.trim_start_matches([' ', '\t', '\r']).strip_prefix('\n').unwrap_or(inside);
    let mut text = unescape(inside).into_owned();
    if text.len() > 1 && text.ends_with('\n') {
        text.pop();
    }
    text
}

fn strip_bare(written: &str) -> Cow<'_, str> {
    const TRAILING: [char; 2] = [' ', '\t'];
    if !written.as_bytes().contains(&b'*') {
        return written.trim_end_matches(TRAILING).into();
    }
    let (mut text, mut rest) = (String::new(), written);
    while let Some((before, comment)) = rest.split_once("/*") {
        text.push_str(before);
        rest = comment.split_once("*/").map_or("", |(_, after)| after);
    }
    text.push_str(rest);
    text.trim_end_matches(TRAILING).to_owned().into()
}

/// Says why no statement could be read at `start`.
fn diagnose(text: &str, start: usize) -> SyntaxError {
    let broken = Grammar::parse(Rule::broken, &text[start..]).ok().and_then(|mut pairs| pairs.next());
    let stop = start + broken.as_ref().map_or(0, |broken| broken.as_str().len());
    let parts: Vec<_> = broken.into_iter().flat_map(Pair::into_inner).collect();
    let has = |rule: Rule| parts.iter().any(|pair| pair.as_rule() == rule);
    let name = parts.first().map_or("", Pair::as_str);
    let rest = &text[stop..];
    let found = match rest.chars().next() {
        None => "the end of the file".to_owned(),
        Some('\r' | '\n') => "the end of the line".to_owned(),
        Some(other) => format!("`{}`", other.escape_debug()),
    };
    let opens_array = has(Rule::brackets) && rest.starts_with('[');
    let starts_string = rest.starts_with(['"', '\'']) && Grammar::parse(Rule::string, rest).is_err();
    let (message, help): (String, String) = if rest.starts_with("/*")
        || (has(Rule::equals) && !opens_array && opens_comment(rest))
    {
        (
            "this comment is never closed".to_owned(),
            "end it with `*/`; comments nest, so each `/*` needs its own".into(),
        )
    } else if starts_string {
        ("this string is never closed".to_owned(), "end it on the same line, or use three quotes for several".into())
    } else if opens_array {
        ("this array is never closed".to_owned(), "end each element with `;` or a line end, the last one too".into())
    } else if has(Rule::equals) {
        let wanted = if has(Rule::brackets) { "`[`" } else { "a value" };
        (format!("expected {wanted} after `=`, found {found}"), "keep the value on the line of its `=`".into())
    } else if has(Rule::colon) {
        let wanted = if parts.len() > 2 { "`=`" } else { "a type" };
        (format!("expected {wanted}, found {found}"), format!("write it as `{name}:TYPE=VALUE`"))
    } else if !parts.is_empty() {
        let help = format!("write a block as `{name}{{ }}`, or a parameter with its type, as in `{name}:t=\"text\"`");
        (format!("expected `{{` or `:` after `{name}`, found {found}"), help)
    } else if rest.starts_with(';') {
        ("stray `;`".to_owned(), "remove it: `;` only ends a value, and never follows a block".into())
    } else {
        (
            format!("expected a name, found {found}"),
            "quote a name that holds more than letters, digits and `_-.~`".into(),
        )
    };
    let unfinished = rest.is_empty() || opens_array || rest.starts_with("/*");
    // Past the last line there is nothing to point at.
    let offset = if rest.is_empty() { start } else { stop };
    let error = Diagnostic::error(message).with_help(help);
    SyntaxError {
        diagnostic: super::slips::explain(error, text, offset),
        offset,
        unfinished_from: unfinished.then_some(start),
    }
}

fn opens_comment(value: &str) -> bool {
    !value.starts_with(['"', '\'']) && value.lines().next().is_some_and(|line| line.contains("/*"))
}
