//! The list that tells the game which packs a package has.

use std::collections::BTreeMap;

use crate::blk::{Block, Document};
use crate::text;

/// What the list says of one pack.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListedPack {
    pub holds_textures: bool,
    /// Of the whole file, in hexadecimal. A folder of separate textures has none.
    pub md5: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PackList {
    /// By path from the package's folder.
    pub packs: BTreeMap<String, ListedPack>,
    /// The parameters at the root, such as `patchMode`.
    pub options: Block,
}

impl PackList {
    pub fn from_blk(root: &Block) -> Self {
        let hashes: BTreeMap<_, _> =
            root.child("hash_md5").params.iter().map(|param| (param.name.as_str(), &param.value)).collect();
        let mut packs = BTreeMap::new();
        for (block, holds_textures) in [("gameResPacks", false), ("ddsxTexPacks", true)] {
            for path in root.child(block).strings("pack") {
                let md5 = hashes.get(path).and_then(|value| value.as_str()).map(str::to_owned);
                packs.insert(path.to_owned(), ListedPack { holds_textures, md5 });
            }
        }
        Self { packs, options: Block { params: root.params.clone(), ..Block::default() } }
    }

    pub fn to_blk(&self) -> Document {
        let mut sorted: Vec<_> = self.packs.iter().collect();
        sorted.sort_by_key(|(path, _)| text::to_bytes(path));
        let [mut resources, mut textures, mut hashes] = ["gameResPacks", "ddsxTexPacks", "hash_md5"].map(Block::named);
        for (path, pack) in &sorted {
            pack.md5.iter().for_each(|md5| hashes.push(path.as_str(), md5.as_str()));
        }
        // The game loads texture packs in this order, and wants thumbnails first and large mips last.
        sorted.sort_by_key(|(path, pack)| match pack.holds_textures {
            true if path.contains("_tq_pack") => 0,
            true if path.ends_with("-hq.dxp.bin") => 2,
            _ => 1,
        });
        for (path, pack) in sorted {
            if pack.holds_textures { &mut textures } else { &mut resources }.push("pack", path.as_str());
        }
        // daBuild adds the root's parameters last, which shows in the order of the names.
        let blocks = vec![resources, textures, hashes];
        let names = blocks
            .iter()
            .flat_map(|block| [&block.name].into_iter().chain(block.params.iter().map(|param| &param.name)));
        Document::with_names(Block { blocks: blocks.clone(), ..self.options.clone() }, names.map(|name| name.as_str()))
    }
}
