//! Rigid bodies: masses, shapes, joints and ragdolls.

use super::{Cursor, assert_near, asset, export_with_references, scene_asset};
use crate::dag_writer::{Node, node};
use crate::fixture::{Scratch, application};

fn piece(name: &str, script: &str) -> Node {
    node(name).receiving_shadows().script(script).tetrahedron()
}

fn project(settings: &str, nodes: impl IntoIterator<Item = Node>) -> Scratch {
    let scratch = Scratch::project("");
    asset(&scratch, "look", "dynModel", "export:b=no");
    scene_asset(&scratch, "thing", "physObj", &format!("dynModel:t=look; {settings}"), nodes);
    scratch
}

/// The rest of a run of blocks, each with its tag.
fn tagged(mut blocks: Cursor) -> Vec<(String, Cursor)> {
    std::iter::from_fn(|| (!blocks.is_done()).then(|| blocks.block())).map(|mut block| (block.tag(), block)).collect()
}

fn records(scratch: &Scratch) -> Vec<(String, Cursor)> {
    let (mut data, references) = export_with_references(scratch, "thing");
    assert_eq!((data.tag().as_str(), references), ("po1s", vec!["look".into()]));
    tagged(data.block())
}

fn tags(blocks: &[(String, Cursor)]) -> String {
    blocks.iter().map(|(tag, _)| tag.trim()).collect::<Vec<_>>().join(" ")
}

#[test]
fn masses_add_up_about_their_common_centre() {
    let nodes = [
        piece("ball", "collType:t=sphere; massType:t=sphere; mass:r=8; phmat:t=rubber").at([4.0, 0.0, 0.0]),
        piece("crate", "collision:t=box; massType:t=box; density:r=3"),
        node("unshadowed").script("collType:t=box").tetrahedron(),
    ];
    let (_, mut body) = records(&project("simplePhysObj:b=yes; phmat:t=wood", nodes)).remove(0);
    assert_eq!(body.str(), "");
    let frame = glam::Affine3::from_cols_array(&body.floats());
    assert_near(frame.translation.to_array(), [1.0, 0.0, 0.0]);
    assert_near(body.floats(), [32.0, 115.2, 19.2, 115.2]);
    let mut parts = tagged(body);
    assert_eq!((tags(&parts).as_str(), parts[1].1.str().as_str()), ("Alia Mat Cbox Csph", "wood"));
    assert_near(frame.transform_point3(parts[3].1.floats().into()).to_array(), [4.0, 0.0, 0.0]);
    assert_eq!((parts[3].1.floats(), parts[3].1.str()), ([1.0], "rubber".into()));
}

#[test]
fn a_mesh_weighs_what_it_encloses() {
    let solid = piece("die", "physObj:b=yes; collType:t=none; massType:t=mesh; density:r=3").scaled([-1.0, 1.0, 1.0]);
    let (_, mut body) = records(&project("", [solid])).remove(0);
    assert_eq!(body.str(), "die");
    body.floats::<12>();
    assert_near(body.floats(), [8.0, 3.2, 3.2, 3.2]);
}

#[test]
fn a_ragdoll_gets_bodies_and_joints_from_rules() {
    let settings = r#"ragdoll:b=yes
        ragdoll{
          name_full{ hip{} }
          no_collision{ pair{ body0:t=l_shin; body1:t=hip; } }
        }"#;
    let shin = piece("l_shin", "").at([0.0, -2.0, 0.0]);
    let scratch = project(settings, [piece("hip", "").children([node("knee").at([1.0, 0.0, 0.0]).children([shin])])]);
    let rules = "physObj{ ragdoll{ def_collType:t=capsule
        name_tail{ SHIN{ joint{ type:t=hinge; minLimit:p3=0,0,0; maxLimit:p3=180,0,0; damping:r=4; } } }
        twist_ctrl{ node0:t=hip; node1:t=knee; }
    } }";
    scratch.write("application.blk", application("", rules));
    let mut records = records(&scratch);
    assert_eq!(tags(&records), "body body RJhi Nt1c NCol");
    let hinge = &mut records[2].1;
    assert_eq!([hinge.u32(), hinge.u32()], [1, 0]);
    assert_near(
        hinge.floats(),
        [1.0, -2.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 0.0, 0.0, std::f32::consts::FRAC_PI_2, 4.0],
    );
    assert_eq!([records[4].1.u32(), records[4].1.u32()], [1, 0]);
}

#[test]
fn faults_name_the_file_and_the_node() {
    project("", [piece("a", "collType:t=box")]).fails(&["export"]).says(&["thing.dag", "no node has `physObj"]);
    project("", [piece("a", "physObj:b=yes")])
        .fails(&["export"])
        .says(&["thing.dag", "node `a`: `collType:t` is missing"]);
    let loose = piece("a", "physObj:b=yes; collType:t=box; joint{ type:t=hinge; body:t=b; }");
    project("", [loose]).ok(&["export"]).says(&["no other body `b`"]);
}

#[test]
fn no_body_has_a_negative_mass() {
    let simple = |piece: Node| project("simplePhysObj:b=yes", [piece]);
    for scale in [1.0, -1.0] {
        let solid = piece("rock", "collType:t=box; massType:t=mesh; density:r=3").scaled([scale, 1.0, 1.0]);
        let (_, mut body) = records(&simple(solid)).remove(0);
        let (_name, _frame) = (body.str(), body.floats::<12>());
        assert_near(body.floats(), [8.0, 3.2, 3.2, 3.2]);
    }
    simple(piece("rock", "collType:t=box; massType:t=box; mass:r=-1")).fails(&["export"]).says(&["negative mass"]);
}
