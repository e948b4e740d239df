//! The description files of models: one per package and class, with a block for each model.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::{Package, md5_of};
use crate::blk::{Block, Document, NO_NAME, Name, binary};
use crate::diagnostic::Result;
use crate::files;
use crate::plan::{Pack, Plan};

/// The property in which loading leaves the hash that a texture is described by.
pub const SOURCE_HASH_KEY: &str = "$src";
const KEY: &str = "descListOutPath";
/// The game applies a patch's file only if this names the released one by its hash.
const PATCH_BASE_KEY: &str = "base_md5";
const MAX_FILE_SIZE: u64 = 256 << 20;

/// Each model's block as binary BLK, by the model's name.
pub type Blocks = BTreeMap<Name, Vec<u8>>;

/// The classes that have a description file in this build.
pub fn described_classes<'a>(plan: &Plan<'a>) -> Vec<&'a str> {
    if plan.project.profile(&plan.target).bool("skipDescList") == Some(true) {
        return Vec::new();
    }
    let mut seen = FxHashSet::default();
    let classes = plan.project.build().blocks.iter().filter(|block| seen.insert(block.name.to_ascii_lowercase()));
    classes
        .filter(|block| block.str(KEY).is_some_and(|stem| !stem.is_empty()))
        .map(|block| block.name.as_str())
        .collect()
}

/// The file of one of the [`described_classes`] in a package's folder.
pub fn path(plan: &Plan<'_>, folder: &Path, class: &str) -> PathBuf {
    let stem = plan.project.build().child(class).str(KEY).unwrap_or_default();
    let profile = plan.target.profile.as_ref().map(|profile| format!(".{profile}")).unwrap_or_default();
    files::join(folder, &format!("{stem}{profile}.bin"))
}

pub fn has_models(plan: &Plan<'_>, packs: &[Pack], class: &str) -> bool {
    let mut assets = packs.iter().flat_map(|pack| &pack.assets).map(|&id| &plan.scan.assets[id]);
    assets.any(|asset| {
        asset.class.eq_ignore_ascii_case(class) && (!asset.is_texture() || asset.props.str(SOURCE_HASH_KEY).is_some())
    })
}

/// The blocks of a pack's textures. Only those have one whose `$uhq` twin is in a pack that a hash names.
pub fn of_textures(plan: &Plan<'_>, pack: &Pack, class: &str) -> Result<Blocks> {
    let mut blocks = Blocks::new();
    for asset in pack.assets.iter().map(|&id| &plan.scan.assets[id]) {
        if asset.class.eq_ignore_ascii_case(class)
            && let Some(hash) = asset.props.str(SOURCE_HASH_KEY)
        {
            let mut block = Block::default();
            block.push("src", hash);
            blocks.insert(asset.name.clone(), to_bytes(&block)?);
        }
    }
    Ok(blocks)
}

/// A file that is missing or damaged has no blocks.
pub fn read(path: &Path) -> Result<Blocks> {
    let document = files::read_limited(path, MAX_FILE_SIZE).and_then(|bytes| binary::read(&bytes));
    let root = document.map(|document| document.root).unwrap_or_default();
    root.blocks.iter().map(|block| Ok((block.name.clone(), to_bytes(block)?))).collect()
}

/// A model's block in the form that an exporter gives it.
fn to_bytes(block: &Block) -> Result<Vec<u8>> {
    binary::write(&Document::new(Block { name: NO_NAME.into(), ..block.clone() }), binary::Form::Fat)
}

/// The description file that a package is to have for one class.
#[derive(Serialize)]
pub struct NewDescriptions {
    blocks: Blocks,
    base_md5: Option<String>,
}

impl NewDescriptions {
    /// `kept` are the old blocks of the models that were not built.
    ///
    /// A patch's file holds only the blocks that differ from the release's. A model's can differ though its pack does not.
    pub fn new(plan: &Plan<'_>, package: &Package, class: &str, kept: Blocks, built: Blocks) -> Result<Self> {
        let mut blocks = kept;
        let released_file = path(plan, package.released_folder(), class);
        if package.patch.is_none() || !released_file.exists() {
            blocks.extend(built);
            return Ok(Self { blocks, base_md5: None });
        }
        let released = read(&released_file)?;
        for (name, bytes) in built {
            if released.get(&name) == Some(&to_bytes(&binary::read(&bytes)?.root)?) {
                blocks.remove(&name);
            } else {
                blocks.insert(name, bytes);
            }
        }
        Ok(Self { blocks, base_md5: Some(md5_of(&released_file)?) })
    }

    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut root = Block::default();
        for (name, bytes) in &self.blocks {
            root.blocks.push(Block { name: name.clone(), ..binary::read(bytes)?.root });
        }
        if let Some(md5) = &self.base_md5 {
            root.push(PATCH_BASE_KEY, md5.as_str());
        }
        binary::write(&Document::new(root), binary::Form::Zstd)
    }
}
