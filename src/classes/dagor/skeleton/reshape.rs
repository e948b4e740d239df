//! Removing scale, and removing the nodes that nothing moves.

use glam::Vec3;
use rustc_hash::FxHashSet;

use super::keys;
use super::tree::{ROOT, Tree};
use crate::blk;
use crate::classes::dagor::geometry::remove_scale;

/// Makes every node's axes unit length, and scales its position by what its ancestors lost.
pub fn reset_scale(tree: &mut Tree) {
    let mut scales = vec![Vec3::ONE; tree.len()];
    for id in tree.scene_order() {
        let inherited = tree[id].parent.map_or(Vec3::ONE, |parent| scales[parent]);
        scales[id] = remove_scale(&mut tree[id].local, inherited);
    }
}

/// Keeps helpers and animated nodes. A node counts as animated, unless its script says otherwise, if it is a bone of
/// a skin that was read, or if `animates_parent` holds and one of its own children is kept.
pub fn reduce(tree: &mut Tree, animates_parent: bool) {
    let order = tree.scene_order();
    let bones: FxHashSet<String> =
        order.iter().flat_map(|&id| &tree[id].bones).map(|name| name.to_ascii_lowercase()).collect();
    let mut kept = vec![false; tree.len()];
    for &id in order.iter().rev() {
        let (staying, leaving): (Vec<usize>, Vec<usize>) = tree[id].children.iter().partition(|&&child| kept[child]);
        let script = blk::parse_script(&tree[id].script);
        let implied = (animates_parent && !staying.is_empty()) || bones.contains(&tree[id].name().to_ascii_lowercase());
        kept[id] = id == ROOT || keys::IS_ANIMATED.get(&script).unwrap_or(implied) || keys::IS_HELPER.get(&script);

        tree[id].children = staying;
        for &removed in leaving.iter().rev() {
            tree[removed].parent = None;
            for orphan in std::mem::take(&mut tree[removed].children) {
                tree[orphan].local = tree[removed].local * tree[orphan].local;
                tree[orphan].parent = Some(id);
                tree[id].children.push(orphan);
            }
        }
    }
}
