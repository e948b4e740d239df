//! Follows the offers in one folder, and notes how each rule fares.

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
    unproven: Option<Vec<&'a FolderConfig>>,
}

impl<'a> Audit<'a> {
    pub fn new(folder: &'a Folder) -> Self {
        Self { folder, rules: IndexMap::default(), usage: Usage::default(), unproven: None }
    }

    /// Notes that a file is in reach of these rule files. Returns those with a rule that has yet to take any file.
    pub fn note_file(&mut self, configs: &'a [Arc<FolderConfig>]) -> Vec<&'a FolderConfig> {
        let unproven = self.unproven.get_or_insert_with(|| {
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
        unproven.retain(|config| config.may_have_rule_without_hit());
        unproven.clone()
    }

    fn of(&mut self, rule: &Arc<Rule>) -> &mut RuleUse {
        self.rules.entry(Arc::as_ptr(rule)).or_insert_with(|| RuleUse::new(rule))
    }

    pub fn note_outcome(&mut self, rule: &Arc<Rule>, file: &str, outcome: &Outcome) {
        let turned_away_by = match outcome {
            Outcome::Excluded(index) => rule.excludes[*index].at,
            Outcome::Untagged => rule.block.location_of("onlyBuildTagged"),
            Outcome::Hit(_) | Outcome::Failed(_) => {
                rule.has_hit.store(true, Ordering::Relaxed);
                self.of(rule).has_hit = true;
                return;
            }
            _ => return,
        };
        let folder = self.folder;
        self.of(rule).turned_away.get_or_insert_with(|| (folder.shown_path_of(file), turned_away_by));
        self.usage.turned_away.push(folder.path_of(file));
    }

    /// Whether it is still worth testing a rule on a file that does not reach it.
    pub fn lacks_match(&self, rule: &Arc<Rule>) -> bool {
        !rule.has_hit.load(Ordering::Relaxed)
            && self.rules.get(&Arc::as_ptr(rule)).is_none_or(|rule_use| rule_use.shadowed.is_none())
    }

    pub fn note_shadowed(&mut self, rule: &Arc<Rule>, file: &str, by: Option<Location>) {
        self.of(rule).shadowed = Some((self.folder.shown_path_of(file), by));
    }

    /// Groups that differ count only where the asset's name or a property shows them.
    pub fn compare_groups(&mut self, rule: &Arc<Rule>, template: &Template, file: &str, here: &Captures<'_>) {
        let (folder, rule_use) = (self.folder, self.of(rule));
        if rule_use.odd_groups.is_some() {
            return;
        }
        let Some(usual) = rule.find.usual_groups(here) else { return };
        let differs = |&number: &usize| here.group(number) != usual.group(number);
        let Some(number) = (1..=here.groups().count()).chain([0]).find(differs) else { return };
        let asset = |captures| (rule.asset_name(captures), template.fill(captures));
        if asset(here) != asset(&usual) {
            let [here, elsewhere] = [here.group(number), usual.group(number)]
                .map(|group| text::from_bytes(group.unwrap_or_default()).into_owned());
            rule_use.odd_groups = Some(OddGroups { file: folder.shown_path_of(file), number, here, elsewhere });
        }
    }

    pub fn finish(mut self) -> Usage {
        self.rules.into_values().for_each(|rule| self.usage.add(rule));
        self.usage
    }
}
