//! Which assets the packs on disk hold, read from their own heads, whoever wrote them.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::item::ResultHead;
use crate::blk::Name;
use crate::classes::Form;
use crate::diagnostic::{Diagnostic, Result, ensure};
use crate::files;
use crate::formats::dxp;
use crate::formats::pack_head::{self, Contents};
use crate::output::{self, Destinations, Survey};
use crate::plan::{PackKind, Plan};
use crate::scan::Asset;

/// An asset's name as the game tells assets apart: by kind, and in lower case.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StoredName(PackKind, String);

impl StoredName {
    pub fn of(asset: &Asset) -> Self {
        Self(PackKind::of(asset), asset.name.to_ascii_lowercase().into())
    }

    pub fn of_class(name: &str, class: &str) -> Self {
        let kind = if class.eq_ignore_ascii_case("tex") { PackKind::Textures } else { PackKind::Resources };
        Self(kind, name.to_ascii_lowercase())
    }

    pub fn of_resource(name: &str) -> Self {
        Self(PackKind::Resources, name.to_ascii_lowercase())
    }

    pub fn is_texture(&self) -> bool {
        self.0 == PackKind::Textures
    }

    pub fn text(&self) -> &str {
        &self.1
    }
}

/// One asset of a pack on disk.
pub struct OldAsset {
    pub head: ResultHead,
    bytes: Range<u64>,
}

pub struct OldPack {
    /// In a patch build it may be the released copy.
    pub file: PathBuf,
    pub package: Option<Name>,
    /// In a patch build: whether it is a pack of the release that no asset goes to any more, and so cannot change.
    pub is_only_released: bool,
    /// Empty if the pack is damaged. A separate texture has only its name.
    pub assets: FxHashMap<StoredName, Option<OldAsset>>,
}

pub struct OldPacks {
    /// By the place where each is written or deleted.
    pub packs: BTreeMap<PathBuf, OldPack>,
    holders: FxHashMap<StoredName, Vec<PathBuf>>,
}

impl OldPacks {
    pub fn read(plan: &Plan<'_>, destinations: &Destinations, survey: &Survey) -> Self {
        let mut packs = BTreeMap::new();
        let read = |file: &Path, package: &Option<Name>| OldPack {
            file: file.to_path_buf(),
            package: package.clone(),
            is_only_released: false,
            assets: assets_in(file).unwrap_or_default(),
        };
        // With one pack nothing can move.
        if !plan.project.policy().has_one_pack {
            for (pack, place) in plan.packs.iter().zip(&destinations.places) {
                if let Some(file) = place.file_in_use() {
                    packs.insert(place.path.clone(), read(file, &pack.package));
                }
            }
            for (path, package) in &survey.unplanned_packs {
                packs.insert(path.clone(), read(path, package));
            }
            for (path, package) in survey.unplanned_released_packs(destinations) {
                packs.insert(path.clone(), OldPack { is_only_released: true, ..read(&path, package) });
            }
        }
        let mut holders: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (place, pack) in &packs {
            for name in pack.assets.keys() {
                holders.entry(name.clone()).or_default().push(place.clone());
            }
        }
        Self { packs, holders }
    }

    /// The places of the packs that hold an asset.
    pub fn holders(&self, name: &StoredName) -> &[PathBuf] {
        self.holders.get(name).map_or(&[], Vec::as_slice)
    }

    /// Like [`Self::holders`], without the packs of a release that a patch cannot change.
    pub fn changeable_holders(&self, name: &StoredName) -> impl Iterator<Item = &Path> + use<'_> {
        self.holders(name).iter().filter(|place| !self.packs[*place].is_only_released).map(PathBuf::as_path)
    }
}

impl OldAsset {
    pub fn base_texture(&self) -> Option<&str> {
        let Form::Texture { name_tail, .. } = &self.head.form else { return None };
        dxp::base_in_fields(name_tail.split_once('?')?.1)
    }
}

impl OldPack {
    pub fn bytes_of(&self, asset: &OldAsset) -> Result<Vec<u8>> {
        let size = asset.bytes.end - asset.bytes.start;
        let mut data = Vec::new();
        let mut read = |mut file: File| {
            file.seek(SeekFrom::Start(asset.bytes.start))?;
            file.take(size).read_to_end(&mut data)
        };
        let length =
            files::open(&self.file).and_then(&mut read).map_err(|error| Diagnostic::error(error.to_string()))?;
        ensure!(length as u64 == size, "it is cut short");
        Ok(data)
    }
}

pub fn names_in(pack: &Path) -> impl Iterator<Item = StoredName> + use<> {
    assets_in(pack).unwrap_or_default().into_keys()
}

fn assets_in(path: &Path) -> Result<FxHashMap<StoredName, Option<OldAsset>>> {
    let mut assets = FxHashMap::default();
    if path.is_dir() {
        for file in output::separate_textures(path) {
            let name = files::name_as_text(file.file_stem().unwrap_or_default());
            assets.insert(StoredName(PackKind::Textures, name.to_ascii_lowercase()), None);
        }
        return Ok(assets);
    }
    let old_asset = |form, references, bytes| {
        Some(OldAsset {
            head: ResultHead { form, references, warnings: Vec::new(), warning_details: Vec::new() },
            bytes,
        })
    };
    match pack_head::read_contents(path)? {
        Contents::Textures(textures) => {
            for texture in textures {
                let form = Form::Texture { name_tail: texture.name_tail, ddsx_header: texture.header };
                let name = StoredName(PackKind::Textures, texture.name.to_ascii_lowercase());
                assets.insert(name, old_asset(form, Vec::new(), texture.bytes));
            }
        }
        Contents::Resources(resources) => {
            for resource in resources {
                let form = Form::Resource { class_id: resource.class_id, description: None };
                assets.insert(
                    StoredName::of_resource(&resource.name),
                    old_asset(form, resource.references, resource.bytes),
                );
            }
        }
    }
    Ok(assets)
}
