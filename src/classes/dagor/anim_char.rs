//! The `animChar` class: a character, which ties a model to a skeleton, an animation graph and physics.

use glam::Vec3;

use super::geometry::Sphere;
use super::model::lod_file;
use super::resource::{read_scene, required_asset, required_text};
use super::skeleton::{self, Skeleton};
use crate::bytes::Put;
use crate::classes::{Artifact, Class, Context, Exporter, Reference};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::dag::{Detail, Node};
use crate::formats::frozen_blk;
use crate::formats::resource::PutResource;

const MODEL: &str = "dynModel";
const BASE_SKELETON: &str = "charDepBaseSkeleton";
/// A smaller radius counts as not given.
const LEAST_RADIUS: f32 = 0.0001;

pub static CLASS: Class =
    Class { id: Some(0xA6F8_7A9B), can_be_mounted: true, ..Class::built_by("animChar", &CharacterExporter) };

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
        if !context.declares_class(MODEL) {
            return Ok(Vec::new());
        }
        let settings = context.settings();
        let optional = |class| Reference::optional(settings.str(class), class, settings.location_of(class));
        let graph = match ["stateGraph", "animTree"].into_iter().find(|class| settings.str(class).is_some()) {
            Some(class) => Reference::by_class_key(settings, class)?,
            None => optional("animTree"),
        };
        let [model, skeleton] = [MODEL, skeleton::NAME].map(|class| Reference::by_class_key(settings, class));
        let base = Skeleton::reference(context, BASE_SKELETON).filter(|_| settings.bool("useCharDep") == Some(true));
        Ok([model?, skeleton?, graph, optional("physObj")].into_iter().chain(base).collect())
    }

    fn export(&self, context: &Context<'_>) -> Result<Artifact> {
        let settings = context.settings();
        let number = |key: &str, default: f32| settings.real(key).unwrap_or(default);
        let is_retargeted = settings.bool("useCharDep") == Some(true);
        let mut bytes = if is_retargeted { b"chr2" } else { b"chr1" }.to_vec();
        if let Some(data) = settings.block("charData") {
            bytes.make_ascii_uppercase();
            frozen_blk::put(&mut bytes, data)?;
        }
        if is_retargeted {
            let root = settings.str("rootNode").unwrap_or_default();
            bytes.put_f32(match settings.str(BASE_SKELETON) {
                Some(_) => height_of(context, skeleton::NAME, root)? - height_of(context, BASE_SKELETON, root)?,
                None => number("root_py_ofs", 0.0),
            });
            bytes.put_f32s(
                &["root_px_scale", "root_py_scale", "root_pz_scale", "root_s_scale"].map(|key| number(key, 1.0)),
            );
            bytes.put_str(root);
        }
        let (mut centre, mut radius) =
            (settings.str("center").unwrap_or_default().to_owned(), number("bsphere_rad", 0.0));
        if settings.bool("autoCenterNode").unwrap_or(centre.is_empty() || radius < LEAST_RADIUS) {
            (centre, radius) = find_centre(context)?;
        }
        bytes.put_str(&centre);
        bytes.put_f32s(&[number("no_anim_dist", 150.0), number("no_render_dist", 300.0), radius]);
        Ok(Artifact::resource(&CLASS, bytes))
    }
}

/// The height of a node in the skeleton that `key` names.
fn height_of(context: &Context<'_>, key: &str, node: &str) -> Result<f32> {
    let missing = || {
        Diagnostic::error(format!("`rootNode` is `{node}`, but the skeleton that `{key}` names has no such node"))
            .at(context.settings().location_of("rootNode"))
    };
    Ok(Skeleton::named_by(context, key)?.find(node).ok_or_else(missing)?.world.translation.y)
}

/// The node nearest to the middle of the model, and its distance to the farthest vertex.
fn find_centre(context: &Context<'_>) -> Result<(String, f32)> {
    let (skeleton, settings) = (Skeleton::named_by(context, skeleton::NAME)?, context.settings());
    let model = required_asset(context, required_text(settings, MODEL)?, MODEL, settings.location_of(MODEL))?;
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
    for (number, lod) in model.settings().blocks_named("lod").enumerate() {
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
