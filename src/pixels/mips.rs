//! Mip chains. Each function gives the `count` levels below the image that it is given.

use glam::Vec4;
use rayon::prelude::*;

use super::gamma::Gamma;
use super::image::JOB_TEXELS;
use super::resample::{Edge, Filter, resample};
use super::{Image, Linear, Rgba8};

/// In a power-of-two chain the box takes over from Kaiser for levels no larger than this.
const KAISER_LEAST_SIDE: usize = 8;

/// Levels that each come from the one above.
pub fn chain<T>(top: &T, count: usize, next: impl Fn(&T) -> T) -> Vec<T> {
    let mut mips: Vec<T> = Vec::with_capacity(count);
    for _ in 0..count {
        mips.push(next(mips.last().unwrap_or(top)));
    }
    mips
}

/// For sides that are powers of two, with the box or Kaiser filter. Edges clamp.
pub fn power_of_two(top: &Image, count: usize, filter: Filter, gamma: &Gamma) -> Vec<Image> {
    fn halve<T>(image: &Image<T>, filter: Filter, decode: impl Fn(T) -> Linear + Sync) -> Image<Linear>
    where
        T: Copy + Default + Send + Sync,
    {
        let (width, height) = image.halved_size();
        if filter == Filter::Box || width.max(height) <= KAISER_LEAST_SIDE || image.width.min(image.height) == 1 {
            image.halved(|[a, b, c, d]| linear_mean([decode(a), decode(b), decode(c), decode(d)]))
        } else {
            resample(image, decode, (width, height), filter, Edge::Clamp)
        }
    }
    if filter == Filter::Box && gamma.is_linear() {
        return chain(top, count, |above| above.halved(byte_mean));
    }
    let next = |above: &Image<Linear>| halve(above, filter, |texel| texel);
    if filter == Filter::Box && count >= 2 && top.width.min(top.height) >= 4 {
        let (first, second) = box_twice(top, gamma);
        return [first].into_iter().chain(encoded_chain(count - 1, gamma, || second, next)).collect();
    }
    encoded_chain(count, gamma, || halve(top, filter, |texel| gamma.decode(texel)), next)
}

/// The first mip as bytes and the second as floats. The first in floats would be as large as the top level.
fn box_twice(top: &Image, gamma: &Gamma) -> (Image, Image<Linear>) {
    let (width, height) = top.halved_size();
    let mut first = Image { width, height, texels: vec![[0; 4]; width * height] };
    let mut second = Image { width: width / 2, height: height / 2, texels: vec![[0.0; 4]; width * height / 4] };
    let rows = first.texels.par_chunks_mut(2 * width).zip(second.texels.par_chunks_mut(width / 2));
    rows.enumerate().with_min_len(JOB_TEXELS.div_ceil(4 * top.width)).for_each(|(y, (bytes, floats))| {
        let sources = [0, 1, 2, 3].map(|row| top.row(4 * y + row).as_chunks::<2>().0);
        for (x, float) in floats.iter_mut().enumerate() {
            let mut quarter = |row: usize, column: usize| {
                let ([a, b], [c, d]) = (sources[2 * row][2 * x + column], sources[2 * row + 1][2 * x + column]);
                let mean = linear_mean([gamma.decode(a), gamma.decode(b), gamma.decode(c), gamma.decode(d)]);
                bytes[row * width + 2 * x + column] = gamma.encode(mean);
                mean
            };
            *float = linear_mean([quarter(0, 0), quarter(0, 1), quarter(1, 0), quarter(1, 1)]);
        }
    });
    (first, second)
}

/// For any size: each level is resampled from the one above, which `decode` makes linear for the top.
pub fn resampled<T: Copy + Sync>(
    top: &Image<T>,
    decode: impl Fn(T) -> Linear + Sync,
    count: usize,
    (filter, edge): (Filter, Edge),
    gamma: &Gamma,
) -> Vec<Image> {
    let first = || resample(top, decode, top.halved_size(), filter, edge);
    encoded_chain(count, gamma, first, |above| resample(above, |texel| texel, above.halved_size(), filter, edge))
}

/// The chain stays in floats, unclamped, and only two of its levels exist at a time.
fn encoded_chain(
    count: usize,
    gamma: &Gamma,
    first: impl FnOnce() -> Image<Linear>,
    next: impl Fn(&Image<Linear>) -> Image<Linear>,
) -> Vec<Image> {
    let mut mips = Vec::with_capacity(count);
    let mut linear = (count > 0).then(first);
    while let Some(level) = linear {
        mips.push(level.map(|texel| gamma.encode(texel)));
        linear = (mips.len() < count).then(|| next(&level));
    }
    mips
}

/// Every texel is one texel of the top level.
pub fn point(top: &Image, count: usize) -> Vec<Image> {
    let pick = |at: usize, from: usize, to: usize| at * from / to + from / to / 2;
    let level = |level: usize| {
        let (width, height) = ((top.width >> level).max(1), (top.height >> level).max(1));
        Image::from_fn(width, height, |x, y| top.row(pick(y, top.height, height))[pick(x, top.width, width)])
    };
    (1..=count).map(level).collect()
}

/// All the levels, the top included, of an image that has them side by side along its top edge.
pub fn from_stripe(stripe: &Image) -> Vec<Image> {
    let mut levels = vec![stripe.window(0, (stripe.width.div_ceil(2), stripe.height))];
    let mut left = levels[0].width;
    while let Some(size) = levels.last().filter(|above| above.size() != (1, 1)).map(Image::halved_size)
        && left + size.0 <= stripe.width
    {
        levels.push(stripe.window(left, size));
        left += size.0;
    }
    levels
}

/// The slices of a volume's next level, each texel the `mean` of 2x2x2 above it.
pub fn halve_volume<T>(slices: &[Image<T>], mean: impl Fn([T; 8]) -> T + Sync) -> Vec<Image<T>>
where
    T: Copy + Default + Send + Sync,
{
    let halve_pair = |pair: &[Image<T>]| {
        let (front, back) = (&pair[0], &pair[pair.len() - 1]);
        let (width, height) = front.halved_size();
        Image::from_fn(width, height, |x, y| {
            mean(std::array::from_fn(|corner| {
                let row = if corner < 4 { front } else { back }.row((2 * y + corner / 2 % 2).min(front.height - 1));
                row[(2 * x + corner % 2).min(front.width - 1)]
            }))
        })
    };
    slices.chunks(2).map(halve_pair).collect()
}

/// Rounds down. `N` is 4 or 8.
#[inline]
pub fn byte_mean<const N: usize>(texels: [Rgba8; N]) -> Rgba8 {
    // Two channels are summed at a time, each in one half of a word.
    const ALTERNATE_BYTES: u32 = 0x00FF_00FF;
    let mean = |shift: u32| {
        let sum: u32 = texels.iter().map(|&texel| u32::from_le_bytes(texel) >> shift & ALTERNATE_BYTES).sum();
        (sum >> N.ilog2() & ALTERNATE_BYTES) << shift
    };
    (mean(0) | mean(8)).to_le_bytes()
}

#[inline]
pub fn linear_mean<const N: usize>(texels: [Linear; N]) -> Linear {
    (texels[1..].iter().fold(Vec4::from(texels[0]), |sum, &texel| sum + Vec4::from(texel)) / N as f32).into()
}
