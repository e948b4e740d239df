//! Formats BLK text. Only blanks change, and each result is read back and compared before it is given out.

mod layout;
mod pieces;

use std::path::Path;

use super::load::{check_alone, refuse_utf16};
use super::syntax::{Statement, Statements, Token};
use super::{MAX_SIZE, Roots, binary, load_bytes};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Result, ensure};
use crate::{files, text};
use pieces::Piece;

const BYTE_ORDER_MARK: &str = "\u{FEFF}";

/// The file's new bytes, or `None` if it is formatted already. Values that the engine misreads go to `complaints`.
pub fn format(path: &Path, roots: &Roots, complaints: &mut Vec<Diagnostic>) -> Result<Option<Vec<u8>>> {
    let bytes = files::read_limited(path, MAX_SIZE)?;
    let is_binary = binary::is_binary(&bytes);
    if !is_binary {
        refuse_utf16(&bytes)?;
    }
    if is_binary || bytes.contains(&0) {
        let error = Diagnostic::error("the file is binary, and only text can be formatted");
        return Err(error.with_help("`blkbuild blk convert --to text` gives the text of a binary BLK"));
    }
    let whole = text::from_bytes(&bytes);
    let (mark, body) = whole.split_at(if whole.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 });
    let before = as_loaded(body);
    // An include may be missing here, or may open a block that this file closes, so either kind of proof will do.
    match check_alone(&before, path) {
        Ok(misreads) => complaints.extend(misreads),
        Err(error) => drop(load_bytes(&bytes, path, roots, complaints).or(Err(error.or_code(Code::Syntax)))?),
    }

    let formatted = layout::lay_out(&pieces::split(&before, body.len()));
    if formatted == body {
        return Ok(None);
    }
    verify(&before, &as_loaded(&formatted))?;
    Ok(Some(text::to_bytes(&[mark, &formatted].concat()).into_owned()))
}

/// The engine appends a line end.
fn as_loaded(text: &str) -> String {
    format!("{text}\n")
}

fn verify(before: &str, after: &str) -> Result<()> {
    let is_same = meaning(before).is_some_and(|before| meaning(after) == Some(before));
    ensure!(
        is_same && comments(before) == comments(after),
        "formatting would change what the file says, so it is left as it is"
    );
    Ok(())
}

/// Each statement's kind and words. `None` if the text does not parse.
fn meaning(text: &str) -> Option<Vec<(std::mem::Discriminant<Statement<'_>>, Vec<String>)>> {
    let words = |statement: Statement<'_>| {
        let tokens: Vec<Token<'_>> = match statement {
            Statement::Open { name: token } | Statement::Include { path: token, .. } => vec![token],
            Statement::Close { .. } => Vec::new(),
            Statement::Param { name, kind, value } => vec![name, kind, value],
            Statement::Array { name, kind, values } => [name, kind].into_iter().chain(values).collect(),
        };
        tokens.into_iter().map(|token| token.text.into_owned()).collect()
    };
    Statements::new(text)
        .map(|read| read.ok().map(|statement| (std::mem::discriminant(&statement), words(statement))))
        .collect()
}

fn comments(text: &str) -> Vec<&str> {
    let pieces = pieces::split(text, text.len()).into_iter();
    pieces.filter_map(|(piece, written)| (piece == Piece::Comment).then_some(written)).collect()
}
