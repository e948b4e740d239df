//! The nodes that a collision is made from: those of a scene, or blocks in the asset's properties.

use std::path::PathBuf;
use std::rc::Rc;

use glam::{Affine3, Vec3};
use rustc_hash::FxHashMap;

use super::mesh::Mesh;
use super::node::Shape;
use crate::blk::{self, Block, Value};
use crate::classes::Context;
use crate::classes::dagor::geometry::{Bounds, matrix_from_columns};
use crate::classes::dagor::resource;
use crate::diagnostic::{Diagnostic, Result, ensure};
use crate::formats::dag::{Detail, Scene};
use crate::text;

const DEFAULT_TREE_RADIUS: f32 = 0.1;
const TRUNK: &str = "tree_capsule";
/// daBuild's limit, beyond which it takes geometry to be damaged.
const MAX_COORDINATE: f32 = 1e9;

pub struct SourceNode {
    pub name: String,
    pub world: Affine3,
    pub mesh: Mesh,
    /// That of the first node of this name. A node from a block has none.
    pub(super) script: Option<Rc<Block>>,
}

/// Every source node of a collision asset, collidable or not.
pub fn read_source(context: &Context<'_>) -> Result<Vec<SourceNode>> {
    read_with_path(context).map(|(nodes, _)| nodes)
}

/// Also gives the path of the scene, if there is one.
pub fn read_with_path(context: &Context<'_>) -> Result<(Vec<SourceNode>, Option<PathBuf>)> {
    if !resource::has_scene_source(context) {
        let read = |block: &Block| from_block(block).map_err(|error| error.at(block.at));
        return Ok((context.settings().blocks_named("obj").map(read).collect::<Result<_>>()?, None));
    }
    let source = context.source()?;
    let scene = resource::read_scene(&source, Detail::Objects)?;
    let nodes = from_scene(scene).map_err(|error| error.in_file(&source.path))?;
    Ok((nodes, Some(source.path)))
}

fn from_scene(scene: Scene) -> Result<Vec<SourceNode>> {
    let mut scripts = FxHashMap::default();
    let nodes = scene.nodes.into_iter().map(|node| {
        let script = scripts.entry(node.name.clone()).or_insert_with(|| Rc::new(blk::parse_script(&node.script)));
        let mesh = node.object.and_then(|object| object.mesh).unwrap_or_default();
        let mesh = Mesh { vertices: mesh.positions, faces: mesh.faces.iter().map(|face| face.corners).collect() };
        SourceNode { name: node.name, world: node.world, mesh, script: Some(script.clone()) }
    });
    nodes.skip(1).map(SourceNode::checked).collect()
}

fn from_block(block: &Block) -> Result<SourceNode> {
    let mut mesh = Mesh::default();
    for param in block.child("mesh").params_named("vert") {
        if let Value::Point3(point) = param.value {
            mesh.vertices.push(point.into());
        }
    }
    for param in block.child("mesh").params_named("face") {
        let (Value::IntPoint3(corners), count) = (&param.value, mesh.vertices.len()) else { continue };
        if let Some(corner) = corners.iter().find(|&&corner| !usize::try_from(corner).is_ok_and(|at| at < count)) {
            return Err(
                Diagnostic::error(format!("a face uses vertex {corner}, but there are only {count}")).at(param.at)
            );
        }
        mesh.faces.push(corners.map(|corner| corner as u32));
    }
    let name = block.str("name").unwrap_or_default().to_owned();
    SourceNode { name, world: matrix_from_columns(block, "wtm"), mesh, script: None }.checked()
}

impl SourceNode {
    fn checked(self) -> Result<Self> {
        let is_sound = |point: Vec3| point.abs().cmple(Vec3::splat(MAX_COORDINATE)).all();
        ensure!(
            self.world.is_finite()
                && self.mesh.placed(&self.world).chain(self.mesh.vertices.iter().copied()).all(is_sound),
            "node `{}` has a coordinate that is not a number or lies beyond {MAX_COORDINATE:e}",
            self.name
        );
        Ok(self)
    }

    pub(super) fn script(&self) -> &Block {
        self.script.as_deref().unwrap_or(Block::empty())
    }

    fn asks_for(&self, kind: &str) -> bool {
        self.script().str("collision").is_some_and(|asked| asked.eq_ignore_ascii_case(kind))
    }

    pub(super) fn shape(&self, settings: &Block) -> Shape {
        const KINDS: [(&str, Shape); 5] = [
            ("box", Shape::Box),
            ("sphere", Shape::Sphere),
            ("capsule", Shape::Capsule),
            (TRUNK, Shape::Capsule),
            ("convex", Shape::Convex),
        ];
        if text::strip_prefix_folded(&self.name, "_clip").is_some() {
            Shape::Points
        } else if settings.bool("forceBoxCollision") == Some(true) {
            Shape::Box
        } else {
            KINDS.iter().find(|(kind, _)| self.asks_for(kind)).map_or(Shape::Mesh, |&(_, shape)| shape)
        }
    }

    /// If this is the capsule of a tree: `bounds` with the trunk's width about the Y axis.
    pub fn as_trunk(&self, settings: &Block, bounds: Bounds) -> Option<Bounds> {
        (self.shape(settings) == Shape::Capsule && self.asks_for(TRUNK)).then(|| {
            let radius = self.script().real("tree_radius").unwrap_or(DEFAULT_TREE_RADIUS);
            Bounds { min: Vec3::new(-radius, bounds.min.y, -radius), max: Vec3::new(radius, bounds.max.y, radius) }
        })
    }
}
