//! Puts many files in place, either all of them or none.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::staging::Staging;
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::files::{ClosedFile, windows};

/// A file that is whole on disk, under a hidden name. Dropped, it leaves nothing behind.
pub struct Staged {
    file: ClosedFile,
    path: PathBuf,
}

impl Staged {
    pub fn new(staging: &Staging, path: &Path, bytes: &[u8]) -> Result<Self> {
        Ok(Self { file: staging.write(path, bytes)?, path: path.to_path_buf() })
    }
}

enum Step {
    MadeFolder(PathBuf),
    RemovedEmptyFolder(PathBuf),
    SetAside { path: PathBuf, aside: PathBuf },
    Placed(PathBuf),
}

/// Gives the files their names, in order. After a failure it undoes every step, and gives the errors.
pub fn commit(files: Vec<Staged>, replaces_files: bool) -> Vec<Diagnostic> {
    let mut steps = Vec::new();
    let failure = files.into_iter().try_for_each(|file| place(file, replaces_files, &mut steps)).err();
    if let Some(error) = failure {
        let mut errors = vec![error];
        errors.extend(steps.iter().rev().filter_map(|step| step.undo().err()));
        return errors;
    }
    for step in &steps {
        if let Step::SetAside { aside, .. } = step {
            let _ = windows::remove_file(aside);
        }
    }
    Vec::new()
}

fn place(staged: Staged, replaces_files: bool, steps: &mut Vec<Step>) -> Result<()> {
    let path = staged.path;
    let missing: Vec<&Path> = path.ancestors().skip(1).take_while(|folder| !folder.is_dir()).collect();
    for folder in missing.into_iter().rev() {
        fs::create_dir(folder).map_err(|error| Diagnostic::io("make", folder, &error))?;
        steps.push(Step::MadeFolder(folder.to_path_buf()));
    }
    match path.symlink_metadata() {
        Err(_) => {}
        Ok(found) if found.is_dir() => {
            fs::remove_dir(&path).map_err(|error| Diagnostic::io("replace", &path, &error))?;
            steps.push(Step::RemovedEmptyFolder(path.clone()));
        }
        Ok(_) if replaces_files => {
            let aside = free_name_beside(&path, steps.len());
            windows::rename(&path, &aside).map_err(|error| windows::rename_error("replace", &path, &error))?;
            steps.push(Step::SetAside { path: path.clone(), aside });
        }
        Ok(_) => return Err(Diagnostic::error("this file appeared during the import").in_file(&path)),
    }
    staged.file.rename_to(&path)?;
    steps.push(Step::Placed(path));
    Ok(())
}

/// It is hidden from the scan, and no clean-up takes it for an unfinished file.
fn free_name_beside(path: &Path, first_number: usize) -> PathBuf {
    let mut names = (first_number..).map(|number| path.with_file_name(format!(".blkbuild-replaced-{number}")));
    names.find(|name| name.symlink_metadata().is_err()).expect("there is no end of numbers")
}

impl Step {
    fn undo(&self) -> Result<()> {
        let failed = |action: &str, path: &Path, error: io::Error| Diagnostic::io(action, path, &error);
        match self {
            Self::MadeFolder(path) => fs::remove_dir(path).map_err(|error| failed("remove", path, error)),
            Self::RemovedEmptyFolder(path) => fs::create_dir(path).map_err(|error| failed("restore", path, error)),
            Self::Placed(path) => windows::remove_file(path).map_err(|error| failed("remove", path, error)),
            Self::SetAside { path, aside } => windows::rename(aside, path).map_err(|error| {
                failed("restore", path, error).with_related("its content is kept in", Location::of_file(aside))
            }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every path below a folder, with the content of those that are files.
    fn tree(folder: &Path) -> Vec<(PathBuf, Option<Vec<u8>>)> {
        let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
        entries.map(|entry| (entry.path().to_path_buf(), fs::read(entry.path()).ok())).collect()
    }

    #[test]
    fn a_failure_at_any_file_undoes_all_before_it() {
        let names = ["old", "new/deeper/file", "empty", "last"];
        for failing in 0..names.len() {
            let scratch = tempfile::tempdir().unwrap();
            let folder = scratch.path();
            let staging = Staging::new(folder).unwrap();
            fs::write(folder.join("old"), "the user's").unwrap();
            fs::create_dir(folder.join("empty")).unwrap();
            let before = tree(folder);

            let staged = names.map(|name| Staged::new(&staging, &folder.join(name), b"imported").unwrap());
            fs::remove_file(staged[failing].file.path()).unwrap();
            assert_eq!(commit(staged.into(), true).len(), 1);
            assert_eq!(tree(folder), before, "when `{}` fails", names[failing]);
        }
    }

    #[test]
    fn a_file_that_appears_late_is_not_replaced() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path();
        let staging = Staging::new(folder).unwrap();
        let staged = ["first", "second"].map(|name| Staged::new(&staging, &folder.join(name), b"imported").unwrap());
        fs::write(folder.join("second"), "the user's").unwrap();
        assert!(commit(staged.into(), false)[0].message.contains("appeared"));
        drop(staging);
        assert_eq!(tree(folder)[1..], [(folder.join("second"), Some(b"the user's".to_vec()))]);
    }
}
