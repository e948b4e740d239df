//! Judges rules and their tags by how they fared in the scan.

use std::cell::LazyCell;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::sources::is_source;
use super::warning;
use crate::blk::Block;
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Location};
use crate::scan::usage::{OddGroups, RuleUse};
use crate::scan::{Folder, RULE_FILE, Rule, Scan};
use crate::text;

/// A preset's rules belong to no folder, and so are left out.
pub fn check(scan: &Scan) -> Vec<Diagnostic> {
    let written: FxHashSet<_> = scan.folders.iter().flat_map(Folder::rules).map(|rule| rule.at).collect();
    let uses = scan.usage.rules.values().filter(|rule_use| written.contains(&rule_use.rule.at));
    let extensions = LazyCell::new(|| extensions_in(scan));
    let stands_by = |rule_use: &&RuleUse| {
        let is_absent = |extension: &str| is_source(&format!(".{extension}")) && !extensions.contains(extension);
        let wanted = wanted_extensions(&rule_use.rule.find.written.to_ascii_lowercase())
            .map(|list| list.split('|').all(is_absent));
        is_in_include(rule_use.rule.at) && wanted == Some(true)
    };
    uses.filter(|rule_use| rule_use.has_hit || !stands_by(rule_use))
        .filter_map(judge)
        .chain(unused_tags(scan))
        .collect()
}

/// An include is often a studio's library, which provides for kinds of files and folders that a project may not have.
fn is_in_include(at: Option<Location>) -> bool {
    at.and_then(|at| at.file.path().file_name()).is_some_and(|name| !name.eq_ignore_ascii_case(RULE_FILE))
}

/// `tif|tga` for a pattern that ends in `\.(tif|tga)$`.
fn wanted_extensions(pattern: &str) -> Option<&str> {
    Some(pattern.strip_suffix('$')?.rsplit_once(r"\.")?.1.trim_matches(['(', ')']))
}

fn extensions_in(scan: &Scan) -> FxHashSet<String> {
    let files = scan.all_made().map(|asset| &asset.file).chain(scan.unmatched.iter().map(|(_, file)| file));
    files.filter_map(|file| Some(file.rsplit_once('.')?.1.to_ascii_lowercase())).collect()
}

fn judge(rule_use: &RuleUse) -> Option<Diagnostic> {
    let rule = &rule_use.rule;
    let pattern = &rule.find.written;
    Some(match (&rule_use.shadowed, &rule_use.turned_away) {
        _ if rule_use.has_hit => odd_groups(rule, rule_use.odd_groups.as_ref()?),
        (Some((file, by)), _) => warning(
            Code::ShadowedRule,
            rule.at,
            format!("the rule for `{pattern}` is always shadowed by an earlier one"),
        )
        .with_related(format!("{file} is taken by"), *by)
        .with_help("put this rule before that one, give that one `stopProcessing:b=no`, or remove this one"),
        (None, Some((file, by))) => {
            warning(Code::UnusedRule, rule.at, format!("the rule for `{pattern}` matches nothing that it may take"))
                .with_related(format!("{file} is turned away by"), *by)
                .with_help("loosen that condition, or remove the rule")
        }
        (None, None) => warning(Code::UnusedRule, rule.at, format!("the rule for `{pattern}` matches nothing"))
            .with_help(advice_on_pattern(rule)),
    })
}

fn advice_on_pattern(rule: &Rule) -> &'static str {
    let pattern = &rule.find.written;
    if pattern.contains(r"\\") {
        r"write `\` once: a BLK string needs no doubling"
    } else if !rule.finds_in_path && pattern.replace("[^/]", "").contains('/') {
        "a pattern sees only the file's name; put the rule in that folder's .folder.blk"
    } else {
        "correct `find`, or remove the rule; `blkbuild explain FILE` shows how a file meets each rule"
    }
}

fn odd_groups(rule: &Rule, OddGroups { file, number, here, elsewhere }: &OddGroups) -> Diagnostic {
    let group = if *number == 0 { "$&".to_owned() } else { format!("${number}") };
    let message = format!("for {file}, `{group}` is `{here}`, where a usual regex engine gives `{elsewhere}`");
    warning(Code::PatternGroups, rule.find.at, message).with_help(
        "daBuild's greedy repeats stop early: write `*?` to keep this result, \
         or let only one split fit, as in `^(.*)_([^_]*)\\.tif$`",
    )
}

/// A tag whose folder is there, but has no file for the rule yet, is sound.
fn unused_tags(scan: &Scan) -> Vec<Diagnostic> {
    let mut tags: IndexMap<_, (&Block, bool), FxBuildHasher> = IndexMap::default();
    for folder in &scan.folders {
        let tagged = reaching_rules(scan, folder).filter(|rule| !rule.contents.tags.is_empty());
        // A rule that takes no file has a warning of its own, or nothing in its reach.
        let in_use = |rule: &&Rule| scan.usage.of(rule).is_some_and(|rule_use| rule_use.has_hit);
        for tag in tagged.filter(in_use).flat_map(|rule| &rule.contents.tags) {
            let (_, applies) = tags.entry((tag.at, &tag.name)).or_insert((tag, false));
            *applies = *applies || folder.has_tag(&tag.name);
        }
    }
    let mut names: Vec<_> = scan.folders.iter().filter(|folder| folder.parent.is_some()).map(Folder::name).collect();
    names.sort_unstable();
    names.dedup();
    let mut nearest_names = FxHashMap::default();
    let unused = tags.into_values().filter(|(_, applies)| !applies).filter_map(|(tag, _)| {
        let help = match *nearest_names
            .entry(&tag.name)
            .or_insert_with(|| text::nearest(&tag.name, names.iter().copied()))
        {
            Some(name) if !name.eq_ignore_ascii_case(&tag.name) => format!("write `\"tag:{name}\"`"),
            _ if is_in_include(tag.at) => return None,
            Some(name) => format!("this rule does not reach the folder `{name}`; move the block to a rule that does"),
            None => "name a folder below the base, or remove the block".to_owned(),
        };
        let message = format!("the tag `{}` never applies: its rule reaches no folder of that name", tag.name);
        Some(warning(Code::UnusedTag, tag.at, message).with_help(help))
    });
    unused.collect()
}

fn reaching_rules<'a>(scan: &'a Scan, folder: &'a Folder) -> impl Iterator<Item = &'a Rule> {
    let above = |folder: &&'a Folder| Some(scan.folder(folder.parent.filter(|_| folder.switch("inherit_rules"))?));
    std::iter::successors(Some(folder), above).flat_map(Folder::rules)
}
