//! A patch gets what differs from its release, and the release stays as it is.

use super::{ARCHIVE, STATE, changes, names, start_patch};
use crate::fixture::{Scratch, application, md5, picture};

const INDEX: &str = "grp_hdr.vromfs.bin";

fn released() -> Scratch {
    let scratch = Scratch::two_packs();
    scratch.write("application.blk", application(ARCHIVE, "")).ok(&["export"]);
    scratch
}

fn patched() -> Scratch {
    let scratch = released();
    start_patch(&scratch, "game/res", "game/patch/res");
    scratch
}

#[test]
fn a_patch_gets_only_the_packs_that_differ_from_the_release() {
    let scratch = patched();
    let release = scratch.files("game/res");
    scratch.write("assets/two/c.png", picture(9)).ok(&["export", "--patch"]);
    assert_eq!(names(&scratch, "game/patch/res"), [INDEX, "two.dxp.bin"]);
    scratch.ok(&["pack", "extract", "game/patch/res/grp_hdr.vromfs.bin", "--output", "seen"]);
    let list = scratch.ok(&["blk", "json", "seen/respacks.blk"]).says(&[&md5(&release[INDEX]), "two.dxp.bin"]);
    assert!(!list.stdout.contains("one.dxp.bin"));

    scratch.write("assets/two/c.png", picture(3)).remove_folder(STATE);
    let dry_run = scratch.ok(&["export", "--patch", "--dry-run", "--json"]);
    assert_eq!(changes(&dry_run, "delete"), ["game/patch/res/two.dxp.bin"]);
    scratch.ok(&["export", "--patch"]);
    assert_eq!(names(&scratch, "game/patch/res"), [INDEX]);
    assert!(scratch.files("game/res") == release);
}

#[test]
fn a_pack_that_only_a_reverted_change_made_leaves_the_patch() {
    let scratch = patched();
    scratch.rename("assets/one/a.png", "assets/trial/a.png").ok(&["export", "--patch"]);
    assert_eq!(names(&scratch, "game/patch/res"), [INDEX, "one.dxp.bin", "trial.dxp.bin"]);
    scratch.rename("assets/trial/a.png", "assets/one/a.png").ok(&["export", "--patch"]);
    assert_eq!(names(&scratch, "game/patch/res"), [INDEX]);
    assert!(!scratch.ok(&["pack", "list", "game/patch/res/grp_hdr.vromfs.bin"]).stdout.contains("trial"));
}

#[test]
fn a_started_patch_protects_its_release_from_every_kind_of_export() {
    let scratch = patched();
    let release = scratch.files("game");
    scratch.ok(&["export"]);
    scratch.write("assets/two/c.png", picture(9));
    let exports: [&[&str]; 4] =
        [&["export"], &["export", "--dry-run"], &["export", "--pack", "two"], &["dabuild", "application.blk"]];
    for export in exports {
        scratch.fails(export).says(&[
            "a patch has been started",
            "game/res/two.dxp.bin",
            "--patch",
            "--replace-release",
        ]);
    }
    scratch
        .remove_folder("assets/one")
        .remove_folder("assets/two")
        .fails(&["export"])
        .says(&["a patch has been started"]);
    assert!(scratch.files("game") == release);
    scratch.write("assets/two/c.png", picture(9)).ok(&["export", "--replace-release"]);
    assert_eq!(names(&scratch, "game/res"), [INDEX, "two.dxp.bin"]);
}

#[test]
fn a_patch_build_needs_a_patch_for_this_release() {
    let scratch = released();
    scratch.write("assets/two/c.png", picture(9)).fails(&["export", "--patch"]).says(&["no patch has been started"]);
    start_patch(&scratch, "game/res", "game/patch/res");
    scratch.ok(&["export", "--replace-release"]);
    let before = scratch.write("assets/two/c.png", picture(10)).files("game");
    scratch.fails(&["export", "--patch"]).says(&["started for another release", "game/patch/res"]);
    assert!(scratch.files("game") == before);
    scratch.ok(&["export"]);
}

#[test]
fn a_patch_that_cannot_be_read_still_protects() {
    let scratch = released();
    scratch.write("game/patch/res/grp_hdr.vromfs.bin", "damaged").write("assets/two/c.png", picture(9));
    scratch.fails(&["export"]).says(&["a patch has been started"]);
    scratch.fails(&["export", "--patch"]).says(&["this patch's index cannot be read"]);
}

#[test]
fn a_patch_describes_the_models_that_differ_and_names_the_released_description() {
    let scratch = Scratch::example("game");
    scratch.ok(&["export"]);
    start_patch(&scratch, "build/pc/res", "build/patch/pc/res");
    let lod = "assets/town/props/well.lod00.dag";
    let released = scratch.read(lod);
    let mut repainted = released.clone();
    let name = released.windows(6).position(|window| window == b"roof_d").unwrap();
    repainted[name..name + 6].copy_from_slice(b"wall_d");
    scratch.write(lod, repainted).ok(&["export", "--patch"]);
    let base_md5 = md5(&scratch.read("build/pc/res/riDesc.bin"));
    let blocks = ["blk", "json", "build/patch/pc/res/riDesc.bin"];
    scratch.ok(&blocks).says(&[&format!("[\"base_md5\",\"t\",\"{base_md5}\"]"), "well"]);
    scratch.write(lod, released);

    let without_state = scratch.copy();
    without_state.remove_folder("build/cache").ok(&["export", "--patch"]);
    assert!(!without_state.ok(&blocks).stdout.contains("well"));

    scratch.ok(&["export", "--patch"]);
    assert_eq!(names(&scratch, "build/patch"), ["pc/res/grp_hdr.vromfs.bin"]);
}

#[cfg(unix)]
#[test]
fn a_patch_folder_that_cannot_be_reached_is_an_error() {
    let scratch = released();
    std::os::unix::fs::symlink("../share", scratch.path("game/patch")).unwrap();
    scratch.write("assets/two/c.png", picture(9)).fails(&["export"]).says(&["game/patch", "leads nowhere"]);
}

#[test]
fn a_patch_cannot_leave_the_releases_large_mips_under_another_picture() {
    let scratch = Scratch::two_packs();
    scratch.write("application.blk", application(ARCHIVE, "")).write("assets/.tex-hq-split.blk", "splitAtSize:i=64");
    scratch.write("assets/two/c.png", crate::fixture::noise(128, 1)).ok(&["export"]);
    start_patch(&scratch, "game/res", "game/patch/res");
    scratch.remove("assets/.tex-hq-split.blk").write("assets/two/c.png", picture(9));
    scratch.fails(&["export", "--patch"]).says(&["the release keeps `c$hq` in game/res/two-hq.dxp.bin"]);
    assert!(!scratch.exists("game/patch/res/two.dxp.bin"));
}

#[test]
fn a_texture_that_leaves_a_patch_gives_way_to_the_releases() {
    let scratch = Scratch::two_packs();
    scratch.write("application.blk", application(ARCHIVE, "")).write("assets/.tex-hq-split.blk", "splitAtSize:i=64");
    scratch.write("assets/two/c.png", crate::fixture::noise(128, 1)).ok(&["export"]);
    start_patch(&scratch, "game/res", "game/patch/res");
    scratch.remove_folder("assets/two");
    scratch.write("assets/one/c.png", picture(9)).ok(&["export", "--patch"]);
    scratch.remove("assets/one/c.png").write("assets/one/a.png", picture(8)).ok(&["export", "--patch"]);
    assert!(!scratch.ok(&["pack", "list", "game/patch/res/one.dxp.bin"]).stdout.contains("c$hq"));
}
