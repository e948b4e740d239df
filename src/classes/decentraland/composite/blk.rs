//! A scene written in BLK: `entity{}` blocks that hold components, and `component{}` blocks that declare custom ones.

use std::rc::Rc;

use indexmap::map::Entry;
use rustc_hash::FxHashMap;
use serde_json::json;

use super::json::placed;
use super::reader::{Reader, did_you_mean};
use super::{Component, Composite, Layout, custom};
use crate::blk::{self, Block};
use crate::diagnostic::{Diagnostic, Location, Result, Severity, bail};
use crate::formats::decentraland::table::CORE_PREFIX;
use crate::formats::decentraland::{custom_id, float_to_json};
use crate::formats::json::{Json, Member, Object, Value};
use crate::text;

const NAME_COMPONENT: &str = "core-schema::Name";
const ENTITY_PARAMS: [&str; 3] = ["id", "name", "instance"];
/// Blocks below a scene's own. It is above what the deepest schema needs.
const MAX_DEPTH: usize = 80;

type Components = FxHashMap<String, Rc<Component>>;

impl Composite {
    /// Holds what could be read; the rest is in `findings`. `file` stands in for any place that is not known.
    pub fn from_blk(root: &Block, file: Location, findings: &mut Vec<Diagnostic>) -> Self {
        let mut reader = Reader::new(true, Severity::Error, findings);
        reader.check_root(root, file);
        let layout = Layout::Custom(custom::map_of([("value", custom::text())]));
        let name = Component { name: NAME_COMPONENT.to_owned(), id: custom_id(NAME_COMPONENT), layout };
        let mut components = Components::from_iter([(name.name.clone(), name.into())]);
        for block in root.blocks_named("component") {
            reader.attempt(declare(block, block.at.unwrap_or(file), &mut components));
        }
        let mut entities = Vec::new();
        for block in root.blocks_named("entity") {
            let id = reader.identify(block).map_err(|error| error.at(block.at).at(file));
            entities.extend(reader.attempt(id).map(|id| (id, block)));
        }
        for (id, block) in entities {
            reader.read_entity(id, block, block.at.unwrap_or(file), &mut components);
        }
        reader.composite
    }
}

fn declare(block: &Block, at: Location, components: &mut Components) -> Result<()> {
    let json = to_json(block, at, 0)?;
    let name = json.required("name")?.str()?;
    match components.insert(
        name.to_owned(),
        Component::new(name, Some(json.required("jsonSchema")?)).map_err(|error| error.at(at))?,
    ) {
        Some(_) => Err(json.error(format!("the component `{name}` is declared already"))),
        None => Ok(()),
    }
}

/// A name without `::` that is not declared is a core component's.
fn component(name: &str, known: &mut Components) -> Result<Rc<Component>> {
    if !known.contains_key(name) {
        let full_name = if name.contains("::") { name.to_owned() } else { format!("{CORE_PREFIX}{name}") };
        known.insert(name.to_owned(), Component::new(&full_name, None)?);
    }
    Ok(known[name].clone())
}

impl Reader<'_> {
    fn check_root(&mut self, root: &Block, file: Location) {
        const BLOCKS: [&str; 2] = ["entity", "component"];
        let is_for_the_scan = |key: &str| matches!(key, "export" | "className") || key.starts_with("export_");
        let params = root.params.iter().filter(|param| !is_for_the_scan(&param.name));
        let blocks = root.blocks.iter().filter(|block| !BLOCKS.contains(&block.name.as_str()));
        for (key, at) in params.map(|param| (&param.name, param.at)).chain(blocks.map(|block| (&block.name, block.at)))
        {
            self.unknown_key(Severity::Error, "a scene", key, at.unwrap_or(file), || did_you_mean(key, BLOCKS));
        }
    }

    fn identify(&mut self, block: &Block) -> Result<u32> {
        let id = match block.value("id") {
            Some(&blk::Value::Int(id)) => u32::try_from(id).ok(),
            Some(&blk::Value::Int64(id)) => u32::try_from(id).ok(),
            _ => None,
        };
        let id = id.ok_or_else(|| {
            let error = Diagnostic::error("this entity has no id from 0 to 4294967295").at(block.location_of("id"));
            error.with_help("give it one such as `id:i=512`; a scene's own entities start at 512")
        })?;
        if let Some(name) = block.str("name")
            && let Some(other) = self.entity_names.insert(name.to_owned(), id)
        {
            bail!("the entity {other} is named `{name}` too");
        }
        Ok(id)
    }

    fn read_entity(&mut self, id: u32, block: &Block, at: Location, components: &mut Components) {
        for param in block.params.iter().filter(|param| param.name != "id") {
            let at = param.at.unwrap_or(at);
            let result = param_to_json(&param.value, at).and_then(|json| match param.name.as_str() {
                "name" => self.add_value(&components[NAME_COMPONENT], id, &placed(json!({"value": json.str()?}), at)),
                "instance" => self.add_instance(id, json.str()?, at),
                key => {
                    self.unknown_key(Severity::Error, "an entity", key, at, || did_you_mean(key, ENTITY_PARAMS));
                    Ok(())
                }
            });
            self.attempt(result.map_err(|error| error.at(at)));
        }
        for child in &block.blocks {
            if self.has_given_up() {
                return;
            }
            let at = child.at.unwrap_or(at);
            let result = component(&child.name, components)
                .and_then(|component| self.add_value(&component, id, &to_json(child, at, 0)?));
            self.attempt(result.map_err(|error| error.at(at)));
        }
    }
}

/// A name that is repeated becomes an array.
fn to_json(block: &Block, at: Location, depth: usize) -> Result<Json> {
    if depth > MAX_DEPTH {
        return Err(Diagnostic::error(format!("a value nests deeper than the limit of {MAX_DEPTH}")).at(at));
    }
    let params = block.params.iter().map(|param| (&param.name, param_to_json(&param.value, param.at.unwrap_or(at))));
    let blocks = block.blocks.iter().map(|child| (&child.name, to_json(child, child.at.unwrap_or(at), depth + 1)));
    let mut members = Object::new();
    for (name, value) in params.chain(blocks) {
        let value = value?;
        match members.entry(name.to_string()) {
            Entry::Vacant(free) => drop(free.insert(Member { key_at: value.at, value })),
            Entry::Occupied(taken) => match &mut taken.into_mut().value {
                Json { value: Value::Array(items), .. } => items.push(value),
                first => *first = Json { at: value.at, value: Value::Array(vec![first.clone(), value]) },
            },
        }
    }
    Ok(Json { value: Value::Object(members), at })
}

fn param_to_json(value: &blk::Value, at: Location) -> Result<Json> {
    let point = |floats: &[f32]| -> Result<serde_json::Value> {
        ["x", "y", "z", "w"].iter().zip(floats).map(|(&axis, &float)| Ok((axis, float_to_json(float)?))).collect()
    };
    let plain = match value {
        blk::Value::Str(text) if text::readable(text) != text.as_str() => {
            Err(Diagnostic::error("this text is not UTF-8").with_help("save the file as UTF-8"))
        }
        blk::Value::Str(text) => Ok(json!(text)),
        blk::Value::Int(number) => Ok(json!(number)),
        blk::Value::Int64(number) => Ok(json!(number)),
        blk::Value::Bool(flag) => Ok(json!(flag)),
        blk::Value::Real(float) => float_to_json(*float),
        blk::Value::Point2(floats) => point(floats),
        blk::Value::Point3(floats) => point(floats),
        blk::Value::Point4(floats) => point(floats),
        blk::Value::Color(channels) => point(&channels.map(|channel| f32::from(channel) / f32::from(u8::MAX))),
        other => Err(Diagnostic::error(format!("no field of a scene has the type `{}`", other.kind().spelling()))
            .with_help("write a vector as `p2`, `p3` or `p4`")),
    };
    Ok(placed(plain.map_err(|error| error.at(at))?, at))
}
