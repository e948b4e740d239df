//! A node tree that can be rearranged and searched by name. Nothing here recurses, so depth is no risk.

use std::ops::{Index, IndexMut};

use glam::Affine3;
use rustc_hash::FxHashMap;

use crate::diagnostic::{Result, ensure};
use crate::formats::dag::Scene;

pub const ROOT: usize = 0;
/// As many as a scene has ids for. It bounds the work of attaching a large scene many times.
const MAX_NODES: usize = 1 << 16;

#[derive(Clone, Default)]
pub struct TreeNode {
    name: String,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    pub local: Affine3,
    pub world: Affine3,
    pub script: String,
    /// The bones of its skin, by the names they had in their own scene.
    pub bones: Vec<String>,
}

impl TreeNode {
    pub fn name(&self) -> &str {
        &self.name
    }
}

/// A node that is taken out keeps its id, but cannot be reached.
#[derive(Clone, Default)]
pub struct Tree {
    nodes: Vec<TreeNode>,
    by_name: FxHashMap<String, Vec<usize>>,
}

impl Tree {
    pub fn new(scene: Scene) -> Result<Self> {
        let (mut tree, by_id) = (Self::default(), scene.nodes_by_id());
        for node in &scene.nodes {
            let bones =
                node.skin().into_iter().flat_map(|skin| &skin.bones).filter_map(|bone| by_id.get(&bone.node_id));
            tree.push(TreeNode {
                name: node.name.clone(),
                parent: node.parent,
                children: Vec::new(),
                local: node.local,
                world: node.world,
                script: node.script.clone(),
                bones: bones.map(|&index| scene.nodes[index].name.clone()).collect(),
            })?;
        }
        Ok(tree)
    }

    /// One more than the greatest id.
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Adds a childless node as its parent's last child.
    fn push(&mut self, node: TreeNode) -> Result<usize> {
        let id = self.nodes.len();
        ensure!(id < MAX_NODES, "the scene has more than {MAX_NODES} nodes, counting those that are added to it");
        if let Some(parent) = node.parent {
            self.nodes[parent].children.push(id);
        }
        self.by_name.entry(node.name.clone()).or_default().push(id);
        self.nodes.push(node);
        Ok(id)
    }

    /// Adds a node whose local matrix is yet to be computed.
    pub fn add(&mut self, parent: usize, name: &str, world: Affine3) -> Result<usize> {
        self.push(TreeNode { name: name.to_owned(), parent: Some(parent), world, ..TreeNode::default() })
    }

    /// Appends a copy of a subtree of `other` to the children of `parent`, with `prefix` before every name.
    pub fn graft(&mut self, parent: usize, other: &Self, top: usize, prefix: &str) -> Result<()> {
        let mut pending = vec![(top, parent)];
        while let Some((source, parent)) = pending.pop() {
            let source = &other[source];
            let name = format!("{prefix}{}", source.name);
            let id = self.push(TreeNode { name, parent: Some(parent), children: Vec::new(), ..source.clone() })?;
            pending.extend(source.children.iter().rev().map(|&child| (child, id)));
        }
        Ok(())
    }

    /// Makes a node the last child of `parent`. Its matrices are left as they are.
    pub fn move_under(&mut self, id: usize, parent: usize) {
        if let Some(former) = self[id].parent.replace(parent) {
            self[former].children.retain(|&child| child != id);
        }
        self[parent].children.push(id);
    }

    pub fn rename(&mut self, id: usize, name: String) {
        self.by_name.entry(name.clone()).or_default().push(id);
        self.nodes[id].name = name;
    }

    /// `top` and all below it, in scene order.
    pub fn subtree(&self, top: usize) -> impl Iterator<Item = usize> {
        let mut pending = vec![top];
        std::iter::from_fn(move || {
            let id = pending.pop()?;
            pending.extend(self[id].children.iter().rev());
            Some(id)
        })
    }

    pub fn scene_order(&self) -> Vec<usize> {
        self.subtree(ROOT).collect()
    }

    /// Whether `id` is `top` or lies below it.
    pub fn is_within(&self, id: usize, top: usize) -> bool {
        std::iter::successors(Some(id), |&id| self[id].parent).any(|ancestor| ancestor == top)
    }

    /// The first node of that name in the subtree of `top`.
    pub fn find(&self, top: usize, name: &str) -> Option<usize> {
        match self.by_name.get(name)?[..] {
            [only] => (self[only].name == name && self.is_within(only, top)).then_some(only),
            _ => self.subtree(top).find(|&id| self[id].name == name),
        }
    }

    pub fn compute_worlds(&mut self) {
        for id in self.scene_order() {
            let node = &self[id];
            self[id].world = node.parent.map_or(node.local, |parent| self[parent].world * node.local);
        }
    }

    /// A node under a parent that is scaled to nothing has no local matrix to find, and keeps the one it has.
    pub fn compute_locals(&mut self) {
        for id in self.scene_order() {
            let node = &self[id];
            let local = node.parent.map_or(node.world, |parent| self[parent].world.inverse() * node.world);
            if local.is_finite() {
                self[id].local = local;
            }
        }
    }
}

impl Index<usize> for Tree {
    type Output = TreeNode;

    fn index(&self, id: usize) -> &TreeNode {
        &self.nodes[id]
    }
}

impl IndexMut<usize> for Tree {
    fn index_mut(&mut self, id: usize) -> &mut TreeNode {
        &mut self.nodes[id]
    }
}
