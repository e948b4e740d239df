//! The report as one page, with no script and nothing fetched.

use std::cmp::Reverse;
use std::path::Path;

use super::markup::{Html, element, fixed, labelled, table, text};
use super::{sizes, thumbnails};
use crate::build::{AssetOutcome, AssetStatus, Outcome, PackOutcome, Reason, TargetOutcome};
use crate::diagnostic::{Diagnostic, shown_path};
use crate::text::{byte_size, counted, signed_size};

const HEAD: &str = concat!(
    r#"<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">"#,
    r#"<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">"#,
    "<style>",
    include_str!("page.css"),
    "</style>"
);
/// The length of the lists of the slowest and the most changed.
const TOP: usize = 15;

pub fn page(outcome: &Outcome) -> String {
    let root = &outcome.project_folder;
    let title = format!("{} build report", root.file_name().unwrap_or("blkbuild".as_ref()).to_string_lossy());
    let targets = outcome.targets.iter().map(|each| target(each, outcome));
    let body = [labelled("h1", "", &title), verdict(outcome), problems(outcome)].into_iter().chain(targets);
    let head = element("head", &[], [fixed(HEAD), labelled("title", "", &title)]);
    format!("<!DOCTYPE html>\n{}\n", element("html", &[("lang", "en")], [head, element("body", &[], body)]))
}

fn verdict(outcome: &Outcome) -> Html {
    let (class, word) = match (outcome.succeeded(), outcome.is_dry_run) {
        (false, _) => ("error", "Failed"),
        (true, true) => ("warning", "Dry run"),
        (true, false) => ("good", "Finished"),
    };
    let details = format!(
        " in {:.2} s. Assets: {}. Packs: {}.",
        outcome.duration.as_secs_f64(),
        outcome.asset_counts(),
        outcome.pack_counts()
    );
    element("p", &[("id", "verdict")], [labelled("b", class, word), text(details)])
}

fn section(id: &'static str, title: &str, content: impl IntoIterator<Item = Html>) -> Html {
    element("section", &[("class", id)], [labelled("h2", "", title)].into_iter().chain(content))
}

fn problems(outcome: &Outcome) -> Html {
    let grouped = crate::diagnostic::by_cause(&outcome.diagnostics);
    let mut sorted: Vec<_> = grouped.iter().collect();
    sorted.sort_by_key(|diagnostic| diagnostic.severity);
    let root = &outcome.project_folder;
    let item = |diagnostic: &Diagnostic| {
        let word = diagnostic.severity.word();
        let place = diagnostic.location.map(|at| at.relative_to(root));
        let related = diagnostic.related.iter().map(|(role, at)| format!("{role}: {}", at.relative_to(root)));
        let notes = place.into_iter().chain(related).chain(diagnostic.help.iter().map(|help| format!("help: {help}")));
        let lead = [labelled("b", word, word), text(format_args!(": {}", diagnostic.message))];
        element("li", &[], lead.into_iter().chain(notes.map(|note| labelled("div", "note", note))))
    };
    let list = element("ul", &[], sorted.iter().copied().map(item));
    if sorted.is_empty() { Html::default() } else { section("problems", "Problems", [list]) }
}

fn target(target: &TargetOutcome, outcome: &Outcome) -> Html {
    let root = &outcome.project_folder;
    let total = byte_size(target.packs.iter().filter_map(|pack| pack.size).sum());
    let name = &target.target;
    [
        section("sizes", &format!("{name}: {total} in {}", counted(target.packs.len(), "pack")), [sizes::map(target)]),
        section("growth", &format!("{name}: growth since the last build"), growth(target, root)),
        section("slowest", &format!("{name}: slowest assets"), [slowest(target, root)]),
        section("textures", &format!("{name}: textures"), gallery(target, outcome)),
        section("packs", &format!("{name}: packs"), target.packs.iter().map(|each| pack(each, root))),
    ]
    .into_iter()
    .collect()
}

fn shown_size(size: Option<u64>) -> String {
    size.map(byte_size).unwrap_or_default()
}

fn growth(target: &TargetOutcome, root: &Path) -> Vec<Html> {
    let packs = target.packs.iter().map(|pack| (shown_path(&pack.path, root), pack.previous_size, pack.size));
    let packs = packs
        .chain(target.removed.iter().map(|(path, size)| (shown_path(path, root), Some(*size), None)))
        .collect::<Vec<_>>();
    let assets = target.packs.iter().flat_map(|pack| &pack.assets).filter(|asset| asset.size.is_some());
    let assets = assets.map(|asset| (asset.name.to_string(), asset.previous_size, asset.size)).collect();
    let (before, now) =
        packs.iter().fold((0, 0), |sum, pack| (sum.0 + pack.1.unwrap_or(0), sum.1 + pack.2.unwrap_or(0)));
    let changes = |title: &'static str, mut sizes: Vec<(String, Option<u64>, Option<u64>)>| {
        sizes.retain(|(_, before, now)| before != now);
        sizes.sort_by_key(|(_, before, now)| Reverse(before.unwrap_or(0).abs_diff(now.unwrap_or(0))));
        let row = |(name, before, now): &(String, Option<u64>, Option<u64>)| {
            [name.clone(), shown_size(*before), shown_size(*now), signed_size(before.unwrap_or(0), now.unwrap_or(0))]
        };
        let columns = [(title, ""), ("Before", "number"), ("Now", "number"), ("Change", "number")];
        (!sizes.is_empty()).then(|| table(columns, sizes.iter().take(TOP).map(row)))
    };
    let tables = [changes("Pack", packs), changes("Asset", assets)];
    let lead = match tables.iter().any(Option::is_some) {
        true => format!(
            "{} in all, from {} to {}. The largest changes:",
            signed_size(before, now),
            byte_size(before),
            byte_size(now)
        ),
        false => "No size changed.".to_owned(),
    };
    vec![labelled("p", "", lead), element("div", &[("class", "pair")], tables.into_iter().flatten())]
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

fn gallery(target: &TargetOutcome, outcome: &Outcome) -> [Html; 2] {
    let gallery = thumbnails::of(target, outcome.jobs, outcome.memory);
    let figure = |(asset, address): &(&AssetOutcome, String)| {
        let class = if asset.status == AssetStatus::UpToDate { "" } else { "changed" };
        let caption = element("figcaption", &[], [text(&asset.name), labelled("div", "note", shown_size(asset.size))]);
        let picture = element("img", &[("src", address), ("alt", &asset.name)], []);
        element("figure", &[("class", class), ("title", &asset.source)], [picture, caption])
    };
    let lead = format!(
        "{} of {}, as the packs store them: the changed first, outlined, then the largest.",
        gallery.pictures.len(),
        gallery.texture_count
    );
    [labelled("p", "", lead), element("div", &[("class", "gallery")], gallery.pictures.iter().map(figure))]
}

fn pack(pack: &PackOutcome, root: &Path) -> Html {
    let facts = [
        counted(pack.assets.len(), "asset"),
        shown_size(pack.size),
        pack.status.words().to_owned(),
        Reason::joined(&pack.reasons, root),
    ];
    let facts = facts.into_iter().filter(|fact| !fact.is_empty()).collect::<Vec<_>>().join(", ");
    let summary = element(
        "summary",
        &[],
        [text(shown_path(&pack.path, root)), labelled("span", "note", format_args!(" {facts}"))],
    );
    let row = |asset: &AssetOutcome| {
        let (name, class, status) = (asset.name.to_string(), asset.class.to_string(), asset.status.words().to_owned());
        [name, class, asset.source.clone(), shown_size(asset.size), status, Reason::joined(&asset.reasons, root)]
    };
    let columns = [("Asset", ""), ("Class", ""), ("Source", ""), ("Size", "number"), ("Status", ""), ("Why", "")];
    element("details", &[], [summary, table(columns, pack.assets.iter().map(row))])
}
