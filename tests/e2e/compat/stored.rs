//! What users stored with an earlier release still opens.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::fixture::{Run, Scratch};

/// The assets that no new version of an exporter can account for.
fn rebuilt_without_cause(run: &Run) -> Vec<Value> {
    let is_accounted_for = |asset: &Value| {
        let has_history = asset["previous_size"].is_u64();
        let reasons = asset["reasons"].as_array().unwrap();
        has_history && (asset["status"] == "up_to_date" || reasons[0] == "the exporter is of another version")
    };
    run.assets().into_iter().filter(|asset| !is_accounted_for(asset)).collect()
}

#[test]
fn each_kind_of_project_opens_with_its_history() {
    for project in ["game", "mod", "scene"] {
        let run = Scratch::frozen(&format!("stored/{project}")).ok(&["export", "--json"]);
        assert!(run.assets().len() >= 10, "{project}");
        assert_eq!(rebuilt_without_cause(&run), [Value::Null; 0], "{project}");
    }
}

#[test]
fn the_stored_settings_explain_a_rebuild() {
    let scratch = Scratch::frozen("stored/game");
    scratch.write("assets/town/stone.mat.blk", "class_name:t=\"marble\"");
    scratch.ok(&["export", "--dry-run"]).says(&["class_name \"stone\" -> \"marble\""]);
}

#[test]
fn what_the_earlier_release_wrote_is_still_cleaned_up() {
    let scratch = Scratch::frozen("stored/game");
    fs::remove_dir_all(scratch.path("assets/winter")).unwrap();
    scratch.remove("assets/town/well.lod00.dag").ok(&["export"]);
    let left: Vec<_> = scratch.files("game").into_keys().collect();
    assert_eq!(left, ["res/grp_hdr.vromfs.bin", "res/town-hq.dxp.bin", "res/town.dxp.bin", "res/town.grp"]);

    let scratch = Scratch::frozen("stored/mod");
    scratch.remove("mods/core/assets/core/nodestate/lamp.json").ok(&["export"]);
    assert!(!scratch.exists("build/luavox/assets/core/nodestate/lamp.json"));
    assert!(scratch.exists("build/luavox/assets/core/nodestate/stone.json"));
}

#[test]
fn the_local_and_the_shared_cache_still_serve() {
    let scratch = Scratch::frozen("stored/game");
    assert_eq!(scratch.ok(&["cache", "stats", "--json"]).json()["in_use"]["entries"], 10);
    fs::remove_dir_all(scratch.path("state/blkbuild/builds")).unwrap();
    assert!(scratch.ok(&["export", "--json"]).with_status("cached").contains(&"stone".to_owned()));
    fs::remove_dir_all(scratch.path("state")).unwrap();
    let run = scratch.ok(&["export", "--json", "--cache", "shared-cache"]);
    assert!(run.with_status("cached").contains(&"stone".to_owned()));
}

fn key_paths(value: &Value, path: &str, found: &mut BTreeSet<String>) {
    if let Some(object) = value.as_object() {
        for (key, value) in object {
            found.insert(format!("{path}/{key}"));
            key_paths(value, &format!("{path}/{key}"), found);
        }
    }
    for item in value.as_array().into_iter().flatten() {
        key_paths(item, path, found);
    }
}

#[test]
fn a_report_has_every_key_that_it_had() {
    let scratch = Scratch::frozen("stored/game");
    let stored: Value = serde_json::from_str(&scratch.text("report.json")).unwrap();
    scratch.ok(&["export", "--report", "report.json"]);
    let written: Value = serde_json::from_str(&scratch.text("report.json")).unwrap();
    let mut old_keys = BTreeSet::new();
    let mut new_keys = BTreeSet::new();
    key_paths(&stored, "", &mut old_keys);
    key_paths(&written, "", &mut new_keys);
    assert!(old_keys.contains("/targets/packs/assets/previous_size"));
    assert_eq!(old_keys.difference(&new_keys).count(), 0);
    assert_eq!(written["version"], stored["version"]);
}

#[test]
fn packs_and_indexes_of_each_version_keep_their_bytes() {
    for version in [2, 3] {
        let scratch = Scratch::frozen(&format!("stored/packs-{version}"));
        let frozen = scratch.files("game");
        scratch.ok(&["pack", "verify", "game"]);
        scratch.ok(&["pack", "list", "game/main.dxp.bin"]).says(&[&format!("version {version}"), "cube"]);
        scratch.ok(&["pack", "list", "game/main.grp"]).says(&[&format!("version {version}"), "stone"]);
        fs::remove_dir_all(scratch.path("game")).unwrap();
        scratch.ok(&["export"]);
        assert!(scratch.files("game") == frozen, "version {version}");
    }
}

#[test]
fn packed_textures_and_models_still_read() {
    let scratch = Scratch::frozen("stored/game");
    scratch.ok(&["pack", "verify", "game"]);
    scratch.ok(&["pack", "extract", "game/res/town.dxp.bin", "--output", "out"]);
    assert_eq!(Vec::from_iter(scratch.files("out").into_keys()), ["roof_d.dds", "wall_d.dds", "wall_n.dds"]);
}
