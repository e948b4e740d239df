//! Gets a result for every asset that needs one: from the caches, or else from its exporter.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::item::Item;
use super::pack_job::PackJob;
use super::session::{BUILDING, Session};
use super::{AssetStatus, Mode, PackStatus, exporting, look_up};
use crate::cache::Shelf;
use crate::classes::World;
use crate::files::Digest;

/// The identity of the shared cache, if this run is to fill it and nothing has gone wrong with it.
pub fn cache_to_fill(session: &Session<'_>) -> Option<Digest> {
    let shared = session.shared.as_ref().filter(|shared| shared.takes_uploads())?;
    Some(shared.identity())
}

/// Whether the shared cache may lack the assets of a pack that is up to date. One asset is looked for even where the
/// ledger says that all were sent, so that a cache that was emptied fills again.
fn is_unshared(session: &Session<'_>, job: &PackJob<'_>) -> bool {
    let (Some(cache), Some(identity), Some(record)) = (&session.shared, cache_to_fill(session), job.record()) else {
        return false;
    };
    let sample = record.assets.iter().find(|asset| asset.basis.is_some());
    record.shared_with != Some(identity) || sample.is_some_and(|asset| !cache.has(Shelf::Results, &asset.key))
}

/// An item whose result is needed.
struct Need<'a, 'b> {
    item: &'a mut Item<'b>,
    keeps_payload: bool,
}

/// Covers the assets of stale packs, and those that the shared cache may lack. A job is covered only once.
pub fn obtain(session: &Session<'_>, world: &World<'_>, jobs: &mut [PackJob<'_>]) {
    let fills_cache = cache_to_fill(session).is_some();
    let jobs: Vec<_> = jobs.iter_mut().filter(|job| !job.has_results).collect();
    let unshared: Vec<_> = session.transfers().run(|| jobs.par_iter().map(|job| is_unshared(session, job)).collect());
    let mut needs = Vec::new();
    for (job, is_unshared) in jobs.into_iter().zip(unshared) {
        job.has_results = true;
        for item in &mut job.items {
            // Warnings are kept with the result, and repeated for as long as they hold.
            let has_warnings = item.previous.is_some_and(|previous| previous.record.has_warnings);
            if job.status == PackStatus::Stale || is_unshared || has_warnings {
                needs.push(Need { item, keeps_payload: job.keeps_payloads });
            }
        }
    }
    session.progress.begin("Looking up", needs.len());
    let find = |Need { item, .. }: &mut Need<'_, '_>| {
        look_up::find(session, world, item);
        session.progress.advance(&world.asset(item.id).name);
    };
    session.transfers().run(|| needs.par_iter_mut().for_each(find));

    export(session, world, needs.iter_mut().filter(|need| must_export(session.options.mode, need)).collect());

    if let Some(cache) = session.shared.as_ref().filter(|_| fills_cache) {
        session.progress.begin("Sharing", needs.len());
        let upload = |Need { item, .. }: &Need<'_, '_>| {
            look_up::upload(session, cache, world, item);
            session.progress.advance(&world.asset(item.id).name);
        };
        session.transfers().run(|| needs.par_iter().for_each(upload));
    }
}

fn must_export(mode: Mode, need: &Need<'_, '_>) -> bool {
    if need.keeps_payload {
        // This includes what the shared cache has, since a run that writes nothing cannot fetch it.
        return need.item.result.is_none() && need.item.status != AssetStatus::Failed;
    }
    need.item.status == AssetStatus::Stale && mode != Mode::DryRun
}

/// The largest go first, so that no core is left alone with one at the end.
fn export(session: &Session<'_>, world: &World<'_>, needs: Vec<&mut Need<'_, '_>>) {
    let memory_needed = |item: &Item<'_>| {
        let source = world.file_path(item.id, world.asset(item.id).input_name());
        item.exporter.as_ref().map_or(0, |(exporter, _)| exporter.memory_needed(&source))
    };
    let mut queue: Vec<_> =
        session.workers.run(|| needs.into_par_iter().map(|need| (memory_needed(need.item), need)).collect());
    queue.sort_by_key(|(memory, _)| Reverse(*memory));
    session.progress.begin(BUILDING, queue.len());
    session.workers.run_within_budget(queue, |need| {
        let payload = exporting::run_exporter(session, world, need.item);
        need.item.unstored_payload = payload.filter(|_| need.keeps_payload);
        session.progress.advance(&world.asset(need.item.id).name);
    });
}
