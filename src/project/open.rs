//! Finds a project and loads it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Base, Packages, Preset, PresetKind, Project, TargetRequest, defaults, presets};
use crate::blk::{self, Block, Roots};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Location, Result, causes};
use crate::files::{self, Finder};

const PROJECT_FILE: &str = "application.blk";

/// A project that is found, but not loaded yet.
pub struct Site {
    pub folder: PathBuf,
    file: Option<PathBuf>,
    pub preset: Option<&'static Preset>,
}

impl Site {
    /// Finds an `application.blk`, or the nearest project in or above a folder, or else takes the folder by itself.
    /// If a platform is asked for, only a project of its kind counts.
    pub fn find(path: &Path, request: &TargetRequest) -> Result<Self> {
        let missing = || {
            Diagnostic::error("there is no such project")
                .in_file(path)
                .with_code(Code::BadProject)
                .with_help("name an application.blk, or a folder of assets")
        };
        let path = files::find(&files::absolute(path)?)?.ok_or_else(missing)?;
        let is_marker =
            path.is_file() && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
        if !path.is_dir() && !is_marker {
            return Ok(Self::of_file(path));
        }
        let start = path.ancestors().nth(usize::from(is_marker)).unwrap_or(&path);
        let wanted = request.platforms.first().map(|platform| Preset::for_platform(platform).map(|preset| preset.kind));
        for folder in start.ancestors() {
            if let Some(file) = files::find(&folder.join(PROJECT_FILE))?.filter(|_| wanted.flatten().is_none()) {
                return Ok(Self::of_file(file));
            }
            let mut presets =
                presets::PRESETS.into_iter().filter(|preset| wanted.is_none_or(|kind| kind == Some(preset.kind)));
            if let Some(preset) = presets.find(|preset| (preset.is_at)(folder)) {
                return Ok(Self::of_folder(folder, Some(preset)));
            }
        }
        let wants_mods = wanted.is_none_or(|kind| kind == Some(PresetKind::LuaVox));
        if wants_mods && let Some(folder) = presets::luavox::folder_of_mods(start) {
            return Ok(Self::of_folder(folder, Some(&presets::luavox::PRESET)));
        }
        Ok(Self::of_folder(start, request.platforms.first().and_then(|platform| Preset::for_platform(platform))))
    }

    fn of_file(file: PathBuf) -> Self {
        Self { folder: file.parent().unwrap_or(&file).to_path_buf(), file: Some(file), preset: None }
    }

    fn of_folder(folder: &Path, preset: Option<&'static Preset>) -> Self {
        Self { folder: folder.to_path_buf(), file: None, preset }
    }

    /// The folder that a scene or a mod is published to.
    pub fn preset_output(&self) -> Option<PathBuf> {
        self.preset.map(|preset| preset.output_in(&self.folder))
    }

    /// `classes` are those that have a built form in this kind of project.
    pub fn load(
        &self,
        classes: Vec<&'static str>,
        finder: Arc<Finder>,
        complaints: &mut Vec<Diagnostic>,
    ) -> Result<Project> {
        let roots = Roots { finder, ..Roots::new(&self.folder) };
        match &self.file {
            Some(file) => Project::load(file, classes, roots, complaints),
            None => Project::with_defaults(self.preset, classes, roots, complaints),
        }
    }
}

impl Project {
    fn with_defaults(
        preset: Option<&'static Preset>,
        exportable_classes: Vec<&'static str>,
        roots: Roots,
        complaints: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        let folder = roots.project.clone();
        let bases = match preset {
            Some(preset) => (preset.bases)(&folder, &roots.finder, complaints)?,
            None => vec![Base { path: folder.clone(), ..Base::default() }],
        };
        let settings = defaults::settings(&folder, preset, &exportable_classes);
        Ok(Self {
            folder,
            file: None,
            preset,
            exportable_classes,
            bases,
            settings,
            packages: Packages::default(),
            roots,
        })
    }

    fn load(
        file: &Path,
        exportable_classes: Vec<&'static str>,
        mut roots: Roots,
        complaints: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        let folder = roots.project.clone();
        let settings = blk::load(file, &roots, complaints)?.root;
        blk::excuse_misreads(complaints, |misread| is_for_other_tools(&settings, misread.location));
        if settings.block("assets").is_none() {
            return Err(Diagnostic::error("the project file has no `assets{}` block")
                .in_file(file)
                .with_help("name the project's application.blk; `blkbuild init` writes a new one"));
        }
        for mount in &settings.child("mountPoints").blocks {
            if let Some(source) = mount.str("forSource") {
                let path = roots.mounted(source).unwrap_or_else(|| {
                    causes::refuse_windows_root(source).and_then(|()| files::absolute(&files::path_from_text(source)))
                });
                let path = path.map_err(|error| error.at(mount.location_of("forSource")));
                roots.mounts.insert(mount.name.to_string(), path);
            }
        }
        let packages = Packages::new(settings.child("assets").child("export").child("packages"));
        let project = Self {
            folder,
            file: Some(file.to_path_buf()),
            preset: None,
            exportable_classes,
            bases: Vec::new(),
            settings,
            packages,
            roots,
        };
        Ok(Self { bases: project.read_bases()?, ..project })
    }

    fn read_bases(&self) -> Result<Vec<Base>> {
        let mut bases = self.folders_named_by("base")?;
        bases.extend(Base::layers([self.folders_named_by("layer")?, self.folders_named_by("overrides")?].concat()));
        Ok(bases)
    }

    fn folders_named_by(&self, key: &str) -> Result<Vec<Base>> {
        let mut bases = Vec::new();
        for param in self.assets().params_named(key) {
            let Some(written) = param.value.as_str() else { continue };
            let path = self.path(written).map_err(|error| error.at(param.at))?;
            let path = self.find(&path).map_err(|error| error.with_related("named here", param.at))?.unwrap_or(path);
            bases.push(Base { path, at: param.at, is_required: true, ..Base::default() });
        }
        Ok(bases)
    }
}

/// Whether this is the place of an entry of the project file that only the editors or the game read.
fn is_for_other_tools(settings: &Block, place: Option<Location>) -> bool {
    const READ_BY_BUILDS: [&str; 4] = ["assets", "mountPoints", "shaders", super::budgets::BLOCK];
    fn holds(block: &Block, place: Option<Location>) -> bool {
        block.at == place
            || block.params.iter().any(|param| param.at == place)
            || block.blocks.iter().any(|child| holds(child, place))
    }
    let is_foreign = |name: &str| !READ_BY_BUILDS.contains(&name);
    settings.params.iter().any(|param| is_foreign(&param.name) && param.at == place)
        || settings.blocks.iter().any(|block| is_foreign(&block.name) && holds(block, place))
}
