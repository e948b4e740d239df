//! Makes an exporter's errors and warnings name their asset, without saying one thing a thousand times.

use indexmap::IndexMap;

use crate::classes::World;
use crate::code::Code;
use crate::diagnostic::{self, Diagnostic, Location, Severity};
use crate::scan::AssetId;

/// A warning that many assets share is given once. Errors all stay, and are grouped where people see them.
pub fn grouped(world: &World<'_>, found: impl IntoIterator<Item = (AssetId, Vec<Diagnostic>)>) -> Vec<Diagnostic> {
    struct Group {
        first_asset: AssetId,
        diagnostic: Diagnostic,
        other_assets: usize,
    }
    let mut groups: IndexMap<_, Group> = IndexMap::new();
    for (id, mut diagnostics) in found {
        diagnostic::remove_repeats(&mut diagnostics);
        for diagnostic in diagnostics {
            let failed_asset = if diagnostic.is_error() { Some(id) } else { None };
            groups
                .entry((diagnostic.message.clone(), diagnostic.location, failed_asset))
                .and_modify(|group| group.other_assets += 1)
                .or_insert(Group { first_asset: id, diagnostic, other_assets: 0 });
        }
    }
    groups
        .into_values()
        .map(|group| attributed(group.diagnostic, world, group.first_asset, group.other_assets))
        .collect()
}

/// The code of a finding that has no better one goes by what the user would edit.
fn general_code(diagnostic: &Diagnostic) -> Code {
    let is_blk = |at: Location| at.file.path().extension().is_some_and(|ending| ending.eq_ignore_ascii_case("blk"));
    match (diagnostic.severity, diagnostic.location.is_some_and(is_blk)) {
        (Severity::Error, true) => Code::BadSetting,
        (Severity::Error, false) => Code::BadSource,
        (Severity::Warning, true) => Code::DoubtfulSetting,
        (Severity::Warning, false) => Code::DoubtfulSource,
    }
}

/// `others` is how many more assets have the very same diagnostic.
pub fn attributed(diagnostic: Diagnostic, world: &World<'_>, id: AssetId, others: usize) -> Diagnostic {
    let asset = world.asset(id);
    let source = Location::of_file(&world.plan.scan.source_path(asset));
    let more = if others == 0 { String::new() } else { format!(" and {others} more") };
    let diagnostic = diagnostic.about_asset(format!("{} `{}`{more}", asset.class, asset.name)).at(source);
    let code = general_code(&diagnostic);
    let is_elsewhere = diagnostic.location.is_some_and(|at| at.file != source.file);
    diagnostic.or_code(code).with_related("the asset comes from", is_elsewhere.then_some(source))
}
