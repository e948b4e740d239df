//! TIFF layouts, colour models and compressions.

use std::collections::BTreeMap;

use super::{check, check_refused, decode, grey};
use crate::formats::packing;

const BITS: u16 = 258;
const COMPRESSION: u16 = 259;
const MODEL: u16 = 262;
const FILL_ORDER: u16 = 266;
const ORIENTATION: u16 = 274;
const SAMPLES: u16 = 277;
const ROWS_PER_STRIP: u16 = 278;
const PLANAR: u16 = 284;
const PREDICTOR: u16 = 317;
const PALETTE: u16 = 320;
const TILE_WIDTH: u16 = 322;
const TILE_HEIGHT: u16 = 323;
const EXTRA_SAMPLES: u16 = 338;
const SAMPLE_FORMAT: u16 = 339;
const SUBSAMPLING: u16 = 530;

/// A big-endian file, 8-bit grey unless `tags` say otherwise. The directory comes first, so a cut loses pixels.
fn tiff([width, height]: [u32; 2], tags: &[(u16, &[u32])], chunks: &[&[u8]]) -> Vec<u8> {
    const DATA_START: u32 = 320;
    let mut all = BTreeMap::from([(256, vec![width]), (257, vec![height]), (BITS, vec![8]), (MODEL, vec![1])]);
    all.extend(tags.iter().map(|&(tag, values)| (tag, values.to_vec())));
    let (offsets, sizes) = if all.contains_key(&TILE_WIDTH) { (324, 325) } else { (273, 279) };
    all.insert(sizes, chunks.iter().map(|chunk| chunk.len() as u32).collect());
    all.insert(
        offsets,
        all[&sizes].iter().scan(DATA_START, |at, size| Some(std::mem::replace(at, *at + size))).collect(),
    );

    let mut file = [b"MM\0*\0\0\0\x08\0", &[all.len() as u8][..]].concat();
    let mut lists = Vec::new();
    for (tag, values) in &all {
        let list_offset = (14 + 12 * all.len() + lists.len()) as u32;
        let (kind, value) = match values[..] {
            [short @ ..=0xFFFF] => (3, short << 16),
            [long] => (4, long),
            _ => (4, list_offset),
        };
        file.extend([u32::from(*tag) << 16 | kind, values.len() as u32, value].map(u32::to_be_bytes).concat());
        lists.extend(values.iter().filter(|_| values.len() > 1).flat_map(|value| value.to_be_bytes()));
    }
    file.extend([&[0; 4], &lists[..]].concat());
    file.resize(DATA_START as usize, 0);
    [file, chunks.concat()].concat()
}

fn pixel(model: u32, tags: &[(u16, &[u32])], samples: &[u8]) -> Vec<u8> {
    tiff([1, 1], &[&[(MODEL, &[model][..]), (SAMPLES, &[samples.len() as u32])], tags].concat(), &[samples])
}

#[test]
fn a_fourth_sample_is_straight_alpha_whatever_its_tag() {
    for tag in 0..3 {
        check("tif", &pixel(2, &[(EXTRA_SAMPLES, &[tag])], &[200, 100, 50, 0]), 1, &[[200, 100, 50, 0]], true);
    }
    check("tif", &pixel(2, &[], &[1, 2, 3, 255]), 1, &[[1, 2, 3, 255]], false);
    check("tif", &pixel(2, &[(EXTRA_SAMPLES, &[0, 0])], &[1, 2, 3, 4, 5]), 1, &[[1, 2, 3, 4]], true);
}

#[test]
fn every_colour_model() {
    check("tif", &pixel(0, &[], &[5]), 1, &[grey(250)], false);
    check("tif", &pixel(1, &[(EXTRA_SAMPLES, &[2])], &[5, 6]), 1, &[[5, 5, 5, 6]], false);
    check("tif", &pixel(1, &[(EXTRA_SAMPLES, &[0])], &[5, 6]), 1, &[grey(5)], false);
    check("tif", &pixel(5, &[], &[0, 255, 155, 204]), 1, &[[51, 0, 20, 255]], false);
    check("tif", &pixel(5, &[(EXTRA_SAMPLES, &[2])], &[0, 255, 155, 204, 9]), 1, &[[51, 0, 20, 9]], true);
    let palette = [0x1000, 0x2000, 0x3000, 0x4000, 0x5000, 0xFFFF];
    let paletted = tiff([2, 1], &[(MODEL, &[3]), (BITS, &[1]), (PALETTE, &palette)], &[&[0x80]]);
    check("tif", &paletted, 2, &[[0x20, 0x40, 255, 255], [0x10, 0x30, 0x50, 255]], false);
    let subsampled = tiff([2, 1], &[(MODEL, &[6]), (SAMPLES, &[3]), (SUBSAMPLING, &[2, 1])], &[&[100, 50, 128, 178]]);
    check("tif", &subsampled, 2, &[[170, 64, 100, 255], [120, 14, 50, 255]], false);
    check_refused("tif", &pixel(8, &[], &[1, 2, 3]), "Lab");
}

#[test]
fn every_depth() {
    let row = |bits, bytes: &[u8]| tiff([2, 1], &[(BITS, &[bits])], &[bytes]);
    check("tif", &row(4, &[0x1F]), 2, &[17, 255].map(grey), false);
    check("tif", &row(12, &[0x80, 0x0F, 0xFF]), 2, &[128, 255].map(grey), false);
    check("tif", &row(16, &[0x01, 0xF0, 0xFF, 0xFF]), 2, &[2, 255].map(grey), false);
    check("tif", &row(32, &[0x40, 0, 0, 0, 0, 0, 0, 0]), 2, &[64, 0].map(grey), false);
    check("tif", &pixel(1, &[(SAMPLE_FORMAT, &[2])], &[200]), 1, &[grey(200)], false);
    check_refused("tif", &tiff([1, 1], &[(BITS, &[16]), (SAMPLE_FORMAT, &[2])], &[&[1, 1]]), "signed");
}

#[test]
fn planes_tiles_and_orientation() {
    let planes: [&[u8]; 6] = [&[1], &[4], &[2], &[5], &[3], &[6]];
    let planar = tiff([1, 2], &[(MODEL, &[2]), (SAMPLES, &[3]), (PLANAR, &[2]), (ROWS_PER_STRIP, &[1])], &planes);
    check("tif", &planar, 1, &[[1, 2, 3, 255], [4, 5, 6, 255]], false);
    let unused_plane_missing = tiff([1, 1], &[(SAMPLES, &[2]), (PLANAR, &[2])], &[&[8], &[]]);
    check("tif", &unused_plane_missing, 1, &[grey(8)], false);
    let tiles =
        [[1, 2, 4, 5], [3, 0, 6, 0], [7, 8, 0, 0], [9, 0, 0, 0]].map(|tile| packing::pack_zlib(&tile, 6).unwrap());
    let tags: [(u16, &[u32]); 3] = [(TILE_WIDTH, &[2]), (TILE_HEIGHT, &[2]), (COMPRESSION, &[8])];
    check(
        "tif",
        &tiff([3, 3], &tags, &tiles.each_ref().map(Vec::as_slice)),
        3,
        &[1, 2, 3, 4, 5, 6, 7, 8, 9].map(grey),
        false,
    );
    for (orientation, order) in [(2, [2, 1, 4, 3]), (3, [4, 3, 2, 1]), (4, [3, 4, 1, 2])] {
        check("tif", &tiff([2, 2], &[(ORIENTATION, &[orientation])], &[&[1, 2, 3, 4]]), 2, &order.map(grey), false);
    }
}

#[test]
fn every_compression() {
    use weezl::BitOrder::{Lsb, Msb};
    use weezl::encode::Encoder;
    let differences = [10, 1, 1, 250];
    for (code, stored) in [
        (5, Encoder::with_tiff_size_switch(Msb, 8).encode(&differences).unwrap()),
        (5, Encoder::new(Lsb, 8).encode(&differences).unwrap()),
        (8, packing::pack_zlib(&differences, 6).unwrap()),
        (50000, packing::pack_zstd(&differences, packing::Search::Level(3), None).unwrap()),
        (32773, vec![3, 10, 11, 12, 6]),
    ] {
        let file = tiff([4, 1], &[(COMPRESSION, &[code]), (PREDICTOR, &[2])], &[&stored]);
        check("tif", &file, 4, &[10, 11, 12, 6].map(grey), false);
    }
    check_refused("tif", &pixel(1, &[(COMPRESSION, &[6])], &[1]), "old-style JPEG");
}

#[test]
fn fax_rows_of_two_white_and_three_black() {
    let row = [255, 255, 0, 0, 0].map(grey);
    let kinds: [(u32, u32, &[u8]); 4] =
        [(2, 1, &[0x78, 0x78]), (2, 2, &[0x1E, 0x1E]), (3, 1, &[0, 0x17, 0x80, 0x05, 0xE0]), (4, 1, &[0x2F, 0x60])];
    for (code, order, stored) in kinds {
        let file =
            tiff([5, 2], &[(BITS, &[1]), (MODEL, &[0]), (COMPRESSION, &[code]), (FILL_ORDER, &[order])], &[stored]);
        check("tif", &file, 5, &[row, row].concat(), false);
    }
}

#[test]
fn wide_and_floating_point_predictors() {
    let packed = |bits, format, predictor, bytes: &[u8]| {
        let tags = [(BITS, &[bits][..]), (SAMPLE_FORMAT, &[format]), (PREDICTOR, &[predictor]), (COMPRESSION, &[8])];
        tiff([2, 1], &tags, &[&packing::pack_zlib(bytes, 6).unwrap()])
    };
    check("tif", &packed(16, 1, 2, &[0x10, 0xF0, 0x0F, 0x30]), 2, &[17, 32].map(grey), false);
    let floats = decode("tif", &packed(32, 3, 3, &[0x3F, 0x02, 0xBF, 0x20, 0xE0, 0, 0, 0])).unwrap();
    assert_eq!(floats.high_range.unwrap().texels, [[0.5, 0.5, 0.5, 1.0], [10.0, 10.0, 10.0, 1.0]]);
    assert_eq!(floats.image.texels, [128, 255].map(grey));
}

#[test]
fn a_large_big_tiff_in_many_strips() {
    use tiff::encoder::{Compression, Predictor, TiffEncoder, colortype};
    let texels: Vec<_> = (0..512 * 300_u32).map(|index| (index.wrapping_mul(index) / 9).to_le_bytes()).collect();
    let mut file = std::io::Cursor::new(Vec::new());
    let encoder = TiffEncoder::new_big(&mut file).unwrap();
    let mut encoder = encoder.with_compression(Compression::Lzw).with_predictor(Predictor::Horizontal);
    let mut image = encoder.new_image::<colortype::RGBA8>(512, 300).unwrap();
    image.rows_per_strip(7).unwrap();
    image.write_data(texels.as_flattened()).unwrap();
    assert!(decode("tiff", file.get_ref()).unwrap().image.texels == texels);
}

#[test]
fn a_jpeg_strip() {
    let tags: [(u16, &[u32]); 3] = [(MODEL, &[6]), (SAMPLES, &[3]), (COMPRESSION, &[7])];
    let jpeg = super::library_formats::jpeg();
    check("tif", &tiff([24, 16], &tags, &[&jpeg]), 24, &decode("jpg", &jpeg).unwrap().image.texels, false);
}

#[test]
fn a_small_file_cannot_claim_a_huge_image() {
    check_refused("tif", &tiff([16384, 16384], &[(COMPRESSION, &[8])], &[&[0; 1000]]), "cannot hold");
    check_refused("tif", &tiff([u32::MAX, u32::MAX], &[], &[&[0]]), "limit is 16384");
}
