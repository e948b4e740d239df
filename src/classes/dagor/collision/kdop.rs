//! k-DOPs: the solid between planes of fixed directions that just contain a mesh.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{IVec3, Mat3, Vec3, Vec4};

use super::convex::{self, MAX_PLANES};
use super::keys;
use super::node::Node;
use crate::blk::Block;
use crate::classes::dagor::collision_source::Shape;
use crate::classes::keys::Defaulted;
use crate::diagnostic::{Result, bail, ensure};

const SAME_DIRECTION: f32 = 0.001;

/// Replaces the node's mesh. Its sphere and box stay.
pub fn apply(block: &Block, node: &mut Node) -> Result<()> {
    ensure!(!node.mesh.vertices.is_empty(), "it has no vertices");
    let angle = |key: Defaulted<i32>| (key.get(block) as f32).to_radians();
    let turn = rotation(Vec3::Y, angle(keys::KDOP_TURN_Y))
        * rotation(Vec3::Z, angle(keys::KDOP_TURN_Z))
        * rotation(Vec3::X, angle(keys::KDOP_TURN_X));
    let plane = |direction: Vec3| {
        let normal = turn * direction;
        normal.extend(-node.mesh.vertices.iter().map(|vertex| vertex.dot(normal)).fold(f32::MIN, f32::max))
    };
    let mut planes: Vec<Vec4> = directions(block)?.into_iter().map(plane).collect();
    let mut polygons = convex::polygons(&planes, node.mesh.bounds())?;
    let percentage = keys::KDOP_CUT_OFF.get(block);
    if percentage > 0.0 {
        let areas: Vec<f64> = polygons.iter().map(|polygon| convex::area(polygon)).collect();
        let least = areas.iter().copied().fold(0.0, f64::max) * f64::from(percentage) / 100.0;
        planes = planes.into_iter().zip(areas).filter(|&(_, area)| area >= least).map(|(plane, _)| plane).collect();
        polygons = convex::polygons(&planes, node.mesh.bounds())
            .map_err(|error| error.with_help("lower `cutOffThreshold`"))?;
    }
    node.mesh = convex::sheet(&polygons).map_or_else(|| convex::solid(&polygons), Ok)?;
    node.shape = Shape::Convex;
    node.planes = planes;
    Ok(())
}

/// By the right-hand rule. `glam`'s own take their sines from the system.
fn rotation(axis: Vec3, angle: f32) -> Mat3 {
    let (sine, cosine) = libm::sincosf(angle);
    let turned = |from: Vec3| if from == axis { from } else { from * cosine + axis.cross(from) * sine };
    Mat3::from_cols(turned(Vec3::X), turned(Vec3::Y), turned(Vec3::Z))
}

fn directions(block: &Block) -> Result<Vec<Vec3>> {
    // The directions from a cube's centre to its faces have one component, to its edges two, to its corners three.
    let of_cube = |components: &[i32]| {
        let all = (0..27).map(|index| IVec3::new(index % 3, index / 3 % 3, index / 9) - 1);
        all.filter(|to| components.contains(&to.length_squared())).map(|to| to.as_vec3().normalize()).collect()
    };
    let steps = |key: Defaulted<i32>| -> Result<Vec<f32>> {
        let count = key.get(block);
        ensure!(
            (1..=MAX_PLANES as i32 - 2).contains(&count),
            "`{}:i` must be from 1 to {}",
            key.key.name,
            MAX_PLANES - 2
        );
        Ok((0..count).map(|step| TAU * step as f32 / count as f32).collect())
    };
    let prism = |axis: Vec3, sine: Vec3, cosine: Vec3| -> Result<Vec<Vec3>> {
        let ring = steps(keys::KDOP_SEGMENTS_X)?.into_iter().map(|angle| angle - FRAC_PI_2);
        Ok([axis, -axis]
            .into_iter()
            .chain(ring.map(|angle| sine * libm::sinf(angle) + cosine * libm::cosf(angle)))
            .collect())
    };
    match keys::KDOP_PRESET.get(block) {
        Some(0) => Ok(of_cube(&[1])),
        Some(1) => Ok(of_cube(&[1, 3])),
        Some(2) => Ok(of_cube(&[1, 2])),
        Some(3) => Ok(of_cube(&[1, 2, 3])),
        Some(4) => prism(Vec3::X, Vec3::Y, Vec3::Z),
        Some(5) => prism(Vec3::Y, Vec3::Z, Vec3::X),
        Some(6) => prism(Vec3::Z, Vec3::Y, Vec3::X),
        Some(7) => globe(&steps(keys::KDOP_SEGMENTS_Y)?, &steps(keys::KDOP_SEGMENTS_X)?),
        _ => bail!("`kdopPreset:i` must be from 0 to 7"),
    }
}

fn globe(about_z: &[f32], about_y: &[f32]) -> Result<Vec<Vec3>> {
    ensure!(about_z.len() * about_y.len() <= MAX_PLANES, "`kdopSegmentsX` times `kdopSegmentsY` is over {MAX_PLANES}");
    let mut directions: Vec<Vec3> = Vec::new();
    for (&y, &z) in about_y.iter().flat_map(|y| about_z.iter().map(move |z| (y, z))) {
        let direction = rotation(Vec3::Y, y) * (rotation(Vec3::Z, z) * Vec3::NEG_Y);
        if directions.iter().all(|known| known.distance(direction) >= SAME_DIRECTION) {
            directions.push(direction);
        }
    }
    Ok(directions)
}
