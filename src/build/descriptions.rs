//! The description files of models: one per package and class, with a block for each model.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::finish::Finish;
use super::keys;
use crate::blk::{Block, Document, NO_NAME, Name, binary};
use crate::diagnostic::{Diagnostic, Result};
use crate::files;
use crate::plan::Plan;

const KEY: &str = "descListOutPath";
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

/// Writes the package's files. Models whose pack was not built keep the block that they have.
pub fn write_all(finish: &mut Finish<'_>) -> Vec<Diagnostic> {
    let classes = finish.world.plan.project.build().blocks.iter().filter(|block| block.str(KEY).is_some());
    classes.filter_map(|settings| write(finish, &settings.name).err()).collect()
}

fn write(finish: &mut Finish<'_>, class: &str) -> Result<()> {
    let (plan, package) = (finish.world.plan, finish.package);
    let Some(path) = path(plan, &package.layout.folder, class) else { return Ok(()) };
    let mut blocks: BTreeMap<Name, Vec<u8>> = BTreeMap::new();
    let mut settled = FxHashSet::default();
    for (job, record) in finish.jobs.iter().filter_map(|job| Some((job, job.record()?))) {
        settled.insert(&job.pack.name);
        let models = record.assets.iter().filter(|asset| asset.class.eq_ignore_ascii_case(class) && !job.is_released);
        blocks.extend(models.filter_map(|asset| Some((asset.name.clone(), asset.description.clone()?))));
    }
    let has_open_packs = plan.packs.iter().any(|pack| pack.package == *finish.name && !settled.contains(&pack.name));
    if has_open_packs {
        // A pack that failed may still hold a model that is gone, so no old block can be called stale yet.
        for block in read(&path).blocks {
            if !blocks.contains_key(&block.name) {
                blocks.insert(block.name.clone(), to_bytes(&block)?);
            }
        }
    }
    if blocks.is_empty() {
        return if finish.may_clean() { super::publish::remove(&path) } else { Ok(()) };
    }
    finish.publish(&path, keys::digest(&blocks), || {
        let named = |(name, bytes): (&Name, &Vec<u8>)| Ok(Block { name: name.clone(), ..binary::read(bytes)?.root });
        let root = Block { blocks: blocks.iter().map(named).collect::<Result<_>>()?, ..Block::default() };
        binary::write(&Document::new(root), binary::Form::Zstd)
    })
}
