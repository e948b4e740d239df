//! The copies of packs' headers in an index archive. The game uses them in place of the packs' own.

use std::io::Read;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::{Entry, Pack, pack_lists};
use crate::blk::binary;
use crate::bytes::Reader;
use crate::diagnostic::{Diagnostic, Result, ensure};
use crate::formats::pack_list::PackList;
use crate::formats::{dxp, grp};
use crate::{files, text};

const SUFFIX: &str = "cache.bin";

fn is_copy(entry: &Entry) -> bool {
    entry.name.strip_suffix(SUFFIX).is_some_and(|pack| pack.ends_with(".grp") || pack.ends_with(".dxp.bin"))
}

/// Checks each copy by itself, and against its pack if the list names that and it is there.
pub fn check(archive: &Pack) -> Vec<Diagnostic> {
    let copies: Vec<_> = archive.entries.iter().filter(|entry| is_copy(entry)).collect();
    let mut diagnostics = Vec::new();
    let mut listed = FxHashMap::default();
    for entry in archive.entries.iter().filter(|entry| !copies.is_empty() && entry.name.ends_with(".blk")) {
        let prefix = pack_lists::prefix_of(&entry.name);
        match archive.read(entry).and_then(|bytes| binary::read(&bytes)) {
            Ok(list) => {
                let list = PackList::from_blk(&list.root);
                let folder = pack_lists::pack_folder(&archive.path, prefix, &list);
                for path in list.packs.keys() {
                    listed
                        .extend(pack_lists::find(&folder, path).map(|pack| (format!("{prefix}{path}{SUFFIX}"), pack)));
                }
            }
            Err(error) => diagnostics.push(archive.blame(entry, error)),
        }
    }

    let mut absent = 0;
    for entry in copies {
        let pack = listed.get(entry.name.as_str()).filter(|path| path.is_file());
        absent += usize::from(pack.is_none());
        let checked = archive.read(entry).and_then(|copy| {
            check_alone(&copy)?;
            pack.map_or(Ok(()), |pack| compare(&copy, pack))
        });
        diagnostics.extend(checked.err().map(|error| archive.blame(entry, error)));
    }
    if absent > 0 {
        let message = format!("{} not compared, for want of the pack beside it", text::counted(absent, "header"));
        diagnostics.push(Diagnostic::warning(message).in_file(&archive.path));
    }
    diagnostics
}

fn check_alone(copy: &[u8]) -> Result<()> {
    if copy.starts_with(&dxp::MAGIC) {
        return dxp::read_index(copy, u64::MAX).map(drop);
    }
    let stated_size = u64::from(Reader::at(copy, 12)?.u32()?) + 16;
    grp::Header::read(copy, stated_size).map(drop)
}

fn compare(copy: &[u8], pack: &Path) -> Result<()> {
    let mut head = Vec::new();
    let read = files::open(pack).and_then(|file| file.take(copy.len() as u64).read_to_end(&mut head));
    read.map_err(|error| Diagnostic::io("read", pack, &error))?;
    ensure!(head == copy, "it differs from the header of {}, so one of the two is out of date", pack.display());
    Ok(())
}
