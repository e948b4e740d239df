//! `pack verify` on a folder compares each pack list with its packs.

use crate::fixture::{Scratch, application, md5};

const BESIDE: &str = "destGrpHdrCache{ PC:t=\"game/res/grp_hdr.vromfs.bin\"; gameRelatedPath:t=\"res\"; }";
const ABOVE: &str = "destGrpHdrCache{ PC:t=\"game/grp_hdr.vromfs.bin\"; gameRelatedPath:t=\"res\"; }";

fn exported(export: &str, folder_two: &str) -> Scratch {
    let scratch = Scratch::two_packs();
    scratch.write("application.blk", application(export, "")).write("assets/two/.folder.blk", folder_two);
    scratch.ok(&["export"]);
    assert_eq!(scratch.ok(&["pack", "verify", "game"]).stderr, "");
    scratch
}

#[test]
fn a_pack_must_be_there_and_have_its_listed_hash() {
    let package = format!("{BESIDE} packages{{ dlc{{ PC:b=yes; }} }}");
    for (export, folder_two, pack) in [
        ("", "", "game/res/two.dxp.bin"),
        ("addTexPrefix:t=\"../tex\"", "", "game/tex/two.dxp.bin"),
        (BESIDE, "", "game/res/two.dxp.bin"),
        (&format!("{BESIDE} writeGrpHdrCache:b=no"), "", "game/res/two.dxp.bin"),
        (ABOVE, "", "game/res/two.dxp.bin"),
        (&package, "export{ package:t=dlc; }", "game/content/dlc/res/two.dxp.bin"),
    ] {
        let scratch = exported(export, folder_two);
        let mut bytes = scratch.read(pack);
        *bytes.last_mut().unwrap() ^= 1;
        scratch.write(pack, &bytes).ok(&["pack", "verify", pack]);
        scratch.fails(&["pack", "verify", "game"]).says(&[&format!("failed  {pack}"), &md5(&bytes)]);
        scratch.remove(pack).fails(&["pack", "verify", "game"]).says(&[&format!("failed  {pack}"), "is not there"]);
    }
}

#[test]
fn an_optional_pack_may_be_missing() {
    let scratch = exported("profiles{ \"*\"{ perFileOptionalTexPacks:b=yes; } }", "");
    scratch.remove("game/res/two.dxp.bin").ok(&["pack", "verify", "game"]).says(&["optional pack"]);
}

#[test]
fn a_damaged_list_fails_and_other_blk_files_are_left_alone() {
    let scratch = exported("", "");
    scratch.write("game/settings.blk", "video{").ok(&["pack", "verify", "game"]);
    for damaged in ["", "gameResPacks{"] {
        scratch.write("game/res/respacks.blk", damaged).fails(&["pack", "verify", "game"]).says(&["respacks.blk"]);
    }
}

#[test]
fn a_patch_is_checked_against_its_packs_and_its_release() {
    let scratch = exported("", "");
    let pack = scratch.read("game/res/two.dxp.bin");
    let list = |base: &str| {
        let hash = md5(&pack);
        format!(
            "base_grpHdr_md5:t=\"{base}\"\nddsxTexPacks{{ pack:t=two.dxp.bin; }}\nhash_md5{{ two.dxp.bin:t=\"{hash}\"; }}"
        )
    };
    let release = md5(&scratch.read("game/res/respacks.blk"));
    scratch.write("game/patch/res/respacks.blk", list(&release));
    scratch.fails(&["pack", "verify", "game"]).says(&["failed  game/patch/res/two.dxp.bin"]);
    scratch.write("game/patch/res/two.dxp.bin", &pack).ok(&["pack", "verify", "game"]);
    scratch.write("game/patch/res/respacks.blk", list(&md5(b"another")));
    scratch.fails(&["pack", "verify", "game/patch"]).says(&["the game ignores this patch", &release]);
}
