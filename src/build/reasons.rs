//! Says why an asset needs building, as the difference between its last record and now.

use indexmap::IndexSet;

use super::Reason;
use super::keys::Basis;
use super::ledger::Previous;
use crate::blk::{Block, write};
use crate::classes::{Answer, Question, Read, World};
use crate::scan::AssetId;

/// Empty exactly when the last result still holds.
pub fn for_change(world: &World<'_>, id: AssetId, basis: &Basis, previous: Option<Previous<'_>>) -> Vec<Reason> {
    let Some(previous) = previous else { return vec![Reason::new("new")] };
    let Some(before) = &previous.record.basis else { return vec![Reason::new("it was carried over last time")] };
    let mut reasons = Vec::new();
    if before.versions != basis.versions {
        reasons.push(Reason::new("the exporter is of another version"));
    }
    if before.settings != basis.settings {
        if let Some(old) = previous.settings() {
            compare_blocks(&old, &world.settings(id), "", &mut reasons);
        }
        if reasons.is_empty() {
            reasons.push(Reason { text: "its properties changed".into(), at: world.asset(id).defined_at() });
        }
    }
    if before.source != basis.source {
        let old = before.source.as_ref().unwrap_or(&Answer::Absent);
        let new = basis.source.as_ref().unwrap_or(&Answer::Absent);
        reasons.push(Reason::new(format!("{} {}", world.asset(id).input_name(), change_of_file_or_asset(old, new))));
    }
    reasons.extend(for_reads(world, id, previous.reads()));
    reasons
}

/// One for each read that has another answer now.
pub fn for_reads(world: &World<'_>, id: AssetId, reads: &[Read]) -> Vec<Reason> {
    let mut reasons = Vec::new();
    for Read { query, answer: old } in reads {
        let new = world.answer(id, query);
        if new != *old {
            let (what, at) = world.describe(id, query);
            let is_file = matches!(old, Answer::File { .. }) || matches!(new, Answer::File { .. });
            let is_asset = query.subject.is_some() && matches!(query.question, Question::Name | Question::NameSuffix);
            let change =
                if is_file || is_asset { change_of_file_or_asset(old, &new) } else { change_of_value(old, &new) };
            reasons.push(Reason { text: format!("{what} {change}"), at });
        }
    }
    reasons
}

fn change_of_file_or_asset(old: &Answer, new: &Answer) -> String {
    match (old, new) {
        (Answer::Absent, _) => "appeared".to_owned(),
        (_, Answer::Absent) => "is gone".to_owned(),
        (Answer::Text(_), Answer::Text(new)) => format!("is now {new}"),
        _ => "changed".to_owned(),
    }
}

fn change_of_value(old: &Answer, new: &Answer) -> String {
    // A project's value is answered as `type=value`.
    let shown = |text: &str| text.split_once('=').map_or(text, |(_, value)| value).to_owned();
    match (old, new) {
        (Answer::Text(old), Answer::Text(new)) => format!("{} -> {}", shown(old), shown(new)),
        (Answer::Absent, Answer::Text(new)) => format!("unset -> {}", shown(new)),
        (Answer::Text(old), Answer::Absent) => format!("{} -> unset", shown(old)),
        _ => "changed".to_owned(),
    }
}

fn compare_blocks(old: &Block, new: &Block, path: &str, reasons: &mut Vec<Reason>) {
    let names: IndexSet<_> = new.params.iter().chain(&old.params).map(|param| param.name.as_str()).collect();
    for name in names {
        let values = |block: &Block| {
            let values: Vec<_> = block.params_named(name).map(|param| write::value(&param.value)).collect();
            if values.is_empty() { "unset".to_owned() } else { values.join(" and ") }
        };
        if !old.params_named(name).eq(new.params_named(name)) {
            let text = format!("{path}{name} {} -> {}", values(old), values(new));
            reasons.push(Reason { text, at: new.param(name).and_then(|param| param.at) });
        }
    }
    let names: IndexSet<_> = new.blocks.iter().chain(&old.blocks).map(|block| block.name.as_str()).collect();
    for name in names {
        let old_count = old.blocks_named(name).count();
        let new_count = new.blocks_named(name).count();
        if old_count != new_count {
            let what = if new_count > old_count { "added" } else { "removed" };
            reasons.push(Reason { text: format!("{path}{name}{{}} {what}"), at: new.child(name).at.or(new.at) });
            continue;
        }
        for (old, new) in old.blocks_named(name).zip(new.blocks_named(name)) {
            compare_blocks(old, new, &format!("{path}{name}/"), reasons);
        }
    }
}
