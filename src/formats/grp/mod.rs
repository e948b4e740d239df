//! Resource packs (`.grp`): a head of names, entries, link records and references, then the resources.

mod order;
mod pool;
mod read;
#[cfg(test)]
mod tests;
mod write;

pub use read::{Header, head_size};
pub use write::{Entry, layout};

/// The mark and three lengths, which count from the end of this.
const PREAMBLE_SIZE: usize = 16;
const ENTRY_SIZE: usize = 12;
/// The name number of a reference that is not given.
const EMPTY_SLOT: u16 = u16::MAX;

fn link_record_size(version: u32) -> usize {
    8 + if version == 2 { super::resource::TABLE_SIZE } else { super::resource::POINTER_SIZE }
}
