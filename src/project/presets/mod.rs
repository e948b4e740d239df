//! The kinds of project that need no `application.blk`. Each is some rules, some classes and one output folder.

mod decentraland;
pub(super) mod luavox;

use std::path::Path;

use super::Base;
use crate::diagnostic::{Diagnostic, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PresetKind {
    LuaVox,
    Decentraland,
}

#[derive(Debug)]
pub struct Preset {
    pub kind: PresetKind,
    /// The one platform that it builds for.
    pub platform: &'static str,
    pub classes: &'static [&'static str],
    /// The text of a `.folder.blk` that lies above every base.
    pub rules: &'static str,
    /// Whether two names that differ only in case are two assets.
    pub names_keep_case: bool,
    /// The one pack, which is a folder below the output folder.
    pub output: &'static str,
    /// Whether this folder is such a project.
    pub(super) is_at: fn(&Path) -> bool,
    /// The folders to scan in the project at this folder.
    pub(super) bases: fn(&Path, &mut Vec<Diagnostic>) -> Result<Vec<Base>>,
}

pub const PRESETS: [&Preset; 2] = [&decentraland::PRESET, &luavox::PRESET];

impl Preset {
    pub fn for_platform(platform: &str) -> Option<&'static Self> {
        PRESETS.into_iter().find(|preset| preset.platform == platform)
    }
}
