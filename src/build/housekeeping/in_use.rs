//! Which entries of the local cache the last builds use.
//!
//! A build that changes nothing does not write its ledger. So each target has an empty file in `last-built/`, whose
//! time says when it was last built.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{DAY, age, modified};
use crate::build::keys;
use crate::build::ledger::{AssetRecord, Ledger, PackRecord};
use crate::files::Digest;

const FOLDER: &str = "last-built";
/// A target that was not built for this long no longer protects its results.
const RETIRED_AFTER: Duration = DAY.saturating_mul(90);
/// The key of a list of reads holds the platform, which a ledger does not tell, so these are tried. The lists of any
/// other platform count as unused, which costs little: an asset that is up to date needs none.
const USUAL_PLATFORMS: [&str; 5] = ["PC", "iOS", "and", "luavox", "dcl"];

/// The paths of its packs tell a target from all others.
fn marker_of(state_folder: &Path, ledger: &Ledger) -> PathBuf {
    let hash = blake3::Hash::from(keys::digest(&Vec::from_iter(ledger.packs.keys()))).to_hex();
    state_folder.join(FOLDER).join(&hash[..16])
}

/// A failure is ignored: a target without a marker counts as built just now.
pub fn note_built(state_folder: &Path, ledger: &Ledger) {
    let marker = marker_of(state_folder, ledger);
    if ledger.packs.is_empty() || modified(&marker).is_some_and(|time| age(time) < DAY) {
        return;
    }
    let _ = fs::remove_file(&marker);
    let _ = fs::create_dir_all(state_folder.join(FOLDER)).and_then(|()| File::create_new(&marker));
}

/// The keys of results and of lists of reads, each with the time of the latest build that used it.
pub struct InUse(FxHashMap<Digest, SystemTime>);

impl InUse {
    pub fn new(state_folder: &Path, ledgers: &[Ledger]) -> Self {
        let mut in_use = Self(FxHashMap::default());
        for ledger in ledgers {
            let built = modified(&marker_of(state_folder, ledger)).unwrap_or_else(SystemTime::now);
            let is_retired = age(built) > RETIRED_AFTER;
            for pack in ledger.packs.values() {
                for asset in &pack.assets {
                    // No build can make again what was carried over from daBuild's pack.
                    let is_carried = asset.basis.is_none();
                    if is_retired && !is_carried {
                        continue;
                    }
                    in_use.add(asset.key, built);
                    if let Some(first_key) = first_key_of(pack, asset) {
                        in_use.add(first_key, built);
                    }
                }
            }
        }
        in_use
    }

    fn add(&mut self, key: Digest, built: SystemTime) {
        let latest = self.0.entry(key).or_insert(built);
        *latest = built.max(*latest);
    }

    pub fn last_built(&self, key: &Digest) -> Option<SystemTime> {
        self.0.get(key).copied()
    }
}

/// The key of an asset's lists of reads: the one that leads to its result.
fn first_key_of(pack: &PackRecord, asset: &AssetRecord) -> Option<Digest> {
    let basis = asset.basis.as_ref()?;
    let reads = pack.read_lists.get(asset.read_list)?;
    for platform in USUAL_PLATFORMS {
        for name in [None, Some(asset.name.as_str())] {
            let first_key = basis.first_key_for(&asset.class, platform, name);
            if keys::result_key(&first_key, reads) == asset.key {
                return Some(first_key);
            }
        }
    }
    None
}

/// Gives a marker to each ledger that has none, so that it can retire, and removes the markers of no ledger.
pub fn tidy_markers(state_folder: &Path, ledgers: &[Ledger]) {
    let mut wanted = FxHashSet::default();
    for ledger in ledgers {
        let marker = marker_of(state_folder, ledger);
        if !marker.exists() {
            note_built(state_folder, ledger);
        }
        wanted.insert(marker);
    }
    let folder = state_folder.join(FOLDER);
    if folder.is_symlink() {
        return;
    }
    for marker in fs::read_dir(folder).into_iter().flatten().flatten() {
        if !wanted.contains(&marker.path()) {
            let _ = fs::remove_file(marker.path());
        }
    }
}
