//! Chooses an asset's pack: the walk up its folders, the overrides, and the finishing of the name.

use super::package::{per_class, string};
use super::{PackKind, Plan, Trail};
use crate::blk::{Name, Param};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::project::Project;
use crate::scan::{Asset, Folder, Scan};
use crate::{files, text};

/// The names of the settings that one kind of pack reads.
struct Keys {
    pack: &'static str,
    prefix: &'static str,
    project_default: &'static str,
    allow_grouping: &'static str,
}

fn keys(kind: PackKind) -> Keys {
    let [pack, prefix, project_default, allow_grouping] = match kind {
        PackKind::Textures => ["ddsxTexPack", "ddsxTexPackPrefix", "defaultDdsxTexPack", "ddsxTexPackAllowGrouping"],
        PackKind::Resources => ["gameResPack", "gameResPackPrefix", "defaultGameResPack", "gameResPackAllowGrouping"],
    };
    Keys { pack, prefix, project_default, allow_grouping }
}

/// The folder setting that can group this asset into a shared pack.
pub fn group_key(asset: &Asset) -> &'static str {
    match asset.name.find('$').map(|dollar| &asset.name[dollar..]) {
        _ if !asset.is_texture() => "gameResPackGroup",
        Some("$hq" | "$uhq") => "ddsxTexPackGroupHQ",
        Some("$tq") => "ddsxTexPackGroupTQ",
        _ => "ddsxTexPackGroupBQ",
    }
}

/// A setting's value and its place.
#[derive(Clone, Copy)]
struct Setting<'a>(&'a str, Option<Location>);

impl<'a> From<&'a Param> for Setting<'a> {
    fn from(param: &'a Param) -> Self {
        Self(param.value.as_str().unwrap_or_default(), param.at)
    }
}

/// The finished name with its suffix, or `None` for no pack.
pub fn choose(plan: &Plan<'_>, asset: &Asset, trail: &mut Trail) -> Result<Option<Name>> {
    let name = unfinished(plan.project, plan.scan, asset, true, trail)?;
    if name.is_empty() {
        return Ok(None);
    }
    let (export, profile, suffix) =
        (plan.project.export(), plan.project.profile(&plan.target), PackKind::of(asset).suffix());
    let name = if profile.bool("collapse_packs") == Some(true) {
        trail.note(profile.location_of("collapse_packs"), || "the profile collapses every pack into \"allres\"".into());
        "allres"
    } else {
        &name
    };
    let mut name =
        files::clean_text(&[name, if name.ends_with(suffix) { "" } else { suffix }].concat()).to_ascii_lowercase();
    if let Some(prefix) = export.str("stripPrefix").map(files::clean_text).filter(|prefix| !prefix.is_empty())
        && let Some(rest) = text::strip_prefix_folded(&name, &prefix).and_then(|rest| rest.strip_prefix('/'))
    {
        trail.note(export.location_of("stripPrefix"), || format!("stripPrefix removes \"{prefix}/\""));
        name = rest.to_owned();
    }
    if asset.is_texture() && export.bool("buildTexSeparate") == Some(true) {
        trail.note(export.location_of("buildTexSeparate"), || {
            "buildTexSeparate makes it a folder of .ddsx files".into()
        });
        name.truncate(name.strip_suffix(suffix).map_or(name.len(), str::len));
    }
    Ok(Some(name.into()))
}

/// The name that a texture's `-hq` pack is derived from: no prefix, group or suffix. Empty for no pack.
pub fn plain(project: &Project, scan: &Scan, asset: &Asset) -> String {
    let name = unfinished(project, scan, asset, false, &mut Trail::default()).unwrap_or_default();
    name.strip_suffix(PackKind::of(asset).suffix()).unwrap_or(&name).to_owned()
}

fn unfinished(project: &Project, scan: &Scan, asset: &Asset, in_full: bool, trail: &mut Trail) -> Result<String> {
    let keys = keys(PackKind::of(asset));
    let export = project.export();
    let mut walk = Walk {
        scan,
        asset,
        key: keys.pack,
        prefix_key: in_full.then_some(keys.prefix),
        folder_default: string(export.child("folderDefaults"), keys.pack).map(Setting::from),
        project_default: string(export, keys.project_default).map(Setting::from),
    };
    let mut group = String::new();
    let chosen = if let Some(param) = per_class(project, "pack", &asset.class) {
        walk.prefix_key = None;
        trail.note(param.at, || format!("perTypeDest sends every {} to \"{}\"", asset.class, Setting::from(param).0));
        Some(Setting::from(param))
    } else {
        let key = group_key(asset);
        let is_grouped = in_full && scan.ancestors(asset.folder).any(|folder| folder.export().param(key).is_some());
        if is_grouped && asset.props.bool(keys.allow_grouping) != Some(false) {
            let folder_default = Some(Setting("*parent", None));
            group = Walk { key, prefix_key: None, folder_default, project_default: None, ..walk }.run(None, trail)?;
        }
        if group.is_empty() || group.starts_with('*') {
            string(&asset.props, keys.pack).map(Setting::from).inspect(|&Setting(name, at)| {
                trail.note(at, || format!("its own {} is \"{name}\"", keys.pack));
            })
        } else {
            Some(Setting(group.strip_suffix(PackKind::of(asset).suffix()).unwrap_or(&group), None))
        }
    };
    match chosen {
        Some(Setting(name, at)) if name.starts_with('/') => {
            Walk { prefix_key: None, ..walk }.run(Some(Setting(&name[1..], at)).filter(|_| name.len() > 1), trail)
        }
        _ => walk.run(chosen, trail),
    }
}

#[derive(Clone, Copy)]
struct Walk<'a> {
    scan: &'a Scan,
    asset: &'a Asset,
    key: &'static str,
    /// `None` if the prefix is off.
    prefix_key: Option<&'static str>,
    folder_default: Option<Setting<'a>>,
    project_default: Option<Setting<'a>>,
}

impl<'a> Walk<'a> {
    /// An empty result is no pack.
    fn run(&self, chosen: Option<Setting<'a>>, trail: &mut Trail) -> Result<String> {
        // A keyword stands in for the first folder's setting. So does a name, if there is no prefix to look for.
        let mut stand_in = chosen.filter(|setting| setting.0.starts_with('*') || self.prefix_key.is_none());
        let own_name = chosen.filter(|_| stand_in.is_none());
        let mut prefix = "";
        // Above the base lies one more folder, with no settings.
        for folder in self.scan.ancestors(self.asset.folder).map(Some).chain([None]) {
            let Setting(setting, at) = stand_in.take().map_or_else(|| self.setting_of(folder, trail), Ok)?;
            if setting.is_empty() {
                trail.note(at, || "an empty name means none".to_owned());
                return Ok(String::new());
            }
            let own_prefix = folder.zip(self.prefix_key).and_then(|(folder, key)| string(folder.export(), key));
            if let Some(Setting(found, at)) =
                own_prefix.map(Setting::from).filter(|found| prefix.is_empty() && !found.0.is_empty())
            {
                trail.note(at, || format!("{} has the prefix \"{found}\"", shown(folder)));
                prefix = found;
            }
            if setting.eq_ignore_ascii_case("*parent") {
                continue;
            }
            let named = self.name_for(setting, folder, own_name.is_some()).map_err(|error| error.at(at))?;
            if let Some(Setting(name, _)) = own_name {
                trail.note(None, || format!("\"{name}\" takes the place of that name"));
            }
            let name = own_name.map_or(named.as_str(), |own| own.0);
            return Ok(name.strip_prefix('/').map_or_else(|| [prefix, name].concat(), str::to_owned));
        }
        if let Some(Setting(name, at)) = self.project_default {
            trail.note(at, || format!("no folder names a pack, so the project's default \"{name}\" is used"));
        } else if self.key.ends_with("Pack") {
            trail.note(None, || "no folder names a pack, and the project has no default".to_owned());
        }
        if let Some(Setting(name, _)) = own_name {
            trail.note(None, || format!("\"{name}\" is lost, as in daBuild; write \"/{name}\" to keep it"));
        }
        Ok(self.project_default.map(|setting| setting.0.to_owned()).unwrap_or_default())
    }

    fn setting_of(&self, folder: Option<&'a Folder>, trail: &mut Trail) -> Result<Setting<'a>> {
        let key = self.key;
        if let Some(own) = folder.and_then(|folder| string(folder.export(), key)).map(Setting::from) {
            trail.note(own.1, || format!("{} has {key} \"{}\"", shown(folder), own.0));
            return Ok(own);
        }
        let Some(default) = self.folder_default else {
            let (start, here) = (self.scan.folder(self.asset.folder), shown(folder));
            return Err(Diagnostic::error(format!("no pack for {}: {here} has no `{key}`", self.scan.shown_source(self.asset)))
                .in_file(&folder.unwrap_or(start).path.join(".folder.blk"))
                .with_help(format!(
                    "add `export{{ {key}:t=\"*name\" }}` there, or `folderDefaults{{ {key}:t=\"*parent\" }}` to the project's `export{{}}`"
                )));
        };
        if (folder.is_some() || !default.0.eq_ignore_ascii_case("*parent")) && key.ends_with("Pack") {
            trail.note(default.1, || {
                format!("{} has no {key}, so it takes the default \"{}\"", shown(folder), default.0)
            });
        }
        Ok(default)
    }

    /// A keyword's result always gets the suffix, even if it ends with one.
    fn name_for(&self, setting: &str, folder: Option<&Folder>, is_replaced: bool) -> Result<String> {
        let start = self.scan.folder(self.asset.folder);
        let name = match (setting.to_ascii_lowercase().as_str(), folder) {
            _ if !setting.starts_with('*') => return Ok(setting.to_owned()),
            ("*name", _) => folder.map_or("Root", Folder::name),
            ("*name_src", _) => start.name(),
            ("*path", Some(folder)) => &folder.path_from_base,
            ("*path", None) if is_replaced => "",
            ("*path", None) => {
                return Err(Diagnostic::error(format!(
                    "`{}` is \"*path\" above the base folder, where there is no path",
                    self.key
                ))
                .with_help("give the base folder a pack of its own"));
            }
            ("*path_src", _) => &start.path_from_base,
            _ => {
                return Err(Diagnostic::error(format!("`{}` has the unknown keyword \"{setting}\"", self.key))
                    .with_help("the keywords are *name, *name_src, *path, *path_src and *parent"));
            }
        };
        Ok([name, PackKind::of(self.asset).suffix()].concat())
    }
}

fn shown(folder: Option<&Folder>) -> String {
    folder.map_or("the folder above the base".to_owned(), |folder| format!("{}/", folder.path_from_base))
}
