//! The sizes of an earlier build, from its JSON report, for a checkout that did not make that build.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::{GonePack, TargetOutcome};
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
    size: Option<u64>,
    hash: Option<String>,
    assets: Vec<AssetSize>,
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
        let baseline = Self { path: path.clone(), ..saved_json::read(&path, "a JSON report of `blkbuild export`")? };
        if baseline.version > REPORT_VERSION {
            return Err(baseline.refusal(format!("it has version {}, from a later blkbuild", baseline.version)));
        }
        if baseline.dry_run || baseline.partial {
            return Err(baseline.refusal("it is of a dry run or of a part of the project".to_owned()));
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

    /// Replaces all that the outcome says of the previous build.
    pub(super) fn apply(&self, outcome: &mut TargetOutcome, is_full_build: bool) {
        let Some(earlier) = self.sizes_of(&outcome.target) else { return };
        let mut packs: FxHashMap<_, _> =
            earlier.packs.iter().map(|pack| (key(pack.package.as_deref().unwrap_or("*"), &pack.name), pack)).collect();
        let assets = earlier.packs.iter().flat_map(|pack| &pack.assets);
        // An asset that failed that night stayed as it was.
        let assets: FxHashMap<_, _> =
            assets.map(|asset| (key(&asset.name, &asset.class), asset.size.or(asset.previous_size))).collect();
        for pack in &mut outcome.packs {
            let before = packs.remove(&key(pack.package.as_deref().unwrap_or("*"), &pack.name));
            for asset in &mut pack.assets {
                asset.previous_size = assets.get(&key(&asset.name, &asset.class)).copied().flatten();
            }
            pack.previous_size = before.and_then(|before| before.size);
            pack.has_changed = match (before.and_then(|before| before.hash.as_ref()), &pack.hash) {
                (Some(before), Some(now)) => before != now,
                // The first reports had no hashes.
                _ => {
                    pack.previous_size != pack.size
                        || pack.assets.iter().any(|asset| asset.size.is_some() && asset.previous_size != asset.size)
                }
            };
        }
        let gone = packs.into_values().filter(|_| is_full_build).map(|pack| GonePack {
            package: pack.package.clone(),
            path: pack.path.clone(),
            size: pack.size.unwrap_or(0),
        });
        outcome.gone = gone.collect();
        outcome.gone.sort_by(|left, right| left.path.cmp(&right.path));
        outcome.has_baseline = true;
    }
}
