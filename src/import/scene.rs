//! What a reader gives: a scene in glTF's terms, which are right-handed, with Y up, in metres.
//! Every number that refers to a node, mesh, skin, material or image is in range.

use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::clips::Clip;
use super::limits;
use super::material::{EncodedImage, Material};
use super::mesh::Mesh;
use super::warnings::subject;
use crate::diagnostic::{Result, ensure};
use crate::text;

/// What stands for a scale of 0, by which animators hide things. The engine needs every node's inverse.
const LEAST_SCALE: f64 = 1e-6;

#[derive(Default)]
pub struct Scene {
    /// Parents come first.
    pub nodes: Vec<Node>,
    pub meshes: Vec<Mesh>,
    pub skins: Vec<Vec<Joint>>,
    /// Only those that a mesh uses.
    pub materials: Vec<Material>,
    pub images: Vec<EncodedImage>,
    pub clips: Vec<Clip>,
}

pub struct Node {
    pub name: String,
    /// Its index in the file.
    pub number: usize,
    pub parent: Option<usize>,
    /// What holds where a clip is silent.
    pub rest: Pose,
    pub local: DAffine3,
    pub world: DAffine3,
    /// The one level of detail that it is in. `None` for all of them.
    pub level: Option<usize>,
    pub meshes: Vec<usize>,
    /// It moves those of the meshes that have weights.
    pub skin: Option<usize>,
    depth: usize,
}

#[derive(Clone, Copy)]
pub struct Pose {
    pub translation: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
}

/// A node's place in its parent. Only a matrix can shear.
pub enum Placement {
    Pose(Pose),
    Matrix(DAffine3),
}

pub struct Joint {
    pub node: usize,
    pub inverse_bind: DAffine3,
}

impl Pose {
    pub fn to_matrix(self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

impl Node {
    pub fn subject(&self) -> String {
        subject("node", &self.name, self.number)
    }

    /// Whether it has no size until a clip gives it one.
    pub fn is_scaled_away(&self) -> bool {
        self.world.matrix3.determinant().abs() < LEAST_SCALE * LEAST_SCALE
    }
}

impl Scene {
    /// Gives its index. Its level is the one stated, or else its parent's, or else the one in its name.
    pub fn add_node(
        &mut self,
        name: &str,
        number: usize,
        parent: Option<usize>,
        placement: Placement,
        stated_level: Option<usize>,
    ) -> Result<usize> {
        let (rest, local) = match placement {
            Placement::Pose(pose) => (pose, without_zero_axes(pose.to_matrix())),
            Placement::Matrix(matrix) => {
                let local = without_zero_axes(matrix);
                let (scale, rotation, translation) = local.to_scale_rotation_translation();
                (Pose { translation, rotation: rotation.normalize(), scale }, local)
            }
        };
        let above = parent.map(|parent| &self.nodes[parent]);
        let node = Node {
            name: name.to_owned(),
            number,
            parent,
            rest,
            local,
            world: above.map_or(local, |above| above.world * local),
            level: stated_level.or(above.and_then(|above| above.level)).or_else(|| Some(split_level_name(name)?.1)),
            meshes: Vec::new(),
            skin: None,
            depth: above.map_or(1, |above| above.depth + 1),
        };
        let is_finite = |matrix: DAffine3| matrix.to_cols_array().iter().all(|&number| (number as f32).is_finite());
        ensure!(is_finite(node.local) && is_finite(node.world), "{} has a number that is not finite", node.subject());
        ensure!(node.depth <= limits::DEPTH, "its nodes nest deeper than the limit of {}", limits::DEPTH);
        ensure!(self.nodes.len() < limits::NODES, "it has more nodes than the limit of {}", limits::NODES);
        self.nodes.push(node);
        Ok(self.nodes.len() - 1)
    }

    pub fn is_animated(&self) -> bool {
        !self.clips.is_empty() || self.nodes.iter().any(|node| node.skin.is_some())
    }
}

/// What comes before `_lodN` or `.lodN` at the end of a name, and the N.
pub fn split_level_name(name: &str) -> Option<(&str, usize)> {
    let before_digits = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let stem = text::strip_suffix_folded(before_digits, "_lod").or(text::strip_suffix_folded(before_digits, ".lod"))?;
    Some((stem, name[before_digits.len()..].parse().ok()?))
}

fn without_zero_axes(matrix: DAffine3) -> DAffine3 {
    let mut axes = [0, 1, 2].map(|axis| matrix.matrix3.col(axis));
    for axis in 0..3 {
        if axes[axis] == DVec3::ZERO {
            let [next, last] = [1, 2].map(|step| axes[(axis + step) % 3]);
            let across_one = (next + last).normalize_or(DVec3::Z).any_orthonormal_vector();
            axes[axis] = next.cross(last).normalize_or(across_one) * LEAST_SCALE;
        }
    }
    DAffine3::from_mat3_translation(DMat3::from_cols(axes[0], axes[1], axes[2]), matrix.translation)
}
