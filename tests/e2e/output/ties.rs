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
    scratch.ok(&["export", "--pack", "one", "--dry-run"]).says(&["it holds another part of `a`"]);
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
