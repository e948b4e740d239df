//! One LOD's scene, read and reduced to the meshes that are drawn.

use std::path::PathBuf;

use super::keys;
use super::material::Material;
use super::pieces::{self, Piece};
use super::rules::{Applied, Rules};
use super::settings::{LodSettings, Settings};
use crate::classes::Input;
use crate::classes::dagor::resource::{read_scene, required_asset};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::dag::{Detail, Scene};

const IMPOSTOR_SHADERS: [&str; 2] = ["rendinst_impostor", "rendinst_baked_impostor"];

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
        let mut scene = read_scene(&input, Detail::Everything)?;
        let Input { path, bytes } = input;
        drop(bytes);
        let Applied { materials, references } = rules.apply(&scene, lod, &path)?;
        for reference in references {
            required_asset(settings.context, &reference.name.unwrap_or_default(), reference.class, reference.at)?;
        }
        let pieces = pieces::collect(&mut scene, settings);
        let lod = Self { path, range: lod.range, scene, materials };
        pieces
            .iter()
            .try_for_each(|piece| lod.refuse_unsupported(piece).map_err(|error| lod.locate(piece.node, error)))?;
        Ok((lod, pieces))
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

    fn refuse_unsupported(&self, piece: &Piece) -> Result<()> {
        for (key, what) in [(keys::BILLBOARD, "billboards"), (keys::POINT_CLOUD, "point clouds")] {
            if key.get(&piece.script) {
                return Err(Diagnostic::unsupported(format!("{what} (`{}:b` in the node's script)", key.key.name)));
            }
        }
        let mut shaders = piece.materials.iter().filter_map(|&number| self.material(number)).map(|each| &each.shader);
        match shaders.find(|shader| IMPOSTOR_SHADERS.iter().any(|name| shader.contains(name))) {
            Some(shader) => Err(Diagnostic::unsupported(format!("impostors (the shader `{shader}`)"))),
            None => Ok(()),
        }
    }
}
