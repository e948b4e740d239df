//! DDSx, the engine's texture container: a 32-byte header and a payload that may be packed.

pub mod difference;
mod format;
mod header;
mod loader;
mod shape;

pub use format::Format;
pub use header::{HEADER_SIZE, Header, Packing, flag};
pub use loader::has_cut_outs;
pub use shape::{Kind, Shape, Texture};
