//! Makes an exporter's errors and warnings name their asset, without saying one thing a thousand times.

use indexmap::IndexMap;

use crate::classes::World;
use crate::diagnostic::{self, Diagnostic, Location};
use crate::scan::AssetId;

/// How many assets are named for one faulty setting.
const NAMED_PER_ERROR: usize = 5;

/// A warning that many assets share is given once. So is, after the first few, an error that is not about their own files.
pub fn grouped(world: &World<'_>, found: impl IntoIterator<Item = (AssetId, Vec<Diagnostic>)>) -> Vec<Diagnostic> {
    let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
    for (id, mut diagnostics) in found {
        diagnostic::remove_repeats(&mut diagnostics);
        for each in diagnostics {
            let is_its_own = each.is_error() && each.location.is_none() && !each.is_unsupported;
            groups
                .entry((each.severity, each.message.clone(), each.location, is_its_own.then_some(id)))
                .or_default()
                .push((id, each));
        }
    }
    let name_some = |members: Vec<(AssetId, Diagnostic)>| {
        let named = members.len().min(if members[0].1.is_error() { NAMED_PER_ERROR } else { 1 });
        let others = (1..=named).map(move |number| usize::from(number == named));
        let unnamed = members.len() - named;
        members.into_iter().zip(others).map(move |((id, each), is_last)| attributed(each, world, id, is_last * unnamed))
    };
    groups.into_values().flat_map(name_some).collect()
}

/// `others` is how many more assets have the very same diagnostic.
pub fn attributed(diagnostic: Diagnostic, world: &World<'_>, id: AssetId, others: usize) -> Diagnostic {
    let asset = world.asset(id);
    let source = Location::of_file(&world.plan.scan.source_path(asset));
    let more = if others == 0 { String::new() } else { format!(" and {others} more") };
    let diagnostic = diagnostic.about(format_args!("{} `{}`{more}", asset.class, asset.name)).at(source);
    let is_elsewhere = diagnostic.location.is_some_and(|at| at.file != source.file);
    diagnostic.with_related("the asset comes from", is_elsewhere.then_some(source))
}
