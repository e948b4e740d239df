//! The BLK language: its tree, its text and binary forms, and merging.

mod tree;
mod value;

pub use tree::{Block, NO_NAME, Name, Param};
pub use value::{Kind, Value};
