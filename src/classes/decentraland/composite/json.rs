//! A `.composite` file, as the editor saves it.

use std::path::Path;
use std::rc::Rc;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::reader::Reader;
use super::{Component, Composite, Layout, ROOT_COMPONENT};
use crate::bytes;
use crate::diagnostic::{Diagnostic, Location, Result, Severity};
use crate::formats::decentraland::schema::Rewrite;
use crate::formats::decentraland::{core_value, protobuf, transform::Transform};
use crate::formats::json::{self, Json, Member, Value};
use crate::text;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

impl Composite {
    /// Holds what could be read; the rest is in `findings`.
    pub fn from_json(bytes: &[u8], path: &Path, unknown_field: Severity, findings: &mut Vec<Diagnostic>) -> Self {
        let root = json::parse(bytes, path, findings);
        let mut reader = Reader::new(false, unknown_field, findings);
        let result = root.and_then(|root| reader.read_root(&root));
        reader.attempt(result);
        reader.composite
    }
}

impl Reader<'_> {
    fn read_root(&mut self, root: &Json) -> Result<()> {
        self.check_keys(Severity::Warning, "a composite", root, &["version", "components"])?;
        for component in root.required("components")?.array()? {
            if self.has_given_up() {
                break;
            }
            let result = self.read_component(component);
            self.attempt(result);
        }
        Ok(())
    }

    fn read_component(&mut self, json: &Json) -> Result<()> {
        self.check_keys(self.unknown_field, "a component", json, &["name", "jsonSchema", "data"])?;
        let (name, schema) = (json.required("name")?, json.get("jsonSchema"));
        let schema = schema.filter(|schema| !matches!(schema.value, Value::Null));
        let component = Component::new(name.str()?, schema).map_err(|error| error.at(name.at))?;
        for (key, member) in json.get("data").map(Json::object).transpose()?.into_iter().flatten() {
            if self.has_given_up() {
                break;
            }
            let result = self.read_entry(&component, key, member).map_err(|error| error.at(member.key_at));
            self.attempt(result);
        }
        Ok(())
    }

    fn read_entry(&mut self, component: &Rc<Component>, key: &str, member: &Member) -> Result<()> {
        let entity = key.parse().map_err(|_| {
            Diagnostic::error(format!("`{key}` is no entity id")).with_help("write a whole number from 0 to 4294967295")
        })?;
        match (member.value.get("json"), member.value.get("binary")) {
            (Some(value), None) => self.add_value(component, entity, value),
            (None, Some(binary)) => self.add_binary(component, entity, binary).map_err(|error| error.at(binary.at)),
            _ => Err(member.value.expected("an object with either `json` or `binary`")),
        }
    }

    fn add_binary(&mut self, component: &Rc<Component>, entity: u32, json: &Json) -> Result<()> {
        let bytes = BASE64.decode(json.str()?).map_err(|error| json.error(format!("this is not base64: {error}")))?;
        let checked = match &component.layout {
            Layout::Transform => Transform::read(&bytes).map(drop),
            Layout::Core(message) => protobuf::renumber(message, &bytes, &mut Ok).map(drop),
            Layout::Custom(schema) => {
                Rewrite { new_id: &mut Ok, drops_optional_zeros: false, budget: &mut self.budget }
                    .apply(schema, &bytes)
                    .map(drop)
            }
            Layout::Opaque => Ok(()),
        };
        checked.map_err(|error| error.about(format_args!("these bytes are no {}", component.name)))?;
        if component.name == ROOT_COMPONENT {
            let mut reader = bytes::Reader::new(&bytes);
            let src = reader.u32().and_then(|size| reader.take(size as usize))?;
            return self.add_instance(entity, &text::from_bytes(src), json.at);
        }
        self.mentions.clear();
        if matches!(component.layout, Layout::Transform | Layout::Core(_)) {
            self.budget.spend(bytes.len() / size_of::<f32>())?;
            // Only for what it mentions. The bytes stay as they are, with any field of a newer SDK.
            core_value(component.id, &bytes)
                .map(|value| self.encode(component, &placed(value, json.at)))
                .transpose()?;
        }
        self.add_bytes(component, entity, bytes, json.at)
    }
}

/// The same tree with one place for all of it.
pub fn placed(value: serde_json::Value, at: Location) -> Json {
    use serde_json::Value as Plain;
    let value = match value {
        Plain::Null => Value::Null,
        Plain::Bool(flag) => Value::Bool(flag),
        Plain::Number(number) => Value::Number(number),
        Plain::String(text) => Value::String(text),
        Plain::Array(items) => Value::Array(items.into_iter().map(|item| placed(item, at)).collect()),
        Plain::Object(members) => Value::Object(
            members.into_iter().map(|(key, value)| (key, Member { key_at: at, value: placed(value, at) })).collect(),
        ),
    };
    Json { value, at }
}
