//! A package's index: the pack list, as text or in an archive with the packs' headers.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Package, patch};
use crate::blk::write::Reals;
use crate::blk::{self, Block, Roots, binary};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::pack_list::{ListedPack, PackList};
use crate::formats::{pack_head, vromfs};
use crate::plan::Plan;
use crate::project::Index;
use crate::{files, text};

const MAX_FILE_SIZE: u64 = 256 << 20;
/// Each switch of a profile, with the name that it has in the list.
const LIST_OPTIONS: [(&str, &str); 3] = [
    ("perFileOptionalResPacks", "perFileOptRes"),
    ("perFileOptionalTexPacks", "perFileOptTex"),
    ("patchMode", "patchMode"),
];

/// The list that is on disk, whoever wrote it. It is empty if the archive has no list of that name.
pub fn read(index: &Index) -> Result<PackList> {
    let Some(path) = index.path() else { return Ok(PackList::default()) };
    let bytes = files::read_limited(path, MAX_FILE_SIZE)?;
    let document = match index {
        Index::Archive { prefix, list_name, .. } => {
            let archive = vromfs::Archive::read(&bytes)?;
            let Some(list) = archive.file(&format!("{prefix}{list_name}")) else { return Ok(PackList::default()) };
            binary::read(list)?
        }
        _ => blk::load_bytes(&bytes, path, &Roots::new(path.parent().unwrap_or(path)), &mut Vec::new())?,
    };
    Ok(PackList::from_blk(&document.root))
}

/// A pack as the new index is to list it.
pub struct IndexedPack {
    pub entry: ListedPack,
    /// Where its bytes are now, which for a new pack is not yet its place.
    pub file: PathBuf,
}

/// The index that a package is to have.
pub struct NewIndex<'a> {
    index: &'a Index,
    platform: &'a str,
    list: PackList,
    files: BTreeMap<String, PathBuf>,
}

impl<'a> NewIndex<'a> {
    /// The packs are keyed by their listed paths, in lower case.
    pub fn new(plan: &'a Plan<'_>, package: &'a Package, packs: BTreeMap<String, IndexedPack>) -> Self {
        let mut list = PackList { options: options(plan, package), ..PackList::default() };
        let mut files = BTreeMap::new();
        for (listed, pack) in packs {
            list.packs.insert(listed.clone(), pack.entry);
            files.insert(listed, pack.file);
        }
        Self { index: &package.layout.index, platform: &plan.target.platform, list, files }
    }

    fn list_text(&self) -> String {
        blk::write::text(&self.list.to_blk().root, Reals::SixDigits)
    }

    /// All that decides the bytes. The headers need no place in it, since the list holds each pack's hash.
    pub fn key_text(&self) -> String {
        match self.index {
            Index::Archive { prefix, list_name, headers, .. } => {
                format!("{}\0{prefix}\0{list_name}\0{headers}\0{}", self.list_text(), self.platform)
            }
            _ => self.list_text(),
        }
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let Index::Archive { prefix, list_name, headers, .. } = self.index else {
            return Ok(text::to_bytes(&self.list_text()).into_owned());
        };
        let mut entries =
            vec![(format!("{prefix}{list_name}"), binary::write(&self.list.to_blk(), binary::Form::Fat)?)];
        for (listed, pack) in &self.list.packs {
            let is_one_file = pack.md5.is_some();
            if *headers && is_one_file {
                entries.push((format!("{prefix}{listed}cache.bin"), read_header(&self.files[listed])?));
            }
        }
        for (name, _) in &mut entries {
            name.make_ascii_lowercase();
        }
        vromfs::write(self.platform, &entries)
    }
}

fn read_header(path: &Path) -> Result<Vec<u8>> {
    let file = files::open(path).map_err(|error| Diagnostic::io("read", path, &error))?;
    pack_head::read(&file).map_err(|error| {
        error.in_file(path).with_help("the index needs this pack's header: build it again, or delete it")
    })
}

fn options(plan: &Plan<'_>, package: &Package) -> Block {
    let profile = plan.project.export().child("profiles").child(plan.target.profile.as_deref().unwrap_or("*"));
    let mut options = Block::default();
    for (switch, name) in LIST_OPTIONS {
        if profile.bool(switch) == Some(true) {
            options.push(name, true);
        }
    }
    if let Some(patch) = &package.patch {
        options.push(patch::BASE_KEY, patch.base_md5.as_str());
    }
    options
}
