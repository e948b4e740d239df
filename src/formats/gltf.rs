//! Opens a glTF or GLB file. Nothing in it is validated, so its indices must be looked up, never trusted.

use std::path::Path;

use gltf::Gltf;

use crate::bytes::Reader;
use crate::diagnostic::{Diagnostic, Location, Result, ensure};

const BINARY_MARK: &[u8] = b"glTF";
const BINARY_HEADER_SIZE: u32 = 12;
const LENGTH_OFFSET: usize = 8;
const UTF8_MARK: &[u8] = b"\xEF\xBB\xBF";

pub fn read(bytes: &[u8], path: &Path) -> Result<Gltf> {
    let (is_binary, mut at) = (bytes.starts_with(BINARY_MARK), Location::of_file(path));
    // The library takes the header's size from this length unchecked.
    let length = Reader::at(bytes, LENGTH_OFFSET).and_then(|mut header| header.u32()).unwrap_or(0);
    ensure!(!is_binary || length >= BINARY_HEADER_SIZE, "this model cannot be read as glTF: its header is damaged");
    Gltf::from_slice_without_validation(bytes.strip_prefix(UTF8_MARK).unwrap_or(bytes)).map_err(|error| {
        if let (gltf::Error::Deserialize(cause), false) = (&error, is_binary) {
            (at.line, at.column) = (cause.line() as u32, cause.column() as u32);
        }
        Diagnostic::error(format!("this model cannot be read as glTF: {error}")).at(at).with_help("export it again")
    })
}
