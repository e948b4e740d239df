//! Levels of detail that a file's author meant, and did not name in full.

use rustc_hash::FxHashMap;

use super::scene::{Node, split_level_name};
use super::warnings::Warnings;

/// For a scene that is read whole.
pub fn complete(nodes: &mut [Node], warnings: &Warnings) {
    assign_unmarked_originals(nodes);
    warn_of_doubts(nodes, warnings);
}

/// Makes `Rock` level 0 where there is a `Rock_LOD1` and no `Rock_LOD0`.
fn assign_unmarked_originals(nodes: &mut [Node]) {
    let mut lowest_levels: FxHashMap<String, usize> = FxHashMap::default();
    for (stem, level) in nodes.iter().filter_map(|node| split_level_name(&node.name)) {
        let lowest = lowest_levels.entry(stem.to_lowercase()).or_insert(level);
        *lowest = level.min(*lowest);
    }
    let mut has_levels_below = vec![false; nodes.len()];
    for (index, node) in nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent {
            has_levels_below[parent] |= has_levels_below[index] || node.level.is_some();
        }
    }
    let is_original = |name: &str| lowest_levels.get(&name.to_lowercase()).is_some_and(|&lowest| lowest > 0);
    for index in 0..nodes.len() {
        let node = &nodes[index];
        // A node that groups the levels may also hold parts that they share, so it passes no level on.
        let parent = node.parent.filter(|&parent| !has_levels_below[parent]);
        let is_in_original = parent.is_some_and(|parent| nodes[parent].level.is_some());
        // In an FBX file, a node's mesh may be on a helper below it.
        let name = node.name.strip_suffix("_geometry").filter(|name| is_original(name)).unwrap_or(&node.name);
        if node.level.is_none() && (is_original(name) || is_in_original) {
            nodes[index].level = Some(0);
        }
    }
}

fn warn_of_doubts(nodes: &[Node], warnings: &Warnings) {
    let with_meshes = || nodes.iter().filter(|node| !node.meshes.is_empty());
    if with_meshes().filter_map(|node| node.level).min().is_some_and(|lowest| lowest > 0) {
        for node in with_meshes().filter(|node| node.level.is_none()) {
            warnings.add("no node ends in `_lod0`, and those without a level are in every LOD", node.subject());
        }
    }
    let misnamed: Vec<_> = nodes.iter().filter(|node| node.level.is_none() && mentions_level(&node.name)).collect();
    if misnamed.len() > 1 {
        for node in misnamed {
            warnings
                .add("a name that does not end in `_lodN` gives no level, so these are in every LOD", node.subject());
        }
    }
}

/// As `LOD1` and `rock_LOD1.001` do.
fn mentions_level(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.split("lod").skip(1).any(|after| after.starts_with(|letter: char| letter.is_ascii_digit()))
}
