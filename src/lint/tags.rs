//! Finds tags that never apply.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::rules::is_in_include;
use super::warning;
use crate::blk::{Block, Name};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Location};
use crate::scan::{Folder, Rule, Scan};
use crate::text::Speller;

/// A tag by the place where it is written, so that one in a shared include is one tag.
type TagKey<'a> = (Option<Location>, &'a Name);

/// A tag whose folder is there, but has no file for the rule yet, is sound.
pub fn unused(scan: &Scan) -> Vec<Diagnostic> {
    let mut tags: IndexMap<TagKey<'_>, &Block, FxBuildHasher> = IndexMap::default();
    // By name in lower case, and then by the position of the folder that has the rule.
    let mut waiting: FxHashMap<Name, FxHashMap<usize, Vec<TagKey<'_>>>> = FxHashMap::default();
    // A rule that takes no file has a warning of its own, or nothing in its reach.
    let in_use = |rule: &&Rule| scan.usage.of(rule).is_some_and(|rule_use| rule_use.has_hit);
    for (owner, folder) in scan.folders.iter().enumerate() {
        for tag in folder.rules().filter(in_use).flat_map(|rule| rule.contents.tags.iter()) {
            let key = (tag.at, &tag.name);
            tags.insert(key, tag);
            waiting.entry(tag.name.to_ascii_lowercase()).or_default().entry(owner).or_default().push(key);
        }
    }
    let most_parts = waiting.keys().map(|name| name.split('/').count()).max().unwrap_or(0);
    let mut applied = FxHashSet::default();
    for (position, folder) in scan.folders.iter().enumerate() {
        for name in folder.tag_names(most_parts) {
            let Some(owners) = waiting.get_mut(&name).filter(|owners| !owners.is_empty()) else { continue };
            for owner in folders_whose_rules_reach(scan, position) {
                applied.extend(owners.remove(&owner).into_iter().flatten());
            }
        }
    }
    tags.retain(|key, _| !applied.contains(key));

    let mut names: Vec<_> = scan.folders.iter().filter(|folder| folder.parent.is_some()).map(Folder::name).collect();
    names.sort_unstable();
    names.dedup();
    let mut speller = Speller::new(names);
    tags.into_values().filter_map(|tag| report(tag, speller.nearest(&tag.name))).collect()
}

fn folders_whose_rules_reach(scan: &Scan, position: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(position), |&position| {
        let folder = &scan.folders[position];
        Some(folder.parent.filter(|_| folder.switch("inherit_rules"))?.index())
    })
}

fn report(tag: &Block, nearest_folder: Option<&str>) -> Option<Diagnostic> {
    let help = match nearest_folder {
        Some(name) if !name.eq_ignore_ascii_case(&tag.name) => format!("write `\"tag:{name}\"`"),
        _ if is_in_include(tag.at) => return None,
        Some(name) => format!("this rule does not reach the folder `{name}`; move the block to a rule that does"),
        None => "name a folder below the base, or remove the block".to_owned(),
    };
    let message = format!("the tag `{}` never applies: its rule reaches no folder of that name", tag.name);
    Some(warning(Code::UnusedTag, tag.at, message).with_help(help))
}
