//! What the exporters of resources have in common.

use crate::blk::Block;
use crate::classes::keys::{Optional, Text};
use crate::classes::{Artifact, Class, Context, Form, Input, Reference};
use crate::diagnostic::{Location, Result};
use crate::formats::dag::{Detail, Scene};
use crate::text;

impl Artifact {
    pub(super) fn resource(class: &Class, data: Vec<u8>) -> Self {
        Self::described_resource(class, data, None)
    }

    pub(super) fn described_resource(class: &Class, data: Vec<u8>, description: Option<Vec<u8>>) -> Self {
        let class_id = class.id.expect("a class of resources has an id");
        Self { form: Form::Resource { class_id, description }, data }
    }
}

impl Reference {
    /// A slot in the pack that must name an asset.
    pub(super) fn required(name: &str, class: &'static str, at: Option<Location>) -> Self {
        Self { name: Some(name.to_owned()), class, optional: false, listed: true, external: true, at }
    }

    /// A required slot, from the property that has the name of the class.
    pub(super) fn by_class_key(settings: &Block, key: Optional<Text>) -> Result<Self> {
        Ok(Self::required(key.required(settings)?, key.name, key.at(settings)))
    }

    /// A slot in the pack that may be empty.
    pub(super) fn optional(name: Option<&str>, class: &'static str, at: Option<Location>) -> Self {
        Self { name: name.map(String::from), class, optional: true, listed: true, external: true, at }
    }

    /// An asset that is only read while building.
    pub(super) fn input(name: &str, class: &'static str, at: Option<Location>) -> Self {
        Self { listed: false, external: false, ..Self::required(name, class, at) }
    }
}

/// The view from an asset that must be the project's own.
pub fn required_asset<'a>(context: &Context<'a>, name: &str, class: &str, at: Option<Location>) -> Result<Context<'a>> {
    context.asset(name, class).ok_or_else(|| context.no_source_error(name, class).at(at))
}

/// The name of the asset that a path stands for: the file's, less an extension of three or four letters and a final `*`.
pub fn asset_name_in(path: &str) -> &str {
    let file = path.rsplit(['/', '\\']).next().unwrap_or(path);
    let stem = file.rsplit_once('.').filter(|(stem, end)| !stem.is_empty() && matches!(end.len(), 3 | 4));
    let stem = stem.map_or(file, |(stem, _)| stem);
    stem.strip_suffix('*').unwrap_or(stem)
}

pub fn has_scene_source(context: &Context<'_>) -> bool {
    text::strip_suffix_folded(&context.source_name(), ".dag").is_some()
}

pub fn read_scene(input: &Input, detail: Detail) -> Result<Scene> {
    Scene::read(&input.bytes, detail).map_err(|error| error.in_file(&input.path))
}
