//! Converts the files of one import on all cores, and writes them only if all of them can be written.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::assets::{Asset, TEXTURE_CLASS};
use super::convert::Conversion;
use super::destination::{Addition, Destination, existing_part};
use super::staging::{self, Staging};
use super::transaction::{self, Staged};
use super::warnings::Warnings;
use super::{Class, EXTENSIONS, Options, input, is_model_file, names};
use crate::build::{Progress, Workers};
use crate::code::Code;
use crate::diagnostic::{self, Diagnostic, Location, Result};
use crate::project::Project;
use crate::scan::Scan;
use crate::{files, output};

/// What a conversion is taken to need. A small `.gltf` can name large files, hence the floor.
const MEMORY_PER_BYTE: u64 = 16;
const LEAST_MEMORY: u64 = 256 << 20;

pub struct Request<'a> {
    pub inputs: &'a [PathBuf],
    /// Absolute.
    pub folder: &'a Path,
    /// In place of the one that the file's name gives.
    pub name: Option<&'a str>,
    pub options: Options,
    pub replaces_files: bool,
    pub is_dry_run: bool,
}

/// What one input became.
pub struct Imported {
    pub name: String,
    pub class: Class,
    /// Of each LOD.
    pub triangle_counts: Vec<usize>,
    /// The model comes first.
    pub assets: Vec<Asset>,
    /// From the destination, with `/`.
    pub files: Vec<String>,
}

/// An input that is converted, and whose files wait for their names.
struct Prepared {
    imported: Imported,
    input: PathBuf,
    paths: Vec<PathBuf>,
    /// Empty in a dry run.
    staged: Vec<Staged>,
}

/// Gives what was imported, in the order of the inputs. If `diagnostics` gets an error, nothing was.
pub fn run(
    project: &Project,
    request: &Request<'_>,
    progress: &dyn Progress,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Vec<Imported>> {
    let workers = Workers::new(None, None)?;
    let scan = workers.run(|| Scan::new(project, &[]));
    diagnostics.extend(scan.diagnostics.iter().filter(|found| found.is_error()).cloned());
    if diagnostic::has_errors(diagnostics) {
        return Ok(Vec::new());
    }
    require_class(project, TEXTURE_CLASS)?;
    let destination = Destination::new(project, &scan, request.folder.to_path_buf())?;

    let mut staging = None;
    if !request.is_dry_run {
        for folder in &scan.folders {
            staging::sweep(&folder.path);
        }
        staging = Some(Staging::new(existing_part(&destination.folder))?);
    }

    let mut prepared = Vec::new();
    for (result, warnings) in prepare_all(project, request, &destination, staging.as_ref(), &workers, progress) {
        diagnostics.extend(warnings);
        match result {
            Ok(ready) => prepared.push(ready),
            Err(error) => diagnostics.push(error),
        }
    }
    let additions: Vec<_> = prepared.iter().map(Prepared::addition).collect();
    diagnostics.extend(destination.objections(&additions, request.replaces_files));
    if diagnostic::has_errors(diagnostics) {
        return Ok(Vec::new());
    }

    let mut staged = Vec::new();
    for ready in &mut prepared {
        // The assets come last, so that a watching build never sees one before the files that it names.
        let asset_count = ready.imported.assets.len().min(ready.staged.len());
        ready.staged.rotate_left(asset_count);
        staged.append(&mut ready.staged);
    }
    // Ctrl-C waits until this is over.
    output::between_bursts(|| diagnostics.extend(transaction::commit(staged, request.replaces_files)));
    Ok(prepared.into_iter().map(|ready| ready.imported).collect())
}

fn require_class(project: &Project, class: &str) -> Result<()> {
    if project.class(class).is_some() {
        return Ok(());
    }
    Err(project.unknown_class(class).with_code(Code::BadProject).at(project.assets().child("types").at))
}

/// Each input's result, with its warnings.
fn prepare_all(
    project: &Project,
    request: &Request<'_>,
    destination: &Destination<'_>,
    staging: Option<&Staging>,
    workers: &Workers,
    progress: &dyn Progress,
) -> Vec<(Result<Prepared>, Vec<Diagnostic>)> {
    let results: Vec<OnceLock<_>> = request.inputs.iter().map(|_| OnceLock::new()).collect();
    let mut jobs = Vec::new();
    for (input, result) in request.inputs.iter().zip(&results) {
        let size = input.metadata().map_or(0, |found| found.len());
        jobs.push((size.saturating_mul(MEMORY_PER_BYTE).max(LEAST_MEMORY), (input, result)));
    }
    jobs.sort_by_key(|(memory, _)| std::cmp::Reverse(*memory));
    progress.begin("Importing", jobs.len());
    workers.run_within_budget(jobs, |(input, result)| {
        let path = files::absolute(input).unwrap_or_else(|_| input.clone());
        let warnings = Warnings::default();
        let prepared =
            prepare(project, request, destination, staging, &path, &warnings).map_err(|error| blame(error, &path));
        result.get_or_init(|| (prepared, warnings.into_diagnostics(&path)));
        progress.advance(&input.to_string_lossy());
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}

/// Makes an error name the input, also where it is about another file.
fn blame(error: Diagnostic, input: &Path) -> Diagnostic {
    let error = error.or_code(Code::BadSource).in_file(input);
    if error.location.is_some_and(|at| at.file.path() == input) {
        return error;
    }
    error.with_related("while importing", Location::of_file(input))
}

fn prepare(
    project: &Project,
    request: &Request<'_>,
    destination: &Destination<'_>,
    staging: Option<&Staging>,
    path: &Path,
    warnings: &Warnings,
) -> Result<Prepared> {
    if !is_model_file(path) && path.is_file() {
        let help = format!("export it as one of: .{}", EXTENSIONS.join(", ."));
        return Err(Diagnostic::error("this kind of file cannot be imported").with_help(help));
    }
    let bytes = input::read_source(path)?;
    let name = model_name(path, request.name)?;
    let has_class = |class: &str| project.class(class).is_some();
    let origin = destination.origin_of(path);
    let conversion =
        Conversion { path, origin: &origin, name: &name, options: &request.options, has_class: &has_class, warnings };
    let converted = conversion.run(bytes)?;
    require_class(project, converted.class.name())?;

    let assets = converted.sources.assets;
    destination.warn_of_unbuilt(&assets, warnings);
    destination.warn_of_doubled_images(&converted.named_files, warnings);
    let asset_files = assets.iter().map(|asset| (asset.file_name(), asset.text.clone().into_bytes()));
    let (mut written, mut paths, mut staged) = (Vec::new(), Vec::new(), Vec::new());
    for (file, bytes) in asset_files.chain(converted.sources.data) {
        let path = destination.path_of(&file)?;
        if let Some(staging) = staging {
            staged.push(Staged::new(staging, &path, &bytes)?);
        }
        written.push(files::relative_text(&path, &destination.folder));
        paths.push(path);
    }
    let imported =
        Imported { name, class: converted.class, triangle_counts: converted.triangle_counts, assets, files: written };
    Ok(Prepared { imported, input: path.to_path_buf(), paths, staged })
}

fn model_name(path: &Path, chosen: Option<&str>) -> Result<String> {
    let name = chosen.map_or_else(|| super::default_name(path), str::to_owned);
    match names::why_unfit(&name) {
        Some(problem) => Err(Diagnostic::error(problem).with_help("choose a name with `--name`")),
        None => Ok(name),
    }
}

impl Prepared {
    fn addition(&self) -> Addition<'_> {
        Addition { input: &self.input, assets: &self.imported.assets, paths: &self.paths }
    }
}
