//! The `animChar` class: a character, which ties a model to a skeleton, an animation graph and physics.

use glam::Vec3;

use super::geometry::Sphere;
use super::model::{LOD, lod_file};
use super::resource::{read_scene, required_asset};
use super::skeleton::{self, Skeleton};
use crate::bytes::Put;
use crate::classes::keys::{Child, Defaulted, Keys, Optional, Text, keys};
use crate::classes::{Artifact, Class, Context, Exporter, Reference};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::dag::{Detail, Node};
use crate::formats::frozen_blk;
use crate::formats::resource::PutResource;

/// A smaller radius counts as not given.
const LEAST_RADIUS: f32 = 0.0001;

pub static CLASS: Class = Class {
    id: Some(0xA6F8_7A9B),
    properties: &PROPERTIES,
    can_be_mounted: true,
    ..Class::built_by("animChar", &CharacterExporter)
};

keys! {
    static PROPERTIES = Keys::titled("animChar");
    /// Its model. Required
    MODEL: Optional<Text> = "dynModel";
    /// Its skeleton. Required
    SKELETON: Optional<Text> = skeleton::NAME;
    /// Its animation graph
    ANIMATION_TREE: Optional<Text> = "animTree";
    /// A graph that is taken in place of that
    STATE_GRAPH: Optional<Text> = "stateGraph";
    /// Its physics
    PHYSICS: Optional<Text> = "physObj";
    /// The node about which it is culled
    CENTRE: Defaulted<Text> = "center", "";
    /// The radius for culling
    RADIUS: Defaulted<f32> = "bsphere_rad", 0.0;
    /// Computes those two from the model. By default, if either is missing
    FIND_CENTRE: Optional<bool> = "autoCenterNode";
    /// Stored for the game
    ANIMATION_RANGE: Defaulted<f32> = "no_anim_dist", 150.0;
    /// Likewise
    DRAWING_RANGE: Defaulted<f32> = "no_render_dist", 300.0;
    /// Likewise
    DATA: Child = "charData", None;
    /// Stores the keys below, which fit animations to this character
    IS_RETARGETED: Defaulted<bool> = "useCharDep", false;
    /// The node that they apply to
    ROOT_NODE: Defaulted<Text> = "rootNode", "";
    /// The offset of its height
    ROOT_OFFSET: Defaulted<f32> = "root_py_ofs", 0.0;
    /// With it, the offset is the difference between the two skeletons
    BASE_SKELETON: Optional<Text> = "charDepBaseSkeleton";
    /// A factor on its X
    ROOT_SCALE_X: Defaulted<f32> = "root_px_scale", 1.0;
    /// On its Y
    ROOT_SCALE_Y: Defaulted<f32> = "root_py_scale", 1.0;
    /// On its Z
    ROOT_SCALE_Z: Defaulted<f32> = "root_pz_scale", 1.0;
    /// On its scale
    ROOT_SCALE: Defaulted<f32> = "root_s_scale", 1.0;
}

struct CharacterExporter;

impl Exporter for CharacterExporter {
    fn version(&self) -> u32 {
        1
    }

    fn reads_source(&self) -> bool {
        false
    }

    fn depends_on_name(&self) -> bool {
        false
    }

    fn references(&self, context: &Context<'_>) -> Result<Vec<Reference>> {
        if !context.declares_class(MODEL.name) {
            return Ok(Vec::new());
        }
        let settings = context.settings();
        let optional = |key: Optional<Text>| Reference::optional(key.get(settings), key.name, key.at(settings));
        let graph = match [STATE_GRAPH, ANIMATION_TREE].into_iter().find(|key| key.get(settings).is_some()) {
            Some(key) => Reference::by_class_key(settings, key)?,
            None => optional(ANIMATION_TREE),
        };
        let model = Reference::by_class_key(settings, MODEL)?;
        let skeleton = Reference::by_class_key(settings, SKELETON)?;
        let base = Skeleton::reference(context, BASE_SKELETON).filter(|_| IS_RETARGETED.get(settings));
        Ok([model, skeleton, graph, optional(PHYSICS)].into_iter().chain(base).collect())
    }

    fn export(&self, context: &Context<'_>) -> Result<Artifact> {
        let settings = context.settings();
        let is_retargeted = IS_RETARGETED.get(settings);
        let mut bytes = if is_retargeted { b"chr2" } else { b"chr1" }.to_vec();
        if let Some(data) = DATA.find(settings) {
            bytes.make_ascii_uppercase();
            frozen_blk::put(&mut bytes, data)?;
        }
        if is_retargeted {
            let root = ROOT_NODE.get(settings);
            bytes.put_f32(match BASE_SKELETON.get(settings) {
                Some(_) => height_of(context, SKELETON, root)? - height_of(context, BASE_SKELETON, root)?,
                None => ROOT_OFFSET.get(settings),
            });
            bytes.put_f32s(&[ROOT_SCALE_X, ROOT_SCALE_Y, ROOT_SCALE_Z, ROOT_SCALE].map(|key| key.get(settings)));
            bytes.put_str(root);
        }
        let mut centre = CENTRE.get(settings).to_owned();
        let mut radius = RADIUS.get(settings);
        if FIND_CENTRE.get(settings).unwrap_or(centre.is_empty() || radius < LEAST_RADIUS) {
            (centre, radius) = find_centre(context)?;
        }
        bytes.put_str(&centre);
        bytes.put_f32s(&[ANIMATION_RANGE.get(settings), DRAWING_RANGE.get(settings), radius]);
        Ok(Artifact::resource(&CLASS, bytes))
    }
}

/// The height of a node in the skeleton that `key` names.
fn height_of(context: &Context<'_>, key: Optional<Text>, node: &str) -> Result<f32> {
    let missing = || {
        Diagnostic::error(format!(
            "`rootNode` is `{node}`, but the skeleton that `{}` names has no such node",
            key.name
        ))
        .at(ROOT_NODE.at(context.settings()))
    };
    Ok(Skeleton::named_by(context, key)?.find(node).ok_or_else(missing)?.world.translation.y)
}

/// The node nearest to the middle of the model, and its distance to the farthest vertex.
fn find_centre(context: &Context<'_>) -> Result<(String, f32)> {
    let (skeleton, settings) = (Skeleton::named_by(context, SKELETON)?, context.settings());
    let model = required_asset(context, MODEL.required(settings)?, MODEL.name, MODEL.at(settings))?;
    let meshes = drawn_meshes(&model)?;
    let middle = meshes.iter().map(|mesh| Sphere::smallest(mesh)).fold(Sphere::EMPTY, Sphere::joined).centre;
    let distance = |node: &skeleton::Node| node.world.translation.distance_squared(middle);
    let root = &skeleton.nodes[0];
    let candidates = skeleton.nodes[1..skeleton.important_count].iter().filter(|node| !node.children.is_empty());
    let nearest = candidates.fold(root, |best, node| if distance(node) < distance(best) { node } else { best });
    let radius = Sphere::about(nearest.world.translation, meshes.into_iter().flatten()).radius.max(0.0);
    Ok((if nearest.parent.is_none() { "@root" } else { &nearest.name }.to_owned(), radius))
}

/// The world-space vertices of each mesh that some LOD of the model draws.
fn drawn_meshes(model: &Context<'_>) -> Result<Vec<Vec<Vec3>>> {
    let mut meshes = Vec::new();
    for (number, lod) in LOD.all(model.settings()).enumerate() {
        let file = lod_file(model, number, lod);
        let scene = read_scene(&model.read_file(&file).map_err(|error| error.at(lod.at))?, Detail::Everything)?;
        for node in scene.nodes.iter().filter(|node| node.flags & Node::RENDERABLE != 0 && !node.materials.is_empty()) {
            meshes.extend(
                node.mesh().map(|mesh| mesh.positions.iter().map(|&at| node.world.transform_point3(at)).collect()),
            );
        }
    }
    Ok(meshes)
}
