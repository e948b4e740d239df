//! One LOD's scene, read and reduced to the meshes that are drawn.

use std::path::PathBuf;

use super::material::Material;
use super::pieces::{self, Piece};
use super::rules::{Applied, Rules, TEXTURE};
use super::settings::{LodSettings, Settings};
use crate::classes::Input;
use crate::classes::dagor::resource::{read_scene, required_asset};
use crate::classes::keys::check_scripts;
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::dag::{Detail, Scene};

pub struct Lod {
    pub path: PathBuf,
    pub range: f32,
    /// Only the nodes that are not drawn still have their objects.
    pub scene: Scene,
    /// One for each material of the scene.
    pub materials: Vec<Option<Material>>,
}

impl Lod {
    pub fn load(settings: &Settings<'_>, rules: &Rules<'_>, lod: &LodSettings<'_>) -> Result<(Self, Vec<Piece>)> {
        let input = settings.context.read_file(&lod.file).map_err(|error| error.at(lod.at))?;
        let scene = read_scene(&input, Detail::Everything)?;
        let Input { path, bytes } = input;
        drop(bytes);
        check_scripts(&scene, &path, &super::keys::NODE_KEYS)?;
        Self::of_scene(settings, rules, lod, scene, path)
    }

    pub fn of_scene(
        settings: &Settings<'_>,
        rules: &Rules<'_>,
        lod: &LodSettings<'_>,
        mut scene: Scene,
        path: PathBuf,
    ) -> Result<(Self, Vec<Piece>)> {
        let Applied { materials, references } = rules.apply(&scene, lod, &path)?;
        for reference in references {
            let name = reference.name.unwrap_or_default();
            // Only its name is stored, so a texture may be one of a pack built elsewhere.
            if reference.class != TEXTURE || settings.context.stored_name(&name, TEXTURE).is_none() {
                required_asset(settings.context, &name, reference.class, reference.at)?;
            }
        }
        let pieces = pieces::collect(&mut scene, settings);
        Ok((Self { path, range: lod.range, scene, materials }, pieces))
    }

    /// `None` for an empty slot.
    pub fn material(&self, number: u16) -> Option<&Material> {
        self.materials.get(usize::from(number))?.as_ref()
    }

    /// Puts the file and a node's name into a message.
    pub fn locate(&self, node: usize, diagnostic: Diagnostic) -> Diagnostic {
        match node {
            pieces::ROOT => diagnostic.in_file(&self.path),
            _ => diagnostic.about(format_args!("node `{}`", self.scene.nodes[node].name)).in_file(&self.path),
        }
    }
}
