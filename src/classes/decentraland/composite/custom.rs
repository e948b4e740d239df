//! A custom component's `jsonSchema`, and its values to bytes.

use super::ROOT_COMPONENT;
use super::reader::{Reader, did_you_mean};
use crate::bytes::Put;
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::formats::decentraland::CASE_KEY;
use crate::formats::decentraland::schema::Schema;
use crate::formats::json::{Json, Value};

const MAX_DEPTH: usize = 32;
/// A one-of's case is stored in a byte.
const MAX_CASES: usize = 255;
const MAX_PROPERTIES: usize = 1024;
/// How many comparisons of keys cost as much as writing one value.
const COMPARISONS_PER_VALUE: usize = 16;
const XYZW: [(&str, f32); 4] = [("x", 0.0), ("y", 0.0), ("z", 0.0), ("w", 1.0)];
const RGBA: [(&str, f32); 4] = [("r", 0.0), ("g", 0.0), ("b", 0.0), ("a", 1.0)];

pub fn map_of<const N: usize>(members: [(&str, Schema); N]) -> Schema {
    Schema::Map(members.map(|(key, member)| (key.to_owned(), member)).into())
}

pub fn text() -> Schema {
    Schema::String { default: String::new() }
}

fn integer<T>() -> Schema {
    Schema::Integer { size: size_of::<T>(), default: 0 }
}

/// The schemas that the SDK has before it reads any composite.
pub fn built_in(name: &str) -> Option<Schema> {
    match name {
        "core-schema::Network-Entity" | "core-schema::Network-Parent" => {
            Some(map_of([("networkId", integer::<i64>()), ("entityId", Schema::Entity)]))
        }
        ROOT_COMPONENT => {
            let pair = map_of([("src", Schema::Entity), ("dest", Schema::Entity)]);
            Some(map_of([("src", text()), ("entities", Schema::Array(pair.into()))]))
        }
        _ => None,
    }
}

pub fn schema(json: &Json) -> Result<Schema> {
    schema_at(json, 1)
}

fn schema_at(json: &Json, depth: usize) -> Result<Schema> {
    if depth > MAX_DEPTH {
        return Err(json.error(format!("the schema nests deeper than the limit of {MAX_DEPTH}")));
    }
    let inner = |key: &str| schema_at(json.required(key)?, depth + 1).map(Box::new);
    let (kind, default) = (json.required("serializationType")?, json.get("default"));
    Ok(match kind.str()? {
        "boolean" => Schema::Boolean,
        "int8" => integer::<i8>(),
        "int16" => integer::<i16>(),
        "int32" => integer::<i32>(),
        "int64" => integer::<i64>(),
        "float32" => Schema::Float32,
        "float64" => Schema::Float64,
        "entity" => Schema::Entity,
        "utf8-string" => text(),
        "enum-int" => {
            Schema::Integer { size: size_of::<i32>(), default: default.map_or(Ok(0), Json::integer::<i32>)?.into() }
        }
        "enum-string" => Schema::String { default: default.map_or(Ok(""), Json::str)?.to_owned() },
        "vector3" => Schema::Floats(&XYZW[..3]),
        "quaternion" => Schema::Floats(&XYZW),
        "color3" => Schema::Floats(&RGBA[..3]),
        "color4" => Schema::Floats(&RGBA),
        "array" => Schema::Array(inner("items")?),
        "optional" => Schema::Optional(inner("optionalJsonSchema")?),
        "map" => Schema::Map(properties(json, MAX_PROPERTIES, depth)?),
        "one-of" => Schema::OneOf(properties(json, MAX_CASES, depth)?),
        other => {
            return Err(Diagnostic::unsupported(format_args!("the serializationType `{other}`")).at(kind.at).with_help(
                "the types are boolean, int8, int16, int32, int64, float32, float64, entity, utf8-string, enum-int, \
             enum-string, vector3, quaternion, color3, color4, array, optional, map and one-of",
            ));
        }
    })
}

/// In JavaScript's order: keys that are array indexes come first, ascending.
fn properties(json: &Json, limit: usize, depth: usize) -> Result<Vec<(String, Schema)>> {
    let Some(listed) = json.get("properties") else { return Ok(Vec::new()) };
    if listed.object()?.len() > limit {
        return Err(listed.error(format!("there are more properties than the limit of {limit}")));
    }
    let members = listed.object()?.iter().map(|(key, member)| Ok((key.clone(), schema_at(&member.value, depth + 1)?)));
    let mut members = members.collect::<Result<Vec<_>>>()?;
    members
        .sort_by_key(|(key, _)| key.parse().ok().filter(|index: &u32| index.to_string() == *key).unwrap_or(u32::MAX));
    Ok(members)
}

fn put_text(text: &str, bytes: &mut Vec<u8>) {
    bytes.put_u32(text.len() as u32);
    bytes.extend(text.as_bytes());
}

impl Reader<'_> {
    pub fn custom(&mut self, owner: &str, schema: &Schema, json: &Json) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        match schema {
            Schema::Map(members) => self.map(owner, members, json, true, &mut bytes)?,
            _ => self.value(owner, schema, json, &mut bytes)?,
        }
        Ok(bytes)
    }

    fn value(&mut self, owner: &str, schema: &Schema, json: &Json, bytes: &mut Vec<u8>) -> Result<()> {
        self.budget.spend(1)?;
        match schema {
            Schema::Boolean => bytes.push(self.flag(json)?.into()),
            Schema::Integer { size, .. } => {
                let (number, unused_bits) = (self.integer::<i64>(json)?, i64::BITS - 8 * *size as u32);
                // The SDK wraps around, so unsigned values of the same width are in use too.
                if number << unused_bits >> unused_bits != number && number.leading_zeros() < unused_bits {
                    return Err(json.error(format!("{number} does not fit in {} bits", 8 * size)));
                }
                bytes.extend(&number.to_le_bytes()[..*size]);
            }
            Schema::Float32 => bytes.put_f32(self.float(json)?),
            Schema::Float64 => bytes.extend(self.double(json)?.to_le_bytes()),
            Schema::Entity => bytes.put_u32(self.entity(json)?),
            Schema::String { .. } => put_text(json.str()?, bytes),
            Schema::Floats(axes) => json.object().and_then(|_| self.floats(owner, axes, json, bytes))?,
            Schema::Array(item) => {
                let items = self.items(json)?;
                bytes.put_u32(items.len() as u32);
                items.iter().try_for_each(|json| self.value(owner, item, json, bytes))?;
            }
            Schema::Optional(_) if matches!(json.value, Value::Null) => bytes.push(0),
            Schema::Optional(inner) => {
                bytes.push(1);
                self.value(owner, inner, json, bytes)?;
            }
            Schema::Map(members) => self.map(owner, members, json, false, bytes)?,
            Schema::OneOf(cases) => self.one_of(owner, cases, json, bytes)?,
        }
        Ok(())
    }

    fn map(
        &mut self,
        owner: &str,
        members: &[(String, Schema)],
        json: &Json,
        is_outermost: bool,
        bytes: &mut Vec<u8>,
    ) -> Result<()> {
        let given = members.iter().filter(|(key, _)| json.get(key).is_some()).count();
        if given < json.object()?.len() {
            self.budget.spend(json.object()?.len() * members.len() / COMPARISONS_PER_VALUE)?;
            // The editor leaves keys behind when a schema changes, so these never fail a check.
            self.check_keys(
                Severity::Warning,
                owner,
                json,
                &Vec::from_iter(members.iter().map(|(key, _)| key.as_str())),
            )?;
        }
        for (key, member) in members {
            if let Some(value) = json.get(key) {
                self.value(key, member, value, bytes)?;
                continue;
            }
            if !is_outermost && !matches!(member, Schema::Optional(_)) {
                self.warn_in_json(json.at, || {
                    format!("{owner} lacks `{key}`, and the official build has no default for it")
                });
            }
            self.default(member, bytes)?;
        }
        Ok(())
    }

    fn one_of(&mut self, owner: &str, cases: &[(String, Schema)], json: &Json, bytes: &mut Vec<u8>) -> Result<()> {
        let (chosen, value) = match (json.get(CASE_KEY), json.object()?.first()) {
            (Some(tag), _) => (tag.str()?, json.required("value")?),
            (None, Some((key, member))) if self.is_blk && json.object()?.len() == 1 => (key.as_str(), &member.value),
            (None, Some(_)) if self.is_blk => return Err(json.error(format!("only one case of {owner} can be given"))),
            (None, _) => {
                bytes.push(0);
                return self.check_keys(Severity::Warning, &format!("{owner} without `{CASE_KEY}`"), json, &[]);
            }
        };
        let Some(index) = cases.iter().position(|(key, _)| key == chosen) else {
            let help = did_you_mean(chosen, cases.iter().map(|(key, _)| key.as_str()));
            let error = json.error(format!("{owner} has no case `{chosen}`"));
            return Err(
                error.with_help(help.unwrap_or_else(|| "its cases are the `properties` of its schema".to_owned()))
            );
        };
        bytes.push(index as u8 + 1);
        self.value(chosen, &cases[index].1, value, bytes)
    }

    fn default(&mut self, schema: &Schema, bytes: &mut Vec<u8>) -> Result<()> {
        self.budget.spend(1)?;
        self.check_room(bytes.len())?;
        match schema {
            Schema::Boolean | Schema::Optional(_) | Schema::OneOf(_) => bytes.push(0),
            Schema::Integer { size, default } => bytes.extend(&default.to_le_bytes()[..*size]),
            Schema::Float32 | Schema::Entity | Schema::Array(_) => bytes.put_u32(0),
            Schema::Float64 => bytes.put_u64(0),
            Schema::String { default } => put_text(default, bytes),
            Schema::Floats(axes) => axes.iter().for_each(|_| bytes.put_f32(0.0)),
            Schema::Map(members) => members.iter().try_for_each(|(_, member)| self.default(member, bytes))?,
        }
        Ok(())
    }
}
