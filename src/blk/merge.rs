//! Merges one tree into another, as the engine's `merge_data_block` does.

use rustc_hash::{FxHashMap, FxHashSet};

use super::tree::{Block, Name};

/// Whose value a lookup finds when both trees have a parameter of one name and type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precedence {
    /// The target's parameters of that name are removed.
    Source,
    /// The source's are appended behind them, and so act as defaults.
    Target,
}

/// A child of `source` goes into the first child of its name that `target` had at the start, or else is appended.
pub fn merge(target: &mut Block, source: &Block, precedence: Precedence) {
    let mut first_children: FxHashMap<Name, usize> = FxHashMap::default();
    if !source.blocks.is_empty() {
        first_children.extend(target.blocks.iter().enumerate().rev().map(|(index, child)| (child.name.clone(), index)));
    }
    for child in &source.blocks {
        match first_children.get(&child.name) {
            Some(&index) => merge(&mut target.blocks[index], child, precedence),
            None => target.blocks.push(child.clone()),
        }
    }
    let incoming: FxHashSet<_> = source.params.iter().map(|param| (&param.name, param.value.kind() as u8)).collect();
    let incoming_names: FxHashSet<_> = incoming.iter().map(|&(name, _)| name).collect();
    target.params.retain(|param| {
        !incoming_names.contains(&param.name)
            || (precedence == Precedence::Target && incoming.contains(&(&param.name, param.value.kind() as u8)))
    });
    target.params.extend_from_slice(&source.params);
}
