//! Reads `.dag` and `.a2d` files without the program's help, and poses a model as the game would.

use std::collections::BTreeMap;

use glam::{Affine3, Quat, Vec2, Vec3};

struct Stream<'a>(&'a [u8]);

impl<'a> Stream<'a> {
    fn take(&mut self, count: usize) -> &'a [u8] {
        self.0.split_off(..count).unwrap()
    }

    /// Of `size` bytes.
    fn number(&mut self, size: usize) -> usize {
        self.take(size).iter().rev().fold(0, |sum, &byte| sum << 8 | usize::from(byte))
    }

    fn floats<const N: usize>(&mut self) -> [f32; N] {
        std::array::from_fn(|_| f32::from_bits(self.number(4) as u32))
    }

    fn short_text(&mut self) -> String {
        let length = self.number(1);
        String::from_utf8(self.take(length).to_vec()).unwrap()
    }

    fn rest(&self) -> String {
        String::from_utf8(self.0.to_vec()).unwrap()
    }

    /// Each with its tag.
    fn chunks(mut self) -> Vec<(usize, Self)> {
        let mut chunks = Vec::new();
        while !self.0.is_empty() {
            let size = self.number(4);
            chunks.push((self.number(4), Stream(self.take(size - 4))));
        }
        chunks
    }

    /// The value at each corner of `faces` faces.
    fn at_corners<T: Copy>(&mut self, values: &[T], faces: usize, index_size: usize) -> Vec<[T; 3]> {
        (0..faces).map(|_| [(); 3].map(|()| values[self.number(index_size)])).collect()
    }
}

#[derive(Default)]
pub struct Dag {
    /// Parents come first.
    pub nodes: Vec<Node>,
    pub materials: Vec<Material>,
}

pub struct Material {
    pub is_two_sided: bool,
    /// Slots 0 and 2.
    pub textures: [String; 2],
    pub shader: String,
    pub script: String,
}

#[derive(Default)]
pub struct Node {
    pub name: String,
    id: usize,
    pub parent: Option<usize>,
    local: Affine3,
    pub script: String,
    pub materials: Vec<usize>,
    pub positions: Vec<Vec3>,
    pub faces: Vec<[usize; 3]>,
    pub slots: Vec<usize>,
    /// These three are by face, and as they are stored.
    pub normals: Vec<[Vec3; 3]>,
    pub uvs: Vec<[Vec2; 3]>,
    pub colours: Vec<[Vec3; 3]>,
    /// Each with its node's id, its bind matrix, and a weight for each position.
    pub bones: Vec<(usize, Affine3, Vec<f32>)>,
}

/// The local matrices that differ from the rest pose, by the node's name.
pub type Pose = BTreeMap<String, Affine3>;

impl Dag {
    pub fn read(bytes: &[u8]) -> Self {
        let mut dag = Self::default();
        let mut textures = Vec::new();
        let (_, outer) = Stream(bytes.strip_prefix(b"DAG\x1A").unwrap()).chunks().remove(0);
        for (tag, mut body) in outer.chunks() {
            match tag {
                3 => textures = (0..body.number(2)).map(|_| body.short_text()).collect(),
                2 => dag.materials.push(read_material(body, &textures)),
                1 => dag.read_node(body, None),
                _ => assert_eq!(tag, 0),
            }
        }
        dag
    }

    fn read_node(&mut self, body: Stream<'_>, parent: Option<usize>) {
        let mut node = Node { parent, ..Node::default() };
        let (mut child_count, mut children) = (0, Vec::new());
        for (tag, mut body) in body.chunks() {
            assert!(children.is_empty(), "the children must come last");
            match tag {
                2 => {
                    (node.id, child_count, _, node.name) = (body.number(2), body.number(2), body.number(4), body.rest())
                }
                1 => node.local = Affine3::from_cols_array(&body.floats()),
                3 => node.script = body.rest(),
                5 => node.materials = (0..body.0.len() / 2).map(|_| body.number(2)).collect(),
                4 => node.read_object(body),
                7 => children = body.chunks(),
                _ => panic!("a node has the chunk {tag}"),
            }
        }
        assert_eq!(children.len(), child_count);
        let index = self.nodes.len();
        self.nodes.push(node);
        for (_, child) in children {
            self.read_node(child, Some(index));
        }
    }

    pub fn names(&self) -> Vec<&str> {
        self.nodes.iter().map(|node| node.name.as_str()).collect()
    }

    /// The first node that has a mesh.
    pub fn mesh(&self) -> &Node {
        self.nodes.iter().find(|node| !node.faces.is_empty()).unwrap()
    }

    fn worlds(&self, pose: &Pose) -> Vec<Affine3> {
        let mut worlds: Vec<Affine3> = Vec::new();
        for node in &self.nodes {
            let local = pose.get(&node.name).copied().unwrap_or(node.local);
            worlds.push(node.parent.map_or(local, |parent| worlds[parent] * local));
        }
        worlds
    }

    /// In the engine's world space, where the front is the side of `(b - a) x (c - a)`.
    pub fn posed(&self, pose: &Pose) -> Vec<[Vec3; 3]> {
        let (at_rest, worlds) = (self.worlds(&Pose::new()), self.worlds(pose));
        let mut triangles = Vec::new();
        for (index, node) in self.nodes.iter().enumerate().filter(|(_, node)| !node.faces.is_empty()) {
            assert!(at_rest[index].matrix3.determinant() < 0.0, "`{}` has no negative determinant", node.name);
            let by_bone = |(id, bind, weights): &(usize, Affine3, Vec<f32>), corner: usize| {
                let bone = self.nodes.iter().position(|node| node.id == *id).unwrap();
                (worlds[bone] * bind.inverse() * at_rest[index]).transform_point3(node.positions[corner])
                    * weights[corner]
            };
            let place = |corner: usize| {
                if node.bones.is_empty() {
                    return worlds[index].transform_point3(node.positions[corner]);
                }
                node.bones.iter().map(|bone| by_bone(bone, corner)).sum()
            };
            triangles.extend(node.faces.iter().map(|face| face.map(place)));
        }
        triangles
    }

    pub fn triangles(&self) -> Vec<[Vec3; 3]> {
        self.posed(&Pose::new())
    }

    /// The stored normal of each triangle's first corner, in world space.
    pub fn normals(&self) -> Vec<Vec3> {
        let mut normals = Vec::new();
        for (node, world) in self.nodes.iter().zip(self.worlds(&Pose::new())) {
            normals.extend(node.normals.iter().map(|face| (world.matrix3.inverse().transpose() * face[0]).normalize()));
        }
        normals
    }
}

pub fn front([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a).normalize()
}

fn read_material(mut body: Stream<'_>, textures: &[String]) -> Material {
    body.short_text();
    assert_eq!(body.take(16)[..12], [[255; 6], [0; 6]].concat());
    let flags = body.number(4);
    let slots: Vec<usize> = (0..24).map(|_| body.number(2)).collect();
    let textures = [0, 2].map(|slot| textures[slots[slot]].clone());
    Material { is_two_sided: flags == 0x8000_0001, textures, shader: body.short_text(), script: body.rest() }
}

impl Node {
    fn read_object(&mut self, body: Stream<'_>) {
        for (tag, mut body) in body.chunks() {
            match tag {
                1 => self.read_mesh(body, 2),
                2 => self.read_mesh(body, 4),
                7 => {
                    let values: Vec<Vec3> = (0..body.number(4)).map(|_| body.floats().into()).collect();
                    self.normals = body.at_corners(&values, self.faces.len(), 4);
                }
                4 => {
                    for _ in 0..body.number(2) {
                        self.bones.push((body.number(2), Affine3::from_cols_array(&body.floats()), Vec::new()));
                    }
                    let count = body.number(4);
                    for (_, _, weights) in &mut self.bones {
                        weights.extend((0..count).map(|_| body.floats::<1>()[0]));
                    }
                }
                _ => assert_eq!((tag, body.0.len()), (6, self.faces.len())),
            }
        }
    }

    fn read_mesh(&mut self, mut body: Stream<'_>, index_size: usize) {
        self.positions = (0..body.number(index_size)).map(|_| body.floats().into()).collect();
        for _ in 0..body.number(index_size) {
            self.faces.push([(); 3].map(|()| body.number(index_size)));
            body.take(4);
            self.slots.push(body.number(2));
        }
        for _ in 0..body.number(1) {
            let count = body.number(index_size);
            if body.take(2) == [3, 0] {
                let values: Vec<Vec3> = (0..count).map(|_| body.floats().into()).collect();
                self.colours = body.at_corners(&values, self.faces.len(), index_size);
            } else {
                let values: Vec<Vec2> = (0..count).map(|_| body.floats().into()).collect();
                self.uvs = body.at_corners(&values, self.faces.len(), index_size);
            }
        }
    }
}

/// An `.a2d` that has a key for each frame.
pub struct Clip {
    pub labels: Vec<(String, usize)>,
    /// By node: the values of its position, scale and rotation.
    pub tracks: BTreeMap<String, Vec<Vec<[f32; 4]>>>,
}

impl Clip {
    pub fn read(bytes: &[u8]) -> Self {
        let mut file = Stream(bytes.strip_prefix(b"ANIM\0\x02\0\0\x24\0\0\0\0\0\0\0").unwrap());
        let [names_size, time_count, keys_size, label_count, group_count] = [(); 5].map(|()| file.number(4));
        let [names, mut times, mut keys] = [names_size, 4 * time_count, keys_size].map(|size| Stream(file.take(size)));
        let name =
            |at: usize| std::ffi::CStr::from_bytes_until_nul(&names.0[at..]).unwrap().to_str().unwrap().to_owned();
        let labels = (0..label_count).map(|_| (name(file.number(4)), file.number(4))).collect();
        let mut tracks: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for _ in 0..group_count {
            let is_rotation = file.number(4) == 0x3905_6464;
            assert_eq!([file.number(4), file.number(4)], [keys_size - keys.0.len(), time_count - times.0.len() / 4]);
            for _ in 0..file.number(4) {
                let [_, count] = [(); 2].map(|()| file.number(4));
                let [mut sizes, mut offsets, mut weights] = [(); 3].map(|()| Stream(file.take(4 * count)));
                for _ in 0..count {
                    assert_eq!(weights.floats(), [1.0]);
                    let key = |frame: usize| {
                        assert_eq!(times.number(4), 80 * frame);
                        let value = if is_rotation { &keys.floats::<16>()[4..8] } else { &keys.floats::<12>()[..4] };
                        value.try_into().unwrap()
                    };
                    tracks.entry(name(offsets.number(4))).or_default().push((0..sizes.number(4)).map(key).collect());
                }
            }
        }
        Self { labels, tracks }
    }

    pub fn at(&self, frame: usize) -> Pose {
        let local = |tracks: &[Vec<[f32; 4]>]| {
            let [position, scale, rotation] = [0, 1, 2].map(|kind| tracks[kind][frame.min(tracks[kind].len() - 1)]);
            Affine3::from_scale_rotation_translation(
                Vec3::from_slice(&scale),
                Quat::from_array(rotation),
                Vec3::from_slice(&position),
            )
        };
        self.tracks.iter().map(|(name, tracks)| (name.clone(), local(tracks))).collect()
    }
}
