//! What the two small languages share: the wording of a syntax error.

use pest::error::{Error, InputLocation};

use crate::diagnostic::Diagnostic;

const SHOWN_CHARACTERS: usize = 16;

/// `what` names the language.
pub fn unexpected<R>(what: &str, text: &str, error: &Error<R>) -> Diagnostic {
    let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
    let (before, rest) = text.split_at(offset);
    Diagnostic::error(match rest.chars().take(SHOWN_CHARACTERS).collect::<String>() {
        rest if rest.is_empty() => format!("the {what} ends too soon"),
        rest => format!("the {what} cannot go on with `{rest}`, at its character {}", before.chars().count() + 1),
    })
}
