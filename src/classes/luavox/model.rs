//! Models in JSON: cuboids, their faces, and sub-models.

use serde_json::Value;

use super::address::{self, Address};
use super::document::{self, numbers, record};
use super::sub_models::{self, Models};
use super::{Context, Files, MODEL, Purpose, gltf_model, slots};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::json::Json;

const KEYS: [&str; 6] = ["gui_light", "ambient_occlusion", "display", "textures", "cuboids", "sub_models"];
const SIDES: [&str; 6] = ["down", "up", "north", "south", "west", "east"];
const WHOLE_TEXTURE: [u8; 4] = [0, 0, 1, 1];
/// The engine counts a model's sub-models, and a cuboid's transformations, in one byte.
const MAX_SHORT_LIST: usize = u8::MAX as usize;

pub fn files(context: &Context<'_>, own: Address<'_>, purpose: Purpose) -> Result<Files> {
    if !own.key.ends_with(".json") {
        return gltf_model::leave_out(context, own.key).map(|()| Files::new());
    }
    let mut files = Files::new();
    let model = record(context, &document::read(context)?, [&[], &KEYS], |key, value| match key {
        "gui_light" => value.str().map(Value::from),
        "ambient_occlusion" => value.bool().map(Value::from),
        "display" => document::table(context, value, |_, pose| {
            record(context, pose, [&[], &["rotation", "translation", "scale"]], |_, vector| numbers(vector, 3))
        }),
        "textures" => slots::rewrite(context, value, purpose, &mut files),
        "cuboids" => document::list(context, value, |item| cuboid(context, item)),
        _ => {
            document::reported(context, Models::new(context).check_own_tree().map_err(|error| error.at(value.at)));
            document::check_length(value.array()?.len(), MAX_SHORT_LIST)?;
            document::list(context, value, |item| sub_model(context, item))
        }
    })?;
    files.push((own.path(MODEL), document::to_bytes(&model)));
    Ok(files)
}

fn cuboid(context: &Context<'_>, json: &Json) -> Result<Value> {
    record(context, json, [&["from", "to", "faces"], &["shade", "transformations"]], |key, value| match key {
        "shade" => value.bool().map(Value::from),
        "transformations" => {
            document::check_length(value.array()?.len(), MAX_SHORT_LIST)?;
            document::transformations(context, value)
        }
        "faces" => document::table(context, value, |name, item| side(name).and(face(context, item))),
        _ => numbers(value, 3),
    })
}

fn side(name: &str) -> Result<Value> {
    let unknown = || {
        Diagnostic::error(format!("there is no side `{name}`")).with_help(format!("the sides are {}", SIDES.join(", ")))
    };
    SIDES.contains(&name).then(|| name.into()).ok_or_else(unknown)
}

fn face(context: &Context<'_>, json: &Json) -> Result<Value> {
    let keys = ["uv", "texture", "cullface", "tintindex", "rotation"];
    let mut face = record(context, json, [&[], &keys], |key, value| match key {
        "uv" => numbers(value, 4),
        "texture" => Ok(slots::exported_name(value.str()?).into()),
        "cullface" => side(value.str()?),
        "tintindex" => value.integer::<i32>().map(Value::from),
        _ => value.integer::<i16>().map(Value::from),
    })?;
    // The engine has no default, and would draw from whatever its memory holds.
    if json.get("texture").is_some() && json.get("uv").is_none() {
        face["uv"] = WHOLE_TEXTURE.into();
    }
    Ok(face)
}

fn sub_model(context: &Context<'_>, json: &Json) -> Result<Value> {
    let reference = sub_models::reference(json)?;
    let target = address::resolve(context, reference.str()?, MODEL).map_err(|error| error.at(reference.at))?;
    gltf_model::report_use(context, target.name(), reference.at);
    if json.object().is_err() {
        return Ok(target.name().into());
    }
    let rest = record(context, json, [&[], &["model", "path", "scene"]], |key, value| match key {
        "scene" => value.integer().and_then(|scene| gltf_model::check_scene(&target, scene)).map(Value::from),
        _ => Ok(Value::Null),
    })?;
    let scene = rest.get("scene").map(|scene| ("scene", scene.clone()));
    Ok(std::iter::once(("model", target.name().into())).chain(scene).collect())
}
