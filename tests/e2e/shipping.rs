//! Packages, the filters of partial builds, and `check`.

use crate::fixture::{Scratch, application};

const ARCHIVE: &str = "destGrpHdrCache{ gameRelatedPath:t=\".\"; PC:t=\"game/res/grp_hdr.vromfs.bin\"; }";

fn names(scratch: &Scratch, folder: &str) -> Vec<String> {
    scratch.files(folder).into_keys().collect()
}

#[test]
fn several_platforms_build_in_one_run() {
    let scratch = Scratch::two_packs();
    scratch.ok(&["export", "--platform", "PC", "--platform", "and"]).says(&["PC, and", "4 written"]);
    assert_eq!(names(&scratch, "android"), names(&scratch, "game"));
}

#[test]
fn filters_select_exactly() {
    for (filters, written) in [
        (&["--pack", "ONE"][..], "one"),
        (&["--asset", "c:tex"], "two"),
        (&["--class", "tex", "--pack", "two.dxp.bin"], "two"),
    ] {
        let scratch = Scratch::two_packs();
        scratch.ok(&[&["export"], filters].concat());
        assert_eq!(
            names(&scratch, "game/res").iter().filter(|name| name.ends_with(".bin")).collect::<Vec<_>>(),
            [&format!("{written}.dxp.bin")]
        );
    }
    let scratch = Scratch::two_packs();
    scratch.fails(&["export", "--pack", "onee"]).says(&["did you mean `one`?"]);
    scratch.fails(&["export", "--pack", "one", "--asset", "c"]).says(&["no pack passes all"]);
    assert!(!scratch.exists("game"));
}

#[test]
fn a_package_that_is_switched_off_loses_its_packs_and_index() {
    let scratch = Scratch::two_packs();
    scratch
        .write("assets/two/.folder.blk", "export{ package:t=\"dlc\"; }")
        .write("application.blk", application(ARCHIVE, ""))
        .ok(&["export"]);
    assert_eq!(names(&scratch, "game/content"), ["dlc/res/grp_hdr.vromfs.bin", "dlc/res/two.dxp.bin"]);
    scratch
        .write("application.blk", application(&format!("{ARCHIVE} packages{{ dlc{{ PC:b=no; }} }}"), ""))
        .ok(&["export"]);
    assert_eq!(names(&scratch, "game"), ["res/grp_hdr.vromfs.bin", "res/one.dxp.bin"]);
}

#[test]
fn check_finds_missing_sources_broken_references_and_missing_dependencies() {
    let scratch = Scratch::two_packs();
    let with_packages = |dependencies: &str| {
        application(&format!("{ARCHIVE} packages{{ dlc{{ dependencies{{ {dependencies} }} }} }}"), "")
    };
    scratch
        .write("application.blk", with_packages(""))
        .write("assets/gone.tex.blk", "name:t=\"gone.tif\"; convert:b=yes");
    scratch.write("assets/hero.animChar.blk", "dynModel:t=\"nobody\"; skeleton:t=\"nothing\"");
    scratch.write("assets/damaged.mat.blk", "textures{ tex0:t=\"a\"; } package:t=\"dlc\"");
    let before = scratch.files("");
    let run = scratch.fails(&["check"]);
    run.says(&[
        "assets/gone.tif does not exist",
        "dynModel `nobody`",
        "skeleton `nothing`",
        "package `dlc` does not depend on",
    ]);
    assert_eq!(scratch.files(""), before);
    scratch
        .write("application.blk", with_packages("\"*\"{}"))
        .remove("assets/gone.tex.blk")
        .remove("assets/hero.animChar.blk");
    assert_eq!(scratch.ok(&["check", "--json"]).json()["errors"], 0);
}

#[test]
fn check_warns_once_of_a_class_that_is_not_built() {
    let scratch = Scratch::two_packs();
    scratch.write("assets/fire.lshader.blk", "").write("assets/smoke.lshader.blk", "");
    scratch.ok(&["check"]).says(&["lshader `fire` and 1 more: blkbuild does not build the class lshader", "1 warning"]);
}
