//! What the asset and its class's block in `application.blk` ask for.

use super::Model;
use crate::blk::Block;
use crate::classes::{Context, Reference};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::formats::model::{self, MAX_LODS, Options};
use crate::project::Target;

const VOXEL_IMPOSTOR: &str = "voxel_impostor";
const SKELETON: &str = "ref_skeleton";
const ZSTD_LEVEL: i32 = 9;
const DRAFT_ZSTD_LEVEL: i32 = 1;

/// A block for the platform replaces the asset's properties, except a few that are always read from the top.
pub fn for_target(props: Block, target: &Target) -> Block {
    let Some(mut chosen) = target.platform_block(&props).cloned() else { return props };
    for key in ["lod_fn_prefix", "allowProxyMat"] {
        chosen.remove_params(key);
        chosen.params.extend(props.param(key).cloned());
    }
    chosen.params.extend(props.param(SKELETON).cloned());
    chosen.blocks.extend(props.block(VOXEL_IMPOSTOR).cloned());
    chosen
}

/// The scene of a model's `lod{}` block, which is at this position among them.
pub fn lod_file(model: &Context<'_>, number: usize, lod: &Block) -> String {
    let prefix = || model.settings().str("lod_fn_prefix").unwrap_or_else(|| model.name());
    lod.str("fname").map_or_else(|| format!("{}.lod{number:02}.dag", prefix()), String::from)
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

    pub fn is_on(&self, key: &str) -> bool {
        self.asset.bool(key) == Some(true)
    }

    /// A setting of the asset, or else of its class.
    pub fn inherited<T>(&self, read: impl Fn(&Block) -> Option<T>) -> Option<T> {
        read(self.asset).or_else(|| read(self.class))
    }

    /// A setting of the class for this platform, or else for all.
    pub fn of_platform<T>(&self, read: impl Fn(&Block) -> Option<T>) -> Option<T> {
        read(self.class.child(self.context.platform())).or_else(|| read(self.class))
    }

    pub fn has_description_file(&self) -> bool {
        self.class.str("descListOutPath").is_some_and(|stem| !stem.is_empty())
    }

    /// Finest first; at least one.
    pub fn lods(&self) -> Result<Vec<LodSettings<'a>>> {
        let blocks: Vec<&Block> = self.asset.blocks_named("lod").collect();
        if blocks.is_empty() {
            return Err(Diagnostic::error("a model needs at least one `lod{}` block")
                .at(self.context.location())
                .with_help("add `lod{ range:r=100; }` for each NAME.lodNN.dag, finest first"));
        }
        let skips_first =
            self.model == Model::RendInst && blocks.len() >= 3 && self.class.bool("skipMostDetailedLOD") == Some(true);
        let lod = |(number, block): (usize, &&'a Block)| LodSettings {
            file: lod_file(self.context, number, block),
            range: block.real("range").unwrap_or(f32::MAX),
            overrides: block.child("materialOverrides"),
            at: block.location_of("fname"),
        };
        let blocks = &blocks[usize::from(skips_first)..];
        let count = blocks.len().min(self.lods_to_keep().unwrap_or(usize::MAX));
        if count == 0 {
            return Err(Diagnostic::error("`lodsToKeep` leaves no LOD").at(self.class.child("lodsToKeep").at));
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
        let block = self.class.block("lodsToKeep")?;
        let entry = |kind: &str, name: Option<&str>| {
            usize::try_from(block.int(&format!("{kind}.{}", name.unwrap_or("*")))?).ok()
        };
        entry("package", self.context.package()).or_else(|| entry("profile", self.context.profile()))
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
        let name = self.asset.str(SKELETON).filter(|name| !name.is_empty() && self.model == Model::DynModel)?;
        Some(Reference { optional: true, ..Reference::input(name, "skeleton", self.asset.location_of(SKELETON)) })
    }

    pub fn write_options(&self) -> Options<'a> {
        let of_build = |key| self.context.project_value(&["assets", "build", key])?.as_int();
        let level = || of_build("zstdCompressionLevel").unwrap_or(ZSTD_LEVEL);
        Options {
            splits_lods: !self.is_on("dont_split_lods"),
            describes_materials: self.has_description_file()
                && self.class.bool("separateModelMatToDescBin") == Some(true),
            numbered_textures: self.asset.child("textures").strings("tex").collect(),
            zstd_level: if self.context.draft() { DRAFT_ZSTD_LEVEL } else { level() },
            zstd_window_log: of_build("zstdMaxWindowLog").and_then(|log| log.try_into().ok()).filter(|&log| log > 0),
        }
    }

    pub fn refuse_unsupported(&self) -> Result<()> {
        let refuse = |what: &str, key: &str, at| Err(Diagnostic::unsupported(format!("{what} (`{key}`)")).at(at));
        let blocks = [
            (self.asset, "transition_lod", "impostor cross-fade LODs"),
            (self.asset, "plod", "point clouds"),
            (self.class, "shadersOptimizations", "far LODs with reduced material scripts"),
        ];
        for (parent, key, what) in blocks {
            if let Some(block) = parent.block(key) {
                return refuse(what, key, block.at);
            }
        }
        for (key, what) in [("generateQuads", "quad lists"), ("generateStrips", "triangle strips")] {
            let places = [self.asset, self.class.child(self.context.platform()), self.class];
            if let Some(block) = places.iter().find(|block| block.bool(key).is_some())
                && block.bool(key) == Some(true)
            {
                return refuse(what, key, block.location_of(key));
            }
        }
        match self.voxel_request() {
            Some(block) => refuse("voxel LODs", VOXEL_IMPOSTOR, block.at),
            None => Ok(()),
        }
    }

    /// The block that asks for voxel LODs, if one does. The project's applies only to a rendInst.
    fn voxel_request(&self) -> Option<&'a Block> {
        match self.asset.block(VOXEL_IMPOSTOR) {
            Some(block) => (block.bool("enabled") != Some(false)).then_some(block),
            None if self.model == Model::DynModel => None,
            None => Some(self.context.project_block(&["assets", VOXEL_IMPOSTOR]))
                .filter(|block| block.bool("enabled") == Some(true)),
        }
    }
}
