//! Sends a mutated file through the exporters, in a copy of the project that holds its seed.

use std::fs;
use std::path::Path;

use super::seeds::files_below;
use super::targets::Case;
use crate::diagnostic::Result;
use crate::load::{self, Loaded};
use crate::project::TargetRequest;
use crate::{build, files};

const PROJECT_FILE: &str = "application.blk";
/// Each input exports its whole project, so a large one would leave time for few.
const MAX_PROJECT_SIZE: u64 = 128 << 10;

fn root_of(seed: &Path) -> Option<&Path> {
    seed.ancestors().find(|folder| folder.join(PROJECT_FILE).exists())
}

/// Keeps the seeds that lie in a small project. Its own file stays as it is, since that could name any folder to scan.
pub fn if_in_a_project(seed: &Path, bytes: Vec<u8>) -> Vec<Vec<u8>> {
    let size = |root| files_below(root).map(|file| file.metadata().unwrap().len()).sum::<u64>();
    let fits = !seed.ends_with(PROJECT_FILE) && root_of(seed).is_some_and(|root| size(root) <= MAX_PROJECT_SIZE);
    fits.then_some(bytes).into_iter().collect()
}

pub fn export_resources(case: &Case<'_>) -> Result<()> {
    export(case, false)
}

pub fn export_everything(case: &Case<'_>) -> Result<()> {
    export(case, true)
}

fn export(case: &Case<'_>, with_textures: bool) -> Result<()> {
    let root = root_of(case.origin).unwrap();
    let copy = case.scratch.join(&blake3::hash(root.as_os_str().as_encoded_bytes()).to_hex()[..16]);
    let in_copy = |file: &Path| copy.join(file.strip_prefix(root).unwrap());
    // Set while the copy differs from its project, which it still does if the last worker died here.
    let changed = copy.with_extension("changed");
    if !copy.exists() || changed.exists() {
        files_below(root).try_for_each(|file| files::write_unsynced(&in_copy(&file), &[&fs::read(&file).unwrap()]))?;
    }
    fs::write(&changed, "").and_then(|()| overwrite(&in_copy(case.origin), case.bytes)).unwrap();
    let result = export_each_asset(&copy, with_textures);
    overwrite(&in_copy(case.origin), &fs::read(case.origin).unwrap()).and_then(|()| fs::remove_file(changed)).unwrap();
    result
}

/// Some file systems write a file out at once if it is emptied first, which takes longer than most inputs.
pub fn overwrite(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let mut file = fs::File::options().write(true).create(true).truncate(false).open(path)?;
    std::io::Write::write_all(&mut file, bytes).and_then(|()| file.set_len(bytes.len() as u64))
}

fn export_each_asset(folder: &Path, with_textures: bool) -> Result<()> {
    let request = TargetRequest::default();
    let project = load::open(folder, &request, &mut Vec::new())?;
    let loaded = Loaded::new(&project);
    let plan = loaded.plan(&request);
    let scan = plan.scan;
    let chosen = scan.assets.iter().filter(|(_, asset)| with_textures || !asset.is_texture());
    let results = chosen.map(|(id, _)| build::export_one(&plan, id, true, &mut Vec::new()));
    let errors = results.filter_map(Result::err).filter(|error| !error.is_unsupported);
    scan.diagnostics.iter().filter(|finding| finding.is_error()).cloned().chain(errors).last().map_or(Ok(()), Err)
}
