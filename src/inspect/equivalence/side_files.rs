//! Pack lists, index archives and description files: the same content, but for what follows from the packs' own bytes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::model::{BOUNDS_KEYS, compare_described_materials};
use super::numbers::{TOLERANCE, same, same_names, same_trees, same_values};
use crate::blk::{Block, binary};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::pack_list::PackList;
use crate::inspect::outputs::{self, Output};
use crate::inspect::{Pack, header_copies, pack_lists};

/// The blocks of a model's description that are compared with the model.
const MATERIAL_BLOCKS: [&str; 5] = ["tex", "mat", "matR", "matS", "texScale_data"];
const HEADER_COPY_ENDING: &str = "cache.bin";

/// The description files of one side, for the models that keep their materials there.
pub struct Descriptions(Vec<(PathBuf, BTreeMap<String, Block>)>);

impl Descriptions {
    /// One that cannot be read is left out here, and reported where it is compared.
    pub fn read(files: impl Iterator<Item = PathBuf>) -> Self {
        let read = |path: PathBuf| {
            let root = outputs::read_blk(&path).ok()?;
            Some((path, root.blocks.into_iter().map(|model| (model.name.to_ascii_lowercase().into(), model)).collect()))
        };
        Self(files.filter_map(read).collect())
    }

    /// From the file that lies closest to the pack, since a folder may hold several targets.
    pub fn find(&self, pack: &Path, model: &str, is_dynamic: bool) -> Option<(&PathBuf, &Block)> {
        let model = model.to_ascii_lowercase();
        let found = self.0.iter().filter_map(|(path, models)| Some((path, models.get(&model)?)));
        let of_class = found.filter(|(_, block)| block.param("lods").is_none() == is_dynamic);
        // A profile's pack and its description both have the profile in their names.
        let closeness = |path: &Path| {
            (
                path.iter().zip(pack).take_while(|(left, right)| left == right).count(),
                std::cmp::Reverse(path.as_os_str().len()),
            )
        };
        of_class.max_by_key(|(path, _)| closeness(path))
    }
}

/// Each difference, with the name of the entry that it is about. `in_packs` has the resources that are compared too, in lower case.
pub fn compare(
    kind: Output,
    old: &Path,
    new: &Path,
    in_packs: &FxHashSet<String>,
) -> Result<Vec<(Option<String>, Diagnostic)>> {
    let whole = match kind {
        Output::Description => {
            return Ok(compare_descriptions(&outputs::read_blk(old)?, &outputs::read_blk(new)?, in_packs));
        }
        Output::Index => compare_indexes(&Pack::open(old)?, &Pack::open(new)?),
        _ => compare_lists(&outputs::read_blk(old)?, &outputs::read_blk(new)?),
    };
    let mut differences = Vec::from_iter(whole.err());
    // The hashes and headers are free, if they are those of the packs beside them.
    for path in [old, new] {
        let lists = if kind == Output::Index {
            pack_lists::in_archive(path)
        } else {
            pack_lists::in_text(path).into_iter().collect()
        };
        let findings = lists.iter().flat_map(pack_lists::check).filter(|(pack, _)| pack.exists());
        let mut findings: Vec<_> = findings.map(|(pack, finding)| finding.about(pack.display())).collect();
        if kind == Output::Index {
            findings.extend(header_copies::check(&Pack::open(path)?));
        }
        differences.extend(findings.into_iter().filter(Diagnostic::is_error));
    }
    Ok(differences.into_iter().map(|difference| (None, difference)).collect())
}

fn compare_lists(old: &Block, new: &Block) -> Result<()> {
    for block in ["gameResPacks", "ddsxTexPacks"] {
        same_names(block, old.child(block).strings("pack"), new.child(block).strings("pack"))?;
    }
    let [before, now] = [old, new].map(|root| {
        let mut options = PackList::from_blk(root).options;
        options.remove_params(pack_lists::PATCH_BASE_KEY);
        options.params.sort_by(|left, right| left.name.cmp(&right.name));
        options
    });
    same_trees(&before, &now, 0.0)
}

fn compare_indexes(old: &Pack, new: &Pack) -> Result<()> {
    same("platform", &old.kind, &new.kind)?;
    let [old_names, new_names] = [old, new].map(|index| index.entries.iter().map(|entry| entry.name.as_str()));
    same_names("files", old_names, new_names)?;
    for (before, now) in
        old.entries.iter().zip(&new.entries).filter(|(entry, _)| !entry.name.ends_with(HEADER_COPY_ENDING))
    {
        let (old_bytes, new_bytes) = (old.read(before)?, new.read(now)?);
        if old_bytes != new_bytes {
            let (old_root, new_root) = (binary::read(&old_bytes)?.root, binary::read(&new_bytes)?.root);
            let compared = if pack_lists::as_list(&old_root).is_some() {
                compare_lists(&old_root, &new_root)
            } else {
                same_trees(&old_root, &new_root, TOLERANCE)
            };
            compared.map_err(|difference| difference.about(&before.name))?;
        }
    }
    Ok(())
}

fn compare_descriptions(old: &Block, new: &Block, in_packs: &FxHashSet<String>) -> Vec<(Option<String>, Diagnostic)> {
    let [before, mut now] =
        [old, new].map(|root| BTreeMap::from_iter(root.blocks.iter().map(|entry| (entry.name.as_str(), entry))));
    let mut differences = Vec::new();
    for (name, entry) in before {
        let compared = match now.remove(name) {
            None => Err(Diagnostic::error("it is gone")),
            Some(other) if in_packs.contains(&name.to_ascii_lowercase()) => compare_entries(entry, other),
            Some(other) => compare_entries(entry, other).and_then(|()| compare_described_materials(entry, other)),
        };
        differences.extend(compared.err().map(|difference| (Some(name.to_owned()), difference)));
    }
    differences.extend(now.into_keys().map(|name| (Some(name.to_owned()), Diagnostic::error("it is new"))));
    let own_keys = |root: &Block| Block { params: root.params.clone(), ..Block::default() };
    differences
        .extend(same_trees(&own_keys(old), &own_keys(new), TOLERANCE).err().map(|difference| (None, difference)));
    differences
}

fn compare_entries(old: &Block, new: &Block) -> Result<()> {
    let [before, now] = [old, new]
        .map(|entry| BTreeMap::from_iter(entry.params.iter().map(|param| (param.name.as_str(), &param.value))));
    same_names("keys", before.keys().copied(), now.keys().copied())?;
    for (key, value) in before.iter().filter(|(key, _)| !BOUNDS_KEYS.contains(key)) {
        same_values(key, value, now[key], TOLERANCE)?;
    }
    let [before, now] =
        [old, new].map(|entry| BTreeMap::from_iter(entry.blocks.iter().map(|block| (block.name.as_str(), block))));
    same_names("blocks", before.keys().copied(), now.keys().copied())?;
    for (name, block) in before.iter().filter(|(name, _)| !MATERIAL_BLOCKS.contains(name)) {
        same_trees(block, now[name], TOLERANCE).map_err(|difference| difference.about(name))?;
    }
    Ok(())
}
