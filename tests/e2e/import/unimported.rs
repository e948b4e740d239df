//! What `check` says of model files among the sources.

use super::gltf_writer::Gltf;
use super::project;
use crate::fixture::Scratch;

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
