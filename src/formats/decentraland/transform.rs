//! `core::Transform`: ten floats and the parent, little-endian.

use serde_json::{Map, Value, json};

use super::float_to_json;
use crate::bytes::{Put, Reader};
use crate::diagnostic::{Result, ensure};

pub const ID: u32 = 1;
pub const NAME: &str = "Transform";
pub const PARENT_KEY: &str = "parent";
/// Each vector's key, and its axes with the values that they have when left out.
pub const VECTORS: [(&str, &[(&str, f32)]); 3] = [
    ("position", &[("x", 0.0), ("y", 0.0), ("z", 0.0)]),
    ("rotation", &[("x", 0.0), ("y", 0.0), ("z", 0.0), ("w", 1.0)]),
    ("scale", &[("x", 1.0), ("y", 1.0), ("z", 1.0)]),
];
const SIZE: usize = 44;

#[derive(Clone, Copy, Debug)]
pub struct Transform {
    floats: [f32; 10],
    pub parent: u32,
}

impl Transform {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        ensure!(bytes.len() == SIZE, "a Transform has {SIZE} bytes, but this one has {}", bytes.len());
        let (mut reader, mut floats) = (Reader::new(bytes), [0.0; 10]);
        for float in &mut floats {
            *float = reader.f32()?;
        }
        Ok(Self { floats, parent: reader.u32()? })
    }

    pub fn to_bytes(self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(SIZE);
        bytes.put_f32s(&self.floats);
        bytes.put_u32(self.parent);
        bytes
    }

    pub fn to_json(self) -> Result<Value> {
        let (mut object, mut floats) = (Map::new(), self.floats.into_iter());
        for (key, axes) in VECTORS {
            let axes = axes.iter().zip(&mut floats).map(|(&(axis, _), float)| Ok((axis.into(), float_to_json(float)?)));
            object.insert(key.into(), axes.collect::<Result<Map<_, _>>>()?.into());
        }
        object.insert(PARENT_KEY.into(), json!(self.parent));
        Ok(object.into())
    }

    /// From the entity's space to its parent's.
    pub fn matrix(self) -> glam::Mat4 {
        let (position, scale) = (glam::Vec3::from_slice(&self.floats), glam::Vec3::from_slice(&self.floats[7..]));
        let rotation = glam::Vec4::from_slice(&self.floats[3..]).normalize_or(glam::Vec4::W);
        glam::Mat4::from_scale_rotation_translation(scale, glam::Quat::from_vec4(rotation), position)
    }
}
