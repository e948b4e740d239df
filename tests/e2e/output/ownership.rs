//! A file is deleted only on proof that it is this build's, and every removal is reported.

use super::{ARCHIVE, STATE, changes, names};
use crate::fixture::{Scratch, application, picture};

const THEIRS: &str = "written by another tool";
const MOD_OUTPUT: &str = "build/luavox/assets";

fn a_mod() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("mod.json", r#"{"id": "core", "version": [1, 0, 0, 0]}"#);
    scratch.write("assets/core/sound/bell", "ding").write("assets/core/sound/step/grass", "swish");
    scratch
}

#[test]
fn side_files_of_another_tool_stay() {
    let scratch = Scratch::two_packs();
    let settings =
        application(&format!("{ARCHIVE} packages{{ dlc{{}} }}"), "rendInst{ descListOutPath:t=\"riDesc\"; }");
    let theirs = ["game/res/riDesc.bin", "game/content/dlc/res/riDesc.bin", "game/content/dlc/res/grp_hdr.vromfs.bin"];
    scratch.write("application.blk", settings).write("game/res/mod.grp", THEIRS);
    for path in theirs {
        scratch.write(path, THEIRS);
    }
    for _ in 0..2 {
        assert_eq!(changes(&scratch.ok(&["export", "--json"]), "delete"), [""; 0]);
        assert!(theirs.iter().chain(&["game/res/mod.grp"]).all(|path| scratch.text(path) == THEIRS));
    }
}

#[test]
fn the_dry_run_and_the_build_name_every_removal() {
    let scratch = Scratch::example("game");
    scratch.ok(&["export"]);
    scratch.remove_folder("assets/winter").remove_folder("assets/characters");
    let expected = [
        "build/pc/content/winter/res/grp_hdr.vromfs.bin",
        "build/pc/content/winter/res/snow.dxp.bin",
        "build/pc/res/characters.grp",
        "build/pc/res/dynModelDesc.bin",
    ];
    scratch.ok(&["export", "--dry-run"]).says(&expected).says(&["dynModel `guard`", "is in no pack"]);
    assert_eq!(changes(&scratch.ok(&["export", "--dry-run", "--json"]), "delete"), expected);
    scratch.copy().ok(&["export", "--verbose"]).says(&expected).says(&["guard"]);
    let run = scratch.ok(&["export", "--json"]);
    assert_eq!(changes(&run, "delete"), expected);
    let target = &run.json()["targets"][0];
    assert_eq!(target["removed"].as_array().unwrap().len(), 2);
    assert_eq!(target["dropped_assets"].as_array().unwrap().len(), 3);
    assert!(!scratch.exists("build/pc/content/winter"));
}

#[test]
fn a_pack_goes_in_a_project_with_no_list_unless_someone_has_changed_it() {
    let scratch = Scratch::two_packs();
    scratch.write("application.blk", application("packlist:t=\"\"", "")).ok(&["export"]);
    scratch.rename("assets/one", "assets/three").rename("assets/two", "assets/four");
    scratch.write("game/res/two.dxp.bin", THEIRS).ok(&["export"]);
    assert_eq!(names(&scratch, "game/res"), ["four.dxp.bin", "three.dxp.bin", "two.dxp.bin"]);
}

#[test]
fn the_old_list_is_proof_where_the_state_folder_is_lost() {
    let scratch = Scratch::two_packs();
    scratch.write("assets/two/.folder.blk", "export{ package:t=\"dlc\"; }");
    scratch.write("application.blk", application(ARCHIVE, "")).ok(&["export"]);
    scratch.remove_folder(STATE).rename("assets/one", "assets/three");
    scratch
        .write("application.blk", application(&format!("{ARCHIVE} packages{{ dlc{{ PC:b=no; }} }}"), ""))
        .ok(&["export"]);
    assert_eq!(names(&scratch, "game"), ["res/grp_hdr.vromfs.bin", "res/three.dxp.bin"]);
}

#[test]
fn a_package_that_others_build_is_left_alone() {
    let scratch = Scratch::two_packs();
    scratch.write("assets/two/.folder.blk", "export{ package:t=\"dlc\"; }");
    scratch.write("application.blk", application(&format!("{ARCHIVE} packages{{ dlc{{}} }}"), "")).ok(&["export"]);
    let before = scratch.files("game");
    scratch.remove_folder(STATE).remove_folder("assets/two").ok(&["export"]);
    assert!(scratch.files("game") == before);
}

#[test]
fn a_folder_of_separate_textures_loses_only_its_own() {
    let scratch = Scratch::two_packs();
    scratch.write("application.blk", application("buildTexSeparate:b=yes", "")).write("game/res/one/mine.ddsx", THEIRS);
    scratch.ok(&["export"]).says(&["one/mine.ddsx"]);
    scratch.remove("assets/one/a.png");
    assert_eq!(changes(&scratch.ok(&["export", "--dry-run", "--json"]), "delete"), ["game/res/one/a.ddsx"]);
    scratch.ok(&["export"]);
    assert_eq!(names(&scratch, "game/res/one"), ["b.ddsx", "mine.ddsx"]);
    scratch.write("application.blk", application("", "")).ok(&["export"]);
    assert_eq!(names(&scratch, "game/res"), ["one.dxp.bin", "one/mine.ddsx", "respacks.blk", "two.dxp.bin"]);
}

#[test]
fn an_empty_folder_is_not_listed_as_a_pack() {
    let scratch = Scratch::two_packs();
    scratch.write("application.blk", application("buildTexSeparate:b=yes", ""));
    std::fs::create_dir_all(scratch.path("game/res/two")).unwrap();
    scratch.ok(&["export", "--asset", "a"]);
    let list = scratch.text("game/res/respacks.blk");
    assert!(list.contains("\"one\"") && !list.contains("two"), "{list}");
}

#[test]
fn a_mods_output_keeps_the_files_of_others() {
    let scratch = a_mod();
    scratch.write(&format!("{MOD_OUTPUT}/other/painted.png"), THEIRS).write(&format!("{MOD_OUTPUT}/.git/HEAD"), THEIRS);
    scratch.ok(&["export"]).says(&["also holds 1 file", "other/painted.png"]);
    scratch.remove("assets/core/sound/bell");
    let dry_run = scratch.ok(&["export", "--dry-run", "--json"]);
    assert_eq!(changes(&dry_run, "delete"), [format!("{MOD_OUTPUT}/core/sound/bell")]);
    scratch.ok(&["export"]);
    assert_eq!(names(&scratch, MOD_OUTPUT), [".git/HEAD", "core/sound/step/grass", "other/painted.png"]);
}

#[test]
fn a_mod_does_not_replace_a_file_that_it_never_wrote() {
    let scratch = a_mod();
    let bell = format!("{MOD_OUTPUT}/core/sound/bell");
    scratch.write(&bell, THEIRS);
    for arguments in [&["export", "--dry-run"][..], &["export"]] {
        scratch.fails(arguments).says(&[&bell, "did not write", "--take-over"]);
    }
    assert_eq!(names(&scratch, "build"), ["luavox/assets/core/sound/bell"]);
    scratch.ok(&["export", "--take-over"]);
    assert_eq!(scratch.text(&bell), "ding");
    scratch
        .remove_folder(".blkbuild")
        .write("assets/core/sound/bell", "dong")
        .ok(&["export"])
        .says(&[".blkbuild/replaced"]);
    assert_eq!(scratch.text(&bell), "dong");
    assert_eq!(Vec::from_iter(scratch.files(".blkbuild/replaced").into_values()), [b"ding"]);
}

#[test]
fn a_folder_can_become_a_file_and_a_folder_again() {
    let scratch = a_mod();
    let step = format!("{MOD_OUTPUT}/core/sound/step");
    scratch.ok(&["export"]);
    scratch
        .remove_folder("assets/core/sound/step")
        .write("assets/core/sound/step", "thud")
        .write("assets/core/sound/bell", "dong");

    let blocked = scratch.copy();
    let before = blocked.write(&format!("{step}/notes.txt"), THEIRS).files("build");
    blocked.fails(&["export", "--take-over"]).says(&["step/notes.txt", "move it elsewhere"]);
    assert!(blocked.files("build") == before);

    scratch.ok(&["export"]);
    assert_eq!(scratch.text(&step), "thud");
    scratch.remove("assets/core/sound/step").write("assets/core/sound/step/sand", "crunch").ok(&["export"]);
    assert_eq!(names(&scratch, MOD_OUTPUT), ["core/sound/bell", "core/sound/step/sand"]);
}

#[test]
fn a_scene_loses_what_its_old_manifest_names_and_nothing_else() {
    for loses_state in [false, true] {
        let scratch = Scratch::example("decentraland");
        scratch.write("build/dcl/notes.txt", THEIRS).ok(&["export"]);
        if loses_state {
            scratch.remove_folder(".blkbuild");
        }
        scratch.write("images/soil.png", picture(4));
        let predicted = changes(&scratch.ok(&["export", "--dry-run", "--json"]), "delete");
        assert_eq!(predicted.len(), 2, "the old image and the old entity");
        assert_eq!(changes(&scratch.ok(&["export", "--json"]), "delete"), predicted);
        let clean = scratch.copy();
        clean.remove_folder("build").remove_folder(".blkbuild").ok(&["export"]);
        assert!(scratch.files("build") == clean.write("build/dcl/notes.txt", THEIRS).files("build"));
    }
}

#[test]
fn failed_packs_are_erased_on_request_unless_only_dabuild_could_make_them_again() {
    let scratch = Scratch::two_packs();
    scratch
        .write("application.blk", application("eraseBadPacks:b=yes", ""))
        .write("assets/stone.mat.blk", "")
        .ok(&["export"]);
    scratch.write("assets/two/c.png", "not an image").write("assets/glow.lshader.blk", "");
    assert_eq!(changes(&scratch.fails(&["export", "--json"]), "delete"), ["game/res/two.dxp.bin"]);
    assert!(!scratch.text("game/res/respacks.blk").contains("two") && scratch.exists("game/res/main.grp"));
}

#[cfg(unix)]
#[test]
fn an_old_packages_folder_that_cannot_be_reached_is_an_error() {
    let scratch = Scratch::two_packs();
    scratch
        .write("application.blk", application(ARCHIVE, ""))
        .write("assets/two/.folder.blk", "export{ package:t=dlc; }");
    scratch.ok(&["export"]);
    scratch.rename("game/content", "share").remove("assets/two/.folder.blk");
    std::os::unix::fs::symlink("../unmounted", scratch.path("game/content")).unwrap();
    scratch.fails(&["export"]).says(&["game/content", "leads nowhere"]);
    scratch.rename("share", "unmounted").ok(&["export"]);
    assert_eq!(names(&scratch, "unmounted"), [""; 0]);
}

#[test]
fn a_submodule_that_is_not_checked_out_has_not_lost_its_assets() {
    let scratch = Scratch::two_packs();
    scratch.write(".gitmodules", "[submodule \"two\"]\n\tpath = assets/two\n").ok(&["export"]);
    scratch.remove("assets/two/c.png").fails(&["export"]).says(&["assets/two", "git submodule update"]);
    assert!(scratch.exists("game/res/two.dxp.bin"));
}

#[test]
fn a_scene_does_not_publish_an_output_that_was_moved_aside() {
    let scratch = Scratch::example("decentraland");
    scratch.ok(&["export"]);
    scratch.rename("build", "build.old").ok(&["export"]);
    assert!(scratch.files("build") == scratch.files("build.old"));
}
