//! The memory that built assets take once the game has loaded them.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::{Content, Pack, resource};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::ddsx::Header;

/// By the name of each entry, in lower case.
pub type PackMemory = FxHashMap<String, u64>;

/// Every level at the highest quality, with those that the game makes itself.
pub fn of_texture(header: &Header) -> Result<u64> {
    if header.is_empty() {
        return Ok(0);
    }
    Ok(header.shape()?.chain_size(header.levels.into()))
}

/// Its size with every stream unpacked.
pub fn of_resource(class: &str, bytes: &[u8]) -> Result<u64> {
    resource::unpacked_size(class, bytes)
}

/// `path` may be a folder of separate textures.
pub fn of_pack(path: &Path) -> Result<PackMemory> {
    let mut sizes = PackMemory::default();
    for file in walkdir::WalkDir::new(path) {
        let file = file.map_err(|error| Diagnostic::io("read", path, &error.into()))?;
        let is_loose_texture = file.path().extension().is_some_and(|extension| extension == "ddsx");
        if file.path().is_dir() || (file.depth() > 0 && !is_loose_texture) {
            continue;
        }
        let pack = Pack::open(file.path())?;
        for entry in &pack.entries {
            let size = match &entry.content {
                Content::Texture { header, .. } => of_texture(header),
                _ => pack.read(entry).and_then(|bytes| of_resource(&entry.class().unwrap_or_default(), &bytes)),
            };
            *sizes.entry(entry.name.to_ascii_lowercase().into()).or_default() +=
                size.map_err(|error| pack.blame(entry, error))?;
        }
    }
    Ok(sizes)
}
