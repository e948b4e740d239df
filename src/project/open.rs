//! Finds a project and loads it.

use std::path::{Path, PathBuf};

use super::{Base, Packages, Preset, PresetKind, Project, TargetRequest, defaults, presets};
use crate::blk::{self, Roots};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::files;

const PROJECT_FILE: &str = "application.blk";

impl Project {
    /// Opens an `application.blk`, or the nearest project in or above a folder, or else the folder by itself.
    /// If a platform is asked for, only a project of its kind counts.
    pub fn open(path: &Path, request: &TargetRequest, complaints: &mut Vec<Diagnostic>) -> Result<Self> {
        let missing = || {
            Diagnostic::error("there is no such project")
                .in_file(path)
                .with_help("name an application.blk, or a folder of assets")
        };
        let path = files::find(&files::absolute(path)?)?.ok_or_else(missing)?;
        let is_marker =
            path.is_file() && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
        if !path.is_dir() && !is_marker {
            return Self::load(&path, complaints);
        }
        let start = path.ancestors().nth(usize::from(is_marker)).unwrap_or(&path);
        let wanted = request.platforms.first().map(|platform| Preset::for_platform(platform).map(|preset| preset.kind));
        for folder in start.ancestors() {
            if let Some(file) = files::find(&folder.join(PROJECT_FILE))?.filter(|_| wanted.flatten().is_none()) {
                return Self::load(&file, complaints);
            }
            let mut presets =
                presets::PRESETS.into_iter().filter(|preset| wanted.is_none_or(|kind| kind == Some(preset.kind)));
            if let Some(preset) = presets.find(|preset| (preset.is_at)(folder)) {
                return Self::with_defaults(folder, Some(preset), complaints);
            }
        }
        let wants_mods = wanted.is_none_or(|kind| kind == Some(PresetKind::LuaVox));
        if let Some(folder) = presets::luavox::folder_of_mods(start).filter(|_| wants_mods) {
            return Self::with_defaults(folder, Some(&presets::luavox::PRESET), complaints);
        }
        Self::with_defaults(
            start,
            request.platforms.first().and_then(|platform| Preset::for_platform(platform)),
            complaints,
        )
    }

    fn with_defaults(folder: &Path, preset: Option<&'static Preset>, complaints: &mut Vec<Diagnostic>) -> Result<Self> {
        let itself = || Ok(vec![Base { path: folder.to_path_buf(), at: None, layer: 0 }]);
        let bases = preset.map_or_else(itself, |preset| (preset.bases)(folder, complaints))?;
        let settings = defaults::settings(folder, preset);
        let packages = Packages::default();
        Ok(Self {
            folder: folder.to_path_buf(),
            file: None,
            preset,
            bases,
            settings,
            packages,
            roots: Roots::new(folder),
        })
    }

    fn load(file: &Path, complaints: &mut Vec<Diagnostic>) -> Result<Self> {
        let folder = file.parent().unwrap_or(file).to_path_buf();
        let mut roots = Roots::new(&folder);
        let settings = blk::load(file, &roots, complaints)?.root;
        if settings.block("assets").is_none() {
            return Err(Diagnostic::error("the project file has no `assets{}` block")
                .in_file(file)
                .with_help("name the project's application.blk; `blkbuild init` writes a new one"));
        }
        for mount in &settings.child("mountPoints").blocks {
            if let Some(source) = mount.str("forSource") {
                let path = roots.mounted(source).unwrap_or_else(|| files::absolute(&files::path_from_text(source)));
                roots
                    .mounts
                    .push((mount.name.to_string(), path.map_err(|error| error.at(mount.location_of("forSource")))));
            }
        }
        let packages = Packages::new(settings.child("assets").child("export").child("packages"));
        let project =
            Self { folder, file: Some(file.to_path_buf()), preset: None, bases: Vec::new(), settings, packages, roots };
        Ok(Self { bases: project.read_bases()?, ..project })
    }

    fn read_bases(&self) -> Result<Vec<Base>> {
        let folders = |key: &str| -> Result<Vec<(PathBuf, Option<Location>)>> {
            let resolve = |written: &str| self.path(written).and_then(|path| Ok(self.find(&path)?.unwrap_or(path)));
            let named = self.assets().params_named(key).filter_map(|param| Some((param.value.as_str()?, param.at)));
            named.map(|(written, at)| Ok((resolve(written).map_err(|error| error.at(at))?, at))).collect()
        };
        let bases = folders("base")?.into_iter().map(|(path, at)| Base { path, at, layer: 0 });
        Ok(bases.chain(Base::layers([folders("layer")?, folders("overrides")?].concat())).collect())
    }
}
