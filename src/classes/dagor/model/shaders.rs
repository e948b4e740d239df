//! Finds the project's shader dump, or the description that stands in for it.

use std::sync::Arc;

use super::keys::SHADERS;
use crate::classes::Context;
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::shaders::Library;

const SHADER_MODELS: [&str; 3] = ["ps50", "ps40", "ps30"];

pub fn library(context: &Context<'_>) -> Result<Arc<Library>> {
    let stem = SHADERS.of_project(context, &[]);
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
    context.project_blk(&format!("{stem}.shaders.blk"), Library::from_description)?.ok_or_else(|| {
        Diagnostic::error(format!(
            "models need the game's shaders, and none of these exists: {stem}.exp.psNN.shdump.bin, \
             {stem}.psNN.shdump.bin (NN is 50, 40 or 30), {stem}.shaders.blk"
        ))
        .with_code(Code::MissingShader)
        .with_help(
            "set `shaders:t=\"STEM\"` in application.blk to the stem of the compiled shader dump, \
             or describe the shaders in STEM.shaders.blk, like the one that `blkbuild init` writes",
        )
    })
}
