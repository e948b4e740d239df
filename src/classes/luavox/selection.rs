//! Which conditions hold for a node with given states, and which variant each then picks.

use indexmap::{IndexMap, IndexSet};

use super::Route;
use super::condition::{Condition, META, Operator};
use crate::diagnostic::{Diagnostic, Result};

const NODE_FACTOR: u32 = 2_654_435_761;
const POSITION_FACTORS: [u32; 3] = [73_856_093, 19_349_663, 83_492_791];
const CONDITION_FACTOR: u32 = 374_761_393;
const META_SHIFT: u32 = 24;
const ROLLS: u32 = 10_000;

#[derive(Clone, Debug)]
pub enum StateValue {
    Number(i32),
    Name(String),
}

#[derive(Default)]
pub struct State {
    pub current: i32,
    pub value_names: IndexSet<String>,
}

pub struct States(pub IndexMap<String, State>);

/// What the engine's choice among variants depends on, besides `meta`.
#[derive(Clone, Copy)]
pub struct Place {
    pub node_id: u32,
    /// Within the chunk.
    pub position: [u8; 3],
}

impl States {
    /// A state whose values are not `declared` has them in the order in which the conditions first name them.
    pub fn new(given: &[(String, StateValue)], declared: &[(String, Vec<String>)], routes: &[Route]) -> Result<Self> {
        let names = given.iter().map(|(name, _)| name).chain(declared.iter().map(|(name, _)| name));
        let mut states: IndexMap<_, _> = names.map(|name| (name.clone(), State::default())).collect();
        states.entry(META.to_owned()).or_default();
        let known: Vec<_> = states.keys().cloned().collect();
        for (name, state) in &mut states {
            let listed = declared.iter().rfind(|(state, _)| state == name).map(|(_, values)| values);
            state.value_names =
                listed.map_or_else(|| mentioned(name, &known, routes), |list| list.iter().cloned().collect());
            state.current = match given.iter().rfind(|(state, _)| state == name).map(|(_, value)| value) {
                None => 0,
                Some(StateValue::Number(number)) => *number,
                Some(StateValue::Name(value)) if listed.is_some_and(|listed| !listed.contains(value)) => {
                    return Err(Diagnostic::error(format!("`{value}` is not among the values given for `{name}`")));
                }
                Some(StateValue::Name(value)) => state.value_names.insert_full(value.clone()).0 as i32,
            };
        }
        Ok(Self(states))
    }

    fn value_of(&self, name: &str) -> i32 {
        let position = || match name.split_once(':') {
            Some((state, value)) => self.0.get(state)?.value_names.get_index_of(value),
            None => self.0.values().find_map(|state| state.value_names.get_index_of(name)),
        };
        self.0.get(name).map_or_else(|| position().unwrap_or(0) as i32, |state| state.current)
    }

    pub fn satisfy(&self, route: &Route) -> Result<bool> {
        Ok(route.condition.value(&|name| self.value_of(name)).map_err(|error| error.at(route.at))? != 0)
    }

    /// The position of the variant that is drawn, where `earlier` conditions have held before this one.
    pub fn pick(&self, route: &Route, place: Place, earlier: u32) -> usize {
        let node = place.node_id | (self.value_of(META) as u32) << META_SHIFT;
        let terms = place.position.iter().zip(POSITION_FACTORS).map(|(&at, factor)| u32::from(at).wrapping_mul(factor));
        let seed = terms.fold(node.wrapping_mul(NODE_FACTOR), |seed, term| seed ^ term);
        let roll = seed.wrapping_add(earlier.wrapping_mul(CONDITION_FACTOR)) % ROLLS;
        let (target, mut sum) = (roll as f32 / ROLLS as f32 * route.weights().sum::<f32>(), 0.0);
        let reaches_target = |weight| {
            sum += weight;
            sum >= target
        };
        route.weights().position(reaches_target).unwrap_or(0)
    }
}

impl Route {
    fn weights(&self) -> impl Iterator<Item = f32> {
        self.variants().iter().map(|variant| variant["weight"].as_f64().unwrap_or(1.0).max(0.0) as f32)
    }

    /// The share of nodes that each variant gets.
    pub fn chances(&self) -> Vec<f64> {
        let total: f64 = self.weights().map(f64::from).sum();
        let chance = |(index, weight)| if total > 0.0 { f64::from(weight) / total } else { f64::from(index == 0) };
        self.weights().enumerate().map(chance).collect()
    }
}

/// The values in `state:value` and in `state == value`.
fn mentioned(state: &str, states: &[String], routes: &[Route]) -> IndexSet<String> {
    let value = |part: &Condition| match part {
        Condition::Name(name) => name.strip_prefix(state)?.strip_prefix(':').map(String::from),
        Condition::Binary(Operator::Equal | Operator::Unequal, left, right) => {
            let names = [left.name()?, right.name()?];
            let is_bare = |name: &&str| !name.contains(':') && !states.iter().any(|state| state == name);
            names.into_iter().find(is_bare).filter(|_| names.contains(&state)).map(String::from)
        }
        _ => None,
    };
    routes.iter().flat_map(|route| route.condition.parts()).filter_map(value).collect()
}
