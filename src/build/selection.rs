//! Which packs a partial build covers. A pack is always built whole.

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Severity};
use crate::pattern::Pattern;
use crate::plan::{Pack, PackKind, Plan};
use crate::text;

/// A pack must pass each filter that is given. The default is a full build.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// With or without the suffix.
    pub packs: Vec<String>,
    /// `*` is the root.
    pub packages: Vec<String>,
    pub assets: Vec<String>,
    pub classes: Vec<String>,
    /// Searched for in the pack's file name.
    pub patterns: Vec<Arc<Pattern>>,
    pub kind: Option<PackKind>,
    /// As in daBuild, packs, assets and patterns add up, and an unknown pack or package is only a warning.
    pub is_lenient: bool,
}

/// One name or pattern that the user selected packs by.
#[derive(Clone, Copy)]
enum Criterion<'a> {
    Pack(&'a str),
    Package(&'a str),
    Asset(&'a str),
    Class(&'a str),
    Pattern(&'a Pattern),
}

impl Criterion<'_> {
    fn is_met_by(self, pack: &Pack, plan: &Plan<'_>) -> bool {
        let mut assets = pack.assets.iter().map(|&id| &plan.scan.assets[id]);
        match self {
            Self::Pack(name) => pack.name.eq_ignore_ascii_case(name) || pack.stem().eq_ignore_ascii_case(name),
            Self::Package(name) => pack.package.as_deref().unwrap_or("*").eq_ignore_ascii_case(name),
            Self::Asset(name) => assets.any(|asset| asset.is_called(name)),
            Self::Class(class) => assets.any(|asset| asset.class.eq_ignore_ascii_case(class)),
            Self::Pattern(pattern) => {
                let layout = plan.project.layout(&plan.target, pack.package.as_deref());
                let file_name = format!("{}{}", layout.map(|layout| layout.glue).unwrap_or_default(), pack.name);
                matches!(pattern.search(&text::to_bytes(&file_name)), Ok(Some(_)))
            }
        }
    }

    fn error_for_no_match(self, plans: &[Plan<'_>]) -> Diagnostic {
        let packs = || plans.iter().flat_map(|plan| &plan.packs);
        let assets = || plans.iter().take(1).flat_map(|plan| plan.scan.assets.as_slice());
        let (message, nearest) = match self {
            Self::Pack(name) => (format!("there is no pack `{name}`"), text::nearest(name, packs().map(Pack::stem))),
            Self::Package(name) => (
                format!("no pack goes to a package `{name}`"),
                text::nearest(name, packs().filter_map(|pack| pack.package.as_deref())),
            ),
            Self::Asset(name) if assets().any(|asset| asset.is_called(name)) => {
                let error = Diagnostic::error(format!("the asset `{name}` is not exported"));
                return error.with_help(format!("`blkbuild explain {name}` says why"));
            }
            Self::Asset(name) => {
                (format!("there is no asset `{name}`"), text::nearest(name, assets().map(|asset| asset.name.as_str())))
            }
            Self::Class(class) => (format!("no exported asset has the class `{class}`"), None),
            Self::Pattern(pattern) => (format!("no pack matches `{}`", pattern.written), None),
        };
        let help =
            nearest.map_or("`blkbuild list` shows what there is".to_owned(), |it| format!("did you mean `{it}`?"));
        Diagnostic::error(message).with_help(help)
    }
}

impl Selection {
    pub fn is_full(&self) -> bool {
        self.kind.is_none() && self.filters().is_empty()
    }

    /// A pack must meet one criterion of each filter.
    fn filters(&self) -> Vec<Vec<Criterion<'_>>> {
        fn criteria<'a>(names: &'a [String], criterion: fn(&'a str) -> Criterion<'a>) -> Vec<Criterion<'a>> {
            names.iter().map(|name| criterion(name)).collect()
        }
        let patterns = self.patterns.iter().map(|pattern| Criterion::Pattern(pattern)).collect();
        let mut filters =
            vec![criteria(&self.packs, Criterion::Pack), criteria(&self.assets, Criterion::Asset), patterns];
        if self.is_lenient {
            filters = vec![filters.concat()];
        }
        filters.extend([criteria(&self.packages, Criterion::Package), criteria(&self.classes, Criterion::Class)]);
        filters.retain(|filter| !filter.is_empty());
        filters
    }

    /// For each plan, the positions of its selected packs. A name that no plan has is reported.
    pub fn packs_of(&self, plans: &[Plan<'_>], diagnostics: &mut Vec<Diagnostic>) -> Vec<Vec<usize>> {
        let filters = self.filters();
        let reported = diagnostics.len();
        for &criterion in filters.iter().flatten() {
            if !plans.iter().any(|plan| plan.packs.iter().any(|pack| criterion.is_met_by(pack, plan))) {
                let is_forgiven = self.is_lenient && !matches!(criterion, Criterion::Asset(_));
                let severity = if is_forgiven { Severity::Warning } else { Severity::Error };
                diagnostics.push(criterion.error_for_no_match(plans).with_severity(severity));
            }
        }
        let select = |plan: &Plan<'_>| -> Vec<usize> {
            let passes = |pack: &Pack| {
                self.kind.is_none_or(|kind| kind == pack.kind)
                    && filters.iter().all(|filter| filter.iter().any(|criterion| criterion.is_met_by(pack, plan)))
            };
            (0..plan.packs.len()).filter(|&index| passes(&plan.packs[index])).collect()
        };
        let selected: Vec<_> = plans.iter().map(select).collect();
        if !self.is_lenient && !self.is_full() && diagnostics.len() == reported && selected.iter().all(Vec::is_empty) {
            let error = Diagnostic::error("no pack passes all of the filters together");
            diagnostics.push(error.with_help("filters of different kinds narrow each other"));
        }
        selected
    }
}
