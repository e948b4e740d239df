//! Characters and their animation trees.

use super::{assert_near, asset, export, export_with_references, rigged, scene_asset};
use crate::dag_writer::{node, scene};
use crate::fixture::Scratch;

fn character(settings: &str) -> Scratch {
    let scratch = rigged();
    asset(&scratch, "body", "dynModel", "export:b=no; lod{}");
    let far = node("unpainted").at([50.0, 0.0, 0.0]).tetrahedron();
    scratch
        .write("assets/body.lod00.dag", scene([node("skin").at([0.0, 1.0, 0.0]).materials(&[0]).tetrahedron(), far]));
    asset(&scratch, "hero", "animChar", &format!("dynModel:t=body; skeleton:t=rig; {settings}"));
    scratch
}

#[test]
fn the_centre_is_the_node_nearest_to_what_is_drawn() {
    let (mut data, references) = export_with_references(&character(""), "hero");
    assert_eq!(references, ["body", "rig", "-", "-"]);
    assert_eq!([data.tag(), data.str()], ["chr1", "leg"]);
    assert_near(data.floats(), [150.0, 300.0, 3.0_f32.sqrt()]);
}

#[test]
fn a_retargeted_character_stands_as_high_as_its_own_skeleton() {
    let settings = "center:t=hip; bsphere_rad:r=2; physObj:t=gone; useCharDep:b=yes; rootNode:t=hip; root_s_scale:r=3
        charDepBaseSkeleton:t=dwarf; charData{ age:i=30; }";
    let scratch = character(settings);
    scene_asset(&scratch, "dwarf", "skeleton", "reduceNodes:b=no; export:b=no", [node("hip").at([0.0, 0.5, 0.0])]);
    let (mut data, references) = export_with_references(&scratch, "hero");
    assert_eq!(references, ["body", "rig", "-"]);
    assert_eq!([data.tag(), data.frozen()], ["CHR2", "age=30"]);
    assert_eq!(data.floats(), [1.5, 1.0, 1.0, 1.0, 3.0]);
    assert_eq!(([data.str(), data.str()], data.floats()), (["hip".into(), "hip".into()], [150.0, 300.0, 2.0]));
}

#[test]
fn a_faulty_character_is_named() {
    character("animTree:t=gone").fails(&["export"]).says(&["hero", "gone"]);
    character("useCharDep:b=yes; rootNode:t=tail; charDepBaseSkeleton:t=rig")
        .fails(&["export"])
        .says(&["hero", "`tail`"]);
}

#[test]
fn a_tree_numbers_its_animations_and_spells_out_its_masks() {
    let scratch = rigged();
    ["walk", "run"].into_iter().for_each(|name| asset(&scratch, name, "a2d", "export:b=no"));
    let settings = r#"skeleton:t=rig
        AnimBlendNodeLeaf{ a2d:t="anims\walk.a2d"; speed:r=2; }
        AnimBlendNodeLeaf{ a2d:t=run; }
        AnimBlendNodeLeaf{ a2d:t=WALK; }
        nodeMask{ name:t=a; nodesFrom:t=leg; node:t=arm; node:t=tail; }
        nodeMask{ name:t=b; nodesRange{ to:t=leg; } }
        nodeMask{ name:t=c; nodesRE:t="^H"; nodesRE{ incl:t="o|e"; excl:t=FOOT; } }"#;
    asset(&scratch, "moves", "animTree", settings);
    let (mut data, references) = export_with_references(&scratch, "moves");
    assert_eq!((data.tag().as_str(), references), ("\0ac2", vec!["walk".into(), "run".into()]));
    assert_eq!(
        data.frozen(),
        "AnimBlendNodeLeaf{speed=2 a2d_id=0} AnimBlendNodeLeaf{a2d_id=1} AnimBlendNodeLeaf{a2d_id=0} \
         nodeMask{name=a node=arm node=foot node=leg} nodeMask{name=b node=arm node=hip} nodeMask{name=c node=hip node=leg}"
    );
    assert_eq!([data.u32(), data.u32()], [0, 0xFFFF_FFFF]);
}

#[test]
fn a_tree_without_a_skeleton_is_stored_as_it_is() {
    let scratch = Scratch::project("");
    asset(&scratch, "moves", "animTree", "export:b=yes; nodeMask{ name:t=a; node:t=z; node:t=b; }");
    let mut data = export(&scratch, "moves");
    assert_eq!([data.tag(), data.frozen()], ["\0ac2", "export=1 nodeMask{name=a node=z node=b}"]);
    asset(&scratch, "moves", "animTree", "nodeMask{ nodesFrom:t=hip; }");
    scratch.fails(&["export"]).says(&["moves.animTree.blk:1", "no `skeleton:t`"]);
}
