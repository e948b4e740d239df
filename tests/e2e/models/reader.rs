//! Reads a rendInst or dynModel, without the program's help.

use std::io::Read;

pub fn word(bytes: &[u8], at: usize) -> usize {
    u32::from_le_bytes(*bytes[at..].first_chunk().unwrap()) as usize
}

pub fn floats<const N: usize>(bytes: &[u8], at: usize) -> [f32; N] {
    std::array::from_fn(|index| f32::from_bits(word(bytes, at + 4 * index) as u32))
}

pub fn short(bytes: &[u8], at: usize) -> usize {
    u16::from_le_bytes([bytes[at], bytes[at + 1]]).into()
}

fn text(bytes: &[u8], at: usize) -> String {
    std::ffi::CStr::from_bytes_until_nul(&bytes[at..]).unwrap().to_str().unwrap().to_owned()
}

/// The offsets of a table's items.
fn table(bytes: &[u8], at: usize, size: usize) -> impl Iterator<Item = usize> + use<> {
    let start = word(bytes, at);
    (0..word(bytes, at + 4)).map(move |index| start + index * size)
}

struct Stream<'a>(&'a [u8]);

impl<'a> Stream<'a> {
    fn take(&mut self, count: usize) -> &'a [u8] {
        self.0.split_off(..count).unwrap()
    }

    fn word(&mut self) -> usize {
        word(self.take(4), 0)
    }

    fn block(&mut self) -> &'a [u8] {
        let size = self.word() & 0x3FFF_FFFF;
        self.take(size)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Material {
    pub shader: String,
    pub diffuse: [f32; 4],
    /// The filled slots.
    pub textures: Vec<(usize, String)>,
    pub values: Vec<[u8; 16]>,
    pub flags: usize,
}

#[derive(Debug)]
pub struct Part {
    /// Empty if it is in the description file.
    pub material: Material,
    pub stage: usize,
    pub buffer_lod: usize,
    /// Three vertices for each triangle.
    pub corners: Vec<Vec<u8>>,
    /// As they are stored.
    pub indices: Vec<usize>,
    /// All of its vertices, back to back.
    pub vertices: Vec<u8>,
}

#[derive(Debug, Default)]
pub struct Mesh {
    pub node: String,
    pub parts: Vec<Part>,
    pub bones: Vec<String>,
    pub bone_list: Vec<usize>,
    /// In a voxel LOD.
    pub hull_vertex_count: usize,
    pub voxel_surface: Vec<u8>,
}

#[derive(Debug)]
pub struct Lod {
    pub range: f32,
    pub texture_scale: f32,
    /// A rendInst's one mesh, or the rigids.
    pub meshes: Vec<Mesh>,
    pub skins: Vec<Mesh>,
}

#[derive(Debug)]
pub struct Model {
    pub flags: usize,
    pub header: Vec<u8>,
    pub is_zstd: bool,
    pub lods: Vec<Lod>,
}

struct Buffer {
    lod: usize,
    vertices: Vec<Vec<u8>>,
    indices: Vec<usize>,
}

struct Store {
    textures: Vec<String>,
    materials: Vec<Material>,
    buffers: Vec<Buffer>,
    is_zstd: bool,
}

impl Store {
    fn read(stream: &mut Stream<'_>, known_textures: Option<Vec<String>>) -> Self {
        let (is_described, _, _, packing) = (stream.word() == 0xFFFF_FFFF, stream.word(), stream.word(), stream.word());
        let textures = known_textures.or(is_described.then(Vec::new)).unwrap_or_else(|| {
            let names = stream.block();
            table(names, 0, 4).map(|at| text(names, word(names, at))).collect()
        });
        assert!(matches!(packing >> 29, 0 | 6), "the body must be raw or zstd");
        let is_zstd = packing >> 29 == 6;
        let unpacked = if is_zstd { zstd::decode_all(stream.block()).unwrap() } else { Vec::new() };
        let mut body = Stream(if is_zstd { &unpacked } else { stream.0 });
        let head = body.take(packing & 0x1FFF_FFFF);
        let material = |at: usize| Material {
            shader: text(head, word(head, at + 68)),
            diffuse: floats(head, at),
            textures: (0..16)
                .filter_map(|slot| Some((slot, textures.get(word(head, at + 80 + 4 * slot))?.clone())))
                .collect(),
            values: table(head, at + 144, 16).map(|at| *head[at..].first_chunk().unwrap()).collect(),
            flags: short(head, at + 164),
        };
        let materials = table(head, 0, 168).map(material).collect();
        let buffers = table(head, 16, 32).map(|at| Buffer::read(&head[at..], &mut body)).collect();
        if !is_zstd {
            stream.take(stream.0.len() - body.0.len());
        }
        Self { textures, materials, buffers, is_zstd }
    }

    fn parts(&self, data: &[u8], header: usize) -> Vec<Part> {
        let part = |(number, at): (usize, usize)| {
            let (buffer, base) = (&self.buffers[word(data, at + 16)], word(data, at + 44));
            let indices = &buffer.indices[word(data, at + 36)..][..3 * word(data, at + 40)];
            Part {
                material: self.materials.get(word(data, at + 8)).cloned().unwrap_or_default(),
                stage: (0..8).position(|stage| short(data, header + 16 + 2 * stage) > number).unwrap(),
                buffer_lod: buffer.lod,
                corners: indices.iter().filter_map(|index| buffer.vertices.get(base + index).cloned()).collect(),
                indices: indices.to_vec(),
                vertices: buffer.vertices[base + word(data, at + 28)..][..word(data, at + 32)].concat(),
            }
        };
        table(data, header, 48).enumerate().map(part).collect()
    }
}

impl Buffer {
    fn read(record: &[u8], body: &mut Stream<'_>) -> Self {
        let (stride, count, flags) = (usize::from(record[4]), word(record, 8) / 2, word(record, 12));
        let vertices = body.take(word(record, 0) * stride).chunks(stride).map(Vec::from).collect();
        let indices = if flags & 0x200 == 0 {
            body.take(2 * count).chunks(2).map(|index| short(index, 0)).collect()
        } else {
            let packed = body.take(word(record, 4) >> 8);
            assert_eq!(packed[0], 0xD0);
            meshopt::decode_index_sequence::<u16>(packed, count).unwrap().into_iter().map(usize::from).collect()
        };
        Self { lod: flags >> 12, vertices, indices }
    }
}

impl Model {
    /// The first resource of a pack.
    pub fn read(pack: &[u8]) -> Self {
        let entry = word(pack, 32);
        let mut stream = Stream(&pack[word(pack, entry + 4)..]);
        let first = stream.word();
        let store = Store::read(&mut stream, None);
        let header = stream.take(first & 0xFF_FFFF);
        let lod = |at: usize| {
            let [range, texture_scale] = floats(header, at + 8);
            Lod { range, texture_scale, meshes: Vec::new(), skins: Vec::new() }
        };
        let lods = table(header, 0, 16).map(lod).collect();
        let mut model = Self { flags: first >> 24, header: header.to_vec(), is_zstd: store.is_zstd, lods };
        if word(pack, entry) == 0xB4B7_D9C4 {
            model.read_nodes(&mut stream, store);
            return model;
        }
        for lod in &mut model.lods {
            let size = stream.word();
            let hull_vertex_count = stream.word();
            let parts = store.parts(stream.take(size), 0);
            let voxel_surface = if hull_vertex_count > 0 { stream.block().to_vec() } else { Vec::new() };
            lod.meshes.push(Mesh { parts, hull_vertex_count, voxel_surface, ..Mesh::default() });
        }
        model
    }

    fn read_nodes(&mut self, stream: &mut Stream<'_>, store: Store) {
        let names = stream.block();
        let name = |number: usize| {
            let mut entries = table(names, 0, 8).zip(table(names, 16, 2));
            text(names, word(names, entries.find(|&(_, at)| short(names, at) == number).unwrap().0))
        };
        let mut skin_counts = Vec::new();
        for (lod, record) in self.lods.iter_mut().zip(table(&self.header, 0, 16)) {
            let scene = stream.take(word(&self.header, record));
            for at in table(scene, 0, 32) {
                let parts = store.parts(stream.take(word(scene, at)), 0);
                lod.meshes.push(Mesh { node: name(word(scene, at + 24)), parts, ..Mesh::default() });
            }
            skin_counts.push(word(scene, 20));
        }
        if skin_counts.iter().all(|&count| count == 0) {
            return;
        }
        assert_eq!(stream.word(), 1);
        let mut block = Stream(&stream.block()[8..]);
        let (store, mut skins) = (Store::read(&mut block, Some(store.textures)), Vec::new());
        flate2::read::ZlibDecoder::new(block.0).read_to_end(&mut skins).unwrap();
        let mut skins = Stream(&skins);
        for (lod, count) in self.lods.iter_mut().zip(skin_counts) {
            for (node, size) in skins.take(4 * count).chunks(4).zip(skins.take(8 * count).chunks(8)) {
                let skin = skins.take(word(size, 0) & 0x3FFF_FFFF);
                lod.skins.push(Mesh {
                    node: name(word(node, 0)),
                    parts: store.parts(skin, 56),
                    bones: (0..word(skin, 4)).map(|bone| name(short(skin, word(skin, 32) + 2 * bone))).collect(),
                    bone_list: table(skin, word(skin, 16), 2).map(|at| short(skin, at)).collect(),
                    ..Mesh::default()
                });
            }
        }
    }

    pub fn ranges(&self) -> Vec<f32> {
        self.lods.iter().map(|lod| lod.range).collect()
    }

    /// The parts of the finest LOD's first mesh.
    pub fn parts(&self) -> &[Part] {
        &self.lods[0].meshes[0].parts
    }
}

impl Material {
    /// The variable at this position, if it is a real one.
    pub fn real(&self, position: usize) -> f32 {
        floats::<1>(&self.values[position], 0)[0]
    }
}

impl Part {
    /// The vertex that starts with this position.
    #[track_caller]
    pub fn vertex_at(&self, position: [f32; 3]) -> &[u8] {
        self.corners.iter().find(|vertex| floats(vertex, 0) == position).expect("no vertex is there")
    }
}
