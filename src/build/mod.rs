//! Builds the packs of a plan: finds what changed, exports it, and asks `output` to put it in the game.

mod assemble;
mod attribution;
mod baseline;
mod budgets;
mod earlier_outputs;
mod editor_references;
mod exporting;
mod foreign;
pub mod housekeeping;
mod inputs;
mod item;
mod keys;
mod ledger;
mod look_up;
mod manifest;
mod mixed_versions;
mod old_packs;
mod options;
mod outcome;
mod pack_job;
mod reachability;
mod readers;
mod reasons;
mod references;
mod request;
mod results;
mod run;
mod selection;
mod session;
mod shard;
mod side_files;
mod single;
mod stage;
mod stored_warnings;
mod target;
mod ties;
mod validate;
pub mod watch;
mod workers;

use std::path::Path;
use std::time::Instant;

pub use baseline::{Baseline, REPORT_VERSION};
pub use budgets::BudgetOutcome;
pub use inputs::Inputs;
pub use options::{Mode, Options, Rebuild, SharedCache};
pub use outcome::{
    AssetOutcome, AssetStatus, DroppedAsset, GonePack, Outcome, PackOutcome, PackStatus, Reason, TargetOutcome,
};
pub use readers::readers_of;
pub use selection::Selection;
pub use session::{BUILDING, Progress};
pub use shard::Shard;
pub use single::export_one;
pub use validate::{Scope, validate};
pub use workers::Workers;

use crate::cache::Lock;
use crate::classes::World;
use crate::code::Code;
use crate::diagnostic::{self, Diagnostic, Result};
use crate::files;
use crate::load::{self, Loaded};
use crate::output::{self, Destinations};
use crate::plan::Plan;
use crate::project::{Project, Site};
use assemble::PackFormats;
use session::{Session, WAITING_FOR_LOCK};

/// Builds the project at `path`, which is an `application.blk` or a folder. Every problem is in the outcome.
pub fn export(path: &Path, options: &Options, progress: &dyn Progress) -> Outcome {
    export_from(path, None, options, progress)
}

/// Like [`export`], for a caller that may have loaded the project already, with the diagnostics of its project file.
pub fn export_from(
    path: &Path,
    mut loaded: Option<(&Loaded<'_>, &[Diagnostic])>,
    options: &Options,
    progress: &dyn Progress,
) -> Outcome {
    let started = Instant::now();
    let mut outcome = Outcome { is_dry_run: options.mode.writes_nothing(), ..Outcome::default() };
    outcome.is_partial = !options.selection.is_full() || matches!(options.mode, Mode::FillCache(_) | Mode::IndexOnly);
    outcome.is_draft = options.draft;
    outcome.baseline = options.baseline.as_ref().map(|baseline| baseline.path.clone());
    outcome.jobs = options.jobs;
    outcome.memory = options.memory;
    outcome.project_folder = std::env::current_dir().unwrap_or_default();
    let result = Workers::new(options.jobs, options.memory).and_then(|workers| {
        let mut lock = None;
        loop {
            let mut try_to_build = |loaded: &Loaded<'_>, outcome: &mut Outcome| {
                attempt(loaded, options, &workers, progress, &mut lock, outcome)
            };
            outcome.diagnostics.clear();
            let result = match loaded.take() {
                Some((loaded, project_diagnostics)) => {
                    outcome.diagnostics.extend_from_slice(project_diagnostics);
                    try_to_build(loaded, &mut outcome)?
                }
                None => {
                    let project = open(path, options, &mut outcome)?;
                    try_to_build(&workers.run(|| Loaded::new(&project)), &mut outcome)?
                }
            };
            if result == Attempt::Done {
                return Ok(());
            }
        }
    });
    outcome.diagnostics.extend(result.err());
    diagnostic::fill_codes(&mut outcome.diagnostics, Code::BuildFailed);
    diagnostic::make_paths_relative(&mut outcome.diagnostics, &outcome.project_folder);
    diagnostic::remove_repeats(&mut outcome.diagnostics);
    outcome.duration = started.elapsed();
    outcome
}

fn open(path: &Path, options: &Options, outcome: &mut Outcome) -> Result<Project> {
    outcome.inputs = Inputs::new(options);
    let site = Site::find(path, &options.targets).map_err(|error| error.or_code(Code::BadProject))?;
    outcome.project_folder = site.folder.clone();
    load::open_site(&site, outcome.inputs.finder.clone(), &mut outcome.diagnostics)
}

#[derive(PartialEq, Eq)]
enum Attempt {
    Done,
    /// It waited for another run, and the project may have changed meanwhile.
    Outdated,
}

/// The lock is taken only after a clean scan, because a project with errors gets nothing written, not even a lock.
fn attempt(
    loaded: &Loaded<'_>,
    options: &Options,
    workers: &Workers,
    progress: &dyn Progress,
    lock: &mut Option<Lock>,
    outcome: &mut Outcome,
) -> Result<Attempt> {
    let diagnostics = &mut outcome.diagnostics;
    let Loaded { project, scan, hashed_packs } = loaded;
    outcome.project_folder = project.folder.clone();
    outcome.project_file = project.file.clone();
    if options.lists_inputs {
        outcome.inputs.note_scan(project, scan);
    }
    let plans = loaded.plans(&options.targets);
    diagnostics.extend(loaded.problems(&plans));
    outcome.project_is_sound = !diagnostic::has_errors(diagnostics);
    if outcome.project_is_sound && project.export().child("types").strings("type").next().is_none() {
        let warning = Diagnostic::warning("the project exports no class")
            .with_code(Code::BadProject)
            .at(project.export().at.or(project.assets().at));
        diagnostics.push(warning.with_help("add `types{ type:t=\"tex\" }` and the like to `assets{ export{} }`"));
        return Ok(Attempt::Done);
    }
    let destinations: Vec<_> = find_destinations(&plans, options.patch, diagnostics);
    if diagnostic::has_errors(diagnostics) {
        return Ok(Attempt::Done);
    }
    if let Some(baseline) = &options.baseline {
        diagnostics.extend(plans.iter().filter_map(|plan| baseline.check_has(&plan.target).err()));
    }
    let selected = options.selection.packs_of(&plans, diagnostics);
    let unknown =
        options.rebuild.assets.iter().filter(|name| !scan.assets.iter().any(|(_, asset)| asset.is_called(name)));
    diagnostics.extend(unknown.map(|name| Diagnostic::warning(format!("there is no asset `{name}` to rebuild"))));
    diagnostic::fill_codes(diagnostics, Code::BadArgument);
    let state_folder = project.state_folder()?;
    if project.file.is_none() && project.preset.is_none() && scan.assets.as_slice().is_empty() && !state_folder.exists()
    {
        let warning = Diagnostic::warning("there is no application.blk here or above, and no file here is an asset")
            .with_code(Code::BadProject);
        diagnostics.push(warning.with_help("name a project with --project, or start one with `blkbuild init`"));
        return Ok(Attempt::Done);
    }
    if diagnostic::has_errors(diagnostics) {
        return Ok(Attempt::Done);
    }
    if lock.is_none() && !options.mode.writes_nothing() {
        let on_wait = || progress.note(WAITING_FOR_LOCK);
        let acquire = if matches!(options.mode, Mode::FillCache(_)) { Lock::share } else { Lock::acquire };
        let acquired = lock.insert(acquire(&state_folder, &on_wait)?);
        if acquired.waited {
            return Ok(Attempt::Outdated);
        }
    }
    if let Some(lock) = lock {
        if lock.follows_crash {
            files::remove_partial_files(&state_folder);
        }
        diagnostics.extend(lock.warning.clone());
        if let Err(error) = hashed_packs.save() {
            diagnostics.push(error.with_severity(diagnostic::Severity::Warning));
        }
    }
    diagnostic::fill_codes(diagnostics, Code::Cache);
    let session =
        Session::open(options, workers, progress, state_folder).map_err(|error| error.or_code(Code::Cache))?;
    for ((plan, destinations), selected) in plans.iter().zip(&destinations).zip(&selected) {
        let hash_file = |path: &Path| session.hashes.of(path);
        let world = World::new(plan, options.draft, &hash_file);
        match run::build_target(&session, &world, destinations, selected, diagnostics) {
            Ok(mut target) => {
                workers.run(|| compare_sizes(&mut target, plan, destinations, options, diagnostics));
                outcome.targets.push(target);
            }
            Err(error) => {
                diagnostics.push(error);
                outcome.is_partial = true;
            }
        }
    }
    diagnostic::fill_codes(diagnostics, Code::BuildFailed);
    session.close(diagnostics);
    diagnostic::fill_codes(diagnostics, Code::Cache);
    Ok(Attempt::Done)
}

/// Compares the sizes of the packs with those of the previous build, and with the budgets.
fn compare_sizes(
    target: &mut TargetOutcome,
    plan: &Plan<'_>,
    destinations: &Destinations,
    options: &Options,
    diagnostics: &mut Vec<Diagnostic>,
) {
    match &options.baseline {
        Some(baseline) => baseline.apply(target, &plan.project.folder, options.selection.is_full()),
        None => target.count_removed_as_gone(destinations, &plan.project.folder),
    }
    if options.mode == Mode::Write {
        target.budgets = budgets::judge(plan, destinations, target, options.draft, diagnostics);
    }
}

/// One for each plan, unless there is an error.
fn find_destinations(plans: &[Plan<'_>], is_patch_build: bool, errors: &mut Vec<Diagnostic>) -> Vec<Destinations> {
    let mut found = Vec::new();
    for plan in plans {
        errors.extend(PackFormats::new(plan.project).err());
        match Destinations::new(plan, is_patch_build) {
            Ok(destinations) => found.push((plan, destinations)),
            Err(more) => errors.extend(more),
        }
    }
    errors.extend(output::shared_files(&found));
    errors.extend(plans.iter().flat_map(budgets::idle));
    diagnostic::fill_codes(errors, Code::BadDestination);
    found.into_iter().map(|(_, destinations)| destinations).collect()
}

/// The errors that keep the packs of these plans from each having a place on disk.
pub fn check_destinations(plans: &[Plan<'_>]) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    let is_patch_build = false;
    find_destinations(plans, is_patch_build, &mut errors);
    errors.extend(plans.first().and_then(|plan| plan.project.state_folder().err()));
    errors
}
