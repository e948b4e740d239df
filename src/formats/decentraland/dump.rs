//! The final state of a CRDT file as a composite.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use indexmap::IndexMap;
use serde::{Serialize, Serializer};

use super::crdt::{self, Held};
use super::{component_name, core_value};
use crate::diagnostic::Result;

/// Each value is decoded only as it is written, since its JSON can be a hundred times its size.
#[derive(Serialize)]
pub struct Dump<'a> {
    version: u32,
    components: Vec<Component<'a>>,
}

#[derive(Serialize)]
struct Component<'a> {
    name: String,
    data: BTreeMap<u32, Entry<'a>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Entry<'a> {
    Value(Data<'a>),
    Appended(Vec<Data<'a>>),
}

struct Data<'a> {
    component: u32,
    bytes: &'a [u8],
}

impl Serialize for Data<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match core_value(self.component, self.bytes) {
            Some(value) => serializer.collect_map([("json", value)]),
            None => serializer.collect_map([("binary", BASE64_STANDARD.encode(self.bytes))]),
        }
    }
}

impl<'a> Dump<'a> {
    pub fn of(file: &'a [u8]) -> Result<Self> {
        let mut components: IndexMap<u32, BTreeMap<_, _>> = IndexMap::new();
        for ((component, entity), held) in crdt::final_state(file)? {
            let data = |bytes| Data { component, bytes };
            let entry = match held {
                Held::Value(bytes) => Entry::Value(data(bytes)),
                Held::Appended(values) => Entry::Appended(values.into_iter().map(data).collect()),
            };
            components.entry(component).or_default().insert(entity, entry);
        }
        let components = components.into_iter().map(|(id, data)| Component { name: component_name(id), data });
        Ok(Self { version: 1, components: components.collect() })
    }
}
