use serde_json::json;

use super::{composite, edit, empty_scene, message, scene_json};
use crate::fixture::{Scratch, png};

const MAIN: &str = "assets/scene/main.composite";

#[test]
fn each_mistake_is_an_error_with_its_place() {
    for (file, old, new, expected) in [
        (MAIN, "sails.gltf", "sail.gltf", ["main.composite:17:43", "did you mean `models/sails.gltf`?"]),
        (MAIN, "sounds/hum.wav", "drafts/ideas.txt", ["main.composite:25", "is not published"]),
        (MAIN, "\"Turn\"", "\"Spin\"", ["has no clip `Spin`", "its clips are `Turn`"]),
        (MAIN, "radiusTop", "radius_top", ["main.composite:13", "did you mean `radiusTop`?"]),
        ("bed.blk", "images/soil", "images/earth", ["bed.blk:3", "the texture `images/earth.png` does not exist"]),
        ("models/sails.gltf", "cloth.png", "old%20cloth.png", ["sails.gltf", "image `models/old cloth.png` does not"]),
        ("models/sails.gltf", "sails.bin", "../../sails.bin", ["buffer `../sails.bin`", "outside"]),
        ("models/sails.gltf", "\"scene\": 0", "\"scene\" 0", ["sails.gltf:1:", "cannot be read"]),
        (
            "garden.scene.blk",
            "parent:t=\"Garden\"",
            "parent:i=999",
            ["garden.scene.blk:20", "the parent 999, which does not"],
        ),
        ("garden.scene.blk", "24, 0, 8;", "24, 0, 8; parent:i=603;", ["garden.scene.blk:15", "600 -> 603 -> 600"]),
        ("scene.json", "index.js", "index.ts", ["scene.json:5:11", "must end in .js"]),
        ("scene.json", "\"1,0\"", "\"0,0\"", ["scene.json:6", "listed twice"]),
        ("scene.json", "\"1,0\"", "\"151,0\"", ["outside the map", "not connected"]),
        ("scene.json", "\"base\": \"0,0\"", "\"base\": \"5,5\"", ["scene.json:6", "not one of the parcels"]),
    ] {
        let scratch = Scratch::example("decentraland");
        edit(&scratch, file, old, new);
        scratch.fails(&["check"]).says(&expected);
    }
}

#[test]
fn web_addresses_other_case_and_reserved_parents_are_sound() {
    let scratch = Scratch::example("decentraland");
    edit(&scratch, "bed.blk", "images/soil.png", "https://example.invalid/soil.png");
    edit(&scratch, MAIN, "models/sails.gltf", "./Models/Sails.gltf");
    edit(&scratch, "garden.scene.blk", "24, 0, 8;", "-9, 0, 0; parent:i=1;");
    scratch.ok(&["check", "--deny-warnings"]);
}

#[test]
fn a_model_that_no_component_names_only_gets_warnings() {
    let scratch = empty_scene();
    scratch.write("a.glb", "glTF").ok(&["check"]).says(&["cannot be read as glTF", "1 warning"]);
}

#[test]
fn a_stale_crdt_is_found_but_one_from_an_older_sdk_is_not() {
    let scratch = Scratch::example("decentraland");
    scratch.ok(&["scene", "compile", MAIN, "garden.scene.blk", "-o", "main.crdt"]);
    scratch.ok(&["check", "--deny-warnings"]);
    edit(&scratch, "garden.scene.blk", "leeks", "kale");
    scratch.ok(&["check"]).says(&["stale: garden::Bed of the entity 601 differs"]);

    let optional = json!({"serializationType": "optional", "optionalJsonSchema": {"serializationType": "boolean"}});
    let component = json!({"name": "core-schema::Name", "jsonSchema": optional, "data": {"512": {"json": false}}});
    let scratch = empty_scene();
    scratch.write("a.composite", json!({"components": [component]}).to_string());
    scratch.write("main.crdt", message(1, &[512, 3_864_921_337, 0], Some(&[0]))).ok(&["check", "--deny-warnings"]);
}

#[test]
fn what_is_drawn_is_held_against_the_parcels() {
    let scratch = Scratch::example("decentraland");
    scratch.write("images/soil.png", png(3, 4, |_, _| [0; 4]));
    edit(&scratch, MAIN, "\"y\": 5.5", "\"y\": 30");
    edit(&scratch, "garden.scene.blk", "24, 0, 8", "30, 0, 8");
    edit(&scratch, "models/sails.gltf", "\"count\": 12, \"type\": \"VEC3\"", "\"count\": 60003, \"type\": \"VEC3\"");
    scratch.ok(&["check"]).says(&[
        "this texture is 3 by 4",
        "the entity 513 reaches 33.00 m up, and the limit is 31.70 m",
        "the entity 602 reaches outside the parcels: x from 31.00 to 33.00",
        "20001 triangles in models, and the limit for 2 parcels is 20000",
        "4 warnings",
    ]);
}

#[test]
fn counts_are_held_against_the_parcels() {
    let scratch = empty_scene();
    let shape = |id| (id, json!({"mesh": {"$case": "plane", "plane": {"uvs": []}}}));
    let texture =
        |id| json!({"tex": {"$case": "texture", "texture": {"src": format!("https://example.invalid/{id}")}}});
    let material = |id| (id, json!({"material": {"$case": "unlit", "unlit": {"texture": texture(id)}}}));
    let (shapes, materials) = (Vec::from_iter((512..813).map(shape)), Vec::from_iter((512..533).map(material)));
    scratch.write("a.composite", composite(&[("core::MeshRenderer", &shapes), ("core::Material", &materials)]));
    scratch.ok(&["check"]).says(&["301 entities", "301 meshes", "21 materials", "21 textures"]);
}

#[test]
fn files_are_held_against_the_parcels() {
    let scratch = empty_scene();
    for number in 0..197 {
        scratch.write(&format!("{number}.txt"), "");
    }
    scratch.ok(&["check"]);
    let resize = |size| std::fs::File::create(scratch.path("film.mp4")).unwrap().set_len(size).unwrap();
    resize(15_000_000);
    scratch.fails(&["check"]).says(&["201 files", "limit for 1 parcel is 15000000"]);
    scratch.write("scene.json", scene_json(&["0,0", "0,1"])).ok(&["check"]);
    resize(50_000_001);
    scratch.fails(&["check"]).says(&["the limit for one file is 50000000"]);
}

#[test]
fn a_misspelt_field_hides_no_other_finding() {
    let scene = r#"entity{ id:i=700; Transform{ parent:i=999; } GltfContainer{ src:t="models\sails.gltf"; } }
entity{ id:i=701; Billboard{ bilboardMode:i=1; } }"#;
    let scratch = crate::fixture::Scratch::example("decentraland");
    scratch.write("x.scene.blk", scene).fails(&["check"]).says(&[
        "did you mean `billboardMode`?",
        "999",
        "has a backslash",
    ]);
}
