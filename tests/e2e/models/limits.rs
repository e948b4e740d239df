//! What the game's bit fields and fixed tables hold of a model.

use super::{ONE_LOD, Project, scene, triangle};
use crate::dag_writer::{Material, scene_with_materials};

fn lods(count: usize) -> String {
    (0..count).map(|lod| format!("lod{{ range:r={}; fname:t=\"thing.lod00.dag\"; }}\n", lod + 1)).collect()
}

/// One triangle for each pair of a shader and a script.
fn scene_of(materials: &[(String, String)]) -> Vec<u8> {
    let listed: Vec<_> = materials
        .iter()
        .map(|(shader_class, script)| Material { name: "m", shader_class, textures: &[], script })
        .collect();
    let face = |number: u16| crate::dag_writer::node("face").materials(&[number]).mesh(&super::CORNERS, &[[0, 1, 2]]);
    scene_with_materials(&[], &listed, (0..materials.len() as u16).map(face))
}

#[test]
fn a_model_has_at_most_eight_lods() {
    for class in ["rendInst", "dynModel"] {
        let model = |count| Project::new(class, &lods(count), scene("plain", "", [triangle("face")]));
        assert_eq!(model(8).export().lods.len(), 8);
        model(9).is_refused(&["9 LODs, and the game takes 8"]);
        model(17).is_refused(&["17 LODs"]);
        assert_eq!(model(17).with_class("lodsToKeep{ \"profile.*\":i=8; }").export().lods[0].range, 10.0);
    }
}

#[test]
fn empty_lods_at_the_end_are_dropped() {
    for class in ["rendInst", "dynModel"] {
        let settings = "lod{ range:r=1; fname:t=none.dag; } lod{ range:r=2; fname:t=\"thing.lod00.dag\"; } lod{ fname:t=none.dag; }";
        let project = Project::new(class, settings, scene("plain", "", [triangle("face")]));
        let model = project.with_file("assets/none.dag", scene("plain", "", [])).export();
        assert_eq!(model.lods.iter().map(|lod| lod.range).collect::<Vec<_>>(), [1.0, 2.0]);
    }
}

#[test]
fn a_prop_has_at_most_32_solid_parts_in_a_lod() {
    let prop = |count: usize| {
        let materials: Vec<_> = (0..count).map(|number| ("plain".to_owned(), format!("gloss={number}"))).collect();
        Project::new("rendInst", ONE_LOD, scene_of(&materials))
    };
    assert_eq!(prop(32).export().parts().len(), 32);
    prop(33).is_refused(&["thing.lod00.dag", "33 parts", "takes 32"]);
}

#[test]
fn parts_of_one_material_are_joined_to_fit() {
    let leaf = |number: u8| triangle("leaf").script("normals:t=world").at([0.0, 0.0, number.into()]);
    let model = Project::new("rendInst", ONE_LOD, scene("plain", "", (0..40).map(leaf))).export();
    let [part] = model.parts() else { panic!("{} parts", model.parts().len()) };
    let depths: Vec<f32> = part.corners.iter().map(|vertex| super::reader::floats::<3>(vertex, 0)[2]).collect();
    assert_eq!(depths, (0..120_u8).map(|corner| f32::from(corner / 3)).collect::<Vec<_>>());
}

#[test]
fn vertex_sizes_fit_the_games_pool() {
    let channels: Vec<_> = (0..8).map(|set| format!("float4 tc[{set}] = pos")).collect();
    let channels: Vec<_> = channels.iter().map(String::as_str).collect();
    Project::prop(ONE_LOD, "custom", "").with_channels(&channels).fails_saying(&["128 bytes", "1 to 127"]);

    let shader =
        |width: usize| format!("shader{{ name:t=s{width}; variant{{ channel:t=\"float{width} pos = pos\"; }} }}\n");
    let materials: Vec<_> = (1..=4).map(|width| (format!("s{width}"), String::new())).collect();
    let prop = |settings: &str| {
        Project::new("rendInst", settings, scene_of(&materials))
            .with_file("shaders/game.shaders.blk", (1..=4).map(shader).collect::<String>())
    };
    prop(&lods(8)).fails_saying(&["32 vertex sizes", "dont_split_lods"]);
    prop(&format!("{}dont_split_lods:b=yes", lods(8))).export();
}
