//! The classes of assets, each with its exporter behind one trait.

mod class;
mod context;
mod dagor;
mod decentraland;
pub mod editor_classes;
mod effect_scripts;
pub mod keys;
pub mod luavox;
mod reads;
mod world;

use std::path::Path;

use serde::{Deserialize, Serialize};

pub use class::{Class, Framing};
pub use context::{Context, Input, missing_file};
pub use dagor::{TextureForecast, forecast_texture, rough_hull};
pub use decentraland::{Budget, budgets as scene_budgets, compile as compile_scene};
pub use reads::{Answer, Query, Question, Read};
pub use world::World;

use crate::blk::Block;
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::formats::decentraland::entity::Description;
use crate::project::{Preset, PresetKind, Project, Target};

/// Turns one asset into the bytes that go into a pack.
///
/// An exporter is a pure function of what it reads through its [`Context`]. The cache key is made from those reads,
/// so an exporter never opens a file, reads the clock or looks at a path by itself.
pub trait Exporter: Sync {
    /// Raise it whenever the same inputs give other bytes.
    fn version(&self) -> u32;

    /// The part of an asset's properties that can change its bytes on this target. It is all that
    /// [`Context::settings`] shows, so whatever is left out cannot cause a rebuild. The keys that only choose a pack
    /// or package are already gone from `props`.
    fn settings(&self, _name: &str, props: Block, _target: &Target) -> Block {
        props
    }

    /// Whether the keys that choose a pack or package can change the bytes, and so stay in the properties.
    fn sees_routing_keys(&self) -> bool {
        false
    }

    /// Whether [`Context::source`] is read. Its hash is then part of the first cache key.
    fn reads_source(&self) -> bool {
        true
    }

    /// Whether the bytes usually depend on the asset's name. If not, a renamed asset is found in the cache.
    fn depends_on_name(&self) -> bool {
        true
    }

    /// The hash that names the asset's pack under `useIndividualPackWithSrcHash`. `None` if the class ignores that key.
    fn source_hash(&self, _project: &Project, _props: &Block, _source_md5: &[u8]) -> Option<String> {
        None
    }

    /// Roughly the most memory that exporting this source takes, so that large jobs queue rather than pile up.
    fn memory_needed(&self, _source: &Path) -> u64 {
        0
    }

    /// The files that the asset needs, relative to its folder, so that a missing one is found without building.
    fn source_files(&self, context: &Context<'_>) -> Result<Vec<String>> {
        Ok(if self.reads_source() { vec![context.source_name()] } else { Vec::new() })
    }

    /// The other assets that this one names, found without building it.
    fn references(&self, _context: &Context<'_>) -> Result<Vec<Reference>> {
        Ok(Vec::new())
    }

    /// Looks up through the context the assets that this one needs, and that [`Self::references`] leaves out.
    fn look_up_other_assets(&self, _context: &Context<'_>) -> Result<()> {
        Ok(())
    }

    /// [`Self::export`] as a draft, whose result is dropped. A class may stop earlier, once nothing more can go wrong.
    /// `check` shows what is returned, and also what was given to [`Context::report`] and [`Context::warn`].
    fn check(&self, context: &Context<'_>) -> Vec<Diagnostic> {
        Vec::from_iter(self.export(context).err())
    }

    fn export(&self, context: &Context<'_>) -> Result<Artifact>;
}

/// One asset's mention of another. The build resolves it, and reports it if it is broken.
#[derive(Clone, Debug)]
pub struct Reference {
    /// `None` is an empty slot.
    pub name: Option<String>,
    /// The class that the target must have.
    pub class: &'static str,
    /// A broken optional reference is a warning, and its slot is left out.
    pub optional: bool,
    /// Whether it takes a slot in the resource's list in the pack. If not, it only takes part in checks.
    pub listed: bool,
    /// Whether the game resolves it when it runs, as opposed to the exporter while it builds.
    pub external: bool,
    pub at: Option<Location>,
}

/// A built asset.
#[derive(Clone, Debug)]
pub struct Artifact {
    pub form: Form,
    /// The bytes as they lie in the pack.
    pub data: Vec<u8>,
}

impl Artifact {
    /// Each file comes with its path below the output folder.
    pub fn of_files(files: Vec<(String, Vec<u8>)>) -> Self {
        let sizes = files.iter().map(|(path, bytes)| (path.clone(), bytes.len() as u64)).collect();
        let data = files.into_iter().map(|(_, bytes)| bytes).reduce(|all, next| [all, next].concat());
        Self { form: Form::Files(sizes), data: data.unwrap_or_default() }
    }
}

/// What a pack's index needs to know of an artifact.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Form {
    Texture {
        /// What follows the asset's name in the stored name: `*`, and the sampler fields if there are any.
        name_tail: String,
        ddsx_header: [u8; 32],
    },
    Resource {
        class_id: u32,
        /// A model's block of the description file, as binary BLK.
        description: Option<Vec<u8>>,
    },
    /// Files of an output that is a folder, each with its path there and its size. The data holds them back to back.
    Files(Vec<(String, u64)>),
    /// A file that is named by its hash, and that a manifest lists under the asset's name.
    Content {
        hash: String,
        /// Only `scene.json` has one.
        description: Option<Description>,
        /// Whether it is also written under the asset's name.
        keeps_name: bool,
    },
}

/// The classes that have a built form in this kind of project.
pub fn all(preset: Option<&Preset>) -> &'static [&'static Class] {
    match preset.map(|preset| preset.kind) {
        None => dagor::CLASSES,
        Some(PresetKind::LuaVox) => luavox::CLASSES,
        Some(PresetKind::Decentraland) => decentraland::CLASSES,
    }
}

/// Class names ignore case.
pub fn named(preset: Option<&Preset>, name: &str) -> Option<&'static Class> {
    all(preset).iter().copied().find(|class| class.name.eq_ignore_ascii_case(name))
}

/// The class of a resource in a `.grp`. `None` for a class of the game's own.
pub fn with_id(id: u32) -> Option<&'static Class> {
    dagor::CLASSES.iter().copied().find(|class| class.id == Some(id))
}

/// The exporter of a class in this kind of project, if blkbuild has one.
pub fn exporter(preset: Option<&Preset>, class: &str) -> Option<&'static dyn Exporter> {
    named(preset, class)?.exporter
}

/// Like [`exporter`], for an asset that is to be built.
pub fn required_exporter(preset: Option<&Preset>, class: &str) -> Result<&'static dyn Exporter> {
    exporter(preset, class).ok_or_else(|| Diagnostic::unsupported(format_args!("the class {class}")))
}

/// Such as `40 textures and 1 rendInst`, from the name and class of each asset.
pub fn counted_by_class<'a>(assets: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let mut counts: indexmap::IndexMap<&str, usize> = indexmap::IndexMap::new();
    for (name, class) in assets {
        let texture = if name.contains('$') { "texture part" } else { "texture" };
        *counts.entry(if class.eq_ignore_ascii_case("tex") { texture } else { class }).or_default() += 1;
    }
    counts.sort_by_key(|_, count| std::cmp::Reverse(*count));
    let mut parts: Vec<_> = counts.into_iter().map(|(class, count)| crate::text::counted(count, class)).collect();
    let last = parts.pop().unwrap_or_default();
    if parts.is_empty() { last } else { format!("{} and {last}", parts.join(", ")) }
}
