//! LODs from the file, and those that are made.

use glam::Vec3;
use parry3d::math::Vector;
use parry3d::query::PointQuery;
use serde_json::json;

use super::gltf_writer::Gltf;
use super::reader::Dag;
use super::{imported, lod, project, refuses, triangle_counts};
use crate::fixture::picture;

#[test]
fn each_lod_halves_the_one_before_and_keeps_to_its_corners() {
    let (scratch, run) = imported(&Gltf::hills(24), &["--lods", "4"]);
    let counts = triangle_counts(&run);
    assert_eq!((counts.len(), counts[0]), (4, 1152));
    assert!(counts.windows(2).all(|pair| (pair[0] / 2 - 2..=pair[0] / 2).contains(&pair[1])), "{counts:?}");
    let (finest, coarsest) = (lod(&scratch, 0), lod(&scratch, 3));
    assert_eq!(coarsest.triangles().len(), counts[3]);
    assert!(coarsest.mesh().positions.iter().all(|position| finest.mesh().positions.contains(position)));

    let text = scratch.text("assets/new/thing.rendInst.blk");
    let ranges = text.lines().map(|line| line.split(['=', ';']).nth(1).unwrap().parse::<f32>().unwrap());
    // The diagonal is 5.04.
    assert_eq!(ranges.map(|range| (range / 5.035).round()).collect::<Vec<_>>(), [10.0, 20.0, 30.0, 300.0]);
}

#[test]
fn uv_seams_hold_the_work_up_only_where_an_image_shows_them() {
    // Every triangle is an island of its own.
    let hills = Gltf::hills(12);
    let indices: &[u8] = &hills.buffer[13 * 13 * 12..];
    let corner =
        |bytes: &[u8; 4]| bytemuck::pod_read_unaligned(&hills.buffer[12 * u32::from_le_bytes(*bytes) as usize..][..12]);
    let positions: Vec<[f32; 3]> = indices.as_chunks().0.iter().map(corner).collect();
    let mut gltf = Gltf::with_mesh(&positions, &(0..positions.len() as u32).collect::<Vec<_>>());
    gltf.attribute("TEXCOORD_0", &(0..positions.len()).map(|at| [at as f32 / 1000.0, 0.0]).collect::<Vec<_>>());
    assert_eq!(triangle_counts(&imported(&gltf, &[]).1).len(), 3);

    let texture = gltf.texture(&picture(1));
    gltf.material(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": texture}}}));
    assert_eq!(triangle_counts(&imported(&gltf, &[]).1), [288]);
}

#[test]
fn a_flat_skin_keeps_the_vertices_at_which_it_bends() {
    let rows = || (0..5_u8).flat_map(|row| [0.0, 1.0].map(|x| (x, f32::from(row) / 4.0)));
    let positions: Vec<_> = rows().map(|(x, share)| [x, 2.0 * share, 0.0]).collect();
    let indices: Vec<_> = (0..4).flat_map(|row| [0, 1, 3, 0, 3, 2].map(|corner| 2 * row + corner)).collect();
    let mut gltf = Gltf::with_mesh(&positions, &indices);
    let weights: Vec<_> = rows().map(|(_, share)| [1.0 - share, share, 0.0, 0.0]).collect();
    gltf.weights(0, &[[0, 1, 0, 0]; 10], &weights);
    let joints = [0, 1].map(|height| gltf.add("nodes", json!({"translation": [0, height, 0]})));
    gltf.json["nodes"][0]["skin"] = gltf.add("skins", json!({"joints": joints})).into();
    assert_eq!(triangle_counts(&imported(&gltf, &[]).1), [8]);
    assert_eq!(triangle_counts(&imported(&gltf, &["--as", "rendInst"]).1).len(), 3);
}

#[test]
fn the_outermost_name_decides_the_level() {
    let mut gltf = Gltf::triangle();
    gltf.add("nodes", json!({"name": "far.LOD12", "mesh": 0}));
    gltf.add("nodes", json!({"name": "near_lod3", "mesh": 0, "children": [3]}));
    gltf.add("nodes", json!({"name": "inner_lod12", "mesh": 0}));
    gltf.add("nodes", json!({"name": "empty_lod7"}));
    let (scratch, run) = imported(&gltf, &["--lods", "1", "--as", "dynModel"]);
    assert_eq!(triangle_counts(&run), [3, 2]);
    assert_eq!(lod(&scratch, 0).names(), lod(&scratch, 1).names());

    for level in 20..27 {
        gltf.add("nodes", json!({"name": format!("more_lod{level}"), "mesh": 0}));
    }
    refuses(project().write("thing.glb", gltf.to_glb()), &["thing.glb"], &["9 LODs"]);
}

#[test]
fn msft_lod_puts_its_nodes_under_the_same_parent() {
    let mut gltf = Gltf::hills(2);
    gltf.json["nodes"][0]["extensions"] = json!({"MSFT_lod": {"ids": [1]}});
    let coarse = gltf.mesh(&super::gltf_writer::TRIANGLE, &[0, 1, 2]);
    gltf.add("nodes", json!({"mesh": coarse}));
    gltf.add("nodes", json!({"translation": [5, 0, 0], "children": [0]}));
    let (scratch, run) = imported(&gltf, &[]);
    assert_eq!(triangle_counts(&run), [8, 1]);
    assert_eq!(lod(&scratch, 1).triangles()[0][0].x, 5.0);
}

#[test]
fn a_large_mesh_gets_long_indices_and_a_smaller_collision() {
    let mut gltf = Gltf::hills(182);
    add_pole(&mut gltf, 2.0, 60.0);
    let (scratch, run) = imported(&gltf, &["--lods", "1"]);
    assert_eq!((triangle_counts(&run), lod(&scratch, 0).triangles().len()), (vec![66_260], 66_260));
    let collision = Dag::read(&scratch.read("assets/new/thing.src/thing_collision.dag"));
    assert!((19_000..=20_000).contains(&collision.triangles().len()));
    assert!(distance_to(&collision, Vec3::new(2.0, 30.0, -1.0)) < 0.01);
}

/// Adds a closed pole of 1 mm across, which stands on the hills and has no vertex between its ends.
fn add_pole(gltf: &mut Gltf, x: f32, height: f32) {
    let ring = |y: f32| [[x, y, 1.0], [x + 0.001, y, 1.0], [x + 0.001, y, 1.001], [x, y, 1.001]];
    let sides = (0..4).flat_map(|at| [at, at + 4, (at + 1) % 4, (at + 1) % 4, at + 4, (at + 1) % 4 + 4]);
    let indices: Vec<u32> = sides.chain([0, 1, 2, 0, 2, 3, 4, 6, 5, 4, 7, 6]).collect();
    let mesh = gltf.mesh(&[ring(0.0), ring(height)].concat(), &indices);
    gltf.add("nodes", json!({"mesh": mesh}));
}

fn distance_to(dag: &Dag, point: Vec3) -> f32 {
    let faces = dag.triangles().into_iter().map(|corners| corners.map(|corner| Vector::from(corner.to_array())));
    let distance = |face| parry3d::shape::Triangle::from(face).distance_to_local_point(point.to_array().into(), true);
    faces.map(distance).fold(f32::INFINITY, f32::min)
}

#[test]
fn thin_parts_stay_within_the_error_of_each_lod() {
    // The ends of the first pole are near the hills and their copy above, so only its middle shows its loss.
    let mut gltf = Gltf::hills(16);
    gltf.add("nodes", json!({"mesh": 0, "translation": [0, 3, 0]}));
    add_pole(&mut gltf, 0.0, 3.0);
    add_pole(&mut gltf, 2.0, 6.0);
    let diagonal = Vec3::new(4.0, 6.3, 3.0).length();
    for class in ["rendInst", "dynModel"] {
        let (scratch, run) = imported(&gltf, &["--lods", "4", "--as", class]);
        let counts = triangle_counts(&run);
        assert!(counts.len() == 4 && counts[3] < counts[0] / 6, "{counts:?}");
        for number in 1..4 {
            for point in [Vec3::new(0.0, 1.5, -1.0), Vec3::new(2.0, 1.5, -1.0), Vec3::new(2.0, 6.0, -1.0)] {
                let share = distance_to(&lod(&scratch, number), point) / diagonal;
                assert!(share <= 0.01 * number as f32, "LOD {number} is {share} from {point}");
            }
        }
    }
}

#[test]
fn a_rough_surface_stays_near_each_lod() {
    let mut gltf = Gltf::hills(16);
    for (number, vertex) in gltf.buffer[..17 * 17 * 12].chunks_mut(12).enumerate() {
        let height = (number * number % 23) as f32 * 0.006;
        vertex[4..8].copy_from_slice(&height.to_le_bytes());
    }
    let (scratch, run) = imported(&gltf, &[]);
    assert_eq!(triangle_counts(&run).len(), 3);
    let corners = lod(&scratch, 0).triangles().concat();
    for number in 1..3 {
        let coarse = lod(&scratch, number);
        let farthest = corners.iter().step_by(3).map(|&corner| distance_to(&coarse, corner)).fold(0.0, f32::max);
        assert!(farthest <= 0.01 * number as f32 * 5.002, "LOD {number} is {farthest} off");
    }
}

#[test]
fn a_node_beside_its_own_lod1_is_level_0() {
    let scene = |nodes: serde_json::Value| {
        let mut gltf = Gltf::hills(2);
        gltf.mesh(&super::gltf_writer::TRIANGLE, &[0, 1, 2]);
        gltf.json["nodes"] = nodes;
        let run = imported(&gltf, &["--lods", "1"]).1;
        (triangle_counts(&run), run.stderr)
    };
    let far = json!({"name": "rock_LOD1", "mesh": 1});
    let door = json!({"name": "Door", "mesh": 1});
    assert_eq!(scene(json!([{"name": "Rock", "mesh": 0}, far])), (vec![8, 1], String::new()));
    assert_eq!(scene(json!([{"name": "Rock", "children": [1]}, {"mesh": 0}, far, door])).0, [9, 2]);
    assert_eq!(scene(json!([{"name": "Rock", "mesh": 0, "children": [1, 2]}, far, door])).0, [9, 2]);
    assert_eq!(scene(json!([{"name": "Rock", "mesh": 1}, {"name": "Rock_LOD0", "mesh": 0}, far])).0, [9, 2]);
    assert!(scene(json!([{"name": "Stone", "mesh": 0}, far])).1.contains("in every LOD: node `Stone`"));
    assert!(scene(json!([{"name": "LOD0", "mesh": 0}, {"name": "a_LOD1.001", "mesh": 1}])).1.contains("`a_LOD1.001`"));
}
