//! `blkbuild pack diff` for two folders.

use std::path::Path;

use serde_json::{Value, json};

use super::diff;
use crate::cli::output::{BAD, BOLD, Console, GOOD, NOTICE, styled};
use crate::diagnostic::Result;
use crate::files;
use crate::inspect::Pack;
use crate::inspect::diff::Diff;
use crate::inspect::outputs::{self, Output, Pair};
use crate::text::{counted, readable};

const LISTS: [&str; 4] = ["added", "removed", "changed", "diagnostics"];

/// The JSON is that of two packs, with the `file` in each entry, and with `files` for the files themselves.
struct Totals {
    json: Value,
    /// Of assets: added, removed, changed and unchanged.
    counts: [usize; 4],
    files: Vec<Value>,
}

/// Returns whether anything differs.
pub fn run(old: &Path, new: &Path, console: &mut Console) -> Result<bool> {
    let pairs = outputs::pairs(old, new)?;
    let json = Value::Object(LISTS.into_iter().map(|list| (list.to_owned(), json!([]))).collect());
    let mut totals = Totals { json, counts: [0; 4], files: Vec::new() };
    for pair in &pairs {
        if let Err(error) = compare(pair, &mut totals, console) {
            totals.extend("diagnostics", pair, json!([error.to_json(&console.root)]));
            console.report(&[error]);
        }
    }
    let differs = !totals.files.is_empty();
    let [added, removed, changed, unchanged] = totals.counts;
    if console.json {
        totals.json["unchanged"] = unchanged.into();
        totals.json["files"] = totals.files.into();
        console.json(&totals.json);
    } else {
        let files = format!("differences in {} of {}", totals.files.len(), counted(pairs.len(), "file"));
        console
            .line(format_args!("{added} added, {removed} removed, {changed} changed, {unchanged} unchanged; {files}"));
    }
    Ok(differs)
}

impl Totals {
    fn extend(&mut self, list: &str, pair: &Pair, entries: Value) {
        let (Some(known), Value::Array(entries)) = (self.json[list].as_array_mut(), entries) else { return };
        for mut entry in entries {
            if entry.get("file").is_none() {
                entry["file"] = readable(&pair.name).into();
            }
            known.push(entry);
        }
    }

    fn note_file(&mut self, pair: &Pair, console: &mut Console) {
        let (style, status) = match (&pair.old, &pair.new) {
            (None, _) => (GOOD, "added"),
            (_, None) => (BAD, "removed"),
            _ => (NOTICE, "changed"),
        };
        self.files.push(json!({"file": readable(&pair.name), "status": status}));
        if !console.json {
            console.line(format_args!("{} {}", styled(style, status), styled(BOLD, &pair.name)));
        }
    }
}

fn compare(pair: &Pair, totals: &mut Totals, console: &mut Console) -> Result<()> {
    if pair.kind != Output::Pack {
        let read = |path: &Option<_>| {
            path.as_deref().map(|path| files::read_limited(path, files::MAX_SOURCE_SIZE)).transpose()
        };
        if read(&pair.old)? != read(&pair.new)? {
            totals.note_file(pair, console);
        }
        return Ok(());
    }
    let old = pair.old.as_deref().map(Pack::open).transpose()?;
    let new = pair.new.as_deref().map(Pack::open).transpose()?;
    let found = match (&old, &new) {
        (Some(old), Some(new)) => crate::inspect::diff::diff(old, new)?,
        _ => Diff {
            added: new.iter().flat_map(|pack| &pack.entries).collect(),
            removed: old.iter().flat_map(|pack| &pack.entries).collect(),
            ..Diff::default()
        },
    };
    let counts = [found.added.len(), found.removed.len(), found.changed.len(), found.unchanged];
    for (total, count) in totals.counts.iter_mut().zip(counts) {
        *total += count;
    }
    if !found.is_empty() || old.is_none() || new.is_none() {
        totals.note_file(pair, console);
    }
    if console.json {
        let mut json = diff::to_json(&found, console);
        for list in LISTS {
            totals.extend(list, pair, json[list].take());
        }
    } else {
        diff::print_entries(&found, console);
    }
    console.report(&found.diagnostics);
    Ok(())
}
