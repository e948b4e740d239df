//! What an exporter can ask, and the answers, as the cache stores them.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::blk::Name;
use crate::files::Digest;

/// No asset's name has it, since it ends a stored texture name.
pub(super) const OWN_STEM: char = '*';

/// One thing that an exporter looked at. It holds no absolute path, so it means the same in every checkout.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Query {
    /// The name and class of the asset asked about, unless it is the one being built.
    /// [`OWN_STEM`] at the start of the name stands for that one's name without its suffix.
    pub subject: Option<(Name, Name)>,
    pub question: Question,
}

/// Stored in caches by position, so new questions go at the end.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Question {
    Name,
    Settings,
    Package,
    Source,
    SourceName,
    /// The asset's folder, from the project's.
    Folder,
    /// Relative to the asset's folder.
    File(Name),
    /// A path as `application.blk` spells one.
    ProjectFile(Name),
    ProjectValue(Vec<Name>),
    ProjectBlock(Vec<Name>),
    Profile,
    ProfileFlag(Name),
    ClassDeclared(Name),
    ClassExported(Name),
    /// The classes that have an asset of this name.
    ClassesOf(Name),
    Draft,
    Processor,
    /// One string among the asset's properties.
    TextSetting(Name),
    /// The name from its last `$` on, which says what part of a texture the asset is.
    NameSuffix,
    /// The names of the exported assets of this class.
    ExportedAssets(Name),
    /// Like [`Self::ProjectFile`], for BLK: it is answered by its tree, so comments do not count and includes do.
    ProjectBlk(Name),
    /// The layout that the class scripts give an effect class.
    EffectClass(Name),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Answer {
    Absent,
    Text(Name),
    Tree(Digest),
    /// The extension picks the decoder, so it counts as part of the content.
    File {
        content: Digest,
        extension: Name,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Read {
    pub query: Query,
    pub answer: Answer,
}

impl Answer {
    pub fn of_file(path: &Path, content: Digest) -> Self {
        Self::File { content, extension: extension_of(path).into() }
    }

    pub(super) fn of_text(text: Option<impl Into<Name>>) -> Self {
        text.map_or(Self::Absent, |text| Self::Text(text.into()))
    }

    pub(super) fn of_flag(flag: bool) -> Self {
        Self::Text(Name::const_new(if flag { "yes" } else { "no" }))
    }
}

/// `wall$hq` is `wall` and `$hq`.
pub(super) fn stem_and_suffix(name: &str) -> (&str, &str) {
    name.split_at(name.rfind('$').unwrap_or(name.len()))
}

pub(super) fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
