//! One source file of a scene, with every value turned into its bytes.

mod blk;
mod core;
mod custom;
mod json;
mod reader;

use std::rc::Rc;

use crate::diagnostic::Location;
use crate::formats::decentraland::schema::Schema;
use crate::formats::decentraland::table::{Message, Role};

/// A value of it instances another file, and is not itself written.
pub const ROOT_COMPONENT: &str = "composite::root";

#[derive(Debug, Default)]
pub struct Composite {
    pub entries: Vec<Entry>,
    pub instances: Vec<Instance>,
}

#[derive(Debug)]
pub struct Component {
    pub name: String,
    pub id: u32,
    pub layout: Layout,
}

#[derive(Debug)]
pub enum Layout {
    Transform,
    Core(&'static Message),
    Custom(Schema),
    /// Given by its id, as `scene dump` writes a custom component.
    Opaque,
}

/// One component on one entity.
#[derive(Clone, Debug)]
pub struct Entry {
    pub component: Rc<Component>,
    pub entity: u32,
    pub bytes: Vec<u8>,
    pub mentions: Vec<Mention>,
    pub at: Location,
}

/// A field that names a file, a clip or an entity.
#[derive(Clone, Debug)]
pub struct Mention {
    pub role: Role,
    pub target: Target,
    pub at: Location,
}

#[derive(Clone, Debug)]
pub enum Target {
    Name(Rc<str>),
    Entity(u32),
}

/// Another file's entities, put beneath one of these.
#[derive(Debug)]
pub struct Instance {
    pub entity: u32,
    /// Relative to the file that asks for it.
    pub src: String,
    pub at: Location,
}

impl Entry {
    /// The names that it gives in this role.
    pub fn names(&self, role: Role) -> impl Iterator<Item = (&str, Location)> {
        self.mentions.iter().filter_map(move |mention| match &mention.target {
            Target::Name(name) if mention.role == role => Some((&**name, mention.at)),
            _ => None,
        })
    }

    pub fn parent(&self) -> Option<(u32, Location)> {
        self.mentions.iter().find_map(|mention| match mention.target {
            Target::Entity(parent) if mention.role == Role::Parent => Some((parent, mention.at)),
            _ => None,
        })
    }
}
