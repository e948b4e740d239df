//! What a model has besides its meshes: boxes, spheres, occluders and an impostor's outline.

use glam::Vec3;

use crate::diagnostic::{Result, ensure};
use crate::formats::model::read::{Impostor, Model, Statics};
use crate::inspect::equivalence::numbers::{TOLERANCE, are_near, near, same, shown, similar_spheres, within};

/// A voxel LOD's hull is free, and the bounds follow it.
const TOLERANCE_WITH_VOXELS: f32 = 0.25;
/// daBuild finds an automatic occluder on a grid of 512 pixels, and may be four of them off.
const OCCLUDER_SHARE: f32 = 4.0 / 512.0;
/// Of the longest side.
const HULL_TOLERANCE: f32 = 1e-3;
const HULL_DIRECTIONS: usize = 2000;

fn optional<const N: usize>(numbers: &Option<[f32; N]>) -> &[f32] {
    numbers.as_ref().map_or(&[], |numbers| numbers)
}

pub fn compare(old: &Model, new: &Model) -> Result<()> {
    let has_voxels = old.lods.iter().flat_map(|lod| &lod.meshes).any(|mesh| mesh.voxels.is_some());
    let tolerance = if has_voxels { TOLERANCE_WITH_VOXELS } else { TOLERANCE };
    within("box", &old.bounds, &new.bounds, tolerance)?;
    near("packing of positions", optional(&old.packing), optional(&new.packing))?;
    let (Some(before), Some(now)) = (&old.statics, &new.statics) else { return Ok(()) };
    within("radius about the origin", &[before.reach], &[now.reach], tolerance)?;
    similar_spheres(before.sphere, now.sphere)?;
    near("floater box", optional(&before.floater_box), optional(&now.floater_box))?;
    compare_occluders(before, now, old.bounds)?;
    same(
        "impostor marks",
        (before.impostor_marks, before.impostor.is_some()),
        (now.impostor_marks, now.impostor.is_some()),
    )?;
    match (&before.impostor, &now.impostor) {
        (Some(before), Some(now)) => compare_impostors(before, now).map_err(|difference| difference.about("impostor")),
        _ => Ok(()),
    }
}

fn compare_occluders(old: &Statics, new: &Statics, bounds: [f32; 6]) -> Result<()> {
    let slack = |side: usize| ((bounds[side % 3 + 3] - bounds[side % 3]).ceil() + 2.0) * OCCLUDER_SHARE;
    let is_close =
        |(before, now): ([f32; 6], [f32; 6])| (0..6).all(|side| (before[side] - now[side]).abs() <= slack(side));
    if !old.occluder_box.zip(new.occluder_box).is_some_and(is_close) {
        near("occluder box", optional(&old.occluder_box), optional(&new.occluder_box))?;
    }
    let before = optional(&old.occluder_quad);
    let mut now = optional(&new.occluder_quad).to_vec();
    // Any corner may be the first.
    for _ in 0..now.len() / 3 {
        if !are_near(before, &now, TOLERANCE) {
            now.rotate_left(3);
        }
    }
    near("occluder quad", before, &now)
}

fn compare_impostors(old: &Impostor, new: &Impostor) -> Result<()> {
    near("bottom, top, radius, leaf size and aspect", &old.measures, &new.measures)?;
    same("whether it has a hull", !old.hull.is_empty(), !new.hull.is_empty())?;
    let extent = |hull: &[[f32; 3]], direction: Vec3| {
        hull.iter().map(|&point| direction.dot(point.into())).fold(f32::MIN, f32::max)
    };
    let longest =
        Vec3::AXES.map(|axis| extent(&old.hull, axis) + extent(&old.hull, -axis)).into_iter().fold(0.0, f32::max);
    for direction in directions() {
        let gap = extent(&new.hull, direction) - extent(&old.hull, direction);
        ensure!(
            gap.abs() <= HULL_TOLERANCE * longest + 1e-5,
            "its hull reaches {gap:+} further towards {}",
            shown(&direction.to_array())
        );
    }
    let size = old.leaves.as_flattened().iter().fold(1.0_f32, |size, number| size.max(number.abs()));
    let covers = |leaves: &[[f32; 6]], others: &[[f32; 6]]| {
        let is_alike = |leaf: &[f32; 6], other: &[f32; 6]| {
            leaf.iter().zip(other).all(|(left, right)| (left - right).abs() <= TOLERANCE * size)
        };
        leaves.iter().all(|leaf| others.iter().any(|other| is_alike(leaf, other)))
    };
    ensure!(covers(&old.leaves, &new.leaves) && covers(&new.leaves, &old.leaves), "its leaves have other corners");
    Ok(())
}

/// Spread evenly over the sphere, along a spiral.
fn directions() -> impl Iterator<Item = Vec3> {
    const GOLDEN_ANGLE: f32 = 2.399_963;
    (0..HULL_DIRECTIONS).map(|step| {
        let height = 1.0 - (2 * step + 1) as f32 / HULL_DIRECTIONS as f32;
        let around = glam::Vec2::from_angle(step as f32 * GOLDEN_ANGLE) * (1.0 - height * height).sqrt();
        around.extend(height)
    })
}
