//! The documented forms, and what they become.

use serde_json::{Value, json};

use super::{OUTPUT, core_mod, exported, put};
use crate::fixture::{Scratch, png};

fn keys(object: &Value) -> Vec<&str> {
    object.as_object().unwrap().keys().map(String::as_str).collect()
}

/// The image that a program names in its first pair of quotes.
fn image_of(scratch: &Scratch, program: &Value) -> image::RgbaImage {
    let key = program.as_str().unwrap().split('"').nth(1).unwrap().strip_prefix("core:").unwrap();
    let bytes = scratch.read(&format!("{OUTPUT}/core/texture/{key}"));
    image::load_from_memory_with_format(&bytes, image::ImageFormat::Png).unwrap().into_rgba8()
}

#[test]
fn references_slots_and_sub_models_take_the_engines_forms() {
    let scratch = core_mod();
    let cuboids =
        |slot| json!([{"from": [0, 0, 0], "to": [8, 8.5, 8], "faces": {"up": {"uv": [0, 0, 8, 8], "texture": slot}}}]);
    let model = json!({
        "ambient_occlusion": true,
        "display": {"hand": {"scale": [2, 2, 2]}},
        "textures": {"all": "core:stone"},
        "cuboids": cuboids("#all"),
        "sub_models": ["core:stone", {"path": "stone", "scene": 1}, {"model": "parts\\Knob.json"}],
    });
    scratch.write("assets/core/model/door.json", format!("\u{FEFF}{model:#}").replace('\n', "\r\n"));
    put(&scratch, "model/parts/Knob", json!({"cuboids": cuboids("all")}));
    let group = |first, second| json!({"model": [{"model": first, "transformations": ["ry=3.14"]}, {"model": second}], "uvlock": true});
    let nodestate = |door, stone| json!({"": {"model": door}, "variant == 1": [{"model": stone, "weight": 2}], "facing:north": group(door, stone)});
    put(&scratch, "nodestate/door", nodestate("core:door", "stone"));
    scratch.ok(&["export"]).says(&["reads `variant` as 0, so `variant == 1` never holds", "facing == facing:north"]);
    assert_eq!(exported(&scratch, "nodestate/door"), nodestate("core:door.json", "core:stone.json"));
    let expected = json!({
        "ambient_occlusion": true,
        "display": {"hand": {"scale": [2, 2, 2]}},
        "textures": {"all": "tex \"core:stone.png\""},
        "cuboids": cuboids("all"),
        "sub_models": ["core:stone.json", {"model": "core:stone.json", "scene": 1}, {"model": "core:parts/Knob.json"}],
    });
    assert_eq!(exported(&scratch, "model/door"), expected);
}

#[test]
fn conditions_lose_what_the_engine_cannot_parse_and_keep_their_order() {
    let scratch = core_mod();
    let written =
        ["", " ", "meta==1", "(meta - 1 == 0) ", "(meta + 1) / 2 == 2", "(a | b) & meta", "(a + meta) / 2 == 0"];
    put(&scratch, "nodestate/n", written.iter().map(|text| (*text, json!({"model": "stone"}))).collect());
    scratch.ok(&["export"]).says(&["cannot parse `(a + meta) / 2 == 0`, so it is exported as `meta <= 1`"]);
    let expected = ["", " 1", "meta == 1", " meta == 1", "meta >= 3 & meta <= 4", "a & meta | b & meta", "meta <= 1"];
    assert_eq!(keys(&exported(&scratch, "nodestate/n")), expected);
}

#[test]
fn programs_are_baked_as_far_as_they_are_static() {
    let scratch = core_mod();
    scratch.write("assets/core/texture/t.png", png(1, 1, |_, _| [0, 0, 0xFF, 0x80]));
    let textures = json!({
        "still": "2x1 \"#C8643280\" |> overlay(t)",
        "moving": "t |> resize(4, 2) |> anim(2, 2, axis=x) |> mask(tex t |> noalpha) |> transform(5)",
        "short": "anim(stone, 8, 8, 5, speed=2)",
    });
    put(&scratch, "model/m", json!({"textures": textures}));
    scratch.ok(&["export"]).says(&["holds 4 whole frames", "ignores the argument `speed`"]);
    let textures = &exported(&scratch, "model/m")["textures"];
    assert_eq!(image_of(&scratch, &textures["still"]).into_raw(), [0x41, 0x20, 0xBA, 0xBF].repeat(2));
    assert_eq!(image_of(&scratch, &textures["moving"]).dimensions(), (4, 2));
    let moving =
        regex::Regex::new("core:baked/[0-9a-f]+.png").unwrap().replace_all(textures["moving"].as_str().unwrap(), "B");
    assert_eq!(moving, r#"tex anim("B", 2, 2, 0, 0, 0, axis="x") |> mask("B") |> transform(7) |> transform(2)"#);
}

#[test]
fn textures_go_by_content_and_other_types_as_they_are() {
    let (scratch, mut jpeg) = (core_mod(), std::io::Cursor::new(Vec::new()));
    image::RgbImage::from_pixel(8, 4, [128; 3].into()).write_to(&mut jpeg, image::ImageFormat::Jpeg).unwrap();
    scratch.write("assets/core/texture/photo.jpg", jpeg.into_inner());
    let raw = ["animation/a", "font/f.ttf", "particle/p.json", "sound/deep/s.ogg"];
    for name in raw.iter().chain(&["notes.txt", "other/x.png", "texture/Thumbs.db"]) {
        scratch.write(&format!("assets/core/{name}"), name);
    }
    put(&scratch, "model/m", json!({"textures": {"a": "photo"}}));
    scratch.ok(&["export"]);
    let photo = image_of(&scratch, &exported(&scratch, "model/m")["textures"]["a"]);
    assert_eq!(photo.into_raw(), [128, 128, 128, 255].repeat(32));
    let files = scratch.files(&format!("{OUTPUT}/core"));
    assert!(raw.iter().all(|name| files[*name] == name.as_bytes()));
    assert_eq!(files.len(), raw.len() + 4);
}

#[test]
fn gltf_is_checked_and_left_out() {
    let scratch = core_mod();
    let gltf = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{}]}"#;
    let header = [2, 20 + gltf.len() as u32, gltf.len() as u32].map(u32::to_le_bytes).concat();
    scratch.write("assets/core/model/text.gltf", gltf);
    scratch.write("assets/core/model/packed.glb", [b"glTF", &header[..], b"JSON", gltf.as_bytes()].concat());
    put(&scratch, "model/m", json!({"sub_models": ["text", {"model": "packed", "scene": 0}]}));
    scratch.fails(&["export"]).says(&["`core:packed.glb` would draw nothing"]);
    put(&scratch, "model/m", json!({}));
    scratch.ok(&["export"]).says(&["it is left out"]);
    assert_eq!(
        scratch.files(&format!("{OUTPUT}/core/model")).into_keys().collect::<Vec<_>>(),
        ["m.json", "stone.json"]
    );

    put(&scratch, "model/m", json!({"sub_models": [{"model": "packed", "scene": 1}]}));
    let meshes = r#""meshes": [{"primitives": [{"attributes": {"POSITION": 7}}]}], "nodes": [{}"#;
    scratch.write("assets/core/model/text.gltf", gltf.replace(r#""nodes": [{}"#, meshes));
    scratch.write("assets/core/model/short.glb", b"glTF\x02\0\0\0\x01\0\0\0");
    scratch.fails(&["check"]).says(&[
        "has no scene 1",
        "an accessor that it lacks",
        "cannot be read as glTF",
        "4 errors",
    ]);
}

#[test]
fn long_names_and_missing_uvs_take_forms_that_the_engine_loads() {
    let scratch = core_mod();
    let [slot, similar] = ["1", "2"].map(|end| format!("the_very_long_name_of_a_wall_slot_{end}"));
    let cuboid = json!({"from": [0, 0, 0], "to": [1, 1, 1], "faces": {"up": {"texture": format!("#{slot}")}}});
    put(&scratch, "model/shape", json!({"cuboids": [cuboid]}));
    put(&scratch, "model/m", json!({"sub_models": ["shape"], "textures": {&slot: "stone", &similar: "stone"}}));
    put(&scratch, "nodestate/m", json!({format!("meta == {slot}"): {"model": "m"}}));
    scratch.ok(&["export"]);
    let (face, model) =
        (&exported(&scratch, "model/shape")["cuboids"][0]["faces"]["up"], exported(&scratch, "model/m"));
    let slots = keys(&model["textures"]);
    assert_eq!((slots.len(), slots[0].len(), &face["texture"]), (2, 31, &json!(slots[0])));
    assert_eq!(face["uv"], json!([0, 0, 1, 1]));
    assert_eq!(keys(&exported(&scratch, "nodestate/m")), ["meta == 0"]);
}
