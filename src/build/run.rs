//! The stages of one target's build, in order.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::destination::Destinations;
use super::finish::{self, Finished};
use super::item::Item;
use super::ledger::{Ledger, PackRecord};
use super::pack_job::{PackJob, ledger_name};
use super::session::{BUILDING, Session};
use super::{AssetStatus, Mode, PackStatus, TargetOutcome, attribution, foreign, look_up, produce, twins};
use crate::cache::Shelf;
use crate::classes::World;
use crate::diagnostic::{Diagnostic, Severity};
use crate::files::Digest;

pub fn build_target(
    session: &Session<'_>,
    world: &World<'_>,
    destinations: &Destinations,
    selected: &[usize],
    diagnostics: &mut Vec<Diagnostic>,
) -> TargetOutcome {
    let plan = world.plan;
    let mut ledger = Ledger::load(&session.state_folder, &plan.target);
    let mode = session.options.mode;

    let survey = |&index: &usize| {
        let pack = &plan.packs[index];
        Some(PackJob::survey(session, world, &ledger, pack, destinations.place(plan, pack).ok()?))
    };
    session.progress.begin("Checking", selected.len());
    let survey = |index| survey(index).inspect(|job| session.progress.advance(&job.pack.name));
    let mut jobs: Vec<_> = session.workers.run(|| selected.par_iter().filter_map(survey).collect());
    if let Mode::FillCache(shard) = mode {
        shard.keep_own_share(world, &mut jobs);
    }
    if mode != Mode::IndexOnly {
        make_assets(session, world, &mut jobs);
        settle_packs(session, world, &mut jobs);
        report(world, &mut jobs, diagnostics);
    }
    let mut finished = Finished::default();
    if !matches!(mode, Mode::FillCache(_)) {
        diagnostics.extend(twins::left_stale(world, &ledger, &jobs));
        finished = session.workers.run(|| finish::all(session, world, &ledger, destinations, &jobs));
        diagnostics.append(&mut finished.diagnostics);
    }

    let records: Vec<_> = jobs.iter().filter_map(|job| changed_record(session, world, job)).collect();
    let packs: Vec<_> = session.workers.run(|| jobs.into_par_iter().map(|job| job.into_outcome(world)).collect());
    if matches!(mode, Mode::Write | Mode::IndexOnly) {
        let paths = packs.iter().map(|pack| ledger_name(&pack.path, world));
        let is_complete = session.options.selection.is_full() && !session.options.patch && mode == Mode::Write;
        if ledger.update(records, finished.side_files, finished.packages, is_complete.then(|| paths.collect())) {
            let saved = ledger.save(&session.state_folder, &plan.target);
            diagnostics.extend(saved.err().map(|error| error.with_severity(Severity::Warning)));
        }
        session.note_built(&ledger);
    }
    TargetOutcome { target: plan.target.clone(), packs, removed: finished.removed }
}

/// Stands for the shared cache, if this run is to fill it and nothing has gone wrong with it.
fn sharing(session: &Session<'_>) -> Option<Digest> {
    let shared = session.shared.as_ref().filter(|shared| shared.takes_uploads())?;
    Some(shared.identity())
}

/// Whether the shared cache may lack the assets of a pack that is up to date. One asset is looked for even where the
/// ledger says that all were sent, so that a cache that was emptied fills again.
fn is_unshared(session: &Session<'_>, job: &PackJob<'_>) -> bool {
    let (Some(cache), Some(identity), Some(record)) = (&session.shared, sharing(session), job.record()) else {
        return false;
    };
    let sample = record.assets.iter().find(|asset| asset.basis.is_some());
    record.shared_with != Some(identity) || sample.is_some_and(|asset| !cache.has(Shelf::Results, &asset.key))
}

/// Gets a result for every asset that a stale pack, or the shared cache, needs.
fn make_assets(session: &Session<'_>, world: &World<'_>, jobs: &mut [PackJob<'_>]) {
    let shared = sharing(session);
    let mut items: Vec<&mut Item<'_>> = Vec::new();
    let unshared: Vec<_> = session.transfers().run(|| jobs.par_iter().map(|job| is_unshared(session, job)).collect());
    for (job, is_unshared) in jobs.iter_mut().zip(unshared) {
        let is_needed = job.status == PackStatus::Stale;
        // Warnings are kept with the result, and repeated for as long as they hold.
        let has_warnings = |item: &Item<'_>| item.previous.is_some_and(|previous| previous.record.has_warnings);
        items.extend(job.items.iter_mut().filter(|item| is_needed || is_unshared || has_warnings(item)));
    }
    session.progress.begin("Looking up", items.len());
    let find = |item: &mut &mut Item<'_>| {
        look_up::find(session, world, item);
        session.progress.advance(&world.asset(item.id).name);
    };
    session.transfers().run(|| items.par_iter_mut().for_each(find));
    if session.options.mode == Mode::DryRun {
        return;
    }
    export(
        session,
        world,
        items.iter_mut().map(|item| &mut **item).filter(|item| item.status == AssetStatus::Stale).collect(),
    );
    if let Some(cache) = session.shared.as_ref().filter(|_| shared.is_some()) {
        session.progress.begin("Sharing", items.len());
        let share = |item: &&mut Item<'_>| {
            look_up::share(session, cache, world, item);
            session.progress.advance(&world.asset(item.id).name);
        };
        session.transfers().run(|| items.par_iter().for_each(share));
    }
}

/// The largest go first, so that no core is left alone with one at the end.
fn export(session: &Session<'_>, world: &World<'_>, stale: Vec<&mut Item<'_>>) {
    let memory_needed = |item: &Item<'_>| {
        let source = world.file_path(item.id, world.asset(item.id).input_name());
        item.exporter.as_ref().map_or(0, |(exporter, _)| exporter.memory_needed(&source))
    };
    let mut queue: Vec<_> =
        session.workers.run(|| stale.into_par_iter().map(|item| (memory_needed(item), item)).collect());
    queue.sort_by_key(|(memory, _)| Reverse(*memory));
    session.progress.begin(BUILDING, queue.len());
    session.workers.run_within_budget(queue, |item| {
        produce::export(session, world, item);
        session.progress.advance(&world.asset(item.id).name);
    });
}

fn settle_packs(session: &Session<'_>, world: &World<'_>, jobs: &mut [PackJob<'_>]) {
    let mut stale: Vec<_> = jobs.iter_mut().filter(|job| job.status == PackStatus::Stale).collect();
    session.progress.begin("Writing", stale.len());
    let settle = |job: &mut &mut PackJob<'_>| {
        if session.options.keep_foreign {
            foreign::carry_over(session, world, &job.place, &mut job.items);
        }
        match session.options.mode {
            Mode::Write => job.write(session, world),
            _ => job.predict(session, world),
        }
        session.progress.advance(&job.pack.name);
    };
    session.workers.run(|| stale.par_iter_mut().with_max_len(1).for_each(settle));
}

fn report(world: &World<'_>, jobs: &mut [PackJob<'_>], diagnostics: &mut Vec<Diagnostic>) {
    let items = jobs.iter_mut().flat_map(|job| &mut job.items);
    diagnostics.extend(attribution::grouped(world, items.map(|item| (item.id, std::mem::take(&mut item.diagnostics)))));
    diagnostics.extend(jobs.iter_mut().filter_map(|job| job.error.take()));
}

/// A pack's new record, if it differs from the one in the ledger.
fn changed_record(session: &Session<'_>, world: &World<'_>, job: &PackJob<'_>) -> Option<(String, PackRecord)> {
    let record = job.record()?;
    let shared_with = sharing(session).filter(|_| session.options.mode == Mode::Write).or(record.shared_with);
    (job.written.is_some() || shared_with != record.shared_with)
        .then(|| (ledger_name(job.path(), world), PackRecord { shared_with, ..record.clone() }))
}
