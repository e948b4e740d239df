//! Static props: geometry, bounds and LODs.

use super::reader::{Model, floats};
use super::{CORNERS, ONE_LOD, Project, scene, triangle};
use crate::dag_writer::{Node, node};

const THREE_LODS: &str = "lod{ range:r=10; } lod{ range:r=20; } lod{}";

fn prop(nodes: impl IntoIterator<Item = Node>) -> Project {
    Project::new("rendInst", ONE_LOD, scene("plain", "", nodes))
}

/// LOD N is a triangle at z = N.
fn with_three_lods(settings: &str) -> Project {
    let at_depth = |z| scene("plain", "", [triangle("face").at([0.0, 0.0, z])]);
    Project::new("rendInst", settings, at_depth(0.0))
        .with_file("assets/thing.lod01.dag", at_depth(1.0))
        .with_file("assets/thing.lod02.dag", at_depth(2.0))
}

/// Each LOD's range, the number of its file, and the LOD that its buffer is marked with.
fn outline(model: &Model) -> Vec<(f32, f32, usize)> {
    let parts = model.lods.iter().map(|lod| (lod.range, &lod.meshes[0].parts[0]));
    parts.map(|(range, part)| (range, floats::<3>(&part.corners[0], 0)[2], part.buffer_lod)).collect()
}

#[test]
fn a_mesh_moves_into_the_space_of_the_root() {
    let model = prop([node("arm").at([1.0, 0.0, 0.0]).children([triangle("face").scaled([2.0; 3])])]).export();
    let corners: Vec<[f32; 8]> = model.parts()[0].corners.iter().map(|vertex| floats(vertex, 0)).collect();
    let expected = [
        [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0],
        [5.0, 0.0, 0.0, 0.0, 0.0, 1.0, 2.0, 1.0],
        [1.0, 4.0, 0.0, 0.0, 0.0, 1.0, 0.0, -1.0],
    ];
    assert_eq!(corners, expected);
    assert_eq!(floats(&model.header, 16), [1.0, 0.0, 0.0, 5.0, 4.0, 0.0]);
    assert_eq!(floats(&model.header, 40), [3.0, 2.0, 0.0, 8_f32.sqrt(), 5.0]);
    assert_eq!((model.lods[0].range, model.lods[0].texture_scale, model.is_zstd), (50.0, 4.0, false));
}

#[test]
fn normals_follow_the_corners_or_the_script() {
    let normal = |node: Node| floats::<3>(prop([node]).export().parts()[0].vertex_at([0.0, 2.0, 0.0]), 12);
    assert_eq!(normal(triangle("mirrored").scaled([-1.0, 1.0, 1.0])), [0.0, 0.0, -1.0]);
    assert_eq!(normal(triangle("bush").script("normals:t=spherical")), [0.0, 1.0, 0.0]);
    let flipped = |script| triangle("leaf").scaled([-1.0, 1.0, 1.0]).script(script);
    assert_eq!(normal(flipped("normals:t=world\ndir:p3=3,0,0")), [1.0, 0.0, 0.0]);
    assert_eq!(normal(flipped("normals:t=local\ndir:p3=3,0,0")), [-1.0, 0.0, 0.0]);
}

#[test]
fn smooth_faces_share_their_normals_and_tangents() {
    let roof = [[0.0, 0.0, 1.0], [0.0, 1.0, 1.0], [1.0, 0.0, 0.0], [-1.0, 0.0, 0.0]];
    let nodes = [node("roof").materials(&[0]).mesh(&roof, &[[0, 2, 1], [0, 1, 3]])];
    let project = Project::new("rendInst", ONE_LOD, scene("custom", "", nodes));
    let model =
        project.with_channels(&["float3 pos = pos", "float3 norm = norm", "short4 tc = extra[50] mul_1k"]).export();
    let ridge = model.parts()[0].vertex_at(roof[0]);
    assert_eq!(floats(ridge, 12), [0.0, 0.0, 1.0]);
    assert_eq!(ridge[24..], [1024_i16, 0, 0, -1024].map(i16::to_le_bytes).concat());
}

#[test]
fn a_real_two_sided_face_gets_a_back() {
    let model = Project::prop(ONE_LOD, "plain", "real_two_sided=yes").export();
    let part = &model.parts()[0];
    let corners: Vec<([f32; 3], f32)> =
        part.corners.iter().map(|each| (floats(each, 0), floats::<1>(each, 20)[0])).collect();
    let [a, b, c] = CORNERS;
    assert_eq!(corners, [(a, 1.0), (b, 1.0), (c, 1.0), (a, -1.0), (c, -1.0), (b, -1.0)]);
    assert_eq!(part.material.flags, 8);
}

#[test]
fn lods_are_numbered_dropped_and_marked() {
    let all = with_three_lods(THREE_LODS).export();
    assert_eq!(outline(&all), [(10.0, 0.0, 0), (20.0, 1.0, 1), (f32::MAX, 2.0, 2)]);
    let skipped = with_three_lods(THREE_LODS).with_class("skipMostDetailedLOD:b=yes;").export();
    assert_eq!(outline(&skipped), [(20.0, 0.0, 0), (f32::MAX, 1.0, 1)]);
    let kept = with_three_lods(THREE_LODS).with_class("lodsToKeep{ \"profile.*\":i=1; \"package.*\":i=2; }").export();
    assert_eq!(outline(&kept), [(20.0, 1.0, 0), (f32::MAX, 2.0, 1)]);

    let for_pc =
        with_three_lods(&format!("lod{{}} PC{{ dont_split_lods:b=yes; bboxFromLod:i=1; {THREE_LODS} }}")).export();
    assert_eq!(outline(&for_pc), [(10.0, 0.0, 0), (20.0, 1.0, 0), (f32::MAX, 2.0, 0)]);
    assert_eq!(floats(&for_pc.header, 16), [0.0, 0.0, 1.0, 2.0, 2.0, 1.0]);
}

#[test]
fn hidden_nodes_give_the_occluder_and_the_floater_box() {
    let floater = node("floater_box").tetrahedron().at([0.0, 5.0, 0.0]).hidden();
    let boxed = prop([triangle("face"), node("occluder_box").tetrahedron().hidden(), floater]).export();
    assert_eq!((boxed.flags, floats(&boxed.header, 64)), (2, [-1.0, -1.0, -1.0, 1.0, 1.0, 1.0]));
    assert_eq!((boxed.header[62], floats(&boxed.header, 112)), (1, [-1.0, 4.0, -1.0, 1.0, 6.0, 1.0]));

    let with_quad = |last| {
        let quad = node("occluder_box").mesh(&[CORNERS[0], CORNERS[1], CORNERS[2], last], &[[0, 1, 2], [2, 1, 3]]);
        prop([triangle("face"), quad.hidden()])
    };
    let flat = with_quad([2.0, 2.0, 0.0]).export();
    assert_eq!(
        (flat.flags, floats(&flat.header, 64)),
        (4, [0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 2.0, 2.0, 0.0, 0.0, 2.0, 0.0])
    );
    with_quad([2.0, 2.0, 1.0]).fails_saying(&["occluder_box", "must be flat"]);
    with_quad([5.0, -1.0, 0.0]).fails_saying(&["occluder_box", "must be convex"]);
}

#[test]
fn more_vertices_than_short_indices_hold_stay_apart() {
    const FACES: u16 = 11_500;
    let corners = |face: u16| CORNERS.map(|[x, y, _]| [x, y, f32::from(face)]);
    let positions: Vec<[f32; 3]> = (0..FACES).flat_map(corners).collect();
    let faces: Vec<[u16; 3]> = (0..FACES).map(|face| [0, 1, 2].map(|corner| 3 * face + corner)).collect();
    let stack = |x| node("stack").materials(&[0]).mesh(&positions, &faces).at([x, 0.0, 0.0]);
    let model = prop([stack(0.0), stack(10.0)]).export();

    let triangles = model.parts().iter().flat_map(|part| part.corners.chunks(3));
    let mut found: Vec<_> =
        triangles.map(|face| [0, 1, 2].map(|at| floats::<3>(&face[at], 0).map(|n| n as u16))).collect();
    let moved = |by: u16| (0..FACES).map(move |z| [[by, 0, z], [by + 2, 0, z], [by, 2, z]]);
    found.sort_unstable();
    assert!(model.is_zstd && found.into_iter().eq(moved(0).chain(moved(10))));
}

#[test]
fn values_out_of_range_are_reported() {
    let far = |channels: &[&str]| {
        Project::new("rendInst", ONE_LOD, scene("custom", "", [triangle("face").scaled([20.0; 3])]))
            .with_channels(channels)
    };
    far(&["short4 pos = pos mul_1k"]).fails_saying(&["thing.lod00.dag", "out of range", "short4 pos[0]"]);
    far(&["float3 pos = pos", "short2n tc = tc"]).export_saying(&["warning", "short2n tc[0]"]);

    let wild = || prop([node("face").materials(&[0]).mesh(&[CORNERS[0], [2e4, 0.0, 0.0], CORNERS[2]], &[[0, 1, 2]])]);
    let model = wild().export_saying(&["UV components"]);
    assert_eq!(floats(model.parts()[0].vertex_at([2e4, 0.0, 0.0]), 24), [1.0, 1.0]);
    wild().with_class("validateUVs{ warnOnly:b=no; }").fails_saying(&["UV components"]);
}

#[test]
fn a_stripped_model_keeps_its_bounds_and_needs_no_shaders() {
    let nodes = [triangle("face"), node("occluder_box").tetrahedron().hidden()];
    let model = prop(nodes).export_stripped();
    assert_eq!((model.flags, model.parts().len(), model.lods[0].range), (0, 0, 50.0));
    assert_eq!(floats(&model.header, 16), [0.0, 0.0, 0.0, 2.0, 2.0, 0.0]);
}
