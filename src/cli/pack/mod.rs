//! `blkbuild pack`: looks inside packs and archives.

mod diff;
mod diff_folders;
mod equivalent;
mod extract;
mod list;
mod verify;

use super::output::Console;
use crate::build::Workers;
use crate::diagnostic::Result;

/// Look inside .dxp.bin, .grp and vromfs files, whoever wrote them
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  blkbuild pack list game/res/town.dxp.bin\n  blkbuild pack verify game/res")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    List(list::Args),
    Extract(extract::Args),
    Verify(verify::Args),
    Diff(diff::Args),
}

pub fn run(args: &Args, console: &mut Console) -> Result<()> {
    Workers::new(None, None)?.run(|| dispatch(args, console))
}

fn dispatch(args: &Args, console: &mut Console) -> Result<()> {
    match &args.command {
        Command::List(args) => list::run(args, console),
        Command::Extract(args) => extract::run(args, console),
        Command::Verify(args) => {
            verify::run(args, console);
            Ok(())
        }
        Command::Diff(args) => diff::run(args, console),
    }
}
