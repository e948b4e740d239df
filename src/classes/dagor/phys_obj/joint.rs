//! The joint between two bodies.

use glam::{Affine3, Vec3};

use super::{BodyNumbers, put_tagged};
use crate::blk::Block;
use crate::bytes::Put;
use crate::classes::dagor::resource::{keyword, required_text};
use crate::diagnostic::{Result, bail};
use crate::formats::resource::PutResource;

type PutFields = fn(&Joint<'_>, &mut Vec<u8>);

const TYPES: [(&str, (&[u8; 4], PutFields)); 4] = [
    ("rag_ball", (b"RJba", put_ball)),
    ("hinge", (b"RJhi", put_hinge)),
    ("revolution", (b"Jrev", put_revolute)),
    ("spherical", (b"Jsph", put_spherical)),
];

struct Joint<'a> {
    block: &'a Block,
    place: Affine3,
    /// In radians.
    min: Vec3,
    max: Vec3,
}

/// Appends nothing if it fails.
pub fn put(data: &mut Vec<u8>, block: &Block, body: u32, numbers: &BodyNumbers<'_>) -> Result<()> {
    let (tag, put_fields) = keyword("type", block.str("type").unwrap_or_default(), &TYPES)?;
    let name = required_text(block, "body")?;
    let Some(&other) = numbers.get(name).filter(|&&other| other != body) else {
        bail!("there is no other body `{name}`")
    };
    let [min, max] =
        ["minLimit", "maxLimit"].map(|key| Vec3::from(block.point3(key).unwrap_or_default().map(f32::to_radians)));
    let place = block.matrix("tm").map_or(Affine3::IDENTITY, |matrix| Affine3::from_cols_array(&matrix));
    put_tagged(data, tag, |data| {
        data.put_u32(body);
        data.put_u32(other);
        put_fields(&Joint { block, place, min, max }, data);
        data.put_str(block.str("name").unwrap_or_default());
    })
}

impl Joint<'_> {
    fn is_on(&self, key: &str) -> bool {
        self.block.bool(key) == Some(true)
    }

    fn put_numbers(&self, data: &mut Vec<u8>, keys: &[&str]) {
        keys.iter().for_each(|key| data.put_f32(self.block.real(key).unwrap_or(0.0)));
    }

    /// The fields that follow the axes of a revolute or spherical joint. `angle` is a key in degrees.
    fn put_limits(&self, data: &mut Vec<u8>, angle: &str) {
        data.put_f32s(&[self.min.x, self.max.x]);
        self.put_numbers(data, &["maxRestitution", "minRestitution"]);
        data.put_f32(self.block.real(angle).unwrap_or(0.0).to_radians());
    }

    fn put_switches(&self, data: &mut Vec<u8>) {
        data.put_u16(self.block.int("projType").unwrap_or(0) as u16);
        data.put_u16(u16::from(self.is_on("springEnabled")) | u16::from(self.is_on("limitsEnabled")) << 1);
    }
}

fn put_ball(joint: &Joint<'_>, data: &mut Vec<u8>) {
    let Joint { mut place, mut min, mut max, .. } = *joint;
    let is_mirrored = place.matrix3.determinant() < 0.0;
    if is_mirrored {
        place.matrix3.z_axis *= -1.0;
    }
    if is_mirrored != joint.is_on("swapLimZ") {
        std::mem::swap(&mut min.z, &mut max.z);
    }
    data.put_matrix(&place);
    data.put_vector(min);
    data.put_vector(max);
    joint.put_numbers(data, &["damping", "twistDamping", "stiffness"]);
}

fn put_hinge(joint: &Joint<'_>, data: &mut Vec<u8>) {
    let (axes, middle) = (joint.place.matrix3, joint.min.x.midpoint(joint.max.x));
    let rest = axes.x_axis * middle.cos() + axes.y_axis * middle.sin();
    [joint.place.translation, axes.z_axis, rest, axes.x_axis].into_iter().for_each(|vector| data.put_vector(vector));
    data.put_f32((joint.max.x - middle).abs());
    joint.put_numbers(data, &["damping", "stiffness"]);
}

fn put_revolute(joint: &Joint<'_>, data: &mut Vec<u8>) {
    data.put_vector(joint.place.translation);
    data.put_vector(joint.place.matrix3.z_axis);
    joint.put_limits(data, "projAngle");
    joint.put_numbers(data, &["projDistance", "spring"]);
    joint.put_switches(data);
    joint.put_numbers(data, &["damping"]);
}

fn put_spherical(joint: &Joint<'_>, data: &mut Vec<u8>) {
    let axes = joint.place.matrix3;
    [joint.place.translation, axes.x_axis, axes.z_axis].into_iter().for_each(|vector| data.put_vector(vector));
    joint.put_limits(data, "swingValue");
    joint.put_numbers(data, &["swingRestitution", "spring", "damping", "twistSpring", "twistDamping"]);
    joint.put_numbers(data, &["swingSpring", "swingDamper", "projDistance"]);
    joint.put_switches(data);
}
