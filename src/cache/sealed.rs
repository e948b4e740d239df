//! The one file format of the cache: a typed head and a payload, sealed by a hash.
//!
//! ```text
//! 0   "blkbuild"
//! 8   u32 format version
//! 12  u32 size of the head
//! 16  u64 size of the payload
//! 24  BLAKE3 of the label, the 24 bytes above, the head and the payload
//! 56  the head, in postcard; then the payload
//! ```
//!
//! The label is the key that the file is stored under, so a file in the wrong place counts as damaged too.

use std::io::{BufRead, BufReader};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::bytes::{Put, Reader};
use crate::diagnostic::{Diagnostic, Result};
use crate::files;

const MAGIC: &[u8; 8] = b"blkbuild";
const FORMAT_VERSION: u32 = 1;
const SIZES_END: usize = 24;
const PREAMBLE_SIZE: usize = SIZES_END + 32;

fn hasher(label: &[u8], sizes: &[u8], head: &[u8]) -> blake3::Hasher {
    let mut hasher = blake3::Hasher::new();
    hasher.update(label).update(sizes).update(head);
    hasher
}

/// All that goes before the payload.
pub fn seal(label: &[u8], head: &impl Serialize, payload: &[u8]) -> Result<Vec<u8>> {
    let head = postcard::to_stdvec(head).map_err(|error| Diagnostic::error(error.to_string()))?;
    let mut preamble = MAGIC.to_vec();
    preamble.put_u32(FORMAT_VERSION);
    preamble.put_u32(head.len() as u32);
    preamble.put_u64(payload.len() as u64);
    let seal = hasher(label, &preamble, &head).update(payload).finalize();
    Ok([&preamble, &seal.as_bytes()[..], &head].concat())
}

pub fn write(path: &Path, label: &[u8], head: &impl Serialize, payload: &[u8]) -> Result<()> {
    files::write_unsynced(path, &[&seal(label, head, payload).map_err(|error| error.in_file(path))?, payload])
}

/// Streams the payload to `sink`, and returns the head and the payload's size. `None` if the file is missing, damaged
/// or of another version, in which case what the sink got must be thrown away.
pub fn read<T: DeserializeOwned>(path: &Path, label: &[u8], sink: &mut dyn FnMut(&[u8])) -> Option<(T, u64)> {
    let file = files::open(path).ok()?;
    let length = file.metadata().ok()?.len();
    read_from(BufReader::with_capacity(length.clamp(1, 256 << 10) as usize, file), length, label, sink)
}

/// The head of a file that is in memory, if all of the file is sound.
pub fn open<T: DeserializeOwned>(bytes: &[u8], label: &[u8]) -> Option<T> {
    read_from(bytes, bytes.len() as u64, label, &mut |_| {}).map(|(head, _)| head)
}

fn read_from<T: DeserializeOwned>(
    mut file: impl BufRead,
    length: u64,
    label: &[u8],
    sink: &mut dyn FnMut(&[u8]),
) -> Option<(T, u64)> {
    let mut preamble = [0; PREAMBLE_SIZE];
    file.read_exact(&mut preamble).ok()?;
    let mut fields = Reader::new(preamble.strip_prefix(MAGIC)?);
    let (version, head_size, payload_size) = (fields.u32().ok()?, fields.u32().ok()?, fields.u64().ok()?);
    let claimed = payload_size.checked_add(PREAMBLE_SIZE as u64 + u64::from(head_size))?;
    if version != FORMAT_VERSION || claimed != length {
        return None;
    }
    let mut head = vec![0; head_size as usize];
    file.read_exact(&mut head).ok()?;
    let mut hasher = hasher(label, &preamble[..SIZES_END], &head);
    while let chunk @ [_, ..] = file.fill_buf().ok()? {
        hasher.update(chunk);
        sink(chunk);
        let used = chunk.len();
        file.consume(used);
    }
    (hasher.finalize() == preamble[SIZES_END..]).then(|| Some((postcard::from_bytes(&head).ok()?, payload_size)))?
}

/// Reads a file that is all head. `None` if it is missing or damaged: whatever it knew can be found out again.
pub fn load_record<T: DeserializeOwned>(path: &Path) -> Option<T> {
    read(path, &[], &mut |_| {}).map(|(record, _)| record)
}

pub fn save_record(path: &Path, record: &impl Serialize) -> Result<()> {
    write(path, &[], record, &[])
}
