//! Axes, winding, and the ways in which glTF stores triangles.

use glam::{Affine3, Quat, Vec2, Vec3};
use proptest::prelude::*;
use serde_json::json;

use super::gltf_writer::{Gltf, TRIANGLE};
use super::reader::{Dag, front};
use super::{assert_near, import, imported, lod, project, triangle_counts};
use crate::fixture::seeded;

/// What [`TRIANGLE`] becomes.
const IN_THE_ENGINE: [Vec3; 3] = [Vec3::new(0.0, 0.0, -1.0), Vec3::new(0.0, 2.0, -1.0), Vec3::new(1.0, 0.0, -1.0)];

#[test]
fn z_is_mirrored_and_the_front_stays_outside() {
    let mut gltf = Gltf::triangle();
    gltf.attribute("TEXCOORD_0", &[[0.0, 0.25], [1.0, 0.25], [0.0, 1.0]]);
    gltf.attribute("COLOR_0", &[[0.5, 0.0, 1.0]; 3]);
    let (scratch, run) = imported(&gltf, &[]);
    let run = run.says(&["COLOR_0", "thing.glb"]);
    assert_eq!((run.json()[0]["class"].as_str(), triangle_counts(&run)), (Some("rendInst"), vec![1]));
    let dag = lod(&scratch, 0);
    assert_eq!((dag.triangles(), dag.normals()), (vec![IN_THE_ENGINE], vec![Vec3::NEG_Z]));
    assert_eq!(dag.mesh().uvs, [[Vec2::new(0.0, 0.75), Vec2::ZERO, Vec2::new(1.0, 0.75)]]);
    assert_near(dag.mesh().colours[0][0], [0.7354, 0.0, 1.0]);
    assert_eq!(dag.materials[0].shader, "rendinst_simple");
    assert_eq!(Dag::read(&scratch.read("assets/new/thing.src/thing_collision.dag")).triangles(), [IN_THE_ENGINE]);
    scratch.ok(&["check", "--deny-warnings"]);
}

#[test]
fn strips_and_fans_face_one_way_and_lines_are_dropped() {
    let strip = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0], [0.0, 2.0, 0.0]];
    let mut gltf = Gltf::with_mesh(&strip, &[0, 1, 3, 4]);
    gltf.primitive()["mode"] = 6.into();
    let primitives = gltf.json["meshes"][0]["primitives"].as_array_mut().unwrap();
    primitives.extend([5, 1].map(|mode| json!({"attributes": {"POSITION": 0}, "mode": mode})));
    let (scratch, run) = imported(&gltf, &["--lods", "1"]);
    run.says(&["points and lines"]);
    assert_eq!(lod(&scratch, 0).triangles().into_iter().map(front).collect::<Vec<_>>(), [Vec3::NEG_Z; 5]);
}

#[test]
fn quantised_interleaved_and_sparse_positions() {
    let mut gltf = Gltf::triangle();
    let padded: [[i16; 4]; 3] = [[0, 0, 32767, 9], [32767, 0, 32767, 9], [-32768, 7, 7, 9]];
    let positions = gltf.accessor(5122, &padded);
    gltf.json["bufferViews"][positions]["byteStride"] = 8.into();
    let indices = gltf.view(&[2]);
    let values = gltf.view(bytemuck::cast_slice(&[0_i16, 32767, 32767]));
    let accessor = &mut gltf.json["accessors"][positions];
    accessor["type"] = "VEC3".into();
    accessor["normalized"] = true.into();
    accessor["sparse"] = json!({"count": 1.0, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}});
    gltf.primitive()["attributes"]["POSITION"] = positions.into();
    gltf.json["nodes"][0]["scale"] = json!([1, 2, 1]);
    gltf.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    assert_eq!(lod(&imported(&gltf, &[]).0, 0).triangles(), [IN_THE_ENGINE]);
}

#[test]
fn meshopt_compression_with_a_filter() {
    let mut gltf = Gltf::triangle();
    let normals = meshopt::encode_filter_oct::<i8>(&[[0.6, 0.0, 0.8, 0.0]; 3], 8);
    let normal_accessor = gltf.accessor(5120, &normals);
    gltf.json["accessors"][normal_accessor]["type"] = "VEC3".into();
    gltf.json["accessors"][normal_accessor]["normalized"] = true.into();
    gltf.primitive()["attributes"]["NORMAL"] = normal_accessor.into();
    let views = [
        (meshopt::encode_vertex_buffer(&TRIANGLE).unwrap(), 12, "ATTRIBUTES", "NONE"),
        (meshopt::encode_index_buffer(&[0, 1, 2], 3).unwrap(), 4, "TRIANGLES", "NONE"),
        (meshopt::encode_vertex_buffer(&normals).unwrap(), 4, "ATTRIBUTES", "OCTAHEDRAL"),
    ];
    for (number, (bytes, stride, mode, filter)) in views.into_iter().enumerate() {
        let packed = gltf.view(&bytes);
        let mut packing = gltf.json["bufferViews"][packed].clone();
        for (key, value) in
            [("byteStride", json!(stride)), ("count", json!(3)), ("mode", json!(mode)), ("filter", json!(filter))]
        {
            packing[key] = value;
        }
        let extensions = json!({"EXT_meshopt_compression": packing});
        gltf.json["bufferViews"][number] =
            json!({"buffer": 1, "byteLength": 3 * stride, "byteStride": stride, "extensions": extensions});
    }
    gltf.add("buffers", json!({"byteLength": 36, "extensions": {"EXT_meshopt_compression": {"fallback": true}}}));
    gltf.json["extensionsRequired"] = json!(["EXT_meshopt_compression"]);
    let dag = lod(&imported(&gltf, &[]).0, 0);
    assert_eq!(dag.triangles(), [IN_THE_ENGINE]);
    assert!(dag.normals()[0].distance(Vec3::new(0.6, 0.0, -0.8)) < 0.02);
}

#[test]
fn only_the_chosen_scene_counts_and_its_nodes_are_roots() {
    let mut gltf = Gltf::triangle();
    gltf.add("nodes", json!({"mesh": 0, "translation": [5, 0, 0], "children": [0]}));
    gltf.json["scenes"] = json!([{"nodes": [1]}, {"nodes": [0, 0]}]);
    gltf.json["scene"] = 1.into();
    assert_eq!(lod(&imported(&gltf, &[]).0, 0).triangles(), [IN_THE_ENGINE]);
}

#[test]
fn a_hull_is_closed_and_a_flat_model_gets_a_mesh() {
    let mut thin = Gltf::hills(8);
    thin.json["nodes"][0] = json!({"mesh": 0, "scale": [1, 0.01, 1], "rotation": [0.2, 0.4, 0.1, 0.9]});
    for gltf in [Gltf::hills(8), thin] {
        let (scratch, _) = imported(&gltf, &["--collision", "convex"]);
        let hull = Dag::read(&scratch.read("assets/new/thing.src/thing_collision.dag"));
        assert!(hull.mesh().script.contains("collision:t=\"convex\""));
        assert_eq!(hull.mesh().faces.len(), 2 * hull.mesh().positions.len() - 4);
        let points = lod(&scratch, 0).triangles().concat();
        for face in hull.triangles() {
            assert!(points.iter().all(|&point| front(face).dot(point - face[0]) < 0.05));
        }
        scratch.ok(&["check", "--deny-warnings"]);
    }
    let (scratch, run) = imported(&Gltf::triangle(), &["--collision", "convex"]);
    run.says(&["flat"]);
    assert_eq!(Dag::read(&scratch.read("assets/new/thing.src/thing_collision.dag")).mesh().script, "");
}

/// A node's choice of parent, its translation, its rotation as a scaled axis, and its scale.
fn any_node() -> impl Strategy<Value = (prop::sample::Index, [f32; 3], [f32; 3], [f32; 3])> {
    let vector = || prop::array::uniform3(-2.0..2.0_f32);
    let scale = prop::array::uniform3(prop::sample::select(&[1.0, 1.0, -1.0, 0.5, -2.0][..]));
    (any::<prop::sample::Index>(), vector(), vector(), scale)
}

proptest! {
    #![proptest_config(seeded(24))]
    #[test]
    fn any_tree_keeps_its_triangles_and_their_fronts(nodes in prop::collection::vec(any_node(), 1..7), is_dynamic: bool) {
        let mut gltf = Gltf::new();
        let mesh = gltf.mesh(&TRIANGLE, &[0, 1, 2]);
        let mut worlds: Vec<Affine3> = Vec::new();
        for (choice, translation, axis, scale) in nodes {
            let rotation = Quat::from_scaled_axis(axis.into());
            let node = json!({"mesh": mesh, "translation": translation, "rotation": rotation.to_array(), "scale": scale, "children": []});
            let number = gltf.add("nodes", node);
            let mut world = Affine3::from_scale_rotation_translation(scale.into(), rotation, translation.into());
            let parent = choice.index(number + 1);
            if parent < number {
                gltf.json["nodes"][parent]["children"].as_array_mut().unwrap().push(number.into());
                world = worlds[parent] * world;
            }
            worlds.push(world);
        }
        let scratch = project();
        scratch.write("thing.gltf", gltf.with_data_uri());
        import(&scratch, "thing.gltf", &["--lods", "1", "--as", if is_dynamic { "dynModel" } else { "rendInst" }]);

        let dag = lod(&scratch, 0);
        let found: Vec<_> = dag.triangles().into_iter().zip(dag.normals()).collect();
        prop_assert_eq!(found.len(), worlds.len());
        for world in worlds {
            let to_engine = Affine3::from_scale(Vec3::new(1.0, 1.0, -1.0)) * world;
            let corners = TRIANGLE.map(|corner| to_engine.transform_point3(corner.into()));
            let outwards = (to_engine.matrix3.inverse().transpose() * Vec3::Z).normalize();
            let is_it = |(triangle, normal): &([Vec3; 3], Vec3)| {
                let has_corners = corners.iter().all(|corner| triangle.iter().any(|each| each.distance(*corner) < 1e-3));
                has_corners && front(*triangle).dot(outwards) > 0.999 && normal.dot(outwards) > 0.999
            };
            prop_assert!(found.iter().any(is_it), "{corners:?} is not in {found:?}");
        }
    }
}
