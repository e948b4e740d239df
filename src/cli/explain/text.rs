//! An explanation for people.

use super::{Explanation, Placed};
use crate::blk::{Block, write};
use crate::cli::output::{BAD, BOLD, Console, DIM, GOOD, NOTICE, plain, styled};
use crate::diagnostic::{Location, shown_path};
use crate::plan::{Plan, Trail};
use crate::scan::trace::{Attempt, Handling, Hit, Outcome};
use crate::scan::{MountedAsset, Twin};

pub fn print(explanation: &Explanation<'_>, plan: &Plan<'_>, console: &mut Console) {
    let imagined = if explanation.path.exists() { "" } else { "  (does not exist yet)" };
    console.line(format_args!("{}{imagined}", styled(BOLD, shown_path(explanation.path, &console.root))));
    match &explanation.handling {
        Handling::Skipped { reason, at } => {
            console.line(format_args!(
                "  {}: {}  {}",
                styled(NOTICE, "not scanned"),
                plain(reason),
                console.place(*at)
            ));
        }
        Handling::Explicit => console.line("  is an explicit asset, NAME.CLASS.blk, so no rule is tried"),
        Handling::Offered(attempts) => print_attempts(attempts, console),
    }
    for reader in &explanation.readers {
        let source = plain(plan.scan.shown_source(reader));
        console.line(format_args!(
            "  it is read by the {} {}, from {source}",
            plain(&reader.class),
            styled(BOLD, &reader.name)
        ));
    }
    for (displaced, winner) in &explanation.displaced {
        let asset = &displaced.asset;
        console.line(format_args!(
            "\n{} {} is {}",
            plain(&asset.class),
            styled(BOLD, &asset.name),
            styled(NOTICE, "dropped")
        ));
        console.line(format_args!("  {}", displaced.reason.describe()));
        winner.iter().for_each(|winner| {
            console.line(plain(format_args!("  the one that stays is {}", plan.scan.shown_source(winner))))
        });
    }
    explanation.assets.iter().for_each(|placed| print_asset(placed, plan, console));
}

pub fn print_mounted(asset: &MountedAsset, console: &mut Console) {
    let pack = styled(GOOD, shown_path(&asset.pack, &console.root));
    let subject = format!("{} {}", asset.class, styled(BOLD, &asset.name));
    match asset.unmounted {
        None => console.line(format_args!("{subject} is mounted from {pack}, which was built elsewhere")),
        Some(why) => console.line(format_args!("{subject} is in {pack}, but {}", why.explain(asset.class))),
    }
}

fn print_attempts(attempts: &[Attempt], console: &mut Console) {
    let mut rows = Vec::new();
    let mut last_cause = None;
    for Attempt { rule, outcome } in attempts {
        let (verdict, style) = match outcome {
            Outcome::Hit(_) => ("hit", GOOD),
            Outcome::Missed => ("missed", DIM),
            Outcome::Excluded(_) => ("excluded", NOTICE),
            Outcome::Untagged => ("untagged", NOTICE),
            Outcome::Failed(_) => ("error", BAD),
            Outcome::Stopped(_) | Outcome::NotInherited(_) => ("not reached", DIM),
        };
        rows.push(vec![styled(style, verdict), console.place(rule.at), plain(&rule.find.written)]);
        let details = match outcome {
            Outcome::Hit(hit) => hit_details(hit, rule.stops, console),
            Outcome::Missed => Vec::new(),
            Outcome::Excluded(index) => {
                let exclude = &rule.excludes[*index];
                vec![format!("by exclude {}  {}", plain(&exclude.written), console.place(exclude.at))]
            }
            Outcome::Untagged => {
                vec!["it has onlyBuildTagged, and none of its tags is a folder above the file".to_owned()]
            }
            Outcome::Failed(error) => vec![plain(&error.message)],
            Outcome::Stopped(at) | Outcome::NotInherited(at) => {
                let why =
                    if matches!(outcome, Outcome::Stopped(_)) { "the search stopped" } else { "of inherit_rules:b=no" };
                let is_news = last_cause.replace(*at) != Some(*at);
                Vec::from_iter(is_news.then(|| format!("because {why} at {}", console.place(*at))))
            }
        };
        rows.extend(details.into_iter().map(|detail| vec![String::new(), format!("  {detail}")]));
    }
    console.table("  ", &rows);
    if attempts.is_empty() {
        console.line("  no .folder.blk in its folder or above has a rule");
    }
    if !attempts.iter().any(|attempt| matches!(attempt.outcome, Outcome::Hit(_) | Outcome::Failed(_))) {
        console.line(format_args!("\n{}, so it becomes no asset", styled(NOTICE, "No rule takes this file")));
    }
}

fn hit_details(hit: &Hit, stops: bool, console: &Console) -> Vec<String> {
    let groups =
        hit.groups.iter().zip(1..).filter_map(|(group, number)| Some(format!("${number} = \"{}\"", group.as_ref()?)));
    let groups = groups.collect::<Vec<_>>().join(", ");
    let groups = if groups.is_empty() { groups } else { plain(format_args!(" ({groups})")) };
    let then = if stops { "and stops" } else { "and goes on" };
    let mut details = vec![format!("makes {} {}{groups} {then}", plain(&hit.class), styled(BOLD, &hit.name))];
    details.extend(hit.tags.iter().map(|tag| match tag.applies {
        true => format!("tag \"{}\" is merged  {}", plain(&tag.name), console.place(tag.at)),
        false => styled(DIM, format_args!("tag \"{}\" is not a folder above the file", tag.name)),
    }));
    details
}

fn print_asset(placed: &Placed, plan: &Plan<'_>, console: &mut Console) {
    let (asset, placement) = (&plan.scan.assets[placed.id], plan.placement(placed.id));
    let fate = match (&placed.output, &placement.pack) {
        (Some(output), _) => format!("goes to {}", styled(GOOD, shown_path(output, &console.root))),
        (None, Some(pack)) => format!("goes to {}", styled(GOOD, pack)),
        (None, None) => format!("is {} for {}", styled(NOTICE, "not exported"), plan.target),
    };
    let twin = match asset.twin {
        Some(Twin::HighQuality) => ", the large mips split off by .tex-hq-split.blk,",
        Some(Twin::Thumbnail) => ", a thumbnail added by .tex-tq-split.blk,",
        None => "",
    };
    console.line(format_args!("\n{} {}{twin} {fate}", plain(&asset.class), styled(BOLD, &asset.name)));
    let mut rows = Vec::new();
    let hidden: Vec<_> = placed.hides.iter().map(|(source, reason)| (format!("{source}: {reason}"), None)).collect();
    add_section(&mut rows, "hides", &hidden, None, console);
    let mut properties = Vec::new();
    flatten(&asset.props, 0, &mut properties);
    add_section(&mut rows, "properties", &properties, None, console);
    if let Some(texture) = &placed.texture {
        let (steps, result) = texture.lines();
        add_section(&mut rows, "texture", &steps, result, console);
    }
    if !plan.project.policy().has_one_pack {
        let with_result =
            |trail: &Trail, result: Option<&str>| (trail.steps().to_vec(), result.map(|name| format!("=> {name}")));
        let (steps, result) = with_result(&placed.steps.pack, placement.pack.as_deref());
        add_section(&mut rows, "pack", &steps, result, console);
        let (steps, result) =
            with_result(&placed.steps.package, placement.package.as_deref().or(Some("the root package")));
        add_section(&mut rows, "package", &steps, result, console);
    }
    add_section(&mut rows, "left out", placed.steps.exported.steps(), None, console);
    console.table("  ", &rows);
    placed.selection.iter().for_each(|selection| selection.print(console));
}

type Line = (String, Option<Location>);

fn add_section(rows: &mut Vec<Vec<String>>, title: &str, lines: &[Line], result: Option<String>, console: &Console) {
    let first = rows.len();
    for (text, at) in lines {
        rows.push([String::new(), plain(text)].into_iter().chain(at.map(|_| console.place(*at))).collect());
    }
    rows.extend(result.map(|result| vec![String::new(), styled(BOLD, result)]));
    if let Some(row) = rows.get_mut(first) {
        row[0] = styled(DIM, title);
    }
}

fn flatten(block: &Block, depth: usize, lines: &mut Vec<Line>) {
    let indent = "  ".repeat(depth);
    lines.extend(block.params.iter().map(|param| (format!("{indent}{}", write::param(param)), param.at)));
    for child in &block.blocks {
        lines.push((format!("{indent}{}{{", write::name(&child.name)), None));
        flatten(child, depth + 1, lines);
        lines.push((format!("{indent}}}"), None));
    }
}
