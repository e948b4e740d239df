//! The slim forms, whose names lie in a table that all files of one vromfs archive share.

use std::path::{Path, PathBuf};

use super::{Allowance, MAX_SIZE, damaged, read_fat, unpack};
use crate::blk::Document;
use crate::bytes::Reader;
use crate::diagnostic::{Diagnostic, Result};
use crate::files;

const PLAIN: u8 = 3;
const WITH_DICTIONARY: u8 = 5;
/// What `pack extract` calls the table, whose own name no file can have, and what other unpackers call it.
const TABLE_NAMES: [&str; 2] = ["\u{FFFD}_nm", "nm"];
/// A hash that the engine uses only as a key of its cache.
const TABLE_HASH_SIZE: usize = 8;

pub fn is_slim(bytes: &[u8]) -> bool {
    matches!(bytes.first(), Some(PLAIN..=WITH_DICTIONARY))
}

/// The table is the nearest in or above the file's folder, which is where an unpacked archive has it.
pub fn read(bytes: &[u8], path: &Path) -> Result<Document> {
    let table_path = find_table(path).ok_or_else(no_table)?;
    let table = files::read_limited(&table_path, MAX_SIZE)?;
    let read_table = || {
        let mut reader = Reader::at(&table, TABLE_HASH_SIZE)?;
        let dictionary_hash = blake3::Hash::from_bytes(reader.array()?);
        let names = unpack(zstd::Decoder::with_buffer(reader.rest()).map_err(damaged)?.single_frame())?;
        Ok((read_fat::read_names(&mut Reader::new(&names), &mut Allowance::default())?, dictionary_hash))
    };
    let (names, dictionary_hash) = read_table().map_err(|error: Diagnostic| error.in_file(&table_path))?;
    let (form, body) = (bytes[0], &bytes[1..]);
    if form == PLAIN {
        return read_fat::read(body, false, names);
    }
    let mut dictionary = Vec::new();
    if form == WITH_DICTIONARY {
        dictionary = files::read_limited(&table_path.with_file_name(format!("{dictionary_hash}.dict")), MAX_SIZE)?;
    }
    let decoder = zstd::Decoder::with_dictionary(body, &dictionary).map_err(damaged)?;
    read_fat::read(&unpack(decoder.single_frame())?, false, names)
}

fn find_table(path: &Path) -> Option<PathBuf> {
    path.ancestors().skip(1).flat_map(|folder| TABLE_NAMES.map(|name| folder.join(name))).find(|table| table.is_file())
}

pub fn no_table() -> Diagnostic {
    Diagnostic::error("this is a slim BLK, and the name table of its vromfs archive is in no folder above it")
        .with_help("unpack the whole archive with `blkbuild pack extract`, and read the file where it then lies")
}
