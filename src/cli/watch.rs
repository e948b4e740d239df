//! `blkbuild watch`: rebuilds what changes, until it is stopped.

use std::time::Duration;

use super::args::Global;
use super::export::{self, BuildArgs};
use super::output::{Console, DIM, styled};
use super::progress::Bar;
use crate::build::watch::Watcher;
use crate::build::{AssetStatus, Outcome, PackStatus};
use crate::diagnostic::{Diagnostic, Result};
use crate::report;

/// Build, and build again after every save, until Ctrl-C
#[derive(clap::Args)]
#[command(after_help = "Example:\n  blkbuild watch --draft --pack town")]
pub struct Args {
    #[command(flatten)]
    build: BuildArgs,
    /// Look for changes at this interval, on a network share that announces none [default: 1]
    #[arg(long, value_name = "SECONDS", num_args = 0..=1, default_missing_value = "1", value_parser = interval)]
    poll: Option<Duration>,
}

fn interval(written: &str) -> Result<Duration, String> {
    match written.parse() {
        Ok(seconds) if (0.1..=3600.0).contains(&seconds) => Ok(Duration::from_secs_f64(seconds)),
        _ => Err("write a number of seconds from 0.1 to 3600, such as 2.5".into()),
    }
}

pub fn run(args: &Args, global: &Global, console: &mut Console) -> Result<()> {
    export::exit_on_interrupt(0);
    let mut watcher = Watcher::new(global.project_path(), args.build.options(), args.poll)?;
    let mut last_shown: Option<Vec<Diagnostic>> = None;
    let mut has_shown_news = false;
    while !console.is_closed() {
        watcher.wait();
        let outcome = watcher.build(&Bar::new())?;
        if has_changed(&outcome) || last_shown.as_ref() != Some(&outcome.diagnostics) {
            show(&outcome, args.build.verbose, console);
            (last_shown, has_shown_news) = (Some(outcome.diagnostics), true);
        }
        if !watcher.is_due() && std::mem::take(&mut has_shown_news) {
            console.note(styled(DIM, "Watching for changes; Ctrl-C stops."));
        }
    }
    Ok(())
}

/// Editors touch many files that are no asset, and a build that found nothing new is not worth a screen.
fn has_changed(outcome: &Outcome) -> bool {
    outcome.packs().any(|pack| pack.status == PackStatus::Written)
        || outcome.assets().any(|asset| asset.status == AssetStatus::Built)
        || outcome.targets.iter().any(|target| !target.removed.is_empty())
}

/// JSON comes one build to a line, so that a program can read it as it arrives.
fn show(outcome: &Outcome, verbose: bool, console: &mut Console) {
    match console.json {
        true => console.json_line(&report::json(outcome)),
        false => export::print(outcome, verbose, console),
    }
    console.flush();
}
