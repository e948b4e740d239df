//! daBuild's command line.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::build::Scope;
use crate::plan::PackKind;
use crate::project::Target;
use crate::text::strip_prefix_folded;

pub const USAGE: &str = "\
Usage: blkbuild dabuild [FLAGS] application.blk [PACK...]

  -target:CODE              a platform; may be repeated [default: PC]
  -profile:NAME             a profile
  -packs_re:PATTERN         the packs whose name holds the pattern
  -asset:NAME               the pack that holds this asset
  -package:NAME             only this package; * is the root
  -package_and_deps:NAME    only this package and those it depends on
  -only_res, -only_tex      only .grp, or only .dxp.bin
  -only_vromfs              build nothing, and rewrite the pack lists
  -rebuild                  export everything again
  -rebuild:CLASS            export this class again
  -rebuildAsset:NAME        export this asset again
  -dry_run                  build, but write nothing
  -e                        delete a pack that fails
  -jobs:N                   use N threads [default: one per core]
  -patch_build              write changed packs to the patch folder
  -validate_pkg[:strict]    check references and packages first
  -build:NAME[:FILE]        export one asset and no pack; FILE * is NAME.CLASS.bin or NAME.dds
  -buildFast                with -build: draft quality
  -showProps:NAME, -showRefs:NAME, -showDeps:NAME
                            print an asset's properties, references or source files
  -dumpExpVer               print each exporter's version and class id
  -maintenance:list, -maintenance:listProps:CLASS
                            print the packs and their assets
  -maintenance:checkRefs    report references that name no asset
  -maintenance:listExtraPack, -maintenance:delExtraPack
                            print the packs on disk that no asset goes to
  -maintenance:only         do not build afterwards
  -q, -nopbar, -q0, -Q      print less

Accepted, with nothing to do here: -keep_building_after_error (always so), -sharedNm, -sharedNm+, -sharedNm-,
-show_warn, -quiet, -noeh, -progress_shm:NAME, -maintenance:listExtraTex, -maintenance:delExtraTex.

BLKBUILD_CACHE, BLKBUILD_CACHE_READ_ONLY and BLKBUILD_KEEP_FOREIGN stand for the options of `blkbuild export`.

Example:
  blkbuild dabuild application.blk -target:PC -only_tex";

/// What to print of one asset.
#[derive(Clone, Copy)]
pub enum Show {
    Props,
    References,
    Files,
}

#[derive(Default)]
pub struct Flags {
    pub project: Option<PathBuf>,
    pub packs: Vec<String>,
    pub platforms: Vec<String>,
    pub profile: Option<String>,
    pub patterns: Vec<String>,
    pub assets: Vec<String>,
    pub packages: Vec<String>,
    pub packages_with_dependencies: Vec<String>,
    pub kind: Option<PackKind>,
    pub only_index: bool,
    pub rebuild: bool,
    pub rebuilt_classes: Vec<String>,
    pub rebuilt_assets: Vec<String>,
    pub dry_run: bool,
    pub erase_failed: bool,
    pub jobs: Option<usize>,
    pub patch: bool,
    pub validation: Option<Scope>,
    /// Each as `NAME` or `NAME:FILE`.
    pub single_builds: Vec<String>,
    pub fast: bool,
    pub shown: Vec<(Show, String)>,
    pub dump_versions: bool,
    pub list: bool,
    pub classes_listed_with_props: Vec<String>,
    pub check_references: bool,
    pub list_extra_packs: bool,
    pub only_maintenance: bool,
    pub is_quiet: bool,
    pub has_no_bar: bool,
    pub help: bool,
}

impl Flags {
    pub fn parse(arguments: &[OsString]) -> Result<Self, String> {
        let mut flags = Self::default();
        for argument in arguments {
            let text = crate::files::name_as_text(argument);
            match text.strip_prefix('-') {
                Some(flag) => flags.take(flag).map_err(|problem| format!("`{text}`: {problem}"))?,
                None if flags.project.is_none() => flags.project = Some(crate::files::path_from_text(&text)),
                None => flags.packs.push(text.into_owned()),
            }
        }
        Ok(flags)
    }

    fn take(&mut self, flag: &str) -> Result<(), String> {
        match (flag, flag.to_ascii_lowercase().as_str()) {
            ("q", _) => self.is_quiet = true,
            ("Q", _) | (_, "q0") => (self.is_quiet, self.has_no_bar) = (true, true),
            (_, "nopbar") => self.has_no_bar = true,
            (_, "only_res") => self.kind = Some(PackKind::Resources),
            (_, "only_tex") => self.kind = Some(PackKind::Textures),
            (_, "only_vromfs") => self.only_index = true,
            (_, "rebuild") => self.rebuild = true,
            (_, "dry_run") => self.dry_run = true,
            (_, "e") => self.erase_failed = true,
            (_, "patch_build") => self.patch = true,
            (_, "validate_pkg") => self.validation = self.validation.or(Some(Scope::Exported)),
            (_, "validate_pkg:strict") => self.validation = Some(Scope::Strict),
            (_, "buildfast") => self.fast = true,
            (_, "dumpexpver") => self.dump_versions = true,
            (_, "maintenance:list") => self.list = true,
            (_, "maintenance:checkrefs") => self.check_references = true,
            (_, "maintenance:listextrapack" | "maintenance:delextrapack") => self.list_extra_packs = true,
            (_, "maintenance:only") => self.only_maintenance = true,
            (_, "help" | "-help" | "h") => self.help = true,
            (
                _,
                "keep_building_after_error" | "sharednm" | "sharednm+" | "sharednm-" | "show_warn" | "quiet" | "noeh",
            ) => {}
            (_, "maintenance:listextratex" | "maintenance:delextratex") => {}
            _ => return self.take_with_value(flag),
        }
        Ok(())
    }

    fn take_with_value(&mut self, flag: &str) -> Result<(), String> {
        let unknown = || "daBuild has no such flag".to_owned();
        if let Some(class) = strip_prefix_folded(flag, "maintenance:listProps:") {
            self.classes_listed_with_props.push(class.to_owned());
            return Ok(());
        }
        let (name, value) = flag.split_once(':').ok_or_else(unknown)?;
        let value = value.to_owned();
        match name.to_ascii_lowercase().as_str() {
            "target" => self.platforms.push(Target::parse_platform(&value)?),
            "profile" => self.profile = (!value.is_empty()).then(|| Target::parse_profile(&value)).transpose()?,
            "packs_re" => self.patterns.push(value),
            "asset" => self.assets.push(value),
            "package" => self.packages.push(value),
            "package_and_deps" => self.packages_with_dependencies.push(value),
            "rebuild" => self.rebuilt_classes.push(value),
            "rebuildasset" => self.rebuilt_assets.push(value),
            // Scripts pass a variable that may be empty or 0, which daBuild takes as its default.
            "jobs" if matches!(value.as_str(), "" | "0") => self.jobs = None,
            "jobs" => self.jobs = Some(value.parse().map_err(|_| "this is not a number of jobs")?),
            "build" => self.single_builds.push(value),
            "showprops" => self.shown.push((Show::Props, value)),
            "showrefs" => self.shown.push((Show::References, value)),
            "showdeps" => self.shown.push((Show::Files, value)),
            "progress_shm" => {}
            _ => return Err(unknown()),
        }
        Ok(())
    }

    /// Whether something is to be done with the scan before any pack is built, or in place of that.
    pub fn has_queries(&self) -> bool {
        self.validation.is_some() || self.check_references || self.list_extra_packs || self.builds_no_pack()
    }

    pub fn builds_no_pack(&self) -> bool {
        self.list || self.only_maintenance || !self.shown.is_empty() || !self.single_builds.is_empty()
    }
}
