//! The BLK language: its tree, its text and binary forms, and merging.

pub mod binary;
mod builder;
mod format;
mod include;
mod json;
mod literal;
mod load;
mod merge;
mod slips;
mod syntax;
mod tree;
mod value;
pub mod write;

pub use format::format;
pub use include::Roots;
pub use literal::{example, parse as parse_literal};
pub use load::{load, load_bytes, parse_script, parse_script_with_faults};
pub use merge::{Precedence, merge};
pub use slips::excuse_misreads;
pub use tree::{Block, Document, NO_NAME, Name, Param};
pub use value::{Kind, Value};

/// How deep blocks may nest.
const MAX_DEPTH: usize = 256;
/// The engine counts a block's parameters, and its children, in 16 bits.
const MAX_ENTRIES: usize = 65_535;
/// The size of one file with its includes expanded, or unpacked.
const MAX_SIZE: u64 = 256 << 20;
