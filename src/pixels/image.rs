//! A plain image in memory.

use rayon::prelude::*;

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

/// R, G, B, A in linear light, with no upper bound.
pub type Linear = [f32; 4];

/// Texels in one parallel job. Smaller images are not worth handing to other threads.
pub const JOB_TEXELS: usize = 1 << 16;

impl<T: Copy + Default + Send + Sync> Image<T> {
    /// An image filled in bands of at least `least_rows` rows, in parallel if there are several.
    /// `fill` gets the number of a band's first row, and its texels.
    pub fn from_bands(width: usize, height: usize, least_rows: usize, fill: impl Fn(usize, &mut [T]) + Sync) -> Self {
        let mut image = Self { width, height, texels: vec![T::default(); width * height] };
        image.update_bands(least_rows, fill);
        image
    }

    pub fn from_rows(width: usize, height: usize, fill: impl Fn(usize, &mut [T]) + Sync) -> Self {
        Self::from_bands(width, height, 1, |top, band| {
            band.chunks_exact_mut(width).zip(top..).for_each(|(row, y)| fill(y, row));
        })
    }

    pub fn from_fn(width: usize, height: usize, texel: impl Fn(usize, usize) -> T + Sync) -> Self {
        Self::from_rows(width, height, |y, row| row.iter_mut().enumerate().for_each(|(x, out)| *out = texel(x, y)))
    }

    fn update_bands(&mut self, least_rows: usize, change: impl Fn(usize, &mut [T]) + Sync) {
        let rows = (JOB_TEXELS / self.width).max(least_rows);
        if rows >= self.height {
            change(0, &mut self.texels);
        } else {
            let bands = self.texels.par_chunks_mut(rows * self.width);
            bands.enumerate().for_each(|(number, band)| change(number * rows, band));
        }
    }

    /// Replaces every texel.
    pub fn update(&mut self, change: impl Fn(T) -> T + Sync) {
        self.update_bands(1, |_, band| band.iter_mut().for_each(|texel| *texel = change(*texel)));
    }

    /// Replaces every texel, given the one at the same place in an image of the same size.
    pub fn update_with<U: Copy + Sync>(&mut self, other: &Image<U>, change: impl Fn(T, U) -> T + Sync) {
        self.update_bands(1, |top, band| {
            let others = &other.texels[top * other.width..];
            band.iter_mut().zip(others).for_each(|(texel, &other)| *texel = change(*texel, other));
        });
    }

    pub fn map<U: Copy + Default + Send + Sync>(&self, convert: impl Fn(T) -> U + Sync) -> Image<U> {
        Image::from_bands(self.width, self.height, 1, |top, band| {
            band.iter_mut().zip(&self.texels[top * self.width..]).for_each(|(out, &texel)| *out = convert(texel));
        })
    }

    /// The next smaller level, each texel made from a 2x2 square. Along a side of 1 the square repeats its texels.
    pub fn halved<U: Copy + Default + Send + Sync>(&self, combine: impl Fn([T; 4]) -> U + Sync) -> Image<U> {
        let (width, height) = self.halved_size();
        Image::from_rows(width, height, |y, row| {
            let (upper, lower) = (self.row(2 * y), self.row((2 * y + 1).min(self.height - 1)));
            if self.width == 1 {
                row[0] = combine([upper[0], upper[0], lower[0], lower[0]]);
            }
            for ((out, upper), lower) in row.iter_mut().zip(upper.as_chunks::<2>().0).zip(lower.as_chunks::<2>().0) {
                *out = combine([upper[0], upper[1], lower[0], lower[1]]);
            }
        })
    }

    /// The part of this size that starts `left` texels into the top row. What lies outside the image is zero.
    pub fn window(&self, left: usize, (width, height): (usize, usize)) -> Self {
        let shared = width.min(self.width - left);
        Self::from_rows(width, height, |y, row| {
            if y < self.height {
                row[..shared].copy_from_slice(&self.row(y)[left..][..shared]);
            }
        })
    }

    /// Cuts the image into `count` equal parts, from the top down.
    pub fn into_surfaces(self, count: usize) -> Vec<Self> {
        if count == 1 {
            return vec![self];
        }
        let (width, height) = (self.width, self.height / count);
        self.texels.chunks_exact(width * height).map(|part| Self { width, height, texels: part.to_vec() }).collect()
    }
}

impl<T> Image<T> {
    pub fn size(&self) -> (usize, usize) {
        (self.width, self.height)
    }

    pub fn halved_size(&self) -> (usize, usize) {
        ((self.width / 2).max(1), (self.height / 2).max(1))
    }

    pub fn row(&self, y: usize) -> &[T] {
        &self.texels[y * self.width..][..self.width]
    }
}
