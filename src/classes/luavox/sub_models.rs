//! A model with all that it includes: cycles, size, and the slots that they share.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Context, MODEL, address, document, gltf_model, slots};
use crate::diagnostic::{Diagnostic, Location, Result, ensure};
use crate::formats::json::Json;

const MAX_DEPTH: usize = 32;
/// The engine adds a model's geometry each time that it is named, so each time counts.
const MAX_INCLUSIONS: usize = 1024;

/// The reference in an entry of `sub_models`.
pub fn reference(entry: &Json) -> Result<&Json> {
    match (entry.get("model"), entry.get("path")) {
        (Some(reference), _) | (None, Some(reference)) => Ok(reference),
        _ if entry.str().is_ok() => Ok(entry),
        _ => Err(entry.expected("a reference, or an object with the key `model`")),
    }
}

/// What other assets need to know of a model. Its faults are reported when it is built itself.
#[derive(Default)]
struct Outline<'a> {
    filled_slots: FxHashSet<String>,
    /// Each with the first face that uses it.
    used_slots: IndexMap<String, Location>,
    /// `None` is a broken reference.
    sub_models: Vec<Option<(&'a str, Location)>>,
}

impl<'a> Outline<'a> {
    fn read(model: &Context<'a>) -> Option<Self> {
        if gltf_model::is_gltf(model.name()) {
            return Some(Self::default());
        }
        let root = document::parse(model, &mut Vec::new()).ok()?;
        let items = |key| root.get(key).and_then(|list| list.array().ok()).unwrap_or_default();
        let faces = items("cuboids").iter().filter_map(|cuboid| cuboid.get("faces")?.object().ok()).flatten();
        let mut used_slots = IndexMap::new();
        for slot in faces.filter_map(|(_, face)| face.value.get("texture")) {
            used_slots.entry(slots::name(slot.str().ok()?).to_owned()).or_insert(slot.at);
        }
        let filled = root.get("textures").and_then(|table| table.object().ok()).into_iter().flatten();
        let sub_model = |entry| {
            let reference = reference(entry).ok()?;
            Some((address::find(model, reference.str().ok()?, MODEL)?.name(), reference.at))
        };
        Some(Self {
            filled_slots: filled.map(|(slot, _)| slots::name(slot).to_owned()).collect(),
            used_slots,
            sub_models: items("sub_models").iter().take(MAX_INCLUSIONS + 1).map(sub_model).collect(),
        })
    }
}

/// A walk from one model.
#[derive(Default)]
struct Tree<'a> {
    members: IndexMap<&'a str, Rc<Outline<'a>>>,
    /// From the root to the model at hand.
    path: Vec<&'a str>,
    inclusions: usize,
    /// A faulty member might have filled a slot.
    has_gaps: bool,
    /// The first that leads back to the root.
    cycle: Option<Diagnostic>,
}

/// Reads each model once.
pub struct Models<'c, 'a> {
    context: &'c Context<'a>,
    outlines: FxHashMap<&'a str, Option<Rc<Outline<'a>>>>,
}

impl<'c, 'a> Models<'c, 'a> {
    pub fn new(context: &'c Context<'a>) -> Self {
        Self { context, outlines: FxHashMap::default() }
    }

    /// Fails if the model being built includes itself, or too much.
    pub fn check_own_tree(&mut self) -> Result<()> {
        let mut tree = Tree::default();
        let walked = self.walk(self.context.name(), &mut tree);
        tree.cycle.map_or(walked, Err)
    }

    /// A model may leave slots to its includer, so only one that is drawn must have them all.
    pub fn report_unfilled_slots(&mut self, model: &'a str, drawn_at: Location) {
        let mut tree = Tree::default();
        if self.walk(model, &mut tree).is_err() || tree.has_gaps {
            return;
        }
        let filled: FxHashSet<_> = tree.members.values().flat_map(|member| &member.filled_slots).collect();
        let used = tree.members.values().flat_map(|member| &member.used_slots);
        for (slot, &face_at) in used.filter(|(slot, _)| !filled.contains(slot)) {
            self.context.report(
                Diagnostic::error(format!("the model `{model}` leaves the texture slot `{slot}` unfilled"))
                    .at(drawn_at)
                    .with_related("a face uses the slot here", face_at)
                    .with_help(format!("add `{slot}` to the model's `textures`")),
            );
        }
    }

    fn walk(&mut self, name: &'a str, tree: &mut Tree<'a>) -> Result<()> {
        ensure!(tree.path.len() <= MAX_DEPTH, "sub-models nest deeper than the limit of {MAX_DEPTH}");
        let read = || Outline::read(&self.context.asset(name, MODEL)?).map(Rc::new);
        let Some(outline) = self.outlines.entry(name).or_insert_with(read).clone() else {
            tree.has_gaps = true;
            return Ok(());
        };
        tree.inclusions += outline.sub_models.len();
        ensure!(
            tree.inclusions <= MAX_INCLUSIONS,
            "it includes more than the limit of {MAX_INCLUSIONS} sub-models in all"
        );
        tree.has_gaps |= outline.sub_models.contains(&None);
        tree.members.insert(name, outline.clone());
        tree.path.push(name);
        for &(next, at) in outline.sub_models.iter().flatten() {
            if !tree.path.contains(&next) {
                self.walk(next, tree)?;
            } else if next == tree.path[0] && tree.cycle.is_none() {
                let error = Diagnostic::error(format!("it includes itself: {} -> {next}", tree.path.join(" -> ")));
                tree.cycle =
                    Some(error.with_related("the cycle closes here", at).with_help("remove one of these links"));
            }
        }
        tree.path.pop();
        Ok(())
    }
}
