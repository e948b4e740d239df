//! Packs, archives and shader dumps whose headers or streams claim too much.

use super::{MIB, deflated_zeros, patched, refused, zstd_bomb};
use crate::fixture::{Scratch, rule};

const LIST: [&str; 3] = ["pack", "list", "input"];
const EXTRACT: [&str; 5] = ["pack", "extract", "input", "-o", "out"];

fn holding(input: &[u8]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("input", input);
    scratch
}

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// A pack of one square texture of 32-bit colour, whose stream holds 4 GiB.
fn texture_bomb(side: u32, stated_size: u32) -> Vec<u8> {
    const INDEX_SIZE: u32 = 136;
    let stream = zstd_bomb(4096);
    let length = stream.len() as u32;
    let tables = words(&[72, 1, 0, 0, 80, 1, 0, 0, 112, 1, 0, 0, 0, 0, 0, 0]);
    let header = words(&[21, 1 << 29, side << 16 | side, 1, 32, stated_size, length]);
    let record = words(&[0, 0, 0, 16 + INDEX_SIZE, length, 0]);
    let names = [&b"a*\0\0\0\0\0\0"[..], &words(&[64, 0])].concat();
    [&b"DxP2"[..], &words(&[2, 1, INDEX_SIZE]), &tables, &names, b"DDSx", &header, &record, &stream].concat()
}

#[test]
fn a_texture_is_not_unpacked_past_its_size() {
    refused(&holding(&texture_bomb(4, 64)), &EXTRACT, "holds more than the 64 bytes expected");
    refused(&holding(&texture_bomb(4, 3 << 30)), &EXTRACT, "but its levels take 64");
    refused(&holding(&texture_bomb(20000, 1_600_000_000)), &EXTRACT, "no side may exceed 16384");
    if super::has_caps() {
        refused(&holding(&texture_bomb(16384, 1 << 30)), &EXTRACT, "this process has a limit of 1.0 GiB");
    }
}

#[test]
fn counts_in_an_index_are_checked_against_its_length() {
    let pack = texture_bomb(4, 64);
    refused(&holding(&patched(&pack, 8, u32::MAX >> 1)), &LIST, "the pack has 2147483647 textures");
    refused(&holding(&patched(&pack, 12, u32::MAX >> 1)), &LIST, "cut short");
    let resources = include_bytes!("../../../tools/fuzz/seeds/packs/town.grp");
    refused(&holding(&patched(resources, 20, u32::MAX >> 1)), &LIST, "cut short");
}

#[test]
fn an_archive_is_not_unpacked_past_its_size() {
    let stream = deflated_zeros(8 * MIB);
    let archive = |size: u32| holding(&[&b"VRFs\0\0PC"[..], &words(&[size, stream.len() as u32]), &stream].concat());
    refused(&archive(3 << 30), &LIST, "more than the limit of 256.0 MiB");
    refused(&archive(1000), &LIST, "holds more than the 1000 bytes expected");
}

#[test]
fn a_shader_dump_is_not_unpacked_past_the_limit() {
    let (head, stream) = (&include_bytes!("../../data/small.shdump.bin")[..84], zstd_bomb(3072));
    let mut dump = [patched(&patched(head, 64, 3 << 30), 72, stream.len() as u32), stream].concat();
    let checksum = blake3::hash(&dump[64..]);
    dump[12..44].copy_from_slice(checksum.as_bytes());
    let scratch = Scratch::project(&rule("lod00.dag", "rendInst", "lod{ range:r=5; }"));
    scratch.write("assets/a.lod00.dag", include_bytes!("../../../examples/game/assets/town/props/well.lod00.dag"));
    scratch.write("shaders/game.exp.ps50.shdump.bin", dump);
    refused(&scratch, &["export"], "unpacks to more than the limit of 256.0 MiB");
}
