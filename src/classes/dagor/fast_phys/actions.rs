//! The bytes of each action. `None` stands for an action that has nothing to do.

use glam::Vec3;

use super::keys::{self, Constraint, MOVING_GROUP, ObjectAction};
use super::objects::{Bone, Clipper, Objects, Point};
use crate::blk::Block;
use crate::bytes::Put;
use crate::classes::dagor::geometry::matrix_from_columns;
use crate::classes::dagor::skeleton::Node;
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::resource::PutResource;

/// Lengths are given in percent.
const WHOLE: f32 = 100.0;
const LEAST_SEGMENTS: i32 = 2;

/// The numbers are the game's.
enum Code {
    Integrate = 1,
    InitPoint = 2,
    LinkPoint = 3,
    FixedLength = 4,
    LengthRange = 5,
    Control = 6,
    ClipBySphere = 7,
    ClipByCylinder = 8,
    AngularSpring = 9,
    Cone = 10,
    LookAt = 11,
    Hinge = 12,
}

fn start(code: Code, numbers: &[u32]) -> Vec<u8> {
    [code as u32].iter().chain(numbers).flat_map(|word| word.to_le_bytes()).collect()
}

fn put_node(bytes: &mut Vec<u8>, node: Option<&Node>) {
    bytes.put_str(node.map_or("", |node| &node.name));
}

pub fn integrator(objects: &Objects<'_>) -> Option<Vec<u8>> {
    let first = objects.points.partition_point(|point| point.group < MOVING_GROUP) as u32;
    let end = objects.points.partition_point(|point| point.group <= MOVING_GROUP) as u32;
    (first < end).then(|| start(Code::Integrate, &[first, end]))
}

/// Fails if the action or its object is not known.
pub fn of_object(objects: &Objects<'_>, action: &Block) -> Result<Option<Vec<u8>>> {
    let object = keys::ACTION_OBJECT.get(action);
    let missing = |class: &str| Diagnostic::error(format!("there is no {class} `{object}`"));
    let point = || objects.point(object).ok_or_else(|| missing("point"));
    let of_bone = |make: fn(&Bone<'_>, [&Point<'_>; 2]) -> Option<Vec<u8>>| {
        let bone = objects.bone(object).ok_or_else(|| missing("bone"))?;
        Ok(make(bone, objects.ends(bone).ok_or_else(|| missing("pair of points for the bone"))?))
    };
    let name = keys::ACTION_NAME.get(action)?;
    match name {
        ObjectAction::InitPoint => Ok(Some(place(Code::InitPoint, point()?))),
        ObjectAction::LinkPoint => {
            point().map(|point| (point.is_pinned() && point.node.is_some()).then(|| place(Code::LinkPoint, point)))
        }
        ObjectAction::Constrain => of_bone(constraint),
        ObjectAction::Control => of_bone(control),
        ObjectAction::Spring => of_bone(spring),
        ObjectAction::Clip => Ok(clip(objects, objects.clipper(object).ok_or_else(|| missing("clipper"))?)),
    }
}

fn place(code: Code, point: &Point<'_>) -> Vec<u8> {
    let mut bytes = start(code, &[point.number]);
    bytes.put_vector(point.local);
    put_node(&mut bytes, point.node);
    bytes
}

fn constraint(bone: &Bone<'_>, ends: [&Point<'_>; 2]) -> Option<Vec<u8>> {
    let block = keys::CONSTRAINT.get(bone.block);
    let angle = keys::LIMIT_ANGLE.get(block);
    let (code, has_limit) = match bone.constraint {
        Constraint::Length => (Code::LengthRange, false),
        Constraint::Hinge => (Code::Hinge, true),
        Constraint::Directional if angle > 0.0 => (Code::Cone, true),
        Constraint::Directional => (Code::FixedLength, false),
    };
    let mut bytes = start(code, &ends.map(|end| end.number));
    if bone.constraint == Constraint::Length {
        bytes.put_f32s(&[keys::LEAST_LENGTH, keys::GREATEST_LENGTH].map(|key| key.get(block) / WHOLE));
    } else {
        bytes.put_f32(keys::CONSTRAINT_DAMPING.get(block));
    }
    if has_limit {
        bytes.put_f32s(&keys::LIMIT_AXIS.get(block));
        bytes.put_f32(libm::cosf(angle.to_radians()));
        bytes.put_str(&bone.node.name);
    }
    (!ends[1].is_pinned()).then_some(bytes)
}

fn control(bone: &Bone<'_>, ends: [&Point<'_>; 2]) -> Option<Vec<u8>> {
    let block = keys::CONTROL.get(bone.block);
    let code = if keys::LOOKS_AT.get(block) { Code::LookAt } else { Code::Control };
    let mut bytes = start(code, &ends.map(|end| end.number));
    bytes.put_f32s(&keys::BONE_AXIS.get(block));
    bytes.put_f32s(&bone.node.local.matrix3.to_cols_array());
    bytes.put_str(&bone.node.name);
    Some(bytes)
}

fn spring(bone: &Bone<'_>, ends: [&Point<'_>; 2]) -> Option<Vec<u8>> {
    let block = keys::SPRING.get(bone.block);
    let stiffness = keys::STIFFNESS.get(block);
    if stiffness <= 0.0 || ends[1].is_pinned() {
        return None;
    }
    let axis = Vec3::from(keys::SPRING_AXIS.get(block));
    let mut bytes = start(Code::AngularSpring, &ends.map(|end| end.number));
    bytes.put_vector(axis);
    bytes.put_vector(bone.node.local.transform_vector3(axis).normalize_or_zero());
    bytes.put_str(&bone.node.name);
    bytes.put_f32(stiffness);
    Some(bytes)
}

fn clip(objects: &Objects<'_>, clipper: &Clipper<'_>) -> Option<Vec<u8>> {
    let block = clipper.block;
    let place = matrix_from_columns(block, keys::PLACE.stem());
    let radius = keys::RADIUS.get(block);
    let segment = radius * keys::SEGMENT_LENGTH.get(block) / WHOLE;
    let points: Vec<_> =
        keys::POINT.all(keys::CLIPPED_POINTS.get(block)).filter_map(|(name, _)| objects.point(name)).collect();
    let lines: Vec<_> = keys::LINE
        .all(keys::CLIPPED_LINES.get(block))
        .filter_map(|(name, _)| objects.ends(objects.bone(name)?))
        .collect();

    let mut bytes = start(if clipper.is_cylinder { Code::ClipByCylinder } else { Code::ClipBySphere }, &[]);
    put_node(&mut bytes, clipper.node);
    bytes.put_vector(place.translation);
    bytes.put_vector(place.matrix3.y_axis);
    if clipper.is_cylinder {
        bytes.put_vector(place.matrix3.z_axis);
    }
    bytes.put_f32s(&[radius, (90.0 - keys::ANGLE.get(block) / 2.0).to_radians()]);
    bytes.put_u32(points.len() as u32);
    points.iter().for_each(|point| bytes.put_u32(point.number));
    bytes.put_u32(lines.len() as u32);
    for [first, second] in &lines {
        let segments =
            if segment > 0.0 { (first.position().distance(second.position()) / segment).ceil() as i32 } else { 0 };
        bytes.put_u32(first.number);
        bytes.put_u32(second.number);
        bytes.put_i32(segments.max(LEAST_SEGMENTS));
    }
    (!points.is_empty() || !lines.is_empty()).then_some(bytes)
}
