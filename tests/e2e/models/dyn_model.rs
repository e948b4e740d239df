//! Models with moving nodes: rigids and skins.

use super::reader::{Mesh, floats, word};
use super::{CORNERS, ONE_LOD, Project, scene, triangle};
use crate::dag_writer::{Node, node};

fn project(settings: &str, nodes: impl IntoIterator<Item = Node>) -> Project {
    Project::new("dynModel", &format!("{ONE_LOD}\n{settings}"), scene("moving", "", nodes))
}

fn cart() -> [Node; 2] {
    let wheel = triangle("wheel").script("animated_node:b=yes").at([0.0, 0.0, 3.0]).scaled([2.0; 3]);
    [triangle("body"), wheel.children([triangle("bolt").at([0.0, 0.0, 1.0])])]
}

/// The corners are weighted to `hip` alone, to `hip` and `knee` as 1 to 3, and to `knee` alone.
fn figure() -> [Node; 4] {
    let weights: [(u16, &[f32]); 3] = [(3, &[0.0; 3]), (1, &[1.0, 0.1, 0.0]), (2, &[0.0, 0.3, 1.0])];
    [node("hip").id(1), node("knee").id(2), node("spare").id(3), triangle("leg").skin(&weights)]
}

/// The bone numbers, then the weights, at each corner.
fn influences(skin: &Mesh) -> [&[u8]; 3] {
    CORNERS.map(|corner| &skin.parts[0].vertex_at(corner)[16..])
}

#[test]
fn nodes_merge_into_the_nearest_one_that_moves() {
    let outline = |settings| {
        let model = project(settings, cart()).export();
        let rigid =
            |mesh: &Mesh| format!("{} {} {}", mesh.node, mesh.parts[0].corners.len() / 3, mesh.parts[0].corners[0][15]);
        model.lods[0].meshes.iter().map(rigid).collect::<Vec<_>>()
    };
    // The name, the count of triangles, and the number that the normals hold.
    assert_eq!(outline(""), ["@root 1 0", "wheel 2 1"]);
    assert_eq!(outline("all_animated_nodes:b=yes"), ["body 1 0", "wheel 1 1", "bolt 1 2"]);
    project("all_animated_nodes:b=yes", [triangle("twin"), triangle("twin")])
        .fails_saying(&["`twin`", "thing.lod00.dag"]);
}

#[test]
fn a_rigid_stays_in_the_space_of_its_node() {
    let normal_at = |settings, position| {
        project(settings, cart()).export().lods[0].meshes[1].parts[0].vertex_at(position)[12..15].to_vec()
    };
    assert_eq!(normal_at("", [0.0, 2.0, 1.0]), [128, 128, 0]);
    assert_eq!(normal_at("forceLeftSideMatrices:b=yes", [0.0, 1.0, 2.0]), [128, 0, 128]);
    assert_eq!(normal_at("needResetNodesTmScale:b=yes", [0.0, 4.0, 2.0]), [128, 128, 0]);
}

#[test]
fn packed_positions_span_the_packing_box() {
    let project = Project::new("dynModel", ONE_LOD, scene("custom", "", cart()));
    let model = project.with_channels(&["short4n pos = pos bounding_pack"]).export();
    assert_eq!(floats(&model.header, 16), [4.0, 4.0, 5.0, 0.0, 0.0, 0.0]);
    assert_eq!(floats(&model.header, 40), [1.0, 1.0, 0.5, 0.0, 1.0, 1.0, 0.5, 1.0]);
    assert_eq!(model.parts()[0].corners[1], [32767_i16, -32767, -32767, 32767].map(i16::to_le_bytes).concat());
}

#[test]
fn a_skin_keeps_its_heaviest_bones() {
    let model = project("", figure()).export();
    let skin = &model.lods[0].skins[0];
    assert_eq!((skin.node.as_str(), skin.bones.join(" ")), ("leg", "spare hip knee".to_owned()));
    assert_eq!(influences(skin), [[1, 1, 1, 1, 255, 0, 0, 0], [2, 1, 1, 1, 191, 64, 0, 0], [2, 2, 2, 2, 255, 0, 0, 0]]);
    assert_eq!(skin.parts[0].corners[0][12..16], [128, 128, 255, 128]);

    for (settings, bone_count, weight) in
        [("", 2, 191), ("limitBonePerVertex:i=1", 1, 255), ("setBonePerVertex:i=4", 4, 191)]
    {
        let model = project(settings, figure()).export();
        let skin = &model.lods[0].skins[0];
        assert_eq!((word(&skin.parts[0].material.values[0], 0), influences(skin)[1][4]), (bone_count, weight));
    }
}

#[test]
fn direct_bones_share_a_table_or_list_what_they_use() {
    let nodes = || figure().into_iter().chain([triangle("tail").skin(&[(3, &[1.0; 3])])]);
    let shared = project("", nodes()).with_class("useDirectBones:b=yes;").export();
    assert!(shared.lods[0].skins.iter().all(|skin| skin.bones == ["hip", "knee", "spare"]));
    assert_eq!(influences(&shared.lods[0].skins[1])[0], [2, 2, 2, 2, 255, 0, 0, 0]);

    let listed = project("", nodes()).with_class("useDirectBones:b=yes; PC{ optimizeDirectBones:b=yes; }").export();
    let leg = &listed.lods[0].skins[0];
    assert_eq!((&leg.bone_list[..], influences(leg)[1]), (&[1, 2][..], &[1, 0, 0, 0, 191, 64, 0, 0][..]));

    project("", nodes())
        .with_class("useDirectBones:b=yes; maxBonesCount:i=2;")
        .fails_saying(&["3 bones", "maxBonesCount"]);
}

#[test]
fn eight_bones_fill_two_channels() {
    let weights = [6.0, 5.0, 4.0, 3.0, 2.0].map(|weight| [weight; 3]);
    let bones: Vec<(u16, &[f32])> = (0..).zip(weights.iter().map(|each| &each[..])).collect();
    let project = |script| {
        let nodes =
            (0..5).map(|id| node(&format!("bone{id}")).id(id)).chain([triangle("leg").script(script).skin(&bones)]);
        let channels = [
            "ubyte4 tc[0] = extra[0]",
            "ubyte4 tc[1] = extra[1]",
            "ubyte4 tc[2] = extra[2]",
            "ubyte4 tc[3] = extra[3]",
        ];
        Project::new("dynModel", ONE_LOD, scene("custom", "", nodes)).with_channels(&channels)
    };
    let model = project("setBonePerVertex:i=8").export();
    assert_eq!(model.lods[0].skins[0].parts[0].corners[0], [0, 1, 2, 3, 77, 63, 51, 39, 4, 4, 4, 4, 26, 0, 0, 0]);
    project("").fails_saying(&["setBonePerVertex:i=8"]);
}

#[test]
fn a_skin_that_does_not_fit_its_scene_is_an_error() {
    let skinned = |bone, weights: &[f32]| project("", [node("hip").id(1), triangle("leg").skin(&[(bone, weights)])]);
    skinned(9, &[1.0; 3]).fails_saying(&["thing.lod00.dag", "node `leg`", "id 9"]);
    skinned(1, &[1.0; 2]).fails_saying(&["node `leg`", "2 vertices"]);
    project("setBonePerVertex:i=2", figure()).fails_saying(&["must be 4 or 8"]);
}

#[test]
fn a_stripped_model_keeps_only_its_box_and_ranges() {
    let model = project("", cart().into_iter().chain(figure())).export_stripped();
    assert_eq!(floats(&model.header, 16), [0.0, 0.0, 0.0, 4.0, 4.0, 5.0]);
    assert_eq!((model.lods[0].range, model.lods[0].meshes.len(), model.lods[0].skins.len()), (50.0, 0, 0));
}
