//! The files that a Decentraland scene's old output names, which play the part of an old pack list.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::files;
use crate::project::{ENTITY_ID_FILE, MANIFEST_FILE};

const STATE_FILE: &str = "main.crdt";
const MAX_FILE_SIZE: u64 = 256 << 20;

#[derive(Deserialize)]
struct ListedFile {
    hash: String,
}

/// Empty unless the folder has a manifest in the form that blkbuild writes.
pub fn listed_files(folder: &Path) -> Vec<PathBuf> {
    let read = |name: &str| files::read_limited(&folder.join(name), MAX_FILE_SIZE).unwrap_or_default();
    let Ok(manifest) = serde_json::from_slice::<Vec<ListedFile>>(&read(MANIFEST_FILE)) else { return Vec::new() };
    let mut hashes: Vec<_> = manifest.into_iter().map(|file| file.hash).collect();
    hashes.push(String::from_utf8_lossy(&read(ENTITY_ID_FILE)).trim().to_owned());
    hashes.retain(|hash| hash.starts_with("baf") && hash.bytes().all(|byte| byte.is_ascii_alphanumeric()));
    let names = hashes.iter().map(String::as_str).chain([MANIFEST_FILE, ENTITY_ID_FILE, STATE_FILE]);
    names.map(|name| folder.join(name)).collect()
}
