//! Finds images and scenes that nothing uses.

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::warning;
use crate::blk::Block;
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Location};
use crate::scan::{Asset, FolderId, Scan, is_image};
use crate::{files, text};

const MODEL_CLASSES: [&str; 3] = ["rendInst", "rndGrass", "dynModel"];
const MOST_FILES_NAMED: usize = 5;

/// One warning for each folder and extension, since one rule would mend them all.
pub fn unmatched(scan: &Scan) -> Vec<Diagnostic> {
    let turned_away: FxHashSet<_> = scan.usage.turned_away.iter().collect();
    // Where no asset is made from a PSD, those are the artists' working files.
    let is_psd = |file: &str| text::strip_suffix_folded(file, ".psd").is_some();
    let builds_psd = scan.all_made().any(|asset| is_psd(&asset.file));
    let mut strays: Vec<_> =
        scan.unmatched.iter().filter(|(_, file)| is_source(file) && (builds_psd || !is_psd(file))).collect();
    strays.retain(|(id, file)| {
        let folder = scan.folder(*id);
        folder.switch("exported") && !turned_away.contains(&folder.path_of(file))
    });
    if strays.is_empty() {
        return Vec::new();
    }
    let used = Used::by_assets(scan, &strays.iter().map(|(id, _)| *id).collect());
    let mut groups: IndexMap<_, Vec<&str>, FxBuildHasher> = IndexMap::default();
    for (id, file) in strays.into_iter().filter(|(id, file)| !used.covers(scan, *id, file)) {
        let extension = file.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
        groups.entry((*id, extension)).or_default().push(file);
    }
    groups.into_iter().map(|((id, extension), names)| report(scan, id, &extension, &names)).collect()
}

/// The LOD files past the last `lod{}` block of their model.
pub fn unread_lods(scan: &Scan) -> Vec<Diagnostic> {
    let mut strays = FxHashMap::default();
    for (id, file) in scan.unmatched.iter().filter(|(_, file)| family(file).ends_with(".lod")) {
        let path = scan.folder(*id).path_of(file);
        strays.insert(files::folded(&path), path);
    }
    if strays.is_empty() {
        return Vec::new();
    }
    let mut next_files = Vec::new();
    for asset in scan.all_made() {
        let folder = &scan.folder(asset.folder).path;
        let mut named = Vec::new();
        named_sources(&asset.props, &mut named);
        // A block for a platform may have a list of its own.
        let lists = asset.props.blocks.iter().chain([&*asset.props]);
        let count = lists.map(|block| block.blocks_named("lod").count()).max().unwrap_or(0);
        let prefix = asset.props.str("lod_fn_prefix").unwrap_or(&asset.name);
        let lod_file = move |number: usize| files::folded(files::join(folder, &format!("{prefix}.lod{number:02}.dag")));
        for path in
            named.into_iter().map(|name| files::folded(files::join(folder, name))).chain((0..count).map(lod_file))
        {
            strays.remove(&path);
        }
        if count > 0 && MODEL_CLASSES.iter().any(|class| class.eq_ignore_ascii_case(&asset.class)) {
            next_files.push((asset, count, lod_file));
        }
    }
    let mut warnings = Vec::new();
    for (asset, count, lod_file) in next_files {
        for path in (count..).map_while(|number| strays.remove(&lod_file(number))) {
            let blocks = text::counted(count, "`lod{}` block");
            let file = files::name_as_text(path.file_name().unwrap_or_default());
            let message =
                format!("nothing reads `{file}`, because the {} `{}` has only {blocks}", asset.class, asset.name);
            let unread = warning(Code::UnmatchedSource, Some(Location::of_file(&path)), message);
            warnings.push(
                unread
                    .with_related("the model is defined here", asset.defined_at())
                    .with_help("add a block, or remove the file"),
            );
        }
    }
    warnings
}

fn named_sources<'a>(props: &'a Block, named: &mut Vec<&'a str>) {
    named.extend(props.params.iter().filter_map(|param| param.value.as_str()).filter(|name| is_source(name)));
    for child in &props.blocks {
        named_sources(child, named);
    }
}

fn report(scan: &Scan, id: FolderId, extension: &str, names: &[&str]) -> Diagnostic {
    let named: Vec<_> = names.iter().take(MOST_FILES_NAMED).map(|name| format!("`{name}`")).collect();
    let more = if names.len() > named.len() { format!(" and {} more", names.len() - named.len()) } else { "".into() };
    let at = Location::of_file(&scan.folder(id).path_of(names[0]));
    let nearest_rule = scan.ancestors(id).find_map(|folder| folder.rules().next());
    warning(Code::UnmatchedSource, Some(at), format!("no rule takes {}{more}", named.join(", ")))
        .with_related("the nearest rules start at", nearest_rule.and_then(|rule| rule.at))
        .with_help(format!(
            "add a rule for .{extension} files; to leave them out, use a rule's `exclude:t` or the folder's `scan_assets:b=no`"
        ))
}

pub fn is_source(file: &str) -> bool {
    is_image(file) || text::strip_suffix_folded(file, ".dag").is_some()
}

/// What the files of one asset share: `wall` for `wall.psd`, `well.lod` for `well.lod01.dag`.
fn family(file: &str) -> String {
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem).to_lowercase();
    let unnumbered = stem.trim_end_matches(|letter: char| letter.is_ascii_digit());
    match is_image(file) {
        true => stem,
        false if unnumbered.ends_with(".lod") => unnumbered.to_owned(),
        false => file.to_lowercase(),
    }
}

/// The families of the files that assets are made from or name, each with its folder's path in lower case.
/// It goes by properties and not by exporters, because the editors' classes have none.
struct Used(FxHashSet<(String, String)>);

impl Used {
    /// Only what lies in the `wanted` folders is sure to be noted.
    fn by_assets(scan: &Scan, wanted: &FxHashSet<FolderId>) -> Self {
        let (mut used, mut seen) = (Self(FxHashSet::default()), FxHashSet::default());
        for asset in scan.all_made() {
            let folder = &scan.folder(asset.folder).path;
            if wanted.contains(&asset.folder) {
                used.add(&folder.join(files::os_name(&asset.file)));
            }
            if asset.props.block("lod").is_some() {
                let prefix = asset.props.str("lod_fn_prefix").unwrap_or(&asset.name);
                used.add(&files::join(folder, &format!("{prefix}.lod00.dag")));
                if asset.props.block("plod").is_some() {
                    used.add(&files::join(folder, &format!("{prefix}.plod.dag")));
                }
            }
            if seen.insert((asset.folder, Arc::as_ptr(&asset.props))) {
                used.add_named(&asset.props, asset, folder);
            }
        }
        used
    }

    fn add_named(&mut self, props: &Block, asset: &Asset, folder: &Path) {
        let mut named = Vec::new();
        named_sources(props, &mut named);
        for written in named {
            self.add(&match written.strip_prefix('*') {
                Some(beside_source) => files::join(folder, &format!("{}/../{beside_source}", asset.input_name())),
                None => files::join(folder, written),
            });
        }
    }

    fn add(&mut self, path: &Path) {
        self.0.insert(Self::key(path));
    }

    fn covers(&self, scan: &Scan, folder: FolderId, file: &str) -> bool {
        self.0.contains(&Self::key(&scan.folder(folder).path_of(file)))
    }

    fn key(path: &Path) -> (String, String) {
        let folder = files::name_as_text(path.parent().unwrap_or(path).as_os_str()).to_lowercase();
        (folder, family(&files::name_as_text(path.file_name().unwrap_or_default())))
    }
}
