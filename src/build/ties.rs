//! Packs that must change together: those between which an asset has moved, and those that hold parts of one texture.
//!
//! If only one of them changed, the game would lack the asset, have it twice, or show two pictures for one texture.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::old_packs::StoredName;
use super::pack_job::PackJob;
use super::target::TargetBuild;
use super::{PackStatus, Reason, Rebuild};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, shown_path};
use crate::plan::Plan;
use crate::scan::{Asset, AssetId};

/// A chain of difference textures is never this long, but a faulty one may be a cycle.
const MAX_BASE_TEXTURES: usize = 8;

/// One asset of the plan.
#[derive(Clone, Copy)]
struct Part {
    pack: usize,
    position: usize,
    id: AssetId,
}

pub struct Ties<'a> {
    build: &'a TargetBuild<'a>,
    /// Each pack with those that it gave an asset to or took one from, and the asset's name.
    moves: FxHashMap<&'a Path, BTreeMap<&'a Path, &'a str>>,
    /// The textures that are made from one another, by [`family_name`].
    families: FxHashMap<String, Vec<Part>>,
    planned: FxHashMap<&'a Path, usize>,
}

/// The same for a texture, its `$hq` and `$tq` parts, and the textures that are stored as differences from it.
fn family_name(plan: &Plan<'_>, texture: &Asset) -> String {
    let mut first = texture;
    for _ in 0..MAX_BASE_TEXTURES {
        let original = plan.scan.assets.find(first.base_name(), &first.class).map_or(first, |id| &plan.scan.assets[id]);
        let base = original.props.str("baseTex").and_then(|name| plan.scan.assets.find(name, &first.class));
        let Some(base) = base else { break };
        first = &plan.scan.assets[base];
    }
    first.base_name().to_ascii_lowercase()
}

impl<'a> Ties<'a> {
    pub fn new(build: &'a TargetBuild<'a>) -> Self {
        let plan = build.world.plan;
        let mut ties =
            Self { build, moves: FxHashMap::default(), families: FxHashMap::default(), planned: FxHashMap::default() };
        for (index, (pack, place)) in plan.packs.iter().zip(&build.destinations.places).enumerate() {
            let here = place.path.as_path();
            ties.planned.insert(here, index);
            for (position, &id) in pack.assets.iter().enumerate() {
                let asset = &plan.scan.assets[id];
                for holder in build.old_packs().holders(&StoredName::of(asset)).iter().filter(|holder| *holder != here)
                {
                    ties.moves.entry(here).or_default().entry(holder).or_insert(&asset.name);
                    ties.moves.entry(holder).or_default().entry(here).or_insert(&asset.name);
                }
                if asset.is_texture() {
                    ties.families.entry(family_name(plan, asset)).or_default().push(Part { pack: index, position, id });
                }
            }
        }
        ties
    }

    fn path(&self, pack: usize) -> &'a Path {
        &self.build.destinations.places[pack].path
    }

    fn shown(&self, path: &Path) -> String {
        shown_path(path, &self.build.world.plan.project.folder)
    }

    fn moves_of(&self, pack: &Path) -> impl Iterator<Item = (&'a Path, &'a str)> {
        self.moves.get(pack).into_iter().flatten().map(|(&other, &name)| (other, name))
    }

    fn is_on_disk(&self, id: AssetId) -> bool {
        !self.build.old_packs().holders(&StoredName::of(self.build.world.asset(id))).is_empty()
    }

    /// Every part of a texture, unless they were given before.
    fn take_family(&self, id: AssetId, taken: &mut FxHashSet<String>) -> &[Part] {
        let asset = self.build.world.asset(id);
        if !asset.is_texture() {
            return &[];
        }
        let name = family_name(self.build.world.plan, asset);
        let parts = self.families.get(&name).map_or(&[][..], Vec::as_slice);
        if taken.insert(name) { parts } else { &[] }
    }

    /// Adds to the jobs of a partial build those that are tied to them. Gives the old packs that the moves have emptied.
    pub fn widen(&self, jobs: &mut Vec<PackJob<'a>>) -> BTreeSet<&'a Path> {
        let mut queue: VecDeque<_> = jobs.iter().map(|job| self.path(job.index)).collect();
        let selected: FxHashSet<_> = queue.iter().copied().collect();
        let mut joined = selected.clone();
        let mut surveyed: BTreeMap<_, _> = jobs.drain(..).map(|job| (job.index, job)).collect();
        let survey = |index| PackJob::survey(self.build, index, &Rebuild::default());
        let mut taken = FxHashSet::default();
        while let Some(path) = queue.pop_front() {
            let mut tied: Vec<_> = (self.moves_of(path))
                .map(|(other, name)| (other, format!("`{name}` moved between it and {}", self.shown(path))))
                .collect();
            let job = self.planned.get(path).map(|index| &surveyed[index]);
            // What was asked for is made whole. Beyond that only parts that would disagree count, or the one pack of
            // thumbnails would draw in the whole project.
            let is_selected = selected.contains(path);
            let changed =
                job.iter().flat_map(|job| job.items.iter().filter(|item| is_selected || !job.holds_current(item)));
            for id in changed.map(|item| item.id).collect::<Vec<_>>() {
                for part in self.take_family(id, &mut taken) {
                    let other = surveyed.entry(part.pack).or_insert_with(|| survey(part.pack));
                    if !other.holds_current(&other.items[part.position]) && (is_selected || self.is_on_disk(part.id)) {
                        let name = &self.build.world.asset(id).name;
                        tied.push((self.path(part.pack), format!("it holds another part of `{name}`")));
                    }
                }
            }
            for (other, why) in tied {
                if !joined.insert(other) {
                    continue;
                }
                queue.push_back(other);
                if let Some(&index) = self.planned.get(other) {
                    surveyed.entry(index).or_insert_with(|| survey(index)).joined_because = Some(Reason::new(why));
                }
            }
        }
        jobs.extend(surveyed.into_values().filter(|job| joined.contains(self.path(job.index))));
        joined.into_iter().filter(|path| !self.planned.contains_key(path)).collect()
    }

    /// Keeps as they are the packs that are tied to one that failed, and takes such packs out of `emptied`.
    pub fn hold_back(&self, jobs: &mut [PackJob<'_>], emptied: &mut BTreeSet<&Path>) -> Vec<Diagnostic> {
        let job_at: FxHashMap<_, _> = jobs.iter().enumerate().map(|(at, job)| (self.path(job.index), at)).collect();
        let failed = jobs.iter().filter(|job| job.status == PackStatus::Failed);
        let mut queue: VecDeque<_> = failed.map(|job| self.path(job.index)).collect();
        let mut taken = FxHashSet::default();
        let mut warnings = Vec::new();
        while let Some(path) = queue.pop_front() {
            let mut tied: Vec<_> =
                self.moves_of(path).map(|(other, name)| (other, format!("`{name}` moved between it and"))).collect();
            if let Some(&at) = job_at.get(path) {
                jobs[at].has_moves = !tied.is_empty();
                let job = &jobs[at];
                for item in job.items.iter().filter(|item| !job.holds_current(item) && self.is_on_disk(item.id)) {
                    for part in self.take_family(item.id, &mut taken) {
                        let other = job_at.get(self.path(part.pack)).map(|&at| &jobs[at]);
                        if other.is_some_and(|other| !other.holds_current(&other.items[part.position])) {
                            let name = &self.build.world.asset(part.id).name;
                            tied.push((self.path(part.pack), format!("another part of `{name}` is in")));
                        }
                    }
                }
            }
            for (other, why) in tied {
                match job_at.get(other).map(|&at| &mut jobs[at]) {
                    Some(job) if job.would_change() => job.keep_old_file(),
                    None if emptied.remove(other) => {}
                    _ => continue,
                }
                queue.push_back(other);
                let message =
                    format!("this pack stays as it was, since {why} {}, which was not written", self.shown(path));
                warnings.push(Diagnostic::warning(message).in_file(other).with_code(Code::HeldBack));
            }
        }
        warnings
    }
}
