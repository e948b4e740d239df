//! A value that a build uses is what was typed, or an error.

use super::{assert_refused, diagnostics, places, texture_with};
use crate::dag_writer::{node, scene};
use crate::fixture::{Scratch, application};

const LINE: &str = "assets/.folder.blk:5";

#[test]
fn a_value_that_the_engine_garbles_is_refused_at_its_line() {
    for (typed, words) in [
        ("hqMip:i=O", "reads `O` as `31`"),
        ("hqMip:i=;", "as `-48`"),
        ("maxTexSz:i=4294967296", "32 bits"),
        ("borderColor:c=1, 2, 3, 256", "from 0 to 255"),
        ("mipFade{ mipFadeColor:p4=0,5, 0,5, 0,5, 1 }", "decimal point"),
        ("borderColor:c=1, 2, 3 hqMip:i=1", "put `;` between"),
        ("stubTexTag:t=grey hqMip:i=1", "put `;` between"),
        ("stubTexTag:t=\u{201C}grey\u{201D}", "straight quotes"),
        ("stubTexTag:t=grey\u{A0}", "no-break space"),
        ("stubTexTag:t=grey # for now", "`//`"),
        ("stubTexTag:t=grey\"", "opening quote"),
        ("\"PC~low\"{}", "`~~`"),
        ("\"@overide:convert\":b=no", "is no command"),
        ("gamma:r=1; \"@override:gamma\":r=2,2", "decimal point"),
    ] {
        assert_refused(&texture_with(typed), &format!("misread-value {LINE}"), words);
    }
}

#[test]
fn what_loses_nothing_is_accepted() {
    for typed in ["borderColor:c=1,2,3,4,", "mipBias:i=0xFFFFFFFF", "hqMip:i=+01", "pow2:t=NONE", "addr:t=Clamp"] {
        assert!(diagnostics(&texture_with(typed), "export").is_empty(), "{typed}");
    }
}

#[test]
fn a_word_that_its_key_does_not_take_is_refused() {
    for (typed, words) in [
        ("pow2:t=rounded", "\"round\""),
        ("pow2:t=Round", "letter case"),
        ("quality:t=best", "\"highest\""),
        ("addrU:t=clmap", "\"clamp\""),
        ("texFilterMode:t=linear", "\"smooth\""),
        ("aniFunc:t=max", "\"mul\""),
        ("downscaleFilter:t=kaiser", "\"filterKaiser\""),
        ("fmt:t=BC3", "is \"DXT5\""),
        ("fmt:t=\"ASTC:44\"", "\"ASTC:4\""),
        ("fmt:t=\"DXT1\u{A0}\"", "no-break space"),
    ] {
        assert_refused(&texture_with(typed), &format!("unknown-word {LINE}"), words);
    }
}

#[test]
fn text_after_a_nul_is_refused_and_padding_is_not() {
    let scratch = texture_with("");
    let rules = scratch.text("assets/.folder.blk");
    scratch.write("assets/.folder.blk", format!("{rules}\0\0")).ok(&["check", "--deny-warnings"]);
    scratch.write("assets/.folder.blk", format!("{rules}\0exported:b=no"));
    assert_refused(&scratch, "misread-value assets/.folder.blk:8", "NUL");
}

#[test]
fn a_value_that_no_build_uses_is_only_a_warning() {
    let scratch = texture_with("");
    scratch.write("application.blk", application("", "") + "editor{ grid:p2=1,5, 2,5 }");
    scratch.write("assets/camp.composit.blk", "node{ rot_y:p2=0,5, 3 }").ok(&["export"]);
    let expected = ["misread-value application.blk:18", "misread-value assets/camp.composit.blk:1"];
    assert_eq!(places(&diagnostics(&scratch, "check")), expected);
    scratch.write("application.blk", application("", "maxJobs:i=l"));
    assert_refused(&scratch, "misread-value application.blk:15", "reads `l` as");
}

#[test]
fn the_tools_read_as_the_engine_does_and_warn() {
    let scratch = Scratch::new();
    scratch.write("a.blk", "hqMip:i=O\n");
    assert_eq!(scratch.ok(&["blk", "json", "a.blk"]).says(&["warning", "a.blk:1"]).json()["params"][0][2], 31);
    scratch.ok(&["blk", "convert", "--to", "text", "a.blk", "-"]).says(&["hqMip:i=31", "warning"]);
    scratch.ok(&["blk", "fmt", "a.blk"]).says(&["warning"]);
    scratch.write("a.blk", b"name:t=\"\xCC\xEE\xF1\xF2\"").ok(&["blk", "json", "a.blk"]).says(&["not UTF-8"]);
}

#[cfg(unix)]
#[test]
fn a_path_of_windows_is_refused_elsewhere() {
    let scratch = texture_with("");
    for export in [r#"destination{ PC:t="D:\game" }"#, r#"destination{ PC:t="\\host\game" }"#, r#"cache:t="C:/cache""#]
    {
        scratch.write("application.blk", application(export, ""));
        assert_refused(&scratch, "misread-value application.blk:6", "only Windows has");
    }
}

#[test]
fn blanks_and_slashes_around_a_path_do_not_count() {
    let scratch = texture_with("");
    scratch.write("assets/.folder.blk", scratch.text("assets/.folder.blk") + "export{ ddsxTexPack:t=\"world/town\" }");
    let settings = application("stripPrefix:t=\"world/\"", "").replace("\"assets\"", "\"assets \"");
    scratch.write("application.blk", settings.replace("\"game/res\"", "\"game/res \"")).ok(&["export"]);
    assert!(scratch.exists("game/res/town.dxp.bin"));
}

#[test]
fn a_collision_needs_a_scene_or_nodes_of_its_own() {
    let scratch = Scratch::project("");
    scratch.write("assets/rock.collision.blk", "name:t=rock.dga");
    assert_refused(&scratch, "bad-setting assets/rock.collision.blk:1", "rock.dga");
}

#[test]
fn a_script_may_hold_anything_but_a_lost_value() {
    let scratch = Scratch::project("");
    scratch.write("assets/rock.collision.blk", "name:t=rock.dag");
    let with_script =
        |script: &str| scratch.write("assets/rock.dag", scene([node("stone").script(script).tetrahedron()]));
    with_script("collision:t=box\r\nzoom:r=1,5\r\nLastPose = undefined").ok(&["check", "--deny-warnings"]);
    assert_refused(with_script("tree_radius:r=0,5"), "misread-value assets/rock.dag", "decimal point");
    assert_refused(with_script("LastPose = 1\r\ncollision:t=box"), "misread-value assets/rock.dag", "is lost");
    assert_refused(with_script("collision:t=shpere"), "unknown-word assets/rock.dag", "\"sphere\"");
}
