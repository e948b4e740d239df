//! The box that a large prop gets without an `occluder_box`.

use super::reader::floats;
use super::{ONE_LOD, Project, assert_near, scene, scene_of_shaders};
use crate::dag_writer::{Node, node};

const MIN: [f32; 3] = [-4.0, 0.0, -3.0];
const MAX: [f32; 3] = [4.0, 5.0, 3.0];

fn block(min: [f32; 3], max: [f32; 3]) -> Node {
    node("block").materials(&[0]).cuboid(min, max)
}

fn occluder_of(project: Project) -> Option<[f32; 6]> {
    let model = project.export();
    (model.flags == 2).then(|| floats(&model.header, 64))
}

fn occluder(nodes: impl IntoIterator<Item = Node>) -> Option<[f32; 6]> {
    occluder_of(Project::new("rendInst", ONE_LOD, scene("plain", "", nodes)))
}

#[track_caller]
fn assert_just_inside(found: Option<[f32; 6]>, min: [f32; 3], max: [f32; 3]) {
    let middle_of_margin = [min.map(|side| side + 0.03), max.map(|side| side - 0.03)];
    assert_near(&found.expect("there is no occluder"), middle_of_margin.as_flattened(), 0.03);
}

/// Walls 0.3 m thick, with a gap of this width in the front one.
fn house(door_width: f32) -> Vec<Node> {
    vec![
        block(MIN, [4.0, 0.3, 3.0]),
        block([-4.0, 4.7, -3.0], MAX),
        block(MIN, [-3.7, 5.0, 3.0]),
        block([3.7, 0.0, -3.0], MAX),
        block([-4.0, 0.0, 2.7], MAX),
        block(MIN, [-3.0, 5.0, -2.7]),
        block([-3.0 + door_width, 0.0, -3.0], [4.0, 5.0, -2.7]),
    ]
}

#[test]
fn a_large_solid_gets_a_box_just_inside_it() {
    assert_just_inside(occluder([block(MIN, MAX)]), MIN, MAX);
    let mast = block([1.0, 2.0, 1.0], [1.2, 11.3, 1.2]);
    let step = block([3.0, 0.0, -1.0], [6.1, 0.4, 1.0]);
    assert_just_inside(occluder([block(MIN, MAX), mast, step]), MIN, MAX);
    for height in [8.1, 8.3, 8.45] {
        let tower = block([-2.0, 5.0, -1.1], [0.05, height, 1.0]);
        assert_just_inside(occluder([block(MIN, MAX), tower]), MIN, MAX);
    }
    assert_just_inside(occluder([block(MIN, [4.0, 5.0, -2.7])]), MIN, [4.0, 5.0, -2.7]);
    assert_just_inside(occluder(house(0.0)), MIN, MAX);
    assert_eq!(occluder([block([0.0; 3], [3.0; 3])]), None);
}

#[test]
fn the_box_keeps_out_of_a_yard() {
    let wings = [block(MIN, [4.0, 5.0, 0.1]), block(MIN, [-3.0, 5.0, 3.0]), block([3.0, 0.0, -3.0], MAX)];
    assert_just_inside(occluder(wings), MIN, [4.0, 5.0, 0.1]);
}

#[test]
fn a_room_that_can_be_looked_into_is_not_filled() {
    let screen = block([-4.0, 0.0, -4.5], [0.0, 5.0, -4.3]);
    for nodes in [house(0.9), house(0.15), [house(0.9), vec![screen]].concat()] {
        let room = [-3.7, 0.3, -2.7, 3.7, 4.7, 2.7];
        let is_outside_room =
            |found: [f32; 6]| (0..3).any(|axis| found[axis] >= room[axis + 3] || found[axis + 3] <= room[axis]);
        let found = occluder(nodes);
        assert!(found.is_none_or(is_outside_room), "{found:?}");
    }
    for side in [0, 3, 5] {
        assert_eq!(occluder([node("bin").materials(&[0]).cuboid_without(MIN, MAX, Some(side))]), None);
    }
}

#[test]
fn the_ground_closes_a_model_that_stands_on_it() {
    let floorless = || node("barn").materials(&[0]).cuboid_without(MIN, MAX, Some(2));
    assert_just_inside(occluder([floorless()]), MIN, MAX);
    assert_eq!(occluder([floorless().at([0.0, 3.0, 0.0])]), None);
}

#[test]
fn what_can_be_seen_through_hides_nothing() {
    let made_of = |shader, script| Project::new("rendInst", ONE_LOD, scene(shader, script, [block(MIN, MAX)]));
    assert_eq!(occluder_of(made_of("plain", "atest=127")), None);
    assert_eq!(occluder_of(made_of("plain", "use_atest=1")), None);
    assert_eq!(occluder_of(made_of("glass", "")), None);
    assert_eq!(occluder_of(made_of("old", "").with_class("remapShaders{ old:t=\"\"; }")), None);
    assert_eq!(occluder([block(MIN, MAX).script("billboard:b=yes")]), None);
    assert!(occluder_of(made_of("plain", "atest=0")).is_some());
    assert_eq!(made_of("plain", "").export_stripped().flags, 0);
}

#[test]
fn a_node_switches_it_off_or_replaces_it() {
    assert_eq!(occluder([block(MIN, MAX), node("occluder_box").hidden()]), None);
    let with_node_in_lod_1 = |max| {
        let far = scene_of_shaders(&["plain"], [block(MIN, max), node("occluder_box").tetrahedron().hidden()]);
        let project = Project::new("rendInst", "lod{ range:r=9; } lod{}", scene("plain", "", [block(MIN, max)]));
        occluder_of(project.with_file("assets/thing.lod01.dag", far))
    };
    assert_eq!(with_node_in_lod_1(MAX), Some([-1.0, -1.0, -1.0, 1.0, 1.0, 1.0]));
    assert_eq!(with_node_in_lod_1([-3.0, 1.0, -2.0]), None);
}
