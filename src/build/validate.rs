//! Finds what would fail a build, or the game, without building: missing sources and references that lead nowhere.

use rayon::prelude::*;

use super::assemble::{PackFormat, PackFormats};
use super::reachability::{self, Obstacle};
use super::{attribution, references};
use crate::classes::{self, Context, Reference, World};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::formats::dxp;
use crate::plan::{Pack, Plan, Resolved};
use crate::scan::AssetId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Only exported assets, and a broken optional reference is a warning.
    Exported,
    /// Also the assets of classes that are not exported, and every broken reference is an error.
    Strict,
    /// Every asset, but only for references that name no asset.
    BrokenReferences,
}

/// Checks the assets of these packages (`*` is the root), or of all if none is named.
pub fn validate(plan: &Plan<'_>, scope: Scope, packages: &[String]) -> Vec<Diagnostic> {
    let world = World::unhashed(plan, false);
    let is_wanted = |&id: &AssetId| {
        let placement = plan.placement(id);
        let package = placement.package.as_deref().unwrap_or("*");
        (placement.pack.is_some()
            || scope == Scope::BrokenReferences
            || (scope == Scope::Strict && !world.is_exported_class(&world.asset(id).class)))
            && (packages.is_empty() || packages.iter().any(|wanted| wanted.eq_ignore_ascii_case(package)))
    };
    let ids: Vec<_> = plan.scan.assets.ids().filter(is_wanted).collect();
    let check = |&id: &AssetId| {
        let mut findings = Vec::new();
        let result = check_asset(&world, id, scope, &mut findings);
        findings.extend(result.err());
        (id, findings.into_iter().map(soften_unsupported).collect())
    };
    let mut findings = attribution::grouped(&world, ids.par_iter().map(check).collect::<Vec<_>>());
    if scope != Scope::BrokenReferences {
        findings.extend(overfull_packs(plan));
    }
    findings
}

fn overfull_packs(plan: &Plan<'_>) -> Vec<Diagnostic> {
    let Ok(formats) = PackFormats::new(plan.project) else { return Vec::new() };
    let texture_packs = plan.packs.iter().filter(|pack| matches!(formats.of(pack.kind), PackFormat::Textures { .. }));
    let check = |pack: &Pack| Some(dxp::check_count(pack.assets.len()).err()?.in_file(&plan.path_of(pack).ok()?));
    texture_packs.filter_map(check).collect()
}

/// The project is sound, and builds with `--keep-foreign`.
fn soften_unsupported(finding: Diagnostic) -> Diagnostic {
    match finding.is_unsupported {
        true => finding
            .with_severity(Severity::Warning)
            .with_help("its pack fails, unless daBuild builds it and you export with --keep-foreign"),
        false => finding,
    }
}

fn check_asset(world: &World<'_>, id: AssetId, scope: Scope, findings: &mut Vec<Diagnostic>) -> Result<()> {
    let (asset, context) = (world.asset(id), Context::new(world, id));
    let is_thorough = scope != Scope::BrokenReferences;
    if is_thorough && !asset.is_texture() && world.plan.placement(id).pack.is_some() {
        findings.extend(references::name_clash(&context, asset));
    }
    let exporter = match classes::required_exporter(world.plan.project.preset, &asset.class) {
        Err(unsupported) if is_thorough && world.plan.placement(id).pack.is_some() => return Err(unsupported),
        Err(_) => return Ok(()),
        Ok(exporter) => exporter,
    };
    let mut lacks_files = false;
    for path in exporter.source_files(&context)?.iter().map(|name| world.file_path(id, name)) {
        if !world.find_file(&path)?.is_some_and(|path| path.is_file()) {
            findings.extend(is_thorough.then(|| classes::missing_file(&path, &world.plan.project.folder)));
            lacks_files = true;
        }
    }
    // References may be read from a missing file, which would be reported twice.
    let references =
        exporter.references(&context).or_else(|error| if lacks_files { Ok(Vec::new()) } else { Err(error) })?;
    findings.extend(references.iter().filter_map(|reference| check_reference(world, id, reference, scope)));
    if is_thorough && !lacks_files {
        // A context of its own, so that only what this step says is shown.
        let context = Context::new(world, id);
        findings.extend(exporter.check(&context));
        let recording = context.finish();
        findings.extend(recording.errors.into_iter().chain(recording.warnings));
    }
    Ok(())
}

fn check_reference(world: &World<'_>, id: AssetId, reference: &Reference, scope: Scope) -> Option<Diagnostic> {
    let (plan, name, class) = (world.plan, reference.name.as_ref()?, reference.class);
    let target = match plan.resolve(name, class) {
        Resolved::Own(target) | Resolved::NotExported(target) => target,
        Resolved::Mounted(_) => return None,
        Resolved::Missing => {
            return Some(references::broken(plan, reference, name, !reference.optional || scope != Scope::Exported));
        }
    };
    if scope == Scope::BrokenReferences {
        return None;
    }
    let obstacle = reachability::obstacle(plan, id, target)?;
    let is_external = reference.external || (class == "tex" && plan.placement(id).pack.is_some());
    if obstacle == Obstacle::NotExported && !is_external && !world.is_exported_class(class) {
        return None;
    }
    let finding = reachability::error(plan, id, target, reference, obstacle);
    Some(finding.with_severity(if is_external { Severity::Error } else { Severity::Warning }))
}
