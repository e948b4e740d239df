//! Holds the manual's tables of keys to the classes. `INSTA_UPDATE=always cargo test manual` writes them anew.
//!
//! A table stands between `<!-- keys: TITLE -->` and `<!-- end of keys -->`, on any page of `docs/`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use regex::{Captures, Regex};

use super::{Keys, PLATFORM, Shape};
use crate::blk::write;
use crate::classes;

type Tables = BTreeMap<&'static str, String>;

/// Adds the tables of a list and of all that it holds. Gives the rows of a list that has no table of its own.
fn collect(keys: &Keys, blocks_around: &[&str], tables: &mut Tables) -> String {
    if let Some(title) = keys.title {
        if tables.contains_key(title) {
            return String::new();
        }
        tables.insert(title, String::new());
    }
    let blocks_around = if keys.title.is_some() { &[] } else { blocks_around };
    let mut rows = String::new();
    for entry in keys.own {
        let name = entry.key.name();
        match entry.key.shape() {
            Shape::Param { kind, default, words, .. } => {
                let default = default.map(|value| format!("`{}`", write::value(&value))).unwrap_or_default();
                let words: Vec<_> = words.iter().map(|word| format!("`{word}`")).collect();
                let choice = if words.is_empty() { String::new() } else { format!(". One of {}", words.join(", ")) };
                let help = if entry.help.is_empty() { String::new() } else { format!("{}{choice}", entry.help) };
                rows += &row(&format!("{name}:{}", kind.spelling()), blocks_around, &default, &help);
            }
            Shape::Child(inner) => {
                let shown = if name == PLATFORM { "PLATFORM" } else { name };
                rows += &row(&format!("{shown}{{}}"), blocks_around, "", entry.help);
                let inner_rows = inner.map(|inner| collect(inner, &[blocks_around, &[name]].concat(), tables));
                // A platform's block repeats keys that have their rows already.
                rows += &inner_rows.filter(|_| name != PLATFORM).unwrap_or_default();
            }
        }
    }
    for other in keys.like {
        rows += &collect(other, blocks_around, tables);
    }
    let Some(title) = keys.title else { return rows };
    tables.insert(title, format!("| Key | Default | Effect |\n|---|---|---|\n{rows}"));
    String::new()
}

/// A key with no help has no row, since that of a key beside it covers it.
fn row(key: &str, blocks_around: &[&str], default: &str, help: &str) -> String {
    if help.is_empty() {
        return String::new();
    }
    let key = blocks_around.iter().rev().fold(key.to_owned(), |inner, block| format!("{block}{{ {inner} }}"));
    let [default, help] = [default, help.trim()].map(|cell| cell.replace('|', "\\|"));
    format!("| `{key}` | {default} | {help} |\n")
}

#[test]
fn the_manual_has_every_table_once_and_none_is_stale() {
    let mut tables = Tables::new();
    for class in classes::all(None) {
        for keys in [class.properties, class.settings].iter().chain(class.other_keys) {
            let rows = collect(keys, &[], &mut tables);
            assert!(rows.is_empty(), "these keys of {} need a title:\n{rows}", class.name);
        }
    }
    let table = Regex::new(r"(?s)<!-- keys: (.*?) -->\n.*?<!-- end of keys -->").unwrap();
    for page in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs")).unwrap() {
        let path = page.unwrap().path();
        let Ok(old) = fs::read_to_string(&path) else { continue };
        let new = table.replace_all(&old, |found: &Captures<'_>| {
            let title = &found[1];
            let rows = tables.remove(title).unwrap_or_else(|| panic!("`{title}` is no list of keys, or comes twice"));
            format!("<!-- keys: {title} -->\n{rows}<!-- end of keys -->")
        });
        if new != old {
            assert!(std::env::var_os("INSTA_UPDATE").is_some_and(|mode| mode == "always"), "{path:?} is stale");
            fs::write(&path, new.as_bytes()).unwrap();
        }
    }
    assert_eq!(Vec::from_iter(tables.keys()), [&""; 0], "no page has these tables");
}
