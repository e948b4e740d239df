//! `blkbuild scene`: tools for single Decentraland files.

use std::path::{Path, PathBuf};

use super::args::Global;
use super::output::Console;
use crate::diagnostic::Result;
use crate::formats::decentraland;
use crate::{classes, files};

/// Compile and read the starting state of a Decentraland scene
#[derive(clap::Args)]
#[command(after_help = "Example:\n  blkbuild scene dump main.crdt")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Merge composites and BLK scenes into one CRDT file
    #[command(after_help = "Example:\n  blkbuild scene compile assets/scene/main.composite -o main.crdt")]
    Compile {
        /// Files named *.blk are BLK, and all others composite JSON
        #[arg(required = true)]
        inputs: Vec<PathBuf>,
        /// The file to write, or - for the standard output
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
    },
    /// Print the final state of a CRDT file as a composite
    #[command(after_help = "Example:\n  blkbuild scene dump build/dcl/main.crdt")]
    Dump {
        /// A CRDT file
        file: PathBuf,
    },
}

pub fn run(args: &Args, global: &Global, console: &mut Console) -> Result<()> {
    match &args.command {
        Command::Compile { inputs, output } => {
            refuse_overwriting(inputs, output)?;
            let mut findings = Vec::new();
            let compiled = classes::compile_scene(inputs, &super::blk::roots(global, console)?, &mut findings);
            console.report(&findings);
            super::blk::write_output(output, &compiled?, console)
        }
        Command::Dump { file } => {
            let bytes = files::read_limited(file, decentraland::MAX_FILE_SIZE)?;
            console.json(&decentraland::Dump::of(&bytes).map_err(|error| error.in_file(file))?);
            Ok(())
        }
    }
}

fn refuse_overwriting(inputs: &[PathBuf], output: &Path) -> Result<()> {
    let Ok(existing) = output.canonicalize() else { return Ok(()) };
    let is_input = inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == existing));
    crate::diagnostic::ensure!(!is_input, "the output {} is also an input; name another file", output.display());
    Ok(())
}
