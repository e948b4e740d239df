//! What an import drops or changes. Each kind of loss is told once for a file, with the things that it touches.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use crate::code::Code;
use crate::diagnostic::Diagnostic;

const MOST_NAMED: usize = 5;

pub const EMISSIVE_TEXTURE: &str = "`emissiveTexture` is dropped, since the stock shaders have no emission";
pub const EMISSIVE_FACTOR: &str = "`emissiveFactor` is dropped, since the stock shaders have no emission";
pub const OCCLUSION: &str = "`occlusionTexture` is dropped, since the stock shaders have no occlusion";
pub const NORMAL_MAPPING: &str = "`normalTexture` is dropped, since it is mapped unlike the first texture";
pub const METAL_MAPPING: &str = "`metallicRoughnessTexture` is dropped, since it is mapped unlike the first texture";
pub const MORPHS: &str = "morph targets are dropped, and the base shape stays";
pub const POINTS_AND_LINES: &str = "points and lines are dropped";
pub const CLIPS: &str = "clips are dropped, since a rendInst has none";

/// The subjects of each message.
#[derive(Default)]
pub struct Warnings(Mutex<BTreeMap<&'static str, BTreeSet<String>>>);

impl Warnings {
    /// `subject` is what the message is about, such as "material `wood`".
    pub fn add(&self, message: &'static str, subject: impl Into<String>) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(message).or_default().insert(subject.into());
    }

    pub fn into_diagnostics(self, file: &Path) -> Vec<Diagnostic> {
        let mut diagnostics = Vec::new();
        for (message, subjects) in self.0.into_inner().unwrap_or_else(PoisonError::into_inner) {
            let named: Vec<_> = subjects.iter().take(MOST_NAMED).map(String::as_str).collect();
            let mut text = format!("{message}: {}", named.join(", "));
            if subjects.len() > named.len() {
                text += &format!(" and {} more", subjects.len() - named.len());
            }
            diagnostics.push(Diagnostic::warning(text).with_code(Code::DoubtfulSource).in_file(file));
        }
        diagnostics
    }
}

/// "mesh `door`", or "mesh 3" for one that has no name.
pub fn subject(kind: &str, name: &str, number: usize) -> String {
    if name.is_empty() { format!("{kind} {number}") } else { format!("{kind} `{name}`") }
}
