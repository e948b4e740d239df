//! Curves, from the points that the editor saves to the cubic pieces that the game evaluates.

use crate::bytes::Put;
use crate::diagnostic::{Result, ensure};
use crate::formats::resource::COUNTED_CURVE;

const CUBIC: i32 = 0;
const SPLINE: i32 = 1;
/// A piece whose other factors add up to less is a constant.
const LEAST_CHANGE: f64 = 1e-6;

/// The factors of 1, x, x² and x³.
type Piece = [f64; 4];

pub struct Curve {
    /// Where each piece but the first starts.
    joints: Vec<f64>,
    pieces: Vec<Piece>,
}

impl Curve {
    pub fn constant(value: f64) -> Self {
        Self { joints: Vec::new(), pieces: vec![[value, 0.0, 0.0, 0.0]] }
    }

    /// Also says what is wrong with the points. The curve is then the one that daBuild makes of them.
    pub fn through(mut points: Vec<[f32; 2]>, kind: i32) -> (Self, Option<String>) {
        points.sort_by(|left, right| left[0].total_cmp(&right[0]));
        let (xs, ys): (Vec<f64>, Vec<f64>) = points.iter().map(|&[x, y]| (f64::from(x), f64::from(y))).unzip();
        let count = points.len();
        let repeats_x = xs.windows(2).any(|pair| pair[0] == pair[1]);
        let level =
            |value: f64, cause: String| (Self::constant(value), Some(format!("{cause}, so it is always {value}")));
        match kind {
            CUBIC if count != 4 => level(1.0, format!("its type needs 4 points, and it has {count}")),
            CUBIC => {
                let fault = repeats_x.then(|| "some points have the same x, so it misses them".to_owned());
                (Self { joints: Vec::new(), pieces: vec![lagrange_sum(&xs, &ys)] }, fault)
            }
            SPLINE if count < 2 => level(0.0, format!("its type needs at least 2 points, and it has {count}")),
            SPLINE if repeats_x => level(0.0, "some points have the same x".to_owned()),
            SPLINE => (Self { joints: xs[1..count - 1].to_vec(), pieces: natural_spline(&xs, &ys) }, None),
            _ => level(0.0, format!("`curveType` is {kind}, and not {CUBIC} or {SPLINE}")),
        }
    }

    pub fn put(&self, bytes: &mut Vec<u8>) -> Result<()> {
        let numbers: Vec<f32> = self.joints.iter().chain(self.pieces.as_flattened()).map(|&each| each as f32).collect();
        ensure!(numbers.iter().all(|number| number.is_finite()), "its points are too close, too large or no numbers");
        match self.pieces[..] {
            [[value, linear, square, cube]] if linear.abs() + square.abs() + cube.abs() < LEAST_CHANGE => {
                bytes.put_u32(COUNTED_CURVE);
                bytes.put_u32(0);
                bytes.put_f32(value as f32);
            }
            [_] => bytes.put_f32s(&numbers),
            _ => {
                bytes.put_u32(COUNTED_CURVE);
                bytes.put_u32(self.pieces.len() as u32);
                bytes.put_f32s(&numbers);
            }
        }
        Ok(())
    }
}

/// The cubic in x through four points, without the terms of those that share an x.
fn lagrange_sum(xs: &[f64], ys: &[f64]) -> Piece {
    let mut sum = [0.0; 4];
    for index in 0..4 {
        let [a, b, c] = [1, 2, 3].map(|step| xs[(index + step) % 4]);
        let divisor = (xs[index] - a) * (xs[index] - b) * (xs[index] - c);
        if divisor == 0.0 {
            continue;
        }
        let product = [-a * b * c, a * b + b * c + c * a, -(a + b + c), 1.0];
        for (total, factor) in sum.iter_mut().zip(product) {
            *total += factor * ys[index] / divisor;
        }
    }
    sum
}

/// A piece for each interval, in the distance from its left end, with no bend at the first and the last point.
fn natural_spline(xs: &[f64], ys: &[f64]) -> Vec<Piece> {
    let intervals = xs.len() - 1;
    let widths: Vec<f64> = xs.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let slopes: Vec<f64> = (0..intervals).map(|at| (ys[at + 1] - ys[at]) / widths[at]).collect();

    // The factors of x² solve a tridiagonal system, by elimination forwards and substitution backwards.
    let mut squares = vec![0.0; xs.len()];
    let mut ratios = vec![0.0; xs.len()];
    for at in 1..intervals {
        let pivot = 2.0 * (widths[at - 1] + widths[at]) - widths[at - 1] * ratios[at - 1];
        ratios[at] = widths[at] / pivot;
        squares[at] = (3.0 * (slopes[at] - slopes[at - 1]) - widths[at - 1] * squares[at - 1]) / pivot;
    }
    for at in (1..intervals).rev() {
        squares[at] -= ratios[at] * squares[at + 1];
    }

    let piece = |at: usize| {
        let linear = slopes[at] - widths[at] * (2.0 * squares[at] + squares[at + 1]) / 3.0;
        [ys[at], linear, squares[at], (squares[at + 1] - squares[at]) / (3.0 * widths[at])]
    };
    (0..intervals).map(piece).collect()
}
