//! `application.blk` as typed settings, or the defaults that stand in for it.

mod base;
pub mod budgets;
mod defaults;
mod layout;
mod open;
mod packages;
mod policy;
mod presets;
mod target;

use std::path::{Path, PathBuf};

pub use base::Base;
pub use layout::{Index, PackageLayout};
pub use open::Site;
pub use packages::Packages;
pub use policy::Policy;
pub use presets::decentraland::{ENTITY_ID_FILE, MANIFEST_FILE};
pub use presets::{IgnoreRules, Preset, PresetKind};
pub use target::{KNOWN_PLATFORMS, Target, TargetRequest};

use crate::blk::{Block, Name, Roots};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Result, causes};
use crate::{files, text};

const DEFAULT_PLATFORM: &str = "PC";

/// A loaded project. Its paths are absolute.
#[derive(Debug)]
pub struct Project {
    /// The folder that the project's paths count from.
    pub folder: PathBuf,
    /// `None` for a preset or a bare folder, which are built with the embedded defaults.
    pub file: Option<PathBuf>,
    pub preset: Option<&'static Preset>,
    /// The classes that have a built form in this kind of project.
    pub exportable_classes: Vec<&'static str>,
    /// In the order of the scan.
    pub bases: Vec<Base>,
    pub settings: Block,
    pub packages: Packages,
    pub roots: Roots,
}

impl Project {
    /// Each platform that was asked for, once; or else the project's own.
    pub fn targets(&self, request: &TargetRequest) -> Vec<Target> {
        let mut platforms: indexmap::IndexSet<_> = request.platforms.iter().map(String::as_str).collect();
        if platforms.is_empty() {
            platforms.insert(self.preset.map_or(DEFAULT_PLATFORM, |preset| preset.platform));
        }
        platforms
            .iter()
            .map(|&platform| Target { platform: platform.to_owned(), profile: request.profile.clone() })
            .collect()
    }

    /// The target that each key of `destination{}` names.
    pub fn targets_with_destination(&self) -> impl Iterator<Item = Target> {
        self.export().child("destination").params.iter().map(|key| Target::from_key(&key.name))
    }

    /// Those that have a destination, with or without a profile.
    pub fn platforms(&self) -> Vec<String> {
        let platforms: indexmap::IndexSet<_> = self.targets_with_destination().map(|target| target.platform).collect();
        platforms.into_iter().collect()
    }

    pub fn policy(&self) -> &'static Policy {
        self.preset.map_or(&policy::DAGOR, |preset| &preset.policy)
    }

    /// `assets{}`.
    pub fn assets(&self) -> &Block {
        self.settings.child("assets")
    }

    /// `assets{ export{} }`.
    pub fn export(&self) -> &Block {
        self.assets().child("export")
    }

    /// `assets{ build{} }`.
    pub fn build(&self) -> &Block {
        self.assets().child("build")
    }

    /// A path from the settings. It counts from the project folder even with a leading `/`, or starts with a mount.
    pub fn path(&self, written: &str) -> Result<PathBuf> {
        causes::refuse_windows_root(written)?;
        let written = written.trim_matches(' ');
        self.roots.mounted(written).unwrap_or_else(|| Ok(files::join_unless_share(&self.folder, written)))
    }

    /// Finds an input of the project. See [`files::Finder::find`].
    pub fn find(&self, path: &Path) -> Result<Option<PathBuf>> {
        self.roots.finder.find(path)
    }

    /// Where blkbuild keeps its own state: the cache, the lock and the record of the last build.
    pub fn state_folder(&self) -> Result<PathBuf> {
        if self.file.is_none() {
            return Ok(self.folder.join(defaults::CACHE_FOLDER));
        }
        let cache = self.path(self.export().str("cache").unwrap_or("develop/.cache"));
        let cache = cache.and_then(|cache| files::find_or_extend(&cache));
        Ok(cache.map_err(|error| error.or_code(Code::Cache).at(self.export().location_of("cache")))?.join("blkbuild"))
    }

    /// Folders that the scan must not enter, because blkbuild itself fills them.
    pub fn unscanned_folders(&self) -> Vec<PathBuf> {
        let output = match self.preset {
            // A scene may have a `build/` of its own, which is published.
            Some(preset) if preset.kind == PresetKind::Decentraland => self.preset_output(),
            _ => self.file.is_none().then(|| self.folder.join(defaults::OUTPUT_FOLDER)),
        };
        self.state_folder().into_iter().chain(output).collect()
    }

    /// The folder that a scene or a mod is published to.
    pub fn preset_output(&self) -> Option<PathBuf> {
        self.preset.map(|preset| preset.output_in(&self.folder))
    }

    pub fn has_built_form(&self, class: &str) -> bool {
        self.exportable_classes.iter().any(|built| built.eq_ignore_ascii_case(class))
    }

    /// A class as the project spells it, if the project has it. A bare folder has every class.
    pub fn class(&self, name: &str) -> Option<Name> {
        let declared = self.assets().child("types").strings("type").find(|class| class.eq_ignore_ascii_case(name));
        declared.or((self.file.is_none() && !name.is_empty()).then_some(name)).map(Name::from)
    }

    /// The error for a class that [`Self::class`] does not know.
    pub fn unknown_class(&self, name: &str) -> Diagnostic {
        let help = match text::nearest(name, self.assets().child("types").strings("type")) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => format!("add `type:t=\"{name}\"` to `assets{{ types{{}} }}` in application.blk"),
        };
        Diagnostic::error(format!("the project has no class `{name}`")).with_help(help)
    }

    /// What is wrong with the export settings. None of it matters to the scan.
    pub fn export_complaints(&self) -> Vec<Diagnostic> {
        let listed = self
            .export()
            .child("types")
            .params_named("type")
            .filter_map(|param| Some((param.value.as_str()?, param.at)));
        let unknown = listed.filter(|(class, _)| self.class(class).is_none());
        let mut errors = unknown.map(|(class, at)| self.unknown_class(class).at(at)).collect();
        budgets::read(self, &mut errors);
        errors
    }

    /// Those without a fault. [`Self::export_complaints`] has the others.
    pub fn budgets(&self) -> Vec<budgets::Budget> {
        budgets::read(self, &mut Vec::new())
    }

    /// The settings of the target's profile. Empty without a profile, or for one enabled by a plain switch.
    pub fn profile(&self, target: &Target) -> &Block {
        target.profile.as_ref().map_or(Block::empty(), |profile| self.export().child("profiles").child(profile))
    }

    /// Fails if the target's platform is for another kind of project, or its profile is not enabled.
    pub fn check_target(&self, target: &Target) -> Result<()> {
        Target::parse_platform(&target.platform).map_err(Diagnostic::error)?;
        target.profile.as_deref().map(Target::parse_profile).transpose().map_err(Diagnostic::error)?;
        if Preset::for_platform(&target.platform).map(|preset| preset.kind) != self.preset.map(|preset| preset.kind) {
            let error = Diagnostic::error(format!("the platform `{}` is for another kind of project", target.platform));
            return Err(error.with_help("build each kind of project in a run of its own"));
        }
        let profiles = self.export().child("profiles");
        match &target.profile {
            Some(profile) if profiles.bool(profile) != Some(true) && profiles.block(profile).is_none() => {
                Err(Diagnostic::error(format!("the profile `{profile}` is not enabled"))
                    .at(profiles.at.or(self.export().at).or(self.settings.at))
                    .with_help(format!(
                        "add `{profile}{{}}` to `assets{{ export{{ profiles{{}} }} }}` in application.blk"
                    )))
            }
            _ => Ok(()),
        }
    }
}
