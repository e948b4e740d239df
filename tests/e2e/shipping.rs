//! Packages, partial builds, patches, and `check`.

use crate::fixture::{CONVERT, Scratch, application, md5, picture, png, rule};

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
fn a_partial_build_warns_of_the_twin_it_leaves_stale() {
    let scratch = Scratch::project(&rule("png", "tex", CONVERT));
    scratch
        .write("assets/.tex-hq-split.blk", "splitAtSize:i=64")
        .write("assets/one/.folder.blk", "export{ ddsxTexPack:t=\"*name\"; }");
    scratch.write("assets/one/big.png", png(128, 128, |_, _| [1; 4])).ok(&["export"]);
    assert_eq!(scratch.write("assets/one/big.png", png(128, 128, |_, _| [9; 4])).copy().ok(&["export"]).stderr, "");
    scratch.ok(&["export", "--pack", "one"]).says(&["leaves one-hq.dxp.bin stale", "big$hq"]);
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

/// An unpacked archive that holds only a list, as the engine's patch tool leaves one.
fn started_patch(scratch: &Scratch, base_md5: &str) -> Vec<u8> {
    scratch
        .write("list.blk", format!("base_grpHdr_md5:t=\"{base_md5}\""))
        .ok(&["blk", "convert", "--to", "binary", "list.blk", "list.bin"]);
    let list = scratch.read("list.bin");
    let words = |words: &[usize]| words.iter().flat_map(|&word| (word as u32).to_le_bytes()).collect::<Vec<_>>();
    let body = [
        words(&[32, 1, 0, 0, 64, 1, 0, 0, 48, 0, 0, 0]),
        b"respacks.blk\0\0\0\0".to_vec(),
        words(&[80, list.len(), 0, 0]),
        list,
    ]
    .concat();
    [b"VRFs\0\0PC".to_vec(), words(&[body.len(), 0]), body].concat()
}

#[test]
fn a_patch_gets_only_the_packs_that_differ_from_the_release() {
    let scratch = Scratch::two_packs();
    scratch.write("application.blk", application(ARCHIVE, "")).ok(&["export"]);
    let released = scratch.files("game/res");
    let base_md5 = md5(&released["grp_hdr.vromfs.bin"]);
    scratch.write("game/patch/res/grp_hdr.vromfs.bin", started_patch(&scratch, &base_md5));
    scratch.write("assets/two/c.png", picture(9)).ok(&["export", "--patch"]);
    assert_eq!(names(&scratch, "game/patch/res"), ["grp_hdr.vromfs.bin", "two.dxp.bin"]);
    scratch.ok(&["pack", "extract", "game/patch/res/grp_hdr.vromfs.bin", "--output", "seen"]);
    let list = scratch.ok(&["blk", "json", "seen/respacks.blk"]).says(&[&base_md5, "two.dxp.bin"]);
    assert!(!list.stdout.contains("one.dxp.bin"));
    scratch.write("assets/two/c.png", picture(3)).ok(&["export", "--patch"]);
    assert_eq!(names(&scratch, "game/patch/res"), ["grp_hdr.vromfs.bin"]);
    assert!(scratch.files("game/res") == released);
}

#[test]
fn a_patch_for_another_release_is_not_used() {
    let scratch = Scratch::two_packs();
    scratch.write("application.blk", application(ARCHIVE, "")).ok(&["export"]);
    scratch.write("game/patch/res/grp_hdr.vromfs.bin", started_patch(&scratch, &md5(b"another")));
    scratch.write("assets/two/c.png", picture(9)).ok(&["export", "--patch"]).says(&["wrote  game/res/two.dxp.bin"]);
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
fn what_only_dabuild_builds_is_carried_over_on_request() {
    let scratch = Scratch::new();
    // A material stands in for the effect that daBuild would have put in the pack.
    scratch
        .write("application.blk", application("", ""))
        .write("assets/smoke.mat.blk", "class_name:t=\"puff\"")
        .ok(&["export"]);
    scratch.ok(&["pack", "extract", "game/res/main.grp", "--output", "before"]);
    scratch
        .remove("assets/smoke.mat.blk")
        .write("assets/smoke.fx.blk", "")
        .write("assets/added.mat.blk", "class_name:t=\"new\"");
    scratch.fails(&["export"]).says(&["--keep-foreign"]);
    scratch.ok(&["export", "--keep-foreign"]).says(&["1 carried over", "1 written"]);
    scratch.ok(&["pack", "extract", "game/res/main.grp", "--output", "after"]);
    assert!(scratch.read("after/smoke.mat") == scratch.read("before/smoke.mat") && scratch.exists("after/added.mat"));
    scratch.ok(&["export", "--keep-foreign"]).says(&["1 carried over", "packs:  1 up to date"]);
    scratch.fails(&["export"]);
    scratch
        .write("assets/fire.fx.blk", "")
        .fails(&["export", "--keep-foreign"])
        .says(&["fx `fire`", "it does not hold this asset"]);
}

#[test]
fn a_carried_model_keeps_its_description_and_a_carried_texture_its_record() {
    let scratch = Scratch::example("game");
    scratch.ok(&["export"]);
    let before = scratch.files("build/pc");
    let text = |name: &str| String::from_utf8(scratch.read(name)).unwrap();
    scratch.write(
        "application.blk",
        text("application.blk").replace("rendInst{", "rendInst{ shadersOptimizations{ far{} }"),
    );
    scratch.write("assets/town/roof_d.tex.blk", text("assets/town/roof_d.tex.blk") + "buildIES:b=yes");
    std::fs::remove_dir_all(scratch.path("build/cache")).unwrap();
    scratch.fails(&["export"]).says(&["shadersOptimizations", "buildIES"]);
    assert_eq!(
        scratch.ok(&["export", "--json", "--keep-foreign"]).with_status("carried"),
        ["roof_d$hq", "roof_d", "well"]
    );
    let pack = "build/pc/res/town.grp";
    scratch.write("before.grp", &before["res/town.grp"]).ok(&["pack", "diff", "--exit-code", "before.grp", pack]);
    for name in ["res/riDesc.bin", "res/town.dxp.bin", "res/town-hq.dxp.bin"] {
        assert!(scratch.files("build/pc")[name] == before[name], "{name}");
    }
}

#[test]
fn a_patch_describes_the_models_that_differ_and_names_the_released_description() {
    let scratch = Scratch::example("game");
    scratch.ok(&["export"]);
    let started = started_patch(&scratch, &md5(&scratch.read("build/pc/res/grp_hdr.vromfs.bin")));
    scratch.write("build/patch/pc/res/grp_hdr.vromfs.bin", started);
    let lod = "assets/town/props/well.lod00.dag";
    let released = scratch.read(lod);
    let mut repainted = released.clone();
    let name = released.windows(6).position(|window| window == b"roof_d").unwrap();
    repainted[name..name + 6].copy_from_slice(b"snow_d");
    scratch.write(lod, repainted).ok(&["export", "--patch"]);
    let base_md5 = md5(&scratch.read("build/pc/res/riDesc.bin"));
    scratch
        .ok(&["blk", "json", "build/patch/pc/res/riDesc.bin"])
        .says(&[&format!("[\"base_md5\",\"t\",\"{base_md5}\"]"), "snow_d"]);
    scratch.write(lod, released).ok(&["export", "--patch"]);
    assert_eq!(names(&scratch, "build/patch"), ["pc/res/grp_hdr.vromfs.bin"]);
}

#[test]
fn check_warns_once_of_a_class_that_is_not_built() {
    let scratch = Scratch::two_packs();
    scratch.write("assets/fire.fx.blk", "").write("assets/smoke.fx.blk", "");
    scratch.ok(&["check"]).says(&["fx `fire` and 1 more: blkbuild does not build the class fx", "1 warning"]);
}
