//! Writes small `.dag` scenes.

/// A node with its subtree.
#[derive(Clone)]
pub struct Node {
    name: String,
    id: u16,
    flags: u16,
    /// The X, Y and Z axes, then the position.
    matrix: [[f32; 3]; 4],
    /// The chunks of its script and material list.
    extras: Vec<u8>,
    object: Vec<u8>,
    children: Vec<Node>,
}

pub struct Material<'a> {
    pub name: &'a str,
    pub shader_class: &'a str,
    /// Indices into the scene's textures, one for each slot from the first.
    pub textures: &'a [u16],
    pub script: &'a str,
}

const RENDERABLE: u16 = 1;
const RECEIVES_SHADOWS: u16 = 4;
const NONE: u16 = u16::MAX;
const IDENTITY: [[f32; 3]; 4] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0; 3]];

fn chunk(tag: u32, body: &[u8]) -> Vec<u8> {
    [&(body.len() as u32 + 4).to_le_bytes(), &tag.to_le_bytes(), body].concat()
}

fn words(values: &[u16]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn short_text(text: &str) -> Vec<u8> {
    [&[text.len() as u8], text.as_bytes()].concat()
}

/// A renderable node at its parent's origin.
pub fn node(name: &str) -> Node {
    Node {
        name: name.to_owned(),
        id: NONE,
        flags: RENDERABLE,
        matrix: IDENTITY,
        extras: Vec::new(),
        object: Vec::new(),
        children: Vec::new(),
    }
}

impl Node {
    /// What skins call it.
    pub fn id(self, id: u16) -> Self {
        Self { id, ..self }
    }

    pub fn receiving_shadows(self) -> Self {
        Self { flags: self.flags | RECEIVES_SHADOWS, ..self }
    }

    pub fn hidden(self) -> Self {
        Self { flags: 0, ..self }
    }

    pub fn at(mut self, position: [f32; 3]) -> Self {
        self.matrix[3] = position;
        self
    }

    pub fn scaled(mut self, scale: [f32; 3]) -> Self {
        (0..3).for_each(|axis| self.matrix[axis] = self.matrix[axis].map(|value| value * scale[axis]));
        self
    }

    pub fn script(mut self, script: &str) -> Self {
        self.extras.extend(chunk(3, script.as_bytes()));
        self
    }

    pub fn materials(mut self, numbers: &[u16]) -> Self {
        self.extras.extend(chunk(5, &words(numbers)));
        self
    }

    pub fn children(self, children: impl IntoIterator<Item = Self>) -> Self {
        Self { children: children.into_iter().collect(), ..self }
    }

    /// Smooth faces of the first material, with one UV set taken from each position's x and y.
    pub fn mesh(self, positions: &[[f32; 3]], faces: &[[u16; 3]]) -> Self {
        let uvs: Vec<[f32; 2]> = positions.iter().map(|&[x, y, _]| [x, y]).collect();
        self.mapped_mesh(positions, faces, 0, &uvs)
    }

    /// Smooth faces of the first material, with one UV of this set for each position.
    pub fn mapped_mesh(mut self, positions: &[[f32; 3]], faces: &[[u16; 3]], uv_set: u8, uvs: &[[f32; 2]]) -> Self {
        let count = words(&[positions.len() as u16]);
        let mut body = [count.clone(), floats(positions.as_flattened()), words(&[faces.len() as u16])].concat();
        body.extend(faces.iter().flat_map(|&[a, b, c]| words(&[a, b, c, 1, 0, 0])));
        body.extend([&[1], &count[..], &[2, uv_set + 1]].concat());
        body.extend(floats(uvs.as_flattened()));
        body.extend(words(faces.as_flattened()));
        self.object.extend(chunk(1, &body));
        self
    }

    /// A closed box between two corners.
    pub fn cuboid(self, min: [f32; 3], max: [f32; 3]) -> Self {
        self.cuboid_without(min, max, None)
    }

    /// The sides are numbered: low x, high x, low y, high y, low z, high z.
    pub fn cuboid_without(self, min: [f32; 3], max: [f32; 3], open_side: Option<usize>) -> Self {
        let corners: [_; 8] = std::array::from_fn(|at| [0, 1, 2].map(|axis| [min, max][at >> axis & 1][axis]));
        let mut sides = vec![[0, 2, 6, 4], [1, 5, 7, 3], [0, 4, 5, 1], [2, 3, 7, 6], [0, 1, 3, 2], [4, 6, 7, 5]];
        if let Some(side) = open_side {
            sides.remove(side);
        }
        let faces: Vec<_> = sides.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
        self.mesh(&corners, &faces)
    }

    /// Points without faces, each with the normal +Y and these four bytes in UV set 0.
    pub fn cloud(mut self, points: &[([f32; 3], [u8; 4])]) -> Self {
        let count = words(&[points.len() as u16]);
        let mut mesh = count.clone();
        mesh.extend(points.iter().flat_map(|(position, _)| floats(position)));
        mesh.extend([&[0, 0, 1], &count[..], &[1, 1]].concat());
        mesh.extend(points.iter().flat_map(|(_, bytes)| bytes));
        let normals = [words(&[points.len() as u16, 0]), floats(&[0.0, 1.0, 0.0].repeat(points.len()))].concat();
        self.object.extend([chunk(1, &mesh), chunk(7, &normals)].concat());
        self.script("point_cloud:b=yes")
    }

    /// A mesh whose box runs from -1 to 1.
    pub fn tetrahedron(self) -> Self {
        let corners = [[1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]];
        self.mesh(&corners, &[[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])
    }

    /// Each bone's node id and its weight for every vertex. The bind matrices are the identity.
    pub fn skin(mut self, bones: &[(u16, &[f32])]) -> Self {
        let mut body = words(&[bones.len() as u16]);
        body.extend(bones.iter().flat_map(|&(id, _)| [words(&[id]), floats(IDENTITY.as_flattened())].concat()));
        body.extend((bones[0].1.len() as u32).to_le_bytes());
        body.extend(bones.iter().flat_map(|(_, weights)| floats(weights)));
        self.object.extend(chunk(4, &body));
        self
    }

    fn to_bytes(&self) -> Vec<u8> {
        let identity =
            [words(&[self.id, self.children.len() as u16, self.flags, 0]), self.name.clone().into_bytes()].concat();
        let mut body =
            [chunk(2, &identity), chunk(1, &floats(self.matrix.as_flattened())), self.extras.clone()].concat();
        if !self.object.is_empty() {
            body.extend(chunk(4, &self.object));
        }
        if !self.children.is_empty() {
            body.extend(chunk(7, &self.children.iter().flat_map(Self::to_bytes).collect::<Vec<_>>()));
        }
        chunk(1, &body)
    }
}

impl Material<'_> {
    fn to_bytes(&self) -> Vec<u8> {
        let slots: Vec<u16> = (0..16).map(|slot| self.textures.get(slot).copied().unwrap_or(NONE)).collect();
        let flags = u32::from(self.textures.len() > 8) << 31;
        let colours_and_flags = [&[255; 6][..], &[0; 10], &flags.to_le_bytes()].concat();
        let tail = [words(&[0; 8]), short_text(self.shader_class), self.script.into()].concat();
        chunk(2, &[short_text(self.name), colours_and_flags, words(&slots), tail].concat())
    }
}

/// A scene with these nodes under its nameless root.
pub fn scene(nodes: impl IntoIterator<Item = Node>) -> Vec<u8> {
    scene_with_materials(&[], &[], nodes)
}

pub fn scene_with_materials(
    textures: &[&str],
    materials: &[Material<'_>],
    nodes: impl IntoIterator<Item = Node>,
) -> Vec<u8> {
    const MARK: [u8; 4] = *b"DAG\x1A";
    let mut names = words(&[textures.len() as u16]);
    names.extend(textures.iter().flat_map(|name| short_text(name)));
    let materials = materials.iter().flat_map(Material::to_bytes).collect();
    let body = [chunk(3, &names), materials, node("").children(nodes).to_bytes(), chunk(0, &[])].concat();
    [MARK.to_vec(), chunk(u32::from_le_bytes(MARK), &body)].concat()
}
