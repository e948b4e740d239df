//! Where each pack of a plan goes on disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::{index, publish};
use crate::blk::Name;
use crate::diagnostic::{Diagnostic, Result, shown_path};
use crate::files;
use crate::formats::pack_list::PackList;
use crate::plan::{Pack, PackKind, Plan};
use crate::project::{Index, PackageLayout, PresetKind};

/// The engine's patch tool knows only these names.
const PATCH_FOLDER: &str = "patch";
const PATCH_ARCHIVE: &str = "grp_hdr.vromfs.bin";
const PATCH_LIST: &str = "respacks.blk";
pub const PATCH_BASE_KEY: &str = "base_grpHdr_md5";

pub struct Package {
    /// With a patch, that of the patch folder.
    pub layout: PackageLayout,
    pub patch: Option<Patch>,
}

/// A patch that was started for the released build now on disk.
pub struct Patch {
    released_folder: PathBuf,
    pub base_md5: String,
}

/// Where one pack goes.
pub struct Place<'a> {
    pub package: &'a Package,
    /// As the pack list gives it.
    pub listed: String,
    pub path: PathBuf,
    /// The released copy, which a patch leaves alone.
    pub released: Option<PathBuf>,
    pub format: PackFormat,
}

#[derive(Clone, Copy, Debug, serde::Serialize)]
pub enum PackFormat {
    Resources {
        version: u32,
    },
    Textures {
        version: u32,
    },
    /// A folder of `.ddsx` files.
    SeparateTextures,
    /// A folder of whatever files the assets make.
    Files,
    /// A folder of files named by their hashes, with their manifest and entity. The time is in milliseconds.
    Scene {
        timestamp: u64,
    },
}

/// The packages of a plan. The root is always among them.
pub struct Destinations {
    pub packages: BTreeMap<Option<Name>, Package>,
    folders: Vec<PathBuf>,
}

impl Destinations {
    /// After an error, some packs have no place.
    pub fn new(plan: &Plan<'_>, may_patch: bool, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let mut packages = BTreeMap::new();
        let mut names: Vec<_> = [&None].into_iter().chain(plan.packs.iter().map(|pack| &pack.package)).collect();
        names.dedup();
        for name in names {
            match Package::new(plan, name.as_deref(), may_patch) {
                Ok(package) => drop(packages.insert(name.clone(), package)),
                Err(error) => diagnostics.push(error),
            }
        }
        let mut destinations = Self { packages, folders: Vec::new() };
        let mut owners = FxHashMap::default();
        for pack in plan.packs.iter().filter(|pack| destinations.packages.contains_key(&pack.package)) {
            let place = destinations.place(plan, pack);
            let path = place.and_then(|place| place.package.layout.refuse_links(&place.path).map(|()| place.path));
            let Ok(path) = path.map_err(|error| diagnostics.push(error)) else { continue };
            if let Some(other) = owners.insert(files::folded(&path), pack) {
                diagnostics.push(collision(&path, [other, pack], plan));
            }
            destinations.folders.extend(path.parent().map(Path::to_path_buf));
        }
        let indexes = destinations.packages.values().filter_map(|package| package.layout.index.path()?.parent());
        destinations.folders.extend(indexes.map(Path::to_path_buf));
        destinations.folders.sort();
        destinations.folders.dedup();
        destinations
    }

    pub fn place(&self, plan: &Plan<'_>, pack: &Pack) -> Result<Place<'_>> {
        let package = &self.packages[&pack.package];
        let defined_at = || pack.assets.first().and_then(|&id| plan.scan.assets[id].defined_at());
        let listed = package.layout.listed_path(&pack.name, pack.kind == PackKind::Textures);
        let listed = listed.map_err(|error| error.at(defined_at()))?;
        let released = package.patch.as_ref().map(|patch| files::join(&patch.released_folder, &listed));
        let path = files::join(&package.layout.folder, &listed);
        Ok(Place { package, path, released, listed, format: pack_format(plan, pack.kind)? })
    }

    /// Every folder that gets a pack or an index.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.folders.iter().map(PathBuf::as_path)
    }
}

fn collision(path: &Path, packs: [&Pack; 2], plan: &Plan<'_>) -> Diagnostic {
    let [first, second] =
        packs.map(|pack| format!("`{}` of package `{}`", pack.name, pack.package.as_deref().unwrap_or("*")));
    let path = shown_path(path, &plan.project.folder);
    Diagnostic::error(format!("the packs {first} and {second} would both be written to {path}"))
        .at(plan.project.export().child("destination").at)
        .with_help("rename one of them, or give the packages different folders")
}

fn pack_format(plan: &Plan<'_>, kind: PackKind) -> Result<PackFormat> {
    let build = plan.project.build();
    let version = |key: &str| match build.int(key).unwrap_or(3) {
        version @ (2 | 3) => Ok(version as u32),
        other => Err(Diagnostic::error(format!("`{key}` is {other}, but the pack versions are 2 and 3"))
            .at(build.location_of(key))),
    };
    Ok(match kind {
        _ if plan.project.preset.is_some_and(|preset| preset.kind == PresetKind::Decentraland) => {
            PackFormat::Scene { timestamp: super::manifest::timestamp()? }
        }
        _ if plan.project.preset.is_some() => PackFormat::Files,
        PackKind::Resources => PackFormat::Resources { version: version("writeGameResPackVer")? },
        PackKind::Textures if plan.project.export().bool("buildTexSeparate") == Some(true) => {
            PackFormat::SeparateTextures
        }
        PackKind::Textures => PackFormat::Textures { version: version("writeDdsxTexPackVer")? },
    })
}

impl Package {
    pub fn new(plan: &Plan<'_>, name: Option<&str>, may_patch: bool) -> Result<Self> {
        let released = plan.project.layout(&plan.target, name)?;
        let patched = may_patch.then(|| Self::patched(&released, &plan.project.folder)).flatten();
        Ok(patched.unwrap_or(Self { layout: released, patch: None }))
    }

    /// `None` unless the patch folder holds an index that names the released one by its hash.
    fn patched(released: &PackageLayout, project_folder: &Path) -> Option<Self> {
        let from_project = files::relative_text(&released.folder, project_folder);
        let (first, rest) = from_project.split_once('/').unwrap_or((&from_project, ""));
        let folder = files::join(project_folder, &format!("{first}/{PATCH_FOLDER}/{rest}"));
        let (own_prefix, headers) = match &released.index {
            Index::Archive { prefix, headers, .. } => (prefix.as_str(), *headers),
            _ => ("", true),
        };
        let base_md5 = publish::md5_of(&released.folder.join(PATCH_ARCHIVE)).ok()?;
        let is_started =
            |list: PackList| list.options.str(PATCH_BASE_KEY).is_some_and(|md5| md5.eq_ignore_ascii_case(&base_md5));
        let archive = |prefix: &str| Index::Archive {
            path: folder.join(PATCH_ARCHIVE),
            prefix: prefix.to_owned(),
            list_name: PATCH_LIST.to_owned(),
            headers,
        };
        let index =
            ["", own_prefix].map(archive).into_iter().find(|index| index::read(index).is_some_and(is_started))?;
        let mut layout = released.clone();
        (layout.folder, layout.index) = (folder, index);
        Some(Self { layout, patch: Some(Patch { released_folder: released.folder.clone(), base_md5 }) })
    }

    pub fn released_folder(&self) -> &PathBuf {
        self.patch.as_ref().map_or(&self.layout.folder, |patch| &patch.released_folder)
    }
}
