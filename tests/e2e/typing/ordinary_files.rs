//! Files that other tools write are read.

use serde_json::json;

use super::texture_with;
use crate::fixture::{Scratch, application};

#[test]
fn a_slim_blk_is_read_with_the_table_above_it() {
    let body = [&b"\0\x01\x01\0"[..], b"\0\0\0\x02", &42_i32.to_le_bytes(), b"\0\x01\0"].concat();
    let dictionary = body.repeat(4);
    let hash = blake3::hash(&dictionary);
    let with_dictionary = zstd::bulk::Compressor::with_dictionary(3, &dictionary).unwrap().compress(&body).unwrap();
    let scratch = Scratch::new();
    scratch.write("config/3.blk", [&[3], &body[..]].concat());
    scratch.write("config/4.blk", [vec![4], zstd::bulk::compress(&body, 3).unwrap()].concat());
    scratch.write("config/5.blk", [vec![5], with_dictionary].concat()).write(&format!("{hash}.dict"), dictionary);
    scratch.fails(&["blk", "json", "config/3.blk"]).says(&["name table", "pack extract"]);

    let names = zstd::bulk::compress(b"\x01\x06speed\0", 3).unwrap();
    scratch.write("\u{FFFD}_nm", [&[0; 8][..], hash.as_bytes(), &names].concat());
    for form in 3..=5 {
        let tree = scratch.ok(&["blk", "json", &format!("config/{form}.blk")]).json();
        assert_eq!(tree["params"], json!([["speed", "i", 42]]));
    }
}

#[test]
fn includes_of_the_games_own_files_can_be_skipped() {
    let scratch = Scratch::new();
    scratch.write("mod.blk", "include \"#/gameData/tank.blk\"\ninclude \"%game/gun.blk\"\nspeed:i=3");
    scratch.fails(&["blk", "json", "mod.blk"]).says(&["--skip-missing-includes"]);
    let run = scratch.ok(&["blk", "json", "--skip-missing-includes", "mod.blk"]).says(&["tank.blk", "mod.blk:2"]);
    assert_eq!(run.json()["params"], json!([["speed", "i", 3]]));
}

#[test]
fn a_loose_texture_is_listed_verified_and_extracted() {
    let scratch = texture_with("fmt:t=DXT1");
    scratch.write("application.blk", application("buildTexSeparate:b=yes", "")).ok(&["export"]);
    let file = format!("game/{}", scratch.files("game").into_keys().find(|name| name.ends_with(".ddsx")).unwrap());
    scratch.ok(&["pack", "list", &file]).says(&["DXT1", "16x16"]);
    scratch.ok(&["pack", "verify", &file]);
    scratch.ok(&["pack", "extract", &file, "--png", "-o", "out"]);
    let png = scratch.files("out").into_values().next().unwrap();
    assert_eq!(image::load_from_memory(&png).unwrap().width(), 16);
    let whole = scratch.read(&file);
    scratch.write(&file, &whole[..whole.len() - 8]).fails(&["pack", "verify", &file]);
}
