//! LODs from the file, and those that are made.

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
    let (scratch, run) = imported(&Gltf::hills(182), &["--lods", "1"]);
    assert_eq!((triangle_counts(&run), lod(&scratch, 0).triangles().len()), (vec![66_248], 66_248));
    let collision = Dag::read(&scratch.read("assets/new/thing.src/thing_collision.dag"));
    assert!((19_000..=20_000).contains(&collision.triangles().len()));
}
