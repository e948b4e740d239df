//! Finds the project's shader dump, or the description that stands in for it.

use std::path::Path;
use std::sync::Arc;

use crate::blk::{self, Block, Roots};
use crate::classes::{Context, Input};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::formats::shaders::Library;

const DEFAULT_STEM: &str = "compiledShaders/tools";
const SHADER_MODELS: [&str; 3] = ["ps50", "ps40", "ps30"];

pub fn library(context: &Context<'_>) -> Result<Arc<Library>> {
    let stem = context.project_value(&["shaders"]).and_then(blk::Value::as_str).unwrap_or(DEFAULT_STEM);
    let dump = |kind: &str| {
        context.project_file(&format!("{stem}.{kind}.shdump.bin"), |input| Library::from_dump(&input.bytes))
    };
    for model in SHADER_MODELS {
        if let Some(common) = dump(&format!("exp.{model}"))? {
            return Ok(dump(&format!("{}.exp.{model}", context.platform()))?.unwrap_or(common));
        }
    }
    for model in SHADER_MODELS {
        if let Some(full) = dump(model)? {
            return Ok(full);
        }
    }
    context.project_file(&format!("{stem}.shaders.blk"), read_description)?.ok_or_else(|| {
        Diagnostic::error(format!(
            "models need the game's shaders, and none of these exists: {stem}.exp.psNN.shdump.bin, \
             {stem}.psNN.shdump.bin (NN is 50, 40 or 30), {stem}.shaders.blk"
        ))
        .with_help(
            "set `shaders:t=\"STEM\"` in application.blk to the stem of the compiled shader dump, \
             or describe the shaders in STEM.shaders.blk (see docs/models.md)",
        )
    })
}

fn read_description(input: &Input) -> Result<Library> {
    let (mut complaints, roots) = (Vec::new(), Roots::new(input.path.parent().unwrap_or(Path::new(""))));
    let root = blk::load_bytes(&input.bytes, &input.path, &roots, &mut complaints)?.root;
    if let Some(error) = complaints.into_iter().find(Diagnostic::is_error) {
        return Err(error);
    }
    // The cache knows only this file, and would miss a change in one that it includes.
    if let Some(included) = first_included(&root, &input.path) {
        return Err(Diagnostic::error("a shader description cannot include other files")
            .with_related("this is included", included)
            .with_help("copy the included text into the description"));
    }
    Library::from_description(&root)
}

fn first_included(block: &Block, own_file: &Path) -> Option<Location> {
    let mut places = block.params.iter().map(|param| param.at).chain([block.at]).flatten();
    let here = places.find(|at| at.file.path() != own_file);
    here.or_else(|| block.blocks.iter().find_map(|child| first_included(child, own_file)))
}
