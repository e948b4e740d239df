//! A plain image in memory.

/// The longest side of a texture, or of one face or slice of it.
pub const MAX_SIDE: usize = 16_384;

/// R, G, B, A, not premultiplied.
pub type Rgba8 = [u8; 4];

/// Texels from the top row down, without padding.
#[derive(Clone, Debug, PartialEq)]
pub struct Image<T = Rgba8> {
    pub width: usize,
    pub height: usize,
    pub texels: Vec<T>,
}
