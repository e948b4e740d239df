//! Damaged files, limits and bad usage.

use serde_json::{Value, json};

use super::gltf_writer::Gltf;
use super::{import, project, refuses};

#[test]
fn a_damaged_document_is_refused_with_its_cause() {
    let cases = [
        ("/asset/version", json!("1.0"), "glTF 1.0"),
        ("/nodes/0/mesh", json!(4), "mesh 4, which does not exist"),
        ("/nodes/0", json!({"mesh": 0, "children": [0]}), "cycle"),
        ("/nodes/0", json!({"mesh": 0, "extensions": {"MSFT_lod": {"ids": [1]}}}), "node 1, which does not exist"),
        ("/nodes/0", json!({"mesh": 0, "scale": [1e39, 1, 1]}), "not finite"),
        ("/nodes/0", json!({"mesh": 0, "scale": "large"}), "node 0 is damaged"),
        ("/nodes/0", json!({}), "no triangles"),
        ("/accessors/0/count", json!(2), "vertex 2, but there are only 2"),
        ("/accessors/0/count", json!(4), "needs 48 bytes"),
        ("/accessors/0/count", json!((1 << 26) + 1), "the limit is 67108864"),
        ("/accessors/1/count", json!(3 * (1 << 24) + 3), "the limit is 16777216"),
        ("/accessors/0/type", json!("VEC2"), "not VEC3"),
        ("/accessors/1/componentType", json!(5126), "no unsigned integers"),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), "past the end"),
    ];
    let scratch = project();
    for (place, value, cause) in cases {
        let mut gltf = Gltf::triangle();
        *gltf.json.pointer_mut(place).unwrap() = value;
        refuses(scratch.write("thing.glb", gltf.to_glb()), &["thing.glb"], &["thing.glb", cause]);
    }
}

#[test]
fn what_is_no_usable_model_is_refused() {
    let whole = Gltf::triangle().to_glb();
    let mut draco = Gltf::triangle();
    draco.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    let cases = [
        ("cut.glb", whole[..whole.len() - 5].to_vec(), "cannot be read as glTF"),
        ("empty.glb", Vec::new(), "empty"),
        ("list.gltf", b"[]".to_vec(), "no glTF file"),
        ("nan.glb", Gltf::with_mesh(&[[f32::NAN; 3]; 3], &[0, 1, 2]).to_glb(), "not finite"),
        ("line.glb", Gltf::with_mesh(&[[0.0; 3], [1.0; 3], [2.0; 3]], &[0, 1, 2]).to_glb(), "no triangles"),
        ("draco.glb", draco.to_glb(), "KHR_draco_mesh_compression"),
        ("scene.blend", whole.clone(), ".fbx"),
        ("дверь.glb", whole.clone(), "--name"),
        ("(aux).glb", whole.clone(), "Windows"),
    ];
    let scratch = project();
    for (file, bytes, cause) in cases {
        refuses(scratch.write(file, bytes), &[file], &[file, cause]);
    }
    refuses(&scratch, &["absent.glb"], &["absent.glb"]);
    import(&scratch, "дверь.glb", &["--name", "door"]);
    scratch.ok(&["check", "--deny-warnings"]);
}

fn chain(depth: usize) -> Gltf {
    let mut gltf = Gltf::triangle();
    for below in 0..depth - 1 {
        gltf.add("nodes", json!({"children": [below]}));
    }
    gltf
}

#[test]
fn trees_and_clips_have_limits() {
    let scratch = project();
    import(scratch.write("deep.glb", chain(250).to_glb()), "deep.glb", &["--as", "dynModel"]);
    scratch.ok(&["check"]);
    refuses(scratch.write("thing.glb", chain(251).to_glb()), &["thing.glb"], &["limit of 250"]);

    let mut wide = Gltf::triangle();
    wide.json["nodes"].as_array_mut().unwrap().resize(4097, json!({}));
    refuses(scratch.write("thing.glb", wide.to_glb()), &["thing.glb", "--as", "dynModel"], &["limit is 4096"]);
    import(&scratch, "thing.glb", &["--dry-run"]);

    let mut long = chain(20);
    long.clip("age", (0, "scale"), &[3601.0], &[[1.0; 3]]);
    refuses(scratch.write("thing.glb", long.to_glb()), &["thing.glb"], &["clip `age`", "one hour"]);
    let mut dense = chain(20);
    dense.clip("age", (0, "scale"), &[3600.0], &[[1.0; 3]]);
    let channels = (0..20).map(|node| json!({"sampler": 0, "target": {"node": node, "path": "scale"}}));
    dense.json["animations"][0]["channels"] = channels.collect::<Value>();
    refuses(scratch.write("thing.glb", dense.to_glb()), &["thing.glb"], &["limit is 4194304"]);
}

#[test]
fn bad_usage_exits_with_2() {
    let scratch = project();
    let cases: [&[&str]; 6] = [
        &["b.glb", "--name", "both"],
        &["--name", "Old Door"],
        &["--lods", "0"],
        &["--lods", "9"],
        &["--as", "prop"],
        &["--shader", ""],
    ];
    for options in cases {
        scratch.run(&[&["import", "--into", "assets", "a.glb"], options].concat()).expect_code(2);
    }
}

#[test]
fn a_skeleton_is_refused_just_where_a_build_would_refuse_it() {
    // With the root and the top node, these take 4 bytes less than 1 MiB.
    let with_last_name = |length: usize| {
        let mut gltf = Gltf::triangle();
        gltf.json["nodes"] = (0..2520).map(|number| json!({"name": format!("{number:0255}")})).collect();
        gltf.json["nodes"][0] = json!({"name": "a".repeat(length), "mesh": 0});
        gltf.to_glb()
    };
    let scratch = project();
    let arguments = ["thing.glb", "--as", "dynModel"];
    refuses(scratch.write("thing.glb", with_last_name(176)), &arguments, &["thing.glb", "in its skeleton"]);
    import(scratch.write("thing.glb", with_last_name(175)), "thing.glb", &arguments[1..]);
    scratch.ok(&["check"]);
}
