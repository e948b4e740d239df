//! The command line: arguments, progress and printing. Each command has a file or folder of its own.

mod args;
mod blk;
mod blk_fmt;
mod cache;
mod check;
mod completions;
mod dabuild;
mod diff;
mod explain;
mod export;
mod import;
mod init;
mod list;
mod messages;
mod output;
mod pack;
mod progress;
mod refs;
mod scene;
mod watch;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::diagnostic::{Diagnostic, Result};
use args::Global;
use output::Console;

/// Builds the packs of a Dagor Engine project, and says why each file ended up where it did
#[derive(Parser)]
#[command(
    name = "blkbuild",
    version,
    after_help = "Examples:\n  blkbuild export --platform PC\n  blkbuild explain assets/town/wall_n.tif"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

#[derive(clap::Subcommand)]
enum Command {
    Export(export::Args),
    Explain(explain::Args),
    Diff(diff::Args),
    Refs(refs::Args),
    List(list::Args),
    Check(check::Args),
    Watch(watch::Args),
    Pack(pack::Args),
    Blk(blk::Args),
    Scene(scene::Args),
    Cache(cache::Args),
    Dabuild(dabuild::Args),
    Init(init::Args),
    Import(import::Args),
    Completions(completions::Args),
    Man(completions::ManArgs),
}

/// Runs the program with these arguments, the first being its name. It prints, and may install a Ctrl-C handler.
///
/// The code is 0 for success, 1 for a problem in the project and 2 for bad usage.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    let arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
    if let Some(arguments) = dabuild::arguments_of(&arguments) {
        return dabuild::run(arguments);
    }
    let cli = match Cli::try_parse_from(arguments).and_then(refuse_misuse) {
        Ok(cli) => cli,
        Err(usage) => {
            let _ = usage.print();
            return ExitCode::from(usage.exit_code() as u8);
        }
    };
    let mut console = Console::new(cli.global.json);
    if let Err(error) = dispatch(cli.command, &cli.global, &mut console) {
        console.report(&[error]);
    }
    console.finish()
}

/// For what clap cannot judge by itself.
fn refuse_misuse(cli: Cli) -> Result<Cli, clap::Error> {
    if let Command::Import(args) = &cli.command
        && let Some(misuse) = args.misuse()
    {
        return Err(clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, format!("{misuse}\n")));
    }
    Ok(cli)
}

fn dispatch(command: Command, global: &Global, console: &mut Console) -> Result<()> {
    match command {
        Command::Export(args) => export::run(args, global, console),
        Command::Explain(args) => explain::run(&args, global, console),
        Command::Diff(args) => diff::run(&args, global, console),
        Command::Refs(args) => refs::run(&args, global, console),
        Command::List(args) => list::run(&args, global, console),
        Command::Pack(args) => {
            // These files belong to no project, so their paths are shown as they were typed.
            console.root.clear();
            pack::run(&args, console)
        }
        Command::Check(args) => check::run(&args, global, console),
        Command::Watch(args) => watch::run(&args, global, console),
        Command::Dabuild(_) => Err(Diagnostic::error("`dabuild` must come first, since it has flags of its own")),
        Command::Blk(args) => blk::run(&args, global, console),
        Command::Scene(args) => scene::run(&args, global, console),
        Command::Init(args) => init::run(&args, global, console),
        Command::Import(args) => import::run(&args, global, console),
        Command::Completions(args) => completions::run(&args, Cli::command(), console),
        Command::Man(args) => completions::run_man(&args, Cli::command(), console),
        Command::Cache(args) => cache::run(&args, global, console),
    }
}
