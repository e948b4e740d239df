//! JSON that blkbuild printed, and that a user's shell saved.

use std::path::Path;

use serde::de::DeserializeOwned;

use crate::code::Code;
use crate::diagnostic::{Diagnostic, Location, Result, causes};
use crate::files;

const MAX_SIZE: u64 = 1 << 30;

/// The same JSON with `\u` escapes, since Windows PowerShell saves a program's output as if it were in the console's code page.
pub fn in_ascii(json: Vec<u8>) -> Vec<u8> {
    if json.is_ascii() {
        return json;
    }
    let mut escaped = Vec::with_capacity(json.len());
    for unit in String::from_utf8_lossy(&json).encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() => escaped.push(byte),
            _ => escaped.extend(format!("\\u{unit:04x}").bytes()),
        }
    }
    escaped
}

/// `what` names the expected content, as in "a report of `blkbuild export`".
pub fn read<T: DeserializeOwned>(path: &Path, what: &str) -> Result<T> {
    let bytes = files::read_limited(path, MAX_SIZE)?;
    causes::refuse_lfs_pointer(&bytes).map_err(|error| error.in_file(path))?;
    // PowerShell saves UTF-16.
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    serde_json::from_str(&text).map_err(|error| {
        let message =
            if error.is_eof() { format!("{what} is cut short") } else { format!("this is not {what}: {error}") };
        let at = Location { line: error.line() as u32, column: error.column() as u32, ..Location::of_file(path) };
        Diagnostic::error(message).with_code(Code::Syntax).at(at)
    })
}
