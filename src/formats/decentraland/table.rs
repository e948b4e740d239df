//! The fields of every core component, from `fields.txt`.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub const CORE_PREFIX: &str = "core::";

/// A protobuf message. None holds itself, so walking one always ends.
#[derive(Debug, Default)]
pub struct Message {
    pub name: &'static str,
    /// Only a component has one.
    pub id: Option<u32>,
    /// Whether the client appends values to it, as opposed to replacing the one value.
    pub is_appended: bool,
    /// In the order that they are written.
    pub fields: Vec<Field>,
}

#[derive(Debug)]
pub struct Field {
    pub number: u64,
    pub key: &'static str,
    type_name: &'static str,
    pub mode: Mode,
    pub role: Option<Role>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Left out of the bytes when zero or empty.
    Plain,
    /// Written whenever it is given.
    Optional,
    List,
    /// One case of the one-of group of this name.
    Case(&'static str),
}

/// What a field's value names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Model,
    Sound,
    Texture,
    Video,
    File,
    Clip,
    Parent,
    Entity,
}

#[derive(Clone, Copy, Debug)]
pub enum Type {
    Float,
    Bool,
    String,
    Int32,
    Uint32,
    Int64,
    Enum(&'static [(&'static str, i64)]),
    Message(&'static Message),
}

#[derive(Default)]
struct Table {
    messages: FxHashMap<&'static str, Message>,
    enums: FxHashMap<&'static str, Vec<(&'static str, i64)>>,
    components: FxHashMap<u32, &'static str>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| parse(include_str!("fields.txt")).expect("fields.txt is well formed"));

impl Role {
    const WORDS: [(&str, Self); 8] = [
        ("model", Self::Model),
        ("sound", Self::Sound),
        ("texture", Self::Texture),
        ("video", Self::Video),
        ("file", Self::File),
        ("clip", Self::Clip),
        ("parent", Self::Parent),
        ("entity", Self::Entity),
    ];

    pub fn word(self) -> &'static str {
        Self::WORDS[self as usize].0
    }

    pub fn is_entity(self) -> bool {
        matches!(self, Self::Parent | Self::Entity)
    }
}

impl Field {
    pub fn value_type(&self) -> Type {
        match self.type_name {
            "float" => Type::Float,
            "bool" => Type::Bool,
            "string" => Type::String,
            "int32" => Type::Int32,
            "uint32" => Type::Uint32,
            "int64" => Type::Int64,
            name => TABLE.messages.get(name).map_or_else(|| Type::Enum(&TABLE.enums[name]), Type::Message),
        }
    }
}

/// The component `core::NAME`.
pub fn component_named(name: &str) -> Option<&'static Message> {
    TABLE.messages.get(name).filter(|message| message.id.is_some())
}

pub fn component_with_id(id: u32) -> Option<&'static Message> {
    TABLE.messages.get(TABLE.components.get(&id)?)
}

pub fn component_names() -> impl Iterator<Item = &'static str> {
    TABLE.components.values().copied()
}

fn parse(text: &'static str) -> Option<Table> {
    let (mut table, mut open) = (Table::default(), "");
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["component", name, id, ref marks @ ..] => {
                let (id, is_appended) = (id.parse().ok()?, marks == ["append"]);
                table.components.insert(id, name);
                table.messages.insert(name, Message { name, id: Some(id), is_appended, fields: Vec::new() });
                open = name;
            }
            ["message", name] => {
                table.messages.insert(name, Message { name, ..Message::default() });
                open = name;
            }
            ["enum", name] => open = name,
            [number, name] => table.enums.entry(open).or_default().push((name, number.parse().ok()?)),
            [number, key, type_name, ref marks @ ..] => {
                let field = Field { number: number.parse().ok()?, key, type_name, mode: Mode::Plain, role: None };
                table.messages.get_mut(open)?.fields.push(marks.iter().copied().try_fold(field, marked)?);
            }
            _ => return None,
        }
    }
    Some(table)
}

fn marked(field: Field, mark: &'static str) -> Option<Field> {
    Some(match mark.split_once('=').unwrap_or((mark, "")) {
        ("optional", _) => Field { mode: Mode::Optional, ..field },
        ("list", _) => Field { mode: Mode::List, ..field },
        ("case", group) => Field { mode: Mode::Case(group), ..field },
        ("names", what) => Field { role: Some(Role::WORDS.iter().find(|(word, _)| *word == what)?.1), ..field },
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn depth(message: &Message, above: usize) -> usize {
        assert!(above < 16, "{} holds itself", message.name);
        let inner = message.fields.iter().map(|field| match field.value_type() {
            Type::Message(inner) => depth(inner, above + 1),
            _ => above,
        });
        inner.max().unwrap_or(above)
    }

    #[test]
    fn every_type_is_known_and_no_message_holds_itself() {
        assert_eq!(component_names().count(), 62);
        assert_eq!(TABLE.messages.values().map(|message| depth(message, 0)).max(), Some(6));
    }
}
