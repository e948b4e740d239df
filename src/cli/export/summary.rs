//! The one screen that ends a build.

use super::dry_run::joined;
use crate::build::{AssetStatus, Outcome, PackOutcome, PackStatus};
use crate::cli::output::{BAD, Console, DIM, GOOD, NOTICE, plain, styled};
use crate::diagnostic::shown_path;
use crate::output::Action;
use crate::text::{byte_size, counted, signed_size};

/// Longer lists are cut to this many lines unless all are asked for.
const LINES_SHOWN: usize = 8;

pub fn print(outcome: &Outcome, verbose: bool, console: &mut Console) {
    if !outcome.is_dry_run {
        print_cut(built_assets(outcome, console), "asset", verbose, console);
        print_cut(changed_packs(outcome, console), "pack", verbose, console);
        print_cut(deleted_files(outcome, console), "file", verbose, console);
        print_cut(dropped_assets(outcome, console), "asset", verbose, console);
    }
    print_verdict(outcome, console);
}

pub fn print_verdict(outcome: &Outcome, console: &mut Console) {
    let errors = outcome.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
    let problems = [(errors, "error"), (outcome.diagnostics.len() - errors, "warning")];
    let problems =
        problems.iter().filter(|(count, _)| *count > 0).map(|&(count, noun)| format!(", {}", counted(count, noun)));
    let problems: String = problems.collect();
    if outcome.targets.is_empty() {
        let verdict = if errors > 0 { styled(BAD, "Failed") } else { styled(NOTICE, "Nothing to do") };
        return console.line(format_args!("{verdict}{problems}; nothing was written"));
    }
    let verdict = match (errors, outcome.is_dry_run) {
        (_, true) => styled(NOTICE, "Dry run"),
        (0, _) => styled(GOOD, "Finished"),
        _ => styled(BAD, "Failed"),
    };
    let targets = outcome.targets.iter().map(|target| target.target.to_string()).collect::<Vec<_>>().join(", ");
    console.line(format_args!("{verdict} {targets} in {:.2} s{problems}", outcome.duration.as_secs_f64()));
    let total = byte_size(outcome.packs().filter_map(|pack| pack.size).sum());
    let total = if outcome.is_dry_run { String::new() } else { format!("; {total} in all") };
    console.line(format_args!("  assets: {}", outcome.asset_counts()));
    console.line(format_args!("  packs:  {}{total}", outcome.pack_counts()));
    for target in outcome.targets.iter().filter(|target| target.has_baseline) {
        let Some(download) = target.download_size().map(byte_size) else { continue };
        let growth = signed_size(target.previous_size(), target.size());
        console.line(plain(format_args!(
            "  {} against the baseline: {growth}, and {download} to download",
            target.target
        )));
    }
}

fn print_cut(mut rows: Vec<Vec<String>>, noun: &str, verbose: bool, console: &mut Console) {
    if !verbose && rows.len() > LINES_SHOWN {
        let hidden = rows.drain(LINES_SHOWN - 1..).count();
        rows.push(vec![styled(
            DIM,
            format_args!("and {}; --verbose shows all", counted(hidden, &format!("more {noun}"))),
        )]);
    }
    console.table("  ", &rows);
}

/// The slowest first.
fn built_assets(outcome: &Outcome, console: &Console) -> Vec<Vec<String>> {
    let mut built: Vec<_> = outcome.assets().filter(|asset| asset.status == AssetStatus::Built).collect();
    built.sort_by_key(|asset| std::cmp::Reverse(asset.duration));
    let rows = built.into_iter().map(|asset| {
        let seconds = format!("{:.2} s", asset.duration.unwrap_or_default().as_secs_f64());
        vec![styled(GOOD, "built"), plain(&asset.name), plain(&asset.class), seconds, joined(&asset.reasons, console)]
    });
    rows.collect()
}

/// The failed first.
fn changed_packs(outcome: &Outcome, console: &Console) -> Vec<Vec<String>> {
    let path = |path| plain(shown_path(path, &console.root));
    let with_status = |status| outcome.packs().filter(move |pack| pack.status == status);
    let failed = with_status(PackStatus::Failed).map(|pack| {
        vec![
            styled(BAD, "failed"),
            path(&pack.path),
            if pack.size.is_some() { "the old file is kept" } else { "" }.to_owned(),
        ]
    });
    let written = with_status(PackStatus::Written).map(|pack| {
        vec![styled(GOOD, "wrote"), path(&pack.path), counted(pack.assets.len(), "asset"), size_and_growth(pack)]
    });
    failed.chain(written).collect()
}

fn deleted_files(outcome: &Outcome, console: &Console) -> Vec<Vec<String>> {
    let changes = outcome.targets.iter().flat_map(|target| &target.changes);
    let rows = changes.filter(|change| change.action == Action::Delete).map(|change| {
        vec![
            styled(NOTICE, "deleted"),
            plain(shown_path(&change.file.path, &console.root)),
            change.why.words().to_owned(),
        ]
    });
    rows.collect()
}

fn dropped_assets(outcome: &Outcome, console: &Console) -> Vec<Vec<String>> {
    let rows = outcome.targets.iter().flat_map(|target| &target.dropped_assets).map(|asset| {
        let before = plain(format_args!("was in {}", shown_path(&asset.pack, &console.root)));
        vec![styled(NOTICE, "dropped"), plain(&asset.name), plain(&asset.class), before]
    });
    rows.collect()
}

fn size_and_growth(pack: &PackOutcome) -> String {
    let size = pack.size.unwrap_or(0);
    match pack.previous_size.filter(|&before| before != size) {
        Some(before) => format!("{} ({})", byte_size(size), signed_size(before, size)),
        None => byte_size(size),
    }
}
