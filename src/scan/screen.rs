//! What a scene or a mod must not publish. They take nearly every file, and what is deployed is public for good.

use std::path::{Path, PathBuf};

use same_file::Handle;

use super::ignore::IgnoreList;
use super::listing::{EntryKind, Listing};
use super::version_control;
use crate::diagnostic::Diagnostic;
use crate::files::{self, Content};
use crate::project::{ENTITY_ID_FILE, MANIFEST_FILE, Project};
use crate::text;

/// How the names of key stores end. Some are encrypted throughout, so that their content says nothing.
const KEY_STORES: [&str; 16] = [
    ".p12",
    ".pfx",
    ".p8",
    ".jks",
    ".jceks",
    ".bks",
    ".keystore",
    ".kdbx",
    ".keychain",
    ".keychain-db",
    ".ppk",
    ".pvk",
    "secring.gpg",
    "wallet.dat",
    "key3.db",
    "key4.db",
];

pub enum Verdict {
    Clean,
    /// It is blkbuild's own or version control's, and is passed over for this reason.
    Skipped(&'static str),
    Banned(Ban),
}

/// Why a file may not be published. It is an error, since the project may need the file and would ship broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ban {
    PrivateKey,
    Outside,
    Ignored,
    Unreadable,
}

impl Ban {
    pub fn describe(self) -> &'static str {
        match self {
            Self::PrivateKey => "it holds a private key",
            Self::Outside => "it leads outside the scene or mod",
            Self::Ignored => "it leads to something that is ignored",
            Self::Unreadable => "it cannot be read",
        }
    }

    pub(super) fn error(self, path: &Path, project: &Project) -> Diagnostic {
        let cure = match self {
            Self::PrivateKey => "move the key out of the project",
            Self::Outside | Self::Ignored => "put a copy in its place if it is meant to be public; if not, remove it",
            Self::Unreadable => "correct its permissions",
        };
        let ignore_rules = project.preset.and_then(|preset| preset.ignore_rules());
        let other_cure = ignore_rules.map(|rules| format!(", or name it in {}", rules.file)).unwrap_or_default();
        Diagnostic::error(format!("this is never published: {}", self.describe()))
            .in_file(path)
            .with_help(format!("{cure}{other_cure}"))
    }
}

/// Whether a folder is what an export of any scene wrote, wherever it has been moved since.
pub fn is_scene_output(listing: &Listing) -> bool {
    [MANIFEST_FILE, ENTITY_ID_FILE].iter().all(|wanted| listing.files.iter().any(|name| name == wanted))
}

/// Judges the files of one scene or mod.
pub struct Screen<'a> {
    project: &'a Project,
    ignored: Option<&'a IgnoreList>,
    /// The real path of the scene's or the mod's folder.
    home: PathBuf,
    own: &'a OwnOutputs,
}

/// The places that this run writes to.
pub struct OwnOutputs {
    /// Real paths.
    folders: Vec<PathBuf>,
    /// The real path of a preset's output in lower case. A copy made on Windows may have it in any case.
    folded_output: Option<PathBuf>,
    /// Standard output and standard error.
    streams: Vec<Handle>,
}

impl OwnOutputs {
    pub fn of(project: &Project) -> Self {
        let output = project.preset_output().map(|output| files::find_or_extend(&output).unwrap_or(output));
        Self {
            folders: project.unscanned_folders().iter().map(|folder| files::real_path(folder)).collect(),
            folded_output: output.map(|output| files::folded(files::real_path(&output)).into()),
            streams: [Handle::stdout(), Handle::stderr()].into_iter().flatten().collect(),
        }
    }

    pub fn has_folder(&self, real_path: &Path) -> bool {
        self.folders.iter().any(|folder| folder == real_path)
            || self.folded_output.as_ref().is_some_and(|output| output == Path::new(&files::folded(real_path)))
    }
}

impl<'a> Screen<'a> {
    pub fn new(project: &'a Project, home: &Path, ignored: Option<&'a IgnoreList>, own: &'a OwnOutputs) -> Self {
        Self { project, ignored, home: files::real_path(home), own }
    }

    /// Judges a file by its name and content, and if it is a link by the real path of its target.
    pub fn judge_file(&self, path: &Path, target: Option<&Path>) -> Verdict {
        if let Some(ban) = target.and_then(|target| self.judge_target(target, EntryKind::File)) {
            return Verdict::Banned(ban);
        }
        let name = files::name_as_text(target.unwrap_or(path).file_name().unwrap_or_default());
        if KEY_STORES.iter().any(|ending| text::strip_suffix_folded(&name, ending).is_some()) {
            return Verdict::Banned(Ban::PrivateKey);
        }
        if version_control::is_reserved_name(&name) {
            return Verdict::Skipped("it belongs to a version control system");
        }
        let Ok(path) = self.project.roots.finder.content_of(path) else { return Verdict::Banned(Ban::Unreadable) };
        let Ok(handle) = files::open(&path).and_then(Handle::from_file) else {
            // A file that `explain` is asked about, and that does not exist, is as good as empty.
            return if matches!(path.try_exists(), Ok(false)) {
                Verdict::Clean
            } else {
                Verdict::Banned(Ban::Unreadable)
            };
        };
        if self.own.streams.contains(&handle) {
            return Verdict::Skipped("it is the log that blkbuild is printing to");
        }
        match files::recognise(handle.as_file()) {
            Ok(None) => Verdict::Clean,
            Ok(Some(Content::Report)) => Verdict::Skipped("it is one of blkbuild's reports"),
            Ok(Some(Content::Log)) => Verdict::Skipped("it is a log of what blkbuild printed"),
            Ok(Some(Content::CacheEntry)) => Verdict::Skipped("it is part of blkbuild's cache"),
            Ok(Some(Content::PrivateKey)) => Verdict::Banned(Ban::PrivateKey),
            Err(_) => Verdict::Banned(Ban::Unreadable),
        }
    }

    /// Judges the file that an asset's `name:t` chooses, which reaches as far as a link does.
    pub fn judge_named_source(&self, path: &Path) -> Option<Ban> {
        let path = self.project.find(path).ok().flatten().filter(|path| path.is_file())?;
        match self.judge_file(&path, Some(&files::real_path(&path))) {
            Verdict::Clean => None,
            Verdict::Skipped(_) => Some(Ban::Ignored),
            Verdict::Banned(ban) => Some(ban),
        }
    }

    /// Judges a real path by where it lies.
    pub fn judge_target(&self, target: &Path, kind: EntryKind) -> Option<Ban> {
        let Ok(below) = target.strip_prefix(&self.home) else { return Some(Ban::Outside) };
        let is_ignored = |part: &Path| {
            let name = files::name_as_text(part.file_name().unwrap_or_default());
            let kind = if part == below { kind } else { EntryKind::Folder };
            name.starts_with('.')
                || version_control::is_reserved_name(&name)
                || self.own.has_folder(&self.home.join(part))
                || self.ignored.is_some_and(|list| list.reason(&self.project.folder.join(part), kind).is_some())
        };
        below.ancestors().filter(|part| !part.as_os_str().is_empty()).any(is_ignored).then_some(Ban::Ignored)
    }

    /// Whether a link is the way to the output, as `build` is when it leads to another disk.
    pub fn leads_to_output(&self, link: &Path) -> bool {
        self.project
            .preset_output()
            .is_some_and(|output| Path::new(&files::folded(output)).starts_with(files::folded(link)))
    }
}
