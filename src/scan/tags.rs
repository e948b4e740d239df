//! The `"tag:T"{}` blocks of a rule, and which of them apply in a folder.

use indexmap::IndexMap;
use indexmap::map::Entry;
use rustc_hash::FxBuildHasher;

use super::Folder;
use crate::blk::{Block, Name};
use crate::code::Code;
use crate::diagnostic::Diagnostic;

const PREFIX: &str = "tag:";

#[derive(Debug, Default)]
pub struct Tags {
    /// By their names in lower case. Each block is named after its tag, without the prefix.
    blocks: IndexMap<Name, Block, FxBuildHasher>,
    /// The most folders that one tag names: 2 for `a/b`.
    most_parts: usize,
}

impl Tags {
    /// Takes the tags out of a `contents{}` block.
    pub(super) fn take_from(contents: &mut Block, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let mut tags = Self::default();
        for tag in contents.blocks.extract_if(.., |child| child.name.starts_with(PREFIX)) {
            let name = Name::new(&tag.name[PREFIX.len()..]);
            tags.most_parts = tags.most_parts.max(name.split('/').count());
            match tags.blocks.entry(name.to_ascii_lowercase()) {
                Entry::Vacant(free) => {
                    free.insert(Block { name, ..tag });
                }
                Entry::Occupied(earlier) => diagnostics.push(
                    Diagnostic::warning(format!("this second `{}` block is ignored", tag.name))
                        .with_code(Code::RepeatedKey)
                        .at(tag.at)
                        .with_related("the first", earlier.get().at)
                        .with_help("move its properties into the first"),
                ),
            }
        }
        tags
    }

    /// In the order written.
    pub fn iter(&self) -> impl Iterator<Item = &Block> {
        self.blocks.values()
    }

    /// The tags that name a folder on the way from the base to this one, in the order written.
    pub fn applying_in(&self, folder: &Folder) -> Vec<&Block> {
        let names = folder.tag_names(self.most_parts);
        let mut positions: Vec<_> = names.iter().filter_map(|name| self.blocks.get_index_of(name)).collect();
        positions.sort_unstable();
        positions.into_iter().map(|position| &self.blocks[position]).collect()
    }
}
