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
use crate::diagnostic::Result;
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

    pub fn write(&self, outcome: &Outcome) -> Result<()> {
        match self {
            Self::Json(path) => files::write_atomically(path, format!("{:#}\n", json(outcome)).as_bytes()),
            Self::Html(path) => files::write_atomically(path, html::page(outcome).as_bytes()),
        }
    }
}
