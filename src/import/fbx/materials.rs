//! Reads the materials that faces use, with their images.

use std::path::{Path, PathBuf};

use glam::{DAffine2, DVec2};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::mtl::{Library, NamedImage};
use crate::diagnostic::Result;
use crate::import::input::{Input, Kind, extension_of};
use crate::import::material::{Colour, EncodedImage, Material, RoughnessForm, Surface, Wrap};
use crate::import::scene::Scene;
use crate::import::warnings::{self, subject};
use crate::text;

/// Where a texture takes its coordinates from.
#[derive(Default, PartialEq)]
pub struct Mapping {
    /// One that the mesh lacks stands for its first.
    pub uv_set: String,
    /// For a v that runs up the image.
    pub transform: DAffine2,
}

impl Mapping {
    fn of(texture: &ufbx::Texture) -> Self {
        let matrix = &texture.texture_to_uv;
        let of_fbx =
            DAffine2::from_cols_array(&[matrix.m00, matrix.m10, matrix.m01, matrix.m11, matrix.m03, matrix.m13]);
        // In a .mtl file they are the options `-s` and `-o`.
        let option = |name: &str| {
            let value = texture.element.props.find_prop(name)?.value_vec4;
            Some(DVec2::new(value.x, value.y))
        };
        // A scale may be given for u alone.
        let scale = option("s").map_or(DVec2::ONE, |scale| scale.map(|side| if side == 0.0 { 1.0 } else { side }));
        let of_obj = DAffine2::from_scale_angle_translation(scale, 0.0, option("o").unwrap_or_default());
        Self { uv_set: texture.uv_set.to_string(), transform: if texture.has_uv_transform { of_fbx } else { of_obj } }
    }

    fn is_like(&self, other: &Self) -> bool {
        let names_differ = !self.uv_set.is_empty() && !other.uv_set.is_empty() && self.uv_set != other.uv_set;
        self.transform == other.transform && !names_differ
    }
}

#[derive(PartialEq, Eq, Hash)]
enum ImageKey {
    Embedded(blake3::Hash),
    File(PathBuf),
}

pub struct Materials<'a> {
    input: &'a Input<'a>,
    /// Only for an OBJ file.
    library: Option<&'a Library>,
    /// By a material's number in the file, in the order of the scene's materials.
    known: IndexMap<Option<u32>, Mapping, rustc_hash::FxBuildHasher>,
    known_images: FxHashMap<ImageKey, usize>,
}

/// The file texture behind a map, which may be the first of several layers.
fn texture_of(map: &ufbx::MaterialMap) -> Option<&ufbx::Texture> {
    let texture = map.texture.as_deref()?;
    Some(texture.file_textures.first().map_or(texture, |file| file))
}

fn value_of(map: &ufbx::MaterialMap) -> Option<[f32; 3]> {
    map.has_value.then(|| [map.value_vec4.x, map.value_vec4.y, map.value_vec4.z].map(|value| value as f32))
}

/// The library also derives a roughness from a Phong exponent, but exporters disagree on the range of that.
fn has_true_roughness(source: &ufbx::Material) -> bool {
    use ufbx::ShaderType::{FbxLambert, FbxPhong, Unknown, WavefrontMtl};
    match source.shader_type {
        Unknown | FbxLambert | FbxPhong => false,
        WavefrontMtl => {
            source.element.props.find_prop("Pr").is_some()
                || source.textures.iter().any(|each| each.material_prop == "Pr")
        }
        _ => true,
    }
}

impl<'a> Materials<'a> {
    pub fn new(input: &'a Input<'a>, library: Option<&'a Library>) -> Self {
        Self { input, library, known: IndexMap::default(), known_images: FxHashMap::default() }
    }

    /// The index in the scene of a material, or of the default one, and the mapping of all its textures.
    pub fn get(&mut self, source: Option<&ufbx::Material>, scene: &mut Scene) -> Result<(usize, &Mapping)> {
        let number = source.map(|source| source.element.typed_id);
        if !self.known.contains_key(&number) {
            let (material, mapping) = source.map(|source| self.read(source, scene)).transpose()?.unwrap_or_default();
            scene.materials.push(material);
            self.known.insert(number, mapping);
        }
        let (index, _, mapping) = self.known.get_full(&number).expect("it was just added");
        Ok((index, mapping))
    }

    fn read(&mut self, source: &ufbx::Material, scene: &mut Scene) -> Result<(Material, Mapping)> {
        let in_library = self.library.and_then(|library| library.names.get(source.element.name.parse::<usize>().ok()?));
        let name = in_library.cloned().unwrap_or_else(|| source.element.name.to_string());
        let number = source.element.typed_id as usize;
        let input = self.input;
        let warn = |message| input.warnings.add(message, subject("material", &name, number));
        let pbr = &source.pbr;
        let is_on = |map: &ufbx::MaterialMap| value_of(map).map(|value| value != [0.0; 3]);
        if pbr.emission_color.texture.is_some() {
            warn(warnings::EMISSIVE_TEXTURE);
        } else if is_on(&pbr.emission_color) == Some(true) && is_on(&pbr.emission_factor) != Some(false) {
            warn(warnings::EMISSIVE_FACTOR);
        }
        if pbr.ambient_occlusion.texture.is_some() {
            warn(warnings::OCCLUSION);
        }

        let has_roughness = has_true_roughness(source);
        let is_glossiness = pbr.roughness.texture.is_none() && pbr.glossiness.texture.is_some();
        let mut roughness = texture_of(if is_glossiness { &pbr.glossiness } else { &pbr.roughness });
        if roughness.take_if(|_| !has_roughness).is_some() {
            warn("a map of shininess is dropped, since exporters disagree on what it means");
        }
        let colour = texture_of(&pbr.base_color).or(texture_of(&source.fbx.diffuse_color));
        let normal =
            texture_of(&pbr.normal_map).or(texture_of(&source.fbx.normal_map)).or(texture_of(&source.fbx.bump));
        let metalness = texture_of(&pbr.metalness);

        // The shaders have one UV set, and the first texture decides which.
        let leading = colour.or(normal).or(roughness).or(metalness);
        let mapping = leading.map(Mapping::of).unwrap_or_default();
        let colour_image = self.image_of(colour, scene)?;
        let mut image_if_alike = |texture: Option<&ufbx::Texture>, message| {
            if texture.is_some_and(|texture| !Mapping::of(texture).is_like(&mapping)) {
                warn(message);
                return Ok(None);
            }
            self.image_of(texture, scene)
        };
        let mut surface = Surface {
            normal_image: image_if_alike(normal, warnings::NORMAL_MAPPING)?,
            normal_image_may_be_heights: true,
            roughness_image: image_if_alike(roughness, warnings::METAL_MAPPING)?,
            roughness_form: if is_glossiness { RoughnessForm::InvertedGreen } else { RoughnessForm::Green },
            metalness_image: image_if_alike(metalness, warnings::METAL_MAPPING)?,
            ..Surface::default()
        };

        // An image takes the place of its value, and is not multiplied by it.
        if let Some([value, ..]) =
            value_of(&pbr.roughness).filter(|_| has_roughness && surface.roughness_image.is_none())
        {
            surface.roughness = value;
        }
        let metalness = value_of(&pbr.metalness).map_or(0.0, |[value, ..]| value);
        surface.metalness = if surface.metalness_image.is_some() { 1.0 } else { metalness };
        let factor =
            value_of(&pbr.base_color).or(value_of(&source.fbx.diffuse_color)).filter(|_| colour_image.is_none());
        let colour = Colour { image: colour_image, factor: factor.unwrap_or([1.0; 3]), alpha_test: None };
        let wrap = leading.map(wrap_of).unwrap_or_default();
        Ok((Material { name: name.clone(), number, colour, surface, wrap, is_two_sided: false }, mapping))
    }

    /// The index in the scene of a texture's image. One that is missing only gets a warning.
    fn image_of(&mut self, texture: Option<&ufbx::Texture>, scene: &mut Scene) -> Result<Option<usize>> {
        let Some(texture) = texture else { return Ok(None) };
        let NamedImage { written, path } = self.file_of(texture)?;
        let embedded = (!texture.content.is_empty()).then(|| ImageKey::Embedded(blake3::hash(&texture.content)));
        let Some(key) = embedded.or(path.map(ImageKey::File)) else {
            self.input.warn_of_missing("an image is missing, so its texture is dropped", &written);
            return Ok(None);
        };
        if !self.known_images.contains_key(&key) {
            let (bytes, extension) = match &key {
                ImageKey::Embedded(_) => (texture.content.to_vec(), extension_of(Path::new(&written))),
                ImageKey::File(path) => (self.input.read(path, Kind::Image)?, extension_of(path)),
            };
            scene.images.push(EncodedImage { subject: format!("image `{written}`"), extension, bytes });
        }
        Ok(Some(*self.known_images.entry(key).or_insert(scene.images.len() - 1)))
    }

    /// The file of an embedded image is not looked for.
    fn file_of(&self, texture: &ufbx::Texture) -> Result<NamedImage> {
        let number = texture.relative_filename.parse::<usize>().ok();
        if let Some(image) = self.library.and_then(|library| library.images.get(number?)) {
            return Ok(image.clone());
        }
        let names = [&texture.raw_relative_filename, &texture.raw_absolute_filename].map(|name| text::from_bytes(name));
        let written = names.iter().find(|name| !name.is_empty()).map_or(&*texture.element.name, |name| name);
        let mut path = None;
        for name in &names {
            if path.is_none() && texture.content.is_empty() {
                path = self.input.find_or_beside(name, self.input.folder())?;
            }
        }
        Ok(NamedImage { written: written.to_owned(), path })
    }
}

fn wrap_of(texture: &ufbx::Texture) -> [Wrap; 2] {
    let is_clamped_obj = texture.element.props.find_prop("clamp").is_some_and(|option| option.value_str == "on");
    [texture.wrap_u, texture.wrap_v]
        .map(|mode| if mode == ufbx::WrapMode::Clamp || is_clamped_obj { Wrap::Clamp } else { Wrap::Repeat })
}
