//! Two targets, packages or project files never share a file.

use super::{ARCHIVE, STATE, names};
use crate::fixture::{Scratch, application, picture};

const ONE_FOLDER: &str = "destination{ PC:t=\"game/res\"; and:t=\"game/res\"; }";

fn differing_by_platform(export: &str) -> Scratch {
    let scratch = Scratch::two_packs();
    scratch.write("application.blk", application(export, ""));
    scratch.write("assets/one/a.tex.blk", "name:t=\"a.png\"; convert:b=yes; and{ gamma:r=1; }");
    scratch
}

#[test]
fn two_platforms_of_one_run_may_not_share_a_folder() {
    let scratch = differing_by_platform(ONE_FOLDER);
    for command in ["check", "export"] {
        let run = scratch.fails(&[command, "--platform", "PC", "--platform", "and"]);
        run.says(&["PC and and would both write game/res/one.dxp.bin"]);
    }
    assert!(!scratch.exists("game"));
}

#[cfg(unix)]
#[test]
fn a_link_does_not_make_two_folders_of_one() {
    let scratch = differing_by_platform("");
    std::fs::create_dir(scratch.path("game")).unwrap();
    std::os::unix::fs::symlink("game", scratch.path("android")).unwrap();
    scratch.fails(&["export", "--platform", "PC", "--platform", "and"]).says(&["would both write"]);
    scratch.ok(&["export"]);
    scratch.fails(&["export", "--platform", "and"]).says(&["which the build for PC wrote"]);
}

#[test]
fn a_later_run_replaces_the_packs_of_another_platform_only_on_request() {
    let scratch = differing_by_platform(ONE_FOLDER);
    scratch.ok(&["export"]);
    let for_pc = scratch.files("game");
    scratch.fails(&["export", "--platform", "and"]).says(&["game/res/one.dxp.bin", "the build for PC", "--take-over"]);
    let fresh_machine = scratch.copy();
    fresh_machine
        .remove_folder(STATE)
        .fails(&["export", "--platform", "and"])
        .says(&["or PC, with the same destination"]);
    assert!(scratch.files("game") == for_pc && fresh_machine.files("game") == for_pc);
    scratch.ok(&["export", "--platform", "and", "--take-over"]);
    scratch.write("assets/two/c.png", picture(9)).ok(&["export", "--platform", "and"]);
    scratch.fails(&["export"]).says(&["the build for and"]);
}

#[test]
fn a_folder_that_a_platform_has_left_is_free() {
    let scratch = differing_by_platform("");
    scratch.ok(&["export"]);
    scratch.write("application.blk", application("destination{ PC:t=\"pc\"; and:t=\"game/res\"; }", ""));
    scratch.ok(&["export", "--platform", "and"]);
}

#[test]
fn packages_whose_names_differ_only_in_case_are_refused() {
    let scratch = Scratch::two_packs();
    scratch.write("application.blk", application(ARCHIVE, ""));
    scratch.write("assets/one/.folder.blk", "export{ package:t=\"Dlc\"; }");
    scratch.write("assets/two/.folder.blk", "export{ package:t=\"dlc\"; }");
    scratch.fails(&["export"]).says(&["the index of package `Dlc` and the index of package `dlc`"]);
    assert!(!scratch.exists("game"));
}

#[test]
fn a_profile_without_the_root_leaves_the_main_build_alone() {
    let settings = r#"profiles{ addons{} } packages{ "::main.addons":b=no; }
        destination{ PC:t="game/res"; PC~addons:t="game/res"; additional{ PC:t="game/content"; PC~addons:t="game/addons"; } }
        destGrpHdrCache{ gameRelatedPath:t="."; PC:t="game/res/grp_hdr.vromfs.bin"; PC~addons:t="game/res/grp_hdr.vromfs.bin"; }"#;
    for loses_state in [false, true] {
        let scratch = Scratch::two_packs();
        scratch.write("assets/two/.folder.blk", "export{ package:t=\"dlc\"; }");
        scratch.write("assets/two/snow.mat.blk", "textures{ tex0:t=\"a\"; }");
        scratch.write("application.blk", application(settings, "")).ok(&["export"]);
        let main = scratch.files("game/res");
        if loses_state {
            scratch.remove_folder(STATE);
        }
        scratch.ok(&["export", "--profile", "addons"]);
        assert!(scratch.files("game/res") == main && scratch.exists("game/addons/dlc/two.dxp.bin"));
    }
}

#[test]
fn two_project_files_share_a_folder_and_keep_their_own_packs() {
    let scratch = Scratch::two_packs();
    let tools = |list: &str| application(&format!("packlist:t=\"{list}\""), "").replace("\"assets\"", "\"tools\"");
    scratch.write("tools.blk", tools("tools.blk")).write("tools/arrow.mat.blk", "").ok(&["export"]);
    scratch.ok(&["export", "--project", "tools.blk"]);
    assert_eq!(scratch.ok(&["export", "--json"]).with_status("up_to_date"), ["a", "b", "c"]);
    assert_eq!(names(&scratch, "game/res"), ["main.grp", "one.dxp.bin", "respacks.blk", "tools.blk", "two.dxp.bin"]);

    let before = scratch.write("tools.blk", tools("respacks.blk")).files("game");
    scratch.fails(&["export", "--project", "tools.blk"]).says(&["respacks.blk", "PC of application.blk"]);
    assert!(scratch.files("game") == before);
}

#[test]
fn the_ledger_of_an_earlier_release_does_not_give_its_packs_to_another_project_file() {
    let scratch = Scratch::frozen("stored/game");
    let tools = scratch.text("application.blk").replace("\"assets\"", "\"tools\"").replace("grp_hdr", "tools_hdr");
    let before = scratch.write("tools.blk", tools).write("tools/gizmos/arrow.mat.blk", "").files("game");
    scratch.ok(&["export", "--project", "tools.blk"]);
    assert!(before.iter().all(|(name, bytes)| scratch.read(&format!("game/{name}")) == *bytes));
}
