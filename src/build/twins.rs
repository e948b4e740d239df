//! Warns when a partial build leaves one part of a split texture behind.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::item::Item;
use super::ledger::Ledger;
use super::pack_job::PackJob;
use super::{AssetStatus, PackStatus, Rebuild};
use crate::classes::World;
use crate::diagnostic::Diagnostic;
use crate::text::counted;

/// The game drops large mips that do not continue the base texture, and shows old ones that happen to.
pub fn left_stale(world: &World<'_>, ledger: &Ledger, jobs: &[PackJob<'_>]) -> Vec<Diagnostic> {
    let plan = world.plan;
    if jobs.len() == plan.packs.len() {
        return Vec::new();
    }
    let selected: FxHashSet<_> = jobs.iter().map(|job| (&job.pack.package, Some(&job.pack.name))).collect();
    let written = jobs.iter().filter(|job| matches!(job.status, PackStatus::Written | PackStatus::Stale));
    let changed = written.flat_map(|job| &job.items).filter(|item| item.status != AssetStatus::UpToDate);
    let mut behind: IndexMap<_, Vec<_>> = IndexMap::new();
    for asset in changed.map(|item| world.asset(item.id)).filter(|asset| asset.is_texture()) {
        let names = ["", "$hq", "$uhq", "$tq"].map(|suffix| format!("{}{suffix}", asset.base_name()));
        for id in names.iter().filter_map(|name| plan.scan.assets.find(name, &asset.class)) {
            let (twin, placement) = (world.asset(id), plan.placement(id));
            let Some(pack) =
                placement.pack.as_ref().filter(|&pack| !selected.contains(&(&placement.package, Some(pack))))
            else {
                continue;
            };
            if Item::survey(world, id, ledger.previous(twin, None, 0), &Rebuild::default()).status
                != AssetStatus::UpToDate
            {
                behind.entry(pack).or_default().push(&twin.name);
            }
        }
    }
    let warn = |(pack, names): (_, Vec<_>)| {
        let (count, first) = (counted(names.len(), "split texture"), &names[0]);
        Diagnostic::warning(format!(
            "this build leaves {pack} stale, with the other part of {count}, such as `{first}`"
        ))
        .with_help(format!("build {pack} too before you ship"))
    };
    behind.into_iter().map(warn).collect()
}
