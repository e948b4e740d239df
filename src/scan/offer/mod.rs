//! Offers the files of one folder to the rules that reach it.

mod make;

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::assets::Displacement;
use super::audit::Audit;
use super::folder::FolderConfig;
use super::rule::{Contents, Template};
use super::trace::{Attempt, FileTrace, Handling, Hit, Outcome, Tag};
use super::usage::Usage;
use super::{Asset, Assets, Ban, Displaced, Folder, Rule, ok_or_report};
use crate::blk::{Block, Name};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::pattern::{Candidates, Captures};
use crate::project::Project;
use crate::text;

/// What the files of one folder gave. Folder ids are filled in when it joins the scan.
#[derive(Default)]
pub struct FolderFiles {
    pub assets: Assets,
    pub unmatched: Vec<Name>,
    pub displaced: Vec<Displaced>,
    pub traces: Vec<FileTrace>,
    pub usage: Usage,
    pub diagnostics: Vec<Diagnostic>,
}

/// A rule made ready for this folder.
struct Prepared {
    template: Template,
    /// The rule's own class as the project spells it.
    class: Option<Name>,
}

/// What a rule makes of one file.
enum Tried<'s> {
    Hit(Asset, Captures<'s>),
    /// With the way in which it misses.
    Miss(Outcome),
}

/// Where the search for a rule goes next.
#[derive(Clone, Copy)]
enum Next {
    Rule,
    /// The rest of this `.folder.blk` is skipped, but not the ones above.
    File(Option<Location>),
    Stop(Option<Location>),
    NotInherited(Option<Location>),
}

pub struct Offers<'a> {
    project: &'a Project,
    pub folder: &'a Folder,
    /// The rule files from the base down to this folder.
    configs: &'a [Arc<FolderConfig>],
    prepared: FxHashMap<*const Rule, Prepared>,
    audit: Option<Audit<'a>>,
    /// How many assets there were before the last offer.
    made_before: usize,
    pub found: FolderFiles,
}

impl<'a> Offers<'a> {
    pub fn new(
        project: &'a Project,
        folder: &'a Folder,
        configs: &'a [Arc<FolderConfig>],
        found: FolderFiles,
        audits: bool,
    ) -> Self {
        Self {
            project,
            folder,
            configs,
            prepared: FxHashMap::default(),
            audit: audits.then(|| Audit::new(folder)),
            made_before: 0,
            found: FolderFiles { assets: Assets::of(project), ..found },
        }
    }

    pub fn finish(mut self) -> FolderFiles {
        if let Some(audit) = self.audit {
            self.found.usage.merge(audit.finish());
        }
        self.found
    }

    pub fn offer(&mut self, file: &Name, is_traced: bool) {
        self.made_before = self.found.assets.as_slice().len();
        let handling = match explicit_name(file) {
            Some((name, class)) => {
                match self.explicit_asset(file, name, class, is_traced) {
                    Ok(asset) => {
                        self.add(asset);
                    }
                    Err(error) => self.found.diagnostics.push(error.in_file(&self.folder.path_of(file))),
                }
                Handling::Explicit
            }
            None => Handling::Offered(self.try_rules(file, is_traced)),
        };
        if is_traced {
            self.found.traces.push(FileTrace { path: self.folder.path_of(file), handling });
        }
    }

    /// Keeps what the rules made of the last file from being published, because of the line at `at`.
    pub fn withhold_last(&mut self, at: Option<Location>) {
        for asset in self.found.assets.since_mut(self.made_before).iter_mut().filter(|asset| asset.rule().is_some()) {
            Arc::make_mut(&mut asset.props).set_at("publish", false, at);
        }
    }

    /// Marks the assets of the last file that may not be published. That is an error, unless the rules keep them out too.
    pub fn ban_last(&mut self, ban_of: impl Fn(&Asset) -> Option<Ban>) {
        for asset in self.found.assets.since_mut(self.made_before) {
            asset.ban = ban_of(asset);
            let Some(ban) = asset.ban else { continue };
            let has_built_form =
                self.project.exportable_classes.iter().any(|class| class.eq_ignore_ascii_case(&asset.class));
            if has_built_form && self.folder.switch("exported") && asset.props.bool("export") != Some(false) {
                let error = ban.error(&self.folder.path_of(&asset.file), self.project);
                let named_at = asset.props.param("name").and_then(|name| name.at);
                self.found.diagnostics.push(error.with_related("its source is named here", named_at));
            }
        }
    }

    /// Returns why an asset gave way, if one did.
    fn add(&mut self, asset: Asset) -> Option<Displacement> {
        let added = self.found.assets.add(asset, |asset| self.folder.path_of(&asset.file), |_| 0, self.project);
        let displaced = ok_or_report(added, &mut self.found.diagnostics).flatten()?;
        let reason = displaced.reason;
        self.found.displaced.push(displaced);
        Some(reason)
    }

    /// Returns the attempts if the file is traced; otherwise it stops at the first rule that is not reached.
    fn try_rules(&mut self, file: &Name, is_traced: bool) -> Vec<Attempt> {
        let name = text::to_bytes(file);
        let path = std::cell::OnceCell::new();
        let mut attempts = Vec::new();
        let mut next = Next::Rule;
        let mut is_taken = false;
        let mut stopper = None;
        for config in self.configs.iter().rev() {
            match next {
                Next::File(_) => next = Next::Rule,
                Next::Stop(_) | Next::NotInherited(_) if !is_traced => break,
                _ => {}
            }
            let mut for_name = None;
            let mut for_path = None;
            let rules =
                if is_traced { Cow::Borrowed(&config.rules[..]) } else { config.likely_rules(self.folder, file) };
            for rule in rules.iter() {
                let outcome = match next {
                    Next::Rule => {
                        let path =
                            || path.get_or_init(|| text::to_bytes(&self.folder.path_below_base(file)).into_owned());
                        let subject: &[u8] = if rule.finds_in_path { path() } else { &name };
                        let candidates = if rule.finds_in_path { &mut for_path } else { &mut for_name };
                        let candidates = candidates.get_or_insert_with(|| config.pattern_set().candidates(subject));
                        // Nearly every rule misses nearly every file, so that case is spared all else.
                        if !is_traced && candidates.is_surely_missed(rule.first_pattern) {
                            continue;
                        }
                        let (outcome, after) = self.try_rule(rule, candidates, file, subject, is_traced);
                        is_taken |= matches!(outcome, Outcome::Hit(_) | Outcome::Failed(_));
                        if let Some(audit) = &mut self.audit {
                            audit.note_outcome(rule, file, &outcome);
                        }
                        if let Next::File(at) | Next::Stop(at) = after {
                            stopper.get_or_insert(at);
                        }
                        next = after;
                        outcome
                    }
                    _ if !is_traced => break,
                    Next::File(at) | Next::Stop(at) => Outcome::Stopped(at),
                    Next::NotInherited(at) => Outcome::NotInherited(at),
                };
                if is_traced {
                    attempts.push(Attempt { rule: rule.clone(), outcome });
                }
            }
            if matches!(next, Next::Rule | Next::File(_)) && config.settings.bool("inherit_rules") == Some(false) {
                next = Next::NotInherited(config.settings.location_of("inherit_rules"));
            }
        }
        if let Some(audit) = &mut self.audit {
            let with_unused_rules = audit.note_file(self.configs);
            if let Some(stopper) = stopper {
                self.audit_unreached(file, &with_unused_rules, stopper);
            }
        }
        if !is_taken {
            self.found.unmatched.push(file.clone());
        }
        attempts
    }

    /// Notes the rules that would have taken a file, had the rule at `stopper` not ended the search.
    fn audit_unreached(&mut self, file: &str, configs: &[&FolderConfig], stopper: Option<Location>) {
        let name = text::to_bytes(file);
        let path = text::to_bytes(&self.folder.path_below_base(file)).into_owned();
        for config in configs {
            let mut for_name = config.pattern_set().candidates(&name);
            let mut for_path = config.pattern_set().candidates(&path);
            for rule in config.likely_rules(self.folder, file).iter() {
                let candidates = if rule.finds_in_path { &mut for_path } else { &mut for_name };
                if self.audit.as_ref().is_some_and(|audit| audit.is_unmatched_so_far(rule))
                    && matches!(self.miss(rule, candidates), Ok(None))
                    && let Some(audit) = &mut self.audit
                {
                    audit.note_shadowed(rule, file, stopper);
                }
            }
        }
    }

    fn try_rule(
        &mut self,
        rule: &Arc<Rule>,
        candidates: &mut Candidates<'_>,
        file: &Name,
        subject: &[u8],
        is_traced: bool,
    ) -> (Outcome, Next) {
        let stop = if rule.stops { Next::Stop(rule.at) } else { Next::Rule };
        match self.apply_rule(rule, candidates, file, subject, is_traced) {
            Ok(Tried::Hit(asset, captures)) => {
                let mut hit =
                    Hit { name: asset.name.clone(), class: asset.class.clone(), groups: vec![], tags: vec![] };
                if is_traced {
                    hit.groups = captures.groups().map(|group| Some(text::from_bytes(group?).into_owned())).collect();
                    hit.tags = self.traced_tags(&rule.contents);
                }
                if let Some(audit) = &mut self.audit
                    && let Some(prepared) = self.prepared.get(&Arc::as_ptr(rule))
                {
                    audit.compare_groups(rule, &prepared.template, file, &captures);
                }
                let was_ignored = self.add(asset) == Some(Displacement::Ignored);
                (Outcome::Hit(hit), if was_ignored && rule.stops { Next::File(rule.at) } else { stop })
            }
            Ok(Tried::Miss(miss)) => (miss, Next::Rule),
            Err(error) => {
                self.found.diagnostics.push(error.clone());
                (Outcome::Failed(error), stop)
            }
        }
    }

    fn traced_tags(&self, contents: &Contents) -> Vec<Tag> {
        let applying = contents.tags.applying_in(self.folder);
        let applies = |tag: &Block| applying.iter().any(|applied| applied.name == tag.name);
        let traced = |tag: &Block| Tag { name: tag.name.clone(), at: tag.at, applies: applies(tag) };
        contents.tags.iter().map(traced).collect()
    }

    fn apply_rule<'s>(
        &mut self,
        rule: &Arc<Rule>,
        candidates: &mut Candidates<'_>,
        file: &Name,
        subject: &'s [u8],
        is_traced: bool,
    ) -> Result<Tried<'s>> {
        if let Some(miss) = self.miss(rule, candidates)? {
            return Ok(Tried::Miss(miss));
        }
        let Some(captures) = rule.find.search(subject)? else { return Ok(Tried::Miss(Outcome::Missed)) };
        let asset = self.virtual_asset(rule, &captures, file, is_traced)?;
        Ok(Tried::Hit(asset, captures))
    }

    /// The way in which a rule misses the file, if it does.
    fn miss(&mut self, rule: &Rule, candidates: &mut Candidates<'_>) -> Result<Option<Outcome>> {
        if !candidates.is_found(rule.first_pattern, &rule.find)? {
            return Ok(Some(Outcome::Missed));
        }
        for (index, exclude) in rule.excludes.iter().enumerate() {
            if candidates.is_found(rule.first_pattern + 1 + index, exclude)? {
                return Ok(Some(Outcome::Excluded(index)));
            }
        }
        if rule.only_tagged && !self.prepare(rule).template.is_tagged {
            return Ok(Some(Outcome::Untagged));
        }
        Ok(None)
    }

    fn prepare(&mut self, rule: &Rule) -> &Prepared {
        self.prepared.entry(rule).or_insert_with(|| Prepared {
            template: rule.contents.template(self.folder),
            class: rule.class.as_ref().and_then(|class| self.project.class(class)),
        })
    }
}

/// The name and class of `NAME.CLASS.blk`.
fn explicit_name(file: &str) -> Option<(&str, &str)> {
    text::strip_suffix_folded(file, ".blk")?.rsplit_once('.')
}
