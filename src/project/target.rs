//! The platform and profile that a build is for.

use std::fmt;

use super::Preset;
use crate::blk::Block;

pub const KNOWN_PLATFORMS: [&str; 5] = ["PC", "iOS", "and", "luavox", "dcl"];
const MAX_PLATFORM_LENGTH: usize = 4;
const MAX_PROFILE_LENGTH: usize = 32;

/// A platform code such as `PC`, with an optional profile. Both are case-sensitive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub platform: String,
    pub profile: Option<String>,
}

/// The targets that the user named. The project supplies the platform if none was.
#[derive(Clone, Debug, Default)]
pub struct TargetRequest {
    pub platforms: Vec<String>,
    pub profile: Option<String>,
}

impl TargetRequest {
    pub fn add_platform(&mut self, written: &str) {
        self.platforms.push(Target::spelled_platform(written).to_owned());
    }
}

impl Target {
    /// The inverse of its `Display`.
    pub fn from_key(key: &str) -> Self {
        match key.split_once('~') {
            Some((platform, profile)) => Self { platform: platform.to_owned(), profile: Some(profile.to_owned()) },
            None => Self { platform: key.to_owned(), profile: None },
        }
    }

    /// A platform that blkbuild knows, in its own letter case. Any other code stays as it is.
    fn spelled_platform(written: &str) -> &str {
        KNOWN_PLATFORMS.into_iter().find(|known| known.eq_ignore_ascii_case(written)).unwrap_or(written)
    }

    /// Both names become parts of paths, so only plain ones are taken.
    pub fn parse_platform(written: &str) -> Result<String, String> {
        let written = Self::spelled_platform(written);
        let is_code = (1..=MAX_PLATFORM_LENGTH).contains(&written.len())
            && written.bytes().all(|byte| byte.is_ascii_alphanumeric());
        (is_code || Preset::for_platform(written).is_some()).then(|| written.to_owned()).ok_or_else(|| {
            "a platform is PC, iOS, and (Android), another code of up to four letters or digits, luavox or dcl".into()
        })
    }

    pub fn parse_profile(written: &str) -> Result<String, String> {
        let is_name = (1..=MAX_PROFILE_LENGTH).contains(&written.len()) && !written.contains(['/', '\\']);
        is_name
            .then(|| written.to_owned())
            .ok_or_else(|| format!("a profile is a name of up to {MAX_PROFILE_LENGTH} characters"))
    }

    /// The block of per-platform properties: `P~R{}` if there is one, else `P{}`.
    pub fn platform_block<'a>(&self, props: &'a Block) -> Option<&'a Block> {
        self.profile_key().and_then(|key| props.block(&key)).or_else(|| props.block(&self.platform))
    }

    /// `P~R`, if there is a profile.
    pub fn profile_key(&self) -> Option<String> {
        self.profile.is_some().then(|| self.to_string())
    }
}

/// The key that settings use for this target: `P`, or `P~R`.
impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.platform)?;
        self.profile.iter().try_for_each(|profile| write!(formatter, "~{profile}"))
    }
}
