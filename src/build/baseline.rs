//! The sizes of an earlier build, from its JSON report, for a checkout that did not make that build.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::{DroppedAsset, GonePack, PackOutcome, TargetOutcome};
use crate::blk::Name;
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Result};
use crate::files;
use crate::formats::saved_json;
use crate::project::Target;
use crate::text::readable;

pub const REPORT_VERSION: u32 = 1;

#[derive(Debug, Deserialize)]
pub struct Baseline {
    #[serde(skip)]
    pub path: PathBuf,
    version: u32,
    dry_run: bool,
    #[serde(default)]
    partial: bool,
    #[serde(default)]
    draft: bool,
    targets: Vec<TargetSizes>,
}

#[derive(Debug, Deserialize)]
struct TargetSizes {
    platform: String,
    profile: Option<String>,
    packs: Vec<PackSizes>,
}

#[derive(Debug, Deserialize)]
struct PackSizes {
    name: String,
    package: Option<Name>,
    path: String,
    status: String,
    size: Option<u64>,
    previous_size: Option<u64>,
    hash: Option<String>,
    previous_hash: Option<String>,
    assets: Vec<AssetSize>,
}

impl PackSizes {
    /// A pack that failed that night stayed as it was the night before.
    fn undo_failure(&mut self) {
        if self.status != "failed" {
            return;
        }
        self.size = self.previous_size;
        self.hash = self.previous_hash.take();
        for asset in &mut self.assets {
            asset.size = asset.previous_size;
        }
    }

    fn differs_from(&self, now: &PackOutcome) -> bool {
        if let (Some(before), Some(now)) = (&self.hash, &now.hash) {
            return before != now;
        }
        // The first reports had no hashes.
        self.size != now.size
            || now.assets.iter().any(|asset| asset.size.is_some() && asset.previous_size != asset.size)
    }
}

#[derive(Debug, Deserialize)]
struct AssetSize {
    name: String,
    class: String,
    size: Option<u64>,
    previous_size: Option<u64>,
}

fn key(first: &str, second: &str) -> (String, String) {
    (readable(first).to_ascii_lowercase(), readable(second).to_ascii_lowercase())
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Self> {
        let path = files::absolute(path)?;
        let mut baseline =
            Self { path: path.clone(), ..saved_json::read(&path, "a JSON report of `blkbuild export`")? };
        baseline.targets.iter_mut().flat_map(|target| &mut target.packs).for_each(PackSizes::undo_failure);
        if baseline.version > REPORT_VERSION {
            return Err(baseline.refusal(format!("it has version {}, from a later blkbuild", baseline.version)));
        }
        if baseline.dry_run || baseline.partial || baseline.draft {
            return Err(baseline.refusal("it is of a dry run, a draft or a part of the project".to_owned()));
        }
        let sizes = baseline.targets.iter().flat_map(|target| &target.packs).filter_map(|pack| pack.size);
        if sizes.into_iter().try_fold(0_i64, i64::checked_add_unsigned).is_none() {
            return Err(baseline.refusal("its sizes are damaged".to_owned()));
        }
        Ok(baseline)
    }

    fn refusal(&self, why: String) -> Diagnostic {
        Diagnostic::error(format!("this report cannot be the baseline: {why}"))
            .with_code(Code::BadArgument)
            .in_file(&self.path)
            .with_help("name the `--report FILE.json` of a whole build of the same target, or leave out --baseline")
    }

    fn sizes_of(&self, wanted: &Target) -> Option<&TargetSizes> {
        self.targets.iter().find(|target| target.platform == wanted.platform && target.profile == wanted.profile)
    }

    pub(super) fn check_has(&self, wanted: &Target) -> Result<()> {
        if self.sizes_of(wanted).is_some() {
            return Ok(());
        }
        let spelled = |sizes: &TargetSizes| Target { platform: sizes.platform.clone(), profile: sizes.profile.clone() };
        let held: Vec<_> = self.targets.iter().map(|sizes| spelled(sizes).to_string()).collect();
        let held = if held.is_empty() { "no build".to_owned() } else { held.join(", ") };
        Err(self.refusal(format!("it has {held}, and nothing for {wanted}")))
    }

    /// Replaces all that the outcome says of the previous build. `root` is the project's folder.
    pub(super) fn apply(&self, outcome: &mut TargetOutcome, root: &Path, is_full_build: bool) {
        let Some(earlier) = self.sizes_of(&outcome.target) else { return };
        let mut packs: FxHashMap<_, _> =
            earlier.packs.iter().map(|pack| (key(pack.package.as_deref().unwrap_or("*"), &pack.name), pack)).collect();
        let assets = earlier.packs.iter().flat_map(|pack| &pack.assets);
        let assets: FxHashMap<_, _> =
            assets.map(|asset| (key(&asset.name, &asset.class), asset.size.or(asset.previous_size))).collect();
        for pack in &mut outcome.packs {
            let before = packs.remove(&key(pack.package.as_deref().unwrap_or("*"), &pack.name));
            for asset in &mut pack.assets {
                asset.previous_size = assets.get(&key(&asset.name, &asset.class)).copied().flatten();
            }
            pack.previous_size = before.and_then(|before| before.size);
            pack.previous_hash = before.and_then(|before| before.hash.clone());
            pack.has_changed = before.is_none_or(|before| before.differs_from(pack));
        }
        outcome.has_baseline = true;
        if !is_full_build {
            return;
        }
        for pack in packs.into_values() {
            let size = pack.size.unwrap_or(0);
            outcome.gone.push(GonePack { package: pack.package.clone(), path: pack.path.clone(), size });
        }
        outcome.gone.sort_by(|left, right| left.path.cmp(&right.path));
        outcome.dropped_assets = earlier.assets_missing_from(outcome, root);
    }
}

impl TargetSizes {
    fn assets_missing_from(&self, outcome: &TargetOutcome, root: &Path) -> Vec<DroppedAsset> {
        let assets = outcome.packs.iter().flat_map(|pack| &pack.assets);
        let present: FxHashSet<_> = assets.map(|asset| key(&asset.name, &asset.class)).collect();
        let mut missing = Vec::new();
        for pack in &self.packs {
            for asset in pack.assets.iter().filter(|asset| !present.contains(&key(&asset.name, &asset.class))) {
                let path = files::clean(&root.join(files::path_from_text(&pack.path)));
                missing.push(DroppedAsset { name: Name::new(&asset.name), class: Name::new(&asset.class), pack: path });
            }
        }
        missing
    }
}
