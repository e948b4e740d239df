//! The named moments of an animation.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::{NAME, keys};
use crate::blk::Value;
use crate::classes::Context;
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::a2d::{Label, TICKS_PER_FRAME};

/// The labels that have a name, without white space around it.
pub fn trimmed(labels: &[Label]) -> Vec<Label> {
    let trim = |label: &Label| Label { name: label.name.trim_matches([' ', '\t', '\r', '\n']).to_owned(), ..*label };
    labels.iter().map(trim).filter(|label| !label.name.is_empty()).collect()
}

/// The labels that the game gets. `times` are those of all keys.
pub fn choose(context: &Context<'_>, source: &[Label], times: &[i64]) -> Result<Vec<Label>> {
    let settings = context.settings();
    let names: FxHashSet<&str> = source.iter().map(|label| label.name.as_str()).collect();
    for (name, at) in keys::REQUIRED_LABEL.all(settings) {
        if !names.contains(name) {
            return Err(Diagnostic::error(format!("the animation lacks the required label `{name}`")).at(at));
        }
    }
    let [first, last] = [times.iter().min(), times.iter().max()].map(|time| time.copied().unwrap_or(0));
    let only_in_range = keys::ONLY_LABELS_IN_RANGE
        .key
        .get(settings)
        .unwrap_or_else(|| keys::ONLY_LABELS_IN_RANGE.of_class(context, NAME));
    let source = if keys::REMOVE_LABELS.get(settings) { &[] } else { source };
    let kept: IndexSet<&Label> =
        source.iter().filter(|label| !only_in_range || (first..=last).contains(&label.time)).collect();

    let mut names: FxHashSet<&str> = kept.iter().map(|label| label.name.as_str()).collect();
    let defaults = keys::DEFAULT_LABELS.get(settings).params.iter().filter_map(|param| {
        let Value::Int(frame) = param.value else { return None };
        let time = if frame < 0 { last } else { i64::from(frame) * TICKS_PER_FRAME };
        names.insert(&param.name).then(|| Label { name: param.name.to_string(), time })
    });
    Ok(kept.into_iter().cloned().chain(defaults).collect())
}
