//! `nodes{}`: nodes made from the meshes of others.

use glam::Affine3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::behaviour::{COLLIDABLE, PLAIN, TRACEABLE};
use super::keys::{self, Derivation};
use super::node::Node;
use super::{convex, decompose, kdop};
use crate::blk::Block;
use crate::classes::Context;
use crate::classes::dagor::collision_source::mesh::Mesh;
use crate::classes::dagor::collision_source::{Shape, without_damage_suffix};
use crate::classes::dagor::geometry::Bounds;
use crate::classes::keys::Defaulted;
use crate::code::Code;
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
            Err(error) if error.code == Code::UnknownWord => return Err(in_block(error, block)),
            Err(error) => {
                context.warn(in_block(error, block).about("a node is left out"));
                continue;
            }
        };
        let sources = sources(block, &by_name).map_err(|error| in_block(error, block))?;
        let parts: Vec<&Node> = sources.iter().map(|&index| &nodes[index]).collect();
        copied += parts.iter().map(|part| part.mesh.vertices.len() + part.mesh.faces.len()).sum::<usize>();
        ensure!(copied <= MAX_COPIED, "`nodes{{}}` copies more than {MAX_COPIED} vertices and faces");
        let mut made = derive(block, kind, &parts).map_err(|error| in_block(error, block))?;
        // As in daBuild, a source node of the same name lends its material, and becomes a k-DOP too.
        if let Some(&namesake) = by_name.get(block.name.as_str()).filter(|&&index| nodes[index].name == block.name) {
            for node in made.iter_mut().filter(|node| node.material.is_empty()) {
                node.material.clone_from(&nodes[namesake].material);
            }
            reshaped.extend((kind == Derivation::Kdop).then_some((namesake, block)));
        }
        derived.extend(made);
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

/// One node, or for a decomposition several.
fn derive(block: &Block, kind: Derivation, parts: &[&Node]) -> Result<Vec<Node>> {
    let mut mesh = Mesh::default();
    for part in parts {
        mesh.append(&part.mesh, &part.world);
    }
    let shrink = keys::SHRINK.get(block);
    let (shape, meshes) = match kind {
        Derivation::Plain(shape) => (shape, vec![mesh]),
        Derivation::Kdop => (Shape::Convex, vec![mesh]),
        Derivation::Hull if shrink > 0.0 => {
            (Shape::Convex, vec![convex::shrunk(&convex::hull(mesh.vertices)?, shrink)?])
        }
        Derivation::Hull => (Shape::Convex, vec![convex::hull(mesh.vertices)?]),
        Derivation::Decomposition => (Shape::Convex, decompose::hulls(block, &mesh)?),
    };
    let bit = |key: Defaulted<bool>, bit: u16| if key.get(block) { bit } else { 0 };
    let inherited = parts.iter().fold(0, |bits, part| bits | part.behaviour) & !PLAIN;
    let behaviour =
        inherited | bit(keys::DERIVED_IS_TRACEABLE, TRACEABLE) | bit(keys::DERIVED_IS_COLLIDABLE, COLLIDABLE);
    let bounds = parts.iter().map(|part| part.bounds).fold(Bounds::EMPTY, Bounds::union);

    let mut nodes = Vec::new();
    for (number, mesh) in meshes.into_iter().enumerate() {
        let name = if number == 0 { block.name.to_string() } else { format!("{}_ch{number:02}", block.name) };
        let mut node = Node::of_mesh(name, shape, Affine3::IDENTITY, mesh);
        node.behaviour = behaviour;
        node.bounds = bounds;
        node.material = keys::DERIVED_MATERIAL.get(block).to_owned();
        if kind == Derivation::Kdop {
            kdop::apply(block, &mut node)?;
        }
        nodes.push(node);
    }
    Ok(nodes)
}
