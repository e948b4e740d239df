//! Scenes (`.dag`): a node tree with meshes, skins and materials.

mod chunks;
mod material;
mod mesh;
mod object;
#[cfg(test)]
mod tests;
mod write;

use glam::Affine3;

pub use self::material::Material;
pub use self::mesh::{Channel, Face, Mesh};
pub use self::object::{Bone, Object, Skin};
pub use self::write::MAX_FILE_SIZE;

use self::chunks::{Chunks, matrix, text_to_end};
use crate::bytes::Reader;
use crate::diagnostic::{Diagnostic, Result, bail, ensure};

const MARK: &[u8; 4] = b"DAG\x1A";
/// Above the depth of the longest chain that a skeleton can hold.
const MAX_DEPTH: usize = 8192;
const MAX_NAME_LENGTH: usize = 255;

mod scene_tag {
    pub const END: u32 = 0;
    pub const NODE: u32 = 1;
    pub const MATERIAL: u32 = 2;
    pub const TEXTURES: u32 = 3;
}

mod node_tag {
    pub const MATRIX: u32 = 1;
    pub const IDENTITY: u32 = 2;
    pub const SCRIPT: u32 = 3;
    pub const OBJECT: u32 = 4;
    pub const MATERIALS: u32 = 5;
    pub const CHILDREN: u32 = 7;
}

/// How much of a file is read. What is skipped cannot be an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Nodes with their matrices and scripts.
    Nodes,
    /// Their objects too.
    Objects,
    /// Nodes and materials, without objects.
    Materials,
    /// Objects and materials.
    Everything,
}

impl Detail {
    fn has_objects(self) -> bool {
        matches!(self, Self::Objects | Self::Everything)
    }

    fn has_materials(self) -> bool {
        matches!(self, Self::Materials | Self::Everything)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// In scene order: a node, then the subtree of each child. The root is first.
    pub nodes: Vec<Node>,
    pub materials: Vec<Material>,
    /// File names as written, whether or not a material uses them.
    pub textures: Vec<std::sync::Arc<str>>,
}

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub name: String,
    /// What skins and morphs call it. Not an index, and not always unique.
    pub id: u16,
    pub flags: u32,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    pub local: Affine3,
    pub world: Affine3,
    /// BLK text.
    pub script: String,
    /// What a face's slot picks from: indices into [`Scene::materials`], or `None` for an empty slot.
    pub materials: Vec<Option<usize>>,
    pub object: Option<Box<Object>>,
}

impl Node {
    pub const RENDERABLE: u32 = 1;
    pub const RECEIVES_SHADOWS: u32 = 4;

    pub fn mesh(&self) -> Option<&Mesh> {
        self.object.as_ref()?.mesh.as_ref()
    }

    pub fn skin(&self) -> Option<&Skin> {
        self.object.as_ref()?.skin.as_ref()
    }
}

impl Scene {
    /// As in daBuild, a file with a wrong mark is read all the same.
    pub fn read(bytes: &[u8], detail: Detail) -> Result<Self> {
        Self::read_chunks(bytes, detail).map_err(|error| match bytes.starts_with(MARK) {
            true => error.about("cannot read the scene"),
            false => Diagnostic::error("this is no .dag scene: it does not start with `DAG`"),
        })
    }

    /// The first node in scene order with each id.
    pub fn nodes_by_id(&self) -> rustc_hash::FxHashMap<u16, usize> {
        self.nodes.iter().enumerate().rev().map(|(index, node)| (node.id, index)).collect()
    }

    fn read_chunks(bytes: &[u8], detail: Detail) -> Result<Self> {
        let Some((_, outer)) = Chunks::new(Reader::at(bytes, MARK.len())?).next()? else { bail!("it is empty") };
        let mut scene = Self::default();
        let mut chunks = Chunks::new(outer);
        while let Some((tag, body)) = chunks.next()? {
            match tag {
                scene_tag::END => break,
                scene_tag::TEXTURES if detail.has_materials() => scene.textures = material::read_texture_names(body)?,
                scene_tag::MATERIAL if detail.has_materials() => {
                    scene.materials.push(Material::read(body, &scene.textures)?)
                }
                scene_tag::NODE => {
                    ensure!(scene.nodes.is_empty(), "it has a second root node");
                    scene.read_tree(body, detail)?;
                }
                _ => {}
            }
        }
        ensure!(!scene.nodes.is_empty(), "it has no root node");
        Ok(scene)
    }

    fn read_tree(&mut self, root: Reader<'_>, detail: Detail) -> Result<()> {
        // A stack in place of recursion: each node still to read, with its parent and depth.
        let mut pending = vec![(root, None, 0)];
        while let Some((body, parent, depth)) = pending.pop() {
            ensure!(depth <= MAX_DEPTH, "its nodes nest more than {MAX_DEPTH} deep");
            let index = self.nodes.len();
            let mut node = Node { parent, ..Node::default() };
            let children = self.read_node(body, detail, &mut node);
            let children =
                children.map_err(|error| error.about(format_args!("node `{}`", crate::text::readable(&node.name))))?;
            node.world = node.local;
            if let Some(parent) = parent.map(|parent| &mut self.nodes[parent]) {
                node.world = parent.world * node.local;
                parent.children.push(index);
            }
            self.nodes.push(node);
            pending.extend(children.into_iter().rev().map(|child| (child, Some(index), depth + 1)));
        }
        Ok(())
    }

    /// Fills in a node and returns the bodies of its children.
    fn read_node<'a>(&self, body: Reader<'a>, detail: Detail, node: &mut Node) -> Result<Vec<Reader<'a>>> {
        let (mut chunks, mut children) = (Chunks::new(body), Vec::new());
        while let Some((tag, mut body)) = chunks.next()? {
            match tag {
                node_tag::IDENTITY => {
                    // The stored count of children is not trusted; their chunks are.
                    (node.id, _, node.flags) = (body.u16()?, body.u16()?, body.u32()?);
                    node.name = text_to_end(&body.rest()[..body.rest().len().min(MAX_NAME_LENGTH)]);
                }
                node_tag::MATRIX => node.local = matrix(&mut body)?,
                node_tag::SCRIPT => node.script = text_to_end(body.rest()),
                node_tag::MATERIALS if detail.has_materials() => {
                    let numbers = body.rest().as_chunks().0.iter().map(|&bytes| usize::from(u16::from_le_bytes(bytes)));
                    node.materials = numbers.map(|number| (number < self.materials.len()).then_some(number)).collect();
                }
                node_tag::OBJECT if detail.has_objects() => node.object.get_or_insert_default().read(body)?,
                node_tag::CHILDREN => {
                    let mut list = Chunks::new(body);
                    while let Some((tag, child)) = list.next()? {
                        children.extend((tag == scene_tag::NODE).then_some(child));
                    }
                }
                _ => {}
            }
        }
        Ok(children)
    }
}
