//! Text files that declare no encoding, and whose comments may be in any.

use crate::diagnostic::{Diagnostic, Result, causes};
use crate::text;

/// The text with no byte order mark, and with `\n` for every kind of line end.
pub fn read(bytes: &[u8]) -> Result<String> {
    causes::refuse_lfs_pointer(bytes)?;
    if bytes.contains(&0) {
        return Err(Diagnostic::error("this file is UTF-16, or not text").with_help("save it as UTF-8"));
    }
    Ok(text::from_bytes(bytes).trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n"))
}
