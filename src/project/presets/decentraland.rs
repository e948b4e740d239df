//! A Decentraland scene.

use std::path::Path;

use super::{IgnoreRules, Preset, PresetKind};
use crate::diagnostic::{Diagnostic, Result};
use crate::files::{self, Finder};
use crate::project::{Base, policy};

const MARKER: &str = "scene.json";
/// Two files of the output.
pub const MANIFEST_FILE: &str = "manifest.json";
pub const ENTITY_ID_FILE: &str = "entity-id.txt";

pub const PRESET: Preset = Preset {
    kind: PresetKind::Decentraland,
    platform: "dcl",
    policy: policy::FOLDER_OF_FILES,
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

/// A marker that cannot be reached counts, so that the load says what is wrong with it.
fn is_at(folder: &Path) -> bool {
    files::find(&folder.join(MARKER)).map_or(true, |found| found.is_some_and(|path| path.is_file()))
}

fn bases(folder: &Path, finder: &Finder, _: &mut Vec<Diagnostic>) -> Result<Vec<Base>> {
    if !finder.find(&folder.join(MARKER))?.is_some_and(|path| path.is_file()) {
        let error = Diagnostic::error(format!("there is no {MARKER} here or above")).in_file(folder);
        return Err(error.with_help("name the scene's folder with --project"));
    }
    Ok(vec![Base { path: folder.to_path_buf(), published_from: Some(folder.to_path_buf()), ..Base::default() }])
}
