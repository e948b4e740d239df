use serde_json::{Value, json};

use super::{composite, data, dump, edit, empty_scene};
use crate::fixture::{Run, Scratch, files_below};

fn read_json(scratch: &Scratch, name: &str) -> Value {
    serde_json::from_slice(&scratch.read(&format!("build/dcl/{name}"))).unwrap()
}

fn listed(scratch: &Scratch) -> Vec<String> {
    let manifest = read_json(scratch, "manifest.json");
    manifest.as_array().unwrap().iter().map(|entry| entry["file"].as_str().unwrap().to_owned()).collect()
}

fn entity(scratch: &Scratch) -> Value {
    read_json(scratch, String::from_utf8(scratch.read("build/dcl/entity-id.txt")).unwrap().trim())
}

fn built(scratch: &Scratch) -> Vec<String> {
    scratch.ok(&["export", "--json"]).with_status("built")
}

#[test]
fn the_manifest_is_that_of_the_official_tools() {
    let (scratch, sources) = (Scratch::new(), files_below(&data("gallery")));
    for (name, bytes) in &sources {
        scratch.write(name, bytes);
    }
    Run::of(scratch.command(&["export"]).env_remove("SOURCE_DATE_EPOCH")).expect_code(0);
    let expected: Value = serde_json::from_slice(&std::fs::read(data("gallery.manifest.json")).unwrap()).unwrap();
    assert_eq!(read_json(&scratch, "manifest.json"), expected);
    for entry in expected.as_array().unwrap() {
        let source = sources.iter().find(|(name, _)| entry["file"] == name.to_lowercase()).unwrap().1;
        assert_eq!(&scratch.read(&format!("build/dcl/{}", entry["hash"].as_str().unwrap())), source);
    }
    assert_eq!(scratch.read("build/dcl/main.crdt"), sources["main.crdt"]);
    let metadata: Value = serde_json::from_slice(&sources["scene.json"]).unwrap();
    let document = json!({"version": "v3", "type": "scene", "pointers": ["0,0", "1,0"], "timestamp": 0, "content": expected, "metadata": metadata});
    assert_eq!(entity(&scratch), document);
    let mut after = scratch.files("");
    after.retain(|name, _| !name.starts_with("build/dcl/") && !name.starts_with(".blkbuild/"));
    assert_eq!(after, sources);
    scratch.ok(&["check", "--deny-warnings"]);
}

#[test]
fn the_example_builds_once_and_then_only_what_changes() {
    let scratch = Scratch::example("decentraland");
    scratch.ok(&["check", "--deny-warnings"]);
    scratch.ok(&["export"]);
    let first = scratch.files("build");
    assert_eq!(dump(&scratch, "build/dcl/main.crdt")["core::Transform"].as_object().unwrap().len(), 6);
    scratch.ok(&["export"]).says(&["1 up to date"]);
    assert!(built(&scratch).is_empty());
    assert_eq!(scratch.files("build"), first);
    edit(&scratch, "bed.blk", "roughness:r=1", "roughness:r=0.5");
    assert_eq!(built(&scratch), ["garden", "main.crdt"]);
    scratch.write("sounds/hum.wav", "other");
    assert_eq!(built(&scratch), ["main.crdt", "sounds/hum.wav"]);
    scratch.write("more.composite", composite(&[("core::Transform", &[(700, json!({}))])]));
    assert_eq!(built(&scratch), ["more.composite", "main.crdt"]);
    assert_eq!(scratch.files("build").len(), first.len() + 1);
}

#[test]
fn a_scene_that_a_server_or_client_would_refuse_is_not_exported() {
    let scratch = Scratch::example("decentraland");
    scratch.ok(&["export"]);
    let (first, cloth) = (scratch.files("build"), scratch.read("models/cloth.png"));
    scratch.remove("models/cloth.png").fails(&["export"]).says(&["cloth.png", "does not exist"]);
    scratch.write("models/cloth.png", cloth);
    for number in 0..400 {
        scratch.write(&format!("notes/{number}.txt"), "");
    }
    scratch.fails(&["export"]).says(&["files, and the limit for 2 parcels is 400"]);
    assert_eq!(scratch.files("build"), first);
}

#[test]
fn bad_input_leaves_the_old_output_whole() {
    let original = Scratch::example("decentraland");
    original.ok(&["export"]);
    for (file, old, new, expected) in [
        ("assets/scene/main.composite", "\"version\": 1,", "\"version\": 1", "main.composite:2:15"),
        ("garden.scene.blk", "id:i=603", "id:i=512", "the entity 512 has core::Transform twice"),
        ("scene.json", "\"1,0\"", "\"2,0\"", "not connected"),
    ] {
        let scratch = original.copy();
        edit(&scratch, file, old, new);
        scratch.write("new.txt", "new").fails(&["export"]).says(&[expected]);
        assert_eq!(scratch.files("build"), original.files("build"));
    }
}

#[test]
fn the_timestamp_comes_from_the_environment() {
    let scratch = empty_scene();
    let export = |time| Run::of(scratch.command(&["export"]).env("SOURCE_DATE_EPOCH", time));
    for (time, expected) in [("5", 5000), ("7", 7000)] {
        export(time).expect_code(0);
        assert_eq!(entity(&scratch)["timestamp"], expected);
    }
    export("noon").expect_code(1).says(&["SOURCE_DATE_EPOCH is `noon`"]);
}

#[test]
fn ignored_files_are_left_out_and_explained() {
    let scratch = empty_scene();
    scratch.write(".dclignore", "\u{FEFF}*.json\r\n/Raw/\r\n*.log\r\n!keep.log\r\n!*.md\r\n*.composite\r\n");
    for name in ["a.json", "raw/a.txt", "b/raw/a.txt", "a.log", "keep.log", "README.md", ".git/HEAD", "build/own.js"] {
        scratch.write(name, name);
    }
    scratch.write("node_modules/a/.folder.blk", "}").write("node_modules/a/x.composite", "{");
    scratch.write("main.composite", composite(&[("core::Transform", &[(512, json!({}))])]));
    for _ in 0..2 {
        scratch.ok(&["export"]);
        assert_eq!(listed(&scratch), ["b/raw/a.txt", "build/own.js", "game.js", "keep.log", "main.crdt", "scene.json"]);
    }
    assert_eq!(scratch.read("build/dcl/main.crdt").len(), 68);
    scratch.ok(&["explain", "raw/a.txt", "a.log", "README.md"]).says(&[
        ".dclignore:2",
        ".dclignore:3",
        "`*.md`, which is always",
    ]);
    scratch.ok(&["explain", "main.composite"]).says(&[".dclignore:6"]);
}

#[test]
fn a_file_that_is_only_instanced_is_a_dependency() {
    let scratch = empty_scene();
    scratch
        .write(".dclignore", "parts")
        .write("parts/a.composite", composite(&[("core::Billboard", &[(512, json!({}))])]));
    scratch.write("lamp.scene.blk", "export:b=no\nentity{ id:i=512; instance:t=\"parts/a.composite\"; }");
    scratch.write("main.scene.blk", "entity{ id:i=512; instance:t=\"lamp.scene.blk\"; }").ok(&["export"]);
    assert_eq!(dump(&scratch, "build/dcl/main.crdt"), json!({"core::Billboard": {"514": {"json": {}}}}));
    edit(&scratch, "parts/a.composite", "Billboard", "MeshCollider");
    assert_eq!(built(&scratch), ["main.crdt"]);
    edit(&scratch, "lamp.scene.blk", "id:i=512", "id:i=0");
    scratch.ok(&["export"]);
    assert_eq!(dump(&scratch, "build/dcl/main.crdt"), json!({"core::MeshCollider": {"513": {"json": {}}}}));
}

#[test]
fn with_nothing_to_compile_the_given_crdt_is_published() {
    let (scratch, given) = (empty_scene(), std::fs::read(data("custom.crdt")).unwrap());
    scratch.write("main.crdt", &given).ok(&["export"]);
    assert_eq!(scratch.read("build/dcl/main.crdt"), given);
    scratch.write("main.crdt", &given[..30]).fails(&["export"]).says(&["cut short"]);
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_differ_only_by_case_are_refused() {
    for [first, second] in [["a.txt", "A.txt"], ["é.txt", "É.txt"]] {
        let scratch = empty_scene();
        scratch.write(first, "1").write(second, "2");
        for command in ["check", "export"] {
            scratch.fails(&[command]).says(&[first, second]);
        }
    }
}
