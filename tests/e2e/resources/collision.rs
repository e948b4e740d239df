//! Collisions, raw and cooked.

use super::{Cursor, assert_near, asset, export, rigged, scene_asset};
use crate::dag_writer::{self, node, scene};
use crate::fixture::{Scratch, application};

const COOKED: &str = "writePrecookedFmt:b=yes;";

#[derive(Debug, Default)]
struct Node {
    name: String,
    shape: usize,
    behaviour: usize,
    bounds: [f32; 6],
    position: [f32; 3],
    bone_position: [f32; 3],
    container: usize,
    planes: usize,
    vertices: Vec<[f32; 3]>,
    indices: Vec<usize>,
}

fn position(data: &mut Cursor) -> [f32; 3] {
    *data.floats::<12>().last_chunk().unwrap()
}

fn raw_node(data: &mut Cursor, flags: usize) -> Node {
    let (name, _material, word) = (data.str(), data.str(), data.u32());
    let behaviour = word & 0xFF00 | if flags & 2 == 0 { 0 } else { data.take(1)[0].into() };
    let mut node = Node { name, shape: word & 0xFF, behaviour, position: position(data), ..Node::default() };
    node.bone_position = if flags & 4 == 0 { [0.0; 3] } else { position(data) };
    node.bounds = (data.floats::<5>(), data.floats()).1;
    node.planes = if node.shape == 5 { data.u32() } else { 0 };
    data.take(16 * node.planes);
    node.vertices = (0..data.u32()).map(|_| data.floats()).collect();
    Node { indices: (0..data.u32()).map(|_| data.u32()).collect(), ..node }
}

fn cooked_node(data: &mut Cursor) -> Node {
    let (name, _material, bounds, _sphere) = (data.str(), data.str(), data.floats(), data.floats::<5>());
    let (behaviour, shape, _scale) = (data.u16(), data.u16() >> 8, data.u32());
    let (position, container, planes) = (position(data), data.u16(), data.u16());
    data.take(16 * planes);
    let vertices = (0..data.u32()).map(|_| (data.floats(), data.u32()).0).collect();
    let indices = (0..data.u32()).map(|_| data.u16()).collect();
    Node { name, shape, behaviour, bounds, position, container, planes, vertices, indices, ..Node::default() }
}

/// The flags and the nodes.
fn built(scratch: &Scratch) -> (usize, Vec<Node>) {
    let mut resource = export(scratch, "rock");
    if resource.u32() == 0xACE5_0001 {
        let mut data = resource.block();
        let flags = (data.floats::<19>(), data.u32()).1;
        return (flags, (0..data.u32()).map(|_| cooked_node(&mut data)).collect());
    }
    let (version, _sphere, mut data) = (resource.u32(), resource.block(), resource.block());
    let flags = if version == 0x2018_0510 { data.u32() } else { 0 };
    (flags, (0..data.u32()).map(|_| raw_node(&mut data, flags)).collect())
}

fn project(build: &str, settings: &str, nodes: impl IntoIterator<Item = dag_writer::Node>) -> Scratch {
    let scratch = rigged();
    scratch.write("application.blk", application("", &format!("collision{{ {build} }}")));
    scene_asset(&scratch, "rock", "collision", settings, nodes);
    scratch
}

fn solid(name: &str, script: &str) -> dag_writer::Node {
    node(name).script(script).tetrahedron()
}

impl Node {
    /// Positive if the faces are wound as in a scene.
    fn volume(&self) -> f32 {
        let corners =
            self.indices.as_chunks::<3>().0.iter().map(|face| face.map(|at| glam::Vec3::from(self.vertices[at])));
        corners.map(|[a, b, c]| a.dot(c.cross(b)) / 6.0).sum()
    }
}

#[test]
fn scripts_choose_the_shapes() {
    let nodes = [
        solid("plain", "").at([5.0, 0.0, 0.0]),
        solid("_Clip1", "collision:t=box"),
        solid("hidden", "collidable:b=no").children([solid("crate", "collision:t=BOX")]),
        solid("stub", "collision:t=capsule"),
        solid("trunk", "collision:t=tree_capsule; tree_radius:r=0.5").scaled([2.0, 3.0, 1.0]).at([9.0, 3.0, 0.0]),
        solid("gem", "collision:t=convex"),
    ];
    let (flags, nodes) = built(&project("", "", nodes));
    let shapes: Vec<_> =
        nodes.iter().map(|node| (node.name.as_str(), node.shape, node.vertices.len(), node.planes)).collect();
    let expected = [
        ("plain", 0, 4, 0),
        ("_Clip1", 1, 0, 0),
        ("crate", 2, 0, 0),
        ("stub", 3, 0, 0),
        ("trunk", 4, 0, 0),
        ("gem", 5, 4, 4),
    ];
    assert_eq!((flags, &shapes[..]), (0, &expected[..]));
    assert_eq!(nodes[0].bounds, [4.0, -1.0, -1.0, 6.0, 1.0, 1.0]);
    assert_eq!((nodes[4].bounds, nodes[4].position), ([-0.5, 0.0, -0.5, 0.5, 6.0, 0.5], [0.0; 3]));
}

#[test]
fn lists_set_behaviours_and_a_skeleton_gives_bones() {
    let settings = r#"ref_skeleton:t=rig; removeDMSuffix:b=yes
        excludeParts{ part:t="fin%d"; }
        excludePartsThatAreInContact{ part:t=fin7; }
        excludePartsInContactWithExcludedPart{ part:t=fin07; part:t=ARM_dm; }"#;
    let arm = solid("ARM_dm", "solid:b=yes; noBullets:b=yes").at([9.0, 0.0, 0.0]);
    let (flags, nodes) =
        built(&project("", settings, [solid("fin7", ""), solid("fin07", ""), solid("fin08", ""), arm]));
    assert_eq!(
        (flags, nodes.iter().map(|node| node.behaviour).collect::<Vec<_>>()),
        (6, vec![0x8083, 0xC083, 0xC08B, 0xC00F])
    );
    assert_eq!((nodes[3].name.as_str(), nodes[3].bone_position), ("ARM", [8.0, -2.0, 0.0]));
    assert_eq!(built(&project("", "package{}", [solid("a", "")])).1[0].behaviour, 0xC08B);
}

#[test]
fn derived_solids_have_the_right_volume() {
    let shrunk = (1.0 - 0.25 * 3.0_f32.sqrt()).powi(3) * 8.0 / 3.0;
    for (keys, volume, corners, planes) in [
        ("collision:t=convexComputer", 8.0 / 3.0, 4, 4),
        ("collision:t=convexComputer; shrink:r=0.25", shrunk, 4, 4),
        ("collision:t=kdop; kdopPreset:i=0", 8.0, 8, 6),
        ("collision:t=kdop; kdopPreset:i=3", 8.0 / 3.0, 4, 26),
        ("collision:t=kdop; kdopPreset:i=3; cutOffThreshold:r=10", 8.0 / 3.0, 4, 4),
        ("collision:t=kdop; kdopPreset:i=4; kdopSegmentsX:i=4", 8.0, 8, 6),
        ("collision:t=kdop; kdopPreset:i=7; kdopSegmentsX:i=4; kdopSegmentsY:i=4", 8.0, 8, 6),
    ] {
        let settings = format!("nodes{{ shell{{ {keys}; replaceNodes:b=yes; refNodes{{ a{{}} }} }} }}");
        let (_, nodes) = built(&project("", &settings, [solid("a_dm", "").at([1.0, 2.0, 3.0])]));
        assert_eq!((nodes.len(), nodes[0].vertices.len(), nodes[0].planes), (1, corners, planes), "{keys}");
        assert_near([nodes[0].volume()], [volume]);
    }
}

/// A box between two corners.
fn cuboid(name: &str, min: [f32; 3], max: [f32; 3]) -> dag_writer::Node {
    let corners: Vec<_> = (0..8).map(|at| [0, 1, 2].map(|axis| [min, max][at >> axis & 1][axis])).collect();
    let sides = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]];
    node(name).mesh(&corners, sides.map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).as_flattened())
}

fn decomposed(hulls: u32, vertices: u32, depth: u32, parts: Vec<dag_writer::Node>) -> Vec<Node> {
    let sources: String = (0..parts.len()).map(|number| format!("p{number}{{}} ")).collect();
    let limits = format!("maxConvexHulls:i={hulls}; maxConvexVerts:i={vertices}; convexDepth:i={depth}");
    let keys = format!("collision:t=convexVhacd; {limits}; convexResolution:i=10000; replaceNodes:b=yes");
    built(&project("", &format!("nodes{{ gate{{ {keys}; refNodes{{ {sources} }} }} }}"), parts)).1
}

/// Two posts and a lintel, of 10 cubic metres in a box of 16.
fn gate() -> Vec<dag_writer::Node> {
    vec![
        cuboid("p0", [0.0, 0.0, 0.0], [1.0, 3.0, 1.0]),
        cuboid("p1", [3.0, 0.0, 0.0], [4.0, 3.0, 1.0]),
        cuboid("p2", [0.0, 3.0, 0.0], [4.0, 4.0, 1.0]),
    ]
}

#[test]
fn a_decomposition_keeps_an_opening_clear_within_its_limits() {
    let nodes = decomposed(3, 32, 8, gate());
    assert_eq!(Vec::from_iter(nodes.iter().map(|node| &node.name)), ["gate", "gate_ch01", "gate_ch02"]);
    for node in &nodes {
        assert_eq!((node.shape, node.planes, node.bounds), (5, node.indices.len() / 3, [0.0, 0.0, 0.0, 4.0, 4.0, 1.0]));
    }
    let volume: f32 = nodes.iter().map(Node::volume).sum();
    assert!((9.8..11.0).contains(&volume), "{volume}");

    for (hulls, depth) in [(1, 8), (9, 0)] {
        let nodes = decomposed(hulls, 32, depth, gate());
        assert_eq!((nodes.len(), nodes[0].vertices.len()), (1, 8));
        assert_near([nodes[0].volume()], [16.0]);
    }
    assert!(decomposed(2, 5, 8, gate()).iter().all(|node| node.vertices.len() <= 5 && node.volume() > 0.0));
    assert_eq!(decomposed(8, 32, 8, gate()[..1].to_vec()).len(), 1);
}

fn tilted_square(name: &str) -> dag_writer::Node {
    node(name).mesh(&[[0.0; 3], [2.0, 2.0, 0.0], [2.0, 2.0, 2.0], [0.0, 0.0, 2.0]], &[[0, 1, 2], [0, 2, 3]])
}

#[test]
fn a_flat_source_gives_a_thin_hull_or_a_two_sided_kdop() {
    let nodes = decomposed(1, 32, 4, vec![tilted_square("p0")]);
    assert!(nodes[0].volume() > 0.0 && nodes[0].volume() < 0.05);
    decomposed(4, 8, 4, vec![tilted_square("p0")]);

    let floor = node("a").mesh(&[[0.0, 1.0, 0.0], [2.0, 1.0, 0.0], [0.0, 1.0, 2.0]], &[[0, 1, 2]]);
    let derived = |keys: &str| format!("nodes{{ n{{ {keys}; replaceNodes:b=yes; refNodes{{ a{{}} }} }} }}");
    for (preset, source, corners, planes) in [(0, &floor, 4, 6), (3, &floor, 3, 26), (2, &tilted_square("a"), 4, 18)] {
        let settings = derived(&format!("collision:t=kdop; kdopPreset:i={preset}"));
        let node = built(&project("", &settings, [source.clone()])).1.remove(0);
        assert_eq!((node.vertices.len(), node.indices.len(), node.planes), (corners, 6 * (corners - 2), planes));
        assert_near([node.volume()], [0.0]);
    }
    project("", &derived("collision:t=convexComputer"), [floor]).fails(&["export"]).says(&["have no volume"]);
}

#[test]
fn cooking_welds_removes_slivers_and_sorts() {
    let corners = [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0], [4.0, 0.0005, 0.0], [4.0, 4.0, 0.0], [9.0; 3]];
    let sheet = node("sheet").mesh(&corners, &[[0, 1, 2], [3, 4, 2], [0, 1, 3]]);
    let speck = node("speck").mesh(&[[0.0; 3], [0.0012, 0.0, 0.0], [0.0, 0.0012, 0.0]], &[[0, 1, 2]]);
    let nodes = [solid("inner", "collision:t=box").scaled([0.5; 3]), solid("outer", "collision:t=box"), sheet, speck];
    let (_, cooked) = built(&project(COOKED, "", nodes.clone()));
    let order: Vec<_> = cooked.iter().map(|node| (node.name.as_str(), node.behaviour, node.container)).collect();
    assert_eq!(order, [("sheet", 0x1B, 0xFFFF), ("outer", 0x1B, 0xFFFF), ("inner", 0x1B, 1)]);
    assert_eq!((&cooked[0].indices[..], cooked[0].bounds), (&[0, 2, 1, 1, 2, 3][..], [0.0, 0.0, 0.0, 4.0, 4.0, 0.0]));

    let with = |key: &str| project(&format!("{COOKED} {key}"), "", nodes.clone());
    assert_eq!(built(&with("degenerativeMeshStrategy:t=ignore")).1[3].vertices.len(), 3);
    with("degenerativeMeshStrategy:t=error").fails(&["export"]).says(&["rock.dag", "`speck` has no face left"]);
    with("errorOnInvertedMesh:b=yes").fails(&["export"]).says(&["`sheet`", "positive determinant"]);
}

#[test]
fn collapsing_joins_meshes_of_one_material_in_world_space() {
    let nodes =
        [solid("a", "").at([5.0, 0.0, 0.0]), solid("b", "").scaled([-1.0, 1.0, 1.0]), solid("c", "phmat:t=ice")];
    let (flags, nodes) = built(&project("", "collapseAndOptimize:b=yes", nodes));
    assert_eq!((flags, nodes.len(), nodes[0].name.as_str(), nodes[0].position), (0x98, 2, "b", [0.0; 3]));
    assert_near(nodes[0].bounds, [-1.0, -1.0, -1.0, 6.0, 1.0, 1.0]);
    assert_near([nodes[0].volume(), nodes[1].volume()], [-16.0 / 3.0, -8.0 / 3.0]);
}

#[test]
fn nodes_can_be_written_as_blocks() {
    let scratch = Scratch::project("");
    let block =
        "obj{ name:t=ramp; wtm3:p3=0,1,0; mesh{ vert:p3=0,0,0; vert:p3=1,0,0; vert:p3=0,0,1; face:ip3=0,1,2; } }";
    asset(&scratch, "rock", "collision", block);
    assert_eq!(built(&scratch).1[0].bounds, [0.0, 1.0, 0.0, 1.0, 1.0, 1.0]);
    asset(&scratch, "rock", "collision", &block.replace("0,1,2", "0,1,-2"));
    scratch.fails(&["export"]).says(&["rock.collision.blk:1", "vertex -2"]);
}

#[test]
fn faults_name_the_asset_and_the_place() {
    for (keys, message) in [
        ("collision:t=convexVhacd; refNodes{ a{} }", "`maxConvexHulls:i` is missing"),
        ("collision:t=convexVhacd; maxConvexHulls:i=1; maxConvexVerts:i=3; refNodes{ a{} }", "at least 4"),
        (
            "collision:t=convexVhacd; maxConvexHulls:i=2; maxConvexVerts:i=8; convexDepth:i=2; convexResolution:i=9",
            "no face",
        ),
        ("collision:t=box; refNodes{ b{} }", "no collidable node `b`"),
        ("collision:t=kdop; refNodes{ a{} }", "`kdopPreset:i` must be"),
        ("collision:t=kdop; kdopPreset:i=5; kdopSegmentsX:i=2; refNodes{ a{} }", "do not enclose"),
        ("collision:t=convexComputer; shrink:r=3; refNodes{ a{} }", "leaves nothing"),
    ] {
        let scratch = project("", &format!("nodes{{ n{{ {keys} }} }}"), [solid("a", "")]);
        scratch.fails(&["export"]).says(&["rock.collision.blk:2", message]);
    }
    let whole = scene([solid("a", "")]);
    for (bytes, message) in [
        (whole[..whole.len() / 2].to_vec(), "cut short"),
        (scene([solid("a", "").at([f32::NAN; 3])]), "not a number"),
        (
            scene([node("a")
                .script("collision:t=convex")
                .mesh(&[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [-1.0; 3]], &[[0, 1, 2]])]),
            "not convex",
        ),
    ] {
        let scratch = Scratch::project("");
        scratch.write("assets/source.dag", bytes);
        asset(&scratch, "rock", "collision", "name:t=\"source.dag\"");
        scratch.fails(&["export"]).says(&["rock", "source.dag", message]);
    }
}
