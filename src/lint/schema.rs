//! The keys that each block may hold, from `schema.blk` and from the classes.

use std::sync::LazyLock;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::blk::{self, Block, Kind};
use crate::classes;
pub use crate::classes::keys::PLATFORM;
use crate::classes::keys::{Keys, Shape};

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
    /// A key that is not listed may be the game's or an editor's, however much it looks like a mistake.
    pub has_foreign_keys: bool,
    /// Nothing reads a key that is not listed.
    pub is_closed: bool,
    /// The names of the parameters and blocks of which several may count.
    pub repeating: FxHashSet<String>,
}

static ROOTS: LazyLock<Table<Scope>> = LazyLock::new(|| {
    let file = blk::parse_script(include_str!("schema.blk"));
    let read = |name: &str, place: &str| Scope::read(file.child(name), place, &file);
    let names = file.blocks.iter().map(|block| block.name.as_str());
    let mut roots: Table<Scope> = names.map(|name| (name.to_ascii_lowercase(), read(name, ASSET_PLACE))).collect();
    for class in classes::all(None) {
        let properties = roots.entry(class.name.to_ascii_lowercase()).or_insert_with(|| read("asset", ASSET_PLACE));
        properties.add_keys(class.properties);
        if class.exporter.is_some() {
            let start = || Scope { is_partial: true, ..read("class_settings", &format!("in `{}{{}}`", class.name)) };
            let settings = roots["assets"].blocks["build"].blocks.entry(class.name.to_owned()).or_insert_with(start);
            settings.add_keys(class.settings);
        }
    }
    roots["assets"].blocks["build"].blocks["tex"].is_closed = true;
    // The short form of a rule holds a texture's properties.
    roots["short_rule"].add_keys(classes::named(None, "tex").map_or(&Keys::UNTITLED, |class| class.properties));
    roots
});

/// A class, or a top-level block of `schema.blk`, in any case.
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
        scope.is_closed = block.bool("closed") == Some(true);
        scope.add(block, file);
        scope
    }

    fn add(&mut self, block: &Block, file: &Block) {
        for param in block.params.iter().filter(|param| param.name != "place") {
            for word in param.value.as_str().unwrap_or_default().split_whitespace() {
                match (param.name.as_str(), word.split_once('>')) {
                    ("like", _) => self.add(file.child(word), file),
                    ("repeats", _) => drop(self.repeating.insert(word.into())),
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

    fn add_keys(&mut self, keys: &Keys) {
        for entry in keys.own {
            let name = entry.key.name().to_owned();
            match entry.key.shape() {
                Shape::Param { kind, repeats, .. } => {
                    self.repeating.extend(repeats.then(|| name.clone()));
                    self.params.insert(name, Some(kind));
                }
                Shape::Child(inner) => {
                    // Many blocks of classes form lists, and their declarations do not say which.
                    self.repeating.insert(name.clone());
                    let place = format!("in `{name}{{}}`");
                    let scope = self.blocks.entry(name).or_insert_with(|| Self { place, ..Self::default() });
                    scope.add_keys(inner.unwrap_or(&Keys::UNTITLED));
                }
            }
        }
        self.params.extend(keys.unread.iter().map(|&(name, kind)| (name.to_owned(), Some(kind))));
        self.meant.extend(keys.meant.iter().map(|&(wrong, right)| (wrong.to_owned(), right.to_owned())));
        self.is_partial |= keys.is_partial;
        self.has_foreign_keys |= keys.has_foreign_keys;
        self.repeating.extend(keys.unread.iter().map(|&(name, _)| name.to_owned()));
        for other in keys.like {
            self.add_keys(other);
        }
    }

    /// Whether only the first entry of this name counts. Of a name that only a `*` covers, that is not known.
    pub fn takes_one(&self, name: &str) -> bool {
        let is_platform = PLATFORMS.contains(&name.split('~').next().unwrap_or_default());
        let is_listed = self.params.contains_key(name) || self.blocks.contains_key(name);
        !self.has_foreign_keys && (is_platform || (is_listed && !self.repeating.contains(name)))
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
                    ["place", "partial", "closed", "repeats", "like", "blocks", "meant", "any"].contains(&&*param.name);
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
