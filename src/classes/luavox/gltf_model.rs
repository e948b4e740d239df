//! Models in glTF and GLB. They are checked but not exported, because the engine's server stops on meeting one.

use gltf::{Document, Gltf};

use super::{Context, Input};
use crate::diagnostic::{Diagnostic, Location, Result, ensure};
use crate::formats::json;

/// What a glTF file keeps beside itself.
const COMPANION_ENDINGS: [&str; 4] = [".bin", ".png", ".jpg", ".jpeg"];

pub fn is_gltf(name: &str) -> bool {
    name.ends_with(".gltf") || name.ends_with(".glb")
}

/// For any file among the models that is not JSON.
pub fn leave_out(context: &Context<'_>, key: &str) -> Result<()> {
    if is_gltf(key) {
        read(&context.source()?)?;
    } else if !COMPANION_ENDINGS.iter().any(|ending| key.ends_with(ending)) {
        return Err(Diagnostic::error("the name of a model must end in .json, .gltf or .glb")
            .with_help("rename it, or move it out of the model folder"));
    }
    context.warn(
        Diagnostic::warning("it is left out, because the engine loads only JSON models and stops on any other")
            .with_help("build the shape from cuboids"),
    );
    Ok(())
}

pub fn warn_of_use(context: &Context<'_>, model: &str, at: Location) {
    if is_gltf(model) {
        context.warn(Diagnostic::warning(format!("`{model}` draws nothing, since the engine loads no glTF")).at(at));
    }
}

/// A model that is JSON or damaged passes with any scene.
pub fn check_scene(model: &Context<'_>, scene: u16) -> Result<u16> {
    if is_gltf(model.name())
        && let Ok(document) = read(&model.source()?)
    {
        let count = document.scenes().len();
        ensure!(usize::from(scene) < count, "`{}` has no scene {scene}: it has {count}, counted from 0", model.name());
    }
    Ok(scene)
}

fn read(source: &Input) -> Result<Document> {
    let damaged = |error: gltf::Error| Diagnostic::error(format!("this is no valid glTF model: {error}"));
    let parsed = match source.bytes.starts_with(b"glTF") {
        true => Gltf::from_slice_without_validation(&source.bytes),
        // Our own reader places syntax errors, and accepts a byte order mark.
        false => {
            let text = json::parse(&source.bytes, &source.path, &mut Vec::new())?.to_plain().to_string();
            Gltf::from_slice_without_validation(text.as_bytes())
        }
    };
    let mut root = parsed.map_err(damaged)?.document.into_json();
    // The library's validation indexes with these unchecked, and refuses extensions that it does not know.
    let mut used =
        root.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|primitive| primitive.attributes.values());
    ensure!(
        used.all(|index| index.value() < root.accessors.len()),
        "a mesh of this model names an accessor that it lacks"
    );
    root.extensions_required.clear();
    Document::from_json(root).map_err(damaged)
}
