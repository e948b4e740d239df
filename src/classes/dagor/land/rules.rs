//! Cleans the properties of a land class down to what the game reads.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::keys;
use crate::blk::Block;
use crate::classes::dagor::resource::asset_name_in;
use crate::classes::{Context, Reference};
use crate::diagnostic::{Diagnostic, Location, Result, ensure};
use crate::{files, text};

const PLANTED: &str = keys::PLANTED.name;
const TILED: &str = keys::TILED.name;
const DETAIL: &str = keys::DETAIL.name;
const MAP: &str = keys::DENSITY_MAP.name;
const MODEL_CLASS: &str = "rendInst";
const MASK_CLASS: &str = "tifMask";
/// Each further map makes a copy of its block.
const MAX_MAPS_PER_BLOCK: usize = 256;

pub struct Rules<'a> {
    pub block: Block,
    /// In the order of their numbers, by their names in lower case.
    pub models: IndexMap<String, Reference>,
    /// The `tifMask` assets in order of use, by their stored paths.
    pub maps: IndexMap<String, Context<'a>>,
    /// The masks and textures, which have no slot in the pack.
    pub inputs: Vec<Reference>,
}

impl<'a> Rules<'a> {
    pub fn clean(context: &Context<'a>) -> Result<Self> {
        let settings = context.settings();
        let mut rules =
            Self { block: Block::default(), models: IndexMap::new(), maps: IndexMap::new(), inputs: Vec::new() };
        let mut blocks = settings.blocks.clone();
        blocks.retain(|block| [DETAIL, TILED, PLANTED].contains(&block.name.as_str()));
        split_maps(&mut blocks)?;
        for block in blocks.iter_mut().rev().filter(|block| block.name != DETAIL) {
            block.remove_blocks(keys::COLLIDERS.name);
            rules.number_models(context, block)?;
        }
        for block in &mut blocks {
            match block.name.as_str() {
                PLANTED => rules.resolve_map(context, block),
                DETAIL => rules.resolve_textures(context, block),
                _ => {}
            }
        }
        check_seeds(&blocks, keys::ALLOW_EQUAL_SEEDS.get(settings))?;

        let root = &mut rules.block;
        root.params.extend(settings.params.iter().filter(|param| keys::STORED_PARAMETERS.has(&param.name)).cloned());
        root.push(keys::BOX_START.key.name, keys::BOX_START.get(settings));
        let size = keys::SIZE.get(keys::DETAIL.get(settings));
        root.push(keys::BOX_END.name, keys::BOX_END.get(settings).unwrap_or(size));
        root.push("riResCount", rules.models.len() as i32);
        root.push("hasHash", true);
        root.blocks = blocks;
        root.blocks.push(Block::named("posInst"));
        Ok(rules)
    }

    /// Takes the objects last to first. One that is no model is for the level editor alone.
    fn number_models(&mut self, context: &Context<'a>, block: &mut Block) -> Result<()> {
        let mut kept = Vec::new();
        for mut child in std::mem::take(&mut block.blocks).into_iter().rev() {
            if child.name == keys::OBJECT.name {
                let at = keys::OBJECT_NAME.at(&child);
                let model = model_named(context, keys::OBJECT_NAME.required(&child)?);
                child.remove_params(keys::OBJECT_NAME.name);
                match model {
                    Some(name) => {
                        let entry = self.models.entry(name.to_ascii_lowercase());
                        child.set("riResId", entry.index() as i32);
                        entry.or_insert_with(|| Reference::required(&name, MODEL_CLASS, at));
                    }
                    None if block.name == TILED => continue,
                    None => {}
                }
            }
            kept.push(child);
        }
        block.blocks.extend(kept.into_iter().rev());
        Ok(())
    }

    /// `None` if there is no such asset, which is reported through [`Self::inputs`].
    fn input(
        &mut self,
        context: &Context<'a>,
        written: &str,
        class: &'static str,
        at: Option<Location>,
    ) -> Option<Context<'a>> {
        let name = split_class(written).0;
        self.inputs.push(Reference::input(name, class, at));
        context.asset(name, class)
    }

    /// The game knows a map by its path from the project's `develop` folder.
    fn resolve_map(&mut self, context: &Context<'a>, block: &mut Block) {
        let at = keys::DENSITY_MAP.at(block);
        let Some(mask) = keys::DENSITY_MAP.get(block).and_then(|written| self.input(context, written, MASK_CLASS, at))
        else {
            return;
        };
        let path = files::clean_text(&format!("./{}/{}", mask.folder(), mask.source_name()));
        let path = text::strip_prefix_folded(&path, "develop/").map_or_else(|| format!("../{path}"), String::from);
        block.set(MAP, path.as_str());
        self.maps.entry(path).or_insert(mask);
    }

    fn resolve_textures(&mut self, context: &Context<'a>, block: &mut Block) {
        let is_editable = keys::IS_EDITABLE.get(block);
        for param in &mut block.params {
            let Some(written) = param.value.as_str() else { continue };
            let is_texture = if [keys::TEXTURE.name, keys::SPLATTING_MAP.name].contains(&param.name.as_str()) {
                !(is_editable && written.starts_with('*'))
            } else {
                param.name.contains(DETAIL)
            };
            if is_texture && let Some(texture) = self.input(context, written, "tex", param.at) {
                param.value = texture.name().into();
            }
        }
    }
}

/// The asset's name in `folder/name.ext` or `name:class`, and the class if there is one.
fn split_class(written: &str) -> (&str, Option<&str>) {
    let name = asset_name_in(written.strip_suffix(".res.blk").unwrap_or(written));
    name.split_once(':').map_or((name, None), |(name, class)| (name, Some(class)))
}

/// `None` for an asset of another class. An unknown name counts as a model, and so becomes a broken reference.
fn model_named(context: &Context<'_>, written: &str) -> Option<String> {
    let (name, class) = split_class(written);
    let is_other = match class {
        Some(class) if class.eq_ignore_ascii_case(MODEL_CLASS) => false,
        Some(class) => {
            context.stored_name(name, class).is_some()
                || (context.declares_class(class) && !context.exports_class(class))
        }
        None => context.stored_name(name, MODEL_CLASS).is_none() && !context.classes_of(name).is_empty(),
    };
    (!is_other).then(|| name.to_owned())
}

/// Leaves each planting block its first map, and appends a copy of it for each further one, last to first.
fn split_maps(blocks: &mut Vec<Block>) -> Result<()> {
    let mut copies = Vec::new();
    for block in blocks.iter_mut().filter(|block| block.name == PLANTED) {
        let further: Vec<usize> =
            (0..block.params.len()).filter(|&index| block.params[index].name == MAP).skip(1).collect();
        ensure!(
            further.len() < MAX_MAPS_PER_BLOCK,
            "a `{PLANTED}{{}}` has more than {MAX_MAPS_PER_BLOCK} density maps"
        );
        for index in further.into_iter().rev() {
            let map = block.params.remove(index);
            let mut copy = block.clone();
            copy.remove_params(MAP);
            copy.params.push(map);
            copy.set(keys::SEED.key.name, keys::SEED.get(block).wrapping_add(index as i32));
            copies.push(copy);
        }
    }
    blocks.extend(copies);
    Ok(())
}

/// Two blocks with one seed would plant in the same places.
fn check_seeds(blocks: &[Block], allows_equal_seeds: bool) -> Result<()> {
    let (mut by_content, mut by_seed) = (FxHashMap::default(), FxHashMap::default());
    for block in blocks.iter().filter(|block| block.name == PLANTED) {
        let mut hasher = blake3::Hasher::new();
        block.hash_into(&mut hasher);
        let error = |problem: String, earlier: Option<Location>| {
            Diagnostic::error(format!("two `{PLANTED}{{}}` blocks {problem}"))
                .at(block.at)
                .with_related("the other one", earlier)
        };
        if let Some(earlier) = by_content.insert(hasher.finalize(), block.at) {
            return Err(error("are identical".to_owned(), earlier));
        }
        if let Some(earlier) = by_seed.insert(keys::SEED.get(block), block.at).filter(|_| !allows_equal_seeds) {
            return Err(error(format!("have the seed {}", keys::SEED.get(block)), earlier)
                .with_help("change `rseed`, or set `allowEqualSeed:b=yes`"));
        }
    }
    Ok(())
}
