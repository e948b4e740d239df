//! The references of composits, which only the level editor follows.

use super::attribution;
use crate::blk::{Block, Param};
use crate::classes::World;
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Severity};
use crate::plan::Resolved;
use crate::scan::AssetId;
use crate::text;

const CLASS: &str = "composit";

/// A finding for each node of a composit that names no asset.
pub fn broken(world: &World<'_>, is_wanted: impl Fn(AssetId) -> bool, severity: Severity) -> Vec<Diagnostic> {
    let composits = world.plan.scan.assets.iter().filter(|(_, asset)| asset.class.eq_ignore_ascii_case(CLASS));
    let found = composits.filter(|&(id, _)| is_wanted(id)).map(|(id, asset)| {
        let mut names = Vec::new();
        collect_names(&asset.props, &mut names);
        (id, names.into_iter().filter_map(|name| Some(judge(world, name)?.with_severity(severity))).collect())
    });
    attribution::grouped(world, found)
}

fn collect_names<'a>(block: &'a Block, names: &mut Vec<&'a Param>) {
    for node in block.blocks_named("node") {
        names.extend(node.params_named("name"));
        names.extend(node.blocks_named("ent").filter_map(|choice| choice.param("name")));
        collect_names(node, names);
    }
}

/// An empty name leaves the node empty on purpose.
fn judge(world: &World<'_>, param: &Param) -> Option<Diagnostic> {
    let written = param.value.as_str().filter(|written| !written.is_empty())?;
    let file = written.rsplit(['/', '\\']).next().unwrap_or(written);
    let exists = |name: &str| match name.split_once(':') {
        Some((name, class)) => !matches!(world.plan.resolve(name, class), Resolved::Missing),
        None => !world.classes_of(name).is_empty(),
    };
    // Old composits name the asset's file.
    let stem = text::strip_suffix_folded(file, ".res.blk").or_else(|| Some(file.rsplit_once('.')?.0));
    if exists(file) || stem.is_some_and(exists) {
        return None;
    }
    let error = Diagnostic::error(format!("a node names `{written}`, and there is no such asset"));
    Some(error.with_code(Code::BrokenReference).at(param.at).with_help("correct the name, or add the asset"))
}
