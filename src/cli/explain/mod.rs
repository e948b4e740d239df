//! `blkbuild explain`: why a file became what it did.

mod group;
mod json;
mod locate;
mod nodestate;
mod text;
mod texture;

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::args::{Global, OneTarget};
use super::output::Console;
use crate::build::{self, Workers};
use crate::classes::World;
use crate::diagnostic::Result;
use crate::load::Loaded;
use crate::plan::{Plan, Steps};
use crate::scan::trace::Handling;
use crate::scan::{Asset, AssetId, Displaced};

/// Show every rule tried on a file, the assets it becomes, and the steps to their packs. Writes nothing
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  blkbuild explain assets/town/wall_n.tif\n  blkbuild explain wall_n:tex --platform iOS\n  blkbuild explain assets/town town.grp\n  blkbuild explain core:lamp.json:nodestate --state meta=3"
)]
pub struct Args {
    /// A file, which need not exist yet; an asset as NAME or NAME:CLASS; a folder; or a pack
    #[arg(required = true, value_name = "SUBJECT")]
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
    /// If it makes no asset: those that read it all the same.
    readers: Vec<&'a Asset>,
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
    texture: Option<texture::Texture>,
}

pub fn run(args: &Args, global: &Global, console: &mut Console) -> Result<()> {
    let project = global.open_project(&args.target.request(), console)?;
    let workers = Workers::new(None, None)?;
    let locate::Subjects { files, mounted, groups } =
        locate::all(&args.subjects, &project, &args.target.request(), &workers, console);
    let loaded = workers.run(|| Loaded::tracing(&project, &files));
    let plan = loaded.plan(&args.target.request());
    let scan = plan.scan;
    let mounted: Vec<_> = mounted.iter().filter_map(|(name, class)| scan.mounted.find_any(name, class)).collect();
    let groups: Vec<_> = groups.iter().filter_map(|subject| group::Group::new(subject, &plan)).collect();
    let mut explanations = explain(&plan, &files);
    let findings = nodestate::add_selections(&mut explanations, &plan, &args.node);
    if console.json {
        let of_files = explanations.iter().map(|each| json::explanation(each, &plan));
        let of_mounted = mounted.iter().map(|asset| json::mounted(asset, &plan));
        console.json(&of_files.chain(of_mounted).chain(groups.iter().map(group::Group::to_json)).collect::<Vec<_>>());
    } else {
        for (index, explanation) in explanations.iter().enumerate() {
            if index > 0 {
                console.line("");
            }
            text::print(explanation, &plan, console);
        }
        for asset in mounted {
            text::print_mounted(asset, console);
        }
        for (index, group) in groups.iter().enumerate() {
            if index + explanations.len() > 0 {
                console.line("");
            }
            group.print(console);
        }
    }
    console.report(&[&scan.diagnostics_for_showing()[..], &plan.diagnostics, &findings].concat());
    Ok(())
}

/// Goes through the scan once, for all the files together.
fn explain<'a>(plan: &'a Plan<'_>, paths: &'a [PathBuf]) -> Vec<Explanation<'a>> {
    let scan = plan.scan;
    let outside = Handling::Skipped {
        reason: "it is not below any base folder".to_owned(),
        at: plan.project.bases.first().and_then(|base| base.at),
    };
    let blank = |path| Explanation {
        path,
        handling: outside.clone(),
        assets: Vec::new(),
        readers: Vec::new(),
        displaced: Vec::new(),
    };
    let mut explanations: IndexMap<&Path, _> = paths.iter().map(|path| (path.as_path(), blank(path))).collect();
    // A file below two bases has two traces, and the first counts.
    for trace in scan.traces.iter().rev() {
        explanations[trace.path.as_path()].handling = trace.handling.clone();
    }
    let mut rivals: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for displaced in &scan.displaced {
        let winner = scan.assets.find(&displaced.asset.name, &displaced.asset.class);
        rivals.entry(winner).or_default().push(displaced);
        if let Some(explanation) = explanations.get_mut(scan.source_path(&displaced.asset).as_path()) {
            explanation.displaced.push((displaced, winner.map(|id| &scan.assets[id])));
        }
    }
    let world = World::unhashed(plan, false);
    for (id, asset) in scan.assets.iter() {
        if let Some(explanation) = explanations.get_mut(scan.source_path(asset).as_path()) {
            explanation.assets.push(place(&world, id, rivals.get(&Some(id)).map_or(&[], Vec::as_slice)));
        }
    }
    let unused: Vec<_> = explanations.values().filter(|each| each.assets.is_empty()).map(|each| each.path).collect();
    for (path, readers) in build::readers_of(plan, &unused) {
        explanations[path].readers = readers.into_iter().map(|id| &scan.assets[id]).collect();
    }
    explanations.into_values().collect()
}

/// `rivals` gave way to the asset, in scan order.
fn place(world: &World<'_>, id: AssetId, rivals: &[&Displaced]) -> Placed {
    let plan = world.plan;
    let mut steps = Steps::recording();
    let placement = plan.place(&plan.scan.assets[id], &mut steps).unwrap_or_default();
    let output = plan.pack_of(&placement).and_then(|pack| plan.path_of(pack).ok());
    let hides = rivals.iter().rev().map(|rival| (plan.scan.shown_source(&rival.asset), rival.reason.describe()));
    Placed { id, steps, hides: hides.collect(), output, selection: None, texture: texture::Texture::of(world, id) }
}
