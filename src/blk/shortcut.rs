//! Reads the commonest statements directly, several times faster than the grammar's parser.
//!
//! The grammar alone defines the language. Anything unusual is left to it, and a test holds the two equal.

use super::syntax::{Statement, Token};

/// The statement at `start` and where it ends, if it is a brace, or a parameter with a plain value.
pub fn statement(text: &str, start: usize) -> Option<(Statement<'_>, usize)> {
    let mut cursor = Cursor { text, position: start };
    cursor.skip_blanks();
    if cursor.take(b'}') {
        return Some((Statement::Close { offset: cursor.position - 1 }, cursor.position));
    }
    let name = cursor.word().or_else(|| cursor.string())?;
    cursor.skip_blanks();
    if cursor.take(b'{') {
        return Some((Statement::Open { name }, cursor.position));
    }
    let kind = cursor.take(b':').then(|| cursor.word())??;
    cursor.skip_spaces();
    cursor.take(b'=').then(|| cursor.skip_spaces())?;
    let value = if cursor.peek() == Some(b'"') { cursor.string() } else { cursor.bare() }?;
    Some((Statement::Param { name, kind, value }, cursor.position))
}

struct Cursor<'a> {
    text: &'a str,
    position: usize,
}

impl<'a> Cursor<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.position..]
    }

    fn peek(&self) -> Option<u8> {
        self.rest().first().copied()
    }

    fn take(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        self.position += usize::from(is_next);
        is_next
    }

    /// `belongs` must treat all bytes beyond ASCII alike, so that a run ends between characters.
    fn run(&mut self, belongs: impl Fn(u8) -> bool) -> &'a str {
        let (start, rest) = (self.position, self.rest());
        self.position += rest.iter().position(|&byte| !belongs(byte)).unwrap_or(rest.len());
        &self.text[start..self.position]
    }

    fn skip_spaces(&mut self) {
        self.run(|byte| matches!(byte, b' ' | b'\t' | 0x1A));
    }

    fn skip_blanks(&mut self) {
        loop {
            self.run(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n'));
            if !self.rest().starts_with(b"//") {
                return;
            }
            self.run(|byte| !matches!(byte, b'\r' | b'\n'));
        }
    }

    fn word(&mut self) -> Option<Token<'a>> {
        let offset = self.position;
        let word = self.run(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | b'~'));
        (!word.is_empty()).then(|| Token { text: word.into(), offset })
    }

    /// In double quotes, with no escape.
    fn string(&mut self) -> Option<Token<'a>> {
        let offset = self.position;
        (!self.rest().starts_with(b"\"\"\"") && self.take(b'"')).then_some(())?;
        let inside = self.run(|byte| !matches!(byte, b'"' | b'~' | b'\r' | b'\n'));
        self.take(b'"').then(|| self.skip_spaces())?;
        self.take(b';');
        Some(Token { text: inside.into(), offset })
    }

    /// With no slash, unless a comment follows it.
    fn bare(&mut self) -> Option<Token<'a>> {
        let offset = self.position;
        let written = self.run(|byte| !matches!(byte, b';' | b'\r' | b'\n' | b'}' | b'/'));
        let has_slash = self.peek() == Some(b'/') && !self.rest().starts_with(b"//");
        (!written.is_empty() && !written.starts_with('\'') && !has_slash).then(|| self.take(b';'))?;
        Some(Token { text: written.trim_end_matches([' ', '\t']).into(), offset })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use crate::blk::syntax;

    const STARTS: [&str; 9] =
        ["a:t=", "n.1:p2 = ", "\"q r\":i=", "include ", "b", "}", " // c\n x:t=", "\"\"", "a:i[]="];
    const PIECES: [&str; 24] = [
        "a", "1, 2", "é", " ", "\t", "\n", "\r\n", "\x1A", ";", "{", "}", ":", "=", "\"", "'", "\"s\"", "\"\"\"", "~",
        "/", "//", "/*", "*/", "[", "]",
    ];

    proptest! {
        #![proptest_config(Config { cases: 20_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn whatever_it_reads_the_grammar_reads_alike(
            start in prop::sample::select(&STARTS[..]),
            pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..6),
        ) {
            let text = format!("{start}{}", pieces.concat());
            if let Some((statement, end)) = super::statement(&text, 0) {
                let (expected, expected_end) = syntax::by_grammar(&text, 0);
                prop_assert_eq!(format!("{:?}", Some(statement)), format!("{expected:?}"));
                // The grammar also takes the blanks that follow.
                let (next, expected_next) = (syntax::by_grammar(&text, end), syntax::by_grammar(&text, expected_end));
                prop_assert_eq!(format!("{next:?}"), format!("{expected_next:?}"));
            }
        }
    }
}
