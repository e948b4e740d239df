//! Offers the files of one folder to the rules that reach it.

mod make;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::assets::Reason;
use super::audit::Audit;
use super::folder::FolderConfig;
use super::rule::{Contents, Template};
use super::trace::{Attempt, FileTrace, Handling, Hit, Outcome, Tag};
use super::usage::Usage;
use super::{Asset, Assets, Displaced, Folder, Rule};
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
    folder: &'a Folder,
    /// The rule files from the base down to this folder.
    configs: &'a [Arc<FolderConfig>],
    prepared: FxHashMap<*const Rule, Prepared>,
    audit: Option<Audit<'a>>,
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
            found: FolderFiles { assets: Assets::of(project), ..found },
        }
    }

    pub fn finish(mut self) -> FolderFiles {
        self.audit.into_iter().for_each(|audit| self.found.usage.absorb(audit.finish()));
        self.found
    }

    pub fn offer(&mut self, file: &Name, is_watched: bool) {
        let handling = match explicit_name(file) {
            Some((name, class)) => {
                match self.explicit_asset(file, name, class, is_watched) {
                    Ok(asset) => drop(self.add(asset)),
                    Err(error) => self.found.diagnostics.push(error.in_file(&self.folder.path_of(file))),
                }
                Handling::Explicit
            }
            None => Handling::Offered(self.try_rules(file, is_watched)),
        };
        if is_watched {
            self.found.traces.push(FileTrace { path: self.folder.path_of(file), handling });
        }
    }

    /// Keeps what the rules made of a file from being published, because of the line at `at`.
    pub fn withhold(&mut self, file: &Name, at: Option<Location>) {
        let made = self.found.assets.iter().filter(|(_, asset)| asset.file == *file && asset.rule().is_some());
        for id in made.map(|(id, _)| id).collect::<Vec<_>>() {
            self.found.assets.props_mut(id).set_at("publish", false, at);
        }
    }

    /// Returns why an asset gave way, if one did.
    fn add(&mut self, asset: Asset) -> Option<Reason> {
        let added = self.found.assets.add(asset, |asset| self.folder.path_of(&asset.file), |_| 0, self.project);
        let displaced = added.map_err(|error| self.found.diagnostics.push(error)).ok().flatten()?;
        let reason = displaced.reason;
        self.found.displaced.push(displaced);
        Some(reason)
    }

    /// Returns the attempts if the file is watched; otherwise it stops at the first rule that is not reached.
    fn try_rules(&mut self, file: &Name, is_watched: bool) -> Vec<Attempt> {
        let (name, path) = (text::to_bytes(file), std::cell::OnceCell::new());
        let (mut attempts, mut next, mut is_taken) = (Vec::new(), Next::Rule, false);
        let mut stopper = None;
        for config in self.configs.iter().rev() {
            match next {
                Next::File(_) => next = Next::Rule,
                Next::Stop(_) | Next::NotInherited(_) if !is_watched => break,
                _ => {}
            }
            let mut candidates = [None, None];
            for rule in &config.rules {
                let outcome = match next {
                    Next::Rule => {
                        let path =
                            || path.get_or_init(|| text::to_bytes(&self.folder.path_below_base(file)).into_owned());
                        let subject: &[u8] = if rule.finds_in_path { path() } else { &name };
                        let candidates = &mut candidates[usize::from(rule.finds_in_path)];
                        let candidates = candidates.get_or_insert_with(|| config.pattern_set().candidates(subject));
                        let (outcome, after) = self.try_rule(rule, candidates, file, subject, is_watched);
                        is_taken |= matches!(outcome, Outcome::Hit(_) | Outcome::Failed(_));
                        self.audit.iter_mut().for_each(|audit| audit.note_outcome(rule, file, &outcome));
                        if let Next::File(at) | Next::Stop(at) = after {
                            stopper.get_or_insert(at);
                        }
                        next = after;
                        outcome
                    }
                    _ if !is_watched => break,
                    Next::File(at) | Next::Stop(at) => Outcome::Stopped(at),
                    Next::NotInherited(at) => Outcome::NotInherited(at),
                };
                if is_watched {
                    attempts.push(Attempt { rule: rule.clone(), outcome });
                }
            }
            if matches!(next, Next::Rule | Next::File(_)) && config.settings.bool("inherit_rules") == Some(false) {
                next = Next::NotInherited(config.settings.location_of("inherit_rules"));
            }
        }
        if let Some(stopper) = stopper.filter(|_| self.audit.is_some()) {
            self.audit_unreached(file, stopper);
        }
        if !is_taken {
            self.found.unmatched.push(file.clone());
        }
        attempts
    }

    /// Notes the rules that would have taken a file, had the rule at `stopper` not ended the search.
    fn audit_unreached(&mut self, file: &str, stopper: Option<Location>) {
        let subjects = [text::to_bytes(file), text::to_bytes(&self.folder.path_below_base(file)).into_owned().into()];
        for config in self.configs.iter().rev() {
            let mut candidates = [None, None];
            for rule in &config.rules {
                if self.audit.as_mut().is_some_and(|audit| audit.lacks_match(rule)) {
                    let which = usize::from(rule.finds_in_path);
                    let candidates =
                        candidates[which].get_or_insert_with(|| config.pattern_set().candidates(&subjects[which]));
                    if matches!(self.miss(rule, candidates), Ok(None)) {
                        self.audit.iter_mut().for_each(|audit| audit.note_shadowed(rule, file, stopper));
                    }
                }
            }
            if config.settings.bool("inherit_rules") == Some(false) {
                break;
            }
        }
    }

    fn try_rule(
        &mut self,
        rule: &Arc<Rule>,
        candidates: &Candidates<'_>,
        file: &Name,
        subject: &[u8],
        is_watched: bool,
    ) -> (Outcome, Next) {
        let made = self.test(rule, candidates, subject).and_then(|tested| match tested {
            Ok(captures) => Ok(Ok((self.virtual_asset(rule, &captures, file, is_watched)?, captures))),
            Err(miss) => Ok(Err(miss)),
        });
        let stop = if rule.stops { Next::Stop(rule.at) } else { Next::Rule };
        match made {
            Ok(Ok((asset, captures))) => {
                let mut hit =
                    Hit { name: asset.name.clone(), class: asset.class.clone(), groups: vec![], tags: vec![] };
                if is_watched {
                    hit.groups = captures.groups().map(|group| Some(text::from_bytes(group?).into_owned())).collect();
                    hit.tags = self.traced_tags(&rule.contents);
                }
                if let Some((audit, prepared)) =
                    self.audit.as_mut().and_then(|audit| Some((audit, self.prepared.get(&Arc::as_ptr(rule))?)))
                {
                    audit.compare_groups(rule, &prepared.template, file, &captures);
                }
                let was_ignored = self.add(asset) == Some(Reason::Ignored);
                (Outcome::Hit(hit), if was_ignored && rule.stops { Next::File(rule.at) } else { stop })
            }
            Ok(Err(miss)) => (miss, Next::Rule),
            Err(error) => {
                self.found.diagnostics.push(error.clone());
                (Outcome::Failed(error), stop)
            }
        }
    }

    fn traced_tags(&self, contents: &Contents) -> Vec<Tag> {
        let traced = |tag: &Block| Tag { name: tag.name.clone(), at: tag.at, applies: self.folder.has_tag(&tag.name) };
        contents.tags.iter().map(traced).collect()
    }

    /// The match, or the way in which the rule misses.
    fn test<'s>(
        &mut self,
        rule: &Rule,
        candidates: &Candidates<'_>,
        subject: &'s [u8],
    ) -> Result<Result<Captures<'s>, Outcome>> {
        match self.miss(rule, candidates)? {
            Some(miss) => Ok(Err(miss)),
            None => Ok(rule.find.search(subject)?.ok_or(Outcome::Missed)),
        }
    }

    fn miss(&mut self, rule: &Rule, candidates: &Candidates<'_>) -> Result<Option<Outcome>> {
        if !candidates.is_found(rule.first_pattern, &rule.find)? {
            return Ok(Some(Outcome::Missed));
        }
        for (index, exclude) in rule.excludes.iter().enumerate() {
            if candidates.is_found(rule.first_pattern + 1 + index, exclude)? {
                return Ok(Some(Outcome::Excluded(index)));
            }
        }
        Ok((rule.only_tagged && !self.prepare(rule).template.is_tagged).then_some(Outcome::Untagged))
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
