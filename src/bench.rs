//! What `benches/` measures. This is no part of the library's API, and changes without notice.

pub use crate::diagnostic::Result;
pub use crate::formats::packing::{Search, pack_lzma, pack_lzma_blocks, pack_zstd};
pub use crate::pixels::Image;
pub use crate::pixels::decode::{Decoded, decode};
pub use crate::pixels::encode::{
    BlockFormat, Effort, Path, decode_bc6h, decode_blocks, encode, encode_bc6h, encode_on, rdo,
};
pub use crate::pixels::gamma::{Gamma, Rounding};
pub use crate::pixels::mips;
pub use crate::pixels::resample::{Edge, Filter};
