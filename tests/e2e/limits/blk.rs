//! The limits of one BLK file.

use super::{MIB, refused, write_zeros, zstd_bomb};
use crate::fixture::Scratch;

const READ: [&str; 3] = ["blk", "json", "0.blk"];

/// Files that each include the next `times` times, in a block of their own.
fn chain(length: usize, times: usize, last: &str) -> Scratch {
    let scratch = Scratch::new();
    for number in 0..length {
        scratch.write(&format!("{number}.blk"), format!("a{{ include \"{}.blk\"\n}}", number + 1).repeat(times));
    }
    scratch.write(&format!("{length}.blk"), last);
    scratch
}

#[test]
fn nesting_and_includes_go_as_deep_as_stated() {
    let nested = |depth: usize| chain(0, 0, &("a{".repeat(depth) + &"}".repeat(depth)));
    nested(256).ok(&READ);
    refused(&nested(257), &READ, "nested deeper than the limit of 256");
    chain(64, 1, "").ok(&READ);
    refused(&chain(65, 1, ""), &READ, "nested deeper than the limit of 64");
}

#[test]
fn include_bombs_are_refused() {
    refused(&chain(20, 10, ""), &READ, "larger than the limit of 256.0 MiB");
    // These two stay under the size limit.
    refused(&chain(17, 2, &"b{}".repeat(500)), &READ, "repeat more than the limit of 2097152 statements");
    refused(&chain(21, 2, ""), &READ, "repeat more than the limit");
    chain(9, 2, &"b:i=1\n".repeat(100)).ok(&READ);
}

#[test]
fn a_file_that_is_or_unpacks_too_large_is_refused() {
    let scratch = Scratch::new();
    write_zeros(&scratch, "0.blk", 256 * MIB as u64 + 1);
    refused(&scratch, &READ, "larger than the limit of 256.0 MiB");
    let frame = zstd_bomb(4096);
    scratch.write("0.blk", [&[2], &frame.len().to_le_bytes()[..3], &frame].concat());
    refused(&scratch, &READ, "unpacks to more than the limit of 256.0 MiB");
    refused(scratch.write("0.blk", [&[1], &b"\xFF\xFF\xFF\xFF\x07".repeat(6)[..]].concat()), &READ, "cut short");
}
