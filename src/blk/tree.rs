//! The tree that a BLK file stands for. Every entry remembers where it was written.
//!
//! Names and strings are bytes, held as `str` through [`crate::text`].

use compact_str::CompactString;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::value::Value;
use crate::diagnostic::Location;

/// The name of a parameter or block.
pub type Name = CompactString;

/// Stands for a missing name, which differs from an empty one. No real name holds a NUL.
pub const NO_NAME: &str = "\0";

/// One `name:type=value`.
#[derive(Clone, Debug)]
pub struct Param {
    pub name: Name,
    pub value: Value,
    /// `None` for a value that the program made.
    pub at: Option<Location>,
}

/// Parameters and child blocks, in two separate ordered lists.
///
/// As in the engine, a lookup takes the first entry of that name, and one of the wrong type counts as absent.
#[derive(Clone, Debug)]
pub struct Block {
    pub name: Name,
    pub params: Vec<Param>,
    pub blocks: Vec<Block>,
    pub at: Option<Location>,
}

/// A whole file.
#[derive(Clone, Debug, Default)]
pub struct Document {
    pub root: Block,
    /// Every name in the order it was first given, deleted ones included. The binary forms depend on that order.
    pub(super) names: IndexSet<Name, FxBuildHasher>,
}

impl Document {
    /// A file for a tree that the program made. In each block, parameters count as given before children.
    pub fn new(root: Block) -> Self {
        Self::with_names(root, [])
    }

    /// Like [`Self::new`], for a tree whose first names were given in another order.
    pub fn with_names<'a>(root: Block, first: impl IntoIterator<Item = &'a str>) -> Self {
        fn collect(block: &Block, document: &mut Document) {
            document.add_name(&block.name);
            block.params.iter().for_each(|param| document.add_name(&param.name));
            block.blocks.iter().for_each(|child| collect(child, document));
        }
        let mut document = Self::default();
        first.into_iter().for_each(|name| document.add_name(name));
        collect(&root, &mut document);
        Self { root, ..document }
    }

    pub(super) fn add_name(&mut self, name: &str) {
        if name != NO_NAME && !self.names.contains(name) {
            self.names.insert(name.into());
        }
    }
}

/// What [`Block::child`] gives for a block that is not there.
static EMPTY: Block = Block { name: Name::const_new(NO_NAME), params: Vec::new(), blocks: Vec::new(), at: None };

impl Default for Block {
    fn default() -> Self {
        EMPTY.clone()
    }
}

/// Locations take no part in equality.
impl PartialEq for Param {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.value == other.value
    }
}

impl PartialEq for Block {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.params == other.params && self.blocks == other.blocks
    }
}

macro_rules! typed_lookups {
    ($($method:ident: $variant:ident -> $type:ty;)+) => {$(
        pub fn $method(&self, name: &str) -> Option<$type> {
            match self.value(name)? {
                Value::$variant(value) => Some(*value),
                _ => None,
            }
        }
    )+};
}

impl Block {
    pub fn named(name: impl Into<Name>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// A block with nothing in it, for use where a borrowed default is needed.
    pub fn empty() -> &'static Self {
        &EMPTY
    }

    pub fn is_empty(&self) -> bool {
        self.params.is_empty() && self.blocks.is_empty()
    }

    pub fn param(&self, name: &str) -> Option<&Param> {
        self.params.iter().find(|param| param.name == name)
    }

    pub fn value(&self, name: &str) -> Option<&Value> {
        self.param(name).map(|param| &param.value)
    }

    /// Where the parameter was written, or else this block: the place to show in a message about it.
    pub fn location_of(&self, name: &str) -> Option<Location> {
        self.param(name).and_then(|param| param.at).or(self.at)
    }

    /// Where a parameter, here or in any block below, has this very text.
    pub fn place_of_text(&self, text: &str) -> Option<Location> {
        let own = self.params.iter().find(|param| param.value.as_str() == Some(text)).and_then(|param| param.at);
        own.or_else(|| self.blocks.iter().find_map(|child| child.place_of_text(text)))
    }

    pub fn str(&self, name: &str) -> Option<&str> {
        self.value(name)?.as_str()
    }

    pub fn int(&self, name: &str) -> Option<i32> {
        self.value(name)?.as_int()
    }

    typed_lookups! {
        bool: Bool -> bool;
        real: Real -> f32;
        point3: Point3 -> [f32; 3];
        color: Color -> [u8; 4];
    }

    pub fn params_named<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Param> {
        self.params.iter().filter(move |param| param.name == name)
    }

    /// Every string parameter of this name, in order.
    pub fn strings<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        self.params_named(name).filter_map(|param| param.value.as_str())
    }

    pub fn block(&self, name: &str) -> Option<&Block> {
        self.blocks.iter().find(|block| block.name == name)
    }

    /// The first child of this name, or an empty block.
    pub fn child(&self, name: &str) -> &Block {
        self.block(name).unwrap_or(&EMPTY)
    }

    pub fn blocks_named<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Block> {
        self.blocks.iter().filter(move |block| block.name == name)
    }

    /// The block at the end of a path of child names.
    pub fn descend<S: AsRef<str>>(&self, path: &[S]) -> Option<&Block> {
        path.iter().try_fold(self, |block, name| block.block(name.as_ref()))
    }

    /// Appends a parameter.
    pub fn push(&mut self, name: impl Into<Name>, value: impl Into<Value>) {
        self.params.push(Param { name: name.into(), value: value.into(), at: None });
    }

    /// Replaces the first parameter of this name, or appends one.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.set_at(name, value, None);
    }

    /// Like [`Self::set`], recording the place that asked for the value.
    pub fn set_at(&mut self, name: &str, value: impl Into<Value>, at: Option<Location>) {
        let param = Param { name: name.into(), value: value.into(), at };
        match self.params.iter_mut().find(|param| param.name == name) {
            Some(old) => *old = param,
            None => self.params.push(param),
        }
    }

    /// Removes every parameter of this name.
    pub fn remove_params(&mut self, name: &str) {
        self.params.retain(|param| param.name != name);
    }

    /// Removes every child of this name.
    pub fn remove_blocks(&mut self, name: &str) {
        self.blocks.retain(|block| block.name != name);
    }

    /// The first child of this name, appended if there is none.
    pub fn child_mut(&mut self, name: &str) -> &mut Block {
        let index = self.blocks.iter().position(|block| block.name == name).unwrap_or_else(|| {
            self.blocks.push(Block::named(name));
            self.blocks.len() - 1
        });
        &mut self.blocks[index]
    }

    /// Feeds names, types and values to a hasher, in order and without locations or this block's own name.
    pub fn hash_into(&self, hasher: &mut blake3::Hasher) {
        let mut bytes = Vec::with_capacity(512);
        self.append_identity(&mut bytes);
        hasher.update(&bytes);
    }

    fn append_identity(&self, bytes: &mut Vec<u8>) {
        let append_name = |bytes: &mut Vec<u8>, name: &str| {
            bytes.extend_from_slice(&(name.len() as u32).to_le_bytes());
            bytes.extend_from_slice(name.as_bytes());
        };
        bytes.extend_from_slice(&(self.params.len() as u32).to_le_bytes());
        bytes.extend_from_slice(&(self.blocks.len() as u32).to_le_bytes());
        for param in &self.params {
            append_name(bytes, &param.name);
            bytes.push(param.value.kind() as u8);
            match &param.value {
                Value::Str(text) => append_name(bytes, text),
                other => other.append_bytes(bytes),
            }
        }
        for block in &self.blocks {
            append_name(bytes, &block.name);
            block.append_identity(bytes);
        }
    }
}
