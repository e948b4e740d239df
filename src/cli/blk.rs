//! `blkbuild blk`: tools for single BLK files.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use super::args::Global;
use super::blk_fmt;
use super::output::Console;
use crate::blk::write::Reals;
use crate::blk::{self, Block, Document, Roots, binary};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Result};
use crate::{files, text};

/// Read, convert and format BLK files
#[derive(clap::Args)]
#[command(after_help = "Example:\n  blkbuild blk json assets/.folder.blk")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Print a file's tree as JSON, with its includes and @ commands applied
    #[command(after_help = "Example:\n  blkbuild blk json application.blk")]
    Json {
        /// A BLK file, text or binary
        file: PathBuf,
        /// Go on, with a warning, where an included file is not there
        #[arg(long)]
        skip_missing_includes: bool,
    },
    /// Write a file in another form, with its includes and @ commands applied
    #[command(after_help = "Example:\n  blkbuild blk convert --to text game/res/riDesc.bin -")]
    Convert {
        /// The form to write
        #[arg(long, value_name = "FORM")]
        to: Form,
        /// A BLK file, text or binary
        input: PathBuf,
        /// The file to write, or - for the standard output
        output: PathBuf,
    },
    Fmt(blk_fmt::Args),
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Form {
    Text,
    Binary,
    /// Binary, in a zstd frame
    BinaryZstd,
    /// Binary, with equal runs of parameters stored once
    BinaryShared,
}

pub fn run(args: &Args, global: &Global, console: &mut Console) -> Result<()> {
    match &args.command {
        Command::Json { file, skip_missing_includes } => {
            let roots = Roots { skips_missing_includes: *skip_missing_includes, ..roots(global, console)? };
            let document = load(file, &roots, console).map_err(|error| match error.code {
                Code::MissingFile => error.with_help("add the file, or go on without it: --skip-missing-includes"),
                _ => error,
            })?;
            console.report(lost_text(&document.root).as_slice());
            // Indented, a tree is many times its own size, which only a person at a terminal has a use for.
            if std::io::stdout().is_terminal() {
                console.json(&document.root)
            } else {
                console.json_line(&document.root)
            }
        }
        Command::Fmt(args) => blk_fmt::run(args, &roots(global, console)?, console)?,
        Command::Convert { to, input, output } => {
            let document = load(input, &roots(global, console)?, console)?;
            let bytes = convert(&document, *to).map_err(|error| error.in_file(input))?;
            write_output(output, &bytes, console)?;
        }
    }
    Ok(())
}

/// Writes nothing after an error. `-` is the standard output.
pub(super) fn write_output(output: &Path, bytes: &[u8], console: &mut Console) -> Result<()> {
    match output.to_str() {
        _ if console.has_failed() => {}
        Some("-") => console.file_content(bytes),
        _ => files::write_atomically(output, bytes)?,
    }
    Ok(())
}

/// Includes that start with `#` count from the working directory, unless a project is named.
pub(super) fn roots(global: &Global, console: &mut Console) -> Result<Roots> {
    Ok(match global.project {
        Some(_) => global.open_project(&Default::default(), console)?.roots,
        None => Roots::new(&files::absolute(Path::new("."))?),
    })
}

/// A warning for the first name or text that JSON cannot hold.
fn lost_text(block: &Block) -> Option<Diagnostic> {
    let is_lost = |text: &str| text::readable(text) != text;
    let lossy = block.params.iter().find(|param| is_lost(&param.name) || param.value.as_str().is_some_and(is_lost));
    if lossy.is_none() && !is_lost(&block.name) {
        return block.blocks.iter().find_map(lost_text);
    }
    let warning = Diagnostic::warning("this text is not UTF-8, so in JSON its letters become U+FFFD, as do any others");
    let help = "convert the file first, such as with `iconv -f WINDOWS-1251 -t UTF-8`";
    Some(warning.at(lossy.map_or(block.at, |param| param.at)).with_code(Code::MisreadValue).with_help(help))
}

fn load(path: &Path, roots: &Roots, console: &mut Console) -> Result<Document> {
    let mut complaints = Vec::new();
    let document = blk::load(&files::absolute(path)?, roots, &mut complaints);
    blk::excuse_misreads(&mut complaints, |_| true);
    console.report(&complaints);
    document
}

fn convert(document: &Document, form: Form) -> Result<Vec<u8>> {
    match form {
        Form::Text => Ok(text::to_bytes(&blk::write::text(&document.root, Reals::Exact)).into_owned()),
        Form::Binary => binary::write(document, binary::Form::Fat),
        Form::BinaryZstd => binary::write(document, binary::Form::Zstd),
        Form::BinaryShared => binary::write(document, binary::Form::SharedRuns),
    }
}
