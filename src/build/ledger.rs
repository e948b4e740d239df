//! The record of the last build of one target. It saves look-ups and explains rebuilds; losing it costs only those.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::keys::Basis;
use super::stage::Written;
use crate::blk::{Block, Name, binary};
use crate::cache;
use crate::classes::Read;
use crate::diagnostic::Result;
use crate::files::{self, Digest};
use crate::plan::Plan;
use crate::scan::Asset;

const FOLDER: &str = "builds";

/// Files are named by their path from the project folder, so a moved checkout keeps its record.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Ledger {
    pub packs: BTreeMap<String, PackRecord>,
    /// Indexes and description files.
    pub side_files: BTreeMap<String, Written>,
    /// Only in a ledger that is older than the record of ownership, which then takes this over. `None` is the root.
    pub packages: BTreeMap<Option<Name>, PackageRecord>,
    /// Each asset's pack and position, made when an asset is first missed at its old place.
    #[serde(skip)]
    places: OnceLock<FxHashMap<(Name, Name), (String, usize)>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PackageRecord {
    pub folder: String,
    /// Its packs and side files.
    pub outputs: BTreeSet<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PackRecord {
    pub written: Written,
    pub assets: Vec<AssetRecord>,
    /// Most assets of a pack read the same things, so each list is stored once.
    pub read_lists: Vec<Vec<Read>>,
    /// The settings of its assets as binary BLK, by their hashes.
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

/// What one run changes in the ledger.
#[derive(Default)]
pub struct Update {
    pub packs: Vec<(String, PackRecord)>,
    pub dropped_packs: BTreeSet<String>,
    pub side_files: BTreeMap<String, Written>,
    pub has_all_side_files: bool,
}

/// How an asset was last built.
#[derive(Clone, Copy)]
pub struct Previous<'a> {
    pub record: &'a AssetRecord,
    pub pack: &'a PackRecord,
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
    /// Platforms and profiles differ by case, and file names may not.
    fn path_named(state_folder: &Path, name: &str) -> PathBuf {
        state_folder.join(FOLDER).join(&blake3::hash(name.as_bytes()).to_hex()[..16])
    }

    /// Project files and checkouts that share a state folder each have their own.
    fn path(state_folder: &Path, plan: &Plan<'_>) -> PathBuf {
        let project = plan.project;
        let is_usual = |file: &&PathBuf| {
            state_folder.starts_with(&project.folder)
                && file.file_name().is_some_and(|name| name.eq_ignore_ascii_case("application.blk"))
        };
        match project.file.as_ref().filter(|file| !is_usual(file)) {
            Some(file) => {
                Self::path_named(state_folder, &format!("{} {}", plan.target, files::relative_text(file, state_folder)))
            }
            None => Self::path_named(state_folder, &plan.target.to_string()),
        }
    }

    /// A project file with no ledger of its own starts from the target's, which was once the only one.
    pub fn load(state_folder: &Path, plan: &Plan<'_>) -> Self {
        let of_target = || cache::load_record(&Self::path_named(state_folder, &plan.target.to_string()));
        cache::load_record(&Self::path(state_folder, plan)).or_else(of_target).unwrap_or_default()
    }

    /// Those of every target that was ever built.
    pub fn load_all(state_folder: &Path) -> Vec<Self> {
        let files = std::fs::read_dir(state_folder.join(FOLDER)).into_iter().flatten().flatten();
        files.filter_map(|file| cache::load_record(&file.path())).collect()
    }

    pub fn save(&self, state_folder: &Path, plan: &Plan<'_>) -> Result<()> {
        cache::save_record(&Self::path(state_folder, plan), self)
    }

    /// Takes in what a run wrote, and returns whether that changed anything.
    pub fn update(&mut self, update: Update) -> bool {
        let old_pack_count = self.packs.len();
        let old_side_files = self.side_files.clone();
        self.packs.retain(|name, _| !update.dropped_packs.contains(name));
        if update.has_all_side_files {
            self.side_files.clear();
        }
        let has_other_packs = !update.packs.is_empty() || self.packs.len() != old_pack_count;
        self.packs.extend(update.packs);
        self.side_files.extend(update.side_files);
        self.packages.clear();
        has_other_packs || self.side_files != old_side_files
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
