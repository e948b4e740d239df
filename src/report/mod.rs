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
use crate::files::{self, Content};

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

    /// Fails if the report would take the place of anything but an earlier report, or would lie in `published`.
    pub fn check_place(&self, published: Option<&Path>) -> Result<()> {
        let (Self::Json(path) | Self::Html(path)) = self;
        let path = files::absolute(path)?;
        let refuse = |reason: &str| {
            let error = Diagnostic::error(format!("the report cannot go here: {reason}")).in_file(&path);
            Err(error.with_help("give --report another name"))
        };
        let folded = |path: &Path| PathBuf::from(files::folded(files::real_path(path)));
        if published.is_some_and(|folder| folded(&path).starts_with(folded(folder))) {
            return refuse("this folder is published");
        }
        let Some(existing) = files::metadata_if_present(&path)? else { return Ok(()) };
        // A script may have made an empty file to reserve the name.
        if existing.is_file() && existing.len() == 0 {
            return Ok(());
        }
        match files::open(&path).and_then(|file| files::recognise(&file)) {
            Ok(Some(Content::Report)) => Ok(()),
            Ok(_) => refuse("it would replace a file that is not one of blkbuild's reports"),
            Err(error) => refuse(&error.to_string()),
        }
    }

    pub fn write(&self, outcome: &Outcome) -> Result<()> {
        // A long build leaves time for the place to be taken.
        self.check_place(None)?;
        match self {
            Self::Json(path) => files::write_atomically(path, format!("{:#}\n", json(outcome)).as_bytes()),
            Self::Html(path) => files::write_atomically(path, html::page(outcome).as_bytes()),
        }
    }
}
