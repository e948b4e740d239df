//! Changes to the scripts of a rendInst's materials that depend on the LOD.

use super::keys;
use super::material::Material;
use super::script::Script;
use super::settings::{LodSettings, Settings};

pub const TESSELLATION: &str = "material_pn_triangulation";
/// A material with this flag off keeps its script in every LOD.
const MAY_BE_SHORTENED: &str = "autoLodOptimization";

/// The lines that fade a material in or out from the distance `start` on.
pub fn fade_script(start: f32, width: f32) -> String {
    let [factor, offset] = [1.0, -start].map(|number| if width == 0.0 { 0.0 } else { number / width });
    format!("\nuse_cross_dissolve=1\ncross_dissolve_mul={factor:.6}\ncross_dissolve_add={offset:.6}\n")
}

pub fn apply(material: &mut Material, settings: &Settings<'_>, lod: &LodSettings<'_>) {
    material.script += &lod.added_script;
    if lod.number > 0 {
        remove(&mut material.script, TESSELLATION);
    }
    for block in keys::REMOVAL.all(keys::SHORTER_SCRIPTS.get(settings.class)) {
        let script = Script(&material.script);
        let is_spared = script.value(MAY_BE_SHORTENED).is_some() && !script.flag(MAY_BE_SHORTENED);
        let is_for_lod = usize::try_from(keys::REMOVAL_LOD.get(block)) == Ok(lod.number);
        let is_for_shader =
            keys::REMOVAL_SHADER.get(block).is_none_or(|name| name.is_empty() || name == material.shader);
        if is_for_lod && is_for_shader && !is_spared {
            for (name, _) in keys::REMOVED_NAME.all(block).filter(|(name, _)| !name.is_empty()) {
                remove(&mut material.script, name);
            }
        }
    }
}

/// As daBuild does: from the first place where the text occurs, even within a longer name, to the end of that line.
fn remove(script: &mut String, name: &str) {
    if let Some(start) = script.find(name) {
        let end = script[start..].find('\n').map_or(script.len(), |length| start + length);
        script.replace_range(start..end, "");
    }
}
