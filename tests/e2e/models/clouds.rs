//! A LOD of points.

use super::reader::floats;
use super::{ONE_LOD, Project, scene};
use crate::dag_writer::{Node, node};

const SHADER: &str = "rendinst_plod";
const FILE: &str = "assets/thing.plod.dag";
/// As a number, these bytes are a signalling NaN.
const BGRA: [u8; 4] = [1, 0, 0x80, 0x7F];

/// Point N is at x = N.
fn cloud(count: u16) -> Node {
    let points: Vec<_> = (0..count).map(|x| ([f32::from(x), 0.0, 0.0], BGRA)).collect();
    node("dots").materials(&[0]).cloud(&points)
}

fn project(uv_set: usize, clouds: impl IntoIterator<Item = Node>) -> Project {
    Project::prop(&format!("{ONE_LOD} plod{{ range:r=400; }}"), "plain", "")
        .with_shader(SHADER, "", &["float3 pos = pos", "float3 norm = norm", &format!("ubyte4 tc = tc[{uv_set}]")])
        .with_file(FILE, scene(SHADER, "", clouds))
}

#[test]
fn points_keep_their_order_and_bytes_and_each_part_counts_from_zero() {
    let model = project(0, [cloud(16_386), cloud(3)]).export();
    assert_eq!(model.ranges(), [50.0, 400.0]);
    assert_eq!(model.lods[1].texture_scale, 1.0);
    let parts = &model.lods[1].meshes[0].parts;
    assert_eq!(parts.len(), 3);
    for (part, points) in parts.iter().zip([0..16_384, 16_384..16_386, 0..3]) {
        assert!(
            part.indices.iter().copied().eq((0..points.len()).flat_map(|k| [0, 1, 2, 2, 1, 3].map(|at| 4 * k + at)))
        );
        let found = part.vertices.chunks(28).map(|vertex| (floats(vertex, 0), &vertex[24..]));
        assert!(found.eq(points.map(|x| ([x as f32, 0.0, 0.0, 0.0, -1.0, 0.0], &[0x80, 0, 1, 0x7F][..]))));
    }
}

#[test]
fn the_file_is_a_source_like_the_others() {
    let project = project(0, [cloud(3)]);
    project.scratch.ok(&["check", "--deny-warnings"]);
    project.export();
    let project = project.with_file(FILE, scene(SHADER, "", [cloud(5)]));
    assert_eq!(project.export().lods[1].meshes[0].parts[0].indices.len(), 5 * 6);
    project.scratch.remove(FILE).fails(&["check"]).says(&["thing.plod.dag"]);
}

#[test]
fn a_missing_channel_or_a_second_block_is_an_error() {
    project(1, [cloud(3)]).fails_saying(&["node `dots`", "3 points, but 0 values", "tc[1]"]);
    Project::prop("lod{} plod{} plod{}", "plain", "").is_refused(&["only one `plod{}`"]);
}
