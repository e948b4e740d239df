//! Turns the status of each pack into what the build asks of the game's folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use walkdir::WalkDir;

use super::assemble::{self, PackFormat};
use super::pack_job::PackJob;
use super::stage::{self, StagedFile};
use super::target::TargetBuild;
use super::{AssetStatus, PackStatus};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, shown_path};
use crate::output::{self, Cause, Change, Request, Wanted};
use crate::text::counted;

/// `emptied` are the old packs that no asset goes to any more.
pub fn for_packs(build: &TargetBuild<'_>, jobs: &mut [PackJob<'_>], emptied: &BTreeSet<&Path>) -> Request {
    let mut request = Request::default();
    request.retired.extend(emptied.iter().map(|path| (path.to_path_buf(), Cause::NoAssets)));
    for job in jobs {
        let path = job.place.path.clone();
        if job.status == PackStatus::Failed {
            if is_to_be_erased(build, job) {
                request.retired.insert(path, Cause::Failed);
            }
        } else if job.is_released {
            request.retired.insert(path, Cause::SameAsRelease);
        } else {
            request.retired.insert(path, Cause::NotMade);
            add_files(build, job, &mut request);
        }
    }
    request
}

pub fn add_staged(request: &mut Request, files: Vec<StagedFile>) {
    for StagedFile { wanted, new } in files {
        request.staged.extend(new.map(|new| (wanted.file.path.clone(), new)));
        request.wanted.push(wanted);
    }
}

fn add_files(build: &TargetBuild<'_>, job: &mut PackJob<'_>, request: &mut Request) {
    let output = stage::pack_file(&job.place.path, &job.pack.package);
    if job.new_record.is_some() {
        add_staged(request, std::mem::take(&mut job.staged));
        return;
    }
    if let Some(record) = job.record() {
        request.wanted.extend(record.written.unchanged_files(&output));
        return;
    }
    // A dry run, which has not built the assets.
    if !matches!(job.format, PackFormat::SeparateTextures) {
        request.wanted.push(Wanted { file: output, hash: None, differs: true });
        return;
    }
    for item in &job.items {
        let file = stage::part_of(&output, &assemble::separate_texture_name(&build.world.asset(item.id).name));
        request.wanted.push(Wanted { file, hash: None, differs: !job.holds_current(item) });
    }
}

/// A pack that holds what only daBuild can build, or an asset that has moved, may be the only copy of it.
fn is_to_be_erased(build: &TargetBuild<'_>, job: &PackJob<'_>) -> bool {
    let is_asked_for =
        build.session.options.erase_failed || build.world.plan.project.export().bool("eraseBadPacks") == Some(true);
    let has_failed_itself = job.items.iter().any(|item| item.status == AssetStatus::Failed);
    is_asked_for && has_failed_itself && !job.is_linked && !job.items.iter().any(|item| item.needs_dabuild)
}

/// Warns of the files in a pack's folder that are not part of it, and stay. Hidden files are not counted.
pub fn strays(build: &TargetBuild<'_>, jobs: &[PackJob<'_>], request: &Request, changes: &[Change]) -> Vec<Diagnostic> {
    let mut accounted_for = FxHashSet::default();
    let mut warnings = Vec::new();
    for job in jobs.iter().filter(|job| job.status != PackStatus::Failed && !job.is_released) {
        let folder = &job.place.path;
        let mut files: Vec<_> = match job.format {
            PackFormat::Resources { .. } | PackFormat::Textures { .. } => continue,
            PackFormat::SeparateTextures => output::separate_textures(folder).collect(),
            PackFormat::Files | PackFormat::Scene { .. } => visible_files(folder),
        };
        if accounted_for.is_empty() {
            accounted_for.extend(request.wanted.iter().map(|wanted| &wanted.file.path));
            accounted_for.extend(changes.iter().map(|change| &change.file.path));
        }
        files.retain(|file| !accounted_for.contains(file));
        let Some(first) = files.iter().min() else { continue };
        let message = format!(
            "this output also holds {} that no asset makes, such as {}",
            counted(files.len(), "file"),
            shown_path(first, &build.world.plan.project.folder)
        );
        let help = "blkbuild deletes only what it wrote itself; delete the rest, or it ships with the output";
        warnings.push(Diagnostic::warning(message).in_file(folder).with_help(help).with_code(Code::StrayFile));
    }
    warnings
}

fn visible_files(folder: &Path) -> Vec<PathBuf> {
    let is_visible = |entry: &walkdir::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
    let entries = WalkDir::new(folder).min_depth(1).into_iter().filter_entry(is_visible).flatten();
    entries.filter(|entry| !entry.file_type().is_dir()).map(walkdir::DirEntry::into_path).collect()
}
