//! Splits BLK text into statements, with the grammar in `grammar/blk.pest`.

use std::borrow::Cow;
use std::ops::Range;

use pest::Parser;
use pest::iterators::Pair;

use crate::diagnostic::Diagnostic;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/blk.pest"]
struct Grammar;

/// A name or value without its quotes and escapes, and the offset where it starts.
#[derive(Debug)]
pub struct Token<'a> {
    pub text: Cow<'a, str>,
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

/// The statements of a text, up to its end or its first error.
pub struct Statements<'a> {
    text: &'a str,
    position: usize,
}

impl<'a> Statements<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, position: 0 }
    }
}

impl<'a> Iterator for Statements<'a> {
    type Item = Result<Statement<'a>, SyntaxError>;

    fn next(&mut self) -> Option<Self::Item> {
        let statement;
        (statement, self.position) = match super::shortcut::statement(self.text, self.position) {
            Some((statement, end)) => (Some(statement), end),
            None => by_grammar(self.text, self.position),
        };
        if statement.is_none() && self.position < self.text.len() {
            let start = std::mem::replace(&mut self.position, self.text.len());
            return Some(Err(diagnose(self.text, start)));
        }
        statement.map(Ok)
    }
}

/// The statement at `base`, if there is one, and the position after it and its blanks.
pub(super) fn by_grammar(text: &str, base: usize) -> (Option<Statement<'_>>, usize) {
    let Ok(mut pairs) = Grammar::parse(Rule::next, &text[base..]) else { return (None, base) };
    let end = base + pairs.next_back().map_or(0, |rest| rest.as_span().start());
    let mut read = || {
        let first = pairs.next()?;
        let span = first.as_span();
        Some(match first.as_rule() {
            Rule::close => Statement::Close { offset: base + span.start() },
            Rule::include => {
                Statement::Include { path: token(&first.into_inner().nth(1)?, base), end: base + span.end() }
            }
            _ => match (token(&first, base), pairs.next()?) {
                (name, second) if second.as_rule() == Rule::open => Statement::Open { name },
                (name, second) => typed_statement(name, token(&second, base), pairs.next()?, base),
            },
        })
    };
    (read(), end)
}

/// Where each name, type and value is written, quotes included, up to the first error.
pub(super) fn token_spans(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut position = 0;
    let statements = std::iter::from_fn(move || {
        let base = position;
        let mut pairs = Grammar::parse(Rule::next, &text[base..]).ok()?;
        position += pairs.next_back()?.as_span().start();
        let tokens = pairs.flatten().filter(|pair| {
            matches!(pair.as_rule(), Rule::word | Rule::quoted | Rule::triple | Rule::bare | Rule::cut_bare)
        });
        (position > base).then(|| tokens.map(move |pair| base + pair.as_span().start()..base + pair.as_span().end()))
    });
    statements.flatten()
}

fn typed_statement<'a>(name: Token<'a>, kind: Token<'a>, rest: Pair<'a, Rule>, base: usize) -> Statement<'a> {
    if rest.as_rule() == Rule::array {
        Statement::Array { name, kind, values: rest.into_inner().map(|value| token(&value, base)).collect() }
    } else {
        Statement::Param { name, kind, value: token(&rest, base) }
    }
}

fn token<'a>(pair: &Pair<'a, Rule>, base: usize) -> Token<'a> {
    let span = pair.as_span();
    let written = span.as_str();
    let text = match pair.as_rule() {
        Rule::quoted => unescape(&written[1..written.len() - 1]),
        Rule::triple => unquote_triple(&written[3..written.len() - 3]).into(),
        Rule::bare | Rule::cut_bare => strip_bare(written),
        _ => written.into(),
    };
    Token { text, offset: base + span.start() }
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
    let pairs: Vec<_> = Grammar::parse(Rule::broken, &text[start..]).into_iter().flatten().collect();
    let stop = start + pairs.last().map_or(0, |rest| rest.as_span().start());
    let parts = &pairs[..pairs.len().saturating_sub(1)];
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
    SyntaxError {
        diagnostic: Diagnostic::error(message).with_help(help),
        offset,
        unfinished_from: unfinished.then_some(start),
    }
}

fn opens_comment(value: &str) -> bool {
    !value.starts_with(['"', '\'']) && value.lines().next().is_some_and(|line| line.contains("/*"))
}
