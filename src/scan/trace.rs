//! The record that the scan keeps of how it treated a traced file.

use std::path::PathBuf;
use std::sync::Arc;

use super::Rule;
use crate::blk::Name;
use crate::diagnostic::{Diagnostic, Location};

#[derive(Clone, Debug)]
pub struct FileTrace {
    pub path: PathBuf,
    pub handling: Handling,
}

#[derive(Clone, Debug)]
pub enum Handling {
    /// The scan passed over it.
    Skipped { reason: String, at: Option<Location> },
    /// It is an asset by its name, and so was offered to no rule.
    Explicit,
    /// Every rule from its own folder up to the base, in the order tried.
    Offered(Vec<Attempt>),
}

#[derive(Clone, Debug)]
pub struct Attempt {
    pub rule: Arc<Rule>,
    pub outcome: Outcome,
}

#[derive(Clone, Debug)]
pub enum Outcome {
    Hit(Hit),
    Missed,
    /// By this one of the rule's `exclude` patterns.
    Excluded(usize),
    /// The rule has `onlyBuildTagged`, and none of its tags applies.
    Untagged,
    Failed(Diagnostic),
    /// Never reached, because the rule at this place hit and stopped.
    Stopped(Option<Location>),
    /// Never reached, because of the `inherit_rules:b=no` at this place.
    NotInherited(Option<Location>),
}

#[derive(Clone, Debug)]
pub struct Hit {
    pub name: Name,
    pub class: Name,
    /// `$1` and up; `None` for a group that took no part.
    pub groups: Vec<Option<String>>,
    pub tags: Vec<Tag>,
}

#[derive(Clone, Debug)]
pub struct Tag {
    pub name: Name,
    pub at: Option<Location>,
    pub applies: bool,
}
