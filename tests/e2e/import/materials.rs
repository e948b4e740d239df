//! The textures that materials become.

use glam::Vec2;
use image::{ColorType, GenericImageView};
use serde_json::{Value, json};

use super::gltf_writer::Gltf;
use super::{imported, lod, project, refuses, texture};
use crate::fixture::png;

#[test]
fn images_and_factors_are_packed_for_the_stock_shaders() {
    let mut gltf = Gltf::triangle();
    let colour = gltf.texture(&png(12, 5, |_, _| [255, 188, 100, 7]));
    let normal = gltf.texture(&png(8, 2, |_, _| [204, 204, 128, 255]));
    let metal = gltf.texture(&png(1, 32, |_, _| [0, 200, 100, 255]));
    gltf.json["textures"][colour]["sampler"] = gltf.add("samplers", json!({"wrapS": 33071, "wrapT": 33648})).into();
    gltf.material(json!({
        "name": "Old Oak",
        "doubleSided": true,
        "normalTexture": {"index": normal, "scale": 2},
        "pbrMetallicRoughness": {
            "baseColorTexture": {"index": colour},
            "baseColorFactor": [0.5, 0.5, 1, 0.1],
            "metallicRoughnessTexture": {"index": metal},
            "metallicFactor": 0.5,
            "roughnessFactor": 0.25,
        },
    }));
    let (scratch, _) = imported(&gltf, &["--shader", "rendinst_tree"]);
    let [colour, surface] = ["old_oak_d", "old_oak_n"].map(|name| texture(&scratch, name));
    assert_eq!((colour.dimensions(), colour.color()), ((16, 4), ColorType::Rgb8));
    assert_eq!(colour.get_pixel(3, 3).0, [188, 137, 100, 255]);
    assert_eq!((surface.dimensions(), surface.get_pixel(3, 3).0), ((8, 32), [218, 37, 50, 205]));

    let settings = scratch.text("assets/new/thing_old_oak_n.tex.blk");
    for line in ["swizzleARGB:t=\"RAGB\"", "gamma:r=1", "addrU:t=\"clamp\"", "addrV:t=\"mirror\""] {
        assert!(settings.contains(line), "{settings}");
    }
    let material = &lod(&scratch, 0).materials[0];
    assert_eq!(material.textures, ["thing_old_oak_d.png", "thing_old_oak_n.png"]);
    assert_eq!((material.is_two_sided, &*material.shader, &*material.script), (true, "rendinst_tree", ""));
}

#[test]
fn the_alpha_test_cuts_where_the_file_does() {
    for (mode, stored, warning) in [("MASK", 74, ""), ("BLEND", 200, "BLEND")] {
        let mut gltf = Gltf::triangle();
        let index = gltf.texture(&png(4, 4, |_, _| [9, 9, 9, 200]));
        let look = json!({"baseColorTexture": {"index": index}, "baseColorFactor": [1, 1, 1, 0.5]});
        gltf.material(json!({"alphaMode": mode, "alphaCutoff": 0.601, "pbrMetallicRoughness": look}));
        let (scratch, run) = imported(&gltf, &[]);
        assert_eq!(run.says(&[warning]).stderr.is_empty(), warning.is_empty());
        assert_eq!(texture(&scratch, "mat0_d").get_pixel(0, 0).0, [9, 9, 9, stored]);
        assert_eq!(lod(&scratch, 0).materials[0].script.trim(), "atest=127");
    }
}

#[test]
fn the_first_texture_decides_the_uvs() {
    let mut gltf = Gltf::triangle();
    gltf.attribute("TEXCOORD_0", &[[0.0; 2]; 3]);
    gltf.attribute("TEXCOORD_1", &[[1.0, 0.0]; 3]);
    let index = gltf.texture(&png(4, 4, |_, _| [128, 0, 255, 255]));
    let transform =
        json!({"texCoord": 1, "offset": [0.5, 0], "scale": [2, 1], "rotation": std::f64::consts::FRAC_PI_2});
    gltf.material(json!({
        "normalTexture": {"index": index, "extensions": {"KHR_texture_transform": transform}},
        "pbrMetallicRoughness": {"metallicRoughnessTexture": {"index": index}, "roughnessFactor": 0.8},
        "occlusionTexture": {"index": index},
        "emissiveTexture": {"index": index},
        "emissiveFactor": [1, 0, 0],
    }));
    gltf.json["extensionsRequired"] = json!(["KHR_materials_unlit"]);
    let (scratch, run) = imported(&gltf, &[]);
    run.says(&[
        "metallicRoughnessTexture",
        "occlusionTexture",
        "emissiveTexture",
        "emissiveFactor",
        "KHR_materials_unlit",
    ]);
    assert!(lod(&scratch, 0).mesh().uvs[0][0].distance(Vec2::new(0.5, 3.0)) < 1e-6);
    assert_eq!(texture(&scratch, "mat0_n").get_pixel(0, 0).0[2..], [255, 51]);
}

/// A triangle for each material.
fn with_materials(materials: impl Iterator<Item = Value>) -> Gltf {
    let mut gltf = Gltf::triangle();
    let primitives =
        materials.map(|each| json!({"attributes": {"POSITION": 0}, "material": gltf.add("materials", each)}));
    let primitives: Value = primitives.collect();
    gltf.json["meshes"][0]["primitives"] = primitives;
    gltf
}

fn red(share: f32) -> Value {
    json!({"name": "Red", "alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorFactor": [share, 0, 0, 1]}})
}

#[test]
fn equal_textures_are_written_once_and_each_warning_is_given_once() {
    let (scratch, run) = imported(&with_materials([1.0, 0.5, 1.0].into_iter().map(red)), &["--lods", "1"]);
    assert_eq!(run.stderr.matches("BLEND").count(), 1);
    let dag = lod(&scratch, 0);
    let textures = dag.mesh().slots.iter().map(|&slot| dag.materials[dag.mesh().materials[slot]].textures.join(" "));
    let [first, second] = ["red", "red_2"].map(|name| format!("thing_{name}_d.png thing_red_n.png"));
    assert_eq!(textures.collect::<Vec<_>>(), [first.clone(), second, first]);
    assert_eq!(scratch.files("assets/new").keys().filter(|name| name.ends_with(".png")).count(), 3);
}

#[test]
fn a_rend_inst_with_more_materials_than_the_game_draws_is_refused() {
    let shades =
        |count: u8, repeats| with_materials((0..count).flat_map(|at| vec![red(f32::from(at) / 40.0); repeats]));
    imported(&shades(32, 2), &["--lods", "1"]).0.ok(&["check"]);
    refuses(project().write("thing.glb", shades(33, 1).to_glb()), &["thing.glb"], &["33 materials", "--as dynModel"]);
    imported(&shades(33, 1), &["--as", "dynModel"]).0.ok(&["check"]);
}

#[test]
fn specular_glossiness_gives_its_diffuse_and_glossiness() {
    let mut gltf = Gltf::triangle();
    let diffuse = gltf.texture(&png(4, 4, |_, _| [255, 100, 0, 255]));
    let gloss = gltf.texture(&png(4, 4, |_, _| [9, 9, 90, 200]));
    gltf.material(json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": {
        "diffuseTexture": {"index": diffuse},
        "diffuseFactor": [0.5, 1, 1, 1],
        "specularGlossinessTexture": {"index": gloss},
        "glossinessFactor": 0.5,
    }}}));
    gltf.json["extensionsRequired"] = json!(["KHR_materials_pbrSpecularGlossiness"]);
    let (scratch, run) = imported(&gltf, &[]);
    run.says(&["specular colours are dropped"]);
    let texels = ["mat0_d", "mat0_n"].map(|name| texture(&scratch, name).get_pixel(0, 0).0);
    assert_eq!(texels, [[188, 100, 0, 255], [128, 128, 0, 100]]);
}

#[test]
fn the_textures_build_for_phones() {
    let (scratch, _) = imported(&Gltf::triangle(), &[]);
    let settings = scratch.remove_folder("assets/sample").text("application.blk");
    scratch.write("application.blk", settings.replace("PC:t=", "iOS:t=\"build/ios\"; and:t=\"build/and\"; PC:t="));
    for platform in ["iOS", "and"] {
        assert_eq!(scratch.ok(&["export", "--platform", platform]).stderr.matches("warning").count(), 0);
        scratch.ok(&["pack", "list", &format!("build/{}/new.dxp.bin", platform.to_lowercase())]).says(&["ASTC"]);
    }
}
