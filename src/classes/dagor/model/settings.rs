//! What the asset and its class's block in `application.blk` ask for.

use super::{Model, keys};
use crate::blk::Block;
use crate::classes::keys::{Defaulted, KeyType, Optional};
use crate::classes::{Context, Reference};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::formats::model::{self, MAX_LODS, Options};
use crate::project::Target;

const BUILD: &[&str] = &["assets", "build"];
const DRAFT_ZSTD_LEVEL: i32 = 1;

/// A block for the platform replaces the asset's properties, except a few that are always read from the top.
pub fn for_target(props: Block, target: &Target) -> Block {
    let Some(mut chosen) = target.platform_block(&props).cloned() else { return props };
    for key in [keys::FILE_PREFIX.name, keys::ALLOW_PROXYMAT.key.name] {
        chosen.remove_params(key);
        chosen.params.extend(props.param(key).cloned());
    }
    chosen.params.extend(props.param(keys::SKELETON.name).cloned());
    chosen.blocks.extend(keys::VOXELS.find(&props).cloned());
    chosen
}

/// The scene of a model's `lod{}` block, which is at this position among them.
pub fn lod_file(model: &Context<'_>, number: usize, lod: &Block) -> String {
    let prefix = || keys::FILE_PREFIX.get(model.settings()).unwrap_or_else(|| model.name());
    keys::FILE.get(lod).map_or_else(|| format!("{}.lod{number:02}.dag", prefix()), String::from)
}

pub struct Settings<'a> {
    pub context: &'a Context<'a>,
    pub model: Model,
    pub asset: &'a Block,
    /// The class's block in `application.blk`.
    pub class: &'a Block,
    /// Whether everything that only the GPU needs is left out.
    pub is_stripped: bool,
}

/// One `lod{}` block.
pub struct LodSettings<'a> {
    pub file: String,
    pub range: f32,
    pub overrides: &'a Block,
    pub at: Option<Location>,
}

impl<'a> Settings<'a> {
    pub fn new(context: &'a Context<'a>, model: Model) -> Self {
        let class = context.project_block(&["assets", "build", model.class().name]);
        Self { context, model, asset: context.settings(), class, is_stripped: context.profile_flag("strip_d3d_res") }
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
        let blocks: Vec<&Block> = keys::LOD.all(self.asset).collect();
        if blocks.is_empty() {
            return Err(Diagnostic::error("a model needs at least one `lod{}` block")
                .at(self.context.location())
                .with_help("add `lod{ range:r=100; }` for each NAME.lodNN.dag, finest first"));
        }
        let skips_first = self.model == Model::RendInst && blocks.len() >= 3 && keys::SKIP_FINEST_LOD.get(self.class);
        let lod = |(number, block): (usize, &&'a Block)| LodSettings {
            file: lod_file(self.context, number, block),
            range: keys::RANGE.get(block).unwrap_or(f32::MAX),
            overrides: keys::OVERRIDES.get(block),
            at: keys::FILE.at(block),
        };
        let blocks = &blocks[usize::from(skips_first)..];
        let count = blocks.len().min(self.lods_to_keep().unwrap_or(usize::MAX));
        if count == 0 {
            return Err(Diagnostic::error("`lodsToKeep` leaves no LOD").at(keys::LODS_TO_KEEP.get(self.class).at));
        }
        let dropped = blocks.len() - count;
        if count > MAX_LODS {
            return Err(Diagnostic::error(format!("it has {count} LODs, and the game takes {MAX_LODS}"))
                .at(blocks[dropped + MAX_LODS].at)
                .with_help("remove some `lod{}` blocks, or keep the last few with the class's `lodsToKeep{}`"));
        }
        Ok(blocks.iter().enumerate().skip(dropped).map(lod).collect())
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
    pub fn drop_empty_last_lods<T>(&self, lods: &mut Vec<model::Lod<T>>, is_empty: impl Fn(&T) -> bool) {
        if !self.is_stripped {
            let last_drawn = lods.iter().rposition(|lod| !is_empty(&lod.content));
            lods.truncate(last_drawn.unwrap_or(0) + 1);
        }
    }

    /// Only the editors read it, so a broken one is a warning.
    pub fn skeleton_reference(&self) -> Option<Reference> {
        let name = keys::SKELETON.get(self.asset).filter(|name| !name.is_empty() && self.model == Model::DynModel)?;
        Some(Reference { optional: true, ..Reference::input(name, "skeleton", keys::SKELETON.at(self.asset)) })
    }

    pub fn write_options(&self) -> Options<'a> {
        let level = || keys::ZSTD_LEVEL.of_project(self.context, BUILD);
        let window_log = keys::ZSTD_WINDOW_LOG.of_project(self.context, BUILD);
        let numbered_textures = keys::NUMBERED_TEXTURE.all(keys::NUMBERED_TEXTURES.get(self.asset));
        Options {
            splits_lods: !keys::DONT_SPLIT_LODS.get(self.asset),
            describes_materials: self.has_description_file() && keys::DESCRIBE_MATERIALS.get(self.class),
            numbered_textures: numbered_textures.map(|(name, _)| name).collect(),
            zstd_level: if self.context.draft() { DRAFT_ZSTD_LEVEL } else { level() },
            zstd_window_log: window_log.and_then(|log| log.try_into().ok()).filter(|&log| log > 0),
        }
    }

    pub fn refuse_unsupported(&self) -> Result<()> {
        let refuse = |what: &str, key: &str, at| Err(Diagnostic::unsupported(format!("{what} (`{key}`)")).at(at));
        let blocks = [
            (self.asset, keys::TRANSITION, "impostor cross-fade LODs"),
            (self.asset, keys::POINT_LOD, "point clouds"),
            (self.class, keys::SHORTER_SCRIPTS, "far LODs with reduced material scripts"),
        ];
        for (parent, key, what) in blocks {
            if let Some(block) = key.find(parent) {
                return refuse(what, key.name, block.at);
            }
        }
        for (Defaulted { key, .. }, what) in [(keys::QUADS, "quad lists"), (keys::STRIPS, "triangle strips")] {
            let places = [self.asset, self.class_for_platform(), self.class];
            if let Some(block) = places.iter().find(|block| key.get(block).is_some())
                && key.get(block) == Some(true)
            {
                return refuse(what, key.name, key.at(block));
            }
        }
        match self.voxel_request() {
            Some(block) => refuse("voxel LODs", keys::VOXELS.name, block.at),
            None => Ok(()),
        }
    }

    /// The block that asks for voxel LODs, if one does. The project's applies only to a rendInst.
    fn voxel_request(&self) -> Option<&'a Block> {
        match keys::VOXELS.find(self.asset) {
            Some(block) => (keys::VOXELS_ENABLED.get(block) != Some(false)).then_some(block),
            None if self.model == Model::DynModel => None,
            None => Some(self.context.project_block(&["assets", keys::VOXELS.name]))
                .filter(|block| keys::VOXELS_ENABLED.get(block) == Some(true)),
        }
    }
}
