//! LuaVox mods.

mod faults;
mod forms;
mod layers;
mod states;

use serde_json::{Value, json};

use crate::fixture::{Scratch, picture};

const OUTPUT: &str = "build/luavox/assets";

/// The mod `core`, with the texture `stone.png` and the model `stone.json`, which is empty.
fn core_mod() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("mod.json", manifest("core", json!({})));
    scratch.write("assets/core/texture/stone.png", picture(1)).write("assets/core/model/stone.json", "{}");
    scratch
}

fn manifest(id: &str, mut more: Value) -> String {
    (more["id"], more["version"]) = (id.into(), json!([1, 2, 0, 0]));
    more.to_string()
}

/// Writes a JSON asset of the domain `core`.
fn put(scratch: &Scratch, path: &str, value: Value) {
    scratch.write(&format!("assets/core/{path}.json"), format!("{value:#}"));
}

fn exported(scratch: &Scratch, path: &str) -> Value {
    serde_json::from_slice(&scratch.read(&format!("{OUTPUT}/core/{path}.json"))).unwrap()
}

#[test]
fn the_example_builds_once_and_then_only_what_an_edit_reaches() {
    let scratch = Scratch::example("luavox");
    scratch.ok(&["check", "--deny-warnings"]);
    assert!(!scratch.exists("build"));
    scratch.ok(&["export"]);
    let first = scratch.files(OUTPUT);
    assert_eq!(first["core/texture/moss.png"], scratch.read("mods/winter/assets/core/texture/moss.png"));
    assert_eq!(first.keys().filter(|name| name.contains("/texture/baked/")).count(), 2);
    let built = || {
        let run = scratch.ok(&["export", "--json"]);
        [run.with_status("built"), run.with_status("cached")].concat()
    };
    assert_eq!(built(), [""; 0]);
    assert_eq!(scratch.files(OUTPUT), first);

    scratch.write("mods/core/assets/core/texture/moss.png", picture(1));
    assert_eq!(built(), [""; 0]);
    scratch.write("mods/winter/assets/core/texture/moss.png", picture(1));
    assert_eq!(built(), ["core:mossy_stone.json", "core:moss.png"]);
    assert_eq!(scratch.files(OUTPUT).len(), first.len());
    scratch.write(
        "mods/core/assets/core/model/shape/cube.json",
        r#"{"cuboids": [{"from": [0, 0, 0], "to": [1, 1, 1], "faces": {"up": {"texture": "top"}}}]}"#,
    );
    scratch.fails(&["export"]).says(&["`winter:ice.json` leaves the texture slot `top` unfilled"]);
}

#[test]
fn the_output_is_a_resource_pack_that_exports_to_itself() {
    let (scratch, again) = (Scratch::example("luavox"), Scratch::new());
    scratch.ok(&["export"]);
    for (name, bytes) in scratch.files(OUTPUT) {
        again.write(&format!("assets/{name}"), bytes);
    }
    again.ok(&["export", "--platform", "luavox"]);
    assert_eq!(again.files(OUTPUT), scratch.files(OUTPUT));
}
