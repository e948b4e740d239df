//! Draws a lamp's photometry as a grey image: the sphere of directions, unfolded as an octahedron.
//!
//! Angles are in degrees. A direction's vertical angle counts from Z, and its horizontal one from X towards Y.

use std::f64::consts::SQRT_2;

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use super::Image;
use crate::formats::ies::Photometry;

/// A texel is the mean of the square of this many samples.
const SAMPLES_PER_SIDE: usize = 4;
/// The blur's radius in standard deviations.
const BLUR_DEVIATIONS: f64 = 2.5;

pub struct Projection {
    pub width: usize,
    pub height: usize,
    /// Not negative.
    pub blur_radius: f32,
    /// The first and the last angle to keep. The horizontal arc may pass through 0.
    pub vertical_range: [f32; 2],
    pub horizontal_range: [f32; 2],
    /// The angle over which light fades outside those ranges. `None` is one texel.
    pub fade_width: Option<f32>,
    pub zoom: f32,
    /// By 45 degrees, so that the front half of the sphere fills the image.
    pub is_rotated: bool,
}

/// One of the directions around a sample that its blur averages.
struct BlurPoint {
    /// Along the two axes across the sample's direction.
    offset: Vec2,
    weight: f32,
}

impl Projection {
    /// The times that [`Self::draw`] looks an intensity up.
    pub fn cost(&self) -> u64 {
        (self.width * self.height * SAMPLES_PER_SIDE * SAMPLES_PER_SIDE) as u64 * self.blur_points().len() as u64
    }

    /// The greatest zoom that leaves all the light in the image.
    pub fn greatest_zoom(&self, lamp: &Photometry) -> f64 {
        let angles = &lamp.vertical_angles;
        let lit = lamp.intensities.iter().enumerate().filter(|(_, intensity)| **intensity > 0.0);
        let last_lit = lit.map(|(index, _)| index % angles.len()).max().unwrap_or(0);
        let [first_kept, last_kept] = self.vertical_range;
        let edge = f64::from(angles.get(last_lit + 1).unwrap_or(&180.0).min(last_kept).max(first_kept));
        let (sine, cosine) = libm::sincos(edge.to_radians());
        let reach = match (self.is_rotated, edge <= 90.0) {
            (false, true) => sine / (sine + cosine),
            (false, false) => 1.0,
            (true, true) => SQRT_2 * sine / (SQRT_2 * sine + cosine),
            (true, false) => 1.0 - cosine / (sine - cosine),
        };
        let side = self.width.max(self.height) as f64;
        let blur_reach = 2.0 * (side * f64::from(self.blur_radius) / 360.0).ceil() / side;
        (reach + blur_reach).min(if self.is_rotated { SQRT_2 } else { 1.0 }).recip()
    }

    pub fn draw(&self, lamp: &Photometry) -> Image {
        let blur = self.blur_points();
        let brightest = lamp.intensities.iter().copied().fold(0.0, f32::max);
        let mut texels = vec![[0; 4]; self.width * self.height];
        texels.par_chunks_mut(self.width).enumerate().for_each(|(row, texels)| {
            let mut lookup = Lookup { lamp, vertical_index: 0, horizontal_index: 0 };
            for (column, texel) in texels.iter_mut().enumerate() {
                *texel = [to_byte(self.mean_intensity(column, row, &blur, &mut lookup) / brightest); 4];
            }
        });
        Image { width: self.width, height: self.height, texels }
    }

    fn mean_intensity(&self, column: usize, row: usize, blur: &[BlurPoint], lookup: &mut Lookup<'_>) -> f32 {
        const SAMPLES: usize = SAMPLES_PER_SIDE * SAMPLES_PER_SIDE;
        let towards_middle = |at: usize, size: usize| if at <= size / 2 { 1.0 } else { -1.0 };
        let to_neighbour = Vec2::new(towards_middle(column, self.width), towards_middle(row, self.height));
        let mut sum = 0.0;
        for sample in 0..SAMPLES {
            let within = Vec2::new((sample % SAMPLES_PER_SIDE) as f32, (sample / SAMPLES_PER_SIDE) as f32);
            let place = Vec2::new(column as f32, row as f32) + (within + 0.5) / SAMPLES_PER_SIDE as f32;
            let direction = self.direction_at(place);
            let outside = self.distance_outside(direction);
            let mut share = 1.0;
            if outside > 0.0 {
                let one_texel = || angle_between(direction, self.direction_at(place + to_neighbour));
                let way = (outside / self.fade_width.unwrap_or_else(one_texel)).min(1.0);
                share = 1.0 - way * way * (3.0 - 2.0 * way);
            }
            if share > 0.0 {
                sum += share * lookup.blurred(direction, blur);
            }
        }
        sum / SAMPLES as f32
    }

    /// `place` is in texels from the top left corner.
    fn direction_at(&self, place: Vec2) -> Vec3 {
        let mut flat = (2.0 * place / Vec2::new(self.width as f32, self.height as f32) - 1.0) / self.zoom;
        if self.is_rotated {
            flat = Vec2::new(flat.x - flat.y, flat.x + flat.y) / 2.0;
        }
        let z = 1.0 - flat.x.abs() - flat.y.abs();
        if z < 0.0 {
            let sign = |value: f32| if value == 0.0 { 0.0 } else { value.signum() };
            flat = Vec2::new((1.0 - flat.y.abs()) * sign(flat.x), (1.0 - flat.x.abs()) * sign(flat.y));
        }
        flat.extend(z).normalize()
    }

    /// How far a direction lies outside the angles to keep. Not above 0 if it is inside.
    fn distance_outside(&self, direction: Vec3) -> f32 {
        let vertical = vertical_angle(direction.x, direction.y, direction.z);
        let [start, end] = self.horizontal_range;
        let arc = if end < start { end + 360.0 - start } else { end - start };
        let from_start = (horizontal_angle(direction.x, direction.y) - start).rem_euclid(360.0);
        let outside_arc = (from_start - arc).min(360.0 - from_start);
        outside_arc.max(self.vertical_range[0] - vertical).max(vertical - self.vertical_range[1])
    }

    /// Rings of points under a bell curve. The weights add up to 1.
    fn blur_points(&self) -> Vec<BlurPoint> {
        let radius = f64::from(self.blur_radius);
        if radius == 0.0 {
            return vec![BlurPoint { offset: Vec2::ZERO, weight: 1.0 }];
        }
        let rings = 2 * radius.ceil() as usize;
        let per_ring = 4 * radius.sqrt().ceil() as usize;
        let step = radius.to_radians() / rings as f64;
        // The area of a ring is in proportion to the sine of its middle.
        let ring_weight = |ring: usize| {
            let deviations = BLUR_DEVIATIONS * (ring as f64 + 0.5) / rings as f64;
            libm::sin(step * (ring as f64 + 0.5)) * libm::exp(-deviations * deviations / 2.0)
        };
        let total = (0..rings).map(ring_weight).sum::<f64>() * per_ring as f64;
        let mut points = Vec::new();
        for ring in 0..rings {
            let distance = libm::tan(step * (ring as f64 + 0.5));
            for point in 0..per_ring {
                let turns = (point as f64 + ring as f64 / 2.0) / per_ring as f64;
                let (sine, cosine) = libm::sincos(turns * std::f64::consts::TAU);
                let offset = Vec2::new((sine * distance) as f32, (cosine * distance) as f32);
                points.push(BlurPoint { offset, weight: (ring_weight(ring) / total) as f32 });
            }
        }
        points
    }
}

/// Reads a lamp's table. It keeps the last intervals, since the next direction is nearly always in the same.
struct Lookup<'a> {
    lamp: &'a Photometry,
    vertical_index: usize,
    horizontal_index: usize,
}

impl Lookup<'_> {
    fn blurred(&mut self, direction: Vec3, blur: &[BlurPoint]) -> f32 {
        let up = if direction.y.abs() < 0.9 { Vec3::Y } else { Vec3::Z };
        let across = up.cross(direction).normalize();
        let along = direction.cross(across);
        let mut sum = 0.0;
        for BlurPoint { offset, weight } in blur {
            let x = across.x * offset.x + along.x * offset.y;
            let y = across.y * offset.x + along.y * offset.y;
            // daBuild moves Z by the offset of Y. Lamps are tuned to that look, and an even blur is visibly another.
            sum += weight * self.intensity(direction.x + x, direction.y + y, direction.z + y);
        }
        sum
    }

    /// Bilinear. Below the first vertical angle the first slope goes on, and past the last the value holds.
    fn intensity(&mut self, x: f32, y: f32, z: f32) -> f32 {
        let rows = self.lamp.vertical_angles.as_slice();
        let planes = self.lamp.horizontal_angles.as_slice();
        let table = self.lamp.intensities.as_slice();

        let vertical = vertical_angle(x, y, z);
        let row = interval(rows, vertical, &mut self.vertical_index);
        let (next_row, down) = if row + 1 < rows.len() {
            (row + 1, (vertical - rows[row]) / (rows[row + 1] - rows[row]))
        } else {
            (row, 0.0)
        };
        let in_plane = |plane: usize| {
            let start = plane * rows.len();
            table[start + row] + (table[start + next_row] - table[start + row]) * down
        };
        if planes.len() == 1 {
            return in_plane(0);
        }

        let horizontal = planes[0] + (horizontal_angle(x, y) - planes[0]).rem_euclid(360.0);
        let plane = interval(planes, horizontal, &mut self.horizontal_index);
        let (next_plane, end) =
            if plane + 1 < planes.len() { (plane + 1, planes[plane + 1]) } else { (0, planes[0] + 360.0) };
        let around = if end > planes[plane] { (horizontal - planes[plane]) / (end - planes[plane]) } else { 0.0 };
        let first = in_plane(plane);
        first + (in_plane(next_plane) - first) * around
    }
}

/// The index of the last of the rising `angles` that is not above `angle`, or else 0. `last` is tried first.
fn interval(angles: &[f32], angle: f32, last: &mut usize) -> usize {
    if angle < angles[*last] || (*last + 1 < angles.len() && angle >= angles[*last + 1]) {
        *last = angles.partition_point(|&start| start <= angle).saturating_sub(1);
    }
    *last
}

fn vertical_angle(x: f32, y: f32, z: f32) -> f32 {
    libm::atan2f((x * x + y * y).sqrt(), z).to_degrees()
}

fn horizontal_angle(x: f32, y: f32) -> f32 {
    libm::atan2f(y, x).to_degrees()
}

fn angle_between(first: Vec3, second: Vec3) -> f32 {
    libm::atan2f(first.cross(second).length(), first.dot(second)).to_degrees()
}

/// The engine's approximation of sRGB.
fn to_byte(light: f32) -> u8 {
    let light = light.clamp(0.0, 1.0);
    let encoded = if light < 0.003_130_8 {
        12.92 * light
    } else {
        1.13005 * (light - 0.00228).sqrt() - 0.13448 * light + 0.005_719
    };
    (255.0 * encoded).round() as u8
}
