//! Everything that can be said against a project without building it.

use crate::build::{self, Scope};
use crate::diagnostic::{self, Diagnostic};
use crate::plan::{self, Plan};
use crate::project::{Project, Target};

/// Errors come before warnings.
pub fn check(project: &Project, targets: &[Target]) -> Vec<Diagnostic> {
    let scan = plan::scan(project, &[]);
    let mut diagnostics = scan.diagnostics.clone();
    diagnostics.extend(project.export_complaints());
    for target in targets {
        let plan = Plan::new(project, &scan, target);
        diagnostics.extend(plan.diagnostics.iter().cloned().chain(build::check_destinations(&plan)));
        diagnostics.extend(build::validate(&plan, Scope::Exported, &[]));
    }
    diagnostic::remove_repeats(&mut diagnostics);
    diagnostics.sort_by_key(|diagnostic| diagnostic.severity);
    diagnostics
}
