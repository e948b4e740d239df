//! Whether the game can follow a reference to an asset that exists: it must be exported, and in a package that is loaded.

use rayon::prelude::*;

use super::item::Item;
use super::pack_job::PackJob;
use crate::classes::{Context, Question, Reference, World};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Severity};
use crate::plan::{self, Plan, Resolved, Trail};
use crate::scan::AssetId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    NotExported,
    NoDependency,
}

fn package_name<'a>(plan: &'a Plan<'_>, id: AssetId) -> &'a str {
    plan.placement(id).package.as_deref().unwrap_or("*")
}

pub fn obstacle(plan: &Plan<'_>, user: AssetId, target: AssetId) -> Option<Obstacle> {
    let placement = plan.placement(target);
    // A build with no root package adds to one that has it.
    let is_in_main_build =
        || placement.package.is_none() && !plan::is_package_on(plan.project, &plan.target, None, &mut Trail::default());
    if placement.pack.is_none() && !is_in_main_build() {
        return Some(Obstacle::NotExported);
    }
    let is_loaded = plan.project.packages.depends_on(package_name(plan, user), package_name(plan, target));
    if is_loaded { None } else { Some(Obstacle::NoDependency) }
}

pub fn error(plan: &Plan<'_>, user: AssetId, target: AssetId, reference: &Reference, obstacle: Obstacle) -> Diagnostic {
    let class = reference.class;
    let name = &plan.scan.assets[target].name;
    if obstacle == Obstacle::NotExported {
        return Diagnostic::error(format!(
            "it refers to the {class} `{name}`, which is not exported for {}",
            plan.target
        ))
        .with_code(Code::BrokenReference)
        .with_help(format!("`blkbuild explain {name}:{class}` says why"))
        .at(reference.at);
    }
    let own = package_name(plan, user);
    let theirs = package_name(plan, target);
    let help = match own {
        "*" => "move one of the two assets: the root package can depend on no other".to_owned(),
        _ => format!("add `\"{theirs}\"{{}}` to `packages{{ {own}{{ dependencies{{}} }} }}` in application.blk"),
    };
    Diagnostic::error(format!(
        "it refers to the {class} `{name}` in package `{theirs}`, which package `{own}` does not depend on"
    ))
    .with_code(Code::MissingDependency)
    .with_help(help)
    .at(reference.at)
}

/// Fails the assets that need something which the game will lack, whether or not they were built in this run.
pub fn check_all(world: &World<'_>, jobs: &mut [PackJob<'_>]) {
    jobs.par_iter_mut().flat_map(|job| job.items.par_iter_mut().with_min_len(256)).for_each(|item| check(world, item));
}

fn check(world: &World<'_>, item: &mut Item<'_>) {
    let plan = world.plan;
    // Finding a model's references means parsing it, so first the record of what it read shows whether one can be at fault.
    let lookups =
        item.reads().iter().filter(|read| read.query.subject.is_some() && read.query.question == Question::Name);
    let mut looked_up = lookups.filter_map(|read| world.subject(item.id, &read.query));
    let Some((exporter, _)) = item.exporter else { return };
    if !looked_up.any(|target| obstacle(plan, item.id, target).is_some()) {
        return;
    }
    for reference in exporter.references(&Context::new(world, item.id)).unwrap_or_default() {
        let Some(name) = reference.name.as_ref().filter(|_| reference.external || reference.class == "tex") else {
            continue;
        };
        let (Resolved::Own(target) | Resolved::NotExported(target)) = plan.resolve(name, reference.class) else {
            continue;
        };
        let Some(obstacle) = obstacle(plan, item.id, target) else { continue };
        let finding = error(plan, item.id, target, &reference, obstacle);
        match severity_in_export(world, target, obstacle) {
            Some(Severity::Error) => item.fail(finding),
            Some(Severity::Warning) => item.diagnostics.push(finding.with_severity(Severity::Warning)),
            None => {}
        }
    }
}

fn severity_in_export(world: &World<'_>, target: AssetId, obstacle: Obstacle) -> Option<Severity> {
    let project = world.plan.project;
    let target = world.asset(target);
    let names_class = |class: &str| target.class.eq_ignore_ascii_case(class);
    let may_be_built_elsewhere =
        target.props.bool("export") == Some(false) || !project.export().child("types").strings("type").any(names_class);
    // The packs are right where only a dependency is missing.
    if obstacle == Obstacle::NoDependency || may_be_built_elsewhere {
        return Some(Severity::Warning);
    }
    // A profile that rejects textures is for a game that draws nothing.
    let needs_no_textures = target.is_texture() && !world.is_exported_class(&target.class);
    if needs_no_textures { None } else { Some(Severity::Error) }
}
