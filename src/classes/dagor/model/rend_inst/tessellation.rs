//! The GPU tessellates only LOD 0, so that LOD ends where the tessellation does.

use crate::classes::dagor::model::binder::Binder;
use crate::classes::dagor::model::edits::TESSELLATION;
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::model::Material;
use crate::formats::shaders::Value;

const DISTANCE: &str = "max_tessellation_distance";
/// So the engine spells it.
const GROUND_DISTANCE: &str = "max_dispacement_distance";
const GROUND_SHADERS: [&str; 2] = ["rendinst_clipmap", "rendinst_landclass"];
const FADE_DISTANCE: &str = "tessellation_transition_distance";

/// Up to which distance the material is tessellated, if it is.
pub fn distance(material: &Material, binder: &Binder<'_>) -> Result<Option<f32>> {
    if !matches!(binder.variable(material, TESSELLATION), Some(Value::Int(mode)) if mode != 0) {
        return Ok(None);
    }
    let real = |name| match binder.variable(material, name) {
        Some(Value::Real(real)) => Some(real),
        _ => None,
    };
    let shader = material.shader.as_str();
    let name = if GROUND_SHADERS.contains(&shader) { GROUND_DISTANCE } else { DISTANCE };
    let Some(distance) = real(name) else {
        return Err(Diagnostic::error(format!("a material is tessellated, but its shader `{shader}` has no `{name}`"))
            .with_help(format!("set `{TESSELLATION}=0` in its script, or use a shader that has this variable")));
    };
    Ok(Some(distance + real(FADE_DISTANCE).unwrap_or(0.0)))
}
