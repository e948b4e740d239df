//! Gathers the assets that one edit has changed, so that a change to thousands takes a few lines.

use std::cell::LazyCell;
use std::cmp::Reverse;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::listing::ListedAsset;
use super::{Aspect, Change, Difference, PlanDiff, steps_of};
use crate::classes;
use crate::diagnostic::Location;
use crate::plan::Plan;
use crate::text::{counted, readable, shortened};

/// An asset with more changed settings than this, such as a composit that was rearranged, gets one line for all.
const MOST_SETTINGS: usize = 8;

/// The assets that share one cause.
pub struct Group<'a> {
    /// Such as `40 textures`.
    pub subject: String,
    /// Such as `fmt BC7 -> DXT1`.
    pub effect: String,
    pub at: Option<Location>,
    /// Without the `$hq` and `$tq` parts of those textures that are here themselves.
    pub assets: Vec<&'a ListedAsset>,
    pub part_count: usize,
}

/// In the order of what a reviewer most needs to see.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Kind {
    Removed,
    NotExported,
    Package,
    Class,
    Setting,
    Pack,
    Moved,
    Source,
    Exported,
    Added,
}

#[derive(PartialEq, Eq, Hash)]
struct Cause {
    kind: Kind,
    /// Equal for all that belong together.
    label: String,
    at: Option<Location>,
    /// Whether `old -> new` follows the label, and may differ from asset to asset.
    shows_steps: bool,
}

impl Cause {
    fn new(kind: Kind, label: impl Into<String>) -> Self {
        Self { kind, label: label.into(), at: None, shows_steps: false }
    }
}

#[derive(Default)]
struct Members<'a> {
    assets: Vec<&'a ListedAsset>,
    /// Each `old -> new` among them. The first stands for all.
    steps: IndexSet<String, FxBuildHasher>,
    places: IndexSet<Option<Location>, FxBuildHasher>,
    old_sources: Vec<&'a str>,
}

#[derive(Default)]
struct Causes<'a>(IndexMap<Cause, Members<'a>, FxBuildHasher>);

impl<'a> Causes<'a> {
    fn add(&mut self, cause: Cause, asset: &'a ListedAsset) -> &mut Members<'a> {
        let members = self.0.entry(cause).or_default();
        members.assets.push(asset);
        members
    }

    fn add_removals(&mut self, diff: &PlanDiff<'a>, plan: &Plan<'_>) {
        let scan = plan.scan;
        let unmatched: LazyCell<FxHashMap<_, _>, _> =
            LazyCell::new(|| scan.unmatched.iter().map(|(folder, file)| (readable(file), *folder)).collect());
        let sources: LazyCell<FxHashSet<String>, _> =
            LazyCell::new(|| scan.assets.as_slice().iter().map(|asset| scan.shown_source(asset)).collect());
        let new_files: FxHashSet<&str> = diff.added.iter().map(|(_, asset)| file_name(&asset.source)).collect();
        for asset in &diff.removed {
            let file = file_name(&asset.source);
            let whole = asset.name.split_once('$').and_then(|(whole, _)| scan.assets.find(whole, &asset.class));
            let why = if whole.is_some() {
                "the texture no longer has such a part"
            } else if sources.contains(&asset.source) || new_files.contains(file) {
                "the rules now make something else of the source"
            } else if let Some(&folder) = unmatched.get(file) {
                let has_moved = scan.folder(folder).shown_path_of(file) != asset.source;
                if has_moved {
                    "the source has moved to where no rule takes it"
                } else {
                    "no rule takes the source now"
                }
            } else if crate::files::join(&plan.project.folder, &asset.source).exists() {
                "the source makes no asset now"
            } else {
                "the source is gone"
            };
            self.add(Cause::new(Kind::Removed, why), asset);
        }
    }

    fn add_change(&mut self, change: &Change<'a>, plan: &Plan<'_>) {
        let is_setting = |difference: &&Difference| difference.aspect == Aspect::Setting;
        let has_many_settings = change.differences.iter().filter(is_setting).count() > MOST_SETTINGS;
        if has_many_settings {
            let at = plan.scan.assets[change.id].rule().and_then(|rule| rule.at);
            self.add(Cause { at, ..Cause::new(Kind::Setting, "many settings differ") }, change.new);
        }
        for difference in change.differences.iter().filter(|each| !(has_many_settings && is_setting(each))) {
            let Some(cause) = cause_of(change, difference, plan) else { continue };
            let shows_steps = cause.shows_steps;
            let members = self.add(cause, change.new);
            members.steps.extend(shows_steps.then(|| step(difference)));
            members.places.insert(difference.at);
            members.old_sources.push(&change.old.source);
        }
    }
}

/// `None` for the package of an asset that enters or leaves the game, which says nothing more.
fn cause_of(change: &Change<'_>, difference: &Difference, plan: &Plan<'_>) -> Option<Cause> {
    let Change { old, new, .. } = *change;
    let with_steps = |kind, label: &str, at| Cause { at, shows_steps: true, ..Cause::new(kind, label) };
    let folder_move = || folder_move(&old.source, &new.source);
    let key = difference.key.as_deref().unwrap_or_default();
    Some(match difference.aspect {
        Aspect::Class => Cause::new(Kind::Class, format!("class {}", step(difference))),
        Aspect::Source => match folder_move() {
            Some(folders) => Cause::new(Kind::Moved, folders),
            None => with_steps(Kind::Source, "source", None),
        },
        Aspect::Pack if new.pack.is_none() => {
            let steps = steps_of(plan, change.id);
            let why = steps.exported.steps().last().map_or("it has no pack", |(why, _)| why);
            Cause::new(Kind::NotExported, format!("no longer exported, since {why}"))
        }
        Aspect::Pack if old.pack.is_none() => Cause::new(Kind::Exported, "now exported"),
        // Each folder that has moved may name a pack of its own, and the edit is still one.
        Aspect::Pack => with_steps(Kind::Pack, "pack", difference.at.filter(|_| folder_move().is_none())),
        Aspect::Package if old.pack.is_none() || new.pack.is_none() => return None,
        Aspect::Package => Cause::new(Kind::Package, format!("package {}", step(difference))),
        // One line of a rule can give each asset a value of its own.
        Aspect::Setting if plan.scan.assets[change.id].rule().is_some() => {
            with_steps(Kind::Setting, key, difference.at)
        }
        Aspect::Setting => Cause::new(Kind::Setting, format!("{key} {}", step(difference))),
    })
}

/// An asset is in one group for each thing that happened to it.
pub fn by_cause<'a>(diff: &PlanDiff<'a>, plan: &Plan<'_>) -> Vec<Group<'a>> {
    let mut causes = Causes::default();
    causes.add_removals(diff, plan);
    for change in &diff.changed {
        causes.add_change(change, plan);
    }
    for &(id, asset) in &diff.added {
        // A part goes with its texture, though often to another package.
        let whole = plan.scan.assets.find(plan.scan.assets[id].base_name(), &asset.class).unwrap_or(id);
        let placement = plan.placement(whole);
        let label = match (&placement.pack, &placement.package) {
            (None, _) => "added, and not exported".to_owned(),
            (Some(_), None) => "added".to_owned(),
            (Some(_), Some(package)) => format!("added to the package {package}"),
        };
        causes.add(Cause::new(Kind::Added, label), asset);
    }
    causes.0.sort_by_cached_key(|cause, members| (cause.kind, Reverse(members.assets.len())));
    let of_project = diff.project.iter().map(|difference| Group {
        subject: "the project".to_owned(),
        effect: format!("{} {}", difference.key.as_deref().unwrap_or_default(), step(difference)),
        at: difference.at,
        assets: Vec::new(),
        part_count: 0,
    });
    causes.0.into_iter().map(|(cause, members)| group(cause, members)).chain(of_project).collect()
}

fn group(cause: Cause, members: Members<'_>) -> Group<'_> {
    let textures: FxHashSet<&str> =
        members.assets.iter().filter(|asset| super::is_texture(asset)).map(|asset| asset.name.as_str()).collect();
    let follows_its_texture =
        |asset: &&ListedAsset| asset.name.split_once('$').is_some_and(|(whole, _)| textures.contains(whole));
    let (parts, assets): (Vec<_>, Vec<_>) = members.assets.iter().copied().partition(follows_its_texture);

    let folder = shared_folder(assets.iter().map(|asset| asset.source.as_str()));
    let mut effect = match cause.kind {
        Kind::Removed => format!("removed from {folder}, since {}", cause.label),
        Kind::Added | Kind::Exported => format!("{}, from {folder}", cause.label),
        Kind::Moved => format!("moved {} -> {folder}", shared_folder(members.old_sources.into_iter())),
        _ => cause.label,
    };
    if let Some(first) = members.steps.first() {
        effect += &format!(" {first}");
    }
    if members.steps.len() > 1 {
        effect += &format!(", and {} like it", counted(members.steps.len() - 1, "other"));
    }
    let at = cause.at.or(members.places.first().copied().flatten().filter(|_| members.places.len() == 1));
    let subject = classes::counted_by_class(assets.iter().map(|asset| (asset.name.as_str(), asset.class.as_str())));
    Group { subject, effect, at, assets, part_count: parts.len() }
}

fn step(difference: &Difference) -> String {
    let absent = if difference.aspect == Aspect::Package { "(root)" } else { "(none)" };
    let [old, new] = [&difference.old, &difference.new].map(|side| shortened(side.as_deref().unwrap_or(absent)));
    format!("{old} -> {new}")
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn folders_of(path: &str) -> Vec<&str> {
    let mut parts: Vec<_> = path.split('/').collect();
    parts.pop();
    parts
}

fn shown_folder(parts: &[&str]) -> String {
    if parts.is_empty() { "./".to_owned() } else { parts.join("/") + "/" }
}

/// What has changed at the start of the path, if the file has kept its name. It is the same for all in a moved folder.
fn folder_move(old: &str, new: &str) -> Option<String> {
    if old == new || file_name(old) != file_name(new) {
        return None;
    }
    let [old, new] = [old, new].map(folders_of);
    let shared = old.iter().rev().zip(new.iter().rev()).take_while(|(left, right)| left == right).count();
    let [from, to] = [&old, &new].map(|parts| shown_folder(&parts[..parts.len() - shared]));
    Some(format!("{from} -> {to}"))
}

fn shared_folder<'a>(mut sources: impl Iterator<Item = &'a str>) -> String {
    let mut shared = sources.next().map(folders_of).unwrap_or_default();
    for source in sources {
        let length = shared.iter().zip(folders_of(source)).take_while(|(left, right)| *left == right).count();
        shared.truncate(length);
    }
    shown_folder(&shared)
}
