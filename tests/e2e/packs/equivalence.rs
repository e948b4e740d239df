//! `pack diff` of folders, and `--equivalent` for all but models.

use serde_json::json;

use crate::a2d_writer::{POSITION, ROTATION, animation};
use crate::dag_writer::{node, scene};
use crate::fixture::{Run, Scratch, application, picture, png, rule};

/// Exports, and keeps that build as `old/`.
fn release(scratch: &Scratch) {
    scratch.ok(&["export"]);
    for (name, bytes) in scratch.files("game") {
        scratch.write(&format!("old/{name}"), bytes);
    }
}

fn equivalent(scratch: &Scratch, options: &[&str]) -> Run {
    scratch.ok(&["export"]);
    scratch.run(&[&["pack", "diff", "old", "game", "--equivalent"], options].concat())
}

fn landscape(edit: impl Fn(u32, u32, u8) -> u8) -> Vec<u8> {
    png(128, 128, |x, y| [edit(x, y, (x + (x * y) % 23) as u8), (y + (x ^ y) % 17) as u8, ((x + y) / 2) as u8, 255])
}

#[test]
fn folders_are_compared_file_by_file_without_the_files_of_the_game() {
    let scratch = Scratch::two_packs();
    release(&scratch);
    scratch.write("game/settings.blk", "volume:i=3").write("game/readme.txt", "");
    scratch.ok(&["pack", "diff", "old", "game", "--exit-code"]).says(&["3 unchanged; differences in 0 of 3 files"]);
    scratch.write("assets/one/a.png", picture(5)).rename("assets/two", "assets/three").ok(&["export"]);
    let found = scratch.fails(&["pack", "diff", "old", "game", "--exit-code", "--json"]).json();
    let first = |list: &str| json!([found[list][0]["name"], found[list][0]["file"]]);
    assert_eq!(
        [first("changed"), first("added"), first("removed")],
        [json!(["a", "res/one.dxp.bin"]), json!(["c", "res/three.dxp.bin"]), json!(["c", "res/two.dxp.bin"])]
    );
    equivalent(&scratch, &[])
        .expect_code(1)
        .says(&["it is gone, with its pack", "ddsxTexPacks: `two.dxp.bin` -> `three.dxp.bin`"]);
    scratch.fails(&["pack", "diff", "old", "game/res/one.dxp.bin"]).says(&["name two files, or two folders"]);
    scratch.fails(&["pack", "diff", "assets", "assets", "--equivalent"]).says(&["holds a pack"]);
}

#[test]
fn another_encoder_and_packing_are_the_same_picture_and_a_small_edit_is_not() {
    let scratch = Scratch::project(&rule("png", "tex", "convert:b=yes; fmt:t=DXT1"));
    release(scratch.write("assets/a.png", landscape(|_, _, red| red)));
    scratch.write("application.blk", application("", "preferZSTD:b=yes"));
    scratch.write("assets/.folder.blk", rule("png", "tex", "convert:b=yes; fmt:t=DXT1; rdo:r=2; mipOrdRev:b=no"));
    equivalent(&scratch, &[]).expect_code(0).says(&[
        "from 18.0 dB",
        "a is the furthest apart",
        "Equivalent: 1 asset in 2 files",
    ]);
    equivalent(&scratch, &["--tolerance", "0"]).expect_code(1).says(&["only if their texels are equal"]);

    scratch.write("assets/a.png", landscape(|x, y, red| if x / 4 == 3 && y / 4 == 5 { 255 } else { red }));
    equivalent(&scratch, &[]).expect_code(1).says(&["another picture at 128x128", "the block at 12, 20"]);
    scratch.write("assets/a.png", landscape(|_, _, red| red + 8));
    equivalent(&scratch, &[]).expect_code(1).says(&["its mean colour is off by"]);
    equivalent(&scratch, &["--tolerance", "3"]).expect_code(0);
    for (settings, what) in [
        ("fmt:t=DXT5", "format: DXT1 -> DXT5"),
        ("fmt:t=DXT1; addrU:t=clamp", "a  tex"),
        ("fmt:t=DXT1; mqMip:i=2", "q0-2"),
    ] {
        scratch.write("assets/a.png", landscape(|_, _, red| red));
        scratch.write("assets/.folder.blk", rule("png", "tex", &format!("convert:b=yes; {settings}")));
        equivalent(&scratch, &[]).expect_code(1).says(&[what]);
    }
}

#[test]
fn a_blur_noise_and_other_colours_are_another_picture_whatever_the_alpha() {
    let grain = |x: u32, y: u32| 90 + ((x * 7 + y * 13 + x * y) % 24) as u8;
    let side = |x: u32| if x < 32 { 0 } else { 20 };
    let grey =
        |alpha: u8, value: &dyn Fn(u32, u32) -> u8| png(64, 64, |x, y| [value(x, y), value(x, y), value(x, y), alpha]);
    for (format, alpha) in [("ARGB", 0), ("DXT1", 255), ("DXT5", 0), ("DXT5", 10)] {
        let scratch = Scratch::project(&rule("png", "tex", &format!("convert:b=yes; fmt:t={format}")));
        release(scratch.write("assets/a.png", grey(alpha, &grain)));
        let edits = [
            (grey(alpha, &|_, _| 101), "it is smoother"),
            (grey(alpha, &|x, y| grain(x, y) + 30 * ((x + y) % 2) as u8 - 15), "it is noisier"),
            (grey(alpha, &|x, y| grain(x, y) + side(x) - 10), "its colours are off by"),
            (grey(alpha, &|x, y| grain(x, y) + 12), "its mean colour is off by"),
        ];
        for (edited, what) in edits {
            equivalent(scratch.write("assets/a.png", edited), &[]).expect_code(1).says(&[what]);
        }
    }
}

#[test]
fn collisions_and_skeletons_are_compared_by_their_content() {
    let corners = [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [0.0, 2.0, 0.0], [2.0, 2.0, 1.0]];
    let ground = |faces: &[[u16; 3]], height| {
        scene([node("ground").script("animated_node:b=yes").at([0.0, height, 0.0]).mesh(&corners, faces)])
    };
    for settings in ["", "collision{ writePrecookedFmt:b=yes; }"] {
        let scratch = Scratch::project(&rule("dag", "collision", ""));
        scratch
            .write("application.blk", application("", settings))
            .write("assets/bones.skeleton.blk", "name:t=\"a.dag\"");
        release(scratch.write("assets/a.dag", ground(&[[0, 1, 2], [2, 1, 3]], 0.0)));
        equivalent(scratch.write("assets/a.dag", ground(&[[1, 3, 2], [1, 2, 0]], 1e-6)), &[]).expect_code(0);
        scratch.write("assets/a.dag", ground(&[[0, 1, 2], [2, 3, 1]], 0.0));
        equivalent(&scratch, &[]).expect_code(1).says(&["node `ground`: 1 of 2 triangles differ", "is flipped"]);
        scratch.write("assets/a.dag", ground(&[[0, 1, 2], [2, 1, 3]], 0.01));
        equivalent(&scratch, &[]).expect_code(1).says(&["a      collision", "bones  skeleton", "ground: local matrix"]);
    }
}

#[test]
fn clips_are_compared_by_their_poses() {
    let walk = |lift: f32| {
        let keys: Vec<_> = (0..90)
            .map(|frame| (160 * frame, [(frame as f32 / 9.0).sin(), if frame == 60 { lift } else { 0.0 }, 0.0, 0.0]))
            .collect();
        animation(&[], &[(POSITION, &[("hip", &keys)]), (ROTATION, &[("hip", &[(0, [0.0, 0.0, 0.0, 1.0])])])])
    };
    let scratch = Scratch::project(&rule("a2d", "a2d", ""));
    release(scratch.write("assets/walk.a2d", walk(0.0)));
    equivalent(scratch.write("assets/walk.a2d", walk(2e-4)), &[]).expect_code(0);
    assert_ne!(scratch.read("old/res/main.grp"), scratch.read("game/res/main.grp"));
    equivalent(scratch.write("assets/walk.a2d", walk(0.01)), &[]).expect_code(1).says(&["position: `hip` is off by"]);
}

#[test]
fn a_changed_setting_is_named() {
    let scratch = Scratch::project("");
    let assets = [
        ("stone.mat.blk", "class_name:t=plain; power:r=8", "8", "field 4"),
        ("impostor_data.impostorData.blk", "oak{ content{ height:r=7; } }", "7", "height: 7 -> 9"),
    ];
    for (file, settings, ..) in assets {
        scratch.write(&format!("assets/{file}"), settings);
    }
    release(&scratch);
    for (file, settings, number, what) in assets {
        scratch.write(&format!("assets/{file}"), settings.replace(number, "9"));
        equivalent(&scratch, &[]).expect_code(1).says(&[what]);
    }
}

#[test]
fn a_damaged_pack_or_a_stale_list_is_never_equivalent() {
    let scratch = Scratch::two_packs();
    release(&scratch);
    let list = scratch.text("old/res/respacks.blk");
    let hash = crate::fixture::md5(&scratch.read("old/res/one.dxp.bin"));
    scratch.write("old/res/respacks.blk", list.replace(&hash, &"0".repeat(32)));
    equivalent(&scratch, &[]).expect_code(1).says(&["its MD5 is"]);
    scratch.write("old/res/one.dxp.bin", &scratch.read("old/res/one.dxp.bin")[..20]);
    assert_eq!(equivalent(&scratch, &["--json"]).expect_code(1).says(&["cut short"]).json()["equivalent"], false);
}
