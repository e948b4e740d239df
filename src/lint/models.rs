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

    // A model of the file's name was imported from it, or exported from the same scene by hand.
    let mut model_names = FxHashSet::default();
    let mut used_files = FxHashSet::default();
    for asset in scan.all_made().filter(|asset| !asset.is_texture()) {
        model_names.insert(import::plain_name(&asset.name));
        add_named_models(&asset.props, &mut used_files);
    }
    used_files
        .extend(scan.folders.iter().filter_map(|folder| folder.settings().str(import::ORIGIN_KEY)).map(files::folded));

    let mut by_folder: IndexMap<FolderId, Vec<&str>, FxBuildHasher> = IndexMap::default();
    for (id, file) in strays {
        let name = import::default_name(Path::new(file));
        let is_used = (!name.is_empty() && model_names.contains(&name))
            || used_files.contains(&files::folded(&*text::readable(file)));
        if !is_used {
            by_folder.entry(*id).or_default().push(file);
        }
    }
    by_folder.into_iter().map(|(id, names)| report(scan.folder(id), &names)).collect()
}

/// Adds the bare names, in lower case, of the model files that properties name.
fn add_named_models(props: &Block, names: &mut FxHashSet<String>) {
    for written in props.params.iter().filter_map(|param| param.value.as_str()) {
        if import::is_model_file(Path::new(written)) {
            names.extend(written.rsplit(['/', '\\']).next().map(files::folded));
        }
    }
    for child in &props.blocks {
        add_named_models(child, names);
    }
}

fn report(folder: &Folder, names: &[&str]) -> Diagnostic {
    let named: Vec<_> = names.iter().take(MOST_FILES_NAMED).map(|name| format!("`{name}`")).collect();
    let mut message = format!("nothing is built from {}", named.join(", "));
    if names.len() > named.len() {
        message += &format!(" and {} more", names.len() - named.len());
    }
    let into = if folder.shown_path.is_empty() { "." } else { &folder.shown_path };
    let command = format!("blkbuild import {} --into {}", argument(&folder.shown_path_of(names[0])), argument(into));
    let others = if names.len() > 1 { ", and likewise for the others" } else { "" };
    warning(Code::UnimportedModel, Some(Location::of_file(&folder.path_of(names[0]))), message)
        .with_help(format!("in the project's folder, run `{command}`{others}"))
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
