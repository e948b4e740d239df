//! The description files of models: one per package and class, with a block for each model.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::finish::Finish;
use super::{keys, publish};
use crate::blk::{Block, Document, NO_NAME, Name, binary};
use crate::diagnostic::{Diagnostic, Result};
use crate::files;
use crate::plan::Plan;

const KEY: &str = "descListOutPath";
/// The game applies a patch's file only if this names the released one by its hash.
const PATCH_BASE_KEY: &str = "base_md5";
const MAX_FILE_SIZE: u64 = 256 << 20;

/// `None` if the class has no description file in this build.
fn path(plan: &Plan<'_>, folder: &Path, class: &str) -> Option<PathBuf> {
    let settings = plan.project.build().blocks.iter().find(|block| block.name.eq_ignore_ascii_case(class))?;
    let stem = settings.str(KEY).filter(|stem| !stem.is_empty())?;
    let profile = plan.target.profile.as_ref().map(|profile| format!(".{profile}")).unwrap_or_default();
    let is_skipped = plan.project.profile(&plan.target).bool("skipDescList") == Some(true);
    (!is_skipped).then(|| files::join(folder, &format!("{stem}{profile}.bin")))
}

fn read(path: &Path) -> Block {
    let document = files::read_limited(path, MAX_FILE_SIZE).and_then(|bytes| binary::read(&bytes));
    document.map(|document| document.root).unwrap_or_default()
}

/// The blocks that are in a folder's file now. `None` if the class has no description file.
pub fn on_disk(plan: &Plan<'_>, folder: &Path, class: &str) -> Option<Block> {
    path(plan, folder, class).map(|path| read(&path))
}

/// A model's block in the form that an exporter gives it.
pub fn to_bytes(block: &Block) -> Result<Vec<u8>> {
    binary::write(&Document::new(Block { name: NO_NAME.into(), ..block.clone() }), binary::Form::Fat)
}

fn described_classes<'a>(plan: &Plan<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    plan.project.build().blocks.iter().filter(|block| block.str(KEY).is_some()).map(|block| block.name.as_str())
}

/// Every description file that a package in this folder could have.
pub fn paths(plan: &Plan<'_>, folder: &Path) -> impl Iterator<Item = PathBuf> {
    described_classes(plan).filter_map(|class| path(plan, folder, class))
}

/// Writes the package's files. Models whose pack was not built keep the block that they have.
pub fn write_all(finish: &mut Finish<'_>) -> Vec<Diagnostic> {
    described_classes(finish.world.plan).filter_map(|class| write(finish, class).err()).collect()
}

type Blocks = BTreeMap<Name, Vec<u8>>;

fn blocks_of(root: &Block) -> Result<Blocks> {
    root.blocks.iter().map(|block| Ok((block.name.clone(), to_bytes(block)?))).collect()
}

fn write(finish: &mut Finish<'_>, class: &str) -> Result<()> {
    let (plan, package) = (finish.world.plan, finish.package);
    let Some(file) = path(plan, &package.layout.folder, class) else { return Ok(()) };
    let records: Vec<_> = finish.jobs.iter().filter_map(|job| job.record()).collect();
    let models =
        records.iter().flat_map(|record| &record.assets).filter(|asset| asset.class.eq_ignore_ascii_case(class));
    let built: Blocks = models.filter_map(|asset| Some((asset.name.clone(), asset.description.clone()?))).collect();
    // A pack that was not built may still hold a model that is gone, so no old block can be called stale yet.
    let has_open_packs = records.len() < plan.packs.iter().filter(|pack| pack.package == *finish.name).count();
    let mut blocks = if has_open_packs || package.patch.is_some() { blocks_of(&read(&file))? } else { Blocks::new() };
    let mut base_md5 = None;
    match path(plan, package.released_folder(), class).filter(|released| package.patch.is_some() && released.exists()) {
        Some(released) => {
            base_md5 = Some(publish::md5_of(&released)?);
            keep_differences(&mut blocks, built, &read(&released))?;
        }
        None => blocks.extend(built),
    }
    if blocks.is_empty() {
        return if finish.may_clean() || package.patch.is_some() { publish::remove(&file) } else { Ok(()) };
    }
    finish.publish(&file, keys::digest(&(&blocks, &base_md5)), || {
        let named = |(name, bytes): (&Name, &Vec<u8>)| Ok(Block { name: name.clone(), ..binary::read(bytes)?.root });
        let mut root = Block { blocks: blocks.iter().map(named).collect::<Result<_>>()?, ..Block::default() };
        base_md5.iter().for_each(|md5| root.push(PATCH_BASE_KEY, md5.as_str()));
        binary::write(&Document::new(root), binary::Form::Zstd)
    })
}

/// A patch's file holds only the blocks that differ from the release's. A model's can differ though its pack does not.
fn keep_differences(patch: &mut Blocks, built: Blocks, released: &Block) -> Result<()> {
    let released: FxHashMap<_, _> = released.blocks.iter().map(|block| (&block.name, block)).collect();
    for (name, bytes) in built {
        let block = Block { name: name.clone(), ..binary::read(&bytes)?.root };
        match released.get(&name).is_some_and(|&released| *released == block) {
            true => patch.remove(&name),
            false => patch.insert(name, bytes),
        };
    }
    Ok(())
}
