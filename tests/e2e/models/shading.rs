//! Sources that are worked out for a shader: seam UVs, baked occlusion and flat tangents.

use super::reader::floats;
use super::{CORNERS, ONE_LOD, Project, assert_near, scene, scene_of_shaders, triangle};
use crate::dag_writer::{Node, node};

#[test]
fn faces_at_a_seam_agree_on_its_uvs() {
    let [a, b, c] = CORNERS;
    // The second face has vertices and UVs of its own. The reader turns each v into 1 - v.
    let uvs = [[0.0, 1.0], [1.0, 1.0], [2.0, 0.0], [5.0, 1.0], [6.0, 1.0], [7.0, 1.0]];
    let mesh =
        node("seam").materials(&[0]).mapped_mesh(&[a, b, c, c, b, [2.0, 2.0, 0.0]], &[[0, 1, 2], [3, 4, 5]], 0, &uvs);
    let project = Project::new("rendInst", &format!("{ONE_LOD} optVertexCache:b=no"), scene("custom", "", [mesh]));
    let model = project.with_channels(&["float2 tc[0] = extra[56]", "float4 tc[1] = extra[57]"]).export();
    let second_face: Vec<[f32; 6]> = model.parts()[0].corners[3..].iter().map(|vertex| floats(vertex, 0)).collect();
    assert_eq!(
        second_face,
        [[2.0, 1.0, 6.0, 0.0, 7.0, 0.0], [1.0, 0.0, 7.0, 0.0, 5.0, 0.0], [7.0, 0.0, 2.0, 1.0, 1.0, 0.0]]
    );
}

/// The nine numbers at a corner of a small face that looks along -Z. The other nodes' materials are solid and glass.
fn light(face: Node, others: impl IntoIterator<Item = Node>) -> [f32; 9] {
    let nodes = [face.scaled([0.05; 3])].into_iter().chain(others);
    let project = Project::new(
        "dynModel",
        "lod{} all_animated_nodes:b=yes",
        scene_of_shaders(&["custom", "plain", "glass"], nodes),
    );
    let project =
        project.with_channels(&["float4 tc[0] = extra[100]", "float4 tc[1] = extra[101]", "float1 tc[2] = extra[102]"]);
    let model = project.export();
    let bytes = project.scratch.read("game/res/main.grp");
    let again = project.scratch.sources_only();
    again.ok(&["export", "--jobs", "1"]);
    assert!(again.read("game/res/main.grp") == bytes);
    floats(&model.parts()[0].corners[0], 0)
}

#[test]
fn occlusion_tells_from_where_light_comes() {
    let open_sky = [1.0, 0.0, -0.65, 0.0, 0.0, 0.0, 0.25, 0.0, 0.0];
    assert_near(&light(triangle("face"), []), &open_sky, 0.02);
    // It is in the node's space, wherever that is.
    assert_near(&light(triangle("face").scaled([1.0, 1.0, -1.0]).at([50.0; 3]), []), &open_sky, 0.02);
    let cell = |material| node("cell").materials(&[material]).cuboid([-1.0, -1.1, -1.2], [1.3, 1.4, 1.5]);
    assert_near(&light(triangle("face"), [cell(1)]), &[0.0; 9], 1e-3);
    assert_near(&light(triangle("face"), [cell(2)]), &open_sky, 0.02);

    let wall = node("wall").materials(&[1]).cuboid([0.2, -500.0, -500.0], [1.0, 500.0, 500.0]);
    // The rays along the wall get past it too.
    let [share, y, _, x, ..] = light(triangle("face"), [wall]);
    assert_near(&[share, x, y], &[0.65, -0.19, 0.0], 0.03);
}

#[test]
fn a_skin_has_flat_tangents_in_place_of_occlusion() {
    let nodes = || [node("bone").id(1), triangle("cape").skin(&[(1, &[1.0; 3])])];
    let reading = |channel| Project::new("dynModel", ONE_LOD, scene("custom", "", nodes())).with_channels(&[channel]);
    let model = reading("float3 tc = extra[100]").export();
    assert_eq!(floats(&model.lods[0].skins[0].parts[0].corners[0], 0), [1.0, 0.0, 0.0]);
    reading("float4 tc = extra[101]").fails_saying(&["only a rigid"]);
}
