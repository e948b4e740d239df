//! Compares a package's pack list with the packs on disk.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use md5::{Digest, Md5};
use rayon::prelude::*;

use super::Pack;
use crate::blk::{self, Block, Roots, binary};
use crate::diagnostic::{Diagnostic, Result};
use crate::files;
use crate::formats::pack_list::{ListedPack, PackList};

const MAX_LIST_SIZE: u64 = 64 << 20;
/// A list has one of these blocks or, in a patch that has just been started, this key.
const MARKS: [&str; 3] = ["gameResPacks", "ddsxTexPacks", PATCH_BASE_KEY];
pub const PATCH_BASE_KEY: &str = "base_grpHdr_md5";
const PATCH_FOLDER: &str = "patch";
const USUAL_NAME: &str = "respacks.blk";

pub struct List {
    /// The list itself, or the archive that holds it.
    file: PathBuf,
    /// The list's folder inside the archive, with its final `/`.
    prefix: String,
    content: Result<PackList>,
}

fn may_be_list(bytes: &[u8]) -> bool {
    MARKS.iter().any(|mark| bytes.windows(mark.len()).any(|window| window == mark.as_bytes()))
}

pub fn as_list(root: &Block) -> Option<PackList> {
    let is_list = MARKS.iter().any(|mark| root.block(mark).is_some() || root.param(mark).is_some());
    is_list.then(|| PackList::from_blk(root))
}

/// `None` for a BLK file that is about something else.
pub fn in_text(file: &Path) -> Option<List> {
    let has_usual_name = file.file_name().is_some_and(|name| name.eq_ignore_ascii_case(USUAL_NAME));
    let read = || {
        let bytes = match files::read_limited(file, MAX_LIST_SIZE) {
            Ok(bytes) if may_be_list(&bytes) => bytes,
            Err(error) if has_usual_name => return Err(error),
            _ => return Ok(None),
        };
        let roots = Roots::new(file.parent().unwrap_or(file));
        Ok(as_list(&blk::load_bytes(&bytes, file, &roots, &mut Vec::new())?.root))
    };
    let content = match read().transpose() {
        Some(content) => content,
        None if has_usual_name => Err(Diagnostic::error("the pack list has neither gameResPacks{} nor ddsxTexPacks{}")),
        None => return None,
    };
    Some(List { file: file.to_owned(), prefix: String::new(), content })
}

/// An archive that cannot be read gives none, since it is reported by itself.
pub fn in_archive(file: &Path) -> Vec<List> {
    let Ok(archive) = Pack::open(file) else { return Vec::new() };
    let mut lists = Vec::new();
    for entry in archive.entries.iter().filter(|entry| entry.name.ends_with(".blk")) {
        let Some(bytes) = archive.read(entry).ok().filter(|bytes| may_be_list(bytes)) else { continue };
        if let Some(content) = binary::read(&bytes).map(|list| as_list(&list.root)).transpose() {
            lists.push(List { file: file.to_owned(), prefix: prefix_of(&entry.name).to_owned(), content });
        }
    }
    lists
}

pub fn prefix_of(entry: &str) -> &str {
    &entry[..entry.rfind('/').map_or(0, |slash| slash + 1)]
}

/// The folder from which a list's paths count. That is usually the list's own, but an archive may also lie above its
/// packs or beside their folder, and `prefix` then leads to them.
pub fn pack_folder(file: &Path, prefix: &str, list: &PackList) -> PathBuf {
    let own = file.parent().unwrap_or(Path::new(""));
    let candidates = [own.to_owned(), files::join(own, prefix), files::join(own, &format!("../{prefix}"))];
    let holds_any = |folder: &PathBuf| list.packs.keys().any(|listed| find(folder, listed).is_some());
    let count = if prefix.is_empty() { 1 } else { candidates.len() };
    candidates.into_iter().take(count).find(holds_any).unwrap_or_else(|| own.to_owned())
}

/// The list is in lower case, and the files may not be.
pub fn find(folder: &Path, listed: &str) -> Option<PathBuf> {
    files::find(&files::join(folder, listed)).ok().flatten().filter(|path| path.exists())
}

/// Each finding comes with the file that it is about.
pub fn check(list: &List) -> Vec<(PathBuf, Diagnostic)> {
    let content = match &list.content {
        Ok(content) => content,
        Err(error) => return vec![(list.file.clone(), error.clone())],
    };
    let folder = pack_folder(&list.file, &list.prefix, content);
    let list_name = list.file.file_name().unwrap_or_default().to_string_lossy();
    let check_pack = |(listed, pack): (&String, &ListedPack)| match find(&folder, listed) {
        Some(path) => check_hash(&path, pack, &list_name).err().map(|error| (path, error)),
        None => Some((files::join(&folder, listed), missing(pack, content, &list_name))),
    };
    let mut findings: Vec<_> = content.packs.par_iter().filter_map(check_pack).collect();
    findings.extend(check_patch_base(&list.file, content).err().map(|error| (list.file.clone(), error)));
    findings
}

fn missing(pack: &ListedPack, list: &PackList, list_name: &str) -> Diagnostic {
    let switch = if pack.holds_textures { "perFileOptTex" } else { "perFileOptRes" };
    if list.options.bool(switch) == Some(true) {
        Diagnostic::warning(format!("{list_name} lists this optional pack, and it is not there"))
    } else {
        Diagnostic::error(format!("{list_name} lists this pack, but it is not there"))
            .with_help("copy or export it again")
    }
}

fn check_hash(path: &Path, pack: &ListedPack, list_name: &str) -> Result<()> {
    let Some(listed) = &pack.md5 else { return Ok(()) };
    let found = md5_of(path)?;
    if found.eq_ignore_ascii_case(listed) {
        return Ok(());
    }
    Err(Diagnostic::error(format!("its MD5 is {found}, but {list_name} lists {listed}"))
        .with_help("the pack is damaged, or one of the two is out of date: copy or export them again"))
}

/// A patch lies where its release does, but below a folder named `patch`.
fn check_patch_base(archive: &Path, list: &PackList) -> Result<()> {
    let Some(wanted) = list.options.str(PATCH_BASE_KEY) else { return Ok(()) };
    let archive = files::absolute(archive)?;
    let is_patch_folder = |folder: &&Path| folder.file_name().is_some_and(|name| name == PATCH_FOLDER);
    let release_of = |patch: &Path| Some(patch.parent()?.join(archive.strip_prefix(patch).ok()?));
    let mut releases = archive.ancestors().filter(is_patch_folder).filter_map(release_of);
    let Some(release) = releases.find(|release| release.is_file()) else { return Ok(()) };
    let found = md5_of(&release)?;
    if found.eq_ignore_ascii_case(wanted) {
        return Ok(());
    }
    Err(Diagnostic::error(format!(
        "the game ignores this patch: it is for a release whose index has the MD5 {wanted}, and the one here has {found}"
    ))
    .with_help("restore that release, or start the patch again"))
}

fn md5_of(path: &Path) -> Result<String> {
    let failed = |error| Diagnostic::io("read", path, &error);
    let mut reader = BufReader::with_capacity(1 << 20, files::open(path).map_err(failed)?);
    let mut md5 = Md5::new();
    while let chunk @ [_, ..] = reader.fill_buf().map_err(failed)? {
        md5.update(chunk);
        let used = chunk.len();
        reader.consume(used);
    }
    Ok(md5.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}
