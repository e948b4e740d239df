//! Masses, their centres and their inertia.

use std::f64::consts::PI;

use glam::{Affine3, DMat3, DVec3};

use crate::classes::dagor::geometry::{eigen, orthonormal};
use crate::formats::dag::Mesh;

/// As a share of the largest moment.
const ROUNDING: f64 = 1e-6;

/// In model space. At density 1, `amount` is the volume.
#[derive(Clone, Copy)]
pub struct Mass {
    pub amount: f64,
    centre: DVec3,
    /// About the centre, for each unit of `amount`.
    spread: DMat3,
}

/// The inertia of a unit of mass at this offset.
fn inertia_at(offset: DVec3) -> DMat3 {
    DMat3::from_diagonal(DVec3::splat(offset.length_squared()))
        - DMat3::from_cols(offset * offset.x, offset * offset.y, offset * offset.z)
}

impl Mass {
    pub fn of_box(centre: DVec3, size: DVec3, world: &Affine3) -> Self {
        let (axes, squares) = (orthonormal(&world.matrix3).as_dmat3(), size * size);
        let moments = DMat3::from_diagonal((squares.element_sum() - squares) / 12.0);
        Self { amount: size.element_product(), centre, spread: axes * moments * axes.transpose() }
    }

    pub fn of_sphere(centre: DVec3, radius: f64) -> Self {
        Self {
            amount: 4.0 / 3.0 * PI * (radius * radius * radius),
            centre,
            spread: DMat3::IDENTITY * (0.4 * radius * radius),
        }
    }

    /// The enclosed solid, summed from the tetrahedra between its faces and `inside`.
    /// A mirrored mesh has the same volume.
    pub fn of_mesh(inside: DVec3, mesh: &Mesh, world: &Affine3) -> Self {
        let (mut volume, mut moment, mut inertia) = (0.0, DVec3::ZERO, DMat3::ZERO);
        for face in &mesh.faces {
            let [a, b, c] =
                face.corners.map(|at| world.transform_point3(mesh.positions[at as usize]).as_dvec3() - inside);
            let part = a.dot(b.cross(c)) / 6.0;
            volume += part;
            moment += (a + b + c) * (part / 4.0);
            inertia += [a, b, c, a + b + c].into_iter().map(inertia_at).sum::<DMat3>() * (part / 20.0);
        }
        if volume == 0.0 {
            return Self { amount: 0.0, centre: inside, spread: DMat3::ZERO };
        }
        let offset = moment / volume;
        Self { amount: volume.abs(), centre: inside + offset, spread: inertia / volume - inertia_at(offset) }
    }
}

/// The masses as one: a frame at their centre along their principal axes, their sum, and the moments about those axes.
pub fn combine(masses: &[Mass]) -> (Affine3, f32, glam::Vec3) {
    let total = masses.iter().fold(0.0, |total, mass| total + mass.amount);
    let weight = |mass: &Mass| if total == 0.0 { 1.0 / masses.len() as f64 } else { mass.amount / total };
    let centre: DVec3 = masses.iter().map(|mass| mass.centre * weight(mass)).sum();
    let (moments, axes) =
        eigen(masses.iter().map(|mass| (mass.spread + inertia_at(mass.centre - centre)) * mass.amount).sum());

    // daBuild's order is largest, least, middle.
    let largest = moments.max_position();
    let (next, last) = ((largest + 1) % 3, (largest + 2) % 3);
    let (least, middle) = if moments[last] < moments[next] { (last, next) } else { (next, last) };
    let (x, y) = (axes.col(largest).as_vec3(), axes.col(least).as_vec3());
    let ordered = DVec3::new(moments[largest], moments[least], moments[middle]);
    // The moment about a thin rod's own axis is zero, and rounding must not make it negative.
    let ordered = ordered.map(|moment| if moment < 0.0 && moment > -ROUNDING * ordered.x { 0.0 } else { moment });
    (Affine3::from_cols(x, y, x.cross(y), centre.as_vec3()), total as f32, ordered.as_vec3())
}
