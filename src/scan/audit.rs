//! Notes how each rule fares with the files of one folder, for `check`.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::folder::FolderConfig;
use super::rule::Template;
use super::trace::Outcome;
use super::usage::{OddGroups, RuleUse, Usage};
use super::{Folder, Rule};
use crate::diagnostic::Location;
use crate::pattern::Captures;
use crate::text;

pub(super) struct Audit<'a> {
    folder: &'a Folder,
    rules: IndexMap<*const Rule, RuleUse, FxBuildHasher>,
    usage: Usage,
    /// What [`Self::note_file`] returned last.
    with_unused_rules: Option<Vec<&'a FolderConfig>>,
}

impl<'a> Audit<'a> {
    pub fn new(folder: &'a Folder) -> Self {
        Self { folder, rules: IndexMap::default(), usage: Usage::default(), with_unused_rules: None }
    }

    /// Notes that a file is in reach of these rule files. Returns those with a rule that has yet to take any file.
    pub fn note_file(&mut self, configs: &'a [Arc<FolderConfig>]) -> Vec<&'a FolderConfig> {
        let with_unused_rules = self.with_unused_rules.get_or_insert_with(|| {
            let mut reaching = Vec::new();
            for config in configs.iter().rev() {
                config.has_file_in_reach.store(true, Ordering::Relaxed);
                reaching.push(config.as_ref());
                if config.settings.bool("inherit_rules") == Some(false) {
                    break;
                }
            }
            reaching
        });
        with_unused_rules.retain(|config| config.may_have_rule_without_hit());
        with_unused_rules.clone()
    }

    fn use_of(&mut self, rule: &Arc<Rule>) -> &mut RuleUse {
        self.rules.entry(Arc::as_ptr(rule)).or_insert_with(|| RuleUse::new(rule))
    }

    pub fn note_outcome(&mut self, rule: &Arc<Rule>, file: &str, outcome: &Outcome) {
        let turned_away_by = match outcome {
            Outcome::Excluded(index) => rule.excludes[*index].at,
            Outcome::Untagged => rule.block.location_of("onlyBuildTagged"),
            Outcome::Hit(_) | Outcome::Failed(_) => {
                rule.has_hit.store(true, Ordering::Relaxed);
                self.use_of(rule).has_hit = true;
                return;
            }
            _ => return,
        };
        let folder = self.folder;
        self.use_of(rule).turned_away.get_or_insert_with(|| (folder.shown_path_of(file), turned_away_by));
        self.usage.turned_away.push(folder.path_of(file));
    }

    /// Whether it is still worth testing a rule on a file that does not reach it.
    pub fn is_unmatched_so_far(&self, rule: &Arc<Rule>) -> bool {
        !rule.has_hit.load(Ordering::Relaxed)
            && self.rules.get(&Arc::as_ptr(rule)).is_none_or(|rule_use| rule_use.shadowed.is_none())
    }

    pub fn note_shadowed(&mut self, rule: &Arc<Rule>, file: &str, by: Option<Location>) {
        self.use_of(rule).shadowed = Some((self.folder.shown_path_of(file), by));
    }

    /// Groups that differ count only where the asset's name or a property shows them.
    pub fn compare_groups(&mut self, rule: &Arc<Rule>, template: &Template, file: &str, here: &Captures<'_>) {
        let folder = self.folder;
        let rule_use = self.use_of(rule);
        if rule_use.odd_groups.is_some() {
            return;
        }
        let Some(usual) = rule.find.usual_groups(here) else { return };
        let differs = |&number: &usize| here.group(number) != usual.group(number);
        let Some(number) = (1..=here.groups().count()).chain([0]).find(differs) else { return };
        let asset = |captures| (rule.asset_name(captures), template.fill(captures));
        if asset(here) != asset(&usual) {
            let text_of = |group: Option<&[u8]>| text::from_bytes(group.unwrap_or_default()).into_owned();
            let elsewhere = text_of(usual.group(number));
            let here = text_of(here.group(number));
            rule_use.odd_groups = Some(OddGroups { file: folder.shown_path_of(file), number, here, elsewhere });
        }
    }

    pub fn finish(mut self) -> Usage {
        for rule in self.rules.into_values() {
            self.usage.add(rule);
        }
        self.usage
    }
}
