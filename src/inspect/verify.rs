//! Checks what the engine's loaders rely on. [`Pack::open`] has checked the index; this reads all the rest.

use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::texture::{Library, Record};
use super::{Content, Entry, Kind, Pack, header_copies, resource};
use crate::diagnostic::{Diagnostic, Result, ensure};
use crate::formats::ddsx::{Format, Packing, difference, flag};
use crate::text;

const FILE_ENDINGS: [&str; 3] = [".dxp.bin", ".grp", ".vromfs.bin"];

/// What was found in one file.
pub struct Verdict {
    pub path: PathBuf,
    /// With the number of entries. `None` if not even the index could be read.
    pub contents: Option<(Kind, usize)>,
    pub diagnostics: Vec<Diagnostic>,
}

/// A folder stands for the packs and archives below it. The parts of a texture are checked against each other if
/// their packs are in one folder.
pub fn verify(paths: &[PathBuf]) -> Vec<Verdict> {
    let mut verdicts = Vec::new();
    let mut folders = indexmap::IndexMap::<_, indexmap::IndexSet<_>>::new();
    for path in paths {
        match files_at(path) {
            Ok(files) => files.into_iter().for_each(|file| {
                folders.entry(file.parent().map(Path::to_owned)).or_default().insert(file);
            }),
            Err(error) => verdicts.push(Verdict { path: path.clone(), contents: None, diagnostics: vec![error] }),
        }
    }
    for files in folders.into_values() {
        let opened: Vec<_> = files.iter().map(|file| Pack::open(file)).collect();
        let library = Library::new(opened.iter().flatten());
        verdicts.extend(files.into_iter().zip(&opened).map(|(path, pack)| match pack {
            Ok(pack) => {
                let contents = Some((pack.kind.clone(), pack.entries.len()));
                Verdict { path, contents, diagnostics: check(pack, &library) }
            }
            Err(error) => Verdict { path, contents: None, diagnostics: vec![error.clone()] },
        }));
    }
    verdicts
}

fn files_at(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for found in walkdir::WalkDir::new(path).sort_by_file_name() {
        let file = found.map_err(|error| Diagnostic::io("read", path, &error.into()))?.into_path();
        let name = file.to_string_lossy();
        if FILE_ENDINGS.iter().any(|ending| text::strip_suffix_folded(&name, ending).is_some()) && !file.is_dir() {
            files.push(file);
        }
    }
    let none = Diagnostic::error("this folder holds no .dxp.bin, .grp or .vromfs.bin file");
    if files.is_empty() { Err(none.in_file(path)) } else { Ok(files) }
}

fn check<'a>(pack: &'a Pack, library: &Library<'a>) -> Vec<Diagnostic> {
    let finding = |entry: &'a Entry| {
        let checked = match &entry.content {
            Content::Texture { header, .. } => check_texture(Record { pack, entry, header }, library),
            Content::Resource { .. } if entry.position != 0 => {
                pack.read(entry).and_then(|bytes| resource::check(&entry.class().unwrap_or_default(), &bytes))
            }
            _ => Ok(None),
        };
        checked.unwrap_or_else(Some).map(|diagnostic| pack.blame(entry, diagnostic))
    };
    let mut diagnostics: Vec<_> = pack.entries.par_iter().filter_map(finding).collect();
    if matches!(pack.kind, Kind::Archive { .. }) {
        let unsorted =
            pack.entries.windows(2).find(|pair| text::to_bytes(&pair[0].name) >= text::to_bytes(&pair[1].name));
        let message = "the names are not in rising order here, so the game's search misses files";
        diagnostics.extend(unsorted.map(|pair| pack.blame(&pair[1], Diagnostic::error(message))));
        diagnostics.extend(header_copies::check(pack));
    }
    diagnostics
}

/// Returns a warning, if there is one.
fn check_texture<'a>(record: Record<'a>, library: &Library<'a>) -> Result<Option<Diagnostic>> {
    let header = record.header;
    header.check_sizes(record.entry.size)?;
    if header.is_empty() {
        return Ok(None);
    }
    let shape = header.shape()?;
    check_high_part(record, library)?;
    if header.has(flag::DIFFERENCE) {
        check_base(record, library)?;
    }
    if header.packing == Packing::Oodle {
        return Ok(Some(resource::unchecked_oodle()));
    }
    if header.has(flag::DIFFERENCE) {
        difference::check(shape, &record.payload()?)?;
    } else {
        header.unpack(&record.pack.read(record.entry)?, &mut io::sink())?;
    }
    let cannot_load = header.has(flag::BOX_MIPS) && matches!(shape.format, Format::Argb8 | Format::Xrgb8);
    Ok(cannot_load.then(|| {
        Diagnostic::warning("the game cannot make the mips of 32-bit colour with the box filter")
            .with_help("give it mipFilter:t=\"filterKaiser\", or turn rtMipGen off")
    }))
}

/// A folder may hold several builds of a pack, so one record that fits is enough.
fn any_or_none<'a>(records: impl Iterator<Item = Record<'a>>, fits: impl Fn(Record<'a>) -> bool) -> bool {
    let mut records = records.filter(|record| !record.header.is_empty()).peekable();
    records.peek().is_none() || records.any(fits)
}

fn check_high_part<'a>(high: Record<'a>, library: &Library<'a>) -> Result<()> {
    let Some(name) = high.entry.name.strip_suffix("$hq") else { return Ok(()) };
    let below = high.header.shape()?.at_level(high.header.levels.into());
    let continues = |low: Record<'_>| {
        low.header.format_code == high.header.format_code && low.size() == (below.width as u16, below.height as u16)
    };
    ensure!(
        any_or_none(library.named(name).iter().copied(), continues),
        "the game drops it, because `{name}` is not {}x{} in {}",
        below.width,
        below.height,
        below.format
    );
    Ok(())
}

fn check_base<'a>(record: Record<'a>, library: &Library<'a>) -> Result<()> {
    let Some(name) = library.base_name(record) else { return Ok(()) };
    // The top level of a split base may be in a pack that is not at hand.
    let fits = |base: Record<'_>| {
        let is_dxt = matches!(Format::from_code(base.header.format_code), Some(Format::Dxt1 | Format::Dxt5));
        is_dxt && (base.size() == record.size() || base.header.hq_levels > 0)
    };
    ensure!(
        any_or_none(library.base_records(name), fits),
        "it is a difference from `{name}`, which is not a DXT1 or DXT5 texture of its size"
    );
    Ok(())
}
