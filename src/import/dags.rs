//! Lays a model out as `.dag` scenes.
//!
//! The top node has the matrix that mirrors z. So everything below it keeps the file's numbers, and every mesh has the
//! negative determinant that the engine expects.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{DAffine3, Vec3};

use super::collision::Shape;
use super::mesh::{self, Influence, Triangle, Vertex};
use super::model::{Attachment, Model, mirror};
use super::scene::Scene;
use super::skin::Bone;
use super::textures::Textures;
use super::{limits, names};
use crate::diagnostic::{Result, ensure};
use crate::formats::dag;
use crate::formats::resource::SKELETON_NODE_SIZE;

const ROOT: usize = 0;
const ROOT_ID: u16 = u16::MAX;
/// It is drawn, and casts and receives shadows.
const MESH_NODE_FLAGS: u32 = 7;
const ALL_EDGES_SHOWN: u8 = 7;
const COLOUR_SLOT: usize = 0;
const SURFACE_SLOT: usize = 2;
/// Without it the skeleton drops a node, and the model merges it into its parent.
const KEEP_NODE: &str = "animated_node:b=yes\r\n";
const CONVEX: &str = "collision:t=\"convex\"\r\n";
const ALPHA_TEST: &str = "atest=127\r\n";

/// The `.dag` materials, by their index in the scene.
pub struct Materials(BTreeMap<usize, dag::Material>);

impl Materials {
    pub fn new(scene: &Scene, textures: &Textures, shader: &str) -> Self {
        let file_names: Vec<Arc<str>> = textures.list.iter().map(|each| format!("{}.png", each.name).into()).collect();
        let mut materials = BTreeMap::new();
        for (&index, look) in &textures.looks {
            let source = &scene.materials[index];
            let mut material = dag::Material {
                name: look.name.clone(),
                ambient: [u8::MAX; 3],
                diffuse: [u8::MAX; 3],
                two_sided: source.is_two_sided,
                shader_class: shader.to_owned(),
                script: source.colour.alpha_test.map_or("", |_| ALPHA_TEST).to_owned(),
                ..dag::Material::default()
            };
            material.textures[COLOUR_SLOT] = Some(file_names[look.colour].clone());
            material.textures[SURFACE_SLOT] = Some(file_names[look.surface].clone());
            materials.insert(index, material);
        }
        Self(materials)
    }

    /// The builder joins those that differ only in name.
    fn count_distinct(&self, indices: &BTreeSet<usize>) -> usize {
        let materials = indices.iter().map(|index| &self.0[index]);
        materials.map(|each| (&each.textures, &each.script, each.two_sided)).collect::<BTreeSet<_>>().len()
    }

    /// A scene that has these materials, and only its root.
    fn start_scene(&self, indices: &BTreeSet<usize>) -> dag::Scene {
        let materials: Vec<_> = indices.iter().map(|index| self.0[index].clone()).collect();
        let textures: BTreeSet<_> = materials.iter().flat_map(|each| each.textures.iter().flatten()).cloned().collect();
        dag::Scene { materials, textures: textures.into_iter().collect(), ..empty_scene() }
    }
}

/// The indices in the scene of the materials of these triangles.
pub fn materials_of(vertices: &[Vertex], triangles: &[Triangle]) -> BTreeSet<usize> {
    let material_of = |triangle: &Triangle| vertices[triangle[0] as usize].material as usize;
    let runs = triangles.chunk_by(|left, right| material_of(left) == material_of(right));
    runs.map(|run| material_of(&run[0])).collect()
}

fn empty_scene() -> dag::Scene {
    dag::Scene { nodes: vec![dag::Node { id: ROOT_ID, ..dag::Node::default() }], ..dag::Scene::default() }
}

/// Gives its index.
fn add_node(scene: &mut dag::Scene, name: &str, parent: usize, local: DAffine3, script: &str) -> usize {
    let index = scene.nodes.len();
    scene.nodes[parent].children.push(index);
    scene.nodes.push(dag::Node {
        name: name.to_owned(),
        id: (index - 1) as u16,
        parent: Some(parent),
        local: local.as_affine3(),
        script: script.to_owned(),
        ..dag::Node::default()
    });
    index
}

fn set_mesh(node: &mut dag::Node, mesh: dag::Mesh, skin: Option<dag::Skin>) {
    node.flags = MESH_NODE_FLAGS;
    node.object = Some(Box::new(dag::Object { mesh: Some(mesh), skin, has_morph_targets: false }));
}

/// The front of a face of a `.dag` is the other side.
fn reversed([a, b, c]: Triangle) -> Triangle {
    [a, c, b]
}

fn face(triangle: Triangle, material_slot: usize) -> dag::Face {
    let material_slot = material_slot as u16;
    dag::Face { corners: reversed(triangle), smoothing_groups: 1, material_slot, flags: ALL_EDGES_SHOWN }
}

/// `slots` has the materials that its node lists, in rising order. Also gives the weight set of each position.
fn drawn_mesh(
    vertices: &[Vertex],
    triangles: &[Triangle],
    slots: &[usize],
    has_colours: bool,
) -> (dag::Mesh, Vec<u32>) {
    let (vertices, triangles) = mesh::compact(vertices, triangles);
    // Editors take faces for connected only if they share positions.
    let (points, welded) = mesh::weld(&vertices, &triangles);
    let mut faces = Vec::with_capacity(triangles.len());
    for (triangle, welded) in triangles.iter().zip(welded) {
        let material = vertices[triangle[0] as usize].material as usize;
        faces.push(face(welded, slots.partition_point(|&slot| slot < material)));
    }
    let corners: Vec<Triangle> = triangles.into_iter().map(reversed).collect();
    let channel = |value: fn(&Vertex) -> Vec3| dag::Channel {
        values: vertices.iter().map(value).collect(),
        faces: corners.clone(),
    };
    let (positions, weight_sets) = points.into_iter().unzip();
    let mut mesh = dag::Mesh {
        positions,
        faces,
        colours: has_colours.then(|| channel(|vertex| vertex.colour)),
        normals: Some(channel(|vertex| vertex.normal)),
        ..dag::Mesh::default()
    };
    mesh.uv_sets[0] = Some(dag::Channel { values: vertices.iter().map(|vertex| vertex.uv).collect(), faces: corners });
    (mesh, weight_sets)
}

pub fn rend_inst(model: &Model, triangles: &[Triangle], materials: &Materials) -> Result<Vec<u8>> {
    let used = materials_of(&model.at_rest, triangles);
    limits::check(materials.count_distinct(&used), limits::REND_INST_MATERIALS, "materials in one LOD of a rendInst")
        .map_err(|error| error.with_help("join some materials, split the model, or import it with `--as dynModel`"))?;
    let mut scene = materials.start_scene(&used);
    let slots = Vec::from_iter(used);
    let has_colours = model.pieces.iter().any(|piece| piece.has_colours);
    let (mesh, _) = drawn_mesh(&model.at_rest, triangles, &slots, has_colours);
    let node = add_node(&mut scene, "model", ROOT, mirror(), "");
    set_mesh(&mut scene.nodes[node], mesh, None);
    scene.nodes[node].materials = (0..slots.len()).map(Some).collect();
    scene.to_bytes()
}

pub fn collision(shape: Shape) -> Result<Vec<u8>> {
    let faces = shape.triangles.into_iter().map(|triangle| face(triangle, 0)).collect();
    let mesh = dag::Mesh { positions: shape.positions, faces, ..dag::Mesh::default() };
    let mut scene = empty_scene();
    let node = add_node(&mut scene, "collision", ROOT, mirror(), if shape.is_convex { CONVEX } else { "" });
    set_mesh(&mut scene.nodes[node], mesh, None);
    scene.to_bytes()
}

/// The nodes of a dynModel. Every LOD has them all, because one skeleton serves them all.
pub struct Tree {
    /// The written name of each node of the scene.
    pub names: Vec<String>,
    nodes: Vec<dag::Node>,
    /// For each piece, the index in `nodes` of the one that has its mesh.
    holders: Vec<usize>,
}

impl Tree {
    const TOP: usize = 1;

    /// Where a node of the scene is among the written ones.
    fn index_of(node: usize) -> usize {
        Self::TOP + 1 + node
    }

    pub fn new(scene: &Scene, model: &Model) -> Result<Self> {
        let (names, mut namer) = names::for_nodes(scene.nodes.iter().map(|node| (node.name.as_str(), node.number)));
        let mut tree = empty_scene();
        add_node(&mut tree, &namer.distinct("model"), ROOT, mirror(), KEEP_NODE);
        for (node, name) in scene.nodes.iter().zip(&names) {
            let numbers = [node.local, node.world].map(|matrix| matrix.to_cols_array());
            let is_in_range = numbers.as_flattened().iter().all(|number| number.abs() <= limits::COORDINATE);
            ensure!(is_in_range, "{} has a place or scale past the limit of ±{}", node.subject(), limits::COORDINATE);
            add_node(&mut tree, name, node.parent.map_or(Self::TOP, Self::index_of), node.local, KEEP_NODE);
        }

        let mut holders = Vec::new();
        for piece in &model.pieces {
            let own = Self::index_of(piece.node);
            let mut add = |suffix: &str, parent: usize, local: DAffine3| {
                add_node(
                    &mut tree,
                    &namer.distinct(&format!("{}_{suffix}", names[piece.node])),
                    parent,
                    local,
                    KEEP_NODE,
                )
            };
            holders.push(match &piece.attachment {
                Attachment::Skin { bones, .. } => {
                    limits::check(bones.len(), limits::BONES, "bones with weight")
                        .map_err(|error| error.about(scene.nodes[piece.node].subject()))?;
                    add("skin", Self::TOP, DAffine3::IDENTITY)
                }
                Attachment::MirroredRigid => add("mirrored", own, mirror()),
                _ if holders.last() == Some(&own) => add("mesh", own, DAffine3::IDENTITY),
                _ => own,
            });
        }
        limits::check(tree.nodes.len() - 1, limits::DYN_MODEL_NODES, "nodes as a dynModel")
            .map_err(|error| error.with_help("join some objects, or import it with `--as rendInst`"))?;
        let written_names = tree.nodes[Self::TOP..].iter().map(|node| node.name.as_str()).chain([names::ROOT_NODE]);
        let skeleton_size = written_names.map(|name| SKELETON_NODE_SIZE + name.len() + 1).sum();
        limits::check(skeleton_size, limits::SKELETON_BYTES, "bytes of nodes and their names in its skeleton")
            .map_err(|error| {
                error.with_help("join some objects, shorten their names, or import it with `--as rendInst`")
            })?;
        Ok(Self { names, nodes: tree.nodes, holders })
    }

    pub fn dyn_model(&self, model: &Model, triangles: &[Triangle], materials: &Materials) -> Result<Vec<u8>> {
        let used = materials_of(&model.at_rest, triangles);
        let mut scene = dag::Scene { nodes: self.nodes.clone(), ..materials.start_scene(&used) };
        let slots = Vec::from_iter(used);
        let mut by_piece = vec![Vec::new(); model.pieces.len()];
        for triangle in triangles {
            let piece = model.piece_of(triangle[0]);
            by_piece[piece].push(triangle.map(|corner| corner - model.pieces[piece].range.start as u32));
        }
        for ((piece, triangles), &holder) in model.pieces.iter().zip(by_piece).zip(&self.holders) {
            if triangles.is_empty() {
                continue;
            }
            let own_slots = Vec::from_iter(materials_of(&piece.stored, &triangles));
            let (mut mesh, sets_of_positions) = drawn_mesh(&piece.stored, &triangles, &own_slots, piece.has_colours);
            let mut skin = None;
            if let Attachment::Skin { bones, weight_sets } = &piece.attachment {
                let sets: Vec<_> = sets_of_positions.iter().map(|&set| weight_sets[set as usize].as_slice()).collect();
                skin = Some(self.skin(bones, &sets)?);
                // The builder negates the normals of a skin.
                for normal in mesh.normals.iter_mut().flat_map(|normals| &mut normals.values) {
                    *normal = -*normal;
                }
            }
            let node = &mut scene.nodes[holder];
            set_mesh(node, mesh, skin);
            node.materials = own_slots.iter().map(|material| slots.binary_search(material).ok()).collect();
        }
        scene.to_bytes()
    }

    /// `sets` has the weights of each position. Only the bones that they use are listed.
    fn skin(&self, bones: &[Bone], sets: &[&[Influence]]) -> Result<dag::Skin> {
        let used: BTreeSet<usize> = sets.iter().copied().flatten().map(|influence| influence.joint).collect();
        let used = Vec::from_iter(used);
        let weight_count = used.len() * sets.len();
        let fits = weight_count * size_of::<f32>() < dag::MAX_FILE_SIZE;
        ensure!(fits, "a skin of {} bones and {} vertices is past the 1 GiB of a .dag file", used.len(), sets.len());
        let mut weights = vec![0.0; weight_count];
        for (position, set) in sets.iter().enumerate() {
            for influence in *set {
                let row = used.partition_point(|&joint| joint < influence.joint);
                weights[row * sets.len() + position] = influence.weight;
            }
        }
        let written = |bone: Bone| dag::Bone {
            node_id: self.nodes[Self::index_of(bone.node)].id,
            bind: (mirror() * bone.bind).as_affine3(),
        };
        let bones = used.into_iter().map(|joint| written(bones[joint])).collect();
        Ok(dag::Skin { bones, vertex_count: sets.len(), weights })
    }
}
