//! The arguments that several commands share.

use std::path::{Path, PathBuf};

use super::output::Console;
use crate::diagnostic::Result;
use crate::load;
use crate::project::{Project, Target, TargetRequest};

#[derive(clap::Args)]
pub struct Global {
    /// An application.blk or a folder [default: the nearest project in or above the working directory]
    #[arg(long, global = true, value_name = "PATH", display_order = 100)]
    pub project: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long, global = true, display_order = 100)]
    pub json: bool,
}

impl Global {
    pub fn project_path(&self) -> &Path {
        self.project.as_deref().unwrap_or(Path::new("."))
    }

    /// From here on, paths are shown from the project's folder.
    pub fn open_project(&self, request: &TargetRequest, console: &mut Console) -> Result<Project> {
        let mut complaints = Vec::new();
        let project = load::open(self.project_path(), request, &mut complaints);
        project.iter().for_each(|project| console.root = project.folder.clone());
        console.report(&complaints);
        project
    }
}

#[derive(clap::Args)]
pub struct OneTarget {
    /// PC, iOS, and, luavox or dcl [default: the project's kind decides]
    #[arg(long, value_name = "CODE", value_parser = Target::parse_platform)]
    platform: Option<String>,
    /// A profile that the project enables
    #[arg(long, value_name = "NAME", value_parser = Target::parse_profile)]
    profile: Option<String>,
}

impl OneTarget {
    pub fn request(&self) -> TargetRequest {
        TargetRequest { platforms: Vec::from_iter(self.platform.clone()), profile: self.profile.clone() }
    }
}

#[derive(clap::Args)]
pub struct Targets {
    /// PC, iOS, and, luavox or dcl; may be repeated [default: the project's kind decides]
    #[arg(long = "platform", value_name = "CODE", value_parser = Target::parse_platform)]
    platforms: Vec<String>,
    /// A profile that the project enables
    #[arg(long, value_name = "NAME", value_parser = Target::parse_profile)]
    profile: Option<String>,
}

impl Targets {
    pub fn request(&self) -> TargetRequest {
        TargetRequest { platforms: self.platforms.clone(), profile: self.profile.clone() }
    }
}
