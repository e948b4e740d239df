//! The nodes, skins and clips of a dynModel.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::{Mat4, Vec3};
use serde_json::json;

use super::gltf_writer::Gltf;
use super::reader::Clip;
use super::{assert_near, imported, lod, project, refuses};
use crate::fixture::Scratch;

const QUARTER_TURN_ABOUT_Z: [f32; 4] = [0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2];
const NO_TURN: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

/// A triangle in centimetres. Its first corner has no weights, its second follows `hip`, and its third `Knee`,
/// which was bound at a height of 1 and rests at 3. The joints are not in the scene.
fn leg() -> Gltf {
    let mut gltf = Gltf::with_mesh(&[[0.0, 0.0, 100.0], [100.0, 0.0, 100.0], [0.0, 200.0, 100.0]], &[0, 1, 2]);
    gltf.weights(
        0,
        &[[9, 0, 0, 0], [0, 0, 0, 0], [1, 0, 0, 0]],
        &[[0.0; 4], [0.25, 0.25, 0.0, 0.0], [3.0, 0.0, 0.0, 0.0]],
    );
    gltf.json["nodes"][0] = json!({"name": "leg", "mesh": 0, "skin": 0, "translation": [50, 0, 0]});
    gltf.add("nodes", json!({"name": "hip", "children": [2, 3]}));
    gltf.add("nodes", json!({"name": "Knee", "translation": [0, 3, 0]}));
    gltf.add("nodes", json!({"name": "KNEE"}));
    let to_metres = Mat4::from_scale(Vec3::splat(0.01));
    let binds = [to_metres, Mat4::from_translation(Vec3::NEG_Y) * to_metres, Mat4::IDENTITY];
    let binds = gltf.floats(&binds.map(|matrix| matrix.to_cols_array()));
    gltf.add("skins", json!({"joints": [1, 2, 3], "inverseBindMatrices": binds}));
    gltf.add("scenes", json!({"nodes": [0]}));
    gltf
}

fn clip(scratch: &Scratch, name: &str) -> Clip {
    Clip::read(&scratch.read(&format!("assets/new/thing.src/thing_{name}.a2d")))
}

#[test]
fn a_skin_rests_and_bends_as_in_the_file() {
    let mut gltf = leg();
    gltf.clip("Kick!", (2, "rotation"), &[0.5, 1.0], &[NO_TURN, QUARTER_TURN_ABOUT_Z]);
    let (scratch, _) = imported(&gltf, &[]);
    let dag = lod(&scratch, 0);
    assert_eq!(dag.names(), ["", "model", "leg", "hip", "Knee", "KNEE_2", "leg_skin"]);
    assert!(dag.nodes[1..].iter().all(|node| node.script.contains("animated_node:b=yes")));
    assert_eq!((dag.mesh().bones.len(), dag.materials[0].shader.as_str()), (2, "dynamic_simple"));
    assert!(dag.mesh().positions.iter().all(|position| position.length() < 3.0));
    // Inwards, since the builder negates those of a skin.
    assert_near(dag.normals()[0], Vec3::Z);

    let kick = clip(&scratch, "kick");
    assert_eq!(kick.labels, [("start".to_owned(), 0), ("end".to_owned(), 4800)]);
    for (frame, tip) in
        [(0, [0.0, 4.0]), (30, [0.0, 4.0]), (45, [-FRAC_1_SQRT_2, 3.0 + FRAC_1_SQRT_2]), (60, [-1.0, 3.0])]
    {
        let [loose, moved, fixed] = dag.posed(&kick.at(frame))[0];
        assert_near(loose, [0.0, 0.0, -1.0]);
        assert_near(moved, [tip[0], tip[1], -1.0]);
        assert_near(fixed, [1.0, 0.0, -1.0]);
    }
    scratch.ok(&["check", "--deny-warnings"]);

    let (scratch, run) = imported(&gltf, &["--as", "rendInst"]);
    run.says(&["clips are dropped", "Kick!"]);
    assert_near(lod(&scratch, 0).triangles()[0][1], [0.0, 4.0, -1.0]);
    assert!(
        !scratch.exists("assets/new/thing_kick.a2d.blk") && !scratch.exists("assets/new/thing_skeleton.skeleton.blk")
    );
}

#[test]
fn all_clips_have_the_same_nodes_and_distinct_names() {
    let mut gltf = Gltf::triangle();
    gltf.add("nodes", json!({"name": "lid", "translation": [0, 7, 0]}));
    let step = gltf.clip("Open", (0, "translation"), &[0.0, 0.1, 0.21], &[[0.0; 3], [1.0; 3], [2.0; 3]]);
    gltf.json["animations"][step]["samplers"][0]["interpolation"] = "STEP".into();
    let keys = [[9.0; 3], [1.0; 3], [4.0; 3], [0.0; 3], [3.0; 3], [9.0; 3]];
    let spline = gltf.clip("OPEN", (1, "scale"), &[0.0, 2.0], &keys);
    gltf.json["animations"][spline]["samplers"][0]["interpolation"] = "CUBICSPLINE".into();
    gltf.clip("", (1, "rotation"), &[0.0], &[NO_TURN]);
    gltf.clip("Skeleton", (1, "rotation"), &[0.0, 1.0], &[NO_TURN; 2]);
    gltf.clip("Smile", (0, "weights"), &[0.0], &[[1.0]]);
    let (scratch, run) = imported(&gltf, &[]);
    run.says(&["morph"]);
    assert!(!scratch.exists("assets/new/thing_smile.a2d.blk"));

    let clips = ["open", "open_2", "anim2", "skeleton_2"].map(|name| clip(&scratch, name));
    assert!(clips.iter().all(|clip| clip.tracks.keys().eq(["lid", "node0"])));
    assert_eq!(clips.each_ref().map(|clip| clip.labels[1].1), [13 * 80, 9600, 0, 4800]);
    assert_eq!([5, 6, 12, 13].map(|frame| clips[0].at(frame)["node0"].translation.x), [0.0, 1.0, 1.0, 2.0]);
    assert_eq!(clips[0].at(9)["lid"].translation.y, 7.0);
    assert_near(clips[1].at(60)["lid"].matrix3.x_axis, [3.0, 0.0, 0.0]);
    scratch.ok(&["check", "--deny-warnings"]);
}

#[test]
fn a_part_that_is_scaled_to_nothing_can_grow_in_a_clip() {
    let mut gltf = Gltf::hills(8);
    let flash = gltf.mesh(&super::gltf_writer::TRIANGLE, &[0, 1, 2]);
    gltf.add("nodes", json!({"name": "flash", "mesh": flash, "scale": [0, 0, 0]}));
    gltf.clip("fire", (1, "scale"), &[0.0, 1.0], &[[0.0; 3], [1.0; 3]]);
    let (scratch, _) = imported(&gltf, &[]);
    for number in 0..2 {
        let triangles = lod(&scratch, number).posed(&clip(&scratch, "fire").at(60));
        assert_near(triangles.last().unwrap()[1], [0.0, 2.0, -1.0]);
    }
    scratch.ok(&["check", "--deny-warnings"]);
}

/// A triangle for each joint.
fn many_bones(count: u16) -> Gltf {
    let positions: Vec<_> =
        (0..count).flat_map(|at| [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]].map(|[x, y]| [x, y, at.into()])).collect();
    let mut gltf = Gltf::with_mesh(&positions, &(0..3 * u32::from(count)).collect::<Vec<_>>());
    let joints: Vec<_> = (0..3 * count).map(|vertex| [vertex / 3, 0, 0, 0]).collect();
    gltf.weights(0, &joints, &vec![[1.0, 0.0, 0.0, 0.0]; joints.len()]);
    let joints: Vec<_> = (0..300).map(|_| gltf.add("nodes", json!({}))).collect();
    gltf.json["nodes"][0]["skin"] = gltf.add("skins", json!({"joints": joints})).into();
    gltf
}

#[test]
fn only_bones_with_weight_count_towards_the_limit() {
    imported(&many_bones(254), &[]).0.ok(&["check", "--deny-warnings"]);
    refuses(project().write("thing.glb", many_bones(255).to_glb()), &["thing.glb"], &["255 bones", "254", "thing.glb"]);
    imported(&many_bones(255), &["--as", "rendInst"]);
}

#[test]
fn what_the_stock_shader_cannot_show_gets_a_warning() {
    let mut gltf = many_bones(1);
    gltf.weights(0, &[[0, 1, 2, 3]; 3], &[[0.2; 4]; 3]);
    gltf.weights(1, &[[4, 0, 0, 0]; 3], &[[0.2, 0.0, 0.0, 0.0]; 3]);
    gltf.attribute("TEXCOORD_0", &[[0.0, 0.0], [9.0, 0.0], [0.0, 1.0]]);
    gltf.material(json!({"name": "Belt"}));
    let (scratch, run) = imported(&gltf, &[]);
    run.says(&["more than four weights", "±8", "material `Belt`"]);
    assert_eq!(lod(&scratch, 0).mesh().bones.len(), 5);
    scratch.ok(&["export"]);
}
