//! The `animTree` class: an animation graph, with its animations numbered and its node masks spelled out.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::a2d;
use super::resource::asset_name_in;
use super::skeleton::{self, Skeleton};
use crate::blk::{Block, Param};
use crate::bytes::Put;
use crate::classes::keys::{Child, Defaulted, Keys, Optional, Repeated, Text, keys};
use crate::classes::{Artifact, Class, Context, Exporter, Reference};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::formats::frozen_blk;
use crate::formats::resource::PutResource;
use crate::pattern::{Case, Pattern};
use crate::text;

const MARK: &[u8] = b"\0ac2";
/// The size of a description that only the editors on PC would use.
const NO_DESCRIPTION: i32 = -1;

pub static CLASS: Class =
    Class { id: Some(0x8F2A_701A), properties: &PROPERTIES, ..Class::built_by("animTree", &AnimationTreeExporter) };

keys! {
    static PROPERTIES = Keys::titled("animTree");
    /// With it, each `nodeMask{}` becomes a plain list of this skeleton's nodes
    SKELETON: Optional<Text> = skeleton::NAME;
    LEAF: Child = "AnimBlendNodeLeaf", Some(&LEAF_KEYS);
    MASK: Child = "nodeMask", Some(&MASK_KEYS);
}

keys! {
    static LEAF_KEYS = Keys { has_foreign_keys: true, ..Keys::UNTITLED };
    /// An animation, which is stored as its number
    ANIMATION: Optional<Text> = a2d::NAME;
}

keys! {
    static MASK_KEYS = Keys::UNTITLED;
    /// The mask's name
    MASK_NAME: Defaulted<Text> = "name", "";
    /// A node. This and the keys below may be repeated
    NODE: Repeated<Text> = "node";
    /// The nodes that match a pattern
    MATCHING: Repeated<Text> = "nodesRE";
    MATCHING_EXCEPT: Child = "nodesRE", Some(&PATTERN_KEYS);
    /// A node and all below it
    SUBTREE: Repeated<Text> = "nodesFrom";
    RANGE: Child = "nodesRange", Some(&RANGE_KEYS);
}

keys! {
    static PATTERN_KEYS = Keys::UNTITLED;
    /// The nodes that match this pattern
    INCLUDED: Defaulted<Text> = "incl", "";
    /// Less those that match this one
    EXCLUDED: Optional<Text> = "excl";
}

keys! {
    static RANGE_KEYS = Keys::UNTITLED;
    /// A node and all below it. By default, all below the root
    RANGE_TOP: Defaulted<Text> = "from", "";
    /// Less each such node and all below it
    RANGE_END: Repeated<Text> = "to";
}

struct AnimationTreeExporter;

impl Exporter for AnimationTreeExporter {
    fn version(&self) -> u32 {
        1
    }

    /// The game gets all properties.
    fn sees_routing_keys(&self) -> bool {
        true
    }

    fn reads_source(&self) -> bool {
        false
    }

    fn depends_on_name(&self) -> bool {
        false
    }

    fn references(&self, context: &Context<'_>) -> Result<Vec<Reference>> {
        let animations = animations(context.settings())?.into_values();
        Ok(animations.chain(Skeleton::reference(context, SKELETON)).collect())
    }

    fn export(&self, context: &Context<'_>) -> Result<Artifact> {
        let (mut tree, animations) = (context.settings().clone(), animations(context.settings())?);
        for leaf in tree.blocks.iter_mut().filter(|block| block.name == LEAF.name) {
            let number = animations.get_index_of(&animation_of(leaf)?.to_ascii_lowercase()).unwrap_or_default();
            leaf.remove_params(ANIMATION.name);
            leaf.push("a2d_id", number as i32);
        }
        if SKELETON.get(&tree).is_some() {
            let skeleton = Skeleton::named_by(context, SKELETON)?;
            tree.remove_params(SKELETON.name);
            for mask in tree.blocks.iter_mut().filter(|block| block.name == MASK.name) {
                *mask = spelled_out(context, mask, &skeleton)?;
            }
        } else {
            MASK.all(&tree).flat_map(|mask| &mask.params).try_for_each(check_plain)?;
        }
        let mut bytes = MARK.to_vec();
        frozen_blk::put(&mut bytes, &tree)?;
        bytes.put_str("");
        if context.platform() == "PC" {
            bytes.put_i32(NO_DESCRIPTION);
        }
        Ok(Artifact::resource(&CLASS, bytes))
    }
}

fn animation_of(leaf: &Block) -> Result<&str> {
    ANIMATION.required(leaf).map(asset_name_in)
}

/// In order of first use, by their names in lower case.
fn animations(tree: &Block) -> Result<IndexMap<String, Reference>> {
    let mut animations = IndexMap::new();
    for leaf in LEAF.all(tree) {
        let name = animation_of(leaf)?;
        animations
            .entry(name.to_ascii_lowercase())
            .or_insert_with(|| Reference::required(name, a2d::NAME, ANIMATION.at(leaf)));
    }
    Ok(animations)
}

fn check_plain(param: &Param) -> Result<()> {
    if [MASK_NAME.key.name, NODE.name].contains(&param.name.as_str()) && param.value.as_str().is_some() {
        return Ok(());
    }
    Err(Diagnostic::error(format!("a node mask has `{}`, but the tree has no `skeleton:t` to look in", param.name))
        .at(param.at))
}

/// The mask as its name and a sorted list of nodes.
fn spelled_out(context: &Context<'_>, mask: &Block, skeleton: &Skeleton) -> Result<Block> {
    let mut nodes = Vec::new();
    for (name, at) in NODE.all(mask) {
        match skeleton.find(name) {
            Some(_) => nodes.push(name),
            None => context.warn(
                Diagnostic::warning(format!("the skeleton has no node `{name}`, so the mask leaves it out")).at(at),
            ),
        }
    }
    for (pattern, at) in MATCHING.all(mask) {
        nodes.extend(matches(skeleton, pattern, None, at)?);
    }
    for block in MATCHING_EXCEPT.all(mask) {
        nodes.extend(matches(skeleton, INCLUDED.get(block), EXCLUDED.get(block), block.at)?);
    }
    for (top, at) in SUBTREE.all(mask) {
        nodes.extend(subtree(skeleton, top, &FxHashSet::default(), at)?);
    }
    for block in RANGE.all(mask) {
        let ends = RANGE_END.all(block).map(|(name, _)| name).collect();
        nodes.extend(subtree(skeleton, RANGE_TOP.get(block), &ends, block.at)?);
    }
    let mut plain = Block::named(MASK.name);
    plain.push(MASK_NAME.key.name, MASK_NAME.get(mask));
    let sorted: BTreeSet<_> = nodes.into_iter().map(|name| (text::to_bytes(name), name)).collect();
    for (_, name) in sorted {
        plain.push(NODE.name, name);
    }
    Ok(plain)
}

fn matches<'a>(
    skeleton: &'a Skeleton,
    included: &str,
    excluded: Option<&str>,
    at: Option<Location>,
) -> Result<Vec<&'a str>> {
    let included = Pattern::new(included, Case::Ignore, at)?;
    let excluded = excluded.map(|pattern| Pattern::new(pattern, Case::Ignore, at)).transpose()?;
    let mut names = Vec::new();
    for node in &skeleton.nodes {
        let finds = |pattern: &Pattern| pattern.search(&text::to_bytes(&node.name)).map(|found| found.is_some());
        if finds(&included)? && !excluded.as_ref().map_or(Ok(false), finds)? {
            names.push(node.name.as_str());
        }
    }
    Ok(names)
}

/// `top` and all below it, short of the `ends`. An empty name means the root, which is never listed.
fn subtree<'a>(
    skeleton: &'a Skeleton,
    top: &str,
    ends: &FxHashSet<&str>,
    at: Option<Location>,
) -> Result<Vec<&'a str>> {
    let start = if top.is_empty() { skeleton.nodes.first() } else { skeleton.find(top) };
    let start = start
        .ok_or_else(|| Diagnostic::error(format!("a node mask starts at `{top}`, which the skeleton lacks")).at(at))?;
    let (mut pending, mut names) = (vec![start], Vec::new());
    while let Some(node) = pending.pop() {
        names.extend(node.parent.map(|_| node.name.as_str()));
        pending
            .extend(skeleton.nodes[node.children.clone()].iter().filter(|child| !ends.contains(child.name.as_str())));
    }
    Ok(names)
}
