//! TGA origins, depths and runs.

use super::{check, check_refused};

const TOP_LEFT: u8 = 0x20;

/// The palette, if there is one, has 24-bit colours and starts at index 5.
fn tga(kind: u8, bits: u8, descriptor: u8, [width, height]: [u16; 2], palette: &[u8], pixels: &[u8]) -> Vec<u8> {
    let start = [2, u8::from(!palette.is_empty()), kind, 5, 0, palette.len() as u8 / 3, 0, 24, 0, 0, 0, 0];
    [&start[..], &width.to_le_bytes(), &height.to_le_bytes(), &[bits, descriptor], b"id", palette, pixels].concat()
}

#[test]
fn every_origin_with_grey_copied_to_alpha() {
    for (descriptor, order) in [(0, [3, 4, 1, 2]), (0x10, [4, 3, 2, 1]), (0x20, [1, 2, 3, 4]), (0x30, [2, 1, 4, 3])] {
        check("tga", &tga(3, 8, descriptor, [2, 2], &[], &[1, 2, 3, 4]), 2, &order.map(|grey| [grey; 4]), false);
    }
}

#[test]
fn every_depth() {
    let one = |kind, bits, palette: &[u8], pixel: &[u8]| tga(kind, bits, TOP_LEFT, [1, 1], palette, pixel);
    check("tga", &one(2, 32, &[], &[1, 2, 3, 0]), 1, &[[3, 2, 1, 0]], true);
    check("tga", &one(2, 32, &[], &[1, 2, 3, 255]), 1, &[[3, 2, 1, 255]], false);
    check("tga", &one(2, 24, &[], &[1, 2, 3]), 1, &[[3, 2, 1, 255]], false);
    check("tga", &one(2, 16, &[], &[0x10, 0x7C]), 1, &[[255, 0, 131, 255]], false);
    check("tga", &one(3, 16, &[], &[9, 7]), 1, &[[9, 9, 9, 7]], true);
    check("tga", &one(1, 8, &[1, 2, 3, 4, 5, 6], &[6]), 1, &[[6, 5, 4, 255]], false);
    check_refused("tga", &one(1, 8, &[1, 2, 3], &[4]), "palette lacks");
}

#[test]
fn a_run_may_span_rows() {
    let file = tga(11, 8, TOP_LEFT, [2, 3], &[], &[0x82, 7, 2, 1, 2, 3]);
    check("tga", &file, 2, &[7, 7, 7, 1, 2, 3].map(|grey| [grey; 4]), false);
}

#[test]
fn sizes_are_checked_before_memory_is_taken() {
    let claim = |size| tga(10, 32, 0, size, &[], &[0xFF; 64]);
    check_refused("tga", &claim([16384, 16384]), "cannot hold");
    check_refused("tga", &claim([16385, 1]), "limit is 16384");
    check_refused("tga", &claim([3, 16385]), "limit is 16384");
    check_refused("tga", &claim([4096, 6 * 4096]), "cannot hold");
    check_refused("tga", &claim([0, 4]), "0x4");
}
