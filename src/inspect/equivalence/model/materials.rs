//! A model's materials, from its store or from its description, in one form that can be compared.

use std::collections::BTreeMap;

use crate::blk::Block;
use crate::diagnostic::{Result, bail, ensure};
use crate::formats::model::read::{self, Store};
use crate::formats::shaders::TEXTURE_SLOTS;
use crate::inspect::equivalence::numbers::{TOLERANCE, is_near, near, same, same_trees};

pub struct Material {
    pub shader: String,
    textures: [Option<String>; TEXTURE_SLOTS],
    sides: (bool, bool),
    colours: Vec<f32>,
    /// Of a stored material.
    values: Vec<[u32; 4]>,
    /// Of a described one.
    settings: Block,
}

/// `block` names the part of the description that holds this store's materials.
pub fn of_store(store: &Store, description: Option<&Block>, block: &str) -> Result<Vec<Material>> {
    if store.textures.is_some() {
        return Ok(store.materials.iter().map(stored).collect());
    }
    let Some(description) = description else {
        bail!("its materials are in a description file, and none near the pack has them");
    };
    Ok(all_described(description, block))
}

fn all_described(description: &Block, block: &str) -> Vec<Material> {
    let textures: Vec<_> = description.child("tex").params.iter().filter_map(|param| param.value.as_str()).collect();
    description.child(block).blocks.iter().map(|material| described(material, &textures)).collect()
}

/// The materials of two descriptions, in any order, for a model whose pack is not at hand.
pub fn compare_described(old: &Block, new: &Block) -> Result<()> {
    let has_colours = true;
    for block in ["mat", "matR", "matS"] {
        let (before, now) = (all_described(old, block), all_described(new, block));
        for (materials, others, fate) in [(&before, &now, "gone or changed"), (&now, &before, "new")] {
            let is_lacking =
                |material: &&Material| others.iter().all(|other| material.compare(other, has_colours).is_err());
            if let Some(material) = materials.iter().find(is_lacking) {
                bail!("{} is {fate}", material.label());
            }
        }
    }
    Ok(())
}

fn stored(material: &read::Material) -> Material {
    Material {
        shader: material.shader.clone(),
        textures: material.textures.clone(),
        sides: (material.two_sided, material.real_two_sided),
        colours: material.colours.to_vec(),
        values: material.values.clone(),
        settings: Block::default(),
    }
}

fn described(block: &Block, textures: &[&str]) -> Material {
    let texture = |slot: usize| Some((*textures.get(block.int(&format!("t{slot}"))? as usize)?).to_owned());
    let colour =
        |(key, usual): (&str, [f32; 4])| block.value(key).and_then(|value| value.reals()).unwrap_or(&usual).to_vec();
    let colours = [("diff", [1.0; 4]), ("amb", [1.0; 4]), ("spec", [1.0; 4]), ("emis", [0.0, 0.0, 0.0, 1.0])];
    let lines = block.str("par").unwrap_or_default().lines().filter_map(|line| line.split_once('='));
    let script: BTreeMap<_, _> = lines.map(|(name, value)| (name.trim().to_ascii_lowercase(), value.trim())).collect();
    let mut settings = Block::default();
    for (name, value) in script {
        for part in value.split(',') {
            match part.trim().parse::<f32>() {
                Ok(number) if number.fract() != 0.0 || number.abs() < 1.0 / TOLERANCE => {
                    settings.push(name.as_str(), number)
                }
                // A large whole number is a set of bits.
                _ => settings.push(name.as_str(), part),
            }
        }
    }
    Material {
        shader: block.str("cls").unwrap_or_default().to_owned(),
        textures: std::array::from_fn(texture),
        sides: (block.bool("two_sided") == Some(true), false),
        colours: colours.into_iter().flat_map(colour).collect(),
        values: Vec::new(),
        settings,
    }
}

impl Material {
    /// As a person would know it.
    pub fn label(&self) -> String {
        match self.textures.iter().flatten().next() {
            Some(texture) => format!("material {} with {}", self.shader, texture.trim_end_matches('*')),
            None => format!("material {}", self.shader),
        }
    }

    /// daBuild leaves the colours of a voxel LOD's material unset.
    pub fn compare(&self, new: &Self, has_colours: bool) -> Result<()> {
        same("shader", &self.shader, &new.shader)?;
        for (slot, (before, now)) in self.textures.iter().zip(&new.textures).enumerate() {
            let [before, now] =
                [before, now].map(|name| name.as_deref().map_or("none", |name| name.trim_end_matches('*')));
            ensure!(before == now, "texture {slot}: {before} -> {now}");
        }
        same("two-sided, and really so", self.sides, new.sides)?;
        let names = ["diffuse colour", "ambient colour", "specular colour", "emissive colour", "power"];
        for (name, (before, now)) in
            names.iter().zip(self.colours.chunks(4).zip(new.colours.chunks(4))).filter(|_| has_colours)
        {
            near(name, before, now)?;
        }
        same("number of shader variables", self.values.len(), new.values.len())?;
        for (number, (before, now)) in self.values.iter().zip(&new.values).enumerate() {
            if let Some((&before, &now)) = before.iter().zip(now).find(|&(&before, &now)| !are_alike(before, now)) {
                bail!("shader variable {number}: {} -> {}", shown_word(before), shown_word(now));
            }
        }
        same_trees(&self.settings, &new.settings, TOLERANCE).map_err(|difference| difference.about("script"))
    }
}

/// Whole numbers of any usual size look like no normal float.
fn as_real(word: u32) -> Option<f32> {
    Some(f32::from_bits(word)).filter(|real| real.is_normal() || word == 0)
}

fn are_alike(old: u32, new: u32) -> bool {
    old == new || as_real(old).zip(as_real(new)).is_some_and(|(old, new)| is_near(old, new, TOLERANCE))
}

fn shown_word(word: u32) -> String {
    as_real(word).map_or_else(|| word.cast_signed().to_string(), |real| real.to_string())
}
