//! Scenes read back, whole and damaged.

#[expect(dead_code, reason = "the tests of models use the rest")]
#[path = "../../../tests/e2e/dag_writer.rs"]
mod writer;

use glam::{Vec2, Vec3};

use self::writer::{node, scene, scene_with_materials};
use super::{Detail, Node, Scene};

const TRIANGLE: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.25, 0.0], [0.0, 1.0, 0.0]];

fn sample() -> Vec<u8> {
    let paint = writer::Material { name: "paint", shader_class: "simple", textures: &[9, 0], script: "lit=1" };
    let plate = node("plate").at([1.0, 0.0, 0.0]).materials(&[5, 0]).mesh(&TRIANGLE, &[[0, 0, 1], [0, 1, 2]]);
    let arm = node("arm").id(4).scaled([2.0; 3]).at([0.0, 3.0, 0.0]).script("a:i=1");
    let arm = arm.children([plate.skin(&[(4, &[1.0, 0.5, 0.0])])]);
    scene_with_materials(&["./steel.tga"], &[paint], [arm, node("last").hidden().receiving_shadows().tetrahedron()])
}

#[test]
fn a_scene_is_read_in_scene_order() {
    let scene = Scene::read(&sample(), Detail::Everything).unwrap();
    assert_eq!(scene.nodes.iter().map(|node| &node.name).collect::<Vec<_>>(), ["", "arm", "plate", "last"]);
    assert_eq!((&scene.nodes[0].children[..], scene.nodes[1].script.as_str()), (&[1, 3][..], "a:i=1"));

    assert_eq!(scene.nodes[3].flags, Node::RECEIVES_SHADOWS);

    let plate = &scene.nodes[2];
    assert_eq!((plate.parent, plate.world.translation), (Some(1), Vec3::new(2.0, 3.0, 0.0)));
    assert_eq!(plate.materials, [None, Some(0)]);
    let (mesh, skin) = (plate.mesh().unwrap(), plate.skin().unwrap());
    let uv = mesh.uv_sets[0].as_ref().unwrap();
    assert_eq!((mesh.faces.len(), &uv.faces[..], uv.values[1]), (1, &[[0, 1, 2]][..], Vec2::new(1.0, 0.75)));
    assert_eq!((scene.nodes_by_id()[&skin.bones[0].node_id], &skin.weights[..]), (1, &[1.0, 0.5, 0.0][..]));

    let paint = &scene.materials[0];
    assert_eq!([&paint.name, &paint.shader_class, &paint.script], ["paint", "simple", "lit=1"]);
    assert_eq!(paint.textures[..3], [None, Some("./steel.tga".into()), None]);
}

#[test]
fn a_bad_index_matters_only_if_objects_are_read() {
    let torn = scene([node("torn").mesh(&TRIANGLE, &[[0, 1, 7]])]);
    assert!(Scene::read(&torn, Detail::Nodes).is_ok());
    assert!(Scene::read(&torn, Detail::Objects).unwrap_err().message.contains("node `torn`: a face uses vertex 7"));
}

#[test]
fn a_damaged_scene_is_refused_or_consistent() {
    let bytes = sample();
    for at in 0..bytes.len() {
        assert!(Scene::read(&bytes[..at], Detail::Everything).is_err());
        for byte in [0, 1, 0x7F, 0xFF] {
            let mut damaged = bytes.clone();
            damaged[at] = byte;
            let Ok(scene) = Scene::read(&damaged, Detail::Everything) else { continue };
            for mesh in scene.nodes.iter().filter_map(|node| node.mesh()) {
                assert!(mesh.faces.iter().flat_map(|face| face.corners).all(|at| (at as usize) < mesh.positions.len()));
                assert!(mesh.uv_sets.iter().flatten().all(|set| set.faces.len() == mesh.faces.len()));
            }
        }
    }
}
