//! Chooses an asset's package.

use super::Trail;
use crate::blk::{Block, Name, Param};
use crate::diagnostic::{Diagnostic, Result};
use crate::project::{Project, Target};
use crate::scan::{Asset, Scan};

/// `None` is the root package.
pub fn choose(
    project: &Project,
    scan: &Scan,
    asset: &Asset,
    target: &Target,
    trail: &mut Trail,
) -> Result<Option<Name>> {
    let choice = find(project, scan, asset, target, trail);
    let package = resolve(project, choice, trail);
    let packages = project.export().child("packages");
    match &package {
        Some(name) if packages.bool("forceExplicitList") == Some(true) && !project.packages.is_listed(name) => {
            let at = choice.map_or(project.export().location_of("defaultBasePackage"), |param| param.at);
            Err(Diagnostic::error(format!("the package `{name}`, used by {}, is not listed", scan.shown_source(asset)))
                .at(at)
                .with_related("every package must be listed", packages.location_of("forceExplicitList"))
                .with_help(format!("add `{name}{{}}` to `packages{{}}`")))
        }
        _ => Ok(package),
    }
}

/// Like [`choose`], without the check against the list.
pub fn unchecked(project: &Project, scan: &Scan, asset: &Asset, target: &Target) -> Option<Name> {
    resolve(project, find(project, scan, asset, target, &mut Trail::default()), &mut Trail::default())
}

fn resolve(project: &Project, choice: Option<&Param>, trail: &mut Trail) -> Option<Name> {
    if let Some(name) = choice.and_then(|param| param.value.as_str()).filter(|&name| name != "*") {
        return Some(name.into());
    }
    let base = string(project.export(), "defaultBasePackage");
    let name = base.and_then(|param| param.value.as_str()).filter(|&name| !name.is_empty() && name != "*");
    trail.note(base.and_then(|param| param.at), || match (name, choice) {
        (Some(name), _) => format!("the project's defaultBasePackage is \"{name}\""),
        (None, Some(_)) => "\"*\" is the root package".to_owned(),
        (None, None) => "neither it nor a folder above names a package".to_owned(),
    });
    name.map(Name::new)
}

pub fn find<'a>(
    project: &'a Project,
    scan: &'a Scan,
    asset: &'a Asset,
    target: &Target,
    trail: &mut Trail,
) -> Option<&'a Param> {
    let value = |param: &Param| crate::blk::write::value(&param.value);
    if let Some(param) = per_class(project, "package", &asset.class) {
        trail.note(param.at, || format!("perTypeDest sends every {} to {}", asset.class, value(param)));
        return Some(param);
    }
    let kind = if asset.is_texture() { "ddsxTex" } else { "gameRes" };
    for key in ["forcePackage", "package"] {
        if let Some(param) = in_asset(&asset.props, key, kind, target) {
            trail.note(param.at, || format!("its own {key} is {}", value(param)));
            return Some(param);
        }
        for folder in scan.ancestors(asset.folder) {
            if let Some(param) = in_folder(folder.export(), key, kind, target) {
                trail.note(param.at, || format!("{}/ has {key} {}", folder.path_from_base, value(param)));
                return Some(param);
            }
        }
    }
    None
}

/// The entry of `perTypeDest{ WHAT{} }` for a class.
pub fn per_class<'a>(project: &'a Project, what: &str, class: &str) -> Option<&'a Param> {
    let entries = &project.export().child("perTypeDest").child(what).params;
    entries.iter().find(|param| param.name.eq_ignore_ascii_case(class) && param.value.as_str().is_some())
}

/// The first parameter of this name, if it is a string.
pub fn string<'a>(block: &'a Block, key: &str) -> Option<&'a Param> {
    block.param(key).filter(|param| param.value.as_str().is_some())
}

fn in_asset<'a>(props: &'a Block, key: &str, kind: &str, target: &Target) -> Option<&'a Param> {
    let from_block = props.block(key).and_then(|block| {
        let keys = [format!("{kind}_{target}"), format!("{kind}_{}", target.platform), target.platform.clone()];
        keys.iter().find_map(|key| string(block, key))
    });
    from_block.or_else(|| string(props, key))
}

fn in_folder<'a>(export: &'a Block, key: &str, kind: &str, target: &Target) -> Option<&'a Param> {
    string(export, key).or_else(|| {
        let block = export.block(key)?;
        let block = block.block(&target.platform).unwrap_or(block);
        string(target.profile_key().and_then(|key| block.block(&key)).unwrap_or(block), kind)
    })
}
