//! Makes a list of changes in one burst: all of them, or after an error none. Nothing else renames or deletes an output.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{fs, io};

use walkdir::WalkDir;

use super::{Action, Cause, Change, Kind, StagedFiles, Staging};
use crate::diagnostic::Result;
use crate::files::{self, Finder, windows};

/// Held during a burst: the short run of renames and removals that takes a target from its old files to its new ones.
static BURST: Mutex<()> = Mutex::new(());

/// Runs `exit` at a moment when every index agrees with its packs.
pub fn between_bursts(exit: impl FnOnce()) {
    let _no_burst = BURST.lock().unwrap_or_else(PoisonError::into_inner);
    exit();
}

/// What it takes to undo one change.
struct Done<'a> {
    path: &'a Path,
    /// Where the file that was there has been put.
    old: Option<PathBuf>,
}

/// `staged` has the new file of every write.
pub fn apply(changes: &[Change], mut staged: StagedFiles, staging: &Staging) -> Result<()> {
    stop_for_test(0)?;
    let _burst = BURST.lock().unwrap_or_else(PoisonError::into_inner);
    let mut done = Vec::new();
    for (number, change) in changes.iter().enumerate() {
        let result =
            make_change(change, number, &mut staged, staging, &mut done).and_then(|()| stop_for_test(number + 1));
        if let Err(error) = result {
            undo(done);
            return Err(error);
        }
    }
    let folders: BTreeSet<_> = changes.iter().filter_map(|change| change.file.path.parent()).collect();
    for folder in folders {
        files::sync_folder(folder);
    }
    // One that cannot be deleted now is swept up by the next run.
    for old in done.iter().filter_map(|done| done.old.as_ref()) {
        let _ = windows::remove_file(old);
    }
    Ok(())
}

fn make_change<'a>(
    change: &'a Change,
    number: usize,
    staged: &mut StagedFiles,
    staging: &Staging,
    done: &mut Vec<Done<'a>>,
) -> Result<()> {
    let path = change.file.path.as_path();
    let verb = if change.action == Action::Write { "replace" } else { "delete" };
    let old = put_aside(change, number, staging).map_err(|error| windows::rename_error(verb, path, &error))?;
    done.push(Done { path, old });
    if change.action == Action::Write {
        let file = staged.remove(path).expect("every write has a staged file");
        remove_empty_folders(path);
        file.rename_to(path)?;
    }
    Ok(())
}

/// Keeps the file that is there under another name, until the burst is over.
fn put_aside(change: &Change, number: usize, staging: &Staging) -> io::Result<Option<PathBuf>> {
    let path = &change.file.path;
    if path.symlink_metadata().ok().is_none_or(|found| found.is_dir()) {
        return Ok(None);
    }
    let folder_stays = change.file.kind == Kind::File && matches!(change.why, Cause::Differs | Cause::NotMade);
    let output_path = &change.file.output_path;
    let folder = if folder_stays { Staging::folder_inside(output_path) } else { Staging::folder_beside(output_path) };
    let aside = folder.join(files::partial_name(&staging.mark(folder), &format!("old{number}")));
    // A hard link leaves the file in its place until the new one takes it. Not every file system has those.
    let is_linked = cfg!(unix) && change.action == Action::Write && fs::hard_link(path, &aside).is_ok();
    if !is_linked {
        windows::rename(path, &aside)?;
    }
    Ok(Some(aside))
}

/// Each step reverses one that has just worked, so a failure here has no better cure than the next build.
fn undo(done: Vec<Done<'_>>) {
    for Done { path, old } in done.into_iter().rev() {
        let Some(old) = old else {
            let _ = fs::remove_file(path);
            continue;
        };
        remove_empty_folders(path);
        if let Some(folder) = path.parent() {
            let _ = fs::create_dir_all(folder);
        }
        // A rename between two names of one file does nothing, and leaves both.
        if windows::rename(&old, path).is_ok() {
            let _ = fs::remove_file(&old);
        }
    }
}

/// Makes room for a file where a folder was.
fn remove_empty_folders(path: &Path) {
    let entries = WalkDir::new(path).follow_root_links(false).contents_first(true).into_iter().flatten();
    for folder in entries.filter(|entry| entry.file_type().is_dir()) {
        let _ = fs::remove_dir(folder.path());
    }
}

/// Removes the folders above a deleted file that it leaves empty, up to but not including `root`.
pub fn remove_emptied_folders(deleted: &Path, root: &Path) {
    for folder in deleted.ancestors().skip(1).take_while(|folder| folder.starts_with(root) && *folder != root) {
        if fs::remove_dir(folder).is_err() {
            break;
        }
    }
}

/// Gives a file, and its folders below `root`, the letter case of its path. Where the file system ignores case, a write
/// keeps the old one, which would not be found once the game is copied to another system.
pub fn correct_case(path: &Path, root: &Path, finder: &Finder) -> Result<()> {
    for wanted in path.ancestors().take_while(|above| above.starts_with(root) && *above != root) {
        let Some(name) = finder.other_spelling(wanted) else { continue };
        // Some file systems take a rename that changes only the case for none.
        let between = wanted.with_added_extension("blkbuild-case");
        let _burst = BURST.lock().unwrap_or_else(PoisonError::into_inner);
        if !between.exists() && windows::rename(&wanted.with_file_name(name), &between).is_ok() {
            windows::rename(&between, wanted).map_err(|error| windows::rename_error("rename", &between, &error))?;
        }
    }
    Ok(())
}

/// Lets the tests kill or interrupt a debug build after a given number of changes, or make the next one fail.
#[cfg(debug_assertions)]
fn stop_for_test(changes_made: usize) -> Result<()> {
    if std::env::var("BLKBUILD_TEST_STOP_AFTER").is_ok_and(|number| number == changes_made.to_string()) {
        eprintln!("stopped");
        let order = io::stdin().lines().next().and_then(io::Result::ok);
        crate::diagnostic::ensure!(order.as_deref() != Some("fail"), "the test made this change fail");
    }
    Ok(())
}

#[cfg(not(debug_assertions))]
fn stop_for_test(_changes_made: usize) -> Result<()> {
    Ok(())
}
