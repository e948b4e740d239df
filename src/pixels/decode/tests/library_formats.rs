//! PNG, JPEG, HDR and EXR.

use image::ExtendedColorType;
use png::{BitDepth, ColorType};

use super::{check, check_refused, decode, grey};

fn png(colour: ColorType, depth: BitDepth, transparent: &[u8], pixel: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 1, 1);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    if colour == ColorType::Indexed {
        encoder.set_palette(&[7, 8, 9][..]);
    }
    if !transparent.is_empty() {
        encoder.set_trns(transparent);
    }
    encoder.write_header().unwrap().write_image_data(pixel).unwrap();
    file
}

#[test]
fn every_kind_of_png() {
    use BitDepth::{Eight, Sixteen, Two};
    check("png", &png(ColorType::Rgb, Eight, &[], &[1, 2, 3]), 1, &[[1, 2, 3, 255]], false);
    check("png", &png(ColorType::Rgba, Eight, &[], &[1, 2, 3, 255]), 1, &[[1, 2, 3, 255]], true);
    check("png", &png(ColorType::Rgba, Sixteen, &[], &[1, 0xF0, 9, 9, 255, 255, 0, 0]), 1, &[[2, 9, 255, 0]], true);
    check("png", &png(ColorType::Grayscale, Two, &[], &[0x40]), 1, &[grey(85)], false);
    check("png", &png(ColorType::Grayscale, Sixteen, &[], &[9, 9]), 1, &[grey(9)], false);
    check("png", &png(ColorType::Grayscale, Eight, &[0, 4], &[4]), 1, &[[4, 4, 4, 0]], true);
    check("png", &png(ColorType::Indexed, Eight, &[30], &[0]), 1, &[[7, 8, 9, 30]], true);
}

#[test]
fn a_misnamed_file_is_read_by_its_content() {
    check("tga", &png(ColorType::Grayscale, BitDepth::Eight, &[], &[4]), 1, &[grey(4)], false);
}

fn gradient() -> Vec<[u8; 3]> {
    (0..24 * 16).map(|index| [(index % 24 * 8) as u8, (index / 24 * 10) as u8, 77]).collect()
}

/// 24 by 16.
pub fn jpeg() -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(&mut file, 95);
    encoder.encode(gradient().as_flattened(), 24, 16, ExtendedColorType::Rgb8).unwrap();
    file
}

#[test]
fn a_jpeg_is_close_to_its_source_and_refused_when_cut() {
    let mut file = jpeg();
    let texels = decode("jpg", &file).unwrap().image.texels;
    assert!(texels.iter().zip(gradient()).all(|(got, wanted)| (0..3).all(|at| got[at].abs_diff(wanted[at]) <= 4)));
    check("jpg", &file, 24, &texels, false);
    for lost in [1, 2] {
        check("jpg", &file[..file.len() - lost], 24, &texels, false);
    }
    for lost in 4..40 {
        check_refused("jpg", &file[..file.len() - lost], "cut short");
    }
    let frame = memchr::memmem::find(&file, &[0xFF, 0xC0]).unwrap();
    file[frame + 5..frame + 9].copy_from_slice(&[0x40, 0, 0x40, 0]);
    check_refused("jpg", &file, "cannot hold");
}

#[test]
fn hdr_keeps_its_range() {
    let file = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x08\x00\x84";
    check("hdr", file, 1, &[[255, 128, 0, 255]], false);
    assert_eq!(decode("hdr", file).unwrap().high_range.unwrap().texels, [[8.0, 0.5, 0.0, 1.0]]);
    check_refused("hdr", b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 9000 +X 9000\n", "cannot hold");
}

fn exr(channels: &[(&str, f32)]) -> Vec<u8> {
    use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, WritableImage};
    let list = channels.iter().map(|&(name, value)| AnyChannel::new(name, FlatSamples::F32(vec![value; 2])));
    let mut file = std::io::Cursor::new(Vec::new());
    Image::from_channels((2, 1), AnyChannels::sort(list.collect()))
        .write()
        .non_parallel()
        .to_buffered(&mut file)
        .unwrap();
    file.into_inner()
}

#[test]
fn exr_in_colour_in_grey_and_in_layers() {
    let colour = exr(&[("R", 900.0), ("G", 0.5), ("B", -1.0), ("A", 0.0)]);
    check("exr", &colour, 2, &[[255, 128, 0, 0]; 2], true);
    assert_eq!(decode("exr", &colour).unwrap().high_range.unwrap().texels, [[900.0, 0.5, -1.0, 0.0]; 2]);
    check("exr", &exr(&[("Y", 0.2)]), 2, &[grey(51); 2], false);
    check(
        "exr",
        &exr(&[("Combined.R", 1.0), ("Combined.G", 0.2), ("Depth.Z", 5.0)]),
        2,
        &[[255, 51, 0, 255]; 2],
        false,
    );
    check_refused("exr", &exr(&[("Z", 1.0)]), "no R or Y channel");
}
