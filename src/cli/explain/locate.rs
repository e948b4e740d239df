//! Finds the files that the arguments of `explain` stand for.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::blk::Name;
use crate::build::Workers;
use crate::cli::output::Console;
use crate::diagnostic::{Diagnostic, Result};
use crate::files;
use crate::load::Loaded;
use crate::project::Project;
use crate::scan::{Asset, Scan};
use crate::text::Speller;

pub struct Subjects {
    /// Each comes once.
    pub files: Vec<PathBuf>,
    /// The name and class of each asset of a pack built elsewhere.
    pub mounted: Vec<(Name, &'static str)>,
}

/// The project is scanned only if an argument is not an existing file.
pub fn all(subjects: &[PathBuf], project: &Project, workers: &Workers, console: &mut Console) -> Subjects {
    let scan = std::cell::LazyCell::new(|| workers.run(|| Loaded::new(project).scan));
    let mut names = None;
    let mut files = IndexSet::new();
    let mut mounted = Vec::new();
    for subject in subjects {
        let subject = files::name_as_text(subject.as_os_str());
        let located = existing_file(&subject, project).and_then(|file| match file {
            Some(file) => Ok(vec![file]),
            None if may_be_name(&subject) => {
                names.get_or_insert_with(|| Names::new(&scan)).locate(&subject, project, &mut mounted)
            }
            None => imagined_file(&subject, project),
        });
        match located {
            Ok(found) => files.extend(found),
            Err(error) => console.report(&[error]),
        }
    }
    Subjects { files: files.into_iter().collect(), mounted }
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

fn existing_file(subject: &str, project: &Project) -> Result<Option<PathBuf>> {
    for candidate in candidates(subject, project)? {
        if let Some(file) = project.find(&candidate)?.filter(|file| file.is_file()) {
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

fn imagined_file(subject: &str, project: &Project) -> Result<Vec<PathBuf>> {
    let candidates = candidates(subject, project)?;
    if candidates.iter().any(|candidate| candidate.is_dir()) {
        let error = Diagnostic::error(format!("`{subject}` is a folder"));
        return Err(error.with_help("name a file in it, which need not exist"));
    }
    let in_a_base =
        candidates.iter().find(|candidate| project.bases.iter().any(|base| candidate.starts_with(&base.path)));
    Ok(vec![in_a_base.unwrap_or(&candidates[0]).clone()])
}

/// The assets by all that a user may call them.
struct Names<'a> {
    scan: &'a Scan,
    /// By `NAME`, `NAME:CLASS`, the file's name and the name without its extension, in lower case.
    assets: FxHashMap<String, Vec<&'a Asset>>,
    speller: Speller<'a>,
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
        let speller = Speller::new(scan.assets.as_slice().iter().map(|asset| asset.name.as_str()).collect());
        Self { scan, assets, speller }
    }

    /// An asset or a source of that name comes first, then a file that is yet to be made.
    fn locate(
        &mut self,
        subject: &str,
        project: &Project,
        mounted: &mut Vec<(Name, &'static str)>,
    ) -> Result<Vec<PathBuf>> {
        let is_meant = |asset: &&&Asset| {
            asset.is_called(subject) || asset.file.eq_ignore_ascii_case(subject) || address(asset) == Some(subject)
        };
        let named = self.assets.get(&subject.to_ascii_lowercase()).into_iter().flatten().filter(is_meant);
        let sources: Vec<_> = named.map(|asset| self.scan.source_path(asset)).collect();
        let (name, class) = subject.rsplit_once(':').map_or((subject, None), |(name, class)| (name, Some(class)));
        let classes =
            project.exportable_classes.iter().filter(|each| class.is_none_or(|class| each.eq_ignore_ascii_case(class)));
        let prebuilt: Vec<_> = classes.filter_map(|class| self.scan.mounted.find_any(name, class)).collect();
        mounted.extend(prebuilt.iter().map(|asset| (asset.name.clone(), asset.class)));
        if !sources.is_empty() || !prebuilt.is_empty() {
            return Ok(sources);
        }
        let imagined = imagined_file(subject, project)?;
        if is_path(subject) || subject.contains('.') {
            return Ok(imagined);
        }
        let help = match self.speller.nearest(subject.split(':').next().unwrap_or(subject)) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => "`blkbuild list` shows the assets; give a file by its path".to_owned(),
        };
        Err(Diagnostic::error(format!("there is no asset or file `{subject}`")).with_help(help))
    }
}

/// A LuaVox reference may leave out its extension.
fn address(asset: &Asset) -> Option<&str> {
    asset.name.rsplit_once('.').map(|(stem, _)| stem).filter(|stem| stem.contains(':'))
}
