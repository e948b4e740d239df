//! A Decentraland scene.

use std::path::Path;

use super::{IgnoreRules, Preset, PresetKind};
use crate::diagnostic::{Diagnostic, Result};
use crate::project::Base;

const MARKER: &str = "scene.json";

pub const PRESET: Preset = Preset {
    kind: PresetKind::Decentraland,
    platform: "dcl",
    classes: &["file", "composite", "scene", "metadata", "crdt"],
    rules: include_str!("decentraland.blk"),
    names_keep_case: false,
    output: "dcl",
    is_at,
    bases,
};

pub const IGNORE_RULES: IgnoreRules = IgnoreRules {
    file: ".dclignore",
    always: ".* node_modules dist export thumbnails dclcontext Dockerfile build.json package.json package-lock.json \
             yarn-lock.json tsconfig.json tslint.json *.ts *.tsx *.md *.map *.blend *.fbx *.zip *.rar",
    never: MARKER,
    source_suffixes: &[".composite", ".scene.blk"],
};

fn is_at(folder: &Path) -> bool {
    matches!(crate::files::find(&folder.join(MARKER)), Ok(Some(path)) if path.is_file())
}

fn bases(folder: &Path, _: &mut Vec<Diagnostic>) -> Result<Vec<Base>> {
    if !is_at(folder) {
        let error = Diagnostic::error(format!("there is no {MARKER} here or above")).in_file(folder);
        return Err(error.with_help("name the scene's folder with --project"));
    }
    Ok(vec![Base { path: folder.to_path_buf(), at: None, layer: 0 }])
}
