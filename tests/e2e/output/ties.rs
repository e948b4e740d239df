//! Packs that share a texture, or between which an asset moved, change together or not at all.

use super::{ARCHIVE, STATE, changes, names};
use crate::fixture::{Scratch, application, picture, png};

fn large(shade: u8) -> Vec<u8> {
    png(128, 128, |x, _| [shade, x as u8, 0, 255])
}

/// Each folder has a base pack and one of large mips, and all share the thumbnails.
fn split() -> Scratch {
    let scratch = Scratch::two_packs();
    scratch.write("assets/.tex-hq-split.blk", "splitAtSize:i=64").write("assets/.tex-tq-split.blk", "");
    scratch.write("assets/one/a.png", large(1)).write("assets/two/c.png", large(2));
    scratch
}

#[track_caller]
fn assert_as_clean_build(scratch: &Scratch) {
    let clean = scratch.sources_only();
    clean.ok(&["export"]);
    assert_eq!(names(scratch, "game"), names(&clean, "game"));
    assert!(scratch.files("game") == clean.files("game"));
}

#[test]
fn a_partial_build_writes_every_part_of_its_textures() {
    let scratch = split();
    scratch.ok(&["export"]);
    scratch.write("assets/one/a.png", large(9));
    scratch
        .ok(&["export", "--pack", "one", "--dry-run"])
        .says(&["it is tied to game/res/one.dxp.bin: both hold a part of `a`"]);
    let written = changes(&scratch.ok(&["export", "--asset", "a", "--json"]), "write");
    let expected = ["_tq_pack.dxp.bin", "one-hq.dxp.bin", "one.dxp.bin", "respacks.blk"];
    assert_eq!(written, expected.map(|name| format!("game/res/{name}")));
    assert_as_clean_build(&scratch);
}

#[test]
fn the_thumbnails_draw_in_only_the_packs_that_would_disagree_with_them() {
    let scratch = split();
    scratch.ok(&["export", "--pack", "one"]);
    assert!(!scratch.exists("game/res/two.dxp.bin"));
    scratch.ok(&["export"]);
    scratch.write("assets/one/a.png", large(9)).write("assets/two/c.png", large(10)).ok(&["export", "--pack", "one"]);
    assert_as_clean_build(&scratch);
}

#[test]
fn a_partial_build_follows_an_asset_from_either_end_of_its_move() {
    for pack in ["one", "two"] {
        for loses_state in [false, true] {
            let scratch = Scratch::two_packs();
            scratch.ok(&["export"]);
            if loses_state {
                scratch.remove_folder(STATE);
            }
            scratch.rename("assets/one/a.png", "assets/two/a.png").ok(&["export", "--pack", pack]);
            assert_as_clean_build(&scratch);
        }
    }
}

#[test]
fn a_partial_build_deletes_a_pack_that_its_assets_have_left_and_finds_the_others_a_place() {
    let scratch = Scratch::two_packs();
    scratch
        .write("application.blk", application(ARCHIVE, ""))
        .write("assets/one/.folder.blk", "export{ package:t=\"dlc\"; }");
    scratch.ok(&["export"]);
    scratch.rename("assets/one/a.png", "assets/two/a.png").rename("assets/one/b.png", "assets/three/b.png");
    scratch.ok(&["export", "--pack", "two"]);
    assert_as_clean_build(&scratch);
}

#[test]
fn a_pack_whose_assets_moved_to_a_pack_that_failed_stays() {
    for moved in [&["a.png"][..], &["a.png", "b.png"]] {
        let scratch = Scratch::two_packs();
        scratch.ok(&["export"]);
        let before = scratch.files("game");
        for name in moved {
            scratch.rename(&format!("assets/one/{name}"), &format!("assets/two/{name}"));
        }
        scratch.write("assets/two/c.png", "not an image");
        scratch.fails(&["export"]).says(&["this pack stays as it was", "game/res/one.dxp.bin", "game/res/two.dxp.bin"]);
        assert!(scratch.files("game") == before);
        scratch.write("assets/two/c.png", picture(3)).ok(&["export"]);
        assert_as_clean_build(&scratch);
    }
}

#[test]
fn a_failed_pack_holds_back_the_other_parts_of_its_changed_textures() {
    let scratch = split();
    scratch.remove("assets/.tex-tq-split.blk").ok(&["export"]);
    let before = scratch.files("game");
    scratch.write("assets/one/a.png", large(9)).write("assets/two/c.png", large(10));
    scratch.write("assets/one/bad$hq.tex.blk", "name:t=\"gone.png\"; convert:b=yes; ddsxTexPack:t=\"/one\"");
    let written = changes(&scratch.fails(&["export", "--json"]), "write");
    assert_eq!(written, ["two-hq.dxp.bin", "two.dxp.bin", "respacks.blk"].map(|name| format!("game/res/{name}")));
    assert!(scratch.read("game/res/one-hq.dxp.bin") == before["res/one-hq.dxp.bin"]);
}

#[test]
fn a_part_that_the_plan_has_dropped_goes_with_the_rest_of_its_texture() {
    let scratch = split();
    scratch.remove("assets/.tex-tq-split.blk").ok(&["export"]);
    let before = scratch.files("game");
    scratch.remove("assets/.tex-hq-split.blk").write("assets/one/a.png", picture(9));

    let failing = scratch.copy();
    failing.write("assets/one/b.png", "not an image").fails(&["export"]);
    assert!(failing.read("game/res/one-hq.dxp.bin") == before["res/one-hq.dxp.bin"]);

    scratch.ok(&["export", "--asset", "a"]);
    assert!(!scratch.exists("game/res/one-hq.dxp.bin") && scratch.exists("game/res/two-hq.dxp.bin"));
}

#[test]
fn a_texture_is_not_split_while_the_pack_of_its_new_part_fails() {
    let scratch = Scratch::two_packs();
    scratch.write("assets/one/a.png", large(1)).ok(&["export"]);
    let before = scratch.read("game/res/one.dxp.bin");
    scratch.write("assets/.tex-hq-split.blk", "splitAtSize:i=64");
    scratch
        .write("assets/bad$hq.tex.blk", "name:t=\"gone.png\"; convert:b=yes; ddsxTexPack:t=\"/one-hq\"")
        .fails(&["export"]);
    assert!(scratch.read("game/res/one.dxp.bin") == before);
}

#[test]
fn a_difference_on_disk_is_built_again_with_its_old_base() {
    let scratch = Scratch::two_packs();
    let rules = scratch.text("assets/.folder.blk").replace("convert:b=yes", "convert:b=yes; rtMipGen:b=yes");
    scratch.write("assets/.folder.blk", rules).write("assets/.tex-hier.blk", "a{ tex:t=\"c\"; }").ok(&["export"]);
    scratch.remove("assets/.tex-hier.blk").write("assets/one/a.png", picture(9)).ok(&["export", "--asset", "a"]);
    assert_as_clean_build(&scratch);
}

#[test]
fn a_renamed_texture_and_its_user_change_together() {
    let renamed = || {
        let scratch = Scratch::two_packs();
        scratch.write("assets/hut.mat.blk", "textures{ tex0:t=\"c\"; }").ok(&["export"]);
        scratch.rename("assets/two/c.png", "assets/two/d.png").write("assets/hut.mat.blk", "textures{ tex0:t=\"d\"; }");
        scratch
    };
    for asset in ["hut", "d"] {
        let scratch = renamed();
        scratch.ok(&["export", "--asset", asset]);
        assert_as_clean_build(&scratch);
    }
    for (file, broken) in [("assets/two/bad.png", "not an image"), ("assets/bad.mat.blk", "textures{ tex0:t=none; }")] {
        let scratch = renamed();
        let before = scratch.write(file, broken).files("game");
        scratch.fails(&["export"]);
        assert!(scratch.files("game") == before, "{file}");
    }
}

#[test]
fn a_partial_build_brings_the_pack_of_a_new_texture_that_it_refers_to() {
    let scratch = Scratch::two_packs();
    scratch.write("assets/hut.mat.blk", "").ok(&["export"]);
    scratch.write("assets/new/d.png", picture(4)).write("assets/hut.mat.blk", "textures{ tex0:t=\"d\"; }");
    scratch.ok(&["export", "--asset", "hut"]);
    assert_as_clean_build(&scratch);
}

#[test]
fn a_pack_that_is_held_back_is_listed_though_the_old_list_is_gone() {
    let scratch = Scratch::two_packs();
    scratch.ok(&["export"]);
    scratch
        .remove("game/res/respacks.blk")
        .rename("assets/one", "assets/three")
        .write("assets/three/bad.png", "not an image");
    scratch.fails(&["export"]);
    assert!(scratch.text("game/res/respacks.blk").contains("one.dxp.bin"));
}

#[test]
fn a_description_file_keeps_the_models_of_packs_that_stay_when_it_gets_a_new_name() {
    let scratch = Scratch::example("game");
    scratch.ok(&["export"]);
    scratch.write("application.blk", scratch.text("application.blk").replace("\"riDesc\"", "\"props\""));
    scratch.write("assets/town/props/well.lod00.dag", "not a scene").fails(&["export"]);
    scratch.ok(&["blk", "json", "build/pc/res/props.bin"]).says(&["well"]);
}
