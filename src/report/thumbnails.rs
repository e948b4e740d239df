//! Small pictures of textures, decoded from the packs so that they show what the game gets.

use std::cmp::Reverse;

use base64::Engine;
use indexmap::IndexMap;
use rayon::prelude::*;

use crate::build::{AssetOutcome, AssetStatus, TargetOutcome, Workers};
use crate::inspect::{self, Pack};

pub const SIDE: usize = 96;
/// Keeps the page to a few megabytes, and its making to a few seconds.
const MOST_SHOWN: usize = 120;

pub struct Gallery<'a> {
    /// Each with a `data:` address.
    pub pictures: Vec<(&'a AssetOutcome, String)>,
    pub texture_count: usize,
}

/// The textures that changed come first, then the largest.
pub fn of(target: &TargetOutcome) -> Gallery<'_> {
    let is_texture = |asset: &&AssetOutcome| asset.class.eq_ignore_ascii_case("tex") && !asset.name.contains('$');
    let packs = target.packs.iter().filter(|pack| pack.size.is_some());
    let mut textures: Vec<_> =
        packs.flat_map(|pack| pack.assets.iter().filter(is_texture).map(move |asset| (pack, asset))).collect();
    let rank = |asset: &AssetOutcome| (asset.status == AssetStatus::UpToDate, Reverse(asset.size), asset.name.clone());
    textures.sort_by_cached_key(|(_, asset)| rank(asset));
    let mut by_pack: IndexMap<_, Vec<_>> = IndexMap::new();
    textures.iter().take(MOST_SHOWN).for_each(|&(pack, asset)| by_pack.entry(&pack.path).or_default().push(asset));
    let decode = |(path, assets): (&std::path::PathBuf, Vec<_>)| {
        let names: Vec<_> = assets.iter().map(|asset: &&AssetOutcome| asset.name.as_str()).collect();
        let pictures = Pack::open(path).map(|pack| inspect::thumbnails(&pack, &names, SIDE)).unwrap_or_default();
        assets.into_iter().zip(pictures).filter_map(|(asset, png)| Some((asset, data_address(&png?))))
    };
    let decode_all = || Vec::from_iter(by_pack).into_par_iter().flat_map_iter(decode).collect();
    let mut pictures: Vec<_> = Workers::new(None, None).map(|workers| workers.run(decode_all)).unwrap_or_default();
    pictures.sort_by_cached_key(|(asset, _)| rank(asset));
    Gallery { pictures, texture_count: textures.len() }
}

fn data_address(png: &[u8]) -> String {
    format!("data:image/png;base64,{}", base64::engine::general_purpose::STANDARD.encode(png))
}
