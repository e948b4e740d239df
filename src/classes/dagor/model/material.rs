//! A material before it meets its shader.

use super::keys;
use super::script::Script;
use crate::blk::Block;
use crate::formats::dag;
use crate::formats::shaders::TEXTURE_SLOTS;

const BLACK: [i32; 3] = [0; 3];
const ASSET_NAME: &str = "$(ASSET_NAME)";

/// Equal materials count as one, whatever they are called.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Material {
    pub shader: String,
    pub script: String,
    /// Diffuse, ambient, specular and emissive, with 255 for 1.
    colours: [[i32; 3]; 4],
    power_bits: u32,
    pub two_sided: bool,
    /// Asset names, each followed by `*`.
    pub textures: [Option<String>; TEXTURE_SLOTS],
}

impl Material {
    /// `texture` gives the final name of each file.
    pub fn from_scene(source: &dag::Material, texture: impl Fn(&str) -> Option<String>) -> Self {
        Self {
            shader: source.shader_class.clone(),
            script: source.script.clone(),
            colours: [source.diffuse, source.ambient, source.specular, source.emissive].map(|rgb| rgb.map(i32::from)),
            power_bits: source.specular_power.to_bits(),
            two_sided: source.two_sided,
            textures: source.textures.each_ref().map(|file| texture(file.as_ref()?)),
        }
    }

    /// From an override, or from a proxymat, whose texture names may stand on the name of the `model`.
    pub fn from_block(block: &Block, model: Option<&str>) -> Self {
        let specular = keys::SPECULAR.get(block);
        let power = if specular == BLACK { 0.0 } else { keys::POWER.get(block) };
        let slots = if keys::SIXTEEN_TEXTURES.get(block) { TEXTURE_SLOTS } else { TEXTURE_SLOTS / 2 };
        let texture = |slot: usize| {
            let (file, _) = keys::TEXTURE.with_ending(block, slot).filter(|_| slot < slots)?;
            let file = file.replace(ASSET_NAME, model.unwrap_or(ASSET_NAME));
            asset_name(&file).map(|name| format!("{name}*"))
        };
        Self {
            shader: keys::SHADER.get(block).to_owned(),
            script: keys::SCRIPT_LINE.all(block).map(|(line, _)| line).collect::<Vec<_>>().join("\n"),
            colours: [keys::DIFFUSE.get(block), keys::AMBIENT.get(block), specular, keys::EMISSIVE.get(block)],
            power_bits: power.to_bits(),
            two_sided: keys::TWO_SIDED.get(block),
            textures: std::array::from_fn(texture),
        }
    }

    pub fn colours(&self) -> [[f32; 4]; 4] {
        self.colours.map(|[red, green, blue]| [red, green, blue, 255].map(|value| value as f32 / 255.0))
    }

    pub fn power(&self) -> f32 {
        f32::from_bits(self.power_bits)
    }

    /// Whether each face gets a copy that looks the other way.
    pub fn has_back_faces(&self) -> bool {
        Script(&self.script).flag("real_two_sided")
    }

    /// The proxymat that the shader name stands for, if it does.
    pub fn proxymat(&self) -> Option<&str> {
        proxymat_in(&self.shader)
    }
}

pub fn proxymat_in(shader: &str) -> Option<&str> {
    asset_name([":proxymat", ".proxymat.blk"].iter().find_map(|suffix| shader.strip_suffix(suffix))?)
}

/// A file's name without its folders, its extension of 3 or 4 characters, and any `*` or `?` fields.
pub fn asset_name(file: &str) -> Option<&str> {
    let name = file.split('?').next()?.rsplit(['/', '\\']).next()?;
    let has_dot_before =
        |length: usize| name.len().checked_sub(length + 1).filter(|&at| at > 0 && name.as_bytes()[at] == b'.');
    let name = &name[..has_dot_before(3).or_else(|| has_dot_before(4)).unwrap_or(name.len())];
    Some(name.strip_suffix('*').unwrap_or(name)).filter(|name| !name.is_empty())
}
