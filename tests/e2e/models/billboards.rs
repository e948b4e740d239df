//! Leaves that the shader turns to the camera.

use std::collections::BTreeSet;

use super::reader::floats;
use super::{CORNERS, ONE_LOD, Project, scene, triangle};
use crate::dag_writer::{Node, node};

const BILLBOARD: &str = "billboard:b=yes";

fn project(class: &'static str, nodes: impl IntoIterator<Item = Node>) -> Project {
    let channels = ["float3 pos = pos", "float4 tc[0] = extra[0]", "float2 tc[1] = tc[1]", "float3 norm = norm"];
    Project::new(class, &format!("{ONE_LOD} optVertexCache:b=no"), scene("custom", "", nodes)).with_channels(&channels)
}

/// For each corner: the centre, the offset, the wind group, UV set 1 and the normal.
fn corners(project: &Project) -> Vec<[f32; 12]> {
    project.export().parts()[0].corners.iter().map(|vertex| floats(vertex, 0)).collect()
}

/// UV set 1 is (0, 0) at its second corner.
fn mapped_leaf() -> Node {
    node("leaf").materials(&[0]).script(BILLBOARD).mapped_mesh(
        &CORNERS,
        &[[0, 1, 2]],
        1,
        &[[1.0, 0.0], [0.0, 0.0], [1.0, 1.0]],
    )
}

#[test]
fn each_leaf_becomes_its_centre_with_offsets_and_one_wind_group() {
    let square = [CORNERS[0], CORNERS[1], CORNERS[2], [2.0, 2.0, 0.0]];
    let leaf = |z: u8| node("leaf").materials(&[0]).mesh(&square, &[[0, 1, 2], [2, 1, 3]]).at([0.0, 0.0, z.into()]);
    let project = project("rendInst", [node("crown").script(BILLBOARD).children((0..30).map(leaf))]);
    let corners = corners(&project);
    assert_eq!(corners.len(), 30 * 6);
    let mut winds = BTreeSet::new();
    for (z, leaf) in corners.chunks(6).enumerate() {
        let wind = leaf[0][6];
        winds.insert(wind as u8);
        for (corner, [x, y, _]) in leaf.iter().zip([0, 1, 2, 2, 1, 3].map(|vertex| square[vertex])) {
            assert_eq!(*corner, [1.0, 1.0, z as f32, x - 1.0, y - 1.0, 0.0, wind, wind, 0.0, 0.0, 0.0, 1.0]);
        }
    }
    assert_eq!(Vec::from_iter(winds), [0, 3, 6, 9]);
    let model = project.export();
    assert_eq!(floats(&model.header, 16), [0.0, 0.0, 0.0, 2.0, 2.0, 29.0]);
    assert_eq!(model.lods[0].texture_scale, 0.0);
}

#[test]
fn the_class_chooses_what_uv_set_1_is_for() {
    let first_corner = |settings| corners(&project("rendInst", [mapped_leaf()]).with_class(settings))[0];
    assert_eq!(first_corner("")[..6], [1.0, 1.0, 0.0, -1.0, -1.0, 0.0]);
    assert_eq!(first_corner("ignoreMappingInPrepareBillboardMesh:b=no")[..6], [2.0, 0.0, 0.0, -2.0, 0.0, 0.0]);
    assert_eq!(first_corner("useExtraPrepareBillboardMesh:b=yes")[7..9], [1.0, 1.0]);
}

#[test]
fn a_rigid_has_its_centres_in_world_space() {
    let leaf = triangle("leaf").script(BILLBOARD).scaled([3.0; 3]).at([10.0, 0.0, 0.0]);
    assert_eq!(corners(&project("dynModel", [leaf]))[0][..6], [13.0, 3.0, 0.0, -3.0, -3.0, 0.0]);
}

#[test]
fn a_billboard_has_no_tangents() {
    let project = Project::new("rendInst", ONE_LOD, scene("custom", "", [triangle("leaf").script(BILLBOARD)]));
    project.with_channels(&["float4 tc = extra[50]"]).is_refused(&["node `leaf`", "tangents"]);
}
