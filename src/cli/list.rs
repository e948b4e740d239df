//! `blkbuild list`: every asset, or every file that became none.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::args::{Global, OneTarget};
use super::output::{BOLD, Console, DIM, plain, styled};
use crate::blk::Block;
use crate::build::{Selection, Workers};
use crate::code::Code;
use crate::diagnostic::{self, Diagnostic, Result};
use crate::formats::saved_json;
use crate::load::Loaded;
use crate::plan::{Placement, Plan};
use crate::references::Graph;
use crate::scan::{AssetId, Scan};
use crate::text::{self, Wildcard, readable};

/// The JSON of this many assets is made at a time, on all cores, so that memory does not grow with the project.
const BATCH: usize = 4096;
const CHUNK: usize = 512;
const IN_MEMORY: &str = "writing to memory cannot fail";

/// List the assets with their class, pack and source. Writes nothing
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  blkbuild list --platform iOS\n  blkbuild list \"wall*\" --class tex\n  \
                        blkbuild list --unused\n  blkbuild list --unmatched")]
pub struct Args {
    /// Only assets whose name holds this text, or matches it if it has * or ?; may be repeated
    #[arg(value_name = "PATTERN", value_parser = name_pattern)]
    patterns: Vec<Wildcard>,
    /// Only assets of this class; may be repeated
    #[arg(long = "class", value_name = "CLASS")]
    classes: Vec<String>,
    /// Only assets in this pack; may be repeated
    #[arg(long = "pack", value_name = "NAME")]
    packs: Vec<String>,
    /// Only assets in this package, or * for the root; may be repeated
    #[arg(long = "package", value_name = "NAME")]
    packages: Vec<String>,
    /// Only the textures, skeletons and clips that no asset refers to. Game code may still load one by name
    #[arg(long)]
    unused: bool,
    /// List the files that no rule took instead. A pattern then applies to their paths
    #[arg(long, conflicts_with_all = ["classes", "packs", "packages", "unused"])]
    unmatched: bool,
    #[command(flatten)]
    target: OneTarget,
}

fn name_pattern(written: &str) -> Result<Wildcard, String> {
    if written.contains(['*', '?']) {
        Wildcard::new(written)
    } else {
        Wildcard::new(&format!("*{}*", globset::escape(written)))
    }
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
    let mut errors = Vec::new();
    let ids = workers.run(|| select(args, &plan, &mut errors));
    console.report(&errors);
    // After an error assets may be missing, and a short list would pass for the whole.
    match (args.unmatched, console.json) {
        _ if console.has_failed() => {}
        (true, _) => print_unmatched(scan, &args.patterns, console),
        (false, true) => print_json(&plan, &ids, &workers, console),
        (false, false) => print_table(&plan, &ids, console),
    }
    // Freeing a large project takes longer than printing it.
    std::mem::forget(plan);
    std::mem::forget(loaded);
    Ok(())
}

/// Filters of different kinds narrow each other.
fn select(args: &Args, plan: &Plan<'_>, errors: &mut Vec<Diagnostic>) -> Vec<AssetId> {
    let project = plan.project;
    let assets = &plan.scan.assets;
    let mut ids: Vec<AssetId> = assets.ids().collect();
    let places = Selection { packs: args.packs.clone(), packages: args.packages.clone(), ..Selection::default() };
    if !places.is_full() {
        let packs = places.packs_of(std::slice::from_ref(plan), errors).concat();
        ids = packs.into_iter().flat_map(|position| plan.packs[position].assets.iter().copied()).collect();
        ids.sort_unstable();
    }
    if !args.classes.is_empty() {
        errors.extend(args.classes.iter().filter_map(|class| check_class(class, plan).err()));
        ids.retain(|&id| args.classes.iter().any(|class| assets[id].class.eq_ignore_ascii_case(class)));
    }
    if !args.patterns.is_empty() {
        ids.retain(|&id| args.patterns.iter().any(|pattern| pattern.matches(&assets[id].name)));
    }
    if args.unused && project.preset.is_some() {
        errors
            .push(Diagnostic::error("--unused cannot tell what a mod or a scene uses, since its code names the files"));
    }
    diagnostic::fill_codes(errors, Code::BadArgument);
    if args.unused && errors.is_empty() {
        let mut graph = Graph::of(plan);
        errors.append(&mut graph.errors);
        ids.retain(|&id| graph.is_unused(plan, id));
    }
    ids
}

fn check_class(class: &str, plan: &Plan<'_>) -> Result<()> {
    let mut known: BTreeSet<&str> = plan.project.assets().child("types").strings("type").collect();
    known.extend(plan.scan.assets.as_slice().iter().map(|asset| asset.class.as_str()));
    if plan.project.file.is_none() {
        known.extend(&plan.project.exportable_classes);
    }
    if known.iter().any(|known| known.eq_ignore_ascii_case(class)) {
        return Ok(());
    }
    let help = match text::nearest(class, known.iter().copied()) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("its classes are {}", Vec::from_iter(known).join(", ")),
    };
    Err(Diagnostic::error(format!("the project has no class `{class}`")).with_help(help))
}

fn print_unmatched(scan: &Scan, patterns: &[Wildcard], console: &mut Console) {
    let paths =
        scan.unmatched.iter().map(|(folder, file)| readable(&scan.folder(*folder).shown_path_of(file)).into_owned());
    let paths = paths.filter(|path| patterns.is_empty() || patterns.iter().any(|pattern| pattern.matches(path)));
    match console.json {
        true => console.json(&paths.collect::<Vec<_>>()),
        false => paths.for_each(|path| console.line(plain(path))),
    }
}

/// One asset to a line.
fn print_json(plan: &Plan<'_>, selected: &[AssetId], workers: &Workers, console: &mut Console) {
    let encode = |ids: &[AssetId]| {
        let mut bytes = Vec::with_capacity(ids.len() * 512);
        // The assets of a rule mostly share their properties, which are most of the text.
        let mut known = FxHashMap::default();
        for &id in ids {
            bytes.extend_from_slice(if id == selected[0] { b"\n" } else { b",\n" });
            let props = &plan.scan.assets[id].props;
            let props = known.entry(Arc::as_ptr(props)).or_insert_with(|| serde_json::to_vec(props).expect(IN_MEMORY));
            serde_json::to_writer(&mut bytes, &Listed { props: None, ..Listed::new(plan, id) }).expect(IN_MEMORY);
            bytes.pop();
            [b",\"props\":".as_slice(), props, b"}"].iter().for_each(|part| bytes.extend_from_slice(part));
        }
        saved_json::in_ascii(bytes)
    };
    console.bytes(b"[");
    for batch in selected.chunks(BATCH) {
        let chunks: Vec<_> = workers.run(|| batch.par_chunks(CHUNK).map(encode).collect());
        chunks.iter().for_each(|chunk| console.bytes(chunk));
    }
    console.bytes(b"\n]\n");
}

pub fn shown_pack(placement: &Placement) -> String {
    match (&placement.pack, &placement.package) {
        (None, _) => styled(DIM, "not exported"),
        (Some(pack), None) => plain(pack),
        (Some(pack), Some(package)) => plain(format_args!("{pack} in {package}")),
    }
}

fn print_table(plan: &Plan<'_>, selected: &[AssetId], console: &mut Console) {
    let row = |&id: &AssetId| {
        let asset = &plan.scan.assets[id];
        vec![
            plain(&asset.name),
            plain(&asset.class),
            shown_pack(plan.placement(id)),
            plain(plan.scan.shown_source(asset)),
        ]
    };
    let heading = ["ASSET", "CLASS", "PACK", "SOURCE"].map(|title| styled(BOLD, title)).to_vec();
    console.table("", &[heading].into_iter().chain(selected.iter().map(row)).collect::<Vec<_>>());
}
