//! The folder that an import writes to, and what the project has there and elsewhere.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::assets::{self, Asset, TEXTURE_CLASS};
use super::warnings::Warnings;
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Location, Result, shown_path};
use crate::files::{self, Finder};
use crate::project::Project;
use crate::scan::{self, Scan};
use crate::text;

const MOST_PATHS_NAMED: usize = 20;

pub struct Destination<'a> {
    project: &'a Project,
    scan: &'a Scan,
    /// Absolute. It need not exist.
    pub folder: PathBuf,
    /// Whether its `.folder.blk` lets assets go into packs.
    is_exported: bool,
    /// The real path of the folder, and the name, of each file that is a texture.
    texture_files: FxHashSet<(&'a Path, &'a str)>,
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

/// Why no assets can be built from a folder, judged by its name and by those of the folders to be made above it.
fn why_unfit(folder: &Path, project: &Project) -> Option<String> {
    let real = files::real_path(folder);
    if project.unscanned_folders().iter().any(|own| real.starts_with(files::real_path(own))) {
        return Some("blkbuild keeps its own files in this folder, and does not look for assets there".to_owned());
    }
    let new_parts = folder.strip_prefix(existing_part(folder)).ok()?;
    new_parts.iter().chain(folder.file_name()).map(files::name_as_text).find_map(|name| {
        if scan::is_version_control_name(&name) {
            return Some(format!("`{name}` is the folder of a version control system, where no assets are looked for"));
        }
        files::windows::why_forbidden(&name).map(|reason| format!("no folder of assets can have this name: {reason}"))
    })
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
        if let Some(reason) = why_unfit(&folder, project) {
            return Err(refuse(&reason).with_help("give `--into` another folder"));
        }
        let is_exported = existing != folder || scanned.switch("exported");
        let textures = scan.all_made().filter(|asset| asset.is_texture());
        let texture_files = textures.map(|asset| (&*scan.folder(asset.folder).real_path, &*asset.file)).collect();
        Ok(Self { project, scan, folder, is_exported, texture_files, finder: Finder::default() })
    }

    /// The value of [`super::ORIGIN_KEY`] for an input.
    pub fn origin_of(&self, input: &Path) -> String {
        let name = files::name_as_text(input.file_name().unwrap_or_default());
        let folder = files::real_path(input.parent().unwrap_or(input));
        let is_among_sources = self.scan.folders.iter().any(|scanned| scanned.real_path == folder);
        let way = files::relative_text(&folder, &files::real_path(&self.folder));
        let origin = if is_among_sources && !way.is_empty() { format!("{way}/{name}") } else { name.into_owned() };
        text::readable(&origin).into_owned()
    }

    pub fn warn_of_unbuilt(&self, assets: &[Asset], warnings: &Warnings) {
        if !self.is_exported {
            let message = "no build takes the assets, since their folder has `exported:b=no`";
            warnings.add(message, self.shown(&self.folder));
        }
        let exported = self.project.export().child("types");
        for asset in assets {
            if !exported.strings("type").any(|class| class.eq_ignore_ascii_case(asset.class)) {
                let message =
                    "no build takes some assets, since `export{ types{} }` in application.blk lacks their class";
                warnings.add(message, format!("`{}`", asset.class));
            }
        }
    }

    /// The import makes textures of its own, so an image that a rule takes too would be in the game twice.
    pub fn warn_of_doubled_images(&self, named_files: &BTreeSet<PathBuf>, warnings: &Warnings) {
        for path in named_files {
            // Windows finds a file under any spelling, and the scan knows only one.
            let path = &self.finder.as_on_disk(path, path.parent().unwrap_or(path));
            let folder = files::real_path(path.parent().unwrap_or(path));
            let name = files::name_as_text(path.file_name().unwrap_or_default());
            if self.texture_files.contains(&(&*folder, &*name)) {
                let message = "a rule also ships these images as textures, which the model does not use; \
                               unless something else does, move them and the model's file out of the sources";
                warnings.add(message, self.shown(path));
            }
        }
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
