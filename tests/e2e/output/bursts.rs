//! An index and its packs change together, whatever stops the run. Only a debug build can be stopped at a given change.

use std::collections::BTreeMap;

use super::{ARCHIVE, changes};
use crate::fixture::{Scratch, application, picture};

type Files = BTreeMap<String, Vec<u8>>;

/// A project with a pack to replace, one to add in a new package and one to delete; its output now, and afterwards.
fn with_changes_ahead() -> (Scratch, Files, Files, usize) {
    let scratch = Scratch::two_packs();
    scratch.write("application.blk", application(ARCHIVE, "")).ok(&["export"]);
    scratch.write("assets/one/a.png", picture(9)).rename("assets/two", "assets/three");
    scratch.write("assets/three/.folder.blk", "export{ package:t=\"dlc\"; }");
    let finished = scratch.copy();
    let run = finished.ok(&["export", "--json"]);
    let count = changes(&run, "write").len() + changes(&run, "delete").len();
    assert_eq!(count, 5);
    let before = scratch.files("game");
    (scratch, before, finished.files("game"), count)
}

#[test]
fn a_change_that_fails_undoes_those_before_it() {
    let (ahead, before, after, count) = with_changes_ahead();
    for step in 0..=count {
        let scratch = ahead.copy();
        scratch.stopped_after(step, &["export"]).unwrap().fail().expect_code(1).says(&["the old file is kept"]);
        assert!(scratch.files("game") == before, "{step}");
        scratch.ok(&["export"]);
        assert!(scratch.files("game") == after, "{step}");
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_waits_for_the_end_of_a_burst() {
    let (ahead, before, after, count) = with_changes_ahead();
    for step in 0..=count {
        let scratch = ahead.copy();
        let mut stopped = scratch.stopped_after(step, &["export"]).unwrap();
        stopped.signal("INT");
        if step == 0 {
            assert_eq!(stopped.wait(), Some(130));
            assert!(scratch.files("game") == before);
        } else {
            stopped.go_on();
            assert!(scratch.files("game") == after, "{step}");
        }
    }
}

#[test]
fn after_a_kill_the_next_build_finishes_the_work_or_takes_it_back() {
    let (ahead, before, after, count) = with_changes_ahead();
    for step in 0..=count {
        let scratch = ahead.copy();
        scratch.stopped_after(step, &["export"]).unwrap().kill();
        let reverted = scratch.copy();
        scratch.ok(&["export"]);
        assert!(scratch.files("game") == after, "{step}");

        reverted.remove("assets/three/.folder.blk").rename("assets/three", "assets/two");
        reverted.write("assets/one/a.png", picture(1)).ok(&["export"]);
        assert!(reverted.files("game") == before, "{step}");
    }
}

#[test]
fn files_that_a_kill_left_are_swept_up_though_another_target_ran_in_between() {
    let scratch = Scratch::two_packs();
    scratch.stopped_after(0, &["export", "--platform", "and"]).unwrap().kill();
    assert!(scratch.files("android").keys().any(|name| name.ends_with(".partial")));
    scratch.ok(&["export"]);
    scratch.ok(&["export", "--platform", "and"]);
    assert_eq!(super::names(&scratch, "android/res"), ["one.dxp.bin", "respacks.blk", "two.dxp.bin"]);
}

#[test]
fn a_build_leaves_alone_the_waiting_files_of_another_project() {
    let scratch = Scratch::two_packs();
    let tools = application("packlist:t=\"tools.blk\"; cache:t=\"tools-cache\"", "").replace("\"assets\"", "\"tools\"");
    scratch.write("tools.blk", tools).write("tools/arrow.mat.blk", "");
    let waiting = scratch.stopped_after(0, &["export"]).unwrap();
    scratch.ok(&["export", "--project", "tools.blk"]);
    waiting.go_on().expect_code(0);
}

#[cfg(unix)]
#[test]
fn a_signal_that_was_ignored_at_the_start_stays_ignored() {
    let scratch = Scratch::two_packs();
    let mut nohup = std::process::Command::new("sh");
    nohup.args(["-c", "trap '' HUP; exec \"$0\" export", &crate::fixture::program()]).current_dir(scratch.path(""));
    let mut stopped = crate::stopped::Stopped::start(nohup, 0).unwrap();
    stopped.signal("HUP");
    stopped.go_on().expect_code(0);
    assert!(scratch.exists("game/res/one.dxp.bin"));
}
