//! The named moments of an animation.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::NAME;
use crate::blk::Value;
use crate::classes::Context;
use crate::classes::dagor::resource::class_switch;
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::a2d::{Label, TICKS_PER_FRAME};

/// The labels that have a name, without white space around it.
pub fn trimmed(labels: &[Label]) -> Vec<Label> {
    let trim = |label: &Label| Label { name: label.name.trim_matches([' ', '\t', '\r', '\n']).to_owned(), ..*label };
    labels.iter().map(trim).filter(|label| !label.name.is_empty()).collect()
}

/// The labels that the game gets. `times` are those of all keys.
pub fn choose(context: &Context<'_>, source: &[Label], times: &[i64]) -> Result<Vec<Label>> {
    const ONLY_IN_RANGE: &str = "removeOutOfRangeNotetrackKeys";
    let settings = context.settings();
    let names: FxHashSet<&str> = source.iter().map(|label| label.name.as_str()).collect();
    for param in settings.params_named("requireKey") {
        if let Some(name) = param.value.as_str().filter(|name| !names.contains(name)) {
            return Err(Diagnostic::error(format!("the animation lacks the required label `{name}`")).at(param.at));
        }
    }
    let [first, last] = [times.iter().min(), times.iter().max()].map(|time| time.copied().unwrap_or(0));
    let only_in_range =
        settings.bool(ONLY_IN_RANGE).or_else(|| class_switch(context, NAME, ONLY_IN_RANGE)).unwrap_or(true);
    let source = if settings.bool("removeKeys") == Some(true) { &[] } else { source };
    let kept: IndexSet<&Label> =
        source.iter().filter(|label| !only_in_range || (first..=last).contains(&label.time)).collect();

    let mut names: FxHashSet<&str> = kept.iter().map(|label| label.name.as_str()).collect();
    let defaults = settings.child("defaultKeys").params.iter().filter_map(|param| {
        let Value::Int(frame) = param.value else { return None };
        let time = if frame < 0 { last } else { i64::from(frame) * TICKS_PER_FRAME };
        names.insert(&param.name).then(|| Label { name: param.name.to_string(), time })
    });
    Ok(kept.into_iter().cloned().chain(defaults).collect())
}
