//! The layout of a custom component: little-endian values with no tags or padding.

use crate::bytes::{Put, Reader};
use crate::diagnostic::{Result, bail, ensure};

/// How many values one file may stand for. Defaults and empty maps make values out of no bytes, so size is no bound.
const MAX_VALUES: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq)]
pub enum Schema {
    Boolean,
    /// Signed, of this many bytes.
    Integer {
        size: usize,
        default: i64,
    },
    Float32,
    Float64,
    Entity,
    String {
        default: String,
    },
    /// Floats with these keys, each with the value that it has when it alone is left out.
    Floats(&'static [(&'static str, f32)]),
    Array(Box<Schema>),
    Optional(Box<Schema>),
    Map(Vec<(String, Schema)>),
    OneOf(Vec<(String, Schema)>),
}

/// Counts values against the limit.
#[derive(Default)]
pub struct Budget(usize);

impl Budget {
    pub fn spend(&mut self, values: usize) -> Result<()> {
        self.0 = self.0.saturating_add(values);
        ensure!(!self.is_spent(), "there are more values than the limit of {MAX_VALUES}");
        Ok(())
    }

    pub fn is_spent(&self) -> bool {
        self.0 > MAX_VALUES
    }
}

/// Copies a value, checking it against its schema and changing it on the way.
pub struct Rewrite<'a> {
    pub new_id: &'a mut dyn FnMut(u32) -> Result<u32>,
    /// Writes an optional `false`, `0` or `""` as absent, as SDK 7.15 does.
    pub drops_optional_zeros: bool,
    pub budget: &'a mut Budget,
}

impl Rewrite<'_> {
    pub fn apply(&mut self, schema: &Schema, bytes: &[u8]) -> Result<Vec<u8>> {
        let (mut reader, mut copy) = (Reader::new(bytes), Vec::with_capacity(bytes.len()));
        self.copy(schema, &mut reader, &mut copy)?;
        ensure!(reader.rest().is_empty(), "it has {} bytes, but its schema takes {}", bytes.len(), reader.position());
        Ok(copy)
    }

    fn copy(&mut self, schema: &Schema, reader: &mut Reader<'_>, copy: &mut Vec<u8>) -> Result<()> {
        self.budget.spend(1)?;
        match schema {
            Schema::Boolean => copy.push(reader.u8()?),
            Schema::Integer { size, .. } => copy.extend(reader.take(*size)?),
            Schema::Float32 => copy.extend(reader.take(size_of::<f32>())?),
            Schema::Float64 => copy.extend(reader.take(size_of::<f64>())?),
            Schema::Floats(keys) => copy.extend(reader.items(keys.len(), size_of::<f32>())?),
            Schema::Entity => copy.put_u32((self.new_id)(reader.u32()?)?),
            Schema::String { .. } => {
                let size = reader.u32()?;
                copy.put_u32(size);
                copy.extend(reader.take(size as usize)?);
            }
            Schema::Array(item) => {
                let count = reader.u32()?;
                copy.put_u32(count);
                (0..count).try_for_each(|_| self.copy(item, reader, copy))?;
            }
            Schema::Optional(inner) => self.copy_optional(inner, reader, copy)?,
            Schema::Map(members) => members.iter().try_for_each(|(_, member)| self.copy(member, reader, copy))?,
            Schema::OneOf(cases) => {
                let position = reader.u8()?;
                copy.push(position);
                match usize::from(position).checked_sub(1).map(|index| cases.get(index)) {
                    Some(Some((_, case))) => self.copy(case, reader, copy)?,
                    Some(None) => bail!("it chooses case {position} of a one-of that has {}", cases.len()),
                    None => {}
                }
            }
        }
        Ok(())
    }

    fn copy_optional(&mut self, inner: &Schema, reader: &mut Reader<'_>, copy: &mut Vec<u8>) -> Result<()> {
        let (start, is_present) = (copy.len(), reader.u8()? != 0);
        copy.push(is_present.into());
        if is_present {
            self.copy(inner, reader, copy)?;
        }
        let is_scalar = !matches!(inner, Schema::Floats(_) | Schema::Array(_) | Schema::Map(_) | Schema::OneOf(_));
        if self.drops_optional_zeros && is_scalar && copy[start + 1..].iter().all(|&byte| byte == 0) {
            copy.truncate(start);
            copy.push(0);
        }
        Ok(())
    }
}
