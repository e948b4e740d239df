//! The assets that composits, prefabs and the other classes of the editors name.

use super::Context;
use super::dagor::{PROXYMAT, asset_name_in, proxymat_in, read_scene};
use crate::blk::{Block, Param};
use crate::diagnostic::Result;
use crate::formats::dag::Detail;
use crate::text;

pub const COMPOSIT: &str = "composit";
const PREFAB: &str = "prefab";

/// An asset's name, with its class if that is given.
pub type Mention = (String, Option<String>);

/// The parameters by which the nodes of a composit name assets. An empty name leaves its node empty on purpose.
pub fn composit_nodes(block: &Block) -> Vec<&Param> {
    let mut names = Vec::new();
    for node in block.blocks_named("node") {
        names.extend(node.params_named("name"));
        names.extend(node.blocks_named("ent").filter_map(|choice| choice.param("name")));
        names.extend(composit_nodes(node));
    }
    names.retain(|param| param.value.as_str().is_some_and(|written| !written.is_empty()));
    names
}

/// What the editors take a written name for, in the order that they try. Old files name the asset's file.
pub fn readings(written: &str) -> Vec<Mention> {
    let file = written.rsplit(['/', '\\']).next().unwrap_or(written);
    let stem = text::strip_suffix_folded(file, ".res.blk").or_else(|| Some(file.rsplit_once('.')?.0));
    let split = |name: &str| match name.split_once(':') {
        Some((name, class)) => (name.to_owned(), Some(class.to_owned())),
        None => (name.to_owned(), None),
    };
    [Some(file), stem, file.strip_suffix('*')].into_iter().flatten().map(split).collect()
}

/// Every text of an asset that could be the name of another. The editors' keys are not all known, so each counts.
pub fn texts_of(props: &Block) -> Vec<&str> {
    fn collect<'a>(block: &'a Block, skipped: &[&str], texts: &mut Vec<&'a str>) {
        let params = block.params.iter().filter(|param| !skipped.contains(&param.name.as_str()));
        texts.extend(params.filter_map(|param| param.value.as_str()));
        for child in &block.blocks {
            collect(child, &[], texts);
        }
    }
    let mut texts = Vec::new();
    // These two are about the asset itself.
    collect(props, &["name", "className"], &mut texts);
    texts
}

/// The textures and proxymats of a prefab's scene. Nothing for any other class.
pub fn prefab_materials(context: &Context<'_>, class: &str) -> Result<Vec<Mention>> {
    let is_scene = || text::strip_suffix_folded(&context.source_name(), ".dag").is_some();
    if !class.eq_ignore_ascii_case(PREFAB) || !is_scene() {
        return Ok(Vec::new());
    }
    let scene = read_scene(&context.source()?, Detail::Materials)?;
    let mut mentions = Vec::new();
    for material in &scene.materials {
        let textures = material.textures.iter().flatten().map(|file| (asset_name_in(file), "tex"));
        let proxymat = proxymat_in(&material.shader_class).map(|name| (name, PROXYMAT));
        let named = textures.chain(proxymat).filter(|(name, _)| !name.is_empty());
        mentions.extend(named.map(|(name, class)| (name.to_owned(), Some(class.to_owned()))));
    }
    Ok(mentions)
}
