//! Whether the entities that components name exist, and whether parents form a tree.

use rustc_hash::FxHashMap;

use crate::classes::decentraland::composite::{Entry, Target};
use crate::classes::decentraland::scene::Scene;
use crate::diagnostic::{Diagnostic, Severity};
use crate::formats::decentraland::table::{self, Role};
use crate::formats::decentraland::{FIRST_SCENE_ENTITY, entity_number};

/// How many entities of a cycle are named.
const SHOWN_STEPS: usize = 8;

/// An entity's `core::NAME`.
pub fn core_entry<'a>(scene: &'a Scene, name: &str, entity: u32) -> Option<&'a Entry> {
    scene.get(table::component_named(name)?.id?, entity)
}

pub fn check(scene: &Scene, findings: &mut Vec<Diagnostic>) {
    for (entry, mention) in scene.entries().flat_map(|entry| entry.mentions.iter().map(move |mention| (entry, mention)))
    {
        if let Target::Entity(target) = mention.target
            && entity_number(target) >= FIRST_SCENE_ENTITY
            && !scene.entities.contains(&target)
        {
            let (name, role) = (&entry.component.name, mention.role.word());
            let finding = Diagnostic::error(format!(
                "{name} of the entity {} names the {role} {target}, which does not exist",
                entry.entity
            ));
            let severity = if mention.role == Role::Parent { Severity::Error } else { Severity::Warning };
            findings
                .push(finding.at(mention.at).with_help("correct the id, or add that entity").with_severity(severity));
        }
    }
    check_cycles(scene, findings);
}

/// Each entry is walked once, so a long chain costs no more than its length.
fn check_cycles(scene: &Scene, findings: &mut Vec<Diagnostic>) {
    let mut walk_of = FxHashMap::default();
    for (walk, start) in scene.entries().filter(|entry| entry.parent().is_some()).enumerate() {
        let above = |entry: &&Entry| scene.get(entry.component.id, entry.parent()?.0);
        let key = |entry: &Entry| (entry.component.id, entry.entity);
        let repeated = std::iter::successors(Some(start), above).find(|entry| {
            let is_seen = walk_of.contains_key(&key(entry));
            walk_of.entry(key(entry)).or_insert(walk);
            is_seen
        });
        let Some(first) = repeated.filter(|entry| walk_of[&key(entry)] == walk) else { continue };
        let others = std::iter::successors(above(&first), above).take_while(|entry| entry.entity != first.entity);
        let step = |(count, entry): (usize, &Entry)| {
            if count < SHOWN_STEPS { format!("{} -> ", entry.entity) } else { "... -> ".into() }
        };
        let steps: String = others.take(SHOWN_STEPS + 1).enumerate().map(step).collect();
        let error = Diagnostic::error(format!(
            "the parents in {} form a cycle: {1} -> {steps}{1}",
            first.component.name, first.entity
        ));
        findings.push(error.at(first.parent().map(|(_, at)| at)).with_help("give one of them another parent"));
    }
}
