//! Reads the bytes of a core component by the field table.

use serde_json::{Map, Value, json};

use super::schema::Budget;
use super::table::{Field, Message, Mode, Role, Type};
use super::wire::{self, Wire};
use super::{CASE_KEY, float_to_json};
use crate::bytes::Reader;
use crate::diagnostic::{Diagnostic, Result, bail};

impl Type {
    /// Whether a list of it is packed.
    pub fn is_number(self) -> bool {
        !matches!(self, Self::String | Self::Message(_))
    }

    fn zero(self) -> Value {
        match self {
            Self::Bool => json!(false),
            Self::String => json!(""),
            Self::Float => json!(0.0),
            _ => json!(0),
        }
    }
}

/// The value as a composite has it, with every plain field and list written out. It fails where JSON would lose
/// something: on a field that the table lacks, and on a float that is not finite.
pub fn decode(message: &Message, bytes: &[u8], budget: &mut Budget) -> Result<Value> {
    budget.spend(message.fields.len())?;
    let defaults = message.fields.iter().filter_map(|field| match field.mode {
        Mode::Plain => Some((field.key.to_owned(), field.value_type().zero())),
        Mode::List => Some((field.key.to_owned(), json!([]))),
        Mode::Optional | Mode::Case(_) => None,
    });
    let (mut object, mut reader): (Map<_, _>, _) = (defaults.collect(), Reader::new(bytes));
    while !reader.rest().is_empty() {
        let (number, value) = wire::field(&mut reader)?;
        let Some(field) = message.fields.iter().find(|field| field.number == number) else {
            bail!("{} has no field {number}", message.name)
        };
        if let (Mode::List, Some(Value::Array(items))) = (field.mode, object.get_mut(field.key)) {
            decode_items(field, value, items, budget)?;
        } else if let Mode::Case(group) = field.mode {
            object
                .insert(group.to_owned(), json!({CASE_KEY: field.key, field.key: decode_value(field, value, budget)?}));
        } else {
            object.insert(field.key.to_owned(), decode_value(field, value, budget)?);
        }
    }
    Ok(object.into())
}

fn decode_items(field: &Field, value: Wire<'_>, items: &mut Vec<Value>, budget: &mut Budget) -> Result<()> {
    let (Wire::Sized(packed), true) = (value, field.value_type().is_number()) else {
        return decode_value(field, value, budget).map(|item| items.push(item));
    };
    let mut reader = Reader::new(packed);
    while !reader.rest().is_empty() {
        let item = match field.value_type() {
            Type::Float => Wire::Fixed32(reader.array()?),
            _ => Wire::Varint(wire::varint(&mut reader)?),
        };
        items.push(decode_value(field, item, budget)?);
    }
    Ok(())
}

fn decode_value(field: &Field, value: Wire<'_>, budget: &mut Budget) -> Result<Value> {
    budget.spend(1)?;
    Ok(match (field.value_type(), value) {
        (Type::Float, Wire::Fixed32(bytes)) => float_to_json(f32::from_le_bytes(bytes))?,
        (Type::Bool, Wire::Varint(number)) => json!(number != 0),
        (Type::Int32 | Type::Enum(_), Wire::Varint(number)) => json!(number as i32),
        (Type::Uint32, Wire::Varint(number)) => json!(number as u32),
        (Type::Int64, Wire::Varint(number)) => json!(number as i64),
        (Type::String, Wire::Sized(bytes)) => {
            json!(str::from_utf8(bytes).map_err(|_| Diagnostic::error(format!("`{}` is not UTF-8", field.key)))?)
        }
        (Type::Message(inner), Wire::Sized(bytes)) => decode(inner, bytes, budget)?,
        _ => bail!("`{}` has the wrong wire type", field.key),
    })
}

/// The same value with other entity ids. Entity 0 stays, since in these fields it stands for none.
pub fn renumber(message: &Message, bytes: &[u8], new_id: &mut dyn FnMut(u32) -> Result<u32>) -> Result<Vec<u8>> {
    let (mut reader, mut renumbered) = (Reader::new(bytes), Vec::with_capacity(bytes.len()));
    while !reader.rest().is_empty() {
        let (number, value) = wire::field(&mut reader)?;
        let field = message.fields.iter().find(|field| field.number == number);
        match (field.map(Field::value_type), value) {
            (Some(Type::Message(inner)), Wire::Sized(bytes)) => {
                Wire::Sized(&renumber(inner, bytes, new_id)?).put(number, &mut renumbered);
            }
            (_, Wire::Varint(entity @ 1..)) if field.and_then(|field| field.role).is_some_and(Role::is_entity) => {
                Wire::Varint(new_id(entity as u32)?.into()).put(number, &mut renumbered);
            }
            _ => value.put(number, &mut renumbered),
        }
    }
    Ok(renumbered)
}
