//! What the asset and its class's block in `application.blk` ask for.

use super::{ModelClass, keys};
use crate::blk::Block;
use crate::classes::keys::{Defaulted, KeyType, Optional};
use crate::classes::{Context, Reference};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::formats::model::{MAX_LODS, Options};
use crate::formats::packing::Search;
use crate::project::Target;

const BUILD: &[&str] = &["assets", "build"];
const PROJECT_VOXELS: &[&str] = &["assets", keys::VOXELS.name];

const DRAFT_SEARCH: Search = Search::Level(1);

/// The properties that a model's exporter sees.
pub fn for_target(model: ModelClass, props: Block, target: &Target) -> Block {
    let mut chosen = with_platform_block(props, target);
    if model == ModelClass::RndGrass {
        chosen.remove_params(keys::ALLOW_PROXYMAT.key.name);
        chosen.remove_params(keys::OPTIMISE_ORDER.key.name);
        chosen.blocks.retain(|block| block.name != keys::TEXTURE_RULES.name);
    }
    chosen
}

/// A block for the platform replaces the asset's properties, except a few that are always read from the top.
fn with_platform_block(props: Block, target: &Target) -> Block {
    let Some(mut chosen) = target.platform_block(&props).cloned() else { return props };
    for key in [keys::FILE_PREFIX.name, keys::ALLOW_PROXYMAT.key.name] {
        chosen.remove_params(key);
        chosen.params.extend(props.param(key).cloned());
    }
    chosen.params.extend(props.param(keys::SKELETON.name).cloned());
    chosen.blocks.retain(|block| block.name != keys::VOXELS.name);
    chosen.blocks.extend(keys::VOXELS.find(&props).cloned());
    chosen
}

/// The scene of a model's `lod{}` block, which is at this position among them.
pub fn lod_file(model: &Context<'_>, number: usize, lod: &Block) -> String {
    scene_file(model, lod, &format!("lod{number:02}"))
}

fn scene_file(model: &Context<'_>, lod: &Block, default_kind: &str) -> String {
    let prefix = || keys::FILE_PREFIX.get(model.settings()).unwrap_or_else(|| model.name());
    keys::FILE.get(lod).map_or_else(|| format!("{}.{default_kind}.dag", prefix()), String::from)
}

pub struct Settings<'a> {
    pub context: &'a Context<'a>,
    pub model: ModelClass,
    pub asset: &'a Block,
    /// The class's block in `application.blk`, for the keys that every class of models reads.
    pub common: &'a Block,
    /// The same block for the other keys, or an empty one for grass.
    pub class: &'a Block,
    /// Whether everything that only the GPU needs is left out.
    pub is_stripped: bool,
}

/// One `lod{}` or `plod{}` block.
#[derive(Clone)]
pub struct LodSettings<'a> {
    /// LODs are numbered as they are built, so those that are added come last, wherever they go.
    pub number: usize,
    pub file: String,
    pub range: f32,
    pub overrides: &'a Block,
    pub is_cloud: bool,
    /// Lines for the end of every material's script.
    pub added_script: String,
    pub at: Option<Location>,
}

impl<'a> LodSettings<'a> {
    pub fn of_block(block: &'a Block, file: String) -> Self {
        Self {
            number: 0,
            file,
            range: keys::RANGE.get(block).unwrap_or(f32::MAX),
            overrides: keys::OVERRIDES.get(block),
            is_cloud: block.name == keys::POINT_LOD.name,
            added_script: String::new(),
            at: keys::FILE.at(block),
        }
    }
}

impl<'a> Settings<'a> {
    pub fn new(context: &'a Context<'a>, model: ModelClass) -> Self {
        let common = context.project_block(&["assets", "build", model.class().name]);
        Self {
            context,
            model,
            asset: context.settings(),
            common,
            class: if model == ModelClass::RndGrass { Block::empty() } else { common },
            is_stripped: context.profile_flag("strip_d3d_res"),
        }
    }

    /// A setting of the asset, or else of its class.
    pub fn inherited<T: KeyType>(&self, key: Defaulted<T>) -> T::Read<'a> {
        key.first_in([self.asset, self.class])
    }

    /// The class's block for the platform that is being built.
    pub fn class_for_platform(&self) -> &'a Block {
        self.class.child(self.context.platform())
    }

    /// A setting of the class for this platform, or else for all.
    pub fn of_platform<T: KeyType>(&self, key: Defaulted<T>) -> T::Read<'a> {
        key.first_in([self.class_for_platform(), self.class])
    }

    pub fn has_description_file(&self) -> bool {
        keys::DESCRIPTION_FILE.get(self.class).is_some_and(|stem| !stem.is_empty())
    }

    /// Finest first; at least one.
    pub fn lods(&self) -> Result<Vec<LodSettings<'a>>> {
        let written = keys::LOD.all(self.asset).count();
        if written == 0 {
            return Err(Diagnostic::error("a model needs at least one `lod{}` block")
                .at(self.context.location())
                .with_help("add `lod{ range:r=100; }` for each NAME.lodNN.dag, finest first"));
        }
        let skips_first = self.model == ModelClass::RendInst && written >= 3 && keys::SKIP_FINEST_LOD.get(self.class);
        let skipped = usize::from(skips_first);
        let kept = (written - skipped).min(self.lods_to_keep().unwrap_or(usize::MAX));
        if kept == 0 {
            return Err(Diagnostic::error("`lodsToKeep` leaves no LOD").at(keys::LODS_TO_KEEP.get(self.class).at));
        }

        let mut lods: Vec<LodSettings<'a>> = Vec::new();
        let mut position = 0;
        for block in &self.asset.blocks {
            if block.name == keys::LOD.name {
                if position >= written - kept {
                    lods.push(LodSettings::of_block(block, lod_file(self.context, position - skipped, block)));
                }
                position += 1;
            } else if block.name == keys::POINT_LOD.name && self.model == ModelClass::RendInst {
                if lods.iter().any(|lod| lod.is_cloud) {
                    return Err(Diagnostic::error("a model can have only one `plod{}` block").at(block.at));
                }
                lods.push(LodSettings::of_block(block, scene_file(self.context, block, keys::POINT_LOD.name)));
            }
        }
        if let Some(one_too_many) = lods.get(MAX_LODS) {
            return Err(Diagnostic::error(format!("it has {} LODs, and the game takes {MAX_LODS}", lods.len()))
                .at(one_too_many.at)
                .with_help("remove some `lod{}` blocks, or keep the last few with the class's `lodsToKeep{}`"));
        }
        for (number, lod) in lods.iter_mut().enumerate() {
            lod.number = number;
        }
        Ok(lods)
    }

    fn lods_to_keep(&self) -> Option<usize> {
        let block = keys::LODS_TO_KEEP.find(self.class)?;
        let entry = |key: Optional<i32>, name: Option<&str>| {
            let (count, _) = key.with_ending(block, name.unwrap_or("*"))?;
            usize::try_from(count).ok()
        };
        entry(keys::KEPT_IN_PACKAGE, self.context.package())
            .or_else(|| entry(keys::KEPT_IN_PROFILE, self.context.profile()))
    }

    /// The game logs an error for each LOD at the end that draws nothing, and drops it.
    pub fn drop_empty_last_lods<T>(&self, lods: &mut Vec<T>, is_empty: impl Fn(&T) -> bool) {
        if !self.is_stripped {
            let last_drawn = lods.iter().rposition(|lod| !is_empty(lod));
            lods.truncate(last_drawn.unwrap_or(0) + 1);
        }
    }

    /// Only the editors read it, so a broken one is a warning.
    pub fn skeleton_reference(&self) -> Option<Reference> {
        let name =
            keys::SKELETON.get(self.asset).filter(|name| !name.is_empty() && self.model == ModelClass::DynModel)?;
        Some(Reference { optional: true, ..Reference::input(name, "skeleton", keys::SKELETON.at(self.asset)) })
    }

    pub fn write_options(&self) -> Options<'a> {
        let search = || keys::ZSTD_LEVEL.of_project(self.context, BUILD).map_or(Search::Records, Search::Level);
        let window_log = keys::ZSTD_WINDOW_LOG.of_project(self.context, BUILD);
        let numbered_textures = keys::NUMBERED_TEXTURE.all(keys::NUMBERED_TEXTURES.get(self.asset));
        Options {
            splits_lods: !keys::DONT_SPLIT_LODS.get(self.asset),
            describes_materials: self.has_description_file() && keys::DESCRIBE_MATERIALS.get(self.class),
            numbered_textures: numbered_textures.map(|(name, _)| name).collect(),
            zstd_search: if self.context.draft() { DRAFT_SEARCH } else { search() },
            zstd_window_log: window_log.and_then(|log| log.try_into().ok()).filter(|&log| log > 0),
        }
    }

    pub fn refuse_strips(&self) -> Result<()> {
        self.refuse(keys::STRIPS, "triangle strips")
    }

    /// Only a billboard would be made of them.
    pub fn refuse_quads(&self) -> Result<()> {
        self.refuse(keys::QUADS, "quad lists")
    }

    fn refuse(&self, key: Defaulted<bool>, what: &str) -> Result<()> {
        let block = self.class_for_platform();
        if self.model == ModelClass::RendInst && !self.is_stripped && key.get(block) {
            return Err(Diagnostic::unsupported(format!("{what} (`{}`)", key.key.name)).at(key.at(block)));
        }
        Ok(())
    }

    pub fn wants_voxels(&self) -> bool {
        self.model == ModelClass::RendInst
            && match keys::VOXELS.find(self.asset) {
                Some(block) => keys::VOXELS_ENABLED.get(block) != Some(false),
                None => keys::VOXELS_ENABLED.of_project(self.context, PROJECT_VOXELS) == Some(true),
            }
    }

    /// The asset's `voxel_impostor{}`, and the project's.
    pub fn voxel_blocks(&self) -> [&'a Block; 2] {
        [keys::VOXELS.get(self.asset), self.context.project_block(PROJECT_VOXELS)]
    }
}
