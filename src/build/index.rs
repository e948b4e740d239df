//! A package's index: the pack list, as text or in an archive with the packs' headers.

use std::collections::BTreeMap;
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
    let (list, paths) = new_list(finish, old)?;
    if list.packs.is_empty() && finish.package.patch.is_none() {
        return if finish.may_clean() { publish::remove(path) } else { Ok(()) };
    }
    let document = list.to_blk();
    let list_text = blk::write::text(&document.root, Reals::SixDigits);
    let Index::Archive { prefix, list_name, headers, .. } = index else {
        return finish.publish(path, keys::digest(&list_text), || Ok(text::to_bytes(&list_text).into_owned()));
    };
    let platform = &finish.world.plan.target.platform;
    finish.publish(path, keys::digest(&(&list_text, prefix, list_name, headers)), || {
        let mut entries = vec![(format!("{prefix}{list_name}"), binary::write(&document, binary::Form::Fat)?)];
        for (listed, _) in list.packs.iter().filter(|(_, pack)| *headers && pack.md5.is_some()) {
            entries.push((format!("{prefix}{listed}cache.bin"), read_header(&paths[listed])?));
        }
        entries.iter_mut().for_each(|(name, _)| name.make_ascii_lowercase());
        vromfs::write(platform, &entries)
    })
}

fn read_header(path: &Path) -> Result<Vec<u8>> {
    let file = files::open(path).map_err(|error| Diagnostic::io("read", path, &error))?;
    pack_head::read(&file).map_err(|error| error.in_file(path))
}

/// The list is in lower case and the files may not be, so each entry's path comes with it.
fn new_list(finish: &Finish<'_>, old: PackList) -> Result<(PackList, BTreeMap<String, PathBuf>)> {
    let layout = &finish.package.layout;
    let kept = old.packs.into_iter().filter_map(|(listed, pack)| {
        let path = layout.listed_file(&listed, pack.holds_textures)?;
        Some((listed, (path, pack.holds_textures, None)))
    });
    let mut entries: BTreeMap<_, _> = kept.collect();
    for job in finish.jobs {
        let is_missing = job.status == PackStatus::Stale && !job.place.path.exists();
        if is_missing && finish.session.options.mode == Mode::IndexOnly && finish.package.patch.is_none() {
            return Err(Diagnostic::error("this pack is not there, so it cannot be listed").in_file(&job.place.path));
        }
        let (holds_textures, md5) =
            (job.pack.kind == PackKind::Textures, job.record().and_then(|record| record.published.md5()));
        entries.insert(job.place.listed.to_ascii_lowercase(), (job.place.path.clone(), holds_textures, md5));
    }
    let (mut list, mut paths) = (PackList { options: options(finish), ..PackList::default() }, BTreeMap::new());
    for (listed, (path, holds_textures, mut md5)) in entries.into_iter().filter(|(_, (path, ..))| path.exists()) {
        // The old list's hash is not believed: a killed run may have replaced the pack and not the list.
        if md5.is_none() && path.is_file() {
            md5 = Some(finish.known_md5(&path).map_or_else(|| publish::md5_of(&path), Ok)?);
        }
        list.packs.insert(listed.clone(), ListedPack { holds_textures, md5 });
        paths.insert(listed, path);
    }
    Ok((list, paths))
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
