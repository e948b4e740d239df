//! Cuts text into pieces that cover every byte. The grammar finds the names and values; this finds what lies between.

use crate::blk::syntax;

const SPACES: [char; 3] = [' ', '\t', '\x1A'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece {
    /// A name, a type or a value, as written.
    Word,
    Open,
    Close,
    OpenArray,
    CloseArray,
    /// `:`, `=` or `[]`.
    Joint,
    Semicolon,
    Comment,
    Space,
    LineEnd,
}

/// The pieces of `text[..length]`. The whole text must parse.
pub fn split(text: &str, length: usize) -> Vec<(Piece, &str)> {
    let (mut pieces, mut position) = (Vec::new(), 0);
    for span in syntax::token_spans(text).filter(|span| span.end <= length) {
        split_gap(&text[position..span.start], &mut pieces);
        // A bare value runs up to whatever ends it, but its last blanks are no part of it.
        let written = text[span.clone()].trim_end_matches([' ', '\t']);
        position = span.start + written.len();
        pieces.extend((!written.is_empty()).then_some((Piece::Word, written)));
    }
    split_gap(&text[position..length], &mut pieces);
    pieces
}

fn split_gap<'a>(mut gap: &'a str, pieces: &mut Vec<(Piece, &'a str)>) {
    while let Some(first) = gap.chars().next() {
        let (piece, length) = match first {
            '\r' if gap.starts_with("\r\n") => (Piece::LineEnd, 2),
            '\r' | '\n' => (Piece::LineEnd, 1),
            '/' if gap.starts_with("//") => {
                let line = &gap[..gap.find(['\r', '\n']).unwrap_or(gap.len())];
                (Piece::Comment, line.trim_end_matches([' ', '\t']).len())
            }
            '/' => (Piece::Comment, block_comment_length(gap)),
            '[' if gap.starts_with("[]") && !follows_equals(pieces) => (Piece::Joint, 2),
            '[' => (Piece::OpenArray, 1),
            ']' => (Piece::CloseArray, 1),
            '{' => (Piece::Open, 1),
            '}' => (Piece::Close, 1),
            ';' => (Piece::Semicolon, 1),
            _ if SPACES.contains(&first) => (Piece::Space, gap.len() - gap.trim_start_matches(SPACES).len()),
            _ => (Piece::Joint, first.len_utf8()),
        };
        let written;
        (written, gap) = gap.split_at(length);
        pieces.push((piece, written));
    }
}

fn follows_equals(pieces: &[(Piece, &str)]) -> bool {
    let is_blank = |piece| matches!(piece, Piece::Space | Piece::LineEnd | Piece::Comment);
    pieces.iter().rfind(|(piece, _)| !is_blank(*piece)) == Some(&(Piece::Joint, "="))
}

/// These comments nest.
fn block_comment_length(text: &str) -> usize {
    let (mut depth, mut end) = (0, 0);
    while end < text.len() {
        (depth, end) = match &text.as_bytes()[end..] {
            [b'*', b'/', ..] if depth == 1 => return end + 2,
            [b'*', b'/', ..] => (depth - 1, end + 2),
            [b'/', b'*', ..] => (depth + 1, end + 2),
            _ => (depth, end + 1),
        };
    }
    text.len()
}
