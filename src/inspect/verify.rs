//! Checks what the engine's loaders rely on. [`Pack::open`] has checked the index; this reads all the rest.

use std::io;
use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::texture::{Library, Record};
use super::{Content, Entry, Kind, Pack, header_copies, pack_lists, resource};
use crate::diagnostic::{Diagnostic, Result, ensure};
use crate::formats::ddsx::{Format, Packing, difference, flag};
use crate::formats::dxp;
use crate::{files, text};

const FILE_ENDINGS: [&str; 3] = [".dxp.bin", ".grp", ".vromfs.bin"];

/// What was found in one file.
pub struct Verdict {
    pub path: PathBuf,
    /// With the number of entries. `None` if not even the index could be read.
    pub contents: Option<(Kind, usize)>,
    pub diagnostics: Vec<Diagnostic>,
}

/// A folder stands for the packs, archives and pack lists below it, and each list is compared with its packs. The
/// parts of a texture are checked against each other if their packs are in one folder.
pub fn verify(paths: &[PathBuf]) -> Vec<Verdict> {
    let mut verdicts = Vec::new();
    let mut folders = IndexMap::<_, IndexSet<_>>::new();
    let mut lists = Vec::new();
    for path in paths {
        match files_at(path) {
            Ok(found) => {
                lists.extend(found.lists);
                for file in found.packs {
                    folders.entry(file.parent().map(Path::to_owned)).or_default().insert(file);
                }
            }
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
    add_findings(&mut verdicts, lists.iter().flat_map(pack_lists::check));
    verdicts
}

/// A file that has no verdict yet, such as a pack that is missing, gets one.
fn add_findings(verdicts: &mut Vec<Verdict>, findings: impl Iterator<Item = (PathBuf, Diagnostic)>) {
    let mut places: FxHashMap<_, _> =
        verdicts.iter().enumerate().map(|(place, verdict)| (files::clean(&verdict.path), place)).collect();
    for (path, finding) in findings {
        let place = *places.entry(files::clean(&path)).or_insert(verdicts.len());
        if place == verdicts.len() {
            verdicts.push(Verdict { path: path.clone(), contents: None, diagnostics: Vec::new() });
        }
        verdicts[place].diagnostics.push(finding.in_file(&path));
    }
}

#[derive(Default)]
struct Found {
    packs: Vec<PathBuf>,
    lists: Vec<pack_lists::List>,
}

fn files_at(path: &Path) -> Result<Found> {
    let mut found = Found::default();
    if !path.is_dir() {
        found.packs.push(path.to_owned());
        return Ok(found);
    }
    for entry in walkdir::WalkDir::new(path).sort_by_file_name() {
        let file = entry.map_err(|error| Diagnostic::io("read", path, &error.into()))?.into_path();
        if file.is_dir() {
            continue;
        }
        let has_ending = |ending: &str| text::strip_suffix_folded(&file.to_string_lossy(), ending).is_some();
        if has_ending(".vromfs.bin") {
            found.lists.extend(pack_lists::in_archive(&file));
        } else if has_ending(".blk") {
            found.lists.extend(pack_lists::in_text(&file));
        }
        if FILE_ENDINGS.into_iter().any(has_ending) {
            found.packs.push(file);
        }
    }
    if found.packs.is_empty() && found.lists.is_empty() {
        return Err(Diagnostic::error("this folder holds no .dxp.bin, .grp or .vromfs.bin file").in_file(path));
    }
    Ok(found)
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
    if matches!(pack.kind, Kind::Textures { .. }) {
        diagnostics.extend(dxp::check_count(pack.entries.len()).err().map(|error| error.in_file(&pack.path)));
    }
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
    header.check_loadable()?;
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
    Ok(None)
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
    let is_kept = |base: Record<'_>| {
        base.header.has(flag::DIFFERENCE_BASE) && base.header.has(flag::LOAD_TIME_MIPS) || base.header.hq_levels > 0
    };
    ensure!(
        any_or_none(library.base_records(name), is_kept),
        "it is a difference from `{name}`, of which the game keeps no copy"
    );
    let base_of = |derived: &Record<'a>| {
        let mut bases = library.base_records(library.base_name(*derived)?);
        bases.find(|base| base.size() == derived.size()).filter(|base| base.header.has(flag::DIFFERENCE))
    };
    let mut bases = std::iter::successors(base_of(&record), base_of).take(difference::MAX_CHAIN);
    ensure!(!bases.any(|base| std::ptr::eq(base.entry, record.entry)), "its base textures form a circle");
    Ok(())
}
