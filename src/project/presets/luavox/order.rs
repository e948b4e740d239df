//! The order in which mods load: after their dependencies, then by rising priority, then by id.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};

use super::manifest::{Dependency, Manifest};
use crate::diagnostic::Diagnostic;
use crate::text::Speller;

type Mods<'a> = IndexMap<&'a str, &'a Manifest>;

pub fn load_order<'a>(mods: &'a [Manifest], errors: &mut Vec<Diagnostic>) -> Vec<&'a Manifest> {
    let mut waiting = Mods::new();
    for each in mods {
        if let Some(first) = waiting.insert(&each.id, each) {
            let error = Diagnostic::error(format!("two mods have the id `{}`", each.id)).at(each.at);
            errors.push(error.with_related("the other", first.at).with_help("remove one, or change its id"));
        }
    }
    let required = mods.iter().flat_map(|each| &each.dependencies).filter(|dependency| !dependency.is_optional);
    let mut speller = Speller::new(waiting.keys().copied().collect());
    errors.extend(required.filter_map(|dependency| unmet(dependency, &waiting, &mut speller)));
    waiting.sort_by(|_, left, _, right| left.priority.total_cmp(&right.priority).then(left.id.cmp(&right.id)));
    // By position in `waiting`: how many mods each still waits for, and which wait for it.
    let mut awaited_counts = vec![0; waiting.len()];
    let mut dependents = vec![Vec::new(); waiting.len()];
    for (position, each) in waiting.values().enumerate() {
        for needed in each.dependencies.iter().filter_map(|dependency| waiting.get_index_of(dependency.id.as_str())) {
            awaited_counts[position] += 1;
            dependents[needed].push(position);
        }
    }
    let mut ready: BTreeSet<_> = (0..waiting.len()).filter(|&position| awaited_counts[position] == 0).collect();
    let mut loaded = Vec::new();
    while let Some(position) = ready.pop_first() {
        loaded.push(waiting[position]);
        for &dependent in &dependents[position] {
            awaited_counts[dependent] -= 1;
            if awaited_counts[dependent] == 0 {
                ready.insert(dependent);
            }
        }
    }
    let stuck = waiting.into_iter().zip(awaited_counts).filter(|(_, count)| *count > 0);
    errors.extend(cycle(&stuck.map(|(entry, _)| entry).collect()));
    loaded
}

fn unmet(dependency: &Dependency, mods: &Mods<'_>, speller: &mut Speller<'_>) -> Option<Diagnostic> {
    let id = dependency.id.as_str();
    let Some(found) = mods.get(id) else {
        let help = match speller.nearest(id) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => "put both mods in one folder, and build that folder".to_owned(),
        };
        let error = Diagnostic::error(format!("this mod depends on `{id}`, which is not in the project"));
        return Some(error.at(dependency.at).with_help(help));
    };
    (!dependency.accepts(found.version)).then(|| {
        Diagnostic::error(format!("`{id}` has the version {:?}, which is outside these bounds", found.version))
            .at(dependency.at)
            .with_related("that mod", found.at)
            .with_help("`version_max` bounds each of the four numbers by itself, and -1 allows any")
    })
}

/// Its first dependency that has yet to load.
fn awaited<'a>(each: &'a Manifest, waiting: &Mods<'_>) -> Option<&'a Dependency> {
    each.dependencies.iter().find(|dependency| waiting.contains_key(dependency.id.as_str()))
}

/// Each mod that is left waits for another, so following them leads into a cycle.
fn cycle(waiting: &Mods<'_>) -> Option<Diagnostic> {
    let (mut each, mut path) = (*waiting.first()?.1, IndexSet::new());
    loop {
        path.insert(each.id.as_str());
        let link = awaited(each, waiting)?;
        if let Some(start) = path.get_index_of(link.id.as_str()) {
            let members = path.into_iter().skip(start).collect::<Vec<_>>().join(" -> ");
            let error = Diagnostic::error(format!("mods depend on each other in a cycle: {members} -> {}", link.id));
            return Some(error.at(link.at).with_help("remove one of these dependencies"));
        }
        each = waiting[link.id.as_str()];
    }
}
