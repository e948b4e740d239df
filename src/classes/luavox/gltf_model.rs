//! Models in glTF and GLB. They are checked but not exported, because the engine's server stops on meeting one.

use gltf::json::Root;

use super::{Context, Input};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Location, Result, ensure};
use crate::formats;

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
            .with_code(Code::LeftOut)
            .with_help("build the shape from cuboids"),
    );
    Ok(())
}

pub fn report_use(context: &Context<'_>, model: &str, at: Location) {
    if is_gltf(model) {
        let error = Diagnostic::error(format!("`{model}` would draw nothing, since the engine loads no glTF"));
        context.report(error.at(at).with_help("build the shape from cuboids in a JSON model"));
    }
}

/// A model that is JSON or damaged passes with any scene.
pub fn check_scene(model: &Context<'_>, scene: u16) -> Result<u16> {
    if is_gltf(model.name())
        && let Ok(root) = read(&model.source()?)
    {
        let count = root.scenes.len();
        ensure!(usize::from(scene) < count, "`{}` has no scene {scene}: it has {count}, counted from 0", model.name());
    }
    Ok(scene)
}

fn read(source: &Input) -> Result<Root> {
    let root = formats::gltf::read(&source.bytes, &source.path)?.root;
    let mut used =
        root.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|primitive| primitive.attributes.values());
    ensure!(used.all(|&index| root.get(index).is_some()), "a mesh of this model names an accessor that it lacks");
    let mut tops = root.scenes.iter().flat_map(|scene| &scene.nodes);
    ensure!(tops.all(|&index| root.get(index).is_some()), "a scene of this model names a node that it lacks");
    Ok(root)
}
