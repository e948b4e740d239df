//! `blkbuild pack diff`.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{diff_folders, equivalent, list};
use crate::cli::output::{BAD, Console, GOOD, NOTICE, plain, styled};
use crate::diagnostic::Result;
use crate::inspect::diff::{Change, Diff, diff};
use crate::inspect::equivalence::Tolerance;
use crate::inspect::{Entry, Pack};
use crate::text::{byte_size, readable};

/// Show what was added, removed and changed between two packs or folders, and how far textures are apart in dB
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  blkbuild pack diff released/town.dxp.bin game/res/town.dxp.bin\n  blkbuild pack diff old.grp new.grp --exit-code\n  blkbuild pack diff dabuild/game game --equivalent"
)]
pub struct Args {
    /// A .dxp.bin, .grp or vromfs file, or a folder of them
    old: PathBuf,
    /// Another of the same kind
    new: PathBuf,
    /// Exit with 1 if they differ
    #[arg(long)]
    exit_code: bool,
    /// Exit with 0 if the game would see the same thing, however it is stored, and else name what differs
    #[arg(long)]
    equivalent: bool,
    /// Scales how far pictures may be apart: 0 asks for equal texels, and 2 allows twice the usual error
    #[arg(long, value_name = "FACTOR", requires = "equivalent", value_parser = factor)]
    tolerance: Option<f64>,
}

fn factor(written: &str) -> Result<f64, String> {
    written
        .parse()
        .ok()
        .filter(|factor| (0.0..=100.0).contains(factor))
        .ok_or_else(|| "write a number from 0 to 100, such as 0.5".into())
}

pub fn run(args: &Args, console: &mut Console) -> Result<()> {
    if args.equivalent {
        return equivalent::run(&args.old, &args.new, Tolerance::scaled(args.tolerance.unwrap_or(1.0)), console);
    }
    let has_folder = args.old.is_dir() || args.new.is_dir();
    let differs =
        if has_folder { diff_folders::run(&args.old, &args.new, console)? } else { compare_files(args, console)? };
    if args.exit_code && differs {
        console.fail();
    }
    Ok(())
}

/// Returns whether they differ.
fn compare_files(args: &Args, console: &mut Console) -> Result<bool> {
    let (old, new) = (Pack::open(&args.old)?, Pack::open(&args.new)?);
    let diff = diff(&old, &new)?;
    if console.json {
        console.json(&to_json(&diff, console));
    } else {
        print_entries(&diff, console);
        let (added, removed, changed) = (diff.added.len(), diff.removed.len(), diff.changed.len());
        console.line(format_args!("{added} added, {removed} removed, {changed} changed, {} unchanged", diff.unchanged));
    }
    console.report(&diff.diagnostics);
    Ok(!diff.is_empty())
}

pub fn print_entries(diff: &Diff<'_>, console: &mut Console) {
    let whole = |word: String, entry: &Entry| {
        let cells = list::row(entry);
        vec![word, cells[0].clone(), cells[1..].join(" ")]
    };
    let rows = (diff.added.iter().map(|entry| whole(styled(GOOD, "added"), entry)))
        .chain(diff.removed.iter().map(|entry| whole(styled(BAD, "removed"), entry)))
        .chain(
            diff.changed
                .iter()
                .map(|change| vec![styled(NOTICE, "changed"), plain(&change.new.name), describe(change)]),
        );
    console.table("  ", &rows.collect::<Vec<_>>());
}

fn describe(change: &Change<'_>) -> String {
    let summary =
        |entry: &Entry| entry.header().map_or_else(|| byte_size(entry.size), |it| list::shape_cells(it).join(" "));
    let (old, new) = (summary(change.old), summary(change.new));
    let mut parts = vec![change.aspects.join(", ")];
    parts.extend((old != new).then(|| format!("{old} -> {new}")));
    let largest = change.levels.iter().find_map(|level| Some((level.decibels?, level.width, level.height)));
    match largest {
        Some((decibels, width, height)) => parts.push(format!("{decibels:.2} dB at {width}x{height}")),
        None if !change.levels.is_empty() => parts.push("equal pixels in the levels that both have".to_owned()),
        None => {}
    }
    parts.join("; ")
}

pub fn to_json(diff: &Diff<'_>, console: &Console) -> Value {
    let entries = |entries: &[&Entry]| entries.iter().map(|entry| list::to_json(entry)).collect::<Vec<_>>();
    let changed = diff.changed.iter().map(|change| {
        let levels =
            change.levels.iter().map(|it| json!({"width": it.width, "height": it.height, "psnr_db": it.decibels}));
        json!({
            "name": readable(&change.new.name),
            "aspects": change.aspects,
            "levels": levels.collect::<Vec<_>>(),
            "old": list::to_json(change.old),
            "new": list::to_json(change.new),
        })
    });
    json!({
        "added": entries(&diff.added),
        "removed": entries(&diff.removed),
        "changed": changed.collect::<Vec<_>>(),
        "unchanged": diff.unchanged,
        "diagnostics": diff.diagnostics.iter().map(|each| each.to_json(&console.root)).collect::<Vec<_>>(),
    })
}
