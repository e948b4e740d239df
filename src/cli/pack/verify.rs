//! `blkbuild pack verify`.

use std::path::PathBuf;

use serde_json::json;

use crate::cli::output::{BAD, Console, GOOD, plain, styled};
use crate::diagnostic::{has_errors, shown_path};
use crate::inspect::verify::{Verdict, verify};
use crate::text::counted;

/// Check what the engine's loaders rely on, unpacking every stream
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  blkbuild pack verify game/res\n  blkbuild pack verify town.dxp.bin town-hq.dxp.bin"
)]
pub struct Args {
    /// A .dxp.bin, .grp or vromfs file, or a folder for all of those below it
    #[arg(required = true, value_name = "PACK-OR-FOLDER")]
    paths: Vec<PathBuf>,
}

pub fn run(args: &Args, console: &mut Console) {
    let (verdicts, root) = (verify(&args.paths), console.root.clone());
    if console.json {
        let to_json = |verdict: &Verdict| {
            json!({
                "path": shown_path(&verdict.path, &root),
                "sound": !has_errors(&verdict.diagnostics),
                "kind": verdict.contents.as_ref().map(|(kind, _)| kind.noun()),
                "entries": verdict.contents.as_ref().map(|(_, count)| count),
                "diagnostics": verdict.diagnostics.iter().map(|each| each.to_json(&root)).collect::<Vec<_>>(),
            })
        };
        console.json(&verdicts.iter().map(to_json).collect::<Vec<_>>());
    } else {
        let row = |verdict: &Verdict| {
            let word = if has_errors(&verdict.diagnostics) { styled(BAD, "failed") } else { styled(GOOD, "ok") };
            let count = verdict.contents.as_ref().map(|(kind, count)| counted(*count, kind.entry_noun()));
            [word, plain(shown_path(&verdict.path, &root))].into_iter().chain(count).collect()
        };
        console.table("", &verdicts.iter().map(row).collect::<Vec<_>>());
    }
    console.report(&verdicts.into_iter().flat_map(|verdict| verdict.diagnostics).collect::<Vec<_>>());
}
