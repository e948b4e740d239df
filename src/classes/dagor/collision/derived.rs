//! `nodes{}`: nodes made from the meshes of others.

use glam::Affine3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::behaviour::{COLLIDABLE, PLAIN, TRACEABLE};
use super::keys::{self, Derivation};
use super::node::Node;
use super::{convex, kdop};
use crate::blk::Block;
use crate::classes::Context;
use crate::classes::dagor::collision_source::mesh::Mesh;
use crate::classes::dagor::collision_source::{Shape, without_damage_suffix};
use crate::classes::dagor::geometry::Bounds;
use crate::classes::keys::Defaulted;
use crate::diagnostic::{Diagnostic, Result, ensure};

/// A node may be named any number of times, so the copies are counted.
const MAX_COPIED: usize = 1 << 26;

pub fn apply(context: &Context<'_>, nodes: &mut Vec<Node>) -> Result<()> {
    let mut by_name = FxHashMap::default();
    for (index, node) in nodes.iter().enumerate().rev() {
        by_name.extend([node.name.as_str(), without_damage_suffix(&node.name)].map(|name| (name, index)));
    }
    let (mut derived, mut replaced, mut reshaped, mut copied) = (Vec::new(), FxHashSet::default(), Vec::new(), 0);
    for block in &keys::DERIVED_NODES.get(context.settings()).blocks {
        let kind = match keys::DERIVATION.get(block) {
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
            reshaped.extend((kind == Derivation::Kdop).then_some((namesake, block)));
        }
        derived.push(node);
        if keys::REPLACES_SOURCES.get(block) {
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
    keys::SOURCES.get(block).blocks.iter().map(find).collect()
}

fn derive(block: &Block, kind: Derivation, parts: &[&Node]) -> Result<Node> {
    let mut mesh = Mesh::default();
    parts.iter().for_each(|part| mesh.append(&part.mesh, &part.world));
    let (shape, mesh) = match (kind, Some(keys::SHRINK.get(block)).filter(|&distance| distance > 0.0)) {
        (Derivation::Plain(shape), _) => (shape, mesh),
        (Derivation::Kdop, _) => (Shape::Convex, mesh),
        (Derivation::Hull, None) => (Shape::Convex, convex::hull(mesh.vertices)?),
        (Derivation::Hull, Some(distance)) => (Shape::Convex, convex::shrunk(&convex::hull(mesh.vertices)?, distance)?),
        (Derivation::Decomposition, _) => {
            return Err(Diagnostic::unsupported("`convexVhacd` nodes").with_help("use `convexComputer` or `kdop`"));
        }
    };
    let mut node = Node::of_mesh(block.name.to_string(), shape, Affine3::IDENTITY, mesh);
    let bit = |key: Defaulted<bool>, bit: u16| if key.get(block) { bit } else { 0 };
    let inherited = parts.iter().fold(0, |bits, part| bits | part.behaviour) & !PLAIN;
    node.behaviour =
        inherited | bit(keys::DERIVED_IS_TRACEABLE, TRACEABLE) | bit(keys::DERIVED_IS_COLLIDABLE, COLLIDABLE);
    node.bounds = parts.iter().map(|part| part.bounds).fold(Bounds::EMPTY, Bounds::union);
    node.material = keys::DERIVED_MATERIAL.get(block).to_owned();
    if kind == Derivation::Kdop {
        kdop::apply(block, &mut node)?;
    }
    Ok(node)
}
