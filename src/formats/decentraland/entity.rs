//! The manifest, and the entity document that a content server takes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::diagnostic::{Diagnostic, Result, ensure};
use crate::text;

/// What `scene.json` gives the entity.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Description {
    pub pointers: Vec<String>,
    /// The whole file, as JSON text.
    pub metadata: String,
}

/// The list of published files.
#[derive(Default)]
pub struct Manifest<'a>(BTreeMap<String, (&'a str, &'a str)>);

/// A path as the manifest lists it, and as a client looks it up.
pub fn listed_path(path: &str) -> String {
    crate::files::clean_text(path).trim_start_matches('/').to_lowercase()
}

impl<'a> Manifest<'a> {
    pub fn add(&mut self, path: &'a str, hash: &'a str) -> Result<()> {
        ensure!(text::readable(path) == path, "the name `{path}` is not UTF-8, so a manifest cannot list it");
        let Some((other, _)) = self.0.insert(listed_path(path), (path, hash)) else { return Ok(()) };
        Err(Diagnostic::error(format!("`{other}` and `{path}` have one name in the manifest, which is in lower case"))
            .with_help("rename one of them"))
    }

    pub fn to_json(&self) -> Value {
        self.0.iter().map(|(file, (_, hash))| json!({"file": file, "hash": hash})).collect()
    }

    /// The entity's id is the hash of this text. `timestamp` is in milliseconds.
    pub fn entity(&self, description: &Description, timestamp: u64) -> String {
        let (pointers, content, metadata) = (json!(description.pointers), self.to_json(), &description.metadata);
        format!(
            r#"{{"version":"v3","type":"scene","pointers":{pointers},"timestamp":{timestamp},"content":{content},"metadata":{metadata}}}"#
        )
    }
}
