//! `blkbuild pack list`, and the descriptions of entries that the other commands share.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::cli::output::{BOLD, Console, DIM, plain, styled};
use crate::diagnostic::{Result, shown_path};
use crate::formats::ddsx::{Format, Header, flag};
use crate::inspect::{Content, Entry, Kind, Pack};
use crate::text::{byte_size, counted, readable};

const TRAITS: [(u32, &str); 7] = [
    (flag::CUBE, "cube"),
    (flag::VOLUME, "volume"),
    (flag::LINEAR, "linear"),
    (flag::BOX_MIPS, "box-mips"),
    (flag::KAISER_MIPS, "kaiser-mips"),
    (flag::DIFFERENCE, "difference"),
    (flag::DIFFERENCE_BASE, "difference-base"),
];

/// Show what a pack holds: names, formats, sizes, classes and references
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  blkbuild pack list game/res/town.dxp.bin\n  blkbuild pack list game/res/town.grp --json"
)]
pub struct Args {
    /// A .dxp.bin, .grp, .ddsx or vromfs file
    pack: PathBuf,
}

pub fn run(args: &Args, console: &mut Console) -> Result<()> {
    let pack = Pack::open(&args.pack)?;
    let path = shown_path(&pack.path, &console.root);
    let (key, value, form) = match &pack.kind {
        Kind::Textures { version } | Kind::Resources { version } => {
            ("version", json!(version), format!("version {version}"))
        }
        Kind::LooseTexture => ("version", Value::Null, "by itself".to_owned()),
        Kind::Archive { platform } => ("platform", json!(platform), format!("for {}", plain(platform))),
    };
    if console.json {
        let entries: Vec<_> = pack.entries.iter().map(to_json).collect();
        console
            .json(&json!({"path": path, "kind": pack.kind.noun(), key: value, "size": pack.size, "entries": entries}));
    } else {
        let count = counted(pack.entries.len(), pack.kind.entry_noun());
        console.line(format_args!(
            "{}: {} {form}, {count}, {}",
            styled(BOLD, path),
            pack.kind.noun(),
            byte_size(pack.size)
        ));
        console.table("  ", &pack.entries.iter().map(row).collect::<Vec<_>>());
    }
    Ok(())
}

fn format_name(header: &Header) -> String {
    Format::from_code(header.format_code)
        .map_or_else(|| format!("{:#x}", header.format_code), |format| format.to_string())
}

fn traits(header: &Header) -> Vec<&'static str> {
    TRAITS.iter().filter(|(bit, _)| header.has(*bit)).map(|&(_, word)| word).collect()
}

/// The format, size and number of levels.
pub fn shape_cells(header: &Header) -> Vec<String> {
    if header.is_empty() {
        return vec!["empty".to_owned()];
    }
    let depth = if header.has(flag::VOLUME) { format!("x{}", header.depth) } else { String::new() };
    vec![
        format_name(header),
        format!("{}x{}{depth}", header.width, header.height),
        counted(header.levels.into(), "level"),
    ]
}

pub fn row(entry: &Entry) -> Vec<String> {
    let (mut row, size) = (vec![plain(&entry.name)], byte_size(entry.size));
    match &entry.content {
        Content::Texture { header, .. } if header.is_empty() => row.extend(shape_cells(header)),
        Content::Texture { header, fields } => {
            let fields = (!fields.is_empty()).then(|| format!("?{fields}"));
            let notes: Vec<_> = traits(header).into_iter().chain(fields.as_deref()).collect();
            row.extend(shape_cells(header).into_iter().chain([size, header.packing.name().to_owned()]));
            row.extend((!notes.is_empty()).then(|| styled(DIM, notes.join(" "))));
        }
        Content::Resource { references, .. } => {
            let names: Vec<_> = references.iter().map(|name| name.as_deref().unwrap_or("-")).collect();
            row.extend([entry.class().unwrap_or_default().into_owned(), size]);
            row.extend((!names.is_empty()).then(|| plain(format_args!("refers to {}", names.join(", ")))));
        }
        Content::File => row.push(size),
    }
    row
}

pub fn to_json(entry: &Entry) -> Value {
    let name = readable(&entry.name);
    match &entry.content {
        Content::Texture { header, fields } => json!({
            "name": name,
            "size": entry.size,
            "fields": readable(fields),
            "format": (!header.is_empty()).then(|| format_name(header)),
            "width": header.width,
            "height": header.height,
            "depth": header.depth,
            "levels": header.levels,
            "hq_levels": header.hq_levels,
            "traits": traits(header),
            "packing": header.packing.name(),
            "unpacked_size": header.unpacked_size,
        }),
        Content::Resource { class_id, references } => json!({
            "name": name,
            "size": entry.size,
            "class": entry.class(),
            "class_id": class_id,
            "references": references.iter().map(|name| name.as_deref().map(readable)).collect::<Vec<_>>(),
        }),
        Content::File => json!({"name": name, "size": entry.size}),
    }
}
