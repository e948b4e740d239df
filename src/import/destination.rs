//! The folder that an import writes to, and what the project has there and elsewhere.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::assets::{self, Asset, TEXTURE_CLASS};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Location, Result, shown_path};
use crate::files::{self, Finder};
use crate::project::Project;
use crate::scan::Scan;
use crate::text;

const MOST_PATHS_NAMED: usize = 20;

pub struct Destination<'a> {
    project: &'a Project,
    scan: &'a Scan,
    /// Absolute. It need not exist.
    pub folder: PathBuf,
    finder: Finder,
}

/// What one input would add to the project.
pub struct Addition<'a> {
    pub input: &'a Path,
    /// The model comes first.
    pub assets: &'a [Asset],
    /// Where each of its files goes.
    pub paths: &'a [PathBuf],
}

/// The folder itself, or the nearest above it that exists.
pub fn existing_part(folder: &Path) -> &Path {
    folder.ancestors().find(|above| above.symlink_metadata().is_ok()).unwrap_or(folder)
}

impl<'a> Destination<'a> {
    /// Fails unless the project's scan would find assets in `folder`.
    pub fn new(project: &'a Project, scan: &'a Scan, folder: PathBuf) -> Result<Self> {
        let refuse = |message: &str| Diagnostic::error(message).with_code(Code::BadArgument).in_file(&folder);
        let existing = existing_part(&folder);
        if !existing.is_dir() {
            return Err(Diagnostic::error("this is not a folder, so nothing can be imported there").in_file(existing));
        }
        let real = files::real_path(existing);
        let Some(scanned) = scan.folders.iter().find(|scanned| scanned.real_path == real) else {
            let bases: Vec<_> = project.bases.iter().map(|base| shown_path(&base.path, &project.folder)).collect();
            let help = format!("give `--into` a folder that is scanned, at or below a base: {}", bases.join(", "));
            return Err(refuse("the project does not look for assets in this folder").with_help(help));
        };
        let switch = if existing == folder { "scan_assets" } else { "scan_folders" };
        if !scanned.switch(switch) {
            let error = refuse("the project does not look for assets in this folder");
            let error = error.with_related(format!("because of `{switch}`"), scanned.settings().location_of(switch));
            return Err(error.with_help("give `--into` another folder"));
        }
        Ok(Self { project, scan, folder, finder: Finder::default() })
    }

    /// Where a file goes. A file or folder whose name differs only in case is the same one, as it is on Windows.
    pub fn path_of(&self, file: &str) -> Result<PathBuf> {
        let path = self.finder.respell(&self.folder.join(files::path_from_text(file)))?;
        files::refuse_links_below(&self.folder, &path)?;
        Ok(path)
    }

    /// Every reason not to write these.
    pub fn objections(&self, additions: &[Addition<'_>], replaces_files: bool) -> Vec<Diagnostic> {
        let mut objections = Vec::new();
        for addition in additions {
            objections.extend(self.blocked_paths(addition));
            if !replaces_files {
                objections.extend(self.existing_files(addition));
            }
            objections.extend(self.hidden_assets(addition));
        }
        objections.extend(self.taken_names(additions));
        objections
    }

    fn shown(&self, path: &Path) -> String {
        shown_path(path, &self.project.folder)
    }

    fn existing_files(&self, addition: &Addition<'_>) -> Option<Diagnostic> {
        let is_file_or_link = |path: &&PathBuf| path.symlink_metadata().is_ok_and(|found| !found.is_dir());
        let existing: Vec<_> = addition.paths.iter().filter(is_file_or_link).map(|path| self.shown(path)).collect();
        if existing.is_empty() {
            return None;
        }
        let named = &existing[..existing.len().min(MOST_PATHS_NAMED)];
        let mut message = format!("it would replace {}: {}", text::counted(existing.len(), "file"), named.join(", "));
        if existing.len() > named.len() {
            message += &format!(" and {} more", existing.len() - named.len());
        }
        let error = Diagnostic::error(message).with_code(Code::ProtectedFile).in_file(addition.input);
        Some(error.with_help("`--force` replaces them, with any edits that they hold; `--name` chooses other names"))
    }

    /// A folder with something in it is never replaced by a file, nor a file by a folder.
    fn blocked_paths(&self, addition: &Addition<'_>) -> Option<Diagnostic> {
        let blocker = addition.paths.iter().find_map(|path| {
            let existing = existing_part(path);
            let is_blocked =
                if existing == path { path.is_dir() && !files::is_empty_folder(path) } else { !existing.is_dir() };
            is_blocked.then_some(existing)
        })?;
        let message = format!("{} is in the way of what it would write", self.shown(blocker));
        let error = Diagnostic::error(message).with_code(Code::ProtectedFile).in_file(addition.input);
        Some(error.with_help("move that away, or choose another `--name`"))
    }

    /// The data folder gets `scan_assets:b=no`, which must not take any asset from the project.
    fn hidden_assets(&self, addition: &Addition<'_>) -> Option<Diagnostic> {
        let folder = self.path_of(&assets::data_folder(&addition.assets[0].name)).ok().filter(|path| path.is_dir())?;
        let real = files::real_path(&folder);
        let asset = self.scan.all_made().find(|asset| self.scan.folder(asset.folder).real_path == real)?;
        let message = format!("its folder {} already holds the asset `{}`", self.shown(&folder), asset.name);
        let error = Diagnostic::error(message).with_code(Code::ProtectedFile).in_file(addition.input);
        Some(error.with_help("rename that folder, or choose another `--name`"))
    }

    /// The game finds textures by name, and everything else by name too, whatever its class.
    fn taken_names(&self, additions: &[Addition<'_>]) -> Vec<Diagnostic> {
        let mut objections = Vec::new();
        let mut wanted: FxHashMap<(String, bool), &Addition<'_>> = FxHashMap::default();
        for addition in additions {
            let mut clashes = Vec::new();
            for asset in addition.assets {
                let earlier = wanted.insert((asset.name.clone(), asset.class == TEXTURE_CLASS), addition);
                clashes.extend(earlier.map(|earlier| (asset, earlier.input)));
            }
            if let Some((asset, other_input)) = clashes.first() {
                let other_name = files::name_as_text(other_input.file_name().unwrap_or_default());
                let message = format!("the name `{}` is taken by another input, `{other_name}`", asset.name);
                let error = Diagnostic::error(message).with_code(Code::BadRule).in_file(addition.input);
                let error = error.with_related("the other input", Location::of_file(other_input));
                objections.push(error.with_help("import one of them by itself, with `--name`"));
            }
        }
        for owner in self.scan.all_made() {
            let Some(addition) = wanted.get(&(owner.name.to_ascii_lowercase().into(), owner.is_texture())) else {
                continue;
            };
            let source = self.scan.source_path(owner);
            let is_source = |path: &PathBuf| {
                let has_its_name = path.file_name().map(files::folded) == source.file_name().map(files::folded);
                has_its_name && same_file::is_same_file(path, &source).unwrap_or(false)
            };
            if !addition.paths.iter().any(is_source) {
                let (name, class) = (&owner.name, &owner.class);
                let message = format!("the name `{name}` is taken by the {class} of {}", self.shown(&source));
                let error = Diagnostic::error(message).with_code(Code::BadRule).in_file(addition.input);
                objections.push(error.with_help("choose another `--name`, or remove that asset"));
            }
        }
        objections
    }
}
