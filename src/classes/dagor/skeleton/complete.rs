//! `autoComplete{}`: hangs the parts of a damage model on the skeleton. World matrices never change here.

use rustc_hash::FxHashSet;

use super::combine::{Suffix, combine};
use super::parts::{Filter, Part, Parts};
use super::tree::{ROOT, Tree};
use super::{NAME, keys, optional_input, other_asset, source_tree};
use crate::blk::Block;
use crate::classes::dagor::collision_source::{self, without_damage_suffix};
use crate::classes::dagor::numbered_name::NumberedName;
use crate::classes::{Context, Reference};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::dag::Detail;

/// The damage skeleton and the collision. `own_suffix` is cut from their names before the block's suffixes are.
pub fn references(block: &Block, own_suffix: &str) -> [Option<Reference>; 2] {
    [
        (keys::DAMAGE_SKELETON, keys::DAMAGE_SKELETON_SUFFIX, NAME),
        (keys::COLLISION, keys::COLLISION_SUFFIX, collision_source::CLASS_NAME),
    ]
    .map(|(key, suffix_key, class)| optional_input(block, key, &[own_suffix, suffix_key.get(block)], class))
}

pub fn apply(context: &Context<'_>, block: &Block, own_suffix: &str, tree: &mut Tree) -> Result<()> {
    if keys::COLLISION.get(block).is_none() {
        return Err(Diagnostic::error("`autoComplete{}` needs `collisionName:t`").at(block.at));
    }
    let [skeleton, collision] = references(block, own_suffix).map(|reference| other_asset(context, reference));
    if let Some(other) = skeleton {
        combine(tree, source_tree(&other, Detail::Nodes)?, Suffix::CutWhereOurs)?;
    }
    if let Some(collision) = collision {
        let mut linker = Linker { tree, parts: &Parts::read(&collision)?, placed: FxHashSet::default() };
        keys::LINKS.all(block).try_for_each(|links| linker.apply(links).map_err(|error| error.at(links.at)))?;
    }
    tree.compute_locals();
    Ok(())
}

struct Linker<'a> {
    tree: &'a mut Tree,
    parts: &'a Parts,
    /// The nodes that some `dp{}` has given a parent.
    placed: FxHashSet<usize>,
}

impl<'a> Linker<'a> {
    /// Carries out one `dp{}`.
    fn apply(&mut self, links: &Block) -> Result<()> {
        let Some(owner) = keys::OWNER.get(links).and_then(|name| self.parts.find(name)) else { return Ok(()) };
        let parent = self.node_for_owner(owner, links)?;
        let filters = Filter::read_all(links, self.parts, owner)?;
        let overwrite = keys::OVERWRITES.get(links);

        let (mut parts, mut nodes) = (Vec::new(), Vec::new());
        for (name, _) in keys::CHILD.all(links) {
            self.collect(name, &mut parts, &mut nodes)?;
        }
        for part in parts.into_iter().filter(|part| filters.iter().all(|filter| filter.passes(part))) {
            match self.find(&part.name) {
                Some(child) => self.relink(child, parent, overwrite),
                None => _ = self.placed.insert(self.tree.add(parent, &part.name, part.world)?),
            }
        }
        // A node that is no part has no box to filter by.
        if filters.is_empty() {
            nodes.into_iter().for_each(|child| self.relink(child, parent, overwrite));
        }
        Ok(())
    }

    /// Our node of that name, with or without the damage suffix.
    fn find(&self, name: &str) -> Option<usize> {
        self.tree.find(ROOT, name).or_else(|| self.tree.find(ROOT, without_damage_suffix(name)))
    }

    fn node_for_owner(&mut self, owner: &Part, links: &Block) -> Result<usize> {
        match self.find(&owner.name) {
            Some(node) if self.tree[node].name() == owner.name => Ok(node),
            Some(node) if !keys::STANDS_ALONE.get(links) => match self.tree[node].parent {
                Some(above) if keys::IS_SEPARATE.get(links) => {
                    let between = self.tree.add(above, &owner.name, owner.world)?;
                    self.tree.move_under(node, between);
                    Ok(between)
                }
                _ => Ok(node),
            },
            _ => self.tree.add(ROOT, &owner.name, owner.world),
        }
    }

    /// Adds the parts that a `dp:t` names, and those of our nodes that it names and that no part stands for.
    fn collect(&self, name: &str, parts: &mut Vec<&'a Part>, nodes: &mut Vec<usize>) -> Result<()> {
        let (Some(pattern), Some(short)) =
            (NumberedName::parse(name)?, NumberedName::parse(without_damage_suffix(name))?)
        else {
            match self.parts.find(name) {
                Some(part) => parts.push(part),
                None => nodes.extend(self.find(name)),
            }
            return Ok(());
        };
        let mut numbers = FxHashSet::default();
        let mut is_new = |pattern: &NumberedName<'_>, name: &str| {
            pattern.number_in(name).is_some_and(|number| numbers.insert(number))
        };
        parts.extend(self.parts.list.iter().filter(|part| is_new(&pattern, &part.name)));
        for pattern in [pattern, short] {
            nodes.extend(self.tree.subtree(ROOT).filter(|&id| is_new(&pattern, self.tree[id].name())));
        }
        Ok(())
    }

    /// Moves a child of the root, or with `overwrite` a node placed earlier. Nothing moves below itself.
    fn relink(&mut self, child: usize, parent: usize, overwrite: bool) {
        let former = self.tree[child].parent;
        let may_move = former == Some(ROOT) || (overwrite && self.placed.contains(&child));
        if may_move && former != Some(parent) && !self.tree.is_within(parent, child) {
            self.tree.move_under(child, parent);
            self.placed.insert(child);
        }
    }
}
