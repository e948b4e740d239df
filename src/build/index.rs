//! A package's index: the pack list, as text or in an archive with the packs' headers.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::destination::PATCH_BASE_KEY;
use super::finish::Finish;
use super::{Mode, PackStatus, keys, publish};
use crate::blk::write::Reals;
use crate::blk::{self, Block, Roots, binary};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::pack_list::{ListedPack, PackList};
use crate::formats::{pack_head, vromfs};
use crate::plan::PackKind;
use crate::project::Index;
use crate::{files, text};

const MAX_FILE_SIZE: u64 = 256 << 20;
/// Each switch of a profile, with the name that it has in the list.
const LIST_OPTIONS: [(&str, &str); 3] = [
    ("perFileOptionalResPacks", "perFileOptRes"),
    ("perFileOptionalTexPacks", "perFileOptTex"),
    ("patchMode", "patchMode"),
];

/// The list that is on disk, whoever wrote it. `None` if there is none or it is damaged.
pub fn read(index: &Index) -> Option<PackList> {
    let path = index.path()?;
    let bytes = files::read_limited(path, MAX_FILE_SIZE).ok()?;
    let document = match index {
        Index::Archive { prefix, list_name, .. } => {
            binary::read(vromfs::Archive::read(&bytes).ok()?.file(&format!("{prefix}{list_name}"))?)
        }
        _ => blk::load_bytes(&bytes, path, &Roots::new(path.parent()?), &mut Vec::new()),
    };
    Some(PackList::from_blk(&document.ok()?.root))
}

/// The packs that the old list names and that no asset goes to any more.
pub fn stale_packs(finish: &Finish<'_>, old: &PackList) -> Vec<PathBuf> {
    let layout = &finish.package.layout;
    let listed = old.packs.iter().filter_map(|(listed, pack)| layout.listed_file(listed, pack.holds_textures));
    listed.filter(|path| finish.may_clean() && !finish.is_planned(path) && path.exists()).collect()
}

/// Writes the index of the packs that are now on disk. Packs that this run did not settle keep their entries.
pub fn write(finish: &mut Finish<'_>, old: PackList) -> Result<()> {
    let index = &finish.package.layout.index;
    let Some(path) = index.path() else { return Ok(()) };
    let list = new_list(finish, old)?;
    if list.packs.is_empty() && finish.package.patch.is_none() {
        return if finish.may_clean() { publish::remove(path) } else { Ok(()) };
    }
    let document = list.to_blk();
    let list_text = blk::write::text(&document.root, Reals::SixDigits);
    let Index::Archive { prefix, list_name, headers, .. } = index else {
        return finish.publish(path, keys::digest(&list_text), || Ok(text::to_bytes(&list_text).into_owned()));
    };
    let (folder, platform) = (&finish.package.layout.folder, &finish.world.plan.target.platform);
    finish.publish(path, keys::digest(&(&list_text, prefix, list_name, headers)), || {
        let mut entries = vec![(format!("{prefix}{list_name}"), binary::write(&document, binary::Form::Fat)?)];
        for (listed, _) in list.packs.iter().filter(|(_, pack)| *headers && pack.md5.is_some()) {
            entries.push((format!("{prefix}{listed}cache.bin"), read_header(&files::join(folder, listed))?));
        }
        entries.iter_mut().for_each(|(name, _)| name.make_ascii_lowercase());
        vromfs::write(platform, &entries)
    })
}

fn read_header(path: &Path) -> Result<Vec<u8>> {
    let file = File::open(path).map_err(|error| Diagnostic::io("read", path, &error))?;
    pack_head::read(&file).map_err(|error| error.in_file(path))
}

fn new_list(finish: &Finish<'_>, old: PackList) -> Result<PackList> {
    let mut list = PackList { options: options(finish), ..old };
    list.packs.values_mut().for_each(|pack| pack.md5 = None);
    for job in finish.jobs {
        let md5 = job.record().and_then(|record| record.published.md5());
        let is_missing = job.status == PackStatus::Stale && !job.place.path.exists();
        if is_missing && finish.session.options.mode == Mode::IndexOnly && finish.package.patch.is_none() {
            return Err(Diagnostic::error("this pack is not there, so it cannot be listed").in_file(&job.place.path));
        }
        list.packs.insert(
            job.place.listed.to_ascii_lowercase(),
            ListedPack { holds_textures: job.pack.kind == PackKind::Textures, md5 },
        );
    }
    let layout = &finish.package.layout;
    let mut packs = std::collections::BTreeMap::new();
    for (listed, mut pack) in list.packs {
        let Some(path) = layout.listed_file(&listed, pack.holds_textures).filter(|path| path.exists()) else {
            continue;
        };
        // The old list's hash is not believed: a killed run may have replaced the pack and not the list.
        if pack.md5.is_none() && path.is_file() {
            pack.md5 = Some(finish.known_md5(&path).map_or_else(|| publish::md5_of(&path), Ok)?);
        }
        packs.insert(listed, pack);
    }
    Ok(PackList { packs, options: list.options })
}

fn options(finish: &Finish<'_>) -> Block {
    let plan = finish.world.plan;
    let profile = plan.project.export().child("profiles").child(plan.target.profile.as_deref().unwrap_or("*"));
    let mut options = Block::default();
    for (switch, name) in LIST_OPTIONS {
        if profile.bool(switch) == Some(true) {
            options.push(name, true);
        }
    }
    finish.package.patch.iter().for_each(|patch| options.push(PATCH_BASE_KEY, patch.base_md5.as_str()));
    options
}
