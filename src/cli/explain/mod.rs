//! `blkbuild explain`: why a file became what it did.

mod json;
mod nodestate;
mod text;

use std::path::{Path, PathBuf};

use super::args::{Global, OneTarget};
use super::output::Console;
use crate::build::Workers;
use crate::diagnostic::{Diagnostic, Result};
use crate::files;
use crate::plan::{self, Plan, Steps};
use crate::project::Project;
use crate::scan::trace::Handling;
use crate::scan::{Asset, AssetId, Displaced, Scan};

/// Show every rule tried on a file, the assets it becomes, and the steps to their packs. Writes nothing
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  blkbuild explain assets/town/wall_n.tif\n  blkbuild explain wall_n:tex --platform iOS\n  blkbuild explain core:lamp.json:nodestate --state meta=3"
)]
pub struct Args {
    /// A file, which need not exist yet, or an asset as NAME or NAME:CLASS
    #[arg(required = true, value_name = "FILE-OR-ASSET")]
    subjects: Vec<PathBuf>,
    #[command(flatten)]
    target: OneTarget,
    #[command(flatten)]
    node: nodestate::NodeArgs,
}

/// All that is known of one file.
struct Explanation<'a> {
    path: &'a Path,
    handling: Handling,
    assets: Vec<Placed>,
    /// Its assets that gave way, each with the one that stayed.
    displaced: Vec<(&'a Displaced, Option<&'a Asset>)>,
}

struct Placed {
    id: AssetId,
    steps: Steps,
    /// The sources of the assets that gave way to it, each with the reason, the nearest rival first.
    hides: Vec<(String, &'static str)>,
    /// The file of its pack, if the project has a destination for it.
    output: Option<PathBuf>,
    selection: Option<nodestate::Selection>,
}

pub fn run(args: &Args, global: &Global, console: &mut Console) -> Result<()> {
    let project = global.open_project(&args.target.request(), console)?;
    let workers = Workers::new(None, None)?;
    let paths = locate_all(&args.subjects, &project, &workers, console);
    let scan = workers.run(|| plan::scan(&project, &paths));
    let plan = Plan::new(&project, &scan, &project.targets(&args.target.request())[0]);
    let mut explanations: Vec<_> = paths.iter().map(|path| explain(&plan, path)).collect();
    let findings = nodestate::add_selections(&mut explanations, &plan, &args.node);
    if console.json {
        console.json(&explanations.iter().map(|each| json::explanation(each, &plan)).collect::<Vec<_>>());
    } else {
        for (index, explanation) in explanations.iter().enumerate() {
            if index > 0 {
                console.line("");
            }
            text::print(explanation, &plan, console);
        }
    }
    console.report(&[&scan.diagnostics[..], &plan.diagnostics, &findings].concat());
    Ok(())
}

/// The files that the arguments stand for, each once.
fn locate_all(subjects: &[PathBuf], project: &Project, workers: &Workers, console: &mut Console) -> Vec<PathBuf> {
    let scan = std::cell::LazyCell::new(|| workers.run(|| plan::scan(project, &[])));
    let mut paths = indexmap::IndexSet::new();
    for subject in subjects {
        match locate(&files::name_as_text(subject.as_os_str()), project, &|| &scan) {
            Ok(found) => paths.extend(found),
            Err(error) => console.report(&[error]),
        }
    }
    paths.into_iter().collect()
}

/// An existing file comes first, then an asset or a source of that name, then a file that is yet to be made.
fn locate<'a>(subject: &str, project: &Project, scan: &dyn Fn() -> &'a Scan) -> Result<Vec<PathBuf>> {
    let written = files::path_from_text(subject);
    let candidates = [files::absolute(&written)?, files::clean(&project.folder.join(&written))];
    for candidate in &candidates {
        match files::find(candidate)? {
            Some(file) if file.is_file() => return Ok(vec![file]),
            _ => {}
        }
    }
    // A LuaVox reference may leave out its extension.
    let is_address =
        |asset: &Asset| subject.contains(':') && asset.name.rsplit_once('.').is_some_and(|(stem, _)| stem == subject);
    let is_meant =
        |asset: &&Asset| asset.is_called(subject) || asset.file.eq_ignore_ascii_case(subject) || is_address(asset);
    let is_path = subject.contains(['/', '\\']);
    if !is_path || !subject.contains('.') || subject.contains(':') {
        let sources: Vec<_> =
            scan().assets.as_slice().iter().filter(is_meant).map(|asset| scan().source_path(asset)).collect();
        if !sources.is_empty() {
            return Ok(sources);
        }
    }
    if candidates.iter().any(|candidate| candidate.is_dir()) {
        return Err(
            Diagnostic::error(format!("`{subject}` is a folder")).with_help("name a file in it, which need not exist")
        );
    }
    if !is_path && !subject.contains('.') {
        let names = scan().assets.as_slice().iter().map(|asset| asset.name.as_str());
        let help = match crate::text::nearest(subject.split(':').next().unwrap_or(subject), names) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => "`blkbuild list` shows the assets; give a file by its path".to_owned(),
        };
        return Err(Diagnostic::error(format!("there is no asset or file `{subject}`")).with_help(help));
    }
    let in_a_base =
        candidates.iter().find(|candidate| project.bases.iter().any(|base| candidate.starts_with(&base.path)));
    Ok(vec![in_a_base.unwrap_or(&candidates[0]).clone()])
}

fn explain<'a>(plan: &'a Plan<'_>, path: &'a Path) -> Explanation<'a> {
    let scan = plan.scan;
    let name = files::name_as_text(path.file_name().unwrap_or_default());
    let is_its = |asset: &Asset| asset.file == name && scan.source_path(asset) == path;
    let outside = || Handling::Skipped {
        reason: "it is not below any base folder".to_owned(),
        at: plan.project.bases.first().and_then(|base| base.at),
    };
    let winner = |loser: &Asset| scan.assets.find(&loser.name, &loser.class).map(|id| &scan.assets[id]);
    Explanation {
        path,
        handling: scan
            .traces
            .iter()
            .find(|trace| trace.path == path)
            .map_or_else(outside, |trace| trace.handling.clone()),
        assets: scan.assets.iter().filter(|(_, asset)| is_its(asset)).map(|(id, _)| place(plan, id)).collect(),
        displaced: scan
            .displaced
            .iter()
            .filter(|each| is_its(&each.asset))
            .map(|each| (each, winner(&each.asset)))
            .collect(),
    }
}

fn place(plan: &Plan<'_>, id: AssetId) -> Placed {
    let (asset, mut steps) = (&plan.scan.assets[id], Steps::recording());
    let placement = plan.place(asset, &mut steps).unwrap_or_default();
    let pack =
        plan.packs.iter().find(|pack| Some(&pack.name) == placement.pack.as_ref() && pack.package == placement.package);
    let output = pack.and_then(|pack| plan.path_of(pack).ok());
    let rivals = plan
        .scan
        .displaced
        .iter()
        .rev()
        .filter(|each| plan.scan.assets.find(&each.asset.name, &each.asset.class) == Some(id));
    let hides = rivals.map(|each| (plan.scan.shown_source(&each.asset), each.reason.describe())).collect();
    Placed { id, steps, hides, output, selection: None }
}
