//! Baked occlusion: from which directions light reaches each corner of a rigid, as nine spherical harmonics.

use std::f32::consts::TAU;

use glam::{Affine3, Mat3, Vec2, Vec3};
use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::mesh::{corner_positions, corner_values, corners_by_vertex, matrix_for_normals};
use crate::classes::dagor::geometry::{Bounds, BoxTree};
use crate::formats::dag::{Channel, Mesh};

pub type Light = [f32; 9];

/// The rings of rays about a normal, and the rays in each.
const RINGS_AT_A_CORNER: usize = 16;
const RINGS_ON_A_FACE: usize = 8;
/// In metres. Whatever is nearer blocks nothing, which keeps a surface from shading itself.
const RAY_START: f32 = 0.0275;
const POINTS_PER_SQUARE_METRE: f32 = 1000.0;
const MOST_POINTS_PER_FACE: f32 = 100.0;
/// Multiples of this, less their whole parts, spread evenly over a square: the R2 sequence.
const EVEN_STEP: Vec2 = Vec2::new(0.754_877_7, 0.569_840_3);
/// The sine of the least angle at which a ray meets a face. The lowest ring runs along the surface itself.
const LEAST_SINE: f32 = 1e-4;

/// The faces that block light, in world space.
pub struct Blockers {
    triangles: Vec<[Vec3; 3]>,
    tree: BoxTree,
}

impl Blockers {
    pub fn new(triangles: Vec<[Vec3; 3]>) -> Self {
        Self { tree: BoxTree::new(triangles.iter().map(|&corners| Bounds::of(corners))), triangles }
    }

    fn block(&self, origin: Vec3, direction: Vec3) -> bool {
        // A tiny number in place of zero keeps NaN out of the products below.
        let slowness = direction.map(|part| if part.abs() < 1e-20 { 1e20 } else { part.recip() });
        let meets_box = |bounds: Bounds| {
            let to_min = (bounds.min - origin) * slowness;
            let to_max = (bounds.max - origin) * slowness;
            to_min.min(to_max).max_element().max(0.0) <= to_min.max(to_max).min_element() * 1.0001
        };
        self.tree.any_holding(meets_box, |number| meets_triangle(origin, direction, self.triangles[number])).is_some()
    }
}

/// Möller and Trumbore's test, from both sides.
fn meets_triangle(origin: Vec3, direction: Vec3, [a, b, c]: [Vec3; 3]) -> bool {
    let normal = (b - a).cross(c - a);
    let facing = -direction.dot(normal);
    if facing * facing <= LEAST_SINE * LEAST_SINE * normal.length_squared() {
        return false;
    }
    let turn = (origin - a).cross(direction);
    let towards_b = (c - a).dot(turn) / facing;
    let towards_c = -(b - a).dot(turn) / facing;
    towards_b >= 0.0 && towards_c >= 0.0 && towards_b + towards_c <= 1.0 && (origin - a).dot(normal) / facing >= 0.0
}

/// A weighted sum of light.
#[derive(Clone, Copy, Default)]
struct Sum {
    light: Light,
    weight: f32,
}

impl Sum {
    fn add(&mut self, light: Light, weight: f32) {
        for (total, part) in self.light.iter_mut().zip(light) {
            *total += part * weight;
        }
        self.weight += weight;
    }

    fn mean(self) -> Light {
        self.light.map(|total| if self.weight > 0.0 { total / self.weight } else { 0.0 })
    }
}

/// Directions about the z axis, each with its weight.
fn rays(rings: usize) -> Vec<(Vec3, f32)> {
    // All rays of the last ring are the axis itself.
    let mut rays = vec![(Vec3::Z, rings as f32)];
    for ring in 0..rings - 1 {
        let squared_height = ring as f32 / (rings - 1) as f32;
        for step in 0..rings {
            let (sine, cosine) = libm::sincosf(TAU * step as f32 / rings as f32);
            let outwards = Vec2::new(cosine, sine) * (1.0 - squared_height).sqrt();
            rays.push((outwards.extend(squared_height.sqrt()), 1.0));
        }
    }
    rays
}

fn harmonics(Vec3 { x, y, z }: Vec3) -> Light {
    [1.0, y, z, x, 2.0 * x * y, 2.0 * y * z, (3.0 * z * z - 1.0) / 2.0, 2.0 * x * z, x * x - y * y]
}

struct Baker<'a> {
    mesh: &'a Mesh,
    normals: &'a Channel<Vec3>,
    blockers: &'a Blockers,
    to_world: Affine3,
    normals_to_world: Mat3,
    from_world: Mat3,
}

/// Corners that share a vertex and a normal share a value. `None` if the mesh has no normals.
pub fn bake(mesh: &Mesh, to_world: Affine3, blockers: &Blockers) -> Option<Channel<Light>> {
    let normals = mesh.normals.as_ref()?;
    let normals_to_world = matrix_for_normals(to_world);
    // Both are the inverse but for a factor, which normalising removes.
    let baker = Baker { mesh, normals, blockers, to_world, normals_to_world, from_world: normals_to_world.transpose() };
    let face_rays = rays(RINGS_ON_A_FACE);
    let near_corners: Vec<[Sum; 3]> =
        (0..mesh.faces.len()).into_par_iter().map(|face| baker.near_corners(face, &face_rays)).collect();

    let mut masks: IndexMap<(u32, u32), u32, FxBuildHasher> = IndexMap::default();
    let mut faces = Vec::new();
    for (face, face_normals) in mesh.faces.iter().zip(&normals.faces) {
        faces.push([0, 1, 2].map(|corner| {
            let entry = masks.entry((face.corners[corner], face_normals[corner]));
            let number = entry.index() as u32;
            entry.or_insert(face.smoothing_groups);
            number
        }));
    }
    let (corners, starts) = corners_by_vertex(mesh);
    let corner_rays = rays(RINGS_AT_A_CORNER);
    let value = |((vertex, normal), mask): ((u32, u32), u32)| {
        let vertex = vertex as usize;
        let position = to_world.transform_point3(mesh.positions[vertex]);
        let mut sum = Sum::default();
        sum.add(baker.light_at(position, normals.values[normal as usize], &corner_rays), 1.0);
        for &corner in &corners[starts[vertex]..starts[vertex + 1]] {
            if mesh.faces[corner / 3].smoothing_groups & mask != 0 {
                let near = near_corners[corner / 3][corner % 3];
                sum.add(near.mean(), near.weight);
            }
        }
        sum.mean()
    };
    Some(Channel { values: Vec::from_iter(masks).into_par_iter().map(value).collect(), faces })
}

impl Baker<'_> {
    /// `position` is in world space, and `normal` in the mesh's.
    fn light_at(&self, position: Vec3, normal: Vec3, rays: &[(Vec3, f32)]) -> Light {
        let up = (self.normals_to_world * normal).normalize_or(Vec3::Y);
        let (across, along) = up.any_orthonormal_pair();
        let frame = Mat3::from_cols(across, along, up);
        let mut sum = Sum::default();
        for &(ray, weight) in rays {
            let direction = frame * ray;
            let is_blocked = self.blockers.block(position + direction * RAY_START, direction);
            let light = if is_blocked {
                Light::default()
            } else {
                harmonics((self.from_world * direction).normalize_or_zero())
            };
            sum.add(light, weight);
        }
        sum.mean()
    }

    /// The light at points all over a face, weighted for each of its corners by how near they are.
    fn near_corners(&self, face: usize, rays: &[(Vec3, f32)]) -> [Sum; 3] {
        let mut sums = [Sum::default(); 3];
        if self.mesh.faces[face].smoothing_groups == 0 {
            return sums;
        }
        let corners = corner_positions(self.mesh, face).map(|corner| self.to_world.transform_point3(corner));
        let [a, b, c] = corners;
        let reach = a.distance(b).max(a.distance(c));
        let area = (b - a).cross(c - a).length() / 2.0;
        let count = (area * POINTS_PER_SQUARE_METRE).ceil().min(MOST_POINTS_PER_FACE) as usize;
        for number in 0..count {
            let in_square = (EVEN_STEP * number as f32 + 1.0 / 3.0).fract();
            let shares = if in_square.element_sum() > 1.0 { 1.0 - in_square } else { in_square };
            let between = |[a, b, c]: [Vec3; 3]| a + (b - a) * shares.x + (c - a) * shares.y;
            let point = between(corners);
            let light = self.light_at(point, between(corner_values(self.normals, face)), rays);
            for (sum, corner) in sums.iter_mut().zip(corners) {
                sum.add(light, (1.0 - point.distance(corner) / reach).max(0.0));
            }
        }
        sums
    }
}
