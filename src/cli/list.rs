//! `blkbuild list`: every asset, or every file that became none.

use std::borrow::Cow;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::args::{Global, OneTarget};
use super::output::{BOLD, Console, DIM, plain, styled};
use crate::blk::Block;
use crate::build::Workers;
use crate::diagnostic::Result;
use crate::load::Loaded;
use crate::plan::Plan;
use crate::scan::{AssetId, Scan};
use crate::text::readable;

/// The JSON of this many assets is made at a time, on all cores, so that memory does not grow with the project.
const BATCH: usize = 4096;
const CHUNK: usize = 512;
const IN_MEMORY: &str = "writing to memory cannot fail";

/// List the assets with their class, pack and source. Writes nothing
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  blkbuild list --platform iOS\n  blkbuild list --unmatched")]
pub struct Args {
    /// List the files that no rule took instead
    #[arg(long)]
    unmatched: bool,
    #[command(flatten)]
    target: OneTarget,
}

/// An asset as JSON. Keys may be added, but none is renamed or removed.
#[derive(Serialize)]
pub struct Listed<'a> {
    name: Cow<'a, str>,
    class: Cow<'a, str>,
    source: String,
    #[serde(rename = "virtual")]
    is_virtual: bool,
    exported: bool,
    pack: Option<Cow<'a, str>>,
    package: Option<Cow<'a, str>>,
    /// Left out where the caller appends it.
    #[serde(skip_serializing_if = "Option::is_none")]
    props: Option<&'a Block>,
}

impl<'a> Listed<'a> {
    pub fn new(plan: &'a Plan<'_>, id: AssetId) -> Self {
        let (asset, placement) = (&plan.scan.assets[id], plan.placement(id));
        let source = plan.scan.shown_source(asset);
        Self {
            name: readable(&asset.name),
            class: readable(&asset.class),
            source: if source.is_ascii() { source } else { readable(&source).into_owned() },
            is_virtual: asset.rule().is_some(),
            exported: placement.pack.is_some(),
            pack: placement.pack.as_deref().map(readable),
            package: placement.package.as_deref().map(readable),
            props: Some(&asset.props),
        }
    }
}

pub fn run(args: &Args, global: &Global, console: &mut Console) -> Result<()> {
    let project = global.open_project(&args.target.request(), console)?;
    let workers = Workers::new(None, None)?;
    let loaded = workers.run(|| Loaded::new(&project));
    let plan = loaded.plan(&args.target.request());
    let scan = plan.scan;
    console.report(&[&scan.diagnostics_for_showing()[..], &plan.diagnostics].concat());
    // After an error assets may be missing, and a short list would pass for the whole.
    match (args.unmatched, console.json) {
        _ if console.has_failed() => {}
        (true, _) => print_unmatched(scan, console),
        (false, true) => print_json(&plan, &workers, console),
        (false, false) => print_table(&plan, console),
    }
    // Freeing a large project takes longer than printing it.
    std::mem::forget(plan);
    std::mem::forget(loaded);
    Ok(())
}

fn print_unmatched(scan: &Scan, console: &mut Console) {
    let paths =
        scan.unmatched.iter().map(|(folder, file)| readable(&scan.folder(*folder).shown_path_of(file)).into_owned());
    match console.json {
        true => console.json(&paths.collect::<Vec<_>>()),
        false => paths.for_each(|path| console.line(plain(path))),
    }
}

/// One asset to a line.
fn print_json(plan: &Plan<'_>, workers: &Workers, console: &mut Console) {
    let encode = |ids: &[AssetId]| {
        let mut bytes = Vec::with_capacity(ids.len() * 512);
        // The assets of a rule mostly share their properties, which are most of the text.
        let mut known = FxHashMap::default();
        for &id in ids {
            bytes.extend_from_slice(if id.index() == 0 { b"\n" } else { b",\n" });
            let props = &plan.scan.assets[id].props;
            let props = known.entry(Arc::as_ptr(props)).or_insert_with(|| serde_json::to_vec(props).expect(IN_MEMORY));
            serde_json::to_writer(&mut bytes, &Listed { props: None, ..Listed::new(plan, id) }).expect(IN_MEMORY);
            bytes.pop();
            [b",\"props\":".as_slice(), props, b"}"].iter().for_each(|part| bytes.extend_from_slice(part));
        }
        bytes
    };
    console.bytes(b"[");
    for batch in plan.scan.assets.ids().collect::<Vec<_>>().chunks(BATCH) {
        let chunks: Vec<_> = workers.run(|| batch.par_chunks(CHUNK).map(encode).collect());
        chunks.iter().for_each(|chunk| console.bytes(chunk));
    }
    console.bytes(b"\n]\n");
}

fn print_table(plan: &Plan<'_>, console: &mut Console) {
    let row = |(id, asset)| {
        let placement = plan.placement(id);
        let pack = match (&placement.pack, &placement.package) {
            (None, _) => styled(DIM, "not exported"),
            (Some(pack), None) => plain(pack),
            (Some(pack), Some(package)) => plain(format_args!("{pack} in {package}")),
        };
        let source = plain(plan.scan.shown_source(asset));
        vec![plain(&plan.scan.assets[id].name), plain(&plan.scan.assets[id].class), pack, source]
    };
    let heading = ["ASSET", "CLASS", "PACK", "SOURCE"].map(|title| styled(BOLD, title)).to_vec();
    console.table("", &[heading].into_iter().chain(plan.scan.assets.iter().map(row)).collect::<Vec<_>>());
}
