//! `blkbuild check`: every problem in the project, with nothing written.

use clap::builder::{PossibleValue, PossibleValuesParser};
use serde_json::json;

use super::args::{Global, Targets};
use super::output::{BAD, Console, GOOD, styled};
use crate::build::Workers;
use crate::classes::Budget;
use crate::code::Code;
use crate::diagnostic::{self, Diagnostic, Location, Result};
use crate::report::sarif;
use crate::text::counted;
use crate::{files, lint, load};

/// Report every problem that an export would meet, and doubtful rules and keys. Writes nothing
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  blkbuild check --platform PC --platform iOS --deny-warnings\n  \
                        blkbuild check --allow unused-rule --format sarif > check.sarif")]
pub struct Args {
    #[command(flatten)]
    targets: Targets,
    /// Fail on warnings too
    #[arg(long)]
    deny_warnings: bool,
    /// Leave out the warnings with this id; may be repeated. Errors stay
    #[arg(long, value_name = "ID", value_delimiter = ',', value_parser = ids())]
    allow: Vec<String>,
    /// The form of the result [default: text, or json with --json]
    #[arg(long, conflicts_with = "json")]
    format: Option<Format>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    /// SARIF 2.1.0, with paths from the root of the repository, or else from the project's folder
    Sarif,
}

fn ids() -> PossibleValuesParser {
    PossibleValuesParser::new(Code::ALL.iter().map(|code| PossibleValue::new(code.id()).help(code.summary())))
}

pub fn run(args: &Args, global: &Global, console: &mut Console) -> Result<()> {
    let (mut diagnostics, mut project_file) = (Vec::new(), None);
    let mut budgets = Vec::new();
    match load::open(global.project_path(), &args.targets.request(), &mut diagnostics) {
        Ok(project) => {
            console.root = project.folder.clone();
            project_file = project.file.as_deref().map(Location::of_file);
            let findings = Workers::new(None, None)?.run(|| lint::check(&project, &args.targets.request()));
            diagnostics.extend(findings.diagnostics);
            budgets = findings.budgets;
        }
        Err(error) => diagnostics.push(error.or_code(Code::BadProject)),
    }
    diagnostic::make_paths_relative(&mut diagnostics, &console.root);
    let allowed: Vec<_> = args.allow.iter().filter_map(|id| Code::from_id(id)).collect();
    diagnostics.retain(|found| found.is_error() || !allowed.iter().any(|code| code.covers(found.code)));
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
    let warnings = diagnostics.len() - errors;
    let has_failed = diagnostic::has_errors(&diagnostics) || (args.deny_warnings && warnings > 0);
    if has_failed {
        console.fail();
    }
    console.report(&diagnostics);
    match args.format.unwrap_or(if console.json { Format::Json } else { Format::Text }) {
        Format::Text => {
            console.table("  ", &budgets.iter().map(budget_row).collect::<Vec<_>>());
            let verdict = if has_failed { styled(BAD, "Failed") } else { styled(GOOD, "Passed") };
            let counts = format!("{}, {}", counted(errors, "error"), counted(warnings, "warning"));
            console.line(format_args!("{verdict}: {counts}{}", tally(&diagnostics)));
        }
        Format::Json => {
            let listed: Vec<_> = diagnostics.iter().map(|diagnostic| diagnostic.to_json(&console.root)).collect();
            let mut report =
                json!({"succeeded": !has_failed, "errors": errors, "warnings": warnings, "diagnostics": listed});
            if !budgets.is_empty() {
                report["budgets"] = json!(budgets);
            }
            console.json(&report);
        }
        Format::Sarif => {
            let project_folder = files::absolute(&console.root)?;
            let fallback = project_file.unwrap_or_else(|| Location::of_file(&project_folder));
            let log = sarif::log(&diagnostics, sarif::repository_root(&project_folder), fallback);
            console.report(log.cut.as_slice());
            console.json(&log.json);
        }
    }
    Ok(())
}

fn budget_row(&Budget { name, used, limit }: &Budget) -> Vec<String> {
    let share = format!("{}%", used.saturating_mul(100).div_ceil(limit.max(1)));
    vec![name.to_owned(), format!("{used} of {limit}"), styled(if used > limit { BAD } else { GOOD }, share)]
}

/// The warnings by id, which is what `--allow` takes.
fn tally(diagnostics: &[Diagnostic]) -> String {
    let count = |code: Code| diagnostics.iter().filter(|found| !found.is_error() && found.code == code).count();
    let counts = Code::ALL.iter().map(|&code| (count(code), code.id())).filter(|&(count, _)| count > 0);
    let parts: Vec<_> = counts.map(|(count, id)| format!("{count} {id}")).collect();
    if parts.is_empty() { String::new() } else { format!(" ({})", parts.join(", ")) }
}
