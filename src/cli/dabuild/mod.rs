//! `blkbuild dabuild`: daBuild's own flags and exit codes, so that a studio's scripts run unchanged.

mod flags;
mod queries;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use super::export::{self, BuildArgs};
use super::output::Console;
use super::progress::Bar;
use crate::build::{self, Mode, Options, Progress, Rebuild, Scope, Selection, Workers};
use crate::diagnostic::{Diagnostic, Result};
use crate::load::{self, Loaded};
use crate::pattern::{Case, Pattern};
use crate::project::{Project, TargetRequest};
use flags::{Flags, USAGE};

const FAILED: u8 = 1;
const INTERRUPTED: i32 = 2;
const UNSOUND_PROJECT: u8 = 13;
const DEFAULT_MAX_JOBS: i32 = 32;

/// Run with daBuild's own flags and exit codes. Also chosen when the program is named daBuild or daBuild-dev
#[derive(clap::Args)]
#[command(after_help = "Example:\n  blkbuild dabuild application.blk -target:PC -only_tex")]
pub struct Args {
    /// daBuild's flags; `blkbuild dabuild -help` lists them
    #[arg(value_name = "ARGS", allow_hyphen_values = true, trailing_var_arg = true)]
    pub arguments: Vec<OsString>,
}

/// daBuild's arguments, if that is what the program was called as. They bypass the usual parser, whose flags differ.
pub fn arguments_of(command_line: &[OsString]) -> Option<&[OsString]> {
    let (program, rest) = command_line.split_first()?;
    let name = Path::new(program).file_stem()?;
    if name.eq_ignore_ascii_case("daBuild") || name.eq_ignore_ascii_case("daBuild-dev") {
        return Some(rest);
    }
    rest.split_first().filter(|(command, _)| command.eq_ignore_ascii_case("dabuild")).map(|(_, rest)| rest)
}

pub fn run(arguments: &[OsString]) -> ExitCode {
    let mut console = Console::new(false);
    console.reports_to_stdout = true;
    let code = match Flags::parse(arguments) {
        Ok(flags) => serve(&flags, &mut console),
        Err(problem) => {
            console.report(&[Diagnostic::error(problem).with_help("`-help` lists the flags")]);
            Err(FAILED)
        }
    };
    let finished = console.finish();
    code.map_or_else(ExitCode::from, |()| finished)
}

/// Reports a result's error, and gives this exit code for it.
fn or_exit<T>(result: Result<T>, code: u8, console: &mut Console) -> Result<T, u8> {
    result.map_err(|error| console.report(&[error])).map_err(|()| code)
}

fn serve(flags: &Flags, console: &mut Console) -> Result<(), u8> {
    if flags.dump_versions && !flags.help {
        queries::print_versions(console);
        return Ok(());
    }
    let Some(path) = flags.project.as_ref().filter(|_| !flags.help) else {
        console.line(USAGE);
        return if flags.help { Ok(()) } else { Err(FAILED) };
    };
    export::exit_on_interrupt(INTERRUPTED);
    let mut complaints = Vec::new();
    let project = or_exit(load::open(path, &Default::default(), &mut complaints), UNSOUND_PROJECT, console)?;
    console.root = project.folder.clone();
    let options = or_exit(options(flags, &project), FAILED, console)?;
    let workers = or_exit(Workers::new(options.jobs, None), FAILED, console)?;
    let loaded = workers.run(|| Loaded::new(&project));
    if flags.has_queries() {
        workers.run(|| run_queries(flags, &loaded, &options, console))?;
    }
    if flags.builds_no_pack() {
        return Ok(());
    }
    let export = |progress: &dyn Progress| build::export_from(path, Some((&loaded, &complaints)), &options, progress);
    let mut outcome = if flags.has_no_bar { export(&()) } else { export(&Bar::new()) };
    if flags.is_quiet {
        outcome.diagnostics.retain(Diagnostic::is_error);
        console.report(&outcome.diagnostics);
        export::summary::print_verdict(&outcome, console);
    } else {
        export::print(&outcome, true, console);
    }
    if outcome.project_is_sound { Ok(()) } else { Err(UNSOUND_PROJECT) }
}

fn options(flags: &Flags, project: &Project) -> Result<Options> {
    let needed = project.packages.with_dependencies(flags.packages_with_dependencies.iter().map(String::as_str));
    let patterns = flags.patterns.iter().map(|written| Pattern::new(written, Case::Ignore, None).map(Arc::new));
    let selection = Selection {
        packs: flags.packs.clone(),
        packages: flags.packages.iter().cloned().chain(needed.into_iter().map(str::to_owned)).collect(),
        assets: flags.assets.clone(),
        patterns: patterns.collect::<Result<_>>()?,
        kind: flags.kind,
        is_lenient: true,
        ..Selection::default()
    };
    let most_jobs = project.build().int("maxJobs").unwrap_or(DEFAULT_MAX_JOBS).max(1) as usize;
    Ok(Options {
        targets: TargetRequest { platforms: flags.platforms.clone(), profile: flags.profile.clone() },
        selection,
        mode: match (flags.dry_run, flags.only_index) {
            (true, true) => Mode::DryRun,
            (true, false) => Mode::Rehearsal,
            (false, true) => Mode::IndexOnly,
            (false, false) => Mode::Write,
        },
        rebuild: Rebuild {
            everything: flags.rebuild,
            classes: flags.rebuilt_classes.clone(),
            assets: flags.rebuilt_assets.clone(),
        },
        patch: flags.patch,
        erase_failed: flags.erase_failed,
        jobs: flags.jobs.map(|jobs| jobs.min(most_jobs)),
        ..BuildArgs::from_environment()?.options()
    })
}

fn run_queries(flags: &Flags, loaded: &Loaded<'_>, options: &Options, console: &mut Console) -> Result<(), u8> {
    let plans = loaded.plans(&options.targets);
    let mut findings = loaded.problems(&plans);
    // The build that follows gives the warnings.
    findings.retain(Diagnostic::is_error);
    if let Some(scope) = flags.validation.filter(|_| findings.is_empty()) {
        findings.extend(plans.iter().flat_map(|plan| build::validate(plan, scope, &options.selection.packages)));
    }
    crate::diagnostic::remove_repeats(&mut findings);
    console.report(&findings);
    if console.has_failed() {
        return Err(UNSOUND_PROJECT);
    }
    if flags.check_references {
        console.report(&build::validate(&plans[0], Scope::BrokenReferences, &[]));
        if console.has_failed() && flags.only_maintenance {
            return Err(UNSOUND_PROJECT);
        }
    }
    for plan in &plans {
        or_exit(queries::answer(flags, plan, console), FAILED, console)?;
    }
    Ok(())
}
