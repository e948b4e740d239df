//! Comparisons that say what differs, as `what: old -> new`.

use std::fmt::{Debug, Display};

use glam::Vec3;

use crate::blk::{Block, Value, write};
use crate::diagnostic::{Result, bail, ensure};
use crate::text::shortened;

/// Of a number, times its size where that is above 1.
pub const TOLERANCE: f32 = 1e-4;

pub fn is_near(old: f32, new: f32, tolerance: f32) -> bool {
    old.to_bits() == new.to_bits() || (old - new).abs() <= tolerance * old.abs().max(1.0)
}

pub fn are_near(old: &[f32], new: &[f32], tolerance: f32) -> bool {
    old.len() == new.len() && old.iter().zip(new).all(|(&old, &new)| is_near(old, new, tolerance))
}

pub fn shown(numbers: &[f32]) -> String {
    match numbers {
        [] => "none".to_owned(),
        [only] => write::six_digits(*only),
        _ => format!("({})", numbers.iter().map(|&number| write::six_digits(number)).collect::<Vec<_>>().join(", ")),
    }
}

pub fn same<T: PartialEq + Debug>(what: impl Display, old: T, new: T) -> Result<()> {
    ensure!(old == new, "{what}: {} -> {}", shortened(&format!("{old:?}")), shortened(&format!("{new:?}")));
    Ok(())
}

pub fn near(what: impl Display, old: &[f32], new: &[f32]) -> Result<()> {
    within(what, old, new, TOLERANCE)
}

pub fn within(what: impl Display, old: &[f32], new: &[f32], tolerance: f32) -> Result<()> {
    ensure!(are_near(old, new, tolerance), "{what}: {} -> {}", shown(old), shown(new));
    Ok(())
}

/// For lists of names, in which the first that differs says more than the start of both.
pub fn same_names<'a>(
    what: &str,
    old: impl Iterator<Item = &'a str>,
    new: impl Iterator<Item = &'a str>,
) -> Result<()> {
    let (old, new): (Vec<_>, Vec<_>) = (old.collect(), new.collect());
    if old == new {
        return Ok(());
    }
    let lacking = |names: &[&'a str], others: &[&str]| {
        let others = rustc_hash::FxHashSet::from_iter(others);
        names.iter().copied().find(|name| !others.contains(name))
    };
    match (lacking(&old, &new), lacking(&new, &old)) {
        (Some(gone), Some(added)) => bail!("{what}: `{gone}` -> `{added}`"),
        (Some(gone), None) => bail!("{what}: `{gone}` is gone"),
        (None, Some(added)) => bail!("{what}: `{added}` is new"),
        (None, None) if old.len() == new.len() => bail!("{what}: they are in another order"),
        (None, None) => same(format_args!("number of {what}"), old.len(), new.len()),
    }
}

/// Many spheres hold the same geometry about as tightly, and the game only culls by them.
pub fn similar_spheres(old: [f32; 4], new: [f32; 4]) -> Result<()> {
    const MOST_RATIO: f32 = 1.7;
    let (smaller, larger) = (old[3].min(new[3]), old[3].max(new[3]));
    let distance = Vec3::from_slice(&old).distance(Vec3::from_slice(&new));
    let is_similar = larger <= MOST_RATIO * smaller + 1e-3 && distance <= larger / 2.0 + 1e-3;
    ensure!(is_similar || are_near(&old, &new, TOLERANCE), "sphere: {} -> {}", shown(&old), shown(&new));
    Ok(())
}

/// The same entries in the same order, with real numbers within `tolerance`.
pub fn same_trees(old: &Block, new: &Block, tolerance: f32) -> Result<()> {
    let [old_keys, new_keys] = [old, new].map(|block| block.params.iter().map(|param| param.name.as_str()));
    same_names("keys", old_keys, new_keys)?;
    for (before, now) in old.params.iter().zip(&new.params) {
        same_values(&before.name, &before.value, &now.value, tolerance)?;
    }
    let [old_names, new_names] = [old, new].map(|block| block.blocks.iter().map(|child| child.name.as_str()));
    same_names("parts", old_names, new_names)?;
    for (before, now) in old.blocks.iter().zip(&new.blocks) {
        same_trees(before, now, tolerance).map_err(|difference| difference.about(&before.name))?;
    }
    Ok(())
}

pub fn same_values(what: &str, old: &Value, new: &Value, tolerance: f32) -> Result<()> {
    if let (Some(old), Some(new)) = (old.reals(), new.reals()) {
        return within(what, old, new, tolerance);
    }
    ensure!(old == new, "{what}: {} -> {}", shortened(&write::value(old)), shortened(&write::value(new)));
    Ok(())
}

/// Six times the volume that closed triangles hold. Its sign tells the winding.
pub fn signed_volume(triangles: impl Iterator<Item = [Vec3; 3]>) -> f32 {
    triangles.map(|[a, b, c]| a.cross(b).dot(c)).sum()
}
