//! `blkbuild{ budget{} }`.

use serde_json::Value;

use super::{PACKAGES, village};
use crate::fixture::{Scratch, application, noise, picture};

pub fn set_budget(scratch: &Scratch, budget: &str) {
    scratch.write("application.blk", format!("blkbuild{{\n  budget{{ {budget} }}\n}}\n{}", application(PACKAGES, "")));
}

fn over(report: &Value) -> Vec<&str> {
    let budgets = report["targets"][0]["budgets"].as_array().unwrap_or_else(|| panic!("{report}"));
    budgets.iter().filter(|budget| budget["over"] == true).map(|budget| budget["name"].as_str().unwrap()).collect()
}

#[test]
fn over_budget_the_packs_are_written_and_the_build_fails_until_it_is_within() {
    let scratch = village();
    scratch.write("assets/dlc/big.png", noise(128, 1));
    set_budget(&scratch, "package:t=\"*\"; maxSize:t=\"100\"");
    let report = scratch.fails(&["export", "--json"]).json();
    let size: usize = scratch
        .files("game/res")
        .iter()
        .filter(|(name, _)| name.ends_with(".grp") || name.ends_with(".dxp.bin"))
        .map(|(_, bytes)| bytes.len())
        .sum();
    let finding = &report["diagnostics"][0];
    assert_eq!((&finding["rule"], &finding["line"], over(&report)), (&"over-budget".into(), &2.into(), vec!["*"]));
    assert_eq!(report["targets"][0]["budgets"][0]["used"], size);
    // A build with nothing to do, and one of a single pack, judge the same whole.
    for options in [&[][..], &["--pack", "town"]] {
        set_budget(&scratch, &format!("package:t=\"*\"; maxSize:i={}", size - 1));
        scratch.fails(&[&["export"], options].concat()).says(&["the root package takes", "1 B over its budget"]);
        set_budget(&scratch, &format!("package:t=\"*\"; maxSize:t=\"{size}\""));
        scratch.ok(&[&["export"], options].concat());
    }
}

#[test]
fn packs_and_assets_are_each_held_to_the_limit() {
    let scratch = village();
    scratch.write("assets/dlc/big.png", noise(128, 1));
    let cases = [
        ("pack:t=\"*-hq\"; maxSize:t=\"1K\"", vec!["dlc/dlc-hq.dxp.bin"]),
        ("pack:t=\"dlc/dlc-hq.dxp.bin\"; maxSize:t=\"1K\"", vec!["dlc/dlc-hq.dxp.bin"]),
        ("class:t=\"tex\"; maxSize:t=\"4 KiB\"", vec!["big$hq"]),
        ("class:t=\"tex\"; maxMemory:t=\"8192\"", vec![]),
        ("class:t=\"tex\"; maxMemory:t=\"8191\"", vec!["big$hq"]),
        ("package:t=\"d*\"; maxMemory:t=\"10.5k\"", vec!["dlc"]),
        ("pack:t=\"props\"; maxMemory:t=\"100\"", vec!["props.grp"]),
        ("pack:t=\"props\"; maxMemory:t=\"100\"; platform:t=iOS", vec![]),
    ];
    for (budget, expected) in cases {
        set_budget(&scratch, budget);
        let report = scratch.run(&["export", "--json"]).expect_code(i32::from(!expected.is_empty())).json();
        assert_eq!(over(&report), expected, "{budget}");
    }
}

#[test]
fn growth_counts_from_the_last_build_and_a_moved_asset_is_none() {
    let scratch = village();
    set_budget(&scratch, "package:t=\"*\"; maxGrowth:t=\"5%\"");
    scratch.ok(&["export"]).says(&["growth is not checked", "--baseline"]);
    scratch.rename("assets/town", "assets/city").ok(&["export"]);
    scratch.write("assets/city/wall.png", noise(128, 1)).fails(&["export"]).says(&["has grown by"]);
    set_budget(&scratch, "class:t=tex; maxGrowth:t=\"5%\"");
    scratch.write("assets/city/new.png", picture(5)).ok(&["export"]);
}

#[test]
fn a_dry_run_is_not_judged_and_a_draft_is_only_warned_of() {
    let scratch = village();
    set_budget(&scratch, "package:t=\"*\"; maxSize:t=\"1\"");
    scratch.ok(&["export", "--dry-run"]);
    scratch.ok(&["export", "--draft"]).says(&["warning: as a draft"]);
}

#[test]
fn no_slip_switches_a_budget_off() {
    let scratch = village();
    let slips = [
        ("package:t=\"*\"; maxsize:t=\"1G\"", "did you mean `maxSize`?"),
        ("package:t=\"*\"; maxSize:t=\"1,5G\"", "write a size such as"),
        ("package:t=\"*\"; maxSize:t=\"5%\"", "only maxGrowth takes a share"),
        ("package:t=\"*\"; maxSize:i=-1", "write a size such as"),
        ("package:t=\"*\"; maxSize:t=\"1G\"; maxSize:t=\"2G\"", "twice"),
        ("package:t=\"*\"", "needs `maxSize:t`"),
        ("package:t=\"*\"; pack:t=town; maxSize:t=\"1G\"", "exactly one of"),
        ("pack:t=town; maxSize:t=\"1G\"; platform:t=Win", "no destination for `Win`"),
        ("class:t=rendInts; maxSize:t=\"1G\"", "did you mean `rendInst`?"),
    ];
    for (budget, advice) in slips {
        set_budget(&scratch, budget);
        scratch.fails(&["export"]).says(&[advice, "application.blk:2"]);
    }
    scratch.fails(&["check"]).says(&["did you mean `rendInst`?"]);
    let budget = "blkbuild{ budget{ pack:t=town; maxSize:t=\"1G\"; } }";
    let at_top = [
        budget.replace("blkbuild", "blkBuild"),
        budget.replace("blkbuild", "budgets"),
        "budget{ pack:t=town; maxsize:t=\"1G\"; }".to_owned(),
    ];
    for settings in at_top.map(|budget| application("", "") + &budget).into_iter().chain([application(budget, "")]) {
        scratch.write("application.blk", settings).fails(&["export"]).says(&["is not read here"]);
    }
    assert!(!scratch.exists("game"));
    set_budget(&scratch, "pack:t=twon; maxSize:t=\"1G\"");
    for command in ["check", "export"] {
        scratch.ok(&[command]).says(&["holds for nothing", "did you mean `town`?"]);
    }
}
