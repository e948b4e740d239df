//! Turns glTF, FBX and OBJ files into ordinary sources: `.dag` scenes, images, `.a2d` clips and explicit assets.
//!
//! `gltf` and `fbx` read a file into a `scene`. `convert` makes the sources of that, and `batch` writes them.

mod assets;
mod batch;
mod clips;
mod collision;
mod convert;
mod coverage;
mod dags;
mod decoding;
mod destination;
mod fbx;
mod gltf;
mod input;
mod levels;
mod limits;
mod lods;
mod material;
mod mesh;
mod model;
mod names;
mod scene;
mod skin;
mod staging;
mod textures;
mod transaction;
mod warnings;

use std::path::Path;

pub use batch::{Imported, Request, run};
pub use destination::existing_part;
pub use limits::LODS as MAX_LODS;
pub use names::{plain as plain_name, why_unfit as why_unfit_name};

use crate::files;

const EXTENSIONS: [&str; 4] = ["glb", "gltf", "fbx", "obj"];
/// In the `.folder.blk` beside a model's scenes, the file that they were made from: its path from the model's
/// folder if it lies among the sources, and else its name.
pub const ORIGIN_KEY: &str = "imported_from";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    RendInst,
    DynModel,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Collision {
    None,
    Mesh,
    Convex,
}

/// `None` leaves a choice to the file and its class.
pub struct Options {
    pub class: Option<Class>,
    pub shader: Option<String>,
    /// The most to make, with LOD 0.
    pub lod_count: usize,
    pub collision: Option<Collision>,
}

impl Class {
    pub fn name(self) -> &'static str {
        match self {
            Self::RendInst => "rendInst",
            Self::DynModel => "dynModel",
        }
    }

    fn shader(self) -> &'static str {
        match self {
            Self::RendInst => "rendinst_simple",
            Self::DynModel => "dynamic_simple",
        }
    }
}

pub fn is_model_file(path: &Path) -> bool {
    EXTENSIONS.contains(&input::extension_of(path).as_str())
}

/// The name that a file's model gets unless another is chosen. It may be empty.
pub fn default_name(path: &Path) -> String {
    names::plain(&files::name_as_text(path.file_stem().unwrap_or_default()))
}

/// Converts a file in memory, for the fuzzer.
#[cfg(test)]
pub fn convert_only(path: &Path, bytes: &[u8], options: &Options) -> crate::diagnostic::Result<()> {
    let warnings = &warnings::Warnings::default();
    let conversion =
        convert::Conversion { path, origin: "model", name: "model", options, has_class: &|_| true, warnings };
    for (file, bytes) in conversion.run(bytes.to_vec())?.sources.data {
        if file.ends_with(".dag") {
            crate::formats::dag::Scene::read(&bytes, crate::formats::dag::Detail::Everything).expect("it reads back");
        } else if file.ends_with(".a2d") {
            crate::formats::a2d::Animation::read(&bytes).expect("it reads back");
        }
    }
    Ok(())
}
