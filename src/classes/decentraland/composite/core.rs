//! A core component's value to protobuf, byte for byte as the SDK writes it.

use super::reader::{Reader, did_you_mean};
use super::{Mention, Target};
use crate::diagnostic::Result;
use crate::formats::decentraland::CASE_KEY;
use crate::formats::decentraland::table::{Field, Message, Mode, Type};
use crate::formats::decentraland::wire::Wire;
use crate::formats::json::{Json, Value};

fn cases<'a>(message: &'a Message, group: &'a str) -> impl Iterator<Item = &'static str> + Clone + 'a {
    message
        .fields
        .iter()
        .filter(move |field| matches!(field.mode, Mode::Case(own) if own == group))
        .map(|field| field.key)
}

impl Reader<'_> {
    pub fn message(&mut self, message: &Message, json: &Json) -> Result<Vec<u8>> {
        self.budget.spend(1 + message.fields.len())?;
        self.check_fields(message, json)?;
        let mut bytes = Vec::new();
        for field in &message.fields {
            let given = match field.mode {
                Mode::Case(group) => self.case(message, group, field, json)?,
                _ => self.member(json, field.key),
            };
            let is_number = field.value_type().is_number() && field.mode != Mode::List;
            match given.filter(|value| is_number || !matches!(value.value, Value::Null)) {
                Some(value) if field.mode == Mode::List => self.list(field, self.items(value)?, &mut bytes)?,
                Some(value) => self.field(field, value, &mut bytes)?,
                None => self.left_out(message, field, json, &mut bytes)?,
            }
        }
        Ok(bytes)
    }

    fn check_fields(&mut self, message: &Message, json: &Json) -> Result<()> {
        let key_of = |field: &Field| match field.mode {
            Mode::Case(group) if !self.is_blk => group,
            _ => field.key,
        };
        let mut known: Vec<_> = message.fields.iter().map(key_of).collect();
        for field in &message.fields {
            if let (Mode::Case(group), Some(stray), false) = (field.mode, json.object()?.get(field.key), self.is_blk) {
                let help = format!(r#"write `"{group}": {{"{CASE_KEY}": "{0}", "{0}": ...}}`"#, field.key);
                self.unknown_key(self.unknown_field, message.name, field.key, stray.key_at, || Some(help));
                known.push(field.key);
            }
        }
        self.check_keys(self.unknown_field, message.name, json, &known)
    }

    /// The field's value, if it is the chosen case of its group.
    fn case<'j>(&mut self, message: &Message, group: &str, field: &Field, json: &'j Json) -> Result<Option<&'j Json>> {
        if self.is_blk {
            let rival = cases(message, group).find(|&case| case != field.key && json.get(case).is_some());
            return match (json.get(field.key), rival) {
                (Some(own), Some(rival)) => {
                    Err(own.error(format!("only one of `{}` and `{rival}` can be given", field.key)))
                }
                (own, _) => Ok(own),
            };
        }
        let Some(choice) = json.get(group).filter(|choice| !matches!(choice.value, Value::Null)) else {
            return Ok(None);
        };
        let Some(tag) = choice.get(CASE_KEY) else {
            if cases(message, group).next() == Some(field.key) {
                for (key, member) in choice.object()? {
                    let help = || Some(format!(r#"add `"{CASE_KEY}": "{key}"`"#));
                    self.unknown_key(
                        self.unknown_field,
                        &format!("`{group}` without `{CASE_KEY}`"),
                        key,
                        member.key_at,
                        help,
                    );
                }
            }
            return Ok(None);
        };
        let chosen = tag.str()?;
        if !cases(message, group).any(|case| case == chosen) {
            let all = || format!("the cases are {}", Vec::from_iter(cases(message, group)).join(", "));
            let error = tag.error(format!("`{group}` of {} has no case `{chosen}`", message.name));
            return Err(error.with_help(did_you_mean(chosen, cases(message, group)).unwrap_or_else(all)));
        }
        if chosen != field.key {
            return Ok(None);
        }
        self.check_keys(self.unknown_field, &format!("`{group}`"), choice, &[CASE_KEY, field.key])?;
        choice.required(field.key).map(Some)
    }

    fn left_out(&mut self, message: &Message, field: &Field, json: &Json, bytes: &mut Vec<u8>) -> Result<()> {
        match (field.mode, field.value_type()) {
            (Mode::Plain, Type::Float) => {
                // A colour with no alpha is meant to be seen, and a rotation with no `w` to be one.
                let is_one = matches!(field.key, "a" | "w");
                self.warn_of_missing_float(message.name, field.key, is_one.into(), json.at);
                if is_one {
                    Wire::Fixed32(1f32.to_le_bytes()).put(field.number, bytes);
                }
            }
            (Mode::Plain, Type::String) | (Mode::List, _) => {
                let (owner, key) = (message.name, field.key);
                self.warn_in_json(json.at, || {
                    format!("{owner} lacks `{key}`: it counts as empty, but the official build fails")
                });
                self.list(field, &[], bytes)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn list(&mut self, field: &Field, items: &[Json], bytes: &mut Vec<u8>) -> Result<()> {
        self.budget.spend(items.len())?;
        if !field.value_type().is_number() {
            return items.iter().try_for_each(|item| self.field(field, item, bytes));
        }
        let mut packed = Vec::new();
        for item in items {
            self.number(field, item)?.put_untagged(&mut packed);
        }
        Wire::Sized(&packed).put(field.number, bytes);
        Ok(())
    }

    fn field(&mut self, field: &Field, json: &Json, bytes: &mut Vec<u8>) -> Result<()> {
        let inner;
        let value = match field.value_type() {
            Type::Message(message) => {
                inner = self.message(message, json)?;
                Wire::Sized(&inner)
            }
            Type::String => {
                let text = json.str()?;
                let role = field.role.filter(|_| !text.is_empty());
                self.mentions.extend(role.map(|role| Mention { role, target: Target::Name(text.into()), at: json.at }));
                Wire::Sized(text.as_bytes())
            }
            _ => self.number(field, json)?,
        };
        if field.mode != Mode::Plain || !value.is_zero() {
            value.put(field.number, bytes);
        }
        Ok(())
    }

    fn number(&mut self, field: &Field, json: &Json) -> Result<Wire<'static>> {
        let whole: i64 = match (field.value_type(), field.role) {
            (Type::Float, _) => return Ok(Wire::Fixed32(self.float(json)?.to_le_bytes())),
            (Type::Int32, Some(role)) if json.integer::<i32>().is_err() || json.number()? >= 0.0 => {
                (self.mentioned_entity(role, json)? as i32).into()
            }
            (Type::Uint32, Some(role)) => self.mentioned_entity(role, json)?.into(),
            (Type::Bool, _) => self.flag(json)?.into(),
            (Type::Uint32, _) => self.integer::<u32>(json)?.into(),
            (Type::Int64, _) => self.integer(json)?,
            (Type::Enum(values), _) if json.str().is_ok() => self.named_value(values, json)?,
            _ => self.integer::<i32>(json)?.into(),
        };
        Ok(Wire::Varint(whole as u64))
    }

    /// `TWM_CLAMP` may be written `clamp`.
    fn named_value(&mut self, values: &[(&str, i64)], json: &Json) -> Result<i64> {
        let given = json.str()?;
        let prefix = values.first().and_then(|(first, _)| first.split_inclusive('_').next());
        let prefix =
            prefix.filter(|prefix| values.iter().all(|(name, _)| name.starts_with(prefix))).unwrap_or_default();
        let is_it = |name: &str| name.eq_ignore_ascii_case(given) || name[prefix.len()..].eq_ignore_ascii_case(given);
        let Some(&(_, number)) = values.iter().find(|(name, _)| is_it(name)) else {
            let all = Vec::from_iter(values.iter().map(|(name, number)| format!("{name} ({number})"))).join(", ");
            return Err(json
                .error(format!("this field has no value `{given}`"))
                .with_help(format!("its values are {all}")));
        };
        self.warn_in_json(json.at, || format!("`{given}` is {number}, but the official build writes any name as 0"));
        Ok(number)
    }
}
