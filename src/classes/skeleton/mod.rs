//! The `skeleton` class: the node tree of a scene, extended from other scenes and reduced to what moves.

mod assemble;
mod combine;
mod complete;
mod parts;
mod reshape;
mod tree;
mod write;

use std::collections::VecDeque;

use glam::Affine3;
use rustc_hash::FxHashMap;

use self::tree::{ROOT, Tree};
use super::resource::{self, required_asset, required_text};
use super::{Artifact, Context, Exporter, Input, Reference};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::formats::dag::Detail;

pub const CLASS: &str = "skeleton";
const CLASS_ID: u32 = 0x56F8_1B6D;

/// A built skeleton. Parents come before their children, and siblings are adjacent.
#[derive(Clone, Debug)]
pub struct Skeleton {
    /// The root is first and the unimportant nodes are last.
    pub nodes: Vec<Node>,
    pub important_count: usize,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub name: String,
    pub parent: Option<usize>,
    pub children: std::ops::Range<usize>,
    pub local: Affine3,
    pub world: Affine3,
}

impl Skeleton {
    /// Builds the skeleton that the property `key` of an asset names.
    pub fn named_by(context: &Context<'_>, key: &str) -> Result<Self> {
        let (name, at) = (required_text(context.settings(), key)?, context.settings().location_of(key));
        build(&required_asset(context, name, CLASS, at)?).map_err(|error| error.about(format_args!("skeleton `{name}`")))
    }

    /// What [`Self::named_by`] reads, if the property is there.
    pub fn reference(context: &Context<'_>, key: &str) -> Option<Reference> {
        Some(Reference::input(context.settings().str(key)?, CLASS, context.settings().location_of(key)))
    }

    /// The first node of that name.
    pub fn find(&self, name: &str) -> Option<&Node> {
        self.nodes.iter().find(|node| node.name == name)
    }

    /// The first node of each name, by that name in lower case.
    pub fn by_folded_name(&self) -> FxHashMap<String, &Node> {
        self.nodes.iter().rev().map(|node| (node.name.to_ascii_lowercase(), node)).collect()
    }
}

pub struct SkeletonExporter;

impl Exporter for SkeletonExporter {
    fn version(&self) -> u32 {
        1
    }

    fn depends_on_name(&self) -> bool {
        false
    }

    fn source_files(&self, context: &Context<'_>) -> Result<Vec<String>> {
        let mut files = vec![context.source_name()];
        assemble::list_files(context.settings(), &mut files);
        Ok(files)
    }

    fn export(&self, context: &Context<'_>) -> Result<Artifact> {
        Ok(Artifact::resource(CLASS_ID, write::to_bytes(context, &build(context)?)?))
    }
}

/// Builds the skeleton that `context` stands for.
fn build(context: &Context<'_>) -> Result<Skeleton> {
    let settings = context.settings();
    let is_on = |key: &str, default: bool| settings.bool(key).unwrap_or(default);
    let reduces = is_on("reduceNodes", true) && !is_on("all_animated_nodes", false);
    let detail = if reduces && is_on("addSkinNodes", false) { Detail::Objects } else { Detail::Nodes };

    let mut tree = source_tree(context, detail)?;
    assemble::apply(context, detail, &mut tree)?;
    if is_on("needResetNodesTmScale", false) {
        reshape::reset_scale(&mut tree);
    }
    if reduces {
        reshape::reduce(&mut tree, is_on("animated_node_animates_parent", true));
    }
    if let Some(name) = settings.str("combineWithSkeleton")
        && let Some(other) = other_asset(context, name, CLASS, settings.location_of("combineWithSkeleton"))
    {
        combine::combine(&mut tree, source_tree(&other, Detail::Nodes)?, combine::Suffix::CutEverywhere)?;
    }
    tree.compute_worlds();
    if let Some(block) = settings.block("autoComplete") {
        complete::apply(context, block, "", &mut tree)?;
    }
    Ok(number(&tree, settings.str("unimportantNodesPrefix").unwrap_or_default()))
}

/// For an animation with `autoComplete{}`: each node that completion gives a new parent, with the matrix from the old
/// parent's bind frame to the new one's.
pub fn changes_of_parent(context: &Context<'_>) -> Result<FxHashMap<String, Affine3>> {
    const SUFFIX: &str = "_anim";
    let settings = context.settings();
    let skeleton = |name: &str| other_asset(context, &name.replacen(SUFFIX, "", 1), CLASS, settings.location_of("skeletonName"));
    let Some(block) = settings.block("autoComplete") else { return Ok(FxHashMap::default()) };
    let Some(skeleton) = settings.str("skeletonName").and_then(skeleton) else { return Ok(FxHashMap::default()) };
    let before = source_tree(&skeleton, Detail::Nodes)?;
    let mut after = before.clone();
    complete::apply(context, block, SUFFIX, &mut after)?;
    let change = |id: usize| {
        let (old, new) = (&before[before[id].parent?], &after[after[id].parent?]);
        (old.name() != new.name()).then(|| (before[id].name().to_owned(), new.world.inverse() * old.world))
    };
    Ok((0..before.len()).rev().filter_map(change).collect())
}

/// As in daBuild, the skeleton is built without an asset that is missing.
fn other_asset<'a>(
    context: &Context<'a>,
    name: &str,
    class: &str,
    at: Option<Location>,
) -> Option<Context<'a>> {
    let other = context.asset(name, class);
    if other.is_none() {
        context.warn(Diagnostic::warning(format!("there is no {class} named `{name}`, so its nodes are not added")).at(at));
    }
    other
}

fn source_tree(context: &Context<'_>, detail: Detail) -> Result<Tree> {
    let source = context.source()?;
    if !resource::has_scene_source(context) {
        return Err(Diagnostic::error("a skeleton's source must be a .dag scene").in_file(&source.path));
    }
    read_tree(&source, detail)
}

fn read_tree(input: &Input, detail: Detail) -> Result<Tree> {
    Tree::new(resource::read_scene(input, detail)?).map_err(|error| error.in_file(&input.path))
}

/// Numbers the nodes breadth-first, with the unimportant ones moved to the end. Children are unimportant if their
/// parent is, or if all of them start with the prefix.
fn number(tree: &Tree, unimportant_prefix: &str) -> Skeleton {
    let has_prefix = |&id: &usize| !unimportant_prefix.is_empty() && tree[id].name().starts_with(unimportant_prefix);
    let (mut order, mut unimportant) = (Vec::new(), Vec::new());
    let mut queue = VecDeque::from([(ROOT, true)]);
    while let Some((id, is_important)) = queue.pop_front() {
        if is_important { &mut order } else { &mut unimportant }.push(id);
        let children_matter = is_important && !tree[id].children.iter().all(has_prefix);
        queue.extend(tree[id].children.iter().map(|&child| (child, children_matter)));
    }
    let important_count = order.len();
    order.append(&mut unimportant);

    let mut numbers = vec![0; tree.len()];
    order.iter().enumerate().for_each(|(number, &id)| numbers[id] = number);
    let node = |&id: &usize| {
        let source = &tree[id];
        let first_child = source.children.first().map_or(0, |&child| numbers[child]);
        Node {
            name: source.name().to_owned(),
            parent: source.parent.map(|parent| numbers[parent]),
            children: first_child..first_child + source.children.len(),
            local: source.local,
            world: source.world,
        }
    };
    Skeleton { nodes: order.iter().map(node).collect(), important_count }
}
