//! Groups the textures that are made from one picture: a texture, its `$hq` and `$tq` parts, and its differences.
//!
//! The packs on disk count as well as the plan, since a part that the plan has dropped still disagrees with a new picture.

use std::path::Path;

use rustc_hash::FxHashMap;

use crate::build::old_packs::StoredName;
use crate::build::target::TargetBuild;
use crate::scan;

/// A chain of difference textures is never this long, but a faulty one may be a cycle.
const MAX_BASE_TEXTURES: usize = 8;

#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub name: &'a str,
    /// The place of its pack.
    pub pack: &'a Path,
    /// The positions of its pack in the plan, and of itself in that pack. `None` if it is only on disk.
    pub planned_at: Option<(usize, usize)>,
    /// Positions in [`Families::all`]: its family by the `baseTex` of the plan, and by that of the packs on disk.
    pub families: [usize; 2],
}

#[derive(Default)]
pub struct Family<'a> {
    pub parts: Vec<Part<'a>>,
    /// Whether the game has any part of it today.
    pub is_on_disk: bool,
}

#[derive(Default)]
pub struct Families<'a> {
    pub all: Vec<Family<'a>>,
    by_pack: FxHashMap<&'a Path, Vec<Part<'a>>>,
}

/// Each texture's base, both without their `$` endings and in lower case.
type Bases = FxHashMap<String, String>;

fn stem(name: &str) -> String {
    scan::base_name(name).to_ascii_lowercase()
}

fn first_of_chain(name: &str, bases: &Bases) -> String {
    let mut first = stem(name);
    for _ in 0..MAX_BASE_TEXTURES {
        let Some(base) = bases.get(&first) else { break };
        first.clone_from(base);
    }
    first
}

impl<'a> Families<'a> {
    pub fn new(build: &'a TargetBuild<'a>) -> Self {
        let plan = build.world.plan;
        let old_packs = build.old_packs();
        let mut planned_bases = Bases::default();
        let mut old_bases = Bases::default();
        let mut parts = Vec::new();
        for (index, (pack, place)) in plan.packs.iter().zip(&build.destinations.places).enumerate() {
            for (position, &id) in pack.assets.iter().enumerate() {
                let asset = &plan.scan.assets[id];
                if asset.is_texture() {
                    planned_bases.extend(asset.props.str("baseTex").map(|base| (stem(&asset.name), stem(base))));
                    let is_on_disk = !old_packs.holders(&StoredName::of(asset)).is_empty();
                    parts.push((asset.name.as_str(), place.path.as_path(), Some((index, position)), is_on_disk));
                }
            }
        }
        for (place, pack) in &old_packs.packs {
            for (name, asset) in pack.assets.iter().filter(|(name, _)| name.is_texture()) {
                let base = asset.as_ref().and_then(|asset| asset.base_texture());
                old_bases.extend(base.map(|base| (stem(name.text()), stem(base))));
                if !build.exports_texture(name.text()) {
                    parts.push((name.text(), place, None, true));
                }
            }
        }

        let mut numbers = FxHashMap::default();
        let mut grouped = Self::default();
        for (name, pack, planned_at, is_on_disk) in parts {
            let families = [&planned_bases, &old_bases].map(|bases| {
                *numbers.entry(first_of_chain(name, bases)).or_insert_with(|| {
                    grouped.all.push(Family::default());
                    grouped.all.len() - 1
                })
            });
            let part = Part { name, pack, planned_at, families };
            grouped.by_pack.entry(pack).or_default().push(part);
            for number in families {
                grouped.all[number].parts.push(part);
                grouped.all[number].is_on_disk |= is_on_disk;
            }
        }
        grouped
    }

    pub fn parts_in(&self, pack: &Path) -> &[Part<'a>] {
        self.by_pack.get(pack).map_or(&[], Vec::as_slice)
    }
}
