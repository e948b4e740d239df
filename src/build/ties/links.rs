//! Finds the pairs of packs between which an asset has moved, or a reference has come or gone.

use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::FxHashMap;

use crate::build::old_packs::StoredName;
use crate::build::pack_job::PackJob;
use crate::build::target::TargetBuild;
use crate::classes::{Answer, Question, Read};
use crate::plan::Resolved;

/// Each pack's place, with those of the packs that it is linked to and why.
#[derive(Default)]
pub struct Links<'a>(FxHashMap<&'a Path, BTreeMap<&'a Path, String>>);

/// The name and class of each asset that an exporter looked up and found.
fn targets(reads: &[Read]) -> impl Iterator<Item = (&str, &str)> {
    let found = reads.iter().filter(|read| read.query.question == Question::Name && read.answer != Answer::Absent);
    found.filter_map(|read| read.query.subject.as_ref()).map(|(name, class)| (name.as_str(), class.as_str()))
}

impl<'a> Links<'a> {
    pub fn new(build: &'a TargetBuild<'a>) -> Self {
        let plan = build.world.plan;
        let old_packs = build.old_packs();
        let mut links = Self::default();
        for (pack, place) in plan.packs.iter().zip(&build.destinations.places) {
            for asset in pack.assets.iter().map(|&id| &plan.scan.assets[id]) {
                for holder in old_packs.changeable_holders(&StoredName::of(asset)) {
                    links.add(&place.path, holder, || format!("`{}` moved between them", asset.name));
                }
            }
        }
        // A pack that stays as it is goes on needing what it referred to.
        for (place, pack) in &old_packs.packs {
            let read_lists = build.record_of(&pack.file).into_iter().flat_map(|record| &record.read_lists);
            for (name, class) in read_lists.flat_map(|reads| targets(reads)) {
                if !matches!(plan.resolve(name, class), Resolved::Own(_)) && !pack.is_only_released {
                    for holder in old_packs.changeable_holders(&StoredName::of_class(name, class)) {
                        links.add(place, holder, || format!("one refers to `{name}`, which is leaving the other"));
                    }
                }
            }
        }
        links
    }

    /// Links a pack to those that are to get the assets which its own now refer to, and did not before.
    pub fn add_new_references(&mut self, build: &'a TargetBuild<'a>, job: &PackJob<'a>) {
        let plan = build.world.plan;
        for item in &job.items {
            let Some(previous) = item.previous.filter(|previous| previous.reads() != item.reads()) else { continue };
            for (name, class) in targets(item.reads()) {
                let Resolved::Own(target) = plan.resolve(name, class) else { continue };
                let is_missing = build.old_packs().holders(&StoredName::of_class(name, class)).is_empty();
                if is_missing
                    && !targets(previous.reads()).any(|earlier| earlier == (name, class))
                    && let Some(theirs) = build.place_of(target)
                {
                    self.add(&job.place.path, theirs, || format!("one refers to `{name}`, which is new in the other"));
                }
            }
        }
    }

    fn add(&mut self, one: &'a Path, other: &'a Path, why: impl Fn() -> String) {
        if one != other {
            self.0.entry(one).or_default().entry(other).or_insert_with(&why);
            self.0.entry(other).or_default().entry(one).or_insert_with(&why);
        }
    }

    /// The packs that this one is linked to, each with the reason.
    pub fn of(&self, pack: &Path) -> impl Iterator<Item = (&'a Path, &str)> + use<'a, '_> {
        self.0.get(pack).into_iter().flatten().map(|(&other, why)| (other, why.as_str()))
    }
}
