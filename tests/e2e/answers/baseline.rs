//! `export --baseline`, and the reports that show growth and budgets.

use serde_json::Value;

use super::budgets::set_budget;
use super::{commit, git, village};
use crate::fixture::{Scratch, noise};

/// A fresh checkout with last night's report.
fn next_night() -> Scratch {
    let scratch = village();
    scratch.ok(&["export", "--report", "last.json"]);
    scratch.sources_only()
}

#[test]
fn a_fresh_checkout_shows_true_growth_and_the_download() {
    let scratch = next_night();
    let last: Value = serde_json::from_str(&scratch.text("last.json")).unwrap();
    scratch.write("assets/town/wall.png", noise(128, 1)).remove_folder("assets/signs");
    let run = scratch.ok(&["export", "--baseline", "last.json", "--json"]);
    let target = &run.json()["targets"][0];
    let changed = ["town", "town-hq"].map(|pack| scratch.read(&format!("game/res/{pack}.dxp.bin")).len());
    assert_eq!(target["download_size"], changed[0] + changed[1]);
    assert_eq!(target["previous_size"], last["targets"][0]["size"]);
    assert_eq!(super::names(&target["dropped_assets"]), super::set("sign:tex sign$hq:tex"));
    assert_eq!(target["gone"][1]["path"], "game/res/signs.dxp.bin");
    for asset in run.assets() {
        let is_edited = asset["name"].as_str().unwrap().starts_with("wall");
        assert!(asset["previous_size"].is_u64() && (is_edited || asset["previous_size"] == asset["size"]), "{asset}");
    }
    // The baseline counts, and not the build that is now here.
    set_budget(&scratch, "pack:t=\"*\"; maxGrowth:t=\"100\"");
    scratch.fails(&["export", "--baseline", "last.json"]).says(&["`town-hq.dxp.bin` has grown by", "to download"]);
}

#[test]
fn a_pack_of_the_same_size_but_other_content_is_downloaded() {
    let scratch = Scratch::two_packs();
    scratch.write("assets/two/c.png", noise(8, 1)).ok(&["export", "--report", "last.json"]);
    let before = scratch.read("game/res/two.dxp.bin");
    let scratch = scratch.sources_only();
    scratch.rename("assets/two/c.png", "assets/two/d.png");
    let report = scratch.ok(&["export", "--baseline", "last.json", "--report", "last.json", "--json"]).json();
    assert_eq!(scratch.read("game/res/two.dxp.bin").len(), before.len());
    assert_eq!(report["targets"][0]["download_size"], before.len());
}

#[test]
fn a_report_without_hashes_serves_too() {
    let scratch = next_night();
    let lines = scratch.text("last.json");
    let lines = lines.lines().filter(|line| !line.contains("\"hash\"") && !line.contains("\"partial\""));
    scratch.write("last.json", lines.collect::<String>());
    assert_eq!(scratch.ok(&["export", "--baseline", "last.json", "--json"]).json()["targets"][0]["download_size"], 0);
}

#[test]
fn a_baseline_that_cannot_serve_stops_the_build_before_it_writes() {
    let scratch = next_night();
    let report = scratch.text("last.json");
    scratch.write("cut.json", &report[..200]).write("list.json", scratch.ok(&["list", "--json"]).stdout);
    scratch.write("dry.json", scratch.ok(&["export", "--dry-run", "--json"]).stdout);
    scratch.write("part.json", scratch.copy().ok(&["export", "--pack", "town", "--json"]).stdout);
    scratch.write("draft.json", scratch.copy().ok(&["export", "--draft", "--json"]).stdout);
    let files = scratch.files("");
    let faults = [
        ("cut.json", "is cut short"),
        ("list.json", "is not a JSON report"),
        ("dry.json", "dry run"),
        ("part.json", "a part of"),
        ("draft.json", "a draft"),
        ("none.json", "cannot read"),
    ];
    for (name, cause) in faults {
        scratch.fails(&["export", "--baseline", name, "--report", "new.md"]).says(&[name, cause]);
    }
    scratch
        .fails(&["export", "--baseline", "last.json", "--platform", "iOS"])
        .says(&["it has PC, and nothing for iOS"]);
    assert!(scratch.files("") == files);
}

#[test]
fn only_a_whole_build_replaces_the_baseline() {
    let scratch = next_night();
    let report = scratch.text("last.json");
    let nightly = ["export", "--baseline", "last.json", "--report", "./last.json"];
    for options in [&["--dry-run"][..], &["--draft"], &["--pack", "town"], &["--platform", "iOS"]] {
        scratch.run(&[&nightly, options].concat()).says(&["the baseline is kept"]);
    }
    scratch.write("assets/town/.folder.blk", "open{").fails(&nightly).says(&["the baseline is kept"]);
    assert_eq!(scratch.text("last.json"), report);
    scratch.remove("assets/town/.folder.blk").ok(&nightly);
    assert_ne!(scratch.text("last.json"), report);
}

#[test]
fn a_pack_that_failed_for_some_nights_has_not_grown() {
    let mut scratch = next_night();
    let sign = scratch.read("assets/signs/sign.png");
    let nightly = ["export", "--baseline", "last.json", "--report", "last.json", "--json"];
    for _ in 0..2 {
        scratch.write("assets/signs/sign.png", "damaged").fails(&nightly);
        scratch = scratch.sources_only();
    }
    set_budget(&scratch, "pack:t=\"*\"; maxGrowth:t=\"1\"");
    let report = scratch.write("assets/signs/sign.png", sign).ok(&nightly).json();
    let target = &report["targets"][0];
    assert_eq!((&target["previous_size"], &target["download_size"]), (&target["size"], &0.into()));
}

#[test]
fn the_summary_and_the_sarif_log_have_the_budgets_and_replace_only_themselves() {
    let scratch = next_night();
    set_budget(&scratch, "class:t=tex; maxSize:t=\"300\"");
    scratch.write("assets/town/@all [x](y).png", noise(128, 1)).write("notes.md", "# Mine");
    for _ in 0..2 {
        scratch.fails(&["export", "--baseline", "last.json", "--report", "r.md", "--report", "r.sarif"]);
    }
    let summary = scratch.text("r.md");
    for part in [
        "**Failed**",
        "Baseline: `last.json`",
        "| error | over-budget |",
        "| `the asset @all [x](y)$hq` | maxSize |",
        "make a download of",
    ] {
        assert!(summary.contains(part), "{part} is missing from {summary}");
    }
    let log: Value = serde_json::from_str(&scratch.text("r.sarif")).unwrap();
    let result = &log["runs"][0]["results"][0];
    assert_eq!(result["ruleId"], "over-budget");
    assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "application.blk");
    scratch.fails(&["export", "--report", "notes.md"]).says(&["the report cannot go here"]);
}

#[test]
fn the_page_has_the_date_the_revision_and_each_texture_with_its_format() {
    let scratch = village();
    let has_git = commit(&scratch, "");
    scratch.write("assets/town/wall.png", super::texture(9)).ok(&["export", "--report", "r.html"]);
    let page = scratch.text("r.html");
    assert!(regex::Regex::new(r"Date: 20\d\d-\d\d-\d\d \d\d:\d\d UTC").unwrap().is_match(&page));
    assert!(regex::Regex::new(r"<td>wall\$hq<td>tex<td>\d+ B<td>DXT1<td>128x4<").unwrap().is_match(&page));
    for link in page.split("href=\"#").skip(1) {
        assert!(page.contains(&format!("id=\"{}\"", link.split('"').next().unwrap())));
    }
    if has_git {
        let head = git(&scratch, "", &["rev-parse", "HEAD"]).unwrap();
        assert!(page.contains(&format!("Revision: {} on main, with local changes", &head[..12])));
    }
}
