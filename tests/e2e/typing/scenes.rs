//! Decentraland scenes as the editors and people save them.

use serde_json::{Value, json};

use super::causes::LFS_POINTER;
use super::{assert_refused, diagnostics, places};
use crate::fixture::{Scratch, picture};

/// A scene of one parcel, whose `scene.json` has these further keys.
fn scene_with(more: Value) -> Scratch {
    let mut settings = json!({"main": "game.js", "scene": {"base": "0,0", "parcels": ["0,0"]}});
    settings.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    let scratch = Scratch::new();
    scratch.write("scene.json", settings.to_string()).write("game.js", "");
    scratch
}

fn composite(component: Value) -> String {
    json!({"version": 1, "components": [component]}).to_string()
}

#[test]
fn the_rules_of_the_official_schema_hold() {
    for (more, words) in [
        (json!({"spawnPoints": [{"position": {"x": [2, 4], "y": 0, "z": [2, 4]}}]}), "no mixture"),
        (json!({"spawnPoints": [{"name": "gate"}]}), "`position`"),
        (json!({"tags": "art"}), "expected an array"),
        (json!({"display": {"title": 7}}), "`title`"),
        (json!({"creator": "me"}), "wallet"),
        (json!({"requiredPermissions": ["ALLOW_MEDIA_HOSTNAMES"]}), "allowedMediaHostnames"),
        (json!({"scene": {"base": "0,0", "parcels": ["0,0", "0, 1"]}}), "write \"0,1\""),
    ] {
        assert_refused(&scene_with(more), "scene-json scene.json:1", words);
    }
    assert_refused(
        &scene_with(json!({"requiredPermissions": ["USE_FECTH"]})),
        "unknown-word scene.json:1",
        "USE_FETCH",
    );
    assert_eq!(places(&diagnostics(&scene_with(json!({"spawnpoints": []})), "check")), ["ignored-key scene.json:1"]);
    let sound = json!({"ecs7": true, "owner": "", "tags": null, "spawnPoints": [{"position": {"x": [0, 3], "y": [0], "z": [0, 3]}}]});
    scene_with(sound).ok(&["check", "--deny-warnings", "--platform", "DCL"]);
}

#[test]
fn the_thumbnail_must_be_published_and_be_more_than_a_pointer() {
    let scratch = scene_with(json!({"display": {"navmapThumbnail": "images/cover.png"}}));
    assert_refused(&scratch, "unpublished-file scene.json:1", "images/cover.png");
    scratch.write("images/cover.png", LFS_POINTER);
    assert_refused(&scratch, "lfs-pointer images/cover.png", "Git LFS");
    scratch.write("images/cover.png", picture(1)).ok(&["export"]);
}

#[test]
fn check_shows_the_use_of_each_budget() {
    let scratch = scene_with(json!({}));
    scratch.ok(&["check"]).says(&["3 of 200", "triangles in models", "0 of 10000"]);
    let budgets = scratch.ok(&["check", "--json"]).json()["budgets"].clone();
    assert_eq!(budgets.as_array().unwrap().len(), 7);
    assert_eq!(budgets[1], json!({"name": "files", "used": 3, "limit": 200}));
}

#[test]
fn a_script_names_a_file_that_is_not_there() {
    let scratch = scene_with(json!({}));
    let script = r#"
        show('images/Sign.png'); show(folder + 'gone.png'); show(`images/${name}.png`); show("sign.png")
        // show('images/old.png')
        log("could not load a.png"); show('https://example.org/a.png'); if (name.endsWith('.glb')) {}
        show("images/sing.png")
    "#;
    scratch.write("images/sign.png", picture(1)).write("src/ui/index.ts", script);
    assert_eq!(places(&diagnostics(&scratch, "check")), ["unpublished-file src/ui/index.ts:5"]);
    scratch.ok(&["check"]).says(&["did you mean `images/sign.png`?"]);
}

#[test]
fn valid_gltf_is_read_whatever_it_leaves_out() {
    let model = json!({
        "asset": {"version": "2.0"},
        "scene": 0.0,
        "scenes": [{"nodes": [0]}, {"name": "Spare"}],
        "nodes": [{"name": "root"}],
        "textures": [{"extensions": {"EXT_texture_webp": {"source": 0}}}],
        "animations": [{"name": "Glow", "channels": [{"sampler": 0, "target": {"path": "pointer"}}], "samplers": []}],
    });
    let scratch = scene_with(json!({}));
    let container = json!({"name": "core::GltfContainer", "data": {"512": {"json": {"src": "sign.gltf"}}}});
    scratch.write("sign.gltf", model.to_string()).write("main.composite", composite(container));
    scratch.ok(&["check", "--deny-warnings"]);
}

#[test]
fn a_fraction_in_an_integer_is_cut_off() {
    let [whole, fraction] = [6.0, 6.5].map(|number| {
        let schema = json!({"serializationType": "map", "properties": {"x": {"serializationType": "int32"}}});
        let spawn = json!({"name": "editor::Spawn", "jsonSchema": schema, "data": {"0": {"json": {"x": number}}}});
        let scratch = scene_with(json!({}));
        let run = scratch.write("main.composite", composite(spawn)).ok(&["export"]);
        (scratch.read("build/dcl/main.crdt"), run.stderr.contains("6.5 becomes 6"))
    });
    assert_eq!((&whole.0, whole.1, fraction.1), (&fraction.0, false, true));
}
