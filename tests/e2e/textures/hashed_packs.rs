//! `useIndividualPackWithSrcHash`.

use md5::{Digest, Md5};

use super::{export, project};
use crate::fixture::{Scratch, application, picture};

const KEY: &str = "useIndividualPackWithSrcHash:b=yes";
const DEFAULTS: &str = "ARGB;ARGB;;0;4;128;4;0;1024";

fn hash(source: &[u8], values: &str) -> String {
    let md5 = Md5::digest([&Md5::digest(source)[..], values.as_bytes()].concat());
    data_encoding::BASE32.encode(&md5[..15]).to_ascii_lowercase()
}

fn pack(name: &str, source: &[u8], values: &str) -> String {
    let hash = hash(source, values);
    format!("{}/{name}-{hash}.dxp.bin", &hash[..2])
}

fn packs(scratch: &Scratch, folder: &str) -> Vec<String> {
    scratch.files(folder).into_keys().filter(|name| name.ends_with(".dxp.bin")).collect()
}

#[test]
fn twins_share_a_pack_whose_name_follows_the_source() {
    let scratch = project(KEY);
    scratch.write("assets/.tex-tq-split.blk", "maxTexDataSize:i=64");
    for seed in [1, 2] {
        let records = export(scratch.write("assets/Wall.png", picture(seed)));
        assert_eq!(records.len(), 2);
        assert_eq!(packs(&scratch, "game/res"), [pack("wall", &picture(seed), DEFAULTS)]);
    }
    scratch.ok(&["explain", "assets/Wall.png"]).says(&[&pack("wall", &picture(2), DEFAULTS)]);
    scratch.ok(&["pack", "verify", "game"]);
}

#[test]
fn the_name_has_the_values_for_pc_on_every_platform() {
    let props = "fmt:t=RGB; swizzleARGB:t=ABGR; alphaThres:i=9; valveAlphaAfterCoverage:i=3; texType:t=tex2D";
    let scratch = project(&format!("{KEY}; {props}; PC{{ fmt:t=DXT3; alphaCoverage:b=yes; }} iOS{{ fmt:t=ARGB; }}"));
    scratch.write("application.blk", application("", "tex{ PC{ fmtSubst{ DXT3:t=DXT5; } } }"));
    scratch.write("assets/wall.png", picture(1)).ok(&["export", "--platform", "iOS"]);
    assert_eq!(packs(&scratch, "ios/res"), [pack("wall", &picture(1), "DXT5;ABGR;tex2D;0;4;9;4;1;2")]);
}

#[test]
fn a_missing_source_is_an_error_that_deletes_nothing() {
    let scratch = Scratch::project("export{ ddsxTexPack:t=\"\"; }");
    let settings = format!("name:t=\"art.png\"; convert:b=yes; {KEY}");
    export(scratch.write("assets/wall.tex.blk", &settings).write("assets/art.png", picture(1)));
    let before = scratch.files("game");
    assert_eq!(packs(&scratch, "game").len(), 1);
    scratch.remove("assets/art.png");
    for command in ["export", "check"] {
        scratch.fails(&[command]).says(&["wall.tex.blk:1", "assets/art.png does not exist"]);
    }
    assert_eq!(scratch.files("game"), before);
    scratch.write("assets/wall.tex.blk", format!("{settings}; export:b=no")).ok(&["export"]);
}

/// A run that reads a source again also saves its MD5 again.
#[cfg(target_os = "linux")]
#[test]
fn an_unchanged_source_is_not_read_again() {
    use std::os::unix::fs::MetadataExt;
    let scratch = project(KEY);
    scratch.write("assets/wall.png", picture(1));
    // Past the tick of the clock, within which a file's times prove nothing.
    std::thread::sleep(std::time::Duration::from_millis(50));
    let record = || scratch.path("develop/.cache/blkbuild/source-md5s").metadata().map(|file| file.ino()).ok();
    scratch.ok(&["export", "--dry-run"]);
    assert_eq!(record(), None);
    scratch.ok(&["export"]);
    let first = record();
    scratch.ok(&["export"]);
    assert!(first.is_some() && record() == first);
}

#[test]
fn a_texture_with_such_a_uhq_twin_is_described_by_its_hash() {
    let scratch = project("");
    scratch.write("application.blk", application("", "tex{ descListOutPath:t=texDesc; }"));
    scratch.write("assets/wall.png", picture(1)).write("assets/floor.png", picture(2));
    let twin = "name:t=\"wall.png\"; convert:b=yes";
    export(scratch.write("assets/wall$uhq.tex.blk", format!("{twin}; {KEY}")));
    let expected = hash(&picture(1), DEFAULTS);
    let described = || scratch.ok(&["blk", "json", "game/res/texDesc.bin"]).says(&["wall", &expected]).stdout;
    assert!(!described().contains("floor"));

    scratch.write("assets/other/.folder.blk", "export{ ddsxTexPack:t=other; }").write("assets/other/a.png", picture(3));
    scratch.ok(&["export", "--pack", "other.dxp.bin"]);
    described();
    export(scratch.write("assets/wall$uhq.tex.blk", twin));
    assert!(!scratch.exists("game/res/texDesc.bin"));
}
