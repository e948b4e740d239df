//! The canonical JSON form: `{"params": [[name, type, value], ...], "blocks": [[name, block], ...]}`.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::tree::{Block, NO_NAME, Param};
use super::value::Value;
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
