//! Which nodes keep a mesh of their own, and which are merged into the node above them.

use glam::{Affine3, Vec3};
use rustc_hash::FxHashSet;

use super::keys::{self, NormalsMode};
use super::settings::Settings;
use super::{ModelClass, mesh};
use crate::blk::{self, Block};
use crate::classes::dagor::geometry::remove_scale;
use crate::formats::dag::{Mesh, Node, Scene, Skin};

pub const ROOT: usize = 0;
pub const OCCLUDER: &str = "occluder_box";
pub const FLOATER: &str = "floater_box";
/// The material of a face whose slot is empty.
const NO_MATERIAL: u16 = u16::MAX;

/// A drawn node, with everything that was merged into it.
#[derive(Default)]
pub struct Piece {
    pub node: usize,
    pub script: Block,
    /// In the node's space. Its faces' slots are numbers of the scene's materials.
    pub mesh: Mesh,
    /// The materials that its nodes list, used or not.
    pub materials: Vec<u16>,
    pub skin: Option<Skin>,
    pub has_morph_targets: bool,
}

/// What `normals:t` in a node's script makes of its normals.
pub enum Normals {
    Spherical,
    World(Vec3),
    Local(Vec3),
}

impl Normals {
    pub fn of(script: &Block) -> Option<Self> {
        let direction = Vec3::from(keys::DIRECTION.get(script));
        // As in daBuild, another word has no effect.
        Some(match keys::NORMALS.if_known(script)? {
            NormalsMode::Spherical => Self::Spherical,
            NormalsMode::World => Self::World(direction),
            NormalsMode::Local => Self::Local(direction),
        })
    }
}

pub fn is_renderable(node: &Node) -> bool {
    node.flags & Node::RENDERABLE != 0
}

/// From the space of one node into that of another.
pub fn between(scene: &Scene, from: usize, to: usize) -> Affine3 {
    if from == to { Affine3::IDENTITY } else { scene.nodes[to].world.inverse() * scene.nodes[from].world }
}

/// Takes the drawn meshes out of a scene. The pieces are in scene order.
pub fn collect(scene: &mut Scene, settings: &Settings<'_>) -> Vec<Piece> {
    let is_dynamic = settings.model == ModelClass::DynModel;
    if is_dynamic && keys::RESET_SCALE.get(settings.asset) {
        reset_scale(scene);
    }
    let kept_names =
        if is_dynamic { skins_and_bones(scene) } else { [OCCLUDER, FLOATER].map(String::from).into_iter().collect() };
    let keeps_all = is_dynamic && keys::KEEP_ALL_NODES.get(settings.asset);
    let takes_no_merge: Vec<bool> =
        scene.nodes.iter().map(|node| is_dynamic && is_renderable(node) && node.skin().is_some()).collect();

    let mut targets = vec![ROOT; scene.nodes.len()];
    let mut pieces: Vec<Option<Piece>> = scene.nodes.iter().map(|_| None).collect();
    for index in 0..scene.nodes.len() {
        let node = &mut scene.nodes[index];
        let is_kept = keeps_all
            || kept_names.contains(&node.name.to_ascii_lowercase())
            || script_keeps(&blk::parse_script(&node.script), is_dynamic);
        let target = node.parent.filter(|_| !is_kept).map_or(index, |parent| targets[parent]);
        targets[index] = target;
        let Some(piece) = take_piece(node, index).filter(|piece| is_dynamic || piece.skin.is_none()) else { continue };
        if target == index || takes_no_merge[target] {
            pieces[index] = Some(piece);
            continue;
        }
        let (matrix, node) = (between(scene, index, target), &mut scene.nodes[target]);
        node.object = None;
        node.flags |= Node::RENDERABLE;
        let empty = || Piece { node: target, script: blk::parse_script(&node.script), ..Piece::default() };
        pieces[target].get_or_insert_with(empty).merge(piece, matrix, is_dynamic);
    }
    pieces.into_iter().flatten().collect()
}

impl Piece {
    fn merge(&mut self, mut other: Self, matrix: Affine3, is_dynamic: bool) {
        mesh::ensure_normals(&mut self.mesh);
        mesh::ensure_normals(&mut other.mesh);
        // A rendInst's normals follow the order of the corners, which a mirror reverses.
        if !is_dynamic && matrix.matrix3.determinant() < 0.0 {
            mesh::negate_normals(&mut other.mesh);
        }
        mesh::transform(&mut other.mesh, matrix);
        mesh::append(&mut self.mesh, other.mesh);
        self.materials.extend(other.materials);
    }
}

/// `None` unless the node is drawn.
fn take_piece(node: &mut Node, index: usize) -> Option<Piece> {
    let last_slot = node.materials.len().checked_sub(1).filter(|_| is_renderable(node))?;
    let object = node.object.take()?;
    let materials: Vec<u16> =
        node.materials.iter().map(|number| number.map_or(NO_MATERIAL, |number| number as u16)).collect();
    let mut mesh = object.mesh?;
    for face in &mut mesh.faces {
        face.material_slot = materials[usize::from(face.material_slot).min(last_slot)];
    }
    let (script, has_morph_targets) = (blk::parse_script(&node.script), object.has_morph_targets);
    Some(Piece { node: index, script, mesh, materials, skin: object.skin, has_morph_targets })
}

fn script_keeps(script: &Block, is_dynamic: bool) -> bool {
    let is_movable = keys::ANIMATED.get(script) || keys::SEPARATE.get(script);
    Normals::of(script).is_some()
        || keys::BILLBOARD.get(script)
        || keys::POINT_CLOUD.get(script)
        || (is_dynamic && is_movable)
}

/// Their names, in lower case.
fn skins_and_bones(scene: &Scene) -> FxHashSet<String> {
    let by_id = scene.nodes_by_id();
    let skins = scene.nodes.iter().filter(|node| node.skin().is_some());
    let bones = skins.clone().filter_map(Node::skin).flat_map(|skin| &skin.bones);
    let bones = bones.filter_map(|bone| by_id.get(&bone.node_id)).map(|&index| &scene.nodes[index]);
    skins.chain(bones).map(|node| node.name.to_ascii_lowercase()).collect()
}

/// Moves every node's scale out of its matrix, into its mesh and the positions of its children.
fn reset_scale(scene: &mut Scene) {
    let mut above: Vec<(Vec3, Affine3)> = Vec::new();
    for node in &mut scene.nodes {
        let (inherited, parent_world) = node.parent.map_or((Vec3::ONE, Affine3::IDENTITY), |parent| above[parent]);
        let scale = remove_scale(&mut node.local, inherited);
        node.world = parent_world * node.local;
        if is_renderable(node)
            && let Some(mesh) = node.object.as_mut().and_then(|object| object.mesh.as_mut())
        {
            mesh::transform(mesh, Affine3::from_scale(scale));
        }
        above.push((scale, node.world));
    }
}
