//! The report as a CI job's summary, in GitHub's Markdown.

use std::path::Path;

use super::facts::{self, Growth};
use crate::build::{Outcome, TargetOutcome};
use crate::text::{byte_size, counted, readable, shortened};

/// By this a later export knows the file as a report, which it may replace.
const MARK: &str = "<!-- blkbuild report -->";
/// A summary is for a glance, and GitHub takes no more than 1 MiB.
const MOST_PROBLEMS: usize = 30;
const MOST_ROWS: usize = 10;
const LONGEST_MESSAGE: usize = 2000;

/// Text from anywhere, as code, so that it cannot become a link, a mention, markup or another cell.
pub fn literal(text: &str) -> String {
    let escape_controls =
        |letter: char| if letter.is_control() { letter.escape_default().to_string() } else { letter.into() };
    let text: String = readable(text).chars().map(escape_controls).collect();
    if text.is_empty() {
        return text;
    }
    if !text.contains(['`', '|', '<', '\\']) {
        return format!("`{text}`");
    }
    let escape =
        |letter: char| if letter.is_ascii_punctuation() { format!("&#{};", u32::from(letter)) } else { letter.into() };
    format!("<code>{}</code>", text.chars().map(escape).collect::<String>())
}

/// A message, which has its names between backticks. The text around them may be a user's too.
fn message(text: &str) -> String {
    literal(&text.replace('`', "'").chars().take(LONGEST_MESSAGE).collect::<String>())
}

pub fn page(outcome: &Outcome) -> String {
    let root = &outcome.project_folder;
    let origin: Vec<_> =
        facts::origin(outcome).iter().map(|(label, fact)| format!("{label}: {}", literal(fact))).collect();
    let mut blocks = vec![
        MARK.to_owned(),
        format!("## {} build report", literal(&facts::title(outcome))),
        format!("**{}**{}", facts::verdict(outcome), facts::counts(outcome)),
        origin.join(". ") + ".",
    ];
    let problems = facts::problems(outcome);
    if !problems.is_empty() {
        let row = |problem: &crate::diagnostic::Diagnostic| {
            let place = problem.location.map(|at| literal(&at.relative_to(root))).unwrap_or_default();
            [problem.severity.word().to_owned(), problem.code.id().to_owned(), message(&problem.message), place]
        };
        blocks.push("### Problems".to_owned());
        blocks.push(table(["", "Id", "Problem", "Place"], problems.iter().take(MOST_PROBLEMS).map(row)));
        blocks.extend(rest(problems.len(), MOST_PROBLEMS));
    }
    for target in &outcome.targets {
        blocks.extend(target_blocks(target, root));
    }
    blocks.join("\n\n") + "\n"
}

fn target_blocks(target: &TargetOutcome, root: &Path) -> Vec<String> {
    let name = literal(&target.target.to_string());
    let packs = counted(target.packs.len(), "pack");
    let mut blocks =
        vec![format!("### {name}: {} in {packs}", byte_size(target.size())), facts::growth_in_words(target)];
    if !target.budgets.is_empty() {
        let mut budgets = Vec::from_iter(&target.budgets);
        budgets.sort_by_key(|budget| !budget.is_over());
        let rows = budgets.iter().take(MOST_PROBLEMS).map(|budget| with_literal_name(facts::budget_row(budget)));
        blocks.extend(["#### Budgets".to_owned(), table(facts::BUDGET_COLUMNS, rows)]);
        blocks.extend(rest(budgets.len(), MOST_PROBLEMS));
    }
    let growth = Growth::of(target, root, MOST_ROWS);
    if !growth.packs.is_empty() || !growth.assets.is_empty() {
        blocks.push("#### The largest changes".to_owned());
    }
    for (title, rows) in [("Pack", growth.packs), ("Asset", growth.assets)] {
        if !rows.is_empty() {
            blocks.push(table([title, "Before", "Now", "Change"], rows.into_iter().map(with_literal_name)));
        }
    }
    blocks
}

fn with_literal_name<const N: usize>(mut row: [String; N]) -> [String; N] {
    row[0] = literal(&shortened(&row[0]));
    row
}

fn table<const N: usize>(titles: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let lines = [titles.join(" | "), ["---"; N].join(" | ")].into_iter().chain(rows.map(|row| row.join(" | ")));
    lines.map(|line| format!("| {line} |")).collect::<Vec<_>>().join("\n")
}

fn rest(count: usize, shown: usize) -> Option<String> {
    (count > shown).then(|| format!("And {} more, which the JSON report has.", count - shown))
}
