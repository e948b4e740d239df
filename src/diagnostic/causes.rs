//! The usual causes of a file that looks right and is not, recognised in one way for every format.

use unicode_normalization::UnicodeNormalization;

use super::{Diagnostic, Result};
use crate::code::Code;
use crate::files;

/// No Git LFS pointer is longer.
pub const MAX_LFS_POINTER_SIZE: u64 = 1024;

const TYPOGRAPHIC_QUOTES: [char; 12] = ['“', '”', '„', '‟', '‘', '’', '‚', '«', '»', '″', '＂', '´'];
/// The same in the single-byte encodings of Windows, which all agree on them.
const TYPOGRAPHIC_QUOTE_BYTES: [u8; 7] = [0x84, 0x91, 0x92, 0x93, 0x94, 0xAB, 0xBB];
const NO_BREAK_SPACE_BYTE: u8 = 0xA0;

/// A checkout without Git LFS has a few lines of text in place of each large file.
pub fn refuse_lfs_pointer(bytes: &[u8]) -> Result<()> {
    if !bytes.starts_with(b"version https://git-lfs") {
        return Ok(());
    }
    Err(Diagnostic::error("the file is only a Git LFS pointer to its content")
        .with_code(Code::LfsPointer)
        .with_help("run `git lfs install` and `git lfs pull`"))
}

/// Off Windows, `D:\game` would be a folder named `D:`, and `\\server\share` one named `server`.
pub fn refuse_windows_root(written: &str) -> Result<()> {
    if cfg!(windows) {
        return Ok(());
    }
    let path = written.trim_start();
    let what = if matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic()) {
        "a drive letter"
    } else if files::names_share(path) || path.starts_with(r"\\") {
        // The second test is for those who double each backslash, though BLK does not ask for it.
        "the name of a network share"
    } else {
        return Ok(());
    };
    Err(Diagnostic::error(format!("the path `{written}` starts with {what}, which only Windows has"))
        .with_code(Code::MisreadValue)
        .with_help("write a relative path, such as `../game/res`"))
}

/// The line of the first marker of a merge that was left unresolved, and the error for it.
pub fn merge_conflict(text: &str) -> Option<(u32, Diagnostic)> {
    let is_marker = |line: &str| ["<<<<<<<", ">>>>>>>", ">>>> ORIGINAL"].iter().any(|mark| line.starts_with(mark));
    let index = text.lines().position(|line| is_marker(line) || line == "=======")?;
    let error = Diagnostic::error("the file has the markers of an unresolved merge conflict")
        .with_help("keep one of the two versions, and delete the marker lines");
    Some((index as u32 + 1, error))
}

/// The error for text that starts with the fence of a code block, as it does when copied from a chat or a wiki.
pub fn markdown_fence(text: &str) -> Option<Diagnostic> {
    text.starts_with("```").then(|| Diagnostic::error("this is a fence of Markdown").with_help("delete both ``` lines"))
}

pub fn is_typographic_quote(letter: char) -> bool {
    TYPOGRAPHIC_QUOTES.contains(&letter)
        || crate::text::escaped_byte(letter).is_some_and(|byte| TYPOGRAPHIC_QUOTE_BYTES.contains(&byte))
}

/// What a character is called, if it looks like a plain blank or like nothing.
pub fn invisible_name(letter: char) -> Option<&'static str> {
    match letter {
        '\u{A0}' | '\u{202F}' | '\u{2007}' => Some("a no-break space"),
        '\u{FEFF}' => Some("an invisible byte order mark"),
        '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}' => Some("an invisible character"),
        _ if letter.is_whitespace() && !letter.is_ascii() => Some("a typographic space"),
        _ if crate::text::escaped_byte(letter) == Some(NO_BREAK_SPACE_BYTE) => Some("a no-break space"),
        _ => None,
    }
}

/// Names the first character that came with text from a word processor, a web page or a terminal, and gives the cure.
pub fn look_alike(text: &str) -> Option<String> {
    text.chars().find_map(|letter| {
        if let Some(name) = invisible_name(letter) {
            Some(format!("there is {name} here: delete it, or type a plain space"))
        } else if is_typographic_quote(letter) {
            Some("there is a typographic quote here: type a straight one, \"".to_owned())
        } else if matches!(letter, '\u{2010}'..='\u{2015}' | '\u{2212}') {
            Some("there is a typographic dash here: type a plain minus, -".to_owned())
        } else if letter == '\x1B' {
            Some("there is a terminal's colour code here: delete it".to_owned())
        } else {
            None
        }
    })
}

/// Help for a name that is among the `known` ones, but with its accents stored in another way.
pub fn other_accent_form<S: AsRef<str>>(wanted: &str, known: impl IntoIterator<Item = S>) -> Option<String> {
    if wanted.is_ascii() {
        return None;
    }
    let composed = |name: &str| name.nfc().collect::<String>().to_lowercase();
    let wanted_form = composed(wanted);
    let is_twin = |name: &str| !name.is_ascii() && name != wanted && composed(name) == wanted_form;
    let twin = known.into_iter().find(|name| is_twin(name.as_ref()))?;
    Some(format!(
        "`{}` only looks the same: one of the two has its accents in the decomposed Unicode form that macOS writes; \
         type both names again",
        twin.as_ref()
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn look_alikes_are_named_and_letters_are_not() {
        assert!(look_alike("2\u{A0}").unwrap().contains("no-break space"));
        assert!(look_alike(&crate::text::from_bytes(b"\x93wall\x94")).unwrap().contains("quote"));
        assert!(look_alike("\u{2212}1").unwrap().contains("dash"));
        assert_eq!(look_alike("мост café \"a\" -1"), None);
    }
}
