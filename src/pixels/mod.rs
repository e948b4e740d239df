//! Images: decoding, filtering and block encoding. Knows nothing of assets.

pub mod decode;
pub mod encode;
mod image;

pub use image::{Image, MAX_SIDE, Rgba8};
