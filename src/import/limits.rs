//! What one file may hold.

use crate::diagnostic::{Result, ensure};

/// With every use of a mesh counted.
pub const TRIANGLES: usize = 1 << 24;
pub const ACCESSOR_ELEMENTS: usize = 1 << 26;
pub const NODES: usize = 1 << 20;
pub const DYN_MODEL_NODES: usize = 4096;
pub const SKELETON_BYTES: usize = (1 << 20) - 4;
/// Of a model's vertices and indices, once a build has packed them.
pub const BUFFER_BYTES: usize = 64 << 20;
pub const DEPTH: usize = 250;
/// Of one skin, counting those that have weight.
pub const BONES: usize = 254;
pub const LODS: usize = 8;
/// In one LOD of a rendInst. The game draws no more.
pub const REND_INST_MATERIALS: usize = 32;
pub const CLIP_SECONDS: usize = 3600;
/// A clip's nodes times its frames.
pub const CLIP_SAMPLES: usize = 1 << 22;
/// Of any number in the matrices of a skeleton.
pub const COORDINATE: f64 = 4e6;

/// `what` is a plural, such as `triangles`.
pub fn check(count: usize, limit: usize, what: &str) -> Result<()> {
    ensure!(count <= limit, "it has {count} {what}, and the limit is {limit}");
    Ok(())
}
