//! The keys that each block may hold, read from `schema.blk`.

use std::sync::LazyLock;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::blk::{self, Block, Kind};
use crate::classes;

/// Stands for each platform's code, with or without a profile.
pub const PLATFORM: &str = "<platform>";
pub const PLATFORMS: [&str; 3] = ["PC", "iOS", "and"];

/// The place of a top-level scope that names none, as those of the classes do not.
const ASSET_PLACE: &str = "among the asset's own properties: for a rule, directly in `contents{}`";

/// Keys by name. A name that ends in `*` takes any ending.
pub type Table<T> = IndexMap<String, T, FxBuildHasher>;

/// The keys of one kind of block.
#[derive(Default)]
pub struct Scope {
    /// Finishes the sentence "it belongs …".
    pub place: String,
    /// `None` for a key of any type.
    pub params: Table<Option<Kind>>,
    pub blocks: Table<Scope>,
    /// Wrong names that no measure of distance would lead to the right one.
    pub meant: Table<String>,
    /// The engine may read keys here that are listed only for the blocks around it.
    pub is_partial: bool,
}

static ROOTS: LazyLock<Table<Scope>> = LazyLock::new(|| {
    let file = blk::parse_script(include_str!("schema.blk"));
    file.blocks
        .iter()
        .map(|block| (block.name.as_str().to_ascii_lowercase(), Scope::read(block, ASSET_PLACE, &file)))
        .collect()
});

/// A top-level block of `schema.blk`, in any case.
pub fn find(name: &str) -> Option<&'static Scope> {
    ROOTS.get(&name.to_ascii_lowercase())
}

/// Like [`find`], for a name that is known to be there.
pub fn root(name: &str) -> &'static Scope {
    &ROOTS[name]
}

pub fn look_up<'a, T>(table: &'a Table<T>, name: &str) -> Option<&'a T> {
    let is_platform = || PLATFORMS.contains(&name.split('~').next().unwrap_or_default());
    let fits = |key: &str| key.strip_suffix('*').is_some_and(|start| name.starts_with(start));
    (table.get(name))
        .or_else(|| table.get(PLATFORM).filter(|_| is_platform()))
        .or_else(|| table.iter().find_map(|(key, entry)| fits(key).then_some(entry)))
}

impl Scope {
    fn read(block: &Block, default_place: &str, file: &Block) -> Self {
        let place = block.str("place").unwrap_or(default_place).to_owned();
        let mut scope = Self { place, is_partial: block.bool("partial") == Some(true), ..Self::default() };
        scope.add(block, file);
        scope
    }

    fn add(&mut self, block: &Block, file: &Block) {
        for param in block.params.iter().filter(|param| param.name != "place") {
            for word in param.value.as_str().unwrap_or_default().split_whitespace() {
                match (param.name.as_str(), word.split_once('>')) {
                    ("like", _) => self.add(file.child(word), file),
                    ("exporter", _) => {
                        let keys = classes::texture_keys(word == "texture_platform");
                        self.params.extend(keys.map(|(name, kind)| (name, Some(kind))));
                    }
                    ("blocks", _) => drop(self.blocks.insert(word.into(), Self::default())),
                    ("meant", Some((wrong, right))) => drop(self.meant.insert(wrong.into(), right.into())),
                    (kind, _) => drop(self.params.insert(word.into(), Kind::from_spelling(kind))),
                }
            }
        }
        for child in &block.blocks {
            self.blocks.insert(child.name.to_string(), Self::read(child, &format!("in `{}{{}}`", child.name), file));
        }
    }

    /// Whether nothing is known of what it holds.
    pub fn is_open(&self) -> bool {
        self.params.is_empty() && self.blocks.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_file_loads_and_uses_only_known_words() {
        fn check(block: &Block, file: &Block) {
            for param in &block.params {
                let is_word =
                    ["place", "partial", "like", "exporter", "blocks", "meant", "any"].contains(&&*param.name);
                assert!(is_word || Kind::from_spelling(&param.name).is_some(), "{}", param.name);
            }
            for name in block.strings("like").flat_map(str::split_whitespace) {
                assert!(file.block(name).is_some(), "{name}");
            }
            block.blocks.iter().for_each(|child| check(child, file));
        }
        let roots = blk::Roots::new("/".as_ref());
        let file = blk::load_bytes(include_bytes!("schema.blk"), "schema".as_ref(), &roots, &mut vec![]).unwrap().root;
        check(&file, &file);
    }
}
