//! The assets of one side of a comparison: those of a plan, or of a saved `list --json`.

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;

use crate::blk::{Block, Name};
use crate::diagnostic::Result;
use crate::formats::saved_json;
use crate::plan::Plan;
use crate::text::readable;

/// Its texts are as JSON shows them, so that both kinds of side agree.
#[derive(Deserialize)]
pub struct ListedAsset {
    pub name: Name,
    pub class: Name,
    pub source: String,
    pub pack: Option<Name>,
    pub package: Option<Name>,
    pub props: Arc<Block>,
}

/// In the order of the plan's assets.
pub fn of_plan(plan: &Plan<'_>) -> Vec<ListedAsset> {
    let shown = |name: &Name| Name::from(readable(name));
    let mut listed = Vec::with_capacity(plan.scan.assets.as_slice().len());
    for (id, asset) in plan.scan.assets.iter() {
        let placement = plan.placement(id);
        let source = plan.scan.shown_source(asset);
        listed.push(ListedAsset {
            name: shown(&asset.name),
            class: shown(&asset.class),
            source: if source.is_ascii() { source } else { readable(&source).into_owned() },
            pack: placement.pack.as_ref().map(shown),
            package: placement.package.as_ref().map(shown),
            props: asset.props.clone(),
        });
    }
    listed
}

pub fn read_saved(path: &Path) -> Result<Vec<ListedAsset>> {
    saved_json::read(path, "the output of `blkbuild list --json`")
        .map_err(|error| error.with_help("save one with `blkbuild list --json > before.json`"))
}
