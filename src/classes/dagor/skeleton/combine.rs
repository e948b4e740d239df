//! Taking over the nodes that the scene of a damage model has in addition to ours.

use rustc_hash::{FxHashMap, FxHashSet};

use super::tree::{ROOT, Tree};
use crate::classes::dagor::collision_source::DAMAGE_SUFFIX;
use crate::diagnostic::Result;

/// Where [`DAMAGE_SUFFIX`] is cut from the other scene's names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Suffix {
    CutEverywhere,
    CutWhereOurs,
}

/// Where a node of ours and its parent have namesakes in `other`, in any case, the children that ours lacks move over.
pub fn combine(tree: &mut Tree, mut other: Tree, suffix: Suffix) -> Result<()> {
    // The ids of each name, with the first in scene order at the end.
    let mut namesakes: FxHashMap<String, Vec<usize>> = FxHashMap::default();
    for id in other.scene_order().into_iter().rev() {
        if let Some(short) = other[id].name().strip_suffix(DAMAGE_SUFFIX)
            && (suffix == Suffix::CutEverywhere || tree.find(ROOT, short).is_some())
        {
            other.rename(id, short.to_owned());
        }
        namesakes.entry(folded_name(&other, id)).or_default().push(id);
    }

    let mut moved = vec![false; other.len()];
    let mut pending: Vec<usize> = tree[ROOT].children.iter().rev().copied().collect();
    while let Some(id) = pending.pop() {
        let twin = namesakes.get_mut(&folded_name(tree, id)).and_then(|ids| {
            while ids.pop_if(|id| moved[*id]).is_some() {}
            ids.last().copied()
        });
        if let Some(twin) = twin.filter(|&twin| parent_name(&other, twin) == parent_name(tree, id)) {
            let mut ours: FxHashSet<String> = tree[id].children.iter().map(|&child| folded_name(tree, child)).collect();
            for child in std::mem::take(&mut other[twin].children) {
                if ours.insert(folded_name(&other, child)) {
                    tree.graft(id, &other, child, "")?;
                    other.subtree(child).for_each(|id| moved[id] = true);
                } else {
                    other[twin].children.push(child);
                }
            }
        }
        pending.extend(tree[id].children.iter().rev());
    }
    Ok(())
}

fn folded_name(tree: &Tree, id: usize) -> String {
    tree[id].name().to_ascii_lowercase()
}

fn parent_name(tree: &Tree, id: usize) -> Option<String> {
    tree[id].parent.map(|parent| folded_name(tree, parent))
}
