//! The joint between two bodies.

use glam::{Affine3, Vec3};

use super::keys::{self, JointType};
use super::{BodyNumbers, put_tagged};
use crate::blk::Block;
use crate::bytes::Put;
use crate::classes::keys::Defaulted;
use crate::diagnostic::{Result, bail};
use crate::formats::resource::PutResource;

type PutFields = fn(&Joint<'_>, &mut Vec<u8>);

struct Joint<'a> {
    block: &'a Block,
    place: Affine3,
    /// In radians.
    min: Vec3,
    max: Vec3,
}

/// Appends nothing if it fails.
pub fn put(data: &mut Vec<u8>, block: &Block, body: u32, numbers: &BodyNumbers<'_>) -> Result<()> {
    let (tag, put_fields): (_, PutFields) = match keys::JOINT_TYPE.get(block)? {
        JointType::Ball => (b"RJba", put_ball),
        JointType::Hinge => (b"RJhi", put_hinge),
        JointType::Revolute => (b"Jrev", put_revolute),
        JointType::Spherical => (b"Jsph", put_spherical),
    };
    let name = keys::OTHER_BODY.required(block)?;
    let Some(&other) = numbers.get(name).filter(|&&other| other != body) else {
        bail!("there is no other body `{name}`")
    };
    let [min, max] =
        [keys::LOWER_LIMITS, keys::UPPER_LIMITS].map(|key| Vec3::from(key.get(block).map(f32::to_radians)));
    let place = keys::PLACE.get(block).map_or(Affine3::IDENTITY, |matrix| Affine3::from_cols_array(&matrix));
    put_tagged(data, tag, |data| {
        data.put_u32(body);
        data.put_u32(other);
        put_fields(&Joint { block, place, min, max }, data);
        data.put_str(keys::JOINT_NAME.get(block));
    })
}

impl Joint<'_> {
    fn put_numbers(&self, data: &mut Vec<u8>, keys: &[Defaulted<f32>]) {
        for key in keys {
            data.put_f32(key.get(self.block));
        }
    }

    /// The fields that follow the axes of a revolute or spherical joint. `angle` is a key in degrees.
    fn put_limits(&self, data: &mut Vec<u8>, angle: Defaulted<f32>) {
        data.put_f32s(&[self.min.x, self.max.x]);
        self.put_numbers(data, &[keys::GREATEST_RESTITUTION, keys::LEAST_RESTITUTION]);
        data.put_f32(angle.get(self.block).to_radians());
    }

    fn put_switches(&self, data: &mut Vec<u8>) {
        data.put_u16(keys::PROJECTION_TYPE.get(self.block) as u16);
        data.put_u16(u16::from(keys::HAS_SPRING.get(self.block)) | u16::from(keys::HAS_LIMITS.get(self.block)) << 1);
    }
}

fn put_ball(joint: &Joint<'_>, data: &mut Vec<u8>) {
    let Joint { mut place, mut min, mut max, .. } = *joint;
    let is_mirrored = place.matrix3.determinant() < 0.0;
    if is_mirrored {
        place.matrix3.z_axis *= -1.0;
    }
    if is_mirrored != keys::SWAP_Z_LIMITS.get(joint.block) {
        std::mem::swap(&mut min.z, &mut max.z);
    }
    data.put_matrix(&place);
    data.put_vector(min);
    data.put_vector(max);
    joint.put_numbers(data, &[keys::DAMPING, keys::TWIST_DAMPING, keys::STIFFNESS]);
}

fn put_hinge(joint: &Joint<'_>, data: &mut Vec<u8>) {
    let (axes, middle) = (joint.place.matrix3, joint.min.x.midpoint(joint.max.x));
    let rest = axes.x_axis * libm::cosf(middle) + axes.y_axis * libm::sinf(middle);
    [joint.place.translation, axes.z_axis, rest, axes.x_axis].into_iter().for_each(|vector| data.put_vector(vector));
    data.put_f32((joint.max.x - middle).abs());
    joint.put_numbers(data, &[keys::DAMPING, keys::STIFFNESS]);
}

fn put_revolute(joint: &Joint<'_>, data: &mut Vec<u8>) {
    data.put_vector(joint.place.translation);
    data.put_vector(joint.place.matrix3.z_axis);
    joint.put_limits(data, keys::PROJECTION_ANGLE);
    joint.put_numbers(data, &[keys::PROJECTION_DISTANCE, keys::SPRING]);
    joint.put_switches(data);
    joint.put_numbers(data, &[keys::DAMPING]);
}

fn put_spherical(joint: &Joint<'_>, data: &mut Vec<u8>) {
    let axes = joint.place.matrix3;
    [joint.place.translation, axes.x_axis, axes.z_axis].into_iter().for_each(|vector| data.put_vector(vector));
    joint.put_limits(data, keys::SWING_ANGLE);
    joint.put_numbers(
        data,
        &[keys::SWING_RESTITUTION, keys::SPRING, keys::DAMPING, keys::TWIST_SPRING, keys::TWIST_DAMPING],
    );
    joint.put_numbers(data, &[keys::SWING_SPRING, keys::SWING_DAMPER, keys::PROJECTION_DISTANCE]);
    joint.put_switches(data);
}
