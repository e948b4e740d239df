//! `blkbuild check`: every problem in the project, without building.

use serde_json::json;

use super::args::{Global, Targets};
use super::output::{BAD, Console, GOOD, styled};
use crate::build::Workers;
use crate::diagnostic::{self, Result};
use crate::lint;
use crate::project::Project;
use crate::text::counted;

/// Report every problem that can be found without building. Writes nothing
#[derive(clap::Args)]
#[command(after_help = "Example:\n  blkbuild check --platform PC --platform iOS --deny-warnings")]
pub struct Args {
    #[command(flatten)]
    targets: Targets,
    /// Fail on warnings too
    #[arg(long)]
    deny_warnings: bool,
}

pub fn run(args: &Args, global: &Global, console: &mut Console) -> Result<()> {
    let mut diagnostics = Vec::new();
    match Project::open(global.project_path(), &args.targets.request(), &mut diagnostics) {
        Ok(project) => {
            console.root = project.folder.clone();
            diagnostics.extend(
                Workers::new(None, None)?.run(|| lint::check(&project, &project.targets(&args.targets.request()))),
            );
        }
        Err(error) => diagnostics.push(error),
    }
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
    let warnings = diagnostics.len() - errors;
    let has_failed = diagnostic::has_errors(&diagnostics) || (args.deny_warnings && warnings > 0);
    if has_failed {
        console.fail();
    }
    console.report(&diagnostics);
    if console.json {
        let listed: Vec<_> = diagnostics.iter().map(|diagnostic| diagnostic.to_json(&console.root)).collect();
        console.json(&json!({"succeeded": !has_failed, "errors": errors, "warnings": warnings, "diagnostics": listed}));
    } else {
        let verdict = if has_failed { styled(BAD, "Failed") } else { styled(GOOD, "Passed") };
        console.line(format_args!("{verdict}: {}, {}", counted(errors, "error"), counted(warnings, "warning")));
    }
    Ok(())
}
