//! Finds the assets that read a file, whether or not a rule takes that.

use std::path::Path;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::classes::{self, Context, World};
use crate::plan::Plan;
use crate::scan::AssetId;

/// For each of these files, in scan order, the assets that read it beside their own file.
pub fn readers_of<'a>(plan: &Plan<'_>, files: &[&'a Path]) -> FxHashMap<&'a Path, Vec<AssetId>> {
    let mut readers: FxHashMap<_, _> = files.iter().map(|&file| (file, Vec::new())).collect();
    if files.is_empty() {
        return readers;
    }
    let is_draft = false;
    let world = World::unhashed(plan, is_draft);
    let wanted_files = |id: AssetId| {
        let asset = world.asset(id);
        let exporter = classes::exporter(plan.project.preset, &asset.class).filter(|_| asset.twin.is_none());
        let names = exporter.and_then(|exporter| exporter.source_files(&Context::new(&world, id)).ok());
        let paths =
            names.into_iter().flatten().filter(|name| *name != asset.file).map(|name| world.file_path(id, &name));
        paths.filter(|path| readers.contains_key(path.as_path())).map(|path| (path, id)).collect::<Vec<_>>()
    };
    let ids: Vec<_> = plan.scan.assets.ids().collect();
    let found: Vec<_> = ids.into_par_iter().flat_map_iter(wanted_files).collect();
    for (path, id) in found {
        if let Some(list) = readers.get_mut(path.as_path()).filter(|list| list.last() != Some(&id)) {
            list.push(id);
        }
    }
    readers
}
