//! Judges rules by how they fared in the scan.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::sources::is_source;
use super::warning;
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Location};
use crate::scan::usage::{OddGroups, RuleUse};
use crate::scan::{Folder, RULE_FILE, Rule, Scan};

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
    uses.filter(|rule_use| rule_use.has_hit || !stands_by(rule_use)).filter_map(judge).collect()
}

/// An include is often a studio's library, which provides for kinds of files and folders that a project may not have.
pub fn is_in_include(at: Option<Location>) -> bool {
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
