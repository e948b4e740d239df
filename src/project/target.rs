//! The platform and profile that a build is for.

use std::fmt;

use crate::blk::Block;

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

impl Target {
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
