//! Images: decoding, filtering and block encoding. Knows nothing of assets.

mod image;

pub use image::{Image, MAX_SIDE, Rgba8};
