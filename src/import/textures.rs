//! Packs the images and factors of materials into the two textures that the stock shaders read.

use std::collections::BTreeSet;

use glam::Vec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::decoding::decode;
use super::material::{Colour, EncodedImage, RoughnessForm, Surface, Wrap, linear_to_srgb, srgb_to_linear};
use super::names::Namer;
use super::scene::Scene;
use super::warnings::Warnings;
use crate::diagnostic::{Diagnostic, Result};
use crate::memory;
use crate::pixels::resample::{Edge, Filter, resample};
use crate::pixels::{Image, Linear, Rgba8};

/// The side of a block, and so of a constant.
const LEAST_SIDE: usize = 4;
const WHITE: Rgba8 = [u8::MAX; 4];
/// How far the channels of a grey texel may differ, as they do in a JPEG file.
const GREY_TOLERANCE: u8 = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Colour,
    /// Normal x and y, metalness and smoothness.
    Surface,
}

pub struct Texture {
    /// That of its asset.
    pub name: String,
    pub role: Role,
    pub wrap: [Wrap; 2],
    pub png: Vec<u8>,
}

/// What a material is called, and its textures as indices into [`Textures::list`].
pub struct Look {
    pub name: String,
    pub colour: usize,
    pub surface: usize,
}

pub struct Textures {
    /// No two are equal.
    pub list: Vec<Texture>,
    /// By the material's index in the scene.
    pub looks: FxHashMap<usize, Look>,
}

#[derive(Clone, Copy, PartialEq)]
enum Recipe {
    Colour(Colour),
    Surface(Surface),
}

/// Makes the textures of the `used` materials.
pub fn make(scene: &Scene, used: &BTreeSet<usize>, model_name: &str, warnings: &Warnings) -> Result<Textures> {
    let mut recipes = Vec::new();
    let mut number_of = |recipe: Recipe| {
        recipes.iter().position(|&known| known == recipe).unwrap_or_else(|| {
            recipes.push(recipe);
            recipes.len() - 1
        })
    };
    let materials = used.iter().map(|&index| &scene.materials[index]);
    let recipe_numbers: Vec<_> = materials
        .map(|each| [Recipe::Colour(each.colour), Recipe::Surface(each.surface)].map(&mut number_of))
        .collect();
    let made: Vec<Result<Vec<u8>>> = recipes.par_iter().map(|recipe| recipe.to_png(&scene.images, warnings)).collect();
    let pngs = made.into_iter().collect::<Result<Vec<_>>>()?;
    let hashes: Vec<_> = pngs.iter().map(|png| blake3::hash(png)).collect();

    let mut textures = Textures { list: Vec::new(), looks: FxHashMap::default() };
    let mut written = FxHashMap::default();
    let mut namer = Namer::for_parts();
    for (&index, [colour, surface]) in used.iter().zip(recipe_numbers) {
        let material = &scene.materials[index];
        let name = namer.part(&material.name, "mat", material.number);
        let mut texture_of = |recipe: usize, role: Role, suffix: &str| {
            *written.entry((hashes[recipe], role, material.wrap)).or_insert_with(|| {
                let name = format!("{model_name}_{name}_{suffix}");
                textures.list.push(Texture { name, role, wrap: material.wrap, png: pngs[recipe].clone() });
                textures.list.len() - 1
            })
        };
        let colour = texture_of(colour, Role::Colour, "d");
        let surface = texture_of(surface, Role::Surface, "n");
        textures.looks.insert(index, Look { name, colour, surface });
    }
    Ok(textures)
}

impl Recipe {
    fn to_png(self, images: &[EncodedImage], warnings: &Warnings) -> Result<Vec<u8>> {
        match self {
            Self::Colour(colour) => {
                let image = colour_image(colour, images)?;
                if colour.alpha_test.is_some() {
                    encode(&image, png::ColorType::Rgba)
                } else {
                    encode(&image.map(|[red, green, blue, _]| [red, green, blue]), png::ColorType::Rgb)
                }
            }
            Self::Surface(surface) => encode(&surface_image(surface, images, warnings)?, png::ColorType::Rgba),
        }
    }
}

fn colour_image(colour: Colour, images: &[EncodedImage]) -> Result<Image> {
    let source = colour.image.map(|index| decode(&images[index])).transpose()?;
    let size = size_for(&[&source]);
    let mut image = fit(source, size)?.unwrap_or_else(|| Image::from_fn(size.0, size.1, |_, _| WHITE));
    let [red, green, blue] = colour.factor.map(|factor| table(|value| linear_to_srgb(srgb_to_linear(value) * factor)));
    // The shaders always cut at one half.
    let alpha = table(|value| colour.alpha_test.map_or(1.0, |test| value * test.factor - test.cutoff + 0.5));
    let tables = [red, green, blue, alpha];
    image.update(|texel| std::array::from_fn(|channel| tables[channel][usize::from(texel[channel])]));
    Ok(image)
}

fn surface_image(surface: Surface, images: &[EncodedImage], warnings: &Warnings) -> Result<Image> {
    let decoded = |index: Option<usize>| index.map(|index| decode(&images[index])).transpose();
    let mut normals = decoded(surface.normal_image)?;
    if let Some(index) = surface.normal_image.filter(|_| surface.normal_image_may_be_heights)
        && normals.take_if(|image| is_grey(image)).is_some()
    {
        warnings.add("a bump map is dropped, since it has heights and not normals", &images[index].subject);
    }
    let roughness = decoded(surface.roughness_image)?;
    let is_one_image = surface.metalness_image == surface.roughness_image;
    let metalness = if is_one_image { None } else { decoded(surface.metalness_image)? };

    let size = size_for(&[&normals, &roughness, &metalness]);
    let (normals, roughness, metalness) = (fit(normals, size)?, fit(roughness, size)?, fit(metalness, size)?);
    let metalness = if is_one_image { &roughness } else { &metalness };
    let metalness_of = table(|blue| blue * surface.metalness);
    let smoothness_of = table(|value| match surface.roughness_form {
        RoughnessForm::GlossyAlpha => value * (1.0 - surface.roughness),
        RoughnessForm::InvertedGreen if roughness.is_some() => 1.0 - (1.0 - value) * surface.roughness,
        _ => 1.0 - value * surface.roughness,
    });
    let roughness_channel = if surface.roughness_form == RoughnessForm::GlossyAlpha { 3 } else { 1 };
    Ok(Image::from_fn(size.0, size.1, |x, y| {
        let texel = |image: &Option<Image>| image.as_ref().map(|image| image.texels[y * image.width + x]);
        let normal = texel(&normals).map_or(Vec3::Z, |texel| unpack_normal(texel, surface.normal_scale));
        let rough = texel(&roughness).unwrap_or(WHITE)[roughness_channel];
        let [_, _, blue, _] = texel(metalness).unwrap_or(WHITE);
        // The engine's y runs down the image.
        let [normal_x, normal_y] = [normal.x, -normal.y].map(|value| byte((1.0 + value) / 2.0));
        [normal_x, normal_y, metalness_of[usize::from(blue)], smoothness_of[usize::from(rough)]]
    }))
}

fn unpack_normal([red, green, blue, _]: Rgba8, scale: f32) -> Vec3 {
    let stored = Vec3::new(red.into(), green.into(), blue.into()) * (2.0 / 255.0) - 1.0;
    (stored * Vec3::new(scale, scale, 1.0)).normalize_or(Vec3::Z)
}

fn is_grey(image: &Image) -> bool {
    image.texels.iter().all(|&[red, green, blue, _]| red.abs_diff(green).max(green.abs_diff(blue)) <= GREY_TOLERANCE)
}

/// Values outside 0 to 1 are clamped.
fn byte(value: f32) -> u8 {
    (value * 255.0 + 0.5) as u8
}

/// What a function of 0 to 1 makes of each byte.
fn table(function: impl Fn(f32) -> f32) -> [u8; 256] {
    std::array::from_fn(|index| byte(function(index as f32 / 255.0)))
}

/// The greatest width and height, each at the nearest power of two, without which BC7 gets no mips.
fn size_for(sources: &[&Option<Image>]) -> (usize, usize) {
    let side = |side_of: fn(&Image) -> usize| {
        let side = sources.iter().copied().flatten().map(side_of).fold(LEAST_SIDE, usize::max);
        let above = side.next_power_of_two();
        if above - side <= side - above / 2 { above } else { above / 2 }
    };
    (side(|image| image.width), side(|image| image.height))
}

fn fit(image: Option<Image>, size: (usize, usize)) -> Result<Option<Image>> {
    let Some(image) = image else { return Ok(None) };
    if image.size() == size {
        return Ok(Some(image));
    }
    memory::check_fits((size.0 * size.1 * size_of::<Linear>()) as u64)?;
    let resized = resample(&image, |texel| texel.map(f32::from), size, Filter::Box, Edge::Clamp);
    Ok(Some(resized.map(|texel| texel.map(|value| (value + 0.5) as u8))))
}

fn encode<const CHANNELS: usize>(image: &Image<[u8; CHANNELS]>, colour_type: png::ColorType) -> Result<Vec<u8>> {
    let failed = |error: png::EncodingError| Diagnostic::error(format!("cannot make a PNG file: {error}"));
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, image.width as u32, image.height as u32);
    encoder.set_color(colour_type);
    // The next level would take longer than all the rest of an import.
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header().map_err(failed)?;
    writer.write_image_data(image.texels.as_flattened()).map_err(failed)?;
    writer.finish().map_err(failed)?;
    Ok(file)
}
