//! What the checks need to know of a glTF model. Every index in the file is looked up, never trusted.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{Mat4, Quat, Vec3};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{Image, Node, Root};

use super::content::is_web_address;
use crate::classes::Input;
use crate::diagnostic::Result;
use crate::{files, formats};

/// A client uses such a node for collisions, and does not draw it.
const COLLIDER_MARK: &str = "_collider";
/// A client mirrors x, since glTF is right-handed and a scene is not.
const TO_SCENE_SPACE: Vec3 = Vec3::new(-1.0, 1.0, 1.0);

/// The lowest and the highest corner.
pub type Bounds = [Vec3; 2];

pub enum Source {
    /// A path from the scene's root.
    File(String),
    /// Inside the model or on the web; with its sides if they are known.
    Elsewhere(Option<[u32; 2]>),
}

#[derive(Default)]
pub struct Model {
    /// Paths from the scene's root.
    pub buffers: Vec<String>,
    pub images: Vec<Source>,
    pub clips: Vec<Option<String>>,
    pub materials: usize,
    pub drawn: Drawn,
}

#[derive(Clone, Copy, Default)]
pub struct Drawn {
    pub triangles: u64,
    pub meshes: u64,
    pub bounds: Option<Bounds>,
}

impl Drawn {
    pub fn add(&mut self, other: Self, matrix: Mat4) {
        self.triangles = self.triangles.saturating_add(other.triangles);
        self.meshes = self.meshes.saturating_add(other.meshes);
        let both = self.bounds.into_iter().chain(other.bounds.map(|bounds| moved(bounds, matrix)));
        self.bounds = both.reduce(|[low, high], [other_low, other_high]| [low.min(other_low), high.max(other_high)]);
    }
}

pub fn moved([low, high]: Bounds, matrix: Mat4) -> Bounds {
    let (centre, half) = (matrix.transform_point3((low + high) / 2.0), (high - low) / 2.0);
    let reach = glam::Mat3::from_mat4(matrix).abs() * half;
    [centre - reach, centre + reach]
}

/// From the header of a PNG or JPEG.
pub fn sides(bytes: &[u8]) -> Option<[u32; 2]> {
    Some(image::ImageReader::new(Cursor::new(bytes)).with_guessed_format().ok()?.into_dimensions().ok()?.into())
}

impl Model {
    /// `path` is the model's own, from the scene's root.
    pub fn read(input: &Input, path: &str) -> Result<Self> {
        let formats::gltf::Gltf { root, blob } = formats::gltf::read(&input.bytes, &input.path)?;
        let file = |uri: &Option<String>| {
            let decoded = percent_encoding::percent_decode_str(uri.as_deref().filter(|uri| !is_web_address(uri))?);
            Some(files::clean_text(&format!("{path}/../{}", decoded.decode_utf8_lossy())))
        };
        let image = |image: &Image| {
            file(&image.uri)
                .map_or_else(|| Source::Elsewhere(embedded_sides(&root, image, blob.as_deref())), Source::File)
        };
        Ok(Self {
            buffers: root.buffers.iter().filter_map(|buffer| file(&buffer.uri)).collect(),
            images: root.images.iter().map(image).collect(),
            clips: root.animations.iter().map(|animation| animation.name.clone()).collect(),
            materials: root.materials.len(),
            drawn: drawn(&root),
        })
    }
}

fn embedded_sides(root: &Root, image: &Image, blob: Option<&[u8]>) -> Option<[u32; 2]> {
    if let Some(uri) = &image.uri {
        return sides(&BASE64_STANDARD.decode(uri.split_once(";base64,")?.1).ok()?);
    }
    let view = root.get(image.buffer_view?).filter(|view| view.buffer.value() == 0)?;
    sides(blob?.get(view.byte_offset.map_or(0, |offset| offset.0 as usize)..)?)
}

fn drawn(root: &Root) -> Drawn {
    let sum = |primitives: &[Primitive]| {
        let mut total = Drawn::default();
        primitives
            .iter()
            .filter_map(|primitive| measure(root, primitive))
            .for_each(|part| total.add(part, Mat4::IDENTITY));
        total
    };
    let meshes: Vec<_> = root.meshes.iter().map(|mesh| sum(&mesh.primitives)).collect();
    let scene = root.scenes.get(root.scene.map_or(0, |scene| scene.value()));
    let tops = scene.iter().flat_map(|scene| &scene.nodes);
    let mut waiting: Vec<_> = tops.map(|&node| (node, Mat4::from_scale(TO_SCENE_SPACE))).collect();
    let (mut total, mut is_seen) = (Drawn::default(), vec![false; root.nodes.len()]);
    while let Some((index, above)) = waiting.pop() {
        let Some(node) = root.get(index).filter(|_| !std::mem::replace(&mut is_seen[index.value()], true)) else {
            continue;
        };
        let matrix = above * local_matrix(node);
        let is_collider = node.name.as_ref().is_some_and(|name| name.to_ascii_lowercase().contains(COLLIDER_MARK));
        if let Some(&mesh) = node.mesh.and_then(|mesh| meshes.get(mesh.value())).filter(|_| !is_collider) {
            // Bones place a skinned mesh, so its stored bounds say little.
            total.add(Drawn { bounds: mesh.bounds.filter(|_| node.skin.is_none()), ..mesh }, matrix);
        }
        waiting.extend(node.children.iter().flatten().map(|&child| (child, matrix)));
    }
    total
}

fn local_matrix(node: &Node) -> Mat4 {
    let (scale, position) = (node.scale.map_or(Vec3::ONE, Vec3::from), node.translation.map_or(Vec3::ZERO, Vec3::from));
    let rotation = node.rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation.0));
    node.matrix
        .as_ref()
        .map_or_else(|| Mat4::from_scale_rotation_translation(scale, rotation, position), Mat4::from_cols_array)
}

fn measure(root: &Root, primitive: &Primitive) -> Option<Drawn> {
    let positions = root.get(*primitive.attributes.get(&Checked::Valid(Semantic::Positions))?)?;
    let corners = primitive.indices.and_then(|indices| root.get(indices)).unwrap_or(positions).count.0;
    let triangles = match primitive.mode {
        Checked::Valid(Mode::Triangles) => corners / 3,
        Checked::Valid(Mode::TriangleStrip | Mode::TriangleFan) => corners.saturating_sub(2),
        _ => 0,
    };
    let corner =
        |json: &Option<serde_json::Value>| serde_json::from_value::<[f32; 3]>(json.clone()?).ok().map(Vec3::from);
    // Quantised positions are stored in other units than their bounds.
    let bounds = corner(&positions.min).zip(corner(&positions.max)).filter(|_| !positions.normalized);
    Some(Drawn { triangles, meshes: 1, bounds: bounds.map(Into::into) })
}
