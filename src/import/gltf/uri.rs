//! The URIs of buffers and images. Nothing is ever fetched.

use std::path::PathBuf;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;

use crate::code::Code;
use crate::diagnostic::{Diagnostic, Result};
use crate::import::input::{self, Input, Kind};
use crate::text;

pub enum Uri<'a> {
    /// What follows `data:`.
    Data(&'a str),
    /// It exists.
    File(PathBuf),
}

impl<'a> Uri<'a> {
    pub fn resolve(written: &'a str, input: &Input<'_>) -> Result<Self> {
        if let Some(data) = text::strip_prefix_folded(written, "data:") {
            return Ok(Self::Data(data));
        }
        let bytes: Vec<u8> = percent_decode_str(written).collect();
        let decoded = text::from_bytes(&bytes);
        if !input::is_relative(&decoded) {
            let shown = text::shortened(&decoded);
            let error = Diagnostic::error(format!("it names `{shown}`, and only relative paths are followed"));
            return Err(error.with_help("put that file beside the model and correct the `uri`, or export a .glb"));
        }
        // Some exporters do not escape a `%` in a file's name.
        for attempt in [&*decoded, written] {
            if let Some(path) = input.find(attempt)? {
                return Ok(Self::File(path));
            }
        }
        let error =
            Diagnostic::error(format!("it needs `{decoded}`, which does not exist")).with_code(Code::MissingFile);
        Err(error.with_help("copy that file along with the model, or export a .glb, which holds everything"))
    }

    pub fn read(&self, input: &Input<'_>, kind: Kind) -> Result<Vec<u8>> {
        match self {
            Self::File(path) => input.read(path, kind),
            Self::Data(data) => {
                let (media_type, content) = data.split_once(',').unwrap_or((data, ""));
                let mut bytes: Vec<u8> = percent_decode_str(content).collect();
                if text::strip_suffix_folded(media_type, ";base64").is_none() {
                    return Ok(bytes);
                }
                bytes.retain(|&byte| !byte.is_ascii_whitespace() && byte != b'=');
                let damaged = |error| Diagnostic::error(format!("its `data:` URI is damaged: {error}"));
                STANDARD_NO_PAD.decode(bytes).map_err(damaged)
            }
        }
    }
}
