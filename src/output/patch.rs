//! Finds the patch that the engine's resDiff tool has started for a released package.

use std::path::{Path, PathBuf};

use super::{index, md5_of};
use crate::diagnostic::{Diagnostic, Result};
use crate::files;
use crate::project::{Index, PackageLayout};

/// The engine's patch tool knows only these names.
const PATCH_FOLDER: &str = "patch";
const PATCH_ARCHIVE: &str = "grp_hdr.vromfs.bin";
const PATCH_LIST: &str = "respacks.blk";
pub const BASE_KEY: &str = "base_grpHdr_md5";

/// Whether a package has a patch.
pub enum State {
    NotStarted,
    /// With the layout of the patch's folder, and the MD5 of the released index.
    ForThisRelease(Box<PackageLayout>, String),
    ForAnotherRelease,
    /// Its index cannot be read, and so may name this release.
    Unreadable(Diagnostic),
}

/// `game/res` has its patch in `game/patch/res`.
pub fn folder(released_folder: &Path, project_folder: &Path) -> PathBuf {
    let from_project = files::relative_text(released_folder, project_folder);
    let (first, rest) = from_project.split_once('/').unwrap_or((&from_project, ""));
    files::join(project_folder, &format!("{first}/{PATCH_FOLDER}/{rest}"))
}

pub fn archive(released_folder: &Path, project_folder: &Path) -> PathBuf {
    folder(released_folder, project_folder).join(PATCH_ARCHIVE)
}

/// Fails if the patch's folder cannot be reached.
pub fn state(released: &PackageLayout, project_folder: &Path) -> Result<State> {
    let path = archive(&released.folder, project_folder);
    if files::metadata_if_present(&path)?.is_none() {
        return Ok(State::NotStarted);
    }
    let (own_prefix, headers) = match &released.index {
        Index::Archive { prefix, headers, .. } => (prefix.as_str(), *headers),
        _ => ("", true),
    };
    for prefix in ["", own_prefix] {
        let index =
            Index::Archive { path: path.clone(), prefix: prefix.to_owned(), list_name: PATCH_LIST.to_owned(), headers };
        let list = match index::read(&index) {
            Ok(list) => list,
            Err(cause) => return Ok(State::Unreadable(unreadable(&path, &cause))),
        };
        let Some(base_md5) = list.options.str(BASE_KEY) else { continue };
        let released_md5 = md5_of(&released.folder.join(PATCH_ARCHIVE)).ok();
        let Some(released_md5) = released_md5.filter(|md5| md5.eq_ignore_ascii_case(base_md5)) else {
            return Ok(State::ForAnotherRelease);
        };
        let mut layout = released.clone();
        layout.folder = folder(&released.folder, project_folder);
        layout.index = index;
        return Ok(State::ForThisRelease(Box::new(layout), released_md5));
    }
    Ok(State::NotStarted)
}

fn unreadable(path: &Path, cause: &Diagnostic) -> Diagnostic {
    Diagnostic::error(format!("this patch's index cannot be read: {}", cause.message))
        .in_file(path)
        .with_help("start the patch again with resDiff, or delete its folder")
}
