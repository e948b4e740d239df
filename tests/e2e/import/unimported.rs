//! What `check` says of model files among the sources.

use super::gltf_writer::Gltf;
use super::project;
use crate::fixture::{Scratch, picture};

#[test]
fn check_gives_the_command_until_the_file_is_imported() {
    let scratch = project();
    scratch.write("assets/props/Old Barrel.GLB", Gltf::triangle().to_glb());
    let command = "blkbuild import \"assets/props/Old Barrel.GLB\" --into assets/props";
    scratch.fails(&["check", "--deny-warnings"]).says(&[command, "unimported-model"]);
    scratch.ok(&["check", "--deny-warnings", "--allow", "unimported-model"]);
    scratch.ok(&["import", "assets/props/Old Barrel.GLB", "--into", "assets/elsewhere", "--name", "keg"]);
    scratch.ok(&["check", "--deny-warnings"]);
}

#[test]
fn working_files_are_left_alone() {
    let scratch = project();
    scratch.write("assets/sample/Well.fbx", "").write("assets/drafts/idea.obj", "");
    scratch.write("assets/drafts/.folder.blk", "scan_assets:b=no").ok(&["check", "--deny-warnings"]);

    let scene = Scratch::new();
    scene.ok(&["init", "--kind", "dcl"]);
    assert!(!scene.write("tree.glb", Gltf::triangle().to_glb()).ok(&["check"]).stderr.contains("import"));
}

#[test]
fn a_name_stays_text_in_the_command() {
    project().write("assets/$HOME.obj", "").ok(&["check"]).says(&["import 'assets/$HOME.obj' --into assets"]);
}

#[test]
fn each_command_works_whatever_the_name_and_silences_only_its_own_file() {
    let scratch = project();
    let files = ["a/barrel.glb", "b/Well.glb", "c/barrel.glb", "d/дверь.glb", "e/окно.glb"];
    for file in files {
        scratch.write(&format!("assets/{file}"), Gltf::triangle().to_glb());
    }
    for done in 0..files.len() {
        let said = scratch.ok(&["check"]).stderr;
        let commands: Vec<_> = said.split('`').filter_map(|part| part.strip_prefix("blkbuild ")).collect();
        assert_eq!(commands.len(), files.len() - done, "{said}");
        scratch.ok(&commands[0].split(' ').collect::<Vec<_>>());
    }
    scratch.ok(&["check", "--deny-warnings"]);
    assert!(scratch.exists("assets/b/well_2.rendInst.blk") && scratch.exists("assets/e/model_2.rendInst.blk"));
}

#[test]
fn an_import_tells_of_source_images_that_a_rule_ships_too() {
    let scratch = project();
    for folder in ["assets/props", "drafts"] {
        scratch.write(&format!("{folder}/thing.obj"), "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl a\nf 1 2 3");
        scratch.write(&format!("{folder}/a.mtl"), "newmtl a\nmap_Kd Wood.png");
        scratch.write(&format!("{folder}/wood.png"), picture(1));
    }
    assert_eq!(super::import(&scratch, "drafts/thing.obj", &["--dry-run"]).stderr, "");
    super::import(&scratch, "assets/props/thing.obj", &[]).says(&["also ships", "assets/props/wood.png"]);
}
