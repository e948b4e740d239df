//! `rndGrass`: a rendInst under another id.

use super::reader::word;
use super::{ONE_LOD, Project, scene, triangle};

fn project(class: &'static str, settings: &str, class_settings: &str) -> Project {
    let project = Project::new(class, settings, scene("old", "", [triangle("blade")]));
    let project = project.with_class(&format!("remapShaders{{ old:t=plain; }} {class_settings}"));
    let declared =
        project.scratch.text("application.blk").replace("type:t=rendInst;", "type:t=rendInst; type:t=rndGrass;");
    project.with_file("application.blk", declared)
}

/// The class id, and the resource.
fn exported(project: &Project) -> (usize, Vec<u8>) {
    project.export();
    let pack = project.scratch.read("game/res/main.grp");
    let entry = word(&pack, 32);
    (word(&pack, entry), pack[word(&pack, entry + 4)..].to_vec())
}

#[test]
fn grass_has_the_bytes_of_a_rend_inst_and_ignores_most_settings() {
    let (_, prop) = exported(&project("rendInst", ONE_LOD, ""));
    let settings = format!("{ONE_LOD} plod{{}} voxel_impostor{{}} processMat{{ plain{{}} }}");
    let ignored = "lodsToKeep{ \"profile.*\":i=0; } descListOutPath:t=grassDesc; separateModelMatToDescBin:b=yes";
    let grass = project("rndGrass", &settings, ignored);
    assert_eq!(exported(&grass), (0xA7D3_ED6A, prop));
    assert!(!grass.scratch.exists("game/res/grassDesc.bin"));
    grass.scratch.remove("assets/wood_d.png").fails(&["check"]).says(&["rndGrass `thing`", "Wood_D"]);
}
