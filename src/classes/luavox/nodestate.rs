//! Nodestates: conditions, and the variants that each draws.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::condition::{self, Condition, META, META_VALUES};
use super::document::{self, reported};
use super::sub_models::Models;
use super::{Context, MAX_NAME_LENGTH, MODEL, address, gltf_model};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Location, Result, ensure};
use crate::formats::json::{Json, Member};

const MAX_CONDITIONS: usize = 1024;
/// The engine numbers the operators and operands of one nodestate in 16 bits.
const MAX_PARTS: usize = 65_000;

/// A sound condition and its variants.
pub struct Route {
    pub written: String,
    pub at: Location,
    /// A spelling that the engine parses.
    pub for_engine: String,
    pub(super) condition: Condition,
    /// The values of `meta` for which it holds in the engine.
    holding: Vec<i32>,
    /// One variant or an array of them, as they are exported.
    value: Value,
}

impl Route {
    pub fn variants(&self) -> &[Value] {
        self.value.as_array().map_or(std::slice::from_ref(&self.value), Vec::as_slice)
    }

    /// At least as many as the exported text has: each is a word or a prefix.
    fn spelled_parts(&self) -> usize {
        self.for_engine.split(' ').count() + self.for_engine.matches(['!', '-']).count()
    }
}

pub fn rewrite(context: &Context<'_>) -> Result<Vec<u8>> {
    if !context.name().ends_with(".json") {
        return Err(Diagnostic::error("the name of a nodestate must end in .json")
            .with_help("rename it, or move it out of the nodestate folder"));
    }
    // Two conditions may come out alike, and both must stay. The engine skips the leading spaces that tell them apart.
    let mut uses = FxHashMap::<String, usize>::default();
    let entry = |Route { for_engine, value, .. }| {
        let earlier = *uses.entry(for_engine.clone()).and_modify(|count| *count += 1).or_default();
        let text = if earlier > 0 && for_engine.is_empty() { "1" } else { &for_engine };
        (" ".repeat(earlier) + text, value)
    };
    Ok(document::to_bytes(&routes(context)?.into_iter().map(entry).collect()))
}

/// Faults go to [`Context::report`].
pub fn routes(context: &Context<'_>) -> Result<Vec<Route>> {
    let root = document::read(context)?;
    let members = root.object()?;
    ensure!(members.len() <= MAX_CONDITIONS, "it has more than the limit of {MAX_CONDITIONS} conditions");
    let mut reader = Reader { context, models: Models::new(context), checked: FxHashSet::default() };
    // The limit is applied before anything is evaluated, and again to the rewritten texts, which may be longer.
    let (mut conditions, mut parts) = (Vec::new(), 0);
    for (written, member) in members {
        let condition = Condition::parse(written).map_err(|error| error.or_code(Code::Condition).at(member.key_at));
        parts += condition.as_ref().map_or(0, |condition| condition.parts().count());
        check_parts(parts)?;
        conditions.push(condition);
    }
    let read = |((written, member), condition): ((&String, &Member), _)| {
        let condition = reported(context, condition);
        let value = reported(context, reader.variants(&member.value)).unwrap_or_default();
        reported(context, route(context, written, member.key_at, &condition?, value))
    };
    let routes: Vec<_> = members.iter().zip(conditions).filter_map(read).collect();
    check_parts(routes.iter().map(Route::spelled_parts).sum()).map(|()| routes)
}

fn check_parts(count: usize) -> Result<()> {
    ensure!(count <= MAX_PARTS, "its conditions have more than the limit of {MAX_PARTS} operators and operands");
    Ok(())
}

/// The values of `meta` that draw nothing in the engine, as the first and last of each run.
pub fn undrawn_values(routes: &[Route]) -> Vec<(i32, i32)> {
    let drawing = routes.iter().filter(|route| !route.variants().is_empty());
    let drawn: FxHashSet<_> = drawing.flat_map(|route| &route.holding).collect();
    condition::runs(&META_VALUES.filter(|meta| !drawn.contains(meta)).collect::<Vec<_>>()).collect()
}

fn route(context: &Context<'_>, written: &str, at: Location, condition: &Condition, value: Value) -> Result<Route> {
    let names: Vec<_> = condition.unsupplied_names().into_iter().collect();
    let unsupplied = format!("the engine supplies only the state `{META}`, and reads `{}` as 0", names.join("`, `"));
    let holding = condition.holding_values().map_err(|error| match names.is_empty() {
        true => error.at(at),
        false => error.at(at).with_help(&unsupplied),
    })?;
    let spelled = if written.trim().is_empty() {
        Some(String::new())
    } else if names.iter().any(|name| name.len() > MAX_NAME_LENGTH) {
        None
    } else {
        condition.for_engine()
    };
    if holding.is_empty() && (names.is_empty() || condition.is_contradiction()) {
        let error =
            Diagnostic::error(format!("the condition `{written}` can never hold")).with_code(Code::Condition).at(at);
        context.report(error.with_help(format!("correct or remove it; `{META}` runs from 0 to {}", META_VALUES.end())));
    } else if !names.is_empty() {
        let effect = if holding.is_empty() { format!(", so `{written}` never holds") } else { String::new() };
        let help = match condition.name().and_then(|name| name.split_once(':')) {
            Some((state, value)) => {
                format!("`{state}:{value}` is a constant; the test is `{state} == {state}:{value}`")
            }
            None => format!("test `{META}` instead"),
        };
        context.warn(Diagnostic::warning(unsupplied + &effect).with_code(Code::Condition).at(at).with_help(help));
    }
    let for_engine = spelled.unwrap_or_else(|| {
        let listing = Condition::listing(&holding);
        if !names.is_empty() {
            let message = format!(
                "the engine cannot parse `{written}`, so it is exported as `{}`",
                crate::text::shortened(&listing)
            );
            let help = format!("avoid `+`, `-` and parentheses around states, and names above {MAX_NAME_LENGTH} bytes");
            context.warn(Diagnostic::warning(message).with_code(Code::Condition).at(at).with_help(help));
        }
        listing
    });
    Ok(Route { written: written.to_owned(), at, for_engine, condition: condition.clone(), holding, value })
}

struct Reader<'c, 'a> {
    context: &'c Context<'a>,
    models: Models<'c, 'a>,
    /// The models whose slots have been looked at.
    checked: FxHashSet<&'a str>,
}

impl Reader<'_, '_> {
    fn variants(&mut self, json: &Json) -> Result<Value> {
        match json.array() {
            Ok(_) => document::list(self.context, json, |item| self.variant(item)),
            Err(_) if json.object().is_ok() => self.variant(json),
            Err(_) => Err(json.expected("a variant, such as {\"model\": \"stone\"}, or an array of them")),
        }
    }

    fn variant(&mut self, json: &Json) -> Result<Value> {
        let context = self.context;
        document::record(
            context,
            json,
            [&["model"], &["weight", "uvlock", "transformations"]],
            |key, value| match key {
                "weight" => document::number(value),
                "model" if value.array().is_ok() => document::list(context, value, |part| self.part(part)),
                _ => self.shared_key(key, value),
            },
        )
    }

    fn part(&mut self, json: &Json) -> Result<Value> {
        let keys: [&[&str]; 2] = [&["model"], &["uvlock", "transformations"]];
        document::record(self.context, json, keys, |key, value| self.shared_key(key, value))
    }

    fn shared_key(&mut self, key: &str, json: &Json) -> Result<Value> {
        match key {
            "uvlock" => json.bool().map(Value::from),
            "transformations" => document::transformations(self.context, json),
            _ => {
                let model = address::resolve(self.context, json.str()?, MODEL)?;
                if self.checked.insert(model.name()) {
                    gltf_model::report_use(self.context, model.name(), json.at);
                    self.models.report_unfilled_slots(model.name(), json.at);
                }
                Ok(model.name().into())
            }
        }
    }
}
