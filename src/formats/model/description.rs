//! Materials as they stand in a description file.

use super::store::Textures;
use super::{Lod, Material};
use crate::blk::{Block, write};
use crate::formats::shaders::{MaterialColour, Value};

const WHITE: [f32; 4] = [1.0; 4];
const BLACK: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
/// Each key with its colour, and the value at which it is left out.
const COLOURS: [(&str, MaterialColour, [f32; 4]); 4] = [
    ("diff", MaterialColour::Diffuse, WHITE),
    ("spec", MaterialColour::Specular, WHITE),
    ("emis", MaterialColour::Emissive, BLACK),
    ("amb", MaterialColour::Ambient, WHITE),
];

pub fn textures(textures: &Textures<'_>) -> Block {
    let mut block = Block::named("tex");
    textures.written_names().for_each(|name| block.push("tex", name));
    block
}

pub fn materials(name: &str, materials: &[Material], textures: &Textures<'_>) -> Block {
    Block { blocks: materials.iter().map(|each| material(each, textures)).collect(), ..Block::named(name) }
}

pub fn texture_scales<T>(lods: &[Lod<T>]) -> Block {
    let mut block = Block::named("texScale_data");
    lods.iter().enumerate().for_each(|(number, lod)| block.push(format!("texScale{number}"), lod.texture_scale));
    block
}

fn material(material: &Material, textures: &Textures<'_>) -> Block {
    let mut block = Block::named("mat");
    block.push("cls", material.shader.as_str());
    block.push("par", script(material));
    for (key, colour, usual) in COLOURS {
        if material.colours[colour as usize] != usual {
            block.push(key, material.colours[colour as usize]);
        }
    }
    if material.two_sided {
        block.push("two_sided", true);
    }
    for (slot, name) in material.textures.iter().enumerate() {
        if let Some(number) = textures.number(name.as_deref()) {
            block.push(format!("t{slot}"), number);
        }
    }
    block
}

fn script(material: &Material) -> String {
    let line = |(name, position): &(String, usize)| match material.values[*position] {
        Value::Int(int) => Some(format!("{name}={int}")),
        Value::Real(real) => Some(format!("{name}={}", write::six_digits(real))),
        Value::Colour(colour) => Some(format!("{name}={}", colour.map(write::six_digits).join(","))),
        Value::Texture | Value::Sampler(_) => None,
    };
    let flag = material.real_two_sided.then(|| "real_two_sided=1".to_owned());
    material.named_values.iter().filter_map(line).chain(flag).collect::<Vec<_>>().join("\n")
}
