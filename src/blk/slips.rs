//! Text that the engine accepts, and reads as something else than was meant.

use std::sync::LazyLock;

use regex::Regex;

use super::literal::{self, Slip};
use super::tree::Name;
use super::value::{Kind, Value};
use super::{syntax::Token, write};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Severity, causes};
use crate::text::shortened;

/// The start of a parameter, with its name.
static PARAMETER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"([0-9A-Za-z_.~-]+):(?:t|i|r|b|c|m|i64|i?p[234])[ \t]*=").expect("a fixed pattern"));

pub fn misread(message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
    Diagnostic::error(message).with_code(Code::MisreadValue).with_help(help)
}

/// Makes warnings of those misread values among a load's complaints that no build uses.
pub fn excuse_misreads(complaints: &mut [Diagnostic], is_unused: impl Fn(&Diagnostic) -> bool) {
    for complaint in complaints.iter_mut().filter(|complaint| complaint.code == Code::MisreadValue) {
        if is_unused(complaint) {
            *complaint = complaint.clone().with_severity(Severity::Warning);
        }
    }
}

pub fn in_numbers(name: &str, written: &str, value: &Value, slip: Slip) -> Diagnostic {
    let kind = value.kind();
    let help = match slip {
        Slip::OutOfRange if kind == Kind::Color => "give each channel a number from 0 to 255".to_owned(),
        Slip::OutOfRange if kind == Kind::Int64 => "write a number that fits in 64 bits".to_owned(),
        Slip::OutOfRange => "write a number that fits in 32 bits with its sign, or give the bits after `0x`".to_owned(),
        Slip::NoDigit | Slip::Surplus => advice_on_value(name, kind, written),
    };
    misread(format!("the engine reads `{}` as `{}`", shortened(written), write::value(value)), help)
}

/// For a value that is invalid or misread.
pub fn advice_on_value(name: &str, kind: Kind, written: &str) -> String {
    static DECIMAL_COMMA: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[0-9],[0-9]").expect("a fixed pattern"));
    let example = format!("`{name}:{}={}`", kind.spelling(), literal::example(kind));
    let has_reals = matches!(kind, Kind::Real | Kind::Point2 | Kind::Point3 | Kind::Point4 | Kind::Matrix);
    if let Some(cure) = causes::look_alike(written) {
        cure
    } else if holds_statement(written) {
        "put `;` between two parameters on one line".to_owned()
    } else if has_reals && !written.contains('.') && DECIMAL_COMMA.is_match(written) {
        format!("write it like {example}; a fraction takes a decimal point, and never a comma")
    } else {
        format!("write it like {example}, and end it with `;` or a line end")
    }
}

fn holds_statement(value: &str) -> bool {
    value.contains('=') && PARAMETER.find_iter(value).any(|found| value[..found.start()].ends_with([' ', '\t', ',']))
}

/// The parameters of a script that the engine never gets to, because of an error in the first line of `rest`.
pub fn lost_after(rest: &str, error: &Diagnostic) -> Vec<(Name, Diagnostic)> {
    let faulty = shortened(rest.lines().next().unwrap_or_default());
    let lines = rest.lines().map(|line| line.split("//").next().unwrap_or_default());
    let lost = lines.flat_map(|line| PARAMETER.captures_iter(line)).map(|found| {
        let cause = format!("`{}` is lost, because the engine stops reading at `{faulty}`", &found[1]);
        (Name::new(&found[1]), error.clone().about(cause))
    });
    lost.collect()
}

/// For a name, a path or a value of type `t`.
pub fn in_text(token: &Token<'_>) -> Option<Diagnostic> {
    if token.written.starts_with(['"', '\'']) {
        return in_quoted(token);
    }
    // Every name and most values are one plain word.
    let is_plain = token.text.bytes().all(|byte| byte > b'"' && byte.is_ascii() && !b"`=".contains(&byte));
    if is_plain { None } else { in_bare(&token.text) }
}

fn in_quoted(token: &Token<'_>) -> Option<Diagnostic> {
    // Nearly always, only the two quotes are gone.
    if token.text.len() + 2 == token.written.len() {
        return None;
    }
    let mut letters = token.written.chars();
    while letters.any(|letter| letter == '~') {
        if !matches!(letters.next()?, '~' | 'r' | 'n' | 't' | '"' | '\'') {
            let message = format!("the engine drops the `~` in {}", shortened(token.written));
            return Some(misread(message, "write `~~` for a `~` between quotes"));
        }
    }
    None
}

fn in_bare(text: &str) -> Option<Diagnostic> {
    let ends = [text.chars().next()?, text.chars().next_back()?];
    let (what, help) = if ends.into_iter().any(causes::is_typographic_quote) {
        ("the typographic quotes", "put it between straight quotes: \"text\"")
    } else if let Some(name) = ends.into_iter().find_map(causes::invisible_name) {
        (name, "delete that character")
    } else if holds_statement(text) {
        ("the next parameter", "put `;` between two parameters on one line")
    } else if ends[1] == '"' && text.matches('"').count() == 1 {
        ("the quote", "add the opening quote")
    } else if text.contains(" #") {
        ("all that follows `#`", "start a comment with `//`, or put the whole text between quotes")
    } else if ends == ['`'; 2] {
        ("the backticks", "put it between straight quotes: \"text\"")
    } else {
        return None;
    };
    Some(misread(format!("the engine takes {what} for part of the text `{}`", shortened(text)), help))
}

/// A better error for text that does not parse at `offset`, where the cause is a usual one.
pub fn explain(error: Diagnostic, text: &str, offset: usize) -> Diagnostic {
    let start = text.trim_start();
    let is_json =
        start.strip_prefix(['{', '[']).is_some_and(|rest| rest.trim_start().starts_with(['"', '{', '[', '}']));
    let rest_of_line = text[offset..].lines().next().unwrap_or_default();
    if is_json {
        Diagnostic::error("the file holds JSON, and not BLK")
            .with_help("write BLK, such as `name:t=\"text\"` and `block{ }`, or give the file another extension")
    } else if let Some((_, conflict)) = causes::merge_conflict(rest_of_line) {
        conflict
    } else if let Some(fence) = causes::markdown_fence(rest_of_line) {
        fence
    } else if let Some(cure) = causes::look_alike(rest_of_line) {
        error.with_help(cure)
    } else if rest_of_line.starts_with('#') {
        error.with_help("start a comment with `//`")
    } else {
        error
    }
}
