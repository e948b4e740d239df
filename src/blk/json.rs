//! The canonical JSON form: `{"params": [[name, type, value], ...], "blocks": [[name, block], ...]}`.

use serde::de::{DeserializeOwned, Error as _};
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde::{Deserialize, Deserializer};

use super::tree::{Block, NO_NAME, Name, Param};
use super::value::{Kind, Value};
use crate::text;

struct JsonName<'a>(&'a str);

impl Serialize for JsonName<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.0 != NO_NAME).then(|| text::readable(self.0)).serialize(serializer)
    }
}

/// JSON has no numbers that are not finite, so those are strings.
struct JsonReal(f32);

impl Serialize for JsonReal {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            // A reader that goes through a double rounds twice, which changes one shortest spelling in billions.
            real if real.is_finite() && real.abs() == 7.038_531e-26 => serializer.serialize_f64(real.into()),
            real if real.is_finite() => serializer.serialize_f32(real),
            other => serializer.serialize_str(&super::write::six_digits(other)),
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Str(string) => serializer.serialize_str(&text::readable(string)),
            Self::Int(number) => serializer.serialize_i32(*number),
            Self::Int64(number) => serializer.serialize_i64(*number),
            Self::Real(real) => JsonReal(*real).serialize(serializer),
            Self::Bool(flag) => serializer.serialize_bool(*flag),
            Self::Color(channels) => channels.serialize(serializer),
            _ => match self.ints() {
                Some(ints) => ints.serialize(serializer),
                None => serializer.collect_seq(self.reals().into_iter().flatten().map(|&real| JsonReal(real))),
            },
        }
    }
}

impl Serialize for Param {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (JsonName(&self.name), self.value.kind().spelling(), &self.value).serialize(serializer)
    }
}

struct Children<'a>(&'a [Block]);

impl Serialize for Children<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|child| (JsonName(&child.name), child)))
    }
}

impl Serialize for Block {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(2))?;
        map.serialize_entry("params", &self.params)?;
        map.serialize_entry("blocks", &Children(&self.blocks))?;
        map.end()
    }
}

#[derive(Deserialize)]
struct JsonBlock {
    params: Vec<(Option<Name>, Name, serde_json::Value)>,
    blocks: Vec<(Option<Name>, Block)>,
}

impl<'de> Deserialize<'de> for Block {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let read = JsonBlock::deserialize(deserializer)?;
        let mut block = Self::default();
        for (name, kind, json) in read.params {
            let value = Kind::from_spelling(&kind).and_then(|kind| value_of(kind, json));
            let value = value.ok_or_else(|| D::Error::custom(format!("a value is not of the type `{kind}`")))?;
            block.push(name.unwrap_or(NO_NAME.into()), value);
        }
        let named = |(name, child): (Option<Name>, Self)| Self { name: name.unwrap_or(NO_NAME.into()), ..child };
        block.blocks = read.blocks.into_iter().map(named).collect();
        Ok(block)
    }
}

fn value_of(kind: Kind, json: serde_json::Value) -> Option<Value> {
    fn typed<T: DeserializeOwned>(json: serde_json::Value) -> Option<T> {
        serde_json::from_value(json).ok()
    }
    fn real(json: &serde_json::Value) -> Option<f32> {
        json.as_f64().map(|number| number as f32).or_else(|| json.as_str()?.parse().ok())
    }
    fn reals<const N: usize>(json: &serde_json::Value) -> Option<[f32; N]> {
        json.as_array()?.iter().map(real).collect::<Option<Vec<_>>>()?.try_into().ok()
    }
    Some(match kind {
        Kind::Str => json.as_str()?.into(),
        Kind::Bool => Value::Bool(json.as_bool()?),
        Kind::Int => Value::Int(typed(json)?),
        Kind::Int64 => Value::Int64(json.as_i64()?),
        Kind::Color => Value::Color(typed(json)?),
        Kind::IntPoint2 => Value::IntPoint2(typed(json)?),
        Kind::IntPoint3 => Value::IntPoint3(typed(json)?),
        Kind::IntPoint4 => Value::IntPoint4(typed(json)?),
        Kind::Real => Value::Real(real(&json)?),
        Kind::Point2 => Value::Point2(reals(&json)?),
        Kind::Point3 => Value::Point3(reals(&json)?),
        Kind::Point4 => Value::Point4(reals(&json)?),
        Kind::Matrix => Value::Matrix(Box::new(reals(&json)?)),
    })
}
