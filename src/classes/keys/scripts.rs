//! The scripts of a scene's nodes, which the engine reads without a word about their faults.

use std::path::Path;

use super::{Keys, Shape, unknown_word};
use crate::blk::{self, Block, Name};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::dag::Scene;
use crate::text;

/// Fails if a value of one of these keys is lost or garbled. Modelling tools keep much else in the same text.
pub fn check_scripts(scene: &Scene, path: &Path, keys: &Keys) -> Result<()> {
    for node in scene.nodes.iter().filter(|node| !node.script.is_empty()) {
        let (script, faults) = blk::parse_script_with_faults(&node.script);
        let is_read = |(name, _): &(Name, Diagnostic)| has_param(keys, name);
        let lost = faults.into_iter().find(is_read).map(|(_, fault)| fault.with_code(Code::MisreadValue));
        if let Some(error) = lost.or_else(|| misspelt_word(&script, keys)) {
            return Err(error.about(format_args!("the script of node `{}`", node.name)).in_file(path));
        }
    }
    Ok(())
}

fn has_param(keys: &Keys, name: &str) -> bool {
    keys.all().iter().any(|key| match key.shape() {
        Shape::Param { .. } => key.name() == name,
        Shape::Child(inner) => inner.is_some_and(|inner| has_param(inner, name)),
    })
}

/// Several classes read one script, each with words of its own, so only a near miss is sure to be a mistake.
fn misspelt_word(script: &Block, keys: &Keys) -> Option<Diagnostic> {
    keys.all().iter().find_map(|key| {
        let written = script.str(key.name())?;
        let Shape::Param { words, .. } = key.shape() else { return None };
        let nearest = text::nearest(written, words.iter().copied())?;
        (!nearest.eq_ignore_ascii_case(written)).then(|| unknown_word(key.name(), written, words))
    })
}
