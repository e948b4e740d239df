//! What the reports for people work out from an outcome.

use std::cmp::Reverse;
use std::path::Path;

use crate::build::{BudgetOutcome, Outcome, TargetOutcome};
use crate::diagnostic::{self, Diagnostic, shown_path};
use crate::files::git;
use crate::text::{byte_size, signed_size};

pub fn title(outcome: &Outcome) -> String {
    outcome.project_folder.file_name().unwrap_or("blkbuild".as_ref()).to_string_lossy().into_owned()
}

pub fn verdict(outcome: &Outcome) -> &'static str {
    match (outcome.succeeded(), outcome.is_dry_run) {
        (false, _) => "Failed",
        (true, true) => "Dry run",
        (true, false) => "Finished",
    }
}

/// What follows the verdict.
pub fn counts(outcome: &Outcome) -> String {
    let seconds = outcome.duration.as_secs_f64();
    format!(" in {seconds:.2} s. Assets: {}. Packs: {}.", outcome.asset_counts(), outcome.pack_counts())
}

/// When and of what a build was made, each with its label.
pub fn origin(outcome: &Outcome) -> Vec<(&'static str, String)> {
    let date = jiff::Timestamp::now().strftime("%Y-%m-%d %H:%M UTC").to_string();
    let revision = git::describe_checkout(&outcome.project_folder);
    let baseline = outcome.baseline.as_ref().map(|path| shown_path(path, &outcome.project_folder));
    let facts = [("Date", Some(date)), ("Revision", revision), ("Baseline", baseline)];
    facts.into_iter().filter_map(|(label, fact)| Some((label, fact?))).collect()
}

/// One for each cause, the errors first.
pub fn problems(outcome: &Outcome) -> Vec<Diagnostic> {
    let mut problems = diagnostic::by_cause(&outcome.diagnostics);
    problems.sort_by_key(|problem| problem.severity);
    problems
}

pub const BUDGET_COLUMNS: [&str; 5] = ["Of", "Limit", "Used", "Allowed", "Share"];

pub fn budget_row(budget: &BudgetOutcome) -> [String; 5] {
    let share = format!("{:.0}%{}", 100.0 * budget.share(), if budget.is_over() { ", over" } else { "" });
    let subject = budget.subject().replace('`', "");
    [subject, budget.measure.key().to_owned(), byte_size(budget.used), byte_size(budget.limit), share]
}

pub fn shown_size(size: Option<u64>) -> String {
    size.map(byte_size).unwrap_or_default()
}

/// The packs and assets whose size has changed, the largest change first. A row has the name, both sizes and the change.
pub struct Growth {
    pub packs: Vec<[String; 4]>,
    pub assets: Vec<[String; 4]>,
}

impl Growth {
    pub fn of(target: &TargetOutcome, root: &Path, most_rows: usize) -> Self {
        let packs = target.packs.iter().map(|pack| (shown_path(&pack.path, root), pack.previous_size, pack.size));
        let gone = target.gone.iter().map(|pack| (pack.path.clone(), Some(pack.size), None));
        let assets = target.packs.iter().flat_map(|pack| &pack.assets).filter(|asset| asset.size.is_some());
        let assets = assets.map(|asset| (asset.name.to_string(), asset.previous_size, asset.size));
        Self { packs: largest_changes(packs.chain(gone), most_rows), assets: largest_changes(assets, most_rows) }
    }
}

fn largest_changes(sizes: impl Iterator<Item = (String, Option<u64>, Option<u64>)>, most: usize) -> Vec<[String; 4]> {
    let mut sizes: Vec<_> = sizes.filter(|(_, before, now)| before != now).collect();
    sizes.sort_by_key(|(_, before, now)| Reverse(before.unwrap_or(0).abs_diff(now.unwrap_or(0))));
    let row = |(name, before, now): (String, Option<u64>, Option<u64>)| {
        [name, shown_size(before), shown_size(now), signed_size(before.unwrap_or(0), now.unwrap_or(0))]
    };
    sizes.into_iter().take(most).map(row).collect()
}

pub fn growth_in_words(target: &TargetOutcome) -> String {
    let (before, now) = (target.previous_size(), target.size());
    let change = if before == now {
        format!("The size is {}, as before.", byte_size(now))
    } else {
        format!("{} in all, from {} to {}.", signed_size(before, now), byte_size(before), byte_size(now))
    };
    match target.download_size() {
        Some(download) => format!("{change} The packs that differ make a download of {}.", byte_size(download)),
        None => change,
    }
}
