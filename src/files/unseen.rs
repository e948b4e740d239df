//! Tells what is gone from what only cannot be seen, since a build deletes the packs of assets that are gone.

use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::diagnostic::{Diagnostic, Result};

/// `None` only if the path is surely not there. A dangling link or a closed folder on the way is an error.
pub fn metadata_if_present(path: &Path) -> Result<Option<Metadata>> {
    for part in path.ancestors() {
        match fs::metadata(part) {
            Ok(metadata) if part == path => return Ok(Some(metadata)),
            Ok(_) => break,
            Err(error) if part.is_symlink() => return Err(broken_link(part, &error)),
            Err(error) if means_absent(&error) => {}
            Err(error) => return Err(Diagnostic::io("reach", part, &error)),
        }
    }
    Ok(None)
}

fn means_absent(error: &io::Error) -> bool {
    use ErrorKind::{InvalidFilename, InvalidInput, NotADirectory, NotFound};
    matches!(error.kind(), NotFound | NotADirectory | InvalidFilename | InvalidInput)
}

/// The error for a link whose target cannot be reached. The target goes unnamed, since it is often an absolute path.
pub fn broken_link(link: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(format!("this link leads nowhere: {error}"))
        .in_file(link)
        .with_help("mount or fetch what it leads to, or remove the link")
}

/// A share that is not mounted leaves an empty folder. This fails for one that is a link, is listed for mounting, or is
/// a submodule.
pub fn refuse_mount_point(folder: &Path) -> Result<()> {
    static MOUNT_POINTS: LazyLock<Vec<PathBuf>> =
        LazyLock::new(|| mount_points(&fs::read_to_string("/etc/fstab").unwrap_or_default()));
    let is_listed = || folder.canonicalize().is_ok_and(|real| MOUNT_POINTS.contains(&real));
    if is_empty_folder(folder) && (folder.is_symlink() || is_listed()) {
        return Err(looks_unmounted(folder));
    }
    if is_empty_folder(folder) && is_submodule(folder) {
        let error = Diagnostic::error("this folder is a git submodule that is not checked out").in_file(folder);
        return Err(error.with_help("run `git submodule update --init`"));
    }
    Ok(())
}

fn is_submodule(folder: &Path) -> bool {
    folder.ancestors().skip(1).any(|repository| {
        let modules = fs::read_to_string(repository.join(".gitmodules")).unwrap_or_default();
        let settings = modules.lines().filter_map(|line| line.split_once('='));
        let mut paths = settings.filter(|(key, _)| key.trim() == "path").map(|(_, path)| path.trim().trim_matches('"'));
        paths.any(|path| repository.join(path) == folder)
    })
}

pub fn is_empty_folder(folder: &Path) -> bool {
    fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none())
}

/// The error for an empty folder that should not be.
pub fn looks_unmounted(folder: &Path) -> Diagnostic {
    Diagnostic::error("this folder is empty, like a share that is not mounted")
        .in_file(folder)
        .with_help("mount it; if it is meant to have no assets, put a file such as `.keep` in it")
}

fn mount_points(fstab: &str) -> Vec<PathBuf> {
    let entries = fstab.lines().filter(|line| !line.trim_start().starts_with('#'));
    let folders = entries.filter_map(|entry| entry.split_whitespace().nth(1));
    folders.map(|folder| folder.replace(r"\040", " ").into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mount_points_are_the_second_fields() {
        let fstab = "# was /old nfs\n\n//nas/art\t/srv/game/shared\\040art/  cifs  noauto 0 0\n";
        assert_eq!(mount_points(fstab), [Path::new("/srv/game/shared art")]);
    }
}
