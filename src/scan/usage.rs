//! What an audited scan notes beyond the assets: how each rule fared, and which names would clash on Windows.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Rule;
use super::folder::FolderConfig;
use crate::blk::Name;
use crate::diagnostic::Location;

/// Examples are the first in scan order.
#[derive(Debug, Default)]
pub struct Usage {
    /// Every rule that had a file in its reach.
    pub rules: IndexMap<RuleKey, RuleUse, FxBuildHasher>,
    /// Files that an `exclude` or `onlyBuildTagged` kept from a rule.
    pub turned_away: Vec<PathBuf>,
    /// Entries of one folder whose names differ only in case.
    pub case_clashes: Vec<[PathBuf; 2]>,
    /// A rule file had errors, so some files met none of their rules.
    pub is_partial: bool,
}

/// A rule by the place where it is written, so that one in a shared include is one rule. The pattern tells apart the
/// rules of a binary file, which has no lines.
type RuleKey = (Option<Location>, Name);

#[derive(Debug)]
pub struct RuleUse {
    pub rule: Arc<Rule>,
    pub has_hit: bool,
    /// A file that it would have taken, and the rule that stopped the search before it. Not kept up after a hit.
    pub shadowed: Option<(String, Option<Location>)>,
    /// A file that `find` matched, and the place of the key that turned it away.
    pub turned_away: Option<(String, Option<Location>)>,
    pub odd_groups: Option<OddGroups>,
}

/// A file of which a usual regex engine's groups would make another asset than daBuild's do.
#[derive(Debug)]
pub struct OddGroups {
    pub file: String,
    /// The first group that differs; 0 is the whole match.
    pub number: usize,
    pub here: String,
    pub elsewhere: String,
}

impl RuleUse {
    pub(super) fn new(rule: &Arc<Rule>) -> Self {
        Self { rule: rule.clone(), has_hit: false, shadowed: None, turned_away: None, odd_groups: None }
    }
}

impl Usage {
    pub fn of(&self, rule: &Rule) -> Option<&RuleUse> {
        self.rules.get(&key(rule))
    }

    pub(super) fn add(&mut self, later: RuleUse) {
        let known = self.rules.entry(key(&later.rule)).or_insert_with(|| RuleUse::new(&later.rule));
        known.has_hit |= later.has_hit;
        known.shadowed = known.shadowed.take().or(later.shadowed);
        known.turned_away = known.turned_away.take().or(later.turned_away);
        known.odd_groups = known.odd_groups.take().or(later.odd_groups);
    }

    /// Adds the rules of a file, which may have met no name that they match. Call it once its folder is walked.
    pub(super) fn note_rules(&mut self, config: &FolderConfig) {
        if config.has_file_in_reach.load(Ordering::Relaxed) {
            for rule in &config.rules {
                self.add(RuleUse::new(rule));
            }
        }
    }

    pub(super) fn merge(&mut self, mut later: Self) {
        for rule in later.rules.into_values() {
            self.add(rule);
        }
        self.turned_away.append(&mut later.turned_away);
        self.case_clashes.append(&mut later.case_clashes);
        self.is_partial |= later.is_partial;
    }

    pub(super) fn note_entries<'a>(&mut self, folder: &super::Folder, names: impl Iterator<Item = &'a Name>) {
        let mut first_spellings = FxHashMap::default();
        for name in names {
            let first = *first_spellings.entry(name.to_lowercase()).or_insert(name);
            if first != name {
                self.case_clashes.push([folder.path_of(first), folder.path_of(name)]);
            }
        }
    }
}

fn key(rule: &Rule) -> RuleKey {
    (rule.at, Name::new(&rule.find.written))
}
