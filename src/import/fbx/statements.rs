//! The lines of OBJ and `.mtl` files.

use crate::diagnostic::{Diagnostic, Result};
use crate::formats::plain_text;
use crate::text;

pub struct Statement<'a> {
    /// Counted from 1.
    pub line: u32,
    /// The first word.
    pub key: &'a str,
    /// With any comment, since only a key tells whether `#` can be part of a name.
    pub rest: &'a str,
}

pub fn text_of(mut bytes: &[u8]) -> Result<String> {
    // ZBrush ends its files with a zero, and DOS tools with Ctrl-Z.
    while let [before @ .., 0 | 0x1A | b'\r' | b'\n'] = bytes {
        bytes = before;
    }
    plain_text::read(bytes)
}

/// One for each line that is not empty.
pub fn of(text: &str) -> impl Iterator<Item = Statement<'_>> {
    let lines = text.lines().zip(1..).map(|(text, line)| {
        let (key, rest) = first_word(text.trim());
        Statement { line, key, rest }
    });
    lines.filter(|statement| !statement.key.is_empty())
}

/// Also gives what follows it.
pub fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}

/// It may have a decimal comma, since numbers are set apart by spaces.
pub fn number(word: &str) -> Option<f64> {
    word.replace(',', ".").parse().ok()
}

/// A word that starts with `#` starts a comment, unless it has a digit, as in `Material #26` and `#ff0000`.
pub fn without_comment(name: &str) -> &str {
    let starts_comment = |&at: &usize| {
        let starts_word = at == 0 || name[..at].ends_with(char::is_whitespace);
        starts_word && !first_word(&name[at..]).0.contains(|letter: char| letter.is_ascii_digit())
    };
    name.match_indices('#').map(|(at, _)| at).find(starts_comment).map_or(name, |at| name[..at].trim_end())
}

impl<'a> Statement<'a> {
    pub fn is(&self, key: &str) -> bool {
        self.key.eq_ignore_ascii_case(key)
    }

    /// Those after the key, in a statement that has no name.
    pub fn words(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.rest.split_whitespace().take_while(|word| !word.starts_with('#'))
    }

    /// Whether it goes on in the next line.
    pub fn is_continued(&self) -> bool {
        self.rest.ends_with('\\')
    }

    pub fn numbers(&self) -> Result<Vec<f64>> {
        let read = |word: &str| {
            let fault = match number(word) {
                Some(number) if number.is_finite() => return Ok(number),
                Some(_) => "not finite",
                None => "not a number",
            };
            Err(Diagnostic::error(format!("`{}` has `{}`, which is {fault}", self.key, text::shortened(word))))
        };
        self.words().map(read).collect()
    }
}
