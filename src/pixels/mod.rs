//! Images: decoding, filtering and block encoding. Knows nothing of assets.

pub mod adjust;
pub mod decode;
pub mod distance;
pub mod encode;
pub mod gamma;
mod image;
pub mod mips;
pub mod normals;
pub mod photometry;
pub mod plain;
mod png;
pub mod resample;
pub mod stored;
pub mod swizzle;

pub use image::{Image, Linear, MAX_SIDE, Rgba8};
