//! A difference of plans as JSON. Keys may be added, but none is renamed or removed.

use std::borrow::Cow;
use std::path::Path;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::listing::ListedAsset;
use super::{Aspect, Difference, PlanDiff};
use crate::diagnostic::Location;
use crate::text::readable;

#[derive(Serialize)]
pub struct DiffJson<'a> {
    added: Vec<AssetJson<'a>>,
    removed: Vec<AssetJson<'a>>,
    changed: Vec<AssetJson<'a>>,
    unchanged: usize,
    project: Vec<DifferenceJson<'a>>,
}

#[derive(Serialize)]
struct AssetJson<'a> {
    name: &'a str,
    class: &'a str,
    source: &'a str,
    exported: bool,
    pack: Option<&'a str>,
    package: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    changes: Vec<DifferenceJson<'a>>,
}

#[derive(Serialize)]
struct DifferenceJson<'a> {
    what: Aspect,
    key: Option<&'a str>,
    old: Option<Cow<'a, str>>,
    new: Option<Cow<'a, str>>,
    at: Option<Rc<str>>,
}

/// `root` is the folder from which places count.
pub fn as_json<'a>(diff: &'a PlanDiff<'_>, root: &Path) -> DiffJson<'a> {
    // Thousands of changes have one place.
    let mut places: FxHashMap<Location, Rc<str>> = FxHashMap::default();
    let mut difference = |difference: &'a Difference| DifferenceJson {
        what: difference.aspect,
        key: difference.key.as_deref(),
        old: difference.old.as_deref().map(readable),
        new: difference.new.as_deref().map(readable),
        at: difference.at.map(|at| places.entry(at).or_insert_with(|| at.relative_to(root).into()).clone()),
    };
    let mut changed = Vec::new();
    for change in &diff.changed {
        changed
            .push(AssetJson { changes: change.differences.iter().map(&mut difference).collect(), ..asset(change.new) });
    }
    DiffJson {
        added: diff.added.iter().map(|(_, each)| asset(each)).collect(),
        removed: diff.removed.iter().map(|each| asset(each)).collect(),
        changed,
        unchanged: diff.unchanged,
        project: diff.project.iter().map(difference).collect(),
    }
}

fn asset(asset: &ListedAsset) -> AssetJson<'_> {
    AssetJson {
        name: &asset.name,
        class: &asset.class,
        source: &asset.source,
        exported: asset.pack.is_some(),
        pack: asset.pack.as_deref(),
        package: asset.package.as_deref(),
        changes: Vec::new(),
    }
}
