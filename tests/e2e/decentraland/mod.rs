//! Decentraland scenes. The expected bytes and hashes in `tests/data/decentraland` come from the official SDK.

mod check;
mod compile;
mod export;
mod limits;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::fixture::Scratch;

fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/decentraland").join(name)
}

fn scene_json(parcels: &[&str]) -> String {
    json!({"main": "game.js", "scene": {"base": "0,0", "parcels": parcels}}).to_string()
}

/// A sound project of one parcel, with no entities.
fn empty_scene() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("scene.json", scene_json(&["0,0"])).write("game.js", "");
    scratch
}

/// Each component is a name and the JSON values of its entities.
fn composite(components: &[(&str, &[(u32, Value)])]) -> String {
    let data = |values: &[(u32, Value)]| -> Value {
        values.iter().map(|(id, value)| (id.to_string(), json!({"json": value}))).collect()
    };
    let components: Value =
        components.iter().map(|(name, values)| json!({"name": name, "data": data(values)})).collect();
    format!("{:#}", json!({"version": 1, "components": components}))
}

/// The data of each component in a CRDT file, by its name.
fn dump(scratch: &Scratch, file: &str) -> Value {
    let dumped = scratch.ok(&["scene", "dump", file]).json();
    dumped["components"]
        .as_array()
        .unwrap()
        .iter()
        .map(|each| (each["name"].as_str().unwrap(), each["data"].clone()))
        .collect()
}

fn edit(scratch: &Scratch, file: &str, old: &str, new: &str) {
    let text = String::from_utf8(scratch.read(file)).unwrap();
    assert!(text.contains(old), "{file} lacks {old}");
    scratch.write(file, text.replace(old, new));
}

/// One CRDT message.
fn message(kind: u32, numbers: &[u32], data: Option<&[u8]>) -> Vec<u8> {
    let numbers = numbers.iter().copied().chain(data.map(|data| data.len() as u32));
    let body: Vec<_> = numbers.flat_map(u32::to_le_bytes).chain(data.unwrap_or_default().iter().copied()).collect();
    [&(body.len() as u32 + 8).to_le_bytes()[..], &kind.to_le_bytes(), &body].concat()
}
