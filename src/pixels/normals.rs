//! Mips of a normal map that turn the bumps they lose into roughness.
//!
//! Each normal is shortened to the mean length that its roughness implies under the GGX distribution. Averaging such
//! vectors shortens them further, and the new length is read back as roughness.

use std::sync::LazyLock;

use glam::DVec3;

use super::{Image, Rgba8};

/// Table entries for each 8-bit step of roughness.
const FINENESS: usize = 4;
/// Keeps a value that filtering left unchanged from being rounded to the byte below.
const SLACK: f64 = 1e-3;

/// The length of the mean normal, for roughness from 0 to 1. It falls from 1 to 2/3.
static LENGTHS: LazyLock<Vec<f64>> = LazyLock::new(|| {
    let length = |step: usize| {
        let root = step as f64 / (255 * FINENESS) as f64;
        let alpha = root * root;
        let root = (1.0 - alpha * alpha).sqrt();
        match step {
            0 => 1.0,
            _ if root == 0.0 => 2.0 / 3.0,
            _ => (root - alpha * alpha * libm::log((1.0 + root) / alpha)) / (root * root * root),
        }
    };
    (0..=255 * FINENESS).map(length).collect()
});

/// Which channels hold what.
#[derive(Clone, Debug)]
pub struct NormalMips {
    pub x: usize,
    pub y: usize,
    pub gloss: usize,
    /// Whether `gloss` is smoothness, which is one minus roughness.
    pub is_smoothness: bool,
    /// A factor on roughness for each mip.
    pub roughness_scales: Vec<f32>,
    pub translucency: Option<Translucency>,
}

/// A channel that grows towards small mips.
#[derive(Clone, Copy, Debug)]
pub struct Translucency {
    pub channel: usize,
    pub first_mip: usize,
    /// Whether a texel takes the largest value that it covers, in place of the mean.
    pub takes_maximum: bool,
    /// The factor from one mip to the next.
    pub growth: f32,
}

impl NormalMips {
    /// Rewrites the channels of `mips`, and normalises the normals of `top` that are too long.
    pub fn apply(&self, top: &mut Image, mips: &mut [Image]) {
        if mips.is_empty() {
            return;
        }
        let lengths = LENGTHS.as_slice();
        let shortened = |texel: Rgba8| {
            let roughness = if self.is_smoothness { u8::MAX - texel[self.gloss] } else { texel[self.gloss] };
            self.normal(texel) * lengths[usize::from(roughness) * FINENESS]
        };
        let mut vectors = top.halved(|square| square.into_iter().map(shortened).sum::<DVec3>() / 4.0);
        for (mip, &scale) in mips.iter_mut().zip(&self.roughness_scales) {
            mip.update_with(&vectors, |texel, vector| {
                let roughness = roughness_of(lengths, vector.length()) * f64::from(scale);
                let mut texel = self.with_normal(texel, vector.normalize_or_zero());
                texel[self.gloss] =
                    (255.0 * if self.is_smoothness { 1.0 - roughness } else { roughness } + SLACK) as u8;
                texel
            });
            vectors = vectors.halved(|square| square.into_iter().sum::<DVec3>() / 4.0);
        }
        if let Some(translucency) = self.translucency {
            translucency.apply(top, mips);
        }
        top.update(|texel| {
            let normal = self.normal(texel);
            if normal.z > 0.0 { texel } else { self.with_normal(texel, normal) }
        });
    }

    fn normal(&self, texel: Rgba8) -> DVec3 {
        let [x, y] = [self.x, self.y].map(|channel| ((f64::from(texel[channel]) - 128.0) / 127.0).max(-1.0));
        let flat = x * x + y * y;
        if flat < 1.0 { DVec3::new(x, y, (1.0 - flat).sqrt()) } else { DVec3::new(x, y, 0.0) / flat.sqrt() }
    }

    fn with_normal(&self, mut texel: Rgba8, normal: DVec3) -> Rgba8 {
        texel[self.x] = (128.0 + 127.0 * normal.x + SLACK) as u8;
        texel[self.y] = (128.0 + 127.0 * normal.y + SLACK) as u8;
        texel
    }
}

fn roughness_of(lengths: &[f64], length: f64) -> f64 {
    let after = lengths.partition_point(|&entry| entry > length).clamp(1, lengths.len() - 1);
    let share = ((lengths[after - 1] - length) / (lengths[after - 1] - lengths[after])).clamp(0.0, 1.0);
    ((after - 1) as f64 + share) / (lengths.len() - 1) as f64
}

impl Translucency {
    fn apply(self, top: &Image, mips: &mut [Image]) {
        let largest = |square: [u8; 4]| square.into_iter().fold(0, u8::max);
        let mut maxima = top.halved(|square| largest(square.map(|texel| texel[self.channel])));
        let mut factor = 1.0;
        for (number, mip) in mips.iter_mut().enumerate() {
            if number >= self.first_mip {
                factor *= self.growth;
                mip.update_with(&maxima, |mut texel, maximum| {
                    let value = if self.takes_maximum { maximum } else { texel[self.channel] };
                    texel[self.channel] = (f32::from(value) * factor) as u8;
                    texel
                });
            }
            maxima = maxima.halved(largest);
        }
    }
}
