//! The arguments that several commands share.

use std::path::{Path, PathBuf};

use super::output::Console;
use crate::diagnostic::Result;
use crate::project::{Project, Target};

const DEFAULT_PLATFORM: &str = "PC";
const MAX_PLATFORM_LENGTH: usize = 4;
const MAX_PROFILE_LENGTH: usize = 32;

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
    pub fn open_project(&self, console: &mut Console) -> Result<Project> {
        let mut complaints = Vec::new();
        let project = Project::open(self.project_path(), &mut complaints);
        project.iter().for_each(|project| console.root = project.folder.clone());
        console.report(&complaints);
        project
    }
}

#[derive(clap::Args)]
pub struct OneTarget {
    /// PC, iOS or and [default: PC]
    #[arg(long, value_name = "CODE", value_parser = platform)]
    platform: Option<String>,
    /// A profile that the project enables
    #[arg(long, value_name = "NAME", value_parser = profile)]
    profile: Option<String>,
}

impl OneTarget {
    pub fn target(&self) -> Target {
        Target {
            platform: self.platform.as_deref().unwrap_or(DEFAULT_PLATFORM).to_owned(),
            profile: self.profile.clone(),
        }
    }
}

#[derive(clap::Args)]
pub struct Targets {
    /// PC, iOS or and; may be repeated [default: PC]
    #[arg(long = "platform", value_name = "CODE", value_parser = platform)]
    platforms: Vec<String>,
    /// A profile that the project enables
    #[arg(long, value_name = "NAME", value_parser = profile)]
    profile: Option<String>,
}

impl Targets {
    pub fn targets(&self) -> Vec<Target> {
        targets(&self.platforms, self.profile.as_deref())
    }
}

/// Each platform once, or the default one.
pub fn targets(platforms: &[String], profile: Option<&str>) -> Vec<Target> {
    let mut platforms: indexmap::IndexSet<_> = platforms.iter().map(String::as_str).collect();
    if platforms.is_empty() {
        platforms.insert(DEFAULT_PLATFORM);
    }
    platforms
        .iter()
        .map(|&platform| Target { platform: platform.to_owned(), profile: profile.map(str::to_owned) })
        .collect()
}

pub fn platform(written: &str) -> Result<String, String> {
    let is_code =
        (1..=MAX_PLATFORM_LENGTH).contains(&written.len()) && written.bytes().all(|byte| byte.is_ascii_alphanumeric());
    is_code
        .then(|| written.to_owned())
        .ok_or_else(|| "a platform is up to four letters or digits: PC, iOS or and (Android)".into())
}

pub fn profile(written: &str) -> Result<String, String> {
    let is_name = (1..=MAX_PROFILE_LENGTH).contains(&written.len()) && !written.contains(['/', '\\']);
    is_name
        .then(|| written.to_owned())
        .ok_or_else(|| format!("a profile is a name of up to {MAX_PROFILE_LENGTH} characters"))
}

/// A number of bytes, or of K, M, G or T, each 1024 times the one before.
pub fn size(written: &str) -> Result<u64, String> {
    let lowered = written.trim().to_ascii_lowercase();
    let (number, unit) =
        lowered.split_at(lowered.find(|letter: char| letter.is_ascii_alphabetic()).unwrap_or(lowered.len()));
    let power =
        ["", "k", "m", "g", "t"].iter().position(|prefix| matches!(unit.strip_prefix(prefix), Some("" | "b" | "ib")));
    match (number.trim().parse::<f64>(), power) {
        (Ok(number), Some(power)) if number >= 0.0 => Ok((number * 1024_f64.powi(power as i32)) as u64),
        _ => Err("write a size such as 500M or 1.5G".into()),
    }
}
