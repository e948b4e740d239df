//! Resource packs, written here without the program's help.

use serde_json::json;

use super::{check_damage, names, words};
use crate::fixture::Scratch;

const SKELETON: usize = 0x56F8_1B6D;
const ANIM_CHAR: usize = 0xA6F8_7A9B;
const EMPTY_SLOT: u16 = u16::MAX;

/// Name, class, references by their place in the list, and data.
type Resource<'a> = (&'a str, usize, &'a [u16], &'a [u8]);

fn pack(resources: &[Resource<'_>]) -> Vec<u8> {
    let count = resources.len();
    let (names_start, mut names, mut offsets) = (64 + 32 * count, Vec::new(), Vec::new());
    for (name, ..) in resources {
        offsets.push(names_start + names.len());
        names.extend(name.bytes().chain([0]));
    }
    let pool_start = names_start + names.len();
    let pool_end = pool_start + 2 * resources.iter().map(|resource| resource.2.len()).sum::<usize>();
    let (mut entries, mut links, mut pool, mut data) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (number, &(_, class, references, bytes)) in resources.iter().enumerate() {
        data.resize((pool_end + data.len()).next_multiple_of(16) - pool_end, 0);
        entries.extend([class, pool_end + data.len(), number]);
        links.extend([class, number | references.len() << 16, pool_start + pool.len(), 0]);
        pool.extend(references.iter().flat_map(|reference| reference.to_le_bytes()));
        data.extend(bytes);
    }
    let ends = words(&[pool_start - 16, pool_end - 16, pool_end + data.len() - 16]);
    let tables = [64, 64 + 4 * count, 64 + 16 * count].map(|offset| words(&[offset, count, 0, 0])).concat();
    [b"GRP3".to_vec(), ends, tables, words(&offsets), words(&entries), words(&links), names, pool, data].concat()
}

fn packed_skeleton(stated_size: usize, codec: usize) -> Vec<u8> {
    let frame = zstd::bulk::compress(&[7; 164], 1).unwrap();
    [words(&[stated_size, 1 << 31 | 1, codec << 30 | frame.len()]), frame].concat()
}

#[test]
fn resources_are_listed_and_extracted() {
    let scratch = Scratch::new();
    scratch.write(
        "a.dxp.bin",
        pack(&[("own", 0xABC, &[], b"0123456789abcdef"), ("Hero", ANIM_CHAR, &[0, EMPTY_SLOT], b"chr1")]),
    );
    scratch.ok(&["pack", "list", "a.dxp.bin"]).says(&["resource pack version 3, 2 resources", "refers to own, -"]);
    assert_eq!(
        scratch.ok(&["pack", "list", "a.dxp.bin", "--json"]).json()["entries"][1],
        json!({"name": "Hero", "size": 4, "class": "animChar", "class_id": ANIM_CHAR, "references": ["own", null]})
    );
    scratch.fails(&["pack", "extract", "a.dxp.bin", "hero", "owm", "-o", "out"]).says(&["`owm`", "did you mean `own`"]);
    assert_eq!(scratch.files("out"), [("Hero.animChar".to_owned(), b"chr1".to_vec())].into());
    scratch.ok(&["pack", "extract", "a.dxp.bin", "-o", "all"]);
    assert_eq!(scratch.read("all/own.00000ABC"), b"0123456789abcdef");
}

#[test]
fn order_and_padding_are_no_change() {
    let scratch = Scratch::new();
    scratch.write("old", pack(&[("a", 1, &[], b"one"), ("b", 1, &[0], b"two"), ("c", 1, &[], b"three")]));
    scratch.write("new", pack(&[("c", 1, &[], b"three"), ("b", 1, &[0], b"two"), ("a", 1, &[], b"uno")]));
    let diff = scratch.ok(&["pack", "diff", "old", "new", "--json"]).json();
    assert_eq!((names(&diff["changed"]), &diff["unchanged"]), (vec!["a", "b"], &json!(1)));
    assert_eq!([0, 1].map(|at| diff["changed"][at]["aspects"].clone()), [json!(["data"]), json!(["references"])]);
}

#[test]
fn streams_inside_resources_are_checked() {
    let scratch = Scratch::new();
    let with = |skeleton: Vec<u8>| pack(&[("bones", SKELETON, &[], &skeleton), ("hero", ANIM_CHAR, &[0], b"chr1")]);
    check_damage(&with(packed_skeleton(164, 1)));
    scratch.write("long", with(packed_skeleton(168, 1))).fails(&["pack", "verify", "long"]).says(&["`bones`", "168"]);
    scratch.write("oodle", with(packed_skeleton(164, 2))).ok(&["pack", "verify", "oodle"]).says(&["`bones`", "Oodle"]);
}
