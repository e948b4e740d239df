//! Kills, full disks and runs that overlap.

use std::collections::BTreeMap;

use crate::fixture::{Scratch, noise, rule};

type Files = BTreeMap<String, Vec<u8>>;

fn fill(scratch: &Scratch, seed: u32) {
    for number in 0..12 {
        scratch.write(&format!("assets/p{}/t{number}.png", number % 4), noise(32, seed + number));
    }
}

/// A project whose every pack is stale, with its output as it is and as it will be.
fn all_stale() -> (Scratch, Files, Files) {
    let scratch =
        Scratch::project(&format!("{}export{{ ddsxTexPack:t=\"*name_src\"; }}", rule("png", "tex", "convert:b=yes")));
    fill(&scratch, 0);
    scratch.ok(&["export"]);
    fill(&scratch, 100);
    let clean = scratch.sources_only();
    clean.ok(&["export"]);
    let (old, new) = (scratch.files("game"), clean.files("game"));
    (scratch, old, new)
}

#[track_caller]
fn assert_whole_and_finishable(scratch: &Scratch, old: &Files, new: &Files) {
    let left = scratch.files("game");
    for name in old.keys() {
        assert!(left[name] == old[name] || left[name] == new[name], "{name} is damaged");
    }
    scratch.ok(&["export"]);
    assert!(scratch.files("game") == *new);
    assert!(!scratch.files("").keys().any(|name| name.ends_with(".partial")));
}

#[cfg(debug_assertions)]
#[test]
fn a_kill_in_the_middle_of_writing_leaves_every_pack_whole() {
    let (stale, old, new) = all_stale();
    // Four packs and their list.
    for changes_made in 0..5 {
        let scratch = stale.copy();
        scratch.stopped_after(changes_made, &["export"]).unwrap().kill();
        let left = scratch.files("game");
        assert_eq!(new.iter().filter(|(name, bytes)| left[*name] == **bytes).count(), changes_made);
        assert!(left.keys().any(|name| name.ends_with(".partial")));
        assert_whole_and_finishable(&scratch, &old, &new);
    }
}

/// A limit on the size of files fails writes as a full disk does, and needs no privileges.
#[cfg(unix)]
#[test]
fn writes_that_fail_leave_every_pack_whole() {
    let (stale, old, new) = all_stale();
    // In blocks of 512 bytes: too little for anything, for a cache entry, and for a pack.
    for limit in [0, 4, 16] {
        let scratch = stale.copy();
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &format!("trap '' XFSZ; ulimit -f {limit}; exec \"$0\" export"), &crate::fixture::program()]);
        crate::fixture::Run::of(shell.current_dir(scratch.path(""))).expect_code(1).says(&["cannot"]);
        assert!(scratch.files("game") == old);
        assert_whole_and_finishable(&scratch, &old, &new);
    }
}

#[test]
fn runs_that_overlap_take_turns() {
    let (scratch, _, new) = all_stale();
    let runs = std::thread::scope(|scope| {
        [(); 3].map(|()| scope.spawn(|| scratch.ok(&["export", "--json"]))).map(|run| run.join().unwrap())
    });
    assert_eq!(runs.iter().map(|run| run.with_status("built").len()).sum::<usize>(), 12);
    assert!(scratch.files("game") == new);
}
