//! The record of the last build of one target. It saves look-ups and explains rebuilds; losing it costs only those.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::keys::Basis;
use super::publish::Published;
use crate::blk::{Block, Name, binary};
use crate::cache;
use crate::classes::Read;
use crate::diagnostic::Result;
use crate::files::Digest;
use crate::project::Target;
use crate::scan::Asset;

const FOLDER: &str = "builds";

/// Files are named by their path from the project folder, so a moved checkout keeps its record.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Ledger {
    pub packs: BTreeMap<String, PackRecord>,
    /// Indexes and description files.
    pub side_files: BTreeMap<String, Published>,
    /// Those that had packs and an index. `None` is the root.
    pub packages: BTreeMap<Option<Name>, PackageRecord>,
    /// Each asset's pack and position, made when an asset is first missed at its old place.
    #[serde(skip)]
    places: OnceLock<FxHashMap<(Name, Name), (String, usize)>>,
}

/// Lets a package be cleaned after it has lost all its packs, or its index has changed its name or form.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PackageRecord {
    pub folder: String,
    /// Its packs and side files.
    pub outputs: BTreeSet<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PackRecord {
    pub published: Published,
    pub assets: Vec<AssetRecord>,
    /// Most assets of a pack read the same things, so each list is stored once.
    pub read_lists: Vec<Vec<Read>>,
    /// As binary BLK, by hash.
    pub settings: BTreeMap<Digest, Vec<u8>>,
    /// The shared cache that is known to hold all of its assets.
    pub shared_with: Option<Digest>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AssetRecord {
    pub name: Name,
    pub class: Name,
    /// `None` for an asset that was carried over, and so is never up to date.
    pub basis: Option<Basis>,
    pub read_list: usize,
    pub key: Digest,
    pub size: u64,
    pub has_warnings: bool,
    pub description: Option<Vec<u8>>,
}

/// How an asset was last built.
#[derive(Clone, Copy)]
pub struct Previous<'a> {
    pub record: &'a AssetRecord,
    pack: &'a PackRecord,
}

impl<'a> Previous<'a> {
    pub fn reads(self) -> &'a [Read] {
        self.pack.read_lists.get(self.record.read_list).map_or(&[], Vec::as_slice)
    }

    pub fn settings(self) -> Option<Block> {
        let bytes = self.pack.settings.get(&self.record.basis.as_ref()?.settings)?;
        Some(binary::read(bytes).ok()?.root)
    }
}

impl Ledger {
    fn path(state_folder: &Path, target: &Target) -> PathBuf {
        // Platforms and profiles differ by case, and file names may not.
        let hash = blake3::hash(target.to_string().as_bytes()).to_hex();
        state_folder.join(FOLDER).join(&hash[..16])
    }

    pub fn load(state_folder: &Path, target: &Target) -> Self {
        cache::load_record(&Self::path(state_folder, target)).unwrap_or_default()
    }

    /// Those of every target that was ever built.
    pub fn load_all(state_folder: &Path) -> Vec<Self> {
        let files = std::fs::read_dir(state_folder.join(FOLDER)).into_iter().flatten().flatten();
        files.filter_map(|file| cache::load_record(&file.path())).collect()
    }

    pub fn save(&self, state_folder: &Path, target: &Target) -> Result<()> {
        cache::save_record(&Self::path(state_folder, target), self)
    }

    /// Takes in what a run wrote, and returns whether that changed anything. After a run that saw every pack,
    /// `all_packs` names them, and whatever else is recorded is dropped.
    pub fn update(
        &mut self,
        packs: Vec<(String, PackRecord)>,
        side_files: BTreeMap<String, Published>,
        packages: BTreeMap<Option<Name>, PackageRecord>,
        all_packs: Option<BTreeSet<String>>,
    ) -> bool {
        let before = (self.packs.len(), self.side_files.clone(), self.packages.clone());
        if let Some(all_packs) = all_packs {
            self.packs.retain(|path, _| all_packs.contains(path));
            self.side_files.clear();
            self.packages.clear();
        }
        let has_other_packs = !packs.is_empty() || self.packs.len() != before.0;
        self.packs.extend(packs);
        self.side_files.extend(side_files);
        self.packages.extend(packages);
        has_other_packs || self.side_files != before.1 || self.packages != before.2
    }

    /// Looks first at `position` in `pack`, where an asset nearly always still is.
    pub fn previous<'a>(
        &'a self,
        asset: &Asset,
        pack: Option<&'a PackRecord>,
        position: usize,
    ) -> Option<Previous<'a>> {
        let at = |pack: &'a PackRecord, position: usize| Some(Previous { record: pack.assets.get(position)?, pack });
        let is_it =
            |previous: &Previous<'_>| previous.record.name == asset.name && previous.record.class == asset.class;
        pack.and_then(|pack| at(pack, position)).filter(is_it).or_else(|| {
            let (path, position) = self.places().get(&(asset.name.clone(), asset.class.clone()))?;
            at(self.packs.get(path)?, *position)
        })
    }

    fn places(&self) -> &FxHashMap<(Name, Name), (String, usize)> {
        self.places.get_or_init(|| {
            let places = self.packs.iter().flat_map(|(path, pack)| {
                let assets = pack.assets.iter().enumerate();
                assets
                    .map(move |(position, asset)| ((asset.name.clone(), asset.class.clone()), (path.clone(), position)))
            });
            places.collect()
        })
    }
}
