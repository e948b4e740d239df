//! Finds the files that a scene is compiled from: in a project, or as the command line names them.

use std::path::{Path, PathBuf};

use super::composite::Composite;
use super::scene::Scene;
use crate::blk::{self, Roots};
use crate::classes::Context;
use crate::diagnostic::{Diagnostic, Location, Result, Severity, shown_path};
use crate::{files, text};

pub const COMPOSITE_CLASS: &str = "composite";
const BLK_CLASS: &str = "scene";
const BLK_SUFFIX: &str = ".scene.blk";
const MAX_COMPOSITE_SIZE: u64 = 16 << 20;

fn path_of(asset: &Context<'_>) -> String {
    files::clean_text(&format!("./{}/{}", asset.folder(), asset.source_name()))
}

fn read_blk(asset: &Context<'_>, findings: &mut Vec<Diagnostic>) -> Composite {
    let file = asset.location().unwrap_or_else(|| Location::of_file(asset.source_name().as_ref()));
    Composite::from_blk(asset.settings(), file, findings)
}

/// Every exported composite and BLK scene, merged. `None` if the project has none. `context` lies in its root.
pub fn of_project(context: &Context<'_>, unknown_field: Severity, findings: &mut Vec<Diagnostic>) -> Option<Scene> {
    let read_json = |path: &str, findings: &mut Vec<Diagnostic>| {
        let Some(size) = context.file_size(path) else { return Ok(None) };
        if size > MAX_COMPOSITE_SIZE {
            let limit = text::byte_size(MAX_COMPOSITE_SIZE);
            return Err(Diagnostic::error(format!("`{path}` is larger than the limit of {limit}")));
        }
        let input = context.read_file(path)?;
        Ok(Some(Composite::from_json(&input.bytes, &input.path, unknown_field, findings)))
    };
    let mut sources = Vec::new();
    for path in context.exported_assets(COMPOSITE_CLASS).iter().map(path_of) {
        let composite = read_json(&path, findings).map_err(|error| findings.push(error));
        sources.push((path, composite.ok().flatten().unwrap_or_default()));
    }
    sources.extend(context.exported_assets(BLK_CLASS).iter().map(|asset| (path_of(asset), read_blk(asset, findings))));
    let load = |path: &str, findings: &mut Vec<Diagnostic>| {
        let Some(stem) = text::strip_suffix_folded(path, BLK_SUFFIX) else { return read_json(path, findings) };
        let asset = context.asset(stem.rsplit('/').next().unwrap_or(stem), BLK_CLASS);
        match asset.filter(|asset| path_of(asset).eq_ignore_ascii_case(path)) {
            None if context.file_size(path).is_some() => Err(Diagnostic::error(format!("`{path}` is not scanned"))
                .with_help("move it out of the ignored folder; `export:b=no` keeps it from being merged")),
            asset => Ok(asset.map(|asset| read_blk(&asset, findings))),
        }
    };
    (!sources.is_empty()).then(|| Scene::merge(sources, &load, findings))
}

/// The CRDT file of these composites and BLK scenes. It is incomplete if an error is added to `findings`.
pub fn compile(paths: &[PathBuf], roots: &Roots, findings: &mut Vec<Diagnostic>) -> Result<Vec<u8>> {
    let read = |path: &Path, findings: &mut Vec<Diagnostic>| -> Result<Composite> {
        let path = &files::absolute(path)?;
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("blk")) {
            return Ok(Composite::from_blk(&blk::load(path, roots, findings)?.root, Location::of_file(path), findings));
        }
        Ok(Composite::from_json(&files::read_limited(path, MAX_COMPOSITE_SIZE)?, path, Severity::Warning, findings))
    };
    let load = |path: &str, findings: &mut Vec<Diagnostic>| {
        let found = files::find(&files::absolute(&files::path_from_text(path))?)?;
        found.filter(|path| path.is_file()).map(|path| read(&path, findings)).transpose()
    };
    let source = |path: &PathBuf| Ok((files::clean_text(&shown_path(path, Path::new(""))), read(path, findings)?));
    let sources = paths.iter().map(source).collect::<Result<_>>()?;
    Ok(Scene::merge(sources, &load, findings).to_crdt())
}
