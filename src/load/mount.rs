//! Mounts the packs in each `prebuiltGameResFolder`, so that the project's assets may refer to theirs. Only heads are read.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use walkdir::WalkDir;

use crate::blk::{Name, Param};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::formats::pack_head::{self, Contents};
use crate::plan::PackKind;
use crate::project::Project;
use crate::scan::{MountedAsset, Scan, Unmounted};
use crate::{classes, files, output, text};

const FOLDER_KEY: &str = "prebuiltGameResFolder";
/// The presence of each turns on the mounting of one kind of pack.
const SWITCHES: [(&str, PackKind); 2] = [("gameRes", PackKind::Resources), ("ddsxPacks", PackKind::Textures)];

pub fn add_prebuilt_assets(project: &Project, scan: &mut Scan) {
    let mut packs = Vec::new();
    for folder in project.assets().params_named(FOLDER_KEY) {
        match packs_in(project, folder, &mut scan.diagnostics) {
            Ok(found) => packs.extend(found),
            Err(error) => scan.diagnostics.push(warning(error.at(folder.at))),
        }
    }
    if packs.is_empty() {
        return;
    }
    // The folder may hold the project's own output, where an asset lingers after its source is deleted.
    let own_output = output::files_written_by(project);
    packs.retain(|pack| !own_output.contains(pack));

    let heads: Vec<_> = packs.par_iter().map(|pack| assets_in(pack).map_err(|error| error.in_file(pack))).collect();
    let mut treatments = FxHashMap::default();
    for (pack, assets) in packs.into_iter().zip(heads) {
        let pack: Arc<Path> = pack.into();
        for (name, class) in assets.map_err(|error| scan.diagnostics.push(warning(error))).unwrap_or_default() {
            if scan.assets.find(&name, class).is_none() {
                let unmounted = *treatments.entry(class).or_insert_with(|| why_unmounted(project, class));
                scan.mounted.add(MountedAsset { name, class, pack: pack.clone(), unmounted });
            }
        }
    }
}

fn warning(cause: Diagnostic) -> Diagnostic {
    cause.about("not mounted").with_severity(Severity::Warning).with_code(Code::Unmounted)
}

/// In order of name, so that the same pack always wins.
fn packs_in(project: &Project, folder: &Param, warnings: &mut Vec<Diagnostic>) -> Result<Vec<PathBuf>> {
    let switches = SWITCHES.iter().filter(|(key, _)| project.assets().str(key).is_some());
    let suffixes: Vec<_> = switches.map(|(_, kind)| kind.suffix()).collect();
    let Some(written) = folder.value.as_str().filter(|_| !suffixes.is_empty()) else { return Ok(Vec::new()) };
    let Some(folder) = project.find(&project.path(written)?)?.filter(|folder| folder.is_dir()) else {
        return Err(Diagnostic::error(format!("there is no folder `{written}`"))
            .with_help(format!("correct `{FOLDER_KEY}`, or put the game's packs there")));
    };
    let mut packs = Vec::new();
    for entry in WalkDir::new(&folder).follow_links(true).sort_by_file_name() {
        match entry {
            Ok(entry) => {
                let name = files::name_as_text(entry.file_name());
                let is_pack = suffixes.iter().any(|suffix| text::strip_suffix_folded(&name, suffix).is_some());
                if is_pack && entry.file_type().is_file() {
                    packs.push(entry.path().to_path_buf());
                }
            }
            Err(error) => warnings.push(warning(Diagnostic::error(error.to_string()).in_file(&folder))),
        }
    }
    Ok(packs)
}

/// Each with its class. Those of a game's own classes are left out.
fn assets_in(pack: &Path) -> Result<Vec<(Name, &'static str)>> {
    Ok(match pack_head::read_contents(pack)? {
        Contents::Textures(textures) => textures.into_iter().map(|texture| (texture.name.into(), "tex")).collect(),
        Contents::Resources(resources) => {
            let known = resources
                .into_iter()
                .filter_map(|each| Some((each.name.into(), classes::with_id(each.class_id)?.name)));
            known.collect()
        }
    })
}

fn why_unmounted(project: &Project, class: &str) -> Option<Unmounted> {
    let is_among = |types: &crate::blk::Block| types.strings("type").any(|listed| listed.eq_ignore_ascii_case(class));
    if !classes::named(None, class).is_some_and(|class| class.can_be_mounted) {
        return Some(Unmounted::NeverMounted);
    }
    if project.class(class).is_none() {
        return Some(Unmounted::Undeclared);
    }
    match project.assets().block("ignorePrebuiltAssetTypes") {
        Some(ignored) => is_among(ignored).then_some(Unmounted::Ignored),
        None => is_among(project.export().child("types")).then_some(Unmounted::Exported),
    }
}
