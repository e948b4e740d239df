//! Vectors that hold one value of each of several blocks, and the choice of instruction set.
//!
//! Every path gives the same bytes. Kernels use only arithmetic that IEEE 754 fixes to the bit, and never make a NaN.
//! `mul_add` is fused on some paths only, so it is kept to places where that cannot show: exact results, and results
//! that are rounded to a whole number far from a tie.

use fearless_simd::prelude::*;

use super::{Block, TEXELS};

pub const LANES: usize = 8;
pub type Floats<S> = fearless_simd::f32x8<S>;
pub type Words<S> = fearless_simd::i32x8<S>;

/// The largest value of a channel.
pub const LARGEST: f32 = u8::MAX as f32;
/// A divisor is at least this, so that zero over zero is zero.
pub const TINY: f32 = 1e-12;

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
pub enum Path {
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    /// What every processor of the architecture has: SSE2 or NEON.
    Portable,
}

impl Path {
    pub fn fastest() -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = fearless_simd::Level::new().as_avx2() {
            return Self::Avx2(avx2);
        }
        Self::Portable
    }
}

pub fn portable() -> impl Simd {
    let baseline = fearless_simd::Level::baseline();
    #[cfg(target_arch = "aarch64")]
    return baseline.as_neon().expect("NEON is part of ARM64");
    #[cfg(not(target_arch = "aarch64"))]
    baseline.as_sse2().expect("SSE2 is part of x86-64")
}

/// Compiles `$kernel` for each path and runs one. All that it calls must be `#[inline(always)]`.
macro_rules! on_path {
    ($path:expr, $simd:ident => $kernel:expr) => {
        match $path {
            #[cfg(target_arch = "x86_64")]
            Path::Avx2($simd) => $simd.vectorize(
                #[inline(always)]
                || $kernel,
            ),
            Path::Portable => {
                let $simd = lanes::portable();
                $simd.vectorize(
                    #[inline(always)]
                    || $kernel,
                )
            }
        }
    };
}
pub(super) use on_path;

/// An array of vectors by index. A closure would be compiled without the kernel's instruction set.
macro_rules! vectors {
    ($simd:expr, $index:ident in $count:expr => $value:expr) => {{
        let mut array = [Floats::splat($simd, 0.0); $count];
        let mut $index = 0;
        while $index < $count {
            array[$index] = $value;
            $index += 1;
        }
        array
    }};
}
pub(super) use vectors;

/// Texels on their way into lanes: for each position, one from each block.
#[derive(Clone, Copy, Default)]
pub struct Staging([[i32; LANES]; TEXELS]);

impl Staging {
    /// Puts the `size` texels that have a bit in `mask` into a lane, from its first position on.
    #[inline(always)]
    pub fn put(&mut self, lane: usize, block: &Block, mask: u16, size: usize) {
        if size == TEXELS {
            self.0.iter_mut().zip(block).for_each(|(row, &texel)| row[lane] = i32::from_le_bytes(texel));
            return;
        }
        let mut left = mask;
        for row in &mut self.0[..size] {
            row[lane] = i32::from_le_bytes(block[left.trailing_zeros() as usize % TEXELS]);
            left &= left - 1;
        }
    }

    #[inline(always)]
    pub fn channels<S: Simd, const C: usize>(&self, simd: S, position: usize, channels: [usize; C]) -> [Floats<S>; C] {
        let words = Words::load_array_ref(simd, &self.0[position]);
        vectors!(simd, c in C => ((words >> (8 * channels[c] as u32)) & 0xFF).to_float())
    }
}
