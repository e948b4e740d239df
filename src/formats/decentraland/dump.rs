//! The final state of a CRDT file as a composite.

use base64::prelude::{BASE64_STANDARD, Engine};
use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use super::crdt::{self, Held};
use super::{component_name, core_value};
use crate::diagnostic::Result;

pub fn dump(file: &[u8]) -> Result<Value> {
    let mut components: IndexMap<u32, Map<_, _>> = IndexMap::new();
    for ((component, entity), held) in crdt::final_state(file)? {
        let entry = |bytes: &[u8]| match core_value(component, bytes) {
            Some(value) => Value::from_iter([("json", value)]),
            None => json!({"binary": BASE64_STANDARD.encode(bytes)}),
        };
        let value = match held {
            Held::Value(bytes) => entry(bytes),
            Held::Appended(values) => values.into_iter().map(entry).collect(),
        };
        components.entry(component).or_default().insert(entity.to_string(), value);
    }
    let component =
        |(id, data): (u32, Map<_, _>)| Value::from_iter([("name", json!(component_name(id))), ("data", data.into())]);
    Ok(Value::from_iter([("version", json!(1)), ("components", components.into_iter().map(component).collect())]))
}
