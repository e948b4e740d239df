//! What a change does to a project's plan: which assets come and go, and which go elsewhere or are made otherwise.

mod causes;
mod json;
pub mod listing;
mod project;
mod settings;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

pub use causes::{Group, by_cause};
pub use json::as_json;
use listing::ListedAsset;
pub use project::compare_projects;
use settings::Known;

use crate::blk::Name;
use crate::diagnostic::Location;
use crate::plan::{Plan, Steps, Trail};
use crate::scan::AssetId;

#[derive(Default)]
pub struct PlanDiff<'a> {
    pub added: Vec<(AssetId, &'a ListedAsset)>,
    pub removed: Vec<&'a ListedAsset>,
    pub changed: Vec<Change<'a>>,
    pub unchanged: usize,
    /// The settings of `application.blk`. A saved listing has none.
    pub project: Vec<Difference>,
}

pub struct Change<'a> {
    pub id: AssetId,
    pub old: &'a ListedAsset,
    pub new: &'a ListedAsset,
    pub differences: Vec<Difference>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Aspect {
    Class,
    Source,
    Pack,
    Package,
    Setting,
}

/// `None` stands for no pack, the root package, or a setting that is not given.
#[derive(Clone)]
pub struct Difference {
    pub aspect: Aspect,
    /// Of a setting.
    pub key: Option<String>,
    pub old: Option<String>,
    pub new: Option<String>,
    /// The line that decides it now.
    pub at: Option<Location>,
}

impl PlanDiff<'_> {
    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty() && self.changed.is_empty() && self.project.is_empty()
    }
}

/// `new` is the listing of `plan`.
pub fn compare<'a>(old: &'a [ListedAsset], new: &'a [ListedAsset], plan: &Plan<'_>) -> PlanDiff<'a> {
    let earlier = pair_up(old, new, plan);
    let mut is_kept = vec![false; old.len()];
    let mut diff = PlanDiff::default();
    let mut pairs = Vec::new();
    for ((id, asset), position) in plan.scan.assets.ids().zip(new).zip(earlier) {
        match position {
            Some(position) => {
                is_kept[position] = true;
                pairs.push((id, &old[position], asset));
            }
            None => diff.added.push((id, asset)),
        }
    }
    diff.removed = old.iter().zip(is_kept).filter(|(_, is_kept)| !is_kept).map(|(asset, _)| asset).collect();
    let changes = pairs.par_iter().map_init(Known::default, |known, &(id, old, new)| {
        let mut differences = differences(old, new, id, plan);
        // Another class has other keys.
        if old.class.eq_ignore_ascii_case(&new.class) && old.props != new.props {
            differences.extend(known.setting_differences(old, new, &plan.scan.assets[id], plan));
        }
        Change { id, old, new, differences }
    });
    diff.changed = changes.filter(|change| !change.differences.is_empty()).collect();
    diff.unchanged = pairs.len() - diff.changed.len();
    diff
}

/// For each new asset, the position of the old one that it is. Of those left over, two of one name have changed class.
fn pair_up(old: &[ListedAsset], new: &[ListedAsset], plan: &Plan<'_>) -> Vec<Option<usize>> {
    let mut earlier = vec![None; new.len()];
    let mut unpaired: FxHashMap<Name, Vec<usize>> = FxHashMap::default();
    for (position, asset) in old.iter().enumerate() {
        match plan.scan.assets.find(&asset.name, &asset.class).filter(|id| earlier[id.index()].is_none()) {
            Some(id) => earlier[id.index()] = Some(position),
            None => unpaired.entry(asset.name.clone()).or_default().push(position),
        }
    }
    for (asset, slot) in new.iter().zip(&mut earlier).filter(|(_, slot)| slot.is_none()) {
        let Some(namesakes) = unpaired.get_mut(&asset.name) else { continue };
        // A texture and a model of one name have nothing to do with each other, unless one file made both.
        let is_related = |&position: &usize| {
            let other = &old[position];
            other.source == asset.source || is_texture(other) == is_texture(asset)
        };
        *slot = namesakes.iter().position(is_related).map(|at| namesakes.remove(at));
    }
    earlier
}

fn is_texture(asset: &ListedAsset) -> bool {
    asset.class.eq_ignore_ascii_case("tex")
}

/// All but those of settings.
fn differences(old: &ListedAsset, new: &ListedAsset, id: AssetId, plan: &Plan<'_>) -> Vec<Difference> {
    let asset = &plan.scan.assets[id];
    let mut found = Vec::new();
    let mut note = |aspect, old: Option<&str>, new: Option<&str>, at| {
        found.push(Difference { aspect, key: None, old: old.map(String::from), new: new.map(String::from), at });
    };
    if !old.class.eq_ignore_ascii_case(&new.class) {
        note(Aspect::Class, Some(&old.class), Some(&new.class), asset.defined_at());
    }
    if old.source != new.source {
        note(Aspect::Source, Some(&old.source), Some(&new.source), None);
    }
    if old.pack != new.pack {
        let steps = steps_of(plan, id);
        let at = deciding_place(if new.pack.is_some() { &steps.pack } else { &steps.exported });
        note(Aspect::Pack, old.pack.as_deref(), new.pack.as_deref(), at);
    }
    if old.package != new.package {
        let at = deciding_place(&steps_of(plan, id).package);
        note(Aspect::Package, old.package.as_deref(), new.package.as_deref(), at);
    }
    found
}

fn steps_of(plan: &Plan<'_>, id: AssetId) -> Steps {
    let mut steps = Steps::recording();
    // The plan has reported any error.
    let _ = plan.place(&plan.scan.assets[id], &mut steps);
    steps
}

fn deciding_place(trail: &Trail) -> Option<Location> {
    trail.steps().iter().rev().find_map(|(_, at)| *at)
}
