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

use std::io::{BufRead, BufReader, Read};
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
/// The size that a stream claims is not believed further than this before its bytes have come.
const MAX_RESERVED_HEAD: u64 = 16 << 20;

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

/// Streams the payload to `sink`, and returns the head and the payload's size. `None` if the file is missing, damaged
/// or of another version, in which case what the sink got must be thrown away.
pub fn read<T: DeserializeOwned>(path: &Path, label: &[u8], sink: &mut dyn FnMut(&[u8])) -> Option<(T, u64)> {
    let metadata = path.metadata().ok()?;
    let (file, length) = (files::open_seen(path, &metadata).ok()?, metadata.len());
    read_from(BufReader::with_capacity(length.clamp(1, 256 << 10) as usize, file), length, label, sink)
}

/// Like [`read`], from a stream of at most `max_length` bytes, which must end where the file does.
pub fn read_from<T: DeserializeOwned>(
    mut file: impl BufRead,
    max_length: u64,
    label: &[u8],
    sink: &mut dyn FnMut(&[u8]),
) -> Option<(T, u64)> {
    let mut preamble = [0; PREAMBLE_SIZE];
    file.read_exact(&mut preamble).ok()?;
    let mut fields = Reader::new(preamble.strip_prefix(MAGIC)?);
    let version = fields.u32().ok()?;
    let head_size = u64::from(fields.u32().ok()?);
    let payload_size = fields.u64().ok()?;
    let length = payload_size.checked_add(PREAMBLE_SIZE as u64 + head_size)?;
    if version != FORMAT_VERSION || length > max_length {
        return None;
    }
    let mut head = Vec::with_capacity(head_size.min(MAX_RESERVED_HEAD) as usize);
    file.by_ref().take(head_size).read_to_end(&mut head).ok()?;
    let mut hasher = hasher(label, &preamble[..SIZES_END], &head);
    let mut left = payload_size;
    while let chunk @ [_, ..] = file.fill_buf().ok()? {
        let used = chunk.len();
        left = left.checked_sub(used as u64)?;
        hasher.update(chunk);
        sink(chunk);
        file.consume(used);
    }
    if hasher.finalize() != preamble[SIZES_END..] {
        return None;
    }
    Some((postcard::from_bytes(&head).ok()?, payload_size))
}

/// Reads a file that is all head. `None` if it is missing or damaged: whatever it knew can be found out again.
pub fn load_record<T: DeserializeOwned>(path: &Path) -> Option<T> {
    read(path, &[], &mut |_| {}).map(|(record, _)| record)
}

pub fn save_record(path: &Path, record: &impl Serialize) -> Result<()> {
    files::write_unsynced(path, &[&seal(&[], record, &[]).map_err(|error| error.in_file(path))?])
}
