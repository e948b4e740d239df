//! Puts each mesh of a scene in its place, and sorts the triangles into the file's levels of detail.

use std::collections::BTreeSet;
use std::ops::Range;

use glam::{DAffine3, DVec3, Vec3};

use super::mesh::{Influence, Mesh, Movement, Triangle, Vertex, has_area};
use super::scene::Scene;
use super::skin::{self, Bone};
use super::{Class, limits};
use crate::diagnostic::{Result, ensure};

/// From glTF's axes to the engine's, which are left-handed.
pub fn mirror() -> DAffine3 {
    DAffine3::from_scale(DVec3::new(1.0, 1.0, -1.0))
}

pub struct Model {
    pub pieces: Vec<Piece>,
    /// The vertices of all pieces, one piece after another, in the world space of the rest pose.
    pub at_rest: Vec<Vertex>,
    /// The triangles of each LOD, as indices into `at_rest`.
    pub lods: Vec<Vec<Triangle>>,
    /// Of LOD 0's box.
    pub diagonal: f32,
}

/// One use of a mesh.
pub struct Piece {
    /// The node of the scene that has it.
    pub node: usize,
    pub attachment: Attachment,
    /// Its part of [`Model::at_rest`].
    pub range: Range<usize>,
    /// The same vertices as a dynModel stores them. Empty in a rendInst.
    pub stored: Vec<Vertex>,
    pub has_colours: bool,
}

pub enum Attachment {
    /// It is part of a rendInst.
    Frozen,
    Rigid,
    /// It is stored mirrored, for a child of its node that mirrors it back.
    MirroredRigid,
    Skin {
        bones: Vec<Bone>,
        weight_sets: Vec<Vec<Influence>>,
    },
}

impl Model {
    /// It has several LODs only if the file does.
    pub fn new(scene: &Scene, class: Class) -> Result<Self> {
        let mut model = Self { pieces: Vec::new(), at_rest: Vec::new(), lods: Vec::new(), diagonal: 0.0 };
        let mut triangles_by_level = Vec::new();
        for (index, node) in scene.nodes.iter().enumerate() {
            for &mesh in &node.meshes {
                let triangles = model.add_piece(scene, index, scene.meshes[mesh].clone(), class);
                let triangles = triangles.map_err(|error| error.about(node.subject()))?;
                if !triangles.is_empty() {
                    triangles_by_level.push((node.level, triangles));
                }
            }
        }
        ensure!(!triangles_by_level.is_empty(), "it has no triangles");

        let mut levels: BTreeSet<_> = triangles_by_level.iter().filter_map(|(level, _)| *level).collect();
        limits::check(levels.len(), limits::LODS, "LODs")?;
        if levels.is_empty() {
            levels.insert(0);
        }
        for wanted in levels {
            let parts = triangles_by_level.iter().filter(|(level, _)| level.is_none_or(|level| level == wanted));
            model.lods.push(parts.map(|(_, triangles)| triangles.as_slice()).collect::<Vec<_>>().concat());
        }
        let (mut least, mut most) = (Vec3::INFINITY, Vec3::NEG_INFINITY);
        for &corner in model.lods[0].as_flattened() {
            let position = model.at_rest[corner as usize].position;
            (least, most) = (least.min(position), most.max(position));
        }
        model.diagonal = least.distance(most);
        ensure!(model.diagonal.is_finite(), "its size is not finite");
        Ok(model)
    }

    /// Gives its triangles, as indices into `at_rest`.
    fn add_piece(&mut self, scene: &Scene, node: usize, mut mesh: Mesh, class: Class) -> Result<Vec<Triangle>> {
        let world = scene.nodes[node].world;
        let moved = |mesh: &Mesh, matrix: DAffine3| {
            let movement = Movement::new(matrix);
            mesh.vertices.iter().map(|&vertex| Vertex { weight_set: 0, ..movement.apply(vertex) }).collect::<Vec<_>>()
        };
        let (mut attachment, mut at_rest) = match scene.nodes[node].skin.filter(|_| !mesh.weight_sets.is_empty()) {
            Some(skin) => {
                let bones = skin::bind(&mut mesh, &scene.skins[skin], scene)?;
                let at_rest = skin::at_rest(&mesh, &bones, scene);
                (Attachment::Skin { bones, weight_sets: mesh.weight_sets }, at_rest)
            }
            None if world.matrix3.determinant() < 0.0 => {
                mesh.transform(mirror());
                (Attachment::MirroredRigid, moved(&mesh, world * mirror()))
            }
            None => (Attachment::Rigid, moved(&mesh, world)),
        };
        ensure!(at_rest.iter().all(|vertex| vertex.position.is_finite()), "a vertex has a place that is not finite");

        let (mut triangles, mut stored) = (mesh.triangles, mesh.vertices);
        match class {
            Class::RendInst => {
                triangles.retain(|&triangle| has_area(&at_rest, triangle));
                attachment = Attachment::Frozen;
                stored = Vec::new();
                for vertex in &mut at_rest {
                    vertex.weight_set = 0;
                }
            }
            Class::DynModel => triangles.retain(|&triangle| has_area(&stored, triangle)),
        }
        if triangles.is_empty() {
            return Ok(triangles);
        }
        let start = self.at_rest.len();
        for corner in triangles.as_flattened_mut() {
            *corner += start as u32;
        }
        self.at_rest.extend(at_rest);
        let range = start..self.at_rest.len();
        self.pieces.push(Piece { node, attachment, range, stored, has_colours: mesh.has_colours });
        Ok(triangles)
    }

    /// The index of the piece that has this vertex.
    pub fn piece_of(&self, vertex: u32) -> usize {
        self.pieces.partition_point(|piece| piece.range.end <= vertex as usize)
    }
}
