//! A build's outcome as a file: JSON for programs, HTML and Markdown for people, SARIF for code hosts.

mod facts;
mod html;
mod json;
pub mod markdown;
pub mod sarif;

use std::path::{Path, PathBuf};

pub use json::outcome as json;

use crate::build::Outcome;
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::files::{self, Content};

/// A file to report to. Its extension gives the form.
#[derive(Clone, Debug)]
pub struct Report {
    path: PathBuf,
    form: Form,
}

#[derive(Clone, Copy, Debug)]
enum Form {
    Json,
    Html,
    Markdown,
    Sarif,
}

impl Report {
    pub fn named(path: &Path) -> Option<Self> {
        let form = match path.extension()?.to_ascii_lowercase().to_str()? {
            "json" => Form::Json,
            "html" | "htm" => Form::Html,
            "md" => Form::Markdown,
            "sarif" => Form::Sarif,
            _ => return None,
        };
        Some(Self { path: path.to_owned(), form })
    }

    /// Fails if the report would take the place of anything but an earlier report, or would lie in `published`.
    pub fn check_place(&self, published: Option<&Path>) -> Result<()> {
        let path = files::absolute(&self.path)?;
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

    /// A report that could not be the next baseline does not replace this one, and gives a warning.
    pub fn write(&self, outcome: &Outcome) -> Result<()> {
        // A long build leaves time for the place to be taken.
        self.check_place(None)?;
        let is_baseline = |baseline: &PathBuf| same_file::is_same_file(baseline, &self.path).unwrap_or(false);
        if outcome.baseline.as_ref().is_some_and(is_baseline) && !outcome.can_be_baseline() {
            let warning = Diagnostic::warning("the baseline is kept, since this run has not built the whole project");
            let warning = warning.in_file(&files::absolute(&self.path)?);
            return Err(warning.with_help("for the report of such a run, give --report another name"));
        }
        let text = match self.form {
            Form::Json => format!("{:#}\n", json(outcome)),
            Form::Html => html::page(outcome),
            Form::Markdown => markdown::page(outcome),
            Form::Sarif => {
                let project = Location::of_file(outcome.project_file.as_ref().unwrap_or(&outcome.project_folder));
                let root = sarif::repository_root(&outcome.project_folder);
                format!("{:#}\n", sarif::log(&outcome.diagnostics, root, project).json)
            }
        };
        files::write_atomically(&self.path, text.as_bytes())
    }
}
