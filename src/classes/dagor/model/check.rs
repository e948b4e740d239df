//! What only `check` says of a model: whether the assets that the game looks up for a tree are there.

use super::pieces;
use super::rend_inst::tree;
use super::rules::Rules;
use super::settings::Settings;
use crate::classes::dagor::resource::read_scene;
use crate::diagnostic::Result;
use crate::formats::dag::Detail;

/// The findings go to the context.
pub fn report_missing_assets(settings: &Settings<'_>) -> Result<()> {
    let rules = Rules::new(settings)?;
    let mut cards: Vec<Vec<String>> = Vec::new();
    for block in settings.lods()? {
        let input = settings.context.read_file(&block.file)?;
        let scene = read_scene(&input, Detail::Materials)?;
        let materials = rules.apply(&scene, &block, &input.path)?.materials;
        let listed = scene.nodes.iter().filter(|node| pieces::is_renderable(node)).flat_map(|node| &node.materials);
        cards.push(tree::card_shaders(settings, listed.flatten().filter_map(|&number| materials[number].as_ref())));
    }
    if cards.iter().any(|shaders| !shaders.is_empty()) {
        tree::report_missing_assets(settings, &cards.iter().map(Vec::as_slice).collect::<Vec<_>>());
    }
    Ok(())
}
