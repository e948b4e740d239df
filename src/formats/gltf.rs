//! Opens a glTF or GLB file. Nothing in it is validated, so its indices must be looked up, never trusted.

use std::borrow::Cow;
use std::path::Path;

use gltf::Glb;
use gltf::json::Root;
use serde_json::{Value, json};

use crate::bytes::Reader;
use crate::diagnostic::{Diagnostic, Location, Result};

const BINARY_MARK: &[u8] = b"glTF";
const BINARY_HEADER_SIZE: u32 = 12;
const LENGTH_OFFSET: usize = 8;
const UTF8_MARK: &[u8] = b"\xEF\xBB\xBF";
const LISTS_READ: [&str; 7] = ["accessors", "buffers", "bufferViews", "images", "meshes", "nodes", "scenes"];

/// The scenes, meshes and files of a model. Of its materials and animations, only the names are there.
pub struct Gltf<'a> {
    pub root: Root,
    /// The binary chunk of a GLB.
    pub blob: Option<Cow<'a, [u8]>>,
}

/// The two parts of a file.
pub struct Container<'a> {
    pub json: Value,
    /// The binary chunk of a GLB.
    pub blob: Option<Cow<'a, [u8]>>,
}

pub fn read<'a>(bytes: &'a [u8], path: &Path) -> Result<Gltf<'a>> {
    let Container { json, blob } = open(bytes, path)?;
    let root = serde_json::from_value(reduced(json)).map_err(|error| unreadable(&error).in_file(path))?;
    Ok(Gltf { root, blob })
}

fn unreadable(cause: &dyn std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("this model cannot be read as glTF: {cause}")).with_help("export it again")
}

pub fn open<'a>(bytes: &'a [u8], path: &Path) -> Result<Container<'a>> {
    let whole_file = Location::of_file(path);
    let is_binary = bytes.starts_with(BINARY_MARK);
    let (text, blob) = if is_binary {
        // The library takes the header's size from this length unchecked.
        if Reader::at(bytes, LENGTH_OFFSET).and_then(|mut header| header.u32()).unwrap_or(0) < BINARY_HEADER_SIZE {
            return Err(unreadable(&"its header is damaged").at(whole_file));
        }
        let chunks = Glb::from_slice(bytes).map_err(|error| unreadable(&error).at(whole_file))?;
        (chunks.json, chunks.bin)
    } else {
        (Cow::Borrowed(bytes), None)
    };
    let mut json = serde_json::from_slice(text.strip_prefix(UTF8_MARK).unwrap_or(&text)).map_err(|error| {
        let in_text = Location { line: error.line() as u32, column: error.column() as u32, ..whole_file };
        unreadable(&error).at(if is_binary { whole_file } else { in_text })
    })?;
    make_whole_numbers_integers(&mut json);
    Ok(Container { json, blob })
}

/// The library demands much that the standard and its extensions let a file leave out, so it gets only what is needed.
fn reduced(tree: Value) -> Value {
    let Value::Object(mut root) = tree else { return tree };
    let names = |key: &str| -> Vec<Value> {
        root.get(key).and_then(Value::as_array).into_iter().flatten().map(|item| item["name"].clone()).collect()
    };
    let materials: Value = names("materials").into_iter().map(|name| json!({"name": name})).collect();
    let animations: Value =
        names("animations").into_iter().map(|name| json!({"name": name, "channels": [], "samplers": []})).collect();
    root.retain(|key, _| key == "asset" || key == "scene" || LISTS_READ.contains(&key.as_str()));
    root.extend([("materials".to_owned(), materials), ("animations".to_owned(), animations)]);
    let scenes = root.get_mut("scenes").and_then(Value::as_array_mut).into_iter().flatten();
    for scene in scenes.filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(json!([]));
    }
    Value::Object(root)
}

/// The standard lets an integer be written as `1.0` or `1e2`.
fn make_whole_numbers_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_whole_numbers_integers),
        Value::Object(members) => members.values_mut().for_each(make_whole_numbers_integers),
        Value::Number(number) => {
            if let Some(real) = number.as_f64().filter(|&real| real == f64::from(real as u32)) {
                *value = (real as u32).into();
            }
        }
        _ => {}
    }
}
