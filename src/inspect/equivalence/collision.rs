//! Collisions: the same nodes with the same triangles, and convex solids that fill the same space.

use glam::{Vec3, Vec4};
use indexmap::IndexMap;

use super::numbers::{TOLERANCE, near, same, same_names, signed_volume, similar_spheres, within};
use super::triangles::{self, Columns, Mesh};
use crate::diagnostic::{Result, ensure};
use crate::formats::collision::{CONVEX, Collision, Node, SHAPES};

/// A convex solid is made of intersected planes, or of a hull, with less precision.
const SOLID_TOLERANCE: f32 = 1e-3;
/// Of two sets of hulls around one mesh, each must fill this much of the other.
const LEAST_OVERLAP: f32 = 0.8;
const SAMPLES_PER_AXIS: usize = 32;

pub fn compare(old: &Collision, new: &Collision) -> Result<()> {
    same("version of the raw form", old.raw_version, new.raw_version)?;
    same("flags", old.flags, new.flags)?;
    let [before, now] = [old, new].map(families);
    same_names("nodes", before.keys().copied(), now.keys().copied())?;
    for ((name, before), now) in before.iter().zip(now.values()) {
        compare_families(before, now).map_err(|difference| difference.about(format_args!("node `{name}`")))?;
    }
    near("box", &old.bounds, &new.bounds)?;
    similar_spheres(old.sphere, new.sphere)
}

/// The nodes of each name. A mesh that was cut into hulls has `NAME`, `NAME_ch01` and so on.
fn families(collision: &Collision) -> IndexMap<&str, Vec<&Node>> {
    let mut families: IndexMap<&str, Vec<&Node>> = IndexMap::new();
    for node in &collision.nodes {
        families.entry(hull_owner(node).unwrap_or(&node.name)).or_default().push(node);
    }
    // Cooked nodes are sorted by size, which leaves equal ones in any order.
    if collision.raw_version.is_none() {
        families.sort_keys();
    }
    families
}

fn hull_owner(node: &Node) -> Option<&str> {
    let (owner, number) = node.name.rsplit_once("_ch")?;
    (node.shape == CONVEX && number.len() >= 2 && number.bytes().all(|byte| byte.is_ascii_digit())).then_some(owner)
}

fn compare_families(old: &[&Node], new: &[&Node]) -> Result<()> {
    let all = || old.iter().chain(new);
    if all().any(|node| hull_owner(node).is_some()) && all().all(|node| node.shape == CONVEX) {
        all().try_for_each(|node| compare_settings(old[0], node))?;
        return compare_hulls(old, new);
    }
    same("number of nodes with this name", old.len(), new.len())?;
    old.iter().zip(new).try_for_each(|(before, now)| compare_nodes(before, now))
}

fn compare_settings(old: &Node, new: &Node) -> Result<()> {
    same("shape", SHAPES[usize::from(old.shape)], SHAPES[usize::from(new.shape)])?;
    same("material", &old.material, &new.material)?;
    same("behaviour", old.behaviour, new.behaviour)?;
    let tolerance = if old.shape == CONVEX { SOLID_TOLERANCE } else { TOLERANCE };
    within("matrix", &old.matrix, &new.matrix, tolerance)?;
    within("matrix in its bone", &old.bone_matrix, &new.bone_matrix, tolerance)?;
    same("class of its matrix", old.matrix_class, new.matrix_class)?;
    within("largest scale", &[old.largest_scale], &[new.largest_scale], 2.0 * SOLID_TOLERANCE)
}

fn compare_nodes(old: &Node, new: &Node) -> Result<()> {
    compare_settings(old, new)?;
    if old.vertices.is_empty() && new.vertices.is_empty() {
        // The box and the sphere are the shape itself.
        near("box", &old.bounds, &new.bounds)?;
        return within("sphere", &old.sphere, &new.sphere, 2.0 * SOLID_TOLERANCE);
    }
    if old.shape == CONVEX {
        compare_solids(old, new)?;
    } else {
        let [before, now] = [old, new].map(|node| Mesh {
            numbers: node.vertices.iter().flat_map(Vec3::to_array).collect(),
            triangles: node.faces.clone(),
        });
        let columns =
            Columns { tolerances: vec![TOLERANCE * size(old); 3], position: 0..3, names: vec!["position".into(); 3] };
        triangles::compare(&before, &now, &columns)?;
    }
    within("box", &old.bounds, &new.bounds, if old.shape == CONVEX { SOLID_TOLERANCE } else { TOLERANCE })?;
    similar_spheres(old.sphere, new.sphere)
}

fn size(node: &Node) -> f32 {
    node.vertices.iter().map(|vertex| vertex.abs().max_element()).fold(1.0, f32::max)
}

/// How its sides are cut into triangles is free, and so are repeated planes.
fn compare_solids(old: &Node, new: &Node) -> Result<()> {
    let are_alike = |before: Vec<Vec4>, now: Vec<Vec4>, slack: f32| {
        let covers = |some: &[Vec4], others: &[Vec4]| {
            some.iter().all(|one| others.iter().any(|other| one.abs_diff_eq(*other, slack)))
        };
        covers(&before, &now) && covers(&now, &before)
    };
    let corners = |node: &Node| node.vertices.iter().map(|vertex| vertex.extend(0.0)).collect();
    let planes = |node: &Node| node.planes.iter().map(|plane| plane / plane.truncate().length()).collect();
    let slack = SOLID_TOLERANCE * size(old);
    ensure!(are_alike(corners(old), corners(new), slack), "its solid has other corners");
    ensure!(are_alike(planes(old), planes(new), 3.0 * slack), "its solid has other planes");
    let volume = |node: &Node| {
        let centre = node.vertices.iter().sum::<Vec3>() / node.vertices.len() as f32;
        signed_volume(node.triangles().map(|corners| corners.map(|corner| corner - centre))) / 6.0
    };
    within("volume within its faces", &[volume(old)], &[volume(new)], 3.0 * SOLID_TOLERANCE)
}

fn compare_hulls(old: &[&Node], new: &[&Node]) -> Result<()> {
    let vertices = || old.iter().chain(new).flat_map(|node| node.vertices.iter().copied());
    let least = vertices().fold(Vec3::MAX, Vec3::min);
    let extent = vertices().fold(Vec3::MIN, Vec3::max) - least;
    let holds = |hulls: &[&Node], point: Vec3| {
        hulls.iter().any(|hull| hull.planes.iter().all(|plane| plane.dot(point.extend(1.0)) <= 0.0))
    };
    let (mut in_old, mut in_new, mut in_both) = (0_usize, 0_usize, 0_usize);
    for sample in 0..SAMPLES_PER_AXIS.pow(3) {
        let cell = [0, 1, 2].map(|axis| (sample / SAMPLES_PER_AXIS.pow(axis) % SAMPLES_PER_AXIS) as f32 + 0.5);
        let point = least + extent * Vec3::from(cell) / SAMPLES_PER_AXIS as f32;
        let [is_in_old, is_in_new] = [old, new].map(|hulls| holds(hulls, point));
        in_old += usize::from(is_in_old);
        in_new += usize::from(is_in_new);
        in_both += usize::from(is_in_old && is_in_new);
    }
    let larger = in_old.max(in_new) as f32;
    ensure!(
        in_both as f32 >= LEAST_OVERLAP * larger,
        "its hulls share only {:.0}% of their space",
        100.0 * in_both as f32 / larger
    );
    Ok(())
}
