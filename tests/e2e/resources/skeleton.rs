//! Skeletons: each option's effect on the node tree that the game gets.

use super::{export, scene_asset, text_at, word};
use crate::dag_writer::{Node, node, scene};
use crate::fixture::{Scratch, application};

const RECORD_SIZE: usize = 160;
const KEEP_ALL: &str = "reduceNodes:b=no;";

/// A project whose one exported asset is the skeleton `hero`, made of these nodes.
fn project(settings: &str, nodes: impl IntoIterator<Item = Node>) -> Scratch {
    let scratch = Scratch::project("");
    scene_asset(&scratch, "hero", "skeleton", settings, nodes);
    scratch
}

/// Adds an asset that is only read.
fn add_asset(scratch: &Scratch, name: &str, class: &str, nodes: impl IntoIterator<Item = Node>) {
    scene_asset(scratch, name, class, "export:b=no", nodes);
}

struct Built {
    unimportant: usize,
    is_packed: bool,
    data: Vec<u8>,
}

impl Built {
    fn export(scratch: &Scratch) -> Self {
        let resource = &export(scratch, "hero").bytes;
        let is_packed = word(resource, 4) >> 31 == 1;
        let data = if is_packed { zstd::decode_all(&resource[12..]).unwrap() } else { resource[8..].to_vec() };
        assert_eq!(data.len(), word(resource, 0) & 0xF_FFFF);
        Self { unimportant: word(resource, 0) >> 20, is_packed, data }
    }

    fn name(&self, record: usize) -> &str {
        text_at(&self.data, word(&self.data, record + 152))
    }

    /// The children of a record, as in `hip(leg(foot) tail)`.
    fn outline(&self, record: usize) -> String {
        let children = (0..word(&self.data, record + 132)).map(|index| {
            let child = word(&self.data, record + 128) + index * RECORD_SIZE;
            assert_eq!(word(&self.data, child + 144), record);
            format!("{}({})", self.name(child), self.outline(child)).replace("()", "")
        });
        children.collect::<Vec<_>>().join(" ")
    }

    /// The local and the world position.
    fn positions(&self, name: &str) -> [[f32; 3]; 2] {
        let record = (0..).step_by(RECORD_SIZE).find(|&record| self.name(record) == name).unwrap();
        [48, 112].map(|start| [0, 4, 8].map(|at| f32::from_bits(word(&self.data, record + start + at) as u32)))
    }
}

fn outline(scratch: &Scratch) -> String {
    Built::export(scratch).outline(0)
}

fn chain(names: &str) -> Node {
    names.rsplit('/').map(node).reduce(|child, parent| parent.children([child])).unwrap()
}

#[test]
fn reduction_keeps_what_moves_and_carries_matrices_over() {
    let wheel = node("wheel").at([1.0, 0.0, 0.0]).script("animated_node:b=yes");
    let axle = node("axle").at([0.0, 2.0, 0.0]).script("animated_node:b=no").children([wheel]);
    let nodes = [node("body").children([axle, node("bolt"), node("mark").script("helper_node:b=yes\r\nbroken{{")])];
    let built = Built::export(&project("", nodes.clone()));
    assert_eq!((built.outline(0).as_str(), built.positions("wheel")[0]), ("body(mark wheel)", [1.0, 2.0, 0.0]));
    assert_eq!(outline(&project("animated_node_animates_parent:b=no", nodes.clone())), "mark wheel");
    assert_eq!(outline(&project("all_animated_nodes:b=yes", nodes)), "body(axle(wheel) bolt mark)");
}

#[test]
fn the_bones_of_a_skin_can_be_kept() {
    let nodes = [node("bone").id(3), node("hide").tetrahedron().skin(&[(3, &[1.0; 4])])];
    assert_eq!(outline(&project("", nodes.clone())), "");
    assert_eq!(outline(&project("addSkinNodes:b=yes", nodes)), "bone");
}

#[test]
fn scale_can_be_moved_into_positions() {
    let nodes = [node("arm").scaled([2.0, 3.0, 4.0]).children([node("hand").at([1.0; 3])])];
    let built = Built::export(&project(&format!("{KEEP_ALL} needResetNodesTmScale:b=yes"), nodes));
    assert_eq!(built.positions("hand"), [[2.0, 3.0, 4.0]; 2]);
}

#[test]
fn other_scenes_are_attached_and_merged() {
    let settings = r#"reduceNodes:b=no
        attachSubSkel{ skel_file:t="hand.dag"; attach_to:t="arm"; skel_node:t="wrist"; add_prefix:t="l_"
          attachSubSkel{ skel_file:t="hand.dag"; attach_to:t="palm"; skel_node:t="wrist"; add_prefix:t="x_"; }
        }
        mergeSkel{ skel_file:t="cape.dag"; }"#;
    let scratch = project(settings, [chain("hip/arm")]);
    scratch.write("assets/hand.dag", scene([chain("wrist/palm")]));
    scratch.write("assets/cape.dag", scene([chain("arm/cape/hem"), node("stray")]));
    assert_eq!(outline(&scratch), "hip(arm(l_palm(l_x_palm) cape(hem)))");
}

#[test]
fn a_faulty_attachment_is_named() {
    for (block, message) in [
        ("attachSubSkel{ skel_file:t=\"hero.dag\"; attach_to:t=amr; skel_node:t=hip; }", "the node `amr`"),
        ("attachSubSkel{ skel_file:t=\"hero.dag\"; attach_to:t=arm; skel_node:t=hip; }", "duplicate node names"),
        ("attachSubSkel{ skel_file:t=\"hero.dag\"; }", "needs `attach_to:t`"),
        ("mergeSkel{ skel_file:t=\"hero.dag\"; }", "adds no node"),
        ("mergeSkel{ skel_file:t=\"gone.dag\"; }", "gone.dag"),
    ] {
        project(block, [chain("hip/arm")]).fails(&["export"]).says(&["hero", message]);
    }
}

#[test]
fn a_damage_skeleton_is_combined() {
    let scratch = project(&format!("{KEEP_ALL} combineWithSkeleton:t=wreck"), [chain("hull/turret")]);
    scratch.ok(&["export"]).says(&["no skeleton named `wreck`"]);
    add_asset(
        &scratch,
        "wreck",
        "skeleton",
        [node("Hull_dm").children([chain("turret_dm/hatch_dm"), node("track_dm")])],
    );
    assert_eq!(outline(&scratch), "hull(turret(hatch) track)");
}

#[test]
fn auto_complete_hangs_parts_on_the_skeleton() {
    let settings = r#"reduceNodes:b=no
        autoComplete{ collisionName:t="parts_x"; collisionSuffixToRemove:t="_x"
          dp{ dm:t="wing_dm"; dp:t="spar%02d_dm"; axis1:p3=1,0,0; side1:r=1; }
          dp{ dm:t="tail_dm"; dp:t="lamp_dm"; dp:t="flap%d_dm"; separateDm:b=yes; }
          dp{ dm:t="pod_dm"; dp:t="flap1"; }
          dp{ dm:t="pod_dm"; dp:t="flap2"; overwriteLinks:b=yes; }
          dp{ dm:t="spar02_dm"; dp:t="wing_dm"; }
        }"#;
    let scratch = project(settings, [node("wing").at([4.0, 0.0, 0.0]), node("tail"), node("flap1"), node("flap2")]);
    let parts = [
        ("wing_dm", 4.0),
        ("spar01_dm", 3.0),
        ("spar02_dm", 7.0),
        ("spar3_dm", 7.0),
        ("tail_dm", 0.0),
        ("lamp_dm", 1.0),
        ("pod_dm", 0.0),
    ];
    add_asset(&scratch, "parts", "collision", parts.map(|(name, x)| node(name).at([x, 0.0, 0.0]).tetrahedron()));
    let built = Built::export(&scratch);
    assert_eq!(built.outline(0), "wing(spar02_dm) tail_dm(tail lamp_dm flap1) pod_dm(flap2)");
    assert_eq!(built.positions("spar02_dm"), [[3.0, 0.0, 0.0], [7.0, 0.0, 0.0]]);
}

#[test]
fn unimportant_nodes_go_last() {
    let nodes = [chain("head/fx_lip/tooth"), node("fx_alone"), chain("arm/hand")];
    let built = Built::export(&project(&format!("{KEEP_ALL} unimportantNodesPrefix:t=fx_"), nodes));
    assert_eq!(built.outline(0), "head(fx_lip(tooth)) fx_alone arm(hand)");
    assert_eq!((built.unimportant, built.name(5 * RECORD_SIZE)), (2, "fx_lip"));
}

#[test]
fn zstd_is_used_where_the_project_prefers_it_and_it_pays() {
    for (count, prefer, is_packed) in [(20, "no", false), (20, "yes", true), (1, "yes", false)] {
        let scratch = project(KEEP_ALL, (0..count).map(|number| node(&format!("bone{number}"))));
        scratch.write("application.blk", application("", &format!("skeleton{{ preferZSTD:b={prefer}; }}")));
        assert_eq!(Built::export(&scratch).is_packed, is_packed);
    }
}

#[test]
fn too_many_nodes_are_refused() {
    project(KEEP_ALL, (0..7000).map(|_| node("bone"))).fails(&["export"]).says(&["7001 nodes", "1 MiB"]);
}

#[test]
fn a_matrix_at_which_the_game_stops_is_refused() {
    for place in [f32::NAN, 1e7] {
        project(KEEP_ALL, [node("lost").at([place, 0.0, 0.0])])
            .fails(&["export"])
            .says(&["has a matrix that is no number"]);
    }
}
