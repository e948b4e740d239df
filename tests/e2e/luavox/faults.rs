//! `check` and `export` name every fault, and a failed export loses nothing.

use serde_json::json;

use super::{OUTPUT, core_mod, put};
use crate::fixture::{Scratch, picture};

/// Both commands must fail with these texts, and the output stay as it was.
#[track_caller]
fn refused(scratch: &Scratch, texts: &[&str]) {
    let before = scratch.files(OUTPUT);
    scratch.fails(&["check"]).says(texts);
    scratch.fails(&["export"]).says(texts);
    assert_eq!(scratch.files(OUTPUT), before);
}

#[test]
fn every_fault_of_a_nodestate_has_its_line_and_column() {
    let scratch = core_mod();
    scratch.ok(&["export"]);
    scratch.write("assets/core/texture/stone.png", picture(2));
    let nodestate = r#"{
"10 / meta": {"model": "stnoe"},
"meta > 255": {"model": "Stone", "weight": "2"},
"a == 1 & a == 2": [{}],
"meta = 1": {"model": [{"model": []}], "transformations": ["ry=+1", "w=1", "x= 1"]},
"meta": 7
}"#;
    scratch.write("assets/core/nodestate/n.json", nodestate);
    let report = scratch.fails(&["check", "--json"]).json();
    let place = |each: &serde_json::Value| format!("{}:{}", each["line"], each["column"]);
    let places: Vec<_> = report["diagnostics"].as_array().unwrap().iter().map(place).collect();
    assert_eq!(places.join(" "), "2:24 2:1 3:25 3:44 3:1 4:21 4:1 5:1 5:34 5:60 5:69 5:76 6:9");
    let texts = [
        "with meta = 0: the condition divides by zero",
        "did you mean `core:stone.json`?",
        "letter case counts",
        "`meta > 255` can never hold",
        "`a == 1 & a == 2` can never hold",
        "lacks the key `model`",
        "cannot go on with `= 1`",
        "`ry=+1` is no transformation",
        "found the number 7",
    ];
    refused(&scratch, &texts);
}

#[test]
fn every_fault_of_a_model_is_named() {
    let scratch = core_mod();
    let faces = json!({"top": {}, "up": {"uv": [0, 1], "rotation": 40000, "cullface": "left"}});
    let textures = json!({"a": "nil |> mask(void)", "b": "stone |> brihgten", "c": "#a", "#c": "stone"});
    let cuboid = json!({"from": [0, 0, 1e40], "faces": faces, "shade": 1});
    put(
        &scratch,
        "model/m",
        json!({"textures": textures, "cuboids": [cuboid], "sub_models": [5, "x:y"], "parent": "p"}),
    );
    let texts = [
        "texture `core:nil`",
        "texture `core:void`",
        "did you mean `brighten`?",
        "one slot cannot name another",
        "the slot `c` is filled twice",
        "lacks the key `to`",
        "too large for a 32-bit float",
        "no side `top`",
        "no side `left`",
        "an array of 4 numbers",
        "40000 is out of range",
        "expected true or false",
        "expected a reference",
        "model `x:y`",
        "did you mean `sub_models`?",
    ];
    refused(&scratch, &texts);
}

#[test]
fn files_that_would_stop_the_engine_are_refused() {
    let scratch = core_mod();
    scratch.write("assets/core/model/bare", "{}").write("assets/core/model/comma.json", "{\"cuboids\": [],\n}");
    scratch.write("assets/core/nodestate/list.json", "[]").write("assets/core/nodestate/notes.txt", "");
    scratch.write("assets/core/texture/a.png", "GIF89a").write("assets/core/texture/cut.png", &picture(1)[..60]);
    let texts = [
        "must end in .json, .gltf",
        "comma.json:1:15",
        "expected an object",
        "nodestate must end",
        "neither PNG",
        "cut short",
    ];
    refused(&scratch, &texts);
}

#[test]
fn slots_are_checked_on_the_whole_model_that_is_drawn() {
    let scratch = core_mod();
    let face = json!({"up": {"uv": [0, 0, 1, 1], "texture": "#top"}});
    put(&scratch, "model/shape", json!({"cuboids": [{"from": [0, 0, 0], "to": [1, 1, 1], "faces": face}]}));
    put(&scratch, "model/skin", json!({"textures": {"top": "stone"}}));
    put(&scratch, "model/whole", json!({"sub_models": ["shape", "skin", "shape"]}));
    put(&scratch, "nodestate/n", json!({"": {"model": "whole"}}));
    scratch.ok(&["export"]);
    put(&scratch, "model/skin", json!({"textures": {"side": "stone"}}));
    refused(&scratch, &["`core:whole.json` leaves the texture slot `top` unfilled", "n.json:3", "shape.json"]);
    put(&scratch, "model/skin", json!({"sub_models": ["whole"]}));
    refused(&scratch, &["it includes itself: core:whole.json -> core:skin.json -> core:whole.json"]);
}

#[test]
fn bombs_are_refused_by_their_limits() {
    let scratch = core_mod();
    for (name, count, copies) in [("wide", 12, 8), ("deep", 34, 1)] {
        for level in 0..count {
            let next = if level + 1 == count { "stone".to_owned() } else { format!("{name}{}", level + 1) };
            put(&scratch, &format!("model/{name}{level}"), json!({"sub_models": vec![next; copies]}));
        }
    }
    let busy = format!("4096x4096 #000000{}", " |> invert".repeat(8));
    put(&scratch, "model/m", json!({"textures": {"a": "stone |> resize(65535, 65535)", "b": busy}}));
    let texts =
        ["limit of 1024 sub-models", "deeper than the limit of 32", "65535x65535 is past the limit", "texels in all"];
    refused(&scratch, &texts);
}

#[test]
fn a_flood_of_faults_is_cut_short() {
    let scratch = core_mod();
    put(&scratch, "model/m", json!({"cuboids": vec![1; 300]}));
    refused(&scratch, &["only its first 200 errors are shown", "201 errors"]);
    scratch.write("assets/core/model/m.json", r#"{"a": 1, "a": 1, "a": 1}"#);
    scratch.ok(&["export"]).says(&["model `core:m.json`: the key `a` is given twice"]);
}

#[test]
fn slips_in_folders_and_states_get_a_suggestion() {
    let scratch = crate::fixture::Scratch::example("luavox");
    scratch
        .write("overrides/core/models/stone.json", "{}")
        .ok(&["check"])
        .says(&["overrides/core/models", "did you mean `model`?"]);
    scratch.ok(&["explain", "core:lamp", "--state", "mtea=3"]).says(&["did you mean `meta`?"]);
}

#[test]
fn no_slot_is_drawn_larger_than_the_atlas_takes() {
    let scratch = core_mod();
    scratch.write("assets/core/texture/strip.png", crate::fixture::png(1, 2049, |_, _| [0; 4]));
    put(&scratch, "model/m", json!({"textures": {"a": "strip |> resize(1, 2048)", "b": "anim(strip, 1, 1)"}}));
    scratch.ok(&["export"]);
    for program in ["strip", "strip |> transform(1)", "stone |> resize(2049, 1)", "anim(strip)"] {
        put(&scratch, "model/m", json!({"textures": {"all": program}}));
        refused(&scratch, &["m.json:3", "2049", "no side above 2048"]);
    }
    // The model is unchanged, and its texture grows.
    put(&scratch, "model/m", json!({"textures": {"all": "stone"}}));
    scratch.ok(&["export"]);
    scratch.write("assets/core/texture/stone.png", scratch.read("assets/core/texture/strip.png"));
    refused(&scratch, &["no side above 2048"]);
}

#[test]
fn what_the_engine_cannot_count_or_draw_is_refused() {
    let cuboid = json!({"from": [0, 0, 0], "to": [1, 1, 1], "faces": {}, "transformations": vec!["x=1"; 256]});
    for (path, asset, text) in [
        ("model/m", json!({"sub_models": vec!["stone"; 256]}), "256 entries, and the engine takes 255"),
        ("model/m", json!({"cuboids": [cuboid]}), "256 entries, and the engine takes 255"),
        ("model/m", json!({"textures": {"a": "stone |> overlay(tex anim(stone, 8, 8))"}}), "cannot draw a nested"),
        ("nodestate/n", json!({"": {"model": "stone", "transformations": vec!["x=1"; 65_536]}}), "takes 65535"),
    ] {
        refused(core_mod().write(&format!("assets/core/{path}.json"), asset.to_string()), &[text]);
    }
}

#[test]
fn a_mod_json_that_the_engine_refuses_is_pointed_at() {
    for (manifest, text) in [
        ("\u{FEFF}{\"id\": \"core\", \"version\": [1, 0, 0, 0]}", "byte order mark"),
        (r#"{"id": "core", "version": [1.0, 0, 0, 0]}"#, "decimal point in a version"),
        (r#"{"id": "core", "version": [1, 0, 0, 0], "load_priority": 1}"#, "`load_priority`"),
        (r#"{"id": "core", "version": [1, 0, 0, 0], "hasLiveReload": 1}"#, "`hasLiveReload`"),
    ] {
        core_mod().write("mod.json", manifest).fails(&["check", "--deny-warnings"]).says(&["mod.json", text]);
    }
}
