//! The formats of a Decentraland SDK 7 scene.

pub mod crdt;
mod dump;
pub mod entity;
mod hash;
pub mod protobuf;
pub mod schema;
pub mod table;
pub mod transform;
pub mod wire;

pub use dump::Dump;
pub use hash::content_hash;
use serde_json::Value;

use crate::diagnostic::{Diagnostic, Result};
use table::CORE_PREFIX;

/// The most that a content server takes in one file.
pub const MAX_FILE_SIZE: u64 = 50_000_000;
/// The key that says which case of a one-of is chosen.
pub const CASE_KEY: &str = "$case";
/// The numbers below are the root, the player, the camera and other players.
pub const FIRST_SCENE_ENTITY: u32 = 512;
/// Stands before the id of a component whose name is not known.
pub const ID_PREFIX: char = '#';

/// An entity without its version.
pub fn entity_number(entity: u32) -> u32 {
    u32::from(entity as u16)
}

/// The id of a component that is not a core one.
pub fn custom_id(name: &str) -> u32 {
    const FIRST_CUSTOM_ID: u32 = 2048;
    let mut padded = name.as_bytes().to_vec();
    padded.resize(128, 0);
    crc32fast::hash(&padded).wrapping_add(FIRST_CUSTOM_ID)
}

/// A custom component's name cannot be had from its id.
pub fn component_name(id: u32) -> String {
    let core =
        table::component_with_id(id).map(|message| message.name).or((id == transform::ID).then_some(transform::NAME));
    core.map_or_else(|| format!("{ID_PREFIX}{id}"), |name| format!("{CORE_PREFIX}{name}"))
}

/// A core component's bytes as JSON. `None` for a custom one, and for bytes that JSON would not hold in full.
pub fn core_value(component: u32, bytes: &[u8]) -> Option<Value> {
    match component {
        transform::ID => transform::Transform::read(bytes).ok()?.to_json().ok(),
        _ => protobuf::decode(table::component_with_id(component)?, bytes, &mut schema::Budget::default()).ok(),
    }
}

/// The shortest decimal that gives the same float, so that 0.1 is not shown as 0.10000000149011612.
pub fn float_to_json(float: f32) -> Result<Value> {
    let shortest = float.to_string().parse().ok().filter(|&wide: &f64| wide as f32 == float);
    let number = serde_json::Number::from_f64(shortest.unwrap_or(float.into()));
    number.map(Value::Number).ok_or_else(|| Diagnostic::error(format!("a float is {float}")))
}
