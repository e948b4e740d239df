//! Finds what would fail a build, or the game, without keeping any result.

use rayon::prelude::*;

use super::assemble::{PackFormat, PackFormats};
use super::reachability::{self, Obstacle};
use super::{attribution, editor_references, references};
use crate::classes::{self, Context, Exporter, Reference, World};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Result, Severity, causes};
use crate::files;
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
    let is_draft = true;
    let world = World::unhashed(plan, is_draft);
    let is_in_packages = |id: AssetId| {
        let package = plan.placement(id).package.as_deref().unwrap_or("*");
        packages.is_empty() || packages.iter().any(|wanted| wanted.eq_ignore_ascii_case(package))
    };
    let is_wanted = |&id: &AssetId| {
        (plan.placement(id).pack.is_some()
            || scope == Scope::BrokenReferences
            || (scope == Scope::Strict && !world.is_exported_class(&world.asset(id).class)))
            && is_in_packages(id)
    };
    let ids: Vec<_> = plan.scan.assets.ids().filter(is_wanted).collect();
    let check = |&id: &AssetId| {
        let mut findings = Vec::new();
        let result = check_asset(&world, id, scope, &mut findings);
        findings.extend(result.err());
        (id, findings.into_iter().map(soften_unsupported).collect())
    };
    let mut findings = attribution::grouped(&world, ids.par_iter().map(check).collect::<Vec<_>>());
    let severity = if scope == Scope::Exported { Severity::Warning } else { Severity::Error };
    findings.extend(editor_references::broken(&world, is_in_packages, severity));
    if scope != Scope::BrokenReferences {
        findings.extend(overfull_packs(plan));
    }
    findings
}

fn overfull_packs(plan: &Plan<'_>) -> Vec<Diagnostic> {
    let Ok(formats) = PackFormats::new(plan.project) else { return Vec::new() };
    let texture_packs = plan.packs.iter().filter(|pack| matches!(formats.of(pack.kind), PackFormat::Textures { .. }));
    let check = |pack: &Pack| {
        Some(dxp::check_count(pack.assets.len()).err()?.or_code(Code::BuildFailed).in_file(&plan.path_of(pack).ok()?))
    };
    texture_packs.filter_map(check).collect()
}

/// What only daBuild builds is just a warning, since the project is sound and builds with `--keep-foreign`.
fn soften_unsupported(finding: Diagnostic) -> Diagnostic {
    if !finding.is_unsupported {
        return finding;
    }
    finding
        .with_severity(Severity::Warning)
        .with_help("its pack fails, unless daBuild builds it and you export with --keep-foreign")
}

fn check_asset(world: &World<'_>, id: AssetId, scope: Scope, findings: &mut Vec<Diagnostic>) -> Result<()> {
    let asset = world.asset(id);
    let context = Context::new(world, id);
    let is_thorough = scope != Scope::BrokenReferences;
    if is_thorough && !asset.is_texture() && world.plan.placement(id).pack.is_some() {
        findings.extend(references::name_clash(&context, asset));
    }
    let exporter = match classes::required_exporter(world.plan.project.preset, &asset.class) {
        Err(unsupported) if is_thorough && world.plan.placement(id).pack.is_some() => return Err(unsupported),
        Err(_) => return Ok(()),
        Ok(exporter) => exporter,
    };
    let lacking = lacking_files(world, id, exporter)?;
    // References may be read from a missing file, which would be reported twice.
    let references = match exporter.references(&context) {
        Err(_) if !lacking.is_empty() => Vec::new(),
        references => references?,
    };
    let mut of_references: Vec<_> =
        references.iter().filter_map(|reference| check_reference(world, id, reference, scope)).collect();
    if !is_thorough || !lacking.is_empty() {
        findings.extend(lacking.into_iter().filter(|_| is_thorough).chain(of_references));
        return Ok(());
    }
    if !asset.is_texture() {
        of_references.extend(references.iter().filter_map(|reference| references::to_itself(asset, reference)));
    }
    // A context of its own, so that only what this step says is shown.
    let context = Context::new(world, id);
    let returned = exporter.check(&context);
    let recording = context.finish();
    findings.extend(with_broken_references(of_references, [recording.errors, returned, recording.warnings].concat()));
    Ok(())
}

/// An error for each file of an asset that is missing, or is only a Git LFS pointer.
fn lacking_files(world: &World<'_>, id: AssetId, exporter: &dyn Exporter) -> Result<Vec<Diagnostic>> {
    let mut errors = Vec::new();
    for name in exporter.source_files(&Context::new(world, id))? {
        let path = world.file_path(id, &name);
        let found = world.find_file(&path)?.and_then(|path| path.metadata().ok()).filter(|found| found.is_file());
        match found {
            None => {
                let missing = classes::missing_file(&path, &world.plan.project.folder);
                let error = causes::refuse_windows_root(&name).err().unwrap_or(missing);
                errors.push(error.with_code(Code::MissingFile).at(world.asset(id).props.place_of_text(&name)));
            }
            Some(found) if found.len() <= causes::MAX_LFS_POINTER_SIZE => {
                let bytes = files::read_limited(&path, causes::MAX_LFS_POINTER_SIZE)?;
                errors.extend(causes::refuse_lfs_pointer(&bytes).err().map(|error| error.in_file(&path)));
            }
            Some(_) => {}
        }
    }
    Ok(errors)
}

/// An exporter stops at the first broken reference, in words of its own, and `broken` has them all.
fn with_broken_references(mut broken: Vec<Diagnostic>, of_exporter: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let is_broken = |finding: &Diagnostic| finding.is_error() && finding.code == Code::BrokenReference;
    let is_explained = broken.iter().any(is_broken);
    broken.extend(of_exporter.into_iter().filter(|finding| !(is_explained && is_broken(finding))));
    broken
}

/// The errors of an export that has failed, as `check` gives them.
pub fn as_checked(world: &World<'_>, id: AssetId, exporter: &dyn Exporter, errors: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let lacking = lacking_files(world, id, exporter).unwrap_or_default();
    if !lacking.is_empty() {
        return lacking;
    }
    let references = exporter.references(&Context::new(world, id)).unwrap_or_default();
    let broken = references.iter().filter(|reference| !reference.optional).filter_map(|reference| {
        let name = reference.name.as_ref()?;
        let is_missing = matches!(world.plan.resolve(name, reference.class), Resolved::Missing);
        is_missing.then(|| references::broken(world.plan, reference, name, Severity::Error))
    });
    with_broken_references(broken.collect(), errors)
}

fn check_reference(world: &World<'_>, id: AssetId, reference: &Reference, scope: Scope) -> Option<Diagnostic> {
    let plan = world.plan;
    let name = reference.name.as_ref()?;
    let class = reference.class;
    let target = match plan.resolve(name, class) {
        Resolved::Own(target) | Resolved::NotExported(target) => target,
        Resolved::Mounted(_) => return None,
        Resolved::Missing => {
            let is_tolerated = reference.optional && scope == Scope::Exported;
            let severity = if is_tolerated { Severity::Warning } else { Severity::Error };
            return Some(references::broken(plan, reference, name, severity));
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
