//! Writes glTF and GLB files.

use base64::Engine;
use serde_json::{Value, json};

pub const TRIANGLE: [[f32; 3]; 3] = [[0.0, 0.0, 1.0], [1.0, 0.0, 1.0], [0.0, 2.0, 1.0]];

/// A document with one buffer. Each method that adds something gives its index.
#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Gltf {
    pub fn new() -> Self {
        Self { json: json!({"asset": {"version": "2.0"}}), buffer: Vec::new() }
    }

    /// One node with [`TRIANGLE`], which faces +z.
    pub fn triangle() -> Self {
        Self::with_mesh(&TRIANGLE, &[0, 1, 2])
    }

    pub fn with_mesh(positions: &[[f32; 3]], indices: &[u32]) -> Self {
        let mut gltf = Self::new();
        let mesh = gltf.mesh(positions, indices);
        gltf.add("nodes", json!({"mesh": mesh}));
        gltf
    }

    /// A square of hills, with `2 * steps * steps` triangles.
    pub fn hills(steps: u32) -> Self {
        let places = (0..=steps).flat_map(|z| (0..=steps).map(move |x| [x, z].map(|at| at as f32 / steps as f32)));
        let positions: Vec<_> =
            places.map(|[x, z]| [4.0 * x, 0.3 * (5.0 * x).sin() * (4.0 * z).cos(), 3.0 * z]).collect();
        let corners = (0..steps).flat_map(|z| (0..steps).map(move |x| z * (steps + 1) + x));
        let indices: Vec<_> =
            corners.flat_map(|at| [0, steps + 1, 1, 1, steps + 1, steps + 2].map(|step| at + step)).collect();
        Self::with_mesh(&positions, &indices)
    }

    pub fn add(&mut self, list: &str, item: Value) -> usize {
        let items = self.json.as_object_mut().unwrap().entry(list).or_insert(json!([])).as_array_mut().unwrap();
        items.push(item);
        items.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len()});
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.add("bufferViews", view)
    }

    pub fn accessor<T: bytemuck::Pod, const N: usize>(&mut self, component_type: u32, rows: &[[T; N]]) -> usize {
        let view = self.view(bytemuck::cast_slice(rows.as_flattened()));
        let shape = match N {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{N}"),
        };
        self.add(
            "accessors",
            json!({"bufferView": view, "componentType": component_type, "count": rows.len(), "type": shape}),
        )
    }

    pub fn floats<const N: usize>(&mut self, rows: &[[f32; N]]) -> usize {
        self.accessor(5126, rows)
    }

    pub fn mesh(&mut self, positions: &[[f32; 3]], indices: &[u32]) -> usize {
        let positions = self.floats(positions);
        let indices = self.accessor(5125, indices.as_chunks::<1>().0);
        self.add("meshes", json!({"primitives": [{"attributes": {"POSITION": positions}, "indices": indices}]}))
    }

    /// The first of the first mesh.
    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Sets an attribute of [`Self::primitive`].
    pub fn attribute<const N: usize>(&mut self, name: &str, rows: &[[f32; N]]) {
        self.primitive()["attributes"][name] = self.floats(rows).into();
    }

    /// Sets one set of joints and weights of [`Self::primitive`].
    pub fn weights(&mut self, set: usize, joints: &[[u16; 4]], weights: &[[f32; 4]]) {
        self.primitive()["attributes"][format!("JOINTS_{set}")] = self.accessor(5123, joints).into();
        self.attribute(&format!("WEIGHTS_{set}"), weights);
    }

    /// Sets the material of [`Self::primitive`].
    pub fn material(&mut self, material: Value) {
        self.primitive()["material"] = self.add("materials", material).into();
    }

    pub fn texture(&mut self, png: &[u8]) -> usize {
        let view = self.view(png);
        let image = self.add("images", json!({"bufferView": view, "mimeType": "image/png"}));
        self.add("textures", json!({"source": image}))
    }

    /// Adds a clip of one channel.
    pub fn clip<const N: usize>(
        &mut self,
        name: &str,
        (node, path): (usize, &str),
        times: &[f32],
        values: &[[f32; N]],
    ) -> usize {
        let sampler = json!({"input": self.floats(times.as_chunks::<1>().0), "output": self.floats(values)});
        let channel = json!({"sampler": 0, "target": {"node": node, "path": path}});
        self.add("animations", json!({"name": name, "samplers": [sampler], "channels": [channel]}))
    }

    fn text(&self, mut buffer: Value) -> String {
        let mut whole = self.clone();
        buffer["byteLength"] = self.buffer.len().into();
        whole.add("buffers", buffer);
        whole.json["buffers"].as_array_mut().unwrap().rotate_right(1);
        whole.json.to_string()
    }

    /// The text of a .gltf whose buffer is at `uri`.
    pub fn naming(&self, uri: &str) -> String {
        self.text(json!({"uri": uri}))
    }

    pub fn with_data_uri(&self) -> String {
        let encoded = base64::engine::general_purpose::STANDARD.encode(&self.buffer);
        self.naming(&format!("data:application/octet-stream;base64,{encoded}"))
    }

    pub fn to_glb(&self) -> Vec<u8> {
        let mut text = self.text(json!({})).into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let length = 28 + text.len() + self.buffer.len();
        let head = [*b"glTF", word(2), word(length), word(text.len()), *b"JSON"];
        [head.as_flattened(), &text, &word(self.buffer.len()), b"BIN\0", &self.buffer].concat()
    }
}
