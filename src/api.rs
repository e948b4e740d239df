//! The library's public face: an export, and its report.

use std::path::{Path, PathBuf};

use crate::build::{self, Mode, Options, Outcome};
use crate::report;

/// A build of one project, like `blkbuild export`. It prints nothing, and reads no options from the environment.
#[derive(Clone, Debug)]
#[must_use = "nothing is built until `run` is called"]
pub struct Export {
    project: PathBuf,
    options: Options,
}

impl Export {
    /// `project` is an `application.blk`, or a folder in which or above which the project is looked for.
    pub fn new(project: impl Into<PathBuf>) -> Self {
        Self { project: project.into(), options: Options::default() }
    }

    /// Adds a platform, such as `PC`, `iOS` or `and`. With none, the kind of project decides.
    pub fn platform(mut self, platform: impl Into<String>) -> Self {
        self.options.targets.add_platform(&platform.into());
        self
    }

    /// Builds a profile that the project enables.
    pub fn profile(mut self, profile: impl Into<String>) -> Self {
        self.options.targets.profile = Some(profile.into());
        self
    }

    /// Uses the fastest encoders and light packing.
    pub fn draft(mut self, is_draft: bool) -> Self {
        self.options.draft = is_draft;
        self
    }

    /// Only finds out what would be built, and writes nothing.
    pub fn dry_run(mut self, is_dry_run: bool) -> Self {
        self.options.mode = if is_dry_run { Mode::DryRun } else { Mode::Write };
        self
    }

    /// Builds on all cores, after waiting for any other build of the project. Every problem is in the report.
    pub fn run(&self) -> Report {
        Report(build::export(&self.project, &self.options, &()))
    }
}

/// What an [`Export`] did.
#[derive(Debug)]
#[must_use = "a build can fail; see `succeeded`"]
pub struct Report(Outcome);

impl Report {
    /// Whether there was no error.
    pub fn succeeded(&self) -> bool {
        self.0.succeeded()
    }

    /// Each error as `file:line: message`, for people to read.
    pub fn errors(&self) -> impl Iterator<Item = String> {
        self.0.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).map(ToString::to_string)
    }

    /// The absolute path of every pack in the build, whether or not this run wrote it.
    pub fn packs(&self) -> impl Iterator<Item = &Path> {
        self.0.packs().map(|pack| pack.path.as_path())
    }

    /// Everything, in the form that `blkbuild export --json` prints.
    pub fn to_json(&self) -> String {
        report::json(&self.0).to_string()
    }
}
