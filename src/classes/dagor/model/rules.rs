//! What the settings do to a scene's materials: texture names, overrides, proxymats, remapping and `processMat{}`.

use std::path::Path;

use indexmap::IndexSet;

use super::material::{Material, asset_name};
use super::settings::{LodSettings, Settings};
use super::{edits, keys};
use crate::blk::Block;
use crate::classes::Reference;
use crate::classes::keys::{Child, Defaulted, Optional, Text};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::formats::dag::Scene;
use crate::formats::shaders::TEXTURE_SLOTS;
use crate::pattern::{Case, Pattern, Room};
use crate::text;

pub const TEXTURE: &str = "tex";
pub const PROXYMAT: &str = "proxymat";

pub struct Rules<'a> {
    settings: &'a Settings<'a>,
    allowed: Option<Pattern>,
    denied: Option<Pattern>,
    texture_rules: Vec<TextureRule<'a>>,
}

/// A block of `processMat{}`.
struct TextureRule<'a> {
    shader: Pattern,
    script: Pattern,
    texture: Pattern,
    from_slot: usize,
    to_slot: usize,
    replacement: &'a str,
}

pub struct Applied {
    /// One for each material of the scene. `None` for one that no node lists, or whose proxymat is missing.
    pub materials: Vec<Option<Material>>,
    /// The assets that must exist.
    pub references: Vec<Reference>,
}

/// Classes and names.
type Needed = IndexSet<(&'static str, String)>;

impl<'a> Rules<'a> {
    pub fn new(settings: &'a Settings<'a>) -> Result<Self> {
        let filter = |key: Child| {
            let block = key.get(keys::REMAP_SHADERS.get(settings.common));
            let compile = |written| Pattern::new(written, Case::Exact, keys::SHADER_PATTERN.at(block));
            keys::SHADER_PATTERN.get(block).map(compile).transpose()
        };
        let blocks =
            [settings.class, settings.asset].into_iter().flat_map(|block| &keys::TEXTURE_RULES.get(block).blocks);
        let texture_rules = blocks.map(TextureRule::read).collect::<Result<_>>()?;
        Ok(Self {
            settings,
            allowed: filter(keys::ALLOWED_SHADERS)?,
            denied: filter(keys::DENIED_SHADERS)?,
            texture_rules,
        })
    }

    pub fn apply(&self, scene: &Scene, lod: &LodSettings<'_>, path: &Path) -> Result<Applied> {
        let names = scene.textures.iter().filter_map(|file| self.texture_asset(file));
        let mut needed: Needed = names.map(|name| (TEXTURE, name)).collect();
        let mut materials = vec![None; scene.materials.len()];
        for &number in scene.nodes.iter().flat_map(|node| &node.materials).flatten() {
            let texture = |file: &str| self.texture_asset(file).as_deref().map(final_name);
            materials[number].get_or_insert_with(|| Material::from_scene(&scene.materials[number], texture));
        }
        for block in &lod.overrides.blocks {
            let Some(name) = keys::MATERIAL_NAME.get(block) else {
                return Err(Diagnostic::error("a material override needs `name:t`").at(block.at));
            };
            let first = scene.materials.iter().position(|material| material.name == name);
            if let Some(material) = first.and_then(|number| materials[number].as_mut()) {
                *material = Material::from_block(block, None);
            }
        }
        for (material, source) in materials.iter_mut().zip(&scene.materials) {
            let located = |error: Diagnostic| error.about(format_args!("material `{}`", source.name)).in_file(path);
            *material = material
                .take()
                .map_or(Ok(None), |material| self.finish(material, lod, &mut needed))
                .map_err(located)?;
        }

        let at = Some(Location::of_file(path));
        let is_checked = |&(class, _): &(&str, String)| class != TEXTURE || !self.settings.is_stripped;
        let reference =
            |(class, name): (_, String)| Reference { external: class == TEXTURE, ..Reference::input(&name, class, at) };
        Ok(Applied { materials, references: needed.into_iter().filter(is_checked).map(reference).collect() })
    }

    fn texture_asset(&self, file: &str) -> Option<String> {
        let prefix = keys::TEXTURE_PREFIX.get(self.settings.asset);
        let suffix = keys::TEXTURE_SUFFIX.get(self.settings.asset);
        asset_name(file).map(|name| format!("{prefix}{name}{suffix}"))
    }

    /// Follows renames and proxymats until neither applies. `None` if the faces are left out, or a proxymat is missing.
    fn resolve(&self, mut material: Material, needed: &mut Needed) -> Result<Option<Material>> {
        let Settings { context, asset, common, .. } = self.settings;
        let renames = keys::REMAP_SHADERS.get(common);
        let mut passed = IndexSet::new();
        loop {
            let shader = material.shader.clone();
            match keys::NEW_SHADER.last_with_ending(renames, &shader) {
                Some("") => return Ok(None),
                Some(renamed) if renamed != shader => material.shader = renamed.to_owned(),
                _ => {
                    let Some(name) = material.proxymat().filter(|_| keys::ALLOW_PROXYMAT.get(asset)) else { break };
                    needed.insert((PROXYMAT, name.to_owned()));
                    let Some(proxymat) = context.asset(name, PROXYMAT) else { return Ok(None) };
                    material = Material::from_block(proxymat.settings(), Some(context.name()));
                    let textures = material.textures.iter().flatten();
                    needed.extend(textures.map(|name| (TEXTURE, name.trim_end_matches('*').to_owned())));
                }
            }
            passed.insert(shader);
            if passed.contains(&material.shader) {
                let circle = Vec::from_iter(passed).join("` to `");
                return Err(Diagnostic::error(format!(
                    "its shader leads in a circle: `{circle}` to `{}`",
                    material.shader
                ))
                .with_related("the renames are", renames.at)
                .with_help("let `remapShaders{}` and each proxymat's `class:t` end at a real shader"));
            }
        }
        Ok(Some(material))
    }

    fn finish(&self, material: Material, lod: &LodSettings<'_>, needed: &mut Needed) -> Result<Option<Material>> {
        let Some(mut material) = self.resolve(material, needed)? else { return Ok(None) };
        if self.settings.model.is_static() {
            edits::apply(&mut material, self.settings, lod);
        }
        self.check_allowed(&material.shader)?;
        for rule in &self.texture_rules {
            if let Some(file) = rule.new_texture(&material)? {
                let name = self.texture_asset(&file);
                material.textures[rule.to_slot] = name.as_deref().map(final_name);
                needed.extend(name.map(|name| (TEXTURE, name)));
            }
        }
        Ok(Some(material))
    }

    fn check_allowed(&self, shader: &str) -> Result<()> {
        for (key, pattern, must_match) in
            [(keys::ALLOWED_SHADERS.name, &self.allowed, true), (keys::DENIED_SHADERS.name, &self.denied, false)]
        {
            if let Some(pattern) = pattern.as_ref().filter(|_| !shader.is_empty())
                && matches(pattern, shader)? != must_match
            {
                return Err(Diagnostic::error(format!(
                    "a {} may not use the shader `{shader}`",
                    self.settings.model.class().name
                ))
                .with_related(format!("`{key}` forbids it"), pattern.at)
                .with_help("give the material another shader, or rename this one in `remapShaders{}`"));
            }
        }
        Ok(())
    }
}

fn final_name(asset: &str) -> String {
    format!("{}*", asset.to_ascii_lowercase())
}

fn matches(pattern: &Pattern, subject: &str) -> Result<bool> {
    Ok(pattern.search(&text::to_bytes(subject))?.is_some())
}

impl<'a> TextureRule<'a> {
    fn read(block: &'a Block) -> Result<Self> {
        let pattern = |key: Defaulted<Text>| Pattern::new(key.get(block), Case::Ignore, key.at(block));
        let lacks = |what: String| Diagnostic::error(format!("a block of `processMat{{}}` needs {what}")).at(block.at);
        let slot = |key: Optional<i32>| {
            let slot = key.get(block).and_then(|slot| usize::try_from(slot).ok()).filter(|&slot| slot < TEXTURE_SLOTS);
            slot.ok_or_else(|| lacks(format!("`{}:i` from 0 to 15", key.name)))
        };
        Ok(Self {
            shader: Pattern::new(&block.name, Case::Ignore, block.at)?,
            script: pattern(keys::SCRIPT_PATTERN)?,
            texture: pattern(keys::TEXTURE_PATTERN)?,
            from_slot: slot(keys::FROM_SLOT)?,
            to_slot: slot(keys::TO_SLOT)?,
            replacement: keys::REPLACEMENT.get(block),
        })
    }

    /// The file for the target slot, if the rule applies. An empty name empties the slot.
    fn new_texture(&self, material: &Material) -> Result<Option<String>> {
        if !matches(&self.shader, &material.shader)? || !matches(&self.script, &material.script)? {
            return Ok(None);
        }
        let Some(source) = &material.textures[self.from_slot] else { return Ok(Some(String::new())) };
        let source = text::to_bytes(source);
        let Some(found) = self.texture.search(&source)? else { return Ok(None) };
        Ok(Some(found.expand(self.replacement, &mut Room::default())?.into()))
    }
}
