//! What one ray sees of a voxel: the mean of samples of the model's surface.

use std::sync::LazyLock;

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};

use crate::formats::model::voxel_cache::Sample;
use crate::formats::model::voxels::PALETTE_SIZE;
use crate::pixels::Rgba8;

static SRGB_TO_LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| match byte as f32 / 255.0 {
        dark if dark < 0.04045 => dark / 12.92,
        light => libm::powf((light + 0.055) / 1.055, 2.4),
    })
});

fn linear_to_srgb(light: f32) -> f32 {
    if light < 0.003_130_8 { 12.92 * light } else { 1.055 * libm::powf(light, 1.0 / 2.4) - 0.055 }
}

#[derive(Clone, Copy, Default)]
pub struct Texel {
    /// With the tint last.
    pub colour: Rgba8,
    /// Smoothness, reflectance, metalness and translucency.
    pub finish: Rgba8,
    /// Octahedral, in red and green.
    pub normal: Rgba8,
    pub palette_number: u8,
}

/// How often each palette number occurs.
#[derive(Default)]
pub struct Tally([u32; PALETTE_SIZE]);

impl Tally {
    pub fn add(&mut self, number: u8) {
        self.0[usize::from(number) % PALETTE_SIZE] += 1;
    }

    /// The lowest, if several are.
    pub fn commonest(&self) -> u8 {
        (0..PALETTE_SIZE).rev().max_by_key(|&number| self.0[number]).unwrap_or_default() as u8
    }
}

impl Texel {
    /// `None` without samples.
    pub fn mean(samples: impl Iterator<Item = Sample>) -> Option<Self> {
        let mut colour = Vec4::ZERO;
        let mut finish = Vec4::ZERO;
        let mut normal = Vec3::ZERO;
        let mut palette = Tally::default();
        let mut count = 0_u32;
        for sample in samples {
            let light = Vec3::from(sample.colour.map(|byte| SRGB_TO_LINEAR[usize::from(byte)]));
            colour += light.extend(f32::from(sample.tint) / 255.0);
            finish += Vec4::from(sample.finish.map(f32::from)) / 255.0;
            normal += Vec3::from(sample.normal.map(f32::from)) * (2.0 / 255.0) - 1.0;
            palette.add(sample.palette_number);
            count += 1;
        }
        if count == 0 {
            return None;
        }
        colour /= count as f32;
        finish /= count as f32;
        normal /= count as f32;
        Some(Self {
            colour: to_bytes(colour.truncate().map(linear_to_srgb).extend(colour.w)),
            finish: to_bytes(finish.with_x(roughened(finish.x, normal.length()))),
            normal: to_bytes(((octahedral(normal) + 1.0) / 2.0).extend(0.0).extend(1.0)),
            palette_number: palette.commonest(),
        })
    }
}

fn to_bytes(shares: Vec4) -> Rgba8 {
    shares.to_array().map(|share| (share * 255.0).round() as u8)
}

/// Normals that disagree, and so have a short mean, scatter light as a rougher surface does.
fn roughened(smoothness: f32, mean_length: f32) -> f32 {
    if mean_length >= 1.0 || mean_length <= 0.0 {
        return smoothness;
    }
    let squared = mean_length * mean_length;
    let variance = (1.0 - squared) / (mean_length * (6.0 - 2.0 * squared));
    1.0 - ((1.0 - smoothness) * (1.0 - smoothness) + variance).sqrt()
}

/// From -1 to 1, with the half at z <= 0 folded outwards.
fn octahedral(normal: Vec3) -> Vec2 {
    let flat = normal.xy() / normal.abs().element_sum().max(f32::MIN_POSITIVE);
    if normal.z > 0.0 { flat } else { (1.0 - Vec2::new(flat.y, flat.x).abs()).copysign(flat) }
}
