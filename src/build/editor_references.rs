//! The references of composits, which only the level editor follows.

use super::attribution;
use crate::blk::Param;
use crate::classes::World;
use crate::classes::editor_classes::{self, COMPOSIT, Mention};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Severity};
use crate::plan::Resolved;
use crate::scan::AssetId;

/// A finding for each node of a composit that names no asset.
pub fn broken(world: &World<'_>, is_wanted: impl Fn(AssetId) -> bool, severity: Severity) -> Vec<Diagnostic> {
    let composits = world.plan.scan.assets.iter().filter(|(_, asset)| asset.class.eq_ignore_ascii_case(COMPOSIT));
    let found = composits.filter(|&(id, _)| is_wanted(id)).map(|(id, asset)| {
        let names = editor_classes::composit_nodes(&asset.props);
        (
            id,
            names.into_iter().filter_map(|name| Some(error_if_missing(world, name)?.with_severity(severity))).collect(),
        )
    });
    attribution::grouped(world, found)
}

fn error_if_missing(world: &World<'_>, param: &Param) -> Option<Diagnostic> {
    let written = param.value.as_str()?;
    let exists = |(name, class): &Mention| match class {
        Some(class) => !matches!(world.plan.resolve(name, class), Resolved::Missing),
        None => !world.classes_of(name).is_empty(),
    };
    if editor_classes::readings(written).iter().any(exists) {
        return None;
    }
    let error = Diagnostic::error(format!("a node names `{written}`, and there is no such asset"));
    Some(error.with_code(Code::BrokenReference).at(param.at).with_help("correct the name, or add the asset"))
}
