//! Voxel LODs, from caches that are made here as the baker would.

use super::reader::{Mesh, floats, short, word};
use super::{ONE_LOD, Project, assert_near, scene_of_shaders, triangle};

const FILE: &str = "assets/impostors/thing_voxCache.bin";
/// On each side. A voxel is 3 cells and 0.75 m wide.
const CELLS: usize = 24;
const CELL_SIZE: f64 = 0.25;
/// Across, down and depth.
const AXES: [[usize; 3]; 6] = [[2, 1, 0], [2, 1, 0], [2, 0, 1], [2, 0, 1], [0, 1, 2], [0, 1, 2]];
/// With this, a LOD ends at 100 times its voxel's size.
const VIEW: &str = "targetResolution:r=200; targetFov:r=90;";

fn put_table(bytes: &mut Vec<u8>, field: usize, count: usize, items: impl IntoIterator<Item = u8>) {
    let table = [bytes.len() as u32, count as u32].map(u32::to_le_bytes).concat();
    bytes[field..field + 8].copy_from_slice(&table);
    bytes.extend(items);
}

fn words(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// A sample's red is 10 times its depth in cells, its green 40 times its side, and its normal +Z.
fn unpacked_cache(is_solid: impl Fn([usize; 3]) -> bool) -> Vec<u8> {
    let mut bytes = [CELL_SIZE, 3.0 * CELL_SIZE].map(f64::to_le_bytes).concat();
    let side = CELLS as u32;
    bytes.extend(words(&[side, side, side, 0, 0, 1_f32.to_bits(), 0, 0, 0, side - 1, side - 1, side - 1]));
    bytes.resize(144, 0);
    put_table(&mut bytes, 64, 2, [7, 0, 9, 0]);
    let mut inside = vec![0; CELLS.pow(3) / 8];
    for bit in (0..CELLS.pow(3)).filter(|bit| is_solid([bit % CELLS, bit / CELLS / CELLS, bit / CELLS % CELLS])) {
        inside[bit / 8] |= 1 << (bit % 8);
    }
    put_table(&mut bytes, 128, inside.len() / 4, inside);

    for (number, [across, down, deep]) in AXES.into_iter().enumerate() {
        let mut starts = vec![0];
        let mut depths = Vec::new();
        for ray in 0..CELLS * CELLS {
            let solid_at = |depth: usize| {
                let mut cell = [0; 3];
                cell[across] = ray % CELLS;
                cell[down] = ray / CELLS;
                cell[deep] = depth;
                depth < CELLS && is_solid(cell)
            };
            let before = |depth: usize| if number % 2 == 0 { depth.wrapping_sub(1) } else { depth + 1 };
            depths.extend((0..CELLS).filter(|&depth| solid_at(depth) && !solid_at(before(depth))));
            starts.push(depths.len() as u32);
        }
        let at = bytes.len();
        bytes[80 + 8 * number..][..4].copy_from_slice(&words(&[at as u32]));
        bytes.extend(words(&[side, side]));
        bytes.resize(at + 56, 0);
        put_table(&mut bytes, at + 8, starts.len(), words(&starts));
        put_table(
            &mut bytes,
            at + 24,
            depths.len(),
            depths.iter().flat_map(|&depth| (depth as f32 + 0.5).to_le_bytes()),
        );
        let sample =
            |&depth: &usize| [50, 40 * number as u8, 10 * depth as u8, 255, 128, 128, 255, 0, 200, 90, 60, 30, 1];
        put_table(&mut bytes, at + 40, depths.len(), depths.iter().flat_map(sample));
    }
    bytes
}

fn packed(unpacked: &[u8]) -> Vec<u8> {
    [words(&[0x2607_1000, unpacked.len() as u32]), zstd::encode_all(unpacked, 1).unwrap()].concat()
}

/// Two walls across x, each one voxel thick: the first and the last of eight.
fn two_walls([x, _, _]: [usize; 3]) -> bool {
    !(3..21).contains(&x)
}

fn project(lods: &str, settings: &str, is_solid: impl Fn([usize; 3]) -> bool) -> Project {
    Project::prop(&format!("{lods} voxel_impostor{{ {settings} {VIEW} }}"), "plain", "")
        .with_shader("rendinst_voxel", "", &["float3 pos = pos"])
        .with_file(FILE, packed(&unpacked_cache(is_solid)))
}

fn grids(mesh: &Mesh) -> &[u8] {
    &mesh.parts[0].vertices[12 * mesh.hull_vertex_count..]
}

/// The bits of the first level's eight blocks.
fn solid_blocks(mesh: &Mesh) -> Vec<u64> {
    let level = &grids(mesh)[word(grids(mesh), 4)..];
    level[28..][..64].as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes)).collect()
}

#[test]
fn a_lod_holds_the_solid_voxels_and_the_layers_of_their_surface() {
    let model = project(ONE_LOD, "", two_walls).export();
    assert_near(&model.ranges(), &[50.0, 75.0, 150.0], 1e-3);
    assert_eq!(floats(&model.header, 16), [0.0, 0.0, 0.0, 6.0, 6.0, 7.0]);
    let mesh = &model.lods[1].meshes[0];
    let grids = grids(mesh);
    assert_eq!([0, 2, 8, 10, 12].map(|at| short(grids, at)), [1, 2, 7, 9, 0]);
    let level = &grids[word(grids, 4)..];
    assert_eq!([0, 4, 8].map(|at| word(level, at)), [2; 3]);
    assert_eq!(floats(level, 12), [0.75, 0.0, 0.0, 1.0]);
    assert_eq!(solid_blocks(mesh), [0x1111_1111_1111_1111, 0x8888_8888_8888_8888].repeat(4));

    let surface = &mesh.voxel_surface;
    let (colours, normals) = surface[12..].split_at(word(surface, 8));
    let colours = zstd::decode_all(colours).unwrap();
    let normals = zstd::decode_all(normals).unwrap();
    assert_eq!([colours.len() / 32, normals.len() / 16], [word(surface, 0), word(surface, 4)]);
    // For the first column of a side: the layer's depth, and its first texel.
    let layer = |side: usize, layer: usize| {
        let [first, second] = [0, 4].map(|at| word(level, 28 + 64 + 64 * side + 8 * layer + at));
        let [pair, normal] = [first, second].map(|word| (word & 0x1FF_FFFF) - 1);
        let mut texels = [[0; 64]; 3];
        bcdec_rs::bc7(&colours[32 * pair..], &mut texels[0], 16);
        bcdec_rs::bc7(&colours[32 * pair + 16..], &mut texels[1], 16);
        bcdec_rs::bc5(&normals[16 * normal..], &mut texels[2], 8, false);
        assert_eq!(word(grids, 40 + 4 * pair), 0x11, "every texel has the palette number 1");
        let texel = [&texels[0][..4], &texels[1][..4], &texels[2][..2]].concat();
        (first >> 25, texel.into_iter().map(f32::from).collect::<Vec<_>>())
    };
    for (side, number, depth, cell) in
        [(0, 0, 0, 0.0), (0, 1, 1, 21.0), (1, 0, 1, 23.0), (1, 1, 0, 2.0), (2, 1, 0, 0.0)]
    {
        let (found_depth, texel) = layer(side, number);
        assert_eq!(found_depth, depth);
        assert_near(&texel, &[10.0 * cell, 40.0 * side as f32, 50.0, 0.0, 200.0, 90.0, 60.0, 30.0, 128.0, 128.0], 2.0);
    }
}

#[test]
fn thin_things_are_dithered_and_keep_their_density() {
    let model = project(ONE_LOD, "", |cell| cell.iter().all(|place| place % 3 == 1)).export();
    assert_eq!(solid_blocks(&model.lods[1].meshes[0]).iter().map(|block| block.count_ones()).sum::<u32>(), 57);
    let speck = project(ONE_LOD, "", |cell| cell.iter().all(|&place| place < 3)).export();
    assert_eq!(solid_blocks(&speck.lods[1].meshes[0]), [1, 0, 0, 0, 0, 0, 0, 0]);
    assert_eq!(word(&speck.lods[2].meshes[0].voxel_surface, 0), 0, "it is too small for a voxel of twice the size");
}

#[test]
fn the_hull_is_tight_and_holds_every_solid_voxel() {
    let in_ball = |cell: [usize; 3]| cell.iter().map(|&place| (place as f32 - 11.5).powi(2)).sum::<f32>() < 121.0;
    let in_pole = |[x, y, z]: [usize; 3]| x / 3 == y / 3 && y / 3 == z / 3;
    for (project, most_volume) in [(project(ONE_LOD, "", in_ball), 180.0), (project(ONE_LOD, "", in_pole), 14.0)] {
        let model = project.export();
        let mesh = &model.lods[1].meshes[0];
        let corners: Vec<_> = mesh.parts[0].corners.iter().map(|vertex| glam::Vec3::from(floats(vertex, 0))).collect();
        let triangles = corners.as_chunks().0;
        let volume = triangles.iter().map(|[a, b, c]| a.cross(*c).dot(*b)).sum::<f32>() / 6.0;
        assert!(triangles.len() <= 48 && volume > 0.0 && volume < most_volume, "{} {volume}", triangles.len());
        let blocks = solid_blocks(mesh);
        for bit in (0..512).filter(|bit| blocks[bit / 64] >> (bit % 64) & 1 == 1) {
            let voxel = [(bit >> 6 & 1, bit & 3), (bit >> 8, bit >> 4 & 3), (bit >> 7 & 1, bit >> 2 & 3)];
            let centre =
                glam::Vec3::from(voxel.map(|(block, within)| (4 * block + within) as f32 + 0.5)) * 0.75 + glam::Vec3::Z;
            for &[a, b, c] in triangles {
                let outwards = (c - a).cross(b - a).normalize();
                assert!(outwards.dot(centre - a) + 0.375 * outwards.abs().element_sum() < 0.005);
            }
        }
    }
}

#[test]
fn ranges_rise_and_the_lods_fit_before_the_card() {
    let far = "lod{ range:r=500; }";
    // The triangle's longest edge is 2.83 m.
    assert_near(&project(far, "", two_walls).export().ranges(), &[141.42, 142.42, 150.0], 0.01);
    assert_eq!(project(far, "adjustMeshLodRanges:b=no;", two_walls).export().ranges(), [500.0, 501.0, 502.0]);
    assert_eq!(project(far, "enabled:b=no;", two_walls).export().ranges(), [500.0]);
    assert_near(&project(ONE_LOD, "", two_walls).export_stripped().ranges(), &[50.0, 75.0, 150.0], 1e-3);

    let tree = |meshes: usize| {
        let lods = "lod{ range:r=1; fname:t=\"thing.lod00.dag\"; }".repeat(meshes);
        project(&format!("{lods} lod{{ range:r=20; fname:t=card.dag; }} transition_lod{{}}"), "", two_walls)
            .with_shader("rendinst_impostor", "", &["float3 pos = pos"])
            .with_file("assets/card.dag", scene_of_shaders(&["rendinst_impostor"], [triangle("card")]))
    };
    let model = tree(6).export();
    assert_near(&model.ranges(), &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 150.0, 151.0], 1e-3);
    assert_eq!(short(grids(&model.lods[6].meshes[0]), 0), 2, "the last voxel LOD takes all levels that are left");
    assert_eq!(model.lods[7].meshes[0].parts[0].material.shader, "rendinst_impostor");
    tree(7).is_refused(&["a voxel LOD", "8 LODs"]);
}

#[test]
fn the_project_can_switch_them_on_and_a_new_cache_is_noticed() {
    let project = project(ONE_LOD, "", two_walls).with_file("assets/thing.rendInst.blk", ONE_LOD);
    assert_eq!(project.export().lods.len(), 1);
    let settings =
        project.scratch.text("application.blk").replacen("assets{", "assets{ voxel_impostor{ enabled:b=yes; }", 1);
    let project = project.with_file("application.blk", settings);
    assert_eq!(project.export().lods.len(), 3);
    let project = project.with_file(FILE, packed(&unpacked_cache(|_| true)));
    assert_eq!(solid_blocks(&project.export().lods[1].meshes[0]), [u64::MAX; 8]);
    project.scratch.remove(FILE).fails(&["check"]).says(&["thing_voxCache.bin", "does not exist"]);
}

#[test]
fn a_damaged_cache_is_named_with_the_offset_and_the_pack_stays() {
    let project = project(ONE_LOD, "", two_walls);
    project.export();
    let before = project.scratch.read("game/res/main.grp");
    let unpacked = unpacked_cache(two_walls);
    let whole = packed(&unpacked);
    let spoilt = |bytes: &[u8], at: usize, word: u32| [&bytes[..at], &word.to_le_bytes(), &bytes[at + 4..]].concat();
    let first_side = word(&unpacked, 80);
    let damaged = [
        (Vec::new(), "offset 0"),
        (spoilt(&whole, 0, 1), "offset 0"),
        (spoilt(&whole, 4, u32::MAX), "offset 4"),
        (whole[..whole.len() / 2].to_vec(), "offset 8"),
        (packed(&spoilt(&unpacked, 4, 0x7FF8_0000)), "cell size at offset 0"),
        (packed(&spoilt(&unpacked, 12, 0x3E00_0000)), "voxel size at offset 8"),
        (packed(&spoilt(&unpacked, 16, 60_000)), "table at offset 128"),
        (packed(&spoilt(&unpacked, 52, 999)), "last cell at offset 52"),
        (
            packed(&[&unpacked[..16], &words(&[9000, 9000, 9000, 0, 0, 0, 0, 0, 0, 8999, 8999, 8999])].concat()),
            "the limit is",
        ),
        (packed(&spoilt(&unpacked, 68, u32::MAX)), "table at offset 64"),
        (packed(&spoilt(&unpacked, 88, u32::MAX)), "offset 88"),
        (packed(&spoilt(&unpacked, word(&unpacked, first_side + 8), 9999)), "out of order"),
    ];
    for (bytes, text) in damaged {
        project.scratch.write(FILE, bytes);
        for command in ["check", "export"] {
            project.scratch.fails(&[command]).says(&["thing_voxCache.bin", text]);
        }
    }
    project.scratch.write(FILE, packed(&unpacked_cache(|_| false))).fails(&["export"]).says(&["no solid voxel"]);
    assert!(project.scratch.read("game/res/main.grp") == before);
}
