//! `blkbuild completions` and `blkbuild man`: what clap can make of the command line's definition.

use std::path::{Path, PathBuf};

use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;

use super::output::Console;
use crate::diagnostic::{Diagnostic, Result};
use crate::files;

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Example:\n  blkbuild completions bash > ~/.local/share/bash-completion/completions/blkbuild")]
pub struct Args {
    /// The shell that will read it
    shell: Shell,
}

/// Print the man page, or write one for each command
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  blkbuild man | man -l -\n  blkbuild man --output ~/.local/share/man/man1")]
pub struct ManArgs {
    /// Write blkbuild.1, blkbuild-export.1 and so on into this folder
    #[arg(long, value_name = "FOLDER")]
    output: Option<PathBuf>,
}

pub fn run(args: &Args, mut program: Command, console: &mut Console) -> Result<()> {
    let (name, mut script) = (program.get_name().to_owned(), Vec::new());
    clap_complete::generate(args.shell, &mut program, name, &mut script);
    console.bytes(&script);
    Ok(())
}

pub fn run_man(args: &ManArgs, program: Command, console: &mut Console) -> Result<()> {
    let mut program = program.disable_help_subcommand(true);
    program.build();
    match &args.output {
        Some(folder) => write_pages(&program, folder),
        None => render(&Man::new(program)).map(|page| console.bytes(&page)),
    }
}

fn write_pages(command: &Command, folder: &Path) -> Result<()> {
    let page = Man::new(command.clone());
    files::write_atomically(&folder.join(page.get_filename()), &render(&page)?)?;
    command.get_subcommands().try_for_each(|inner| write_pages(inner, folder))
}

fn render(page: &Man) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    page.render(&mut bytes).map_err(|error| Diagnostic::error(format!("cannot make the man page: {error}")))?;
    Ok(bytes)
}
