//! Finds `exported:b=no` that was probably meant to cover subfolders.

use rustc_hash::FxHashSet;

use super::warning;
use crate::code::Code;
use crate::diagnostic::Diagnostic;
use crate::plan::Plan;
use crate::scan::Folder;

const SWITCH: &str = "exported";

/// A subfolder that says `exported:b=yes` is exported on purpose, and so are those below it.
pub fn exported_below_unexported(plan: &Plan<'_>) -> Vec<Diagnostic> {
    let (scan, mut seen) = (plan.scan, FxHashSet::default());
    let exported = scan.assets.iter().filter(|&(id, _)| plan.placement(id).pack.is_some());
    let first_of_folders = exported.filter(|(_, asset)| seen.insert(asset.folder));
    let surprises = first_of_folders.filter_map(|(_, asset)| {
        let has_switch = |folder: &&Folder| folder.settings().bool(SWITCH).is_some();
        let above = scan.ancestors(asset.folder).find(has_switch).filter(|folder| !folder.switch(SWITCH))?;
        let message = format!("`exported:b=no` does not cover subfolders, so {} is exported", scan.shown_source(asset));
        Some(warning(Code::ExportedSubfolder, above.settings().location_of(SWITCH), message).with_help(
            "give each subfolder `exported:b=no`, or `exported:b=yes` if that is meant; \
             `scan_folders:b=no` here hides them all",
        ))
    });
    surprises.collect()
}
