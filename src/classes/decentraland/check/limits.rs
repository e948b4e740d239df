//! What a scene may hold for its number of parcels.

use glam::{Mat4, Vec3, Vec3Swizzles};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::content::Content;
use super::entities::core_entry;
use super::model::{self, Bounds, Drawn, Source};
use crate::classes::decentraland::composite::Entry;
use crate::classes::decentraland::scene::Scene;
use crate::classes::decentraland::settings::Settings;
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Severity};
use crate::formats::decentraland::entity::listed_path;
use crate::formats::decentraland::table::Role;
use crate::formats::decentraland::transform::{self, Transform};
use crate::formats::decentraland::{CASE_KEY, FIRST_SCENE_ENTITY, MAX_FILE_SIZE, core_value, entity_number};
use crate::text::counted;

const PARCEL_SIDE: f32 = 16.0;
/// So that a floor that fills its parcel is inside it despite rounding.
const TOLERANCE: f32 = 0.01;
const BYTES_PER_PARCEL: u64 = 15_000_000;
const MAX_TOTAL_BYTES: u64 = 300_000_000;
const FILES_PER_PARCEL: u64 = 200;
const ENTITIES_PER_PARCEL: u64 = 200;
const TRIANGLES_PER_PARCEL: u64 = 10_000;
const MESHES_PER_PARCEL: u64 = 300;
/// These three are for one parcel, and grow with log2(parcels + 1).
const MATERIALS: f32 = 20.0;
const TEXTURES: f32 = 10.0;
const HEIGHT: f32 = 20.0;

/// How much a scene has of one thing that its parcels limit.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Budget {
    pub name: &'static str,
    pub used: u64,
    pub limit: u64,
}

impl Budget {
    fn excess(&self, settings: &Settings) -> Option<Diagnostic> {
        let Self { name, used, limit } = self;
        let parcels = counted(settings.parcels.len(), "parcel");
        let message = format!("the scene has {used} {name}, and the limit for {parcels} is {limit}");
        (used > limit).then(|| Diagnostic::warning(message).with_code(Code::SceneLimit).at(settings.parcels_at))
    }
}

/// A content server refuses a scene that is past these.
pub fn check_files(
    content: &Content<'_>,
    crdt_size: u64,
    settings: &Settings,
    findings: &mut Vec<Diagnostic>,
) -> Vec<Budget> {
    let (parcels, mut total) = (settings.parcels.len() as u64, crdt_size);
    for asset in content.files.values() {
        let size = asset.file_size(&asset.source_name()).unwrap_or(0);
        total += size;
        if size > MAX_FILE_SIZE {
            let message = format!("`{}` has {size} bytes, and the limit for one file is {MAX_FILE_SIZE}", asset.name());
            findings.push(
                Diagnostic::error(message)
                    .with_code(Code::SceneLimit)
                    .with_help("make it smaller, or name it in .dclignore"),
            );
        }
    }
    if settings.is_world() {
        return Vec::new();
    }
    let budgets = vec![
        Budget { name: "bytes of files", used: total, limit: (BYTES_PER_PARCEL * parcels).min(MAX_TOTAL_BYTES) },
        Budget { name: "files", used: content.files.len() as u64 + 1, limit: FILES_PER_PARCEL * parcels },
    ];
    for excess in budgets.iter().filter_map(|budget| budget.excess(settings)) {
        findings.push(excess.with_severity(Severity::Error).with_help("name unused files in .dclignore"));
    }
    budgets
}

/// These count what is drawn at one time, which a script can change, so they are warnings.
pub fn check_drawn(
    scene: &Scene,
    content: &Content<'_>,
    settings: &Settings,
    findings: &mut Vec<Diagnostic>,
) -> Vec<Budget> {
    let (parcels, growth) = (settings.parcels.len() as u64, libm::log2f(settings.parcels.len() as f32 + 1.0));
    let mut entities: Vec<_> =
        scene.entities.iter().copied().filter(|&entity| entity_number(entity) >= FIRST_SCENE_ENTITY).collect();
    entities.sort_unstable();
    let (mut tally, mut places) = (Tally::default(), Places { scene, known: FxHashMap::default() });
    for &entity in entities.iter().filter(|&&entity| is_visible(scene, entity)) {
        let Some((entry, drawn)) = tally.add(scene, content, entity) else { continue };
        let Some((bounds, matrix)) = drawn.bounds.zip(places.of(entity)) else { continue };
        let fault = misplacement(model::moved(bounds, matrix), HEIGHT * growth, settings);
        let at = scene.get(transform::ID, entity).unwrap_or(entry).at;
        findings.extend(fault.map(|fault| {
            Diagnostic::warning(format!("the entity {entity} {fault}")).with_code(Code::SceneLimit).at(at)
        }));
    }
    let rows = [
        ("entities", entities.len() as u64, ENTITIES_PER_PARCEL * parcels),
        ("triangles in models", tally.drawn.triangles, TRIANGLES_PER_PARCEL * parcels),
        ("meshes", tally.drawn.meshes, MESHES_PER_PARCEL * parcels),
        ("materials", (tally.model_materials + tally.materials.len()) as u64, (MATERIALS * growth) as u64),
        ("textures", (tally.embedded_textures + tally.textures.len()) as u64, (TEXTURES * growth) as u64),
    ];
    let budgets = rows.map(|(name, used, limit)| Budget { name, used, limit });
    findings.extend(budgets.iter().filter_map(|budget| budget.excess(settings)));
    budgets.into()
}

fn is_visible(scene: &Scene, entity: u32) -> bool {
    let value =
        core_entry(scene, "VisibilityComponent", entity).and_then(|entry| core_value(entry.component.id, &entry.bytes));
    value.is_none_or(|value| value["visible"] != false)
}

/// Geometry counts for each instance; materials and textures count once.
#[derive(Default)]
struct Tally<'a> {
    drawn: Drawn,
    models: FxHashSet<&'a str>,
    model_materials: usize,
    embedded_textures: usize,
    materials: FxHashSet<&'a [u8]>,
    textures: FxHashSet<String>,
}

impl<'a> Tally<'a> {
    /// Returns what the entity draws. A model takes the place of any shape and material.
    fn add(&mut self, scene: &'a Scene, content: &'a Content<'_>, entity: u32) -> Option<(&'a Entry, Drawn)> {
        let (entry, drawn) = if let Some(container) = core_entry(scene, "GltfContainer", entity) {
            let (path, model) = content.model_of(container)?;
            if self.models.insert(path) {
                self.model_materials += model.materials;
                for image in &model.images {
                    match image {
                        Source::File(path) => drop(self.textures.insert(listed_path(path))),
                        Source::Elsewhere(_) => self.embedded_textures += 1,
                    }
                }
            }
            (container, model.drawn)
        } else {
            let renderer = core_entry(scene, "MeshRenderer", entity)?;
            if let Some(material) = core_entry(scene, "Material", entity) {
                self.materials.insert(&material.bytes);
                self.textures.extend(material.names(Role::Texture).map(|(path, _)| listed_path(path)));
            }
            (renderer, Drawn { triangles: 0, meshes: 1, bounds: shape_bounds(renderer) })
        };
        self.drawn.add(drawn, Mat4::IDENTITY);
        Some((entry, drawn))
    }
}

fn shape_bounds(renderer: &Entry) -> Option<Bounds> {
    const HALF: f32 = 0.5;
    let mesh = &core_value(renderer.component.id, &renderer.bytes)?["mesh"];
    let radius = |key: &str| mesh["cylinder"][key].as_f64().map_or(HALF, |radius| radius.abs() as f32);
    let radius = radius("radiusTop").max(radius("radiusBottom"));
    let high = Vec3::new(radius, HALF, if mesh[CASE_KEY].as_str()? == "plane" { 0.0 } else { radius });
    Some([-high, high])
}

fn misplacement([low, high]: Bounds, max_height: f32, settings: &Settings) -> Option<String> {
    let [first, last] =
        [low + TOLERANCE, high - TOLERANCE].map(|corner| (corner.xz() / PARCEL_SIDE).floor().as_ivec2());
    let is_owned = |x: i32, z: i32| {
        settings.parcels.contains(&[settings.base[0].saturating_add(x), settings.base[1].saturating_add(z)])
    };
    // A flat thing on a border has its first parcel after its last, and may lie in either.
    let is_inside = [(first, first.max(last)), (first.min(last), last)]
        .iter()
        .any(|(first, last)| (first.x..=last.x).all(|x| (first.y..=last.y).all(|z| is_owned(x, z))));
    if !is_inside {
        return Some(format!(
            "reaches outside the parcels: x from {:.2} to {:.2}, z from {:.2} to {:.2}",
            low.x, high.x, low.z, high.z
        ));
    }
    (high.y > max_height + TOLERANCE).then(|| format!("reaches {:.2} m up, and the limit is {max_height:.2} m", high.y))
}

/// Each entity's matrix in the scene. It has none if it moves with a player, or if its parents form a cycle.
struct Places<'a> {
    scene: &'a Scene,
    known: FxHashMap<u32, Option<Mat4>>,
}

impl Places<'_> {
    fn of(&mut self, mut entity: u32) -> Option<Mat4> {
        let mut below = Vec::new();
        let mut matrix = loop {
            if entity == 0 {
                break Some(Mat4::IDENTITY);
            } else if let Some(&known) = self.known.get(&entity) {
                break known;
            } else if entity < FIRST_SCENE_ENTITY || core_entry(self.scene, "AvatarAttach", entity).is_some() {
                break None;
            }
            let own = self.scene.get(transform::ID, entity).and_then(|entry| Transform::read(&entry.bytes).ok());
            self.known.insert(entity, None);
            below.push((entity, own.map_or(Mat4::IDENTITY, Transform::matrix)));
            entity = own.map_or(0, |own| own.parent);
        };
        for (entity, own) in below.into_iter().rev() {
            matrix = matrix.map(|above| above * own);
            self.known.insert(entity, matrix);
        }
        matrix
    }
}
