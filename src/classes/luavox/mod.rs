//! The assets of LuaVox mods. Each is checked, and written in a form that the engine loads.

mod address;
pub mod condition;
mod document;
mod gltf_model;
mod model;
mod nodestate;
pub mod program;
mod selection;
mod slots;
mod sub_models;
mod syntax;
mod texture;

use std::path::Path;

pub use condition::{META, META_VALUES};
pub use nodestate::{Route, routes, undrawn_values};
pub use selection::{Place, State, StateValue, States};

use super::{Artifact, Class, Context, Exporter, Input};
use crate::diagnostic::{Diagnostic, Result};
use address::Address;

pub const NODESTATE: &str = "nodestate";
const MODEL: &str = "model";
const TEXTURE: &str = "texture";
/// The engine's server stops at a longer name of a slot or of a state, in bytes.
const MAX_NAME_LENGTH: usize = 31;

pub static CLASSES: &[&Class] = &[
    &Class::built_by(NODESTATE, &Kind::Nodestate),
    &Class::built_by(MODEL, &Kind::Model),
    &Class::built_by(TEXTURE, &Kind::Texture),
    &Class::built_by("textureMeta", &Kind::TextureMeta),
    &Class::built_by("particle", &Kind::Raw("particle")),
    &Class::built_by("animation", &Kind::Raw("animation")),
    &Class::built_by("sound", &Kind::Raw("sound")),
    &Class::built_by("font", &Kind::Raw("font")),
];

/// Each with its path below `assets/`.
type Files = Vec<(String, Vec<u8>)>;

enum Kind {
    Nodestate,
    Model,
    Texture,
    TextureMeta,
    /// Bytes with no defined format, in the folder of this name.
    Raw(&'static str),
}

/// A check goes the way of an export, but makes no images.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Check,
    Export,
}

impl Kind {
    fn files(&self, context: &Context<'_>, purpose: Purpose) -> Result<Files> {
        let own = Address::of(context)?;
        match self {
            Self::Nodestate => Ok(vec![(own.path(NODESTATE), nodestate::rewrite(context)?)]),
            Self::Model => model::files(context, own, purpose),
            Self::Texture => Ok(vec![(own.path(TEXTURE), texture::as_png(context.source()?, purpose)?)]),
            Self::TextureMeta => Ok(Vec::from_iter(texture::meta(context)?.map(|bytes| (own.path(TEXTURE), bytes)))),
            Self::Raw(_) if purpose == Purpose::Check => Ok(Files::new()),
            Self::Raw(folder) => Ok(vec![(own.path(folder), context.source()?.bytes)]),
        }
    }
}

impl Exporter for Kind {
    fn version(&self) -> u32 {
        match self {
            Self::Nodestate | Self::Model | Self::Raw(_) => 2,
            Self::Texture | Self::TextureMeta => 1,
        }
    }

    fn memory_needed(&self, source: &Path) -> u64 {
        if matches!(self, Self::Texture) { texture::memory_needed(source) } else { 0 }
    }

    fn look_up_other_assets(&self, context: &Context<'_>) -> Result<()> {
        if matches!(self, Self::Nodestate | Self::Model) {
            self.files(context, Purpose::Check)?;
        }
        Ok(())
    }

    fn check(&self, context: &Context<'_>) -> Vec<Diagnostic> {
        Vec::from_iter(self.files(context, Purpose::Check).err())
    }

    fn export(&self, context: &Context<'_>) -> Result<Artifact> {
        self.files(context, Purpose::Export).map(Artifact::of_files)
    }
}
