//! Seeded mutation fuzzing of our parsers. `cargo test` runs a fixed number of inputs, and `run.sh` runs for a time.
//!
//! Each target runs in one worker process, which notes each input in a journal before it tries it. So the input
//! survives what no handler could catch: a stack overflow, a failed allocation or an endless loop.

mod journal;
mod languages;
mod mutate;
mod project;
mod seeds;
mod supervisor;
mod targets;
mod worker;

use std::path::PathBuf;
use std::time::Duration;

use supervisor::Campaign;
use targets::{FAULTY, TARGETS, Target};

fn setting<T: std::str::FromStr>(name: &str) -> Option<T> {
    let text = std::env::var(format!("BLKBUILD_FUZZ_{name}")).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("BLKBUILD_FUZZ_{name} cannot be `{text}`")))
}

fn target_named(name: &str) -> &'static Target {
    let found = TARGETS.iter().chain(FAULTY).find(|target| target.name == name);
    found.unwrap_or_else(|| panic!("there is no target `{name}`"))
}

fn finds_folder() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("target/fuzz")
}

#[test]
fn every_parser_survives_mutated_input() {
    for target in TARGETS {
        let outcome = Campaign::quick(target, finds_folder()).run();
        assert!(outcome.finds.is_empty(), "{outcome}");
        assert!(outcome.executions == target.quick_runs && outcome.accepted > 0, "{outcome}");
    }
}

#[test]
fn each_kind_of_fault_is_found_and_its_input_saved() {
    for (target, kind) in FAULTY.iter().zip(["panic", "hang", "memory", "crash"]) {
        let folder = tempfile::tempdir().unwrap();
        let campaign = Campaign { hang: Duration::from_millis(500), ..Campaign::quick(target, folder.path().into()) };
        let outcome = campaign.run();
        let [find] = &outcome.finds[..] else { panic!("{outcome}") };
        assert!(find.fault.starts_with(kind), "{outcome}");
        assert!(!std::fs::read(&find.input).unwrap().is_empty());
    }
}

#[test]
#[ignore = "run.sh starts it"]
fn list() {
    TARGETS.iter().for_each(|target| println!("target: {}", target.name));
}

#[test]
#[ignore = "run.sh starts it"]
fn long_run() {
    let Some(name) = setting::<String>("TARGET") else { return };
    let campaign = Campaign {
        runs: u64::MAX,
        time: Duration::from_secs(setting("SECONDS").unwrap_or(600)),
        ..Campaign::quick(target_named(&name), finds_folder())
    };
    let outcome = campaign.run();
    println!("{outcome}");
    assert!(outcome.finds.is_empty());
}

#[test]
#[ignore = "the supervisor starts it"]
fn work() {
    if let (Some(name), Some(folder), Some(runs)) = (setting::<String>("TARGET"), setting("FOLDER"), setting("RUNS")) {
        worker::work(target_named(&name), folder, runs);
    }
}
