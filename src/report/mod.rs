//! A build's outcome as a file: JSON for programs, or one HTML page for people.

mod html;
mod json;
mod markup;
mod sizes;
mod thumbnails;
mod treemap;

use std::path::{Path, PathBuf};

pub use json::outcome as json;

use crate::build::Outcome;
use crate::diagnostic::{Diagnostic, Result};
use crate::files;

/// A file to report to. Its extension gives the form.
#[derive(Clone, Debug)]
pub enum Report {
    Json(PathBuf),
    Html(PathBuf),
}

impl Report {
    pub fn named(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "json" => Some(Self::Json(path.to_path_buf())),
            "html" | "htm" => Some(Self::Html(path.to_path_buf())),
            _ => None,
        }
    }

    /// A scene publishes every file in its folder, and so would publish the last report.
    pub fn warn_if_built(&self, outcome: &Outcome) -> Option<Diagnostic> {
        let (Self::Json(path) | Self::Html(path)) = self;
        let path = files::absolute(path).ok()?;
        let source = files::relative_text(&path, &outcome.project_folder);
        let warning =
            Diagnostic::warning("the last report was taken for an asset, and is part of the output").in_file(&path);
        let help = "write reports outside the project, or name this one in .dclignore";
        outcome.assets().any(|asset| asset.source == source).then(|| warning.with_help(help))
    }

    pub fn write(&self, outcome: &Outcome) -> Result<()> {
        match self {
            Self::Json(path) => files::write_atomically(path, format!("{:#}\n", json(outcome)).as_bytes()),
            Self::Html(path) => files::write_atomically(path, html::page(outcome).as_bytes()),
        }
    }
}
