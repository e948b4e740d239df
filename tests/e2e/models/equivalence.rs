//! `pack diff --equivalent` of models.

use super::{ONE_LOD, Project, scene};
use crate::dag_writer::{Material, Node, node, scene_with_materials};
use crate::fixture::{Run, picture};

const SQUARE: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [0.0, 2.0, 0.0], [2.0, 2.0, 0.0]];
const FACES: [[u16; 3]; 2] = [[0, 1, 2], [2, 1, 3]];
const DESCRIBED: &str = "descListOutPath:t=riDesc; separateModelMatToDescBin:b=yes";

fn square(corners: &[[f32; 3]], faces: &[[u16; 3]]) -> Node {
    node("face").materials(&[0]).mesh(corners, faces)
}

fn compare(old: &Project, new: &Project, part: &str) -> Run {
    for project in [old, new] {
        project.scratch.ok(&["export"]);
    }
    new.scratch.run(&["pack", "diff", old.scratch.path(part).to_str().unwrap(), part, "--equivalent"])
}

#[test]
fn the_order_of_faces_and_vertices_is_free_and_nothing_that_is_drawn_is() {
    let prop = |settings, script, mesh| Project::new("rendInst", settings, scene("plain", script, [mesh]));
    let old = prop(ONE_LOD, "", square(&SQUARE, &FACES));
    let [a, b, c, d] = SQUARE;
    compare(&old, &prop(ONE_LOD, "", square(&[d, c, b, a], &[[0, 1, 2], [1, 3, 2]])), "game").expect_code(0);
    let changes = [
        (
            prop(ONE_LOD, "", square(&[a, b, c, [1.9, 1.9, 0.0]], &FACES)),
            "1 of 2 triangles differ; the vertex at (2, 2, 0) has moved",
        ),
        (prop(ONE_LOD, "", square(&SQUARE, &[[0, 1, 2], [2, 3, 1]])), "is flipped"),
        (prop(ONE_LOD, "", square(&SQUARE, &FACES[..1])), "number of triangles: 2 -> 1"),
        (prop("lod{ range:r=51; }", "", square(&SQUARE, &FACES)), "LOD 0: range: 50 -> 51"),
        (prop(ONE_LOD, "atest=1", square(&SQUARE, &FACES)), "shader variable 0: 0 -> 1"),
        (prop(ONE_LOD, "gloss=0.51", square(&SQUARE, &FACES)), "shader variable 1: 0.5 -> 0.51"),
    ];
    for (new, what) in changes {
        compare(&old, &new, "game").expect_code(1).says(&["res/main.grp", "thing  rendInst", what, "Not equivalent"]);
    }
    // This only looks like a LOD that ends with its tessellation.
    let twice = |range| {
        let settings = format!("lod{{ range:r={range}; }} lod{{ range:r=50; }}");
        let mesh = || scene("plain", "", [square(&SQUARE, &FACES)]);
        Project::new("rendInst", &settings, mesh()).with_file("assets/thing.lod01.dag", mesh())
    };
    compare(&twice(12.5), &twice(12.6), "game").expect_code(1).says(&["range: 12.5 -> 12.6"]);
}

#[test]
fn materials_are_found_in_the_description_file_beside_a_pack() {
    let prop = |texture, script, settings| {
        let material = Material { name: "m", shader_class: "plain", textures: &[0], script };
        let scene = scene_with_materials(&[texture], &[material], [square(&SQUARE, &FACES)]);
        Project::new("rendInst", ONE_LOD, scene).with_class(settings).with_file("assets/stone_d.png", picture(2))
    };
    for settings in ["", DESCRIBED] {
        let old = prop("wood_d.png", "", settings);
        for part in ["game", "game/res/main.grp"] {
            compare(&old, &prop("wood_d.png", "", settings), part).expect_code(0);
            compare(&old, &prop("stone_d.png", "", settings), part)
                .expect_code(1)
                .says(&["texture 0: wood_d -> stone_d"]);
            compare(&old, &prop("wood_d.png", "gloss=0.7", settings), part)
                .expect_code(1)
                .says(&["material plain with wood_d"]);
        }
    }
    let old = prop("wood_d.png", "", DESCRIBED);
    let new = prop("stone_d.png", "", DESCRIBED);
    compare(&old, &new, "game/res/riDesc.bin").expect_code(1).says(&["material plain with wood_d is gone or changed"]);
    new.scratch.write("game/res/old.grp", old.scratch.read("game/res/main.grp"));
    new.scratch
        .fails(&["pack", "diff", "game/res/old.grp", "game/res/main.grp", "--equivalent"])
        .says(&["both packs would take their materials from this file"]);
    let alone = crate::fixture::Scratch::new();
    alone.write("a/b/c/d/main.grp", old.scratch.read("game/res/main.grp"));
    alone.fails(&["pack", "diff", "a/b/c/d/main.grp", "a/b/c/d/main.grp", "--equivalent"]).says(&["description file"]);
}

#[test]
fn a_vertex_that_follows_the_next_bone_is_a_difference() {
    let character = |first: &[f32], second: &[f32]| {
        let body = square(&SQUARE, &FACES).skin(&[(1, first), (2, second)]);
        let nodes = [node("hip").id(1), node("knee").id(2).at([0.0, 1.0, 0.0]), body.id(3)];
        Project::new("dynModel", ONE_LOD, scene("moving", "", nodes))
            .with_class("useDirectBones:b=yes; setBonePerVertex:i=4")
    };
    let old = character(&[1.0, 1.0, 0.0, 0.0], &[0.0, 0.0, 1.0, 1.0]);
    compare(&old, &character(&[1.0, 1.0, 0.0, 0.0], &[0.0, 0.0, 1.0, 1.0]), "game").expect_code(0);
    compare(&old, &character(&[1.0, 0.0, 0.0, 0.0], &[0.0, 1.0, 1.0, 1.0]), "game")
        .expect_code(1)
        .says(&["has another tc[1]"]);
}
