//! The head of a pack of either kind: all that comes before its resources or textures.

use std::io::Read;
use std::ops::Range;
use std::path::Path;

use super::{dxp, grp};
use crate::diagnostic::{Diagnostic, Result, ensure};
use crate::files;

/// Both kinds start with a mark and three lengths.
const PREAMBLE_SIZE: usize = 16;

/// Reads no more than the head, and takes no more memory than the file holds.
pub fn read(mut file: impl Read) -> Result<Vec<u8>> {
    let mut head = Vec::new();
    let mut read_up_to = |head: &mut Vec<u8>, size: usize| {
        let wanted = file.by_ref().take((size - head.len()) as u64).read_to_end(head);
        wanted.map_err(|error| Diagnostic::error(format!("cannot read this pack: {error}")))?;
        ensure!(head.len() == size, "the pack is cut short: it ends at {} within a head of {size} bytes", head.len());
        Ok(())
    };
    read_up_to(&mut head, PREAMBLE_SIZE)?;
    let size = match head.starts_with(b"GRP") {
        true => grp::head_size(&head)?,
        false => dxp::head_size(&head)?,
    };
    read_up_to(&mut head, size)?;
    Ok(head)
}

/// What a head says of the assets in its pack.
pub enum Contents {
    Textures(Vec<StoredTexture>),
    Resources(Vec<StoredResource>),
}

pub struct StoredTexture {
    pub name: String,
    /// What follows the name in the pack: `*`, and the sampler fields.
    pub name_tail: String,
    pub header: [u8; 32],
    pub bytes: Range<u64>,
}

pub struct StoredResource {
    pub name: String,
    pub class_id: u32,
    /// `None` is an empty slot.
    pub references: Vec<Option<String>>,
    /// With any padding that follows it.
    pub bytes: Range<u64>,
}

pub fn read_contents(path: &Path) -> Result<Contents> {
    let failed = |error| Diagnostic::io("read", path, &error);
    let file = files::open(path).map_err(failed)?;
    let file_size = file.metadata().map_err(failed)?.len();
    let head = read(&file)?;
    if head.starts_with(&dxp::MAGIC) {
        let texture = |(mut entry, offset): (dxp::Entry, u64)| {
            let name_tail = entry.name.split_off(entry.name.find('*').unwrap_or(entry.name.len()));
            StoredTexture { name: entry.name, name_tail, header: entry.header, bytes: offset..offset + entry.size }
        };
        return Ok(Contents::Textures(dxp::read_index(&head, file_size)?.entries.into_iter().map(texture).collect()));
    }
    let header = grp::Header::read(&head, file_size)?;
    let resources = header.resources.iter().map(|resource| StoredResource {
        name: header.name(resource).into_owned(),
        class_id: resource.class_id,
        references: header.references(resource).map(|name| name.map(Into::into)).collect(),
        bytes: resource.offset..resource.offset + resource.size_bound,
    });
    Ok(Contents::Resources(resources.collect()))
}
