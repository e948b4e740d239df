//! Rebuilds a JSON asset value by value. A faulty value is reported, and the rest are still looked at.

use serde_json::Value;

use super::Context;
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Result, ensure};
use crate::formats::json::{self, Json};
use crate::text;

const MAX_SIZE: usize = 1 << 20;
/// The engine counts the entries of any array or table in 16 bits.
const MAX_ENTRIES: usize = u16::MAX as usize;
const TRANSFORMATION_KEYS: [&str; 6] = ["x", "y", "z", "rx", "ry", "rz"];
/// Minecraft's keys, which people bring along, and what LuaVox has in their place.
const FOREIGN_KEYS: [(&str, &str); 4] =
    [("parent", "sub_models"), ("elements", "cuboids"), ("x", "transformations"), ("y", "transformations")];

pub fn parse(context: &Context<'_>, warnings: &mut Vec<Diagnostic>) -> Result<Json> {
    let source = context.source()?;
    if source.bytes.len() > MAX_SIZE {
        let message = format!("the file is larger than the limit of {}", text::byte_size(MAX_SIZE as u64));
        return Err(Diagnostic::error(message).in_file(&source.path));
    }
    json::parse(&source.bytes, &source.path, warnings)
}

/// Like [`parse`], for the asset that is being built.
pub fn read(context: &Context<'_>) -> Result<Json> {
    let mut warnings = Vec::new();
    let root = parse(context, &mut warnings);
    warnings.into_iter().for_each(|warning| context.warn(warning));
    root
}

pub fn to_bytes(root: &Value) -> Vec<u8> {
    format!("{root:#}\n").into_bytes()
}

/// The value, or `None` once the error is reported.
pub fn reported<T>(context: &Context<'_>, result: Result<T>) -> Option<T> {
    result.map_err(|error| context.report(error)).ok()
}

/// An object with these keys. Others are left out, since the engine ignores them.
pub fn record(
    context: &Context<'_>,
    json: &Json,
    [required, optional]: [&[&str]; 2],
    mut rewrite: impl FnMut(&str, &Json) -> Result<Value>,
) -> Result<Value> {
    let (members, known) = (json.object()?, [required, optional].concat());
    required.iter().filter_map(|key| json.required(key).err()).for_each(|error| context.report(error));
    let mut rebuilt = serde_json::Map::new();
    for (key, member) in members {
        let foreign = FOREIGN_KEYS.iter().find(|(foreign, own)| foreign == key && known.contains(own));
        if known.contains(&key.as_str()) {
            let value = rewrite(key, &member.value).map_err(|error| error.at(member.value.at));
            rebuilt.extend(reported(context, value).map(|value| (key.clone(), value)));
        } else if let Some(meant) = foreign.map(|(_, own)| *own).or_else(|| text::nearest(key, known.iter().copied())) {
            let warning =
                Diagnostic::warning(format!("the engine ignores the key `{key}`")).with_code(Code::IgnoredKey);
            context.warn(warning.at(member.key_at).with_help(format!("did you mean `{meant}`?")));
        }
    }
    Ok(rebuilt.into())
}

/// An object whose keys are names.
pub fn table(
    context: &Context<'_>,
    json: &Json,
    mut rewrite: impl FnMut(&str, &Json) -> Result<Value>,
) -> Result<Value> {
    let rewritten = |(key, member): (&String, &json::Member)| {
        let value = rewrite(key, &member.value).map_err(|error| error.at(member.key_at));
        Some((key.clone(), reported(context, value)?))
    };
    check_length(json.object()?.len(), MAX_ENTRIES)?;
    Ok(json.object()?.iter().filter_map(rewritten).collect())
}

pub fn list(context: &Context<'_>, json: &Json, mut rewrite: impl FnMut(&Json) -> Result<Value>) -> Result<Value> {
    let rewritten = |item| reported(context, rewrite(item).map_err(|error| error.at(item.at)));
    check_length(json.array()?.len(), MAX_ENTRIES)?;
    Ok(json.array()?.iter().filter_map(rewritten).collect())
}

pub fn check_length(length: usize, limit: usize) -> Result<()> {
    ensure!(length <= limit, "this has {length} entries, and the engine takes {limit}");
    Ok(())
}

pub fn number(json: &Json) -> Result<Value> {
    match (json.number()? as f32).is_finite() {
        true => Ok(json.to_plain()),
        false => Err(json.error("this number is too large for a 32-bit float")),
    }
}

pub fn numbers(json: &Json, count: usize) -> Result<Value> {
    let items = json.array().ok().filter(|items| items.len() == count);
    items.ok_or_else(|| json.expected(&format!("an array of {count} numbers")))?.iter().map(number).collect()
}

pub fn transformations(context: &Context<'_>, json: &Json) -> Result<Value> {
    list(context, json, |item| {
        let written = item.str()?;
        match written.split_once('=') {
            Some((key, amount)) if TRANSFORMATION_KEYS.contains(&key) && is_plain_float(amount) => Ok(written.into()),
            _ => Err(Diagnostic::error(format!("`{written}` is no transformation")).with_help(
                "write KEY=NUMBER with no spaces and no `+`, such as `ry=1.57`; the keys are x, y, z, rx, ry and rz",
            )),
        }
    })
}

/// The engine also fails on a number that is too small for a float.
fn is_plain_float(text: &str) -> bool {
    !text.starts_with('+') && text.parse::<f64>().is_ok_and(|number| number == 0.0 || (number as f32).is_normal())
}
