//! One shape of a collision.

use glam::{Affine3, Vec4};

use super::behaviour::Lists;
use super::{convex, keys};
use crate::blk::Block;
use crate::classes::dagor::collision_source::mesh::Mesh;
use crate::classes::dagor::collision_source::{Shape, SourceNode};
use crate::classes::dagor::geometry::{Bounds, Sphere};
use crate::diagnostic::Result;

/// A capsule whose sizes differ by no more than this has no length, and becomes a sphere.
const LEAST_CAPSULE_LENGTH: f32 = 0.01;

/// What kind of matrix a cooked node has. The numbers are the game's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatrixClass {
    General = 0,
    Rigid = 4,
    Identity = 5,
    Translation = 6,
    UniformScale = 8,
}

pub struct Node {
    pub name: String,
    pub material: String,
    pub shape: Shape,
    pub behaviour: u16,
    pub world: Affine3,
    pub bone: Affine3,
    pub sphere: Sphere,
    pub bounds: Bounds,
    /// A normal and a distance.
    pub planes: Vec<Vec4>,
    pub mesh: Mesh,
    /// A trunk is stored with the identity for its matrix.
    is_trunk: bool,
    /// Only the cooked form has a class and a scale.
    pub class: MatrixClass,
    pub scale: f32,
}

impl Node {
    pub fn new(source: SourceNode, settings: &Block, lists: &Lists<'_>) -> Self {
        let mut shape = source.shape(settings);
        let placed = Bounds::of(source.mesh.placed(&source.world));
        let trunk = source.as_trunk(settings, placed);
        let bounds = if shape == Shape::Capsule && trunk.is_none() { source.mesh.bounds() } else { placed };
        let size = bounds.size();
        if shape == Shape::Capsule && (size.z - size.x).abs().min((size.z - size.y).abs()) <= LEAST_CAPSULE_LENGTH {
            shape = Shape::Sphere;
        }
        Self {
            material: keys::MATERIAL.get(source.script()).to_owned(),
            behaviour: lists.behaviour(&source.name, source.script()),
            bounds: trunk.unwrap_or(bounds),
            is_trunk: trunk.is_some(),
            ..Self::of_mesh(source.name, shape, source.world, source.mesh)
        }
    }

    /// A node with no material, behaviour or box yet.
    pub fn of_mesh(name: String, shape: Shape, world: Affine3, mesh: Mesh) -> Self {
        let sphere = match shape {
            Shape::Sphere => Sphere::grown(mesh.placed(&world)),
            _ => Sphere::grown(mesh.vertices.iter().copied()),
        };
        Self {
            name,
            material: String::new(),
            shape,
            behaviour: 0,
            world,
            bone: Affine3::IDENTITY,
            sphere,
            bounds: Bounds::EMPTY,
            planes: Vec::new(),
            mesh,
            is_trunk: false,
            class: MatrixClass::Identity,
            scale: 1.0,
        }
    }

    /// Leaves what the raw form stores, once no other node needs this one's mesh.
    pub fn finish(&mut self) -> Result<()> {
        if self.is_trunk {
            self.world = Affine3::IDENTITY;
        }
        if !self.shape.has_faces() {
            self.mesh = Mesh::default();
        } else if self.shape == Shape::Convex && self.planes.is_empty() {
            self.planes = convex::face_planes(&self.mesh);
            convex::check(&self.mesh, &self.planes, self.sphere.radius)
                .map_err(|error| error.about(format_args!("node `{}`", self.name)))?;
        }
        Ok(())
    }

    /// Fits the box and the sphere to the vertices.
    pub fn refit(&mut self) {
        self.bounds = self.mesh.bounds();
        self.sphere = Sphere::about(self.bounds.centre(), self.mesh.vertices.iter().copied());
    }

    pub fn has(&self, bit: u16) -> bool {
        self.behaviour & bit != 0
    }

    /// `None` if the matrix flattens the node.
    pub fn inverse(&self) -> Option<Affine3> {
        Some(self.world.inverse()).filter(Affine3::is_finite)
    }
}
