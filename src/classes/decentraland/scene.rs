//! Merges composites, and those that they instance, into the state that a scene starts with.

use std::collections::BTreeMap;
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::composite::{Composite, Entry, Instance, Layout, Target};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Result, ensure};
use crate::files;
use crate::formats::decentraland::schema::{Budget, Rewrite};
use crate::formats::decentraland::transform::{self, Transform};
use crate::formats::decentraland::{FIRST_SCENE_ENTITY, MAX_FILE_SIZE, crdt, entity_number, protobuf};

const MAX_INSTANCE_DEPTH: usize = 32;
const MAX_INSTANCES: usize = 65_536;
/// Components on entities.
const MAX_ENTRIES: usize = 200_000;
const MAX_PATH_LENGTH: usize = 1024;
const MAX_CLASHES: usize = 100;
const ROOT: u32 = 0;

/// Reads the file at a path, adding to the findings. `None` if there is no such file.
pub type Load<'a> = &'a dyn Fn(&str, &mut Vec<Diagnostic>) -> Result<Option<Composite>>;

#[derive(Default)]
pub struct Scene {
    /// By component in the order first met, then by entity.
    components: IndexMap<u32, BTreeMap<u32, Entry>>,
    pub entities: FxHashSet<u32>,
}

struct Merger<'a> {
    scene: Scene,
    load: Load<'a>,
    loaded: FxHashMap<String, Option<Rc<Composite>>>,
    /// The files being instanced, outermost first.
    open: Vec<String>,
    /// The numbers that the merged files use, which no instance may take.
    taken: FxHashSet<u32>,
    next_number: u32,
    entry_count: usize,
    instance_count: usize,
    clash_count: usize,
    size: usize,
    budget: Budget,
    findings: &'a mut Vec<Diagnostic>,
}

/// The scene's id for each entity of one instance. `None` for a merged file, whose ids stay.
type Ids = Option<FxHashMap<u32, u32>>;

impl Scene {
    /// Each source comes with its path, which has `/`. The scene is incomplete if an error is added to `findings`.
    pub fn merge(sources: Vec<(String, Composite)>, load: Load<'_>, findings: &mut Vec<Diagnostic>) -> Self {
        let sources: Vec<_> = sources.into_iter().map(|(path, composite)| (path, Rc::new(composite))).collect();
        let mut merger = Merger {
            scene: Self { components: [(transform::ID, BTreeMap::new())].into(), ..Self::default() },
            load,
            loaded: sources.iter().map(|(path, composite)| (path.clone(), Some(composite.clone()))).collect(),
            open: Vec::new(),
            taken: sources.iter().flat_map(|(_, composite)| used_entities(composite)).map(entity_number).collect(),
            next_number: FIRST_SCENE_ENTITY,
            entry_count: 0,
            instance_count: 0,
            clash_count: 0,
            size: 0,
            budget: Budget::default(),
            findings,
        };
        let merged = sources.iter().try_for_each(|(path, composite)| merger.add(path, composite, &mut None));
        merger.findings.extend(merged.err());
        crate::diagnostic::remove_repeats(merger.findings);
        merger.scene
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.components.values().flat_map(BTreeMap::values)
    }

    pub fn get(&self, component: u32, entity: u32) -> Option<&Entry> {
        self.components.get(&component)?.get(&entity)
    }

    pub fn to_crdt(&self) -> Vec<u8> {
        let mut file = Vec::new();
        self.entries().for_each(|entry| crdt::put(&mut file, (entry.component.id, entry.entity), &entry.bytes));
        file
    }
}

fn used_entities(composite: &Composite) -> impl Iterator<Item = u32> {
    let mentions = composite.entries.iter().flat_map(|entry| &entry.mentions);
    let mentioned = mentions.filter_map(|mention| match mention.target {
        Target::Entity(entity) => Some(entity),
        Target::Name(_) => None,
    });
    let hosts = composite.instances.iter().map(|instance| instance.entity);
    composite.entries.iter().map(|entry| entry.entity).chain(hosts).chain(mentioned)
}

impl Merger<'_> {
    fn add(&mut self, path: &str, composite: &Composite, ids: &mut Ids) -> Result<()> {
        self.open.push(path.to_owned());
        for entry in &composite.entries {
            let placed = if ids.is_some() { self.renumbered(entry, ids) } else { Ok(entry.clone()) };
            placed.and_then(|entry| self.insert(entry)).map_err(|error| error.at(entry.at))?;
        }
        for instance in &composite.instances {
            self.instance(path, instance, ids).map_err(|error| error.at(instance.at))?;
        }
        self.open.pop();
        Ok(())
    }

    fn count(&mut self, bytes: usize) -> Result<()> {
        (self.entry_count, self.size) = (self.entry_count + 1, self.size + bytes);
        ensure!(self.entry_count <= MAX_ENTRIES, "the scene has more components than the limit of {MAX_ENTRIES}");
        ensure!(
            self.size as u64 <= MAX_FILE_SIZE,
            "the compiled scene is larger than the limit of {MAX_FILE_SIZE} bytes"
        );
        Ok(())
    }

    fn insert(&mut self, entry: Entry) -> Result<()> {
        self.count(crdt::PUT_SIZE + entry.bytes.len())?;
        self.scene.entities.insert(entry.entity);
        let entries = self.scene.components.entry(entry.component.id).or_default();
        let Some(first) = entries.get(&entry.entity) else {
            entries.insert(entry.entity, entry);
            return Ok(());
        };
        let help = match first.at.file == entry.at.file {
            true => "remove one of the two",
            false => {
                "every composite is merged into one scene with its ids; keep one that is only to be instanced in a folder that .dclignore names"
            }
        };
        let error = Diagnostic::error(format!("the entity {} has {} twice", entry.entity, entry.component.name));
        let error = error.at(entry.at).with_related("it is also given here", first.at).with_help(help);
        self.clash_count += 1;
        if self.clash_count == MAX_CLASHES {
            return Err(error);
        }
        self.findings.push(error);
        Ok(())
    }

    fn instance(&mut self, from: &str, instance: &Instance, ids: &mut Ids) -> Result<()> {
        self.instance_count += 1;
        ensure!(self.instance_count <= MAX_INSTANCES, "the scene has more instances than the limit of {MAX_INSTANCES}");
        ensure!(instance.src.len() <= MAX_PATH_LENGTH, "this path is longer than the limit of {MAX_PATH_LENGTH} bytes");
        let host = self.new_id(instance.entity, ids)?;
        self.scene.entities.insert(host);
        let folder = from.rfind('/').map_or("", |slash| &from[..=slash]);
        let path = files::clean_text(&format!("{folder}{}", instance.src));
        if let Some(start) = self.open.iter().position(|open| *open == path) {
            let cycle = self.open[start..].join(" -> ");
            return Err(Diagnostic::error(format!("a composite instances itself: {cycle} -> {path}"))
                .with_help("remove one of these instances"));
        }
        ensure!(self.open.len() <= MAX_INSTANCE_DEPTH, "instances nest deeper than the limit of {MAX_INSTANCE_DEPTH}");
        if !self.loaded.contains_key(&path) {
            let composite = (self.load)(&path, self.findings)?;
            if composite.is_none() {
                let warning = Diagnostic::warning(format!("there is no file `{path}`, so nothing is instanced"))
                    .with_code(Code::UnpublishedFile);
                self.findings.push(warning.at(instance.at).with_help("the path counts from the file that holds it"));
            }
            self.loaded.insert(path.clone(), composite.map(Rc::new));
        }
        let Some(composite) = self.loaded[&path].clone() else { return Ok(()) };
        self.add(&path, &composite, &mut Some(FxHashMap::from_iter([(ROOT, host)])))
    }

    fn new_id(&mut self, entity: u32, ids: &mut Ids) -> Result<u32> {
        let Some(ids) = ids else { return Ok(entity) };
        if let Some(known) = ids.get(&entity).copied().or((entity < FIRST_SCENE_ENTITY).then_some(entity)) {
            return Ok(known);
        }
        let free = (self.next_number..=u16::MAX.into()).find(|number| !self.taken.contains(number));
        let free = free.ok_or_else(|| {
            Diagnostic::error(format!("the instances need entity numbers past the limit of {}", u16::MAX))
        })?;
        self.next_number = free + 1;
        ids.insert(entity, free);
        Ok(free)
    }

    fn renumbered(&mut self, original: &Entry, ids: &mut Ids) -> Result<Entry> {
        let (mut entry, mut budget) = (original.clone(), std::mem::take(&mut self.budget));
        let new_id = &mut |entity| self.new_id(entity, ids);
        entry.entity = new_id(original.entity)?;
        for mention in &mut entry.mentions {
            if let Target::Entity(entity) = &mut mention.target {
                *entity = new_id(*entity)?;
            }
        }
        match &original.component.layout {
            Layout::Transform if original.entity != ROOT => {
                let mut transform = Transform::read(&original.bytes)?;
                transform.parent = new_id(transform.parent)?;
                entry.bytes = transform.to_bytes();
            }
            Layout::Transform | Layout::Opaque => {}
            Layout::Core(message) => {
                budget.spend(original.bytes.len() / size_of::<u64>())?;
                entry.bytes = protobuf::renumber(message, &original.bytes, new_id)?;
            }
            Layout::Custom(schema) => {
                entry.bytes = Rewrite { new_id, drops_optional_zeros: false, budget: &mut budget }
                    .apply(schema, &original.bytes)?;
            }
        }
        self.budget = budget;
        Ok(entry)
    }
}
