//! Small pictures of textures, decoded from the packs so that they show what the game gets.

use std::cmp::Reverse;
use std::sync::OnceLock;

use base64::Engine;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::build::{AssetOutcome, AssetStatus, TargetOutcome, Workers};
use crate::inspect::{self, Pack};

pub const SIDE: usize = 96;
/// Keeps the page to a few megabytes, and its making to a few seconds.
const MOST_SHOWN: usize = 120;
/// A texture is held as it is stored, unpacked, and split into levels.
const COPIES_IN_FLIGHT: u64 = 3;

pub struct Gallery<'a> {
    /// Each with a `data:` address.
    pub pictures: Vec<(&'a AssetOutcome, String)>,
    pub texture_count: usize,
}

/// The textures that changed come first, then the largest. They are decoded within the build's threads and memory.
pub fn of(target: &TargetOutcome, threads: Option<usize>, memory: Option<u64>) -> Gallery<'_> {
    let is_texture = |asset: &&AssetOutcome| asset.class.eq_ignore_ascii_case("tex") && !asset.name.contains('$');
    let mut textures = Vec::new();
    for pack in target.packs.iter().filter(|pack| pack.size.is_some()) {
        textures.extend(pack.assets.iter().filter(is_texture).map(|asset| (pack.path.as_path(), asset)));
    }
    // `wall$hq` and `wall$tq` count as part of `wall`.
    let mut sizes: FxHashMap<&str, u64> = FxHashMap::default();
    for part in
        target.packs.iter().flat_map(|pack| &pack.assets).filter(|asset| asset.class.eq_ignore_ascii_case("tex"))
    {
        *sizes.entry(part.name.split('$').next().unwrap_or_default()).or_default() += part.size.unwrap_or(0);
    }
    textures.sort_by_key(|(_, asset)| {
        (asset.status == AssetStatus::UpToDate, Reverse(sizes[asset.name.as_str()]), &asset.name)
    });
    let texture_count = textures.len();
    textures.truncate(MOST_SHOWN);

    let mut packs = IndexMap::new();
    for &(path, _) in &textures {
        packs.entry(path).or_insert_with(|| Pack::open(path).ok());
    }
    let pngs = vec![OnceLock::new(); textures.len()];
    let mut jobs = Vec::new();
    for ((path, asset), png) in textures.iter().zip(&pngs) {
        if let Some(pack) = &packs[path] {
            jobs.push((memory_needed(pack, &asset.name), (pack, &asset.name, png)));
        }
    }
    if let Ok(workers) = Workers::new(threads, memory) {
        workers.run_within_budget(jobs, |(pack, name, png)| {
            png.get_or_init(|| inspect::thumbnails(pack, &[name], SIDE).pop().flatten());
        });
    }
    let mut pictures = Vec::new();
    for ((_, asset), png) in textures.into_iter().zip(pngs) {
        if let Some(png) = png.into_inner().flatten() {
            pictures.push((asset, data_address(&png)));
        }
    }
    Gallery { pictures, texture_count }
}

fn memory_needed(pack: &Pack, name: &str) -> u64 {
    let entry = pack.entries.iter().find(|entry| entry.name.eq_ignore_ascii_case(name));
    let Some(header) = entry.and_then(|entry| entry.header()) else { return 0 };
    // A difference is small, and unfolds to the size of its base.
    let top_level = header.shape().map_or(0, |shape| shape.level_size()) as u64;
    COPIES_IN_FLIGHT * top_level.max(header.unpacked_size.into())
}

fn data_address(png: &[u8]) -> String {
    format!("data:image/png;base64,{}", base64::engine::general_purpose::STANDARD.encode(png))
}
