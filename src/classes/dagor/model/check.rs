//! What can be found wrong with a model from its materials and node scripts. Meshes are read only if those give cause.

use super::binder::Binder;
use super::material::Material;
use super::rend_inst::voxels::{self, Voxels};
use super::rend_inst::{tessellation, tree};
use super::rules::Rules;
use super::settings::{LodSettings, Settings};
use super::{ModelClass, dyn_model, keys, lints, pieces, rend_inst};
use crate::blk;
use crate::classes::dagor::resource::read_scene;
use crate::diagnostic::Result;
use crate::formats::dag::Detail;
use crate::formats::model::{MAX_LODS, MAX_SOLID_PARTS};
use crate::formats::shaders::TRANSPARENT_STAGE;

/// A LOD without its meshes.
struct Skimmed {
    /// Those that its renderable nodes list.
    materials: Vec<Material>,
    has_billboards: bool,
}

/// Further findings go to the context.
pub fn run(settings: &Settings<'_>) -> Result<()> {
    settings.refuse_strips()?;
    // What fails here has been reported with the source files and the references.
    let Ok((blocks, lods)) = skim(settings) else { return Ok(()) };
    let binder = Binder::new(settings).ok();
    let cards: Vec<Vec<String>> = lods.iter().map(|lod| tree::card_shaders(settings, lod.materials.iter())).collect();
    let cards: Vec<&[String]> = cards.iter().map(Vec::as_slice).collect();
    let mut lod_count = blocks.len();
    if cards.iter().any(|shaders| !shaders.is_empty()) {
        let has_outline = |source: usize| binder.as_ref().is_none_or(|binder| may_have_outline(&lods[source], binder));
        tree::report_model_faults(settings, &blocks, &cards, tree::source(&blocks).is_some_and(has_outline));
        tree::report_missing_assets(settings, &cards);
        lod_count += usize::from(tree::Transition::of(settings, &blocks)?.is_some());
    }
    let has_voxels = Voxels::if_wanted(settings)?.is_some();
    let Some(binder) = binder else { return Ok(()) };

    // Only the meshes tell which materials are drawn.
    let is_doubtful = lods.iter().any(|lod| has_doubtful_materials(settings, lod, &binder))
        || (settings.model.is_static()
            && has_doubtful_tessellation(&lods[0], lod_count + usize::from(has_voxels), &binder))
        || (has_voxels && (lod_count >= MAX_LODS || binder.refuses(&voxels::material())));
    match settings.model {
        _ if !is_doubtful => Ok(()),
        ModelClass::DynModel => dyn_model::build(settings).map(drop),
        ModelClass::RendInst | ModelClass::RndGrass => rend_inst::build(settings).map(drop),
    }
}

fn skim<'a>(settings: &'a Settings<'a>) -> Result<(Vec<LodSettings<'a>>, Vec<Skimmed>)> {
    let rules = Rules::new(settings)?;
    let blocks = settings.lods()?;
    let mut lods = Vec::new();
    for block in &blocks {
        let input = settings.context.read_file(&block.file)?;
        let scene = read_scene(&input, Detail::Materials)?;
        let mut of_scene = rules.apply(&scene, block, &input.path)?.materials;
        let listed = scene.nodes.iter().filter(|node| pieces::is_renderable(node)).flat_map(|node| &node.materials);
        let mut scripts = scene.nodes.iter().map(|node| blk::parse_script(&node.script));
        lods.push(Skimmed {
            materials: listed.flatten().filter_map(|&number| of_scene[number].take()).collect(),
            has_billboards: scripts.any(|script| keys::BILLBOARD.get(&script)),
        });
    }
    Ok((blocks, lods))
}

fn may_have_outline(lod: &Skimmed, binder: &Binder<'_>) -> bool {
    let is_solid = |material| binder.preview(material).is_some_and(|(_, variant)| variant.stage < TRANSPARENT_STAGE);
    lod.materials.iter().any(|material| binder.refuses(material) || is_solid(material))
}

/// Whether there would be a finding if faces used them all.
fn has_doubtful_materials(settings: &Settings<'_>, lod: &Skimmed, binder: &Binder<'_>) -> bool {
    let is_doubtful = |material: &Material| {
        let needs_tangents = || binder.preview(material).is_some_and(|(_, variant)| super::parts::has_frames(&variant));
        binder.refuses(material)
            || (material.two_sided && lints::minds_two_sides(settings, &material.shader))
            || (lod.has_billboards && needs_tangents())
    };
    (settings.model.is_static() && lod.materials.len() > MAX_SOLID_PARTS)
        || (lod.has_billboards && settings.refuse_quads().is_err())
        || lod.materials.iter().any(is_doubtful)
}

fn has_doubtful_tessellation(finest: &Skimmed, lod_count: usize, binder: &Binder<'_>) -> bool {
    let mut bound = finest.materials.iter().filter_map(|material| binder.preview(material));
    bound.any(|(material, _)| match tessellation::distance(&material, binder) {
        Ok(distance) => distance.is_some() && lod_count >= MAX_LODS,
        Err(_) => true,
    })
}
