//! Images whose headers or streams claim too much.

use super::{MIB, deflated_zeros, refused};
use crate::fixture::{CONVERT, Scratch, rule};

const SIDE_LIMIT: &str = "the limit is 16384 a side";

fn project(extension: &str, image: &[u8]) -> Scratch {
    let scratch = Scratch::project(&rule(extension, "tex", CONVERT));
    scratch.write(&format!("assets/a.{extension}"), image);
    scratch
}

/// Black and white, and square.
fn png(side: u32, stream: &[u8]) -> Scratch {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, side, side);
    encoder.set_depth(png::BitDepth::One);
    encoder.write_header().and_then(|mut writer| writer.write_chunk(png::chunk::IDAT, stream)).unwrap();
    project("png", &file)
}

/// Black and white, square and deflated. It has one strip, whatever `strips` says.
fn tiff(side: u32, strips: u32, stream: &[u8]) -> Scratch {
    const LONG: u32 = 4 << 16;
    let length = stream.len() as u32;
    let tags = [[256, 1, side], [257, 1, side], [259, 1, 8], [262, 1, 1], [273, strips, 86], [279, strips, length]];
    let entries = tags.map(|[tag, count, value]| [LONG | tag, count, value].map(u32::to_le_bytes).concat()).concat();
    project("tif", &[b"II*\0\x08\0\0\0\x06\0", &entries[..], &[0; 4], stream].concat())
}

/// Grey, square and packed in runs.
fn psd(side: u32) -> Scratch {
    let (start, side) = (b"8BPS\0\x01\0\0\0\0\0\0\0\x01", side.to_be_bytes());
    project("psd", &[&start[..], &side, &side, &[0, 8, 0, 1], &[0; 12], &[0, 1], &[0x81, 0].repeat(500)].concat())
}

#[test]
fn a_side_past_the_limit_is_refused() {
    let stream = deflated_zeros(MIB);
    for scratch in [png(16385, &stream), tiff(60000, 1, &stream), psd(30000)] {
        refused(&scratch, &["export"], SIDE_LIMIT);
    }
}

#[test]
fn a_claim_that_the_file_cannot_hold_is_refused() {
    let stream = deflated_zeros(MIB);
    for scratch in [png(6000, &stream), tiff(6000, 1, &stream), psd(6000), tiff(4, 7_000_000, &stream)] {
        refused(&scratch, &["export"], "cannot hold");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_sound_image_that_cannot_fit_under_the_cap_is_refused() {
    if !super::has_caps() {
        return;
    }
    let stream = deflated_zeros(33 * MIB);
    for scratch in [png(16384, &stream), tiff(16384, 1, &stream)] {
        refused(&scratch, &["export"], "memory");
    }
}

#[cfg(unix)]
#[test]
fn a_source_past_the_size_limit_is_refused() {
    let scratch = project("png", b"");
    super::write_zeros(&scratch, "assets/a.png", 5 << 30);
    refused(&scratch, &["export"], "larger than the limit of 4.0 GiB");
}
