//! Reads from a ledger what blkbuild wrote before there was a record of owners, or since that was lost.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::ledger::Ledger;
use crate::blk::Name;
use crate::files;
use crate::output::{self, Destinations, EarlierOutput, Kind, OutputFile};
use crate::plan::Plan;

pub fn from_ledger(ledger: &Ledger, plan: &Plan<'_>, destinations: &Destinations) -> Vec<EarlierOutput> {
    let project_folder = &plan.project.folder;
    let name_of = |path: &Path| files::relative_text(path, project_folder);
    // The ledger may be that of another project file, which shows in its having no output in common with this one.
    let mut own_packs =
        destinations.places.iter().flat_map(|place| [Some(&place.path), place.released.as_ref()]).flatten();
    let mut own_indexes = destinations.packages.values().filter_map(|package| package.layout.index.path());
    let is_ours = own_packs.any(|pack| ledger.packs.contains_key(&name_of(pack)))
        || own_indexes.any(|index| ledger.side_files.contains_key(&name_of(index)));
    if !is_ours {
        return Vec::new();
    }

    let mut recorded = FxHashMap::default();
    for (package, record) in &ledger.packages {
        let folder = files::join(project_folder, &record.folder);
        for name in &record.outputs {
            recorded.insert(name, (package, folder.clone()));
        }
    }
    let mut folders: FxHashMap<PathBuf, &Option<Name>> = FxHashMap::default();
    for (name, package) in &destinations.packages {
        folders.insert(output::patch_folder(package.released_folder(), project_folder), name);
        folders.insert(package.released_folder().to_path_buf(), name);
    }
    let nearest_package =
        |path: &Path| path.ancestors().find_map(|folder| Some((*folders.get(folder)?, folder.to_path_buf())));

    let packs = ledger.packs.iter().map(|(name, record)| (name, &record.written, Kind::Pack));
    // The ledger does not tell an index from a description file, but every index of a project has one file name.
    let index_name = destinations.packages[&None].layout.index.path().and_then(Path::file_name);
    let kind_of = |name: &str| if Path::new(name).file_name() == index_name { Kind::Index } else { Kind::Description };
    let side_files = ledger.side_files.iter().map(|(name, written)| (name, written, kind_of(name)));
    let mut outputs = Vec::new();
    for (name, written, kind) in packs.chain(side_files) {
        let path = files::join(project_folder, name);
        let Some((package, package_folder)) = recorded.get(name).cloned().or_else(|| nearest_package(&path)) else {
            continue;
        };
        for wanted in written.unchanged_files(&OutputFile::new(&path, kind, package)) {
            if let Some(hash) = wanted.hash {
                outputs.push(EarlierOutput { file: wanted.file, package_folder: package_folder.clone(), hash });
            }
        }
    }
    outputs
}
