//! What makes a model a tree with an impostor, and what the game needs of one.

use std::borrow::Cow;

use super::check_room;
use crate::blk::{self, Block};
use crate::classes::Context;
use crate::classes::dagor::model::material::Material;
use crate::classes::dagor::model::rules::TEXTURE;
use crate::classes::dagor::model::settings::{LodSettings, Settings};
use crate::classes::dagor::model::{ModelClass, keys};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Result};

const BAKED_SHADER: &str = "rendinst_baked_impostor";
const CARD_SHADERS: [&str; 2] = ["rendinst_impostor", BAKED_SHADER];
/// The game finds these by name.
const DATA_ASSET: &str = "impostor_data";
const DATA_CLASS: &str = "impostorData";
const TEXTURE_ENDINGS: [&str; 3] = ["_aa", "_nt", "_as"];
const BAKE: &str = "bake the tree's impostor, and add the files that the baker writes";

/// The shaders of these materials that make a model an impostor.
pub fn card_shaders<'a>(settings: &Settings<'_>, listed: impl Iterator<Item = &'a Material>) -> Vec<String> {
    if settings.model != ModelClass::RendInst {
        return Vec::new();
    }
    let is_card = |material: &&Material| CARD_SHADERS.iter().any(|name| material.shader.contains(name));
    listed.filter(is_card).map(|material| material.shader.clone()).collect()
}

/// The number of the LOD whose outline is the tree's.
pub fn source(blocks: &[LodSettings<'_>]) -> Option<usize> {
    from_coarsest(blocks).nth(1).map(|block| block.number)
}

fn from_coarsest<'a>(blocks: &'a [LodSettings<'a>]) -> impl Iterator<Item = &'a LodSettings<'a>> {
    blocks.iter().rev().filter(|block| !block.is_cloud)
}

pub struct Transition<'a> {
    pub tree: &'a LodSettings<'a>,
    pub card: &'a LodSettings<'a>,
    pub width: f32,
}

impl<'a> Transition<'a> {
    /// For a model that is a tree.
    pub fn of(settings: &Settings<'_>, blocks: &'a [LodSettings<'a>]) -> Result<Option<Self>> {
        let Some(block) = transition_block(settings) else { return Ok(None) };
        let mut last = from_coarsest(blocks);
        let (Some(card), Some(tree)) = (last.next(), last.next()) else {
            return Err(Diagnostic::error(
                "`transition_lod{}` needs two `lod{}` blocks: the tree's, and then the card's",
            )
            .at(block.at));
        };
        check_room(blocks.len(), "a transition LOD").map_err(|error| error.at(block.at))?;
        Ok(Some(Self { tree, card, width: keys::TRANSITION_WIDTH.get(block) }))
    }
}

/// Voxel LODs take its place.
fn transition_block<'a>(settings: &Settings<'a>) -> Option<&'a Block> {
    keys::TRANSITION.find(settings.asset).filter(|_| !settings.wants_voxels())
}

/// Warns of what the game trips over in the model itself. `cards` has the [`card_shaders`] of each LOD.
pub fn report_model_faults(
    settings: &Settings<'_>,
    blocks: &[LodSettings<'_>],
    cards: &[&[String]],
    has_outline: bool,
) {
    let context = settings.context;
    let warn = |code, message: &str, help: &str, at| {
        context.warn(Diagnostic::warning(message).with_code(code).with_help(help).at(at).at(context.location()));
    };
    let warn_of_lods = |fault: &str, help, at| {
        warn(Code::ImpostorLods, &format!("{fault}, at which the game stops when a level loads"), help, at);
    };
    match source(blocks) {
        None => warn_of_lods("its impostor has no LOD before it", "add a `lod{}` for the tree before the card's", None),
        Some(_) if cards.last().is_some_and(|last| last.is_empty()) => {
            warn_of_lods("its impostor is not its last LOD", "move the card's `lod{}` to the end", None);
        }
        Some(source) if !has_outline && !settings.is_stripped => warn_of_lods(
            "the LOD before its impostor has no face that is drawn and not transparent",
            "give that LOD an opaque or alpha-tested material",
            blocks[source].at,
        ),
        Some(_) => {}
    }
    if let Some(block) = transition_block(settings).filter(|block| keys::TRANSITION_WIDTH.get(block) <= 0.0) {
        warn_of_lods(
            "its transition LOD has no width",
            "set `transition_range` above 0",
            keys::TRANSITION_WIDTH.at(block),
        );
    }

    let fault = match CARD_SHADERS.map(|name| has_shader(cards, name)) {
        [true, true] => "it has both kinds of impostor shader",
        [false, false] => "the name of its impostor's shader has more to it than the game knows",
        _ => return,
    };
    let help = format!("use either `{}` or `{}`, spelled just so", CARD_SHADERS[0], CARD_SHADERS[1]);
    warn(Code::ImpostorShader, &format!("{fault}, so the game logs an error"), &help, None);
}

fn has_shader(cards: &[&[String]], name: &str) -> bool {
    cards.iter().copied().flatten().any(|shader| shader == name)
}

/// Warns of what the baker should have left. Only `check` asks, since the model's bytes depend on none of it.
pub fn report_missing_assets(settings: &Settings<'_>, cards: &[&[String]]) {
    let context = settings.context;
    let warn = |code, message: String, help: &str| {
        context.warn(Diagnostic::warning(message).with_code(code).with_help(help).at(context.location()));
    };
    let data = context.asset(DATA_ASSET, DATA_CLASS);
    let shares_pack = |data: &Context<'_>| data.package() == context.package() && data.pack() == context.pack();
    if data.as_ref().is_some_and(shares_pack) && !context.profile_flag("collapse_packs") {
        let message = format!("it is in the same pack as `{DATA_ASSET}`, which the game needs before it loads a tree");
        warn(Code::ImpostorPack, message, &format!("move `{DATA_ASSET}` to a folder with another `gameResPack`"));
    }
    if !has_shader(cards, BAKED_SHADER) {
        return;
    }
    if let Some(fault) = data_fault(context, data.as_ref()) {
        warn(Code::ImpostorData, format!("{fault}, so the game draws no impostor for it"), BAKE);
    }
    if settings.is_stripped {
        return;
    }
    for ending in TEXTURE_ENDINGS {
        let name = format!("{}{ending}", context.name());
        let (fault, help) = match context.asset(&name, TEXTURE) {
            Some(texture) if is_left_out(context, &texture) => {
                ("is not exported", format!("`blkbuild explain {name}:{TEXTURE}` says why"))
            }
            None if context.stored_name(&name, TEXTURE).is_none() => ("does not exist", BAKE.to_owned()),
            _ => continue,
        };
        warn(
            Code::ImpostorTextures,
            format!("the game needs the texture `{name}` for its impostor, which {fault}"),
            &help,
        );
    }
}

/// Those of a baked impostor, which no material names.
pub fn look_up_textures(context: &Context<'_>) {
    for ending in TEXTURE_ENDINGS {
        context.asset(&format!("{}{ending}", context.name()), TEXTURE);
    }
}

/// An asset of another package may come from another build.
fn is_left_out(tree: &Context<'_>, needed: &Context<'_>) -> bool {
    needed.pack().is_none() && needed.package() == tree.package()
}

fn data_fault(tree: &Context<'_>, data: Option<&Context<'_>>) -> Option<String> {
    let Some(data) = data else { return Some(format!("there is no {DATA_CLASS} named `{DATA_ASSET}`")) };
    if is_left_out(tree, data) {
        return Some(format!("`{DATA_ASSET}` is not exported"));
    }
    // An asset that a rule makes has its blocks in its source.
    let mut trees = Cow::Borrowed(data.settings());
    if trees.blocks.is_empty()
        && let Ok(source) = data.source()
    {
        trees = Cow::Owned(blk::parse_script(&crate::text::from_bytes(&source.bytes)));
    }
    let Some(own) = trees.block(tree.name()) else { return Some(format!("`{DATA_ASSET}` has no block of its name")) };
    let content = keys::BAKED_CONTENT.get(own);
    let lacking = [keys::VIEWS_ACROSS, keys::VIEWS_DOWN].into_iter().find(|views| views.get(content) <= 0)?;
    Some(format!("its block in `{DATA_ASSET}` has no `{}` above 0", lacking.key.name))
}
