//! Reads glTF and GLB files.

mod accessor;
mod animations;
mod buffers;
mod compression;
mod document;
mod materials;
mod meshes;
mod nodes;
mod uri;

use serde_json::Value;

use self::buffers::Buffers;
use self::document::{Document, Head};
use self::nodes::Nodes;
use super::input::Input;
use super::scene::Scene;
use crate::diagnostic::{Diagnostic, Result, bail};
use crate::formats;

const EXTENSIONS_READ: [&str; 4] =
    ["KHR_mesh_quantization", "EXT_meshopt_compression", "KHR_texture_transform", "MSFT_lod"];

pub fn read(bytes: &[u8], input: &Input<'_>) -> Result<Scene> {
    let file = formats::gltf::open(bytes, input.path)?;
    check_version(&file.json)?;
    let document = Document::new(file.json)?;
    check_extensions(&document.head, input)?;
    let buffers = Buffers::load(&document, file.blob.as_deref(), input)?;

    let mut scene = Scene::default();
    let mut nodes = Nodes::read(&document, &mut scene)?;
    nodes.read_skins(&buffers, &mut scene)?;
    meshes::read(&buffers, input, nodes.shown_count, &mut scene)?;
    scene.clips = animations::read(&buffers, input, &nodes)?;
    Ok(scene)
}

fn check_version(json: &Value) -> Result<()> {
    match json["asset"]["version"].as_str() {
        Some(version) if version.split('.').next() == Some("2") => Ok(()),
        Some(version) => Err(Diagnostic::error(format!("it is glTF {version}")).with_help("export it as glTF 2.0")),
        None => bail!("this is no glTF file: it has no `asset` with a `version`"),
    }
}

fn check_extensions(head: &Head, input: &Input<'_>) -> Result<()> {
    let is_read = |name: &&String| EXTENSIONS_READ.contains(&name.as_str());
    // These change only how the model is lit, and not its shape.
    let is_dispensable = |name: &&String| name.starts_with("KHR_materials_") || *name == "KHR_lights_punctual";
    let required = head.extensions_required.iter().filter(|name| !is_read(name) && !is_dispensable(name));
    let refused: Vec<_> = required.map(|name| format!("`{name}`")).collect();
    if !refused.is_empty() {
        let error =
            Diagnostic::error(format!("it requires an extension that is not supported: {}", refused.join(", ")));
        return Err(error.with_help("export it again without that, and with PNG or JPEG images"));
    }
    for name in head.extensions_used.iter().chain(&head.extensions_required).filter(|name| !is_read(name)) {
        let message = match name.as_str() {
            "KHR_materials_pbrSpecularGlossiness" => "specular colours are dropped, since the stock shaders have none",
            _ => "an extension is ignored",
        };
        input.warnings.add(message, format!("`{name}`"));
    }
    Ok(())
}
