//! Chooses the nodes that make the scene, and reads their skins.

use glam::{DAffine3, DMat4, DQuat, DVec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::document::{Document, Node};
use crate::diagnostic::{Result, ensure};
use crate::import::clips::rotation;
use crate::import::limits;
use crate::import::scene::{Joint, Placement, Pose, Scene};

/// Where the nodes of the document are in the scene.
pub struct Nodes<'a> {
    document: &'a Document,
    parents: Vec<Option<usize>>,
    /// For each node of the document. `MSFT_lod` can bring one in several times.
    pub places: Vec<Vec<usize>>,
    /// The first this many nodes of the scene are shown. The others are only joints, or lie above joints.
    pub shown_count: usize,
}

impl<'a> Nodes<'a> {
    /// Adds those that are shown.
    pub fn read(document: &'a Document, scene: &mut Scene) -> Result<Self> {
        let parents = parents_of(document)?;
        let mut nodes = Self { document, places: vec![Vec::new(); parents.len()], parents, shown_count: 0 };
        let mut roots: Vec<usize> = match document.head.scene {
            None if document.scenes.items.is_empty() => {
                (0..nodes.parents.len()).filter(|&node| nodes.parents[node].is_none()).collect()
            }
            chosen => document.scenes.get(chosen.unwrap_or(0))?.nodes.clone(),
        };
        // A node that stands for another in the distance comes in through that one.
        let coarser: FxHashSet<usize> =
            document.nodes.items.iter().flat_map(|node| &node.extensions.coarser.ids).copied().collect();
        let mut no_children = coarser;
        roots.retain(|&root| no_children.insert(root));
        for root in roots {
            nodes.add_subtree(scene, root, None, None, &no_children, 0)?;
        }
        nodes.shown_count = scene.nodes.len();
        Ok(nodes)
    }

    /// The nodes in `no_children` have a place of their own, whatever lists them as a child.
    fn add_subtree(
        &mut self,
        scene: &mut Scene,
        number: usize,
        parent: Option<usize>,
        level: Option<usize>,
        no_children: &FxHashSet<usize>,
        depth: usize,
    ) -> Result<()> {
        ensure!(depth < limits::DEPTH, "its nodes nest deeper than the limit of {}", limits::DEPTH);
        let node = self.document.nodes.get(number)?;
        let coarser = &node.extensions.coarser.ids;
        let level_above = parent.and_then(|parent| scene.nodes[parent].level);
        let level = level.or(level_above).or((!coarser.is_empty()).then_some(0));
        let index = self.add(scene, number, parent, level)?;
        for &child in node.children.iter().filter(|child| !no_children.contains(child)) {
            self.add_subtree(scene, child, Some(index), None, no_children, depth + 1)?;
        }
        for (&other, level) in coarser.iter().zip(1..) {
            self.add_subtree(scene, other, parent, Some(level), no_children, depth + 1)?;
        }
        Ok(())
    }

    fn add(&mut self, scene: &mut Scene, number: usize, parent: Option<usize>, level: Option<usize>) -> Result<usize> {
        let node = self.document.nodes.get(number)?;
        let index = scene.add_node(node.name.as_deref().unwrap_or_default(), number, parent, placement(node), level)?;
        self.places[number].push(index);
        Ok(index)
    }

    /// The place of a joint. One outside the scene is added, with those above it.
    fn place_of_joint(&mut self, scene: &mut Scene, joint: usize) -> Result<usize> {
        self.document.nodes.get(joint)?;
        let upwards = std::iter::successors(Some(joint), |&node| self.parents[node]);
        let missing: Vec<usize> = upwards.take_while(|&node| self.places[node].is_empty()).collect();
        for number in missing.into_iter().rev() {
            let parent = self.parents[number].map(|parent| self.places[parent][0]);
            self.add(scene, number, parent, None)?;
        }
        Ok(self.places[joint][0])
    }

    /// Gives its skin to each node that has a mesh.
    pub fn read_skins(&mut self, buffers: &Buffers<'_>, scene: &mut Scene) -> Result<()> {
        let mut known = FxHashMap::default();
        for index in 0..self.shown_count {
            let node = self.document.nodes.get(scene.nodes[index].number)?;
            let Some(number) = node.skin.filter(|_| node.mesh.is_some()) else { continue };
            let next = known.len();
            let skin = *known.entry(number).or_insert(next);
            if skin == next {
                let joints = self.read_skin(buffers, scene, number);
                scene.skins.push(joints.map_err(|error| error.about(format_args!("skin {number}")))?);
            }
            scene.nodes[index].skin = Some(skin);
        }
        Ok(())
    }

    fn read_skin(&mut self, buffers: &Buffers<'_>, scene: &mut Scene, number: usize) -> Result<Vec<Joint>> {
        let skin = self.document.skins.get(number)?;
        let matrices = skin.inverse_bind_matrices.map(|index| Accessor::open(buffers, index, &["MAT4"])).transpose()?;
        let mut joints = Vec::new();
        for (position, &joint) in skin.joints.iter().enumerate() {
            let mut inverse_bind = DAffine3::IDENTITY;
            if let Some(matrices) = &matrices {
                ensure!(position < matrices.count, "it has more joints than bind matrices");
                inverse_bind = affine(&matrices.get(position));
                ensure!(inverse_bind.is_finite(), "a bind matrix has a number that is not finite");
            }
            joints.push(Joint { node: self.place_of_joint(scene, joint)?, inverse_bind });
        }
        Ok(joints)
    }
}

/// Fails unless the nodes form trees.
fn parents_of(document: &Document) -> Result<Vec<Option<usize>>> {
    let nodes = &document.nodes.items;
    let mut parents = vec![None; nodes.len()];
    for (number, node) in nodes.iter().enumerate() {
        for &child in &node.children {
            document.nodes.get(child)?;
            ensure!(parents[child].replace(number).is_none(), "node {child} is listed as a child twice");
        }
    }
    let mut pending: Vec<usize> = (0..nodes.len()).filter(|&node| parents[node].is_none()).collect();
    let mut reached = 0;
    while let Some(node) = pending.pop() {
        reached += 1;
        pending.extend(&nodes[node].children);
    }
    ensure!(reached == nodes.len(), "its nodes form a cycle");
    Ok(parents)
}

fn affine(columns: &[f64; 16]) -> DAffine3 {
    DAffine3::from_mat4(DMat4::from_cols_array(columns))
}

fn placement(node: &Node) -> Placement {
    match node.matrix.as_ref().map(affine) {
        // Some exporters write an identity matrix beside the three parts.
        Some(matrix) if matrix != DAffine3::IDENTITY => Placement::Matrix(matrix),
        _ => Placement::Pose(Pose {
            translation: node.translation.map_or(DVec3::ZERO, DVec3::from),
            rotation: node.rotation.map_or(DQuat::IDENTITY, |parts| rotation(parts.into())),
            scale: node.scale.map_or(DVec3::ONE, DVec3::from),
        }),
    }
}
