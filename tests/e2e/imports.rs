//! The table of modules in `docs/architecture.md` is true: each imports only what its row allows.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::Regex;

use crate::fixture::files_below;

fn quoted_names(cell: &str) -> BTreeSet<String> {
    cell.split('`').skip(1).step_by(2).map(String::from).collect()
}

/// Each module with those that it may import. A row may name only modules of the rows above it.
fn allowed_imports(page: &str) -> BTreeMap<String, BTreeSet<String>> {
    let table = page.lines().skip_while(|line| !line.starts_with("| Module |")).skip(2);
    let mut allowed = BTreeMap::new();
    let mut open_to_all = BTreeSet::new();
    for row in table.take_while(|line| line.starts_with('|')) {
        let cells: Vec<_> = row.split('|').collect();
        let modules = quoted_names(cells[1]);
        if allowed.is_empty() {
            open_to_all = modules.clone();
        }
        let imports = quoted_names(cells[3]);
        for import in &imports {
            assert!(allowed.contains_key(import), "{modules:?} may not import `{import}`, which is not above it");
        }
        for module in modules {
            allowed.insert(module, &imports | &open_to_all);
        }
    }
    allowed
}

#[test]
fn modules_import_only_what_the_architecture_page_allows() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let allowed = allowed_imports(&std::fs::read_to_string(root.join("docs/architecture.md")).unwrap());
    let path_from_root = Regex::new(r"\bcrate::(\w+|\{[^}]*\})").unwrap();
    let mut forbidden = BTreeSet::new();
    for (file, bytes) in files_below(&root.join("src")) {
        let module = file.split(['/', '.']).next().unwrap();
        if !file.ends_with(".rs") || ["lib", "main"].contains(&module) {
            continue;
        }
        let may_import = allowed.get(module).unwrap_or_else(|| panic!("the table has no row for `{module}`"));
        for found in path_from_root.captures_iter(&String::from_utf8(bytes).unwrap()) {
            for path in found[1].trim_matches(['{', '}']).split(',') {
                let import = path.trim().split("::").next().unwrap();
                if import != module && allowed.contains_key(import) && !may_import.contains(import) {
                    forbidden.insert(format!("{file} imports {import}"));
                }
            }
        }
    }
    assert!(forbidden.is_empty(), "{forbidden:#?}");
}

/// Otherwise `check` would call the key unknown, and the manual would lack it.
#[test]
fn dagor_classes_read_keys_only_through_their_declarations() {
    let by_name =
        Regex::new(r#"\.(value|str|int|real|bool|block|child|strings|blocks_named|params_named)\("\w+""#).unwrap();
    assert!(by_name.is_match(r#"settings.str("fmt")"#));
    for (file, bytes) in files_below(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src/classes/dagor")) {
        let source = String::from_utf8_lossy(&bytes);
        let without_tests = source.split("#[cfg(test)]").next().unwrap();
        assert_eq!(by_name.find(without_tests).map(|found| found.as_str()), None, "in {file}");
    }
}
