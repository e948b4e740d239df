//! Each package with its packs, and each pack with its assets, the largest first.

use std::cmp::Reverse;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::markup::{self, Html, element, labelled, table, text};
use crate::build::{AssetOutcome, PackOutcome, PackStatus, Reason, TargetOutcome};
use crate::diagnostic::shown_path;
use crate::formats::ddsx::{Format, Header};
use crate::inspect::Pack;
use crate::report::facts::shown_size;
use crate::text::{byte_size, counted, signed_size};

/// Where the room does not hold this many assets of each pack, the smallest packs are left out.
const LEAST_ROWS: usize = 3;

pub fn package_id(target: usize, first_pack: usize) -> String {
    format!("package-{target}-{first_pack}")
}

/// A link to it unfolds the pack.
pub fn pack_id(target: usize, pack: usize) -> String {
    format!("pack-{target}-{pack}")
}

/// Packs with their positions in the target.
pub type Package<'a> = Vec<(usize, &'a PackOutcome)>;

pub fn packages(target: &TargetOutcome) -> Vec<Package<'_>> {
    let packs: Vec<_> = target.packs.iter().enumerate().collect();
    packs.chunk_by(|(_, left), (_, right)| left.package == right.package).map(<[_]>::to_vec).collect()
}

pub fn package_name<'a>(package: &Package<'a>) -> &'a str {
    package[0].1.package.as_deref().unwrap_or("root package")
}

pub fn package_size(package: &Package<'_>) -> u64 {
    package.iter().filter_map(|(_, pack)| pack.size).sum()
}

/// It takes at most `room` bytes.
pub fn list(number: usize, target: &TargetOutcome, root: &Path, room: usize) -> Html {
    let rows: Vec<_> = target.packs.iter().map(|pack| asset_rows(pack, root)).collect();
    let mut by_size: Vec<usize> = (0..target.packs.len()).collect();
    by_size.sort_by_key(|&position| Reverse(target.packs[position].size));
    let mut most_rows = rows.iter().map(Vec::len).max().unwrap_or(0);
    loop {
        let mut is_shown = vec![false; rows.len()];
        for &position in &by_size {
            is_shown[position] = true;
        }
        let section = |&(position, pack): &(usize, &PackOutcome)| {
            let shown = &rows[position][..rows[position].len().min(most_rows)];
            is_shown[position].then(|| pack_section(&pack_id(number, position), pack, shown, root))
        };
        let mut parts = Vec::new();
        for mut package in packages(target) {
            let id = package_id(number, package[0].0);
            package.sort_by_key(|(_, pack)| Reverse(pack.size));
            let sections: Vec<Html> = package.iter().filter_map(section).collect();
            if !sections.is_empty() {
                parts.push(package_section(&id, &package, sections));
            }
        }
        let page: Html = parts.into_iter().collect();
        if page.size() <= room || by_size.is_empty() {
            return page;
        }
        if most_rows > LEAST_ROWS {
            most_rows = (most_rows * 3 / 4).max(LEAST_ROWS);
        } else {
            by_size.truncate(by_size.len() * 3 / 4);
        }
    }
}

fn package_section(id: &str, package: &Package<'_>, sections: Vec<Html>) -> Html {
    let title = format!(
        "{}: {} in {}",
        package_name(package),
        byte_size(package_size(package)),
        counted(package.len(), "pack")
    );
    let left_out = left_out(package.len() - sections.len(), "smaller pack");
    [element("h3", &[("id", id)], [text(title)])].into_iter().chain(sections).chain(left_out).collect()
}

fn left_out(count: usize, noun: &str) -> Option<Html> {
    (count > 0).then(|| labelled("p", "note", format_args!("The JSON report has {} too.", counted(count, noun))))
}

fn pack_section(id: &str, pack: &PackOutcome, rows: &[[String; 7]], root: &Path) -> Html {
    let growth = pack.previous_size.zip(pack.size).filter(|(before, now)| before != now);
    let facts = [
        counted(pack.assets.len(), "asset"),
        growth.map(|(before, now)| signed_size(before, now)).unwrap_or_default(),
        pack.status.words().to_owned(),
        Reason::joined(&pack.reasons, root),
    ];
    let facts = facts.into_iter().filter(|fact| !fact.is_empty()).collect::<Vec<_>>().join(", ");
    let summary = [
        labelled("span", "size", shown_size(pack.size)),
        text(shown_path(&pack.path, root)),
        labelled("span", if pack.status == PackStatus::Failed { "error" } else { "note" }, format_args!(" {facts}")),
    ];
    // The style sheet aligns the numbers, since a class on every cell would cost a tenth of the page.
    let columns = ["Asset", "Class", "Size", "Format", "Dimensions", "Source", "Status"].map(|title| (title, ""));
    let assets = [table(columns, rows.iter().cloned())].into_iter();
    let assets = assets.chain(left_out(pack.assets.len() - rows.len(), "smaller asset"));
    element("details", &[], [element("summary", &[], summary), markup::element("div", &[("id", id)], assets)])
}

fn asset_rows(pack: &PackOutcome, root: &Path) -> Vec<[String; 7]> {
    let has_textures = pack.assets.iter().any(|asset| asset.class.eq_ignore_ascii_case("tex"));
    let entries =
        has_textures.then(|| Pack::open(&pack.path).ok()).flatten().map(|pack| pack.entries).unwrap_or_default();
    let headers: FxHashMap<&str, &Header> =
        entries.iter().filter_map(|entry| Some((entry.name.as_str(), entry.header()?))).collect();
    let mut assets = Vec::from_iter(&pack.assets);
    assets.sort_by_key(|asset| Reverse(asset.size.or(asset.previous_size)));
    let row = |asset: &AssetOutcome| {
        let header = headers.get(asset.name.to_ascii_lowercase().as_str()).filter(|header| !header.is_empty());
        let format = header.and_then(|header| Format::from_code(header.format_code));
        let status = [asset.status.words().to_owned(), Reason::joined(&asset.reasons, root)];
        [
            asset.name.to_string(),
            asset.class.to_string(),
            shown_size(asset.size),
            format.map(|format| format.to_string()).unwrap_or_default(),
            header.map(|header| format!("{}x{}", header.width, header.height)).unwrap_or_default(),
            asset.source.clone(),
            status.join(": ").trim_end_matches(": ").to_owned(),
        ]
    };
    assets.into_iter().map(row).collect()
}
