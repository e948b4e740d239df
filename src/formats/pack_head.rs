//! The head of a pack of either kind: all that comes before its resources or textures.

use std::io::Read;

use super::{dxp, grp};
use crate::diagnostic::{Diagnostic, Result, ensure};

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
