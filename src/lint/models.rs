//! Finds glTF, FBX and OBJ files that have not been imported. A build makes nothing of those.

use std::path::Path;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::warning;
use crate::blk::Block;
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Location};
use crate::scan::{Folder, FolderId, Scan};
use crate::{files, import, text};

const MOST_FILES_NAMED: usize = 5;

/// One warning for each folder.
pub fn unimported(scan: &Scan) -> Vec<Diagnostic> {
    let turned_away: FxHashSet<_> = scan.usage.turned_away.iter().collect();
    let mut strays: Vec<_> = scan.unmatched.iter().filter(|(_, file)| import::is_model_file(Path::new(file))).collect();
    strays.retain(|(id, file)| {
        let folder = scan.folder(*id);
        folder.switch("exported") && !turned_away.contains(&folder.path_of(file))
    });
    if strays.is_empty() {
        return Vec::new();
    }

    // A model of the file's name in the same folder was exported from the same scene by hand.
    let mut models = FxHashSet::default();
    let mut used_files = FxHashSet::default();
    for asset in scan.all_made().filter(|asset| !asset.is_texture()) {
        models.insert((asset.folder, import::plain_name(&asset.name)));
        add_named_models(&asset.props, scan.folder(asset.folder), &mut used_files);
    }
    for folder in &scan.folders {
        if let Some(origin) = folder.settings().str(import::ORIGIN_KEY) {
            used_files.insert(comparable(&files::join(&folder.real_path, &format!("../{origin}"))));
        }
    }

    let mut by_folder: IndexMap<FolderId, Vec<&str>, FxBuildHasher> = IndexMap::default();
    for (id, file) in strays {
        let name = import::default_name(Path::new(file));
        let is_used = (!name.is_empty() && models.contains(&(*id, name)))
            || used_files.contains(&comparable(&files::join(&scan.folder(*id).real_path, file)))
            || used_files.contains(&comparable(Path::new(file)));
        if !is_used {
            by_folder.entry(*id).or_default().push(file);
        }
    }
    let mut taken_names = models.into_iter().map(|(_, name)| name).collect();
    by_folder.into_iter().map(|(id, names)| report(scan.folder(id), &names, &mut taken_names)).collect()
}

fn comparable(path: &Path) -> String {
    text::readable(&files::folded(path)).into_owned()
}

/// Adds the model files that properties name. One that is named from a root or a mount gives its bare name.
fn add_named_models(props: &Block, folder: &Folder, paths: &mut FxHashSet<String>) {
    let texts = props.params.iter().filter_map(|param| param.value.as_str());
    for written in texts.filter(|written| import::is_model_file(Path::new(written))) {
        let path = files::join(&folder.real_path, written);
        let is_from_root = written.starts_with(['#', '%', '/', '\\']);
        paths.insert(comparable(path.file_name().filter(|_| is_from_root).map_or(&path, Path::new)));
    }
    for child in &props.blocks {
        add_named_models(child, folder, paths);
    }
}

fn report(folder: &Folder, names: &[&str], taken_names: &mut FxHashSet<String>) -> Diagnostic {
    let named: Vec<_> = names.iter().take(MOST_FILES_NAMED).map(|name| format!("`{name}`")).collect();
    let mut message = format!("nothing is built from {}", named.join(", "));
    if names.len() > named.len() {
        message += &format!(" and {} more", names.len() - named.len());
    }
    let into = if folder.shown_path.is_empty() { "." } else { &folder.shown_path };
    let mut command =
        format!("blkbuild import {} --into {}", argument(&folder.shown_path_of(names[0])), argument(into));
    let own_name = import::default_name(Path::new(names[0]));
    let name = take_name(&own_name, taken_names);
    if name != own_name {
        command += &format!(" --name {name}");
    }
    let others = if names.len() > 1 { ", and likewise for the others" } else { "" };
    warning(Code::UnimportedModel, Some(Location::of_file(&folder.path_of(names[0]))), message)
        .with_help(format!("in the project's folder, run `{command}`{others}"))
}

/// A name that an import accepts, which is `wanted` if that can be.
fn take_name(wanted: &str, taken_names: &mut FxHashSet<String>) -> String {
    let stem = if import::why_unfit_name(wanted).is_some() { "model" } else { wanted };
    let mut name = stem.to_owned();
    let mut number = 1;
    while !taken_names.insert(name.clone()) {
        number += 1;
        name = format!("{stem}_{number}");
    }
    name
}

/// A path as one word of a command, in which no shell finds anything to expand.
fn argument(path: &str) -> String {
    let path = if path.starts_with('-') { format!("./{path}") } else { path.to_owned() };
    let has_only = |allowed: &str| path.chars().all(|letter| letter.is_alphanumeric() || allowed.contains(letter));
    if has_only("_-./") {
        path
    } else if has_only("_-./ ()[]+,&'#=@") {
        // Every shell takes these quotes, `cmd` among them.
        format!("\"{path}\"")
    } else {
        let quote = if cfg!(windows) { "''" } else { r"'\''" };
        format!("'{}'", path.replace('\'', quote))
    }
}
