//! The manual is true: its commands run and print what it shows, its examples build, and its links lead somewhere.

use std::collections::BTreeSet;
use std::path::Path;

use regex::Regex;

use crate::fixture::files_below;
use crate::page::{self, Reader};

#[test]
fn the_guide_can_be_followed_from_an_empty_folder() {
    let guide = page::read("docs/guide.md");
    let reader = Reader::follow(&guide);
    // One command needs git.
    assert!(reader.commands_run + 1 >= guide.matches("$ blkbuild ").count());
    for file in ["my-game/build/pc/res/heroes.grp", "my-game/report.html", "my-skin/loose/scout_winter_d.dds"] {
        assert!(reader.scratch.exists(file), "{file}");
    }
}

#[test]
fn files_go_to_the_packs_that_the_page_on_rules_names() {
    let rules = page::read("docs/rules.md");
    let Reader { scratch, commands_run, .. } = Reader::follow(&rules);
    assert_eq!(commands_run, rules.matches("$ blkbuild ").count());

    let row = Regex::new(r#"(?m)^\| `("[^"]*")` \| `([\w./]+)` \|"#).unwrap();
    let rows: Vec<_> = row.captures_iter(&rules).collect();
    assert_eq!(rows.len(), 5);
    for row in rows {
        scratch.write("demo/assets/town/.folder.blk", format!("export{{ ddsxTexPack:t={}; }}", &row[1]));
        let explained = scratch.ok(&["explain", "--project", "demo", "demo/assets/town/inn/sign.png"]);
        explained.says(&[&format!("goes to build/pc/res/{}", &row[2])]);
    }
}

#[test]
fn each_class_of_resource_has_an_example_that_builds() {
    let resources = page::read("docs/resources.md");
    let export = Reader::follow(&resources).scratch.ok(&["export", "--project", "demo", "--json"]);
    assert_eq!(export.json()["diagnostics"], serde_json::json!([]));
    let assets = export.assets();

    let row = Regex::new(r"(?m)^\| \[`(\w+)`\]\(#").unwrap();
    let classes: Vec<_> = row.captures_iter(&resources).map(|row| row[1].to_owned()).collect();
    assert!(classes.len() >= 12, "{classes:?}");
    for class in classes {
        let is_shown = |source: &str| resources.lines().any(|line| line.strip_prefix("// ") == Some(source));
        let is_example =
            |asset: &serde_json::Value| asset["class"] == class && is_shown(asset["source"].as_str().unwrap());
        assert!(assets.iter().any(is_example), "no example of {class} was built");
    }
}

/// The anchors that GitHub gives to a page's headings.
fn anchors(page: &str) -> BTreeSet<String> {
    let headings = page.lines().filter(|line| line.starts_with('#'));
    let anchor = |heading: &str| {
        let mut anchor = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        anchor.retain(|letter| letter.is_alphanumeric() || matches!(letter, '-' | '_'));
        anchor
    };
    headings.map(anchor).collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut pages: Vec<_> = files_below(&root.join("docs")).into_keys().map(|name| format!("docs/{name}")).collect();
    pages.retain(|name| name.ends_with(".md"));
    pages.extend(["README.md".to_owned(), "CHANGELOG.md".to_owned()]);
    let link = Regex::new(r"\]\(([\w./-]*)(?:#([\w-]+))?\)").unwrap();
    let mut broken = Vec::new();
    for name in pages {
        for found in link.captures_iter(&page::read(&name)) {
            let own_path = root.join(&name);
            let target = if found[1].is_empty() { own_path } else { own_path.parent().unwrap().join(&found[1]) };
            let has_anchor = |anchor: &str| anchors(&std::fs::read_to_string(&target).unwrap()).contains(anchor);
            if !target.exists() || found.get(2).is_some_and(|anchor| !has_anchor(anchor.as_str())) {
                broken.push(format!("{name}: {}", &found[0]));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
