//! The stages of one target's build, in order.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::assemble::PackFormats;
use super::ledger::{Ledger, PackRecord, Update};
use super::pack_job::PackJob;
use super::session::Session;
use super::target::TargetBuild;
use super::ties::Ties;
use super::{
    DroppedAsset, Mode, PackStatus, TargetOutcome, attribution, earlier_outputs, foreign, mixed_versions, reachability,
    request, results, side_files,
};
use crate::classes::World;
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::output::{Cause, Change, Destinations, GameFolder, Kind, Request};

/// `selected` are positions in the plan's packs.
pub fn build_target(
    session: &Session<'_>,
    world: &World<'_>,
    destinations: &Destinations,
    selected: &[usize],
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<TargetOutcome> {
    let plan = world.plan;
    let writes_packs = matches!(session.options.mode, Mode::Write | Mode::IndexOnly);
    let mut ledger = Ledger::load(&session.state_folder, plan);
    let earlier = || earlier_outputs::from_ledger(&ledger, plan, destinations);
    let mut folder = GameFolder::open(plan, destinations, &session.state_folder, &session.hashes, earlier)?;
    if writes_packs {
        folder.prepare_staging(destinations)?;
    }
    let formats = PackFormats::new(plan.project)?;
    let build =
        TargetBuild { session, world, destinations, formats, ledger: &ledger, folder, old_packs: OnceLock::new() };
    let (outcome, update) = run_stages(&build, selected, diagnostics);
    drop(build);
    if writes_packs {
        let has_changed = ledger.update(update);
        if has_changed && let Err(error) = ledger.save(&session.state_folder, plan) {
            diagnostics.push(error.with_severity(Severity::Warning));
        }
        session.note_built(&ledger);
    }
    Ok(outcome)
}

fn run_stages(
    build: &TargetBuild<'_>,
    selected: &[usize],
    diagnostics: &mut Vec<Diagnostic>,
) -> (TargetOutcome, Update) {
    let TargetBuild { session, world, .. } = build;
    let mode = session.options.mode;
    let mut jobs = compare_with_last_build(build, selected);
    // The old packs that no asset goes to any more, and that this run is to delete.
    let mut emptied = BTreeSet::new();
    let mut ties = None;
    match mode {
        Mode::IndexOnly => {}
        Mode::FillCache(shard) => {
            shard.keep_own_share(world, &mut jobs);
            results::obtain(session, world, &mut jobs);
        }
        _ if session.options.selection.is_full() => {
            emptied = build.folder.survey.unplanned_packs.keys().map(|path| path.as_path()).collect();
            results::obtain(session, world, &mut jobs);
        }
        _ => emptied = obtain_results_with_tied_packs(build, ties.insert(Ties::new(build)), &mut jobs),
    }
    if mode != Mode::IndexOnly {
        mixed_versions::fail_assets(world, &mut jobs);
        session.workers.run(|| reachability::check_all(world, &mut jobs));
        stage_packs(build, &mut jobs);
        collect_diagnostics(world, &mut jobs, diagnostics);
    }

    let mut outcome = TargetOutcome::new(&world.plan.target);
    let mut update = Update::default();
    if !matches!(mode, Mode::FillCache(_)) {
        if session.options.patch || jobs.iter().any(|job| job.status == PackStatus::Failed) {
            let mut ties = ties.unwrap_or_else(|| Ties::new(build));
            for job in &jobs {
                ties.learn_references(job);
            }
            if mode != Mode::IndexOnly {
                diagnostics.extend(ties.refuse_stranded_parts(&mut jobs));
            }
            diagnostics.extend(ties.hold_back(&mut jobs, &mut emptied));
        }
        match session.workers.run(|| change_game_folder(build, &mut jobs, &emptied, &mut update, diagnostics)) {
            Ok(changes) => {
                outcome.dropped_assets = dropped_assets(build, &jobs, &emptied);
                outcome.set_changes(changes);
            }
            Err(errors) => {
                diagnostics.extend(errors);
                for job in jobs.iter_mut().filter(|job| job.would_change() && mode != Mode::IndexOnly) {
                    job.keep_old_file();
                }
            }
        }
    }
    update.packs = jobs.iter().filter_map(|job| changed_record(build, job)).collect();
    outcome.packs = session.workers.run(|| jobs.into_par_iter().map(|job| job.into_outcome(world, mode)).collect());
    (outcome, update)
}

fn compare_with_last_build<'a>(build: &'a TargetBuild<'a>, selected: &[usize]) -> Vec<PackJob<'a>> {
    let session = build.session;
    session.progress.begin("Checking", selected.len());
    let compare = |&index: &usize| {
        let job = PackJob::compare_with_last_build(build, index, &session.options.rebuild);
        session.progress.advance(&job.pack.name);
        job
    };
    session.workers.run(|| selected.par_iter().map(compare).collect())
}

/// For a partial build. What an asset refers to is known only once it has a result, and may tie further packs in.
fn obtain_results_with_tied_packs<'a>(
    build: &'a TargetBuild<'a>,
    ties: &mut Ties<'a>,
    jobs: &mut Vec<PackJob<'a>>,
) -> BTreeSet<&'a Path> {
    loop {
        let emptied = build.session.workers.run(|| ties.add_tied_jobs(jobs));
        if jobs.iter().all(|job| job.has_results) {
            return emptied;
        }
        results::obtain(build.session, build.world, jobs);
        for job in jobs.iter() {
            ties.learn_references(job);
        }
    }
}

fn stage_packs<'a>(build: &'a TargetBuild<'a>, jobs: &mut [PackJob<'a>]) {
    let session = build.session;
    session.progress.begin("Writing", jobs.len());
    let stage = |job: &mut PackJob<'a>| {
        if session.options.keep_foreign {
            foreign::carry_over(build, job);
        }
        job.stage_if_stale(build);
        session.progress.advance(&job.pack.name);
    };
    session.workers.run(|| jobs.par_iter_mut().with_max_len(1).for_each(stage));
}

fn collect_diagnostics(world: &World<'_>, jobs: &mut [PackJob<'_>], diagnostics: &mut Vec<Diagnostic>) {
    let items = jobs.iter_mut().flat_map(|job| &mut job.items);
    diagnostics.extend(attribution::grouped(world, items.map(|item| (item.id, std::mem::take(&mut item.diagnostics)))));
    diagnostics.extend(jobs.iter_mut().filter_map(|job| job.error.take()));
}

/// Decides the changes, and makes them unless the run writes nothing. After an error nothing has changed.
fn change_game_folder(
    build: &TargetBuild<'_>,
    jobs: &mut [PackJob<'_>],
    emptied: &BTreeSet<&Path>,
    update: &mut Update,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Vec<Change>, Vec<Diagnostic>> {
    let options = build.session.options;
    let mut request =
        if options.mode == Mode::IndexOnly { Request::default() } else { request::for_packs(build, jobs, emptied) };
    let side_files = side_files::add_all(build, jobs, &mut request).map_err(|error| vec![error])?;
    let decision = build.folder.decide(&request, options.permissions)?;
    if options.mode != Mode::IndexOnly {
        diagnostics.extend(request::strays(build, jobs, &request, &decision.changes));
    }
    let dropped_packs = dropped_packs(build, &request);
    if !options.mode.writes_nothing() {
        diagnostics.extend(build.folder.commit(request, &decision).map_err(|error| vec![error])?);
    }
    // A pack that is a folder also changes by losing a file.
    let changed_folders =
        decision.changes.iter().filter(|change| change.why == Cause::NotMade && change.file.kind == Kind::File);
    let changed_folders: FxHashSet<_> = changed_folders.map(|change| &change.file.output_path).collect();
    for job in jobs.iter_mut().filter(|job| changed_folders.contains(&job.place.path)) {
        job.mark_changed(options.mode);
    }
    let has_all_side_files = options.selection.is_full() && !options.patch && options.mode == Mode::Write;
    *update = Update { packs: Vec::new(), dropped_packs, side_files, has_all_side_files };
    Ok(decision.changes)
}

/// The names of the ledger's packs that this request takes out of the game, or that are in no folder of this target any more.
fn dropped_packs(build: &TargetBuild<'_>, request: &Request) -> BTreeSet<String> {
    let going = request.retired.iter().filter(|(_, cause)| cause.takes_whole_pack());
    let mut dropped: BTreeSet<_> = going.map(|(path, _)| build.ledger_name(path)).collect();
    let options = build.session.options;
    if options.selection.is_full() && !options.patch {
        let planned = build.destinations.places.iter().map(|place| &place.path);
        let known: FxHashSet<_> =
            planned.chain(build.folder.survey.unplanned_packs.keys()).map(|path| build.ledger_name(path)).collect();
        dropped.extend(build.ledger.packs.keys().filter(|name| !known.contains(*name)).cloned());
    }
    dropped
}

/// The assets that the last build put in a pack which now changes, and that are in no pack now.
fn dropped_assets(build: &TargetBuild<'_>, jobs: &[PackJob<'_>], emptied: &BTreeSet<&Path>) -> Vec<DroppedAsset> {
    let plan = build.world.plan;
    let rewritten = jobs.iter().filter(|job| job.would_change()).map(|job| (job.place.path.as_path(), job.previous));
    let mut dropped = Vec::new();
    for (pack, record) in rewritten.chain(emptied.iter().map(|&path| (path, build.record_of(path)))) {
        for asset in record.iter().flat_map(|record| &record.assets) {
            let id = plan.scan.assets.find(&asset.name, &asset.class);
            if id.is_none_or(|id| plan.placement(id).pack.is_none()) {
                dropped.push(DroppedAsset {
                    name: asset.name.clone(),
                    class: asset.class.clone(),
                    pack: pack.to_path_buf(),
                });
            }
        }
    }
    dropped
}

/// A pack's new record, if it differs from the one in the ledger.
fn changed_record(build: &TargetBuild<'_>, job: &PackJob<'_>) -> Option<(String, PackRecord)> {
    let record = job.record()?;
    let filled = results::cache_to_fill(build.session).filter(|_| build.session.options.mode == Mode::Write);
    let shared_with = filled.filter(|_| !build.session.may_not_have_shared(record)).or(record.shared_with);
    let has_changed = job.new_record.is_some() || shared_with != record.shared_with;
    has_changed.then(|| (build.ledger_name(job.path()), PackRecord { shared_with, ..record.clone() }))
}
