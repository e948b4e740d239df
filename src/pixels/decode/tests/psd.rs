//! Photoshop's colour modes.

use super::{check, check_refused, decode, grey};

/// A document one row high, with a row for each channel.
fn psd(mode: u8, bits: u8, width: u8, sections: [&[u8]; 3], packed: bool, rows: &[&[u8]]) -> Vec<u8> {
    let mut file = b"8BPS\0\x01\0\0\0\0\0\0".to_vec();
    file.extend([0, rows.len() as u8, 0, 0, 0, 1, 0, 0, 0, width, 0, bits, 0, mode]);
    for section in sections {
        file.extend((section.len() as u32).to_be_bytes());
        file.extend(section);
    }
    file.extend([0, u8::from(packed)]);
    file.extend(rows.iter().filter(|_| packed).flat_map(|row| [0, row.len() as u8]));
    file.extend(rows.concat());
    file
}

fn plain(mode: u8, bits: u8, rows: &[&[u8]]) -> Vec<u8> {
    psd(mode, bits, 1, [&[]; 3], false, rows)
}

#[test]
fn every_colour_mode() {
    check("psd", &plain(3, 8, &[&[1], &[2], &[3]]), 1, &[[1, 2, 3, 255]], false);
    check("psd", &plain(3, 8, &[&[1], &[2], &[3], &[255], &[9]]), 1, &[[1, 2, 3, 9]], true);
    check("psd", &plain(1, 16, &[&[0x40, 0x40], &[0, 0]]), 1, &[[64, 64, 64, 0]], false);
    check("psd", &plain(4, 8, &[&[255], &[0], &[100], &[51], &[7]]), 1, &[[51, 0, 20, 7]], true);
    check("psd", &psd(0, 1, 2, [&[]; 3], false, &[&[0x80]]), 2, &[grey(0), grey(255)], false);
    let palette = [[4; 256], [5; 256], std::array::from_fn(|index| index as u8)].concat();
    check("psd", &psd(2, 8, 1, [&palette, &[], &[]], false, &[&[77]]), 1, &[[4, 5, 77, 255]], false);
    let floats = decode("psd", &plain(1, 32, &[&8.5_f32.to_be_bytes()])).unwrap();
    assert_eq!(floats.high_range.unwrap().texels, [[8.5, 8.5, 8.5, 1.0]]);
    check_refused("psd", &plain(9, 8, &[&[1], &[2], &[3]]), "Lab");
}

#[test]
fn packed_rows() {
    check("psd", &psd(1, 8, 4, [&[]; 3], true, &[&[0xFE, 9, 0x80, 0, 5]]), 4, &[9, 9, 9, 5].map(grey), false);
}

#[test]
fn a_placeholder_for_the_flattened_image_is_refused() {
    let version_info = b"8BIM\x04\x21\0\0\0\0\0\x06\0\0\0\x01\0\0";
    check_refused("psd", &psd(1, 8, 1, [&[], version_info, b"layers"], false, &[&[255]]), "without a flattened image");
}
