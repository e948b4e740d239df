//! Everything that can be said against a project without writing anything.

mod folders;
mod keys;
mod models;
mod names;
mod rules;
mod schema;
mod scripts;
mod sources;
mod tags;
mod type_folders;
mod verdict;

use rustc_hash::FxHashSet;

use crate::build::{self, Scope};
use crate::classes::{self, Budget, World};
use crate::code::Code;
use crate::diagnostic::{self, Diagnostic, Location};
use crate::load::Loaded;
use crate::project::{PresetKind, Project, TargetRequest};
use crate::scan::Scan;

pub struct Findings {
    /// Errors come before warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// Only a Decentraland scene has any.
    pub budgets: Vec<Budget>,
}

pub fn check(project: &Project, request: &TargetRequest) -> Findings {
    let scan = Scan::audited(project);
    // Before the texture passes, every asset and property is one that somebody wrote.
    let mut lints = lint_scan(project, &scan);
    let loaded = Loaded::from_scan(project, scan);
    let plans = loaded.plans(request);
    let mut diagnostics = loaded.problems(&plans);
    diagnostics.extend(build::check_destinations(&plans));
    let mut budgets = Vec::new();
    for plan in plans {
        if project.preset.is_some_and(|preset| preset.kind == PresetKind::Decentraland) {
            lints.extend(scripts::missing_files(&plan));
            budgets = classes::scene_budgets(&World::unhashed(&plan, true));
        }
        diagnostics.extend(build::validate(&plan, Scope::Exported, &[]));
        lints.extend(folders::exported_below_unexported(&plan).into_iter().chain(names::packages(&plan)));
    }
    diagnostic::drop_consequences_of_misreads(&mut diagnostics);
    lints.sort_by_key(|lint| lint.location.map(|at| (at.file.path(), at.line, at.column)));
    // Folders, includes and targets can each give one place a warning in other words.
    let mut seen: FxHashSet<_> = diagnostics.iter().map(|earlier| (earlier.code, earlier.location)).collect();
    diagnostics.extend(
        lints
            .into_iter()
            .filter(|lint| seen.insert((lint.code, lint.location)) || lint.location.is_none_or(|at| at.line == 0)),
    );
    diagnostic::make_paths_relative(&mut diagnostics, &project.folder);
    diagnostic::remove_repeats(&mut diagnostics);
    diagnostics.sort_by_key(|diagnostic| diagnostic.severity);
    Findings { diagnostics, budgets }
}

fn lint_scan(project: &Project, scan: &Scan) -> Vec<Diagnostic> {
    let mut lints = keys::check(project, scan);
    if !scan.usage.is_partial {
        lints.extend(rules::check(scan));
        lints.extend(tags::unused(scan));
    }
    if project.policy().is_linted_as_dagor {
        lints.extend(names::files(scan).chain(names::assets(scan)));
        if !scan.usage.is_partial {
            lints.extend(sources::unmatched(scan));
            lints.extend(sources::unread_lods(scan));
            lints.extend(models::unimported(scan));
        }
    } else if project.preset.is_some_and(|preset| preset.kind == PresetKind::LuaVox) {
        lints.extend(type_folders::misspelt(project, scan));
    }
    lints
}

fn warning(code: Code, at: Option<Location>, message: impl Into<String>) -> Diagnostic {
    Diagnostic::warning(message).with_code(code).at(at)
}
