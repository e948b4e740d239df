//! The checks on a header's claims that come before memory is taken.

use bytemuck::Zeroable;

use crate::diagnostic::{Diagnostic, Result, ensure};
use crate::pixels::{Image, MAX_SIDE};

/// A cube of the largest faces.
const MAX_TEXELS: usize = 6 * MAX_SIDE * MAX_SIDE;
/// The most bytes that one byte of a deflate stream can stand for.
pub const DEFLATE_EXPANSION: usize = 1032;

/// Only a strip of cube faces or volume slices may be taller than [`MAX_SIDE`].
pub fn check_limits(width: usize, height: usize) -> Result<()> {
    ensure!(width > 0 && height > 0, "its size is {width}x{height}");
    let cube = height == width.saturating_mul(6);
    let volume = width.is_power_of_two() && height.is_power_of_two() && height <= MAX_SIDE * MAX_SIDE;
    ensure!(
        width <= MAX_SIDE && (height <= MAX_SIDE || cube || volume) && width * height <= MAX_TEXELS,
        "its size is {width}x{height}, and the limit is {MAX_SIDE} a side (for a cube or volume, a side of each face)"
    );
    Ok(())
}

/// Refuses a size that is past the limits or is more than `stored` bytes can hold, if a texel takes `texel_bits` and
/// the compression gains at most a factor of `expansion`.
pub fn check_claim(width: usize, height: usize, texel_bits: usize, stored: usize, expansion: usize) -> Result<()> {
    check_limits(width, height)?;
    ensure!(
        (width * height).saturating_mul(texel_bits).div_ceil(8) <= stored.saturating_mul(expansion),
        "it is cut short or damaged ({stored} bytes cannot hold the {width}x{height} texels that its header claims)"
    );
    Ok(())
}

/// Zeroed memory, which costs nothing until it is written.
pub fn zeroed<T: Zeroable>(count: usize) -> Result<Vec<T>> {
    bytemuck::allocation::try_zeroed_vec(count).map_err(|()| {
        let size = crate::text::byte_size(count.saturating_mul(size_of::<T>()) as u64);
        Diagnostic::error(format!("there is not enough memory for its {size} of texels"))
    })
}

pub fn blank<T: Zeroable>(width: usize, height: usize) -> Result<Image<T>> {
    Ok(Image { width, height, texels: zeroed(width * height)? })
}
