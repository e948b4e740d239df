//! `blkbuild blk fmt`: formats files in place.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;
use walkdir::WalkDir;

use super::output::{Console, plain};
use crate::blk::{self, Roots};
use crate::diagnostic::{Diagnostic, Result, shown_path};
use crate::files;
use crate::text::counted;

const VERSION_CONTROL_FOLDERS: [&str; 4] = [".git", ".hg", ".svn", "CVS"];

/// Indent and space text files alike. Keeps comments, encoding, line ends and meaning
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  blkbuild blk fmt application.blk assets\n  blkbuild blk fmt --check .")]
pub struct Args {
    /// Change nothing, and fail if a file would change
    #[arg(long)]
    check: bool,
    /// Files, or folders to search for *.blk
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub fn run(args: &Args, roots: &Roots, console: &mut Console) -> Result<()> {
    let (mut changed, mut unchanged, mut errors) = (Vec::new(), 0, Vec::new());
    let mut warnings = Vec::new();
    for path in find_files(&args.paths, &mut errors)? {
        match format_file(&path, roots, args.check, &mut warnings) {
            Ok(true) => changed.push(shown_path(&path, &console.root)),
            Ok(false) => unchanged += 1,
            Err(error) => errors.push(error.in_file(&path)),
        }
    }
    blk::excuse_misreads(&mut warnings, |_| true);
    let diagnostics = [&errors[..], &warnings].concat();
    console.report(&diagnostics);
    if args.check && !changed.is_empty() {
        console.fail();
    }
    if console.json {
        let listed: Vec<_> = diagnostics.iter().map(|each| each.to_json(&console.root)).collect();
        let succeeded = !console.has_failed();
        console
            .json(&json!({"succeeded": succeeded, "changed": changed, "unchanged": unchanged, "diagnostics": listed}));
    } else {
        changed.iter().for_each(|path| console.line(plain(path)));
        let verb = if args.check { "would change" } else { "changed" };
        let refused = if errors.is_empty() { String::new() } else { format!(", {} refused", errors.len()) };
        console.note(format_args!("{} {verb}, {unchanged} unchanged{refused}", counted(changed.len(), "file")));
    }
    Ok(())
}

/// Links inside a folder are not followed, so nothing outside it is written.
fn find_files(named: &[PathBuf], errors: &mut Vec<Diagnostic>) -> Result<indexmap::IndexSet<PathBuf>> {
    let mut found = indexmap::IndexSet::new();
    for path in named {
        let path = files::absolute(path)?;
        if !path.is_dir() {
            found.insert(path);
            continue;
        }
        let is_searched =
            |entry: &walkdir::DirEntry| !VERSION_CONTROL_FOLDERS.iter().any(|name| entry.file_name() == *name);
        for entry in WalkDir::new(&path).sort_by_file_name().into_iter().filter_entry(is_searched) {
            match entry {
                Ok(entry) if entry.file_type().is_file() && is_blk(entry.path()) => {
                    found.insert(entry.into_path());
                }
                Ok(_) => {}
                Err(error) => errors.push(Diagnostic::io("list", &path, &error.into())),
            }
        }
    }
    Ok(found)
}

fn is_blk(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("blk"))
}

/// Returns whether the file was not yet formatted.
fn format_file(path: &Path, roots: &Roots, only_checks: bool, complaints: &mut Vec<Diagnostic>) -> Result<bool> {
    let Some(formatted) = blk::format(path, roots, complaints)? else { return Ok(false) };
    if !only_checks {
        replace(path, &formatted)?;
    }
    Ok(true)
}

/// A link stays a link, and the file keeps its permissions.
fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let failed = |error| Diagnostic::io("write", path, &error);
    let target = fs::canonicalize(path).map_err(failed)?;
    let permissions = fs::metadata(&target).map_err(failed)?.permissions();
    if permissions.readonly() {
        return Err(Diagnostic::error("the file is read-only").with_help("check it out, or make it writable"));
    }
    files::write_atomically(&target, bytes)?;
    fs::set_permissions(&target, permissions).map_err(failed)
}
