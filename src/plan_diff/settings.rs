//! The differences between two trees of settings, key by key.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::{Aspect, Difference};
use crate::blk::{Block, Param, Value, write};
use crate::diagnostic::Location;
use crate::text::readable;

/// The parameters of one name, by a path such as `fmt` or `lod[2]/range`. A block with nothing in it has none.
type Keys<'a> = IndexMap<String, Vec<&'a Param>>;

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
