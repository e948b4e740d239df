//! `blkbuild cache`: the size of the local cache, and cutting it down.

use serde_json::json;

use super::args::Global;
use super::output::{Console, plain};
use super::progress::Bar;
use crate::build::housekeeping::{self, Amount};
use crate::diagnostic::{Result, shown_path};
use crate::text::{byte_size, counted};

/// Look after the local cache
#[derive(clap::Args)]
#[command(after_help = "Example:\n  blkbuild cache prune --max-size 20G")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show where the cache is, how large it is, and how much of it the last builds used
    #[command(after_help = "Example:\n  blkbuild cache stats --json")]
    Stats,
    /// Remove entries until the cache fits a size. Those that no last build used go first, the oldest before the rest
    #[command(after_help = "Example:\n  blkbuild cache prune --max-size 20G")]
    Prune {
        /// The size to cut it down to, such as 500M. 0 empties it [default: remove only what an export would]
        #[arg(long, value_name = "SIZE", value_parser = crate::text::parse_size)]
        max_size: Option<u64>,
    },
}

/// The value of `--cache-max-size`. `None` is an empty variable, which counts as not set.
#[derive(Clone, Copy)]
pub struct MaxSize(pub Option<u64>);

pub fn max_size(written: &str) -> Result<MaxSize, String> {
    if written.is_empty() {
        return Ok(MaxSize(None));
    }
    crate::text::parse_size(written).map(|size| MaxSize(Some(size)))
}

pub fn run(args: &Args, global: &Global, console: &mut Console) -> Result<()> {
    let project = global.open_project(&Default::default(), console)?;
    let state_folder = project.state_folder()?;
    let removed = match args.command {
        Command::Stats => None,
        Command::Prune { max_size } => Some(housekeeping::prune(&state_folder, max_size, &Bar::new())?),
    };
    let folder = shown_path(&state_folder, &project.folder);
    let stats = housekeeping::stats(&state_folder);
    if console.json {
        console.json(&json!({"folder": folder, "total": stats.total, "in_use": stats.in_use, "removed": removed}));
        return Ok(());
    }
    let row = |label: &str, amount: Amount| {
        vec![label.to_owned(), byte_size(amount.bytes), counted(amount.entries, "built asset")]
    };
    let rows = [
        removed.map(|removed| row("removed", removed)),
        Some(row("in all", stats.total)),
        Some(row("in use", stats.in_use)),
    ];
    console.line(plain(folder));
    console.table("  ", &rows.into_iter().flatten().collect::<Vec<_>>());
    Ok(())
}
