//! Finds names that differ only in case.

use rustc_hash::FxHashMap;

use super::warning;
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Location};
use crate::files;
use crate::plan::{Pack, Plan};
use crate::scan::{Asset, Scan};

pub fn files(scan: &Scan) -> impl Iterator<Item = Diagnostic> {
    scan.usage.case_clashes.iter().map(|paths| {
        let [first, second] = paths.each_ref().map(|path| files::name_as_text(path.file_name().unwrap_or_default()));
        let message = format!("`{second}` and `{first}` differ only in case, so Windows can hold only one of them");
        warning(Code::CaseClash, Some(Location::of_file(&paths[1])), message)
            .with_related("the other", Location::of_file(&paths[0]))
            .with_help("rename or remove one of them")
    })
}

/// daBuild keeps one spelling of a name for all classes, and which one depends on its threads.
pub fn assets(scan: &Scan) -> Vec<Diagnostic> {
    let source = |asset: &Asset| Location::of_file(&scan.source_path(asset));
    let are_clashing_files = |[first, second]: &[&Asset; 2]| {
        first.folder == second.folder && first.file != second.file && first.file.eq_ignore_ascii_case(&second.file)
    };
    let pairs = clashes(scan.all_made(), |asset| &asset.name).into_iter().filter(|pair| !are_clashing_files(pair));
    let warnings = pairs.map(|[first, second]| {
        let message = format!(
            "the {} `{}` and the {} `{}` differ only in case",
            second.class, second.name, first.class, first.name
        );
        warning(Code::CaseClash, Some(source(second)), message)
            .with_related("the other", source(first))
            .with_help("spell them alike, or rename one: the engine takes them for one name")
    });
    warnings.collect()
}

pub fn packages(plan: &Plan<'_>) -> Vec<Diagnostic> {
    fn package(pack: &Pack) -> &str {
        pack.package.as_deref().unwrap_or_default()
    }
    let named_at = |pack: &Pack| plan.package_named_at(&plan.scan.assets[*pack.assets.first()?]);
    let warnings = clashes(plan.packs.iter(), package).into_iter().map(|[first, second]| {
        let message = format!("the packages `{}` and `{}` differ only in case", package(second), package(first));
        warning(Code::CaseClash, named_at(second), message)
            .with_related("the other", named_at(first))
            .with_help("spell them alike: on Windows they share a folder, and one's pack list replaces the other's")
    });
    warnings.collect()
}

/// For each name with several spellings, the first items that have two of them.
fn clashes<'a, T>(items: impl Iterator<Item = &'a T>, name: impl Fn(&T) -> &str) -> Vec<[&'a T; 2]> {
    let mut unreported = FxHashMap::default();
    let pairs = items.filter_map(|item| {
        let first = unreported.entry(name(item).to_ascii_lowercase()).or_insert(Some(item));
        Some([first.take_if(|first| name(first) != name(item))?, item])
    });
    pairs.collect()
}
