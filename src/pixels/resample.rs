//! Resizing with a separable filter, in linear light.

use glam::Vec4;

use super::{Image, Linear};

/// Points at which a filter is sampled across one source texel.
const SAMPLES: usize = 32;
const KAISER_RADIUS: f64 = 3.0;
/// Each band filters the rows around its edges again, so bands should not be thin.
const BAND_ROWS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Filter {
    Box,
    Triangle,
    Kaiser { alpha: f32, stretch: f32 },
}

/// What lies beyond the image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    Clamp,
    Wrap,
    /// Reflects without repeating the edge texel.
    Mirror,
}

impl Edge {
    fn index(self, position: isize, length: usize) -> usize {
        let last = length as isize - 1;
        (match self {
            Self::Clamp => position.clamp(0, last),
            Self::Wrap => position.rem_euclid(last + 1),
            Self::Mirror => last - (position.rem_euclid((2 * last).max(1)) - last).abs(),
        }) as usize
    }
}

impl Filter {
    fn radius(self) -> f64 {
        match self {
            Self::Box => 0.5,
            Self::Triangle => 1.0,
            Self::Kaiser { .. } => KAISER_RADIUS,
        }
    }

    /// The filter's value, up to a constant factor.
    fn at(self, x: f64) -> f64 {
        match self {
            _ if x.abs() > self.radius() => 0.0,
            Self::Box => 1.0,
            Self::Triangle => 1.0 - x.abs(),
            Self::Kaiser { alpha, stretch } => {
                let angle = std::f64::consts::PI * x * f64::from(stretch);
                let sinc = if angle == 0.0 { 1.0 } else { libm::sin(angle) / angle };
                sinc * bessel_i0(f64::from(alpha) * (1.0 - (x / KAISER_RADIUS) * (x / KAISER_RADIUS)).sqrt())
            }
        }
    }
}

fn bessel_i0(x: f64) -> f64 {
    let (mut sum, mut term, mut order) = (1.0, 1.0, 0.0);
    while term > sum * 1e-12 {
        order += 1.0;
        term *= x * x / (4.0 * order * order);
        sum += term;
    }
    sum
}

/// The weights along one axis. They repeat after `starts.len()` texels, `stride` source texels further on.
struct Kernel {
    taps: usize,
    starts: Vec<isize>,
    weights: Vec<f32>,
    stride: usize,
}

impl Kernel {
    fn new(filter: Filter, from: usize, to: usize) -> Self {
        let repeats = (1..=from.min(to)).rfind(|&count| from.is_multiple_of(count) && to.is_multiple_of(count));
        let (phases, stride) = (to / repeats.unwrap_or(1), from / repeats.unwrap_or(1));
        let scale = (stride as f64 / phases as f64).max(1.0);
        let reach = filter.radius() * scale;
        let centre = |phase: usize| ((2 * phase + 1) * stride) as f64 / (2 * phases) as f64;
        let starts: Vec<isize> = (0..phases).map(|phase| (centre(phase) - reach).floor() as isize).collect();
        let spans = starts.iter().enumerate().map(|(phase, start)| (centre(phase) + reach).ceil() as isize - start);
        let taps = spans.max().unwrap_or(1) as usize;

        let samples = if to > from { 1 } else { SAMPLES };
        let weight = |left: f64| {
            if filter == Filter::Box && to == from / 2 {
                // Halving an odd side weighs each texel by exactly the share of it that is covered.
                return ((left + 1.0).min(reach) - left.max(-reach)).max(0.0);
            }
            (0..samples).map(|sample| filter.at((left + (sample as f64 + 0.5) / samples as f64) / scale)).sum()
        };
        let mut weights = Vec::with_capacity(phases * taps);
        for (phase, &start) in starts.iter().enumerate() {
            let raw: Vec<f64> = (0..taps).map(|tap| weight(start as f64 + tap as f64 - centre(phase))).collect();
            let total: f64 = raw.iter().sum();
            weights.extend(raw.iter().map(|weight| (weight / total) as f32));
        }
        Self { taps, starts, weights, stride }
    }

    /// The first source position that a texel reads, and its weights from there on.
    fn window(&self, texel: usize) -> (isize, &[f32]) {
        let (repeat, phase) = (texel / self.starts.len(), texel % self.starts.len());
        (self.starts[phase] + (repeat * self.stride) as isize, &self.weights[phase * self.taps..][..self.taps])
    }
}

/// Resizes `image`, whose texels `decode` makes linear.
pub fn resample<T: Copy + Sync>(
    image: &Image<T>,
    decode: impl Fn(T) -> Linear + Sync,
    (width, height): (usize, usize),
    filter: Filter,
    edge: Edge,
) -> Image<Linear> {
    let (across, down) = (Kernel::new(filter, image.width, width), Kernel::new(filter, image.height, height));
    let windows: Vec<(isize, &[f32])> = (0..width).map(|x| across.window(x)).collect();
    let margin = across.taps as isize;
    let filter_row = |position: isize, padded: &mut Vec<Vec4>, out: &mut [Vec4]| {
        let row = image.row(edge.index(position, image.height));
        let beyond = |x: isize| Vec4::from(decode(row[edge.index(x, image.width)]));
        padded.clear();
        padded.extend((-margin..0).map(beyond));
        padded.extend(row.iter().map(|&texel| Vec4::from(decode(texel))));
        padded.extend((0..margin).map(|x| beyond(image.width as isize + x)));
        for (out, &(start, weights)) in out.iter_mut().zip(&windows) {
            *out = weighted_sum(&padded[(start + margin) as usize..][..weights.len()], weights);
        }
    };
    Image::from_bands(width, height, BAND_ROWS, |top, band| {
        // A ring of the last `taps` rows that were filtered across.
        let mut ring = vec![Vec4::ZERO; down.taps * width];
        let slot = |position: isize| position.rem_euclid(down.taps as isize) as usize * width;
        let (mut padded, mut next) = (Vec::new(), isize::MIN);
        for (out, y) in band.chunks_exact_mut(width).zip(top..) {
            let (start, weights) = down.window(y);
            let end = start + down.taps as isize;
            for position in next.max(start)..end {
                filter_row(position, &mut padded, &mut ring[slot(position)..][..width]);
            }
            next = end;
            for (position, &weight) in (start..).zip(weights) {
                for (out, &texel) in out.iter_mut().zip(&ring[slot(position)..]) {
                    *out = (Vec4::from(*out) + texel * weight).into();
                }
            }
        }
    })
}

/// Two running sums, so that the additions overlap in the processor.
#[inline]
fn weighted_sum(texels: &[Vec4], weights: &[f32]) -> Vec4 {
    let ((texel_pairs, last_texel), (weight_pairs, last_weight)) = (texels.as_chunks::<2>(), weights.as_chunks::<2>());
    let mut even = last_texel.first().zip(last_weight.first()).map_or(Vec4::ZERO, |(&texel, &weight)| texel * weight);
    let mut odd = Vec4::ZERO;
    for (texels, weights) in texel_pairs.iter().zip(weight_pairs) {
        even += texels[0] * weights[0];
        odd += texels[1] * weights[1];
    }
    even + odd
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resized(row: &[f32], width: usize, filter: Filter, edge: Edge) -> Vec<f32> {
        let image = Image { width: row.len(), height: 1, texels: row.to_vec() };
        let across = resample(&image, |value| [value; 4], (width, 1), filter, edge);
        let image = Image { width: 1, height: row.len(), ..image };
        let down = resample(&image, |value| [value; 4], (1, width), filter, edge);
        let rounded = |image: Image<Linear>| image.texels.iter().map(|texel| texel[0].round()).collect::<Vec<_>>();
        assert_eq!(rounded(across.clone()), rounded(down));
        rounded(across)
    }

    #[test]
    fn the_box_shares_texels_and_enlarges_to_the_nearest() {
        assert_eq!(resized(&[0.0, 50.0, 100.0, 150.0, 200.0], 2, Filter::Box, Edge::Clamp), [40.0, 160.0]);
        assert_eq!(resized(&[1.0, 2.0, 3.0], 4, Filter::Box, Edge::Clamp), [1.0, 2.0, 2.0, 3.0]);
    }

    #[test]
    fn edges_clamp_wrap_or_mirror() {
        let row = [80.0, 0.0, 0.0, 160.0];
        assert_eq!(resized(&row, 2, Filter::Triangle, Edge::Clamp), [40.0, 80.0]);
        assert_eq!(resized(&row, 2, Filter::Triangle, Edge::Wrap), [50.0, 70.0]);
        assert_eq!(resized(&row, 2, Filter::Triangle, Edge::Mirror), [30.0, 60.0]);
    }

    #[test]
    fn a_flat_image_stays_flat_at_every_ratio() {
        for filter in [Filter::Box, Filter::Triangle, Filter::Kaiser { alpha: 40.0, stretch: 2.0 }] {
            for (from, to) in (1..12).flat_map(|from| (1..12).map(move |to| (from, to))) {
                assert_eq!(resized(&vec![99.0; from], to, filter, Edge::Mirror), vec![99.0; to]);
            }
        }
    }
}
