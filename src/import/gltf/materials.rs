//! Reads the materials that meshes use, with their images.

use glam::{DAffine2, DVec2};
use rustc_hash::FxHashMap;

use super::buffers::Buffers;
use super::document::{self, TextureUse};
use super::uri::Uri;
use crate::diagnostic::{Result, bail};
use crate::files;
use crate::import::input::{Input, Kind, extension_of};
use crate::import::material::{AlphaTest, Colour, EncodedImage, Material, RoughnessForm, Surface, Wrap};
use crate::import::scene::Scene;
use crate::import::warnings::{self, subject};

const CLAMP_TO_EDGE: u32 = 33071;
const MIRRORED_REPEAT: u32 = 33648;
const USUAL_CUTOFF: f32 = 0.5;

/// Where a texture takes its coordinates from.
#[derive(Clone, Copy, PartialEq, Default)]
pub struct Mapping {
    pub uv_set: usize,
    pub transform: DAffine2,
}

impl Mapping {
    fn of(texture: &TextureUse) -> Self {
        let given = &texture.extensions.transform;
        let scale = given.scale.map_or(DVec2::ONE, DVec2::from);
        Self {
            uv_set: given.tex_coord.unwrap_or(texture.tex_coord),
            // The angle turns counter-clockwise on an image whose v runs down.
            transform: DAffine2::from_scale_angle_translation(scale, -given.rotation, given.offset.into()),
        }
    }
}

/// What glTF's two ways to describe a material have in common.
struct Shading<'a> {
    colour_factor: Option<[f32; 4]>,
    colour_texture: Option<&'a TextureUse>,
    surface_texture: Option<&'a TextureUse>,
    roughness_form: RoughnessForm,
    roughness: f32,
    metalness: f32,
}

impl<'a> Shading<'a> {
    /// Where a material has a colour in both ways, its author has already converted it to the usual one.
    fn of(material: &'a document::Material) -> Self {
        let pbr = &material.pbr_metallic_roughness;
        match &material.extensions.specular_glossiness {
            Some(glossy) if pbr.base_color_factor.is_none() && pbr.base_color_texture.is_none() => Self {
                colour_factor: glossy.diffuse_factor,
                colour_texture: glossy.diffuse_texture.as_ref(),
                surface_texture: glossy.specular_glossiness_texture.as_ref(),
                roughness_form: RoughnessForm::GlossyAlpha,
                roughness: 1.0 - glossy.glossiness_factor.unwrap_or(1.0),
                metalness: 0.0,
            },
            _ => Self {
                colour_factor: pbr.base_color_factor,
                colour_texture: pbr.base_color_texture.as_ref(),
                surface_texture: pbr.metallic_roughness_texture.as_ref(),
                roughness_form: RoughnessForm::Green,
                roughness: pbr.roughness_factor.unwrap_or(1.0),
                metalness: pbr.metallic_factor.unwrap_or(1.0),
            },
        }
    }
}

pub struct Materials<'a> {
    buffers: &'a Buffers<'a>,
    input: &'a Input<'a>,
    /// By a material's number in the document, its index in the scene and its mapping.
    known: FxHashMap<Option<usize>, (usize, Mapping)>,
    known_images: FxHashMap<usize, usize>,
}

impl<'a> Materials<'a> {
    /// Fails if any image's file is missing.
    pub fn new(buffers: &'a Buffers<'a>, input: &'a Input<'a>) -> Result<Self> {
        for (number, image) in buffers.document.images.items.iter().enumerate() {
            if let Some(uri) = &image.uri {
                Uri::resolve(uri, input).map_err(|error| error.about(format_args!("image {number}")))?;
            }
        }
        Ok(Self { buffers, input, known: FxHashMap::default(), known_images: FxHashMap::default() })
    }

    /// The index in the scene of a material, or of the default one, and the mapping of all its textures.
    pub fn get(&mut self, number: Option<usize>, scene: &mut Scene) -> Result<(usize, Mapping)> {
        if let Some(&known) = self.known.get(&number) {
            return Ok(known);
        }
        let list = &self.buffers.document.materials;
        let (material, mapping) = match number {
            Some(number) => self.read(list.get(number)?, number, scene)?,
            None => self.read(&document::Material::default(), list.items.len(), scene)?,
        };
        self.known.insert(number, (scene.materials.len(), mapping));
        scene.materials.push(material);
        Ok(self.known[&number])
    }

    fn read(&mut self, source: &document::Material, number: usize, scene: &mut Scene) -> Result<(Material, Mapping)> {
        let name = source.name.clone().unwrap_or_default();
        let input = self.input;
        let warn = |message| input.warnings.add(message, subject("material", &name, number));
        let pbr = Shading::of(source);
        let [red, green, blue, alpha] = pbr.colour_factor.unwrap_or([1.0; 4]);
        let alpha_test = match source.alpha_mode.as_deref().unwrap_or("OPAQUE") {
            "OPAQUE" => None,
            "MASK" => Some(AlphaTest { factor: alpha, cutoff: source.alpha_cutoff.unwrap_or(USUAL_CUTOFF) }),
            "BLEND" => {
                warn("the alpha mode `BLEND` becomes an alpha test, since the stock shaders cannot blend");
                // With the factor, a tinted pane would vanish.
                Some(AlphaTest { factor: 1.0, cutoff: USUAL_CUTOFF })
            }
            other => bail!("material {number} has the unknown alpha mode `{other}`"),
        };
        if source.emissive_texture.is_some() {
            warn(warnings::EMISSIVE_TEXTURE);
        }
        if source.emissive_factor != [0.0; 3] {
            warn(warnings::EMISSIVE_FACTOR);
        }
        if source.occlusion_texture.is_some() {
            warn(warnings::OCCLUSION);
        }

        // The shaders have one UV set, and the first texture decides which.
        let colour = pbr.colour_texture;
        let leading = colour.or(source.normal_texture.as_ref()).or(pbr.surface_texture);
        let mapping = leading.map(Mapping::of).unwrap_or_default();
        let is_kept = |texture: &TextureUse, message| {
            let is_alike = Mapping::of(texture) == mapping;
            if !is_alike {
                warn(message);
            }
            is_alike
        };
        let normal = source.normal_texture.as_ref().filter(|each| is_kept(each, warnings::NORMAL_MAPPING));
        let metal = pbr.surface_texture.filter(|each| is_kept(each, warnings::METAL_MAPPING));

        let metal_image = self.image_of(metal, scene)?;
        let material = Material {
            name: name.clone(),
            number,
            colour: Colour { image: self.image_of(colour, scene)?, factor: [red, green, blue], alpha_test },
            surface: Surface {
                normal_image: self.image_of(normal, scene)?,
                normal_scale: normal.and_then(|normal| normal.scale).unwrap_or(1.0),
                roughness_image: metal_image,
                roughness_form: pbr.roughness_form,
                roughness: pbr.roughness,
                metalness_image: metal_image,
                metalness: pbr.metalness,
                ..Surface::default()
            },
            wrap: leading.map(|texture| self.wrap_of(texture)).transpose()?.unwrap_or_default(),
            is_two_sided: source.double_sided,
        };
        Ok((material, mapping))
    }

    fn wrap_of(&self, texture: &TextureUse) -> Result<[Wrap; 2]> {
        let document = self.buffers.document;
        let Some(number) = document.textures.get(texture.index)?.sampler else { return Ok(Default::default()) };
        let sampler = document.samplers.get(number)?;
        Ok([sampler.wrap_s, sampler.wrap_t].map(|code| match code {
            Some(CLAMP_TO_EDGE) => Wrap::Clamp,
            Some(MIRRORED_REPEAT) => Wrap::Mirror,
            _ => Wrap::Repeat,
        }))
    }

    /// The index in the scene of a texture's image.
    fn image_of(&mut self, texture: Option<&TextureUse>, scene: &mut Scene) -> Result<Option<usize>> {
        let Some(texture) = texture else { return Ok(None) };
        let Some(number) = self.buffers.document.textures.get(texture.index)?.source else {
            let message = "a texture is dropped, since it has no PNG or JPEG image";
            self.input.warnings.add(message, format!("texture {}", texture.index));
            return Ok(None);
        };
        if !self.known_images.contains_key(&number) {
            scene.images.push(self.read_image(number).map_err(|error| error.about(format_args!("image {number}")))?);
        }
        Ok(Some(*self.known_images.entry(number).or_insert(scene.images.len() - 1)))
    }

    fn read_image(&self, number: usize) -> Result<EncodedImage> {
        let image = self.buffers.document.images.get(number)?;
        // The content decides the format. The extension only shapes the message for one that is damaged.
        let mut encoded = EncodedImage {
            subject: subject("image", image.name.as_deref().unwrap_or_default(), number),
            extension: "png".to_owned(),
            bytes: Vec::new(),
        };
        match (&image.uri, image.buffer_view) {
            (Some(written), _) => {
                let uri = Uri::resolve(written, self.input)?;
                encoded.bytes = uri.read(self.input, Kind::Image)?;
                if let Uri::File(path) = uri {
                    encoded.subject =
                        subject("image", &files::name_as_text(path.file_name().unwrap_or_default()), number);
                    encoded.extension = extension_of(&path);
                }
            }
            (None, Some(view)) => encoded.bytes = self.buffers.view(view)?.to_vec(),
            (None, None) => bail!("it has neither a `uri` nor a `bufferView`"),
        }
        Ok(encoded)
    }
}
