//! The hash that names a published file: an IPFS CIDv1 with raw leaves.

use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::wire::Wire;

const CHUNK_SIZE: usize = 256 << 10;
const MAX_CHILDREN: usize = 174;
const CID_VERSION: u8 = 1;
const RAW_CODEC: u8 = 0x55;
const DAG_PB_CODEC: u8 = 0x70;
/// The code of SHA-256, and its length.
const HASH_HEAD: [u8; 2] = [0x12, 0x20];
const UNIXFS_FILE: u64 = 2;

struct Block {
    cid: Vec<u8>,
    /// The bytes of this block and of all below it.
    tree_size: u64,
    /// The bytes of the file that it covers.
    file_size: u64,
}

impl Block {
    fn new(codec: u8, bytes: &[u8], size_below: u64, file_size: u64) -> Self {
        let cid = [&[CID_VERSION, codec][..], &HASH_HEAD, &Sha256::digest(bytes)].concat();
        Self { cid, tree_size: size_below + bytes.len() as u64, file_size }
    }

    fn leaf(chunk: &[u8]) -> Self {
        Self::new(RAW_CODEC, chunk, 0, chunk.len() as u64)
    }

    /// The field numbers are those of dag-pb and UnixFS.
    fn parent(children: &[Self]) -> Self {
        let file_size = children.iter().map(|child| child.file_size).sum();
        let (mut node, mut data) = (Vec::new(), Vec::new());
        Wire::Varint(UNIXFS_FILE).put(1, &mut data);
        Wire::Varint(file_size).put(3, &mut data);
        for child in children {
            let mut link = Vec::new();
            Wire::Sized(&child.cid).put(1, &mut link);
            Wire::Sized(b"").put(2, &mut link);
            Wire::Varint(child.tree_size).put(3, &mut link);
            Wire::Sized(&link).put(2, &mut node);
            Wire::Varint(child.file_size).put(4, &mut data);
        }
        Wire::Sized(&data).put(1, &mut node);
        Self::new(DAG_PB_CODEC, &node, children.iter().map(|child| child.tree_size).sum(), file_size)
    }
}

pub fn content_hash(bytes: &[u8]) -> String {
    let mut level: Vec<_> = bytes.par_chunks(CHUNK_SIZE).map(Block::leaf).collect();
    while level.len() > 1 {
        level = level.chunks(MAX_CHILDREN).map(Block::parent).collect();
    }
    let root = level.pop().unwrap_or_else(|| Block::leaf(bytes));
    format!("b{}", data_encoding::BASE32_NOPAD.encode(&root.cid).to_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected hashes come from `@dcl/hashing` 3.0.4.
    #[test]
    fn hashes_match_on_both_sides_of_each_boundary() {
        let bytes = (0..251).collect::<Vec<u8>>().repeat(182_000);
        for (length, hash) in [
            (0, "bafkreihdwdcefgh4dqkjv67uzcmw7ojee6xedzdetojuzjevtenxquvyku"),
            (1, "bafkreidogqfzz75tpkmjzjke425xqcrmpcib2p5tg44hnbirumdbpl5adu"),
            (1_000, "bafkreicojquuwmy7piqjti3zx3buxh47ya64i2vumxmzr5gwqpnfgsd6nu"),
            (262_144, "bafkreibruh455iawsviqslif5c7uurdcfdemh22mtnytyzvnzn75kpejxy"),
            (262_145, "bafybeiexg2oqkfnj56l7fcmawswqbijt5shq4b5rg6a546uwpkqqzwjioi"),
            (600_000, "bafybeicp64het67shnhxiyl3sg5mylxqop6pnqsqpfecb6pmni2ghoxzom"),
            (45_613_056, "bafybeihpe5snhzneq7xs53nivmsopto5lrogo3wjynauqylqeym5a3irbm"),
            (45_613_057, "bafybeib4y7ghw2rq7bracc4xwtxrbzo7cfvagdpte2tmrkgwl6dyard3cm"),
        ] {
            assert_eq!(content_hash(&bytes[..length]), hash, "{length} bytes");
        }
    }
}
