//! The local cache keeps what is in use, and drops the rest by age and by size. Days pass by setting files' times back.

use std::fs::File;
use std::time::Duration;

use crate::fixture::{Run, Scratch, picture, rule};

const STATE: &str = "develop/.cache/blkbuild";

fn let_days_pass(scratch: &Scratch, days: u64) {
    for name in scratch.files(STATE).keys() {
        let file = File::options().write(true).open(scratch.path(&format!("{STATE}/{name}"))).unwrap();
        let modified = file.metadata().unwrap().modified().unwrap();
        file.set_modified(modified - Duration::from_secs(days * 24 * 60 * 60)).unwrap();
    }
}

/// The number of results, and of lists of reads.
fn entries(scratch: &Scratch) -> [usize; 2] {
    ["results", "reads"].map(|shelf| scratch.files(&format!("{STATE}/{shelf}")).len())
}

fn bytes(scratch: &Scratch, part: &str) -> u64 {
    scratch.ok(&["cache", "stats", "--json"]).json()[part]["bytes"].as_u64().unwrap()
}

/// Three textures in use, and `count` results that are not. The last `a` is `picture(100 + count)`.
fn after_edits(count: u32) -> Scratch {
    let scratch = Scratch::two_packs();
    for edit in 0..=count {
        scratch.write("assets/one/a.png", picture(100 + edit)).ok(&["export"]);
    }
    scratch
}

#[test]
fn an_export_drops_what_nothing_has_used_for_30_days() {
    let scratch = after_edits(3);
    let_days_pass(&scratch, 29);
    scratch.ok(&["export"]);
    assert_eq!(entries(&scratch), [6, 6]);
    // Going back uses an old result again.
    assert_eq!(scratch.write("assets/one/a.png", picture(100)).ok(&["export", "--json"]).with_status("cached"), ["a"]);
    scratch.write("assets/one/a.png", picture(103)).ok(&["export"]);
    let_days_pass(&scratch, 2);
    scratch.ok(&["export", "--dry-run"]);
    assert_eq!(entries(&scratch), [6, 6]);
    scratch.ok(&["export"]);
    assert_eq!(entries(&scratch), [4, 4]);
}

#[test]
fn a_result_counts_as_used_for_as_long_as_its_pack_is_up_to_date() {
    let scratch = after_edits(0);
    for _ in 0..3 {
        let_days_pass(&scratch, 60);
        scratch.ok(&["export"]);
    }
    assert_eq!(scratch.write("assets/one/a.png", picture(7)).ok(&["export", "--json"]).with_status("built"), ["a"]);
    let_days_pass(&scratch, 2);
    scratch.ok(&["export"]);
    assert_eq!(scratch.write("assets/one/a.png", picture(100)).ok(&["export", "--json"]).with_status("cached"), ["a"]);
}

#[test]
fn a_target_stops_counting_90_days_after_its_last_build() {
    let scratch = Scratch::two_packs();
    scratch.write("assets/.folder.blk", rule("png", "tex", "convert:b=yes; fmt:t=\"ARGB\""));
    let export = |platform| scratch.ok(&["export", "--platform", platform, "--json"]);
    // The second target comes after the day's pruning, and changes nothing, and must still count as built.
    for _ in 0..3 {
        export("PC");
        export("iOS");
        let_days_pass(&scratch, 80);
    }
    export("PC");
    assert_eq!(entries(&scratch), [6, 6]);
    let_days_pass(&scratch, 11);
    export("PC");
    assert_eq!(entries(&scratch), [3, 3]);
    assert_eq!(export("iOS").with_status("up_to_date"), ["a", "b", "c"]);
}

#[test]
fn an_export_keeps_to_the_size_but_never_drops_what_is_in_use() {
    let scratch = after_edits(0);
    let max_size = 2 * bytes(&scratch, "in_use");
    for edit in 0..8 {
        scratch.write("assets/one/a.png", picture(edit + 10)).ok(&[
            "export",
            "--cache-max-size",
            &max_size.to_string(),
        ]);
        assert!(bytes(&scratch, "total") <= max_size);
    }
    assert!(entries(&scratch)[0] > 3);
    Run::of(scratch.command(&["export"]).env("BLKBUILD_CACHE_MAX_SIZE", "")).expect_code(0);
    assert!(entries(&scratch)[0] > 3);
    Run::of(scratch.command(&["export"]).env("BLKBUILD_CACHE_MAX_SIZE", "0")).expect_code(0);
    assert_eq!(entries(&scratch), [3, 3]);
}

#[test]
fn an_export_looks_through_the_cache_only_once_a_day() {
    let scratch = after_edits(0);
    let stray = format!("{STATE}/results/00/{}", "0".repeat(62));
    scratch.write(&stray, "old");
    File::options().write(true).open(scratch.path(&stray)).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    scratch.write("assets/one/a.png", picture(7)).ok(&["export"]);
    assert!(scratch.exists(&stray));
    scratch.ok(&["cache", "prune"]);
    assert!(!scratch.exists(&stray));
    assert_eq!(entries(&scratch), [4, 4]);
}

#[test]
fn a_machine_that_builds_only_shards_prunes_too_and_spares_what_others_may_be_using() {
    let scratch = Scratch::two_packs();
    let shard = || scratch.ok(&["export", "--shard", "1/1", "--cache-max-size", "0"]);
    let unfinished = format!("{STATE}/results/00/.blkbuild-killed.partial");
    scratch.write(&unfinished, "half");
    shard();
    scratch.write("assets/one/a.png", picture(7));
    shard();
    assert_eq!(entries(&scratch), [5, 4]);
    let_days_pass(&scratch, 2);
    shard();
    assert_eq!(entries(&scratch), [3, 3]);
    assert!(!scratch.exists(&unfinished));
}

#[test]
fn prune_removes_all_that_is_unused_before_anything_in_use() {
    let scratch = after_edits(5);
    let in_use = bytes(&scratch, "in_use");
    let pruned = scratch.ok(&["cache", "prune", "--json", "--max-size", &in_use.to_string()]).json();
    assert_eq!([&pruned["removed"]["entries"], &pruned["in_use"]["entries"]], [5, 3]);
    assert_eq!(entries(&scratch), [3, 3]);
    // A renamed texture is found through its list of reads.
    scratch.write("assets/one/renamed.png", picture(2)).remove("assets/one/b.png");
    assert_eq!(scratch.ok(&["export", "--json"]).with_status("cached"), ["renamed"]);
}

#[test]
fn an_emptied_cache_keeps_its_records_and_costs_only_the_packs_that_change() {
    let scratch = after_edits(1);
    scratch.write(&format!("{STATE}/results/notes.txt"), "mine");
    let_days_pass(&scratch, 400);
    assert_eq!(scratch.ok(&["cache", "prune", "--json", "--max-size", "0"]).json()["total"]["bytes"], 0);
    assert!(scratch.exists(&format!("{STATE}/owned")) && scratch.exists(&format!("{STATE}/results/notes.txt")));
    assert_eq!(scratch.ok(&["export", "--json"]).with_status("up_to_date"), ["a", "b", "c"]);
    assert_eq!(
        scratch.write("assets/one/a.png", picture(7)).ok(&["export", "--json"]).with_status("built"),
        ["a", "b"]
    );
}
