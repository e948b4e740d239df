//! Which variants of a LuaVox nodestate apply to a node with given states.

use serde_json::{Value, json};

use super::Explanation;
use crate::classes::luavox::{self, Place, Route, State, StateValue, States};
use crate::classes::{Context, World};
use crate::cli::output::{Console, DIM, GOOD, plain, styled};
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::Plan;
use crate::project::PresetKind;
use crate::scan::AssetId;

const CHUNK_SIDE: u8 = 16;
/// The engine keeps `meta` in the 8 bits above.
const NODE_IDS: i64 = 1 << 24;

#[derive(clap::Args)]
#[command(next_help_heading = "LuaVox nodestates")]
pub struct NodeArgs {
    /// A state of the node, as a number or the name of a value; may be repeated [default: meta=0]
    #[arg(long = "state", value_name = "NAME=VALUE", value_parser = parse_state)]
    states: Vec<(String, StateValue)>,
    /// The names of a state's values, in order [default: as the conditions first name them]
    #[arg(long, value_name = "NAME=A,B,...", value_parser = parse_values)]
    values: Vec<(String, Vec<String>)>,
    /// Also show the variant that is picked at this place in a chunk
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_position, requires = "node_id")]
    position: Option<[u8; 3]>,
    /// The number that the engine gave the node, on which that pick depends
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..NODE_IDS), requires = "position")]
    node_id: Option<u32>,
}

fn name_and_value(text: &str) -> Result<(&str, &str), &'static str> {
    let parts = text.split_once('=').filter(|(name, value)| !name.is_empty() && !value.is_empty());
    parts.ok_or("write a name, `=` and a value, such as meta=3")
}

fn parse_state(text: &str) -> Result<(String, StateValue), &'static str> {
    let (name, value) = name_and_value(text)?;
    let value = match value.parse() {
        Ok(number) => StateValue::Number(number),
        Err(_) if value.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') => {
            StateValue::Name(value.to_owned())
        }
        Err(_) => return Err("a value is a name, or a whole number that fits 32 bits"),
    };
    if name == luavox::META && !matches!(value, StateValue::Number(number) if luavox::META_VALUES.contains(&number)) {
        return Err("meta is a number from 0 to 255");
    }
    Ok((name.to_owned(), value))
}

fn parse_values(text: &str) -> Result<(String, Vec<String>), &'static str> {
    name_and_value(text).map(|(name, values)| (name.to_owned(), values.split(',').map(String::from).collect()))
}

fn parse_position(text: &str) -> Result<[u8; 3], &'static str> {
    let parts: Option<Vec<u8>> =
        text.split(',').map(|part| part.parse::<u8>().ok().filter(|&at| at < CHUNK_SIDE)).collect();
    parts.and_then(|parts| parts.try_into().ok()).ok_or("write three numbers from 0 to 15, such as 3,0,12")
}

/// Gives each nodestate among the assets its selection, and returns what is wrong with them.
pub(super) fn add_selections(
    explanations: &mut [Explanation<'_>],
    plan: &Plan<'_>,
    args: &NodeArgs,
) -> Vec<Diagnostic> {
    let (mut findings, mut is_asked) =
        (Vec::new(), !args.states.is_empty() || !args.values.is_empty() || args.position.is_some());
    for placed in explanations.iter_mut().flat_map(|explanation| &mut explanation.assets) {
        placed.selection = Selection::of(plan, placed.id, args, &mut findings);
        is_asked &= placed.selection.is_none();
    }
    if is_asked && findings.is_empty() {
        let error = Diagnostic::error("states apply only to a LuaVox nodestate, and none was named");
        findings.push(error.with_help("name one that exists and is not hidden by a higher layer"));
    }
    findings
}

/// A state or value that no condition names is most likely misspelt.
fn unused_names(routes: &[Route], args: &NodeArgs) -> Vec<Diagnostic> {
    let is_separator = |letter: char| !letter.is_ascii_alphanumeric() && letter != '_';
    let used: Vec<_> =
        routes.iter().flat_map(|route| route.written.split(is_separator)).chain([luavox::META]).collect();
    let given = args.states.iter().flat_map(|(name, value)| match value {
        StateValue::Name(value) if args.values.is_empty() => vec![name, value],
        _ => vec![name],
    });
    let warn = |name: &String| {
        let warning = Diagnostic::warning(format!("no condition names `{name}`"));
        let nearest = crate::text::nearest(name, used.iter().copied());
        nearest.into_iter().fold(warning, |warning, nearest| warning.with_help(format!("did you mean `{nearest}`?")))
    };
    given.filter(|name| !used.contains(&name.as_str())).map(warn).collect()
}

pub struct Selection {
    states: States,
    verdicts: Vec<Verdict>,
    /// Runs of `meta`.
    undrawn: Vec<(i32, i32)>,
}

struct Verdict {
    route: Route,
    holds: bool,
    picked: Option<usize>,
}

impl Selection {
    /// `None` unless the asset is a nodestate that can be read. Its faults are added to `findings`.
    fn of(plan: &Plan<'_>, id: AssetId, args: &NodeArgs, findings: &mut Vec<Diagnostic>) -> Option<Self> {
        let asset = &plan.scan.assets[id];
        let is_nodestate = plan.project.preset?.kind == PresetKind::LuaVox && asset.class == luavox::NODESTATE;
        let source = Some(plan.scan.source_path(asset)).filter(|source| is_nodestate && source.exists())?;
        let world = World::unhashed(plan, false);
        let context = Context::new(&world, id);
        let routes = luavox::routes(&context).inspect(|routes| findings.extend(unused_names(routes, args)));
        let selection = routes.and_then(|routes| Self::new(routes, args));
        let recording = context.finish();
        findings.extend(recording.errors.into_iter().chain(recording.warnings));
        selection.map_err(|error| findings.push(error.in_file(&source))).ok()
    }

    fn new(routes: Vec<Route>, args: &NodeArgs) -> Result<Self> {
        let (states, undrawn) = (States::new(&args.states, &args.values, &routes)?, luavox::undrawn_values(&routes));
        let place = args.node_id.zip(args.position).map(|(node_id, position)| Place { node_id, position });
        let (mut verdicts, mut held) = (Vec::new(), 0);
        for route in routes {
            let holds = states.satisfy(&route)?;
            let picked = place.filter(|_| holds).map(|place| states.pick(&route, place, held));
            held += u32::from(holds);
            verdicts.push(Verdict { route, holds, picked });
        }
        Ok(Self { states, verdicts, undrawn })
    }

    pub fn print(&self, console: &mut Console) {
        let states: Vec<_> = self.states.0.iter().map(|(name, state)| shown_state(name, state)).collect();
        console.line(format_args!("\n  with {}", plain(states.join(", "))));
        let mut rows = Vec::new();
        for Verdict { route, holds, picked } in &self.verdicts {
            let verdict = if *holds { styled(GOOD, "holds") } else { styled(DIM, "fails") };
            rows.push(vec![verdict, console.place(Some(route.at)), plain(format_args!("\"{}\"", route.written))]);
            for (index, (variant, chance)) in
                route.variants().iter().zip(route.chances()).enumerate().filter(|_| *holds)
            {
                let mark = if *picked == Some(index) { styled(GOOD, "  picked") } else { String::new() };
                rows.push(vec![
                    String::new(),
                    format!("  {:>5.1}%  {}{mark}", chance * 100.0, plain(shown_variant(variant))),
                ]);
            }
        }
        console.table("    ", &rows);
        let run =
            |&(first, last): &(i32, i32)| if first == last { first.to_string() } else { format!("{first}-{last}") };
        if !self.undrawn.is_empty() {
            let runs: Vec<_> = self.undrawn.iter().map(run).collect();
            console.line(format_args!(
                "  the engine draws nothing where meta is {}",
                crate::text::shortened(&runs.join(", "))
            ));
        }
    }

    pub fn to_json(&self, root: &std::path::Path) -> Value {
        let state = |(name, state): (&String, &State)| json!({"name": name, "value": state.current, "values": state.value_names});
        let condition = |Verdict { route, holds, picked }: &Verdict| {
            json!({
                "condition": route.written,
                "at": route.at.relative_to(root),
                "exported_as": route.for_engine,
                "holds": holds,
                "variants": route.variants(),
                "chances": route.chances(),
                "picked": picked,
            })
        };
        json!({
            "states": self.states.0.iter().map(state).collect::<Vec<_>>(),
            "conditions": self.verdicts.iter().map(condition).collect::<Vec<_>>(),
            "undrawn_meta": self.undrawn,
        })
    }
}

fn shown_state(name: &str, state: &State) -> String {
    let names: Vec<_> =
        state.value_names.iter().zip(0..).map(|(value, position)| format!("{value} is {position}")).collect();
    let legend = if names.is_empty() { String::new() } else { format!(" ({})", names.join(", ")) };
    format!("{name} = {}{legend}", state.current)
}

fn shown_variant(variant: &Value) -> String {
    let model = match &variant["model"] {
        Value::Array(parts) => format!("[{}]", parts.iter().map(shown_variant).collect::<Vec<_>>().join(" + ")),
        single => single.as_str().unwrap_or("(no model)").to_owned(),
    };
    let transformations = variant["transformations"].as_array().into_iter().flatten().filter_map(Value::as_str);
    std::iter::once(model.as_str()).chain(transformations).collect::<Vec<_>>().join(" ")
}
