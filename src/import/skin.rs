//! Brings a skinned mesh near its rest pose, and works out its bones.

use glam::DAffine3;

use super::mesh::{Influence, Mesh, Movement, Vertex};
use super::scene::{Joint, Scene};
use crate::diagnostic::{Result, ensure};

#[derive(Clone, Copy)]
pub struct Bone {
    pub node: usize,
    /// Its world matrix in the pose in which the mesh is stored.
    pub bind: DAffine3,
}

/// Moves the mesh as the joint with the most weight does at rest. The game takes a model's box from the stored
/// positions, and those of a file may be in any space.
///
/// Gives the bones that have weight. The mesh's influences are then indices into those.
pub fn bind(mesh: &mut Mesh, joints: &[Joint], scene: &Scene) -> Result<Vec<Bone>> {
    let mut totals = vec![0.0; joints.len()];
    for influence in mesh.vertices.iter().flat_map(|vertex| &mesh.weight_sets[vertex.weight_set as usize]) {
        let Influence { joint, weight } = *influence;
        ensure!(joint < joints.len(), "a vertex uses joint {joint}, but the skin has only {}", joints.len());
        totals[joint] += f64::from(weight);
    }
    ensure!(!joints.is_empty(), "its skin has no joints");
    let heaviest = (0..joints.len()).rev().max_by(|&left, &right| totals[left].total_cmp(&totals[right])).unwrap_or(0);
    let stored_pose = scene.nodes[joints[heaviest].node].world * joints[heaviest].inverse_bind;
    mesh.transform(stored_pose);

    let used: Vec<usize> = (0..joints.len()).filter(|&joint| totals[joint] > 0.0 || joint == heaviest).collect();
    for set in &mut mesh.weight_sets {
        if set.is_empty() {
            set.push(Influence { joint: heaviest, weight: 1.0 });
        }
        // A set with another joint belongs to no vertex.
        set.retain(|influence| used.binary_search(&influence.joint).is_ok());
        for influence in set {
            influence.joint = used.partition_point(|&joint| joint < influence.joint);
        }
    }
    let mut bones = Vec::new();
    for Joint { node, inverse_bind } in used.into_iter().map(|joint| &joints[joint]) {
        let bind = stored_pose * inverse_bind.inverse();
        let is_usable = bind.is_finite() && bind.as_affine3().inverse().is_finite();
        ensure!(is_usable, "the bind matrix of {} has no inverse, or is not finite", scene.nodes[*node].subject());
        bones.push(Bone { node: *node, bind });
    }
    Ok(bones)
}

/// The vertices of a mesh that has been through [`bind`], in the rest pose.
pub fn at_rest(mesh: &Mesh, bones: &[Bone], scene: &Scene) -> Vec<Vertex> {
    let matrices: Vec<DAffine3> = bones.iter().map(|bone| scene.nodes[bone.node].world * bone.bind.inverse()).collect();
    let blend = |set: &Vec<Influence>| {
        let mut sum = DAffine3::ZERO;
        for &Influence { joint, weight } in set {
            sum.matrix3 += matrices[joint].matrix3 * f64::from(weight);
            sum.translation += matrices[joint].translation * f64::from(weight);
        }
        Movement::new(sum)
    };
    let movements: Vec<Movement> = mesh.weight_sets.iter().map(blend).collect();
    mesh.vertices.iter().map(|&vertex| movements[vertex.weight_set as usize].apply(vertex)).collect()
}
