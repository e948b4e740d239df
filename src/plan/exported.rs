//! The conditions for an asset to be exported.

use super::{Plan, Trail};
use crate::blk::{Block, Param};
use crate::project::{Project, Target};
use crate::scan::Asset;

fn naming<'a>(block: &'a Block, key: &'a str, class: &str) -> Option<&'a Param> {
    block.params_named(key).find(|param| param.value.as_str().is_some_and(|name| name.eq_ignore_ascii_case(class)))
}

/// Whether assets of this class are exported for this target at all.
pub fn is_exported_class(project: &Project, target: &Target, class: &str, trail: &mut Trail) -> bool {
    let types = project.export().child("types");
    if !project.exportable_classes.iter().any(|name| name.eq_ignore_ascii_case(class)) {
        trail.note(None, || format!("{class} is a class for the editors; the game has no built form of it"));
    } else if naming(types, "type", class).is_none() {
        trail.note(types.at, || format!("{class} is not among the project's export types"));
    } else if let Some(rejection) = naming(project.profile(target), "reject_exp", class) {
        trail.note(rejection.at, || format!("the profile rejects {class}"));
    } else {
        return true;
    }
    false
}

/// The conditions that are checked before a pack is looked for.
pub fn may_have_pack(plan: &Plan<'_>, asset: &Asset, trail: &mut Trail) -> bool {
    if let Some(ban) = asset.ban {
        trail.note(None, || ban.describe().to_owned());
        return false;
    }
    let settings = plan.scan.folder(asset.folder).settings();
    is_exported_class(plan.project, &plan.target, &asset.class, trail)
        && is_on(&[(settings, "exported")], "its folder has", trail)
}

/// The conditions that are checked after.
pub fn is_switched_on(plan: &Plan<'_>, asset: &Asset, package: Option<&str>, trail: &mut Trail) -> bool {
    let props = asset.props.as_ref();
    let (for_target, for_platform) = (format!("export_{}", plan.target), format!("export_{}", plan.target.platform));
    is_package_on(plan.project, &plan.target, package, trail)
        && is_on(&[(props, "export")], "it has", trail)
        && is_on(&[(props, &for_target), (props, &for_platform)], "it has", trail)
}

pub fn is_package_on(project: &Project, target: &Target, package: Option<&str>, trail: &mut Trail) -> bool {
    let packages = project.export().child("packages");
    let main_in_profile = format!("::main.{}", target.profile.as_deref().unwrap_or_default());
    let switches = match package {
        Some(name) => [(project.packages.settings(name), target.platform.as_str()), (packages, "defaultOn")],
        None => [
            (packages, "::main"),
            (if target.profile.is_some() { packages } else { Block::empty() }, &*main_in_profile),
        ],
    };
    is_on(&switches, "its package is switched off by", trail)
}

/// The first of these switches that is given decides; with none, it is on.
fn is_on(switches: &[(&Block, &str)], subject: &str, trail: &mut Trail) -> bool {
    let first = switches.iter().find_map(|&(block, key)| Some((block.bool(key)?, block, key)));
    if let Some((false, block, key)) = first {
        trail.note(block.location_of(key), || format!("{subject} {key}:b=no"));
        return false;
    }
    true
}
