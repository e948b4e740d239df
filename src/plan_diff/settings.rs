//! The differences between two trees of settings, key by key.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::listing::ListedAsset;
use super::{Aspect, Difference};
use crate::blk::{Block, Param, Value, write};
use crate::classes;
use crate::diagnostic::Location;
use crate::plan::{self, Plan};
use crate::scan::{Asset, FolderId};
use crate::text::readable;

/// The parameters of one name, by a path such as `fmt` or `lod[2]/range`. A block with nothing in it has none.
type Keys<'a> = IndexMap<String, Vec<&'a Param>>;

/// The last answer for each rule in each folder, since one edit of a rule changes thousands of assets alike.
#[derive(Default)]
pub struct Known<'a>(FxHashMap<(Option<Location>, FolderId, &'a str), Answer<'a>>);

struct Answer<'a> {
    props: [&'a Block; 2],
    differences: Vec<Difference>,
}

impl<'a> Known<'a> {
    /// `asset` is the one that `new` lists.
    pub fn setting_differences(
        &mut self,
        old: &'a ListedAsset,
        new: &'a ListedAsset,
        asset: &Asset,
        plan: &Plan<'_>,
    ) -> Vec<Difference> {
        let props = [&*old.props, &*new.props];
        let part_suffix = new.name.split_once('$').map_or("", |(_, suffix)| suffix);
        let key = (asset.defined_at(), asset.folder, part_suffix);
        if let Some(answer) = self.0.get(&key).filter(|answer| answer.props == props) {
            return answer.differences.clone();
        }
        let found = differences(&effective(old, plan), &effective(new, plan), asset.defined_at());
        if asset.rule().is_some() {
            self.0.insert(key, Answer { props, differences: found.clone() });
        }
        found
    }
}

/// The settings that count on the plan's target. A `name:t` that names the source says nothing more.
fn effective(asset: &ListedAsset, plan: &Plan<'_>) -> Block {
    let mut settings = plan::without_routing(&asset.props);
    if let Some(exporter) = classes::exporter(plan.project.preset, &asset.class) {
        settings = exporter.settings(&asset.name, settings, &plan.target);
    }
    if settings.str("name").is_some_and(|name| asset.source.rsplit('/').next() == Some(name)) {
        settings.remove_params("name");
    }
    settings
}

/// `owner` is the place to show for a key that is gone.
pub fn differences(old: &Block, new: &Block, owner: Option<Location>) -> Vec<Difference> {
    let mut old_keys = Keys::new();
    let mut new_keys = Keys::new();
    collect(old, "", &mut old_keys);
    collect(new, "", &mut new_keys);
    let gone = old_keys.keys().filter(|key| !new_keys.contains_key(*key));
    let mut found = Vec::new();
    for key in new_keys.keys().chain(gone) {
        let [before, now] = [&old_keys, &new_keys].map(|keys| keys.get(key).map(Vec::as_slice));
        let mut shown = [before, now].map(|params| params.map(|params| joined(params, plain_value)));
        if shown[0] == shown[1] {
            // The engine ignores a value of another type.
            shown = [before, now].map(|params| params.map(|params| joined(params, typed_value)));
        }
        let [old, new] = shown;
        if old != new {
            let at = now.and_then(|params| params.first()?.at).or(owner);
            found.push(Difference { aspect: Aspect::Setting, key: Some(key.clone()), old, new, at });
        }
    }
    found
}

fn collect<'a>(block: &'a Block, path: &str, keys: &mut Keys<'a>) {
    for param in &block.params {
        keys.entry(format!("{path}{}", readable(&param.name))).or_default().push(param);
    }
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    for child in &block.blocks {
        let count = counts.entry(&child.name).or_default();
        *count += 1;
        let number = if *count == 1 { String::new() } else { format!("[{count}]") };
        let child_path = format!("{path}{}{number}", readable(&child.name));
        collect(child, &format!("{child_path}/"), keys);
        if child.is_empty() {
            keys.entry(child_path).or_default();
        }
    }
}

fn joined(params: &[&Param], show: fn(&Value) -> String) -> String {
    if params.is_empty() {
        return "{}".to_owned();
    }
    params.iter().map(|param| show(&param.value)).collect::<Vec<_>>().join("; ")
}

fn plain_value(value: &Value) -> String {
    match value.as_str() {
        Some(text) if !text.is_empty() => readable(text).into_owned(),
        _ => write::value(value),
    }
}

fn typed_value(value: &Value) -> String {
    format!("{}={}", value.kind().spelling(), plain_value(value))
}
