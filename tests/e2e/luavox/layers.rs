//! Which mod wins an address.

use serde_json::{Value, json};

use super::{OUTPUT, core_mod, manifest};
use crate::fixture::{Scratch, picture};

/// Each mod supplies the sound `core:s`, which holds its id.
fn mods(manifests: &[(&str, Value)]) -> Scratch {
    let scratch = Scratch::new();
    for (index, (id, more)) in manifests.iter().enumerate() {
        scratch.write(&format!("m{index}/mod.json"), manifest(id, more.clone()));
        scratch.write(&format!("m{index}/assets/core/sound/s"), id);
    }
    scratch
}

fn winner(scratch: &Scratch) -> String {
    scratch.ok(&["export"]);
    String::from_utf8(scratch.read(&format!("{OUTPUT}/core/sound/s"))).unwrap()
}

#[test]
fn dependencies_come_before_priority_and_overrides_above_all() {
    assert_eq!(winner(&mods(&[("b", json!({})), ("a", json!({}))])), "b");
    assert_eq!(winner(&mods(&[("b", json!({})), ("a", json!({"load_priority": 0.6}))])), "a");
    let late = json!({"load_priority": 0.1, "optional_depends": ["absent", "b"]});
    let scratch = mods(&[("a", late), ("b", json!({"load_priority": 0.9}))]);
    assert_eq!(winner(&scratch), "a");
    scratch.ok(&["explain", "core:s"]).says(&["m1/assets/core/sound/s: a higher layer"]);
    assert_eq!(winner(scratch.write("overrides/core/sound/s", "mine")), "mine");
}

#[test]
fn mods_that_cannot_be_ordered_build_nothing() {
    let needs = |entry: Value| json!({"depends": [entry]});
    let cases = [
        (vec![("a", needs(json!("cor"))), ("core", json!({}))], "did you mean `core`?"),
        (vec![("a", needs(json!("b"))), ("b", needs(json!("c"))), ("c", needs(json!("b")))], "cycle: b -> c -> b"),
        (vec![("a", json!({})), ("a", json!({}))], "two mods have the id `a`"),
        (vec![("a", needs(json!({"id": "b", "version_min": [1, 3, 0, 0]}))), ("b", json!({}))], "outside these bounds"),
        (
            vec![("a", needs(json!({"id": "b", "version_max": [1, 1, -1, -1]}))), ("b", json!({}))],
            "outside these bounds",
        ),
        (vec![("a", json!({"depends": "b"}))], "expected an array"),
    ];
    for (manifests, message) in cases {
        let scratch = mods(&manifests);
        scratch.fails(&["export"]).says(&[message, "mod.json:1"]);
        assert!(!scratch.exists("build"));
    }
}

#[test]
fn a_meta_file_travels_with_its_own_texture_only() {
    let (scratch, meta) = (core_mod(), format!("{OUTPUT}/core/texture/stone.png.meta"));
    scratch.write("assets/core/texture/stone.png.meta", "low").write("overrides/core/texture/stone.png.meta", "high");
    scratch.write("assets/core/texture/lost.meta", "").ok(&["export"]).says(&["no texture has its name"]);
    assert_eq!(scratch.read(&meta), b"low");
    scratch.write("overrides/core/texture/stone.png", picture(2)).ok(&["export"]);
    assert_eq!(scratch.read(&meta), b"high");
    scratch.remove("overrides/core/texture/stone.png.meta").ok(&["export"]);
    assert!(!scratch.exists(&meta));
}

#[test]
fn addresses_keep_their_case_and_type_folders_do_not() {
    let scratch = core_mod();
    scratch.write("overrides/core/Sound/Bell", "upper").write("assets/core/sound/bell", "lower");
    let names = scratch.ok(&["export", "--json"]).with_status("built");
    assert!(["core:Bell", "core:bell"].iter().all(|name| names.contains(&name.to_string())), "{names:?}");
    assert!(scratch.exists(&format!("{OUTPUT}/core/sound/Bell")));
}

#[test]
fn a_rule_file_adds_rules_from_any_folder_of_the_project() {
    let scratch = core_mod();
    scratch.write(".folder.blk", r#"virtual_res_blk{ find:t="^(.*)\.psd$"; className:t="source"; }"#);
    let loose = |name: &str| format!(r#"virtual_res_blk{{ find:t="^(.*)$"; name:t="{name}"; className:t="sound"; }}"#);
    scratch.write("assets/core/texture/stone.psd", "").write("assets/takes/a.ogg", "take");
    scratch.write("assets/takes/.folder.blk", loose("core:voice/$1")).ok(&["export"]);
    assert_eq!(scratch.read(&format!("{OUTPUT}/core/sound/voice/a.ogg")), b"take");
    scratch.write("assets/takes/.folder.blk", loose("$1")).fails(&["export"]).says(&["must be DOMAIN:KEY"]);
    scratch.write("assets/takes/.folder.blk", loose("..:$1")).fails(&["export"]).says(&["inside the output folder"]);
}
