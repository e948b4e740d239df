//! `blkbuild pack extract`.

use std::path::PathBuf;

use serde_json::json;

use crate::cli::export::{INTERRUPTED, exit_on_interrupt};
use crate::cli::output::{Console, DIM, plain, styled};
use crate::diagnostic::{Result, shown_path};
use crate::inspect::Pack;
use crate::inspect::extract::{ImageFormat, Options, extract};
use crate::text::{byte_size, counted, readable};

/// Write textures as DDS or PNG files, and resources and archived files as they are stored
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  blkbuild pack extract game/res/town.grp -o town\n  blkbuild pack extract game/res/town.dxp.bin wall_d wall_n --png -o ."
)]
pub struct Args {
    /// A .dxp.bin, .grp or vromfs file
    pack: PathBuf,
    /// Only these entries [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// The folder to write into
    #[arg(short, long, value_name = "FOLDER")]
    output: PathBuf,
    /// Write the top level of each texture as PNG, in place of all its levels as DDS
    #[arg(long)]
    png: bool,
    /// Another pack that holds the base of a difference texture; may be repeated
    #[arg(long = "with", value_name = "PACK")]
    others: Vec<PathBuf>,
    /// The pack is for iOS or Android, which order the bits of 16-bit colour differently
    #[arg(long)]
    phone: bool,
    /// Replace files that exist
    #[arg(long)]
    force: bool,
}

pub fn run(args: &Args, console: &mut Console) -> Result<()> {
    exit_on_interrupt(INTERRUPTED);
    let pack = Pack::open(&args.pack)?;
    let options = Options {
        folder: &args.output,
        names: &args.names,
        image_format: if args.png { ImageFormat::Png } else { ImageFormat::Dds },
        others: &args.others.iter().map(|path| Pack::open(path)).collect::<Result<Vec<_>>>()?,
        for_phone: args.phone,
        overwrite: args.force,
    };
    let extraction = extract(&pack, &options);
    let root = console.root.clone();
    let written = extraction.written.iter().map(|(entry, path, size)| (&entry.name, shown_path(path, &root), *size));
    if console.json {
        let written = written.map(|(name, path, size)| json!({"name": readable(name), "path": path, "size": size}));
        console.json(&json!({
            "written": written.collect::<Vec<_>>(),
            "empty": extraction.empty.iter().map(|entry| readable(&entry.name)).collect::<Vec<_>>(),
            "diagnostics": extraction.diagnostics.iter().map(|each| each.to_json(&root)).collect::<Vec<_>>(),
        }));
    } else {
        let written = written.map(|(name, path, size)| vec![plain(name), plain(path), byte_size(size)]);
        let empty = extraction.empty.iter().map(|entry| vec![plain(&entry.name), styled(DIM, "empty, so no file")]);
        console.table("  ", &written.chain(empty).collect::<Vec<_>>());
        console.line(format_args!("{} written", counted(extraction.written.len(), "file")));
    }
    console.report(&extraction.diagnostics);
    Ok(())
}
