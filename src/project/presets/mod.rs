//! The kinds of project that need no `application.blk`. Each is some rules, some classes and one output folder.

pub(super) mod decentraland;
pub(super) mod luavox;

use std::path::{Path, PathBuf};

use super::{Base, Policy, defaults};
use crate::diagnostic::{Diagnostic, Result};
use crate::files::Finder;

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
    pub policy: Policy,
    /// The text of a `.folder.blk` that lies above every base.
    pub rules: &'static str,
    /// Whether two names that differ only in case are two assets.
    pub names_keep_case: bool,
    /// The one pack, which is a folder below the output folder.
    pub output: &'static str,
    /// Whether this folder is such a project.
    pub(super) is_at: fn(&Path) -> bool,
    /// The folders to scan in the project at this folder.
    pub(super) bases: FindBases,
}

type FindBases = fn(&Path, &Finder, &mut Vec<Diagnostic>) -> Result<Vec<Base>>;

/// What a preset leaves out of its scan, in gitignore-style patterns.
#[derive(Debug)]
pub struct IgnoreRules {
    /// The project's own patterns.
    pub file: &'static str,
    /// The patterns that follow those, with spaces between them.
    pub always: &'static str,
    /// The file in the project's folder that no pattern reaches.
    pub never: &'static str,
    /// A file that ends like this is still scanned when a pattern names it, and is only not published.
    pub source_suffixes: &'static [&'static str],
}

pub const PRESETS: [&Preset; 2] = [&decentraland::PRESET, &luavox::PRESET];

impl Preset {
    pub(super) fn output_in(&self, project_folder: &Path) -> PathBuf {
        project_folder.join(defaults::OUTPUT_FOLDER).join(self.output)
    }

    pub fn ignore_rules(&self) -> Option<&'static IgnoreRules> {
        (self.kind == PresetKind::Decentraland).then_some(&decentraland::IGNORE_RULES)
    }

    pub fn for_platform(platform: &str) -> Option<&'static Self> {
        PRESETS.into_iter().find(|preset| preset.platform == platform)
    }
}
