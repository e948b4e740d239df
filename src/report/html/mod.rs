//! The report as one page, with no script and nothing fetched.

mod markup;
mod packs;
mod problems;
mod sizes;
mod thumbnails;
mod treemap;

use std::cmp::Reverse;
use std::path::Path;

use self::markup::{Html, element, fixed, labelled, link, table, text};
use super::facts::{self, Growth, shown_size};
use crate::build::{AssetOutcome, AssetStatus, Outcome, Reason, TargetOutcome};
use crate::text::{byte_size, counted};

const HEAD: &str = concat!(
    r#"<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">"#,
    r#"<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">"#,
    "<style>",
    include_str!("page.css"),
    "</style>"
);
/// The length of the lists of the slowest and the most changed.
const TOP: usize = 15;
const MOST_BUDGET_ROWS: usize = 100;
/// Mail and CI systems refuse larger files. The lists of assets take what the rest leaves.
const MAX_PAGE_SIZE: usize = 10_000_000;
/// For the head, the contents and the headings.
const RESERVE: usize = 100_000;
/// Of all targets together.
const ROOM_FOR_THUMBNAILS: usize = 2_500_000;

/// A part of the page with an entry in the contents.
struct Section {
    class: &'static str,
    /// The number of its target.
    target: Option<usize>,
    label: &'static str,
    title: String,
    content: Html,
}

impl Section {
    fn id(&self) -> String {
        format!("{}{}", self.class, self.target.map(|number| format!("-{number}")).unwrap_or_default())
    }

    fn into_html(self) -> Html {
        element(
            "section",
            &[("class", self.class), ("id", &self.id())],
            [labelled("h2", "", &self.title), self.content],
        )
    }
}

pub fn page(outcome: &Outcome) -> String {
    let title = format!("{} build report", facts::title(outcome));
    let mut sections = Vec::new();
    if let Some((title, content)) = problems::list(outcome) {
        sections.push(Section { class: "problems", target: None, label: "Problems", title, content });
    }
    for (number, target) in outcome.targets.iter().enumerate() {
        sections.extend(overview(number, target, outcome));
    }
    let used = RESERVE + sections.iter().map(|section| section.content.size()).sum::<usize>();
    let room = MAX_PAGE_SIZE.saturating_sub(used) / outcome.targets.len().max(1);
    for (number, target) in outcome.targets.iter().enumerate() {
        let content = packs::list(number, target, &outcome.project_folder, room);
        let title = format!("{}: packs", target.target);
        sections.push(Section { class: "packs", target: Some(number), label: "Packs", title, content });
    }
    sections.sort_by_key(|section| section.target);

    let top = [labelled("h1", "", &title), verdict(outcome), origin(outcome), contents(&sections, outcome)];
    let body = element("body", &[], top.into_iter().chain(sections.into_iter().map(Section::into_html)));
    let head = element("head", &[], [fixed(HEAD), labelled("title", "", &title)]);
    format!("<!DOCTYPE html>\n{}\n", element("html", &[("lang", "en")], [head, body]))
}

fn verdict(outcome: &Outcome) -> Html {
    let class = match (outcome.succeeded(), outcome.is_dry_run) {
        (false, _) => "error",
        (true, true) => "warning",
        (true, false) => "good",
    };
    element("p", &[("id", "verdict")], [labelled("b", class, facts::verdict(outcome)), text(facts::counts(outcome))])
}

fn origin(outcome: &Outcome) -> Html {
    let parts: Vec<_> = facts::origin(outcome).into_iter().map(|(label, fact)| format!("{label}: {fact}.")).collect();
    labelled("p", "note", parts.join(" "))
}

fn contents(sections: &[Section], outcome: &Outcome) -> Html {
    let line = |sections: &[Section]| {
        let name = sections[0].target.map(|number| labelled("b", "", &outcome.targets[number].target));
        let links = sections.iter().map(|section| link(&section.id(), [text(section.label)]));
        element("div", &[], name.into_iter().chain(links))
    };
    element("nav", &[], sections.chunk_by(|left, right| left.target == right.target).map(line))
}

fn overview(number: usize, target: &TargetOutcome, outcome: &Outcome) -> Vec<Section> {
    let root = &outcome.project_folder;
    let section = |class, label, title: &str, content| Section {
        class,
        target: Some(number),
        label,
        title: format!("{}: {title}", target.target),
        content,
    };
    let total = format!("{} in {}", byte_size(target.size()), counted(target.packs.len(), "pack"));
    let since = if target.has_baseline { "growth since the baseline" } else { "growth since the last build" };
    let mut sections = Vec::new();
    if !target.budgets.is_empty() {
        sections.push(section("budgets", "Budgets", "budgets", budgets(target, root)));
    }
    sections.extend([
        section("sizes", "Sizes", &total, sizes::map(number, target)),
        section("growth", "Growth", since, growth(target, root)),
        section("slowest", "Slowest", "slowest assets", slowest(target, root)),
        section("textures", "Textures", "textures", gallery(target, outcome)),
    ]);
    sections
}

fn budgets(target: &TargetOutcome, root: &Path) -> Html {
    let mut budgets = Vec::from_iter(&target.budgets);
    budgets.sort_by_key(|budget| !budget.is_over());
    let titles = facts::BUDGET_COLUMNS.into_iter().chain(["", "Set at"]);
    let heading = element("tr", &[], titles.map(|title| labelled("th", "", title)));
    let rows = budgets.iter().take(MOST_BUDGET_ROWS).map(|budget| {
        let width = format!("width:{:.0}%", 100.0 * budget.share().min(1.0));
        let bar = element("td", &[], [element("div", &[("class", "bar")], [element("div", &[("style", &width)], [])])]);
        let place = labelled("td", "note", budget.at.map(|at| at.relative_to(root)).unwrap_or_default());
        let cells = facts::budget_row(budget).map(|cell| labelled("td", "", cell));
        element("tr", &[("class", if budget.is_over() { "error" } else { "" })], cells.into_iter().chain([bar, place]))
    });
    let mut lead = "All that are over a limit, and for each other limit the one that comes closest.".to_owned();
    if budgets.len() > MOST_BUDGET_ROWS {
        lead += &format!(" The JSON report has {} more.", budgets.len() - MOST_BUDGET_ROWS);
    }
    [labelled("p", "", lead), element("table", &[], [heading].into_iter().chain(rows))].into_iter().collect()
}

fn growth(target: &TargetOutcome, root: &Path) -> Html {
    let Growth { packs, assets } = Growth::of(target, root, TOP);
    let lists = [("Pack", packs), ("Asset", assets)].into_iter().filter(|(_, rows)| !rows.is_empty());
    let tables = lists
        .map(|(title, rows)| table([(title, ""), ("Before", "number"), ("Now", "number"), ("Change", "number")], rows));
    [labelled("p", "", facts::growth_in_words(target)), element("div", &[("class", "pair")], tables)]
        .into_iter()
        .collect()
}

fn slowest(target: &TargetOutcome, root: &Path) -> Html {
    let mut built: Vec<_> =
        target.packs.iter().flat_map(|pack| &pack.assets).filter(|asset| asset.duration.is_some()).collect();
    built.sort_by_key(|asset| Reverse(asset.duration));
    let row = |asset: &&AssetOutcome| {
        let seconds = format!("{:.2} s", asset.duration.unwrap_or_default().as_secs_f64());
        [asset.name.to_string(), asset.class.to_string(), seconds, Reason::joined(&asset.reasons, root)]
    };
    let columns = [("Asset", ""), ("Class", ""), ("Time", "number"), ("Why it was built", "")];
    if built.is_empty() {
        labelled("p", "", "Nothing was built.")
    } else {
        table(columns, built.iter().take(TOP).map(row))
    }
}

fn gallery(target: &TargetOutcome, outcome: &Outcome) -> Html {
    let gallery = thumbnails::of(target, outcome.jobs, outcome.memory);
    let figure = |(asset, address): &(&AssetOutcome, String)| {
        let class = if asset.status == AssetStatus::UpToDate { "" } else { "changed" };
        let caption = element("figcaption", &[], [text(&asset.name), labelled("div", "note", shown_size(asset.size))]);
        let picture = element("img", &[("src", address), ("alt", &asset.name)], []);
        element("figure", &[("class", class), ("title", &asset.source)], [picture, caption])
    };
    let figures = markup::within(ROOM_FOR_THUMBNAILS / outcome.targets.len(), gallery.pictures.iter().map(figure));
    let lead = format!(
        "{} of {}, as the packs store them: the changed first, outlined, then the largest.",
        figures.len(),
        gallery.texture_count
    );
    [labelled("p", "", lead), element("div", &[("class", "gallery")], figures)].into_iter().collect()
}
