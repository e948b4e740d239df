//! Finds the files, folders and packs that the arguments of `explain` stand for.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::group;
use crate::blk::Name;
use crate::build::Workers;
use crate::cli::output::Console;
use crate::diagnostic::{Diagnostic, Result};
use crate::files;
use crate::load::Loaded;
use crate::plan::{Pack, PackKind, Placement, Plan};
use crate::project::{Project, TargetRequest};
use crate::scan::{Asset, Scan};
use crate::text::{self, Speller};

const PACK_KINDS: [PackKind; 2] = [PackKind::Resources, PackKind::Textures];

#[derive(Default)]
pub struct Subjects {
    /// Each comes once.
    pub files: Vec<PathBuf>,
    /// The name and class of each asset of a pack built elsewhere.
    pub mounted: Vec<(Name, &'static str)>,
    pub groups: Vec<group::Subject>,
}

/// An argument is tried as a file, an asset, a folder, a pack, and a file that is yet to be made. The project is
/// scanned only if one is not an existing source.
pub fn all(
    subjects: &[PathBuf],
    project: &Project,
    request: &TargetRequest,
    workers: &Workers,
    console: &mut Console,
) -> Subjects {
    let loaded = LazyCell::new(|| workers.run(|| Loaded::new(project)));
    let plan = LazyCell::new(|| loaded.plan(request));
    let names = LazyCell::new(|| Names::new(&loaded.scan));
    let mut speller = None;
    let mut found = Subjects::default();
    let mut locate = |subject: &str| {
        let is_pack_file = PACK_KINDS.iter().any(|kind| text::strip_suffix_folded(subject, kind.suffix()).is_some());
        if is_pack_file && add_packs(subject, &plan, &mut found)? {
            return Ok(());
        }
        if let Some(file) = existing(subject, project, Path::is_file)? {
            found.files.push(file);
        } else if may_be_name(subject) && names.add(subject, project, &mut found) {
            return Ok(());
        } else if let Some(folder) = existing(subject, project, Path::is_dir)? {
            found.groups.push(group::Subject::Folder(folder));
        } else if add_packs(subject, &plan, &mut found)? {
            return Ok(());
        } else if let Some(nearest) = misspelt_folder(subject, || &loaded.scan) {
            let error = Diagnostic::error(format!("there is no folder or file `{subject}`"));
            return Err(error.with_help(format!("did you mean `{nearest}`?")));
        } else if is_path(subject) || (subject.contains('.') && !is_pack_file) {
            found.files.push(imagined_file(subject, project)?);
        } else {
            return Err(unknown(subject, speller.get_or_insert_with(|| speller_of(&loaded.scan, &plan))));
        }
        Ok(())
    };
    for subject in subjects {
        console.report(locate(&files::name_as_text(subject.as_os_str())).err().as_slice());
    }
    found.files = IndexSet::<_>::from_iter(found.files).into_iter().collect();
    found
}

/// A path without an extension is more likely a slip than a file that is yet to be made.
fn misspelt_folder<'a>(subject: &str, scan: impl FnOnce() -> &'a Scan) -> Option<String> {
    if !is_path(subject) || Path::new(subject).extension().is_some() {
        return None;
    }
    let written = files::clean_text(subject);
    let (parent, name) = written.rsplit_once('/')?;
    let paths: Vec<String> = scan().folders.iter().map(|folder| files::clean_text(&folder.shown_path_of(""))).collect();
    let siblings = paths.iter().filter_map(|path| path.strip_prefix(parent)?.strip_prefix('/'));
    text::nearest(name, siblings).map(|nearest| format!("{parent}/{nearest}"))
}

fn speller_of<'a>(scan: &'a Scan, plan: &'a Plan<'_>) -> Speller<'a> {
    let assets = scan.assets.as_slice().iter().map(|asset| asset.name.as_str());
    Speller::new(assets.chain(plan.packs.iter().flat_map(|pack| [pack.stem(), &pack.name])).collect())
}

fn unknown(subject: &str, speller: &mut Speller<'_>) -> Diagnostic {
    let help = match speller.nearest(subject.split(':').next().unwrap_or(subject)) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => "`blkbuild list` shows the assets and packs; give a file or a folder by its path".to_owned(),
    };
    Diagnostic::error(format!("there is no asset or file `{subject}`")).with_help(help)
}

/// Those of this name in any package, or the one at this path. Returns whether there is any.
fn add_packs(subject: &str, plan: &Plan<'_>, found: &mut Subjects) -> Result<bool> {
    let paths = candidates(subject, plan.project)?.map(files::folded);
    let is_meant = |pack: &&Pack| {
        [pack.stem(), &pack.name].iter().any(|name| name.eq_ignore_ascii_case(subject))
            || (text::strip_suffix_folded(subject, pack.kind.suffix()).is_some()
                && plan.path_of(pack).is_ok_and(|path| paths.contains(&files::folded(path))))
    };
    let before = found.groups.len();
    for pack in plan.packs.iter().filter(is_meant) {
        found
            .groups
            .push(group::Subject::Pack(Placement { package: pack.package.clone(), pack: Some(pack.name.clone()) }));
    }
    Ok(found.groups.len() > before)
}

fn is_path(subject: &str) -> bool {
    subject.contains(['/', '\\'])
}

fn may_be_name(subject: &str) -> bool {
    !is_path(subject) || !subject.contains('.') || subject.contains(':')
}

/// From the working directory, and from the project's folder.
fn candidates(subject: &str, project: &Project) -> Result<[PathBuf; 2]> {
    let written = files::path_from_text(subject);
    Ok([files::absolute(&written)?, files::clean(&project.folder.join(&written))])
}

fn existing(subject: &str, project: &Project, is_wanted: fn(&Path) -> bool) -> Result<Option<PathBuf>> {
    for candidate in candidates(subject, project)? {
        if let Some(file) = project.find(&candidate)?.filter(|path| is_wanted(path)) {
            return Ok(Some(as_scanned(file, project)));
        }
    }
    Ok(None)
}

/// A file system that ignores case finds a file under any spelling, and the scan knows only one.
fn as_scanned(file: PathBuf, project: &Project) -> PathBuf {
    let is_in = |base: &&Path| files::spelled_like(&file, base).starts_with(base);
    let mut bases = project.bases.iter().map(|base| base.path.as_path());
    let on_disk = bases.find(is_in).map(|base| project.roots.finder.as_on_disk(&file, base));
    on_disk.filter(|found| same_file::is_same_file(found, &file).unwrap_or(false)).unwrap_or(file)
}

fn imagined_file(subject: &str, project: &Project) -> Result<PathBuf> {
    let candidates = candidates(subject, project)?;
    let in_a_base =
        candidates.iter().find(|candidate| project.bases.iter().any(|base| candidate.starts_with(&base.path)));
    Ok(in_a_base.unwrap_or(&candidates[0]).clone())
}

/// The assets by all that a user may call them.
struct Names<'a> {
    scan: &'a Scan,
    /// By `NAME`, `NAME:CLASS`, the file's name and the name without its extension, in lower case.
    assets: FxHashMap<String, Vec<&'a Asset>>,
}

impl<'a> Names<'a> {
    fn new(scan: &'a Scan) -> Self {
        let mut assets: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for asset in scan.assets.as_slice() {
            let with_class = format!("{}:{}", asset.name, asset.class);
            for name in [asset.name.as_str(), &with_class, &asset.file].into_iter().chain(address(asset)) {
                assets.entry(name.to_ascii_lowercase()).or_default().push(asset);
            }
        }
        Self { scan, assets }
    }

    /// Adds the sources of the assets of this name. Returns whether there is any.
    fn add(&self, subject: &str, project: &Project, found: &mut Subjects) -> bool {
        let is_meant = |asset: &&&Asset| {
            asset.is_called(subject) || asset.file.eq_ignore_ascii_case(subject) || address(asset) == Some(subject)
        };
        let named = self.assets.get(&subject.to_ascii_lowercase()).into_iter().flatten().filter(is_meant);
        let sources: Vec<_> = named.map(|asset| self.scan.source_path(asset)).collect();
        let (name, class) = subject.rsplit_once(':').map_or((subject, None), |(name, class)| (name, Some(class)));
        let classes =
            project.exportable_classes.iter().filter(|each| class.is_none_or(|class| each.eq_ignore_ascii_case(class)));
        let prebuilt: Vec<_> = classes.filter_map(|class| self.scan.mounted.find_any(name, class)).collect();
        let is_found = !sources.is_empty() || !prebuilt.is_empty();
        found.mounted.extend(prebuilt.iter().map(|asset| (asset.name.clone(), asset.class)));
        found.files.extend(sources);
        is_found
    }
}

/// A LuaVox reference may leave out its extension.
fn address(asset: &Asset) -> Option<&str> {
    asset.name.rsplit_once('.').map(|(stem, _)| stem).filter(|stem| stem.contains(':'))
}
