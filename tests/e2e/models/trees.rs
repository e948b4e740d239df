//! Impostors, their transition LODs, and what `check` says of them.

use super::reader::{Model, floats, short, word};
use super::{Project, assert_near, scene_of_shaders, triangle};
use crate::dag_writer::{Node, node};
use crate::fixture::picture;

const BAKED: &str = "rendinst_baked_impostor";
const TREE_AND_CARD: &str = "lod{ range:r=50; } lod{ range:r=900; fname:t=card.dag; }";
const FADE: &str = "var{ name:t=use_cross_dissolve; default:i=0; } var{ name:t=cross_dissolve_mul; default:r=0; } \
    var{ name:t=cross_dissolve_add; default:r=0; }";
const DATA_FILE: &str = "assets/impostor_data.impostorData.blk";

fn trunk() -> Node {
    node("trunk").materials(&[0]).cuboid([-3.0, -1.0, -4.0], [3.0, 12.0, 4.0])
}

fn card(shaders: &[&str]) -> Vec<u8> {
    let nodes = (0..shaders.len() as u16).map(|number| triangle("card").materials(&[number]));
    scene_of_shaders(shaders, nodes)
}

/// Its materials are bark, glass and leaves.
fn tree(settings: &str, nodes: impl IntoIterator<Item = Node>) -> Project {
    let scene = scene_of_shaders(&["bark", "glass", "rendinst_facing_leaves"], nodes);
    let mut project = Project::new("rendInst", settings, scene).with_file("assets/card.dag", card(&[BAKED]));
    for shader in ["bark", "rendinst_facing_leaves", BAKED, "rendinst_impostor", "rendinst_impostor_old"] {
        project = project.with_shader(shader, FADE, &["float3 pos = pos"]);
    }
    project
}

/// With all that the baker leaves.
fn baked_tree(settings: &str) -> Project {
    let data = "gameResPack:t=\"/trees\"\nthing{ content{ horizontalSamples:i=9; verticalSamples:i=1; } }";
    let project = tree(settings, [trunk()]).with_file(DATA_FILE, data);
    for ending in ["aa", "nt", "as"] {
        project.scratch.write(&format!("assets/thing_{ending}.png"), picture(2));
    }
    project
}

struct Outline {
    hull: Vec<[f32; 3]>,
    leaf_corners: Vec<[f32; 6]>,
    /// Bottom, top, radius, leaf size and aspect.
    measures: [f32; 5],
}

fn outline(model: &Model) -> Outline {
    assert_eq!(model.flags, 1 | 8, "it must have both marks of an impostor, and no occluder");
    let header = &model.header;
    let at = short(header, 60);
    let mut hull: Vec<_> =
        (0..short(header, at + 16)).map(|point| floats(header, word(header, at) + 12 * point)).collect();
    hull.sort_by(|a: &[f32; 3], b| a.partial_cmp(b).unwrap());
    let leaf_corners =
        (0..short(header, at + 18)).map(|corner| floats(header, word(header, at + 8) + 24 * corner)).collect();
    Outline { hull, leaf_corners, measures: floats(header, at + 20) }
}

/// The ids of what `check` finds.
fn findings(project: &Project) -> Vec<String> {
    let found = project.scratch.ok(&["check", "--json", "--allow", "unmatched-source"]).json();
    found["diagnostics"].as_array().unwrap().iter().map(|each| each["rule"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_outline_is_the_hull_of_the_solid_faces_above_the_ground() {
    let pane = node("pane").materials(&[1]).cuboid([0.0; 3], [20.0; 3]);
    let inner = node("branch").materials(&[0]).cuboid([0.0; 3], [1.0; 3]);
    let project = tree(TREE_AND_CARD, [trunk(), pane, inner, node("occluder_box").tetrahedron().hidden()]);
    let project = project.with_class("descListOutPath:t=riDesc");
    let found = outline(&project.export());
    let corners: [_; 8] = std::array::from_fn(|at| [[-3.0, 3.0][at / 4], [0.0, 12.0][at / 2 % 2], [-4.0, 4.0][at % 2]]);
    assert_eq!(found.hull, corners);
    assert_eq!(found.measures, [0.0, 12.0, 5.0, 0.0, 1.5]);
    project.scratch.ok(&["blk", "json", "game/res/riDesc.bin"]).says(&["hasImpostor"]);
}

#[test]
fn roots_give_a_flat_hull_and_a_server_gets_none() {
    let roots = outline(&tree(TREE_AND_CARD, [trunk().at([0.0, -20.0, 0.0])]).export());
    assert_eq!(roots.hull, [[-3.0, 0.0, -4.0], [-3.0, 0.0, 4.0], [3.0, 0.0, -4.0], [3.0, 0.0, 4.0]]);
    let stripped = tree(&format!("{TREE_AND_CARD} transition_lod{{}}"), [trunk()]).export_stripped();
    assert_eq!(stripped.ranges(), [50.0, 56.0, 900.0]);
    assert!(outline(&stripped).hull.is_empty());
    assert_eq!(outline(&stripped).measures, [f32::MAX, -f32::MAX, 0.0, 0.0, 1.0]);
}

#[test]
fn leaves_that_face_the_camera_are_listed() {
    let leaf = triangle("leaf").materials(&[2]).script("billboard:b=yes").at([0.0, 20.0, 0.0]);
    let found = outline(&tree(TREE_AND_CARD, [trunk(), leaf]).export());
    let expected = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0]].map(|[x, y]| [1.0, 21.0, 0.0, x, y, 0.0]);
    assert_eq!(found.leaf_corners, expected);
    assert_near(&found.measures, &[0.0, 22.0, 5.0, 1.0, 2.3], 1e-6);
}

#[test]
fn a_transition_lod_holds_the_tree_and_the_card_and_fades_them() {
    let settings = format!("{TREE_AND_CARD} transition_lod{{ transition_range:r=8; }}");
    let model = tree(&settings, [trunk()]).export();
    assert_eq!(model.ranges(), [50.0, 58.0, 900.0]);
    let fades = |lod: usize| -> Vec<_> {
        let materials = model.lods[lod].meshes[0].parts.iter().map(|part| (&part.material, part.buffer_lod));
        materials
            .map(|(each, mark)| (each.shader.as_str(), each.values[0][0], each.real(1), each.real(2), mark))
            .collect()
    };
    assert_eq!(fades(0), [("bark", 0, 0.0, 0.0, 0)]);
    assert_eq!(fades(1), [("bark", 1, 0.125, -6.25, 1), (BAKED, 1, 0.125, -6.25, 1)]);
    assert_eq!(fades(2), [(BAKED, 0, 0.0, 0.0, 2)]);

    let no_card = tree(&settings, [trunk()]).with_file("assets/card.dag", card(&["bark"]));
    assert_eq!(no_card.export().ranges(), [50.0, 900.0]);
    tree("lod{ fname:t=card.dag; } transition_lod{}", []).is_refused(&["two `lod{}` blocks"]);
    let eight = format!("{} {settings}", "lod{ fname:t=\"thing.lod00.dag\"; }".repeat(6));
    tree(&eight.replace("range:r=50;", "fname:t=\"thing.lod00.dag\";"), [trunk()])
        .is_refused(&["transition LOD", "8 LODs"]);
}

#[test]
fn check_finds_lods_and_shaders_that_the_game_cannot_use() {
    assert_eq!(findings(&baked_tree(TREE_AND_CARD)), [""; 0]);
    let all_glass = scene_of_shaders(&["glass"], [trunk()]);
    let faulty = [
        (baked_tree("lod{ fname:t=card.dag; }"), "no LOD before it"),
        (baked_tree("lod{ fname:t=card.dag; } lod{ fname:t=\"thing.lod00.dag\"; }"), "not its last LOD"),
        (baked_tree(TREE_AND_CARD).with_file("assets/thing.lod00.dag", all_glass), "no face"),
        (baked_tree(&format!("{TREE_AND_CARD} transition_lod{{ transition_range:r=0; }}")), "no width"),
    ];
    for (project, text) in faulty {
        assert_eq!(findings(&project), ["impostor-lods"]);
        project.export_saying(&["warning", text]);
    }
    for shaders in [&["rendinst_impostor_old"][..], &[BAKED, "rendinst_impostor"]] {
        assert_eq!(
            findings(&baked_tree(TREE_AND_CARD).with_file("assets/card.dag", card(shaders))),
            ["impostor-shader"]
        );
    }
}

#[test]
fn check_finds_what_the_baker_should_have_left() {
    let unbaked = tree(TREE_AND_CARD, [trunk()]);
    assert_eq!(findings(&unbaked), ["impostor-data", "impostor-textures", "impostor-textures", "impostor-textures"]);
    assert!(!unbaked.scratch.ok(&["export"]).stderr.contains("warning"));
    assert_eq!(findings(&unbaked.with_file("assets/card.dag", card(&["rendinst_impostor"]))), [""; 0]);

    let project = baked_tree(TREE_AND_CARD);
    let data = project.scratch.text(DATA_FILE);
    for (old, new, id) in
        [("thing{", "other{", "impostor-data"), (":i=1", ":i=0", "impostor-data"), ("/trees", "/main", "impostor-pack")]
    {
        project.scratch.write(DATA_FILE, data.replace(old, new));
        assert_eq!(findings(&project), [id]);
    }
    project.scratch.write(DATA_FILE, data).remove("assets/thing_nt.png").ok(&["check"]).says(&["`thing_nt`"]);
}
