//! From one model file to its sources, in memory.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use fixedbitset::FixedBitSet;
use rayon::prelude::*;

use super::assets::Sources;
use super::dags::{self, Materials, Tree};
use super::input::{self, Input};
use super::lods::StandIn;
use super::mesh::Triangle;
use super::model::{Attachment, Model};
use super::names::Namer;
use super::scene::Scene;
use super::warnings::Warnings;
use super::{Class, Collision, Options, clips, collision, fbx, gltf, levels, limits, lods, textures};
use crate::diagnostic::{Diagnostic, Result, ensure};
use crate::text;

/// The builder keeps this many weights of a vertex.
const KEPT_WEIGHTS: usize = 4;
/// `dynamic_simple` stores a UV in 16 bits, with 4096 for 1.
const MOST_DYNAMIC_UV: f32 = 8.0;
/// With either stock shader, on a rigid or a skin.
const MOST_VERTEX_BYTES: usize = 28;
/// An index takes about a byte once it is encoded.
const TRIANGLE_BYTES: usize = 3;

pub struct Converted {
    pub class: Class,
    /// Of each LOD.
    pub triangle_counts: Vec<usize>,
    pub sources: Sources,
    /// The buffers, images and `.mtl` files that the model names.
    pub named_files: BTreeSet<PathBuf>,
}

pub struct Conversion<'a> {
    /// Absolute.
    pub path: &'a Path,
    /// The value of [`super::ORIGIN_KEY`].
    pub origin: &'a str,
    pub name: &'a str,
    pub options: &'a Options,
    /// Whether the project declares a class.
    pub has_class: &'a (dyn Fn(&str) -> bool + Sync),
    pub warnings: &'a Warnings,
}

impl Conversion<'_> {
    /// `bytes` are those of the file.
    pub fn run(&self, bytes: Vec<u8>) -> Result<Converted> {
        let (mut scene, named_files) = self.read(bytes)?;
        levels::complete(&mut scene.nodes, self.warnings);
        let class = self.options.class.unwrap_or(if scene.is_animated() { Class::DynModel } else { Class::RendInst });
        let mut model = Model::new(&scene, class)?;
        scene.meshes = Vec::new();
        let tree = (class == Class::DynModel).then(|| Tree::new(&scene, &model)).transpose()?;
        self.warn_of_vertices(&scene, &model);

        let used: BTreeSet<usize> = model.lods.iter().flat_map(|lod| dags::materials_of(&model.at_rest, lod)).collect();
        for material in used.iter().map(|&index| &scene.materials[index]) {
            ensure!(material.is_finite(), "{} has a number that is not finite", material.subject());
        }
        let (textures, stand_in) = rayon::join(
            || textures::make(&scene, &used, self.name, self.warnings),
            || lods::generate(&mut model, &scene, self.options.lod_count),
        );
        let textures = textures?;
        self.warn_of_large_buffers(&model);
        let materials = Materials::new(&scene, &textures, self.options.shader.as_deref().unwrap_or(class.shader()));
        let lod_file = |triangles: &Vec<_>| match &tree {
            Some(tree) => tree.dyn_model(&model, triangles, &materials),
            None => dags::rend_inst(&model, triangles, &materials),
        };
        let (lod_files, collision) = rayon::join(
            || model.lods.par_iter().map(lod_file).collect::<Vec<_>>(),
            || self.collision(&model, class, stand_in),
        );
        let lod_files = lod_files.into_iter().collect::<Result<Vec<_>>>()?;

        let mut sources = Sources::new(self.name, self.origin);
        let has_skeleton = tree.is_some() && self.may_make("skeleton");
        sources.add_model(class, lods::ranges(&model).into_iter().zip(lod_files).collect(), has_skeleton);
        if let Some(dag) = collision? {
            sources.add_collision(dag);
        }
        if let Some(tree) = &tree {
            self.add_clips(&scene, tree, &mut sources)?;
        }
        for texture in textures.list {
            sources.add_texture(texture);
        }
        Ok(Converted { class, triangle_counts: model.lods.iter().map(Vec::len).collect(), sources, named_files })
    }

    fn read(&self, bytes: Vec<u8>) -> Result<(Scene, BTreeSet<PathBuf>)> {
        let input = Input::new(self.path, self.warnings, self.options.class != Some(Class::RendInst));
        ensure!(!bytes.is_empty(), "the file is empty");
        let scene = match input::extension_of(self.path).as_str() {
            "fbx" => fbx::read_fbx(&bytes, &input),
            "obj" => fbx::read_obj(&bytes, &input),
            _ => gltf::read(&bytes, &input),
        }?;
        Ok((scene, input.into_named_files()))
    }

    /// Warns if not.
    fn may_make(&self, class: &str) -> bool {
        let is_declared = (self.has_class)(class);
        if !is_declared {
            let message = "assets are left out, since `assets{ types{} }` in application.blk lacks their class";
            self.warnings.add(message, format!("`{class}`"));
        }
        is_declared
    }

    fn collision(&self, model: &Model, class: Class, stand_in: StandIn) -> Result<Option<Vec<u8>>> {
        let usual = if class == Class::RendInst { Collision::Mesh } else { Collision::None };
        let kind = self.options.collision.unwrap_or(usual);
        if kind == Collision::None || !self.may_make("collision") {
            return Ok(None);
        }
        let hull = if kind == Collision::Convex { collision::hull(model) } else { None };
        if kind == Collision::Convex && hull.is_none() {
            let message = "the collision is a mesh, since a flat model has no convex hull";
            self.warnings.add(message, format!("`{}_collision`", self.name));
        }
        let shape = hull.unwrap_or_else(|| collision::mesh(model, stand_in));
        if shape.triangles.is_empty() {
            let error = Diagnostic::error("no triangle is left for a collision");
            return Err(error.with_help("import it with `--collision none`"));
        }
        dags::collision(shape).map(Some)
    }

    fn add_clips(&self, scene: &Scene, tree: &Tree, sources: &mut Sources) -> Result<()> {
        if scene.clips.is_empty() || !self.may_make("a2d") {
            return Ok(());
        }
        let moved = clips::moved_nodes(scene);
        let mut namer = Namer::for_parts();
        for clip in &scene.clips {
            let a2d = clip.to_a2d(scene, &moved, &tree.names).map_err(|error| error.about(clip.subject()))?;
            sources.add_clip(&namer.part(&clip.name, "anim", clip.number), a2d);
        }
        Ok(())
    }

    /// Only a build can tell how well they pack.
    fn warn_of_large_buffers(&self, model: &Model) {
        let size_of_lod = |triangles: &Vec<Triangle>| {
            let mut used = FixedBitSet::with_capacity(model.at_rest.len());
            used.extend(triangles.as_flattened().iter().map(|&corner| corner as usize));
            used.count_ones(..) * MOST_VERTEX_BYTES + triangles.len() * TRIANGLE_BYTES
        };
        let size: usize = model.lods.iter().map(size_of_lod).sum();
        if size >= limits::BUFFER_BYTES {
            let message = "a build fails unless it can pack the vertices and indices of all LODs into 64 MiB";
            self.warnings.add(message, format!("they take about {} before packing", text::byte_size(size as u64)));
        }
    }

    fn warn_of_vertices(&self, scene: &Scene, model: &Model) {
        for piece in &model.pieces {
            let node = &scene.nodes[piece.node];
            if piece.has_colours {
                self.warnings
                    .add("vertex colours (`COLOR_0`) are kept, but the stock shaders ignore them", node.subject());
            }
            if let Attachment::Skin { weight_sets, .. } = &piece.attachment
                && weight_sets.iter().any(|set| set.len() > KEPT_WEIGHTS)
            {
                let message = "some vertices have more than four weights, and a build drops all but the largest four";
                self.warnings.add(message, node.subject());
            }
            let clamped = piece.stored.iter().filter(|vertex| vertex.uv.abs().max_element() > MOST_DYNAMIC_UV);
            for material in clamped.map(|vertex| vertex.material as usize).collect::<BTreeSet<_>>() {
                let message = "some UVs are beyond ±8, where `dynamic_simple` clamps them";
                self.warnings.add(message, scene.materials[material].subject());
            }
        }
    }
}
