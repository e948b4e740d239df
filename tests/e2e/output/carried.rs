//! `--keep-foreign`: bytes that only daBuild can make are carried over for as long as they are the asset's.

use std::fs::File;
use std::time::{Duration, SystemTime};

use super::{STATE, names};
use crate::fixture::Scratch;

const KEEP: &[&str] = &["export", "--keep-foreign"];
const GLOW: &str = "assets/effects/glow.lshader.blk";

/// Stands in for daBuild, with a material in the place of the asset that blkbuild does not build.
fn run_dabuild(scratch: &Scratch, marker: &str) {
    let dabuild = Scratch::project("export{ gameResPack:t=\"*name_src\"; }");
    dabuild.write("assets/effects/glow.mat.blk", format!("class_name:t=\"{marker}\"")).ok(&["export"]);
    for (name, bytes) in dabuild.files("game") {
        scratch.write(&format!("game/{name}"), bytes);
    }
}

fn project() -> Scratch {
    let scratch = Scratch::project("export{ gameResPack:t=\"*name_src\"; }");
    run_dabuild(scratch.write(GLOW, "strength:r=1"), "first");
    scratch
}

fn holds(scratch: &Scratch, pack: &str, marker: &str) -> bool {
    scratch.read(&format!("game/res/{pack}")).windows(marker.len()).any(|window| window == marker.as_bytes())
}

#[test]
fn what_only_dabuild_builds_is_carried_over_on_request() {
    let scratch = project();
    scratch
        .write("assets/effects/added.mat.blk", "class_name:t=\"added\"")
        .fails(&["export"])
        .says(&["--keep-foreign"]);
    scratch.ok(KEEP).says(&["1 carried over", "1 written"]);
    assert!(holds(&scratch, "effects.grp", "first") && holds(&scratch, "effects.grp", "added"));
    scratch.ok(KEEP).says(&["1 carried over", "packs:  1 up to date"]);
    scratch.fails(&["export"]);
    scratch
        .write("assets/effects/fire.lshader.blk", "")
        .fails(KEEP)
        .says(&["lshader `fire`", "it does not hold this asset"]);
}

#[test]
fn a_carried_asset_moves_with_its_folder() {
    let scratch = project();
    scratch.ok(KEEP);
    scratch.rename("assets/effects", "assets/vfx").fails(&["export"]);
    assert_eq!(names(&scratch, "game/res"), ["effects.grp", "respacks.blk"]);
    scratch.ok(KEEP);
    assert_eq!(names(&scratch, "game/res"), ["respacks.blk", "vfx.grp"]);
    assert!(holds(&scratch, "vfx.grp", "first"));
}

#[test]
fn an_edit_fails_a_carried_asset_until_dabuild_has_built_it_again() {
    let scratch = project();
    scratch.ok(KEEP);
    scratch.write(GLOW, "// A comment.\nstrength:r=1").ok(KEEP);
    scratch.write(GLOW, "strength:r=2");
    for _ in 0..2 {
        scratch.fails(KEEP).says(&["lshader `glow`", "since its bytes were made, properties changed"]);
    }
    run_dabuild(&scratch, "second");
    scratch.ok(KEEP);
    assert!(holds(&scratch, "effects.grp", "second"));

    run_dabuild(scratch.write(GLOW, "strength:r=3"), "second");
    scratch.fails(KEEP).says(&["--rebuild"]);
    scratch.ok(&["export", "--keep-foreign", "--rebuild"]);
    scratch.ok(KEEP);
}

#[test]
fn a_source_that_is_newer_than_a_pack_never_seen_before_fails() {
    let scratch = project();
    let yesterday = SystemTime::now() - Duration::from_secs(24 * 3600);
    File::options().write(true).open(scratch.path("game/res/effects.grp")).unwrap().set_modified(yesterday).unwrap();
    scratch.fails(KEEP).says(&["glow.lshader.blk was saved after that pack was written"]);
}

#[test]
fn blkbuilds_own_old_bytes_are_not_carried() {
    let scratch = Scratch::two_packs();
    scratch.ok(KEEP);
    scratch.write("assets/two/c.png", b"\0\0\0\x1cftypavif\0\0\0\0");
    scratch.fails(KEEP).says(&["tex `c`", "blkbuild made those bytes"]);
    let before = scratch.remove_folder(STATE).files("game");
    assert_eq!(scratch.ok(&["export", "--json", "--keep-foreign"]).with_status("carried"), ["c"]);
    assert!(scratch.files("game") == before);
}

#[test]
fn a_carried_model_keeps_its_description() {
    let scratch = Scratch::example("game");
    scratch.ok(&["export"]);
    let before = scratch.files("build/pc");
    let settings = scratch.text("application.blk").replace("rendInst{", "rendInst{ PC{ generateStrips:b=yes; }");
    scratch.write("application.blk", settings).remove_folder("build/cache").fails(&["export"]);
    assert_eq!(scratch.ok(&["export", "--json", "--keep-foreign"]).with_status("carried"), ["well", "birch"]);
    scratch.write("before.grp", &before["res/town.grp"]);
    scratch.ok(&["pack", "diff", "--exit-code", "before.grp", "build/pc/res/town.grp"]);
    assert!(scratch.read("build/pc/res/riDesc.bin") == before["res/riDesc.bin"]);
}

#[test]
fn the_bytes_of_another_class_are_not_carried() {
    let scratch = Scratch::project("");
    scratch.write("assets/glow.mat.blk", "").ok(&["export"]);
    scratch.rename("assets/glow.mat.blk", "assets/glow.lshader.blk").fails(KEEP).says(&["blkbuild made those bytes"]);
}

#[test]
fn a_carried_asset_comes_back_from_the_cache_after_its_pack_has_gone() {
    let scratch = project();
    scratch.ok(KEEP);
    scratch.remove(GLOW).ok(KEEP);
    assert!(!scratch.exists("game/res/effects.grp"));
    scratch.write(GLOW, "strength:r=2").fails(KEEP);
    scratch.write(GLOW, "strength:r=1").ok(KEEP);
    assert!(holds(&scratch, "effects.grp", "first"));
}
