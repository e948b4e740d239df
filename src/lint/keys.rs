//! Finds keys that have no effect because of their spelling, place or type, or an earlier one.

use rustc_hash::{FxHashMap, FxHashSet};

use super::schema::{self, Scope};
use super::verdict::{Surroundings, Verdict};
use super::warning;
use crate::blk::{self, Block, Kind, Name};
use crate::classes::keys::wrong_type;
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Location};
use crate::project::Project;
use crate::scan::{Rule, Scan};

const PASS_FILES: [&str; 3] = [".tex-hier.blk", ".tex-hq-split.blk", ".tex-tq-split.blk"];

pub fn check(project: &Project, scan: &Scan) -> Vec<Diagnostic> {
    let mut checker = Checker { project, verdicts: FxHashMap::default(), found: Vec::new() };
    checker.settings_files();
    for folder in scan.folders.iter().filter(|folder| folder.config.is_some()) {
        checker.block(folder.settings(), schema::root("folder"), &[schema::root("rule"), schema::root("tex")]);
        folder.rules().for_each(|rule| checker.rule(rule));
    }
    for asset in scan.all_made() {
        if let Some(scope) = asset.rule().is_none_or(|rule| rule.loads_source).then(|| checker.class(&asset.class)) {
            scope.into_iter().for_each(|scope| checker.block(&asset.props, scope, &[schema::root("folder")]));
        }
    }
    // The scan has its own words for some keys.
    let reported: FxHashSet<_> = scan.diagnostics.iter().filter_map(|earlier| earlier.location).collect();
    checker.found.retain(|found| found.location.is_none_or(|at| at.line == 0 || !reported.contains(&at)));
    checker.found
}

/// A key's scope and first related scope, its name and its type.
type UnknownKey = ([*const Scope; 2], Name, Option<u8>);

struct Checker<'a> {
    project: &'a Project,
    /// Thousands of assets may have the same editor's key.
    verdicts: FxHashMap<UnknownKey, Option<Verdict>>,
    found: Vec<Diagnostic>,
}

impl Checker<'_> {
    fn settings_files(&mut self) {
        let project = self.project;
        if project.file.is_some() {
            self.block(project.assets(), schema::root("assets"), &[schema::root("packing")]);
        }
        for (base, name) in project.bases.iter().flat_map(|base| PASS_FILES.map(|name| (base, name))) {
            // The passes report a file that does not load.
            if let Ok(Some(path)) = project.find(&base.path.join(name))
                && let Ok(file) = blk::load(&path, &project.roots, &mut Vec::new())
            {
                self.block(&file.root, schema::root(name), &PASS_FILES.map(schema::root));
            }
        }
    }

    /// `None` for the classes of the editors and of presets, whose properties are their own affair.
    fn class(&self, class: &str) -> Option<&'static Scope> {
        (self.project.has_built_form(class) && self.project.policy().is_linted_as_dagor)
            .then(|| schema::find(class).unwrap_or(schema::root("asset")))
    }

    fn rule(&mut self, rule: &Rule) {
        let (contents, folder) = (rule.block.block("contents"), schema::root("folder"));
        let named = rule.class.as_deref().or(contents.and_then(|contents| contents.str("className")));
        let is_short_form = named.is_none() && !rule.loads_source;
        if is_short_form && contents.is_none() {
            return self.block(&rule.block, schema::root("short_rule"), &[folder]);
        }
        let props = named.or(is_short_form.then_some("tex")).and_then(|class| self.class(class));
        self.block(&rule.block, schema::root("rule"), &[props.unwrap_or(schema::root("asset")), folder]);
        for tag in rule.block.blocks.iter().filter(|child| child.name.starts_with("tag:")) {
            self.report(&tag.name, None, tag.at, Verdict::Misplaced("directly in `contents{}`"));
        }
        for (block, scope) in
            contents.into_iter().chain(rule.contents.tags.iter()).filter_map(|block| Some((block, props?)))
        {
            self.block(block, scope, &[schema::root("rule"), folder]);
        }
    }

    fn block(&mut self, block: &Block, scope: &'static Scope, related: &[&'static Scope]) {
        self.walk(block, &Surroundings { scope, outer: &[], related });
    }

    fn walk(&mut self, block: &Block, around: &Surroundings<'_>) {
        self.repeats(block, around.scope);
        for param in &block.params {
            match schema::look_up(&around.scope.params, &param.name) {
                Some(&Some(kind)) if !param.value.serves_as(kind) => self.found.push(wrong_type(param, kind)),
                Some(_) => {}
                None => self.unknown(&param.name, Some(param.value.kind()), param.at, around),
            }
        }
        for child in &block.blocks {
            match schema::look_up(&around.scope.blocks, &child.name) {
                Some(scope) if scope.is_open() => {}
                Some(scope) => {
                    let outer = [around.outer, &[around.scope]].concat();
                    self.walk(child, &Surroundings { scope, outer: &outer, related: around.related });
                }
                None => self.unknown(&child.name, None, child.at, around),
            }
        }
    }

    fn repeats(&mut self, block: &Block, scope: &Scope) {
        let params = block.params.iter().map(|param| (&param.name, Some(&param.value), param.at));
        let children = block.blocks.iter().map(|child| (&child.name, None, child.at));
        let mut firsts = FxHashMap::default();
        for (name, value, at) in params.chain(children).filter(|(name, ..)| scope.takes_one(name)) {
            let (first_value, first_at) = *firsts.entry((name, value.is_some())).or_insert((value, at));
            let file = |place: Option<Location>| place.map(|place| place.file);
            // Setting a key and then including the defaults is a way to override them.
            let is_default = file(at) != file(first_at) && file(at) != file(block.at);
            if at == first_at || (value.is_some() && value == first_value) || is_default {
                continue;
            }
            let (braces, help) = match value {
                Some(_) => ("", format!("remove one of the two, or write `\"@override:{name}\"` here")),
                None => ("{}", "move what it holds into the first".to_owned()),
            };
            let message = format!("this `{name}{braces}` has no effect, because only the first counts");
            self.found
                .push(warning(Code::RepeatedKey, at, message).with_related("the first", first_at).with_help(help));
        }
    }

    fn unknown(&mut self, name: &str, kind: Option<Kind>, at: Option<Location>, around: &Surroundings<'_>) {
        if around.scope.has_foreign_keys {
            return;
        }
        let scopes = [around.scope, around.related.first().unwrap_or(&around.scope)].map(std::ptr::from_ref);
        let known = self.verdicts.entry((scopes, name.into(), kind.map(|kind| kind as u8)));
        if let Some(verdict) = known.or_insert_with(|| around.judge(name, kind)).clone() {
            self.report(name, kind, at, verdict);
        }
    }

    fn report(&mut self, name: &str, kind: Option<Kind>, at: Option<Location>, verdict: Verdict) {
        let braces = if kind.is_none() { "{}" } else { "" };
        self.found.push(match verdict {
            Verdict::Misspelt(right, right_kind) => {
                let suffix = right_kind.map(|kind| format!(":{}", kind.spelling())).unwrap_or_default();
                warning(Code::MisspeltKey, at, format!("`{name}{braces}` is not a known key, and has no effect"))
                    .with_help(format!("write `{right}{suffix}{braces}`"))
            }
            Verdict::Unread => warning(Code::IdleKey, at, format!("nothing reads `{name}{braces}`"))
                .with_help("remove it, or correct its name"),
            Verdict::Misplaced(place) => {
                warning(Code::MisplacedKey, at, format!("`{name}{braces}` has no effect here"))
                    .with_help(format!("it belongs {place}"))
            }
        });
    }
}
