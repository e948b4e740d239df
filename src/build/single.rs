//! Exports one asset by itself, with no cache and no pack.

use super::attribution::attributed;
use crate::classes::{self, Artifact, Context, World};
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::Plan;
use crate::scan::AssetId;

pub fn export_one(plan: &Plan<'_>, id: AssetId, draft: bool, warnings: &mut Vec<Diagnostic>) -> Result<Artifact> {
    let world = World::unhashed(plan, draft);
    let context = Context::new(&world, id);
    let class = &world.asset(id).class;
    let mut artifact =
        classes::required_exporter(plan.project.preset, class).and_then(|exporter| exporter.export(&context));
    let mut recording = context.finish();
    if artifact.is_ok()
        && let Some(error) = recording.errors.pop()
    {
        artifact = Err(error);
    }
    let findings = recording.warnings.into_iter().chain(recording.errors);
    warnings.extend(findings.map(|finding| attributed(finding, &world, id, 0)));
    artifact.map_err(|error| attributed(error, &world, id, 0))
}
