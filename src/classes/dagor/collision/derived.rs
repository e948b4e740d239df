//! `nodes{}`: nodes made from the meshes of others.

use glam::Affine3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::behaviour::{COLLIDABLE, PLAIN, TRACEABLE};
use super::mesh::Mesh;
use super::node::{Node, Shape};
use super::{convex, kdop, without_damage_suffix};
use crate::blk::Block;
use crate::classes::Context;
use crate::classes::dagor::geometry::Bounds;
use crate::classes::dagor::resource::keyword;
use crate::diagnostic::{Diagnostic, Result, ensure};

/// A node may be named any number of times, so the copies are counted.
const MAX_COPIED: usize = 1 << 26;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Plain(Shape),
    Hull,
    Kdop,
    Decomposition,
}

const KINDS: [(&str, Kind); 6] = [
    ("mesh", Kind::Plain(Shape::Mesh)),
    ("box", Kind::Plain(Shape::Box)),
    ("sphere", Kind::Plain(Shape::Sphere)),
    ("kdop", Kind::Kdop),
    ("convexComputer", Kind::Hull),
    ("convexVhacd", Kind::Decomposition),
];

pub fn apply(context: &Context<'_>, nodes: &mut Vec<Node>) -> Result<()> {
    let mut by_name = FxHashMap::default();
    for (index, node) in nodes.iter().enumerate().rev() {
        by_name.extend([node.name.as_str(), without_damage_suffix(&node.name)].map(|name| (name, index)));
    }
    let (mut derived, mut replaced, mut reshaped, mut copied) = (Vec::new(), FxHashSet::default(), Vec::new(), 0);
    for block in &context.settings().child("nodes").blocks {
        let kind = match keyword("collision", block.str("collision").unwrap_or_default(), &KINDS) {
            Ok(kind) => kind,
            Err(error) => {
                context.warn(in_block(error, block).about("a node is left out"));
                continue;
            }
        };
        let sources = sources(block, &by_name).map_err(|error| in_block(error, block))?;
        let parts: Vec<&Node> = sources.iter().map(|&index| &nodes[index]).collect();
        copied += parts.iter().map(|part| part.mesh.vertices.len() + part.mesh.faces.len()).sum::<usize>();
        ensure!(copied <= MAX_COPIED, "`nodes{{}}` copies more than {MAX_COPIED} vertices and faces");
        let mut node = derive(block, kind, &parts).map_err(|error| in_block(error, block))?;
        // As in daBuild, a source node of the same name lends its material, and becomes a k-DOP too.
        if let Some(&namesake) = by_name.get(block.name.as_str()).filter(|&&index| nodes[index].name == block.name) {
            if node.material.is_empty() {
                node.material.clone_from(&nodes[namesake].material);
            }
            reshaped.extend((kind == Kind::Kdop).then_some((namesake, block)));
        }
        derived.push(node);
        if block.bool("replaceNodes") == Some(true) {
            replaced.extend(sources);
        }
    }
    for (index, block) in reshaped.into_iter().filter(|(index, _)| !replaced.contains(index)) {
        kdop::apply(block, &mut nodes[index]).map_err(|error| in_block(error, block))?;
    }
    let kept = std::mem::take(nodes).into_iter().enumerate().filter(|(index, _)| !replaced.contains(index));
    *nodes = kept.map(|(_, node)| node).chain(derived).collect();
    Ok(())
}

fn in_block(error: Diagnostic, block: &Block) -> Diagnostic {
    error.about(format_args!("node `{}`", block.name)).at(block.at)
}

fn sources(block: &Block, by_name: &FxHashMap<&str, usize>) -> Result<Vec<usize>> {
    let find = |source: &Block| {
        let missing = || Diagnostic::error(format!("there is no collidable node `{}`", source.name)).at(source.at);
        by_name.get(source.name.as_str()).copied().ok_or_else(missing)
    };
    block.child("refNodes").blocks.iter().map(find).collect()
}

fn derive(block: &Block, kind: Kind, parts: &[&Node]) -> Result<Node> {
    let mut mesh = Mesh::default();
    parts.iter().for_each(|part| mesh.append(&part.mesh, &part.world));
    let (shape, mesh) = match (kind, block.real("shrink").filter(|&distance| distance > 0.0)) {
        (Kind::Plain(shape), _) => (shape, mesh),
        (Kind::Kdop, _) => (Shape::Convex, mesh),
        (Kind::Hull, None) => (Shape::Convex, convex::hull(mesh.vertices)?),
        (Kind::Hull, Some(distance)) => (Shape::Convex, convex::shrunk(&convex::hull(mesh.vertices)?, distance)?),
        (Kind::Decomposition, _) => {
            return Err(Diagnostic::unsupported("`convexVhacd` nodes").with_help("use `convexComputer` or `kdop`"));
        }
    };
    let mut node = Node::of_mesh(block.name.to_string(), shape, Affine3::IDENTITY, mesh);
    let bit = |key: &str, bit: u16| if block.bool(key) == Some(true) { bit } else { 0 };
    let inherited = parts.iter().fold(0, |bits, part| bits | part.behaviour) & !PLAIN;
    node.behaviour = inherited | bit("isTraceable", TRACEABLE) | bit("isPhysCollidable", COLLIDABLE);
    node.bounds = parts.iter().map(|part| part.bounds).fold(Bounds::EMPTY, Bounds::union);
    node.material = block.str("phmat").unwrap_or_default().to_owned();
    if kind == Kind::Kdop {
        kdop::apply(block, &mut node)?;
    }
    Ok(node)
}
