//! `blkbuild pack diff`.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::list;
use crate::cli::output::{BAD, Console, GOOD, NOTICE, plain, styled};
use crate::diagnostic::Result;
use crate::inspect::diff::{Change, Diff, diff};
use crate::inspect::{Entry, Pack};
use crate::text::{byte_size, readable};

/// Show what was added, removed and changed between two packs, and how far textures are apart in dB
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  blkbuild pack diff released/town.dxp.bin game/res/town.dxp.bin\n  blkbuild pack diff old.grp new.grp --exit-code"
)]
pub struct Args {
    /// A .dxp.bin, .grp or vromfs file
    old: PathBuf,
    /// Another of the same kind
    new: PathBuf,
    /// Exit with 1 if they differ
    #[arg(long)]
    exit_code: bool,
}

pub fn run(args: &Args, console: &mut Console) -> Result<()> {
    let (old, new) = (Pack::open(&args.old)?, Pack::open(&args.new)?);
    let diff = diff(&old, &new)?;
    if console.json {
        console.json(&to_json(&diff, console));
    } else {
        print(&diff, console);
    }
    console.report(&diff.diagnostics);
    if args.exit_code && diff.added.len() + diff.removed.len() + diff.changed.len() > 0 {
        console.fail();
    }
    Ok(())
}

fn print(diff: &Diff<'_>, console: &mut Console) {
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
    let (added, removed, changed) = (diff.added.len(), diff.removed.len(), diff.changed.len());
    console.line(format_args!("{added} added, {removed} removed, {changed} changed, {} unchanged", diff.unchanged));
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

fn to_json(diff: &Diff<'_>, console: &Console) -> Value {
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
