//! What the exporters of resources have in common.

use crate::blk::Block;
use crate::classes::{Artifact, Class, Context, Form, Input, Reference};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::formats::dag::{Detail, Scene};
use crate::formats::resource::{self, Codec, PutResource};
use crate::text;

const DRAFT_ZSTD_LEVEL: i32 = 3;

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
    pub(super) fn by_class_key(settings: &Block, class: &'static str) -> Result<Self> {
        Ok(Self::required(required_text(settings, class)?, class, settings.location_of(class)))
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

/// A string that a block must have.
pub fn required_text<'a>(block: &'a Block, key: &str) -> Result<&'a str> {
    block.str(key).ok_or_else(|| Diagnostic::error(format!("`{key}:t` is missing")).at(block.location_of(key)))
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

/// The value that a keyword stands for, in any case.
pub fn keyword<T: Copy>(key: &str, word: &str, choices: &[(&str, T)]) -> Result<T> {
    let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
    found.map(|&(_, value)| value).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|(name, _)| format!("`{name}`")).collect();
        let problem = if word.is_empty() { "missing".to_owned() } else { format!("`{word}`, which is not known") };
        Diagnostic::error(format!("`{key}:t` is {problem}")).with_help(format!("use one of {}", names.join(", ")))
    })
}

pub fn has_scene_source(context: &Context<'_>) -> bool {
    text::strip_suffix_folded(&context.source_name(), ".dag").is_some()
}

pub fn read_scene(input: &Input, detail: Detail) -> Result<Scene> {
    Scene::read(&input.bytes, detail).map_err(|error| error.in_file(&input.path))
}

/// A switch in the block of a class under `build{}` in `application.blk`.
pub fn class_switch(context: &Context<'_>, class: &str, key: &str) -> Option<bool> {
    match context.project_value(&["assets", "build", class, key])? {
        crate::blk::Value::Bool(is_on) => Some(*is_on),
        _ => None,
    }
}

/// How the resources of a class are packed, if the project asks for that.
pub struct Packing {
    pub class: &'static str,
    pub level: i32,
    pub least_size: usize,
}

impl Packing {
    /// A zstd frame, where it pays. The game reads zstd in place of Oodle too.
    pub fn pack(&self, context: &Context<'_>, data: &[u8]) -> Result<Option<Vec<u8>>> {
        if !["preferZSTD", "allowOODLE"].iter().any(|key| class_switch(context, self.class, key) == Some(true)) {
            return Ok(None);
        }
        resource::pack_if_it_pays(data, if context.draft() { DRAFT_ZSTD_LEVEL } else { self.level }, self.least_size)
    }

    /// Appends `data` as a block, packed or not.
    pub fn put_block(&self, context: &Context<'_>, bytes: &mut Vec<u8>, data: &[u8]) -> Result<()> {
        match self.pack(context, data)? {
            Some(packed) => bytes.put_block(Codec::Zstd, &packed),
            None => bytes.put_block(Codec::None, data),
        }
    }
}
