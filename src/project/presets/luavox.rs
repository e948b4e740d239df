//! A LuaVox mod, or a folder of mods.

use std::path::Path;

use super::{Preset, PresetKind};
use crate::diagnostic::{Diagnostic, Result};
use crate::project::Base;

pub const PRESET: Preset = Preset {
    kind: PresetKind::LuaVox,
    platform: "luavox",
    classes: &["nodestate", "model", "texture", "particle", "animation", "sound", "font"],
    rules: include_str!("luavox.blk"),
    names_keep_case: true,
    output: "luavox/assets",
    is_at: |folder| folder.join("mod.json").is_file(),
    bases,
};

fn bases(folder: &Path, _: &mut Vec<Diagnostic>) -> Result<Vec<Base>> {
    Ok(Base::layers([folder.join("assets"), folder.join("overrides")].map(|path| (path, None))).collect())
}
